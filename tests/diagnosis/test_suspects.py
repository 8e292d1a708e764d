import csv
import os
import re
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.diagnosis.suspects import Panel, suspects_in
from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.stats.agreement import true_answers
from eyechart.store.marks import Outcome
from tests.commands import as_json, eyechart, refused
from tests.diagnosis.blink_keys import planted_among_first, read_blink
from tests.diagnosis.planted import OPTIONS, key_of, shared_folder, write_questions
from tests.files import outside
from tests.imports.harnesses import imported, write_table
from tests.running import STUDENT, number, run

WRONG_KEYS = {4: "birch", 7: "birch", 21: "seven"}
SLIPS = {"good": {0}, "fair": {1, 2, 3}, "poor": {4, 5, 6}, "guesser": set(range(24))}


def said(model, n):
    truth = WRONG_KEYS.get(n, key_of(n))
    if n in SLIPS[model]:
        return OPTIONS[0]
    return f"It is {truth}." if model == "fair" else truth


def blind(request):
    return key_of(9) if number(request) == 9 else "I can't tell."


@pytest.fixture(scope="module")
def runs(tmp_path_factory, running_server):
    """A folder for each model, and one for a blind run. Question 21 is open."""
    with shared_folder(tmp_path_factory, running_server, blind) as folder:
        write_questions(24, is_open=lambda n: n == 21)
        run("own.jsonl", STUDENT, None, {"blind": True}, "eyechart/visual_qa", log_dir="logs/blind")
        for name in SLIPS:
            write_table(f"{name}.csv", [{"id": n, "reply": said(name, n)} for n in range(24)])
            imported(f"{name}.csv", "--dataset", "own.jsonl", "--log-dir", f"logs/{name}")
    return folder / "logs"


def fill(verdicts, file="keys.csv", delimiter=","):
    """`verdicts` has a verdict and an answer, by id."""
    with open("blank.csv", encoding="utf-8-sig") as blank:
        rows = list(csv.DictReader(blank))
    with open(file, "w", newline="") as out:
        writer = csv.DictWriter(out, rows[0].keys(), delimiter=delimiter)
        writer.writeheader()
        for row in rows:
            verdict, answer = verdicts.get(int(row["id"][1:]), ("", ""))
            writer.writerow(row | {"verdict": verdict, "answer": answer})
    return file


def test_keys_that_able_models_dispute_are_listed_with_no_call(runs, server):
    found = as_json("suspects", runs)
    assert found[0]["probability"] > found[1]["probability"] > found[2]["probability"]
    listed = {each["id"]: (each["key"], each["proposed"]) for each in found}
    assert listed == {7: ("C", "B"), 4: ("C", "B"), 21: ("birch", "seven")}
    assert as_json("suspects", runs, "--limit", 1) == found[:1]
    shown = " ".join(eyechart("suspects", runs).stdout.split())
    assert "3 of 4 models do better than guessing. 3 of 24 keys are suspect." in shown
    assert "in 1 blind run: 1 of 24 questions, where guessing would get 6. Their ids: 9" in shown
    assert [each["id"] for each in as_json("suspects", runs, "--blind")] == [9]
    assert not server.requests


def test_with_too_few_able_models_it_says_that_it_cannot_tell(runs):
    some = [runs / name for name in ("good", "guesser", "blind")]
    result = eyechart("suspects", *some, "--format", "json", "--sheet", "keys.csv")
    assert (result.exit_code, result.stdout) == (0, "[]\n")
    assert "Can't tell" in result.stderr
    assert "These logs have 2, and 1 of them do." in result.stderr
    assert not os.path.exists("keys.csv")


