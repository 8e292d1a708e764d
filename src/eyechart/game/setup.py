from eyechart.game.players import GUESS, rules_here  # FORWARD
