"""What pages say: words and figures in English and Chinese, and names without paths or keys.

A string in a `strings.yaml` is `key: [English, Chinese]`, with `{name}` for a value and
`{n:word/words}` for a count and its noun. Templates call `t("key", n=3)`, and Python `say`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import yaml

from eyechart.results.text import figures
from eyechart.store.cautions import Caution

LANGUAGES = ("en", "zh")
_LOGIN = re.compile(r"(?<=://)[^/\s@]+@")
_QUERY = re.compile(r"(://[^\s?]+)\?[^\s,)'\"]*")
_KEY = re.compile(
    r"""(?ix) ((?:api[_-]?key|secret|password|authorization|(?<![a-z])token)["']?\s*[=:]\s*["']?)
    (?:bearer\s+)?[^\s,)'"}]+"""
)
# A path starts a word, or follows a provider: hf-vision//home/me/model.
_FOLDERS = re.compile(
    r"""(?x) (?: file://+ | (?<![^\s=('"\[]) | (?<=[\w-]/) )
    (?: ~?/ | [A-Za-z]:[\\/] ) (?: (?: [^/\\\n,()'"=] | \([^/\\()=]*\) | \b'\b )+ [/\\] )*
    (?=[^\s/\\])"""
)


@dataclass(frozen=True)
class Phrase:
    """A string whose language is not chosen until a page prints it."""

    key: str
    values: Mapping[str, object] = field(hash=False)


PageText = str | Phrase


def say(key: str, /, **values: object) -> Phrase:
    return Phrase(key, values)


@cache
def strings() -> dict[str, list[str]]:
    tables = (yaml.safe_load(f.read_bytes()) for f in Path(__file__).parent.rglob("strings.yaml"))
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


def term(kind: str, name: str) -> PageText:
    """A name from a log, translated if the site has a string for it."""
    return say(key) if (key := f"{kind}.{name}") in strings() else name


def in_each_language(texts: Mapping[str, str], ending: str = "") -> PageText:
    """A benchmark's own words. English stands in for a language that it lacks."""
    english = texts.get("en", "")
    return say("acc.own_words", **{name: texts.get(name, english) + ending for name in LANGUAGES})


def joined(texts: Sequence[PageText], by: str = "sentences") -> PageText:
    first, *rest = texts
    return say(by, first=first, rest=joined(rest, by)) if rest else first


def listed(items: Sequence[PageText], most: int = 3) -> PageText:
    """As in "A, B and C". Beyond `most`, the rest are counted."""
    if len(items) > most + 1:
        items = [*items[:most], say("list.others", n=len(items) - most)]
    return joined([*items[:-2], joined(items[-2:], "list.and")], "list.comma")


def numbered(names: list[str], form: str = "{} #{}") -> list[str]:
    """With a number after each name that is not unique."""
    return [
        form.format(name, names[: n + 1].count(name)) if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]


def caution_text(caution: Caution) -> PageText:
    values = {key: public(v) if isinstance(v, str) else v for key, v in caution.values.items()}
    return say(f"caution.{caution.kind}", name=public(caution.name), **values)


def percent(share: float | None, sign: bool = True) -> PageText:
    return say("unknown") if share is None else f"{100 * share:.1f}" + "%" * sign


def number(value: float | None) -> PageText:
    return say("unknown") if value is None else f"{value:,.0f}"


def money(amount: float | None) -> PageText:
    """Without a sign: prices name no currency."""
    return say("unknown") if amount is None else figures(amount, 2)


def seconds(value: float | None) -> PageText:
    return say("unknown") if value is None else say("seconds", value=figures(value, 1))


def public(text: object) -> str:
    """`text` with each absolute path cut to its last name, and without credentials."""
    clean = _QUERY.sub(r"\1", _LOGIN.sub("", str(text)))
    return _FOLDERS.sub("…/", _KEY.sub(r"\1…", clean))


def file_name(location: str) -> str:
    return re.split(r"[/\\]", public(location).rstrip("/\\"))[-1]


def path_from_here(location: str) -> str:
    """From the folder in which the site is built. Of a file outside that, only its name."""
    local, here = location.removeprefix("file://"), Path.cwd()
    if "://" in local or here == here.parent or not Path(local).resolve().is_relative_to(here):
        return file_name(location)
    return Path(local).resolve().relative_to(here).as_posix()


def public_word(word: str) -> str:
    """A word of a command that the reader may run."""
    return path_from_here(word) if re.search(r"(?i)\.(eval|json|ya?ml)$", word) else public(word)
