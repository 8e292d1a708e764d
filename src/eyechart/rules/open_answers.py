"""Marking an open answer by rule: right, wrong, or can't tell.

Each sentence may claim an answer (see `keys`). An announced claim stands, and otherwise the one
that most plainly answers the question. A reply is wrong only if it surely gives another answer.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_uppercase
from typing import NamedTuple

from eyechart.rules import stance
from eyechart.rules.keys import Grading, grading
from eyechart.rules.letters import read_letter
from eyechart.rules.text import TAIL, WINDOW, any_case, distinct, plain_answer, sentences, unbolded
from eyechart.rules.values import RESULT, Grade, quantities
from eyechart.rules.words import ASKING, content, with_digits, words

_PLACEHOLDER = re.compile(r"<\|image_\d+\|>")
_LETTER_REFERENCE = re.compile(r"\(?([A-Z])(?:\)|\.|$)(?: +\S.*)?")

# Where a sentence ends.
_ABBREVIATION = (
    r"\b(?:Mrs?|Ms|Dr|St|Prof|Fig|vs|approx|Rs|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)\. "
    r"|\b[A-Z]\w{0,20}\.? (?:[A-Z]\. ){1,4}(?!Th|I[tn]\b)"
)
_ITEM_NUMBER = re.compile(r"(?<=\n)\d\d?[.)] |^1[.)] (?=[^\n]*\n+2[.)] )")
_TWO_CLAUSES = re.compile(
    rf"({stance.BE}[^\n.]{{1,80}}?)(?:,? (?:and|while|whereas)|;) "
    rf"(?=(?:the|its?) [^\n,.]{{0,60}}{stance.BE})"
)
_LONGEST = 1000

# Weighing a claim.
_PREAMBLE = re.compile(
    r"(?i:^(?:based on|according to|looking at|from|since|because|as|if|after|when|given|among"
    r"|comparing|to|in|for|at|while))\b.*?, (?=(?:the[nr]?e?|it|we|you|this|an?)\b|[A-Z\x0e])"
)
_TURN = re.compile(
    r"[,;] (?:and )?(?:so|therefore|thus|hence|making|giving|which (?:make|give|suggest)s)\b"
    r"|所以|因此"
)
_RESULT = any_case(
    rf"{RESULT}\W?\d|= \S+(?: \w+)?\W*$|共|{stance.SETTLING.pattern}"
    r"|\b(?:in all|in total|altogether|remain\w*|final|my best)\b|^(?:total|sum|difference)\b"
)
_TENTATIVE = any_case(
    r"\b(?:at first|initially|first (?:thought|counted)|could|might|may(?= [a-z])|maybe|perhaps"
    r"|possibly)\b|^\W*or\b|起初"
)
_DECLINING = any_case(
    rf"(?!either)(?:{stance.DOUBT.pattern})|\bno way to"
    r"|^\W*(?:unknown|n/a|un(?:answer|read)able|illegible|no idea)\W*$"
)
_GIVENS = re.compile(r"\d(?:.* and .*|, )\d")
_LACKING = re.compile(r"(?:not|n't) (?:give|provide|specif|mention|show|visible|have enough)")
_HEDGE = any_case(r"\b(?:exact|precise|accurate|certain|definit)")
_SOUGHT = any_case(r"\bwhat(?:'s| is| was) the (\w+)|how many (\w+?)s?\b")
# What adds to a claim's weight, beside the share of the question's words that it takes up.
_ANNOUNCED, _CONCLUDED, _NAMED, _BOLD, _OUTERMOST = 9, 0.7, 0.6, 0.5, 0.25
_RELEVANT, _SURE = 0.3, 0.9
# By how much a claim must outweigh a later one that differs. The key is the hardest to pass over.
_LEADS = {Grade.UNCLEAR: 0.1, Grade.WRONG: 0.3, Grade.RIGHT: _SURE}


class Match(NamedTuple):
    mark: float
    """From 0 to 1."""
    answer: str
    """The part of the response that was taken as its final answer."""
    rule: str
    is_inferred: bool = False
    """Whether it was found in working, which proves nothing if the reply was cut off."""

    @property
    def correct(self) -> bool:
        return self.mark == 1


class _Claim(NamedTuple):
    weight: float
    sentence: str
    grade: Grade
    is_stated: bool
    is_result: bool


def final_answer(question: str, answers: Sequence[str], reply: str) -> Match | None:
    """Right by any accepted answer, and wrong only by all of them."""
    matches = [match_answer(question, answer, reply) for answer in answers]
    right = next((match for match in matches if match and match.correct), None)
    return right or (matches[0] if all(matches) else None)


def match_answer(question: str, reference: str, response: str) -> Match | None:
    """Compare the answer in `response`, which is free of reasoning. None if it can't be told."""
    question = unbolded(plain_answer(_PLACEHOLDER.sub(" ", question)))
    reference = unbolded(plain_answer(reference)) or reference
    text = plain_answer(response[-TAIL:]) or response
    statement = next(stance.statements(text), None)
    announced = text[statement.start :] if statement else ""
    if _is_same(text, reference) or _is_same(announced or text, reference):
        return Match(1, unbolded(announced or text), "same text")
    if lettered := _lettered(question, reference):
        reading = read_letter(response, lettered[1], question)
        is_inferred = not reading.rule.startswith(("stated", "own line"))
        letter, rule = reading.letter, f"letter, {reading.rule}"
        return Match(int(letter == lettered[0]), letter, rule, is_inferred) if letter else None

    kind, compare = grading(question, reference)
    claims = _claims(question, reference, _sentences(announced, reference, kind), compare, True)
    if not (claims or (statement and statement.heading)):
        claims = _claims(question, reference, _sentences(text, reference, kind), compare, False)
    elif statement and statement.heading and len(words(statement.line)) < 6:
        claims *= any(each.is_stated for each in claims)  # Later talk doesn't answer for it.
    if not (claims and (claim := _final(claims))) or claim.grade is Grade.UNCLEAR:
        return None
    is_open = stance.ends_open(text) and not stance.has_full_stop(text)
    if not claim.is_stated and (is_open or stance.plans_more(text)):
        return None
    is_right = claim.grade is Grade.RIGHT
    is_sure = claim.weight >= _SURE and (claim.is_stated or claim.grade is claims[-1].grade)
    if kind == "number" and not is_sure:
        rest = unbolded(text).replace(claim.sentence, "")
        rest = re.sub(r"\d+ [a-z]+s\b", "", rest) if claim.is_stated else rest  # "And 6 plates".
        has_key = not is_right and _values(reference) & _values(rest) - _values(question)
        if has_key or _LACKING.search(text):
            return None
    return Match(int(is_right), claim.sentence[:WINDOW], kind, not claim.is_stated)


