"""What sections add to: pages, entries in the navigation, and files."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eyechart.site.language import (
    LANGUAGES,
    PageText,
    money,
    number,
    percent,
    say,
    seconds,
    strings,
    term,
    translate,
)
from eyechart.site.privacy import file_name, path_from_here, public

_HERE = Path(__file__).parent
_FILTERS = (percent, number, money, seconds, public, file_name, path_from_here)


class NavEntry(NamedTuple):
    """A board, as the navigation and the front page show it."""

    page: str
    title: PageText
    verdict: PageText
    """Who leads."""
    notes: Sequence[PageText] = ()
    """What sets it apart from its neighbours, and warnings."""
    about: PageText = ""
    label: PageText = ""
    """For the navigation, if the title is too long."""


class Exhibit(NamedTuple):
    """A picture that the front page may show."""

    picture: str
    title: PageText
    caption: PageText
    page: str = ""
    fragment: str = ""


@dataclass
class Site:
    folder: Path
    title: str | None = None
    url: str | None = None
    with_published: bool = False
    with_questions: bool = False
    entries: list[NavEntry] = field(default_factory=list)
    exhibits: list[list[Exhibit]] = field(default_factory=list)
    """Each board's, best first."""
    _pages: dict[str, tuple[str, dict[str, object]]] = field(default_factory=dict)
    _names: set[str] = field(default_factory=lambda: {"index"})

    def page_name(self, *words: str) -> str:
        """A name that is safe in any file system and address, and that no other page has."""
        stem = re.sub(r"[^a-z0-9]+", "-", " ".join(words).lower())[:80].strip("-") or "page"
        name, n = stem, 1
        while name in self._names:
            name = f"{stem}-{(n := n + 1)}"
        self._names.add(name)
        return name

    def add_page(self, name: str, template: str, /, section: str = "", **context: object) -> None:
        """`name` is from `page_name`. `section` is the entry to mark in the navigation."""
        self._pages[name] = template, {"page_name": name, "section": section, **context}

    def asset(self, data: bytes, suffix: str, folder: str = "pictures") -> str:
        """Writes it under a hashed name, and returns its address."""
        return self._write(f"{folder}/{hashlib.sha256(data).hexdigest()[:20]}.{suffix}", data)

    def data(self, function: str, value: object) -> str:
        """A script that calls `function(value)`: pages on disk can load scripts, but not fetch."""
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return self.asset(f"{function}({text});\n".encode(errors="replace"), "js", "data")

    def render(self) -> None:
        """Writes the pages, and the static files that they use."""
        used = set()
        for language in LANGUAGES:
            for name, (template, context) in self._pages.items():
                html = _environment(language).get_template(template).render(context, site=self)
                self._write(href(language, name), html.encode(errors="replace"))
                used |= set(re.findall(r'"static/([\w.-]+)"', html))
        for file in _HERE.rglob("static/*"):
            if file.name in used:
                self._write(f"static/{file.name}", file.read_bytes())

    def _write(self, address: str, data: bytes) -> str:
        (path := self.folder / address).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return address


def href(language: str, name: str) -> str:
    return f"{name}.html" if language == LANGUAGES[0] else f"{name}.{language}.html"


@cache
def _environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(list(_HERE.rglob("templates"))),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=partial(translate, language),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "lang": language,
        "t": lambda key, /, **values: translate(language, say(key, **values)),
        "term": term,
        "strings": strings(),
        "href": partial(href, language),
        "href_in": href,
    }
    environment.filters |= {function.__name__: function for function in _FILTERS}
    return environment
