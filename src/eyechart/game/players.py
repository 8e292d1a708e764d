"""The players, from `--model` and `guessers`, a folder or a season, and what they are asked."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

import anyio
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput, get_model, model_roles
from inspect_ai.util import concurrency

from eyechart.calls.call import DEFAULT_CONFIG, CallFailed, call
from eyechart.calls.faults import Fault, Scope
from eyechart.calls.health import Health, health_of
from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.calls.replies import is_cut_off, reply_text, served_by, why_no_text
from eyechart.errors import EyechartError, logger
from eyechart.files.text import DATA, entries, read_text, user_path
from eyechart.game.records import NO_MODEL, Call, Drawing
from eyechart.game.svg import render
from eyechart.game.svg.render import MAX_BYTES, MAX_ELEMENTS, Foul, Renderer
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import without_sdk_retries
from eyechart.options import as_text
from eyechart.rules.guesses import normalise
from eyechart.store.record import Language, Player, Rules, Word
from eyechart.store.settings import settings_of

ROLE = "guessers"
SAMPLES = "samples"
TIME_LIMIT = 600
_SDK_TIMEOUT = 600
_DAY = 24 * 60 * 60
# Far above the limit of a drawing, so that a merely large file is a foul like any other.
_LARGEST_FILE = 50_000_000
_MOST_NAMED = 8

# The article's prompts are unpublished: these are ours.
_DRAW = {
    "en": """\
Draw the word or phrase below as an SVG. Other players will see only the rendered picture, 512 by \
512 pixels on white, and must guess it exactly.

Rules. A drawing that breaks one scores nothing, and there is no second try.
- No writing: no text, tspan, textPath or foreignObject elements, and no letters, digits or \
characters made of strokes.
- No image or feImage elements, no scripts, and nothing from outside the file.
- At most {elements} elements and {kilobytes} KB.

The picture is still, so animation does nothing. The renderer can't show these, so do without \
them: {avoid}. Reply with one complete <svg> element, with viewBox="0 0 512 512".

Draw: {word}""",
    "zh": """\
请用 SVG 画出下面的词语。其他玩家只能看到渲染后的图片（512×512 像素，白底），并且必须准确猜出它。

规则如下。违反任何一条即不得分，且不能重画。
- 不得写字：不得使用 text、tspan、textPath 或 foreignObject 元素，也不得用线条拼出汉字、字母或数字。
- 不得使用 image 或 feImage 元素，不得包含脚本，不得引用文件之外的任何内容。
- 最多 {elements} 个元素，不超过 {kilobytes} KB。

图片是静止的，动画不起作用。渲染器无法显示以下效果，请勿使用：{avoid}。\
请回复一个完整的 <svg> 元素，并设置 viewBox="0 0 512 512"。

要画的词语：{word}""",
}
# These must hold no word of any list: the game's own Chinese name is one.
GUESS = {
    "en": "What does this drawing show? It stands for one word or short phrase. Give exactly one "
    'guess, in English and with no comment, on a last line that starts with "ANSWER:".',
    "zh": "这幅图画的是什么？它表达的是一个词语或短语。"
    "只能猜一个，用中文写在最后一行，以“答案：”开头，其后只写词语本身。",
}


def drawing_prompt(word: str, language: Language, renderer: Renderer) -> str:
    limits = {"elements": MAX_ELEMENTS, "kilobytes": MAX_BYTES // 1024}
    avoid = ", ".join(render.UNSUPPORTED[renderer])
    return _DRAW[language].format(word=word, avoid=avoid, **limits)


def prompts_sha256(language: Language, renderer: Renderer) -> str:
    return sha256_of([drawing_prompt("", language, renderer), GUESS[language]])


def rules_here(language: Language, renderer: Renderer, lettering: bool, time_limit: int) -> Rules:
    """Raises if the renderer or the lettering check can't work on this machine."""
    return Rules(
        language=language,
        renderer=renderer,
        renderer_version=f"{render.renderer_version(renderer)}+eyechart.{render.TRANSLATION_VERSION}",
        lettering_version=render.lettering_version() if lettering else None,
        time_limit=time_limit,
    )


