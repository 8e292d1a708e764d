"""A suite's rows follow its data, and what was paid for on a reply stays with that reply."""

import re
from pathlib import Path

from tests.commands import as_json
from tests.diagnosis.planted import IMAGE, OPTIONS, key_of, labels, planted
from tests.files import write_rows
from tests.running import JUDGE, number
from tests.suites.lab import write_suite

DIAGNOSE = ("diagnose", "suite.yaml", "--without", "resolution", "--without", "reasoning")
AUDIT = ("audit", "suite.yaml", "--model", JUDGE)


def write(*numbers, **keys):
    """With no ids, so a row's id is its number."""
    rows = [
        {"image": IMAGE, "question": f"Q{n}: Which?", "options": OPTIONS}
        | {"answer": keys.get(f"q{n}", key_of(n))}
        for n in numbers
    ]
    write_rows(rows, "sheet.jsonl")


def test_no_job_shows_a_deleted_row_or_pays_again_for_one_that_moved(server):
    write(0, 1, 2)
    write_suite([1], [{"task": "visual_qa", "dataset": "sheet.jsonl"}], judge=None)
    server.reply = planted(["unexplained", "option_order", "unexplained"])
    as_json("run", "suite.yaml")
    assert labels(as_json(*DIAGNOSE)) == {1: "unexplained", 2: "option_order", 3: "unexplained"}
    assert as_json(*AUDIT)["compared"] == 3
    server.requests.clear()

    write(2, 1)
    for _ in ("before the suite has run again", "and after"):
        assert labels(as_json(*DIAGNOSE, "--sheet", "failures.csv")) == {
            1: "unexplained",
            2: "option_order",
        }
        assert as_json(*AUDIT)["compared"] == 2
        as_json("audit", "suite.yaml", "--sheet", "audit.csv")
        sheets = Path("failures.csv").read_text() + Path("audit.csv").read_text()
        assert ("Q0" in sheets, sheets.count("Q2"), server.requests) == (False, 2, [])
        as_json("run", "suite.yaml")

    # A new key is applied to the stored tries.
    write(2, 1, q1="delta")
    assert as_json(*DIAGNOSE)["questions"] == {"right": 0, "failed": 1, "missing": 1}
    as_json("run", "suite.yaml")
    plan = as_json(*DIAGNOSE, "--dry-run")
    assert (plan["questions"], plan["calls"]["likely"]) == (1, 0)
    assert labels(as_json(*DIAGNOSE, "--sheet", "failures.csv"))[2] == "option_order"
    assert ("1 of 3" in Path("failures.csv").read_text(), server.requests) == (True, [])


def test_tries_that_are_made_after_a_row_has_moved_stay_with_its_question(server):
    write(0, 3)  # They have one key.
    write_suite([1], [{"task": "visual_qa", "dataset": "sheet.jsonl"}], judge=None)
    server.reply = planted({0: "unexplained", 3: "option_order"})
    as_json("run", "suite.yaml")
    write(3, 0)
    assert labels(as_json(*DIAGNOSE)) == {1: "option_order", 2: "unexplained"}
    server.requests.clear()
    assert labels(as_json(*DIAGNOSE)) == {1: "option_order", 2: "unexplained"}
    assert not server.requests


def test_suspects_are_among_todays_rows(server):
    truth = [key_of(n) for n in range(10)]
    server.reply = lambda request: truth[number(request)]
    write(*range(10), q0="amber", q3="amber")
    write_suite([1, 2, 3], [{"task": "visual_qa", "dataset": "sheet.jsonl"}], judge=None)
    as_json("run", "suite.yaml")
    write(*range(1, 10), q3="amber")
    [found] = as_json("suspects", "suite.yaml", "--sheet", "keys.csv")
    assert (found["id"], re.findall(r"Q\d", Path("keys.csv").read_text())) == (3, ["Q3"])
