"""One person's game in a season. A turn is saved before the page hears of it."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from anyio.to_thread import run_sync

from eyechart.calls.budget import MOST_IMAGE, Budget, Range, dearest_call, needs_price
from eyechart.calls.call import CallFailed
from eyechart.calls.health import Health
from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.errors import EyechartError
from eyechart.game import records
from eyechart.game.players import Participant, rules_here
from eyechart.game.records import Drawing, Guess, PersonTurn, ScoredRound
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.season import Season, SeasonFile, guess_cost, model_of
from eyechart.game.svg.render import Foul
from eyechart.game.words import word_list
from eyechart.hashes import sha256_of
from eyechart.solvers.draw_guess import guess_of, rendered
from eyechart.store.logs import logs_in, no_room

TurnKind = Literal["draw", "guess"]


def turn_id(turn: PersonTurn) -> str:
    """From the time of its dealing, which says nothing of its word."""
    return sha256_of(turn.dealt)[:16]


class PersonsGame:
    """Its methods are called one at a time. Only the models' guesses go on meanwhile."""

    def __init__(
        self, file: SeasonFile, person: str, max_cost: float | None, warn: Callable[[str], None]
    ) -> None:
        self.person, self.warn, season = person, warn, file.season
        if not person or person.casefold() in (each.name.casefold() for each in season.players):
            raise EyechartError(f"--name {person}: choose a name that no player of the season has.")
        self._folder, self._saving = records.people_folder(season.log_dir), asyncio.Lock()
        self.rules = rules_here(file.language, season.renderer, season.lettering, season.time_limit)
        self._read(file)
        self.guessers: dict[str, Participant] = {}
        self.budget = Budget(max_cost, self._connect(must_have_prices=max_cost is not None))
        self._under_way: Counter[str] = Counter()
        self.calls: dict[tuple[str, str], asyncio.Task[None]] = {}
        """The guesses that are on their way, by word and model."""
        self.failures: dict[tuple[str, str], str] = {}
        """Why there is no guess, by word and model."""

    def _read(self, file: SeasonFile) -> None:
        played, season = Season(file), file.season
        # Anchors that `zones` leaves out, or that the file no longer has, are still private.
        listed, logged = word_list(season.words, season.anchors).words, played.logs.season
        screen = AnchorFilter(played.rounds, [*listed, *(logged.words if logged else ())])
        if not (words := {w.word: w for w in file.words.words if not screen.is_private(w)}):
            cause = "every word is an anchor, so none can be shown"
            raise EyechartError(f"{file.source.file}: {cause}.")
        turns = records.turns_in(logs_in(self._folder), season.name)
        self.file, self.rounds, self.screen, self.words = file, played.rounds, screen, words
        self.turns = [turn for turn in turns if turn.person == self.person and turn.word in words]

    async def read_again(self) -> None:
        """For words and drawings that have been added. A guess on its way needs its old turn."""
        if not self.calls:
            await run_sync(lambda: self._read(SeasonFile(self.file.source.file)))

    def _connect(self, must_have_prices: bool) -> dict[str, Range]:
        """Fills `guessers` with the models that can be called, and returns a guess's costs."""
        file, faults, costs, obstacle = self.file, [], {}, partial(no_room, self._folder)
        for number, entrant in enumerate(file.season.players):
            if not entrant.model:
                continue
            try:
                model, player = model_of(file, number), entrant.player()
            except EyechartError as error:
                faults.append(error.message)
                continue
            name, is_local = player.name, isinstance(model.api, HFVisionAPI)
            cost = Range() if is_local else guess_cost(player, file.language)
            if must_have_prices and cost is None:
                raise file.source.error(("players", number), needs_price(name))
            dearest = dearest_call(player.price, MOST_IMAGE, model.config.max_tokens)
            costs[name] = replace(cost, high=dearest) if cost and cost.high else Range()
            slots = model.config.max_connections or model.api.max_connections()
            # A person is waiting, and can ask again.
            self.guessers[name] = Participant(
                player, model, Health(), slots, obstacle=obstacle, retries=1
            )
        if not self.guessers:
            raise EyechartError("\n".join(faults))
        for fault in faults:
            self.warn(f"{fault} It will not guess.")
        return costs

    def latest(self, kind: TurnKind) -> PersonTurn | None:
        return next((turn for turn in reversed(self.turns) if turn.kind == kind), None)

    def open_turn(self, kind: TurnKind, id: str) -> PersonTurn | None:
        turn = self.latest(kind)
        return turn if turn and turn.is_open and turn_id(turn) == id else None

    def to_draw(self) -> list[str]:
        """Unseen words while there are any, since the models drew without seeing a drawing."""
        taken = {turn.word for turn in self.turns if turn.kind == "draw" or turn.is_open}
        return list(self._unseen() or self.words.keys() - taken)

    def to_guess(self) -> list[ScoredRound]:
        """Ranked players' drawings while there are any, as only those count in a guess score."""
        unseen = self._unseen()
        left = [round for round in self.rounds if round.word.word in unseen]
        # A folder's drawings can be guessed before the season has been played.
        left = [r for r in left if r.is_valid or not (r.drawing or r.drawer.model)]
        return [round for round in left if round.drawer.ranked] or left

    def _unseen(self) -> set[str]:
        return self.words.keys() - {turn.word for turn in self.turns}

    async def deal(self, kind: TurnKind, after: str) -> None:
        """The turn after the one with that id. A word left undrawn is skipped, and stays seen."""
        if (last := self.latest(kind)) and turn_id(last) != after and not last.is_skipped:
            return
        if last and last.is_open:
            if kind == "guess":  # Passing over the hard ones would flatter the person's score.
                return
            last.is_skipped = True
            await self.save(last)
        if turn := await self._next_turn(kind):
            await self.save(turn)
            self.turns.append(turn)

    async def _next_turn(self, kind: TurnKind) -> PersonTurn | None:
        new_turn = partial(PersonTurn, person=self.person, kind=kind)
        if kind == "draw":
            return new_turn(word=random.choice(words)) if (words := self.to_draw()) else None
        for round in random.sample(left := self.to_guess(), len(left)):
            word, drawer = round.word, round.drawer.name
            drawing = round.drawing or await rendered(
                Drawing(reply=self.file.folders[drawer].svgs[word.word]), self.rules, word.accepted
            )
            if drawing.is_valid:
                picture = Drawing(picture=drawing.picture)
                return new_turn(word=word.word, drawer=drawer, drawing=picture)
        return None

    async def submit(self, turn: PersonTurn, svg: str) -> bool:
        """False for a blank picture, which costs nothing."""
        drawing = await rendered(Drawing(reply=svg), self.rules, self.words[turn.word].accepted)
        if drawing.foul == Foul.BLANK:
            return False
        panel = list(self.guessers)
        # First to disk: if that fails, nothing is paid for, and it can be sent again.
        await self.save(turn.model_copy(update={"drawing": drawing, "panel": panel, "draft": []}))
        turn.drawing, turn.panel, turn.draft = drawing, panel, []
        for name in panel if drawing.is_valid else ():
            self._ask(turn, name)
        return True

    def settled(self) -> list[PersonTurn]:
        """The turns without the guesses that are on their way, which are no misses yet."""
        panels = ([n for n in t.panel if (t.word, n) not in self.calls] for t in self.turns)
        return [t.model_copy(update={"panel": p}) for t, p in zip(self.turns, panels, strict=True)]

    def unguessed(self) -> list[tuple[PersonTurn, str]]:
        """Guesses that have not landed, and are not on their way."""
        return [
            (turn, name)
            for turn in self.turns
            if turn.kind == "draw" and turn.drawing and turn.drawing.is_valid
            for name in turn.panel
            if name not in turn.guesses or turn.guesses[name].status == "timeout"
            if name in self.guessers and (turn.word, name) not in self.calls
        ]

    def ask_again(self) -> None:
        for turn, name in self.unguessed():
            # A model that was given up for dead is tried again.
            self.guessers[name] = replace(self.guessers[name], health=Health())
            self._ask(turn, name)

    def _ask(self, turn: PersonTurn, name: str) -> None:
        self.calls[turn.word, name] = asyncio.create_task(self._guess(turn, name))

    async def _guess(self, turn: PersonTurn, name: str) -> None:
        assert turn.drawing is not None
        self.failures[turn.word, name] = "failed"
        try:
            if await self.budget.allows(name, self._under_way):
                turn.guesses[name] = await self._paid_guess(name, turn.drawing)
                await self.save(turn)
            else:
                self.failures[turn.word, name] = "unaffordable"
        except CallFailed as failure:  # Not for the page, since it may quote a key.
            self.warn(str(failure))
        except EyechartError as error:
            self.warn(f"{name}'s guess could not be saved: {error.message}")
        finally:
            del self.calls[turn.word, name]

    async def _paid_guess(self, name: str, drawing: Drawing) -> Guess:
        self._under_way[name] += 1
        try:
            guess = await guess_of(self.guessers[name], drawing, self.rules)
        finally:
            self._under_way[name] -= 1
        # A call that timed out reports no usage, and may still be billed.
        usage = guess.call.usage
        self.budget.spend(name, (usage.total_cost or 0) if usage else self.budget.expected(name))
        return guess

    async def save(self, turn: PersonTurn) -> None:
        async with self._saving:
            copy, word = turn.model_copy(deep=True), self.words[turn.word]
            await run_sync(records.save_turn, copy, word, self.file.season.name, self._folder)
