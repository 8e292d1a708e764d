"""Marking a mathematical answer: an equal expression, or the same number to two decimals."""

import re
from collections.abc import Sequence

from eyechart.rules import stance
from eyechart.rules.expressions import compare
from eyechart.rules.open_answers import Match, final_answer
from eyechart.rules.text import TAIL, any_case, last_box, plain, sentences
from eyechart.rules.values import ASKS_ROUNDING, quantities
from eyechart.rules.words import with_digits

_LEAST_PLACES = 2
_ANNOUNCED = any_case(r".*\banswer\W{0,3}(?:\bis\b:?|:)[\s*]*([^\n]+)")
_INLINE = re.compile(r"\$\$?([^$]+)\$|\\[(\[](.+?)\\[)\]]")
_LEADS_UP = re.compile(r"(?:\b(?:is|be|equals)|[=:]|^)\W*$")
_OPERATOR = re.compile(r"rac\b|rac\d|\\(?:sqrt|pi|cdot|times|log|infty)|[\^√π/]|\w ?[-+*] ?\w")
_A_WORD = any_case(
    r"(?<![\\a-z])(?:(?!sin|cos|tan|log|exp)[a-z]{3}|(?:i[fnst]|[nst]o|o[fnr]|[bw]e|a[nst]|by)\b)"
    r"|[^\x00-\x7f]"
)
_UNIT = r"(?:square |sq\.? |cubic )?(?:[cmkd]?m|in(?:ch(?:es)?)?|f(?:ee)?t|[a-z]{4,})"
# From the ways in which models and keys write an expression, to the parser's.
_REWRITES = {
    "\f": r"\\f",  # Where "\frac" was taken for an escape.
    r"\\?[$%]|\*\*|\\[()\[\],;! ]|\\(?:left|right|displaystyle)\b|\^ ?\{?\\circ\}?|°": "",
    r"\\?(?:text|mathrm|mbox)? ?\{[ ~]*[a-z][a-z .]*\}(?<!\{[a-z]\})(?:\^\{?[23]\}?)?[ .]*$": "",
    r"\\text ?\{ ?m\}(?:\^\{?[23]\}?)?[ .]*$": "",
    rf"(?<=[\d}})]) {_UNIT}(?:\^\{{?[23]\}}?|[²³])?\.?$|\.$": "",
    r"(?<=\d)\{?,\}?(?=\d{3}\b)(?![^()]*\))": "",
    r"(?:√|(?<!\\)\bsqrt) ?(?:\(([^()]*)\)|([\d.]+|\w))": r"\\sqrt{\1\2}",
    r"π|(?<![\\a-z])pi\b": r"\\pi ",
    "[×·]": r"\\cdot ",
    "−": "-",
    "²": "^2",
    "³": "^3",
    r"frac ?(\d)": r"frac{\1}",
    r"(frac\{[^{}]*\}) ?(\d)": r"\1{\2}",
    r"\^(\d\d+)": r"^{\1}",
    r"^(\d+) ?: ?(\d+)$": r"\1/\2",
}


def equal_expression(question: str, keys: Sequence[str], reply: str) -> Match | None:
    """Plain numbers and words are left to the rule for open answers, which knows their units."""
    match, said = final_answer(question, keys, reply), _expression_in(reply[-TAIL:])
    if said and (_OPERATOR.search(" ".join([said, *keys])) or not match):
        found = [_is_equal(question, _latex(key), _latex(said)) for key in keys]
        if any(found) or None not in found:
            return Match(int(any(found)), said, "equal expression")
    if match and (match.correct or not any(map(_OPERATOR.search, keys))):
        return match
    # The prose may give a decimal that rounds as the key does.
    for number in reversed(list(quantities(with_digits(plain(reply[-TAIL:]))))[-3:]):
        decimal = f"{float(number.value):.10f}".rstrip("0")
        if number.step and any(_is_equal(question, _latex(key), decimal) for key in keys):
            given = final_answer(question, [decimal], reply)
            return given if given and given.correct else match
    return match


def _expression_in(reply: str) -> str:
    """As it is written: the last box, an announced answer, or the formula that ends the reply."""
    statement = next(stance.statements(text := plain(reply)), None)
    if stance.CHANGE_OF_MIND.search(text[statement.start :] if statement else ""):
        return ""
    box, announced = last_box(reply), _ANNOUNCED.findall(reply) if statement else []
    if box is not None:
        is_last = statement and not re.search(r"\}[ $]*(?:or|and|,)[ $]*\\boxed", reply[-200:])
        is_later = announced and reply.rfind(announced[-1]) > reply.rfind(box) + len(box)
        if not is_later:
            return box.strip() if is_last else ""
    last = sentences(announced[-1])[0] if announced else "".join(sentences(reply)[-1:])
    if not _A_WORD.search(_latex(last)) and (announced or len(sentences(reply)) == 1):
        return last
    formula = next(reversed(list(_INLINE.finditer(last))), None)
    is_asserted = stance.asserted(last) == last and not re.search(r"\bor\b|\?$", last)
    if formula and is_asserted and _LEADS_UP.search(last, 0, formula.start()):
        return formula[1] or formula[2]
    return ""


def _latex(expression: str) -> str:
    """What it comes to, after any equals sign."""
    expression = (last_box(expression) or expression).strip(" \n")
    expression = re.split(r"=|≈|\\approx", expression)[-1]
    for pattern, written in _REWRITES.items():
        expression = re.sub(pattern, written, expression).strip(" \n")
    return expression


def _is_equal(question: str, key: str, said: str) -> bool | None:
    """Two exact forms must be equal. Where one is a decimal, they must agree once rounded."""
    if _A_WORD.search(f"{key} {said}") or not (found := compare(key, said)):
        return None
    decimals = [max(map(len, re.findall(r"\.(\d+)", each)), default=0) for each in (key, said)]
    if found.is_equal or not (found.values and any(decimals)):
        return found.is_equal
    is_asked = decimals[0] and ASKS_ROUNDING.search(question)
    places = decimals[0] if is_asked else max(_LEAST_PLACES, min(decimals))
    return all(a == b or round(a, places) == round(b, places) != 0 for a, b in found.values)
