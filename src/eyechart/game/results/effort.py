"""What each player spent: money, thinking tokens and time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from eyechart.game.records import Call
from eyechart.game.rounds import Played, PlayerCalls, calls_by_player
from eyechart.game.svg.drawing import Foul


@dataclass(frozen=True)
class Median:
    value: float
    count: int


@dataclass(frozen=True)
class Turns:
    """A player's drawings, or its guesses."""

    count: int
    timeouts: int
    seconds: Median | None
    thinking: Median | None
    """Of the calls that reported thinking tokens."""


@dataclass(frozen=True)
class Effort:
    drawing: Turns
    guessing: Turns
    cost: float | None
    """Of its drawings and guesses. None if it is unknown."""
    unbilled: int
    """Calls that reported no usage, such as timeouts. With any, `cost` is a lower bound."""
    cost_per_drawing: float | None
    """Of the drawings that reported their usage."""


def efforts(rounds: Sequence[Played]) -> dict[str, Effort]:
    """By player, for those who made a call."""
    late_drawings = Counter(
        r.drawer.name for r in rounds if r.drawing and r.drawing.foul == Foul.TIMEOUT
    )
    late_guesses = Counter(
        name for r in rounds for name, guess in r.guesses.items() if guess.status == "timeout"
    )
    return {
        name: Effort(
            drawing=_turns(made.drawings, late_drawings[name]),
            guessing=_turns(made.guesses, late_guesses[name]),
            cost=made.cost(made.calls),
            unbilled=sum(not call.usage for call in made.calls),
            cost_per_drawing=_per_drawing(made),
        )
        for name, made in calls_by_player(rounds).items()
        if made.calls
    }


def _turns(calls: Sequence[Call], timeouts: int) -> Turns:
    tokens = [call.usage.reasoning_tokens for call in calls if call.usage]
    seconds = _median([call.seconds for call in calls])
    return Turns(len(calls), timeouts, seconds, _median([n for n in tokens if n is not None]))


def _median(values: Sequence[float]) -> Median | None:
    return Median(median(values), len(values)) if values else None


def _per_drawing(made: PlayerCalls) -> float | None:
    billed = [call for call in made.drawings if call.usage]
    cost = made.cost(billed)
    return None if cost is None else cost / len(billed)
