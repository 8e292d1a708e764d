from eyechart.game.results.scores import corrected as corrected  # FORWARD
