from eyechart.results.compare_runs import threshold_gap as threshold_gap  # FORWARD
from eyechart.results.figures import above_chance as above_chance  # FORWARD
from eyechart.results.figures import holm_p as holm_p  # FORWARD
from eyechart.results.figures import threshold_rows as threshold_rows  # FORWARD
from eyechart.results.figures import thresholds_of as thresholds_of  # FORWARD
