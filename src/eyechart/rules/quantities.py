"""Numbers in text: digits, English and Chinese words, units and currencies."""

import csv
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import Enum
from fractions import Fraction
from importlib.resources import files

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
Unit = dict[str, Fraction]
"""Its size in each dimension that it may be of: "pound" and "$" have several."""
_UNITS: dict[str, Unit] = {}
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
_ASKS_ROUNDING = re.compile(r"\b(?:decimal|nearest|round(?:ed)? (?:to|off|the|your))\b", re.I)
_FOUR_FIGURES = Context(prec=4, rounding=ROUND_HALF_UP)


class Verdict(Enum):
    RIGHT = "right"
    WRONG = "wrong"
    UNCLEAR = "unclear"

    @classmethod
    def of(cls, is_right: object, may_be_right: object = False) -> "Verdict":
        return cls.RIGHT if is_right else cls.UNCLEAR if may_be_right else cls.WRONG


@dataclass(frozen=True)
class Quantity:
    value: Fraction
    others: tuple[Fraction, ...]
    """What it may also mean: 1234 for "1.234", or 5 for "5 million"."""
    step: Fraction
    """The size of its last digit. A fraction has none."""
    scale: str
    unit: Unit
    start: int
    end: int

    def compared(self, key: "Quantity", question: str) -> Verdict:
        """By value. A bare number is in the unit that the question asks for, or in the other's."""
        asked = _unit(_ASKED_UNIT.search(question := question.casefold()))
        mine, theirs = self.unit or asked, key.unit or asked
        ratios = [mine[dimension] / theirs[dimension] for dimension in mine.keys() & theirs]
        if self.unit and key.unit and not ratios:
            return Verdict.WRONG
        # Where one is bare, 10% is 0.1, and 50 cents may be 50 or 0.5.
        bare = [] if self.unit and key.unit else [(self.unit, 1), (key.unit, -1)]
        likely = ratios or [
            Fraction(1),
            *(u["share"] ** power for u, power in bare if "share" in u),
        ]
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
        return Verdict.of(
            is_rounded or any(_same(each, key.value) for each in values),
            rounds or key.value in others or {*values} & {*key.others},
        )


def _same(a: Fraction, b: Fraction) -> bool:
    """Exactly to the hundredth, as amounts must be; beyond that, to four significant figures."""
    if 1 in (a.denominator, b.denominator) or abs(a - b) > Fraction(1, 200):
        return a == b
    return len({_FOUR_FIGURES.divide(Decimal(x.numerator), x.denominator) for x in (a, b)}) == 1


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
    # "4 to 8" is more likely a range.
    if minutes > hour or "minute" in found[0]:
        return f"{hour - 1 or 12}:{60 - minutes:02}"
    return found[0]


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
    unit = _UNIT.match(number.string, number.end())
    return Quantity(
        value,
        (value * other, value / scale),
        Fraction(0) if number["over"] else step,
        number["scale"] or "",
        _unit(unit) or _UNITS.get(number["money"], {}),
        number.start(),
        (unit or number).end(),
    )


def _unit(found: re.Match[str] | None) -> Unit:
    if not found:
        return {}
    power = 2 if found["square"] else 3 if found["cubic"] else int(found["power"] or 1)
    return {name + "^" * (power - 1): size**power for name, size in _UNITS[found["name"]].items()}
