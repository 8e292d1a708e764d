"""Removing what a reply only copies from the prompt.

An option's text after its label is dropped, so that nothing in it ("none of these", "A or B",
"5 m²") is taken for the reply's own doubt, second letter or unfinished sentence.
"""

import re
from collections.abc import Mapping

_FILLED_PLACEHOLDER = re.compile(r"\[LETTER\][ :=]{1,3}(?=\(?[A-Z](?:[.)]|$))", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:answer: ?)?[\[<]?\bLETTER\b[\]>]?")
# A letter with no mark is a label only where an answer may begin.
_LABEL = re.compile(
    r"(?<![A-Za-z0-9])(?<![A-Za-z][.'])[(\[]?"
    r"(?:([A-Z]|[a-z](?=[)\].]))(?:[)\].:、]| ?[-—,]| (?=[(\"]))"
    r"|(?:(?<![^\n:(是为。])|(?<=[:,.!] )|(?<=is )|(?<=[Oo]ption ))(?P<bare>[A-Z]))"
)
_ALNUM = re.compile(r"[^\W_]")
_GOES_ON = re.compile(r"[A-Za-z0-9]|[.,/:-]\d| or [A-Z]\d|(?<=\b[Nn]o) (?:idea|one|way|clue)")
_NEW_SENTENCE = re.compile(r" (?=[A-Z][a-z]* [a-z])")
_ENDS = re.compile(r" *(?:[.;!。(\n]|[-—] |$|,? ?(?:(?:because|since|as|which)\b|因为))")


def without_echoes(text: str, options: Mapping[str, str]) -> str:
    """`text` with "B. cotton" as "(B)", and without the placeholder or the list of options."""
    pieces, done = [], 0
    for label in _LABEL.finditer(text):
        shown = (label[1] or label["bare"]).upper()
        # Where a question gives two options one label, the second keeps that label in its text.
        twins = [(n, own[4:]) for n, own in options.items() if own.startswith(f"({shown}) ")]
        meant = [(shown, options.get(shown, "")), *twins]
        end, letter = max((_echo_end(label, option), n) for n, option in meant)
        if end and label.start() >= done:
            stop = "." * bool(text[end - 1] in ".!?。" or _NEW_SENTENCE.match(text, end))
            pieces.append(f"{text[done : label.start()]}({letter}){stop}")
            done = end
    text = _PLACEHOLDER.sub("", _FILLED_PLACEHOLDER.sub("Answer: ", "".join(pieces) + text[done:]))
    listed = r"[\s.,;]{1,8}".join(rf"\({letter}\)" for letter in options)
    return re.sub(rf"{listed}(?! [a-z])", "", text) if len(options) > 1 else text


def _echo_end(label: re.Match[str], option: str) -> int:
    """Where `option` ends, or 0 unless it follows `label`, however it is spaced or typeset."""
    text, end = label.string, label.end()
    for char in _ALNUM.findall(option):
        found = _ALNUM.search(text, end, end + 40)
        if not found or found[0].casefold() != char.casefold():
            cut_short = not label.start() and label[1] and label.end() < end == len(text)
            return end if cut_short else 0
        end = found.end()
    tail = _ALNUM.split(option)[-1]
    closing = f"{tail})]\"'" + ' ("' * (tail == option)
    while end < len(text) and text[end] in closing:
        end += 1
    echo = text[label.end() : end].rstrip()
    end = label.end() + len(echo)
    if not (option and echo) or _GOES_ON.match(text, end) or echo.count("=") > option.count("="):
        return 0
    # "A red plate", "Bright", "B = 5" and a sentence on the next line only start alike.
    doubtful = (label["bare"] and (label["bare"] in "AI" or echo[0].isalpha())) or "\n" in echo
    return end if not doubtful or _ENDS.match(text, end) or _NEW_SENTENCE.match(text, end) else 0
