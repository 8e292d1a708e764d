from eyechart.game.logs import SeasonLogs as SeasonLogs  # FORWARD
