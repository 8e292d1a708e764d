"""A run finds its model's coordinates, pays for that once, and says what it found."""

import os
import re
import shlex
from pathlib import Path

import pytest
from inspect_ai import eval_retry
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.calls.completion import complete
from tests.commands import as_json, eyechart
from tests.pointing import pointers
from tests.pointing.pointers import FAMILIES, ask, calibration_calls, pointer, write_sheet
from tests.running import command, counts, failure, metrics, score
from tests.suites.lab import flat
from tests.wire_replies import Reply

SMALL = [(320, 240), (200, 400)]
QUICK = {"log_images": False, "log_realtime": False}


def row(logs="logs"):
    [only] = as_json("report", logs)["visual_qa"]
    return only


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_scores_in_full_with_no_option_set(server, family):
    server.reply = pointer(family)
    assert counts(ask(write_sheet(5, side=16), **QUICK)) == [5, 0, 0, 0]
    assert 12 <= calibration_calls(server) == len(server.requests) - 5 <= 24


def test_a_noisy_model_with_a_third_of_its_replies_wrong_gets_its_convention():
    assert all(map(pointers.is_found, range(24)))


def test_a_model_that_points_at_random_never_gets_a_confident_convention():
    assert not any(map(pointers.is_fooled, range(24)))


def test_the_report_names_the_convention_and_the_log_records_it(server):
    server.reply = pointer("gemini")
    log = ask(write_sheet(2, SMALL), "box")
    assert score(log, 0).metadata["coordinates"] == "thousandths_yx"
    found = row()
    assert (found["coordinates"], found["coordinates_from"]) == ("thousandths_yx", "measured")
    assert list(found["by"]["target_size"]) == ["medium"]
    said = "measured as thousandths_yx (from 0 to 1000, y first), which fits 12 of 12"
    assert said in flat(eyechart("report", "logs").output)


def test_a_model_that_cannot_point_is_read_as_the_prompt_asked_and_the_report_says_so(server):
    server.reply = lambda request: "(500, 500)"
    ask(write_sheet(2, SMALL), **QUICK)
    assert "from 0 to 1000" in server.requests[-1].text
    assert (row()["coordinates"], calibration_calls(server)) == ("thousandths", 24)
    assert "fit no convention" in row()["warnings"][0]


def test_a_stated_convention_is_asked_for_and_costs_no_call(server):
    server.reply = pointer("molmo")
    log = ask(write_sheet(2, SMALL), args={"coordinates": "Percent"})
    assert (counts(log), len(server.requests)) == ([2, 0, 0, 0], 2)
    assert "from 0 to 100 " in server.requests[0].text


def test_a_sheets_own_words_on_the_scale_are_sent_with_the_marks_too(server):
    server.reply = pointer("pixels")
    ask(write_sheet(2, SMALL, question="Find Q{}. Give its pixel coordinates."), **QUICK)
    assert {re.sub(r"Q\d|the red square", "X", each.text) for each in server.requests} == {
        "Find X. Give its pixel coordinates."
    }


def test_a_wrong_convention_is_noticed_and_its_command_marks_again_with_no_call(server):
    server.reply = pointer("gemini")
    ask(write_sheet(8, SMALL), args={"coordinates": "thousandths"})
    [warning] = row()["warnings"]
    assert (row()["better_coordinates"], row()["correct"] < 3) == ("thousandths_yx", True)
    server.requests.clear()
    code, output = command(*shlex.split(warning.partition("with no call: ")[2]))
    assert (code, server.requests) == (0, []), output
    assert (row()["correct"], row()["warnings"], row()["coordinates"]) == (8, [], "thousandths_yx")


