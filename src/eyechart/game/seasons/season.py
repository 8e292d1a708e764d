"""A season as it stands: what may not change any more, and which calls it still lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from eyechart.calls.addresses import refuse_changed_address
from eyechart.calls.entries import refuse_changed_model
from eyechart.calls.estimates import Range, Work, image_tokens, reply_tokens, text_tokens, total
from eyechart.errors import EyechartError
from eyechart.game.logs import SeasonLogs
from eyechart.game.results.standings import effort
from eyechart.game.rounds import ScoredRound
from eyechart.game.seasons.file import SeasonFile
from eyechart.game.setup import GUESS, drawing_prompt, prompts_sha256, rules_here
from eyechart.store.game import Language, Player, Rules

_OR_AFRESH = "or start a new season in another log_dir."
_USUAL_DRAWING, _USUAL_GUESS = 2500, 100
_FEWEST_VALID = 0.5
"""The share of drawings that an estimate's low end expects to be no foul."""


@dataclass(frozen=True)
class RemainingCalls:
    name: str
    drawings: int
    guesses: int
    """At most: a drawing still to come may be a foul."""
    cost: Range | None
    is_borrowed: bool
    """Whether the cost rests on other players' token counts or on sizes, for want of its own."""


class Season:
    """A season's file with its logs. Opening it refuses a change that would spoil its results."""

    def __init__(self, file: SeasonFile, *, keep_recovered: bool = False) -> None:
        self.file, self.log_dir = file, file.season.log_dir
        self.logs = SeasonLogs.read(self.log_dir, file.season.name, keep_recovered=keep_recovered)
        self.record = file.record(edition=self.logs.season.edition + 1 if self.logs.season else 1)
        self.rounds = self.logs.rounds(self.record)
        if self.logs.drawings and (logged := self.logs.record) and logged.rules:
            self._refuse_changed_rules(logged.rules)
            self._refuse_changed_players()
            # A finished season opens with any version. Only new results must match the old.
            if changed := self._changed_version(logged.rules, logged.prompt_sha256):
                raise EyechartError(
                    f"{self.log_dir}: {changed}, so new results can't join the season's. "
                    f"Install the versions that played it, {_OR_AFRESH}"
                )

    def due(self) -> list[ScoredRound]:
        """The rounds that lack a call, or whose logged score is by other synonyms."""
        scored_with, logged = self.logs.scored_with, self.logs.season
        due = [
            r
            for r in self.rounds
            if r.lacking or scored_with.get((r.drawer.name, r.word.word)) != [*r.word.accepted]
        ]
        # The logs are the only record, so even a change of price must reach one.
        is_logged = logged and logged == self.file.record(logged.edition)
        return due or ([] if is_logged else self.rounds[:1])

    def remaining(self) -> list[RemainingCalls]:
        """One for each model."""
        drawings = Counter(round.drawer.name for round in self.rounds if not round.drawing)
        guesses: dict[str, Range] = defaultdict(Range)
        for round in self.rounds:
            for player in round.panel:
                if not round.foul and player.name not in round.received:
                    guesses[player.name] += Range(1 if round.is_valid else _FEWEST_VALID, 1, 1)
        spent = [(p, effort(p, self.rounds)) for p in self.record.players if p.model]
        all_drawings = [usage for _, own in spent for usage in own.drawing.usages]
        all_guesses = [usage for _, own in spent for usage in own.guessing.usages]
        to_draw = text_tokens(drawing_prompt("", self.file.language, self.file.season.renderer))
        to_guess, remaining = _to_guess(self.file.language), []
        for player, own in spent:
            name, count = player.name, drawings[player.name]
            drawing, guess = _reply(player, _USUAL_DRAWING), _reply(player, _USUAL_GUESS)
            parts = [
                Work(Range.exactly(count), to_draw, drawing, own.drawing.usages, all_drawings),
                Work(guesses[name], to_guess, guess, own.guessing.usages, all_guesses),
            ]
            cost = total([part.cost(player.price) for part in parts])
            borrowed = cost is not None and not all(part.own for part in parts if part.count.high)
            remaining.append(RemainingCalls(name, count, int(guesses[name].high), cost, borrowed))
        return remaining

    def _refuse_changed_rules(self, then: Rules) -> None:
        for key, old, new in (
            ("language", then.language, self.file.language),
            ("renderer", then.renderer, self.file.season.renderer),
            ("lettering", then.lettering_version is not None, self.file.season.lettering),
            ("time_limit", then.time_limit, self.file.season.time_limit),
        ):
            if old != new:
                prompts = " That changes the prompts." if key == "language" else ""
                cause = f"the season was played with {old}, not {new}.{prompts}"
                raise self.file.source.error([key], f"{cause} Undo that, {_OR_AFRESH}")

    def _refuse_changed_players(self) -> None:
        source, logs = self.file.source, self.logs
        # Until a player has a result, say after a misspelt model, its entry can still be corrected.
        played = {name: _identity(logs.players[name]) for name in logs.names() & set(logs.players)}
        absent = played.keys() - {player.name for player in self.record.players}
        for n, entrant in enumerate(self.file.season.players):
            name, now, entry = entrant.name, _identity(entrant.player()), ("players", n)
            if name in played:
                refuse_changed_model(source, entry, f"{name} has played", played[name], now)
                if (log := logs.newest.get(name)) and log.eval.model == entrant.model:
                    refuse_changed_address(source, entry, entrant, log)
                continue
            for gone in absent:
                if played[gone] == now and (entrant.model or self._has_drawings_of(name, gone)):
                    cause = f"{name} has played as {gone}. Keep that name, or calls are repeated."
                    raise source.error(entry, cause)
        for round in self.rounds:
            folder = self.file.folders.get(round.drawer.name)
            if folder and round.drawing and round.drawing.reply != folder.svgs[round.word.word]:
                raise EyechartError(
                    f"{round.drawer.name}'s drawing of {round.word.word} has changed since it was "
                    "played. Put the old file back, or enter the folder under a new `name`."
                )

    def _has_drawings_of(self, folder: str, drawer: str) -> bool:
        svgs, drawings = self.file.folders[folder].svgs, self.logs.drawings.items()
        return all(svgs.get(word) == d.reply for (name, word, _), d in drawings if name == drawer)

    def _changed_version(self, then: Rules, prompts: str | None) -> str | None:
        unfinished = [round for round in self.rounds if round.lacking]
        if unfinished and prompts_sha256(then.language, then.renderer) != prompts:
            return "this version of eyechart has other prompts"
        if all(round.is_valid for round in unfinished):  # Nothing is left to render.
            return None
        now = rules_here(then.language, then.renderer, self.file.season.lettering, then.time_limit)
        if now.renderer_version != then.renderer_version:
            return f"the renderer is {now.renderer_version}, not {then.renderer_version}"
        if now.lettering_version != then.lettering_version:
            return f"lettering is {now.lettering_version}, not {then.lettering_version}"
        return None


def _identity(player: Player) -> dict[str, object]:
    return {"model": player.model or "a folder", **player.settings}


def guess_cost(player: Player, language: Language) -> Range | None:
    """Of one guess, going by sizes. None if it has no price."""
    work = Work(Range.exactly(1), _to_guess(language), _reply(player, _USUAL_GUESS))
    return work.cost(player.price)


def _to_guess(language: Language) -> Range:
    return text_tokens(GUESS[language]) + image_tokens((512, 512))


def _reply(player: Player, usual: int) -> Range:
    limit = player.settings.get("max_tokens")
    return reply_tokens(usual, limit if isinstance(limit, int) else None)
