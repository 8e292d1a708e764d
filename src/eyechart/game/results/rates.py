from eyechart.game.results.scores import Rate as Rate  # FORWARD
