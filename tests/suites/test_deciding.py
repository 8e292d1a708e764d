"""`--until-decided`: stopping early, and no more often than the test allows."""

from collections import Counter
from random import Random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.stats.paired import evidence
from eyechart.suites.benchmarks import in_order
from tests.commands import as_json, eyechart, refused
from tests.files import outside
from tests.running import failure, number
from tests.suites import simulated
from tests.suites.lab import (
    by_name,
    calls,
    card,
    flat,
    run,
    scripted,
    step_of,
    write_data,
    write_suite,
)
from tests.suites.simulated import sample, until_decided


def gate(candidate, code):
    return as_json("gate", "suite.yaml", "--candidate", candidate, code=code)["benchmarks"][0]


def asked_of(made, step):
    return {n for own, n in made if own == step}


def test_a_decided_model_is_stopped_labelled_gated_and_finished_later(server):
    write_data(60)
    write_suite([1, 2, 3], ["choice"], baseline="step-1", judge=None)
    server.reply = scripted({1: 0.8, 2: 0.05, 3: 0.8})
    said = flat(run(server, "--until-decided").stdout)
    before = calls(server)
    assert Counter(step for step, _ in before.elements()) == {1: 60, 2: 24, 3: 60}
    assert asked_of(before, 2) != set(range(24))
    assert "step-2 choice worse 24 of 60" in said
    assert "step-3 choice asked in full 60 of 60" in said

    stopped = by_name(as_json("report", "logs", "--scorecard"))["step-2"]["choice"]
    assert (stopped["state"], stopped["tier"], stopped["questions"]) == ("stopped", None, 24)
    ranks = {row["name"]: row["rank"] for row in as_json("report", "logs")["visual_qa"]}
    assert (ranks["step-2"], None in (ranks["step-1"], ranks["step-3"])) == (None, False)
    assert "stopped" in eyechart("report", "logs").stdout
    assert "overstate" in flat(eyechart("compare", "step-1", "step-2", "--in", "logs").output)
    assert [gate("step-2", 1)[key] for key in ("verdict", "sequential")] == ["worse", True]
    assert [gate("step-3", 0)[key] for key in ("verdict", "sequential")] == ["no_difference", False]

    run(server, "--until-decided")
    assert server.requests == []
    finished = card(server)["step-2"]["choice"]
    assert (finished["state"], finished["tier"], finished["questions"]) == ("complete", 2, 60)
    assert before + calls(server) == {(step, n): 1 for step in (1, 2, 3) for n in range(60)}
    assert gate("step-2", 1)["sequential"] is False


def test_the_baseline_stops_with_the_last_model_and_a_better_one_passes(server):
    write_data(60)
    write_suite([1, 2], ["choice"], baseline="step-1", judge=None)
    server.reply = scripted({1: 0.05})
    assert "step-2 choice better 24 of 60" in flat(run(server, "--until-decided").stdout)
    assert asked_of(calls(server), 1) == asked_of(calls(server), 2)
    assert (len(server.requests), gate("step-2", 0)["verdict"]) == (48, "better")


def test_no_score_is_marked_best_while_a_stopped_one_is_higher(server):
    write_data(30)
    write_suite([1, 2, 3], ["choice"], baseline="step-1", judge=None)
    server.reply = scripted({1: 0, 3: 0})
    said = flat(run(server, "--until-decided").stdout)
    assert ("100.0 (86–100) stopped" in said, "*" in said) == (True, False)


def test_failed_calls_decide_nothing_and_never_pass(server):
    write_data(30)
    write_suite([1, 2], ["choice"], baseline="step-1", judge=None)
    server.reply = scripted(override=lambda r: step_of(r) == 2 and number(r) % 2 and failure(400))
    assert "worse" not in run(server, "--until-decided", code=1).stdout
    assert gate("step-2", 1)["verdict"] == "incomplete"


def test_a_run_that_the_budget_ended_undecided_never_passes(server):
    write_data(60)
    write_suite([1, 2], ["choice"], baseline="step-1", judge=None)
    server.reply = scripted()
    assert "undecided" in run(server, "--until-decided", "--max-cost", 0.005, code=1).stdout
    assert gate("step-2", 1)["verdict"] == "incomplete"


def test_it_needs_a_baseline_and_all_the_results(server):
    write_data()
    write_suite()
    assert "needs a `baseline`" in refused("run", "suite.yaml", "--until-decided")
    write_suite(baseline="step-1", judge=None)
    assert "no --share" in refused("run", "suite.yaml", "--until-decided", "--share", "1/2")


@pytest.mark.parametrize("design", simulated.DESIGNS)
def test_equal_models_are_seldom_told_apart(design):
    assert simulated.stopping_alarms(design, runs=150, size=240) <= 0.05


def test_looking_after_every_fair_bet_raises_few_alarms():
    random = Random(0)
    alarms = [evidence(random.choices([-1, 0, 1], k=2000)).p < 0.05 for _ in range(500)]
    assert 0 < sum(alarms) <= 25


def test_the_lead_is_in_the_headline_and_not_in_the_accuracy():
    small = [n < 150 for n in range(900)]
    samples = [sample(n, part=str(part), weight=0.5) for n, part in enumerate(small)]
    # The second is right on 300 questions and the first on 150, which are half of the score.
    second = [n >= 600 for n in range(900)]
    assert until_decided(in_order(samples), small, second)[1] == 1


def test_a_cluster_is_one_piece_of_evidence():
    right, wrong = [True] * 24, [False] * 24
    assert until_decided(in_order(map(sample, range(24))), right, wrong) == (24, 1)
    assert until_decided(in_order(sample(n, n // 4) for n in range(24)), right, wrong) == (24, 0)


@given(st.lists(st.floats(-1, 1), max_size=80), st.integers(0, 80))
def test_more_questions_only_lower_p_and_the_sides_are_alike(leads, end):
    whole, mirrored = evidence(leads), evidence([-lead for lead in leads])
    assert 0 < whole.p <= evidence(leads[:end]).p <= 1
    assert mirrored.p == pytest.approx(whole.p)
    assert whole.p > 0.5 or mirrored.lead == -whole.lead


@given(st.sets(st.integers(0, 500), min_size=1, max_size=30), st.integers(501, 600))
def test_a_new_question_moves_no_other_in_the_order(ids, new):
    def order(ids):
        return [each.id for [each] in in_order(map(sample, ids))]

    assert [id for id in order([new, *ids]) if id != new] == order(sorted(ids))


def test_blinks_models_ten_points_apart_are_told_apart_early():
    marks = simulated.blink_marks(outside("blink"))
    _, shares, leads = zip(*simulated.blink_decisions(marks, 0.1), strict=True)
    assert (len(shares) > 10, set(leads)) == (True, {1})
    assert median(shares) <= 0.15
