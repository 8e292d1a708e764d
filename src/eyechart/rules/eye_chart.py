"""Reading a reply to one of the eye chart's questions. The reader never sees the right answer.

A guess counts, however doubtful, since the curve allows for guessing. Two answers are none.
"""

import re
from collections.abc import Iterable

from eyechart.rules import stance
from eyechart.rules.text import TAIL, any_case, plain, readable_sentences
from eyechart.rules.words import with_digits

_ITEM_NUMBER = re.compile(r"(?<=\n)\d+[.)] (?=\S)|^1[.)] (?=[^\n]*\n+2[.)] )")
_BOLD = re.compile(r"\*\*([^*\n:]{1,40})\*\*(?! ?[:=(–—-])")
_LEAD = re.compile(r"[^(–—:;]{1,20}(?=[(–—;])")
_HEDGED_LEAD = re.compile(r"[^,]{1,20}(?=, (?:(?:al)?though|but|i|since|because)\b)")
# What a guess or a conclusion follows.
_SETTLING = any_case(
    r"(?:\bif I (?:had to|have to|must) (?:pick|guess|choose),|\bI(?:'d| would) (?:say|guess)"
    r"|\bthat makes|, so)"
    r"(?= ([^,.;!?\n]{1,20})(?:[.!]?$|, (?:since|because|as)\b))"
)
_SHORT = 25
# After this, a word that is merely mentioned doesn't pass for a guess.
_GIVES_UP = any_case(
    r"(?:(?:n't|not|unable to) (?:\w+ )?(?:see|find|view|locate|identify)\b|too small)(?!.*\bbut\b)"
)

_COLOUR = "red|green|blue|yellow"
_SHAPE = "circle|square|triangle|star"
# A few words of one clause, none of which denies or turns to something else.
_THEN = r"(?: (?!(?:not|never|no|and|but|while|so|than|or|of)\b)[a-z]+\b(?!')){0,5}?"
_IS = r"(?:is|are|looks|appears|seems|leans|lies|sits|be)"
_BY_FAMILY: dict[str, type["_Phrases"]] = {}


def read_answer(family: str, question: str, response: str) -> str | None:
    """The final answer in `response`, which is already free of reasoning."""
    phrases, response = _BY_FAMILY.get(family, _Phrases)(question.casefold()), response[-TAIL:]
    retracted = [found.end() for found in stance.CHANGE_OF_MIND.finditer(response)]
    for text in (response[retracted[-1] :], response) if retracted else (response,):
        if said := _said(phrases, text):
            withdrawn = text is response and stance.WITHDRAWAL.search(response, 1)
            return said.pop() if len(said) == 1 and not withdrawn else None
    return None


def _said(phrases: "_Phrases", response: str) -> set[str]:
    """By the first rule that finds any: announced, standing alone, in bold, claimed, mentioned."""
    text = phrases.tidy(_ITEM_NUMBER.sub("", plain(response)))
    line = next((statement.line for statement in stance.statements(text)), "")
    if announced := phrases.claimed(line) or phrases.named(line):
        return announced
    sentences = readable_sentences(text)
    alone = [phrases.alone(sentence) for sentence in sentences]
    if all(alone):  # Options on a line each are a list, and no answer.
        return set().union(*alone)
    lead = _LEAD.match(text)
    if outermost := alone[-1] or alone[0] or (lead and phrases.alone(lead[0])):
        return outermost
    bold = set().union(*(phrases.alone(phrases.tidy(each)) for each in _BOLD.findall(response)))
    if len(bold) == 1:
        return bold
    for sentence in reversed(sentences):
        settled = map(phrases.alone, reversed(_SETTLING.findall(sentence)))
        if claimed := next(filter(None, settled), phrases.claimed(stance.unconditional(sentence))):
            return claimed
    if (lead := _HEDGED_LEAD.match(text)) and (leading := phrases.alone(lead[0])):
        return leading
    if len(text.split()) > _SHORT or _GIVES_UP.search(text):
        return set()
    return set().union(*map(phrases.named, sentences))


class _Phrases:
    """How replies give a colour. A family with another kind of answer overrides what differs."""

    word = _COLOUR
    """Matches any answer."""
    forms: tuple[str, ...] = (
        rf"\b(?:SUBJECT|it|colou?r)(?:,[^,]{{1,60}},)? {_IS}{_THEN} ({word})\b(?! (?:{_SHAPE}))",
        rf"\b({word}) (?:SUBJECT|tint|cast|hue|tinge)\b",
    )
    """The ways to claim an answer, the surest first. SUBJECT is the shape that was asked about."""

    def __init_subclass__(cls, family: str) -> None:
        _BY_FAMILY[family] = cls

    def __init__(self, question: str) -> None:
        self.subject = asked[0] if (asked := re.search(_SHAPE, question)) else ""
        self.colours = set(re.findall(_COLOUR, question))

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
        return set(re.findall(rf"\b(?:{self.word})\b", stance.asserted(sentence)))

    def claimed(self, sentence: str) -> set[str]:
        """What `sentence` gives as the answer to this very question."""
        word = f"(?:{self.word})"
        offers_two = re.search(rf"\b{word},? n?or (?:\w+ ){{0,2}}{word}\b(?!.*\bbut\b)", sentence)
        return set() if offers_two else set(self.claims(sentence))

    def claims(self, sentence: str) -> Iterable[str]:
        found = (re.findall(form.replace("SUBJECT", self.subject), sentence) for form in self.forms)
        return next(filter(None, found), [])[-1:]


