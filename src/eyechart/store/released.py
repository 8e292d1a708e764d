from eyechart.store.description import ARGUMENTS as ARGUMENTS  # FORWARD
from eyechart.store.description import released_description as released_description  # FORWARD
