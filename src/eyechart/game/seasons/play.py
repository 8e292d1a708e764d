"""Making a season's missing calls: one task for each drawer, all in one Inspect run."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import anyio
from inspect_ai import Task, eval, task_with
from inspect_ai.model import get_model
from inspect_ai.util import registry_create

from eyechart.calls.addresses import address_of
from eyechart.calls.folders import no_room
from eyechart.calls.health import Health
from eyechart.calls.memory import paced_collections
from eyechart.calls.resume import resuming
from eyechart.errors import EyechartError
from eyechart.game.logs import SeasonLogs
from eyechart.game.players import NO_MODEL, ROLE, Participant, prepare_models, season_players
from eyechart.game.seasons.file import Entrant
from eyechart.game.seasons.file import model_of as model_of  # FORWARD
from eyechart.game.seasons.season import Season
from eyechart.store.record import RunRecord

_TASK_OPTIONS = {"words", "anchors", "zones", "renderer", "lettering", "time_limit"}


def play_due_rounds(
    season: Season, calls: Mapping[str, int], on_turn: Callable[[str], None]
) -> list[str]:
    """Returns the runs' errors. `calls` are how many each player has still to make, if any."""
    entrants, due = season.file.season.players, season.due()
    players = {e.name: _participant(season, n, e.name in calls) for n, e in enumerate(entrants)}
    anyio.run(prepare_models, [players[name].model for name in calls])

    def turn_taken(name: str) -> None:
        on_turn(name)
        collect()

    players = {name: replace(each, on_turn=turn_taken) for name, each in players.items()}
    with resuming(season.logs), ExitStack() as stack:
        stack.callback(season_players.reset, season_players.set(players))
        collect = stack.enter_context(paced_collections(sum(calls.values())))
        tasks = [
            _task(season, players, entrant, words)
            for entrant in entrants
            if (words := {r.word.word for r in due if r.drawer.name == entrant.name})
        ]
        logs = eval(
            tasks,
            model=None,
            log_dir=season.log_dir,
            log_format="eval",
            # Every round is open at once, so that no call waits behind another player's.
            max_tasks=len(tasks),
            max_samples=len(season.record.words),
            display="none",
            score_display=False,
            log_model_api=False,
            log_header_only=True,
            fail_on_error=False,
        )
    if not logs:  # Ctrl-C.
        season.logs = SeasonLogs.read(season.log_dir, season.record.name)
    season.rounds = season.logs.add(logs).rounds(season.record)
    return [log.error.message for log in logs if log.status == "error" and log.error]


def _participant(season: Season, number: int, has_calls: bool) -> Participant:
    player, model = season.record.players[number], get_model(NO_MODEL)
    has_played = player.name in season.logs.names()
    try:
        model = model_of(season.file, number, is_new=not has_played) if player.model else model
    except EyechartError:
        if has_calls:  # A player who has finished needs no key.
            raise
    connections = model.config.max_connections or model.api.max_connections()
    health, obstacle = Health(has_answered=has_played), partial(no_room, season.log_dir)
    return Participant(player, model, health, connections, obstacle=obstacle)


def _task(
    season: Season, players: Mapping[str, Participant], drawer: Entrant, words: set[str]
) -> Task:
    options = season.file.season.model_dump(include=_TASK_OPTIONS)
    options |= {"drawings": drawer.drawings, "language": season.file.language}
    task = registry_create("task", "eyechart/draw_guess", **options)
    dataset = task.dataset.filter(lambda sample: sample.id in words)
    for sample in dataset:
        sample.metadata = (sample.metadata or {}) | {"player": drawer.name}
    record, logged = RunRecord.from_metadata(task.metadata), season.logs.record
    assert record is not None
    record.season, record.address = season.record, address_of(drawer)
    if logged and season.logs.drawings:  # Replayed results keep their provenance.
        record.rules, record.prompt_sha256 = logged.rules, logged.prompt_sha256
    return task_with(
        task,
        dataset=dataset,
        model=players[drawer.name].model,
        model_roles={ROLE: [each.model for each in players.values() if each.player.model]},
        early_stopping=None,  # A dead player stops only its own calls.
        metadata=record.as_metadata(),
        tags=[*(task.tags or []), f"season={season.record.name}", f"drawer={drawer.name}"],
    )
