"""eyechart beside the bare SDK and evalscope, back to back against one loopback server.

    python -m benchmarks.peers FOLDER [start] [perception] [vstar] [slow] [season] [words] [rows]

FOLDER keeps the generated data and evalscope's own environment, about 3 GB, and needs 6 GB more
while evalscope runs. It needs Linux and GNU time. Without names, everything is run.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from benchmarks import full_run, full_season
from benchmarks.make_vstar_load import write_vstar_load
from benchmarks.measuring import measured
from tests.files import ROOT
from tests.game import write_season, write_words
from tests.loading import perception_questions
from tests.running import JUDGE, SCRIPTS, STUDENT
from tests.wire_replies import Reply
from tests.wire_server import Responder, serve

HERE = ROOT / "benchmarks"
LEAN = ("--run-config", ROOT / "lean.yaml")
# pyarrow 27 can't load the file for it.
EVALSCOPE = ("evalscope==1.14.1", "pyarrow==22.0.0")
HEADINGS = ("Wall s", "CPU s", "Peak MB", "First request s", "Written MB", "Output MB", "Calls")


@dataclass
class Bench:
    folder: Path

    def table(self, title: str) -> None:
        print(f"\n| {title} | {' | '.join(HEADINGS)} |\n|---|{'--:|' * len(HEADINGS)}", flush=True)

    def run(
        self,
        name: str,
        command: Sequence[object],
        reply: Responder,
        least_calls: int,
        prepare: Callable[[], object] = lambda: None,
    ) -> list[float]:
        """In an empty folder, in which the command leaves its results as `out`."""
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        homes = {"XDG_DATA_HOME": str(scratch / "data"), "XDG_CACHE_HOME": str(scratch / "cache")}
        try:
            with (
                serve(reply, keep_images=hasattr(reply, "turn")) as server,
                contextlib.chdir(scratch),
            ):
                prepare()
                use = measured(command, server.env | homes)
            out = scratch / "out"
            size = sum(file.stat().st_size for file in (out, *out.rglob("*")) if file.is_file())
        finally:
            shutil.rmtree(scratch)
        if len(server.requests) < least_calls:
            sys.exit(f"{name} made {len(server.requests)} calls of {least_calls}.")
        # The first question or drawing, not a trial of the judge.
        real = (r.time for r in server.requests if r.images or "Draw: " in r.text)
        figures = [
            use.wall,
            use.cpu,
            use.peak_mb,
            min(real) - use.started,
            use.written_mb,
            size / 1e6,
        ]
        cells = [f"{figure:,.1f}" if figure < 100 else f"{figure:,.0f}" for figure in figures]
        print(f"| {name} | {' | '.join(cells)} | {len(server.requests):,} |", flush=True)
        return figures

    def ratios(self, name: str, ours: list[float], theirs: list[float]) -> None:
        cells = [f"{a / b:.3g}" if b else "" for a, b in zip(ours, theirs, strict=True)]
        print(f"| *{name}* | {' | '.join(cells)} | |", flush=True)

    def load(self, name: str, *options: object) -> Path:
        if not (file := self.folder / name).exists():
            file.parent.mkdir(exist_ok=True)
            _quietly(sys.executable, HERE / "make_perception_load.py", file, *options)
        return file

    def evalscope(self, data: Path, benchmark: str) -> list[object]:
        if not (python := self.folder / "evalscope/bin/python").exists():
            _quietly(sys.executable, "-m", "venv", python.parent.parent)
            _quietly(python, "-m", "pip", "install", *EVALSCOPE)
        return [python, HERE / "run_evalscope.py", data, "out", "--benchmark", benchmark]


def _quietly(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def floor(data: Path, *options: str) -> list[object]:
    return [sys.executable, HERE / "floor.py", data, "out", *options]


def eyechart(task: str, data: Path, *options: object) -> list[object]:
    judge = ["--model-role", f"grader={JUDGE}"] * (task == "perceptionbench")
    flags = ["--model", STUDENT, *judge, "--max-connections", 16, "--log-dir", "out", *options]
    return [SCRIPTS / "inspect", "eval", f"eyechart/{task}", "-T", f"dataset={data}", *flags]


def suite(
    bench: Bench, task: str, data: Path, reply: Responder, calls: int, name: str
) -> list[float]:
    """With a suite's defaults, but for the connections."""
    file = {
        "log_dir": "out",
        "judge": JUDGE,
        "max_connections": 16,
        "models": [STUDENT],
        "benchmarks": [{"task": task, "dataset": str(data)}],
    }
    command = [SCRIPTS / "eyechart", "run", "suite.yaml"]
    return bench.run(
        name, command, reply, calls, lambda: Path("suite.yaml").write_text(json.dumps(file))
    )


def answer(request):
    """Never empty, so that every harness makes two calls a row."""
    return full_run.reply(request).replace("<think>", "")


def side_by_side(bench, reply, calls, bare, peer, task, data) -> None:
    bench.run("Bare SDK", bare, reply, calls)
    theirs = bench.run("evalscope", peer, reply, calls)
    for name, options in (("plain", ()), ("lean", LEAN)):
        figures = bench.run(f"eyechart, {name}", eyechart(task, data, *options), reply, calls)
        bench.ratios(f"{name} ÷ evalscope", figures, theirs)
    figures = suite(bench, task, data, reply, calls, "eyechart, suite")
    bench.ratios("suite ÷ evalscope", figures, theirs)
    if task == "perceptionbench":
        figures = bench.run("Inspect alone, lean", alone(bench, data, *LEAN), reply, calls)
        bench.ratios("Inspect alone ÷ evalscope", figures, theirs)


