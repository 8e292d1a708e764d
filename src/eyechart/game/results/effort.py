from eyechart.game.results.standings import Median as Median  # FORWARD
from eyechart.game.results.standings import efforts as efforts  # FORWARD
