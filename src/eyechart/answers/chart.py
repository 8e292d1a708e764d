"""Reading a reply to one of the eye chart's questions. The reader never sees the right answer.

A guess counts, however doubtful, since the curve allows for guessing. Two answers are none.
"""

import re
from collections.abc import Callable

from eyechart.answers import prose
from eyechart.answers.quantities import with_digits

_TAIL = 20_000
_COLOURS = "red|green|blue|yellow"
_SHAPES = "circle|square|triangle|star"
_DISC = rf"({_COLOURS})(?: (?:circle|disc|disk|one))?"
_VERB = r"(?: (?!not\b|and\b|but\b|while\b|so\b)[a-z]+){0,4}?"
_COVERS = r"(?:in front of|on top of|over|overlap(?:s|ping)|cover(?:s|ing)|occlud(?:es|ing))"
_HIDDEN = r"(?:behind|under|underneath|beneath|(?:covered|hidden|overlapped|occluded) by)"
_PART = r"(?: (?:a )?(?:\w+ )?(?:part|portion|edge) of)?"
_OPPOSITE = {"left": "right", "right": "left"}
_CONCLUDES = re.compile(
    rf"{prose.CONCLUSION.pattern}|{prose.RETRACTION.pattern}|\b(?:total|altogether|overall)\b|=",
    re.IGNORECASE,
)
_ITEM_NUMBER = re.compile(r"(?<=\n)\d+[.)] (?=\S)|^1[.)] (?=[^\n]*\n+2[.)] )")
_BARE = re.compile(r"\W*(?:(?:an?|the|number) )?(?:(?:top|bottom)[ -])?\w+\W*", re.IGNORECASE)
_SPELLED = re.compile(r"""(?<![\w'])(?:["']?\b[A-Z]\b["']?(?:[ ,-]{1,3}(?:and )?|\b)){3,9}""")


def read_answer(family: str, question: str, response: str) -> str | None:
    """The final answer in `response`, which is already free of reasoning."""
    text = _ITEM_NUMBER.sub("", prose.plain(response[-_TAIL:]))
    if statement := next(prose.statements(text), None):
        text = text[statement.start :]
    if family == "letters" and re.fullmatch(r"\W*(?:[a-zA-Z][\W_]{0,4}){3}", text):
        return re.sub(r"[\W_]", "", text).upper()
    said = []
    for sentence in prose.readable_sentences(text):
        *earlier, last = _CONCLUDES.split(sentence)
        concluded = _NAMED[family](question.casefold(), last) if earlier else set()
        if named := concluded or _NAMED[family](question.casefold(), sentence):
            said.append((named, bool(concluded), bool(_BARE.fullmatch(sentence))))
            retracts = prose.RETRACTION.search(sentence)
            said = said[-1:] if retracts else said
        elif prose.RETRACTION.search(sentence):
            said = []
    final = _final(said, announced=statement is not None)
    return next(iter(final)) if len(final) == 1 else None


def _final(said: list[tuple[set[str], bool, bool]], announced: bool) -> set[str]:
    """Each sentence has what it names, whether it concludes, and whether it is nothing else."""
    if not said:
        return set()
    if announced:
        return said[0][0]
    bare = [named for named, _, alone in said if alone]
    if bare and (said[0][2] or said[-1][2]):
        # Options on a line each are a list, and no answer.
        return set().union(*bare) if len(bare) == len(said) else said[-1 if said[-1][2] else 0][0]
    conclusions = [named for named, concludes, _ in said if concludes]
    return conclusions[-1] if conclusions else set().union(*(named for named, _, _ in said))


def _words(pattern: str, sentence: str) -> set[str]:
    return set(re.findall(rf"\b(?:{pattern})\b", prose.asserted(sentence.casefold())))


def _relation(question: str, sentence: str) -> set[str]:
    """ "The square is to the right of the circle" says that the circle is to the left."""
    subject, named = (re.search(rf"\b(?:{_SHAPES})\b", s) for s in (question, sentence.casefold()))
    sides = _words(
        r"(?:left|right)(?! (?:edge|half|corner|side of the (?:image|picture)))", sentence
    )
    turned = subject and named and subject[0] != named[0]
    if turned and not re.search(rf"(?i)\bof the (?:\w+ )?{named[0] if named else ''}", sentence):
        return {_OPPOSITE[side] for side in sides}
    return sides


