"""Marking a reply's JSON field by field, each by the kind of value that its key holds."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from statistics import fmean
from typing import Any, NamedTuple

from eyechart.rules.values import DATE, TIME, Grade, Quantity, moments, quantities
from eyechart.rules.words import with_digits

FAULTS = ("wrong", "missing", "invented", "swapped", "ambiguous")
DATE_ORDERS = {"day_first": "dd/mm/yyyy", "month_first": "mm/dd/yyyy"}
_DECODER = json.JSONDecoder(parse_float=str, strict=False)  # 7.50 stays as it was written.
_NOTHING = ("", "null", "none", "n/a", "nan", "-")
_LONGEST, _MOST_TRIES, _MOST_ITEMS = 60_000, 20, 500


class FieldMark(NamedTuple):
    mark: float
    fault: str = ""


RIGHT, WRONG = FieldMark(1), FieldMark(0, "wrong")


def as_object(cell: object) -> dict[str, Any] | None:
    """A key that is an object, or the JSON of one."""
    if isinstance(cell, str) and (
        found := re.fullmatch(r"(?s)\s*(?:```\w*\s*)?(\{.*\})[\s`]*", cell)
    ):
        with suppress(ValueError, RecursionError):
            cell = _DECODER.decode(found[1])
    return cell if isinstance(cell, dict) else None


def flattened(value: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    """A nested field is named like "vendor.name". A list is one field."""
    for name, each in value.items():
        if isinstance(each, dict) and each:
            yield from flattened(each, f"{within}{name}.")
        else:
            yield f"{within}{name}", each


def read_fields(reply: str, key: Mapping[str, Any]) -> dict[str, Any] | None:
    """The values for `key`'s fields, from the last object that has any. None if there is none."""
    wanted = {*map(_name, [*key, *dict(flattened(key))])}
    objects = list(_objects(reply[-_LONGEST:]))
    for each in reversed(objects):
        inner = [v[0] if isinstance(v, list) and len(v) == 1 else v for v in each.values()]
        for own in (each, *inner):  # As in {"receipt": {…}}.
            if isinstance(own, dict) and wanted & {*map(_name, [*own, *dict(flattened(own))])}:
                return _picked(own, key)
    return _picked({}, key) if objects else None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    from json_repair import repair_json

    end = 0
    for _ in range(_MOST_TRIES):
        if not (opening := re.compile(r"""\{\s*(?:\}|["'“/]|[^\W\d][\w ]*:)""").search(text, end)):
            return
        try:
            found, end = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            end, found = (text + "```").index("```", opening.start()), None
            with suppress(ValueError, RecursionError):
                found = repair_json(text[opening.start() : end], return_objects=True)
        listed = found if isinstance(found, list) else [found]
        yield from (each for each in listed if isinstance(each, dict))


def _picked(said: Mapping[str, Any], key: Mapping[str, Any]) -> dict[str, Any]:
    """A lone object and a list of one stand for each other."""
    lone = {n: v[0] for n, v in said.items() if isinstance(v, list) and len(v) == 1}
    values = {_name(name): v for name, v in (*flattened(lone), *said.items(), *flattened(said))}
    return {name: values.get(_name(name)) for name, _ in flattened(key)}


def _name(field: str) -> str:
    return re.sub(r"[\W_]", "", field.casefold())


