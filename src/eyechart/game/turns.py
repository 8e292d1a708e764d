"""One player's call, against a clock that runs only while the provider has the request."""

from contextlib import nullcontext

import anyio
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.util import concurrency

from eyechart.calls.call import DEFAULT_CONFIG, CallFailed, call
from eyechart.calls.faults import Fault, Scope
from eyechart.calls.replies import served_by
from eyechart.errors import EyechartError
from eyechart.game.players import Lineup, Participant
from eyechart.game.records import Call
from eyechart.inspect_internals import without_sdk_retries

TIME_LIMIT = 600
_SDK_TIMEOUT = 600
_BATCH_WINDOW = 24 * 60 * 60


async def take_turn(
    seat: Participant, messages: list[ChatMessage], time_limit: int
) -> tuple[ModelOutput | None, Call]:
    """The reply, or None if time ran out, and what it cost. Raises `CallFailed` in an outage."""
    name = seat.player.name
    # Queueing here, not in Inspect, lets a dead player's waiting calls be dropped.
    queue = concurrency(f"player {name}", seat.connections) if seat.connections else nullcontext()
    async with queue:
        try:
            if await seat.health.is_down():
                cause = f"not asked, after other calls failed ({seat.health.last_cause})"
                raise CallFailed(seat.model, Fault(cause, Scope.EVERY))
            if obstacle := seat.obstacle():
                raise CallFailed(seat.model, Fault(f"not asked: {obstacle}", Scope.EVERY))
            config = _config(seat, time_limit)
            sdk_timeout = time_limit + 60 if time_limit > _SDK_TIMEOUT else None
            with without_sdk_retries(seat.model.api, sdk_timeout):
                output = await call(seat.model, messages, config=config, health=seat.health)
        except CallFailed as failure:
            if not failure.fault.timed_out:
                raise
            return None, Call(seconds=time_limit)
        finally:
            seat.on_turn(name)
    usage, price = output.usage, seat.player.price
    if usage and price:
        usage = usage.model_copy(update={"total_cost": price.of(usage)})
    return output, Call(seconds=output.time or 0, usage=usage, served=served_by(output))


def _config(participant: Participant, time_limit: int) -> GenerateConfig:
    own = participant.model.config
    configs = [own] if own.max_retries is not None else [get_model().config, DEFAULT_CONFIG]
    return GenerateConfig(
        # `attempt_timeout` ends a slow call, and `timeout` denies it a second try.
        timeout=time_limit,
        attempt_timeout=time_limit,
        max_retries=next(c.max_retries for c in configs if c.max_retries is not None),
        # A local model's queue is inside its provider, where the clock would run.
        max_connections=participant.connections
        or (1 if participant.model.api.max_connections() == 1 else None),
    )


async def check_players(table: Lineup, time_limit: int) -> None:
    """Refuse a lineup that can't play fairly, before any call."""
    drawer, panel = table.drawer_and_guessers()
    models = [participant.model for participant in (*([] if table.folder else [drawer]), *panel)]
    if time_limit < _BATCH_WINDOW and any(model.config.batch for model in models):
        raise EyechartError(f"A batch may take a day, so it needs -T time_limit={_BATCH_WINDOW}.")
    await prepare_models(models)


async def prepare_models(models: list[Model]) -> None:
    from eyechart.calls.hf_vision import HFVisionAPI

    for model in models:
        if isinstance(model.api, HFVisionAPI):  # Its download is no part of a turn.
            await anyio.to_thread.run_sync(model.api.load)
