"""Figures beyond the standings: by zone, pair and season, corrected ranks, and drawings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

import numpy as np

from eyechart.game.records import ScoredRound, players_in, words_in
from eyechart.game.results.standings import PlayerScores, Rate, hit_rate, rate_of, scores
from eyechart.rules.guesses import normalise
from eyechart.stats.intervals import Array, word_weights
from eyechart.stats.paired import ranks
from eyechart.store.record import ANCHOR, ZONES

UNREACHED = "unreached"
"""Stands for the zone of a word that no log got to."""
PRIOR_SD = 5.0
"""Of every term, in log odds. It keeps the effect of a player who hits all or nothing finite."""
_STEPS = 60
_LONGEST_STEP = 2.0


def by_zone(
    rounds: Sequence[ScoredRound], zones_known: bool = True
) -> dict[str, dict[str, PlayerScores]]:
    """By zone, then player. Outside a season, a word that was never reached has no known zone."""
    reached = {round.word.word for round in rounds if round.drawing}
    groups = defaultdict(list)
    for round in rounds:
        is_known = zones_known or round.word.zone != ANCHOR or round.word.word in reached
        groups[round.word.zone if is_known else UNREACHED].append(round)
    return {zone: scores(groups[zone]) for zone in sorted(groups, key=zone_order)}


def zone_order(zone: str) -> tuple[int, str]:
    """Ours, then the user's own, then the anchors."""
    order = [*ZONES, "", ANCHOR, UNREACHED]
    return order.index(zone if zone in order else ""), zone


def matrix(rounds: Sequence[ScoredRound]) -> dict[tuple[str, str], Rate]:
    """By drawer and guesser, on valid drawings."""
    words, pairs = words_in(rounds), defaultdict(list)
    for round in rounds:
        for name in [player.name for player in round.panel if round.is_valid]:
            pairs[round.drawer.name, name].append((round.word.word, name in round.hits))
    return {pair: hit_rate(words, chances) for pair, chances in pairs.items()}


@dataclass(frozen=True)
class SharedAnchors:
    count: int
    amended: int
    """How many of them accept other guesses in one season than in the other."""
    scores: list[dict[str, PlayerScores]]


def shared_anchors(*seasons: Sequence[ScoredRound]) -> SharedAnchors | None:
    """Each of two seasons' scores on the words that are anchors in both."""
    anchors = ({r.word for r in rounds if r.word.zone == ANCHOR} for rounds in seasons)
    one, other = ({normalise(w.word): {*map(normalise, w.accepted)} for w in ws} for ws in anchors)
    if not (shared := one.keys() & other.keys()):
        return None
    kept = ([r for r in rounds if normalise(r.word.word) in shared] for rounds in seasons)
    amended = sum(one[word] != other[word] for word in shared)
    return SharedAnchors(len(shared), amended, list(map(scores, kept)))


class CorrectedScores(NamedTuple):
    name: str
    rank: int
    total: Rate
    draw: Rate
    guess: Rate


