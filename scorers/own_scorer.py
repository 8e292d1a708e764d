"""A benchmark's own Inspect scorer: its values as marks, its trial, and its name in a log."""

import ast
import inspect
import re
import sysconfig
from collections.abc import Awaitable, Callable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from copy import deepcopy
from textwrap import dedent
from types import FunctionType
from typing import Any

from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ChatMessageUser, ModelName, ModelOutput
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState
from pydantic import ValidationError

from eyechart.calls.health import running
from eyechart.calls.replies import reply_text
from eyechart.calls.resume import History, answer_key, paid_for
from eyechart.errors import EyechartError, brief
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import task_arguments
from eyechart.scorers import scores
from eyechart.scorers.scores import MarkValue, rescorable, scorer_name, unanswered, verbatim
from eyechart.solvers.ask import FITTED
from eyechart.store.marks import ORDER

# What Inspect's `value_to_float` understands. It makes 0 of anything else.
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}
_FAILURES_IN_A_ROW = 5


class NotAMark(EyechartError):
    def __init__(self, scorer: Scorer, gave: str) -> None:
        super().__init__(
            f"The scorer {scorer_name(scorer)} gave {brief(gave, 60)}, which is not a mark: a "
            "Score whose value is a number from 0 to 1, or a mapping of such numbers."
        )


@rescorable(scores.PARTIAL_MARKS)
def own_rule(rule: Scorer) -> Scorer:
    """Any Inspect scorer, which sees only replies that have text, and none of their reasoning."""
    failures, code = 0, fingerprint(rule)

    async def score(state: TaskState, target: Target) -> Score:
        nonlocal failures
        if settled := unanswered(state):
            return settled
        # A scorer may call a model, so a stored mark stands while all that it saw is the same.
        seen = {name: v for name, v in state.metadata.items() if name not in (ORDER, FITTED)}
        id = sha256_of([code, reply_text(state.output), target.target, repr(seen)])[:24]
        for _, known in (paid_for(History) or History()).verdicts.get(answer_key(state), []):
            if known.metadata and known.metadata["verdict_id"] == id:
                return known.model_copy(deep=True)
        try:
            mark, given = await _marked(rule, state, target)
        except Exception as error:  # Raising would take the question out of the denominator.
            failures += 1
            is_no_mark = isinstance(error, NotAMark)
            cause = str(error) if is_no_mark else brief(f"the scorer failed: {error!r}")
            if is_no_mark or failures >= _FAILURES_IN_A_ROW:
                running().stop(cause, "scorer")
            return scores.missing(state, cause)
        failures = 0
        explanation = verbatim(given.explanation or "")
        return scores.scored(state, mark, given.answer or "", explanation, verdict_id=id)

    return score


async def _marked(rule: Scorer, state: TaskState, target: Target) -> tuple[MarkValue, Score]:
    output = state.output
    state.output = ModelOutput.from_content(output.model, reply_text(output))
    try:
        given = await rule(state, target)
    except ValidationError as error:
        if error.title == "Score" and (refused := error.errors()[0])["loc"][0] == "value":
            raise NotAMark(rule, repr(refused["input"])) from None
        raise
    finally:
        state.output = output
    if not isinstance(given, Score):
        raise NotAMark(rule, f"{given!r} in place of a Score")
    try:
        if isinstance(given.value, Mapping) and given.value:
            return {name: _number(value) for name, value in given.value.items()}, given
        return _number(given.value), given
    except (TypeError, ValueError):
        raise NotAMark(rule, repr(given.value)) from None


def _number(value: Any) -> float:
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    number = round(float(value), 12)  # Weights that add up to 1 may miss it by a rounding error.
    if not 0 <= number <= 1:
        raise ValueError(number)
    return number


