from eyechart.game.records import ROUND as ROUND  # FORWARD
from eyechart.game.records import SeasonLogs as SeasonLogs  # FORWARD
