"""Hit rates, with intervals from resampling the words, since guesses on one word go together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from eyechart.game.rounds import ScoredRound, players_in, words_in
from eyechart.rules.guesses import normalise
from eyechart.stats.bootstrap import Array, score_interval, word_weights
from eyechart.stats.ranking import ranks
from eyechart.store.game import ANCHOR, ZONES

ScoreKind = Literal["total", "draw", "guess", "own"]
KINDS: tuple[ScoreKind, ...] = ("total", "draw", "guess", "own")
UNREACHED = "unreached"
"""Stands for the zone of a word that no log got to."""
PRIOR_SD = 5.0
"""Of every term, in log odds. It keeps the effect of a player who hits all or nothing finite."""
_STEPS = 60
_LONGEST_STEP = 2.0

Chances = list[tuple[str, bool]]
"""The word of each guess that counts, and whether it hit. A foul or a missing call is a miss."""


@dataclass(frozen=True)
class HitCount:
    hits: int = 0
    of: int = 0

    @property
    def value(self) -> float | None:
        return self.hits / self.of if self.of else None


@dataclass(frozen=True)
class Rate:
    value: float
    low: float
    high: float
    words: int
    share: HitCount | None
    """None for a score that is not one ratio."""
    resampled: Array = field(compare=False, repr=False)
    """The resamples are the same for every player. NaN where one has none of its words."""


PlayerScores = dict[ScoreKind, Rate]
"""Those that a player has, in the order of `KINDS`."""


def by_word(chances: Chances, words: Sequence[str]) -> Array:
    """Two rows, the hits and the chances, with a column for each of `words`."""
    tallies = Counter(word for word, hit in chances if hit), Counter(word for word, _ in chances)
    return np.array([[tally[word] for word in words] for tally in tallies], dtype=float)


def mean_rate(counts: Array) -> Rate:
    """The mean of one or more hit rates, each as `by_word` gives it."""
    hits, chances = counts.sum(axis=-1).T
    sums = counts @ word_weights(counts.shape[-1]).T
    with np.errstate(invalid="ignore"):
        resampled = (sums[:, 0] / sums[:, 1]).mean(axis=0)
    share = HitCount(int(hits[0]), int(chances[0])) if len(counts) == 1 else None
    return _rate((hits / chances).mean(), resampled, counts[:, 1].any(axis=0).sum(), share)


def _rate(value: float, resampled: Array, words: int, share: HitCount | None = None) -> Rate:
    value, words = float(value), int(words)
    return Rate(value, *score_interval(value, resampled, words), words, share, resampled)


def hit_rate(words: Sequence[str], *parts: Chances) -> Rate:
    """The mean hit rate of `parts`. `words` are those to resample."""
    return mean_rate(np.array([by_word(chances, words) for chances in parts]))


def scores_from(words: Sequence[str], draw: Chances, guess: Chances, own: Chances) -> PlayerScores:
    parts = zip(KINDS, ([draw, guess], [draw], [guess], [own]), strict=True)
    return {kind: hit_rate(words, *chances) for kind, chances in parts if all(chances)}


def chances_in(rounds: Sequence[ScoredRound]) -> dict[str, tuple[Chances, Chances, Chances]]:
    """Each player's chances as a drawer, as a guesser, and on its own drawings."""
    draw, guess, own = defaultdict(list), defaultdict(list), defaultdict(list)
    for round in rounds:
        for guesser in round.panel:
            chance = (round.word.word, guesser.name in round.hits)
            if round.is_own(guesser):
                own[round.drawer.name].append(chance)
                continue
            if guesser.ranked:
                draw[round.drawer.name].append(chance)
            if round.drawer.ranked and round.is_valid:
                guess[guesser.name].append(chance)
    return {p.name: (draw[p.name], guess[p.name], own[p.name]) for p in players_in(rounds)}


def scores(rounds: Sequence[ScoredRound]) -> dict[str, PlayerScores]:
    """By player."""
    words = words_in(rounds)
    return {name: scores_from(words, *chances) for name, chances in chances_in(rounds).items()}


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
    one, other = map(_accepted_by_anchor, seasons)
    if not (shared := one.keys() & other.keys()):
        return None
    kept = ([r for r in rounds if normalise(r.word.word) in shared] for rounds in seasons)
    amended = sum(one[word] != other[word] for word in shared)
    return SharedAnchors(len(shared), amended, list(map(scores, kept)))


def _accepted_by_anchor(rounds: Sequence[ScoredRound]) -> dict[str, set[str]]:
    words = {round.word for round in rounds if round.word.zone == ANCHOR}
    return {normalise(word.word): set(map(normalise, word.accepted)) for word in words}


@dataclass(frozen=True)
class CorrectedScores:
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
    names = [player.name for player in players_in(rounds) if player.ranked]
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
        rates = [_rate(score[0, n], score[1:, n], words.sum()) for score, words in played]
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
    by_drawer = np.repeat(np.eye(drawers), guessers, axis=0)
    by_guesser = np.tile(np.eye(guessers), (drawers, 1))
    return np.hstack([np.ones((drawers * guessers, 1)), by_drawer, by_guesser])


def _counts(rounds: Sequence[ScoredRound], names: list[str]) -> tuple[Array, Array]:
    """Hits and chances by drawer, guesser and word; valid and asked drawings by drawer and word."""
    rows = {name: n for n, name in enumerate(names)}
    columns = {word: n for n, word in enumerate(words_in(rounds))}
    pairs = np.zeros((2, len(rows), len(rows), len(columns)))
    drawn = np.zeros((2, len(rows), len(columns)))
    for round in rounds:
        if not (round.drawer.ranked and round.counted):
            continue
        drawer, word = rows[round.drawer.name], columns[round.word.word]
        drawn[:, drawer, word] += (round.is_valid, 1)
        for name in round.counted if round.is_valid else ():
            pairs[:, drawer, rows[name], word] += (name in round.hits, 1)
    return pairs, drawn
