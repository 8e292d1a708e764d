"""Unread and cut-off replies that could overturn a verdict, and the advice that settles them."""

import re
import shlex
from pathlib import Path
from random import Random

import pytest
import yaml
from click.testing import CliRunner
from inspect_ai._cli.main import inspect
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import Score

from eyechart.results.compare_tables import gate_sections
from eyechart.results.gate import gate
from eyechart.results.scorecard import Scorecard
from eyechart.results.tables import render
from eyechart.store.marks import Outcome
from tests import running
from tests.commands import as_json, eyechart
from tests.running import JUDGE, is_judge, number
from tests.site.pages import parsed, words
from tests.suites import simulated
from tests.suites.lab import flat, run, step_of, write_data, write_suite
from tests.vstar import questions, write_jsonl
from tests.wire_replies import Reply

NAMES = ("--baseline", "step-1", "--candidate", "step-2")
UNREAD = "The one that you would expect, as the picture shows."
MARKS = {"1": Outcome.CORRECT, "0": Outcome.WRONG}


def card(base, new):
    """1 is right, 0 wrong, u unread, c cut off with no text, and e empty."""
    samples = list(map(simulated.sample, range(len(base))))
    found = simulated.scorecard([(samples, *([m == "1" for m in own] for own in (base, new)))])
    for run_, marks in zip(found.columns[0].runs.values(), (base, new), strict=True):
        run_.answers = [
            a._replace(
                outcome=MARKS.get(m, Outcome.NO_ANSWER), has_unread_text=m == "u", cut_off=m == "c"
            )
            for a, m in zip(run_.answers, marks, strict=True)
        ]
    return Scorecard(found.rows, found.columns)


@pytest.mark.parametrize(
    ("base", "new", "verdict", "could_be", "in_doubt"),
    [
        ("1" * 12, "u" * 12, "worse", ["no_difference"], True),
        ("u" * 12, "0" * 12, "no_difference", ["worse"], True),
        ("u" * 12, "1" * 12, "better", ["no_difference"], False),
        ("1" * 12, "c" * 12, "worse", ["no_difference"], True),
        ("1" * 12, "e" * 12, "worse", [], False),
        ("1" * 12, "uc" + "0" * 10, "worse", [], False),
        ("u" + "1" * 11, "1" * 11 + "u", "no_difference", [], False),
    ],
)
def test_the_gate_speaks_only_where_they_could_matter(base, new, verdict, could_be, in_doubt):
    result = gate(found := card(base, new), "base", "new")
    [check] = result.benchmarks
    assert (check.verdict, check.could_be, result.in_doubt) == (verdict, could_be, in_doubt)
    text = flat(render(gate_sections(result)))
    assert ("IN DOUBT" in text, "could overturn" in text) == (in_doubt, bool(could_be))
    assert bool(found.doubts) == bool(could_be)
    if new == "c" * 12:
        assert ("higher token limit" in text, "no new answer" in text) == (True, False)


def test_no_way_of_marking_them_gives_a_verdict_that_the_gate_did_not_name():
    random = Random(0)
    for _ in range(25):
        marks = ["".join(random.choices("10u", [random.random(), 0.3, 0.2], k=20)) for _ in "ab"]
        [check] = gate(card(*marks), "base", "new").benchmarks
        named = {check.verdict, *check.could_be}
        named |= {"no_difference"} if named >= {"worse", "better"} else set()
        for share in (0.2, 0.8):
            settled = [
                re.sub("u", lambda _, p=p: str(int(random.random() < p)), own)
                for own, p in zip(marks, (share, 1 - share), strict=True)
            ]
            assert gate(card(*settled), "base", "new").benchmarks[0].verdict in named


def reply(request):
    """The second model is right in words that no rule can read."""
    if is_judge(request):
        return "[reason]\nCompared.\n[judge]\nTrue"
    return UNREAD if step_of(request) == 2 or request.model == "wordy" else "A"


def follow(server, advice):
    """Only the judge may be called."""
    server.requests.clear()
    for step in advice.partition("Then run: ")[2].split(" ; "):
        program, *args = shlex.split(step.replace("MODEL", JUDGE))
        result = eyechart(*args) if program == "eyechart" else CliRunner().invoke(inspect, args)
        assert result.exit_code == 0, result.output
    assert {request.model for request in server.requests} == {"judge"}


