from eyechart.game.season import SeasonFile, model_of  # FORWARD
