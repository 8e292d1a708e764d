"""The point or box that a reply gives, in any model's syntax. Its scale is not guessed here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from eyechart.rules.boxes import NUMBER
from eyechart.rules.text import TAIL, any_case

_ONE = rf"""["']?{NUMBER} ?(?:%|px)?["']?"""
_COMMA = r"\s*[,，;]\s*"
_GAP = rf"(?:{_COMMA}|\s+)"
_PAIR = rf"{_ONE}{_GAP}{_ONE}"
_OPEN, _CLOSE = r"[(\[{>（【]", r"[)\]}<）】]"
_ENCLOSED = re.compile(
    rf"{_OPEN}\s*{_PAIR}\s*(?:[)\]]\s*(?:,|to|-)?\s*[(\[]\s*{_PAIR}|{_GAP}?{_PAIR})?\s*,?\s*{_CLOSE}"
    rf"""|(?:box|point|coord|position)[a-z]{{0,9}}["']?[=:]\s*(["'])"""
    rf"{NUMBER}{_GAP}{NUMBER}(?:{_GAP}{NUMBER}{_GAP}{NUMBER})?\1"
)
_BARE = re.compile(
    rf"(?<![\w.,(\[-])(?<!\d, )(?!\d+,\d{{3}} \w)"  # Nor part of a longer list, nor "1,000 px".
    rf"{_ONE}(?:(?:{_COMMA}{_ONE}){{3}}|{_COMMA}{_ONE})(?!\w|[.,] ?\d)"
    rf"|^[^\w(\[]*{_PAIR}(?:{_GAP}{_PAIR})?\W*\Z"
)
_PALIGEMMA = re.compile(r"(?:<loc\d{4}>\s*){4}|(?:<loc\d{4}>\s*){2}")
# Molmo 2 numbers the picture, and then each point.
_INDEXED = re.compile(r"""<points\b[^<>]*?\bcoords=["']\d+(?:\s+\d+((?:\s+\d+){2}))+""")
_NAME = r"[xy]_?(?:\d|min|max)?|(?:min|max)_?[xy]|left|top|right|bottom|width|height|w|h"
_FIELD = rf"""(?<![\w.])["']?({_NAME})["'*]*\s*[=:：][\s*]*["']?({NUMBER})"""
_NAMED = any_case(rf"""(?:{_FIELD} ?(?:%|px)?["']?(?:[\s,;*()-]|and\b)*){{2,}}""")
_BOXES = (
    "left top right bottom",
    "xmin ymin xmax ymax",
    "minx miny maxx maxy",
    "x0 y0 x1 y1",
    "x1 y1 x2 y2",
)
_ANNOUNCED = any_case(r"<answer>|\b(?:answer|action)\W{0,3}[:：]|\bfinal answer\b")
# What is said of the picture or the scale, and what is denied, is no answer.
_ASIDE = any_case(
    r"""(?:\b(?:size|resolution|dimensions?|range|scale|origin|not|than)|normali[sz]ed to)"""
    r"""(?:\W+(?:is|are|of|at|the|image))*[\s"':=]*\Z"""
)
_RANGES = {(0, 1), (0, 100), (0, 999), (0, 1000), (0, 0), (1000, 1000)}


class Location(NamedTuple):
    numbers: tuple[float, ...]
    """Two for a point and four for a box, as they were written."""
    is_named: bool = False
    """Whether the reply says which is x. Then x comes first here."""


def read_location(reply: str, needs_box: bool = False, cut_off: bool = False) -> Location | None:
    """The last that the reply gives. Without `needs_box` it may be a point or a box."""
    text = reply[-TAIL:].replace("\\n", "\n").replace('\\"', '"').replace("\\,", " ")
    text = re.sub(r"\\(?:left|right)\b", "", text)
    for part in dict.fromkeys([_ANNOUNCED.split(text)[-1], text]):
        # A bare number may have lost its last digits to the token limit.
        for found in (_delimited(part), _matches(_BARE, "" if cut_off else part)):
            given = [each for at, each in sorted(found) if not _ASIDE.search(part, at - 40, at)]
            given = [each for each in given if each.numbers not in _RANGES] or given
            if boxes := needs_box and [each for each in given if len(each.numbers) == 4]:
                return boxes[-1]
            if needs_box and len(given) > 1:  # Its corners, one after the other.
                return given[-1]._replace(numbers=given[-2].numbers + given[-1].numbers)
            if given:
                return given[-1]
    return None


def _delimited(text: str) -> Iterator[tuple[int, Location]]:
    if indexed := list(_INDEXED.finditer(text)):
        yield from ((each.start(), Location(_numbers(each[1]))) for each in indexed)
        return
    yield from _matches(_PALIGEMMA, text)
    yield from _matches(_ENCLOSED, text)
    for run in _NAMED.finditer(text):
        fields = re.findall(_FIELD, run[0], re.IGNORECASE)
        numbers = _by_name({name.lower().replace("_", ""): float(n) for name, n in fields})
        if numbers and not (run.end() == len(text) and re.search(r"[({][^)}]*\Z", text)):
            yield run.start(), Location(numbers, is_named=True)


def _by_name(fields: dict[str, float]) -> tuple[float, ...]:
    for names in map(str.split, _BOXES):
        if fields.keys() >= set(names):
            return tuple(fields[name] for name in names)
    x, y = (fields.get(a, fields.get(b, fields.get(f"{a}1"))) for a, b in ("xl", "yt"))
    x, y = fields.get("left", x), fields.get("top", y)
    width, height = (fields.get(name, fields.get(name[0])) for name in ("width", "height"))
    if x is None or y is None:
        return ()
    return (x, y, x + width, y + height) if width and height else (x, y)


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, Location]]:
    found = ((each.start(), _numbers(each[0])) for each in pattern.finditer(text))
    return ((at, Location(numbers)) for at, numbers in found if len(numbers) in (2, 4))


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, re.findall(NUMBER, text)))
