"""Figures about drawings and words: detail against hits, the easy and the hard, wrong guesses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eyechart.game.results.scores import Rate, hit_rate
from eyechart.game.rounds import ScoredRound, words_in
from eyechart.rules.guesses import normalise


@dataclass(frozen=True)
class GuessedDrawing:
    """A valid drawing, before its counted guessers; or, where none counts, before all."""

    round: ScoredRound
    elements: int
    hits: int
    of: int
    is_complete: bool
    guessers: set[str]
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


def judged(rounds: Sequence[ScoredRound]) -> list[GuessedDrawing]:
    anybody_counts = any(round.counted for round in rounds)
    found = []
    for round in rounds:
        names = set(round.counted if anybody_counts else (p.name for p in round.panel))
        if round.is_valid and (drawing := round.drawing) and names:
            hits, is_whole = len(names & set(round.hits)), names <= round.guesses.keys()
            found.append(GuessedDrawing(round, drawing.elements, hits, len(names), is_whole, names))
    return found


def quartiles(rounds: Sequence[ScoredRound]) -> list[Quartile]:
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
        sizes = [drawing.elements for drawing in group]
        chances = [(d.round.word.word, name in d.round.hits) for d in group for name in d.guessers]
        table.append(Quartile(min(sizes), max(sizes), len(group), hit_rate(words, chances)))
    return table


def everybody_got(drawings: Sequence[GuessedDrawing]) -> list[GuessedDrawing]:
    return [drawing for drawing in drawings if drawing.hits == drawing.of]


def nobody_got(drawings: Sequence[GuessedDrawing]) -> list[GuessedDrawing]:
    """A guess that is still missing may yet hit."""
    return [drawing for drawing in drawings if drawing.is_complete and not drawing.hits]


def simplest(drawings: Sequence[GuessedDrawing]) -> list[GuessedDrawing]:
    """Those that more than half got, fewest elements first."""
    worked = [drawing for drawing in drawings if 2 * drawing.hits > drawing.of]
    return sorted(worked, key=lambda drawing: (drawing.elements, -drawing.hits / drawing.of))


def wrong_guesses(
    rounds: Sequence[ScoredRound], counts: Callable[[ScoredRound, str], bool] = lambda *_: True
) -> list[WrongGuess]:
    """Of one word's public rounds, commonest first. Guesses that match alike are one."""
    groups = defaultdict(list)
    for round in rounds:
        for name, guess in round.guesses.items():
            is_wrong = name not in round.hits and counts(round, name)
            if is_wrong and (form := normalise(guess.text)):  # A hidden guess has no letter.
                groups[form].append((guess.text, name, round.drawer.name))
    table = []
    for group in groups.values():
        texts, guessers, drawers = zip(*group, strict=True)
        [(usual, _)] = Counter(texts).most_common(1)
        table.append(WrongGuess(usual, len(group), len(set(guessers)), len(set(drawers))))
    return sorted(table, key=lambda guess: (-guess.count, guess.text))
