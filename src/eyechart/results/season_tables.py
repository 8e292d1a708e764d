"""Tables of Draw & Guess: standings, and the calls that a season has still to make."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from eyechart.calls.estimates import total
from eyechart.game.people import people_folder, turns_in
from eyechart.game.results.scores import HitCount
from eyechart.game.results.standings import Baseline, Standing, baselines, standings
from eyechart.game.rounds import ScoredRound
from eyechart.game.seasons.season import Season
from eyechart.results.tables import ABSENT, Grid, Section, cost_cells, counted, money, percent
from eyechart.store.logs import logs_in


def remaining_section(season: Season) -> Section:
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


def standings_sections(season: Season, file: Path) -> list[Section]:
    name, rounds, table = season.record.name, season.rounds, standings(season.rounds)
    missing = {row.player.name: row.missing for row in table if row.missing}
    state = "PROVISIONAL standings" if missing else "standings"
    title = f"{name}: {state} on {counted(len(season.record.words), 'word')}, in percent"
    people = baselines(turns_in(logs_in(people_folder(season.log_dir)), name), rounds)
    grids = [standings_grid(table), *map(baseline_grid, people)]
    section = Section(title, grids=grids, notes=game_notes(table, rounds))
    if not missing:
        return [section]
    why = season.logs.failures
    notes = [f"{who}, {n} missing: {why.get(who, 'not asked yet')}" for who, n in missing.items()]
    notes.append(f"To make only those calls: eyechart season play {shlex.quote(str(file))}")
    turns = counted(sum(missing.values()), "turn is", "turns are")
    return [section, Section(notes=notes, cautions=[f"the season is incomplete: {turns} missing."])]


def standings_grid(table: Sequence[Standing]) -> Grid:
    headings = "Tier|Player|Total|95% interval|Draw|Guess|Self|Words|Fouls|Missing|Cost"
    return Grid(headings.split("|"), list(map(_cells, table)), (0, 1), names=1)


def _cells(row: Standing) -> list[str]:
    tier = row.tier or ("ref" if row.player.reference else ABSENT)
    at_least = "≥" if row.effort.unbilled and row.effort.cost is not None else ""
    return [
        str(tier) if row.player.model else "files",
        row.player.name,
        percent(row.total),
        " to ".join(map(percent, row.interval)) if row.interval else ABSENT,
        *map(_share, (row.draw, row.guess, row.own)),
        *map(str, (row.words, row.fouls.total(), row.missing)),
        at_least + money(row.effort.cost) if row.player.model else ABSENT,
    ]


def _share(share: HitCount | None) -> str:
    return f"{percent(share.value)} of {share.of}" if share and share.of else ABSENT


def baseline_grid(person: Baseline) -> Grid:
    rows = [
        [name, *(_share(own[kind].share) if kind in own else ABSENT for kind in ("draw", "guess"))]
        for name, own in [(person.name, person.scores), *person.models.items()]
    ]
    lacking = f", and {counted(person.missing, 'missing guess', 'missing guesses')}"
    who = f"{person.name} is a person, with no rank{lacking * bool(person.missing)}."
    return Grid(["Player", "Draw", "Guess"], rows, caption=f"{who} On the same words and drawings:")


def game_notes(table: Sequence[Standing], rounds: Sequence[ScoredRound]) -> list[str]:
    fouls = sum((row.fouls for row in table), Counter[str]())
    guesses = [guess for round in rounds for guess in round.guesses.values()]
    ended = Counter(guess.status for guess in guesses)
    flagged = sum(bool(round.drawing and round.drawing.flags) for round in rounds)
    kinds = ", ".join(f"{count} {foul}" for foul, count in fouls.most_common()) or "none"
    return [
        "Draw is how often the others guessed a player's drawings, Guess how often it guessed "
        "theirs, and Total the mean of the two. Self is how often it guessed its own. Players in "
        "a tier are not significantly behind that tier's leader.",
        f"Fouls: {kinds}. Drawings flagged: {flagged}.",
        f"Guesses: {len(guesses):,}, of which {ended['timeout']} timed out, {ended['no_answer']} "
        f"had no answer and {sum(guess.cut_off for guess in guesses)} hit the token limit.",
    ]
