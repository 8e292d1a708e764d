"""The rules that mark open answers. A question names its rule, so a log can be marked again.

A rule is a pure function from a question, its accepted answers and a reply to a `Match`, which has
the mark. It gives None if it can't tell. A new rule is one such function, and an entry in `RULES`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from eyechart.rules import metrics, stance
from eyechart.rules.fields import FieldRule
from eyechart.rules.mathematics import equal_expression
from eyechart.rules.open_answers import Match, final_answer, match_answer
from eyechart.rules.short_answers import short_answer, with_braces_boxed
from eyechart.rules.text import TAIL, WINDOW, any_case, last_box, plain
from eyechart.rules.words import content, find, with_digits, words

_NO_PICTURE = any_case(
    r"\b(?:no|without|provide|upload|share|(?:not|n't) (?:see|view))(?: an?| the| any)?"
    r" (?:\w+ )?(?:image|picture|figure|chart|table|map)\b"
    r"|\b(?:insufficient|(?:not|n't) (?:have )?(?:enough|sufficient|access to)) "
)
_YES_OR_NO = re.compile(
    r"(?:^|[.,;:!] |\b(?:but|so) )(yes|no)(?=[.,;:!]|$)", re.IGNORECASE | re.MULTILINE
)
_THE_TWO_LINES = any_case(r"\b(?:two|2) (?=(?:[a-z]+ ){0,3}?(?:lines|plots|stations)\b)")
_NEVER_CROSS = any_case(r"(?:\bnot|n't|\bnever) (?:intersect|cross)\b")
_TWO_OFFERED = re.compile(r"[)}\]],? or [({\[][^\n]{0,40}\Z")
_BRACES = re.compile(r"\{+\s*([^{}\n]{1,40}?)\s*\\?\}")
_EXAMPLE = any_case(r"\b(?:e\.g\.|for example|such as)[ ,:]*(?:(?:\w+ ?= ?)?[{(][^})\n]*[})] ?)+")
_PAIR = re.compile(
    r"[({\[] ?\{?(\d+)\}? ?, ?\{?(\d+)\}? ?[)}\]]|^\W*(\d+)(?: ?[,x×] ?|\} ?\{)(\d+)\W*$"
)
_ONE_LETTER = re.compile(
    r"""["'*`]([A-Za-z])\.?["'*`]|^\W*([A-Za-z])\W*$"""
    r"|\b(?:is|letter|character|answer):? (?:the |an? )?(?:lowercase |uppercase |capital )?"
    r"([A-Za-z])(?= ?[.,!]| is\b|$)",
    re.MULTILINE,
)
_GRID_FORMS = (r"\b{}s? ?(?:[=:]|is|are) ?\\?\{{? ?(\d+)", r"\b(\d+)\}}? {}s?\b(?! ?[=:] ?\{{?\d)")


@dataclass(frozen=True)
class Rule:
    function: Callable[[str, Sequence[str], str], Match | None]
    about: str
    """What it marks by, for a paragraph on methods."""
    comes_first: bool = False
    """Whether a judge gets only the replies that this can't read."""
    for_judge: Callable[[str], str] = str
    """The part of a reply that a judge is shown."""
    version: int = 2
    """Raised when it marks differently. Runs are ranked together only on one version."""
    always_tells: bool = False
    is_metric: bool = False
    """Its marks are a published metric's, which a judge's verdicts would not be."""

    def mark(
        self, question: str, answers: Sequence[str], reply: str, cut_off: bool = False
    ) -> Match | None:
        """None also if the token limit may have come before the answer, or inside it."""
        match = self.function(question, answers, reply)
        if match and cut_off and not self.always_tells:
            is_cut_short = not match.correct and reply.endswith(match.answer)
            return None if match.is_inferred or is_cut_short else match
        return match


def contains(question: str, answers: Sequence[str], reply: str, is_formula: bool = False) -> Match:
    """OCRBench's rule. In a formula, case matters and spaces don't."""
    texts = (text.strip().replace("\n", " ") for text in (reply, *answers))
    said, *keys = (text.replace(" ", "") if is_formula else text.lower() for text in texts)
    found = any(key in said for key in keys)
    return Match(int(found), reply[-WINDOW:], "the reply must contain it")


def yes_or_no(question: str, answers: Sequence[str], reply: str) -> Match | None:
    text = plain(reply[-TAIL:])
    asked, mentioned = set(content(question.partition("?")[0])), set(content(text))
    # Without either word, only a reply that takes up the question can affirm or deny it.
    if not _YES_OR_NO.search(text) and not next(stance.statements(text), None):
        has_word = re.match(r"\W*(?:yes|no)\b", text, re.IGNORECASE)
        if _NO_PICTURE.search(text) or (not has_word and 2 * len(asked & mentioned) < len(asked)):
            return None
    match = match_answer(question, "yes", reply)
    said = ["yes" if match.correct else "no"] if match else []
    if not said and not stance.WITHDRAWAL.search(text):  # A doubtful answer is still one.
        said = list({word.lower() for word in _YES_OR_NO.findall(text)})
    return _same(said[0], answers, "yes or no") if len(said) == 1 else None


def yes_no_or_unsure(question: str, answers: Sequence[str], reply: str) -> Match | None:
    """For a question that is asked with no picture, where it is right not to know."""
    if match := yes_or_no(question, answers, reply):
        return match
    text = plain(reply)
    declines = stance.declines(text) is not None or stance.DOUBT.search(text)
    is_unsure = declines or _NO_PICTURE.search(text)
    return Match(1, "unsure", "with no picture, not knowing is right") if is_unsure else None


