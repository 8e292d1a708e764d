from eyechart.game.season import SeasonFile as SeasonFile  # FORWARD
from eyechart.game.season import model_of as model_of  # FORWARD
