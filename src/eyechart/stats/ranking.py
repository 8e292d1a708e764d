from eyechart.stats.paired import ranks as ranks  # FORWARD
from eyechart.stats.paired import tiers as tiers  # FORWARD
