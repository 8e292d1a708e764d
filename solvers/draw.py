"""Getting a word's drawing: from the drawer, or from a folder."""

from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver

from eyechart.calls.call import CallFailed
from eyechart.calls.replies import is_cut_off, reply_text, why_no_text
from eyechart.game.drawings import DrawingFolder
from eyechart.game.paid_turns import keep, known, round_of
from eyechart.game.players import Lineup
from eyechart.game.prompts import drawing_prompt
from eyechart.game.records import Call, Drawing, Round
from eyechart.game.svg.drawing import Foul
from eyechart.game.turns import take_turn
from eyechart.store.game import Rules


@solver
def draw_prompt(table: Lineup, rules: Rules) -> Solver:
    """Open the round with whatever earlier logs have of it. The drawer gets the word alone."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        drawer, panel = table.drawer_and_guessers(state.metadata.get("player"))
        word = str(state.sample_id)
        turn = (drawer.player.name, word, state.epoch)
        round = Round(
            drawer=drawer.player,
            panel=[participant.player for participant in panel],
            drawing=known().drawings.get(turn),
            guesses=known().guesses(turn),
        )
        keep(state, round)
        text = word if table.folder else drawing_prompt(word, rules.language, rules.renderer)
        state.messages = [ChatMessageUser(content=text)]
        return state

    return solve


@solver
def draw(table: Lineup, rules: Rules, folder: DrawingFolder | None = None) -> Solver:
    """Ask the drawer once. A timeout or a cut-off reply is a foul; an outage is missing."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        round, output = round_of(state), None
        if round.drawing is None:
            if folder:
                round.drawing = Drawing(reply=folder.svgs[str(state.sample_id)])
            else:
                drawer = table.drawer_and_guessers(state.metadata.get("player"))[0]
                try:
                    output, call = await take_turn(drawer, list(state.messages), rules.time_limit)
                except CallFailed as failure:
                    round.failures[round.drawer.name] = str(failure)
                    keep(state, round)
                    return state
                round.drawing = _drawing(output, call)
            keep(state, round, round.drawing)
        if output:
            state.output = output
            state.messages.append(output.message)
        elif round.drawing.reply:
            state.messages.append(ChatMessageAssistant(content=round.drawing.reply))
        return state

    return solve


def _drawing(output: ModelOutput | None, call: Call) -> Drawing:
    if output is None:
        return Drawing(call=call, foul=Foul.TIMEOUT, cause=f"no reply in {call.seconds:g} seconds")
    reply = reply_text(output)
    if is_cut_off(output):
        cause = "the reply hit the token limit"
        return Drawing(reply=reply, call=call, foul=Foul.TRUNCATED, cause=cause)
    if why := why_no_text(output):
        return Drawing(call=call, foul=Foul.INVALID, cause=why)
    return Drawing(reply=reply, call=call)
