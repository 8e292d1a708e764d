"""Draw & Guess's standings, with intervals and tiers from resampling the words."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eyechart.game.rounds import Played, players_in
from eyechart.game.svg.drawing import Foul
from eyechart.stats.bootstrap import Array, interval, score_interval, word_weights
from eyechart.store.game import Player

_DRAW, _GUESS, _SELF = range(3)
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Share:
    hits: int
    of: int

    @property
    def value(self) -> float | None:
        return self.hits / self.of if self.of else None


@dataclass(frozen=True)
class Standing:
    player: Player
    draw: Share
    guess: Share
    own: Share
    total: float | None
    interval: tuple[float, float] | None
    """Of the total; for a player who has none, of the one score that it has."""
    tier: int | None
    words: int
    fouls: Counter[Foul]
    missing: int


def standings(rounds: Sequence[Played]) -> list[Standing]:
    """Ranked players, best first; then references, then folders."""
    players = players_in(rounds)
    counts = word_counts(rounds, players)
    sums, resampled = counts.sum(axis=-1), resampled_totals(counts)
    shares = [[Share(int(hits), int(of)) for hits, of in row] for row in sums]
    totals = [_mean(draw.value, guess.value) for draw, guess, _ in shares]
    scores = [
        next((score for score in (total, *(s.value for s in own)) if score is not None), None)
        for total, own in zip(totals, shares, strict=True)
    ]
    chances = counts[:, :, 1].any(axis=1).sum(axis=-1).tolist()

    def place(n: int) -> tuple[object, ...]:
        best = scores[n] or 0
        player = players[n]
        return not player.ranked, not player.model, totals[n] is None, -round(best, 12), player.name

    order = sorted(range(len(players)), key=place)
    tiers = _tiers([n for n in order if players[n].ranked and totals[n] is not None], resampled)
    missing = Counter(name for round in rounds for name in round.lacking)
    table = []
    for n in order:
        name = players[n].name
        own = [round for round in rounds if round.drawer.name == name]
        draw, guess, self_guess = shares[n]
        score = scores[n]
        table.append(
            Standing(
                player=players[n],
                draw=draw,
                guess=guess,
                own=self_guess,
                total=totals[n],
                interval=None if score is None else score_interval(score, resampled[n], chances[n]),
                tier=tiers.get(n),
                words=len({round.word.word for round in own}),
                fouls=Counter(r.drawing.foul for r in own if r.drawing and r.drawing.foul),
                missing=missing[name],
            )
        )
    return table


def word_counts(rounds: Sequence[Played], players: Sequence[Player]) -> Array:
    """By player, score, hits or chances, and word. A foul or a missing call is a chance missed."""
    rows = {player.name: n for n, player in enumerate(players)}
    # Sorted, so that the order of a list doesn't change the resamples.
    columns = {word: n for n, word in enumerate(sorted({round.word.word for round in rounds}))}
    counts = np.zeros((len(rows), 3, 2, len(columns)))
    for round in rounds:
        drawer, word = rows[round.drawer.name], columns[round.word.word]
        for guesser in round.panel:
            chance = (guesser.name in round.hits, 1)
            if round.is_own(guesser):
                counts[drawer, _SELF, :, word] += chance
                continue
            if guesser.ranked:
                counts[drawer, _DRAW, :, word] += chance
            if round.drawer.ranked and round.is_valid:
                counts[rows[guesser.name], _GUESS, :, word] += chance
    return counts


def resampled_totals(counts: Array) -> Array:
    """Each player's total in every resample. The resamples are the same for all."""
    words = counts.shape[-1]
    sums = counts @ word_weights(words).T
    has_score = counts[:, :, 1].sum(axis=-1) > 0
    has_score[:, _SELF] &= ~has_score[:, :_SELF].any(axis=1)  # Only where it stands alone.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        shares = np.where(has_score[..., None], sums[:, :, 0] / sums[:, :, 1], 0)
        totals: Array = shares.sum(axis=1) / has_score.sum(axis=1)[:, None]
    return totals


def _tiers(best_first: list[int], resampled: Array) -> dict[int, int]:
    tiers: dict[int, int] = {}
    while remaining := [n for n in best_first if n not in tiers]:
        tier = max(tiers.values(), default=0) + 1
        for n in remaining:
            low, high = interval(resampled[remaining[0]] - resampled[n]) or (0, 0)
            if low <= _ROUNDING and high >= -_ROUNDING:
                tiers[n] = tier
    return tiers


def _mean(draw: float | None, guess: float | None) -> float | None:
    return None if draw is None or guess is None else (draw + guess) / 2
