"""Whether the text read from a picture gives its word away."""

import re
from collections.abc import Iterable, Sequence

from eyechart.rules.guesses import normalise

# Shapes read as stray letters, so a shorter Latin word inside a longer reading is chance.
_SURE_LENGTH = 4


def written(readings: Sequence[str], accepted: Iterable[str]) -> str:
    """The normal form of the longest accepted answer in `readings`; empty if there is none."""
    # Without its spaces, or the first letter of "A P P L E" would pass for an article.
    whole = {normalise("".join(reading.split())) for reading in readings}
    tokens = {normalise(token) for reading in readings for token in re.findall(r"\w+", reading)}

    def is_there(form: str) -> bool:
        if form.isascii() and len(form) < _SURE_LENGTH:
            return form in whole | tokens
        return any(form in reading for reading in whole)

    return max(filter(is_there, map(normalise, accepted)), key=len, default="")
