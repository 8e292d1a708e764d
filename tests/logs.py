"""Many large logs, made quickly: copies of one real run, with scripted outcomes."""

import csv
from pathlib import Path
from uuid import uuid4

from inspect_ai.log import write_eval_log

from eyechart.files.text import DATA
from eyechart.store.description import SHORT_NAMES

SIZES = dict(zip(SHORT_NAMES, (330, 330, 330, 330, 330, 279, 290, 255, 255, 271), strict=True))


def published_rows():
    with (DATA / "published/perceptionbench.csv").open() as file:
        return list(csv.DictReader(file))


def nearest_results(row):
    """(category, correct) for 3,000 questions, as near a published row as whole counts allow."""
    return [
        (category, n < round(float(row[SHORT_NAMES[category]]) * size / 100))
        for category, size in SIZES.items()
        for n in range(size)
    ]


def write_copy(real, model, results, folder="copies", format="eval"):
    """`real` has a correct sample and then a wrong one, which stand for all the others."""
    spec = real.eval.model_copy(deep=True, update={"model": model, "task_id": uuid4().hex})
    spec.dataset.samples, spec.dataset.sample_ids = len(results), list(range(len(results)))
    bare = [
        s.model_copy(update={"events": [], "messages": [], "attachments": {}}) for s in real.samples
    ]
    samples = [
        (like := bare[not correct]).model_copy(
            update={
                "id": n,
                "uuid": uuid4().hex,
                "metadata": like.metadata | {"category": category},
            }
        )
        for n, (category, correct) in enumerate(results)
    ]
    file = Path(folder, f"2026-01-01T00-00-00+00-00_perceptionbench_{spec.task_id}.{format}")
    file.parent.mkdir(exist_ok=True)
    write_eval_log(
        real.model_copy(update={"eval": spec, "samples": samples, "reductions": None}), file
    )
