from eyechart.game.season import Season, guess_cost  # FORWARD
