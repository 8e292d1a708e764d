"""The sheet on which a person decides on suspect keys, and the scores with those decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.diagnosis.suspects import Panel, Suspect, is_unread
from eyechart.errors import EyechartError
from eyechart.files import sheets
from eyechart.files.columns import plain
from eyechart.files.rows import BadRow, Row
from eyechart.files.sheets import ITEM, NOTE, VERDICT, text_cell, typed
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.rules.rules import RULES
from eyechart.stats.ranking import ranks
from eyechart.store.outcomes import Outcome, outcome_for

_PROPOSED, _ANSWER, _DROP = "proposed", "answer", "drop"
_MARKED = (Outcome.CORRECT, Outcome.WRONG)
_OURS = (ITEM, "benchmark", "id", "question", "key", _PROPOSED, "for proposed", "for key")


def _item(question: Answer) -> str:
    """It starts with letters, so that no spreadsheet takes it for a number."""
    return f"key-{sha256_of([str(question.id), question.sha256])[:16]}"


def write_sheet(file: Path, suspects: Sequence[Suspect]) -> None:
    sheets.refuse_to_overwrite(file, _OURS, ITEM, VERDICT)
    asked = [each.panel.questions[each.id] for each in suspects]
    texts = {_item(a): sample.metadata.get("question", "") for a, sample in samples_of(asked)}
    rows = [[*_OURS, VERDICT, _ANSWER, NOTE]]
    for each, item in zip(suspects, map(_item, asked), strict=True):
        question = PLACEHOLDER.sub("", texts[item]).strip()[: sheets.LONGEST_CELL]
        cells = [each.panel.title, str(each.id), question, each.key, each.proposed]
        cells += [", ".join(each.for_proposed), ", ".join(each.for_key)]
        rows.append([item, *map(text_cell, cells), "", "", ""])
    sheets.write_csv(file, rows)


@dataclass
class Decisions:
    keys: dict[tuple[QuestionId, str], str | None] = field(default_factory=dict)
    """By a question's id and hash: its right answer, or None to leave it out."""
    kept: int = 0
    undecided: int = 0


def read_decisions(file: Path, panels: Sequence[Panel]) -> Decisions:
    known = {_item(each): each for panel in panels for each in panel.questions.values()}
    found, places = Decisions(), dict[str, str]()
    for row in sheets.filled_rows(file):
        with row.naming_errors():
            if not (question := known.get(item := plain(row[ITEM]))):
                raise BadRow(f"these logs have no question with the {ITEM} {row[ITEM][:60]!r}")
            if places.setdefault(item, row.place) != row.place:
                raise BadRow(f"the same question is on {places[item]}")
            if not (row[VERDICT] or typed(row.get(_ANSWER, ""))):
                found.undecided += 1
            elif (key := _decided(row, question)) == question.key:
                found.kept += 1
            else:
                found.keys[question.id, question.sha256] = key
    return found


def _decided(row: Row, question: Answer) -> str | None:
    verdict, answer = row[VERDICT], typed(row.get(_ANSWER, ""))
    if plain(verdict) == _DROP:
        return None
    expected = f"1 if the key is right, 0 if it is wrong, {_DROP}, or a blank"
    stands = sheets.verdict_in(verdict, expected) if verdict else None
    key = answer or (question.key if stands else typed(row.get(_PROPOSED, "")))
    if question.options and len(question.key) == 1:
        letters = list(ascii_uppercase[: question.options])
        if (key := plain(key).strip("(). ").upper()) not in letters:
            raise BadRow(f"the {_ANSWER} {answer[:60]!r} is not one of {', '.join(letters)}")
    if not key:
        raise BadRow(f"the key is marked as wrong, and there is no {_ANSWER}")
    is_same = key.casefold() == question.key.casefold()
    if stands is not None and stands != is_same:
        said = "right" if stands else "wrong"
        raise BadRow(
            f"the key {question.key[:60]!r} is marked as {said}, and the {_ANSWER} is {key[:60]!r}"
        )
    return question.key if is_same else key


class CorrectedBoard(NamedTuple):
    runs: list[tuple[Run, Run]]
    """Each as it is, and as it would be. One letter doesn't say what a circular run chose."""
    keys: dict[QuestionId, str | None]
    """The decisions that bear on it."""
    by_rule: int
    """Replies that were matched with their new key by rule."""


def corrected(board: Board, decisions: Decisions) -> CorrectedBoard:
    pairs, by_rule, keys = [], 0, dict[QuestionId, str | None]()
    for run in (run for run in board.runs if "circular" not in run.options):
        asked = {(answer.id, answer.sha256) for answer in run.answers}
        own = {id: key for (id, sha), key in decisions.keys.items() if (id, sha) in asked}
        keys |= own
        if any(own.values()) and run.figures.has_partial_marks:
            raise EyechartError(
                f"{board.title} has partial marks, so only its own scorer can apply a new key. "
                "Correct the key in its data, and run it again."
            )
        kept = [a for a in run.answers if own.get(a.id, "") is not None]
        again = [a for a in kept if a.id in own and (a.outcome in _MARKED or is_unread(a))]
        outcomes = {a[:2]: outcome_for(a.read == own[a.id]) for a in again if _has_letter(a)}
        for each, sample in samples_of([a for a in again if not _has_letter(a)]):
            question, reply = sample.metadata.get("question", ""), reply_text(sample.output)
            rule = RULES[sample.metadata.get("rule", "")]
            match = rule.mark(question, [own[each.id] or ""], reply, each.cut_off)
            outcomes[each[:2]] = outcome_for(match.correct) if match else Outcome.NO_ANSWER
            by_rule += 1
        if answers := [a._replace(outcome=outcomes.get(a[:2], a.outcome)) for a in kept]:
            pairs.append((replace(run), replace(run, answers=answers)))
    for side in zip(*(pair for pair in pairs if pair[0].rank), strict=True):
        for run, rank in zip(side, ranks([run.score.value for run in side]), strict=True):
            run.rank = rank
    return CorrectedBoard(pairs, keys, by_rule)


def _has_letter(answer: Answer) -> bool:
    return bool(answer.options) and len(answer.read) == 1
