"""How some benchmarks' authors read a reply, faults included, to match a paper's score.

These never decide an outcome. Where the authors' code guesses at random, the reply is wrong here.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from eyechart.rules.rules import last_box


class Reply(NamedTuple):
    text: str
    answer: str
    options: Mapping[str, str]
    """By letter."""
    correct: bool
    """By our own marking."""


def mmstar(reply: Reply) -> bool:
    """The first character, so "Answer: C" is A, and "Based on…" is B."""
    text = reply.text.lower().strip().replace("\n", " ")
    leads = ("", "(", "option ", "the answer is ")
    return text.startswith(tuple(lead + reply.answer.lower() for lead in leads))


def mme_realworld(reply: Reply) -> bool:
    """The first capital from A to E, even inside a word."""
    text = reply.text.strip()
    for lead in ("The best answer is", "The correct answer is", "The answer is", "The answer"):
        text = text.replace(lead, "")
    if capital := re.search("[A-E]", text):
        return capital[0] == reply.answer
    holding = (n for n, own in reply.options.items() if text.lower() in f"({n}) {own}".lower())
    return len(text.split()) <= 10 and next(holding, None) == reply.answer


def mmmu_pro(reply: Reply) -> bool:
    """The one capital after the last "Answer:", or else the option that is mentioned last."""
    _, announced, rest = reply.text.rpartition("Answer:")
    if announced and len(named := [n for n in reply.options if n in rest]) == 1:
        return named == [reply.answer]
    text = reply.text
    for mark in ",.!?;:'":
        text = text.strip(mark)
    text = f" {text} "
    for form, last in (("({})", "({})"), ("{} ", " {} "), ("{}.", " {} ")):
        found = {n: text.rfind(last.format(n)) for n in reply.options if form.format(n) in text}
        if found:
            return max(found, key=found.__getitem__) == reply.answer
    places = {n: text.lower().rfind(option.lower()) for n, option in reply.options.items()}
    found = {n: place for n, place in places.items() if place >= 0 and len(text.split()) > 5}
    return max(found, key=found.__getitem__, default=None) == reply.answer


def babyvision(reply: Reply) -> bool:
    """Their judge is shown only what is boxed, so an answer outside a box is wrong."""
    return reply.correct and last_box(reply.text) is not None


AUTHORS_RULES = {rule.__name__: rule for rule in (mmstar, mme_realworld, mmmu_pro, babyvision)}
