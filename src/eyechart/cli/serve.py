"""`eyechart season serve`."""

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import click

from eyechart.calls.folders import sole_use
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import tell
from eyechart.game.people import people_folder
from eyechart.game.seasons.file import SeasonFile
from eyechart.results.tables import money
from eyechart.site.serve.server import open_game, serve


def serve_season(path: Path, name: str, port: int, max_cost: float | None) -> None:
    load_dotenv()
    file = SeasonFile.read(path)

    def warn(text: str) -> None:
        tell(f"WARNING: {text}")

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        tell("Whoever has that address on this machine can spend your money. Ctrl-C stops it.")

    with sole_use(people_folder(file.season.log_dir), "`season serve`"):
        with redirect_stdout(sys.stderr):  # Libraries may print.
            game = open_game(file, name.strip(), max_cost, warn)
        with suppress(KeyboardInterrupt):
            serve(game, port, announce, warn)
    if spent := game.guessers.budget.spent:
        tell(f"The calls that have a price cost {money(spent)}.")
