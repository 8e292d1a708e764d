from eyechart.game.results.figures import GuessedDrawing as GuessedDrawing  # FORWARD
from eyechart.game.results.figures import WrongGuess as WrongGuess  # FORWARD
from eyechart.game.results.figures import everybody_got as everybody_got  # FORWARD
from eyechart.game.results.figures import judged as judged  # FORWARD
from eyechart.game.results.figures import nobody_got as nobody_got  # FORWARD
from eyechart.game.results.figures import quartiles as quartiles  # FORWARD
from eyechart.game.results.figures import simplest as simplest  # FORWARD
from eyechart.game.results.figures import wrong_guesses as wrong_guesses  # FORWARD
