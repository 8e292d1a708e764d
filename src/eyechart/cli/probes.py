"""`eyechart probes`."""

import json
import shlex
from pathlib import Path

import click

from eyechart.datasets.questions import PROBES_NAME, Question
from eyechart.files.text import write_lines
from eyechart.generated.questions import PER_FAMILY, perception_probes
from eyechart.media.images import data_uri


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT.jsonl")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--difficulty", type=click.IntRange(1, 6), default=1, show_default=True)
@click.option("--per-family", type=click.IntRange(1), default=PER_FAMILY, show_default=True)
def probes(out: Path, seed: int, difficulty: int, per_family: int) -> None:
    """Write generated questions in PerceptionBench's format."""
    questions = perception_probes(seed, difficulty, per_family).questions.values()
    write_lines(out, (json.dumps(_row(each) | dict(each.details)) for each in questions))
    click.echo(
        f"Wrote {len(questions)} {PROBES_NAME} (ours, not PerceptionBench) to {out}. To run them:\n"
        f"  inspect eval eyechart/perceptionbench -T dataset={shlex.quote(str(out))} "
        "-T judge=match --model …"
    )


def _row(question: Question) -> dict[str, object]:
    return {
        "index": question.id,
        "problem": question.text,
        "image": [data_uri(image) for image in question.pictures.load()],
        "answer": question.answer,
        "hint": question.hint,
        "error_category": question.category,
    }
