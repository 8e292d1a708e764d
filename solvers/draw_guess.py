"""The steps of a round of Draw & Guess. Each skips what an earlier log has paid for.

`inspect eval-set` knows a log by these solvers' names and their arguments' names, such as `table`.
"""

from collections.abc import Sequence

import anyio
from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ContentImage, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from eyechart.calls.call import CallFailed
from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.calls.resume import paid_for
from eyechart.errors import brief
from eyechart.game import players
from eyechart.game.players import DrawingFolder, Lineup, Participant
from eyechart.game.records import Drawing, Guess, PaidTurns, Round, keep, round_of
from eyechart.game.svg.render import Foul, RenderFailed, read_lettering, render_reply
from eyechart.media.images import data_uri
from eyechart.rules.guesses import extract_guess, written_answer
from eyechart.store.record import Rules


@solver
def draw_prompt(table: Lineup, rules: Rules) -> Solver:
    """Open the round with whatever earlier logs have of it. The drawer gets the word alone."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        drawer, panel = table.drawer_and_panel(state.metadata.get("player"))
        round = Round(drawer=drawer.player, panel=[each.player for each in panel])
        word = str(state.sample_id)
        if paid := paid_for(PaidTurns):
            key = (drawer.player.name, word, state.epoch)
            round.drawing, round.guesses = paid.drawings.get(key), paid.guesses(key)
        keep(state, round)
        text = (
            word if table.folder else players.drawing_prompt(word, rules.language, rules.renderer)
        )
        state.messages = [ChatMessageUser(content=text)]
        return state

    return solve


@solver
def draw(table: Lineup, rules: Rules, folder: DrawingFolder | None = None) -> Solver:
    """Ask the drawer once. A timeout or a cut-off reply is a foul; an outage is missing."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        round, output = round_of(state), None
        if round.drawing is None:
            drawer, _ = table.drawer_and_panel(state.metadata.get("player"))
            try:
                if folder:
                    round.drawing = Drawing(reply=folder.svgs[str(state.sample_id)])
                else:
                    output, call = await drawer.take_turn(list(state.messages), rules.time_limit)
                    round.drawing = players.drawing_from(output, call)
            except CallFailed as failure:
                round.failures[round.drawer.name] = str(failure)
            keep(state, round, round.drawing)
        if output:
            state.output = output
            state.messages.append(output.message)
        elif round.drawing and round.drawing.reply:
            state.messages.append(ChatMessageAssistant(content=round.drawing.reply))
        return state

    return solve


@solver
def render_svg(rules: Rules) -> Solver:
    """From the drawer's reply to the picture that the guessers see, or to a foul."""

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
    drawing = drawing.model_copy(update={"foul": result.foul, "cause": result.cause})
    drawing.flags, drawing.elements = list(result.flags), result.elements
    drawing.picture = data_uri(result.png) if result.png else ""
    if result.png and rules.lettering_version:
        drawing.lettering = await read_lettering(result.png)
        if len(found := written_answer(drawing.lettering, accepted)) > 1:
            drawing.foul, drawing.cause = Foul.LETTERING, "the answer is written in strokes"
        elif found:  # Plain shapes read as 中 or 口.
            drawing.flags.append("lettering")
    return drawing


@solver
def guess_panel(table: Lineup, rules: Rules) -> Solver:
    """Every guesser names the picture, at once and each in a fresh context. A foul has none."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        round = round_of(state)
        if not (drawing := round.drawing) or not drawing.is_valid:
            return state

        async def ask(name: str, guesser: Participant) -> None:
            try:
                round.guesses[name] = await guess_of(guesser, drawing, rules)
            # Raising would cancel the others' calls, which are paid for.
            except (CallFailed, LimitExceededError) as failure:
                round.failures[name] = str(failure)
            keep(state, round, round.guesses.get(name))

        _, panel = table.drawer_and_panel(state.metadata.get("player"))
        async with anyio.create_task_group() as calls:
            for guesser in panel:
                if guesser.player.name not in round.guesses:
                    calls.start_soon(ask, guesser.player.name, guesser)
        return state

    return solve


async def guess_of(guesser: Participant, drawing: Drawing, rules: Rules) -> Guess:
    """Raises `CallFailed` in an outage."""
    picture = ContentImage(image=drawing.picture, detail="high")
    request = ChatMessageUser(content=[picture, ContentText(text=players.GUESS[rules.language])])
    output, call = await guesser.take_turn([request], rules.time_limit)
    text = extract_guess(reply_text(output)) if output else ""
    return Guess(
        guesser=guesser.player.name,
        drawing=drawing.id,
        status="answered" if text else "no_answer" if output else "timeout",
        text=text,
        cut_off=bool(output and is_cut_off(output)),
        call=call,
    )
