from eyechart.game.players import GUESS as GUESS  # FORWARD
from eyechart.game.players import rules_here as rules_here  # FORWARD
