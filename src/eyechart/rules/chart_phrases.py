"""How replies put each kind of answer on the eye chart. A question is in lower case."""

import re
from collections.abc import Callable, Iterator

from eyechart.rules import prose
from eyechart.rules.quantities import with_digits

_COLOUR = "red|green|blue|yellow"
_SHAPE = "circle|square|triangle|star"
# A few words of one clause, none of which denies or turns to something else.
_THEN = r"(?: (?!(?:not|never|no|and|but|while|so|than|or|of)\b)[a-z]+\b(?!')){0,5}?"
_IS = r"(?:is|are|looks|appears|seems|leans|lies|sits|be)"


class Phrases:
    word = _COLOUR
    """Matches any answer."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.subject = asked[0] if (asked := re.search(_SHAPE, question)) else ""

    def tidy(self, text: str) -> str:
        """`text` with each answer in the spelling that `word` matches."""
        text = re.sub(r"\bgold(?:en)?\b", "yellow", text.casefold().replace("bluish", "blue"))
        return re.sub(r"\b(red|green|blue|yellow)d?ish\b", r"\1", text)

    def alone(self, text: str) -> set[str]:
        """The answer, if `text` is nothing else."""
        before = "(?:(?:probably|likely|about|roughly|approximately) )?(?:(?:an?|the|number) )?"
        frame = rf"\W*{before}({self.word})(?: corner| circles?| bar| side)?\W*"
        return {found[1]} if (found := re.fullmatch(frame, text)) else set()

    def named(self, sentence: str) -> set[str]:
        return set(re.findall(rf"\b(?:{self.word})\b", prose.asserted(sentence)))

    def claimed(self, sentence: str) -> set[str]:
        """What `sentence` gives as the answer to this very question."""
        word = f"(?:{self.word})"
        offers_two = re.search(rf"\b{word},? n?or (?:\w+ ){{0,2}}{word}\b(?!.*\bbut\b)", sentence)
        return set() if offers_two else set(self.claims(sentence))

    def claims(self, sentence: str) -> Iterator[str]:
        ways = (
            rf"\b(?:{self.subject}|it|colou?r)(?:,[^,]{{1,60}},)? {_IS}{_THEN} "
            rf"({self.word})\b(?! (?:{_SHAPE}))",
            rf"\b({self.word}) (?:{self.subject}|tint|cast|hue|tinge)\b",
        )
        return _last(ways, sentence)

    def gives_up(self, text: str) -> bool:
        """Whether a word that is merely mentioned should not pass for a guess."""
        cannot = r"(?:n't|not|unable to) (?:\w+ )?(?:see|find|view|locate|identify)\b|too small"
        return bool(re.search(rf"(?:{cannot})(?!.*\bbut\b)", text, re.IGNORECASE))


def _last(patterns: tuple[str, ...], sentence: str) -> Iterator[str]:
    """The last match of the first pattern that has any."""
    matches = (re.findall(pattern, sentence) for pattern in patterns)
    return iter(next(filter(None, matches), [])[-1:])


class Side(Phrases):
    word = r"left|right(?! (?:away|now|above|below|under|on|next)\b)"

    def claims(self, sentence: str) -> Iterator[str]:
        """ "The square is to the right of the circle" says that the circle is to the left."""
        placed = rf"\b(circle|square|it)(?:'s cent\w+)? {_IS}{_THEN} (left|right)\b"
        for subject, side in re.findall(placed, sentence):
            turned = subject not in (self.subject, "it")
            yield {"left": "right", "right": "left"}[side] if turned else side


class Count(Phrases):
    word = r"\d+"

    def tidy(self, text: str) -> str:
        return re.sub(r"\bfrom \d+ to \d+", "", with_digits(text).casefold())

    def named(self, sentence: str) -> set[str]:
        places = r"\b(?:row|column|image|picture|flag)s? #?\d+:? ?\d*|\d+ (?:\w+ )?(?:stripe|row)"
        return super().named(re.sub(places, "", sentence))

    def claims(self, sentence: str) -> Iterator[str]:
        whole = r"(?! ?[\d×x+*]| (?:\w+ )?(?:rows?|columns?|in|on|per)\b)"
        ways = (
            r"\b(\d+)(?: \w+){0,2} (?:in total|total|in all|altogether)\b",
            rf"\b(?:total|giving|gives|estimate){_THEN}:? (?:[\d +×x*-]+= )?(\d+){whole}",
            r"= (\d+)(?: circles)?\W*$",
            rf"\b(?:there (?:are|is)|count|counted|see){_THEN} (\d+){whole}",
            r"\b(?:shows|contains) (\d+) circles\b(?! in| per)",
        )
        return _last(ways, sentence)


class KeyNumber(Count):
    def claims(self, sentence: str) -> Iterator[str]:
        ways = (rf"\b(?:number|labell?ed|matches entry)(?: {_IS})?:? (\d+)\b",)
        return _last(ways, prose.asserted(sentence))


class Pair(Phrases):
    """One of two things, by its colour."""

    thing = rf"\b({_COLOUR})(?: (?:circle|disc|disk|bar|one))?"
    wins: str
    loses: str

    def claims(self, sentence: str) -> Iterator[str]:
        offered = set(re.findall(_COLOUR, self.question))
        yield from re.findall(rf"{self.thing}{_THEN} (?:{self.wins})\b", sentence)[:1]
        named = rf"\b(?:{self.wins})(?: bar| circle| one)? {_IS} (?:the )?({_COLOUR})\b"
        yield from re.findall(named, sentence)
        lost = rf"{self.thing}{_THEN} (?:{self.loses}|not (?:{self.wins}))\b"
        for loser in re.findall(lost, sentence)[:1]:
            yield from offered - {loser}


class InFront(Pair):
    wins = r"in front|on top|overlaps|overlapping|covers|covering|occludes|occluding"
    loses = r"behind|under|underneath|beneath|covered|hidden|overlapped|occluded|in the back"


class Longer(Pair):
    wins, loses = "longer|longest", "shorter|shortest"


class Corner(Phrases):
    word = "(?:top|bottom) (?:left|right)"

    def tidy(self, text: str) -> str:
        text = text.casefold().replace("upper", "top").replace("lower", "bottom")
        text = re.sub(r"\b(top|bottom)[-_ ]?(left|right)\b", r"\1 \2", text)
        return re.sub(r"(?<!top )(?<!bottom )\b(left|right)[- ](top|bottom)\b", r"\2 \1", text)

    def claims(self, sentence: str) -> Iterator[str]:
        near = "(?:nearest|closest|nearer|closer)"
        ways = (
            rf"(?<!not )\b{near}{_THEN} ({self.word})\b",
            rf"\b({self.word})(?: corner)? {_IS}{_THEN} {near}\b",
        )
        return _last(ways, sentence)


class ShapeName(Phrases):
    word = rf"(?:{_SHAPE})(?! (?:image|picture|canvas))"

    def tidy(self, text: str) -> str:
        text = text.casefold()
        named = re.search(rf"\b{self.word}", text)
        return text if named else re.sub(r"\b(?:dot|dis[ck]|circular)\b", "circle", text)

    def claims(self, sentence: str) -> Iterator[str]:
        return _last((rf"\b(?:{_IS}|it's){_THEN} ({self.word})\b",), sentence)


class Presence(Phrases):
    word = r"yes|no(?! (?!the\b|there\b|i\b|or\b|yes\b)\w)"

    def claims(self, sentence: str) -> Iterator[str]:
        if said := re.match(rf"\W*({self.word})\b(?!\W+(?:or )?(?:yes|no)\W*$)", sentence):
            yield said[1]
        elif prose.DOUBT.search(sentence) or re.search(r"\b(?:possible|no way to)\b", sentence):
            return
        elif re.search(rf"\b{self.subject}s?\b", sentence):
            if re.search(r"\b(?:no(?! doubt)|not|none|absent|without|lacks)\b|n't\b", sentence):
                yield "no"
            elif re.search(r"\b(?:there (?:is|are)|there's|see|contains|present)\b", sentence):
                yield "yes"


class Letters(Phrases):
    word = "[A-Z]{3}"

    def tidy(self, text: str) -> str:
        text = re.sub(r"\b(?:[Uu]sing|[Bb]y|[Ww]ith|[Mm]y) OCR\b", "", text)
        if re.fullmatch(r"\W*(?:[a-zA-Z0][\W_]{0,4}){3}", text):
            return re.sub(r"[\W_]", "", text).upper().replace("0", "O")
        spelled = r"""(?<![\w'])(?:["']?\b[A-Z]\b["']?(?:[ ,\n-]{1,3}(?:and )?|\b)){3,9}"""
        text = re.sub(spelled, lambda run: f"{re.sub('[^A-Z]', '', run[0])} ", text)
        quoted = r"""["'][a-z]{3}(?=[.,]?["'])|(?<=letters are )[a-z]{3}(?=\W*$)"""
        return re.sub(quoted, lambda found: found[0].upper(), text)

    def named(self, sentence: str) -> set[str]:
        undenied = re.sub(rf"\b(?:not|than) \W?{self.word}", "", sentence)  # NOR is no denial.
        return set(re.findall(rf"\b{self.word}\b", undenied))

    def claims(self, sentence: str) -> Iterator[str]:
        return _last(
            (rf"""\b(?:letters are|they read|reads|says):? ["']?({self.word})\b""",), sentence
        )


PHRASES: dict[str, Callable[[str], Phrases]] = {
    "relation": Side,
    "count": Count,
    "colour": Phrases,
    "occlusion": InFront,
    "quadrant": Corner,
    "bars": Longer,
    "shape": ShapeName,
    "key": KeyNumber,
    "letters": Letters,
    "presence": Presence,
    "search": Phrases,
}
