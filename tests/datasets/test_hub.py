import hashlib
from pathlib import Path

import pytest

from eyechart.datasets.hub import Download, Hub
from eyechart.errors import EyechartError
from eyechart.tasks.perceptionbench import PUBLISHED
from tests.files import write_rows
from tests.running import STUDENT, TASK_FILE, command, metrics, newest_log, script

DATA = bytes(range(256)) * 400
PINNED, LATEST = "a" * 40, "b" * 40
FILE = Hub("org/set", "set.bin", revision=PINNED, sha256=hashlib.sha256(DATA).hexdigest())
EVAL = ("inspect", "eval", TASK_FILE, "--model", STUDENT, "-T", "judge=match")


def downloaded(*arguments):
    list((copy := Download(*arguments)).files())
    return copy


@pytest.fixture(autouse=True)
def warnings(hub, monkeypatch):
    hub.files["org/set", "set.bin"] = DATA
    hub.revisions = {PINNED: PINNED, "main": LATEST}
    said = []
    monkeypatch.setattr("eyechart.datasets.hub.logger.warning", said.append)
    monkeypatch.setattr("eyechart.datasets.hub._PAUSE", 0)
    return said


def test_a_download_is_cached_and_then_needs_no_hub(hub, warnings):
    first = downloaded(FILE)
    hub.files.clear()
    again = downloaded(FILE)
    assert (again.paths, again.revision) == (first.paths, first.revision)
    assert (first.paths[0].read_bytes(), first.revision, hub.starts) == (DATA, PINNED, [0])
    assert first.paths[0].is_relative_to(Path.cwd())
    assert warnings == []


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_download_cut_short_resumes_on_the_next_run(hub, honours_ranges):
    hub.budget = 30_000
    with pytest.raises(EyechartError, match="again to resume"):
        downloaded(FILE)
    hub.budget, hub.starts, hub.honours_ranges = None, [], honours_ranges
    assert downloaded(FILE).paths[0].read_bytes() == DATA
    assert hub.starts == [30_000]


def test_a_damaged_download_is_never_used(hub):
    hub.damage = True
    with pytest.raises(EyechartError, match="damaged"):
        downloaded(FILE)
    hub.damage = False
    assert downloaded(FILE).paths[0].read_bytes() == DATA


def test_the_users_revision_is_never_replaced(hub):
    assert downloaded(FILE, "main").revision == LATEST
    with pytest.raises(EyechartError, match="no revision 'v2'"):
        downloaded(FILE, "v2")


def test_the_task_downloads_the_published_file_with_a_progress_bar(hub, server):
    hub.files[PUBLISHED.repo, PUBLISHED.names[0]] = Path(write_rows(3)).read_bytes()
    hub.revisions[PUBLISHED.revision] = PUBLISHED.revision
    server.reply = script()
    _, output = command(*EVAL, "--display", "plain", "-T", "allow_other_data=true")
    log = newest_log()
    assert "PerceptionBench.jsonl: 100%" in output
    assert "SHA-256" in output
    assert metrics(log)["accuracy"] == 1
    assert log.eval.metadata["eyechart"]["data"]["revision"] == PUBLISHED.revision
    assert log.eval.task_display_name.startswith("PerceptionBench (not the published data),")


def test_an_unreachable_hub_says_how_to_pass_a_file(server):
    code, output = command(*EVAL, env={"HF_ENDPOINT": "http://127.0.0.1:9"})
    assert (code, server.requests) == (2, [])
    assert "-T dataset=path/to/PerceptionBench.jsonl" in output
    assert "Traceback" not in output
