from eyechart.store.logs import no_room as no_room  # FORWARD
from eyechart.store.logs import sole_use as sole_use  # FORWARD
