"""`eyechart season play` and `eyechart season serve`."""

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import click

from eyechart.calls.folders import sole_use
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import progress, show, tell
from eyechart.game.people import people_folder
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.seasons.play import play
from eyechart.game.seasons.season import Season
from eyechart.results.season_tables import remaining_section, standings_sections
from eyechart.results.tables import money


def play_season(path: Path, dry_run: bool) -> bool:
    """Whether nothing went wrong."""
    load_dotenv()
    file, errors = SeasonFile.read(path), []
    if dry_run:
        show([remaining_section(Season(file))])
        return True
    with sole_use(file.season.log_dir, "`season play`"):
        season = Season(file, keep_recovered=True)
        if season.due():
            calls = {r.name: n for r in season.remaining() if (n := r.drawings + r.guesses)}
            most = sum(calls.values())
            tell(f"Making up to {most:,} calls." if most else "Scoring again. No model is called.")
            with progress(calls) as on_turn:
                errors = play(season, calls, on_turn)
    show(standings_sections(season, path))
    for error in dict.fromkeys(errors):
        tell(f"A run failed: {error}")
    return not errors and not any(round.lacking for round in season.rounds)


def serve_season(path: Path, name: str, port: int, max_cost: float | None) -> None:
    from eyechart.site.serve.server import open_game, serve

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
