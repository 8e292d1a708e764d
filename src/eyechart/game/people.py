"""A person's turns, each in a log of its own beside the season's."""

from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Literal

from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSample, EvalSpec, EvalStats
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    ContentImage,
    ContentText,
)
from pydantic import BaseModel, Field

from eyechart.game.players import NO_MODEL
from eyechart.game.rounds import Drawing, Guess
from eyechart.hashes import sha256_of
from eyechart.store.game import Word
from eyechart.store.logs import Guard, refusing, stored_samples, write_whole
from eyechart.store.sources import JOB

NAME = "person"
_TURN = "eyechart:turn"


class PersonTurn(BaseModel):
    """Stored logs depend on this shape: add fields, change none."""

    person: str
    kind: Literal["draw", "guess"]
    word: str
    dealt: str = Field(default_factory=lambda: datetime.now(UTC).isoformat())
    is_skipped: bool = False
    drawing: Drawing | None = None
    """The person's; or the picture that the person is to guess."""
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
        task=NAME,
        task_display_name=f"Draw & Guess, a person's turn to {turn.kind}",
        dataset=EvalDataset(samples=1, sample_ids=[turn.word]),
        model=NO_MODEL,
        config=EvalConfig(),
        packages={name: version(name) for name in ("inspect_ai", "eyechart")},
        metadata={JOB + NAME: {"season": season, "person": turn.person}},
    )
    sample = EvalSample(
        id=turn.word,
        epoch=1,
        input=f"{turn.kind} · {turn.word}",
        target=list(word.accepted),
        messages=_messages(turn),
        store={_TURN: turn.model_dump(mode="json", exclude_none=True)},
    )
    stats = EvalStats(started_at=now, completed_at=now)
    log = EvalLog(status="success", eval=spec, samples=[sample], stats=stats)
    write_whole(log, f"{folder}/{now.replace(':', '-').replace('+', '-')}_{NAME}_{id}.eval")


def _messages(turn: PersonTurn) -> list[ChatMessage]:
    """For the viewer."""
    if not (turn.drawing and turn.drawing.picture):
        return []
    caption = ContentText(text=f"Drawn by {turn.drawer or turn.person}.")
    said = {name: guess.text for name, guess in turn.guesses.items()}
    said |= {} if turn.typed is None else {turn.person: turn.typed}
    return [
        ChatMessageUser(content=[ContentImage(image=turn.drawing.picture), caption]),
        *(ChatMessageAssistant(content=f"{name}: {text}") for name, text in said.items()),
    ]


def turns_in(headers: Sequence[EvalLog], season: str, guard: Guard = refusing) -> list[PersonTurn]:
    """Oldest first. Logs of anything else are passed over."""
    turns = []
    for header in headers:
        if (header.eval.metadata or {}).get(JOB + NAME, {}).get("season") == season:
            with guard(header.location):
                [sample] = stored_samples(header)
                turns.append(PersonTurn.model_validate(sample.store[_TURN]))
    return sorted(turns, key=lambda turn: turn.dealt)
