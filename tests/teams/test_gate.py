"""A gate that names the field, from the command line and from Python."""

import asyncio
import json
import os
import re
import shlex
from datetime import datetime
from pathlib import Path
from random import Random
from statistics import fmean

import pytest
from inspect_ai import eval_set

import eyechart as package
from eyechart.results.gate import gate
from tests.api.test_manual import blocks
from tests.commands import as_json, eyechart, refused
from tests.files import outside, picture, write_rows
from tests.own_questions.sheets import ask
from tests.running import STUDENT, newest_log
from tests.suites import simulated
from tests.suites.lab import checkpoint, flat, run, scripted, step_of, write_data, write_suite


def reformatted(key):
    for form in ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y", "%d-%b-%Y", "%d %b %Y"):
        try:
            day = datetime.strptime(key["date"], form)
        except ValueError:
            continue
        return key | {"date": f"{day:%Y-%m-%d}", "total": f"RM {float(key['total']):g}"}
    raise AssertionError(key)


def test_on_real_receipts_a_broken_date_fails_and_another_format_passes(server):
    folder = outside("teams/receipts")
    rows = map(json.loads, (folder / "metadata.jsonl").read_text().splitlines())
    keys = {(folder / row["file_name"]).read_bytes(): row["entities"] for row in rows}
    edits = {
        1: json.dumps,
        2: lambda key: json.dumps(key | {"date": "01/01/1999"}),
        3: lambda key: json.dumps(reformatted(key)),
        4: lambda key: f"It comes to {key['total']}.",
    }
    server.reply = lambda r: edits[step_of(r)](keys[r.images[0].data])
    write_suite(edits, [{"task": "visual_qa", "name": "receipts", "dataset": str(folder)}])
    run(server)
    broken, other, prose = (
        package.gate("suite.yaml", baseline="step-1", candidate=f"step-{n}") for n in (2, 3, 4)
    )
    [drop] = broken.benchmarks[0].drops
    assert (bool(broken), drop.kind, drop.name, len(drop.examples)) == (False, "field", "date", 3)
    assert all(each.candidate == '"01/01/1999"' != each.baseline for each in drop.examples)
    assert (other.passed, other.benchmarks[0].candidate) == (True, 1)
    assert "no longer JSON" in str(prose)


def twelve_fields(random, size, broken=0.0):
    samples = list(map(simulated.sample, range(size)))
    card = simulated.scorecard([(samples, [0] * size, [0] * size)])
    for name, own in card.columns[0].runs.items():
        for n, answer in enumerate(own.answers):
            skill = random.choice([0.6, 0.95])  # A bad picture spoils all its fields.
            marks = {f"f{k}": float(random.random() < skill) for k in range(12)}
            marks["f0"] *= name == "base" or random.random() >= broken
            own.answers[n] = answer.marked(fmean(marks.values()))._replace(fields=marks)
    return gate(card, "base", "new")


def test_one_field_of_twelve_is_found_and_equal_models_seldom_fail():
    random = Random(0)
    assert fmean(not twelve_fields(random, 60).passed for _ in range(150)) <= 0.05
    found = twelve_fields(random, 100, broken=0.6)
    assert (found.parts, [drop.name for drop in found.benchmarks[0].drops]) == (12, ["f0"])


def test_the_guide_leads_from_a_folder_to_a_gate(server):
    header, *lines = blocks("teams.md", "csv")[0].splitlines()
    rows = [line.replace(".jpg", f"{n}.jpg") for n in range(6) for line in lines]
    Path("receipts").mkdir()
    Path("receipts/labels.csv").write_text("\n".join([header, *rows]))
    keys = {}
    for n, line in enumerate(rows):
        name, *cells = line.split(",")
        Path("receipts", name).write_bytes(data := picture("jpeg", seed=n))
        keys[data] = dict(zip(header.split(",")[1:], cells, strict=True))

    def reply(request):
        key = keys[request.images[0].data]
        return json.dumps(key | {"date": None} if request.model == "reader-v2" else key)

    server.reply = reply
    suite = blocks("teams.md", "yaml")[0].replace("openai/", "openai-api/wire/")
    Path("receipts.yaml").write_text(suite)
    commands = "".join(blocks("teams.md", "sh")).replace("\\\n", "").splitlines()
    words = [shlex.split(line.partition(" >")[0]) for line in commands]
    results = [eyechart(*each[1:]) for each in words]
    assert [each.exit_code for each in results] == [0, 0, 0, 0, 0, 1]
    assert len(server.requests) == 24
    assert "the reply now leaves it out" in results[-1].stdout
    [field] = (f for f in as_json(*words[3][1:])["fields"] if f["ahead"] != "neither")
    assert field["name"] == "date"


def test_python_runs_a_suite_inside_a_loop_and_never_forks(server, monkeypatch):
    write_data(8)
    write_suite(benchmarks=["choice", "open"], baseline="step-1", workers=2)
    server.reply = scripted({2: 0})
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("forked"))

    async def notebook():
        result = package.run_suite("suite.yaml")
        compared = package.compare("step-1", "step-2", "suite.yaml")
        return result, compared, package.gate("suite.yaml", candidate="step-2")

    result, compared, verdict = asyncio.run(notebook())
    assert result.complete
    assert result.metrics("step-1") == dict.fromkeys(
        ["mean", "choice", "choice/accuracy", "open", "open/accuracy"], 1.0
    )
    assert list(result.to_df().score) == [1, 1, 0, 0]
    assert [(each.column, each.overall.difference) for each in compared] == [
        ("choice", 1),
        ("open", 1),
    ]
    assert (verdict.passed, repr(verdict)[:4]) == (False, "FAIL")
    assert "| step-1 |" in result._repr_markdown_()
    assert len(package.runs_df("suite.yaml")) == 4
    one = as_json("compare", "step-1", "step-2", "--in", "suite.yaml", "--board", "open")
    assert one["column"] == "open"


def test_a_dry_run_names_an_unknown_task_before_any_download(server, hub):
    write_suite([checkpoint(1)], ["mmstar", "mmstarr"])
    assert "mmstarr" in flat(refused("run", "suite.yaml", "--dry-run"))
    assert not hub.fetched


def test_a_sheets_log_has_its_name_except_in_an_eval_set(server):
    write_rows([{"image": "a.png", "question": "Which?", "answer": "1"}], "shelves.jsonl")
    Path("a.png").write_bytes(picture())
    server.reply = lambda request: "1"
    ask("shelves.jsonl")
    assert re.fullmatch(r"shelves\w*_visual_qa", newest_log().eval.task.rpartition("/")[2])
    for _ in range(2):
        eval_set("eyechart/visual_qa", "set", model=STUDENT, task_args={"dataset": "shelves.jsonl"})
    assert len(server.requests) == 2
