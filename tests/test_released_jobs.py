"""Diagnoses and imports that a release stored. `released/make_jobs.py` made them."""

import json
from pathlib import Path

import pytest

from tests.commands import as_json
from tests.diagnosis.planted import planted
from tests.files import ROOT
from tests.released.copies import FOLDER, URL, copy
from tests.released.make_jobs import CAUSES, DIAGNOSES, IMPORT, IMPORTS, figures
from tests.running import JUDGE

STORED = ROOT / "tests/released/jobs"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture(autouse=True)
def stored(server):
    server.reply = planted(CAUSES)
    copy(STORED, Path.cwd(), {FOLDER: Path.cwd(), URL: server.url})


def rounded(found):
    return json.loads(json.dumps(found), parse_float=lambda text: round(float(text), 9))


@pytest.mark.parametrize("name", DIAGNOSES | IMPORTS)
def test_it_gives_the_same_figures_and_makes_only_the_calls_that_it_lacks(server, name):
    found = figures(server, (DIAGNOSES | IMPORTS)[name])
    if name in IMPORTS:  # These keys are newer than the release.
        del found["authors_score"], found["ids"]["unread"]
    assert rounded(found) == rounded(EXPECTED[name])
    assert len(list(Path("logs/imported").glob("*.eval"))) == len(IMPORTS)


def test_a_suites_tries_outlast_the_copying_of_its_replies(server):
    _, *kept = Path("own.jsonl").read_text().splitlines(keepends=True)
    Path("own.jsonl").write_text("".join(kept).replace('"id": 1', '"id": 7'))
    as_json("run", "suite.yaml")
    [failure] = as_json(*DIAGNOSES["suite.yaml"])["failures"]
    assert (failure["id"], failure["cause"], server.requests) == (7, "option_order", [])


def test_a_judge_that_gets_only_what_the_rule_cannot_tell_keeps_its_verdicts(server):
    found = as_json(*IMPORT, "--judge", JUDGE)
    assert (found["correct"], found["wrong"], server.requests) == (2, 1, [])
