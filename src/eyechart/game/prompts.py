from eyechart.game.setup import GUESS as GUESS  # FORWARD
