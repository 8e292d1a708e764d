"""The word lists of Draw & Guess: the two that we ship, and users' own."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.paths import DATA, user_path
from eyechart.game.word_table import WordRow, read_word_rows
from eyechart.game.zones import zone_name
from eyechart.hashes import sha256_of
from eyechart.options import as_names, as_text
from eyechart.rules.guesses import normalise
from eyechart.store.game import ANCHOR, Language, Word

_HAN = re.compile(r"[\u3400-\u9fff]")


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
    entries = [(row, _word(row, zone_name(row.zone))) for row in read_word_rows(file)]
    private = None if anchors is None else _file(as_text(anchors), "anchors must be a CSV file")
    if private:
        entries += [(row, _word(row, ANCHOR)) for row in read_word_rows(private, private=True)]
    _check_clashes(entries)
    every = sorted((word for _, word in entries), key=lambda word: word.zone == ANCHOR)
    # Judged before `zones`, so that a word gets the same prompt whichever zones are played.
    chinese = sum(bool(_HAN.search(word.word)) for word in every)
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


def _word(row: WordRow, zone: str) -> Word:
    spellings: dict[str, str] = {}
    for text in (row.word, *row.synonyms):
        if not (form := normalise(text)):
            what = f'the synonym "{text}" of "{row.word}"' if spellings else f'the word "{text}"'
            lost = "; if it had any, save the sheet again as CSV UTF-8" if "?" in text else ""
            raise row.error(f"{what} has no letters or digits, so no guess could match it{lost}")
        spellings.setdefault(form, _tidy(text))
    word, *synonyms = spellings.values()
    return Word(word, zone, tuple(synonyms))


def _tidy(text: str) -> str:
    """`text` without the invisible differences that would make another sample id."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())


def _check_clashes(entries: list[tuple[WordRow, Word]]) -> None:
    owners: dict[str, tuple[WordRow, Word]] = {}
    for row, word in entries:
        for text in word.accepted:
            first_row, first = owners.setdefault(form := normalise(text), (row, word))
            if first is word:
                continue
            place = f"line {first_row.line}"
            place = place if first_row.file == row.file else f"{first_row.file}, {place}"
            if text == word.word and form == normalise(first.word):
                raise row.error(f'the word "{text}" repeats "{first.word}" ({place})')
            raise row.error(
                f'the guess "{text}" would hit both "{word.word}" and "{first.word}" ({place});'
                " keep it for one of them"
            )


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