def corrected(rounds: Sequence[ScoredRound]) -> list[CorrectedScores]:
    """Of ranked players who both drew and guessed, best first, had all met the same players.

    Nobody is scored against itself, so the best guesser draws for a weaker panel than the others
    do. The model is logit P(hit) = mean + drawer + guesser, on the counted guesses of valid
    drawings. Empty if a drawer's effect can't be told from a guesser's, as between two players.
    """
    # One who drew too few words for a rank still counts as a guesser.
    counted = {name for round in rounds for name in round.counted}
    names = [p.name for p in players_in(rounds) if p.ranked or p.name in counted]
    pairs, drawn = _counts(rounds, names)
    met = pairs[1].any(axis=-1)
    guesses = met.any(axis=0)
    both = np.flatnonzero(drawn[1].any(axis=-1) & guesses)
    free = guesses.sum() + met.any(axis=1).sum() - 1
    if len(both) < 2 or np.linalg.matrix_rank(_design(*met.shape)[met.ravel()]) != free:
        return []
    # The games as played come first, then their resamples.
    weights = np.vstack([np.ones(pairs.shape[-1]), word_weights(pairs.shape[-1])]).T
    fitted = fit(*np.moveaxis(pairs @ weights, -1, 1))
    valid, asked = np.moveaxis(drawn @ weights, -1, 1)
    with np.errstate(invalid="ignore"):
        draw = fitted[:, :, guesses].mean(axis=2) * valid / asked
        guess = (fitted * valid[:, :, None]).sum(axis=1) / valid.sum(axis=1, keepdims=True)
    total, table = (draw + guess) / 2, []
    for n, rank in zip(both, ranks(total[0, both].round(9).tolist()), strict=True):
        drew, saw = drawn[1, n] > 0, pairs[1, :, n].any(axis=0)
        played = ((total, drew | saw), (draw, drew), (guess, saw))
        rates = [rate_of(score[0, n], score[1:, n], words.sum()) for score, words in played]
        table.append(CorrectedScores(names[n], rank, *rates))
    return sorted(table, key=lambda row: (row.rank, row.name))


def fit(hits: Array, chances: Array) -> Array:
    """The chance of a hit by sample, drawer and guesser, for pairs that never met too.

    Newton's method on all samples at once: thousands of separate fits would take minutes.
    """
    samples, drawers, guessers = hits.shape
    design = _design(drawers, guessers)
    size = design.shape[1]
    hits, chances = hits.reshape(samples, -1), chances.reshape(samples, -1)
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    effects = np.zeros((samples, size))
    for _ in range(_STEPS):
        fitted: Array = 1 / (1 + np.exp(-effects @ design.T))
        slope = (hits - chances * fitted) @ design - effects / PRIOR_SD**2
        curve = ((chances * fitted * (1 - fitted)) @ products).reshape(samples, size, size)
        step = np.linalg.solve(curve + np.eye(size) / PRIOR_SD**2, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        if longest.max() < 1e-10:
            break
        effects += step / np.maximum(1, longest / _LONGEST_STEP)
    return fitted.reshape(samples, drawers, guessers)


def _design(drawers: int, guessers: int) -> Array:
    """A row for each pair: the mean, its drawer, its guesser."""
    return np.array([[1, *one, *other] for one in np.eye(drawers) for other in np.eye(guessers)])


def _counts(rounds: Sequence[ScoredRound], names: list[str]) -> tuple[Array, Array]:
    """Hits and chances by drawer, guesser and word; valid and asked drawings by drawer and word."""
    columns = {word: n for n, word in enumerate(words_in(rounds))}
    pairs = np.zeros((2, len(names), len(names), len(columns)))
    drawn = np.zeros((2, len(names), len(columns)))
    for round in (round for round in rounds if round.drawer.ranked and round.counted):
        drawer, word = names.index(round.drawer.name), columns[round.word.word]
        drawn[:, drawer, word] += (round.is_valid, 1)
        for name in round.counted if round.is_valid else ():
            pairs[:, drawer, names.index(name), word] += (name in round.hits, 1)
    return pairs, drawn


class GuessedDrawing:
    """A valid drawing, before its counted guessers; or, where none counts, before all."""

    def __init__(self, round: ScoredRound, elements: int, guessers: set[str]) -> None:
        self.round, self.elements, self.guessers = round, elements, guessers
        self.hits, self.of = len(guessers & set(round.hits)), len(guessers)


class Quartile(NamedTuple):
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
    found, anybody_counts = [], any(round.counted for round in rounds)
    for round in rounds:
        names = set(round.counted if anybody_counts else (p.name for p in round.panel))
        if round.is_valid and (drawing := round.drawing) and names:
            found.append(GuessedDrawing(round, drawing.elements, names))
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
    return [d for d in drawings if not d.hits and d.guessers <= d.round.guesses.keys()]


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
        table.append(WrongGuess(mode(texts), len(group), len(set(guessers)), len(set(drawers))))
    return sorted(table, key=lambda guess: (-guess.count, guess.text))
