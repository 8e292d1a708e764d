"""A small benchmark in its published layout: on the stand-in hub, in a folder, or as a TSV."""

import base64
import csv
import io
from collections import Counter
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tests.files import picture
from tests.running import JUDGE, is_judge, run

SMALL = {"allow_other_data": True}
"""These copies have fewer rows than the benchmarks."""


@dataclass
class Case:
    id: int | str
    row: dict
    sent: list
    """The parts of its request, in order: texts, and the bytes of images."""
    reply: str
    outcome: str
    kit: dict | None = None
    """Its row in VLMEvalKit's table, if it has one."""
    kit_sent: list | None = None


@dataclass
class Published:
    task: str
    repo: str
    revision: str
    rows: int
    """How many the real data has."""
    files: dict
    """By name: a data file's cases, or any other file's bytes."""
    figures: dict
    args: dict = field(default_factory=dict)
    kit_figures: dict | None = None
    judge_passes: tuple = ()
    """What a reply holds if the judge is to call it right."""

    @property
    def data_files(self):
        return {name: each for name, each in self.files.items() if isinstance(each, list)}

    @property
    def cases(self):
        return [case for cases in self.data_files.values() for case in cases]

    def contents(self):
        return {
            name: each if isinstance(each, bytes) else encode(name, [case.row for case in each])
            for name, each in self.files.items()
        }

    def serve(self, hub):
        hub.files |= {(self.repo, name): data for name, data in self.contents().items()}
        hub.revisions[self.revision] = self.revision

    def folder(self, name="copy"):
        for file, data in self.contents().items():
            Path(name, file).parent.mkdir(parents=True, exist_ok=True)
            Path(name, file).write_bytes(data)
        return name

    def kit_table(self, name="Kit.tsv"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(encode(name, [case.kit for case in self.cases if case.kit]))
        return name

    def replies(self, instead=None):
        """Each case's reply, to exactly its request. `instead` has others, by id."""
        known = {
            tuple(sent): (instead or {}).get(case.id, case.reply)
            for case in self.cases
            for sent in filter(None, (case.sent, case.kit_sent))
        }

        def reply(request):
            if not is_judge(request):
                return known[parts(request)]
            right = any(text in request.text for text in self.judge_passes)
            return f"[reason]\nCompared.\n[judge]\n{right}"

        return reply

    def build(self, dataset=None, **args):
        """The task, with its data read and nothing asked."""
        task = getattr(import_module(f"eyechart.tasks.{self.task}"), self.task)
        return task(dataset, **{"judge": "match"} | SMALL | self.args | args)

    def run(self, dataset=None, args=None, **options):
        args = SMALL | self.args | (args or {})
        # A judge that is named gets the replies that a rule can't read.
        options = {"judge": JUDGE if self.judge_passes else None, "log_realtime": False} | options
        return run(dataset, task=f"eyechart/{self.task}", args=args, **options)


def encode(name, rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    if name.endswith(".parquet"):
        out = io.BytesIO()
        pq.write_table(pa.table({c: [row.get(c) for row in rows] for c in columns}), out)
        return out.getvalue()
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter="\t" if name.endswith(".tsv") else ",")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-8" if name.endswith(".tsv") else "utf-8-sig")


def photo(seed, format="jpeg", size=(40, 36)):
    return picture(format, size, seed)


def img(data):
    """The hub's type for an image. Its path says nothing true about the format."""
    return data and {"bytes": data, "path": "image.gif"}


def b64(data):
    return base64.b64encode(data).decode()


def lettered(options):
    return dict(zip("ABCDEFGHIJKL", options, strict=False))


def listing(options, label="({}) "):
    return "".join(f"\n{label.format(n)}{option}" for n, option in lettered(options).items())


def parts(request):
    return tuple(part.data or part.text for part in request.parts)


def requests(server):
    """What the model under test was sent, in no order."""
    return Counter(parts(request) for request in server.requests if request.model != "judge")


def outcomes(log):
    return {s.id: score.metadata["outcome"] for s in log.samples for score in s.scores.values()}
