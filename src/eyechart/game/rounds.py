"""Rounds of Draw & Guess with their hits: what every figure about a game is computed from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from eyechart.game.paid_turns import PaidTurns
from eyechart.game.records import Call, Drawing, Guess
from eyechart.rules.guesses import is_hit
from eyechart.store.game import Player, SeasonRecord, Word


@dataclass(frozen=True)
class Played:
    """One word by one drawer, as far as it has got."""

    drawer: Player
    word: Word
    panel: Sequence[Player]
    drawing: Drawing | None
    landed: Mapping[str, Guess]
    seat: str | None = None
    """The drawer's name on the panel, if it has been given another to tell it apart."""

    @property
    def is_valid(self) -> bool:
        return bool(self.drawing and self.drawing.is_valid)

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        """The panel's, by name."""
        names = [player.name for player in self.panel] if self.is_valid else []
        return {name: self.landed[name] for name in names if name in self.landed}

    @cached_property
    def hits(self) -> list[str]:
        return [n for n, guess in self.guesses.items() if is_hit(guess.text, self.word.accepted)]

    @cached_property
    def counted(self) -> list[str]:
        """The guessers whose guesses make the drawer's score."""
        return [p.name for p in self.panel if p.ranked and not self.is_own(p)]

    def is_own(self, guesser: Player) -> bool:
        return self.drawer.model is not None and guesser.name == (self.seat or self.drawer.name)

    @property
    def lacking(self) -> list[str]:
        """Whose turn is missing: the drawer's, or else guessers'."""
        if not (self.drawing and self.drawing.is_settled):
            return [self.drawer.name]
        return [p.name for p in self.panel if self.is_valid and p.name not in self.guesses]


def season_rounds(terms: SeasonRecord, ledger: PaidTurns) -> list[Played]:
    """Every round of the season, played or not."""
    panel = [player for player in terms.players if player.model]
    return [
        Played(drawer, word, panel, ledger.drawings.get(turn), ledger.guesses(turn))
        for drawer in terms.players
        for word in terms.words
        if drawer.model or word.word in terms.entered[drawer.name]
        for turn in [(drawer.name, word.word, 1)]
    ]


@dataclass
class PlayerCalls:
    """The calls that one player made."""

    player: Player
    drawings: list[Call] = field(default_factory=list)
    guesses: list[Call] = field(default_factory=list)

    @property
    def calls(self) -> list[Call]:
        return self.drawings + self.guesses

    @property
    def served(self) -> list[str]:
        """The models that the server said it used. Older logs name none."""
        return sorted({call.served for call in self.calls if call.served})

    def cost(self, calls: Iterable[Call]) -> float | None:
        """Of those that reported their usage, at the player's price now. None if it is unknown."""
        price, usages = self.player.price, [call.usage for call in calls if call.usage]
        costs = [price.of(usage) if price else usage.total_cost for usage in usages]
        return sum(cost or 0 for cost in costs) if costs and None not in costs else None


def calls_by_player(rounds: Sequence[Played]) -> dict[str, PlayerCalls]:
    """By player. A guess is charged to its guesser, not to the log's drawer."""
    drawings, guesses = defaultdict(list), defaultdict(list)
    for round in rounds:
        if round.drawing and round.drawing.call:
            drawings[round.drawer.name].append(round.drawing.call)
        for name, guess in round.guesses.items():
            guesses[name].append(guess.call)
    return {p.name: PlayerCalls(p, drawings[p.name], guesses[p.name]) for p in players_in(rounds)}


def players_in(rounds: Sequence[Played]) -> list[Player]:
    panels = {id(round.panel): round.panel for round in rounds}.values()
    everyone = [*(player for panel in panels for player in panel), *(r.drawer for r in rounds)]
    return list({player.name: player for player in everyone}.values())
