"""The letter that a reply gives by opening a line with its label."""

import re
from difflib import get_close_matches
from itertools import pairwise
from string import ascii_uppercase

from eyechart.rules import endings, prose
from eyechart.rules.conclusions import APPROVAL, WOULD, approves
from eyechart.rules.labels import LINE_LABEL, is_remark, line_letter, line_letters, opening
from eyechart.rules.options import Options
from eyechart.rules.prose_labels import in_prose
from eyechart.rules.words import words

_PHRASE = re.compile(r"\w+(?:[ '-]\w+){0,4}\.?")
# These make a remark of a phrase.
_REMARKING = re.compile(
    r"(?i)\b(?:I|we|let|it|this|that|if|or|not|no(?= )|would|could|might|may|maybe|too|wrong"
    r"|incorrect|unlikely|possible)\b|n't|^(?:is|are|has|does)\b"
)
_EXPLANATION = re.compile(r"[,:(—-](?! (?:is|which)\b)|because|since")
_DISMISSED = re.compile(
    r"\W*(?:Option )?[A-Z]\)? (?:is|does)(?:n't| not| wrong| incorrect| unlikely)"
)
_REJECTION = re.compile(r"\W*(?:no|nope|false)\b|.*[❌✗✘]", re.IGNORECASE)


def announced(text: str, statement: prose.Statement, options: Options) -> set[str]:
    """The letters that `statement` gives. A list that starts A, B is a walk, and gives none."""
    opens_a_line = text[statement.start - 1] == "\n"
    lines = _lines(text[statement.start :][: prose.WINDOW])[:2] if opens_a_line else []
    dismissed = statement.heading and _DISMISSED.match(statement.line)
    if line_letters(lines) == ["A", "B"] or dismissed:
        return set()
    listed = line_letters(lines) if all(map(_is_bare, lines)) else []
    return opening(statement.line, options) | set(listed)


def _lines(text: str) -> list[str]:
    return [line.strip()[: prose.WINDOW] for line in text.splitlines() if line.strip()]


def _unlabelled(line: str) -> str:
    return LINE_LABEL.sub("", line, count=1)


def _is_bare(line: str) -> bool:
    return bool(line_letter(line)) and not words(_unlabelled(line))


def stands_alone(text: str, options: Options, cut_off: bool) -> set[str]:
    """The own-line letter, if its line or sentence is only that option and begins no list."""
    lines = _lines(text)
    letters = on_own_line(text, options)
    if not letters or stops_in_a_walk(text):
        return set()
    places = [n for n, line in enumerate(lines) if line_letter(line) in letters]
    at = 0 if 0 in places and len(places) == len(line_letters(lines)) else max(places, default=0)
    letter, rest = line_letter(lines[at]), _unlabelled(lines[at])
    first, *later = prose.sentences(rest) or [""]
    denies = WOULD.search(first) or prose.asserted(first) != first
    explained = not at and _EXPLANATION.match(first) and not (denies or (letter == "A" and cut_off))
    approved = not at and approves(first) and endings.declines(text, outright=False) is None
    if first.endswith("?") or (words(first) and not (explained or approved)):
        return set()
    # What is announced as a walk through the options, or opens like one, may have stopped early.
    following = " ".join([*later, *lines[at + 1 :]])[: prose.WINDOW]
    opens_a_walk = letter == "A" and (
        WOULD.search("".join(prose.sentences(following)[:1])) or (at and cut_off)
    )
    planned = words(rest) and endings.plans_more("\n".join(lines[:at]))
    among_others = following and at and len(line_letters(lines)) > 1
    return set() if opens_a_walk or planned or among_others else letters


def without_rewording(text: str, options: Options) -> str:
    """`text` with the reply's own words for an option, "(B) a navy van", as "(B)".

    That must be its only labelled line, first or last, and nearly the option or a short phrase.
    """
    lines = _lines(text)
    labelled = prose.distinct([line for line in lines if line_letter(line)])
    if len(labelled) != 1 or labelled[0] not in (lines[0], lines[-1]) or endings.plans_more(text):
        return text
    letter, phrase = line_letter(labelled[0]), _unlabelled(labelled[0]).strip()
    close = get_close_matches(phrase, options.texts.values(), n=1, cutoff=0.8)
    remarks = not _PHRASE.fullmatch(phrase) or _REMARKING.search(phrase)
    other = remarks or endings.ends_open(phrase) or options.named(phrase) - {letter}
    own = close == [options.texts.get(letter)] or not other
    return text.replace(labelled[0], f"({letter})") if own else text


def stops_in_a_walk(text: str) -> bool:
    """Whether the last line is the next of a list that runs A, B…, and passes no verdict."""
    lines = _lines(text)
    walked = "".join(line_letters(lines))
    if len(walked) < 2 or not ascii_uppercase.startswith(walked) or not line_letter(lines[-1]):
        return False
    judged = APPROVAL.search(lines[-1]) or endings.has_full_stop(lines[-1])
    return not (judged and len(words(lines[-1])) > 1)


def on_own_line(text: str, options: Options) -> set[str]:
    """The letter that has a line to itself, or that opens the only line to stand by it."""
    lines = prose.distinct(_lines(text))
    labelled = {line: letter for line in lines if (letter := line_letter(line))}
    # Small letters that start again number the steps of an outline.
    if sum(line.startswith("a. ") for line in labelled) > 1:
        labelled = {line: letter for line, letter in labelled.items() if not line[0].islower()}
    bare = [line for line in labelled if len(words(line)) == 1]
    ends = lines[:1] if any(map(approves, labelled)) else lines[:1] + lines[-1:]
    if len(bare) == 1 and bare[0] in ends:
        return opening(bare[0], options)
    # A walk through the options starts at A, and may be cut off at any point.
    late_a = "A" in labelled.values() and lines[0] not in labelled
    walk = len(set(labelled.values())) > 1 or late_a
    kept = [line for line in labelled if _stands_by(line, walk, options)]
    introduced = [b for a, b in pairwise(_lines(text)) if b in labelled and _introduces(a)]
    if introduced[-1:] == list(labelled)[-1:] and not _is_bare("".join(lines[:1])):
        kept = [line for line in introduced if _stands_by(line, False, options)] or kept
    if len({labelled[line] for line in kept}) != 1:
        return set()
    # The verdict on a walk may come after it.
    verdicts = filter(prose.SETTLING.search, lines[lines.index(kept[-1]) + 1 :] if walk else [])
    return opening(kept[-1], options) | in_prose("\n".join(verdicts), options)


def _introduces(line: str) -> bool:
    """Whether the next line completes this one: "The matching point is:"."""
    claim = prose.asserted(prose.unconditional(prose.sentences(line)[-1]))
    return bool(re.search(r"\b(?:is|be|towards?):$", claim))


def _stands_by(line: str, walk: bool, options: Options) -> bool:
    """Whether a line that opens with a label chooses that option, rather than discussing it."""
    rest = _unlabelled(line)
    first = "".join(prose.sentences(rest)[:1])
    if _REJECTION.match(rest) or (words(first) and not words(prose.asserted(first))):
        return False
    return (
        not words(rest) or approves(prose.asserted(rest)) or not (walk or is_remark(line, options))
    )
