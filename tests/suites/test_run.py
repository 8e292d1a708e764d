"""`eyechart run`: exactly the calls that are owed."""

import json
import os
import signal
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs

from tests.commands import as_json, refused
from tests.files import write_rows
from tests.running import JUDGE, failure, is_judge, number, start
from tests.suites.lab import (
    BENCHMARKS,
    PRICE,
    by_name,
    calls,
    card,
    checkpoint,
    flat,
    real_cost,
    run,
    scripted,
    step_of,
    write_data,
    write_suite,
)
from tests.wire_replies import Reply


@pytest.fixture(autouse=True)
def lab(server):
    write_data()
    write_suite()
    server.reply = scripted()


def answers(server):
    return Counter({key: n for key, n in calls(server).items() if key[0]})


def estimate(server):
    found = json.loads(run(server, "--dry-run", "--format", "json").stdout)
    assert server.requests == []
    return found


class Hold:
    """Answers `count` questions, and then keeps every call waiting."""

    def __init__(self, count):
        self.left, self.held, self.free = count, [], threading.Event()

    def __call__(self, request):
        self.left -= not is_judge(request)
        if self.left < 0:
            self.held.append(request)
            self.free.wait(60)

    def wait(self, server):
        deadline, seen = time.time() + 60, -1
        while (not self.held or seen != len(server.requests)) and time.time() < deadline:
            seen = len(server.requests)
            time.sleep(1 if self.held else 0.05)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_dry_run_a_kill_a_resume_a_fifth_checkpoint_and_a_rerun(server, workers):
    options = {"workers": workers, "max_connections": 2}
    write_suite([1, 2, 3, 4], **options)
    first = estimate(server)
    # The judge marks one benchmark, and whatever the rules can't tell in the other two.
    assert (first["calls"]["high"], *map(first["judge_calls"].get, ("low", "high"))) == (72, 24, 72)
    assert not Path("logs").exists()

    server.reply = scripted(override=(hold := Hold(56)))
    with start("eyechart", "run", "suite.yaml") as process:
        hold.wait(server)
        process.kill()
    time.sleep(0.5)  # Its workers notice.
    hold.free.set()
    before = [request for request in server.requests if all(request is not r for r in hold.held)]
    server.reply = scripted()
    assert estimate(server)["calls"]["high"] == 72 - 56
    run(server)
    server.requests += before
    assert (len(answers(server)), set(answers(server).values())) == (72, {1})
    assert sum(is_judge(r) and number(r) is not None for r in server.requests) == 24
    assert first["cost"]["low"] < real_cost(server) < first["cost"]["high"]

    write_suite([1, 2, 3, 4, 5], **options)
    fifth = estimate(server)["cost"]
    run(server)
    assert Counter(map(step_of, server.requests)) == {5: 18, None: 6 + 1}
    assert fifth["low"] < real_cost(server) < fifth["high"] < first["cost"]["high"] / 4

    logs = len(list_eval_logs("logs"))
    scores = card(server)
    assert (server.requests, len(list_eval_logs("logs"))) == ([], logs)
    assert {name: [s["score"] for s in own.values()] for name, own in scores.items()} == {
        f"step-{n}": [1, 1, 1] for n in range(1, 6)
    }
    assert by_name(as_json("report", "logs", "--scorecard")) == scores


@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_an_interruption_keeps_the_calls_under_way(server, number, workers):
    write_suite(workers=workers, max_connections=2)
    server.reply = scripted(override=(hold := Hold(5)))
    with start("eyechart", "run", "suite.yaml") as process:
        hold.wait(server)
        process.send_signal(number)
        time.sleep(1)
        hold.free.set()
        output = process.communicate(60)[0]
    assert (process.returncode, "To resume: eyechart run suite.yaml" in output) == (1, True)
    before = answers(server)
    run(server)
    assert 5 < len(before) < 36
    assert set((before + answers(server)).values()) == {1}


def test_a_second_interruption_ends_it_at_once(server):
    server.reply = scripted(override=(hold := Hold(5)))
    with start("eyechart", "run", "suite.yaml") as process:
        hold.wait(server)
        for _ in range(2):
            process.send_signal(signal.SIGINT)
            time.sleep(0.3)
        output = process.communicate(60)[0]
    hold.free.set()
    assert (process.returncode, "Traceback" in output) == (1, False)
    run(server)
    assert answers(server).total() == 36 - 5


def test_a_dead_model_stops_only_itself_and_is_resumed(server):
    server.reply = scripted(override=lambda r: step_of(r) == 1 and failure(401, "bad key"))
    result = run(server, code=1)
    assert "step-1 on choice, open, judged: " in result.stderr
    assert "bad key" in result.stderr
    assert Counter(map(step_of, server.requests))[1] <= 6
    scores = by_name(as_json("report", "suite.yaml", "--scorecard"))
    assert [own["tier"] for own in scores["step-2"].values()] == [1, 1, 1]
    assert (scores["step-1"]["choice"]["score"], scores["step-1"]["choice"]["tier"]) == (None, None)
    server.reply = scripted()
    run(server)
    assert Counter(map(step_of, server.requests)) == {1: 18, None: 7}


