from eyechart.game.rounds import Call as Call  # FORWARD
from eyechart.game.rounds import Drawing as Drawing  # FORWARD
from eyechart.game.rounds import Guess as Guess  # FORWARD
from eyechart.game.rounds import Round as Round  # FORWARD