@pytest.mark.parametrize("resume", [complete, lambda log: eval_retry(log)[0]])
def test_resuming_reuses_the_calibration(server, resume):
    good = pointer("gemini")
    server.reply = lambda request: failure(500) if "Q0" in request.text else good(request)
    log = ask(write_sheet(3, SMALL))
    assert counts(log) == [2, 0, 0, 1]
    if resume is not complete:  # Inspect retries only what it takes to have failed.
        log.status, log.samples = "error", log.samples[1:]
        write_eval_log(log, log.location)
    server.reply = good
    server.requests.clear()
    assert counts(read_eval_log(resume(log.location).location)) == [3, 0, 0, 0]
    assert len(server.requests) == 1


def test_a_calibration_that_failed_halfway_keeps_the_replies_that_it_paid_for(server):
    good, answered = pointer("gemini"), []

    def reply(request):
        if len(answered) >= 5 and limit:
            return failure(500)
        answered.append(request)
        return good(request)

    server.reply, limit = reply, True
    log = ask(write_sheet(1, SMALL), max_connections=1)
    assert counts(log) == [0, 0, 0, 1]
    limit = False
    assert (counts(complete(log.location)), len(answered)) == ([1, 0, 0, 0], 13)


def test_a_suite_calibrates_each_checkpoint_once_however_many_workers_it_has(server):
    families = {"a": pointer("gemini"), "b": pointer("kimi")}
    server.reply = lambda request: families[request.model](request)
    suite = "workers: 2\nmodels: [openai-api/wire/a, openai-api/wire/b]\nbenchmarks:\n"
    entry = (
        f"  - {{task: visual_qa, dataset: {write_sheet(60, SMALL)}, answer_is: point, limit: 55}}"
    )
    Path("suite.yaml").write_text(suite + entry)
    assert as_json("run", "suite.yaml", "--dry-run")["calls"]["high"] == 2 * (55 + 24)
    assert command("eyechart", "run", "suite.yaml")[0] == 0
    Path("suite.yaml").write_text(suite + entry.replace("55", "60"))
    assert [each["scores"]["targets"]["score"] for each in as_json("run", "suite.yaml")] == [1, 1]
    assert (calibration_calls(server), len(server.requests)) == (24, 144)


def test_the_cost_includes_the_calibration_but_the_projection_does_not_repeat_it(server):
    good = pointer("gemini")
    server.reply = lambda request: Reply(good(request), input_tokens=1_000_000, output_tokens=0)
    ask(write_sheet(4, SMALL), limit=2)
    Path("prices.yaml").write_text("openai-api/wire/student: {input: 1, output: 1}")
    [found] = as_json("report", "logs", "--prices", "prices.yaml")["visual_qa"]
    assert (found["cost"], found["projected_cost"]) == (14, 4)


def test_a_model_may_zoom_and_then_click_with_a_tool_call(server):
    def reply(request):
        (left, top, right, bottom), size = pointers.red_box(request.images[0].data)
        if len(request.images) == 1 and "Q" in request.text:
            return Reply(calls=(("zoom", {"left": 0, "top": 0, "right": 99, "bottom": 99}),))
        where = [(left + right) / 2 * size[0], (top + bottom) / 2 * size[1]]
        return Reply(calls=(("click", {"coordinate": where}),))

    server.reply = reply
    log = ask(write_sheet(2, SMALL), args={"zoom": True, "max_side": 160})
    assert (counts(log), metrics(log)["zooms"]) == ([2, 0, 0, 0], 1)


def test_a_diagnosis_reads_its_tries_in_the_runs_coordinates(server):
    good, seen = pointer("gemini"), set()

    def reply(request):
        is_first = "Q0" in request.text and not (request.text in seen or seen.add(request.text))
        return good(request) if request.images and not is_first else "[1, 1]"

    server.reply = reply
    log = ask(write_sheet(2, SMALL))
    server.reply = lambda request: good(request) if request.images else "[1, 1]"
    server.requests.clear()
    assert eyechart("diagnose", os.path.dirname(log.location)).exit_code == 0
    [diagnosis] = map(read_eval_log, Path("logs").glob("*/*.eval"))
    tries = next(each for each in diagnosis.samples if each.id == 0).store["eyechart:tries"]
    assert (tries[0]["outcome"], calibration_calls(server)) == ("correct", 0)
