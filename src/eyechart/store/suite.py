from eyechart.store.marks import ORDER as ORDER  # FORWARD
from eyechart.store.marks import Ordering as Ordering  # FORWARD
from eyechart.store.marks import ordering_of as ordering_of  # FORWARD
from eyechart.store.record import CellRecord as CellRecord  # FORWARD
