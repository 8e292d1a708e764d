from eyechart.store.record import IMPORTED_LOG as IMPORTED_LOG  # FORWARD
from eyechart.store.record import PROVIDER as PROVIDER  # FORWARD
from eyechart.store.record import ImportRecord as ImportRecord  # FORWARD
