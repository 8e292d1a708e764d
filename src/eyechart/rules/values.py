"""Numbers, dates and times: which one a sentence gives as its answer, and whether it is the key."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Context
from enum import Enum
from fractions import Fraction
from importlib.resources import files
from typing import Generic, NamedTuple, TypeVar

from dateutil.parser import parse, parserinfo

from eyechart.rules.stance import undenied
from eyechart.rules.text import BOLD, any_case, unbolded
from eyechart.rules.words import ASKING, COLOURS, FILLER, SCALE, SCALES, content, with_digits, words

V = TypeVar("V", "Quantity", "Moment")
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
    rf"(?: ?(?P<scale>{SCALE}|[万亿]|(?:k|bn)\b|(?(money)[mb]\b|(?!))))?"
)
_ASKED_UNIT = re.compile(rf"\b(?:in|how many|unit:) {_UNIT.pattern}")
ASKS_ROUNDING = any_case(r"\b(?:decimal|nearest|round(?:ed)? (?:to|off|the|your))\b")

_MONTH = rf"(?:{'|'.join(map('|'.join, parserinfo.MONTHS)).lower()})(?![a-z])\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?(?![\d:])(?: of(?= [a-z]))?"
_AND_YEAR = r"(?:,?[ /-]?\d{4}|[ /-]'?\d\d)(?![\d:])"
DATE = re.compile(
    r"(?<![\da-z./-])(?:(?:\d{4}|\d\d?)([/.-]|年)\d\d?(?:\1|月)(?:\d{4}|\d\d?)日?(?![./-]?\d)"
    rf"|{_DAY}[ /-]?{_MONTH}(?:{_AND_YEAR})?|{_MONTH}(?:[ /-]?{_DAY}(?:{_AND_YEAR})?|{_AND_YEAR}))"
)
TIME = re.compile(r"(?<![\d:.])\d\d?(?:(?:[:.]\d\d){0,2} ?[ap]\.?m\b|(?::\d\d){1,2}(?!:?\d))")
# A field that the text doesn't give differs between the two.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2, second=1))

_NONE = re.compile(
    r"\b(?:none|nothing|nobody|no item|\w*(?:not|n't) any(?=\W*$))\b|没有"
    r"|(\bno|\b\w*(?:not|n't)(?: \w+){0,3} any)(?= (?!other)[a-z])"
)
_TIMES = re.compile(r"\b(?:once(?! (?:we|you|i|the|again|more)\b)|(twice)|(thrice))\b")
# Each of these is matched with the text around one value, which is written "§".
_WORKING = re.compile(
    r"§(?: ?[a-z]+)?\)* ?(?:[+×÷*^=]|(?:/ ?|[-x] |times )\(*\W?\d|-[^=,]+=|plus|minus|divided)"
    r"|(?:[+×÷*/^√_]|[\d)%](?: [a-z]+)? [-x] |plus|divided by|\w\() ?\(*§|§ (?:decimal|signif)"
    r"|§ (?:x|times the) [a-z]"
    r"|\b(?:out of|of the|compared \w+|versus) §|\b(?:image|picture|figure) §[,:]? [a-z]|^ §[.)] \w"
)
_BOUND = re.compile(
    r"(?:\b(?:than|least|most|(?<!add )(?<!adds )up to|between|over|under|above|below|nearly|almost"
    r"|another|after|before|next to|beside|behind|near|(?:front|left|right) of)"
    r"(?: the| number| step)?|[<>≤≥]|至[少多]) ?§"
    r"|§(?:\+|ish\b|'s|.?以[上下]| (?:or|and) (?:more|less|fewer|above|below))"
)
_JOINED = re.compile(
    r"§(?: [a-z]+)?[ ,(]*(?:or|to|[-~到至或]|plus)(?: maybe| possibly| perhaps| number)? ?\W?\d"
    r"|§(?:,| and|, and)(?: number)? \W?\d+(?! ?(?!or|and)[a-z%\d]|[.,]\d)|\band \d+ more"
    r"|\d[a-z]* ?(?:or|to|[-~]) ?§|§(?: ?[√π\\]|(?:[a-fx-z]|st|[nr]d|th|-[a-z])\b|[,)] ?[a-z]\W*$)"
)
_ABOUT = "about|around|approximately|roughly|exactly|only|just"
_LINKED = re.compile(
    r"(?:\b(?:is|are|was|were|be|been|equals?|ha(?:s|ve|d)|gets?|gives|see|say|count|leaves|costs?)"
    r"|\b(?:an?|its)(?: \w+){1,2} of|'s|[=:≈是为有]|^\W*)"
    rf"(?: (?:{_ABOUT}|a|the|us|equal|to|in|at|on|number|likely|also|now|still))* ?[\"#~≈]?§"
)
_PRESENT = re.compile(r"(?:^(?: the)?|there \w+|ha(?:s|ve)) §")
_KNOWN = re.compile(r"\b(?:its|their|the|these|all) § \w{3,}s\b")  # "Its four sides".
RESULT = (
    r"(?:[\d)%π][ a-z]{0,9}[=≈]|\b(?:leav|giv|yield)(?:es|s|ing)|left with|total of|we get"
    rf"|(?:sums?|comes?|drops?|adds? up|down) to)(?: (?:{_ABOUT}|us|you|with))* ?"
)
"""What leads up to the result of a step."""
_DERIVED = re.compile(rf"{RESULT}§|§(?: \w+){{0,3}} (?:remain|left\b)")
_SUBSET = re.compile(r"(?:, and|but|which) (?:only §|§ (?:are|is|ha|w))|§ of (?:the[ms]|wh)")
_CIRCUMSTANCE = re.compile(r"\([^)]*§|(?:though|\bwhere)[^,]*§|\bat \w ?= ?§|, with §")
_INDIRECT = re.compile(r"\b(?:the|those|these|all|in|on|for|from|by|per|after) §")
_ASKS_COUNT = any_case(r"(?:how many|number of|unit:|\(\)|几|多少)((?: ?\w+){1,3})")
_ASKS_PLACE = any_case(r"\b(?:which|where|position|place|rank|floor)\b")
_ASKS_YEAR = any_case(r"\b(?:wh(?:ich|at)(?: \w+){0,2} (?:year|period|season)|when(?= [dwt]))\b")
_YEAR = re.compile(r"\b(?:in|for|of|year) (?:19|20)\d\d$")
_ASKS_CODE = any_case(r"\b(?:code|digits|(?:serial|plate|phone|card) number)\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINAL = re.compile(
    rf"(?<!\bat )\b(?:(\d+)(?:st|nd|rd|th)|(?:([2-9]0)[ -])?({_ORDINALS.replace(' ', '|')}))\b"
)
_ASIDE = re.compile(r"[,;] | \(|\b(?:because|since|which|when|with|while|but|as|out of)\b")


class Grade(Enum):
    RIGHT, WRONG, UNCLEAR = range(3)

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
            likely.append(Fraction(1, SCALES[self.scale]))
        values = [self.value * ratio for ratio in likely]
        others = [each * ratio for each in self.others for ratio in likely]
        for unit, power in bare:
            sizes = (unit[d] / other[d] for other in _UNITS.values() for d in other.keys() & unit)
            others += [self.value * size**power for size in sizes]
        step = key.step or self.step * (self.step < Fraction(1, 10))
        is_exact = "".join(self.unit | key.unit).isupper() or "how many" in question
        rounds = not is_exact and any(-step <= 2 * (each - key.value) < step for each in values)
        is_rounded = rounds and key.step < 1 and ASKS_ROUNDING.search(question)
        is_right = is_rounded or any(_same(each, key.value) for each in values)
        return Grade.of(is_right, rounds or key.value in others or {*values} & {*key.others})


def _same(a: Fraction, b: Fraction) -> bool:
    """Exactly to the hundredth, as amounts must be; beyond that, to four significant figures."""
    if 1 in (a.denominator, b.denominator) or abs(a - b) > Fraction(1, 200):
        return a == b
    return len({Context(4, ROUND_HALF_UP).divide(x.numerator, x.denominator) for x in (a, b)}) == 1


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


def quantities(text: str) -> Iterator[Quantity]:
    """The numbers in text that `with_digits` has prepared. Parts of codes and times are none."""
    for number in _NUMBER.finditer(text):
        whole = re.sub(r"\D", "", number["grouped"] or number["plain"])
        part, other = number["part"] or "", Fraction(1)
        if not part and re.fullmatch(r"\d+[.,]\d{3}", number["grouped"] or ""):
            # One mark before three digits is read as English writes it, but may be the other kind.
            other = Fraction(1000) if number["mark"] == "." else Fraction(1, 1000)
            whole, part = (whole[:-3], whole[-3:]) if number["mark"] == "." else (whole, "")
        scale = SCALES.get(number["scale"], 1)
        step = Fraction(10) ** (int(number["power"] or 0) - len(part)) * scale
        value = int(whole + part) * step / int(number["over"] or 1) + int(number["whole"] or 0)
        value *= -1 if number["sign"] or number["debt"] else 1
        others, step = (value * other, value / scale), Fraction(0) if number["over"] else step
        named = _UNIT.match(text, number.end())
        unit, end = _unit(named) or _UNITS.get(number["money"], {}), (named or number).end()
        yield Quantity(value, others, step, number["scale"] or "", unit, number.start(), end)


def _unit(found: re.Match[str] | None) -> UnitSizes:
    if not found:
        return {}
    power = 2 if found["square"] else 3 if found["cubic"] else int(found["power"] or 1)
    return {name + "^" * (power - 1): size**power for name, size in _UNITS[found["name"]].items()}


def moments(pattern: re.Pattern[str], question: str, text: str) -> Iterator[Moment]:
    """Those in lower-case `text`. The question may give the order, as in "DD/MM/YYYY"."""
    asked = re.search(r"(?i)(dd\Wmm)|mm\Wdd\Wy", question)
    for each in pattern.finditer(text):
        orders = [bool(asked[1])] if asked else [True] if each[0].count(".") == 2 else [True, False]
        readings = [_fields(each[0], day_first) for day_first in orders]
        if readings[0]:
            yield Moment(readings[: 1 + (readings[0] != readings[-1])], *each.span())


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


@dataclass(frozen=True)
class _Value(Generic[V]):
    found: V
    before: str
    after: str

    def subject(self) -> set[str]:
        return set(content(_ASIDE.split(self.before)[-1]))

    def fits(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(f" {self.before[-40:]}§{self.after[:40]}"))

    def repeats(self, other: "_Value[V]") -> bool:
        """Whether it is the same value, beside the same word."""
        before = {*words(self.before[-20:])[-1:]} & {*words(other.before[-20:])[-1:]}
        after = {*words(self.after[:20])[:1]} & {*words(other.after[:20])[:1]}
        return self.found.value == other.found.value and bool((before | after) - FILLER)


def grade_value(
    question: str, key: V, noun: set[str], find: Callable[[str], Iterator[V]], sentence: str
) -> Grade | None:
    """`noun` is what the key counts: "pieces" in "3 pieces"."""
    asked, text = set(content(question)) | noun, with_digits(unbolded(sentence))
    text = _as_numbers(question, asked, text) if isinstance(key, Quantity) else text
    given, said = (
        [_Value(found, each[: found.start], each[found.end :]) for found in find(each)]
        for each in (with_digits(question), undenied(text, question))
    )
    things = {*content(" ".join(_ASKS_COUNT.findall(question)))} | noun
    said = [m for m in said if not m.fits(_WORKING) and not _is_stray(m, given, asked, text)]
    if not things and words(text)[3:]:
        said = [m for m in said if not _describes(m, asked, sentence)]
    if not (exact := [m for m in said if not m.fits(_BOUND)]):
        return Grade.UNCLEAR if said else None
    bold = [each.value for each in find(with_digits(", ".join(BOLD.findall(sentence))))]
    main = [m for m in exact if m is exact[0] or not m.fits(_CIRCUMSTANCE)]
    last = max((m.found.start for m in main if m.fits(_LINKED)), default=0)
    subsets = [m for m in main if not things or asked.intersection(content(m.after))]
    subsets = [m for m in subsets if m.fits(_SUBSET)]
    results = [m for m in main if (m.fits(_DERIVED) or m in subsets) and m.found.start >= last]
    # These rule a value out. Those that follow only choose among the ones that are left.
    live = _preferred(
        exact,
        lambda m: m.found.value in bold,
        lambda m: not any(map(m.repeats, given)),
        lambda m: bool(_ASKS_YEAR.search(question)) == bool(_YEAR.search(text, 0, m.found.end)),
        lambda m: things and (m in results or (m in main and _counted(m.after) & things)),
        lambda m: m in results or asked - ASKING <= {*m.subject(), "year"},
    )
    best = _preferred(
        live,
        lambda m: _ASKS_PLACE.search(question) or m in main,
        lambda m: m in results,
        lambda m: not (_counted(m.after) - asked) & COLOURS,
        lambda m: m.fits(_LINKED),
        lambda m: not m.fits(_INDIRECT),
        lambda m: asked & m.subject(),
        lambda m: not _ASIDE.search(m.before, exact[0].found.end),
    )
    first, counted = best[0], _counted(best[0].after)
    is_one = not first.fits(_JOINED) and all(m.found.value == first.found.value for m in best)
    # "3 boxes" may not be "3 pieces", and "3 blue dots" doesn't say how many are red.
    is_other_thing = noun and counted and not counted & noun
    is_other_colour = asked & COLOURS and (counted - asked) & COLOURS
    has_exception = not first.found.value and re.search(r"\b(?:but|except|besides)\b", first.after)
    if not is_one or is_other_thing or is_other_colour or has_exception:
        return Grade.UNCLEAR
    may_be_key = any(m.found.compared(key, question) is not Grade.WRONG for m in live)
    return Grade.of(first.found.compared(key, question) is Grade.RIGHT, may_be_key)


def _preferred(found: list[_Value[V]], *tests: Callable[[_Value[V]], object]) -> list[_Value[V]]:
    for is_preferred in tests:
        found = list(filter(is_preferred, found)) or found
    return found


def _is_stray(mention: _Value[V], given: list[_Value[V]], asked: set[str], text: str) -> bool:
    """Whether it only repeats the question, or counts something in a sentence on another matter."""
    if mention.fits(_LINKED) and "=" not in mention.before[-2:]:
        return False
    is_echo = len(content(text)) > 2 and any(map(mention.repeats, given))
    counted = _counted(mention.after)
    is_on_topic = asked & {*content(text)} or re.search(rf"=|(?:{_ABOUT}) \d", text)
    is_known = mention.fits(_KNOWN) and not counted & asked
    return bool(is_echo or (counted and not is_on_topic) or is_known)


def _describes(mention: _Value[V], asked: set[str], sentence: str) -> bool:
    """Whether it counts what is in the picture, as in "a chart with three bars"."""
    found, counted = mention.found, _counted(mention.after)
    is_offered = mention.fits(_LINKED) and not mention.fits(_PRESENT)
    if is_offered or isinstance(found, Moment) or found.unit or not found.value:
        return False
    is_spelled = str(found.value) not in sentence
    return "year" not in counted and bool(counted & asked or (counted and is_spelled))


def _counted(after: str) -> set[str]:
    """The words that a number counts: "red dots" in "4 red dots and…"."""
    ends = r"[^\w -]|\d|\b(?:and|in|on|at|is|are|of|next|with|about|that|to|for|ha\w+)\b"
    return set(content(re.split(ends, after.removeprefix(" of the ")[:40])[0])[:3])


def _as_numbers(question: str, asked: set[str], text: str) -> str:
    """`text` with digits for "no mugs", "twice" and, if a place is asked for, "the ninth step"."""

    def zero(none: re.Match[str]) -> str:
        counted = _counted(text[none.end() :])  # "There is no image" counts nothing.
        return "0" if counted & asked or not (counted or none[1]) else none[0]

    def place(ordinal: re.Match[str]) -> str:
        following = content(ordinal.string[ordinal.end() :][:40])
        is_named = not following or (following[0] in asked | {"item"} and "last" not in following)
        return place_of(ordinal) if is_named and place_of(ordinal) not in given else ordinal[0]

    given = set(map(place_of, ORDINAL.finditer(question.casefold())))
    text = _TIMES.sub(lambda word: f"{1 + (word.lastindex or 0)} times", _NONE.sub(zero, text))
    text = re.sub(r"(?<![×x] )(?<![\w×.])10\^", "1e", text.replace("a single ", "1 "))
    text = re.sub(r"(?<=\d) (?=\d)", "", text) if _ASKS_CODE.search(question) else text
    return ORDINAL.sub(place, text) if _ASKS_PLACE.search(question) else text


def place_of(ordinal: re.Match[str]) -> str:
    return ordinal[1] or str(int(ordinal[2] or 0) + _ORDINALS.split().index(ordinal[3]) + 1)
