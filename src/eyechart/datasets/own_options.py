"""A row's options, however a user's own sheet lists them."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import NamedTuple

from eyechart.datasets.choices import MARKERS, Choices
from eyechart.datasets.own_cells import cell_text, whole
from eyechart.datasets.own_columns import OPTIONS
from eyechart.datasets.own_pictures import as_source
from eyechart.files.cells import option_columns, split_outside_brackets
from eyechart.files.rows import BadRow, Row, as_list

_LABEL = re.compile(
    r"[(（]([A-Za-z]|\d\d?)[)）]\s*|([A-Za-z]|\d\d?)(?:[.:]\s+|[)）、]\s*)"
    r"|([A-Z])[.．:：](?![A-Z]\.)\s*"
)
_LETTER = r"([A-Z])[).:）．：、](?![A-Z]\.)[^\S\n]*"
_TYPED_MARKERS = (
    *MARKERS,
    re.compile(rf"(?m)^[^\S\n]*{_LETTER}"),
    # Within a line, A must open a sentence: "Go from A. Then to B. Where are you?" lists nothing.
    re.compile(rf"(?m)(?:(?<!\S)(?!A)|(?:^|(?<=[?？:：.。]))[^\S\n]*(?=A)){_LETTER}"),
)
_NONE = {"", "-", "–", "—", "n/a", "na", "nan", "none", "null"}


class Listed(NamedTuple):
    texts: list[str]
    is_numbered: bool
    """Whether the sheet numbers them, so that a number in the answer may name one."""


def options_of(row: Row) -> Listed:
    columns = [] if OPTIONS in row.fields else option_columns(row)
    texts = [_option_text(row, row.get(column)) for column in columns]
    while texts and texts[-1] in ("", "nan"):
        texts.pop()
    if not texts:
        return options_in_cell(row, row.get(OPTIONS, row.get("options")))
    return _listed(texts, columns[0][-1].isdigit())


def options_in_cell(row: Row, cell: object) -> Listed:
    cell = _parsed(cell)
    texts = [_option_text(row, item) for item in _items(cell)]
    while texts and not texts[-1]:
        texts.pop()
    return _listed(texts, isinstance(cell, dict) and all(str(key).isdecimal() for key in cell))


def _option_text(row: Row, option: object) -> str:
    return cell_text(row, as_source(option), "options")


def _listed(texts: list[str], is_numbered: bool) -> Listed:
    if len(blank := {text.casefold() for text in texts}) <= 1 and blank <= _NONE:
        return Listed([], False)
    if len(texts) == 1:
        raise BadRow(f"it has only one option, {texts[0][:40]!r}. Put a | between options")
    if _in_order(labels := list(map(label_of, texts))):
        texts = [_LABEL.sub("", text, count=1) or text for text in texts]
        is_numbered = labels[0].isdigit()
    # Beside 1.5, "2.0" was meant, and a bare 2 would stand out.
    has_fractions = any(re.fullmatch(r"-?\d+\.\d+", whole(text)) for text in texts)
    return Listed(texts if has_fractions else list(map(whole, texts)), is_numbered)


def options_in_text(text: str) -> Choices | None:
    """The reading that finds most: people mix styles, and put two options on a line."""
    readings = []
    for marker in _TYPED_MARKERS:
        with suppress(BadRow):
            readings.append(Choices.parse(text, [marker]))
    return max(readings, key=lambda found: len(found.options), default=None)


def label_of(option: str) -> str:
    """The letter or number that an option's own text starts with, as in "B. blue"."""
    found = _LABEL.match(option)
    return "".join(filter(None, found.groups())).upper() if found else ""


def _in_order(labels: list[str]) -> bool:
    numbers = [str(number) for number in range(len(labels) + 1)]
    return labels in (list(ascii_uppercase[: len(labels)]), numbers[1:], numbers[:-1])


def _parsed(cell: object) -> object:
    """A table holds a mapping as its JSON or Python text."""
    if isinstance(cell, str) and re.match(r"""\s*(?:\[\s*)?\{\s*(?:["']\w+["']|\d+)\s*:""", cell):
        try:
            return ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError):
            raise BadRow(f"the options {cell[:40]!r} can't be read as a mapping") from None
    return cell


def _items(cell: object) -> Sequence[object]:
    match cell:  # The hub's two ways to keep records of a label and a text.
        case {"label": [*labels], "text": [*texts]}:
            cell = dict(zip(labels, texts, strict=True))
        case [{"label": _, "text": _}, *_]:
            cell = {each["label"]: each["text"] for each in as_list(cell)}
    if isinstance(cell, dict):
        return _by_label(cell)
    if not isinstance(cell, str) or as_list(cell) != [cell] or cell.strip().casefold() in _NONE:
        return as_list(cell)
    text = re.sub(r"^\[((?:[^][()]|\([^()]*\)|\[[^][]*\])*)\]$", r"\1", cell.strip())
    labelled = re.split(r"[\s,;|]+(?=\(?(?:[A-Za-z]|\d\d?)[).:）．：、])", text)
    if len(labelled) > 1 and _in_order(list(map(label_of, labelled))):
        return labelled
    # In "1,000, 2,000" the spaces tell the commas apart. In "90,180,45" nothing does.
    comma = r"(?<!\d),|,(?!\d)" if ", " in text else ","
    for separator in (r"\n", r"\|", "[;；]", f"{comma}|[，、]", r"(?<!\d)/"):
        if len(parts := split_outside_brackets(text, separator)) > 1:
            if separator.startswith(",") and re.search(r"\d,\d{3}\b", text):
                raise BadRow(
                    f"a comma in {text[:40]!r} may mark thousands. Put a | between options"
                )
            return parts
    return [text]


def _by_label(cell: Mapping[object, object]) -> list[object]:
    options = {str(label).strip("().").upper(): option for label, option in cell.items()}
    labels = sorted(options, key=lambda label: (len(label), label))
    if not _in_order(labels):
        raise BadRow(f"the options are labelled {', '.join(labels)[:40]}, not in order from A")
    return [options[label] for label in labels]