def test_a_benchmark_that_a_server_refuses_leaves_the_others_running(server):
    server.reply = scripted(override=lambda r: (number(r) or 0) < 6 and step_of(r) and failure(413))
    scores = card(server, code=1)["step-1"]
    assert [own["state"] for own in scores.values()] == ["incomplete", "complete", "complete"]


def test_answers_are_kept_through_an_outage_of_the_judge(server):
    server.reply = scripted(override=lambda r: is_judge(r) and number(r) and failure(500))
    run(server, code=1)
    before = answers(server)
    server.reply = scripted()
    run(server)
    assert (len(before + answers(server)), set((before + answers(server)).values())) == (36, {1})


def test_an_edit_pays_only_for_the_questions_that_changed(server):
    run(server)
    rows = [json.loads(line) for line in Path("judged.jsonl").read_text().splitlines()]
    rows[0]["problem"] += " Look again."
    write_rows(rows[:-1], "judged.jsonl")
    owed = estimate(server)
    assert (owed["calls"]["high"], owed["judge_calls"]["high"]) == (2, 2)
    assert card(server)["step-1"]["judged"]["questions"] == 5
    assert calls(server) == {(1, 20_000): 1, (2, 20_000): 1, (None, 20_000): 2, (None, None): 1}
    assert list(as_json("report", "logs", "--scorecard")[0]["scores"]) == list(BENCHMARKS)
    write_data()
    run(server)
    assert server.requests == []
    assert as_json("report", "logs", "--scorecard")[0]["scores"]["judged"]["questions"] == 6


def test_another_judge_marks_the_answers_that_are_paid_for(server):
    run(server)
    write_suite(judge="openai-api/wire/other")
    run(server)
    assert Counter(request.model for request in server.requests) == {"other": 12 + 1}


def test_new_names_steps_and_prices_reach_the_logs_with_no_call(server):
    write_suite([1], ["choice"])
    cost = card(server)["step-1"]["choice"]["cost"]
    dearer = checkpoint(1, price={"input": 2, "output": 8}) | {"step": 7}
    write_suite([dearer], [BENCHMARKS["choice"] | {"name": "quiz"}])
    run(server)
    [row] = as_json("report", "logs", "--scorecard")
    assert (server.requests, row["step"], list(row["scores"])) == ([], 7, ["quiz"])
    assert row["scores"]["quiz"]["cost"] == pytest.approx(2 * cost)


def test_a_name_stands_for_one_model_once_it_has_a_result(server):
    write_suite([checkpoint(1, temperature=1)], ["choice"], judge=None)
    server.reply = lambda request: failure(404, "unknown model")
    run(server, code=1)
    write_suite([1], ["choice"])
    server.reply = scripted()
    run(server)
    assert list(by_name(as_json("report", "logs", "--scorecard"))) == ["step-1"]
    write_suite([checkpoint(1, temperature=0.5)], ["choice"])
    assert "step-1 has run with the default, not 0.5" in refused("run", "suite.yaml")


def test_each_model_is_called_at_its_own_address(server):
    from tests.wire_server import serve

    with serve(lambda request: "B") as other:
        bare = {"model": "openai-api/wire/student", "max_tokens": 7}
        write_suite(
            [bare | {"name": "a"}, bare | {"name": "b", "base_url": f"{other.url}/v1"}], ["choice"]
        )
        scores = card(server)
    assert [scores[name]["choice"]["score"] for name in "ab"] == [1, 0]
    assert [request.params["max_tokens"] for request in other.requests] == [7] * 6


def test_limits_and_epochs_can_be_raised(server):
    write_suite([1], [BENCHMARKS["choice"] | {"limit": 2, "epochs": 2}])
    assert card(server)["step-1"]["choice"]["questions"] == 2
    before = answers(server)
    write_suite([1], [BENCHMARKS["choice"] | {"epochs": 2}])
    run(server)
    assert before + answers(server) == {(1, n): 2 for n in range(6)}


def test_max_cost_is_not_overrun_and_the_run_resumes(server):
    write_data(20)
    write_suite(workers=2)
    # All calls cost the same, since one dearer than any before it may pass the limit.
    varied, each = scripted(), (100 * PRICE["input"] + 5 * PRICE["output"]) / 1e6
    server.reply = lambda request: replace(varied(request), input_tokens=100, output_tokens=5)
    result = run(server, "--max-cost", 0.005, code=1)
    paid = sum(number(request) is not None for request in server.requests)  # Not the judge's trial.
    # A cell's first question, an answer and a verdict, may start on a low estimate.
    assert 0.004 < paid * each < 0.005 + 2 * each
    assert "past --max-cost 0.005" in result.stderr
    assert "have not been asked" in flat(result.stdout)
    before = answers(server)
    run(server, "--max-cost", 0, code=1)
    assert answers(server) == {}
    run(server, "--max-cost", 10)
    assert set((before + answers(server)).values()) == {1}


