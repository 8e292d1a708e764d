from eyechart.game.seasons.season import guess_cost as guess_cost  # FORWARD
