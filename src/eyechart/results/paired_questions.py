from eyechart.results.pairs import Pair as Pair  # FORWARD
from eyechart.results.compare_runs import compare_runs as compare_runs  # FORWARD
from eyechart.results.pairs import gap as gap  # FORWARD
