from eyechart.results.scorecard import earlier_data as earlier_data  # FORWARD
from eyechart.results.scorecard import logs_left_out as logs_left_out  # FORWARD
