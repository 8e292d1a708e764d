from eyechart.media.fit import prepared as prepared  # FORWARD
from eyechart.media.images import in_worker as in_worker  # FORWARD
from eyechart.media.images import normalise as normalise  # FORWARD
from eyechart.media.images import scaled as scaled  # FORWARD
from eyechart.media.images import thumbnail as thumbnail  # FORWARD
from eyechart.media.images import upright as upright  # FORWARD
