"""Making a season's missing calls: one task for each drawer, all in one Inspect run."""

from collections.abc import Callable, Sequence
from functools import partial

import anyio
from inspect_ai import Task, eval, task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.util import registry_create

from eyechart.calls.addresses import address_of
from eyechart.calls.faults import plain_message
from eyechart.calls.folders import no_room
from eyechart.calls.health import Health
from eyechart.calls.memory import paced_collections
from eyechart.calls.resume import resuming
from eyechart.calls.sending import check_settings
from eyechart.game.players import NO_MODEL, ROLE, SeasonPlayers, playing_season
from eyechart.game.rounds import Played
from eyechart.game.season_logs import SeasonLogs
from eyechart.game.seasons.file import Entrant, SeasonFile
from eyechart.game.seasons.remaining import remaining_calls
from eyechart.game.turns import prepare_models
from eyechart.store.game import SeasonRecord
from eyechart.store.record import RunRecord


def to_replay(terms: SeasonRecord, archive: SeasonLogs, rounds: Sequence[Played]) -> list[Played]:
    """The rounds that lack a call, or whose logged score is by other synonyms."""
    due = [
        round
        for round in rounds
        if round.lacking
        or archive.scored_with.get((round.drawer.name, round.word.word)) != [*round.word.accepted]
    ]
    logged = archive.terms and archive.terms.model_copy(update={"edition": terms.edition})
    # The logs are the only record, so even a change of price must reach one.
    return due or ([] if logged == terms else [rounds[0]])


def play(
    file: SeasonFile,
    terms: SeasonRecord,
    archive: SeasonLogs,
    due: Sequence[Played],
    on_turn: Callable[[str], None],
) -> list[EvalLog]:
    """Play `due`, taking from `archive` all that it has. The logs are one a drawer."""
    busy = {calls.player.name: calls.calls for calls in remaining_calls(due) if calls.calls}
    entrants = file.season.players
    known = archive.ledger.names()
    models = {
        entrant.name: model_of(file, n, entrant.name in busy, is_new=entrant.name not in known)
        for n, entrant in enumerate(entrants)
        if entrant.model
    }
    anyio.run(prepare_models, [model for name, model in models.items() if name in busy])

    def turn_taken(name: str) -> None:
        on_turn(name)
        step()

    season = SeasonPlayers(
        players={player.name: player for player in terms.players},
        health={player.name: Health(has_answered=player.name in known) for player in terms.players},
        on_turn=turn_taken,
        obstacle=partial(no_room, file.season.log_dir),
    )
    with (
        playing_season(season),
        resuming(archive.ledger),
        paced_collections(sum(busy.values())) as step,
    ):
        make = partial(_task, file, terms, archive, models)
        tasks = [
            make(entrant, words)
            for entrant in entrants
            if (words := {r.word.word for r in due if r.drawer.name == entrant.name})
        ]
        return eval(
            tasks,
            model=None,
            log_dir=file.season.log_dir,
            log_format="eval",
            # Every round is open at once, so that no call waits behind another player's.
            max_tasks=len(tasks),
            max_samples=len(terms.words),
            display="none",
            score_display=False,
            log_model_api=False,
            log_header_only=True,
            fail_on_error=False,
        )


def model_of(
    file: SeasonFile, number: int, has_calls: bool = True, *, is_new: bool = False
) -> Model:
    season, entrant = file.season, file.season.players[number]
    shared = GenerateConfig(max_retries=season.max_retries, max_connections=season.max_connections)
    try:
        model = entrant.connect(shared)
        if is_new:
            check_settings(model)
        return model
    except Exception as error:  # Each provider raises its own.
        if not has_calls:  # A player who has finished needs no key.
            return get_model(NO_MODEL)
        cause = f"{entrant.name} can't be called: {plain_message(error)}"
        raise file.source.error(("players", number), cause) from None


def _task(
    file: SeasonFile,
    terms: SeasonRecord,
    logs: SeasonLogs,
    models: dict[str, Model],
    entrant: Entrant,
    words: set[str],
) -> Task:
    season = file.season
    task = registry_create(
        "task",
        "eyechart/draw_guess",
        words=season.words,
        anchors=season.anchors,
        zones=season.zones,
        drawings=entrant.drawings,
        renderer=season.renderer,
        lettering=season.lettering,
        time_limit=season.time_limit,
        language=file.language,
    )
    dataset = task.dataset.filter(lambda sample: sample.id in words)
    for sample in dataset:
        sample.metadata = (sample.metadata or {}) | {"player": entrant.name}
    record = RunRecord.from_metadata(task.metadata)
    assert record is not None
    record.season, record.address = terms, address_of(entrant)
    if logs.record and logs.ledger.drawings:  # Replayed results keep their provenance.
        record.rules, record.prompt_sha256 = logs.record.rules, logs.record.prompt_sha256
    return task_with(
        task,
        dataset=dataset,
        model=models.get(entrant.name) or get_model(NO_MODEL),
        model_roles={ROLE: list(models.values())},
        early_stopping=None,  # A dead player stops only its own calls.
        metadata=record.as_metadata(),
        tags=[*(task.tags or []), f"season={terms.name}", f"drawer={entrant.name}"],
    )
