"""The sheet on which a person decides whether each suspect's key is right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_uppercase

from eyechart.diagnosis.panels import Panel
from eyechart.diagnosis.suspects import Suspect
from eyechart.errors import EyechartError
from eyechart.files import sheets
from eyechart.files.rows import BadRow
from eyechart.files.sheets import ITEM, NOTE, VERDICT, text_cell, typed
from eyechart.files.tables import plain
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer

PROPOSED, ANSWER, DROP = "proposed", "answer", "drop"
_SHOWN = ("benchmark", "id", "question", "key", PROPOSED, "for proposed", "for key")


def _item(question: Answer) -> str:
    """It starts with letters, so that no spreadsheet takes it for a number."""
    return f"key-{sha256_of([str(question.id), question.sha256])[:16]}"


def write_sheet(file: Path, suspects: Sequence[Suspect]) -> None:
    sheets.refuse_to_overwrite(file, (ITEM, *_SHOWN), ITEM, VERDICT)
    rows = [[ITEM, *_SHOWN, VERDICT, ANSWER, NOTE]]
    panels = {id(each.panel): each.panel for each in suspects}
    texts = {n: p.texts([s.id for s in suspects if s.panel is p]) for n, p in panels.items()}
    for each in suspects:
        question = texts[id(each.panel)][each.id][: sheets.LONGEST_CELL]
        shown = [each.panel.title, str(each.id), question, each.key, each.proposed]
        shown += [", ".join(each.for_proposed), ", ".join(each.for_key)]
        rows.append([_item(each.panel.questions[each.id]), *map(text_cell, shown), "", "", ""])
    sheets.write_csv(file, rows)


@dataclass
class Decisions:
    keys: dict[tuple[object, str], str | None] = field(default_factory=dict)
    """By a question's id and hash: its right answer, or None to leave it out."""
    kept: int = 0
    undecided: int = 0


def read_decisions(file: Path, panels: Sequence[Panel]) -> Decisions:
    known = {_item(each): each for panel in panels for each in panel.questions.values()}
    found, lines = Decisions(), dict[str, int]()
    for line, row in sheets.sheet_rows(file, ITEM, VERDICT):
        try:
            if not (question := known.get(item := plain(row[ITEM]))):
                raise BadRow(f"these logs have no question with the {ITEM} {row[ITEM][:60]!r}")
            if lines.setdefault(item, line) != line:
                raise BadRow(f"the same question is on line {lines[item]}")
            if stray := row.get(""):
                raise BadRow(f"{stray[:60]!r} is in a column that has no heading")
            if not (row[VERDICT] or typed(row.get(ANSWER, ""))):
                found.undecided += 1
            elif (key := _decided(row, question)) == question.key:
                found.kept += 1
            else:
                found.keys[question.id, question.sha256] = key
        except BadRow as cause:
            raise EyechartError.at(file, f"line {line}", cause) from None
    if not lines:
        raise EyechartError(f"{file}: there is no row below the header.")
    return found


def _decided(row: dict[str, str], question: Answer) -> str | None:
    verdict, answer = row[VERDICT], typed(row.get(ANSWER, ""))
    if plain(verdict) == DROP:
        return None
    expected = f"1 if the key is right, 0 if it is wrong, {DROP}, or a blank"
    stands = sheets.verdict_in(verdict, expected) if verdict else None
    key = answer or (question.key if stands else typed(row.get(PROPOSED, "")))
    if question.options and len(question.key) == 1:
        letters = list(ascii_uppercase[: question.options])
        if (key := plain(key).strip("(). ").upper()) not in letters:
            raise BadRow(f"the {ANSWER} {answer[:60]!r} is not one of {', '.join(letters)}")
    if not key:
        raise BadRow(f"the key is marked as wrong, and there is no {ANSWER}")
    is_same = key.casefold() == question.key.casefold()
    if stands is not None and stands != is_same:
        said = "right" if stands else "wrong"
        raise BadRow(
            f"the key {question.key[:60]!r} is marked as {said}, and the {ANSWER} is {key[:60]!r}"
        )
    return question.key if is_same else key
