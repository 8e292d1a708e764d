from eyechart.game.results.standings import Baseline as Baseline  # FORWARD
from eyechart.game.results.standings import baselines as baselines  # FORWARD
