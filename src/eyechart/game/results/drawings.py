"""Figures about drawings and words: detail against hits, the easy and the hard, wrong guesses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from eyechart.game.results.anchors import HIDDEN
from eyechart.game.results.rates import Rate, Tally
from eyechart.game.results.scores import words_in
from eyechart.game.rounds import Played
from eyechart.rules.guesses import normalise


@dataclass(frozen=True)
class Judged:
    """A valid drawing, before its counted guessers; or, where none counts, before all."""

    round: Played
    elements: int
    hits: int
    of: int
    is_complete: bool
    guessers: Collection[str] = ()
    """Those that `hits` and `of` count."""


@dataclass(frozen=True)
class Quartile:
    fewest: int
    most: int
    drawings: int
    rate: Rate


@dataclass(frozen=True)
class WrongGuess:
    text: str
    count: int
    guessers: int
    drawers: int


def judged(rounds: Sequence[Played]) -> list[Judged]:
    anybody_counts = any(round.counted for round in rounds)
    drawings = []
    for round in rounds:
        names = set(round.counted if anybody_counts else (p.name for p in round.panel))
        if round.drawing and round.is_valid and names:
            hits, is_complete = len(names & set(round.hits)), names <= round.guesses.keys()
            drawings.append(
                Judged(round, round.drawing.elements, hits, len(names), is_complete, names)
            )
    return drawings


def quartiles(rounds: Sequence[Played]) -> list[Quartile]:
    """Of ranked players' drawings, if there are any. Equal counts stay together, so some merge."""
    drawings = judged(rounds)
    if not (drawings := [d for d in drawings if d.round.drawer.ranked] or drawings):
        return []
    cuts = np.percentile([drawing.elements for drawing in drawings], [25, 50, 75])
    groups = defaultdict(list)
    for drawing in drawings:
        groups[int(np.searchsorted(cuts, drawing.elements))].append(drawing)
    words, table = words_in(rounds), []
    for _, group in sorted(groups.items()):
        tally, sizes = Tally(), [drawing.elements for drawing in group]
        for drawing in group:
            tally.hits[drawing.round.word.word] += drawing.hits
            tally.chances[drawing.round.word.word] += drawing.of
        if rate := tally.rate(words):
            table.append(Quartile(min(sizes), max(sizes), len(group), rate))
    return table


def everybody_got(drawings: Sequence[Judged]) -> list[Judged]:
    return [drawing for drawing in drawings if drawing.hits == drawing.of]


def nobody_got(drawings: Sequence[Judged]) -> list[Judged]:
    """A guess that is still missing may yet hit."""
    return [drawing for drawing in drawings if drawing.is_complete and not drawing.hits]


def simplest(drawings: Sequence[Judged]) -> list[Judged]:
    """Those that more than half got, fewest elements first."""
    worked = [drawing for drawing in drawings if 2 * drawing.hits > drawing.of]
    return sorted(worked, key=lambda drawing: (drawing.elements, -drawing.hits / drawing.of))


def wrong_guesses(
    rounds: Sequence[Played], counts: Callable[[Played, str], bool] = lambda round, guesser: True
) -> list[WrongGuess]:
    """Of one word's public rounds, commonest first. Guesses that match alike are one."""
    groups = defaultdict(list)
    for round in rounds:
        for name, guess in round.guesses.items():
            if name in round.hits or guess.text == HIDDEN or not counts(round, name):
                continue
            if form := normalise(guess.text):
                groups[form].append((guess.text, name, round.drawer.name))
    table = []
    for group in groups.values():
        texts, guessers, drawers = zip(*group, strict=True)
        [(usual, _)] = Counter(texts).most_common(1)
        table.append(WrongGuess(usual, len(group), len(set(guessers)), len(set(drawers))))
    return sorted(table, key=lambda guess: (-guess.count, guess.text))
