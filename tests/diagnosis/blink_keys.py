"""Wrong keys planted among BLINK's, with real models' choices."""

import gzip
import json
from random import Random

from eyechart.diagnosis.suspects import Panel, suspects_in
from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.store.marks import Outcome


def read_blink(folder):
    """The keys, and each model's letters as BLINK's authors read them, by question."""
    keys = {id: key[1] for id, key in json.loads((folder / "val_answers.json").read_text()).items()}
    letters = {}
    for file in sorted(folder.glob("*.jsonl.gz")):
        rows = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
        letters[file.name.split(".jsonl")[0]] = {r["idx"]: r["prediction"][1:2] for r in rows}
    return keys, letters


def task_of(id):
    return id.rpartition("_")[0]


def with_wrong_keys(keys, seed):
    """The new keys, and the number of options in each task."""
    options, random = {}, Random(seed)
    for id, key in keys.items():
        options[task_of(id)] = max(options.get(task_of(id), 0), "ABCD".index(key) + 1)
    wrong = {
        id: random.choice([n for n in "ABCD"[: options[task_of(id)]] if n != keys[id]])
        for id in random.sample(sorted(keys), len(keys) // 20)
    }
    return keys | wrong, options


def planted_among_first(keys, letters, seed, first=40, listed=None):
    """`listed` is a number of options to give every question, in place of its task's."""
    written, options = with_wrong_keys(keys, seed)

    def attempt(id, given):
        outcome = Outcome.CORRECT if given == written[id] else Outcome.WRONG
        count = listed or options[task_of(id)]
        return Answer(
            id, 1, outcome, task_of(id), sha256=id, options=count, key=written[id], read=given
        )

    runs = [
        Run(name, {}, {}, len(keys), answers=[attempt(id, own.get(id, "")) for id in keys])
        for name, own in letters.items()
    ]
    found = suspects_in(Panel([Board("blink", "BLINK", "published", {}, runs)]))
    found.sort(key=lambda suspect: -suspect.probability)
    return sum(written[each.id] != keys[each.id] for each in found[:first]) / first
