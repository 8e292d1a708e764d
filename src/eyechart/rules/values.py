"""Which of the numbers, dates or times in a sentence is its answer."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from eyechart.rules.quantities import Grade, Moment, Quantity, with_digits
from eyechart.rules.stance import undenied
from eyechart.rules.text import BOLD, any_case, unbolded
from eyechart.rules.words import COLOURS, FILLER, content, words

V = TypeVar("V", Quantity, Moment)

ASKING = {"how", "many", "much", "what", "which", "who", "when", "where", "find"}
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


@dataclass(frozen=True)
class _Value(Generic[V]):
    found: V
    before: str
    after: str

    @property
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
    question: str, key: V, noun: set[str], find: Callable[[str], list[V]], sentence: str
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
        lambda m: bool(_ASKS_YEAR.search(question)) == bool(_YEAR.search(text[: m.found.end])),
        lambda m: things and (m in results or (m in main and _counted(m.after) & things)),
        lambda m: m in results or asked - ASKING <= {*m.subject, "year"},
    )
    best = _preferred(
        live,
        lambda m: _ASKS_PLACE.search(question) or m in main,
        lambda m: m in results,
        lambda m: not (_counted(m.after) - asked) & COLOURS,
        lambda m: m.fits(_LINKED),
        lambda m: not m.fits(_INDIRECT),
        lambda m: asked & m.subject,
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
    grade = first.found.compared(key, question)
    may_be_key = any(m.found.compared(key, question) is not Grade.WRONG for m in live)
    return Grade.of(grade is Grade.RIGHT, may_be_key)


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
