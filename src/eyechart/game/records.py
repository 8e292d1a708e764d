"""What a game records: rounds and their turns, noted in logs and gathered from them again.

Stored logs depend on the shapes of the models here: add fields, change none.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any, Literal, Self, cast

import inspect_ai.log
from inspect_ai.event import InfoEvent
from inspect_ai.log import EvalLog, EvalSample, EvalSpec, resolve_sample_attachments, transcript
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ContentImage, ContentText
from inspect_ai.solver import TaskState
from pydantic import BaseModel, Field

from eyechart.calls.resume import gather, warn_of_lost_calls
from eyechart.errors import EyechartError, logger
from eyechart.game.svg.render import Foul
from eyechart.hashes import sha256_of
from eyechart.rules.guesses import is_hit
from eyechart.store.logs import JOB, Guard, logs_in, refusing, stored_samples, write_whole
from eyechart.store.marks import score_of
from eyechart.store.record import Player, RunRecord, SeasonRecord, Word

NO_MODEL = "none/none"
ROUND, _PERSONS_TURN = "eyechart:round", "eyechart:turn"  # Keys in a sample's store.
_SOURCE = "eyechart/game"
_PERSON = "person"

RoundKey = tuple[str, str, int]
"""A drawer's name, a word and an epoch."""


class Call(BaseModel):
    seconds: float
    usage: inspect_ai.model.ModelUsage | None = None
    """None after a timeout, or if the provider reports none. Its cost is None if unknown."""
    served: str | None = None
    """The model that the server says it used."""


class Drawing(BaseModel):
    reply: str = ""
    """Without reasoning; or the content of the file."""
    call: Call | None = None
    foul: Foul | None = None
    cause: str = ""
    picture: str = ""
    """The PNG that the guessers saw, as a data URI."""
    flags: list[str] = []
    elements: int = 0
    lettering: list[str] = []

    @cached_property
    def id(self) -> str:
        return sha256_of(self.reply)[:16]

    @property
    def is_valid(self) -> bool:
        # `--no-log-images` can leave a placeholder, and then it is rendered again.
        return self.foul is None and self.picture.startswith("data:image/png")

    @property
    def is_settled(self) -> bool:
        return self.foul is not None or self.is_valid


class Guess(BaseModel):
    guesser: str
    drawing: str
    """The drawing's `id`."""
    status: Literal["answered", "no_answer", "timeout"]
    text: str = ""
    cut_off: bool = False
    call: Call


class Round(BaseModel):
    """One word by one drawer, as a sample stores it. Whatever it lacks is missing."""

    drawer: Player
    panel: list[Player]
    drawing: Drawing | None = None
    guesses: dict[str, Guess] = {}
    failures: dict[str, str] = {}
    """Why a player's call is missing, by name."""


@dataclass(frozen=True)
class ScoredRound:
    """A round with its word, and so its hits. Every figure about a game is computed from these."""

    drawer: Player
    word: Word
    panel: Sequence[Player]
    drawing: Drawing | None
    received: Mapping[str, Guess]
    name_on_panel: str | None = None
    """The drawer's, if as a drawer it has been given another to tell it apart."""

    @property
    def is_valid(self) -> bool:
        return bool(self.drawing and self.drawing.is_valid)

    @property
    def foul(self) -> Foul | None:
        return self.drawing.foul if self.drawing else None

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        """The panel's, by name."""
        names = [player.name for player in self.panel] if self.is_valid else []
        return {name: self.received[name] for name in names if name in self.received}

    @cached_property
    def hits(self) -> list[str]:
        return [n for n, guess in self.guesses.items() if is_hit(guess.text, self.word.accepted)]

    @cached_property
    def counted(self) -> list[str]:
        """The guessers whose guesses make the drawer's score."""
        return [p.name for p in self.panel if p.ranked and not self.is_own(p)]

    def is_own(self, guesser: Player) -> bool:
        return bool(self.drawer.model) and guesser.name == (self.name_on_panel or self.drawer.name)

    @property
    def lacking(self) -> list[str]:
        """Whose turn is missing: the drawer's, or else guessers'."""
        if self.is_valid:
            return [player.name for player in self.panel if player.name not in self.guesses]
        return [] if self.foul else [self.drawer.name]


def players_in(rounds: Sequence[ScoredRound]) -> list[Player]:
    everyone = [*(player for r in rounds for player in r.panel), *(r.drawer for r in rounds)]
    return list({player.name: player for player in everyone}.values())


def words_in(rounds: Iterable[ScoredRound]) -> list[str]:
    """Sorted, so that the order of a list doesn't change the resamples."""
    return sorted({round.word.word for round in rounds})


def round_of(state: TaskState) -> Round:
    return Round.model_validate(state.store.get(ROUND))


def keep(state: TaskState, round: Round, new: Drawing | Guess | None = None) -> None:
    """Store `round`. Its `new` turn also goes in the transcript, which survives a kill."""
    state.store.set(ROUND, round.model_dump(mode="json", exclude_none=True))
    if new:
        kind = "guess" if isinstance(new, Guess) else "drawing"
        turn = new.model_dump(mode="json", exclude_none=True)
        transcript().info({"drawer": round.drawer.name, kind: turn}, source=_SOURCE)


