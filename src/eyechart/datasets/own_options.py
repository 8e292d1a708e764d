"""The options and answers in the cells of a user's own sheet, however they are listed."""

import ast
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Literal, NamedTuple

from eyechart.datasets.choices import MARKERS, Choices
from eyechart.datasets.own_columns import OPTIONS
from eyechart.datasets.own_pictures import as_source
from eyechart.datasets.vlmevalkit_tables import option_columns
from eyechart.files.rows import BadRow, Row, as_list, as_optional_text
from eyechart.files.workbook import SheetCell

AnswerIs = Literal["letter", "text", "from_0", "from_1"]

_FAILED_FORMULA = re.compile(r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)")
_BRACKETED = re.compile(r"[(\[{（][^()\[\]{}（）\n]*[)\]}）]")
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


class OptionList(NamedTuple):
    texts: list[str]
    is_numbered: bool = False
    """Whether the sheet numbers them, so that a number in the answer may name one."""


def cell_text(value: object, name: str) -> str:
    value = value.in_full if isinstance(value, SheetCell) and value.forms else value
    text = as_optional_text(value, name).strip()
    if _FAILED_FORMULA.fullmatch(text):
        raise BadRow(f'the field "{name}" is {text}, which a formula gives when it fails')
    return text


def without_point_zero(number: str) -> str:
    """A column of numbers with a blank in it is saved with "4.0" for 4."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", number)


def cell_items(cell: object, name: str) -> list[str]:
    """A list's items, or the parts of a text between bars, unless one is at an end, as in |x|."""
    cell = str(cell) if isinstance(cell, SheetCell) else cell
    items = [cell_text(item, name) for item in as_list(cell)]
    if as_list(cell) == [cell]:
        parts = [part.strip() for part in _split_outside_brackets(items[0], r"\|")]
        items = parts if all(parts) else items
    return [without_point_zero(item) for item in items if item]


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    """`separator` is a pattern. "(1, 2), (3, 4)" has two items, and "P(A|B)" has one."""
    hidden = _BRACKETED.sub(lambda found: "_" * len(found[0]), text)
    edges = [0, *(edge for found in re.finditer(separator, hidden) for edge in found.span())]
    return [text[start:end] for start, end in zip(edges[::2], [*edges[1::2], None], strict=True)]


def options_of(row: Row) -> OptionList:
    columns = [] if OPTIONS in row.fields else option_columns(row)
    texts = [cell_text(as_source(row.get(column)), "options") for column in columns]
    while texts and texts[-1] in ("", "nan"):
        texts.pop()
    if not texts:
        return options_in_cell(row.get(OPTIONS, row.get("options")))
    return _listed(texts, columns[0][-1].isdigit())


def options_in_cell(cell: object) -> OptionList:
    cell = _parsed(cell)
    texts = [cell_text(as_source(item), "options") for item in _items(cell)]
    while texts and not texts[-1]:
        texts.pop()
    return _listed(texts, isinstance(cell, dict) and all(str(key).isdecimal() for key in cell))


def _listed(texts: list[str], is_numbered: bool) -> OptionList:
    if len(blank := {text.casefold() for text in texts}) <= 1 and blank <= _NONE:
        return OptionList([])
    if len(texts) == 1:
        raise BadRow(f"it has only one option, {texts[0][:40]!r}. Put a | between options")
    if _in_order(labels := list(map(_label_of, texts))):
        texts = [_LABEL.sub("", text, count=1) or text for text in texts]
        is_numbered = labels[0].isdigit()
    # Beside 1.5, "2.0" was meant, and a bare 2 would stand out.
    has_fractions = any(re.fullmatch(r"-?\d+\.\d+", without_point_zero(text)) for text in texts)
    return OptionList(texts if has_fractions else list(map(without_point_zero, texts)), is_numbered)


