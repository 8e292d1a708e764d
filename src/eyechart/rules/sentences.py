"""An open answer's reply as sentences, which keep its bold, its currency and its arithmetic."""

import re

from eyechart.rules import prose
from eyechart.rules.words import words

BOLD = re.compile("\x0e([^\x0f]*)\x0f?")
"""How `plain` marks what was in bold."""
_DOLLAR = "\x04"
_REWRITES = {
    r"\*\*(?![^*\n]*(?i:answer))([^*\n]{1,200}?)([.,]?)(?<!:)\*\*(?!:)": "\x0e\\1\x0f\\2",
    r"\\\$": _DOLLAR,
    r"(?<!\w)\$(?=\S)([^$\n]{1,200})(?<=[^\s\\(])\$(?!\d)": r"\1",  # A formula's are no money.
    r"(?<!\$)\$(?= ?-?\.?\d)|(?<=\d) ?\$(?!\$)": _DOLLAR,
    r" \* |\\(?:times|cdot|div)\b": " × ",
    r"\\approx\b": "≈",
    r"\^ ?(?:\{\\circ\}|\\circ)": "°",
    r"(?<=\d)(?=[¹²³⁴-⁹⁻])": "^",
    r"\\[,;! ]|\\left|\\right|(?<=[\d}])~|\\(?=%)|(?<=\d)(?=[¼-¾⅐-⅞]|\\[dt]?frac)": " ",
    r"(?<=\^)\{(-?\d+)\}|\{(,)\}": r"\1\2",
    # These echo the prompt, or only speak of the answer.
    r"(?im)answer: \W?(?:your|the) (?:final )?answer\W*$|answer is (?=\w+ed (?:in|on|by)\b)"
    r"|\b(?:g[eo]t|find|at|calculated?) (?:the|this|my) answer:": "",
}
_ABBREVIATION = (
    r"\b(?:Mrs?|Ms|Dr|St|Prof|Fig|vs|approx|Rs|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)\. "
    r"|\b[A-Z]\w{0,20}\.? (?:[A-Z]\. ){1,4}(?!Th|I[tn]\b)"
)
_ITEM_NUMBER = re.compile(r"(?<=\n)\d\d?[.)] |^1[.)] (?=[^\n]*\n+2[.)] )")
_IS = r"\b(?:is|are|was|were|has|have)\b"
_TWO_CLAUSES = re.compile(
    rf"({_IS}[^\n.]{{1,80}}?)(?:,? (?:and|while|whereas)|;) (?=(?:the|its?) [^\n,.]{{0,60}}{_IS})"
)
_LONGEST = 1000


def plain(text: str) -> str:
    for pattern, kept in _REWRITES.items():
        text = re.sub(pattern, kept, text)
    return re.sub(" +", " ", prose.plain(text)).replace(_DOLLAR, "$")


def unbolded(text: str) -> str:
    return re.sub("[\x0e\x0f]", "", text)


def sentences(text: str, reference: str, kind: str) -> list[str]:
    """A list's items may be lines of their own, and a full stop inside the key ends nothing."""
    text = re.sub(r"(?<=\bis):? ?\n\s*", " ", _ITEM_NUMBER.sub("", text))
    if kind == "list" and not re.search(r"[a-z]{3}\. [A-Z]\w* \w+ \w", text):
        found = [each.replace("\n", "; ") for each in re.split(r"\n\s*\n", text) if each.strip()]
    else:
        text = re.sub(r"\bNo\. ?(?=\d)", "No. " if kind == "yes or no" else "number ", text)
        whole = rf"{_ABBREVIATION}|(?i:%s)" % r"\W{0,3}".join(re.findall(r"\w+", reference))
        text = re.sub(whole, lambda each: re.sub("[.!?] |\n", " ", each[0]), text)
        text = re.sub(r"(?<=[A-Za-z])\. (?=[a-z])", ", ", text)
        found = prose.sentences(_TWO_CLAUSES.sub(r"\1\n", text))
    return [each for each in prose.distinct(found) if len(each) < _LONGEST + len(reference)]


def undenied(sentence: str, given: str) -> str:
    """What `sentence` asserts. A "not" or a "than" that repeats what was `given` denies nothing."""
    cues = [re.escape(word) for word in set(words(given)) if not prose.asserted(f"{word} x")]
    kept = rf"(?i)\b(?:{'|'.join(cues) or '(?!)'}|than(?= \W?\d|[^,;]* {_IS}))\b"
    return prose.asserted(re.sub(kept, r"\g<0>_", sentence)).replace("_ ", " ")
