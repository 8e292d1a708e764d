"""How often the letter reader agrees with BLINK's authors, on the replies that they published.

    python benchmarks/blink_reader.py FOLDER [MODEL ...]

FOLDER has a MODEL.jsonl.gz for each model, with the fields `idx`, `full_prediction` (the reply) and
`prediction` (the letter that the authors read, or "(Z)" for none).
"""

import argparse
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from eyechart.rules.letters import read_letter

_IMAGES = tuple(f"the {place} image" for place in ("first", "second", "third", "fourth"))
_POINTS = tuple(f"Point {letter}" for letter in "ABCD")
# The files have no options, but every question of a task offers the same ones, except in Counting.
OPTIONS = {
    "Art_Style": _IMAGES[1:3],
    "Counting": ("",) * 4,
    "Forensic_Detection": _IMAGES,
    "Functional_Correspondence": _POINTS,
    "IQ_Test": tuple(f"picture {letter}" for letter in "ABCD"),
    "Jigsaw": _IMAGES[1:3],
    "Multi-view_Reasoning": ("left", "right"),
    "Object_Localization": ("Box A", "Box B"),
    "Relative_Depth": ("A is closer", "B is closer"),
    "Relative_Reflectance": ("A is darker", "B is darker", "About the same"),
    "Semantic_Correspondence": _POINTS,
    "Spatial_Relation": ("yes", "no"),
    "Visual_Correspondence": _POINTS,
    "Visual_Similarity": _IMAGES[1:3],
}
OUTCOMES = ("same letter", "both none", "other letter", "we read none", "they read none")
LEFT_OUT = "left out"
_HAS_LETTER = re.compile(r"\b(?:[B-D]\b|A\b(?! [a-z]))")


class Reply(NamedTuple):
    text: str
    options: tuple[str, ...]
    theirs: str | None


def replies(path: Path) -> Iterator[Reply]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            options = OPTIONS[row["idx"].removeprefix("val_").rpartition("_")[0]]
            letter = row["prediction"][1]
            offered = letter in "ABCD"[: len(options)]
            yield Reply(row["full_prediction"], options, letter if offered else None)


@cache
def outcome(reply: Reply) -> str:
    if not any(reply.options) and not _HAS_LETTER.search(reply.text):
        return LEFT_OUT
    ours = read_letter(reply.text, reply.options).letter
    if ours == reply.theirs:
        return "same letter" if ours else "both none"
    if ours and reply.theirs:
        return "other letter"
    return "they read none" if ours else "we read none"


def agreement(counts: Counter[str]) -> float:
    return (counts["same letter"] + counts["both none"]) / sum(counts[name] for name in OUTCOMES)


def print_counts(paths: Iterable[Path]) -> None:
    table = {path.name.removesuffix(".jsonl.gz"): list(replies(path)) for path in paths}
    table["all"] = [reply for model in table.values() for reply in model]
    table["all, without repeats"] = list(set(table["all"]))
    columns = (*OUTCOMES, LEFT_OUT)
    print(" " * 22 + "".join(f"{name:>16}" for name in (*columns, "agreement")))
    for model, its_replies in table.items():
        counts = Counter(map(outcome, its_replies))
        cells = "".join(f"{counts[name]:16,}" for name in columns)
        print(f"{model:22}{cells}{agreement(counts):16.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare the letter reader with BLINK's authors.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*", help="default: every model in the folder")
    args = parser.parse_args()
    named = [args.folder / f"{model}.jsonl.gz" for model in args.models]
    paths = named or sorted(args.folder.glob("*.jsonl.gz"))
    if not paths or not all(path.is_file() for path in paths):
        parser.error(f"{args.folder} must have a MODEL.jsonl.gz for each model")
    print_counts(paths)
