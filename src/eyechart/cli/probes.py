"""`eyechart probes`."""

import json
import shlex
from pathlib import Path

import click

from eyechart.datasets.questions import PROBES_NAME, Question
from eyechart.files.text import write_lines
from eyechart.generated.probes import perception_probes
from eyechart.media.prepare import data_uri


def write_probes(out: Path, seed: int, difficulty: int, per_family: int) -> None:
    questions = perception_probes(seed, difficulty, per_family).questions.values()
    write_lines(out, map(_row, questions))
    click.echo(
        f"Wrote {len(questions)} {PROBES_NAME} (ours, not PerceptionBench) to {out}. To run them:\n"
        f"  inspect eval eyechart/perceptionbench -T dataset={shlex.quote(str(out))} "
        "-T judge=match --model …"
    )


def _row(question: Question) -> str:
    return json.dumps(
        {
            "index": question.id,
            "problem": question.text,
            "image": [data_uri(image) for image in question.pictures.load()],
            "answer": question.answer,
            "hint": question.hint,
            "error_category": question.category,
            **question.details,
        }
    )
