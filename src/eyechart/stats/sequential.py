from eyechart.stats.paired import Evidence as Evidence  # FORWARD
from eyechart.stats.paired import evidence as evidence  # FORWARD
