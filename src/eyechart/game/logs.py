from eyechart.game.records import ROUND  # FORWARD
from eyechart.game.records import SeasonLogs  # FORWARD