def _number(question: str, sentence: str) -> set[str]:
    places = r"\b(?:row|column|image|picture|line|position|entry)s? #?\d+|\(\d+, ?\d+\)|\bthe 1\b"
    text = re.sub(places, "", with_digits(sentence).casefold())
    return _words(r"\d+", text)


def _colour(question: str, sentence: str) -> set[str]:
    """A colour that belongs to another shape is no answer."""
    asked = re.search(_SHAPES, question)
    others = "|".join(shape for shape in _SHAPES.split("|") if not asked or shape != asked[0])
    text = re.sub(r"\b(red|green|blu)(?:d?ish|eish)\b", r"\1", sentence.casefold())
    return _words(rf"(?:{_COLOURS})(?! (?:{others}))", re.sub(r"\bblu\b", "blue", text))


def _in_front(question: str, sentence: str) -> set[str]:
    text = re.sub(rf"\b{_DISC}{_VERB} {_COVERS}{_PART} the {_DISC}", r"\1", sentence.casefold())
    text = re.sub(rf"\b{_DISC}{_VERB} {_HIDDEN} the {_DISC}", r"\2", text)
    return _words(_COLOURS, re.sub(rf"\b{_DISC}{_VERB} (?:behind|in the back)\b", "", text))


def _corner(question: str, sentence: str) -> set[str]:
    text = sentence.casefold().replace("upper", "top").replace("lower", "bottom")
    text = re.sub(r"\b(top|bottom)[-_ ]?(left|right)\b", r"\1 \2", text)
    text = re.sub(r"(?<!top )(?<!bottom )\b(left|right)[- ](top|bottom)\b", r"\2 \1", text)
    return _words("(?:top|bottom) (?:left|right)", text)


def _longer(question: str, sentence: str) -> set[str]:
    offered = set(re.findall(_COLOURS, question))
    bar = rf"\b({_COLOURS})(?: bar| one)?{_VERB}"
    text = re.sub(rf"{bar} (?:thinner|thicker)\b", "", sentence.casefold())
    text = re.sub(rf"{bar} shorter\b", lambda said: " ".join(offered - {said[1]}), text)
    return _words(_COLOURS, text)


def _shape(question: str, sentence: str) -> set[str]:
    text = re.sub(r"\b(?:dot|dis[ck]|circular)\b", "circle", sentence.casefold())
    return _words(_SHAPES, text)


def _present(question: str, sentence: str) -> set[str]:
    text = sentence.casefold()
    if said := set(re.findall(r"\b(yes\b|no\b(?! (?!or\b|yes\b|there\b|i\b)\w))", text)):
        return said
    sought = re.search(_SHAPES, question)
    if not sought or prose.DOUBT.search(text) or not re.search(rf"\b{sought[0]}s?\b", text):
        return set()
    if sought[0] not in prose.asserted(text):
        return {"no"}
    return {"yes"} if re.search(r"\b(?:there (?:is|are)|there's|i (?:can )?see)\b", text) else set()


def _letters(question: str, sentence: str) -> set[str]:
    text = re.sub(r"\b(?:[Uu]sing|[Bb]y|[Ww]ith|[Mm]y) OCR\b", "", sentence)
    text = _SPELLED.sub(lambda run: f"{re.sub('[^A-Z]', '', run[0])} ", text)
    found = re.findall(r"""\b([A-Z]{3})\b|["']([A-Za-z]{3})[.,]?["']""", prose.asserted(text))
    return {(capitals or quoted).upper() for capitals, quoted in found}


_NAMED: dict[str, Callable[[str, str], set[str]]] = {
    "relation": _relation,
    "count": _number,
    "colour": _colour,
    "occlusion": _in_front,
    "quadrant": _corner,
    "bars": _longer,
    "shape": _shape,
    "key": _number,
    "letters": _letters,
    "presence": _present,
    "search": _colour,
}
"""The answers that one sentence gives."""
