"""`eyechart season play` and `eyechart season serve`."""

import shlex
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

import click

from eyechart.calls.budget import total
from eyechart.cli.arguments import flag, max_cost_option
from eyechart.game.records import people_folder, turns_in
from eyechart.game.results.standings import baselines, standings
from eyechart.game.season import Season, SeasonFile
from eyechart.results.report_tables import game_grids, game_notes
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, progress, tell, tell_cost, warn
from eyechart.results.text import cost_cells, counted
from eyechart.store.logs import logs_in, sole_use


@click.group()
def season() -> None:
    """Seasons of Draw & Guess."""


@season.command()
@click.argument("file", type=click.Path(path_type=Path))
@flag("--dry-run", help="Count the calls still to make, and their cost.")
def play(file: Path, dry_run: bool) -> bool:
    """Play, resume or extend the season in FILE, and print its standings.

    It makes only the calls that the season's logs lack.
    """
    given, errors = SeasonFile(file), []
    if dry_run:
        output("table", [_remaining(Season(given))])
        return True
    with sole_use(given.season.log_dir, "`season play`"):
        season = Season(given, keep_recovered=True)
        if season.due():
            calls = {r.name: n for r in season.remaining() if (n := r.drawings + r.guesses)}
            most = sum(calls.values())
            tell(f"Making up to {most:,} calls." if most else "Scoring again. No model is called.")
            with progress(calls) as on_turn:
                errors = season.play(calls, on_turn)
    output("table", _standings(season, file))
    tell(*(f"A run failed: {error}" for error in dict.fromkeys(errors)))
    return not errors and not any(round.lacking for round in season.rounds)


def _remaining(season: Season) -> Section:
    remaining, rows = season.remaining(), []
    for each in remaining:
        likely, span = cost_cells(each.cost)
        rows.append([each.name, each.drawings, each.guesses, likely + "*" * each.is_borrowed, span])
    drawings, guesses = sum(x.drawings for x in remaining), sum(x.guesses for x in remaining)
    rows.append(["Total", drawings, guesses, *cost_cells(total([x.cost for x in remaining]))])
    at_most = " at most: nobody is asked to guess a drawing that breaks the rules" * bool(drawings)
    notes = [f"{drawings + guesses:,} calls{at_most}."]
    if any(each.is_borrowed for each in remaining):
        notes.append(
            "* From the sizes of the prompts and any other players' token counts, as this one has "
            "none yet. Its `max_tokens` narrows the range."
        )
    if unpriced := [each.name for each in remaining if not each.cost]:
        notes.append(f"To estimate a cost, give a `price` to {', '.join(unpriced)}.")
    grid = Grid(["Player", "Drawings", "Guesses", "Estimated cost", "Range"], rows)
    return Section(f"{season.record.name}: calls still to make", grids=[grid], notes=notes)


def _standings(season: Season, file: Path) -> list[Section]:
    name, rounds, table = season.record.name, season.rounds, standings(season.rounds)
    missing = {row.player.name: row.missing for row in table if row.missing}
    state = "PROVISIONAL standings" if missing else "standings"
    title = f"{name}: {state} on {counted(len(season.record.words), 'word')}, in percent"
    people = baselines(turns_in(logs_in(people_folder(season.log_dir)), name), rounds)
    section = Section(title, grids=game_grids(table, people), notes=game_notes(table, rounds))
    if not missing:
        return [section]
    why = season.logs.failures
    notes = [f"{who}, {n} missing: {why.get(who, 'not asked yet')}" for who, n in missing.items()]
    notes.append(f"To make only those calls: eyechart season play {shlex.quote(str(file))}")
    turns = counted(sum(missing.values()), "turn is", "turns are")
    return [section, Section(notes=notes, cautions=[f"the season is incomplete: {turns} missing."])]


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

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        tell("Whoever has that address on this machine can spend your money. Ctrl-C stops it.")

    given = SeasonFile(file)
    with sole_use(people_folder(given.season.log_dir), "`season serve`"):
        with redirect_stdout(sys.stderr):  # Libraries may print.
            game = PersonsGame(given, name.strip(), max_cost, warn)
        with suppress(KeyboardInterrupt):
            server.serve(game, port, announce)
    tell_cost(game.budget.spent)
