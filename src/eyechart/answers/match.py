"""Scoring an open answer by rule. When in doubt it fails: a false pass is the worse error."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from eyechart.answers import prose
from eyechart.answers.letters import read_letter
from eyechart.answers.references import Comparison, comparison
from eyechart.answers.words import content, words

_PLACEHOLDER = re.compile(r"<\|image_\d+\|>")
_LETTER_REFERENCE = re.compile(r"\(?([A-Z])(?:\)|\.|$)(?: +\S.*)?")
_MORE_SYMBOLS = r"[+*/=^]|'(?!\w)|[.-]\d|[ ,;:()-]+\d+(?! ?[a-z]{2}|\d)| to [A-Z]\b"
_ALTERNATIVES = re.compile(r"\bor\b|\band/or\b|或|还是", re.IGNORECASE)
_TENTATIVE = re.compile(
    r"\b(?:at first|initially|first (?:thought|counted)|could|might|may|maybe|perhaps)\b"
    r"|\bpossibly\b|起初",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(
    r"\b(?:so|therefore|thus|hence|total|altogether|in all|making|gives)\b"
    r"|(?<![a-z])(?<![a-z]\d)=|所以|因此|一共|总共",
    re.I,
)
_TURN = re.compile(rf"{prose.CHANGE_OF_MIND.pattern}|{_CONCLUSION.pattern}", re.IGNORECASE)
_OBJECTION = re.compile(r"^\W*(?:no|but|however|it)\b", re.IGNORECASE)
_BACK_REFERENCE = re.compile(r"\W*(?:it|that|they|there|no|but|however|or)\b", re.IGNORECASE)
# Only the end of a very long reply can hold its final answer.
_TAIL = 20_000
_UNSETTLED = "no single final answer"


@dataclass(frozen=True)
class Match:
    correct: bool
    answer: str
    """The part of the response that was taken as its final answer."""
    rule: str

    @property
    def is_unsettled(self) -> bool:
        return self.rule.endswith(_UNSETTLED)


def match_answer(question: str, reference: str, response: str) -> Match:
    """Compare the final answer in `response`, already free of reasoning, with `reference`."""
    question = prose.plain(_PLACEHOLDER.sub(" ", question))
    reference, text = (
        prose.plain(reference) or reference,
        prose.plain(response[-_TAIL:]) or response,
    )
    if text.casefold().rstrip(".。") == reference.casefold().rstrip(".。"):
        return Match(True, text, "same text")
    if lettered := _lettered(question, reference):
        letter, options = lettered
        reading = read_letter(response, options, question)
        if reading.letter and _adds_symbols(text, reading.letter, options):
            return Match(False, text[-prose.WINDOW :], "letter, with other symbols")
        return Match(reading.letter == letter, reading.letter or "", f"letter, {reading.rule}")

    kind, compare = comparison(question, reference)
    text = re.sub(r"\bNo\.(?=\d)", "#", text) if kind == "number" else text
    statement = next(prose.statements(text), None)
    if statement:
        text = text[statement.start :]
    sentences = prose.sentences(text)
    if kind == "list":  # Its items may be sentences or lines of their own.
        paragraphs = re.split(r"\n\s*\n", text)
        sentences = [re.sub(r"\n(?:[1-9]\. )?", "; ", paragraph) for paragraph in paragraphs]
    final = _final(question, reference, sentences, compare, announced=statement is not None)
    if final is None:
        return Match(False, text[-prose.WINDOW :], f"{kind}, {_UNSETTLED}")
    sentence, correct = final
    return Match(correct, sentence[: prose.WINDOW], kind)


def _lettered(question: str, reference: str) -> tuple[str, list[str]] | None:
    """The right letter and the options, if this is a lettered question."""
    options: list[str] = []
    rest = question
    for letter in ascii_uppercase:
        label = re.search(rf"(?:^|(?<=[\s?:;,]))(?:\({letter}\)|{letter}[.):、]) ?", rest)
        if not label:
            break
        options.append(rest[: label.start()])
        rest = rest[label.end() :]
    options = [option.strip().partition("\n")[0] for option in [*options[1:], rest]]
    named = _LETTER_REFERENCE.fullmatch(reference)
    if len(options) < 2:  # The options, or lettered objects, may be in the picture.
        if not named or len(words(reference)) > 1:
            return None
        noun = re.search(r"(?i)\bwhich (\w+)", question)  # "Which point…?" "Point C."
        return named[1], [f"{noun[1]} {letter}" if noun else "" for letter in ascii_uppercase]
    if named:
        return named[1], options
    same = [n for n, option in enumerate(options) if words(option) == words(reference)]
    return (ascii_uppercase[same[0]], options) if len(same) == 1 else None


def _adds_symbols(text: str, letter: str, options: list[str]) -> bool:
    """Whether a letter with no listed option is only part of the answer: "C, 1-A", "C+"."""
    if len(options) < len(ascii_uppercase):  # The question lists them.
        return False
    statement = next(prose.statements(text), None)
    answer = statement.line if statement else text[: prose.WINDOW].partition("\n")[0]
    return bool(re.match(rf"(?:\w+ )?\W*{letter}(?:{_MORE_SYMBOLS})", answer))


def _final(
    question: str, reference: str, sentences: list[str], compare: Comparison, announced: bool
) -> tuple[str, bool] | None:
    """The sentence that settles the answer, and whether it is right."""
    said: list[tuple[str, bool]] = []
    retracted = False
    for position, sentence in enumerate(sentences):
        # A reference such as "7-1=6" holds such a word itself.
        *earlier, clause = [sentence] if _TURN.search(reference) else _TURN.split(sentence)
        changes = bool(earlier and prose.CHANGE_OF_MIND.search(sentence))
        verdict = _verdict(clause, reference, compare) if earlier else None
        if verdict is not None and not (
            prose.DOUBT.search(sentence) or _offers_alternatives(sentence, reference)
        ):
            said = said if announced and said and not changes else [(sentence, verdict)]
        elif said and prose.WITHDRAWAL.search(sentence):
            said = []
        else:
            verdict = _verdict(sentence, reference, compare)
            if verdict is not None or (announced and position == 0 and len(sentences) == 1):
                said = [*([] if retracted else said), (sentence, bool(verdict))]
        # "Wait, I counted one twice" says what went wrong, and leaves the answer to follow.
        retracted = changes and (verdict is None or bool(re.search(r"\bI \w+ed\b", sentence)))
    said = [item for item in said[:-1] if not _TENTATIVE.search(item[0])] + said[-1:]
    if not said or len({verdict for _, verdict in said}) == 1:
        return said[-1] if said else None

    first, later = said[0], [sentence for sentence, verdict in said[1:] if verdict != said[0][1]]
    if announced and first[0] == sentences[0] and not any(map(_wavers, later)):
        return first
    if any(_BACK_REFERENCE.match(s) or _wavers(s) for s in later):
        # A later bare answer, or "it is…", may be a change of mind: only the last can stand.
        return said[-1] if _BACK_REFERENCE.match(said[-1][0]) and _denies(first[0]) else None
    if first[0] == sentences[0] and len(content(first[0])) <= len(content(reference)):
        return first
    # Otherwise the sentence that takes up the question's own words, if one stands out.
    asked = set(content(question))
    ranked = sorted(said, key=lambda item: -len(asked & set(content(item[0]))))
    top = len(asked & set(content(ranked[0][0])))
    rival = next(item for item in ranked if item[1] != ranked[0][1])
    return ranked[0] if top > len(asked & set(content(rival[0]))) else None


def _wavers(sentence: str) -> bool:
    """Whether a later sentence competes with the answer rather than explaining it."""
    cues = (prose.DOUBT, _TENTATIVE, _ALTERNATIVES, _OBJECTION, prose.CHANGE_OF_MIND)
    return len(content(sentence)) <= 1 or any(cue.search(sentence) for cue in cues)


def _denies(sentence: str) -> bool:
    return prose.asserted(sentence) != sentence


def _offers_alternatives(sentence: str, reference: str) -> bool:
    return bool(_ALTERNATIVES.search(prose.asserted(sentence))) and not _ALTERNATIVES.search(
        reference
    )


def _verdict(sentence: str, reference: str, compare: Comparison) -> bool | None:
    if prose.DOUBT.search(sentence):
        return False
    verdict = compare(sentence)
    if verdict and (_offers_alternatives(sentence, reference) or sentence.endswith("?")):
        return False
    return verdict
