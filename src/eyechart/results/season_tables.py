"""Tables of Draw & Guess: standings, and the calls that a season has still to make."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from eyechart.calls.estimates import total
from eyechart.game.results.baselines import Baseline
from eyechart.game.results.scores import Scores
from eyechart.game.results.standings import Standing, standings
from eyechart.game.rounds import Played, PlayerCalls, calls_by_player
from eyechart.game.seasons.remaining import RemainingCalls
from eyechart.results.tables import ABSENT, Grid, Section, cost_cells, counted, money, percent
from eyechart.store.game import SeasonRecord


def remaining_section(season: SeasonRecord, remaining: Sequence[RemainingCalls]) -> Section:
    rows = []
    for each in remaining:
        likely, span = cost_cells(each.range)
        rows.append(
            [each.player.name, each.drawings, each.guesses, likely + "*" * each.borrowed, span]
        )
    cost = total([each.range for each in remaining])
    drawings, guesses = (sum(x.drawings for x in remaining), sum(x.guesses for x in remaining))
    rows.append(["Total", drawings, guesses, *cost_cells(cost)])
    at_most = " at most: nobody is asked to guess a drawing that breaks the rules" * bool(drawings)
    notes = [f"{drawings + guesses:,} calls{at_most}."]
    if any(each.borrowed for each in remaining):
        notes.append(
            "* From the sizes of the prompts and any other players' token counts, as this one has "
            "none yet. Its `max_tokens` narrows the range."
        )
    if unpriced := [each.player.name for each in remaining if not each.range]:
        notes.append(f"To estimate a cost, give a `price` to {', '.join(unpriced)}.")
    grid = Grid(["Player", "Drawings", "Guesses", "Estimated cost", "Range"], rows)
    return Section(f"{season.name}: calls still to make", grids=[grid], notes=notes)


def standings_sections(
    season: SeasonRecord,
    rounds: Sequence[Played],
    failures: Mapping[str, str],
    file: Path,
    people: Sequence[Baseline] = (),
) -> list[Section]:
    table = standings(rounds)
    missing = sum(row.missing for row in table)
    state = "PROVISIONAL standings" if missing else "standings"
    title = f"{season.name}: {state} on {counted(len(season.words), 'word')}, in percent"
    grid = standings_grid(table, calls_by_player(rounds))
    section = Section(
        title, grids=[grid, *map(baseline_grid, people)], notes=game_notes(table, rounds)
    )
    if not missing:
        return [section]
    notes = [
        f"{row.player.name}, {row.missing} missing: "
        + failures.get(row.player.name, "not asked yet")
        for row in table
        if row.missing
    ]
    notes.append(f"To make only those calls: eyechart season play {shlex.quote(str(file))}")
    warning = f"the season is incomplete: {counted(missing, 'turn is', 'turns are')} missing."
    return [section, Section(notes=notes, cautions=[warning])]


def standings_grid(table: Sequence[Standing], books: dict[str, PlayerCalls]) -> Grid:
    headings = "Tier|Player|Total|95% interval|Draw|Guess|Self|Words|Fouls|Missing|Cost"
    rows = [_cells(row, books[row.player.name]) for row in table]
    return Grid(headings.split("|"), rows, (0, 1), names=1)


def baseline_grid(person: Baseline) -> Grid:
    def cells(own: Scores) -> list[str]:
        rates = own.get("draw"), own.get("guess")
        return [f"{percent(r.value)} of {r.share.of}" if r and r.share else ABSENT for r in rates]

    rows = [[n, *cells(own)] for n, own in [(person.name, person.scores), *person.models.items()]]
    lacking = f", and {counted(person.missing, 'missing guess', 'missing guesses')}"
    who = f"{person.name} is a person, with no rank{lacking * bool(person.missing)}."
    return Grid(["Player", "Draw", "Guess"], rows, caption=f"{who} On the same words and drawings:")


def _cells(row: Standing, player_calls: PlayerCalls) -> list[str]:
    kind = "ref" if row.player.reference else ABSENT
    cost = player_calls.cost(player_calls.calls)
    at_least = (
        "≥" if cost is not None and not all(call.usage for call in player_calls.calls) else ""
    )
    return [
        str(row.tier or kind) if row.player.model else "files",
        row.player.name,
        percent(row.total),
        " to ".join(map(percent, row.interval)) if row.interval else ABSENT,
        *(
            f"{percent(s.value)} of {s.of}" if s.of else ABSENT
            for s in (row.draw, row.guess, row.own)
        ),
        *map(str, (row.words, row.fouls.total(), row.missing)),
        at_least + money(cost) if row.player.model else ABSENT,
    ]


def game_notes(table: Sequence[Standing], rounds: Sequence[Played]) -> list[str]:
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
