"""Every guesser names the picture, at once and each in a fresh context."""

import anyio
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError

from eyechart.calls.call import CallFailed
from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.game.paid_turns import keep, round_of
from eyechart.game.players import Lineup, Participant
from eyechart.game.prompts import GUESS
from eyechart.game.records import Drawing, Guess
from eyechart.game.turns import take_turn
from eyechart.rules.guesses import extract_guess
from eyechart.store.game import Rules


@solver
def guess_panel(table: Lineup, rules: Rules) -> Solver:
    """Ask those who have not guessed yet. Nobody is asked about a foul."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        round = round_of(state)
        if not (drawing := round.drawing) or not drawing.is_valid:
            return state

        async def ask(participant: Participant) -> None:
            name = participant.player.name
            try:
                round.guesses[name] = await guess_of(participant, drawing, rules)
            # Raising would cancel the others' calls, which are paid for.
            except (CallFailed, LimitExceededError) as failure:
                round.failures[name] = str(failure)
            keep(state, round, round.guesses.get(name))

        async with anyio.create_task_group() as panel:
            for participant in table.drawer_and_guessers(state.metadata.get("player"))[1]:
                if participant.player.name not in round.guesses:
                    panel.start_soon(ask, participant)
        return state

    return solve


async def guess_of(guesser: Participant, drawing: Drawing, rules: Rules) -> Guess:
    """Raises `CallFailed` in an outage."""
    picture = ContentImage(image=drawing.picture, detail="high")
    request = ChatMessageUser(content=[picture, ContentText(text=GUESS[rules.language])])
    output, call = await take_turn(guesser, [request], rules.time_limit)
    text = extract_guess(reply_text(output)) if output else ""
    return Guess(
        guesser=guesser.player.name,
        drawing=drawing.id,
        status="answered" if text else "no_answer" if output else "timeout",
        text=text,
        cut_off=bool(output and is_cut_off(output)),
        call=call,
    )
