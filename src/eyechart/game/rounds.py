from eyechart.game.records import Call, Drawing, Guess, ScoredRound, players_in  # FORWARD
