"""Answers that have been marked twice, and how to have older ones marked again."""

import shlex
from collections.abc import Sequence

from eyechart.results.boards import Board
from eyechart.results.markings import own_marking
from eyechart.results.next_steps import score_command
from eyechart.results.runs import Run
from eyechart.store.sources import Source


def to_mark_alike(sides: Sequence[tuple[Board, Run]]) -> str:
    """For runs that only the version of the rule keeps apart, how to bring the older over."""
    board, run = min(sides, key=lambda side: side[0].rule_version)
    apart = {key for other, _ in sides for key in differing(board, other)}
    if apart != {"rule version"}:
        return ""
    scoring = (score_command(log.location, own_marking(log), log) for log in run.sources)
    commands = run.next_steps.commands() if run.next_steps.suite else map(shlex.join, scoring)
    return (
        f"To mark the older run by today's rule, with no new answer bought: {' ; '.join(commands)}"
    )


def differing(one: Board, other: Board) -> list[str]:
    """In how they were asked or marked."""
    keys = (key for key in one.basis | other.basis if key != "data")
    return [key for key in keys if one.basis.get(key) != other.basis.get(key)]


def is_marked_again(board: Board, run: Run, new_board: Board, new: Run) -> bool:
    """Whether `new` is `run`'s answers, with marks that take the place of `run`'s.

    They do if they are a later rule's, if a judge now backs the rule, or if the run went on so.
    """
    apart = differing(board, new_board)
    is_later = apart == ["rule version"] and board.rule_version < new_board.rule_version
    is_judged = "judge" in apart and "judge" not in board.basis and _backs_a_rule(new_board)
    went_on = apart and run.next_steps.rejudged and not (new.next_steps.rejudged or new.is_rescored)
    is_better = is_later or is_judged or bool(went_on)
    return is_better and run.options == new.options and _answers(run) == _answers(new)


def _backs_a_rule(board: Board) -> bool:
    return board.basis["scoring"].startswith(("rule or judge", "letter or judge"))


def _answers(run: Run) -> set[tuple[object, ...]]:
    origins = {log.location: _origin(log) for log in run.sources}
    return {(origins.get(attempt.log), attempt.id, attempt.epoch) for attempt in run.answers}


def _origin(log: Source) -> object:
    """A file that is imported again gets a new task, but has the same replies."""
    spec, record = log.header.eval, log.record
    if record.imported:
        return spec.model, record.imported.file, record.data.sha256
    return spec.task_id
