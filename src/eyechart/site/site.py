"""The site's pages and files, and putting them in place of the last build's."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from eyechart.errors import EyechartError
from eyechart.phrases import LANGUAGES, PageText, as_html, say, strings, translate
from eyechart.results.sweeps import MARGIN
from eyechart.results.text import p_value
from eyechart.site import language

MANIFEST = ".eyechart-site.json"
"""By file, the hashes of the contents that the site has given it."""
_HERE = Path(__file__).parent
_FILTERS = ("percent", "number", "money", "seconds", "public", "file_name", "path_from_here")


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
    """Where it will be published."""
    with_published: bool = False
    with_questions: bool = False
    margin: float = MARGIN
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
        return self._write(f"{folder}/{sha256(data).hexdigest()[:20]}.{suffix}", data)

    def data(self, function: str, value: object) -> str:
        """A script that calls `function(value)`: pages on disk can load scripts, but not fetch."""
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return self.asset(f"{function}({text});\n".encode(errors="replace"), "js", "data")

    def render(self) -> None:
        """Writes the pages, and the static files that they use."""
        used = set()
        for lang in LANGUAGES:
            for name, (template, context) in self._pages.items():
                html = _environment(lang).get_template(template).render(context, site=self)
                self._write(_href(lang, name), html.encode(errors="replace"))
                used |= set(re.findall(r'"static/([\w.-]+)"', html))
        for file in _HERE.rglob("static/*"):
            if file.name in used:
                self._write(f"static/{file.name}", file.read_bytes())

    def _write(self, address: str, data: bytes) -> str:
        (path := self.folder / address).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return address


def _href(lang: str, name: str) -> str:
    return f"{name}.html" if lang == LANGUAGES[0] else f"{name}.{lang}.html"


@cache
def _environment(lang: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(list(_HERE.rglob("templates"))),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=partial(as_html, lang),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "lang": lang,
        "t": lambda key, /, **values: translate(lang, say(key, **values)),
        "term": language.term,
        "strings": strings(),
        "href": partial(_href, lang),
        "href_in": _href,
    }
    environment.filters |= {name: getattr(language, name) for name in _FILTERS}
    environment.filters["p_value"] = p_value
    return environment


@contextmanager
def publishing(out: Path) -> Iterator[Path]:
    """An empty folder to build in. Its files go to `out` only if the whole build succeeds."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()  # Fail before the slow part.
        with TemporaryDirectory(prefix="eyechart-site-") as staging:
            yield Path(staging)
            _replace(Path(staging), out)
    except OSError as error:
        raise EyechartError(f"Can't write the site to {out}: {error.strerror or error}.") from error


def _replace(staging: Path, out: Path) -> None:
    """It touches nobody else's files."""
    files = sorted(filter(Path.is_file, staging.rglob("*")))
    new = {file.relative_to(staging).as_posix(): [_hash(file)] for file in files}
    old = _recorded(out) if (out / MANIFEST).exists() else {}
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    for name, ours in both.items():
        # One that is not built again counts too, since it may show a row that has been deleted.
        if (out / name).exists() and _hash(out / name) not in ours:
            raise EyechartError(
                f"{out / name} is in the way: the site did not write it, or it has been edited. "
                "Move it, or choose another folder."
            )
    # Recorded first, so that the next build can clear up after an interrupted one.
    (out / MANIFEST).write_text(json.dumps(both, indent=0))
    for name in new:
        if not (file := out / name).exists() or old.get(name) != new[name]:
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                shutil.copyfile(staging / name, file)
            except BaseException:
                file.unlink(missing_ok=True)  # Half a file would pass for a stranger's.
                raise
    for file in filter(Path.exists, (out / name for name in old.keys() - new.keys())):
        file.unlink()
        with suppress(OSError):  # Only an empty folder goes.
            file.parent.rmdir()
    (out / MANIFEST).write_text(json.dumps(new, indent=0))


def _recorded(out: Path) -> dict[str, list[str]]:
    try:
        hashes, inside = json.loads((out / MANIFEST).read_bytes()), out.resolve()
        return {n: list(h) for n, h in hashes.items() if inside in (out / n).resolve().parents}
    except (ValueError, TypeError, AttributeError) as error:
        raise EyechartError(
            f"{out / MANIFEST} is damaged, so old pages can't be told from your own files. "
            "Empty the folder, or choose another."
        ) from error


def _hash(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()[:16]