def declines(reply: str) -> bool:
    return bool(_DECLINING.search(reply)) or stance.declines(reply) == ""


def _values(text: str) -> set[object]:
    return {each.value for each in quantities(with_digits(text))}


def _is_same(text: str, reference: str) -> bool:
    forms = (with_digits(unbolded(each)).rstrip(".。").strip('"') for each in (text, reference))
    return len(set(forms)) == 1


def _sentences(text: str, reference: str, kind: str) -> list[str]:
    """A list's items may be lines of their own, and a full stop inside the key ends nothing."""
    text = re.sub(r"(?<=\bis):? ?\n\s*", " ", _ITEM_NUMBER.sub("", text))
    if kind == "list" and not re.search(r"[a-z]{3}\. [A-Z]\w* \w+ \w", text):
        found = [each.replace("\n", "; ") for each in re.split(r"\n\s*\n", text) if each.strip()]
    else:
        text = re.sub(r"\bNo\. ?(?=\d)", "No. " if kind == "yes or no" else "number ", text)
        whole = rf"{_ABBREVIATION}|(?i:%s)" % r"\W{0,3}".join(re.findall(r"\w+", reference))
        text = re.sub(whole, lambda each: re.sub("[.!?] |\n", " ", each[0]), text)
        text = re.sub(r"(?<=[A-Za-z])\. (?=[a-z])", ", ", text)
        found = sentences(_TWO_CLAUSES.sub(r"\1\n", text))
    return [each for each in distinct(found) if len(each) < _LONGEST + len(reference)]


