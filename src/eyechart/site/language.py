"""The site's words, in English and Chinese."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Any

LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class Phrase:
    """A string whose language is not chosen until a page prints it."""

    key: str
    values: dict[str, object] = field(default_factory=dict, hash=False)


Text = str | Phrase


def say(key: str, /, **values: object) -> Phrase:
    return Phrase(key, values)


def in_each_language(texts: Mapping[str, str], ending: str = "") -> Text:
    """A benchmark's own words. English stands in for a language that it lacks."""
    english = texts.get("en", "")
    return say("acc.own_words", **{name: texts.get(name, english) + ending for name in LANGUAGES})


class Strings:
    def __init__(self) -> None:
        self._table: dict[str, list[str]] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._table

    def load(self, file: Path) -> None:
        import yaml

        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        for key, forms in yaml.load(file.read_text(encoding="utf-8"), loader).items():
            if key in self._table or len(forms) != len(LANGUAGES):
                raise ValueError(f"{file.name}: {key} must appear once, as [English, Chinese]")
            self.add(key, forms)

    def add(self, key: str, forms: list[str]) -> None:
        self._table[key] = forms

    def text(self, language: str, key: str, /, **values: object) -> str:
        resolved = {name: self.resolve(language, value) for name, value in values.items()}
        return _Counting().format(self._table[key][LANGUAGES.index(language)], **resolved)

    def resolve(self, language: str, value: object) -> object:
        if isinstance(value, Phrase):
            return self.text(language, value.key, **value.values)
        return value


class _Counting(Formatter):
    def format_field(self, value: Any, format_spec: str) -> Any:
        if "/" in format_spec:
            return f"{value:,} {format_spec.split('/')[value != 1]}"
        return super().format_field(value, format_spec)


def listed(items: Sequence[Text], most: int = 3) -> Text:
    """ "A, B and C". Beyond `most`, the rest are counted."""
    if len(items) > most + 1:
        items = [*items[:most], say("list.others", n=len(items) - most)]
    if len(items) == 1:
        return items[0]
    return say(
        "list.and" if len(items) == 2 else "list.comma",
        first=items[0],
        rest=listed(items[1:], most),
    )


def joined(sentences: Sequence[Text]) -> Text:
    first, *rest = sentences
    return say("sentences", first=first, rest=joined(rest)) if rest else first
