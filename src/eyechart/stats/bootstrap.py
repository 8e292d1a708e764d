from eyechart.stats.intervals import Array as Array  # FORWARD
from eyechart.stats.intervals import accuracy as accuracy  # FORWARD
from eyechart.stats.intervals import interval as interval  # FORWARD
from eyechart.stats.intervals import score_interval as score_interval  # FORWARD
from eyechart.stats.intervals import word_weights as word_weights  # FORWARD
