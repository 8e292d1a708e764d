"""Whether one sentence gives a reference answer, for each kind of reference.

A comparison returns True, False for some other answer, or None if the sentence gives none.
"""

import re
from collections.abc import Callable
from functools import partial

from eyechart.answers import prose
from eyechart.answers.quantities import Quantity, asked_unit, quantities, with_digits
from eyechart.answers.words import content, find, stem, swaps_subject, words

Comparison = Callable[[str], bool | None]

_NEGATION = re.compile(r"\b(?:no|not|none|nothing|nobody|never|without)\b|n't\b|没|不|无", re.I)
_NONE = re.compile(r"\b(?:none|nothing|nobody|no(?= \w))\b|(?:\bnot|n't)(?: \w+){0,2} any\b|没有")
_INSTRUCTION = re.compile(r"(?<=[?.]) (?:please )?(?:answer|reply) (?:with )?yes or no\.?$", re.I)
_NO_LANDMARK = re.compile(
    r"(?i)^(?:which|where)\b(?!.*\b(?:relative|(?:left|right)(?: side)? of)\b).*\b(?:left|right)\?"
)
_TIME = re.compile(r"\b0?(\d\d?:\d\d(?::\d\d)?)(?: ?([ap])\.?m\b)?")
_BOUND = re.compile(
    r"\b(?:at (?:least|most)|up to|between|(?:over|under|above|below|nearly|almost|plus) \d)"
    r"|\band (?:\d+ more|another)\b"
    r"|\d ?(?:\+(?! ?\d)|ish\b|to \d|[-~] ?\d)|[<>≤≥]|至少|至多|最多|以上|以下|\d ?[到至] ?\d"
)
_PART_LABEL = re.compile(r"(?:^|(?<=[\s;,]))\(?[1-9a-d]\) ?(?=[^\s,;.])|^[1-9]\. ", re.MULTILINE)
_SEPARATOR = re.compile(r"[;、]|,(?!\d{3}\b)|\band\b|和")
_ORDERED = re.compile(
    r"\b(?:order|sequence|from \w+ to|respectively|sort|rank|first|as \()|顺序|依次"
)
_ANY_ORDER = re.compile(r"\b(?:which|list|all|name)\b|哪")
_COLOURS = "red orange yellow green blue purple pink brown black white grey"
_CHINESE_COLOURS = dict(zip("红橙黄绿蓝紫粉棕黑白灰", _COLOURS.split(), strict=True))
_HUE = {"color", "colored", "coloured", "hue", "shade", "tone", "because", "but", "while"}
# Words that exclude each other: naming two is not an answer.
_RIVALS = [
    frozenset(group.split())
    for group in (
        f"{_COLOURS} silver gold beige cyan magenta violet teal turquoise",
        "left right top bottom above below middle center front behind up down",
        "first second third fourth fifth last",
        "circle square triangle star rectangle oval diamond pentagon hexagon heart cross",
    )
]
_MORE = frozenset({"taller", "longer", "larger", "bigger", "wider", "higher", "closer", "more"})
_LESS = frozenset({"shorter", "smaller", "narrower", "farther", "further", "fewer", "less"})
_CONTRARIES = ((_MORE, _LESS), (_LESS, _MORE))


def comparison(question: str, reference: str) -> tuple[str, Comparison]:
    """The kind of answer that `reference` is, and how to compare a sentence with it."""
    digits = with_digits(reference).rstrip(".。")
    numbers = quantities(digits)
    parts = [part for part in _SEPARATOR.split(_PART_LABEL.sub(";", digits)) if words(part)]
    if digits in ("yes", "no"):
        return "yes or no", partial(_yes_or_no, question, digits == "yes")
    if time := _TIME.fullmatch(digits):
        return "time", partial(_time, time[1], time[2])
    if len(parts) > 1:
        return "list", partial(_list, question, digits, parts)
    if digits == "none":
        return comparison(question, "0")
    # A leading zero makes it a code, to be copied exactly.
    if len(numbers) == 1 and not numbers[0].start and not re.match(r"0\d", digits):
        rest = digits[numbers[0].end :]
        if not re.match(r"[a-z]|[^\w\s]", rest):
            return "number", partial(_number, question, numbers[0], set(content(rest)))
    return "text", partial(_text, question, reference)


