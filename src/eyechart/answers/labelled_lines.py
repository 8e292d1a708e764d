"""The letter that a reply gives by opening a line with its label."""

import re
from itertools import pairwise
from string import ascii_uppercase

from eyechart.answers import endings, prose
from eyechart.answers.conclusions import APPROVAL, WOULD, approves
from eyechart.answers.labels import (
    LINE_LABEL,
    dismisses,
    is_remark,
    line_letter,
    line_letters,
    opening,
    past_own_text,
)
from eyechart.answers.options import Options
from eyechart.answers.prose_labels import in_prose
from eyechart.answers.words import words

_PHRASE = re.compile(r"\w+(?:[ '-]\w+){0,4}\.?")
# These make a remark of a phrase.
_REMARKING = re.compile(
    r"(?i)\b(?:I|we|let|it|this|that|if|or|not|no(?= )|would|could|might|may|maybe|too|wrong"
    r"|incorrect|unlikely|possible)\b|n't|^(?:is|are|has|does)\b"
)
_REJECTION = re.compile(r"\W*(?:no|nope|false)\b|.*[❌✗✘]", re.IGNORECASE)


def announced(text: str, statement: prose.Statement, options: Options) -> set[str]:
    """The letters that `statement` gives. A list that starts A, B is a walk, and gives none."""
    if opens_a_list(text, statement.start):
        return set()
    lines = _two_lines(text, statement.start)
    are_bare = all(_is_bare(line, options) for line in lines)
    return opening(statement.line, options) | set(map(line_letter, lines if are_bare else []))


def opens_a_list(text: str, start: int) -> bool:
    """Whether `start` opens a line labelled A, with one labelled B straight after it."""
    return list(map(line_letter, _two_lines(text, start))) == ["A", "B"]


def _two_lines(text: str, start: int) -> list[str]:
    """From `start`, if that opens a line."""
    lines = [line.strip() for line in text[start : start + prose.WINDOW].split("\n")]
    return [line for line in lines if line][:2] if text[start - 1 : start] == "\n" else []


def _is_bare(line: str, options: Options) -> bool:
    letter, rest = line_letter(line), LINE_LABEL.sub("", line, count=1)
    return bool(letter) and (not words(rest) or options.after_own_text(letter, rest) == [])


def stands_alone(text: str, options: Options, cut_off: bool) -> set[str]:
    """The own-line letter, if its line or sentence is only that option and begins no list."""
    lines = [line.strip()[: prose.WINDOW] for line in text.strip().splitlines()]
    letters = on_own_line(text, options)
    if not letters or stops_in_a_walk(text):
        return set()
    places = [n for n, line in enumerate(lines) if line_letter(line) in letters]
    at = 0 if 0 in places and len(places) == len(line_letters(lines)) else max(places, default=0)
    letter, rest = line_letter(lines[at]), LINE_LABEL.sub("", lines[at], count=1)
    first, *later = prose.sentences(rest) or [""]
    only = not words(first) or options.after_own_text(letter, first) == []
    doubts = endings.declines(text, outright=False) is not None
    if first.endswith("?") or not (only or (not at and approves(first) and not doubts)):
        return set()
    # What is announced as a walk through the options, or opens like one, may have stopped early.
    following = " ".join([*later, *lines[at + 1 :]])[: prose.WINDOW]
    opens_a_walk = letter == "A" and (
        WOULD.search("".join(prose.sentences(following)[:1])) or (at and cut_off)
    )
    planned = words(rest) and endings.plans_more("\n".join(lines[:at]))
    among_others = following and at and len(line_letters(lines)) > 1
    return set() if opens_a_walk or planned or among_others else letters