async def _try(rule: Scorer, sample: Sample, reply: str) -> bool:
    """Whether it marks a made-up reply. Raises if it gives something else than a mark.

    An exception of its own proves nothing: it may expect replies in a form that we can't guess.
    """
    target, metadata = Target(sample.target), deepcopy(sample.metadata or {})
    output = ModelOutput.from_content("made-up", reply)
    messages: list[ChatMessage] = [ChatMessageUser(content=metadata["question"]), output.message]
    state = TaskState(ModelName("none/none"), sample.id or 0, 1, sample.input, messages, target)
    state.output, state.metadata = output, metadata
    try:
        return bool(await _marked(rule, state, target))
    except NotAMark as error:
        trial = f"It was tried on question {sample.id}, with the reply {brief(reply, 40)!r}."
        raise EyechartError(f"{error.message} {trial}") from None
    except Exception:
        return False


def check_scorer(rule: Scorer, sample: Sample) -> Callable[[], Awaitable[None]]:
    """Try it now on a right and a wrong reply. Returns the check for the start of a run, where a
    scorer that calls a model is tried on one reply for which it does."""

    def is_marked_offline(reply: str) -> bool:
        """With no event loop, so a scorer that awaits a model fails before it makes the call."""
        with closing(_try(rule, sample, reply)) as trial:
            try:
                trial.send(None)
            except StopIteration as end:
                return bool(end.value)
        return False

    replies = (Target(sample.target)[0], "I don't know.")
    with ThreadPoolExecutor(1) as thread:  # This one may have a loop running.
        untried = [each for each in replies if not thread.submit(is_marked_offline, each).result()]

    async def check() -> None:
        if untried:
            await _try(rule, sample, untried[0])
            untried.clear()

    return check


def fingerprint(scorer: Scorer) -> str:
    """Its name, with a hash of any arguments, and of its code unless that is a library's."""
    try:
        arguments = sorted(task_arguments(scorer).items())
    except ValueError:
        raise EyechartError("by_rule takes what a @scorer returns, such as includes().") from None
    parts = [*arguments, *_code_of(scorer, set())]
    return scorer_name(scorer) + (f" ({sha256_of(parts)[:12]})" if parts else "")


def _code_of(value: Any, seen: set[int]) -> Iterator[str]:
    """A value, or the user's code for it. Comments are left out."""
    if not (callable(value) or inspect.ismodule(value)):
        if not isinstance(value, list | dict):  # It may be a cache, which changes as it runs.
            plain = sorted(map(repr, value)) if isinstance(value, Set) else value
            yield re.sub(r" at 0x\w+", "", repr(plain))
    elif id(value) not in seen:
        seen.add(id(value))
        with suppress(OSError, SyntaxError, TypeError):  # It has no source: it was typed, or is C.
            if _is_library_code(value := inspect.unwrap(value)):
                return
            if inspect.isfunction(value):
                yield from _code_used_by(value, seen)
            else:
                yield ast.unparse(ast.parse(dedent(inspect.getsource(value))))


def _code_used_by(function: FunctionType, seen: set[int]) -> Iterator[str]:
    """The top-level statement that holds it, and all that this names, in its file or imported."""
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable has no value yet.
            yield from _code_of(cell.cell_contents, seen)
    lines, start = inspect.findsource(function)
    statements = ast.parse("".join(lines)).body
    used = [each for each in statements if start < (each.end_lineno or 0)][:1]
    for statement in used:  # The list grows.
        yield ast.unparse(statement)
        for name in _names(statement, ast.Load):
            defining = [each for each in statements if name in _names(each, ast.Store)]
            used += [each for each in defining if each not in used]
            if not defining and name in function.__globals__ and not name.startswith("__"):
                yield from _code_of(function.__globals__[name], seen)


def _is_library_code(value: Any) -> bool:
    file, module = inspect.getfile(value), getattr(value, "__module__", value.__name__)
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return is_installed or str(module).partition(".")[0] in ("eyechart", "inspect_ai")


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> list[str]:
    """Those that it reads (`Load`), or that it defines (`Store`)."""
    if use is ast.Store and hasattr(statement, "name"):  # A function or a class.
        return [statement.name]
    nodes = ast.walk(statement)
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)]
