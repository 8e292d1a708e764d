"""The season's models, guessing a person's drawings within the host's budget."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from eyechart.calls.budget import Budget, needs_price
from eyechart.calls.call import CallFailed
from eyechart.calls.estimates import MOST_IMAGE, MOST_OUTPUT, Range, tokens_cost
from eyechart.calls.folders import no_room
from eyechart.calls.health import Health
from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.errors import EyechartError
from eyechart.game.players import Participant
from eyechart.game.records import Drawing, Guess
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.seasons.play import model_of
from eyechart.game.seasons.remaining import guess_cost
from eyechart.game.turns import prepare_models
from eyechart.solvers.guess_panel import guess_of
from eyechart.store.game import Rules


class NoGuess(Exception):
    """Its message is an outcome that the page has words for. A server's own may quote a key."""


class Guessers:
    def __init__(
        self,
        file: SeasonFile,
        rules: Rules,
        folder: str,
        max_cost: float | None,
        warn: Callable[[str], None],
    ) -> None:
        self._rules, self._warn = rules, warn
        self._participants: dict[str, Participant] = {}
        self._under_way: Counter[str] = Counter()
        faults, costs = [], {}
        for number, entrant in enumerate(file.season.players):
            try:
                if not entrant.model:
                    continue
                model, player = model_of(file, number), entrant.player()
            except EyechartError as error:
                faults.append(error.message)
                continue
            cost = (
                Range() if isinstance(model.api, HFVisionAPI) else guess_cost(player, file.language)
            )
            if max_cost is not None and cost is None:
                raise file.source.error(("players", number), needs_price(player.name))
            reply = model.config.max_tokens or MOST_OUTPUT
            dearest = tokens_cost(player.price, MOST_IMAGE, reply)
            costs[player.name] = replace(cost, high=dearest) if cost and cost.high else Range()
            connections = model.config.max_connections or model.api.max_connections()
            own = Participant(
                player, model, Health(), connections, obstacle=partial(no_room, folder)
            )
            self._participants[player.name] = own
        if not self._participants:
            raise EyechartError("\n".join(faults))
        for fault in faults:
            warn(f"{fault} It will not guess.")
        self.budget = Budget(max_cost, costs)

    @property
    def names(self) -> list[str]:
        return list(self._participants)

    async def prepare(self) -> None:
        await prepare_models([each.model for each in self._participants.values()])

    def forgive(self, name: str) -> None:
        """A model that was given up for dead is tried again."""
        self._participants[name] = replace(self._participants[name], health=Health())

    async def guess(self, name: str, drawing: Drawing) -> Guess:
        if not await self.budget.allows(name, self._under_way):
            raise NoGuess("unaffordable")
        self._under_way[name] += 1
        try:
            guess = await guess_of(self._participants[name], drawing, self._rules)
        except CallFailed as failure:
            self._warn(str(failure))
            raise NoGuess("failed") from None
        finally:
            self._under_way[name] -= 1
        # A call that timed out reports no usage, and may still be billed.
        usage = guess.call.usage
        self.budget.spend(name, (usage.total_cost or 0) if usage else self.budget.expected(name))
        return guess