def options_in_text(text: str) -> Choices | None:
    """The reading that finds most: people mix styles, and put two options on a line."""
    readings = []
    for marker in _TYPED_MARKERS:
        with suppress(BadRow):
            readings.append(Choices.parse(text, [marker]))
    return max(readings, key=lambda found: len(found.options), default=None)


def _label_of(option: str) -> str:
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
    if len(labelled) > 1 and _in_order(list(map(_label_of, labelled))):
        return labelled
    # In "1,000, 2,000" the spaces tell the commas apart. In "90,180,45" nothing does.
    comma = r"(?<!\d),|,(?!\d)" if ", " in text else ","
    for separator in (r"\n", r"\|", "[;；]", f"{comma}|[，、]", r"(?<!\d)/"):
        if len(parts := _split_outside_brackets(text, separator)) > 1:
            if separator.startswith(",") and re.search(r"\d,\d{3}\b", text):
                cause = f"a comma in {text[:40]!r} may mark thousands"
                raise BadRow(f"{cause}. Put a | between options")
            return parts
    return [text]


def _by_label(cell: Mapping[object, object]) -> list[object]:
    options = {str(label).strip("().").upper(): option for label, option in cell.items()}
    labels = sorted(options, key=lambda label: (len(label), label))
    if not _in_order(labels):
        raise BadRow(f"the options are labelled {', '.join(labels)[:40]}, not in order from A")
    return [options[label] for label in labels]


def letter_named(choices: Choices, answer: str, answer_is: AnswerIs | None, may_count: bool) -> str:
    """`may_count` says that the sheet gives reason to take a number for an option's place."""
    named, quoted = options_named(choices, answer, answer_is), f"the answer {answer[:40]!r}"
    if not named:
        advice = ". If it counts the options, add -T answer_is=from_0 or from_1"
        listed = ", ".join(choices.letters)
        raise BadRow(f"{quoted} is not one of the options ({listed}){advice * answer.isdecimal()}")
    if len(named) > 1:
        advice = f"Write ({named[0]}) or ({named[1]}), or add -T answer_is=letter or text"
        raise BadRow(f"{quoted} is ambiguous: it could mean option {' or '.join(named)}. {advice}")
    places = {*options_named(choices, answer, "from_0"), *options_named(choices, answer, "from_1")}
    if may_count and not answer_is and places - {*named}:
        cause = f"it could be the text of option {named[0]}, or count the options"
        raise BadRow(f"{quoted} is ambiguous: {cause}. Add -T answer_is=text, from_0 or from_1")
    return named[0]


def options_named(choices: Choices, answer: str, answer_is: AnswerIs | None) -> list[str]:
    """Every option that `answer` could mean."""
    if answer_is in ("from_0", "from_1"):
        letters = enumerate(choices.letters, answer_is == "from_1")
        return [letter for number, letter in letters if str(number) == answer]
    options, plain = choices.by_letter, _plain(answer)
    exact = [letter for letter, option in options.items() if option == answer]
    by_text = exact or [letter for letter, option in options.items() if _plain(option) == plain]
    if answer_is == "text":
        return by_text
    label = re.fullmatch(r"(?s)(?:option )?\(?([a-z])(?:(?:[).:、]| [-–]) *(.*))?", plain)
    letter, rest = (label[1].upper(), _plain(label[2] or "")) if label else ("", "")
    by_letter = [letter] if letter in options and rest in ("", _plain(options[letter])) else []
    if answer_is == "letter":
        return by_letter
    if by_letter and answer.endswith(")") and not exact:
        return by_letter
    # Options that were shuffled may still start with their old letters.
    by_label = [n for n, option in options.items() if by_letter and _label_of(option) == letter]
    return list(dict.fromkeys(by_letter + by_text + by_label))


def _plain(text: str) -> str:
    """A spreadsheet saves the answer 2.50 as 2.5, and leaves the option's text alone."""
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return re.sub(r"^(-?\d+)(?:\.0+|(\.\d+?)0+)$", r"\1\2", " ".join(words).removesuffix("."))
