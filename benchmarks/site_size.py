"""The site of 16 benchmarks at their real sizes, with scripted scores for each of several models.

    python -m benchmarks.site_size [--models 8] [--share 1] [--keep FOLDER]

The logs are copies of one real run of a suite. `--share` shrinks every benchmark.
"""

import argparse
import contextlib
import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path
from random import Random

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
from lxml import html

from benchmarks.measuring import measured
from eyechart.datasets.hub import Hub
from eyechart.tasks.catalog import CATALOG
from tests.commands import eyechart
from tests.diagnosis.planted import planted, write_questions
from tests.running import SCRIPTS
from tests.suites.lab import checkpoint, write_suite
from tests.wire_server import serve

MOST_SECONDS, MOST_MB, MOST_PAGE_KB = 120, 1000, 1000
SIZES = {
    name: source.rows
    for name, listing in CATALOG.items()
    if isinstance(source := listing.benchmark.source, Hub) and source.rows
}


def real_log():
    """With a right answer, and then a wrong one."""
    with serve(planted(["right", "unexplained"])) as server:
        os.environ.update(server.env)
        write_questions(2)
        write_suite(
            [checkpoint(1)], [{"task": "visual_qa", "dataset": "own.jsonl"}], log_dir="real"
        )
        eyechart("run", "suite.yaml")
    return str(next(Path("real").glob("*.eval")))


def write_copy(real, benchmark, size, step, skill):
    """Straight into the archive, since Inspect's own writer would take ten minutes for all."""
    log = read_eval_log(real, exclude_fields={"events"})
    samples = sorted(log.samples, key=lambda sample: sample.id)
    summaries = sorted(read_eval_log_sample_summaries(real), key=lambda sample: sample.id)
    log.samples, spec, name = None, log.eval, f"step-{step}"
    spec.task_id = f"{benchmark}{step}".replace("_", "")
    spec.dataset.samples, spec.dataset.sample_ids = size, list(range(size))
    spec.metadata["name"] = log.metadata["name"] = name
    record = spec.metadata["eyechart"]
    record["data"]["sha256"] = record["description"]["title"] = spec.dataset.name = benchmark
    own = {"benchmark": benchmark, "benchmarks": [], "size": size, "planned": size, "step": step}
    record["suite"] |= own
    kinds = [
        [each.model_dump(mode="json", exclude_none=True) for each in s]
        for s in (samples, summaries)
    ]
    random, rows = Random(f"{benchmark} {step}"), []
    skill *= Random(benchmark).uniform(0.6, 1)
    file = f"logs/2026-01-01T00-00-00-00-00_copy_{spec.task_id}.eval"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for n in range(size):
            is_wrong = random.random() > skill
            sample, summary = (kind[is_wrong] for kind in kinds)
            about = {"category": f"kind {n % 8}", "question_sha256": f"{benchmark}{n}"}
            change = {"id": n, "metadata": summary["metadata"] | about}
            archive.writestr(f"samples/{n}_epoch_1.json", json.dumps(sample | change))
            rows.append(summary | change)
        archive.writestr("summaries.json", json.dumps(rows))
        archive.writestr("header.json", log.model_dump_json(exclude_none=True))


def page_kb(page):
    links = {link for tag, _, link, _ in html.parse(page).getroot().iterlinks() if tag.tag != "a"}
    return sum(file.stat().st_size for file in [page, *(page.parent / n for n in links)]) / 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=8)
    parser.add_argument("--share", type=float, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the logs, which are then reused")
    options = parser.parse_args()
    sizes = {name: max(round(size * options.share), 16) for name, size in SIZES.items()}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(options.keep or scratch):
        if not Path("logs").exists():
            real = real_log()
            Path("logs").mkdir()
            for n in range(1, options.models + 1):
                for name, size in sizes.items():
                    write_copy(real, name, size, 1000 * n, 0.4 + 0.45 * (n / options.models) ** 0.5)
        command = [SCRIPTS / "eyechart", "report", "logs", "--scorecard", "--out", "site"]
        use, page = measured(command, {"XDG_CACHE_HOME": scratch}), page_kb(Path("site/index.html"))
    print(f"{len(sizes)} benchmarks, {sum(sizes.values()):,} questions, {options.models} models")
    print(f"With no cache: {use}. The front page, with all that it loads: {page:.0f} kB.")
    if use.wall > MOST_SECONDS or use.peak_mb > MOST_MB or page > MOST_PAGE_KB:
        sys.exit("That misses a target.")


if __name__ == "__main__":
    main()
