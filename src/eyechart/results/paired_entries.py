from eyechart.results.comparison import BoardRow as BoardRow  # FORWARD
from eyechart.results.compare import only_run as only_run  # FORWARD
from eyechart.results.compare import by_location as by_location  # FORWARD
from eyechart.results.compare import by_name as by_name  # FORWARD
from eyechart.results.boards import Board
from eyechart.results.runs import Run


def run_named(board: Board, name: str) -> Run:  # FORWARD: use `BoardRow.run`.
    return next(run for run in board.runs + board.failed if run.name == name)
