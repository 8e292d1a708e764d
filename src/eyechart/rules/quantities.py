"""Numbers, dates and times in text: in digits or in English or Chinese words, with their units."""

import csv
import re
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import Enum
from fractions import Fraction
from importlib.resources import files
from typing import NamedTuple

from dateutil.parser import parse, parserinfo

from eyechart.rules.text import any_case

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
_SCALES |= {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "trillion": 10**12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}

_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion)\b"
_SPELLED = re.compile(
    rf"\b(?:a (?={_SCALE}))?(?:{_BELOW_100}|(?<=\ba ){_SCALE})"
    rf"(?: {_SCALE}(?: (?:and )?{_BELOW_100})?){{0,6}}"
    r"|(?<![\d第])[零一二两三四五六七八九十]"
    r"[零一二两三四五六七八九十百千万亿]{0,15}"
    r"(?![共些起样定般直])"
)
_PRONOUN = re.compile(
    r"\b(?:the|this|that|no|which|each|any|every) (?:\w+ )?one\b(?! (?:hundred|thousand))"
    r"|(?<!only )\bone (?:of\b(?! them| which)|(?:is|being) an?\b)"
)
UnitSizes = dict[str, Fraction]
"""Its size in each dimension that it may be of: "pound" and "$" have several."""
_UNITS: dict[str, UnitSizes] = {}
for _row in csv.DictReader((files("eyechart") / "data/units.csv").read_text("utf-8").splitlines()):
    for _name in _row["names"].split():
        for _form in [_name, f"{_name}s"] if len(_name) > 2 else [_name]:
            _UNITS.setdefault(_form, {})[_row["dimension"]] = Fraction(_row["size"])
_NAMES = sorted(_UNITS, key=len, reverse=True)
_SIGNS = [name for name in _NAMES if len(name) < 4 and "".join(_UNITS[name]).isupper()]
_UNIT = re.compile(
    r"[ -]?(?:degrees? (?=celsius|fahrenheit))?(?:(?P<square>square |sq\.? )|(?P<cubic>cubic ))?"
    rf"(?P<name>{'|'.join(map(re.escape, _NAMES))})(?:\^?(?P<power>[23]))?(?![a-z\d^])"
)
_NUMBER = re.compile(
    r"(?<![a-z\d.:/])(?<![a-z]-)(?P<sign>(?<![\d%])-(?!\d+-\B)|minus |negative )?"
    rf"(?:(?P<money>{'|'.join(map(re.escape, _SIGNS))})\.? ?(?P<debt>-)?)?"
    r"(?:(?P<whole>\d{1,9})[ -](?=\d/\d))?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?P<mark>[,.' ])(?:\d\d,){0,3}\d{3}(?:(?P=mark)\d{3}){0,8})"
    r"(?!\d)(?!(?P=mark)(?<=[.,])\d)|(?P<plain>\d{1,30}|(?=\.\d)))(?:[.,](?P<part>\d{1,30}))?"
    r"(?:(?:e| ?[x×] ?10\^)(?P<power>[-+]?\d{1,2})|/(?P<over>[1-9]\d{0,9}))?(?!\d|[.:/]\d)"
    rf"(?: ?(?P<scale>{_SCALE}|[万亿]|(?:k|bn)\b|(?(money)[mb]\b|(?!))))?"
)
_ASKED_UNIT = re.compile(rf"\b(?:in|how many|unit:) {_UNIT.pattern}")
_ASKS_ROUNDING = any_case(r"\b(?:decimal|nearest|round(?:ed)? (?:to|off|the|your))\b")
_FOUR_FIGURES = Context(prec=4, rounding=ROUND_HALF_UP)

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


class Grade(Enum):
    RIGHT = "right"
    WRONG = "wrong"
    UNCLEAR = "unclear"

    @classmethod
    def of(cls, is_right: object, may_be_right: object = False) -> "Grade":
        return cls.RIGHT if is_right else cls.UNCLEAR if may_be_right else cls.WRONG


class Quantity(NamedTuple):
    value: Fraction
    others: tuple[Fraction, ...]
    """What it may also mean: 1234 for "1.234", or 5 for "5 million"."""
    step: Fraction
    """The size of its last digit. A fraction has none."""
    scale: str
    unit: UnitSizes
    start: int
    end: int

    def compared(self, key: "Quantity", question: str) -> Grade:
        """By value. A bare number is in the unit that the question asks for, or in the other's."""
        asked = _unit(_ASKED_UNIT.search(question := question.casefold()))
        mine, theirs = self.unit or asked, key.unit or asked
        ratios = [mine[dimension] / theirs[dimension] for dimension in mine.keys() & theirs]
        if self.unit and key.unit and not ratios:
            return Grade.WRONG
        # Where one is bare, 10% is 0.1, and 50 cents may be 50 or 0.5.
        bare = [] if self.unit and key.unit else [(self.unit, 1), (key.unit, -1)]
        shares = [unit["share"] ** power for unit, power in bare if "share" in unit]
        likely = ratios or [Fraction(1), *shares]
        if len(self.scale) > 2 and self.scale in question and not key.scale:  # "In millions".
            likely.append(Fraction(1, _SCALES[self.scale]))
        values = [self.value * ratio for ratio in likely]
        others = [each * ratio for each in self.others for ratio in likely]
        for unit, power in bare:
            sizes = (unit[d] / other[d] for other in _UNITS.values() for d in other.keys() & unit)
            others += [self.value * size**power for size in sizes]
        step = key.step or self.step * (self.step < Fraction(1, 10))
        is_exact = "".join(self.unit | key.unit).isupper() or "how many" in question
        rounds = not is_exact and any(-step <= 2 * (each - key.value) < step for each in values)
        is_rounded = rounds and key.step < 1 and _ASKS_ROUNDING.search(question)
        is_right = is_rounded or any(_same(each, key.value) for each in values)
        return Grade.of(is_right, rounds or key.value in others or {*values} & {*key.others})


