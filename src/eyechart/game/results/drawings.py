from eyechart.game.results.figures import GuessedDrawing  # FORWARD
from eyechart.game.results.figures import WrongGuess  # FORWARD
from eyechart.game.results.figures import everybody_got  # FORWARD
from eyechart.game.results.figures import judged  # FORWARD
from eyechart.game.results.figures import nobody_got  # FORWARD
from eyechart.game.results.figures import quartiles  # FORWARD
from eyechart.game.results.figures import simplest  # FORWARD
from eyechart.game.results.figures import wrong_guesses  # FORWARD
