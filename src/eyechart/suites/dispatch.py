from eyechart.suites.run import Dispatcher as Dispatcher  # FORWARD
from eyechart.suites.slices import Slice as Slice  # FORWARD
