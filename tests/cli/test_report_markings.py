"""Runs that were marked again, by `inspect score` or under another judge."""

import shlex

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log, write_eval_log
from inspect_ai.model import GenerateConfig, get_model

from eyechart.diagnosis.audit import Audit
from eyechart.scorers.marking import perception_judge, rule_match
from tests.cli.reporting import (
    OTHER,
    picked,
    rescore,
    run,
    site_text,
)
from tests.commands import as_json, eyechart
from tests.files import write_rows
from tests.running import JUDGE, asked, command, failure, is_judge, script


def hot_judge():
    return get_model(JUDGE, config=GenerateConfig(temperature=0.9), memoize=False)


def harsh_when_hot(answers=None):
    def reply(request):
        if is_judge(request) and request.params.get("temperature") == 0.9:
            return "[reason]\nHot.\n[judge]\nFalse"
        return script(answers)(request)

    return reply


def without_judge_settings(location):
    log = read_eval_log(location)
    for score in (score for sample in log.samples for score in sample.scores.values()):
        score.metadata.pop("judge_settings", None)
    write_eval_log(log, location)


@pytest.mark.parametrize("recorded", [True, False])
def test_a_judge_at_another_temperature_ranks_apart_and_wins_no_comparison(server, recorded):
    server.reply = harsh_when_hot()
    log = run(data := write_rows(8))
    copy = rescore(log, perception_judge(), "overwrite", hot_judge())
    for location in () if recorded else (log.location, copy):
        without_judge_settings(location)
    run(data, OTHER)
    found = [(b["judge"], *rest) for b, *rest in picked("basis", "ranking", "accuracy")]
    assert found == [(JUDGE, 1, 1), (JUDGE, 1, 1), (f"{JUDGE} (temperature=0.9)", 2, 0)]

    compared = as_json("compare", log.location, copy)
    assert (compared["same_answers"], compared["overall"]["difference"]) == (True, 1)
    assert {gap["ahead"] for gap in (compared["overall"], *compared["groups"])} == {"neither"}
    text = eyechart("compare", log.location, copy).stdout
    assert ("same answers, marked by different judges" in text, "A is ahead" in text) == (
        True,
        False,
    )


def test_each_ranking_of_an_appended_log_has_its_own_judges_reasons(server):
    server.reply = harsh_when_hot()
    copy = rescore(run(write_rows(1)), perception_judge(), "append", hot_judge())
    reasons = [Audit(copy, board).items[0].first.reason for board in ("judge]", "=0.9")]
    assert reasons == ["Compared for 0.", "Hot."]


def test_a_run_that_went_on_under_another_judge_is_not_to_be_finished(server):
    server.reply = script({}, {1: failure(500)})
    log = run(write_rows(2))
    server.reply = script()
    assert eyechart("complete", log.location, "--model-role", f"grader={OTHER}").exit_code == 0
    found = sorted((basis["judge"], missing) for basis, missing in picked("basis", "missing"))
    assert found == [(JUDGE, 1), (OTHER, 0)]
    for text in (eyechart("report", "logs").output, site_text()[0]):
        assert ("under another judge" in text, "eyechart complete" in text) == (True, False)


def follow(advice):
    for step in advice.partition("To finish: ")[2].split(" ; then "):
        program, *args = shlex.split(step)
        if program == "eyechart":
            result = eyechart(*args)
            assert result.exit_code == 0, result.output
            completed = result.stdout.rpartition("Complete: ")[2].strip()
        else:
            args = [completed if arg == "COMPLETED_LOG" else arg for arg in args]
            code, output = command(program, *args)
            assert code == 0, output


def advice():
    return eyechart("report", "logs", "--format", "json").stderr.splitlines()


@pytest.mark.parametrize(
    ("scorer", "action", "suffix"),
    [("rule", "append", "-scored"), ("judge", "append", ""), ("rule", "overwrite", "")],
)
def test_the_advice_for_a_rescored_row_finishes_it(server, scorer, action, suffix):
    server.reply = harsh_when_hot({1: failure(500)})
    log = run(write_rows(2))
    if scorer == "rule":
        rescore(log, rule_match(), action, suffix=suffix)
    else:
        rescore(log, perception_judge(), action, hot_judge(), suffix)
    server.reply = harsh_when_hot()
    server.requests.clear()
    [rescored] = [line for line in advice() if "inspect score" in line]
    follow(rescored)
    assert (picked("incomplete", "superseded"), advice()) == ([(False, 0)] * 2, [])
    assert asked(server) == [1]


def test_once_its_own_scoring_is_finished_a_rescored_row_needs_only_scoring(server):
    server.reply = script({1: failure(500)})
    rescore(run(write_rows(2)), rule_match(), "append")
    assert "inspect score COMPLETED_LOG --scorer eyechart/rule_match" in site_text()[0]
    server.reply = script()
    [own] = [line for line in advice() if "inspect score" not in line]
    follow(own)
    [rescored] = advice()
    assert "eyechart complete" not in rescored
    follow(rescored)
    assert (picked("incomplete"), len(list_eval_logs("logs"))) == ([(False,)] * 2, 3)
