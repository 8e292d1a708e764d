"""Draw & Guess: finding the guess in a reply, and matching it with a word. No model judges."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from eyechart.rules.reasoning import strip_reasoning

_MARKER = re.compile(
    r"(?:(?<![a-z])[aａ][nｎ][sｓ][wｗ][eｅ][rｒ]|答案)(?:[*_`\"'}]|[^\S\r\n]|</\w{1,6}>){0,8}[:：]",
    re.IGNORECASE,
)
# Only markup that contains letters is listed, and only by name: "<apple>" is a guess.
_MARKUP = re.compile(
    r"</?(?:answer|b|br|code|div|em|h[1-6]|i|p|s|span|strong|u)(?: \w{1,20}=[^<>]{0,200})? ?/?>"
    r"|<\|\w{1,30}\|>|<end_of_\w{1,20}>|<eos>"
    r"|\\(?:boxed|fbox|(?:text|math)[a-z]{0,4}) ?\{"
    r"|```(?:text|txt|plaintext|markdown)[ \t]{0,8}(?=[\r\n]|$)"
)
# A space must follow, or "A/B test" and "A-frame" would lose a letter.
_ARTICLE = re.compile(r"[\W_]*(?:an?|the)[*_`]*\s[\W_]*(?=[a-z0-9\u00e0-\u024f])")
# NFKC is quadratic in a run of combining marks, so it is given a piece at a time.
_PIECE = 1000
# Shapes read as stray letters, so a shorter Latin word inside a longer reading is chance.
_SURE_LENGTH = 4


def extract_guess(reply: str) -> str:
    """The first non-empty line after the last answer marker, or else the whole reply.

    Extracting again changes nothing, so a log may keep the guess in place of the reply.
    """
    *before, guess = _MARKER.split(strip_reasoning(reply))
    if before:
        trimmed = (line.strip().strip("*_ ").strip() for line in guess.splitlines())
        lines = list(filter(None, trimmed))
        guess = next(filter(normalise, lines), lines[0] if lines else "")
    return guess if strip_reasoning(guess) == guess else ""


def normalise(text: str) -> str:
    """The form in which guesses and words compare: letters and digits, in lower case.

    "+" and a "#" after a Latin letter stay too, since C, C++ and C# are three words.
    """
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces).casefold()
    text = _MARKUP.sub("", text)
    if article := _ARTICLE.match(text):
        text = text[article.end() :]
    kept = [""]  # A character that is dropped leaves an empty string.
    for char in text:
        counts = char.isalnum() or char == "+" or (char == "#" and "a" <= kept[-1] <= "z")
        # Vowel signs count; the selector that follows an emoji doesn't.
        is_sign = unicodedata.category(char) in ("Mn", "Mc") and not "\ufe00" <= char <= "\ufe0f"
        kept.append(char if counts or (is_sign and kept[-1]) else "")
    return "".join(kept)


def is_hit(reply: str, accepted: Iterable[str]) -> bool:
    """Whether the guess in `reply` is one of `accepted`: the whole of it, never a part."""
    guess = normalise(extract_guess(reply))
    return bool(guess) and guess in map(normalise, accepted)


def written_answer(readings: Sequence[str], accepted: Iterable[str]) -> str:
    """The normal form of the longest accepted answer in `readings`; empty if there is none."""
    # Without its spaces, or the first letter of "A P P L E" would pass for an article.
    whole = {normalise("".join(reading.split())) for reading in readings}
    tokens = {normalise(token) for reading in readings for token in re.findall(r"\w+", reading)}

    def is_there(form: str) -> bool:
        if form.isascii() and len(form) < _SURE_LENGTH:
            return form in whole | tokens
        return any(form in reading for reading in whole)

    return max(filter(is_there, map(normalise, accepted)), key=len, default="")
