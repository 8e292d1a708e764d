"""The standings: each player's scores, tier and costs, and people's scores beside.

Intervals come from resampling the words, since guesses on one word go together.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Literal

import numpy as np
from inspect_ai.model import ModelUsage

from eyechart.game.records import Call, PersonTurn, ScoredRound, players_in, words_in
from eyechart.game.svg.render import Foul
from eyechart.rules.guesses import is_hit
from eyechart.stats.intervals import Array, interval, score_interval, word_weights
from eyechart.stats.paired import tiers, who_is_ahead
from eyechart.store.record import Player

ScoreKind = Literal["total", "draw", "guess", "own"]
KINDS: tuple[ScoreKind, ...] = ("total", "draw", "guess", "own")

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
    return rate_of((hits / chances).mean(), resampled, counts[:, 1].any(axis=0).sum(), share)


def rate_of(value: float, resampled: Array, words: int, share: HitCount | None = None) -> Rate:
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


@dataclass(frozen=True)
class Median:
    value: float
    count: int


class CallCosts:
    """Of a player's calls to draw, or to guess."""

    def __init__(self, calls: Sequence[Call], timeouts: int) -> None:
        self.count, self.timeouts = len(calls), timeouts
        self.usages = [call.usage for call in calls if call.usage]
        seconds = [call.seconds for call in calls]
        tokens = [u.reasoning_tokens for u in self.usages if u.reasoning_tokens is not None]
        self.seconds = Median(median(seconds), len(seconds)) if seconds else None
        self.thinking = Median(median(tokens), len(tokens)) if tokens else None


class Effort:
    """What a player spent. A guess is charged to its guesser, not to the log's drawer."""

    def __init__(self, player: Player, rounds: Sequence[ScoredRound]) -> None:
        def cost(usages: Sequence[ModelUsage]) -> float | None:
            """At today's price. None if that is unknown."""
            costs = [player.price.of(each) if player.price else each.total_cost for each in usages]
            return sum(filter(None, costs)) if costs and None not in costs else None

        drawn = [r.drawing for r in rounds if r.drawing and r.drawer.name == player.name]
        guesses = [r.guesses[player.name] for r in rounds if player.name in r.guesses]
        to_draw, to_guess = [d.call for d in drawn if d.call], [guess.call for guess in guesses]
        self.drawing = CallCosts(to_draw, sum(each.foul == Foul.TIMEOUT for each in drawn))
        self.guessing = CallCosts(to_guess, sum(each.status == "timeout" for each in guesses))
        self.cost = cost(self.drawing.usages + self.guessing.usages)
        of_drawings = cost(self.drawing.usages)
        self.cost_per_drawing = of_drawings and of_drawings / len(self.drawing.usages)
        self.unbilled = sum(not call.usage for call in to_draw + to_guess)
        """Calls that reported no usage, such as timeouts. With any, `cost` is a lower bound."""
        self.served = sorted({call.served for call in to_draw + to_guess if call.served})


class Standing:
    """One player's row."""

    def __init__(self, player: Player, scores: PlayerScores, rounds: Sequence[ScoredRound]) -> None:
        self.player, self.scores, self.effort = player, scores, Effort(player, rounds)
        shares = defaultdict(HitCount, {kind: r.share for kind, r in scores.items() if r.share})
        self.draw, self.guess, self.own = shares["draw"], shares["guess"], shares["own"]
        self.total = scores["total"].value if "total" in scores else None
        self.headline = next(iter(scores.values()), None)
        """The total; for a player who has none, the one score that it has."""
        self.interval = (self.headline.low, self.headline.high) if self.headline else None
        self.tier: int | None = None
        drawn = [round for round in rounds if round.drawer.name == player.name]
        self.words = len({round.word.word for round in drawn})
        self.fouls = Counter(round.foul for round in drawn if round.foul)
        self.missing = sum(player.name in round.lacking for round in rounds)


def standings(rounds: Sequence[ScoredRound]) -> list[Standing]:
    """Ranked players, best first; then references, then folders."""

    def order(row: Standing) -> tuple[object, ...]:
        player, best = row.player, round(row.headline.value if row.headline else 0, 12)
        return not player.ranked, not player.model, row.total is None, -best, player.name

    table = scores(rounds)
    rows = sorted((Standing(p, table[p.name], rounds) for p in players_in(rounds)), key=order)
    ranked = [row for row in rows if row.player.ranked and row.total is not None]
    for row, tier in zip(ranked, tiers(ranked, _is_ahead), strict=True):
        row.tier = tier
    return rows


def _is_ahead(leader: Standing, other: Standing) -> bool:
    gaps = leader.scores["total"].resampled - other.scores["total"].resampled
    low, high = interval(gaps) or (0, 0)
    return who_is_ahead(low, high, p=0) == "a"  # The game's tiers go by the interval alone.


class Baseline:
    """A person's scores, which enter no model's. A guess that is missing is a miss for now."""

    def __init__(self, name: str, turns: Sequence[PersonTurn], rounds: list[ScoredRound]) -> None:
        words = {round.word.word: round.word for round in rounds}
        models = [player for player in players_in(rounds) if player.model]
        drawn = [
            ScoredRound(Player(name=name), words[turn.word], panel, turn.drawing, turn.guesses)
            for turn in turns
            if turn.person == name and turn.kind == "draw" and turn.drawing and turn.word in words
            for panel in [[player for player in models if player.name in turn.panel]]
        ]
        typed = {(t.drawer, t.word): t.typed for t in turns if t.person == name}
        guess, theirs = [], defaultdict(list)
        for round in rounds:
            if (text := typed.get((round.drawer.name, round.word.word))) is not None:
                guess.append((round.word.word, is_hit(text, round.word.accepted)))
                for player in round.panel:
                    if round.is_valid and not round.is_own(player):
                        theirs[player.name].append((round.word.word, player.name in round.hits))
        draw = [(r.word.word, guesser in r.hits) for r in drawn for guesser in r.counted]
        self.name, self.scores = name, scores_from(sorted(dict(draw + guess)), draw, guess, [])
        self.words, self.fouls = len(drawn), sum(bool(round.foul) for round in drawn)
        self.missing = sum(len(round.lacking) for round in drawn)

        own_words = {round.word.word for round in drawn}
        on_same = scores([r for r in rounds if r.word.word in own_words and r.drawing])
        self.models: dict[str, PlayerScores] = {}
        """On the words that the person drew, and on the drawings that the person guessed."""
        for model in (player.name for player in models):
            if rate := on_same.get(model, {}).get("draw"):
                self.models[model] = {"draw": rate}
            if seen := theirs[model]:
                self.models.setdefault(model, {})["guess"] = hit_rate(sorted(dict(seen)), seen)


def baselines(turns: Sequence[PersonTurn], rounds: list[ScoredRound]) -> list[Baseline]:
    people = (Baseline(name, turns, rounds) for name in dict.fromkeys(t.person for t in turns))
    return [person for person in people if person.scores]
