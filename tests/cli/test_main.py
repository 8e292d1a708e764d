"""What holds for every command, and the small commands."""

import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from inspect_ai._util.registry import registry_find, registry_info

from eyechart.cli import demo
from eyechart.cli.main import main
from tests.cli.reporting import usual_run
from tests.commands import as_json, eyechart, refused
from tests.files import ROOT
from tests.running import STUDENT, command, failure

EYECHART = Path(sys.executable).with_name("eyechart")


def test_help_names_every_registered_task_without_importing_inspect():
    import_module("eyechart._registry")
    names = {registry_info(task).name for task in registry_find(lambda each: each.type == "task")}
    words = [sys.executable, "-X", "importtime", EYECHART, "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    listed = re.findall(r"^  (\w+)  +\S", done.stdout.partition("\nTasks:\n")[2], re.MULTILINE)
    assert {f"eyechart/{n}" for n in listed} == {n for n in names if n.startswith("eyechart/")}
    assert "inspect eval eyechart/" in done.stdout
    assert " inspect_ai" not in done.stderr


def test_help_describes_every_command_and_a_misspelt_one_gets_a_hint():
    listed = " ".join(eyechart("--help").stdout.split())
    for name, declared in main.commands.items():
        assert f"{name} {declared.help.splitlines()[0]}" in listed
    assert "Did you mean 'report'?" in refused("repotr")


def ending(output, *args):
    done = subprocess.run([EYECHART, *args], stdout=output, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stderr


def fill_standard_output():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_standard_output_gets_one_message(server):
    usual_run(server)
    failed = (1, "Error: can't write to standard output: No space left on device.\n")
    assert command("eyechart", "report", "logs", before=fill_standard_output) == failed
    with open("/dev/full", "w") as full:
        assert ending(full, "--help") == failed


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


@pytest.fixture
def short_demo(monkeypatch):
    shorter = [own | {"limit": 2} for own in demo._BENCHMARKS]
    monkeypatch.setattr(demo, "_BENCHMARKS", shorter)


@pytest.mark.usefixtures("short_demo")
def test_the_demo_runs_a_suite_and_a_game_and_repeats_no_call(server, monkeypatch):
    server.reply = lambda request: "A"
    models = ("--model", STUDENT, "--model", "openai-api/wire/other")
    result = eyechart("demo", *models)
    assert (result.exit_code, Path("site/index.html").exists()) == (0, True)
    assert result.stdout.startswith("student scores 0.0")
    assert all(
        part in result.stdout for part in ("Scorecard", "other guessed 0 of 4", "got 0 of 2")
    )
    rows = as_json("report", "logs/demo/suite.yaml", "--scorecard")
    assert [own["state"] for row in rows for own in row["scores"].values()] == ["complete"] * 6
    assert eyechart("season", "play", "logs/demo/season.yaml", "--dry-run").exit_code == 0
    server.requests.clear()
    monkeypatch.setattr("eyechart.cli.demo.build_site", lambda *_, **__: Path("site/index.html"))
    assert eyechart("demo", *models).stdout == result.stdout
    assert server.requests == []


@pytest.mark.usefixtures("short_demo")
def test_a_demo_that_fails_says_why(server):
    server.reply = lambda request: failure(401, "bad key")
    result = eyechart("demo", "--model", STUDENT)
    assert (result.exit_code, "bad key" in result.stderr) == (1, True)