def drawing_from(output: ModelOutput | None, call: Call) -> Drawing:
    if output is None:
        return Drawing(call=call, foul=Foul.TIMEOUT, cause=f"no reply in {call.seconds:g} seconds")
    if is_cut_off(output):
        cause = "the reply hit the token limit"
        return Drawing(reply=reply_text(output), call=call, foul=Foul.TRUNCATED, cause=cause)
    if why := why_no_text(output):
        return Drawing(call=call, foul=Foul.INVALID, cause=why)
    return Drawing(reply=reply_text(output), call=call)


@dataclass(frozen=True)
class Participant:
    """A player, with the model that is called for it."""

    player: Player
    model: Model
    health: Health
    connections: int | None = None
    """In a season: how many of the player's calls may be under way."""
    on_turn: Callable[[str], None] = lambda name: None
    obstacle: Callable[[], str | None] = lambda: None
    """Why no call should be made now."""
    retries: int | None = None
    """In place of the model's own."""

    async def take_turn(
        self, messages: list[ChatMessage], time_limit: int
    ) -> tuple[ModelOutput | None, Call]:
        """The reply, or None if time ran out, and what it cost. Raises `CallFailed` in an outage.

        The clock runs only while the provider has the request.
        """
        # Queueing here, not in Inspect, lets a dead player's waiting calls be dropped.
        name, limit = self.player.name, self.connections
        async with concurrency(f"player {name}", limit) if limit else nullcontext():
            try:
                output = await self._call(messages, time_limit)
            except CallFailed as failure:
                if not failure.fault.timed_out:
                    raise
                return None, Call(seconds=time_limit)
            finally:
                self.on_turn(name)
        usage, price = output.usage, self.player.price
        if usage and price:
            usage = usage.model_copy(update={"total_cost": price.of(usage)})
        return output, Call(seconds=output.time or 0, usage=usage, served=served_by(output))

    async def _call(self, messages: list[ChatMessage], time_limit: int) -> ModelOutput:
        if await self.health.is_down():
            last = self.health.faults[-1].cause if self.health.faults else self.health.last_failure
            cause = f"not asked, after other calls failed ({last})"
            raise CallFailed(self.model, Fault(cause, Scope.EVERY))
        if obstacle := self.obstacle():
            raise CallFailed(self.model, Fault(f"not asked: {obstacle}", Scope.EVERY))
        if (retries := self.retries or self.model.config.max_retries) is None:
            retries = DEFAULT_CONFIG.merge(get_model().config).max_retries
        # A local model's queue is inside its provider, where the clock would run.
        connections = self.connections or (1 if self.model.api.max_connections() == 1 else None)
        config = GenerateConfig(max_retries=retries, max_connections=connections)
        # `attempt_timeout` ends a slow call, and `timeout` denies it a second try.
        config.timeout = config.attempt_timeout = time_limit
        sdk_timeout = time_limit + 60 if time_limit > _SDK_TIMEOUT else None
        with without_sdk_retries(self.model.api, sdk_timeout):
            return await call(self.model, messages, config=config, health=self.health)


season_players: ContextVar[Mapping[str, Participant]] = ContextVar("eyechart_season", default={})  # noqa: B039
"""By name, for all the drawers' tasks at once. Empty outside a season."""


