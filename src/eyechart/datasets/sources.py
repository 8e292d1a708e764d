from eyechart.datasets.hub import Hub as Hub  # FORWARD
from eyechart.datasets.hub import shards as shards  # FORWARD
