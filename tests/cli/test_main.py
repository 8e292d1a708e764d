"""What holds for every command, and the small commands."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from inspect_ai._util.registry import registry_find, registry_info

from tests.commands import as_json, eyechart, refused
from tests.files import ROOT, write_rows
from tests.game import Script, write_season, write_words
from tests.running import STUDENT, failure, run, script

EYECHART = Path(sys.executable).with_name("eyechart")


def test_help_names_every_registered_task_without_importing_inspect():
    import_module("eyechart._registry")
    names = {registry_info(task).name for task in registry_find(lambda each: each.type == "task")}
    command = [sys.executable, "-X", "importtime", EYECHART, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    listed = re.findall(r"^  (\w+)  +\S", done.stdout.partition("\nTasks:\n")[2], re.MULTILINE)
    assert {f"eyechart/{n}" for n in listed} == {n for n in names if n.startswith("eyechart/")}
    assert "inspect eval eyechart/" in done.stdout
    assert " inspect_ai" not in done.stderr


def ending(output, *args):
    done = subprocess.run([EYECHART, *args], stdout=output, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_standard_output_gets_one_message(server):
    server.reply = script()
    run(write_rows(1))
    message = "Error: can't write to standard output: No space left on device.\n"
    with open("/dev/full", "w") as full:
        assert ending(full, "report", "logs") == ending(full, "--help") == (1, message)


def test_a_closed_pipe_gets_no_message_and_the_work_is_still_done():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert ending(pipe, "init") == (1, "")
    assert Path(".env.example").exists()


def test_init_writes_the_starter_files_and_overwrites_nothing():
    Path("lean.yaml").write_text("mine")
    result = eyechart("init")
    assert (result.exit_code, "lean.yaml is already here" in result.stdout) == (0, True)
    assert Path("lean.yaml").read_text() == "mine"
    assert Path(".env.example").read_bytes() == (ROOT / ".env.example").read_bytes()


def test_a_seasons_file_stands_for_its_own_logs_and_other_files_are_named(server):
    server.reply = Script(["apple", "boat"])
    write_words(server.reply.words)
    write_season([0, 1])
    assert "has not been played" in refused("report", "season.yaml")
    eyechart("season", "play", "season.yaml")
    season = as_json("report", "logs")
    server.reply = script()
    run(write_rows(1))
    assert as_json("report", "season.yaml") == season
    for name, cause in (("notes.txt", "not an Inspect log"), ("a.yaml", "not a log or a valid")):
        Path(name).write_text("a: 1")
        message = refused("report", name)
        assert (cause in message, "WARNING" in message) == (True, False)
        assert as_json("report", "season.yaml", name, code=1) == season


def test_the_demo_runs_a_suite_and_a_game_and_repeats_no_call(server, monkeypatch):
    server.reply = lambda request: "A"
    result = eyechart("demo", "--model", STUDENT)
    assert (result.exit_code, Path("site/index.html").exists()) == (0, True)
    assert all(part in result.stdout for part in ("Scorecard", "Complete: ", "  letters: "))
    [row] = as_json("report", "logs/demo/suite.yaml", "--scorecard")
    assert [own["state"] for own in row["scores"].values()] == ["complete"] * 4
    assert eyechart("season", "play", "logs/demo/season.yaml", "--dry-run").exit_code == 0
    server.requests.clear()
    monkeypatch.setattr("eyechart.cli.demo.build_site", lambda *_, **__: Path("site/index.html"))
    assert eyechart("demo", "--model", STUDENT).stdout == result.stdout
    assert server.requests == []


def test_a_demo_that_fails_says_why(server):
    server.reply = lambda request: failure(401, "bad key")
    result = eyechart("demo", "--model", STUDENT)
    assert (result.exit_code, "bad key" in result.stderr) == (1, True)
