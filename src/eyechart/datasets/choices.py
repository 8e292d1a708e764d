"""The text of a multiple-choice question: its stem, lettered options and closing line."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from eyechart.files.rows import BadRow, Row, as_list

LETTER = "Answer with the option's letter from the given choices directly."
_CLOSING = f"\n{LETTER}"  # As V*Bench's.
MARKERS = (
    re.compile(r"^[^\S\n]*[(（]([A-Za-z])[)）][^\S\n]*", re.MULTILINE),
    re.compile(r"^[^\S\n]*([A-Za-z])[).:][^\S\n]+", re.MULTILINE),
    re.compile(r"(?<!\S)\(([A-Z])\)[^\S\n]*"),
    re.compile(r"(?<!\S)\(([a-z])\)[^\S\n]*"),
)
# MMStar's "Options: A: x, B: y".
_AFTER_HEADING = re.compile(r"(?:(?<=Options: )|, )([A-Z]): ")
_IMAGE_MARK = re.compile(r"<image[ _]?\d*>")
_LETTER_COLUMN = re.compile(r"(?:(?:option|choice|answer|opt|选项)[ _-]?)?\(?([a-z])[).]?")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|opt|选项)[ _-]?(\d{1,2})")
_USUAL_COUNT = 4


@dataclass(frozen=True)
class Choices:
    options: tuple[str, ...]
    frame: tuple[str, ...]
    """The text before, between and after the options, letters included. It is one piece if the
    text doesn't list them: they may be in the picture."""
    stem: str

    @classmethod
    def write(cls, stem: str, options: Sequence[str]) -> "Choices":
        """Laid out as V*Bench's rows are."""
        for letter, option in zip(ascii_uppercase, options, strict=False):
            if not option.strip():
                raise BadRow(f"option {letter} is empty")
        stripped = [option.strip() for option in options]
        return cls.lettered(stem.strip(), stripped, "({}) ", after=_CLOSING)

    @classmethod
    def lettered(
        cls, stem: str, options: Sequence[str], label: str, before: str = "", after: str = ""
    ) -> "Choices":
        """A line for each option, as it is. `label` is like "{}. "."""
        if not 2 <= len(options) <= len(ascii_uppercase):
            raise BadRow(f"a question needs 2 to 26 options, and this has {len(options)}")
        first, *marks = (f"\n{label.format(n)}" for n in ascii_uppercase[: len(options)])
        return cls(tuple(options), (stem + before + first, *marks, after), stem.strip())

    @classmethod
    def find(cls, text: str, options: Sequence[str] = (), answer: str = "") -> "Choices":
        """For a text that must be sent as it is. If it doesn't plainly list its options, they are
        `options`, or else bare letters as far as D or `answer`."""
        letter = answer.strip(" ().").upper()
        needed = ascii_uppercase.find(letter) + 1 if len(letter) == 1 else 0
        with suppress(BadRow):
            found = cls.parse(text)
            if len(found.options) == len(options) or (not options and len(found.options) >= needed):
                return found
        return cls(tuple(options) or ("",) * max(needed, _USUAL_COUNT), (text,), text.strip())

    @classmethod
    def parse(cls, text: str, markers: Sequence[re.Pattern[str]] = MARKERS) -> "Choices":
        inline = _from_last_a(_AFTER_HEADING, text) if "Options: A: " in text else []
        found = inline or next(filter(None, (_from_last_a(m, text) for m in markers)), [])
        if not found:
            raise BadRow('the text has no options; expected a line "(A) …" for each, two or more')
        letters = "".join(mark[1].upper() for mark in found)
        if not ascii_uppercase.startswith(letters):
            raise BadRow(f"the options are lettered {', '.join(letters)}, not in order from A")
        last_line_end = (text + "\n").index("\n", found[-1].end())
        if inline and "\n" in text[found[0].end() : found[-1].start()]:  # Such as lines of code.
            last_line_end = len(text)
        ends = [*(mark.start() for mark in found[1:]), last_line_end]
        options, frame, start = [], [], 0
        for mark, end in zip(found, ends, strict=True):
            if not (option := text[mark.end() : end].rstrip()):
                raise BadRow(f"option {mark[1]} is empty")
            options.append(option)
            frame.append(text[start : mark.end()])
            start = mark.end() + len(option)
        return cls(tuple(options), (*frame, text[start:]), text[: found[0].start()].strip())

    @classmethod
    def of(cls, metadata: Mapping[str, Any]) -> "Choices":
        """A sample's. The first logs don't say where the options stand."""
        text, spans = metadata["question"], metadata.get("option_spans")
        if "unlisted_options" in metadata:
            return cls(tuple(metadata["unlisted_options"]), (text,), text.strip())
        if not spans:
            return cls.parse(text)
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        pieces = [text[start:end] for start, end in pairwise(edges)]
        stem = "".join(pieces[0].rsplit(maxsplit=1)[:-1])  # Without the first letter.
        return cls(tuple(pieces[1::2]), tuple(pieces[::2]), stem.strip())

    @property
    def is_listed(self) -> bool:
        return len(self.frame) > 1

    @property
    def can_rotate(self) -> bool:
        """Not if the options stand for images that follow the text, or are only the letters that
        the picture shows."""
        bare = all(option.strip(" ().").upper() == n for n, option in self.by_letter.items())
        return self.is_listed and not bare and not any(map(_IMAGE_MARK.search, self.options))

    @property
    def letters(self) -> str:
        return ascii_uppercase[: len(self.options)]

    @property
    def by_letter(self) -> dict[str, str]:
        return dict(zip(self.letters, self.options, strict=True))

    def as_metadata(self) -> dict[str, Any]:
        """With where each option starts and ends in `text()`."""
        if not self.is_listed:
            return {"options": len(self.options), "unlisted_options": list(self.options)}
        pieces = chain.from_iterable(zip(self.frame, self.options, strict=False))
        spans = list(map(list, pairwise(accumulate(map(len, pieces)))))
        return {"options": len(self.options), "option_spans": spans[::2]}

    def letter_of(self, answer: str, field: str = "answer") -> str:
        """The option that `answer` names, by its letter in either case, its text, or both."""
        plain = unicodedata.normalize("NFKC", answer).strip()
        letter = plain.strip("().").upper()
        if letter in list(self.letters):
            return letter
        forms = {n: (own.casefold(), f"{n}. {own}".casefold()) for n, own in self.by_letter.items()}
        named = [n for n in forms if plain.casefold() in forms[n]]
        if len(named) != 1:
            listed = ", ".join(self.letters)
            raise BadRow(f"the {field} {answer[:40]!r} is not one of the options ({listed})")
        return named[0]

    def are_one(self, *letters: str) -> bool:
        """Whether these options only repeat one text."""
        text, *others = {self.by_letter[letter] for letter in letters}
        return bool(text) and not others and "image" not in text

    def text(self, rotation: int = 0) -> str:
        options = (*rotated(self.options, rotation), "") if self.is_listed else ("",)
        return "".join(part + option for part, option in zip(self.frame, options, strict=True))