def _same(a: Fraction, b: Fraction) -> bool:
    """Exactly to the hundredth, as amounts must be; beyond that, to four significant figures."""
    if 1 in (a.denominator, b.denominator) or abs(a - b) > Fraction(1, 200):
        return a == b
    return len({_FOUR_FIGURES.divide(Decimal(x.numerator), x.denominator) for x in (a, b)}) == 1


class Moment(NamedTuple):
    value: list[dict[str, int]]
    """Each way to read a date or a time, as the fields that it gives: 09/02/2018 has two."""
    start: int
    end: int

    def compared(self, key: "Moment", question: str) -> Grade:
        """Two ambiguous dates are the same only if they are written in the same order."""
        pairs = zip(self.value, key.value, strict=False)
        same = all(m | k == k | m and k.keys() - m.keys() <= {"century"} for m, k in pairs)
        may_be = any(m | k == k | m for m in self.value for k in key.value)
        return Grade.of(same and len(self.value) == len(key.value), may_be)


def with_digits(text: str) -> str:
    """`text` in lower case, with spelled numbers, fractions and clock times as digits."""
    text = _PRONOUN.sub(lambda found: found[0].replace("one", "item"), text.casefold())
    text = _SPELLED.sub(lambda found: str(_spelled(found[0])), text)
    text = re.sub(r"(?<=\d)(?: point |点(?=\d+[^分\d]|\d$))(?=\d)", ".", text)
    text = re.sub(r"\b(?:a )?quarter (?=past|to)", "15 ", text).replace("half past", "30 past")
    text = re.sub(r"\b(\d\d?) (?:minutes? )?(past|to) (\d\d?)\b", _clock, text)
    text = re.sub(r"\b(\d\d?) o'clock", r"\1:00", text)
    text = re.sub(r"\b(\d{1,9}) and (?:a|1) half\b", r"\1.5", text)
    return re.sub(
        rf"\b(a|\d)[ -]({'|'.join(_PARTS)})s?\b|^half\b",
        lambda found: f"{(found[1] or 'a').replace('a', '1')}/{_PARTS[found[2] or 'half']}",
        text,
    )


def _clock(found: re.Match[str]) -> str:
    minutes, hour = int(found[1]), int(found[3])
    if found[2] == "past":
        return f"{hour}:{minutes:02}"
    is_range = minutes <= hour and "minute" not in found[0]  # "4 to 8".
    return found[0] if is_range else f"{hour - 1 or 12}:{60 - minutes:02}"


def _spelled(phrase: str) -> int:
    total = group = last = 0
    for word in re.findall(r"[a-z]+|\S", phrase):
        if word in _VALUES:
            # Chinese digits in a row are positional, as in a year.
            last = (last if word.isascii() else last * 10) + _VALUES[word]
        elif word in _SCALES and _SCALES[word] >= (1000 if word.isascii() else 10_000):
            total, group, last = total + ((group + last) or 1) * _SCALES[word], 0, 0
        elif word in _SCALES:
            group, last = group + (last or 1) * _SCALES[word], 0
    return total + group + last


def quantities(text: str) -> list[Quantity]:
    """The numbers in text that `with_digits` has prepared. Parts of codes and times are none."""
    return [_quantity(number) for number in _NUMBER.finditer(text)]


def _quantity(number: re.Match[str]) -> Quantity:
    whole, part = re.sub(r"\D", "", number["grouped"] or number["plain"]), number["part"] or ""
    other = Fraction(1)
    if not part and re.fullmatch(r"\d+[.,]\d{3}", number["grouped"] or ""):
        # One mark before three digits is read as English writes it, but may be the other kind.
        other = Fraction(1000) if number["mark"] == "." else Fraction(1, 1000)
        whole, part = (whole[:-3], whole[-3:]) if number["mark"] == "." else (whole, "")
    scale = _SCALES.get(number["scale"], 1)
    step = Fraction(10) ** (int(number["power"] or 0) - len(part)) * scale
    value = int(whole + part) * step / int(number["over"] or 1) + int(number["whole"] or 0)
    value *= -1 if number["sign"] or number["debt"] else 1
    others, step = (value * other, value / scale), Fraction(0) if number["over"] else step
    named = _UNIT.match(number.string, number.end())
    unit, end = _unit(named) or _UNITS.get(number["money"], {}), (named or number).end()
    return Quantity(value, others, step, number["scale"] or "", unit, number.start(), end)


def _unit(found: re.Match[str] | None) -> UnitSizes:
    if not found:
        return {}
    power = 2 if found["square"] else 3 if found["cubic"] else int(found["power"] or 1)
    return {name + "^" * (power - 1): size**power for name, size in _UNITS[found["name"]].items()}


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
