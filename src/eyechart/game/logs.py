"""Drawings and guesses that are paid for: noted as they arrive, and gathered again from logs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from logging import getLogger
from typing import Self

from inspect_ai.event import InfoEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments, transcript
from inspect_ai.solver import TaskState
from pydantic import BaseModel

from eyechart.calls.resume import gather, warn_of_lost_calls
from eyechart.errors import EyechartError
from eyechart.game.rounds import Drawing, Guess, Round, ScoredRound
from eyechart.store.game import Player, SeasonRecord
from eyechart.store.logs import Guard, logs_in, refusing
from eyechart.store.outcomes import score_of
from eyechart.store.record import RunRecord

logger = getLogger(__name__)

ROUND = "eyechart:round"
"""The store key of a sample's `Round`."""
_SOURCE = "eyechart/game"

RoundKey = tuple[str, str, int]
"""A drawer's name, a word and an epoch."""


class _TurnNote(BaseModel):
    drawer: str
    drawing: Drawing | None = None
    guess: Guess | None = None


def round_of(state: TaskState) -> Round:
    return Round.model_validate(state.store.get(ROUND))


def keep(state: TaskState, round: Round, **new: Drawing | Guess) -> None:
    """Store `round`. A new `drawing` or `guess` goes in the transcript, which survives a kill."""
    state.store.set(ROUND, round.model_dump(mode="json", exclude_none=True))
    for kind, turn in new.items():
        record = turn.model_dump(mode="json", exclude_none=True)
        transcript().info({"drawer": round.drawer.name, kind: record}, source=_SOURCE)


def _notes(sample: EvalSample) -> Iterator[_TurnNote]:
    if not (sample.scores and ROUND in sample.store):  # It was killed, so its store lags behind.
        sample = resolve_sample_attachments(sample, "core")
        for event in sample.events:
            if isinstance(event, InfoEvent) and event.source == _SOURCE:
                yield _TurnNote.model_validate(event.data)
    if stored := sample.store.get(ROUND):
        round = Round.model_validate(stored)
        yield _TurnNote(drawer=round.drawer.name, drawing=round.drawing)
        yield from (_TurnNote(drawer=round.drawer.name, guess=g) for g in round.guesses.values())


class PaidTurns:
    """Give it logs oldest first: a word gets no second drawing, nor a guesser a second guess."""

    def __init__(self) -> None:
        self.drawings: dict[RoundKey, Drawing] = {}
        self._guesses: dict[tuple[RoundKey, str], dict[str, Guess]] = defaultdict(dict)

    def guesses(self, key: RoundKey) -> dict[str, Guess]:
        """By guesser. Guesses on another drawing of the same word are not among them."""
        drawing = self.drawings.get(key)
        return self._guesses[key, drawing.id] if drawing else {}

    def names(self) -> set[str]:
        """The players who have drawn or guessed."""
        return {drawer for drawer, _, _ in self.drawings}.union(*self._guesses.values())

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        for note in _notes(sample):
            key = (note.drawer, str(sample.id), sample.epoch)
            if drawing := note.drawing:
                known = self.drawings.setdefault(key, drawing)
                if known.id == drawing.id and not known.is_settled:
                    self.drawings[key] = drawing
            if guess := note.guess:
                self._guesses[key, guess.drawing].setdefault(guess.guesser, guess)


class SeasonLogs(PaidTurns):
    """Everything that a season's logs hold."""

    def __init__(self) -> None:
        super().__init__()
        self.record: RunRecord | None = None
        self.season: SeasonRecord | None = None
        """Both are the newest log's."""
        self.players: dict[str, Player] = {}
        """Everyone who has been entered, as last entered."""
        self.scored_with: dict[tuple[str, str], list[str]] = {}
        """The answers that the newest score accepted, by drawer and word."""
        self.failures: dict[str, str] = {}
        """Why a player's call last failed."""
        self.newest: dict[str, EvalLog] = {}
        """Each drawer's newest log."""

    @classmethod
    def read(cls, log_dir: str, name: str, *, keep_recovered: bool = False) -> Self:
        """With `keep_recovered`, what a killed run left in Inspect's buffer becomes a log."""
        headers = []
        for header in logs_in(log_dir):
            if not (season := _season_of(header)):
                logger.warning(f"{header.location} is no season's log, and is left out.")
            elif season.name != name:
                raise EyechartError(
                    f"{log_dir} holds the season {season.name}, not {name}. "
                    "Give each season its own log_dir."
                )
            else:
                headers.append(header)
        latest = max(map(edition_of, headers), default=0)
        warn_of_lost_calls([header for header in headers if edition_of(header) == latest])
        return cls().add(headers, keep_recovered=keep_recovered)

    def add(
        self, headers: Iterable[EvalLog], *, keep_recovered: bool = False, guard: Guard = refusing
    ) -> Self:
        ordered = sorted(headers, key=lambda header: (edition_of(header), header.eval.created))
        for header in ordered:
            self.record, self.season = RunRecord.of(header), _season_of(header)
            self.players |= {p.name: p for p in self.season.players} if self.season else {}
        return gather(self, ordered, keep_recovered=keep_recovered, guard=guard)

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        super().take(log, sample)
        drawer = sample.metadata.get("player", "")
        self.newest[drawer] = log
        self.failures |= sample.store.get(ROUND, {}).get("failures", {})
        if (score := score_of(log, sample)) and score.metadata:
            self.scored_with[drawer, str(sample.id)] = score.metadata["accepted"]

    def rounds(self, season: SeasonRecord) -> list[ScoredRound]:
        """Every round of `season`, played or not."""
        panel = [player for player in season.players if player.model]
        return [
            ScoredRound(drawer, word, panel, self.drawings.get(key), self.guesses(key))
            for drawer in season.players
            for word in season.words
            if drawer.model or word.word in season.entered[drawer.name]
            for key in [(drawer.name, word.word, 1)]
        ]


def _season_of(header: EvalLog) -> SeasonRecord | None:
    return record.season if (record := RunRecord.of(header)) else None


def edition_of(header: EvalLog) -> int:
    return season.edition if (season := _season_of(header)) else 0
