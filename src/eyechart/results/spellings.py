"""One spelling for each category, and for each value of a column: "Easy" and "easy " are one."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from eyechart.results.answers import Answer
from eyechart.results.boards import Board


def spell_alike(board: Board) -> None:
    attempts = [attempt for run in board.runs for attempt in run.answers]
    categories = Counter(name for attempt in attempts for name in attempt.shown_categories)
    category = _commonest(categories)
    values: dict[str, Counter[str]] = {}
    for attempt in attempts:
        for column, value in (attempt.details or {}).items():
            values.setdefault(column, Counter()).update(_texts(value))
    if not values and all(category([name]) == [name] for name in categories):
        return
    columns = {column: _commonest(counts) for column, counts in values.items()}

    def spelt(attempt: Answer) -> Answer:
        details = {k: columns[k](_texts(value)) for k, value in (attempt.details or {}).items()}
        names = tuple(category(attempt.shown_categories))
        return attempt._replace(categories=names, details=details or None)

    board.runs = [replace(run, answers=list(map(spelt, run.answers))) for run in board.runs]


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(each) for each in items if each is not None]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _commonest(counts: Counter[str]) -> Callable[[Iterable[str]], list[str]]:
    """What gives names their commonest spelling, each once, and drops the blank ones."""
    chosen: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], _tidy(name))):
        chosen.setdefault(_tidy(name).casefold(), _tidy(name))
    spelling = {name: chosen[_tidy(name).casefold()] for name in counts}
    return lambda names: list(dict.fromkeys(filter(None, map(spelling.__getitem__, names))))
