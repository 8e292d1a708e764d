"""Sentences in English and Chinese, written once for the terminal and the site.

A string in a `strings.yaml` is `key: [English, Chinese]`, with `{name}` for a value and
`{n:word/words}` for a count and its noun. Templates call `t("key", n=3)`, and Python `say`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from numbers import Number
from pathlib import Path
from string import Formatter
from typing import Any

import yaml
from markupsafe import Markup, escape

LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class Phrase:
    """A string whose language is not chosen until it is printed. As text, it is English."""

    key: str
    values: Mapping[str, object] = field(hash=False)

    def __str__(self) -> str:
        return str(translate("en", self))


PageText = str | Phrase


def say(key: str, /, **values: object) -> Phrase:
    return Phrase(key, values)


def in_each_language(texts: Mapping[str, str], ending: str = "") -> PageText:
    """A benchmark's own words. English stands in for a language that it lacks."""
    english = texts.get("en", "")
    return say("own_words", **{name: texts.get(name, english) + ending for name in LANGUAGES})


@cache
def strings() -> dict[str, list[str]]:
    files = Path(__file__).parent.rglob("strings.yaml")
    tables = (yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files)
    return {key: forms for table in tables for key, forms in table.items()}


def translate(language: str, text: Any) -> Any:
    """Anything but a `Phrase` stays as it is."""
    if not isinstance(text, Phrase):
        return text
    values = {name: translate(language, value) for name, value in text.values.items()}
    return _Counting().format(strings()[text.key][LANGUAGES.index(language)], **values)


class _Counting(Formatter):
    def format_field(self, value: Any, format_spec: str) -> Any:
        if "/" in format_spec:
            return f"{value:,} {format_spec.split('/')[value != 1]}"
        return super().format_field(value, format_spec)


def as_html(language: str, text: Any) -> Any:
    """As `translate`, but escaped, and with a value called `command` set as code."""
    if not isinstance(text, Phrase):
        return text
    values = {name: as_html(language, value) for name, value in text.values.items()}
    values = {name: v if isinstance(v, Number) else escape(v) for name, v in values.items()}
    form = str(escape(strings()[text.key][LANGUAGES.index(language)]))
    code = '<code class="command">{command}</code>' if values.get("command") else ""
    return Markup(_Counting().format(form.replace("{command}", code), **values))
