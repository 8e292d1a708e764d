import csv
import io
import json
import math

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from eyechart.generated.questions import chart_questions
from tests import commands
from tests.files import ROOT
from tests.generated.charts import keen_to, run_chart
from tests.running import PROTOCOLS, STUDENT, command, counts, failure, metrics, newest_log, score


def eyechart(*args):
    result = commands.eyechart(*args)
    return result.exit_code, result.stdout, result.output


def test_a_run_says_each_threshold_or_why_there_is_none_and_rescores_alike(server):
    server.reply = keen_to({"letters": 11, "shape": 1, "quadrant": 1000}, per_level=4)
    options = ["-T", "families=letters,FGR,quadrant", "-T", "per_level=4"]
    code, output = command(
        "inspect", "eval", ROOT / "tasks/acuity.py", "--model", STUDENT, *options
    )
    assert (code, len(server.requests)) == (0, 84), output
    found = metrics(log := newest_log())
    assert 8 < found["letters"] < 11
    assert math.isnan(found["shape"])
    assert math.isnan(found["quadrant"])
    assert (found["shape_never_fails"], found["quadrant_at_chance"]) == (1, 1)
    assert found["accuracy"] == pytest.approx((16 + 28 + 7) / 84)
    assert counts(log) == [51, 33, 0, 0]
    assert f"reads {found['letters']:.1f} px letters (" in output
    assert "quadrant  at chance throughout" in output
    code, output = command("inspect", "score", log.location, "--overwrite", "--action", "overwrite")
    assert (code, len(server.requests)) == (0, 84), output
    assert metrics(newest_log()) == pytest.approx(found, nan_ok=True)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_model_gets_the_pictures_untouched_and_nothing_else_of_the_level(server, protocol):
    server.reply = lambda request: "2"
    log = run_chart(PROTOCOLS[protocol], families="key", per_level=2, limit=1)
    question = chart_questions(0, "key", 2).questions["key-1-1"]
    request = next(request for request in server.requests if request.images)
    assert [image.data for image in request.images] == question.pictures.load()
    assert request.text.strip() == question.text.rpartition("|>")[2]
    assert score(log, "key-1-1").answer == "2"


def test_a_stray_answer_is_wrong_and_leaves_the_curve_at_chance(server):
    server.reply = lambda request: "There are 3."
    log = run_chart(families="count", per_level=3)
    assert counts(log) == [2, 22, 0, 0]
    (row,) = json.loads(eyechart("report", "logs", "--format", "json")[1])["acuity"]
    levels = row["thresholds"]["count"]["levels"]
    assert [(level["hits"], level["credit"]) for level in levels] == [(1, 0)] * 2 + [(0, 1)] * 6
    assert score(log, "count-8-1").answer == "3"


def test_a_blind_run_sends_no_image_and_is_tested_against_chance(server):
    server.reply = lambda request: "Left." if "left" in request.text else "I see no picture."
    log = run_chart(families="relation,colour", per_level=2, blind=True)
    assert not any(request.images for request in server.requests)
    assert counts(log) == [7, 7, 21, 0]
    assert metrics(log)["colour_unanswered"] == 1
    assert "above chance in no family" in eyechart("report", "logs")[1]


def test_what_is_missing_is_left_out_of_the_curve_said_and_completed(server):
    sees = keen_to({"letters": 11}, per_level=4)
    lost = chart_questions(0, "letters", 4).questions["letters-2-3"].pictures.load()[0]
    server.reply = lambda r: failure(500) if r.images[0].data == lost else sees(r)
    log = run_chart(families="letters", per_level=4)
    assert counts(log) == [15, 12, 0, 1]
    (row,) = json.loads(eyechart("report", "logs", "--format", "json")[1])["acuity"]
    letters = row["thresholds"]["letters"]
    assert (row["incomplete"], letters["count"], letters["missing"]) == (True, 27, 1)
    assert letters["threshold"] == metrics(log)["letters"]
    server.reply = sees
    server.requests.clear()
    assert counts(read_eval_log(complete(log.location).location)) == [16, 12, 0, 0]
    assert len(server.requests) == 1


def test_reports_and_comparisons_give_thresholds_whatever_the_seeds(server):
    logs = []
    for name, seed, height in (("keen", 0, 6), ("dim", 0, 28), ("dim", 1, 28)):
        server.reply = keen_to({"letters": height}, seed, 4)
        model = f"openai-api/wire/{name}"
        logs.append(run_chart(model, seed=seed, families="letters", per_level=4).location)
    table = eyechart("report", "logs")[1]
    assert ("Acuity, seed 0" in table, "Acuity, seed 1" in table) == (True, True)
    assert table.count(" px letters (") == 3
    keen, dim, _ = csv.DictReader(io.StringIO(eyechart("report", "logs", "--format", "csv")[1]))
    assert 4 < float(keen["letters threshold"]) < 6 < 16 < float(dim["letters threshold"]) < 28
    assert float(dim["letters threshold low"]) < 28 < float(dim["letters high"])

    for other, shared in ((logs[1], 28), (logs[2], 0)):
        code, printed, _ = eyechart("compare", logs[0], other, "--format", "json")
        (gap,) = (found := json.loads(printed))["thresholds"]
        assert (code, found["shared"], gap["ahead"]) == (0, shared, "a")
        assert (
            gap["low"]
            < gap["ratio"]
            == gap["a"]["threshold"] / gap["b"]["threshold"]
            < gap["high"]
            < 1
        )
        printed = eyechart("compare", logs[0], other)[1]
        assert all(gap[side]["text"].partition(" (")[0] in printed for side in "ab")
        assert ("Shared questions" in printed) == bool(shared)


def test_runs_with_no_family_in_common_are_not_compared(server):
    server.reply = lambda request: "left"
    a, b = (run_chart(families=name, per_level=2, limit=1) for name in ("bars", "relation"))
    assert "No family is in both runs" in commands.refused("compare", a.location, b.location)


@pytest.mark.parametrize(
    "args", [{"seed": -1}, {"seed": None}, {"per_level": 0}, {"per_level": 2.5}, {"blind": "flase"}]
)
def test_a_bad_argument_stops_the_run_before_any_call(server, args):
    with pytest.raises(EyechartError, match=f"-T {next(iter(args))} must be"):
        eval("eyechart/acuity", STUDENT, task_args=args)
    assert server.requests == []