def _yes_or_no(question: str, expected: bool, sentence: str) -> bool | None:
    if said := re.match(r"\W*(?:(yes|是的|对)|no|不是|不|否)\b(?! [a-z])", sentence, re.IGNORECASE):
        return bool(said[1]) == expected and not {"yes", "no"} <= set(words(sentence)[:3])
    # Otherwise only the question itself, restated or denied.
    question = _INSTRUCTION.sub("", question)
    restated = content(_NEGATION.sub(" ", sentence.replace("'t", " not")))
    asked = content(question)
    extra = set(restated) - set(asked) - {"any", "isn", "aren", "don", "doesn"}
    if not restated or extra or _NEGATION.search(question) or swaps_subject(question, sentence):
        return None
    if _NEGATION.search(sentence):
        return not expected
    return expected if set(content(re.split(r"[?？]", question)[0])) <= set(restated) else None


def _time(clock: str, half: str | None, sentence: str) -> bool | None:
    times = _TIME.findall(prose.asserted(with_digits(sentence)))
    if not times:
        return None
    return all(said == clock and (not half or said_half == half) for said, said_half in times)


def _number(question: str, expected: Quantity, noun: set[str], sentence: str) -> bool | None:
    asked = set(content(question)) | noun
    digits = with_digits(sentence)
    text = re.sub(r"\b(?:image|picture|figure) \d\b(?=,? [a-z])", "", prose.asserted(digits))
    said = [(number, _counted(text, number)) for number in quantities(text)]
    # "6 mugs, next to 2 plates": the number of what was asked about is the answer.
    best = max((len(counted & asked) for _, counted in said), default=0)
    if (none := _NONE.search(digits)) and not best:
        clause, *exception = re.split(
            r"[,;]? ?\b(?:but|except|only|besides)\b", digits[none.end() :]
        )
        clause = re.split(r"[,;]", clause)[0]
        absent = set(content(clause))
        # "There is no image" counts nothing.
        if (absent & asked and (absent <= asked or not said)) or (not absent and none[0] != "no"):
            return (
                expected.value == 0 and not said and not set(content(" ".join(exception))) & absent
            )
    if not said:
        return None
    said = [(number, counted) for number, counted in said if len(counted & asked) == best]
    return not _BOUND.search(text) and all(
        number.equals(expected, asked_unit(question))
        and not re.match(r"[a-z°^×√π]|-[a-z]", text[number.end :])
        and not ((noun or expected.unit) and not number.unit and counted and not counted & asked)
        and not (noun and counted and not counted & noun)
        and not _other_rival(counted, asked)
        for number, counted in said
    )


def _other_rival(said: set[str], asked: set[str]) -> bool:
    """ "3 blue dots" doesn't answer "how many red dots?"."""
    return any(rivals & asked and (rivals & said) - asked for rivals in _RIVALS)


def _counted(text: str, number: Quantity) -> set[str]:
    """The words that a number counts: "red dots" in "4 red dots and…"."""
    following = text[number.end : number.end + 40]
    phrase = re.split(r"[,;.(\d]|\b(?:and|in|on|at|is|are|of|next|with)\b", following)[0]
    return set(content(phrase)[:3])


def _list(question: str, reference: str, parts: list[str], sentence: str) -> bool | None:
    asked = question.casefold()
    any_order = _ANY_ORDER.search(asked) and not _ORDERED.search(asked) and "(" not in reference
    text = _PART_LABEL.sub(";", prose.asserted(with_digits(sentence)))
    numbers = [quantities(part) for part in parts]
    if all(len(found) == 1 for found in numbers) and not any(map(_words_of, parts)):
        expected = [found[0] for found in numbers]
        said = _in_question_order(question, text)
        if any_order:
            expected, said = (sorted(each, key=lambda q: q.value) for each in (expected, said))
        if not said:
            return None
        return len(said) == len(expected) and all(map(Quantity.equals, said, expected))
    wanted = [word for part in parts for word in _tokens(part)]
    ignored = (set(content(question)) | {"then"}) - set(wanted)
    given = [
        kept
        for part in _SEPARATOR.split(text)
        if (kept := [word for word in _tokens(part) if word not in ignored])
    ]
    if any_order and sorted(given) == sorted(map(_tokens, parts)):
        return True
    return [word for part in given for word in part] == wanted if given else None


