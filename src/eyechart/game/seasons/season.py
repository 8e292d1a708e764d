from eyechart.game.season import Season as Season  # FORWARD
from eyechart.game.season import guess_cost as guess_cost  # FORWARD
