"""`eyechart list`, `download` and `probes`: the benchmarks' data."""

import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from eyechart.cli.arguments import FILE, flag, format_option
from eyechart.datasets.benchmark import TaskOptions
from eyechart.datasets.hub import Hub
from eyechart.datasets.loading import is_hub_id, load_questions
from eyechart.datasets.questions import PROBES_NAME, Question
from eyechart.errors import EyechartError
from eyechart.files.text import write_lines
from eyechart.generated.questions import PER_FAMILY, perception_probes
from eyechart.media.images import data_uri
from eyechart.options import nearest
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output
from eyechart.results.text import ABSENT
from eyechart.tasks.catalog import CATALOG, Listing, members_of
from eyechart.tasks.visual_qa import VISUAL_QA

_NOT_FROM_THE_HUB = {
    "visual_qa": "Your own questions, from a sheet or from a dataset on the hub.",
    "acuity": "An eye chart: generated questions that get harder until the model fails.",
    "draw_guess": "Models draw words as SVG, and guess each other's drawings.",
}


@click.command("list")
@format_option("md")
def list_benchmarks(format: str) -> None:
    """List the benchmarks, with their sizes and licences."""
    rows = list(map(_row, CATALOG.values()))
    game = {"name": "draw_guess", "task": "draw_guess", "title": "Draw & Guess"}
    rows.append(_row(CATALOG["acuity"]) | game | {"about": _NOT_FROM_THE_HUB["draw_guess"]})
    words = {True: "yes", False: "no", None: ABSENT}
    abouts, sizes = [], []
    for row in rows:
        task = row["task"] + "".join(f" -T {key}={v}" for key, v in row["arguments"].items())
        counts = (f"{row[key]:,}" if row[key] else ABSENT for key in ("questions", "megabytes"))
        states = words[row["needs_judge"]], words[row["downloaded"]], row["licence"] or ABSENT
        abouts.append([task, row["set"] or ABSENT, row["about"]])
        sizes.append([task, *counts, *states])
    headings = ["Task", "Questions", "MB", "Judge", "Downloaded", "Licence"]
    grids = [
        Grid(["Task", "Set", "Measures"], abouts, (0, 1, 2)),
        Grid(headings, sizes, (0, 3, 4, 5)),
    ]
    notes = [
        "Judge: whether it needs a second model to mark answers. MB is given where it is known.",
        "To run one: inspect eval eyechart/TASK --model MODEL",
        "To fetch its data now: eyechart download TASK",
    ]
    output(format, [Section(grids=grids, notes=notes)], rows)


def _row(listing: Listing) -> dict[str, Any]:
    benchmark = listing.benchmark
    hub = benchmark.source if isinstance(benchmark.source, Hub) else None
    return {
        "name": benchmark.name,
        "task": listing.task,
        "arguments": dict(benchmark.chosen_by),
        "title": benchmark.title,
        "set": benchmark.in_set or None,
        "about": _NOT_FROM_THE_HUB.get(benchmark.name) or benchmark.describe().about["en"],
        "questions": hub and hub.rows,
        "megabytes": hub and hub.megabytes,
        "licence": benchmark.licence or None,
        "needs_judge": benchmark.marking.default == "model",
        "downloaded": hub and hub.is_downloaded(),
        "repository": hub and hub.repo,
        "revision": hub and hub.revision,
    }


@click.command()
@click.argument("names", nargs=-1, metavar="BENCHMARK...")
@flag("--all", "everything", help="Every benchmark that is on the hub.")
@click.option("--revision", help="In place of the pinned one.")
def download(names: Sequence[str], everything: bool, revision: str | None) -> bool:
    """Fetch and check data now, for workers that are offline.

    A BENCHMARK is a name that `eyechart list --format json` gives, such as mmstar or hr_bench_8k,
    a set, or the id of a dataset on the hub. The data goes under HF_HOME.
    """
    on_hub = {n: e.benchmark for n, e in CATALOG.items() if isinstance(e.benchmark.source, Hub)}
    names = [n.removeprefix("eyechart/") for name in names for n in members_of(name) or [name]]
    names = names or list(on_hub) * everything
    if not names:
        raise EyechartError(f"Name what to download, or add --all. There are {', '.join(on_hub)}.")
    for name in names:
        if name not in on_hub and not is_hub_id(name):
            cause = "has nothing to download" if name in _NOT_FROM_THE_HUB else "is no benchmark"
            raise EyechartError(f"{name} {cause}.{nearest(name, on_hub)} See eyechart list.")
    failed = False
    for name in names:
        benchmark = on_hub.get(name) or replace(VISUAL_QA, title=name)
        options = TaskOptions(None if name in on_hub else name, revision=revision)
        try:  # One that fails doesn't stop the rest.
            found = load_questions(benchmark, options)
            click.echo(f"{name}: {len(found.questions):,} questions, downloaded and checked.")
        except EyechartError as error:
            error.show()
            failed = True
    return not failed


@click.command()
@click.argument("out", type=FILE, metavar="OUT.jsonl")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--difficulty", type=click.IntRange(1, 6), default=1, show_default=True)
@click.option("--per-family", type=click.IntRange(1), default=PER_FAMILY, show_default=True)
def probes(out: Path, seed: int, difficulty: int, per_family: int) -> None:
    """Write generated questions in PerceptionBench's format."""
    questions = perception_probes(seed, difficulty, per_family).questions.values()
    write_lines(out, map(json.dumps, map(_probe_row, questions)))
    click.echo(
        f"Wrote {len(questions)} {PROBES_NAME} (ours, not PerceptionBench) to {out}. To run them:\n"
        f"  inspect eval eyechart/perceptionbench -T dataset={shlex.quote(str(out))} "
        "-T judge=match --model …"
    )


def _probe_row(question: Question) -> dict[str, object]:
    return {
        "index": question.id,
        "problem": question.text,
        "image": [data_uri(image) for image in question.pictures.load()],
        "answer": question.answer,
        "hint": question.hint,
        "error_category": question.category,
    } | dict(question.details)
