"""What may not change once a season has results."""

from collections.abc import Sequence

from eyechart.calls.addresses import refuse_changed_address
from eyechart.calls.entries import refuse_changed_model
from eyechart.errors import EyechartError
from eyechart.game.drawings import DrawingFolder
from eyechart.game.prompts import prompts_sha256
from eyechart.game.rounds import Played
from eyechart.game.season_logs import SeasonLogs
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.setup import rules_here
from eyechart.store.game import Player

_OR_AFRESH = "Undo that, or start a new season in another log_dir."


def refuse_changes(file: SeasonFile, archive: SeasonLogs, rounds: Sequence[Played]) -> None:
    record, season = archive.record, file.season
    if not (record and record.rules and archive.ledger.drawings):
        return
    then = record.rules
    for key, old, new in (
        ("language", then.language, file.language),
        ("renderer", then.renderer, season.renderer),
        ("lettering", then.lettering_version is not None, season.lettering),
        ("time_limit", then.time_limit, season.time_limit),
    ):
        if old != new:
            prompts = " That changes the prompts." if key == "language" else ""
            cause = f"the season was played with {old}, not {new}.{prompts} {_OR_AFRESH}"
            raise file.source.error([key], cause)
    _refuse_changed_players(file, archive, rounds)

    # A finished season opens with any version. Only new results must match the old.
    changed = None
    if any(round.lacking for round in rounds):
        if prompts_sha256(then.language, then.renderer) != record.prompt_sha256:
            changed = "this version of eyechart has other prompts"
        elif needs_rendering(rounds):
            now = rules_here(then.language, then.renderer, season.lettering, then.time_limit)
            if now.renderer_version != then.renderer_version:
                changed = f"the renderer is {now.renderer_version}, not {then.renderer_version}"
            elif now.lettering_version != then.lettering_version:
                changed = f"lettering is {now.lettering_version}, not {then.lettering_version}"
    if changed:
        raise EyechartError(
            f"{season.log_dir}: {changed}, so new results can't join the season's. "
            "Install the versions that played it, or start a new season in another log_dir."
        )


def needs_rendering(rounds: Sequence[Played]) -> bool:
    return any(not (round.drawing and round.drawing.is_settled) for round in rounds)


def _refuse_changed_players(file: SeasonFile, logs: SeasonLogs, rounds: Sequence[Played]) -> None:
    # Until a player has a result, say after a misspelt model, its entry can still be mended.
    played = {name: logs.players[name] for name in logs.ledger.names() & set(logs.players)}
    present = {entrant.name for entrant in file.season.players}
    for n, entrant in enumerate(file.season.players):
        now, place = entrant.player(), ("players", n)
        if before := played.get(now.name):
            subject = f"{now.name} has played"
            refuse_changed_model(file.source, place, subject, _identity(before), _identity(now))
            if (log := logs.newest.get(now.name)) and log.eval.model == now.model:
                refuse_changed_address(file.source, place, entrant, log)
        for gone in () if before else played.keys() - present:
            same = _identity(played[gone]) == _identity(now)
            if same and (now.model or _same_files(file.folders[now.name], gone, logs)):
                cause = f"{now.name} has played as {gone}. Keep that name, or calls are repeated."
                raise file.source.error(place, cause)
    for round in rounds:
        folder = file.folders.get(round.drawer.name)
        if folder and round.drawing and round.drawing.reply != folder.svgs[round.word.word]:
            raise EyechartError(
                f"{round.drawer.name}'s drawing of {round.word.word} has changed since it was "
                "played. Put the old file back, or enter the folder under a new `name`."
            )


def _same_files(folder: DrawingFolder, drawer: str, logs: SeasonLogs) -> bool:
    drawings = logs.ledger.drawings.items()
    return all(folder.svgs.get(turn[1]) == d.reply for turn, d in drawings if turn[0] == drawer)


def _identity(player: Player) -> dict[str, object]:
    return {"model": player.model or "a folder", **player.settings}
