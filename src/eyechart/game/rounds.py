from eyechart.game.records import Call as Call  # FORWARD
from eyechart.game.records import Drawing as Drawing  # FORWARD
from eyechart.game.records import Guess as Guess  # FORWARD
from eyechart.game.records import ScoredRound as ScoredRound  # FORWARD
from eyechart.game.records import players_in as players_in  # FORWARD
