from eyechart.results.doubts import to_mark_alike as to_mark_alike  # FORWARD
from eyechart.results.doubts import differing as differing  # FORWARD
from eyechart.results.doubts import is_marked_again as is_marked_again  # FORWARD
