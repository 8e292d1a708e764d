"""Scores with a person's corrections to the keys. They stand beside the official ones."""

from dataclasses import dataclass, replace

from eyechart.calls.replies import reply_text
from eyechart.diagnosis.key_sheet import Decisions
from eyechart.diagnosis.panels import is_unread
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board, rank_by_score
from eyechart.results.runs import Run
from eyechart.rules.rules import RULES
from eyechart.store.outcomes import Outcome

_OUTCOMES = {True: Outcome.CORRECT, False: Outcome.WRONG}


@dataclass(frozen=True)
class Corrected:
    board: Board
    runs: list[tuple[Run, Run]]
    """Each as it is, and as it would be."""
    changed: int
    dropped: int
    by_rule: int
    """Replies that were matched with their new key by rule."""
    circular: list[str]
    """Runs that are left out: one letter doesn't say what each rotation chose."""

    @property
    def ranking_changes(self) -> bool:
        return any(old.rank != new.rank for old, new in self.runs)


def corrected(board: Board, decisions: Decisions) -> Corrected:
    pairs, by_rule, touched = [], 0, dict[QuestionId, str | None]()
    for run in (run for run in board.runs if "circular" not in run.options):
        own = {
            a.id: decisions.keys[a.id, a.sha256]
            for a in run.answers
            if (a.id, a.sha256) in decisions.keys
        }
        touched |= own
        kept = [a for a in run.answers if own.get(a.id, "") is not None]
        answered = (a for a in kept if a.outcome in _OUTCOMES.values() or is_unread(a))
        again = [each for each in answered if each.id in own]
        outcomes = {a[:2]: _OUTCOMES[a.given == own[a.id]] for a in again if _has_letter(a)}
        for each, sample in samples_of([a for a in again if not _has_letter(a)]):
            question, reply = sample.metadata.get("question", ""), reply_text(sample.output)
            rule = RULES[sample.metadata.get("rule", "")]
            match = rule.told(question, [own[each.id] or ""], reply, each.cut_off)
            outcomes[each[:2]] = _OUTCOMES[match.correct] if match else Outcome.NO_ANSWER
            by_rule += 1
        attempts = [a._replace(outcome=outcomes.get(a[:2], a.outcome)) for a in kept]
        if attempts:
            pairs.append((replace(run), replace(run, answers=attempts)))
    for side in zip(*pairs, strict=True):
        rank_by_score([run for run in side if run.rank])
    dropped = sum(key is None for key in touched.values())
    circular = [run.name for run in board.runs if "circular" in run.options]
    return Corrected(board, pairs, len(touched) - dropped, dropped, by_rule, circular)


def _has_letter(attempt: Answer) -> bool:
    return bool(attempt.options) and len(attempt.given) == 1
