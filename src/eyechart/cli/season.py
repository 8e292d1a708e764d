"""`eyechart season play` and `eyechart season serve`."""

import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import click

from eyechart.cli.arguments import max_cost_option
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import progress, show, tell
from eyechart.game.people import people_folder
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.seasons.season import Season
from eyechart.results.season_tables import remaining_section, standings_sections
from eyechart.results.tables import money
from eyechart.store.logs import sole_use


@click.group()
def season() -> None:
    """Seasons of Draw & Guess."""
    load_dotenv()


@season.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Count the calls still to make, and their cost.")
def play(file: Path, dry_run: bool) -> bool:
    """Play, resume or extend the season in FILE, and print its standings.

    It makes only the calls that the season's logs lack.
    """
    given, errors = SeasonFile.read(file), []
    if dry_run:
        show([remaining_section(Season(given))])
        return True
    with sole_use(given.season.log_dir, "`season play`"):
        season = Season(given, keep_recovered=True)
        if season.due():
            calls = {r.name: n for r in season.remaining() if (n := r.drawings + r.guesses)}
            most = sum(calls.values())
            tell(f"Making up to {most:,} calls." if most else "Scoring again. No model is called.")
            with progress(calls) as on_turn:
                errors = season.play(calls, on_turn)
    show(standings_sections(season, file))
    for error in dict.fromkeys(errors):
        tell(f"A run failed: {error}")
    return not errors and not any(round.lacking for round in season.rounds)


@season.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", default="human", show_default=True, help="Yours, for the standings.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@max_cost_option
def serve(file: Path, name: str, port: int, max_cost: float | None) -> None:
    """Join the season in FILE, on a page that only this machine can open.

    You draw words for its models to guess, and guess their drawings. No model's score changes.
    """
    # Imported here, since `play` does without the web server and the site.
    from eyechart.site.serve import server
    from eyechart.site.serve.game import PersonsGame

    def warn(text: str) -> None:
        tell(f"WARNING: {text}")

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        tell("Whoever has that address on this machine can spend your money. Ctrl-C stops it.")

    given = SeasonFile.read(file)
    with sole_use(people_folder(given.season.log_dir), "`season serve`"):
        with redirect_stdout(sys.stderr):  # Libraries may print.
            game = PersonsGame(given, name.strip(), max_cost, warn)
        with suppress(KeyboardInterrupt):
            server.serve(game, port, announce, warn)
    if spent := game.guessers.budget.spent:
        tell(f"The calls that have a price cost {money(spent)}.")
