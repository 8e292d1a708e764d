"""What the cells of a user's own sheet hold, however it is written: options, answers, pictures."""

import ast
import base64
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from string import ascii_uppercase
from typing import Literal, NamedTuple
from urllib.parse import unquote

from eyechart.datasets import pictures
from eyechart.datasets.choices import MARKERS, Choices, option_columns
from eyechart.datasets.sources import (
    ADDRESS,
    CLIP_SUFFIX,
    IMAGE_SUFFIX,
    LONGEST_PATH,
    ImageRules,
    contents,
    find_file,
    is_media,
    locate,
    unwrapped,
)
from eyechart.files import rows
from eyechart.files.rows import BadRow, Row, as_list, as_optional_text, is_empty, loose
from eyechart.files.workbook import SheetCell
from eyechart.media.clips import is_clip
from eyechart.media.images import BadImage, from_base64, is_image

AnswerIs = Literal["letter", "text", "from_0", "from_1", "point", "box"]

OPTIONS = "mapped options"
"""The column that `-T columns` names. It comes before any that are called A, B and so on."""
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
_BETWEEN_PATHS = re.compile(r"[;|\n]|(?:(?<=\.\w{3})|(?<=\.\w{4})),")
_PICTURE = "(?:image|img|photo(?:graph)?|(?<![a-z])pic|picture|screenshot|图片|照片)s?"
_SERIES = "(?:video|clip|pdf|document|视频|文档)s?"
_ONE_MORE = re.compile(
    rf"(?:second|third|2nd|3rd|other|extra|additional)?(?:{_PICTURE}|{_SERIES})(?:\d*|[b-d])"
)
_WHERE = "(?:file|name|path|url|uri|link|id|source|src|key|文件名?|路径|链接)s?"
_ITS_NAME = re.compile(rf"(?:{_PICTURE}|orig(?:inal)?|local|doc|coco|flickr|{_WHERE})*{_WHERE}")
_REMARK = re.compile(
    r"(?:\w*(?:explanation|rationale|reasoning|caption|description|prediction|credit|licen[cs]e"
    r"|attribution|(?<!re)source)|topic|photographer|author|coco|flickr|备注|解析|来源)(?:url|link)?"
    r"|\w*(?:note|comment|remark|keyword|skill)s?|tags?|topics|(?:annotator|rater|level)\d"
)


class OptionList(NamedTuple):
    texts: list[str]
    is_numbered: bool = False
    """Whether the sheet numbers them, so that a number in the answer may name one."""


def is_remark(heading: str) -> bool:
    """Whether it says that its column is about a question, whatever its cells look like."""
    name = loose(heading)
    return bool(_REMARK.fullmatch(name)) and not re.search("option|choice|candidate", name)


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
    if texts := _option_texts(list(map(row.get, columns)), unused=("", "nan")):
        return _listed(texts, columns[0][-1].isdigit())
    return options_in_cell(row.get(OPTIONS, row.get("options")))


def is_index(row: Row) -> bool:
    """Whether its answer is a number and its options are texts, as in many of the hub's sets."""
    options = row.get(OPTIONS, row.get("options"))
    are_texts = isinstance(options, list) and all(isinstance(each, str) for each in options)
    return are_texts and type(row.get("answer")) is int


def options_in_cell(cell: object) -> OptionList:
    # A table holds a mapping as its JSON or Python text.
    if isinstance(cell, str) and re.match(r"""\s*(?:\[\s*)?\{\s*(?:["']\w+["']|\d+)\s*:""", cell):
        try:
            cell = ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError):
            raise BadRow(f"the options {str(cell)[:40]!r} can't be read as a mapping") from None
    is_numbered = isinstance(cell, dict) and all(str(key).isdecimal() for key in cell)
    return _listed(_option_texts(_items(cell), unused=("",)), is_numbered)


def _option_texts(cells: Sequence[object], unused: Sequence[str]) -> list[str]:
    """Without the `unused` ones at the end. An embedded picture becomes a data URI."""
    texts = []
    for cell in (unwrapped(cell) if isinstance(cell, dict) else cell for cell in cells):
        uri = isinstance(cell, bytes) and f"data:image;base64,{base64.b64encode(cell).decode()}"
        texts.append(uri or cell_text(cell, "options"))
    while texts and texts[-1] in unused:
        texts.pop()
    return texts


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


def _items(cell: object) -> Sequence[object]:
    match cell:  # The hub's two ways to keep records of a label and a text.
        case {"label": [*labels], "text": [*texts]}:
            cell = dict(zip(labels, texts, strict=True))
        case [{"label": _, "text": _}, *_]:
            cell = {each["label"]: each["text"] for each in as_list(cell)}
    if isinstance(cell, dict):
        options = {str(label).strip("().").upper(): option for label, option in cell.items()}
        if not _in_order(labels := sorted(options, key=lambda label: (len(label), label))):
            raise BadRow(f"the options are labelled {', '.join(labels)[:40]}, not in order from A")
        return [options[label] for label in labels]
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
    if answer_is == "letter" or (by_letter and answer.endswith(")") and not exact):
        return by_letter
    # Options that were shuffled may still start with their old letters.
    by_label = [n for n, option in options.items() if by_letter and _label_of(option) == letter]
    return list(dict.fromkeys(by_letter + by_text + by_label))


def _plain(text: str) -> str:
    """A spreadsheet saves the answer 2.50 as 2.5, and leaves the option's text alone."""
    words = unicodedata.normalize("NFKC", text).casefold().split()
    return re.sub(r"^(-?\d+)(?:\.0+|(\.\d+?)0+)$", r"\1\2", " ".join(words).removesuffix("."))


