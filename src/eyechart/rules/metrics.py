"""The field's metrics for short answers, each from one answer and its keys to a mark.

They read nothing: `short_answers` finds the answer in a reply.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import fmean

from eyechart.rules.values import quantities
from eyechart.rules.words import with_digits

ShortMetric = Callable[[str, Sequence[str]], float]

_TOLERANCE = 0.05
_ROUGHLY = re.compile(r"^(?:(?:about|around|approximately|roughly) |[~≈] ?)")
_UNIT_WORDS = re.compile(r"(?: ?\b(?!or\b|and\b)[^\W\d]+\b){0,3}")
_AGREEING = 3
"""How many other people must have given an answer for it to earn a whole mark."""
_VQA_MARKS = ';/[]"{}()=+\\_-><@`!'
_NUMBERS = "zero one two three four five six seven eight nine ten"
_CONTRACTIONS = """ain't aren't can't could've couldn't couldn't've didn't doesn't don't hadn't
    hadn't've hasn't haven't he'd he'd've how'd how'll isn't it'd it'd've it'll ma'am mightn't
    mightn't've might've mustn't must've needn't not've o'clock oughtn't shan't she'd've should've
    shouldn't shouldn't've somebody'd somebody'd've somebody'll someone'd someone'd've someone'll
    something'd something'd've something'll there'd there'd've there're they'd they'd've they'll
    they're they've 'twas wasn't we'd've we've weren't what'll what're what've where'd where've
    who'd who'd've who'll who've why'll why're won't would've wouldn't wouldn't've y'all y'all'll
    y'all'd've you'd you'd've you'll you're you've"""
_VQA_WORDS = {word: str(n) for n, word in enumerate(_NUMBERS.split())} | {
    word[: mark.start()] + word[mark.end() :]: word
    for word in _CONTRACTIONS.split()
    for mark in re.finditer("'", word)
}
_VQA_WORDS |= {"none": "0", "a": "", "an": "", "the": ""}


def exact(answer: str, keys: Sequence[str]) -> float:
    """Letter case and runs of white space don't count."""
    return float(_tidy(answer) in map(_tidy, keys))


def anls(answer: str, keys: Sequence[str]) -> float:
    """One minus the share of characters to edit, or 0 if that leaves less than a half."""
    from rapidfuzz.distance.Levenshtein import distance

    def similarity(key: str) -> float:
        longer = max(len(answer.upper()), len(key.upper()), 1)  # As in the challenge's script.
        return 1 - distance(_tidy(answer), _tidy(key)) / longer

    return best if (best := max(map(similarity, keys))) >= 0.5 else 0


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())


def vqa(answer: str, keys: Sequence[str]) -> float:
    """Each key is one person's answer. Each person is left out in turn, and the rest vote."""
    agree = [_vqa_form(key) == _vqa_form(answer) for key in keys]
    if len(keys) <= _AGREEING:  # No answer could win that vote, so these are accepted answers.
        return float(any(agree))
    return round(fmean(min(1, (sum(agree) - own) / _AGREEING) for own in agree), 12)


@lru_cache(maxsize=256)
def _vqa_form(text: str) -> str:
    text = re.sub("[\n\t]", " ", re.sub("[,?]", "", text.lower()).replace("'s", " 's")).strip()
    gaps = {mark: "" if f"{mark} " in text or f" {mark}" in text else " " for mark in _VQA_MARKS}
    text = re.sub(r"\.(?!\d)", "", text.translate(str.maketrans(gaps)), count=32)
    return " ".join(filter(None, (_VQA_WORDS.get(word, word) for word in text.split())))


def relaxed(answer: str, keys: Sequence[str]) -> float:
    """A number may be 5% off. Anything else must be the same text, or the same list."""
    given = _numbers(answer, has_unit=True)
    is_near = any(is_within_tolerance(a, b) for key in keys for b in _numbers(key) for a in given)
    return float(is_near or _listed(answer) in map(_listed, keys))


def is_within_tolerance(given: float, key: float) -> bool:
    return abs(given - key) / abs(key) <= _TOLERANCE if key else given == 0


def _numbers(text: str, has_unit: bool = False) -> list[float]:
    """What it may stand for, if it is one number: "62%" for 62 or 0.62, "3 million" for 3 too."""
    text = _ROUGHLY.sub("", with_digits(text).strip())
    if len(found := list(quantities(text))) != 1 or found[0].start:
        return []
    number, rest = found[0], text[found[0].end :]
    if rest and not (has_unit and _UNIT_WORDS.fullmatch(rest)):
        return []
    shares = [number.value * number.unit["share"]] if "share" in number.unit else []
    return [float(each) for each in (number.value, number.others[1], *shares)]


def _listed(text: str) -> list[str]:
    return re.split(r" ?,(?: and\b)? ?| and ", re.sub(r"^\[ ?(.*?) ?\]$", r"\1", _tidy(text)))


def same_value(answer: str, keys: Sequence[str]) -> float:
    """`exact`, but a number may be written in another way: 7.350 for 7.35."""
    given = set(_numbers(answer, has_unit=True)[:1])
    return float(exact(answer, keys) or any(given.intersection(_numbers(k)[:1]) for k in keys))