class _Side(_Phrases, family="relation"):
    word = r"left|right(?! (?:away|now|above|below|under|on|next)\b)"

    def claims(self, sentence: str) -> Iterable[str]:
        """A square that is to the right of the circle puts the circle to the left."""
        placed = rf"\b(circle|square|it)(?:'s cent\w+)? {_IS}{_THEN} (left|right)\b"
        for subject, side in re.findall(placed, sentence):
            turned = subject not in (self.subject, "it")
            yield {"left": "right", "right": "left"}[side] if turned else side


class _Count(_Phrases, family="count"):
    word = r"\d+"
    whole = r"(?! ?[\d×x+*]| (?:\w+ )?(?:rows?|columns?|in|on|per)\b)"
    forms: tuple[str, ...] = (
        r"\b(\d+)(?: \w+){0,2} (?:in total|total|in all|altogether)\b",
        rf"\b(?:total|giving|gives|estimate){_THEN}:? (?:[\d +×x*-]+= )?(\d+){whole}",
        r"= (\d+)(?: circles)?\W*$",
        rf"\b(?:there (?:are|is)|count|counted|see){_THEN} (\d+){whole}",
        r"\b(?:shows|contains) (\d+) circles\b(?! in| per)",
    )

    def tidy(self, text: str) -> str:
        return re.sub(r"\bfrom \d+ to \d+", "", with_digits(text).casefold())

    def named(self, sentence: str) -> set[str]:
        places = r"\b(?:row|column|image|picture|flag)s? #?\d+:? ?\d*|\d+ (?:\w+ )?(?:stripe|row)"
        return super().named(re.sub(places, "", sentence))


class _KeyNumber(_Count, family="key"):
    forms = (rf"\b(?:number|labell?ed|matches entry)(?: {_IS})?:? (\d+)\b",)

    def claims(self, sentence: str) -> Iterable[str]:
        return super().claims(stance.asserted(sentence))


class _InFront(_Phrases, family="occlusion"):
    """One of two things, by its colour."""

    wins = r"in front|on top|overlaps|overlapping|covers|covering|occludes|occluding"
    loses = r"behind|under|underneath|beneath|covered|hidden|overlapped|occluded|in the back"

    def claims(self, sentence: str) -> Iterable[str]:
        thing = rf"\b({_COLOUR})(?: (?:circle|disc|disk|bar|one))?{_THEN}"
        yield from re.findall(rf"{thing} (?:{self.wins})\b", sentence)[:1]
        named = rf"\b(?:{self.wins})(?: bar| circle| one)? {_IS} (?:the )?({_COLOUR})\b"
        yield from re.findall(named, sentence)
        if loser := re.search(rf"{thing} (?:{self.loses}|not (?:{self.wins}))\b", sentence):
            yield from self.colours - {loser[1]}


class _Longer(_InFront, family="bars"):
    wins, loses = "longer|longest", "shorter|shortest"


class _Corner(_Phrases, family="quadrant"):
    word, near = "(?:top|bottom) (?:left|right)", "(?:nearest|closest|nearer|closer)"
    forms = (
        rf"(?<!not )\b{near}{_THEN} ({word})\b",
        rf"\b({word})(?: corner)? {_IS}{_THEN} {near}\b",
    )

    def tidy(self, text: str) -> str:
        text = text.casefold().replace("upper", "top").replace("lower", "bottom")
        text = re.sub(r"\b(top|bottom)[-_ ]?(left|right)\b", r"\1 \2", text)
        return re.sub(r"(?<!top )(?<!bottom )\b(left|right)[- ](top|bottom)\b", r"\2 \1", text)


class _ShapeName(_Phrases, family="shape"):
    word = rf"(?:{_SHAPE})(?! (?:image|picture|canvas))"
    forms = (rf"\b(?:{_IS}|it's){_THEN} ({word})\b",)

    def tidy(self, text: str) -> str:
        named = re.search(rf"\b{self.word}", text := text.casefold())
        return text if named else re.sub(r"\b(?:dot|dis[ck]|circular)\b", "circle", text)


class _Presence(_Phrases, family="presence"):
    word = r"yes|no(?! (?!the\b|there\b|i\b|or\b|yes\b)\w)"

    def claims(self, sentence: str) -> Iterable[str]:
        doubts = stance.DOUBT.search(sentence) or re.search(r"\b(?:possible|no way to)\b", sentence)
        if said := re.match(rf"\W*({self.word})\b(?!\W+(?:or )?(?:yes|no)\W*$)", sentence):
            yield said[1]
        elif not doubts and re.search(rf"\b{self.subject}s?\b", sentence):
            if re.search(r"\b(?:no(?! doubt)|not|none|absent|without|lacks)\b|n't\b", sentence):
                yield "no"
            elif re.search(r"\b(?:there (?:is|are)|there's|see|contains|present)\b", sentence):
                yield "yes"


class _Letters(_Phrases, family="letters"):
    word = "[A-Z]{3}"
    forms = (rf"""\b(?:letters are|they read|reads|says):? ["']?({word})\b""",)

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
