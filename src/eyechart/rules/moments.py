"""Dates and times in text. A date such as 09/02/2018 keeps both of its readings."""

import re
from dataclasses import dataclass
from datetime import datetime

from dateutil.parser import parse, parserinfo

from eyechart.rules.quantities import Verdict

_MONTH = rf"(?:{'|'.join(map('|'.join, parserinfo.MONTHS)).lower()})(?![a-z])\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?(?![\d:])(?: of(?= [a-z]))?"
_YEAR = r"(?:,?[ /-]?\d{4}|[ /-]'?\d\d)(?![\d:])"
DATE = re.compile(
    r"(?<![\da-z./-])(?:(?:\d{4}|\d\d?)([/.-]|年)\d\d?(?:\1|月)(?:\d{4}|\d\d?)日?(?![./-]?\d)"
    rf"|{_DAY}[ /-]?{_MONTH}(?:{_YEAR})?|{_MONTH}(?:[ /-]?{_DAY}(?:{_YEAR})?|{_YEAR}))"
)
TIME = re.compile(r"(?<![\d:.])\d\d?(?:(?:[:.]\d\d){0,2} ?[ap]\.?m\b|(?::\d\d){1,2}(?!:?\d))")
# A field that the text doesn't give differs between the two.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2, second=1))


@dataclass(frozen=True)
class Moment:
    value: list[dict[str, int]]
    """Each way to read it, as the fields that it gives."""
    start: int
    end: int

    def compared(self, key: "Moment", question: str) -> Verdict:
        """Two ambiguous dates are the same only if they are written in the same order."""
        pairs = zip(self.value, key.value, strict=False)
        same = all(m | k == k | m and k.keys() - m.keys() <= {"century"} for m, k in pairs)
        may_be = any(m | k == k | m for m in self.value for k in key.value)
        return Verdict.of(same and len(self.value) == len(key.value), may_be)


def moments(pattern: re.Pattern[str], question: str, text: str) -> list[Moment]:
    """Those in lower-case `text`. The question may give the order, as in "DD/MM/YYYY"."""
    asked = re.search(r"(?i)(dd\Wmm)|mm\Wdd\Wy", question)
    found = []
    for each in pattern.finditer(text):
        orders = [bool(asked[1])] if asked else [True] if each[0].count(".") == 2 else [True, False]
        readings = [_fields(each[0], day_first) for day_first in orders]
        if readings[0]:
            found.append(Moment(readings[: 1 + (readings[0] != readings[-1])], *each.span()))
    return found


def _fields(text: str, day_first: bool) -> dict[str, int]:
    text = re.sub(r"(?<=\d)\.(?=\d\d ?[ap]\.?m)", ":", re.sub("[年月日]", " ", text))
    try:
        a, b = (parse(text, default=d, dayfirst=day_first > text[:4].isdigit()) for d in _DEFAULTS)
    except ValueError:
        return {}
    fields = {name: getattr(a, name) for name in ("year", "month", "day", "minute", "second")}
    fields = {name: value for name, value in fields.items() if value == getattr(b, name)}
    fields |= {"hour": a.hour % 12} | ({"year": a.year % 100} if "year" in fields else {})
    if re.search(r"[ap]\.?m$", text) or a.hour > 12:  # 15:15 is 3:15 pm, and 3:15 may be.
        fields["half"] = a.hour // 12
    return fields | ({"century": a.year // 100} if str(a.year) in text else {})