def alone(bench: Bench, data: Path, *options: object) -> list[object]:
    command = eyechart("perceptionbench", data, *options)
    command[2] = os.path.relpath(HERE / "floor_inspect.py", bench.folder / "scratch")
    return command


def perception(bench: Bench) -> None:
    data = bench.load("perception/train.jsonl")
    bench.table("PerceptionBench, 3,000 rows")
    peer = bench.evalscope(data.parent, "perception_bench")
    side_by_side(bench, answer, 6000, floor(data), peer, "perceptionbench", data)


def start(bench: Bench) -> None:
    """The figures of the manual's first table, in about ten minutes."""
    data, task = bench.load("perception/train.jsonl"), "perceptionbench"

    def index() -> None:
        os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
        perception_questions(data)
        del os.environ["XDG_CACHE_HOME"]

    for count in (16, 400):
        bench.table(f"{count} indexed rows")
        with data.open() as whole:  # Inspect alone has no index, so it gets only these rows.
            (few := bench.folder / f"{count}.jsonl").write_text("".join(islice(whole, count)))
        theirs = bench.run("Inspect alone", alone(bench, few), answer, 2 * count)
        command = eyechart(task, data, "--limit", count)
        bench.ratios("÷ Inspect", bench.run("eyechart", command, answer, 2 * count, index), theirs)
    bench.table("V\\*Bench, 191 photographs")
    photos, reply = _photographs(bench), lambda _: "ANSWER: A"
    theirs = bench.run("evalscope", bench.evalscope(photos, "vstar_bench"), reply, 191)
    ours = bench.run("eyechart", eyechart("vstar_bench", photos), reply, 191)
    bench.ratios("÷ evalscope", ours, theirs)
    bench.table("PerceptionBench, 3,000 rows")
    theirs = bench.run("evalscope", bench.evalscope(data.parent, "perception_bench"), answer, 6000)
    bench.ratios("÷ evalscope", suite(bench, task, data, answer, 6000, "eyechart, suite"), theirs)


def _photographs(bench: Bench) -> Path:
    if not (bench.folder / "vstar.jsonl").exists():
        write_vstar_load(bench.folder)
    return bench.folder / "vstar"


def vstar(bench: Bench) -> None:
    data, flat = _photographs(bench), bench.folder / "vstar.jsonl"
    bench.table("V\\*Bench, 191 photographs")
    peers = floor(flat, "--judge="), bench.evalscope(data, "vstar_bench")
    side_by_side(bench, lambda _: "ANSWER: A", 191, *peers, "vstar_bench", data)


def slow(bench: Bench) -> None:
    with bench.load("perception/train.jsonl").open() as whole:
        (data := bench.folder / "300.jsonl").write_text("".join(islice(whole, 300)))

    def reply(request):
        return Reply(answer(request), delay=5)

    bench.table("300 rows, replies in 5 s")
    bare = bench.run("Bare SDK", floor(data), reply, 600)
    ours = bench.run("eyechart, plain", eyechart("perceptionbench", data), reply, 600)
    bench.ratios("plain ÷ bare SDK", ours, bare)


def _season(bench: Bench, count: int, bare: bool = False) -> list[float]:
    script = full_season.scripted()
    script.words, script.fouls, script.timeouts = script.words[:count], {}, set()

    def prepare() -> None:
        write_words(script.words)
        write_season(range(9), log_dir="out", language="en")

    if bare:
        name, command = (
            "Bare SDK and cairosvg",
            [sys.executable, HERE / "floor_season.py", "words.csv", 9],
        )
    else:
        name, command = "eyechart", [SCRIPTS / "eyechart", "season", "play", "season.yaml"]
    return bench.run(f"{name}, {count} words", command, script, 90 * count, prepare)


def season(bench: Bench) -> None:
    bench.table("A season of 9 players")
    bare = _season(bench, 150, bare=True)
    bench.ratios("÷ bare SDK", _season(bench, 150), bare)


def words(bench: Bench) -> None:
    bench.table("Ten times the words")
    small = _season(bench, 12)
    bench.ratios("120 ÷ 12", _season(bench, 120), small)


def rows(bench: Bench) -> None:
    bench.table("Ten times the rows")
    figures = []
    for count in (3000, 30_000):
        data = bench.load(f"small-{count}.jsonl", "--rows", count, "--row-bytes", 4000)
        name = f"eyechart, suite, {count:,} small rows"
        figures.append(suite(bench, "perceptionbench", data, answer, 2 * count, name))
    bench.ratios("30,000 ÷ 3,000", *reversed(figures))


def main() -> None:
    every = (start, perception, vstar, slow, season, words, rows)
    scenarios = {each.__name__: each for each in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument(
        "names", nargs="*", type=lambda name: scenarios.get(name) or parser.error(name)
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for scenario in options.names or scenarios.values():
        scenario(Bench(options.folder))


if __name__ == "__main__":
    main()