class DrawingFolder:
    """A folder of `<word>.svg` files, or the samples that we ship, in place of a drawer."""

    def __init__(self, drawings: object, words: Sequence[Word]) -> None:
        folder = user_path(as_text(drawings))
        shipped = drawings == SAMPLES and not folder.exists()
        folder = DATA / "drawings" if shipped else folder
        by_form = {normalise(word.word): word.word for word in words}
        files, strays = dict[str, Path](), []
        for file in (file for file in entries(folder) if file.suffix.lower() == ".svg"):
            if not (word := by_form.get(normalise(file.stem))):
                strays.append(file.name)
            elif (first := files.setdefault(word, file)) != file:
                raise EyechartError(f"{folder}: {first.name} and {file.name} are both {word}.")
        if not files:
            tip = " The samples are of English words (words=en)." if shipped else ""
            raise EyechartError(f"{folder}: no file is named <word>.svg for a word in play.{tip}")
        if strays and not (shipped or season_players.get()):  # A season has said so already.
            named = ", ".join(strays[:_MOST_NAMED]) + (", …" if len(strays) > _MOST_NAMED else "")
            logger.warning(f"{folder}: left out {len(strays)} that name no word in play: {named}")
        self.name = "model-drawn samples" if shipped else folder.resolve().name
        self.svgs = {word: read_text(file, _LARGEST_FILE) for word, file in files.items()}


def named_guessers() -> list[Model]:
    bound = model_roles().get(ROLE, [])
    return bound if isinstance(bound, list) else [bound]


# Logs name a solver's argument by its class, and `inspect eval-set` knows them by that.
@dataclass(frozen=True)
class Lineup:
    """One task's players. Models can be looked up only once it is running."""

    references: Sequence[str]
    folder: DrawingFolder | None

    def drawer_and_panel(self, name: str | None = None) -> tuple[Participant, list[Participant]]:
        """In a season, `name` is the drawer's."""
        own, models = get_model(), named_guessers() or [get_model()]
        if (season := season_players.get()) and name:
            guessers = [each for each in season.values() if each.player.model]
            panel = [replace(p, model=model) for p, model in zip(guessers, models, strict=True)]
            return replace(season[name], model=own), panel
        if NO_MODEL in map(str, models if self.folder else [own, *models]):
            raise EyechartError(
                "Draw & Guess needs a drawer (--model, or -T drawings) and someone to guess "
                f"(--model, or --model-role {ROLE}=A,B)."
            )
        panel = [Participant(self._player(m, models), m, health_of(m)) for m in models]
        if self.folder:  # Two people's folders may have one name.
            files = sha256_of(sorted(self.folder.svgs.items()))[:8]
            drawer = Player(name=self.folder.name, settings={"files": files})
        else:  # A guesser that is the same model is the drawer itself, whatever its settings.
            alone = self._player(own)
            same = [each.player for each in panel if each.player.model == alone.model]
            twin = min(same, key=lambda player: player.settings != alone.settings, default=alone)
            drawer = twin.model_copy(update={"settings": alone.settings})
        return Participant(drawer, own, health_of(own)), panel

    async def check(self, time_limit: int) -> None:
        """Refuse a lineup that can't play fairly, before any call."""
        drawer, panel = self.drawer_and_panel()
        names = [each.player.name for each in panel]
        if twice := [name for name in names if names.count(name) > 1]:
            raise EyechartError(f"--model-role {ROLE}: {twice[0]} is named twice.")
        known = {name for p in (drawer, *panel) for name in (p.player.name, p.player.model)}
        for name in self.references:
            if name not in known:
                raise EyechartError(f"-T references: {name} is not a guesser ({', '.join(names)}).")
        models = [each.model for each in (panel if self.folder else [drawer, *panel])]
        if time_limit < _DAY and any(model.config.batch for model in models):
            raise EyechartError(f"A batch may take a day, so it needs -T time_limit={_DAY}.")
        await prepare_models(models)

    def _player(self, model: Model, panel: Sequence[Model] = ()) -> Player:
        """A model that is on the `panel` twice is told apart by its settings."""
        settings = settings_of(model.config, model.model_args)
        listed = " ".join(f"{key}={value}" for key, value in settings.items())
        is_twice = list(map(str, panel)).count(str(model)) > 1
        name = f"{model} ({listed})" if listed and is_twice else str(model)
        reference = name in self.references or str(model) in self.references
        return Player(name=name, model=str(model), settings=settings, reference=reference)


async def prepare_models(models: Iterable[Model]) -> None:
    for model in models:
        if isinstance(model.api, HFVisionAPI):  # Its download is no part of a turn.
            await anyio.to_thread.run_sync(model.api.load)
