"""`eyechart check`: what a model's server does to its requests, found with generated pictures."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, Content, ContentImage, ContentText, Model, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef

from eyechart.calls import replies
from eyechart.calls.call import DEFAULT_CONFIG, RESENT, CallFailed, call
from eyechart.calls.health import Health
from eyechart.calls.jobs import Job
from eyechart.calls.previews import leave_previews
from eyechart.calls.watch import Watch
from eyechart.datasets.benchmark import Prompt
from eyechart.errors import brief
from eyechart.generated.canvas import COLOURS, Canvas, Mark, picture
from eyechart.media.images import data_uri, encode, in_worker
from eyechart.results.pointing import in_words
from eyechart.rules.coordinates import THOUSANDTHS, Convention, extent_of
from eyechart.solvers.attachments import model_limits
from eyechart.solvers.calibration import MARK, ROUND, Calibrator
from eyechart.solvers.prompts import question_prompt
from eyechart.tasks.pointing import closing_line

_COLOUR = "What colour is this picture? Answer in one word."
_SEVERAL = "What colour is each of these pictures? Name the colours in order, with commas between."
_NUMBER = "What number is written in this picture? Answer with the number alone."
_SUM = "A box holds 17 pens, and I have 3 boxes. I give away 9 pens. How many are left?"
_SHADES = {"red": "crimson|scarlet", "green": "lime", "blue": "navy|azure", "yellow": "gold"}
_ORDERS = (("green", "red", "blue"), ("blue", "yellow", "red"))
_NUMBERS = {448: "352", 896: "748", 1792: "619", 3584: "273"}
"""By the side of its picture. Each is `_DIGITS` pixels high, and legible until it is shrunk."""
_DIGITS, _GROWTH = 16, 0.8
_POINTING_SIZES = ((1280, 720), (3840, 2160), (1080, 2400), (640, 480))


class Finding(NamedTuple):
    topic: str
    text: str
    change: str = ""
    """The setting to change, if anything is amiss."""


@dataclass
class Check:
    model: Model
    facts: dict[str, Any] = field(default_factory=lambda: {"sees_images": False})
    """For JSON. Programs read these keys: add, but never rename."""
    findings: list[Finding] = field(default_factory=list)
    outputs: list[ModelOutput] = field(default_factory=list)
    calls: int = 0
    failure: str = ""
    """Why the latest call failed."""

    def run(self, folder: str) -> None:
        """Its log shows every call. None is reused, since the server may have been changed."""

        @solver(name="check")
        def check() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                if (words := await self._ask(_COLOUR)) is None and self.failure:
                    self._found("Reached", f"No: {self.failure}", "Check its address and key.")
                elif await self._sees():
                    await self._several()
                    await self._sizes(words)
                    await self._formats()
                    await self._tools()
                    await self._coordinates(state)
                    await self._reasoning()
                return state

            return solve

        samples, watch = [Sample("What the server does to a request")], Watch([])
        task = Task(samples, solver=check(), name="check", config=DEFAULT_CONFIG)
        task.cleanup, task.early_stopping = leave_previews, watch
        log = Job("check", folder, {}).run(task, self.model, None)
        error = log.error or next((each.error for each in log.samples or []), None)
        if error and not self.facts["sees_images"] and not self.findings:
            self._found("Reached", f"No: {brief(error.message)}")
        self.facts |= {"calls": self.calls, "log": log.location.removeprefix("file://")}

    def _found(self, topic: str, text: str, change: str = "", **facts: object) -> None:
        self.findings.append(Finding(topic, text, change))
        self.facts |= facts

    async def _ask(
        self, text: str, images: Sequence[bytes] = (), tools: Sequence[Tool] = ()
    ) -> ModelOutput | None:
        """None if the call failed. That is a finding here, so it doesn't stop the check."""
        detail, self.calls = model_limits().detail, self.calls + 1
        content: list[Content] = [ContentImage(image=data_uri(i), detail=detail) for i in images]
        message = ChatMessageUser(content=[*content, ContentText(text=text)])
        try:
            output = await call(self.model, [message], tools, health=Health(served=None))
        except CallFailed as failure:
            self.failure = brief(failure.fault.cause, 200)
            return None
        self.outputs.append(output)
        return output

    async def _sees(self) -> bool:
        """It is asked openly, since a blind model would pick from options by luck."""
        asked, right = ("red", "blue", "green"), 0
        for colour in asked:
            if not (output := await self._ask(_COLOUR, [_plain(colour)])):
                break
            right += _colours(output)[-1:] == [colour]
        text = f"It named the colour of {right} of {len(asked)} plain pictures."
        if sees := right >= 2:
            self._found("Sees images", f"Yes. {text}", sees_images=True)
        elif output and (why := replies.why_no_text(output)):
            self._found("Sees images", f"Not shown, since {why}.", _NO_TEXT)
        elif output:
            said = brief(replies.reply_text(output), 60)
            self._found("Sees images", f"No. {text} Of a {colour} one it said: {said}", _BLIND)
        else:
            self._found("Sees images", f"No. It refused a picture: {self.failure}", _BLIND)
        return sees

    async def _several(self) -> None:
        seen = []
        for order in _ORDERS:
            if not (output := await self._ask(_SEVERAL, list(map(_plain, order)))):
                text = f"It refused three in one request: {self.failure}"
                return self._found("Several images", text, _ONE_IMAGE, keeps_order=False)
            seen.append(tuple(_colours(output)))
        if seen == list(_ORDERS):
            return self._found("Several images", "It keeps three in order.", keeps_order=True)
        shown, said = next(pair for pair in zip(_ORDERS, seen, strict=True) if pair[0] != pair[1])
        text = f"Shown {', '.join(shown)}, it named {', '.join(said) or 'no colour'}."
        return self._found("Several images", text, _MIXED_UP, keeps_order=False)

    async def _sizes(self, words: ModelOutput | None) -> None:
        """Tokens that stop growing show a limit. Where they never grow, small print does."""
        tokens, read = {}, []
        for side, number in _NUMBERS.items():
            mark = Mark("text", side * 0.4, side * 0.45, _DIGITS, text=number)
            data = await in_worker(encode, picture(Canvas((mark,), side, side)), "png")
            if not (output := await self._ask(_NUMBER, [data])):
                text = f"It refused one of {side:,} px a side: {self.failure}"
                self._found("Large images", text, f"Add -T max_side={side // 2}, or more context.")
                break
            tokens[side] = max(_input_tokens(output) - _input_tokens(words), 0)
            read += [side] * (number in replies.reply_text(output))
        costs = ", ".join(f"{count:,} at {side:,} px" for side, count in tokens.items())
        known = {side: count for side, count in tokens.items() if count}
        text = f"A square picture takes about {costs}." if known else "The server doesn't say."
        self._found("Image tokens", text, image_tokens=known or None, shrinks_to=None)
        rates = [count / side**2 for side, count in known.items()]
        grows = [b > _GROWTH * a for a, b in pairwise(rates)]
        if len(known) > 1 and max(known.values()) > 1.5 * min(known.values()):
            rate = next((rates[n + 1] for n, more in enumerate(grows) if more), rates[0])
            limit = round(math.sqrt(max(known.values()) / rate), -1)
            if not all(grows[-1:]):
                text = f"It shrinks them to about {limit:,.0f} px a side, going by their tokens."
                return self._found("Large images", text, _SHRINKS, shrinks_to=int(limit))
        elif read and max(read) < max(tokens):
            most = max(read)  # Models need from 4 to 16 px to read a digit.
            text = f"It reads {_DIGITS} px digits at {most:,} px a side, and at no larger size, so "
            text += f"it seems to shrink them to between {most // 4:,} and {most:,} px a side."
            return self._found("Large images", text, _SHRINKS, shrinks_to=most // 2)
        elif not read:
            return self._found("Large images", "Not known: it read no small digits at any size.")
        return self._found("Large images", f"No sign of shrinking up to {max(tokens):,} px a side.")

    async def _formats(self) -> None:
        taken, lost = ["png"], list[str]()
        for format, colour in (("jpeg", "blue"), ("webp", "red"), ("gif", "green")):
            output = await self._ask(_COLOUR, [_plain(colour, format)])
            if ((output and output.metadata) or {}).get(RESENT):
                continue
            (taken if output and _colours(output)[-1:] == [colour] else lost).append(format)
        text = f"It takes {', '.join(taken).upper()}."
        if refused := [name for name in ("jpeg", "webp", "gif") if name not in taken + lost]:
            text += f" It refuses {', '.join(refused).upper()}, which eyechart then sends as PNG."
        text += f" It did not see a picture in {', '.join(lost).upper()}." * bool(lost)
        self._found("Formats", text, "Convert such images to PNG." * bool(lost), formats=taken)

    async def _tools(self) -> None:
        async def zoom(left: int, top: int, right: int, bottom: int) -> str:
            return ""

        edges = {edge: f"The box's {edge} edge." for edge in ("left", "top", "right", "bottom")}
        tool = ToolDef(zoom, "zoom", "Look closer at a box in the picture.", edges).as_tool()
        asked = "Call the zoom tool on the top left quarter of this 448×448 picture."
        output = await self._ask(asked, [_plain("yellow")], [tool])
        if output and output.message.tool_calls:
            return self._found("Tools", "It calls them.", takes_tools=True)
        text = "It was offered one, and made no call."
        if not output:
            text = f"It refused a request that offered one: {self.failure}"
        elif re.search(r'<tool_call|<function|"arguments"', output.completion):
            text = "It wrote its call as text, which the server did not parse."
        return self._found("Tools", text, _NO_TOOLS, takes_tools=False)

    async def _coordinates(self, state: TaskState) -> None:
        prompt = Prompt(closing=closing_line("point", THOUSANDTHS), image_first=True)
        own = Calibrator(_POINTING_SIZES, f"Find {MARK}.", lambda qs: question_prompt(qs, prompt))
        try:
            found, tried = await own.measure(state, ROUND + len(_POINTING_SIZES))
        except CallFailed as failure:
            return self._found("Coordinates", f"Not known: {failure}", coordinates=None)
        finally:
            self.calls += len(own.replies)
        if not (found and found.is_clear):
            text = f"Its replies to {tried} pictures fit no convention. It may be unable to point."
            return self._found("Coordinates", text, coordinates=None)
        name = str(found.convention)
        text = f"{in_words(name)}, which fits {found.agreeing} of {tried} pictures."
        self._found("Coordinates", text, coordinates=name)
        return self._note_resize(found.convention)

    def _note_resize(self, convention: Convention) -> None:
        """Coordinates in resized pixels give the limit away, and more exactly than tokens do."""
        side = max(_NUMBERS)
        limit = round(extent_of(*convention[:2], (side, side))[0])
        if convention.in_pixels and limit < side:
            self.findings = [each for each in self.findings if each.topic != "Large images"]
            text = f"It shrinks a square one to {limit:,} px a side, going by its coordinates."
            self._found("Large images", text, _SHRINKS, shrinks_to=limit)

    async def _reasoning(self) -> None:
        await self._ask(_SUM)
        if leaks := sum(map(_leaks, self.outputs)):
            text = f"It leaks into {leaks} of {len(self.outputs)} replies. eyechart takes it out."
            self._found("Reasoning", text, _PARSER, reasoning_leaks=True)
        else:
            self._found("Reasoning", "None leaks into its replies.", reasoning_leaks=False)


_BLIND = (
    "Serve a vision model with its vision weights: --mmproj in llama.cpp, and in vLLM no "
    "--language-model-only or --limit-mm-per-prompt of 0. A gateway may also drop images."
)
_NO_TEXT = "Raise max_tokens, or correct the server's --reasoning-parser."
_ONE_IMAGE = "Raise --limit-mm-per-prompt in vLLM, or the context (-c) in llama.cpp."
_MIXED_UP = "A small model may fail this by itself. Otherwise, check the server's --chat-template."
_SHRINKS = (
    "To keep small details, raise max_pixels (--mm-processor-kwargs in vLLM), or "
    "--image-max-tokens in llama.cpp, or add -T zoom=true."
)
_NO_TOOLS = (
    "-T zoom needs tools: --enable-auto-tool-choice and --tool-call-parser in vLLM, or --jinja in "
    "llama.cpp, with a model that was trained to call them."
)
_PARSER = "Set --reasoning-parser in vLLM or SGLang, or --reasoning-format in llama.cpp."


def _plain(colour: str, format: str = "png") -> bytes:
    from PIL import Image

    return encode(Image.new("RGB", (448, 448), COLOURS[colour]), format)


def _colours(output: ModelOutput) -> list[str]:
    """Those that it names, in order and once each."""

    def named() -> Iterator[str]:
        for word in re.findall(r"[a-z]+", replies.reply_text(output).lower()):
            yield from (n for n, others in _SHADES.items() if re.fullmatch(f"{n}|{others}", word))

    return list(dict.fromkeys(named()))


def _input_tokens(output: ModelOutput | None) -> int:
    if not (usage := output and output.usage):
        return 0
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached


def _leaks(output: ModelOutput) -> bool:
    """Inspect takes a whole <think> block out itself, and marks that it did."""
    parts = [] if output.empty else output.message.content_list
    was_tagged = any(part.type == "reasoning" and part.internal == "think" for part in parts)
    text = "" if replies.is_refusal(output) else output.completion.strip()
    return was_tagged or text not in (replies.reply_text(output), replies.NO_CONTENT)
