from eyechart.store.settings import options_of as options_of  # FORWARD
from eyechart.store.settings import reducer_of as reducer_of  # FORWARD
