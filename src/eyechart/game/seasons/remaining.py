"""The calls that a season still lacks, and what they should cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from inspect_ai.model import ModelUsage

from eyechart.calls.estimates import Range, Work, image_tokens, reply_tokens, text_tokens, total
from eyechart.game.prompts import GUESS, drawing_prompt
from eyechart.game.records import Call
from eyechart.game.rounds import Played, calls_by_player
from eyechart.game.svg.drawing import Renderer
from eyechart.store.game import Language, Player

_USUAL_DRAWING, _USUAL_GUESS = 2500, 100
_FEWEST_VALID = 0.5
"""The share of drawings that an estimate's low end expects to be no foul."""


@dataclass(frozen=True)
class RemainingCalls:
    player: Player
    drawings: int
    guesses: int
    """At most: a drawing still to come may be a foul."""
    cost: float | None
    borrowed: bool
    """Whether the cost rests on other players' token counts or on sizes, for want of its own."""
    range: Range | None = None

    @property
    def calls(self) -> int:
        return self.drawings + self.guesses


def remaining_calls(
    rounds: Sequence[Played], language: Language = "en", renderer: Renderer = "cairosvg"
) -> list[RemainingCalls]:
    """One for each model."""
    drawings: Counter[str] = Counter()
    guesses: dict[str, Range] = defaultdict(Range)
    for round in rounds:
        drawings[round.drawer.name] += round.drawing is None
        if not (round.drawing and round.drawing.foul):
            for player in (p for p in round.panel if p.name not in round.landed):
                guesses[player.name] += Range(1 if round.is_valid else _FEWEST_VALID, 1, 1)
    callers = [made for made in calls_by_player(rounds).values() if made.player.model]
    all_drawings = _usages(call for made in callers for call in made.drawings)
    all_guesses = _usages(call for made in callers for call in made.guesses)
    to_draw = text_tokens(drawing_prompt("", language, renderer))
    to_guess = _to_guess(language)
    remaining = []
    for made in callers:
        player = made.player
        drawing, guess = (_reply(player, usual) for usual in (_USUAL_DRAWING, _USUAL_GUESS))
        count = drawings[player.name]
        parts = [
            Work(Range.exactly(count), to_draw, drawing, _usages(made.drawings), all_drawings),
            Work(guesses[player.name], to_guess, guess, _usages(made.guesses), all_guesses),
        ]
        cost = total([part.cost(player.price) for part in parts])
        borrowed = cost is not None and not all(part.own for part in parts if part.count.high)
        most = int(guesses[player.name].high)
        likely = cost.likely if cost else None
        remaining.append(RemainingCalls(player, count, most, likely, borrowed, cost))
    return remaining


def guess_cost(player: Player, language: Language) -> Range | None:
    """Of one guess, going by sizes. None if it has no price."""
    work = Work(Range.exactly(1), _to_guess(language), _reply(player, _USUAL_GUESS))
    return work.cost(player.price)


def _to_guess(language: Language) -> Range:
    return text_tokens(GUESS[language]) + image_tokens((512, 512))


def _reply(player: Player, usual: int) -> Range:
    limit = player.settings.get("max_tokens")
    return reply_tokens(usual, limit if isinstance(limit, int) else None)


def _usages(calls: Iterable[Call]) -> list[ModelUsage]:
    return [call.usage for call in calls if call.usage]
