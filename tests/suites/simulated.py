"""A suite's order, rounds and tests on given marks, with no calls and no logs."""

import gzip
import json
from collections import Counter
from itertools import combinations
from random import Random
from statistics import fmean

from inspect_ai.dataset import Sample

from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.columns import Column
from eyechart.results.gate import gate
from eyechart.results.pairs import sequential_evidence
from eyechart.results.runs import Run
from eyechart.results.scorecard import Scorecard
from eyechart.results.suite_file import ModelRow
from eyechart.stats.paired import ALPHA
from eyechart.stats.weighted import Unit, estimate
from eyechart.store.marks import ORDER, Ordering, Outcome, cluster_of, weightings_of
from eyechart.suites.benchmarks import in_order, round_ends


def sample(id, cluster=None, **place):
    metadata = {"counts_as": {"score": place}, "cluster": cluster}
    return Sample("?", id=id, metadata=metadata)


def attempts(samples, marks):
    return [
        Answer(
            each.id,
            1,
            Outcome.WRONG,
            "all",
            weightings=weightings_of(each.metadata),
            cluster=cluster_of(each.metadata),
            ordering=Ordering(*each.metadata[ORDER]) if ORDER in each.metadata else None,
        ).marked(marks[each.id])
        for each in samples
    ]


def until_decided(clusters, first, second):
    """How many questions were asked, and who was found to lead: 1, -1, or 0 for nobody."""
    samples = [each for cluster in clusters for each in cluster]
    both = attempts(samples, first), attempts(samples, second)
    for end in round_ends(clusters):
        asked = sum(map(len, clusters[:end]))
        found = sequential_evidence(both[0][:asked], both[1][:asked])
        if found.p < ALPHA:
            return asked, found.lead
    return len(samples), 0


def scorecard(benchmarks):
    """`benchmarks` has, for each, its samples and the marks of `base` and of `new`."""
    columns = []
    for n, (samples, *marks) in enumerate(benchmarks):
        runs = {
            name: Run(name, {}, {}, len(samples), answers=attempts(samples, own))
            for name, own in zip(("base", "new"), marks, strict=True)
        }
        columns.append(Column(Board("quiz", "Quiz", "local", {}), {}, runs, f"quiz-{n}"))
    return Scorecard([ModelRow("base", "base"), ModelRow("new", "new")], columns)


def _plain(random, size):
    samples = [sample(n) for n in range(size)]
    return samples, *([random.random() < 0.6 for _ in samples] for _ in "ab")


def _weighted(random, size):
    """A small part counts for half. Each model is the better in one part, by as much."""
    small = [n < size // 6 for n in range(size)]
    samples = [sample(n, part=str(part), weight=0.5) for n, part in enumerate(small)]
    marks = ([random.random() < (0.4, 0.7)[part == own] for part in small] for own in (0, 1))
    return samples, *marks


def _clustered(random, size):
    """Each question is asked four times, and a model nearly always answers alike."""

    def marks():
        knows = [random.random() < 0.6 for _ in range(size // 4)]
        return [knows[n // 4] != (random.random() < 0.05) for n in range(size)]

    return [sample(n, cluster=n // 4) for n in range(size)], marks(), marks()


def _paired(random, size):
    """Only whole pairs count. The models differ in accuracy, and get as many pairs right."""
    samples = [sample(n, group=str(n // 2), size=2) for n in range(size)]
    whole = [random.random() < 0.49 for _ in range(size // 2)]
    return samples, [random.random() < 0.7 for _ in samples], [whole[n // 2] for n in range(size)]


SKEWED = {
    "mostly high": (0.9, lambda random: random.betavariate(4.5, 0.5)),
    "mostly low": (0.1, lambda random: random.betavariate(0.3, 2.7)),
    "rare failures": (0.9, lambda random: 0.9375 * (random.random() >= 0.04)),
    "steady": (0.9, lambda random: 0.9),
    "edit distance": (0.8, lambda r: r.choices([0, r.uniform(0.5, 1), 1], [15, 20, 65])[0]),
    "nearly whole": (0.5, lambda random: random.choices([0, 0.5, 1], [49, 2, 49])[0]),
}
"""Partial marks: their true mean, and how to draw one."""


def _skewed(first, second):
    def design(random, size):
        marks = ([SKEWED[name][1](random) for _ in range(size)] for name in (first, second))
        return [sample(n) for n in range(size)], *marks

    return design


DESIGNS = {"plain": _plain, "weighted": _weighted, "clustered": _clustered, "paired": _paired}
DESIGNS |= {
    "skewed": _skewed("edit distance", "edit distance"),
    # The candidate is a little behind on nearly every question, and never fails outright.
    "unlike": _skewed("rare failures", "steady"),
}
"""Each makes the samples of a benchmark, and the marks of two models that are equal on it."""


def coverage(shape, runs, size, cluster=1):
    """How often the interval holds the true mean. A cluster's answers all get one mark."""
    random, (mean, draw) = Random(f"{shape} {size}"), SKEWED[shape]
    found = []
    for _ in range(runs):
        marks = [draw(random) for _ in range(size)]
        units = [Unit([mark], n) for n, mark in enumerate(marks) for _ in range(cluster)]
        found.append((own := estimate(units)).low <= mean <= own.high)
    return fmean(found)


def stopping_alarms(design, runs, size):
    random = Random(design)
    clusters = in_order(DESIGNS[design](random, size)[0])
    samples, alarms = [each for cluster in clusters for each in cluster], 0
    for _ in range(runs):
        # The test's p is the least that it has ever been, so one look stands for every look.
        both = (attempts(samples, marks) for marks in DESIGNS[design](random, size)[1:])
        alarms += sequential_evidence(*both).p < ALPHA
    return alarms / runs


def gate_alarms(design, runs, size):
    """On a suite of three benchmarks."""
    random = Random(design)
    cards = (scorecard([DESIGNS[design](random, size) for _ in range(3)]) for _ in range(runs))
    return fmean(not gate(card, "base", "new").passed for card in cards)


def blink_marks(folder):
    """Each model's marks by question, as BLINK's authors read its replies."""
    key, marks = json.loads((folder / "val_answers.json").read_text()), {}
    for file in sorted(folder.glob("*.jsonl.gz")):
        rows = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
        own = {row["idx"]: row["prediction"] == key[row["idx"]] for row in rows}
        marks[file.name.removesuffix(".jsonl.gz")] = own
    return marks


def blink_decisions(marks, least, salt=""):
    """For each pair at least `least` apart: the gap, the share of questions asked, and the lead.

    Another `salt` gives another order than a suite's own.
    """
    task = {id: id.rpartition("_")[0] for id in next(iter(marks.values()))}
    sizes = Counter(task.values())
    clusters = in_order([sample(salt + id, part=task[id], weight=1 / len(sizes)) for id in task])
    scores = {
        name: fmean(own[id] / sizes[task[id]] for id in task) * len(task) / len(sizes)
        for name, own in marks.items()
    }
    salted = {name: {salt + id: x for id, x in own.items()} for name, own in marks.items()}
    for a, b in combinations(sorted(marks, key=scores.get, reverse=True), 2):
        if (gap := scores[a] - scores[b]) >= least:
            asked, lead = until_decided(clusters, salted[a], salted[b])
            yield gap, asked / len(task), lead
