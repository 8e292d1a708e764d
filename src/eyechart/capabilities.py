from eyechart.store.description import SHORT_NAMES as SHORT_NAMES  # FORWARD
from eyechart.store.description import canonical_category as canonical_category  # FORWARD
from eyechart.store.description import short_name as short_name  # FORWARD
