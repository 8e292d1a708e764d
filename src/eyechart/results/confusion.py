"""Which labels a run took for which, where its answers are a fixed set of labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from eyechart.results.answers import Answer

OTHER = "(other)"
"""No label, or no answer."""
_MOST_LABELS, _MOST_ACROSS = 200, 12


@dataclass
class Confusion:
    labels: list[str]
    counts: Counter[tuple[str, str]]
    """By the right label, and then the one that was given."""

    @classmethod
    def of(cls, answers: Sequence[Answer]) -> "Confusion | None":
        """All must have the same options, or open answers that repeat. Numbers are no labels."""
        asked = [a for a in answers if a.category and (a.options or not re.match(r"[\W\d]", a.key))]
        names = {_plain(a.key): a.key for a in asked if not a.options}
        counts = Counter[tuple[str, str]]()
        for each in asked:
            key = names.get(_plain(each.key), "")
            said = key if each.score == 1 else names.get(_plain(each.read), "")
            right, given = each.labels or (key, said * (each.score == 1 or said != key))
            counts[right if each.labels or not each.options else "", given or OTHER] += 1
        labels = sorted({name for pair in counts for name in pair} - {OTHER, ""})
        sizes, questions = {each.options for each in asked}, len({each.id for each in asked})
        most = min(sizes.pop() or questions // 2, _MOST_LABELS) if len(sizes) == 1 else 0
        counts = Counter({pair: count for pair, count in counts.items() if pair[0]})
        return cls(labels, counts) if 2 <= len(labels) <= most else None

    @property
    def columns(self) -> list[str]:
        """Of the matrix. With many labels, there is no room for it."""
        has_other = any(given == OTHER for _, given in self.counts)
        return [*self.labels, *[OTHER] * has_other] * (len(self.labels) <= _MOST_ACROSS)

    def as_json(self) -> dict[str, dict[str, Any]]:
        """Programs read these keys: add, but never rename."""
        rows: dict[str, dict[str, Any]] = {}
        for label in self.labels:
            given = {said: n for (right, said), n in sorted(self.counts.items()) if right == label}
            count, hits = sum(given.values()), given.get(label, 0)
            chosen = sum(n for (_, said), n in self.counts.items() if said == label)
            shares = {"recall": count, "precision": chosen}.items()
            rows[label] = {name: hits / of if of else None for name, of in shares}
            rows[label] |= {"count": count, "given": given}
        return rows


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.casefold()).strip()
