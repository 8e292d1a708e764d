"""No verdict rests on answers that a suite's file no longer means, and the advice ends a FAIL."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai._cli.main import inspect
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.calls.completion import complete
from tests import running
from tests.commands import as_json, eyechart, refused
from tests.files import ROOT, picture, uri, write_rows
from tests.released.copies import FOLDER, URL, copy
from tests.released.make_own_questions import reply
from tests.suites.lab import checkpoint, flat, run, step_of, write_suite
from tests.wire_replies import Reply

NAMES = ("--baseline", "step-1", "--candidate", "step-2")


def write_sheet(answer="3"):
    own = {"image": uri(picture()), "answer": answer}
    write_rows([{"question": f"Q{n}: How many?"} | own for n in range(6)], "sheet.jsonl")


def write(second, **entry):
    sheet = {"task": "visual_qa", "dataset": "sheet.jsonl", "name": "sheet", **entry}
    write_suite([1, second], [sheet], judge=None)


@pytest.fixture
def stored(server):
    """A suite and an unfinished run, from before the closing line and today's rule."""
    server.reply = reply
    copy(ROOT / "tests/released/own_questions", Path.cwd(), {FOLDER: Path.cwd(), URL: server.url})


def test_a_suites_file_is_not_passed_on_answers_from_before_an_edit(server):
    server.reply = lambda request: "3"
    write_sheet()
    write(warm := checkpoint(2, temperature=1))
    run(server)
    assert as_json("gate", "suite.yaml", *NAMES)["problems"] == []

    changed = "sheet has changed since it was run. Run: eyechart run suite.yaml"
    for entry, key in (({"epochs": 2}, "3"), ({"max_side": 8}, "3"), ({}, "4")):
        write(warm, **entry)
        write_sheet(key)
        assert as_json("gate", "suite.yaml", *NAMES, code=1)["problems"] == [changed]
    assert changed in flat(eyechart("report", "suite.yaml", "--scorecard").stdout)

    write(checkpoint(2))
    assert "has run with 1.0, not the default" in refused("gate", "suite.yaml", *NAMES)
    write(warm | {"base_url": "http://127.0.0.1:9/v1"})
    assert "several_addresses" in refused("compare", "step-1", "step-2", "--in", "suite.yaml")


def test_a_reply_cut_off_in_its_text_is_said_to_have_hit_the_limit(server):
    server.reply = lambda r: Reply("Let me look", finish="length") if step_of(r) == 2 else "3"
    write_sheet()
    write(2)
    run(server)
    [check] = as_json("gate", "suite.yaml", *NAMES, code=1)["benchmarks"]
    assert "step-2 has 6 replies that hit the token limit." in check["doubt"]
    assert ("higher token limit" in check["doubt"], "no new answer" in check["doubt"]) == (1, 1)


@pytest.mark.usefixtures("stored")
def test_a_model_that_takes_anothers_place_does_not_get_the_closing_line_unasked(server):
    (file := Path("suite.yaml")).write_text(file.read_text().replace("name: old", "name: new"))
    assert "`as_written: true`" in refused("run", "suite.yaml")
    assert server.requests == []


@pytest.mark.usefixtures("stored")
def test_the_gate_goes_by_the_new_marks_of_runs_that_were_brought_to_todays_rule(server):
    [unfinished] = Path("logs/incomplete").glob("*.eval")
    [whole] = Path("logs/suite").glob("*.eval")
    log = read_eval_log(whole)
    log.eval.metadata["eyechart"]["suite"] = None
    write_eval_log(log, "logs/incomplete/old.eval")
    complete(str(unfinished))
    given = ("logs/incomplete", "--baseline", "old", "--candidate", "student")

    [check] = as_json("gate", *given, code=1)["benchmarks"]
    _, *command = shlex.split(re.search("inspect score .*--overwrite", check["problems"][0])[0])
    server.requests.clear()
    assert CliRunner().invoke(inspect, command).exit_code == 0
    [check] = as_json("gate", *given)["benchmarks"]
    assert (check["baseline"], check["candidate"], server.requests) == (1, 1, [])

    new = {"task": "eyechart/visual_qa", "judge": None, "log_dir": "logs/incomplete"}
    running.run("sheet.jsonl", "openai-api/wire/new", **new)
    assert "-T as_written=true" in flat(eyechart("gate", *given[:-1], "new").stdout)


@pytest.mark.usefixtures("stored")
def test_a_stored_row_that_two_servers_filled_is_pointed_out():
    [stored] = Path("logs/suite").glob("*.eval")
    log = read_eval_log(stored)
    samples, spec = log.samples, log.eval
    for n, part in enumerate([samples[:1], samples[1:]]):
        spec.metadata["name"], spec.task_id = "mixed", f"task{n}"
        spec.model_base_url, log.samples = f"http://127.0.0.1:9/v{n}", part
        write_eval_log(log, f"logs/suite/{n}.eval")
    names = ("--baseline", "old", "--candidate", "mixed")
    [warning] = as_json("gate", "logs/suite", *names)["warnings"]
    assert warning.startswith("mixed on sheet: its answers came from 2 addresses.")
