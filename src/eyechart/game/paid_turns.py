from eyechart.game.logs import ROUND as ROUND  # FORWARD
