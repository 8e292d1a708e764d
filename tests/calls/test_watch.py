from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from inspect_ai.model import get_model

from eyechart.suites.run import Dispatcher
from eyechart.suites.slices import Slice
from tests.files import write_rows
from tests.running import (
    JUDGE,
    PROTOCOLS,
    STUDENT,
    asked,
    counts,
    failure,
    is_judge,
    run,
    script,
)
from tests.wire_replies import Reply


def failing_student(reply):
    return lambda request: "[judge] True" if is_judge(request) else reply


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("fault", [failure(401), failure(404), failure(400, "API key not valid")])
def test_a_fault_that_hits_every_question_stops_the_first_batch(server, protocol, fault):
    server.reply = failing_student(fault)
    log = run(write_rows(9), PROTOCOLS[protocol], max_connections=3)
    assert (log.status, log.results) == ("error", None)
    assert "every question would fail" in log.error.message
    assert 1 <= len(asked(server)) <= 3


def test_nothing_but_errors_stops_the_run_whatever_the_flags(server):
    server.reply = failing_student(failure(400, "No images here."))
    log = run(write_rows(9), max_connections=2, fail_on_error=False)
    assert (log.status, log.results) == ("error", None)
    assert "No images here." in log.error.message
    assert len(asked(server)) <= 6


def test_an_unreachable_model_stops_the_run(server):
    server.reply = script()
    nowhere = get_model(STUDENT, base_url="http://127.0.0.1:9/v1", max_retries=0)
    log = run(write_rows(9), nowhere, max_connections=2)
    assert "APIConnectionError" in log.error.message
    assert len(log.samples) <= 2


def test_a_dead_judge_costs_no_answer(server):
    server.reply = lambda request: failure(404, "No such judge.")
    log = run(write_rows(5))
    assert (log.status, asked(server)) == ("error", [])
    assert f"the judge {JUDGE} failed" in log.error.message


def test_quick_refusals_do_not_outrun_a_slow_answer(server):
    server.reply = script(dict.fromkeys(range(7), failure(403)) | {7: Reply("It is 7.", delay=1)})
    assert counts(run(write_rows(12), max_connections=8)) == [5, 0, 0, 7]


def test_a_400_on_the_first_row_does_not_stop_the_run(server):
    server.reply = script({0: failure(400)})
    assert counts(run(write_rows(3), max_connections=1)) == [2, 0, 0, 1]


def test_rate_limits_never_stop_the_run(server):
    server.reply = failing_student(failure(429))
    assert counts(run(write_rows(8), max_connections=1)) == [0, 0, 0, 8]


def test_a_suite_goes_on_with_a_model_whose_benchmarks_stopped_for_another_reason():
    model = SimpleNamespace(name="m")
    cells = [Mock(model=model, benchmark=SimpleNamespace(judge=None)) for _ in range(7)]
    dispatcher = Dispatcher(None, {}, print, print)
    dispatcher.plan([Slice(cell, []) for cell in cells])
    going = []
    for number, culprit in enumerate(["scorer", "scorer", "grader", "grader", "model", "model"]):
        dispatcher.end_slice(number, "the judge of all things failed", culprit, everywhere=False)
        going.append(not dispatcher.has_stopped(cells[-1]))
    assert going == [True] * 5 + [False]
