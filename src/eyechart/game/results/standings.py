"""Draw & Guess's standings: each player's scores, tier and costs, and people's scores beside."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from inspect_ai.model import ModelUsage

from eyechart.game.people import PersonTurn
from eyechart.game.results.scores import HitCount, PlayerScores, hit_rate, scores, scores_from
from eyechart.game.rounds import Call, ScoredRound, players_in
from eyechart.game.svg.drawing import Foul
from eyechart.rules.guesses import is_hit
from eyechart.stats.bootstrap import interval
from eyechart.stats.paired import who_is_ahead
from eyechart.stats.ranking import tiers
from eyechart.store.game import Player


@dataclass(frozen=True)
class Median:
    value: float
    count: int


class Turns:
    """A player's calls to draw, or to guess."""

    def __init__(self, calls: Sequence[Call], timeouts: int) -> None:
        self.count, self.timeouts = len(calls), timeouts
        self.usages = [call.usage for call in calls if call.usage]
        self.seconds = _median([call.seconds for call in calls])
        self.thinking = _median([usage.reasoning_tokens for usage in self.usages])


def _median(values: Sequence[float | None]) -> Median | None:
    known = [value for value in values if value is not None]
    return Median(median(known), len(known)) if known else None


@dataclass(frozen=True)
class Effort:
    """What a player spent. A guess is charged to its guesser, not to the log's drawer."""

    drawing: Turns
    guessing: Turns
    cost: float | None
    cost_per_drawing: float | None
    """Both are of the calls that reported their usage, at today's price. None if unknown."""
    unbilled: int
    """Calls that reported no usage, such as timeouts. With any, `cost` is a lower bound."""
    served: list[str]
    """The models that the server said it used. Older logs name none."""


def effort(player: Player, rounds: Sequence[ScoredRound]) -> Effort:
    def cost(usages: Sequence[ModelUsage]) -> float | None:
        costs = [player.price.of(usage) if player.price else usage.total_cost for usage in usages]
        return sum(filter(None, costs)) if costs and None not in costs else None

    drawn = [r.drawing for r in rounds if r.drawing and r.drawer.name == player.name]
    guesses = [r.guesses[player.name] for r in rounds if player.name in r.guesses]
    to_draw, to_guess = [d.call for d in drawn if d.call], [guess.call for guess in guesses]
    drawing = Turns(to_draw, sum(each.foul == Foul.TIMEOUT for each in drawn))
    guessing = Turns(to_guess, sum(each.status == "timeout" for each in guesses))
    of_drawings = cost(drawing.usages)
    return Effort(
        drawing,
        guessing,
        cost=cost(drawing.usages + guessing.usages),
        cost_per_drawing=of_drawings and of_drawings / len(drawing.usages),
        unbilled=sum(not call.usage for call in to_draw + to_guess),
        served=sorted({call.served for call in to_draw + to_guess if call.served}),
    )


class Standing:
    """One player's row."""

    def __init__(self, player: Player, scores: PlayerScores, rounds: Sequence[ScoredRound]) -> None:
        self.player, self.scores, self.effort = player, scores, effort(player, rounds)
        self.draw, self.guess, self.own = (
            (kind in scores and scores[kind].share) or HitCount()
            for kind in ("draw", "guess", "own")
        )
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


@dataclass(frozen=True)
class Baseline:
    """A person's scores. They enter no model's score."""

    name: str
    scores: PlayerScores
    words: int
    """That the person drew."""
    fouls: int
    missing: int
    """Models' guesses on the person's drawings. Each counts as a miss for now."""
    models: dict[str, PlayerScores]
    """On the words that the person drew, and on the drawings that the person guessed."""


def baselines(turns: Sequence[PersonTurn], rounds: Sequence[ScoredRound]) -> list[Baseline]:
    people = dict.fromkeys(turn.person for turn in turns)
    found = [_baseline(name, [t for t in turns if t.person == name], rounds) for name in people]
    return [each for each in found if each.scores]


def _baseline(name: str, turns: Sequence[PersonTurn], rounds: Sequence[ScoredRound]) -> Baseline:
    words = {round.word.word: round.word for round in rounds}
    models = [player for player in players_in(rounds) if player.model]
    drawn = [
        ScoredRound(Player(name=name), words[turn.word], panel, turn.drawing, turn.guesses)
        for turn in turns
        if turn.kind == "draw" and turn.drawing and turn.word in words
        for panel in [[player for player in models if player.name in turn.panel]]
    ]
    draw = [(r.word.word, guesser in r.hits) for r in drawn for guesser in r.counted]
    typed = {(turn.drawer, turn.word): turn.typed for turn in turns}
    guess, theirs = [], defaultdict(list)
    for round in rounds:
        if (text := typed.get((round.drawer.name, round.word.word))) is not None:
            guess.append((round.word.word, is_hit(text, round.word.accepted)))
            for player in round.panel:
                if round.is_valid and not round.is_own(player):
                    theirs[player.name].append((round.word.word, player.name in round.hits))

    own_words = {round.word.word for round in drawn}
    on_same = scores([round for round in rounds if round.word.word in own_words and round.drawing])
    beside: dict[str, PlayerScores] = defaultdict(dict)
    for model in (player.name for player in models):
        if rate := on_same.get(model, {}).get("draw"):
            beside[model]["draw"] = rate
        if chances := theirs[model]:
            beside[model]["guess"] = hit_rate(sorted(dict(chances)), chances)
    own = scores_from(sorted(dict(draw + guess)), draw, guess, [])
    fouls, missing = sum(bool(r.foul) for r in drawn), sum(len(r.lacking) for r in drawn)
    return Baseline(name, own, len(drawn), fouls, missing, dict(beside))
