from eyechart.game.records import PersonTurn as PersonTurn  # FORWARD
from eyechart.game.records import people_folder as people_folder  # FORWARD
from eyechart.game.records import save_turn as save_turn  # FORWARD
from eyechart.game.records import turns_in as turns_in  # FORWARD
