from eyechart.game.records import PersonTurn, people_folder, save_turn, turns_in  # FORWARD
