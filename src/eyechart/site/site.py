"""What sections add to: pages, entries on the index, and files."""

import hashlib
import json
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eyechart.site import formats, privacy
from eyechart.site.language import LANGUAGES, Strings, Text


@dataclass(frozen=True)
class Leader:
    """A row of a board. Shares are fractions."""

    rank: int | None
    """Its tier."""
    name: str
    value: float
    low: float
    high: float
    count: Text = ""
    marks: Sequence[Text] = ()
    detail: Text = ""
    """The index shows none of these three. They stay for sections that pass them."""


@dataclass(frozen=True)
class Entry:
    """A board, as the index and the navigation show it."""

    page: str
    title: Text
    about: Text
    leaders: Sequence[Leader] = ()
    """Best first. The index says who leads from these."""
    notes: Sequence[Text] = ()
    """What sets it apart from its neighbours, and warnings."""
    label: Text | None = None
    """For the navigation, if the title is too long."""
    verdict: Text = ""
    """What the index says in place of who leads."""


@dataclass(frozen=True)
class Exhibit:
    """A picture that the index may show."""

    picture: str
    title: Text
    caption: Text
    page: str
    part: str = ""
    """What follows the page's address."""


class Site:
    def __init__(self, folder: Path, title: str | None = None, url: str | None = None) -> None:
        """`url` is where it will be published."""
        self.folder, self.title, self.url = folder, title, url and url.rstrip("/") + "/"
        self.exhibits: list[list[Exhibit]] = []
        """Each section's, best first."""
        self.strings = Strings()
        self.entries: list[Entry] = []
        self._templates: list[Path] = []
        self._pages: dict[str, tuple[str, dict[str, object]]] = {}
        self._names = {"index"}
        self.add_section(Path(__file__).parent)

    def add_section(self, folder: Path) -> None:
        if folder / "templates" in self._templates:
            return
        self._templates.append(folder / "templates")
        if (folder / "strings.yaml").exists():
            self.strings.load(folder / "strings.yaml")
        for file in (folder / "static").rglob("*"):
            if file.is_file():
                shutil.copyfile(file, self._path(file.relative_to(folder).as_posix()))

    def page_name(self, *words: str) -> str:
        """A name that is safe in any file system and address, and that no other page has."""
        stem = re.sub(r"[^a-z0-9]+", "-", " ".join(words).lower())[:80].strip("-") or "page"
        name, n = stem, 1
        while name in self._names:
            name = f"{stem}-{(n := n + 1)}"
        self._names.add(name)
        return name

    def add_page(
        self, name: str, template: str, /, *, title: Text, section: str = "", **context: object
    ) -> None:
        if name in self._pages:
            raise ValueError(f"two pages are called {name}")
        self._names.add(name)
        self._pages[name] = template, {"title": title, "section": section, **context}

    def add_entry(self, entry: Entry) -> None:
        self.entries.append(entry)

    def asset(self, data: bytes, suffix: str, folder: str = "pictures") -> str:
        address = f"{folder}/{hashlib.sha256(data).hexdigest()[:20]}.{suffix}"
        self._path(address).write_bytes(data)
        return address

    def png(self, data: bytes) -> str:
        return self.asset(data, "png")

    def data(self, function: str, value: object) -> str:
        """A script that calls `function(value)`: pages on disk can load scripts, but not fetch."""
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return self.asset(f"{function}({text});\n".encode(errors="replace"), "js", "data")

    def render(self) -> None:
        for language in LANGUAGES:
            environment = self._environment(language)
            for name, (template, context) in self._pages.items():
                html = environment.get_template(template).render(context, page_name=name)
                self._path(href(language, name)).write_bytes(html.encode(errors="replace"))

    def _environment(self, language: str) -> Environment:
        environment = Environment(
            loader=FileSystemLoader(self._templates),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=lambda value: self.strings.resolve(language, value),
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.globals |= {
            "lang": language,
            "t": partial(self.strings.text, language),
            "strings": self.strings,
            "href": partial(href, language),
            "href_in": href,
            "entries": self.entries,
            "site_title": self.title,
            "site_url": self.url,
        }
        environment.filters |= {
            "percent": formats.percent,
            "number": formats.number,
            "money": formats.money,
            "seconds": formats.seconds,
            "public": privacy.public,
            "file_name": privacy.file_name,
            "path_from_here": privacy.path_from_here,
        }
        return environment

    def _path(self, address: str) -> Path:
        (path := self.folder / address).parent.mkdir(parents=True, exist_ok=True)
        return path


def href(language: str, name: str) -> str:
    return f"{name}.html" if language == LANGUAGES[0] else f"{name}.{language}.html"
