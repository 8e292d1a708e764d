"""The word lists of Draw & Guess: the two that we ship, and users' own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.paths import DATA, user_path
from eyechart.game.word_table import read_words, zone_name
from eyechart.hashes import sha256_of
from eyechart.options import as_names, as_text
from eyechart.rules.guesses import normalise
from eyechart.store.game import ANCHOR, Language, Word


@dataclass(frozen=True)
class WordList:
    name: str
    """"zh", "en", or the file's name without its extension."""
    location: str
    """"zh", "en", or the file's absolute path."""
    anchors: str | None
    """The absolute path of the file of anchors."""
    words: tuple[Word, ...]
    """The public words, then the anchors."""
    language: Language


def word_list(words: object = "zh", anchors: object = None, zones: object = None) -> WordList:
    """The list `words` ("zh", "en" or a path) and the file `anchors`, kept to `zones`."""
    location = as_text(words)
    if location.lower() in ("zh", "en"):
        name = location = location.lower()
        file = DATA / f"words_{name}.csv"
    else:
        file = _file(location, 'words must be "zh", "en" or a CSV file')
        name, location = file.stem, str(file)
    private = None if anchors is None else _file(as_text(anchors), "anchors must be a CSV file")
    entries = [(file, line, word) for line, word in read_words(file).items()]
    if private:
        entries += [(private, *row) for row in read_words(private, private=True).items()]
    _check_clashes(entries)
    every = sorted((word for *_, word in entries), key=lambda word: word.zone == ANCHOR)
    # Judged before `zones`, so that a word gets the same prompt whichever zones are played.
    chinese = sum(bool(re.search(r"[\u3400-\u9fff]", word.word)) for word in every)
    language: Language = "zh" if 2 * chinese > len(every) else "en"
    kept = _in_zones(every, zones, location)
    return WordList(name, location, str(private) if private else None, kept, language)


def words_sha256(words: Iterable[Word]) -> str:
    return sha256_of(sorted([word.word, word.zone, *sorted(word.synonyms)] for word in words))


def _file(path: str, expected: str) -> Path:
    if not path.strip():  # An unset shell variable; it must not pass for "no anchors".
        raise EyechartError(f"The path is empty; {expected}.")
    file = user_path(path)
    if not file.exists():
        raise EyechartError(f"{file}: no such file; {expected}.")
    return file


def _check_clashes(entries: list[tuple[Path, int, Word]]) -> None:
    owners: dict[str, tuple[Path, int, Word]] = {}
    for file, line, word in entries:
        for text in word.accepted:
            its_file, its_line, first = owners.setdefault(normalise(text), (file, line, word))
            if first is word:
                continue
            where = f"line {its_line}" if its_file == file else f"{its_file}, line {its_line}"
            if text == word.word and normalise(text) == normalise(first.word):
                cause = f'the word "{text}" repeats "{first.word}" ({where})'
            else:
                both = f'both "{word.word}" and "{first.word}" ({where})'
                cause = f'the guess "{text}" would hit {both}; keep it for one of them'
            raise EyechartError.at(file, f"line {line}", cause)


def _in_zones(words: list[Word], zones: object, location: str) -> tuple[Word, ...]:
    if zones is None:
        return tuple(words)
    present = list(dict.fromkeys(word.zone for word in words))
    names = as_names(zones)
    for name in names or [""]:
        if not name or zone_name(name) not in present:
            raise EyechartError(
                f'The word list {location} has no zone "{name}"; it has {", ".join(present)}.'
            )
    wanted = set(map(zone_name, names))
    return tuple(word for word in words if word.zone in wanted)
