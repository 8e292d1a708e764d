from eyechart.game.players import prepare_models as prepare_models  # FORWARD
