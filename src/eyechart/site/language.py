"""How pages put phrases, figures and lists into words, and names without paths or keys."""

import re
from collections.abc import Sequence
from pathlib import Path

from eyechart.phrases import PageText, Phrase, say, strings
from eyechart.results.names import file_name, public
from eyechart.results.text import figures
from eyechart.store.cautions import Caution


def term(kind: str, name: str) -> PageText:
    """A name from a log, translated if the site has a string for it."""
    return say(key) if (key := f"{kind}.{name}") in strings() else name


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


def public_phrase(phrase: Phrase) -> Phrase:
    """With each text among its values made `public`."""
    values = {name: public(v) if isinstance(v, str) else v for name, v in phrase.values.items()}
    inner = {name: public_phrase(v) for name, v in values.items() if isinstance(v, Phrase)}
    return Phrase(phrase.key, values | inner)


def caution_text(caution: Caution) -> Phrase:
    return public_phrase(say("caution", name=caution.name, text=caution.phrase))


def percent(share: float | None, sign: bool = True) -> PageText:
    return say("unknown") if share is None else f"{100 * share:.1f}" + "%" * sign


def number(value: float | None) -> PageText:
    return say("unknown") if value is None else f"{value:,.0f}"


def money(amount: float | None) -> PageText:
    """Without a sign: prices name no currency."""
    return say("unknown") if amount is None else figures(amount, 2)


def seconds(value: float | None) -> PageText:
    return say("unknown") if value is None else say("seconds", value=figures(value, 1))


def path_from_here(location: str) -> str:
    """From the folder in which the site is built. Of a file outside that, only its name."""
    local, here = location.removeprefix("file://"), Path.cwd()
    if "://" in local or here == here.parent or not Path(local).resolve().is_relative_to(here):
        return file_name(location)
    return Path(local).resolve().relative_to(here).as_posix()


def public_word(word: str) -> str:
    """A word of a command that the reader may run."""
    return path_from_here(word) if re.search(r"(?i)\.(eval|json|ya?ml)$", word) else public(word)
