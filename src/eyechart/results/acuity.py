from eyechart.results.thresholds import thresholds_of as thresholds_of  # FORWARD
from eyechart.results.thresholds import holm_p as holm_p  # FORWARD
from eyechart.results.thresholds import above_chance as above_chance  # FORWARD
from eyechart.results.thresholds import threshold_rows as threshold_rows  # FORWARD
from eyechart.results.thresholds import threshold_row as threshold_row  # FORWARD
