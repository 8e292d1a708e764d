"""How the rule for open answers marks real replies, beside the marks that came with them.

    python benchmarks/open_reader.py FOLDER

FOLDER has `mathvista/output_bard.json.gz`, from MathVista's repository, and
`mathvision/Gemini-Pro-CoT.jsonl.gz` with its `keys.jsonl.gz`, from MATH-Vision's.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from eyechart.rules.reasoning import strip_reasoning
from eyechart.rules.rules import final_answer

RESULTS = ("correct", "wrong", "can't tell")


class Reply(NamedTuple):
    question: str
    key: str
    text: str
    is_right: bool
    """By the benchmark's authors."""


def mathvista(file: Path) -> Iterator[Reply]:
    """Those whose key is a number."""
    for row in json.loads(gzip.decompress(file.read_bytes())).values():
        if row["answer_type"] in ("integer", "float"):
            yield Reply(row["question"], row["answer"], row["response"], row["true_false"])


def mathvision(file: Path) -> Iterator[Reply]:
    """Those that have no options. The files have no questions."""
    keys = {row["id"]: row for row in _rows(file.with_name("keys.jsonl.gz"))}
    for row in _rows(file):
        if not keys[row["id"]]["options"]:
            yield Reply("", keys[row["id"]]["answer"], row["response"], row["correct"])


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]


def counts(replies: Iterable[Reply]) -> Counter[tuple[bool, str]]:
    """By the authors' mark and our result."""
    found: Counter[tuple[bool, str]] = Counter()
    for reply in replies:
        match = final_answer(reply.question, [reply.key], strip_reasoning(reply.text))
        found[reply.is_right, RESULTS[not match.correct if match else 2]] += 1
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare our marks with two benchmarks' own.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print(" " * 44 + "".join(f"{name:>12}" for name in RESULTS))
    for name, replies in {
        "MathVista, Bard": mathvista(folder / "mathvista/output_bard.json.gz"),
        "MATH-Vision, Gemini": mathvision(folder / "mathvision/Gemini-Pro-CoT.jsonl.gz"),
    }.items():
        found = counts(replies)
        for theirs in (True, False):
            label = f"{name}, {'right' if theirs else 'wrong'} by its authors"
            print(f"{label:44}" + "".join(f"{found[theirs, result]:12,}" for result in RESULTS))
