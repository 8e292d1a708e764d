"""The season's models, guessing a person's drawings within the host's budget."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from eyechart.calls.budget import Budget, needs_price
from eyechart.calls.estimates import MOST_IMAGE, Range, dearest_call
from eyechart.calls.health import Health
from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.errors import EyechartError
from eyechart.game.players import Participant, prepare_models
from eyechart.game.rounds import Drawing, Guess
from eyechart.game.seasons.file import SeasonFile, model_of
from eyechart.game.seasons.season import guess_cost
from eyechart.solvers.draw_guess import guess_of
from eyechart.store.game import Rules
from eyechart.store.logs import no_room


class Guessers:
    def __init__(
        self,
        file: SeasonFile,
        rules: Rules,
        folder: str,
        max_cost: float | None,
        warn: Callable[[str], None],
    ) -> None:
        self._rules = rules
        self.models: dict[str, Participant] = {}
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
            is_local = isinstance(model.api, HFVisionAPI)
            cost = Range() if is_local else guess_cost(player, file.language)
            if max_cost is not None and cost is None:
                raise file.source.error(("players", number), needs_price(player.name))
            dearest = dearest_call(player.price, MOST_IMAGE, model.config.max_tokens)
            costs[player.name] = replace(cost, high=dearest) if cost and cost.high else Range()
            connections = model.config.max_connections or model.api.max_connections()
            own = Participant(
                player, model, Health(), connections, obstacle=partial(no_room, folder)
            )
            self.models[player.name] = own
        if not self.models:
            raise EyechartError("\n".join(faults))
        for fault in faults:
            warn(f"{fault} It will not guess.")
        self.budget = Budget(max_cost, costs)

    async def prepare(self) -> None:
        await prepare_models([each.model for each in self.models.values()])

    def forgive(self, name: str) -> None:
        """A model that was given up for dead is tried again."""
        self.models[name] = replace(self.models[name], health=Health())

    async def guess(self, name: str, drawing: Drawing) -> Guess | None:
        """None if the budget is spent."""
        if not await self.budget.allows(name, self._under_way):
            return None
        self._under_way[name] += 1
        try:
            guess = await guess_of(self.models[name], drawing, self._rules)
        finally:
            self._under_way[name] -= 1
        # A call that timed out reports no usage, and may still be billed.
        usage = guess.call.usage
        self.budget.spend(name, (usage.total_cost or 0) if usage else self.budget.expected(name))
        return guess