def reworded(text: str, options: Options) -> list[str] | None:
    """The options, with the reply's own words for the one that it labels: "(B) a red car".

    That must be its only labelled line, first or last, and a short phrase that names no other.
    """
    lines = [line.strip()[: prose.WINDOW] for line in text.strip().splitlines()]
    labelled = prose.distinct([line for line in lines if line_letter(line)])
    if len(labelled) != 1 or labelled[0] not in (lines[0], lines[-1]):
        return None
    letter, phrase = line_letter(labelled[0]), LINE_LABEL.sub("", labelled[0], count=1).strip()
    remarks = not _PHRASE.fullmatch(phrase) or _REMARKING.search(phrase)
    if remarks or endings.ends_open(phrase) or endings.plans_more(text):
        return None
    if letter not in options.texts or (options.named(phrase) | options.spelled(phrase)) - {letter}:
        return None
    return list((options.texts | {letter: phrase.rstrip(".")}).values())


def stops_in_a_walk(text: str) -> bool:
    """Whether the last line is the next of a list that runs A, B…, and passes no verdict."""
    lines = [line.strip() for line in text.strip().splitlines()]
    walked = "".join(line_letters(lines))
    if len(walked) < 2 or not ascii_uppercase.startswith(walked) or not line_letter(lines[-1]):
        return False
    judged = APPROVAL.search(lines[-1]) or endings.has_full_stop(lines[-1])
    return not (judged and len(words(lines[-1])) > 1)


def line_of(letters: set[str], text: str) -> int:
    """Where the last line that opens with one of `letters` starts."""
    lines = re.finditer(r"\S.*", text)
    return max((line.start() for line in lines if line_letter(line[0]) in letters), default=0)


def on_own_line(text: str, options: Options) -> set[str]:
    """The letter that has a line to itself, or that opens the only line to stand by it."""
    lines = prose.distinct([line.strip()[: prose.WINDOW] for line in text.strip().splitlines()])
    labelled = {line: letter for line in lines if (letter := line_letter(line))}
    # Small letters that start again number the steps of an outline.
    if sum(line.startswith("a. ") for line in labelled) > 1:
        labelled = {line: letter for line, letter in labelled.items() if not line[0].islower()}
    bare = [line for line in labelled if len(words(line)) == 1]
    if len(bare) == 1 and bare[0] in (lines[0], lines[-1]):
        return opening(bare[0], options)
    # A walk through the options starts at A, and may be cut off at any point.
    walk = len(set(labelled.values())) > 1 or (
        "A" in labelled.values() and lines[0] not in labelled
    )
    kept = [line for line in labelled if _stands_by(line, walk, options)]
    filled = [line.strip()[: prose.WINDOW] for line in text.splitlines() if line.strip()]
    introduced = [line for lead, line in pairwise(filled) if line in labelled and _introduces(lead)]
    if introduced[-1:] == list(labelled)[-1:] and not _is_bare("".join(lines[:1]), options):
        kept = [line for line in introduced if _stands_by(line, False, options)] or kept
    if len({labelled[line] for line in kept}) != 1:
        return set()
    # The verdict on a walk may come after it.
    verdicts = filter(prose.SETTLING.search, lines[lines.index(kept[-1]) + 1 :] if walk else [])
    return opening(kept[-1], options) | in_prose("\n".join(verdicts), options)


def _introduces(line: str) -> bool:
    """Whether the next line completes this one: "The matching point is:"."""
    last = "".join(prose.sentences(line)[-1:])
    claim = prose.asserted(prose.unconditional(last))
    return bool(re.search(r"\b(?:is|be|towards?):$", claim))


def _stands_by(line: str, walk: bool, options: Options) -> bool:
    """Whether a line that opens with a label chooses that option, rather than discussing it."""
    letter, rest = line_letter(line), LINE_LABEL.sub("", line, count=1)
    first = "".join(prose.sentences(rest)[:1])
    if _REJECTION.match(past_own_text(letter, rest, options)):
        return False
    if _is_bare(line, options) or (not walk and options.after_own_text(letter, first) == []):
        return True
    if dismisses(letter, first, options):
        return False
    comment = past_own_text(letter, rest, options)
    return approves(prose.asserted(comment)) or not (walk or is_remark(line, options))