def _words_of(part: str) -> list[str]:
    number = quantities(part)[0]
    return content(part[: number.start] + part[number.end :])


def _tokens(part: str) -> list[str]:
    """A list item's words. A lone "a" or "I" is an item, not filler."""
    return words(part) if len(words(part)) == 1 else content(part)


def _in_question_order(question: str, text: str) -> list[Quantity]:
    """The numbers in `text`; if each is labelled ("blue: 7, red: 4"), in the question's order."""
    asked = content(question)
    clauses = [
        clause for clause in re.split(rf"{_SEPARATOR.pattern}|\. ", text) if quantities(clause)
    ]
    labels = [{w for w in content(c) if w in asked and not w.isdigit()} for c in clauses]
    shared = set.intersection(*labels) if labels else set()
    places = [min(map(asked.index, label - shared), default=None) for label in labels]
    if None not in places:
        clauses = [c for _, c in sorted(zip(places, clauses, strict=True), key=lambda p: p[0] or 0)]
    return [number for clause in clauses for number in quantities(clause)]


def _text(question: str, reference: str, sentence: str) -> bool | None:
    asked = content(question)
    if _NEGATION.search(reference):
        given, wanted = (set(content(_NEGATION.sub(" ", text))) for text in (sentence, reference))
        return bool(_NEGATION.search(sentence)) and wanted <= given <= wanted | set(asked)
    if reference.isascii():
        sentence = re.sub(r"(.)色", lambda c: f" {_CHINESE_COLOURS.get(c[1], c[0])} ", sentence)
    phrase = words(reference)
    phrase = phrase[1:] if len(phrase) > 1 and phrase[0] in ("a", "an", "the") else phrase
    said = words(prose.asserted(re.sub(r"(?<=\w)\"? \([^()]{0,200}\)", "", sentence)))
    if not (starts := find(phrase, said)):
        if find(phrase, words(sentence)):  # Named, but only to be denied.
            return False
        rivals = next((group for group in _RIVALS if group & set(phrase)), None)
        others = (
            set(map(stem, said)) & rivals if rivals else set(content(" ".join(said))) - set(asked)
        )
        return False if others or set(said) & _alternatives(question, phrase) else None
    rest = said[: starts[0]] + said[starts[0] + len(phrase) :]
    rest = [word for word in content(" ".join(rest)) if word not in phrase]
    swapped = not _NO_LANDMARK.search(question) and swaps_subject(question, sentence)
    if set(rest) & _alternatives(question, phrase) or swapped:
        return False
    if rivals := next((group for group in _RIVALS if group >= set(phrase)), None):
        # "The child wears a yellow coat" colours something that was not asked about.
        following = said[starts[0] + len(phrase) :][:1]
        if rivals is _RIVALS[0] and set(content(" ".join(following))) - set(asked) - _HUE - rivals:
            return None
        # "The right bar is shorter" doesn't say that it is taller.
        contrary = next((less for more, less in _CONTRARIES if more & set(asked)), frozenset())
        predicate = re.search(rf"(?i)\b{phrase[-1]}(?: \w+)? (?:is|has)((?: \w+){{1,2}})", sentence)
        if predicate and set(words(predicate[1])) & contrary - set(asked):
            return False
        return not any(word in rivals and word not in asked for word in rest)
    # With no closed set of answers, any word beyond the question's may change the meaning.
    return set(rest) <= set(asked)


def _alternatives(question: str, phrase: list[str]) -> set[str]:
    """The other choices that a question offers: "window" in "the chair or the window?"."""
    choices = set()
    for left, right in re.findall(r"([^?.:]{1,200})\bor\b([^?.,]{1,80})", question):
        parts = left.split(",")
        # After a colon, the first part is a choice too.
        listed = parts if f":{left}" in question else parts[1:] or parts
        before = [content(part)[-1:] for part in listed]
        offered = {word for part in before for word in part} | set(content(right)[:1])
        if offered & set(phrase):
            choices |= offered
    return choices - set(phrase)