class FieldRule(NamedTuple):
    dates: str = ""
    """One of `DATE_ORDERS`, if that is known."""
    tolerance: Mapping[str, str] = {}
    """By field, such as "0.05" or "1%". Under "" is that of any other."""

    def marks(self, key: Mapping[str, Any], said: Mapping[str, Any]) -> dict[str, FieldMark]:
        """`said` is from `read_fields`."""
        return {name: self.mark(name, value, said[name]) for name, value in flattened(key)}

    def mark(self, name: str, key: Any, said: Any) -> FieldMark:
        if is_nothing(key) or is_nothing(said):
            fault = "missing" if not is_nothing(key) else "" if is_nothing(said) else "invented"
            return FieldMark(not fault, fault)
        if isinstance(key, list) or isinstance(said, list):
            return self._of_lists(name, *(v if isinstance(v, list) else [v] for v in (key, said)))
        if isinstance(key, dict) and isinstance(said, dict):
            values = _picked(said, key)
            own = (self.mark(f"{name}.{n}", value, values[n]).mark for n, value in flattened(key))
            return FieldMark(mark := fmean(own), "wrong" * (mark < 1))
        if isinstance(key, dict) or isinstance(said, dict):
            return WRONG
        if isinstance(key, bool) or isinstance(said, bool):
            key, said = ({"yes": True, "no": False}.get(str(v).lower(), v) for v in (key, said))
        key, said = (unicodedata.normalize("NFKC", str(v)).casefold().strip() for v in (key, said))
        if key == said:
            return RIGHT
        if is_date(key) or is_date(said):
            key, said = (re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", v) for v in (key, said))
        if is_date(key):
            return self._of_dates(key, said)
        if amount := amount_in(key):
            return self._of_amounts(name, amount, amount_in(said))
        return RIGHT if _letters(key) == _letters(said) != "" else WRONG

    def _of_lists(self, name: str, keys: list[Any], said: list[Any]) -> FieldMark:
        """Items are paired one to one, as well as can be. One with no partner scores 0."""
        from scipy.optimize import linear_sum_assignment

        marks = [[self.mark(name, key, each).mark for each in said[:_MOST_ITEMS]] for key in keys]
        pairs = zip(*linear_sum_assignment(marks, maximize=True), strict=True)
        total = sum(marks[row][column] for row, column in pairs)
        fault = "missing" if len(said) < len(keys) else "invented" * (len(said) > len(keys))
        is_wrong = total < min(len(keys), len(said))
        return FieldMark(total / max(len(keys), len(said)), "wrong" if is_wrong else fault)

    def _of_dates(self, key: str, said: str) -> FieldMark:
        def grade(pattern: re.Pattern[str], order: str = "") -> Grade:
            ours, theirs = (list(moments(pattern, order, text)) for text in (key, said))
            if not ours or len(theirs) != 1:
                return Grade.of(not ours)
            return theirs[0].compared(ours[0], "")

        orders = [DATE_ORDERS[self.dates]] if self.dates else list(DATE_ORDERS.values())
        grades = [grade(DATE, order) for order in orders]
        if all(each is Grade.RIGHT for each in grades):
            return RIGHT if grade(TIME) is Grade.RIGHT else WRONG
        if Grade.RIGHT in grades:
            return FieldMark(0, "ambiguous")
        is_swapped = Grade.UNCLEAR not in grades and grade(DATE) is Grade.UNCLEAR
        return FieldMark(0, "swapped") if is_swapped else WRONG

    def _of_amounts(self, name: str, key: Quantity, said: Quantity | None) -> FieldMark:
        if not said:
            return WRONG
        ratios = [said.unit[each] / key.unit[each] for each in said.unit.keys() & key.unit]
        ratios = ratios or [Fraction(1)] * (not (said.unit and key.unit))
        allowed = {_name(each): text for each, text in self.tolerance.items()}
        names = (name, name.rpartition(".")[2], name.partition(".")[0], "")
        text = next((allowed[_name(each)] for each in names if _name(each) in allowed), "0")
        most = Fraction(text.rstrip("%")) * (abs(key.value) / 100 if "%" in text else 1)
        if any(abs(said.value * ratio - key.value) <= most for ratio in ratios):
            return RIGHT
        is_unclear = ratios and (key.value == said.others[0] or said.value == key.others[0])
        return FieldMark(0, "ambiguous") if is_unclear else WRONG


def is_nothing(value: object) -> bool:
    return value in ([], {}) or str(value).strip().casefold() in _NOTHING


def is_date(text: str) -> bool:
    """With or without a time."""
    rest = TIME.sub("", DATE.sub("", text := text.casefold(), count=1))
    return any(moments(DATE, "", text)) and bool(re.fullmatch(r"[\W_tz]*", rest))


def date_order(text: str) -> str:
    """The one that a date shows, as 27/01/2018 does. Otherwise it is empty."""
    found = re.match(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}\b", text)
    day_first, month_first = (int(n) > 12 for n in found.groups()) if found else (False, False)
    return "" if day_first == month_first else "day_first" if day_first else "month_first"


def amount_in(text: str) -> Quantity | None:
    """If it is only a number, with any currency or unit. With a leading zero it is a code."""
    text = re.sub(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", with_digits(text).replace("−", "-").strip())
    text = re.sub(r"^[a-z]{1,3} ?(?=[\d, ]+[.,]\d\d$)|(?<=\d[.,]\d\d) ?[a-z]{3}$", _if_known, text)
    found = next(quantities(text), None)
    is_whole = found and not text[: found.start].strip() and text[found.end :] in ("", ".")
    return found if is_whole and not re.match(r"0[\d ]", text) else None


def _if_known(currency: re.Match[str]) -> str:
    return currency[0] * any(each.unit for each in quantities(f"1 {currency[0].strip()}"))


def _letters(text: str) -> str:
    """Without spaces and punctuation, but for a sign at either end, and a mark inside a number."""
    kept = re.sub(r"(?<=\d)[./&:](?=\d)|^-|-$", "+", text)
    return "".join(each for each in kept if unicodedata.category(each)[0] in "LNMS")