def _turns(sample: EvalSample) -> Iterator[tuple[str, Drawing | Guess | None]]:
    """Each with its drawer's name."""
    if not (sample.scores and ROUND in sample.store):  # It was killed, so its store lags behind.
        sample = resolve_sample_attachments(sample, "core")
        for event in sample.events:
            if isinstance(event, InfoEvent) and event.source == _SOURCE:
                note = cast(dict[str, Any], event.data)
                turn = Guess(**note["guess"]) if "guess" in note else Drawing(**note["drawing"])
                yield note["drawer"], turn
    if stored := sample.store.get(ROUND):
        round = Round.model_validate(stored)
        yield from ((round.drawer.name, turn) for turn in (round.drawing, *round.guesses.values()))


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
        for drawer, turn in _turns(sample):
            key = (drawer, str(sample.id), sample.epoch)
            if isinstance(turn, Guess):
                self._guesses[key, turn.drawing].setdefault(turn.guesser, turn)
            elif turn and (known := self.drawings.setdefault(key, turn)).id == turn.id:
                self.drawings[key] = known if known.is_settled else turn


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
                cause = f"{log_dir} holds the season {season.name}, not {name}."
                raise EyechartError(f"{cause} Give each season its own log_dir.")
            else:
                headers.append(header)
        latest = max(map(edition_of, headers), default=0)
        warn_of_lost_calls([header for header in headers if edition_of(header) == latest])
        return cls().add(headers, recovers=keep_recovered)

    def add(self, headers: list[EvalLog], guard: Guard = refusing, recovers: bool = False) -> Self:
        ordered = sorted(headers, key=lambda header: (edition_of(header), header.eval.created))
        for header in ordered:
            self.record, self.season = RunRecord.of(header), _season_of(header)
            self.players |= {p.name: p for p in self.season.players} if self.season else {}
        return gather(self, ordered, keep_recovered=recovers, guard=guard)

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


class PersonTurn(BaseModel):
    """It has a log of its own, beside the season's."""

    person: str
    kind: Literal["draw", "guess"]
    word: str
    dealt: str = Field(default_factory=lambda: datetime.now(UTC).isoformat())
    is_skipped: bool = False
    drawing: Drawing | None = None
    """The person's; or the picture that the person is to guess."""
    draft: list[dict[str, object]] = []
    """The strokes of a drawing that is not sent yet."""
    panel: list[str] = []
    guesses: dict[str, Guess] = {}
    """The models', on the person's drawing."""
    drawer: str | None = None
    typed: str | None = None
    """The person's guess. It is empty after giving up."""

    @property
    def is_open(self) -> bool:
        """Whether it waits for the person."""
        given = self.typed if self.kind == "guess" else self.drawing
        return given is None and not self.is_skipped


def people_folder(log_dir: str) -> str:
    return f"{log_dir}/people"


def save_turn(turn: PersonTurn, word: Word, season: str, folder: str) -> None:
    """The whole log is written again each time, so a kill leaves the last one."""
    id, now = sha256_of([turn.person, turn.kind, turn.word])[:22], turn.dealt[:19] + "+00:00"
    spec = EvalSpec(
        eval_id=id,
        run_id=id,
        task_id=id,
        created=now,
        task=_PERSON,
        task_display_name=f"Draw & Guess, a person's turn to {turn.kind}",
        dataset=inspect_ai.log.EvalDataset(samples=1, sample_ids=[turn.word]),
        model=NO_MODEL,
        config=inspect_ai.log.EvalConfig(),
        packages={name: version(name) for name in ("inspect_ai", "eyechart")},
        metadata={JOB + _PERSON: {"season": season, "person": turn.person}},
    )
    input = f"{turn.kind} · {turn.word}"
    sample = EvalSample(id=turn.word, epoch=1, input=input, target=list(word.accepted))
    sample.store = {_PERSONS_TURN: turn.model_dump(mode="json", exclude_none=True)}
    if turn.drawing and turn.drawing.picture:  # For the viewer.
        picture = ContentImage(image=turn.drawing.picture)
        caption = ContentText(text=f"Drawn by {turn.drawer or turn.person}.")
        said = {name: guess.text for name, guess in turn.guesses.items()}
        said |= {} if turn.typed is None else {turn.person: turn.typed}
        sample.messages = [ChatMessageUser(content=[picture, caption])]
        sample.messages += [ChatMessageAssistant(content=f"{who}: {said[who]}") for who in said]
    stats = inspect_ai.log.EvalStats(started_at=now, completed_at=now)
    log = EvalLog(status="success", eval=spec, samples=[sample], stats=stats)
    write_whole(log, f"{folder}/{now.replace(':', '-').replace('+', '-')}_{_PERSON}_{id}.eval")


def turns_in(headers: Sequence[EvalLog], season: str, guard: Guard = refusing) -> list[PersonTurn]:
    """Oldest first. Logs of anything else are passed over."""
    turns = []
    for header in headers:
        if (header.eval.metadata or {}).get(JOB + _PERSON, {}).get("season") == season:
            with guard(header.location):
                [sample] = stored_samples(header)
                turns.append(PersonTurn.model_validate(sample.store[_PERSONS_TURN]))
    return sorted(turns, key=lambda turn: turn.dealt)
