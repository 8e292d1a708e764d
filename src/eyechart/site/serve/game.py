"""One person's game in a season. A turn is saved before the page hears of it."""

import asyncio
import random
from collections.abc import Callable, Sequence
from typing import Literal

import anyio

from eyechart.errors import EyechartError
from eyechart.game.people import PersonTurn, save_turn
from eyechart.game.records import Drawing
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.rounds import Played
from eyechart.game.seasons.file import SeasonFile
from eyechart.site.serve.guessers import Guessers, NoGuess
from eyechart.solvers.render_svg import rendered
from eyechart.store.game import Rules

Kind = Literal["draw", "guess"]


class Game:
    """Its methods are called one at a time. Only the models' guesses go on meanwhile."""

    def __init__(
        self,
        file: SeasonFile,
        rules: Rules,
        rounds: Sequence[Played],
        screen: AnchorFilter,
        guessers: Guessers,
        person: str,
        turns: Sequence[PersonTurn],
        folder: str,
        warn: Callable[[str], None],
    ) -> None:
        self.file, self.rules, self.rounds, self.screen = file, rules, rounds, screen
        self.guessers, self.person, self._folder, self._warn = guessers, person, folder, warn
        self.words = {word.word: word for word in file.words.words if not screen.is_private(word)}
        self.turns = [turn for turn in turns if turn.person == person and turn.word in self.words]
        self.lacking: dict[tuple[str, str], str] = {}
        """By word and model: "waiting", or why there is no guess."""
        self._calls: set[asyncio.Task[None]] = set()
        self._saving = anyio.Lock()

    def latest(self, kind: Kind) -> PersonTurn | None:
        return next((turn for turn in reversed(self.turns) if turn.kind == kind), None)

    def to_draw(self) -> list[str]:
        """Unseen words while there are any, since the models drew without seeing a drawing."""
        taken = {turn.word for turn in self.turns if turn.kind == "draw" or turn.is_open}
        left, seen = [word for word in self.words if word not in taken], self._seen()
        return [word for word in left if word not in seen] or left

    def to_guess(self) -> list[Played]:
        """Ranked players' drawings while there are any, as only those count in a guess score."""
        seen = self._seen()
        left = [r for r in self.rounds if r.word.word in self.words and r.word.word not in seen]
        # A folder's drawings can be guessed before the season has been played.
        left = [r for r in left if r.is_valid or not (r.drawing or r.drawer.model)]
        return [round for round in left if round.drawer.ranked] or left

    def _seen(self) -> set[str]:
        return {turn.word for turn in self.turns}

    async def deal(self, kind: Kind) -> None:
        """The next turn. A word that was still to be drawn is skipped, and stays seen."""
        if (last := self.latest(kind)) and last.is_open:
            if kind == "guess":  # Passing over the hard ones would flatter the person's score.
                return
            last.is_skipped = True
            await self._save(last)
        if turn := self._drawing_turn() if kind == "draw" else await self._guessing_turn():
            await self._save(turn)
            self.turns.append(turn)

    def _drawing_turn(self) -> PersonTurn | None:
        words = self.to_draw()
        return (
            PersonTurn(person=self.person, kind="draw", word=random.choice(words))
            if words
            else None
        )

    async def _guessing_turn(self) -> PersonTurn | None:
        left = self.to_guess()
        for round in random.sample(left, len(left)):
            word, drawer = round.word, round.drawer.name
            drawing = round.drawing or await rendered(
                Drawing(reply=self.file.folders[drawer].svgs[word.word]), self.rules, word.accepted
            )
            if drawing.is_valid:
                shown = Drawing(picture=drawing.picture)
                return PersonTurn(
                    person=self.person, kind="guess", word=word.word, drawer=drawer, drawing=shown
                )
        return None

    async def answer(self, turn: PersonTurn, typed: str) -> None:
        turn.typed = typed
        await self._save(turn)

    async def submit(self, turn: PersonTurn, svg: str) -> None:
        drawing = await rendered(Drawing(reply=svg), self.rules, self.words[turn.word].accepted)
        # First to disk: if that fails, nothing is paid for, and it can be sent again.
        await self._save(turn.model_copy(update={"drawing": drawing, "panel": self.guessers.names}))
        turn.drawing, turn.panel = drawing, self.guessers.names
        self._ask(turn)

    def unguessed(self) -> list[tuple[PersonTurn, str]]:
        """Guesses that have not landed, and are not on their way."""
        return [
            (turn, name)
            for turn in self.turns
            if turn.kind == "draw" and turn.drawing and turn.drawing.is_valid
            for name in turn.panel
            if name not in turn.guesses and self.lacking.get((turn.word, name)) != "waiting"
            if name in self.guessers.names
        ]

    def ask_again(self) -> None:
        for name in {name for _, name in self.unguessed()}:
            self.guessers.forgive(name)
        self._ask()

    def _ask(self, only: PersonTurn | None = None) -> None:
        for turn, name in self.unguessed():
            if only is None or turn is only:
                self.lacking[turn.word, name] = "waiting"
                self._calls.add(call := asyncio.create_task(self._guess(turn, name)))
                call.add_done_callback(self._calls.discard)

    async def _guess(self, turn: PersonTurn, name: str) -> None:
        assert turn.drawing is not None
        outcome = "failed"
        try:
            turn.guesses[name] = await self.guessers.guess(name, turn.drawing)
            await self._save(turn)
        except NoGuess as why:
            outcome = str(why)
        except EyechartError as error:
            self._warn(f"{name}'s guess could not be saved: {error.message}")
        finally:
            self.lacking[turn.word, name] = outcome

    @property
    def under_way(self) -> int:
        return len(self._calls)

    async def _save(self, turn: PersonTurn) -> None:
        async with self._saving:
            copy, season = turn.model_copy(deep=True), self.file.season.name
            await anyio.to_thread.run_sync(
                save_turn, copy, self.words[turn.word], season, self._folder
            )
