"""From the drawer's reply to the picture that the guessers see, or to a foul."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eyechart.errors import brief
from eyechart.game.paid_turns import keep, round_of
from eyechart.game.records import Drawing
from eyechart.game.svg.drawing import Foul
from eyechart.game.svg.lettering import read_lettering
from eyechart.game.svg.render import RenderFailed, render_reply
from eyechart.media.prepare import data_uri
from eyechart.rules.lettering import written
from eyechart.store.game import Rules


@solver
def render_svg(rules: Rules) -> Solver:
    """Check and render the drawing, unless an earlier log has its picture or its foul."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        round = round_of(state)
        if round.drawing and not round.drawing.is_settled:
            try:
                round.drawing = await rendered(round.drawing, rules, state.target.target)
                keep(state, round, round.drawing)
            except RenderFailed as failure:
                round.failures[round.drawer.name] = brief(f"rendering failed: {failure}")
                keep(state, round)
        if round.drawing and round.drawing.is_valid:
            caption = ContentText(text="Rendered for the guessers. Not sent to the drawer.")
            picture = ContentImage(image=round.drawing.picture)
            state.messages.append(ChatMessageUser(content=[picture, caption]))
        return state

    return solve


async def rendered(drawing: Drawing, rules: Rules, accepted: Sequence[str]) -> Drawing:
    result = await render_reply(drawing.reply, rules.renderer)
    drawing = drawing.model_copy()
    drawing.foul, drawing.cause = result.foul, result.cause
    drawing.flags, drawing.elements = list(result.flags), result.elements
    drawing.picture = data_uri(result.png) if result.png else ""
    if result.png and rules.lettering_version:
        drawing.lettering = await read_lettering(result.png)
        if len(found := written(drawing.lettering, accepted)) > 1:
            drawing.foul, drawing.cause = Foul.LETTERING, "the answer is written in strokes"
        elif found:  # Plain shapes read as 中 or 口.
            drawing.flags.append("lettering")
    return drawing