def test_a_suite_is_settled_by_naming_a_judge(server):
    server.reply = reply
    write_data(8)
    lettered = [row | {"label": "A"} for row in questions(8)]
    letters = {"task": "vstar_bench", "dataset": str(write_jsonl(lettered))}
    write_suite(benchmarks=["choice", letters], judge=None)
    assert "replies on choice could overturn who leads there" in flat(run(server).stdout)
    result = as_json("gate", "suite.yaml", *NAMES, code=1)
    own, by_letter = (check["doubt"] for check in result["benchmarks"])
    assert (result["in_doubt"], "step-2 has 8 replies that no rule" in own) == (True, True)
    assert ("`judge: model`" in own, "`judge: model`" in by_letter) == (False, True)
    rows = as_json("report", "logs", "--scorecard")
    assert (own in rows[0]["scores"]["choice"]["doubt"], rows[0]["mean"]["in_doubt"]) == (
        True,
        True,
    )
    whole = Path("suite.yaml").read_text()
    write_suite(benchmarks=["choice"], judge=None)
    assert eyechart("report", "suite.yaml", "--out", "site").exit_code == 0
    assert "since they are not the suite's" in words(parsed(Path("site/index.html")))
    for page, text in (("index", "has 8 replies that no rule"), ("index.zh", "有 8 条回答无法")):
        for name in (page, page.replace("index", "choice-jsonl")):
            said = words(parsed(Path(f"site/{name}.html")))
            assert (text in said, "eyechart run suite.yaml" in said) == (True, True)

    file = yaml.safe_load(whole) | {"judge": JUDGE}
    file["benchmarks"][1]["judge"] = "model"
    Path("suite.yaml").write_text(yaml.safe_dump(file))
    follow(server, own)
    for given in ("suite.yaml", "logs"):
        result = as_json("gate", given, *NAMES)
        assert [(c["candidate"], c["doubt"]) for c in result["benchmarks"]] == [(1, None)] * 2
        compared = as_json("compare", "step-1", "step-2", "--in", given, "--board", "choice")
        assert (compared["overall"]["difference"], compared["doubt"]) == (0, None)


def test_plain_runs_are_settled_by_inspect_score(server):
    def override(request):
        if request.model == "cut":
            return Reply("", finish="length")
        return str(number(request)) if request.model == "terse" else reply(request)

    server.reply = override
    write_data(8)
    terse, wordy, cut = (
        running.run(
            "open.jsonl", f"openai-api/wire/{name}", None, task="eyechart/visual_qa"
        ).location
        for name in ("terse", "wordy", "cut")
    )
    said = flat(eyechart("compare", terse, cut).stdout)
    assert ("B has 8 replies that hit the token" in said, "inspect score" in said) == (True, False)
    compared = as_json("compare", terse, wordy)
    assert (compared["overall"]["ahead"], compared["could_be"]) == ("a", ["neither"])
    names = ("--baseline", "terse", "--candidate", "wordy")
    result = eyechart("gate", "logs", *names)
    assert (result.exit_code, "IN DOUBT" in result.stdout) == (1, True)
    follow(server, re.search("Then run: .*", result.stdout)[0])

    for given in (["logs"], [terse, wordy]):
        [check] = as_json("gate", *given, *names)["benchmarks"]
        assert (check["candidate"], check["doubt"]) == (1, None)
    for pair in ([terse, wordy], ["terse", "wordy", "--in", "logs"]):
        assert as_json("compare", *pair)["overall"]["difference"] == 0
    assert len(as_json("report", terse, wordy, "--scorecard")[0]["scores"]) == 1

    first = read_eval_log(wordy)  # As the first rule for open answers marked it.
    first.eval.metadata["eyechart"].pop("rule_version")
    for sample in first.samples:
        marked = Score(value=0, answer=UNREAD, explanation="Does not match the reference (number).")
        sample.scores = {"question_match": marked}
    write_eval_log(first, "first.eval")
    assert as_json("compare", terse, "first.eval")["could_be"] == ["neither"]