@pytest.mark.parametrize("tokens", [30_000, 300_000])
def test_one_call_at_most_passes_max_cost_however_an_image_is_billed(server, tokens):
    write_data(20)
    dear = {"max_tokens": 16, "price": {"input": 0.15, "output": 0.6}}
    write_suite([checkpoint(n, **dear) for n in (1, 2)], ["choice", "open"], judge=None)
    server.reply = lambda request: Reply("A", input_tokens=tokens, output_tokens=1)
    run(server, "--max-cost", 0.03, code=1)
    each = (tokens * 0.15 + 0.6) / 1e6
    assert 0.03 - each < len(server.requests) * each < 0.03 + each


def test_two_shares_run_at_once_on_s3(server, s3):
    write_suite(log_dir=f"{s3}/nightly")
    both = threading.Barrier(2)
    seen = set()

    def meet(request):
        if number(request) is None and len(seen) < 2:  # Each tries the judge before it starts.
            seen.add(id(request))
            both.wait(60)

    server.reply = scripted(override=meet)
    shares = [start("eyechart", "run", "suite.yaml", "--share", f"{n}/2") for n in (1, 2)]
    for share in shares:
        with share:
            output = share.communicate(120)[0]
        assert share.returncode == 0, output
    assert (len(answers(server)), answers(server).total()) == (36, 36)
    assert [own["tier"] for own in card(server)["step-1"].values()] == [1, 1, 1]
    assert server.requests == []


def test_a_share_alone_is_no_result(server):
    run(server, "--share", "2/3")
    scores = by_name(as_json("report", "logs", "--scorecard"))["step-1"]["open"]
    assert (scores["questions"], scores["state"], scores["tier"]) == (2, "incomplete", None)
    assert as_json("report", "logs")["perceptionbench"][0]["rank"] is None


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"models": [1, {"model": "openai-api/acme/x"}]}, "ACME_API_KEY"),
        ({"models": [1, 1]}, "step-1 is there twice"),
        ({"models": [checkpoint(1, temprature=1)]}, "did you mean temperature"),
        ({"benchmarks": ["choice", "mmstr"]}, "Did you mean mmstar"),
        ({"benchmarks": ["draw_guess"]}, "season play"),
        ({"benchmarks": ["choice", {"task": "visual_qa", "dataset": "gone.csv"}]}, "gone.csv"),
        ({"benchmarks": [BENCHMARKS["open"] | {"colour": 1}]}, "colour: there is no such option"),
        ({"benchmarks": ["open", BENCHMARKS["open"] | {"name": "b"}]}, "just as open does"),
        ({"baseline": "step1"}, "Did you mean step-1"),
        ({"judge": "openai-api/acme/x"}, "ACME_API_KEY"),
        ({"judge": None}, "needs a judge"),
    ],
)
def test_a_fault_in_the_file_is_named_with_its_line_before_any_call(server, changes, said):
    del os.environ["OPENAI_BASE_URL"]  # It would supply the default judge.
    write_suite(**changes)
    message = refused("run", "suite.yaml")
    assert (said in message, "suite.yaml, line " in message, server.requests) == (True, True, [])


def test_a_judge_that_cannot_be_read_stops_it_before_any_question(server):
    server.reply = lambda request: Reply("Hmm.")
    assert "no readable verdict" in refused("run", "suite.yaml")
    assert answers(server) == {}


def test_max_cost_needs_prices(server):
    write_suite([1, checkpoint(2, price=None)])
    assert "needs a `price` for step-2" in refused("run", "suite.yaml", "--max-cost", 1)
    write_suite(judge=JUDGE)
    assert "needs a `price` for the judge" in refused("run", "suite.yaml", "--max-cost", 1)


def test_paths_are_relative_to_the_file_and_a_task_may_be_the_users(server):
    Path("team").mkdir()
    Path("choice.jsonl").rename("team/choice.jsonl")
    Path("team/mine.py").write_text(
        "from inspect_ai import task\nfrom eyechart.tasks.visual_qa import visual_qa\n"
        "@task\ndef mine(side=8):\n    return visual_qa('choice.jsonl', max_side=side)\n"
    )
    write_suite([1], ["choice", {"task": "mine.py@mine", "side": 4}], "team/suite.yaml")
    [row] = as_json("run", "team/suite.yaml")
    assert (list(row["scores"]), len(list_eval_logs("team/logs"))) == (["choice", "mine"], 2)


def test_complete_points_to_the_suite(server):
    write_suite([1], ["choice"])
    run(server)
    assert "eyechart run FILE" in refused("complete", list_eval_logs("logs")[0].name)


def test_no_banner_about_hooks_is_printed(server):
    with start("eyechart", "run", "suite.yaml") as process:
        output = process.communicate(120)[0]
    assert ("Scorecard" in output, "hooks enabled" in output) == (True, False)
