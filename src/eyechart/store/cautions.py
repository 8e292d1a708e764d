"""Reasons to doubt a row, which every format, the site and `compare` must show."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from eyechart.store.record import DataRecord

# What gateways and clouds put around a name: an owner, a region, a routing variant, a file type.
_AROUND = re.compile(r".*/|^(?:[a-z]+\.)+(?=[a-z]+-)|-v\d+:\d+$|:[a-z]+$|\.gguf$")
_SNAPSHOT = re.compile(r"[-@_](latest|\d{4}-\d\d-\d\d|\d\d-\d\d(?:\d\d)?|\d{8}|\d{6}|\d{4}|00\d)$")


@dataclass(frozen=True)
class Caution:
    kind: str
    """With `values`, what the site needs to say it in another language."""
    name: str
    """Of the row."""
    text: str
    values: dict[str, object]

    def __str__(self) -> str:
        return f"{self.name}: {self.text}"


def of_disagreement(name: str, count: int, unit: str) -> list[Caution]:
    """`unit` is "question" or "word"."""
    text = (
        f"This row merges runs that disagree on {count:,} {unit}{'s' * (count != 1)}, and only "
        "the fuller or later run counts. If they are different models, such as two checkpoints, "
        "name each run with --metadata name=NAME. To name a finished run, see docs/report.md."
    )
    return [Caution(f"{unit}s_disagree", name, text, {"n": count})] if count else []


def of_data(name: str, data: DataRecord | None) -> list[Caution]:
    found = []
    if data and (how := data.departure):
        text = (
            f"Its data is not the published data ({how}), so its score does not compare with "
            "published ones."
        )
        found.append(Caution("altered", name, text, {"how": how}))
    elif data and data.expected:
        text = (
            f"The benchmark has {data.expected:,} rows, and this copy of it has another number, "
            "so its score does not compare with published ones."
        )
        found.append(Caution("rows", name, text, {"n": data.expected}))
    if data and (n := data.skipped):
        text = f"-T skip_bad left {n:,} bad row{'s' * (n != 1)} out of its data, and of its score."
        found.append(Caution("skipped", name, text, {"n": n}))
    return found


def of_score(name: str, broken: int, weight_asked: float) -> list[Caution]:
    found = []
    if broken:
        text = (
            f"Its score leaves out {broken:,} broken group{'s' * (broken != 1)}. A group is right "
            "only if all of its questions are, and only some of these were asked."
        )
        found.append(Caution("broken_groups", name, text, {"n": broken}))
    if 0 < weight_asked < 1 - 1e-6:
        text = (
            f"Its questions come from only some of the parts that the score averages, worth "
            f"{weight_asked:.0%} of it. Add --sample-shuffle to --limit to draw from all of them."
        )
        found.append(Caution("some_parts", name, text, {"share": f"{weight_asked:.0%}"}))
    return found


def of_reducer(name: str, reducer: object) -> list[Caution]:
    text = (
        f"Its log combines epochs with --epochs-reducer {reducer}. The scores here are the mean "
        "over epochs, so they can differ from the log's."
    )
    return [Caution("reducer", name, text, {"reducer": reducer})] if reducer else []


def of_served(name: str, asked: str, served: Iterable[str], judge: bool = False) -> list[Caution]:
    names = sorted(set(served))
    if not (text := served_warning(asked, names)):
        return []
    values: dict[str, object] = {"asked": asked, "served": ", ".join(names)}
    if judge:
        return [Caution("judge_served", name, f"Its judge is in doubt. {text}", values)]
    return [Caution("served", name, text, values)]


def served_warning(asked: str, served: Iterable[str]) -> str | None:
    """A sentence if the server named another model than `asked`, or more than one."""
    if not (names := sorted(set(filter(None, served)))):
        return None
    if len({_parts(name) for name in names}) > 1:
        return f"The model behind {asked} changed during the run: {', '.join(names)} answered."
    (wanted, wanted_date), (got, date) = _parts(asked), _parts(names[0])
    # A name without a date may be served by any dated snapshot of itself.
    if wanted != got or (wanted_date and date and wanted_date != date):
        return f"{asked} was asked, but the server says that {names[0]} answered."
    return None


def _parts(name: str) -> tuple[tuple[str, ...], str]:
    """A name's words and its snapshot. "claude-4.5-opus" has the words of "claude-opus-4-5"."""
    bare = _AROUND.sub("", _AROUND.sub("", name.casefold()))
    stem, snapshot, *_ = (*_SNAPSHOT.split(bare), "")
    words = sorted(re.findall(r"[^\W_]+", stem), key=lambda word: "" if word[0].isdigit() else word)
    return tuple(words), re.sub(r"\D", "", snapshot)
