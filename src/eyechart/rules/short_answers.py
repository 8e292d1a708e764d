"""A metric's mark for the short answer that a reply gives, whatever is written around it.

A bare answer is marked as it stands. In prose, each run of words that the metric would credit is a
candidate, and counts only if `open_answers` finds that the reply gives it as its answer.
"""

import re
from collections.abc import Iterator, Sequence

from eyechart.rules import stance
from eyechart.rules.metrics import ShortMetric
from eyechart.rules.open_answers import Match, declines, match_answer
from eyechart.rules.text import BOLD, TAIL, WINDOW, any_case, plain_answer, sentences, unbolded
from eyechart.rules.words import content

_PROSE = any_case(
    rf"{stance.BE}|\b(?:it's|reads|says|shows|states|appears|seems|based on)\b"
    r"| (?:because|since|as shown|according|\()|\n|.\x0e|\x0f.\w|(?:\S+ ){4}\S+[.!]$"
)
_AROUND = re.compile(r"""^[\s"'(]+|[\s"').,;:!。]+$""")
_QUOTED = re.compile(r'"([^"\n]+)"')
_PREDICATE = re.compile(rf"{stance.BE}:?(?: (?:on|in|at|from|by))?\s+(.+)", re.DOTALL)
_BRACED = re.compile(r"(?<![\w^}\\])\\?\{((?:[^{}]|\{[^{}]*\})*?)\\?\}")
_WORDS_READ, _CANDIDATES_TRIED = 400, 8


def short_answer(
    metric: ShortMetric, name: str, question: str, keys: Sequence[str], reply: str
) -> Match | None:
    """None if it declines, or holds a better answer than the one that it surely gives."""
    text = plain_answer(reply[-TAIL:])
    statement = next(stance.statements(text), None)
    said, plain_keys = statement.line if statement else text, [plain_answer(k) or k for k in keys]
    forms = [unbolded(said), _bare(said)] + ([text[statement.start :]] if statement else [])
    found = [Match(metric(each, plain_keys), each, name) for each in forms if each != reply]
    if (whole := metric(reply, keys)) == 1 or not statement:
        found.insert(0, Match(whole, reply[-WINDOW:], name))
    best = max(found, key=lambda match: match.mark)
    if best.correct or not _is_prose(question, said):
        return best if best.mark or not declines(said) else None

    marks: dict[str, float] = {}
    for run in _runs_of_words(said, plain_keys):  # Its last full stop may be the key's: "Corp.".
        forms = [bare := _bare(run), run.rstrip(",;:")]
        marks[bare] = max(marks.get(bare, 0), *(metric(each, plain_keys) for each in forms))
    better = sorted((each for each in marks if marks[each] > best.mark), key=marks.__getitem__)
    set_apart, is_unsure, tried = _set_apart(said), False, dict[object, float]()
    for each in reversed(better[-_CANDIDATES_TRIED:]):
        # "Boston, and" is only the "Boston" that was passed over, and "not Boston" is a denial.
        is_repeat = marks[each] < tried.setdefault(tuple(content(each)), marks[each])
        if (is_repeat and each != set_apart) or (marks[each] < 1 and stance.asserted(each) != each):
            continue
        match = match_answer(question, each, reply)
        if match.correct if match else each == set_apart:
            return Match(marks[each], each, name, match.is_inferred if match else not statement)
        is_unsure |= not match and marks[each] == 1
    if not best.mark and (is_unsure or declines(said)):
        return None
    return best if best.mark or not set_apart else best._replace(answer=set_apart)


def _is_prose(question: str, text: str) -> bool:
    """A sentence, or a phrase that takes up the question's words, as "Total: 12" does."""
    asked = {*content(question)}
    takes_up = len(asked & {*content(text)}) > 1 and len(text.split()) > 3
    is_labelled = ":" in text and asked & {*content(text.partition(":")[0])}
    return bool(_PROSE.search(text) or takes_up or is_labelled)


def _bare(text: str) -> str:
    """Without the punctuation around it. A bracket that it opens or closes itself stays."""
    bare = _AROUND.sub("", unbolded(text))
    unclosed = bare.count("(") - bare.count(")")
    return "(" * (unclosed < 0) + bare + ")" * (unclosed > 0)


def _runs_of_words(text: str, keys: Sequence[str]) -> Iterator[str]:
    words, longest = text.split()[-_WORDS_READ:], max(len(key.split()) for key in keys) + 2
    for size in range(longest, 0, -1):
        for start in range(len(words) - size + 1):
            yield unbolded(" ".join(words[start : start + size]))


def _set_apart(text: str) -> str:
    """The one phrase in bold or in quotes, or else what its only sentence says that a thing is."""
    if stance.CHANGE_OF_MIND.search(text) or stance.DOUBT.search(text):
        return ""
    for pattern in (BOLD, _QUOTED, *[_PREDICATE] * (len(sentences(text)) == 1)):
        if len(found := {_bare(each) for each in pattern.findall(text)}) == 1:
            before, _, after = unbolded(text).partition(phrase := found.pop())
            clause = "".join(sentences(f"{before}§")[-1:]) + after[:30]
            is_asserted = "§" in stance.asserted(clause) and stance.asserted(phrase) == phrase
            is_offered = is_asserted and not re.search(r"\bor\b", f"{clause} {phrase}")
            return " ".join(phrase.split()) * is_offered
    return ""


def with_braces_boxed(reply: str) -> str:
    """For a prompt that asks for {the answer}. Braces that belong to LaTeX stay as they are."""
    without_echo = reply[-TAIL:].replace("{final answer}", "")
    return _BRACED.sub(lambda found: rf"\boxed{{{found[1]}}}", without_echo)
