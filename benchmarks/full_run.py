"""A whole PerceptionBench-sized run against the loopback stand-in, checked against its script.

    python benchmarks/make_perception_load.py load.jsonl
    python -m benchmarks.full_run load.jsonl [flags for inspect eval, such as --limit 10]

The stand-in's score says that eyechart counts correctly. It is no model's score.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from statistics import fmean

from inspect_ai.log import list_eval_logs, read_eval_log

from benchmarks.make_perception_load import answer_for
from eyechart.store.description import SHORT_NAMES
from eyechart.store.marks import metrics_of
from tests.running import JUDGE, STUDENT, TASK_FILE, is_judge, number
from tests.wire_requests import Request
from tests.wire_server import serve


def scripted(index: int) -> str:
    return "no_answer" if index % 50 == 49 else "correct" if index % 11 < 6 else "wrong"


def reply(request: Request) -> str:
    index = number(request)
    if index is None:
        return "[judge] True"
    right = f"I count {answer_for(index)}."
    if is_judge(request):
        return f"[reason]\nCompared.\n[judge]\n{right in request.text}"
    return {"correct": right, "wrong": "I count 99.", "no_answer": "<think>Hm"}[scripted(index)]


def expected(data: str, ids: set[int | str]) -> dict[str, float]:
    """The metrics, worked out from the file and the script alone."""
    groups = defaultdict(list)
    with open(data, encoding="utf-8") as rows:
        for row in map(json.loads, rows):
            if row["index"] in ids:
                for group in ("accuracy", SHORT_NAMES[row["error_category"]]):
                    groups[group].append(scripted(row["index"]) == "correct")
    counts = Counter(scripted(int(index)) for index in ids)
    return {"missing": 0, **counts, **{name: fmean(group) for name, group in groups.items()}}


def main() -> None:
    data, *flags = sys.argv[1:]
    with serve(reply) as server, tempfile.TemporaryDirectory() as logs:
        task = [TASK_FILE, "-T", f"dataset={data}", "--model", STUDENT]
        options = ["--model-role", f"grader={JUDGE}", "--max-connections", "16", "--log-dir", logs]
        started = time.monotonic()
        subprocess.run(
            [
                sys.executable,
                "-m",
                "inspect_ai",
                "eval",
                *task,
                *options,
                "--display",
                "none",
                *flags,
            ],
            env=os.environ | server.env,
            check=True,
        )
        wall, used = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        [file] = list_eval_logs(logs)
        log = read_eval_log(file, header_only=True)
    print(
        f"{wall:.0f} s wall, {used.ru_utime + used.ru_stime:.0f} s CPU, "
        f"{used.ru_maxrss * 1024 / 1e6:.0f} MB peak, {file.size / 1e6:.0f} MB log, "
        f"{len(server.requests)} calls"
    )
    found, wanted = metrics_of(log), expected(data, set(log.eval.dataset.sample_ids or []))
    for name, value in wanted.items():
        print(f"{name:10} {found[name]:10.4f}  scripted {value:10.4f}")
    if any(abs(found[name] - value) > 1e-12 for name, value in wanted.items()):
        sys.exit("The score is not the scripted one.")


if __name__ == "__main__":
    main()