def asked_form(question: str, answers: Sequence[str], reply: str) -> Match | None:
    """BlindTest's answers: a number, a letter, yes or no, or rows and columns."""
    answer = answers[0].strip("(){} ").lower()
    text = _EXAMPLE.sub("", plain(reply[-TAIL:]))
    if _TWO_OFFERED.search(text):
        return None
    if "," in answer:
        return _same(_grid(text), [re.sub(r"\s", "", answer)], "rows and columns")
    last = "".join(_BRACES.findall(text)[-1:])
    if answer in ("yes", "no"):
        return yes_or_no(question, [answer], last) or yes_or_no(question, [answer], text)
    if not answer.isdigit():
        marked = _EXAMPLE.sub("", reply[-TAIL:]).translate(str.maketrans("‘’“”", "''\"\""))
        letters = next(filter(None, map(_ONE_LETTER.findall, (last, marked, text))), [])
        named = {"".join(each).lower() for each in letters}
        return _same(named.pop() if len(named) == 1 else "", [answer], "one letter")
    return _count(_EXAMPLE.sub("", question), answer, text)


def _count(question: str, answer: str, text: str) -> Match | None:
    """The number in braces on the last line that has one, or else the one that the prose gives."""
    line = next(filter(_BRACES.search, reversed(text.splitlines())), "")
    braced = {with_digits(each) for each in _BRACES.findall(stance.CHANGE_OF_MIND.split(line)[-1])}
    if len(braced) == 1 and (number := min(braced).strip()).isdecimal():
        return _same(number.lstrip("0") or "0", [answer], "the number in braces")
    # "The two lines cross once" counts one crossing.
    text = _THE_TWO_LINES.sub("", _BRACES.sub(r"\1", text))
    if _NEVER_CROSS.search(text) and not re.search(r"\d|\bbut\b", with_digits(text)):
        return None if stance.DOUBT.search(text) else _same("0", [answer], "they never cross")
    match = match_answer(question, answer, text)
    return None if len(braced) > 1 and not (match and match.correct) else match


def _grid(text: str) -> str:
    """The last size that `text` gives, as "rows,columns"."""
    text = with_digits(text)
    found = [(pair.end(), ",".join(filter(None, pair.groups()))) for pair in _PAIR.finditer(text)]
    for form in _GRID_FORMS:
        rows, columns = (list(re.finditer(form.format(n), text, re.I)) for n in ("row", "column"))
        if rows and columns:
            end = max(rows[-1].end(), columns[-1].end())
            found.append((end, f"{rows[-1][1]},{columns[-1][1]}"))
    return max(found, default=(0, ""))[1]


def _same(said: str, answers: Sequence[str], rule: str) -> Match | None:
    return Match(int(said in map(str.lower, answers)), said, rule) if said else None


def sure_answer(question: str, answers: Sequence[str], reply: str) -> Match | None:
    """Other words than the key's may mean the same, which only a judge can tell."""
    if not (match := final_answer(question, answers, reply)) or match.correct:
        return match
    has_key = any(find(words(answer), words(match.answer)) for answer in answers)
    return match if match.rule == "number" and not has_key else None


def braced(question: str, answers: Sequence[str], reply: str) -> Match | None:
    return short_answer(metrics.same_value, "the same", question, answers, with_braces_boxed(reply))


def within(options: Mapping[str, Any]) -> Rule:
    def metric(said: str, keys: Sequence[str]) -> float:
        return max(float(FieldRule(**options).mark("", key, said).mark) for key in keys)

    return replace(RULES["within"], function=partial(short_answer, metric, "with a tolerance"))


def _metric(metric: metrics.ShortMetric, about: str) -> Rule:
    function = partial(short_answer, metric, about)
    return Rule(function, about, comes_first=True, version=1, is_metric=True)


_FINAL = "the final answer"
# These need the picture's size and the model's coordinates, so `scorers/pointing.py` marks by them.
# `scorers/fields.py` does so for fields.
_POINT = Rule(lambda *_: None, "a point inside the target", version=1, always_tells=True)
_CONTAINS = Rule(contains, "the key in the reply", version=1, always_tells=True, is_metric=True)
RULES = {
    "": Rule(final_answer, _FINAL),
    "boxed": Rule(final_answer, _FINAL, for_judge=lambda reply: last_box(reply) or reply),
    "sure_answer": Rule(sure_answer, _FINAL, comes_first=True),
    "contains": _CONTAINS,
    "contains_formula": replace(_CONTAINS, function=partial(contains, is_formula=True)),
    "yes_or_no": Rule(yes_or_no, "yes or no", comes_first=True),
    "yes_no_or_unsure": Rule(yes_no_or_unsure, "yes or no", comes_first=True),
    "asked_form": Rule(asked_form, _FINAL, comes_first=True),
    "math": Rule(equal_expression, "an equal expression", comes_first=True),
    "anls": _metric(metrics.anls, "ANLS"),
    "vqa": _metric(metrics.vqa, "VQA accuracy"),
    "relaxed": _metric(metrics.relaxed, "relaxed accuracy"),
    "exact": _metric(metrics.exact, "exact match"),
    "braced": replace(_metric(metrics.same_value, "exact match"), function=braced),
    "fields": replace(_POINT, about="each field, by its kind", comes_first=True, is_metric=True),
    "within": Rule(final_answer, "a number within its tolerance", comes_first=True),
    "point": _POINT,
    "box": replace(_POINT, about="a box whose IoU with the target is at least 0.5"),
}
RuleName = Literal["anls", "vqa", "relaxed", "math", "exact", "contains"]
"""Those that a user may choose."""
