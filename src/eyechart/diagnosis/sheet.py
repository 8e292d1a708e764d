"""The failures as a sheet, for people who build training data."""

from pathlib import Path

from eyechart.diagnosis.findings import Examined, Findings
from eyechart.diagnosis.records import Change, Step
from eyechart.diagnosis.subject import Subject
from eyechart.files.sheets import LONGEST_CELL, refuse_to_overwrite, text_cell, write_csv

_MARKED = [change for change in Change if change is not Change.DESCRIPTION]
_TEXTS = ("id", "category", "question", "answer", "reply", "description", "right reply", "data")
_HEADINGS = [*_TEXTS[:2], "cause", "firmness", *_TEXTS[2:], *_MARKED]


def write_failures(file: Path, subject: Subject, found: Findings) -> None:
    rows = [_HEADINGS]
    for each in found.failures:
        case, description = each.case, each.tries.get(Step(Change.DESCRIPTION))
        # With rotated options, a reply's letter would not fit the question as the sheet has it.
        right = [t.reply for t in each.tries.values() if t.is_right and not t.step.variant]
        texts = [str(case.id), " | ".join(case.categories), case.question, case.answer, case.reply]
        texts += [description.reply if description else "", "".join(right[:1])]
        cells = [text_cell(t[-LONGEST_CELL:]) for t in (*texts, subject.task.questions.location)]
        label = [each.evidence.cause, "firm" if found.is_firm(each) else "tentative"]
        rows.append([*cells[:2], *label, *cells[2:], *(_tally(each, c) for c in _MARKED)])
    write_csv(file, rows)


def _tally(failure: Examined, change: Change) -> str:
    """In words, since a spreadsheet takes "1/3" for a date."""
    marks = [each.is_right for each in failure.tries.values() if each.step.change is change]
    return f"{sum(marks)} of {len(marks)}" if marks else ""


def check_sheet(file: Path) -> None:
    """A sheet of failures is written again at each run, unless someone has added to it."""
    refuse_to_overwrite(file, _HEADINGS, "cause", "firmness")