def test_a_filled_sheet_gives_corrected_scores_beside_the_official_ones(runs):
    official = as_json("report", runs)
    as_json("suspects", runs, "--sheet", "blank.csv")
    sheet = fill({4: ("0", ""), 7: ("Drop", ""), 21: ("", "7")}, delimiter=";")
    [board] = as_json("suspects", runs, "--read", sheet, "--board", "imported")
    scores = {
        r["name"].rpartition("/")[2]: (r["score"], r["corrected_score"]) for r in board["runs"]
    }
    assert scores["good"] == pytest.approx((20 / 24, 22 / 23))
    assert scores["poor"] == pytest.approx((19 / 24, 20 / 23))
    assert (board["changed"], board["dropped"], board["ranking_changes"]) == (2, 1, True)
    shown = " ".join(eyechart("suspects", runs, "--read", sheet).stdout.split())
    assert "imported/fair from 3 to 2" in shown
    assert "1 question dropped from the corrected scores" in shown
    shown = eyechart("suspects", runs, "--read", fill({7: ("yes", "c")})).stdout
    assert "The ranking does not change." in shown
    assert "keeps 1, drops 0 and leaves 2 undecided" in shown
    assert "has verdicts or notes in it" in refused("suspects", runs, "--sheet", sheet)
    assert as_json("report", runs) == official


def test_replies_that_the_rule_cannot_tell_still_vote_and_meet_a_corrected_key(server):
    write_questions(6, is_open=lambda n: True)
    odd = {0: "silver birch", 1: "I can't tell."}
    server.reply = lambda request: odd.get(number(request), key_of(number(request)))
    for name in "abc":
        run("own.jsonl", f"openai-api/wire/{name}", None, task="eyechart/visual_qa", display="none")
    [found] = as_json("suspects", "logs", "--sheet", "blank.csv")
    assert (found["id"], found["proposed"]) == (0, "silver birch")
    [board] = as_json("suspects", "logs", "--read", fill({0: ("0", "")}))
    assert {(r["score"], r["corrected_score"]) for r in board["runs"]} == {(4 / 6, 5 / 6)}


def test_a_bad_row_is_named(runs):
    as_json("suspects", runs, "--sheet", "blank.csv")
    for cells, cause in {
        ("maybe", ""): "the verdict is 'maybe'; expected 1 if the key is right",
        ("0", "E"): "the answer 'E' is not one of A, B, C, D",
        ("1", "A"): "the key 'C' is marked as right, and the answer is 'A'",
        ("0", "C"): "the key 'C' is marked as wrong",
    }.items():
        said = refused("suspects", runs, "--read", fill({4: cells}))
        assert re.search(rf"keys.csv, line \d: {cause}", said)
    Path("other.csv").write_text("item,verdict\nkey-0,1\n")
    assert "these logs have no question" in refused("suspects", runs, "--read", "other.csv")


@given(st.integers(0, 2**32 - 1), st.integers(1, 12), st.integers(1, 5))
def test_any_votes_give_probabilities_over_each_questions_own_options(seed, questions, models):
    random = np.random.default_rng(seed)
    options = random.integers(2, 6, questions)
    votes = random.integers(-1, options[:, None], (questions, models))
    found = true_answers(
        votes, random.integers(options), options, random.integers(3, size=questions)
    )
    assert found.sum(axis=1) == pytest.approx(1)
    assert not found[np.arange(options.max()) >= options[:, None]].any()


def test_wrong_keys_planted_in_blink_come_early():
    keys, letters = read_blink(outside("blink"))
    assert fmean(planted_among_first(keys, letters, seed) for seed in range(10)) >= 0.27


def test_a_clear_vote_is_listed_even_if_every_key_is_one_letter():
    def attempt(model, id):
        given = "B" if id in (0, model + 1) else "A"
        mark = Outcome.CORRECT if given == "A" else Outcome.WRONG
        return Answer(id, 1, mark, "all", sha256="hash", options=4, key="A", read=given)

    runs = [Run(f"m{m}", {}, {}, 40, answers=[attempt(m, n) for n in range(40)]) for m in range(3)]
    found = suspects_in(Panel([Board("quiz", "Quiz", "file", {}, runs)]))
    assert [(each.id, each.proposed) for each in found] == [(0, "B")]


def test_a_run_with_every_answer_missing_is_not_among_the_able():
    answers = [Answer(n, 1, Outcome.MISSING, "all", sha256="hash", options=4) for n in range(4)]
    runs = [Run(f"m{m}", {}, {}, 4, answers=answers) for m in range(3)]
    assert (
        "have 3, and 0 of them do" in Panel([Board("quiz", "Quiz", "file", {}, runs)]).cannot_tell
    )
