"""Visual search: the model may look closer at parts of the image before it answers."""

from dataclasses import replace

from inspect_ai.model import ContentImage, ContentText, execute_tools
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolResult

from eyechart.datasets.questions import Question, QuestionSet
from eyechart.media.crop import BadBox, CropBox, crop
from eyechart.media.fit import fit
from eyechart.media.images import BadImage, data_uri, from_base64, image_info, in_worker
from eyechart.solvers.ask import give_up, next_reply, note_fitted
from eyechart.solvers.attachments import ENVELOPE, model_limits, room_for_crops
from eyechart.solvers.prompts import IMAGE_ORDER

ZOOMS = "eyechart:zooms"
"""The store key that counts the crops that the model got."""
DESCRIPTION = (
    "Look closer at part of the question's image: returns that box at full resolution. The image "
    "is {width} pixels wide and {height} high, and (0, 0) is its top left corner. Every box is in "
    "those pixels, never in an earlier crop's. You can zoom up to {zooms} times."
)
_SEVERAL = (
    "Look closer at part of one of the question's images: returns that box at full resolution. "
    "The images are numbered in the order in which they appear. {sizes} In each, (0, 0) is the top "
    "left corner. Every box is in those pixels, never in an earlier crop's. You can zoom up to "
    "{zooms} times."
)
_AXES = {"left": "x", "top": "y", "right": "x", "bottom": "y"}
_EDGES = {edge: f"The {axis} of the box's {edge} edge." for edge, axis in _AXES.items()}
_NO_MORE = "No zooms are left. Give your answer now."


@solver
def zoom_and_answer(questions: QuestionSet, zooms: int) -> Solver:
    """Let the model zoom up to `zooms` times. Every tool call counts, so a bad box does too."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        tool = _ZoomTool(state, questions.questions[state.sample_id], zooms)
        tools = [tool.for_inspect()] if tool.images else []
        state.store.set(ZOOMS, state.store.get(ZOOMS, 0))
        left = zooms
        while await next_reply(state, tools, ("auto" if left else "none") if tools else None):
            if not (left and (calls := state.output.message.tool_calls)):
                break
            if "target_frame" in state.metadata and all(c.function != "zoom" for c in calls):
                break  # A click is its answer.
            tool.left, left = left, max(left - len(calls), 0)
            state.messages += (await execute_tools(state.messages, tools)).messages
            if tool.fault:
                return give_up(state, tool.fault)
        return state

    return solve


class _ZoomTool:
    """The tool, for one conversation."""

    def __init__(self, state: TaskState, question: Question, zooms: int) -> None:
        self._state, self._question, self._zooms = state, question, zooms
        sent = [part.image for part in state.user_prompt.content_list if part.type == "image"]
        order = state.store.get(IMAGE_ORDER) or range(len(sent))
        self.images = [
            (index, image_info(from_base64(uri)).size)
            for index, uri in zip(order, sent, strict=True)
        ]
        """For each image in the request: which of the question's it is, and its size as sent."""
        self.left, self._crop_bytes = zooms, 0
        self.fault: BadImage | None = None

    def for_inspect(self) -> Tool:
        async def zoom(left: float, top: float, right: float, bottom: float) -> ToolResult:
            return await zoom_on(1, left, top, right, bottom)

        async def zoom_on(
            image: int, left: float, top: float, right: float, bottom: float
        ) -> ToolResult:
            if self.left == 0:
                raise ToolError(_NO_MORE)
            self.left -= 1
            status = f"Zooms left: {self.left}." if self.left else _NO_MORE
            try:
                if not 1 <= image <= len(self.images):
                    raise BadBox(f"The images are numbered from 1 to {len(self.images)}.")
                index, sent_size = self.images[image - 1]
                box = CropBox.within(sent_size, left, top, right, bottom)
                text = ContentText(text=f"The box {box}. {status}")
                return [text, await self._crop(index, box, sent_size)]
            except BadBox as mistake:
                raise ToolError(f"{mistake} {status}") from None
            except BadImage as fault:
                self.fault = fault
                raise ToolError(str(fault)) from None

        if len(self.images) > 1:
            sizes = " ".join(
                f"Image {number} is {width} pixels wide and {height} high."
                for number, (_, (width, height)) in enumerate(self.images, 1)
            )
            description = _SEVERAL.format(sizes=sizes, zooms=self._zooms)
            parameters = {"image": "The number of the image.", **_EDGES}
            return ToolDef(zoom_on, "zoom", description, parameters, parallel=False).as_tool()
        width, height = self.images[0][1]
        description = DESCRIPTION.format(width=width, height=height, zooms=self._zooms)
        return ToolDef(zoom, "zoom", description, _EDGES, parallel=False).as_tool()

    async def _crop(self, index: int, box: CropBox, sent_size: tuple[int, int]) -> ContentImage:
        limits = model_limits()
        # Every request repeats the whole conversation. Crops are counted as they are made.
        said = (each.model_dump_json() for each in self._state.messages if each.role != "tool")
        used = self._crop_bytes + sum(map(len, said)) + ENVELOPE
        room = limits.request_bytes - used - room_for_crops(self.left, self._zooms)
        limits = replace(limits, image_bytes=min(limits.image_bytes, room))
        fitted = await in_worker(
            lambda: fit(crop(self._question.pictures.load()[index], box, sent_size), limits)
        )
        self._state.store.set(ZOOMS, number := self._state.store.get(ZOOMS, 0) + 1)
        if fitted.change:
            note_fitted(self._state, f"crop {number}: {fitted.change}")
        image = ContentImage(image=data_uri(fitted.data), detail=limits.detail)
        self._crop_bytes += len(image.image)
        return image