def images_of(row: Row, others: rows.Fields, is_settled: bool) -> list[object]:
    """Those under `image`, then those of `others` whose heading says only that they are more."""
    images = [path for cell in rows.numbered_values(row, "image") for path in _paths(row, cell)]
    for name, cell in others.items():
        if _ONE_MORE.fullmatch(loose(name)) and not is_settled:
            images += new_pictures(row, name, cell, images)
    return images


def new_pictures(row: Row, name: str, cell: object, images: Sequence[object]) -> list[object]:
    """The pictures in the column `name` that are none of `images`."""
    sources = [path for item in as_list(cell) for path in _paths(row, item)]
    found = [each for each in sources if _is_picture(row, unwrapped(each), name, images)]
    return [each for each in found if not _is_repeat(row, unwrapped(each), name, images)]


def with_picture_options(
    row: Row, choices: Choices, images: list[object], is_settled: bool
) -> tuple[Choices, list[object]]:
    """An option that is a picture joins `images`, and is sent in its place."""
    options = choices.options
    found = [option for option in options if _is_picture(row, option)]
    if not any(_is_embedded(each) or find_file(each, row.file.parent) for each in found):
        # A question about a screenshot may well offer the names of files.
        if is_settled or pictures.are_optional.get() or len(found) < len(options):
            return choices, images
        if not any(re.search(r"[/\\]", each) for each in options):
            cause = f"its options name pictures that are not in {row.file.parent}"
            flag = f'-T "columns={{image: [{row.heading("image")}]}}"'
            raise BadRow(f"{cause}. If they are only text, add {flag}")
    # Last, as is usual, the question's own images would pass for more of the last option.
    marks = (f"<|image_{number}|>" for number in range(1, len(images) + 1))
    leading = "".join(f"{mark}\n" for mark in marks if mark not in choices.text())
    images, placed = images.copy(), []
    for option in options:
        if option in found:
            images.append(option)
            option = f"<|image_{len(images)}|>"
        placed.append(option)
    frame = (leading + choices.frame[0], *choices.frame[1:])
    return replace(choices, options=tuple(placed), frame=frame), images


def _paths(row: Row, cell: object) -> list[object]:
    if not isinstance(cell, str) or len(cell) > LONGEST_PATH or "." not in cell:
        return [] if is_empty(cell) else [cell]
    if find_file(cell, row.file.parent):
        return [cell]
    paths = (path.strip().strip('"') for path in _BETWEEN_PATHS.split(cell.strip().strip("[]")))
    return [path for path in paths if path]


def _is_picture(row: Row, value: object, name: str = "", images: Sequence[object] = ()) -> bool:
    """`name` is its column's, and `images` are the row's. They tell where it has no suffix."""
    if _is_embedded(value):
        return True
    if not isinstance(value, str) or len(value) > LONGEST_PATH:
        return False
    is_expected = bool(re.search(_PICTURE, name))
    if re.search(rf"(?i)\.(?:pdf|{CLIP_SUFFIX})$", value):  # It may only say where a still is from.
        is_there = name and not is_remark(name) and find_file(value, row.file.parent)
        return bool(is_there or re.fullmatch(rf"{_SERIES}(?:{_WHERE}|\d)?", loose(name)))
    if value == "#VALUE!":  # As Excel saves a picture that is placed in a cell.
        return is_expected
    if ADDRESS.match(value):
        has_suffix = bool(re.search(rf"(?i)[.=]{IMAGE_SUFFIX}\b", value))
        return is_expected or has_suffix or _is_beside(value, images)
    if re.search(rf"(?i)\w\)?\.{IMAGE_SUFFIX}$", value):  # A remark may end with a file's name too.
        return is_expected or len(value.split()) == 1 or bool(find_file(value, row.file.parent))
    return (is_expected or "/" in value) and is_image(_data(row, value))


def _is_repeat(row: Row, value: object, name: str, images: Sequence[object]) -> bool:
    """Whether it is one of `images` again, or only says what one is called or where it is from."""
    images = list(map(unwrapped, images))
    if value in images:
        return True
    if data := _data(row, value):
        return any(data == _data(row, image) for image in images)
    if is_remark(name) and not _is_beside(str(value), images):
        return True
    names = {_last_part(each) for each in images if isinstance(each, str) and len(each) < 2000}
    if not _ITS_NAME.fullmatch(loose(name)):
        return value in names
    is_other_address = ADDRESS.match(str(value)) and _last_part(str(value)) not in names
    return not is_other_address or any(map(_is_embedded, images))


def _is_beside(value: str, images: Sequence[object]) -> bool:
    """Whether it is an address on the server of one of `images`."""
    host = ADDRESS.match(value)
    return bool(host and any(isinstance(each, str) and each.startswith(host[0]) for each in images))


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", unquote(path.partition("?")[0]))[-1]


def _is_embedded(value: object) -> bool:
    if isinstance(value, str):
        is_base64 = len(value) > 40 and is_image(from_base64(value[:128]))
        return is_base64 or bool(re.match("(?i)data:(?:image|video|application/pdf)", value[:20]))
    return isinstance(value, bytes) and is_media(value)


def _data(row: Row, value: object) -> bytes:
    """Empty if it is not at hand."""
    with suppress(BadImage):
        found = locate(value, row.file, ImageRules())
        return start if is_clip(start := contents(found, 1 << 16)) else contents(found)
    return b""
