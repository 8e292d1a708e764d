"""What every reader starts with: a reply without its markup, as sentences.

Replies can be a megabyte of repetition, so every pattern in this package has bounded look-around.
"""

import re
import unicodedata

WINDOW = 400
TAIL = 20_000
"""Only the end of a very long reply can hold its final answer."""


def any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_SPECIAL_TOKEN = re.compile(
    r"</?s>|<\|?[\w▁]{1,30}\|>|<end_of_\w{1,20}>|<eos>|\[END FINAL RESPONSE\]"
    r"|</?(?:b|strong|em|p|code)>|<br ?/?>|(?<!\S)/(?:no_)?think$"
)
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")
_LATEX_TEXT = re.compile(r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,300})\}")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac ?\{ ?([^{}]{1,30}?) ?\} ?\{ ?([^{}]{1,30}?) ?\}")
_DEGREES = re.compile(r"\^(?:\\circ|\{\\circ\})")
_BOX = re.compile(
    r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}\}){0,300})\}"
    r"|<(?:answer|final_answer|conclusion)>(.{0,300}?)</(?:answer|final_answer|conclusion)>"
    r"|<\|begin_of_box\|>(.{0,300}?)<\|end_of_box\|>"
    r"|[\"'](?:(?:final|correct|selected)[_ ]?(?:answer|option|choice)|answer|choice)[\"'] ?: ?"
    r"(?:\"([^\"\n]{0,300})\"|'([^'\n]{0,300})')",
    re.IGNORECASE | re.DOTALL,
)
_BOX_START = re.compile(r"\\boxed ?\{")
_BOX_TOKENS = re.compile(
    r"<\|begin_of_box\|>((?:(?!<\|begin_of_box).)*?)<\|end_of_box\|>", re.DOTALL
)
_JOINED_BOXES = re.compile(r"\x03([ $]{0,6}(?:or|and|,|/|或)[ $]{0,6})\x02")
_MARKUP = re.compile(
    r"\\[()\[\]]|[`$\u200b\u200e\u200f\ufeff]|\\(?=%)|(?<!\d)\*|\*(?!\d)|(?<!\w)_{1,3}|_{1,3}(?!\w)"
    r"|^[ \t]{0,8}(?:#{1,6}|>|[-•](?= ))[ \t]{0,8}",
    re.MULTILINE,
)
_TYPOGRAPHY = str.maketrans("‘’“”「」【】−–⁄\r", '\'\'""""[]--/\n')
BOLD = re.compile("\x0e([^\x0f]*)\x0f?")
"""How `plain_answer` marks what was in bold."""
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

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n+")


def plain(text: str) -> str:
    """`text` without markup. A boxed, tagged or JSON answer becomes an "Answer:" line."""
    text = unicodedata.normalize("NFKC", text).replace("\r\n", "\n").translate(_TYPOGRAPHY)
    text = _LATEX_FRACTION.sub(r"\1/\2", _LATEX_TEXT.sub(r"\1", text))
    text = _STRUCK_OUT.sub("", _DEGREES.sub("°", text))
    text = _BOX.sub(lambda box: f"\x02{''.join(box.groups('')).strip()}\x03", text)
    text = _JOINED_BOXES.sub(r"\1", text).replace("\x02", "\nAnswer: ").replace("\x03", "\n")
    return _MARKUP.sub("", _SPECIAL_TOKEN.sub("", text)).strip()


def plain_answer(text: str) -> str:
    """`plain`, but for an open answer, whose bold, currency and arithmetic matter."""
    for pattern, kept in _REWRITES.items():
        text = re.sub(pattern, kept, text)
    return re.sub(" +", " ", plain(text)).replace(_DOLLAR, "$")


def last_box(reply: str) -> str | None:
    r"""What the last whole \boxed{…} holds, or else what the last pair of box tokens does."""
    for start in reversed([box.end() for box in _BOX_START.finditer(reply)][-20:]):
        depth = 1
        for brace in re.finditer("[{}]", reply[start:]):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                return reply[start : start + brace.start()]
    return next(reversed(_BOX_TOKENS.findall(reply)), None)


def unbolded(text: str) -> str:
    return re.sub("[\x0e\x0f]", "", text)


def sentences(text: str) -> list[str]:
    return [sentence for piece in SENTENCE_END.split(text) if (sentence := piece.strip())]


def distinct(pieces: list[str]) -> list[str]:
    """`pieces` without the repeats of a model that loops. The last stays last."""
    kept = list(dict.fromkeys(pieces))
    return kept if kept[-1:] == pieces[-1:] else kept + pieces[-1:]


def readable_sentences(text: str) -> list[str]:
    """The distinct sentences of `text`. One that runs on for pages is a loop, and says nothing."""
    return [sentence for sentence in distinct(sentences(text)) if len(sentence) <= 10 * WINDOW]
