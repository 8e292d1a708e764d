"""Drawings and guesses that are paid for: noted as they arrive, and gathered again from logs."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from inspect_ai.event import InfoEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments, transcript
from inspect_ai.solver import TaskState
from pydantic import BaseModel

from eyechart.calls.resume import paid_for
from eyechart.game.records import Drawing, Guess, Round

ROUND = "eyechart:round"
"""The store key of a sample's `Round`."""

_SOURCE = "eyechart/game"

Turn = tuple[str, str, int]
"""A drawer's name, a word and an epoch."""


class _Entry(BaseModel):
    drawer: str
    drawing: Drawing | None = None
    guess: Guess | None = None


def round_of(state: TaskState) -> Round:
    return Round.model_validate(state.store.get(ROUND))


def keep(state: TaskState, round: Round, landed: Drawing | Guess | None = None) -> None:
    """Store `round`. A new drawing or guess goes in the transcript too, which survives a kill."""
    state.store.set(ROUND, round.model_dump(mode="json", exclude_none=True))
    if landed:
        kind = "guess" if isinstance(landed, Guess) else "drawing"
        record = landed.model_dump(mode="json", exclude_none=True)
        transcript().info({"drawer": round.drawer.name, kind: record}, source=_SOURCE)


@dataclass
class PaidTurns:
    """Add logs oldest first: a word gets no second drawing, nor a guesser a second guess."""

    drawings: dict[Turn, Drawing] = field(default_factory=dict)
    _guesses: dict[tuple[Turn, str], dict[str, Guess]] = field(default_factory=dict)

    def guesses(self, turn: Turn) -> dict[str, Guess]:
        """By guesser. Guesses on another drawing of the same word are not among them."""
        drawing = self.drawings.get(turn)
        return self._guesses.get((turn, drawing.id), {}) if drawing else {}

    def names(self) -> set[str]:
        """The players who have drawn or guessed."""
        guessers = {name for guesses in self._guesses.values() for name in guesses}
        return guessers | {drawer for drawer, _, _ in self.drawings}

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        self.add(sample)

    def add(self, sample: EvalSample) -> None:
        for entry in _entries(sample):
            turn = (entry.drawer, str(sample.id), sample.epoch)
            if drawing := entry.drawing:
                known = self.drawings.setdefault(turn, drawing)
                if known.id == drawing.id and not known.is_settled:
                    self.drawings[turn] = drawing
            if guess := entry.guess:
                self._guesses.setdefault((turn, guess.drawing), {}).setdefault(guess.guesser, guess)


def _entries(sample: EvalSample) -> Iterator[_Entry]:
    if sample.scores and ROUND in sample.store:
        stored = sample.store[ROUND]
    else:  # A killed sample's store lags behind its transcript.
        sample = resolve_sample_attachments(sample, "core")
        stored = sample.store.get(ROUND)
        for event in sample.events:
            if isinstance(event, InfoEvent) and event.source == _SOURCE:
                yield _Entry.model_validate(event.data)
    if stored:
        round = Round.model_validate(stored)
        yield _Entry(drawer=round.drawer.name, drawing=round.drawing)
        yield from (_Entry(drawer=round.drawer.name, guess=g) for g in round.guesses.values())


def known() -> PaidTurns:
    return paid_for(PaidTurns) or PaidTurns()
