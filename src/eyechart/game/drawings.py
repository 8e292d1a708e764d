"""A folder of `<word>.svg` files, in place of a drawer."""

from collections.abc import Sequence
from dataclasses import dataclass
from logging import getLogger
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.paths import DATA, entries, user_path
from eyechart.files.text import read_text
from eyechart.options import as_text
from eyechart.rules.guesses import normalise
from eyechart.store.game import Word

logger = getLogger(__name__)

SAMPLES = "samples"
# Far above the limit of a drawing, so that a merely large file is a foul like any other.
_LARGEST_FILE = 50_000_000
_MOST_NAMED = 8


@dataclass(frozen=True)
class DrawingFolder:
    name: str
    svgs: dict[str, str]
    """By word."""


def drawing_folder(
    drawings: object, words: Sequence[Word], *, quiet: bool = False
) -> DrawingFolder:
    """The drawings of `words` in a folder, or in the samples that ship with eyechart."""
    folder = user_path(as_text(drawings))
    shipped = drawings == SAMPLES and not folder.exists()
    folder = DATA / "drawings" if shipped else folder
    by_form = {normalise(word.word): word.word for word in words}
    files: dict[str, Path] = {}
    strays = []
    for file in entries(folder):
        if file.suffix.lower() != ".svg":
            continue
        if not (word := by_form.get(normalise(file.stem))):
            strays.append(file.name)
        elif files.setdefault(word, file) != file:
            raise EyechartError(f"{folder}: {files[word].name} and {file.name} are both {word}.")
    if not files:
        advice = " The samples are of English words (words=en)." if shipped else ""
        raise EyechartError(f"{folder}: no file is named <word>.svg for a word in play.{advice}")
    if strays and not (quiet or shipped):
        named = ", ".join(strays[:_MOST_NAMED]) + (", …" if len(strays) > _MOST_NAMED else "")
        logger.warning(f"{folder}: left out {len(strays)} that name no word in play: {named}")
    svgs = {word: read_text(file, _LARGEST_FILE) for word, file in files.items()}
    return DrawingFolder("model-drawn samples" if shipped else folder.resolve().name, svgs)