def rotated(options: Sequence[str], rotation: int) -> list[str]:
    """Each option moved up `rotation` places, the first ones to the end."""
    return [*options[rotation:], *options[:rotation]]


def rotated_letter(letter: str, count: int, rotation: int) -> str:
    """The letter that an option has after `rotated`."""
    return ascii_uppercase[(ascii_uppercase.index(letter) - rotation) % count]


def _from_last_a(marker: re.Pattern[str], text: str) -> list[re.Match[str]]:
    marks = list(marker.finditer(text))
    starts = [i for i, mark in enumerate(marks[:-1]) if mark[1] in "Aa"]
    return marks[starts[-1] :] if starts else []


def option_columns(row: Row) -> list[str]:
    """Those like "A", "Option B" or "choice_3", in order. A lone "x" or "y" is none."""
    lettered = {found[1]: found[0] for c in row.fields if (found := _LETTER_COLUMN.fullmatch(c))}
    # One letter may be skipped, so that a row which lacks an option is seen to.
    gaps = (n for n in range(26) if lettered.keys().isdisjoint(ascii_lowercase[n : n + 2]))
    if letters := ascii_lowercase[: next(gaps, 26)]:
        return [lettered.get(letter, letter) for letter in letters]
    numbered = filter(None, map(_NUMBERED_OPTION.fullmatch, row.fields))
    return [found[0] for found in sorted(numbered, key=lambda found: int(found[1]))]


def options_in_columns(row: Row) -> list[str]:
    """Without the unused ones at the end."""
    options = [row.optional_text(column).strip() for column in option_columns(row)]
    while options and not options[-1]:
        options.pop()
    return options


def choices_of(row: Row, text: str, options: object = None) -> Choices:
    """Those that `text` lists. Where VLMEvalKit has moved them into columns, they are added."""
    in_columns = options_in_columns(row)
    found = Choices.find(text, as_list(options) or in_columns, row.optional_text("answer"))
    if found.is_listed or not in_columns:
        return found
    return Choices.lettered(text, in_columns, "({}) ", after=_CLOSING)
