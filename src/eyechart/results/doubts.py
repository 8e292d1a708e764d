"""Marks that may not be the last word: unread or cut-off replies, and answers marked twice."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeVar

from eyechart.phrases import Phrase, say
from eyechart.results.boards import Board
from eyechart.results.markings import own_marking, score_command
from eyechart.results.runs import Run
from eyechart.results.text import counted

V = TypeVar("V")
Way = Literal["logs", "suite", "suite_letters", "suite_match", "suite_as_written", "none"]


def other_verdicts(a: Run, b: Run, verdict: Callable[[Run, Run], V], actual: V) -> dict[int, V]:
    """By side, 0 or 1: the verdict if only that side's such replies were right, where it differs.

    Every other way of marking them gives a gap between those two.
    """
    bounds = enumerate([(a.at_best, b), (a, b.at_best)])
    found = {n: verdict(first, second) for n, (first, second) in bounds if first and second}
    return {n: other for n, other in found.items() if other != actual}


class Replies(NamedTuple):
    name: str
    unread: int
    """They are whole, and no rule found an answer in them."""
    cut_off: int
    """They hit the token limit, and are not right."""

    def __str__(self) -> str:
        unread = f"{counted(self.unread, 'reply', 'replies')} that no rule could read"
        cut_off = f"{counted(self.cut_off, 'reply', 'replies')} that hit the token limit"
        both = [unread] * bool(self.unread) + [cut_off] * bool(self.cut_off)
        return f"{self.name} has {' and '.join(both)}"


@dataclass(frozen=True)
class Doubt:
    replies: list[Replies]
    way: Way
    """Of having a judge mark the unread replies."""
    commands: list[list[str]]

    @classmethod
    def of(cls, doubted: Mapping[str, Run], board: Board, runs: Sequence[Run]) -> Self:
        """`runs` are all that must be marked alike."""
        replies = [
            Replies(name, len(run.unsure) - cut_off, cut_off)
            for name, run in doubted.items()
            for cut_off in [sum(answer.cut_off for answer in run.unsure)]
        ]
        has_text = any(a.has_unread_text for run in doubted.values() for a in run.unsure)
        if board.description.kind != "questions" or runs[0].scorer == "point_match" or not has_text:
            return cls(replies, "none", [])
        if not all(run.next_steps.suite and not run.is_rescored for run in runs):
            logs = dict.fromkeys(a.log for run in runs for a in run.answers if a.log)
            scorer = "metric_or_judge" if runs[0].scorer == "metric_match" else "rule_or_judge"
            flags = f"--scorer {scorer} --model-role grader=MODEL --action append --overwrite"
            return cls(replies, "logs", [["inspect", "score", log, *flags.split()] for log in logs])
        files = dict.fromkeys(run.next_steps.suite for run in runs)
        return cls(replies, _way(board, runs[0]), [["eyechart", "run", f] for f in files if f])

    @classmethod
    def total(cls, doubts: Sequence[Self]) -> Self:
        """Of several that are settled in the same way."""
        sums: dict[str, Replies] = {}
        for name, unread, cut_off in (each for doubt in doubts for each in doubt.replies):
            known = sums.get(name, Replies(name, 0, 0))
            sums[name] = Replies(name, known.unread + unread, known.cut_off + cut_off)
        return cls(list(sums.values()), doubts[0].way, doubts[0].commands)

    def advice(self, rewrite: Callable[[str], str] = str) -> list[Phrase]:
        """On how to settle them. Each word of a command passes through `rewrite`."""
        command = " ; ".join(shlex.join(map(rewrite, words)) for words in self.commands)
        settle = say("doubt.settle", way=say(f"doubt.way.{self.way}"), command=command)
        has_cut_off = any(each.cut_off for each in self.replies)
        return [say("doubt.no_judge")] * has_cut_off + [settle] * bool(command)

    def __str__(self) -> str:
        sentences = [f"{'; '.join(map(str, self.replies))}. They count as wrong.", *self.advice()]
        if not self.commands and any(each.unread for each in self.replies):
            sentences.append("This benchmark takes no judge, so read them with `inspect view`.")
        return " ".join(map(str, sentences))


def _way(board: Board, run: Run) -> Way:
    record, given = run.sources[-1].record, run.sources[-1].header.eval.task_args
    if record.scoring in ("letter_match", "metric_match"):
        return "suite_letters"
    if given.get("judge") == "match":
        return "suite_match"
    # Its open questions were asked before they had a closing line.
    is_own_wording = record.closing or given.get("as_written") or given.get("prompt_file")
    is_open = board.description.is_users_own and not all(a.options for a in run.answers)
    return "suite_as_written" if is_open and not is_own_wording else "suite"


def to_mark_alike(runs: Sequence[Run]) -> str:
    """For runs that only the version of the rule keeps apart, how to bring the older over."""
    run = min(runs, key=_rule_version)
    if {key for other in runs for key in differing(run, other)} != {"rule version"}:
        return ""
    scoring = (score_command(log.location, own_marking(log), log) for log in run.sources)
    commands = run.next_steps.commands() if run.next_steps.suite else map(shlex.join, scoring)
    lead = "To mark the older run by today's rule, with no new answer bought"
    return f"{lead}: {' ; '.join(commands)}"


def differing(one: Run, other: Run) -> list[str]:
    """In how they were asked or marked."""
    keys = (key for key in one.basis | other.basis if key != "data")
    return [key for key in keys if one.basis.get(key) != other.basis.get(key)]


def is_marked_again(run: Run, new: Run) -> bool:
    """Whether `new` is `run`'s answers, with marks that take the place of `run`'s.

    They do if they are a later rule's, if a judge now backs the rule, or if the run went on so.
    """
    apart = differing(run, new)
    is_later = apart == ["rule version"] and _rule_version(run) < _rule_version(new)
    backs_a_rule = new.scorer in ("rule_or_judge", "letter_or_judge", "metric_or_judge")
    is_judged = "judge" in apart and "judge" not in run.basis and backs_a_rule
    went_on = apart and run.next_steps.rejudged and not (new.next_steps.rejudged or new.is_rescored)
    is_better = is_later or is_judged or bool(went_on)
    return is_better and run.options == new.options and _answers(run) == _answers(new)


def _rule_version(run: Run) -> int:
    return int(run.basis.get("rule version", 1))


def _answers(run: Run) -> set[tuple[object, ...]]:
    origins: dict[str, object] = {log.location: log.header.eval.task_id for log in run.sources}
    for log in run.sources:
        if imported := log.record.imported:  # Imported again, the same replies get a new task.
            origins[log.location] = log.header.eval.model, imported.file, log.record.data.sha256
    return {(origins.get(answer.log), answer.id, answer.epoch) for answer in run.answers}