def _claims(
    question: str, reference: str, said: list[str], compare: Grading, is_announced: bool
) -> list[_Claim]:
    """Those that still stand at the end: a change of mind replaces the ones before it."""
    asking = [each for each in sentences(question) if "?" in each[-2:]] or [question]
    asked, size = set(content(asking[-1])) - ASKING, len(words(reference))
    sought = _SOUGHT.search(asking[-1])  # "The difference is 7", or "3 red bars".
    naming = sought and (sought[1] or rf"(?:\d|\bno) (?:\w+ ){{0,2}}{sought[2]}")
    claims: list[_Claim] = []
    is_change = False
    for position, marked in enumerate(said):
        parts = stance.CHANGE_OF_MIND.split(marked)
        is_whole = stance.CHANGE_OF_MIND.search(reference) or not words(parts[-1])  # "6, actually."
        *changes, current = [marked] if is_whole and not claims else [p.lstrip(", ") for p in parts]
        sentence, is_first, is_last = unbolded(current), position == 0, position == len(said) - 1
        is_change |= bool(changes and claims)
        claims = [] if stance.WITHDRAWAL.search(marked) else claims
        grade = Grade.RIGHT if _is_same(marked, reference) else _grade(current, compare)
        # "Wait, I counted one twice" says what went wrong, and leaves the answer to follow.
        if not grade or (changes and re.search(r"\bI \w+ed\b", marked) and not is_last):
            continue
        taken, more = len(asked & {*content(sentence)}), len({*content(sentence)} - asked) - size
        is_alone = len(words(sentence)) <= size + 1 or re.match(r"(?i)\W*(?:yes|no),", current)
        opens = is_first and ":" not in sentence  # "Red: 6" opens a list.
        weight = 1 if is_alone and (opens or is_last or is_change) else taken / (len(asked) or 1)
        concludes = (weight or more < 2) and stance.CONCLUSION.search(sentence)
        weight += _CONCLUDED * bool(concludes) + _BOLD * (current != sentence)
        weight += _ANNOUNCED * (is_announced and is_first)
        if naming and re.search(f"(?i){naming}", with_digits(sentence)):
            weight += _NAMED * (naming.isalpha() or taken == len(asked))
        is_prose = said[1:] or len(words(sentence)) > len(content(sentence)) + 1
        is_result = bool(not concludes and (claims or is_last) and _RESULT.search(sentence))
        is_relevant = is_result or weight >= _RELEVANT or taken > 1
        is_aside = grade is Grade.WRONG and is_prose and not is_relevant
        if more > 1 and (is_aside or (is_announced and is_change and not (concludes or is_alone))):
            grade = Grade.UNCLEAR  # It may be about something else.
        if grade is Grade.UNCLEAR and not is_last and _GIVENS.search(sentence):
            weight /= 2
        is_direct = (opens or not said[1:]) and bool(is_alone or (more < 1 and not is_last))
        is_stated = is_direct or (is_announced and (is_first or is_change))
        claim = _Claim(weight, sentence, grade, is_stated, is_result)
        claims = [claim] if is_change else [*claims, claim]
        is_change = False
    return claims


def _grade(sentence: str, compare: Grading) -> Grade | None:
    """Of the clause that the sentence comes to, if that has one, and else of the whole."""
    sentence = re.sub(r"^[<\[]([^<>\[\],]*)[>\]]\.?$", r"\1", sentence)
    before, _, after = sentence.rpartition("but ")
    main = _PREAMBLE.sub("", after if _DECLINING.search(before) else sentence)
    for part in dict.fromkeys((_TURN.split(main)[-1], main, sentence)):
        if _DECLINING.search(part):  # "I can't tell exactly" takes nothing back.
            return None if _HEDGE.search(part) else Grade.UNCLEAR
        if not part.endswith("?") and (grade := compare(part)):
            return grade
    return None


def _final(claims: list[_Claim]) -> _Claim | None:
    """The weightiest claim, unless another comes close or a later one wavers."""
    *earlier, last = claims
    claims = [*(c for c in earlier if c.is_stated or not _TENTATIVE.search(c.sentence)), last]
    agreeing = list(takewhile(lambda c: c.grade is last.grade, reversed(claims)))
    # The working's result counts as a conclusion, and so does each repeat of it.
    result = max((n for n, c in enumerate(agreeing, 1) if c.is_result), default=0)
    weights = [
        c.weight + _OUTERMOST * (n == 0 or c is last) + _CONCLUDED * (len(claims) - n <= result)
        for n, c in enumerate(claims)
    ]
    best = max(reversed(range(len(claims))), key=weights.__getitem__)
    for n, other in enumerate(claims):
        wavers = n > best and _TENTATIVE.search(other.sentence) and len(content(other.sentence)) < 5
        lead = _LEADS[other.grade] if n > best and other.weight else _LEADS[Grade.UNCLEAR]
        is_close = weights[n] > weights[best] - lead
        if other.grade is not claims[best].grade and (wavers or is_close):
            return None
    return claims[best]._replace(weight=weights[best])


def _lettered(question: str, reference: str) -> tuple[str, list[str]] | None:
    """The right letter and the options, if the question lists some."""
    options: list[str] = []
    rest = question
    for letter in ascii_uppercase:
        label = re.search(rf"(?:^|(?<=[\s?:;,]))(?:\({letter}\)|{letter}[.):、]) ?", rest)
        if not label:
            break
        options.append(rest[: label.start()])
        rest = rest[label.end() :]
    options = [option.strip().partition("\n")[0] for option in [*options[1:], rest]]
    same = [ascii_uppercase[n] for n, each in enumerate(options) if words(each) == words(reference)]
    same = [named[1]] if (named := _LETTER_REFERENCE.fullmatch(reference)) else same
    return (same[0], options) if len(same) == 1 and len(options) > 1 else None
