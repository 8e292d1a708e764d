"""Store diagnoses and imports, and the figures that they give. Run this with the release's Python:

RELEASE/.venv/bin/python -m tests.released.make_jobs tests/released/jobs
"""

import json
import os
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.commands import as_json
from tests.diagnosis.planted import OPTIONS, evaluate, planted, write_questions
from tests.imports.harnesses import write_table
from tests.released.copies import FOLDER, PORT, URL, copy
from tests.released.make import PACKAGES, RELEASE
from tests.running import JUDGE, STUDENT, failure, number
from tests.wire_server import serve

CAUSES = ["unread", "option_order", "right"]
SUITE = f"""\
log_dir: logs/suite
models:
  - {{model: {STUDENT}, name: old, base_url: "{URL}/v1"}}
benchmarks:
  - {{task: visual_qa, dataset: own.jsonl}}
"""
WITHOUT = ("--without", "reasoning", "--without", "resolution", "--max-retries", 0)
DIAGNOSES = {place: ("diagnose", place, *WITHOUT) for place in ("logs/run", "suite.yaml")}
IMPORT = ("import", "replies.csv", "--model", "m", "--log-dir", "logs/imported")
IMPORTS = {
    "rule": ("import", "choices.csv", *IMPORT[2:]),
    "judge": (*IMPORT, "--judge", JUDGE, "-T", "judge=model"),
}
REPLIES = [("birch", 1), ("It is cedar.", 0), ("Maybe amber, maybe delta.", 1)]


def use(server):
    """The run's diagnosis is left unfinished."""
    write_questions(len(CAUSES))
    Path("suite.yaml").write_text(SUITE)
    evaluate(server, CAUSES, log_dir="logs/run")
    as_json("run", "suite.yaml")
    rows = [
        {"id": n, "question": f"Q{n}: Which?", "answer": key, "reply": reply, "hit": hit}
        for n, (key, (reply, hit)) in enumerate(
            zip(["birch", "cedar", "delta"], REPLIES, strict=True)
        )
    ]
    write_table("replies.csv", rows)
    write_table("choices.csv", [row | {"options": json.dumps(OPTIONS)} for row in rows])
    for command in (*IMPORTS.values(), DIAGNOSES["suite.yaml"]):
        as_json(*command)
    working = server.reply
    server.reply = lambda r: (
        failure(503) if number(r) == 1 and "(A) delta" in r.text else working(r)
    )
    as_json(*DIAGNOSES["logs/run"], code=1)
    server.reply = working


def figures(server, command):
    """What it prints but for its paths, and how many calls it makes."""
    server.requests.clear()
    printed = {key: v for key, v in as_json(*command).items() if key not in ("log", "sheet")}
    return printed | {"calls": len(server.requests)}


def main(target):
    shutil.rmtree(target, ignore_errors=True)
    with TemporaryDirectory() as home, serve(planted(CAUSES), PORT) as server:
        (folder := Path(home, "project").resolve()).mkdir()
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ |= server.env | {"PATH": path, "HOME": home, "PWD": str(folder)}
        os.environ["INSPECT_DISPLAY"] = "none"
        with chdir(folder):
            use(server)
            places = {folder: FOLDER, PACKAGES: "/PACKAGES", RELEASE: "/RELEASE"}
            copy(folder, target, places | {sys.base_prefix: "/PYTHON"})
            expected = {name: figures(server, own) for name, own in (DIAGNOSES | IMPORTS).items()}
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
