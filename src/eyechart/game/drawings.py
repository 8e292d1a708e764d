from eyechart.game.players import SAMPLES as SAMPLES  # FORWARD
