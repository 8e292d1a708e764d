"""Reading a reply to one of the eye chart's questions. The reader never sees the right answer.

A guess counts, however doubtful, since the curve allows for guessing. Two answers are none.
"""

import re

from eyechart.rules import prose
from eyechart.rules.chart_phrases import PHRASES, Phrases

_TAIL = 20_000
_ITEM_NUMBER = re.compile(r"(?<=\n)\d+[.)] (?=\S)|^1[.)] (?=[^\n]*\n+2[.)] )")
_BOLD = re.compile(r"\*\*([^*\n:]{1,40})\*\*(?! ?[:=(–—-])")
_LEAD = re.compile(r"[^(–—:;]{1,20}(?=[(–—;])")
_HEDGED_LEAD = re.compile(r"[^,]{1,20}(?=, (?:(?:al)?though|but|i|since|because)\b)")
# What a guess or a conclusion follows.
_SETTLING = re.compile(
    r"(?i)(?:\bif I (?:had to|have to|must) (?:pick|guess|choose),|\bI(?:'d| would) (?:say|guess)"
    r"|\bthat makes|, so)"
    r"(?= ([^,.;!?\n]{1,20})(?:[.!]?$|, (?:since|because|as)\b))"
)
_SHORT = 25


def read_answer(family: str, question: str, response: str) -> str | None:
    """The final answer in `response`, which is already free of reasoning."""
    phrases, response = PHRASES[family](question.casefold()), response[-_TAIL:]
    retracted = [found.end() for found in prose.CHANGE_OF_MIND.finditer(response)]
    for text in (response[retracted[-1] :], response) if retracted else (response,):
        if said := _said(phrases, text):
            withdrawn = text is response and prose.WITHDRAWAL.search(response, 1)
            return said.pop() if len(said) == 1 and not withdrawn else None
    return None


def _said(phrases: Phrases, response: str) -> set[str]:
    """By the first rule that finds any: announced, standing alone, in bold, claimed, mentioned."""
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
    for sentence in reversed(sentences):
        settled = map(phrases.alone, reversed(_SETTLING.findall(sentence)))
        if claimed := next(filter(None, settled), phrases.claimed(prose.unconditional(sentence))):
            return claimed
    if (lead := _HEDGED_LEAD.match(text)) and (leading := phrases.alone(lead[0])):
        return leading
    if len(text.split()) > _SHORT or phrases.gives_up(text):
        return set()
    return set().union(*map(phrases.named, sentences))
