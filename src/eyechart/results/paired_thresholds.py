from eyechart.results.thresholds import compare_thresholds as compare_thresholds  # FORWARD
from eyechart.results.thresholds import threshold_gap as threshold_gap  # FORWARD
