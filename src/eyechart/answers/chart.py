"""Reading a reply to one of the eye chart's questions. The reader never sees the right answer.

A guess counts, however doubtful, since the curve allows for guessing. Two answers are none.
"""

import re

from eyechart.answers import prose
from eyechart.answers.chart_phrases import PHRASES, Phrases

_TAIL = 20_000
_ITEM_NUMBER = re.compile(r"(?<=\n)\d+[.)] (?=\S)|^1[.)] (?=[^\n]*\n+2[.)] )")
_BOLD = re.compile(r"\*\*([^*\n:]{1,40})\*\*(?! ?[:=(–—-])")
_LEAD = re.compile(r"[^(–—:;]{1,20}(?=[(–—;])")
_SHORT = 25


def read_answer(family: str, question: str, response: str) -> str | None:
    """The final answer in `response`, which is already free of reasoning."""
    phrases, response = PHRASES[family](question.casefold()), response[-_TAIL:]
    retracted = [found.end() for found in prose.RETRACTION.finditer(response)]
    for text in (response[retracted[-1] :], response) if retracted else (response,):
        if said := _said(phrases, text):
            return said.pop() if len(said) == 1 else None
    return None


def _said(phrases: Phrases, response: str) -> set[str]:
    """By the first rule that finds any: announced, on a line alone, in bold, claimed, mentioned."""
    text = phrases.tidy(_ITEM_NUMBER.sub("", prose.plain(response)))
    statement = next(prose.statements(text), None)
    if statement and (
        announced := phrases.claimed(statement.line) or phrases.named(statement.line)
    ):
        return announced
    sentences = prose.readable_sentences(text)
    alone = [phrases.alone(sentence) for sentence in sentences]
    if all(alone):  # Options on a line each are a list, and no answer.
        return set().union(*alone)
    if alone[-1] or alone[0]:
        return alone[-1] or alone[0]
    if (lead := _LEAD.match(text)) and (leading := phrases.alone(lead[0])):
        return leading
    bold = set().union(*(phrases.alone(phrases.tidy(each)) for each in _BOLD.findall(response)))
    if len(bold) == 1:
        return bold
    claims = (phrases.claimed(prose.unconditional(each)) for each in reversed(sentences))
    if claimed := next(filter(None, claims), None):
        return claimed
    if len(text.split()) > _SHORT or phrases.gives_up(text):
        return set()
    return set().union(*map(phrases.named, sentences))
