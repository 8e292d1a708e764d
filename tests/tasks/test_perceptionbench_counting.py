"""Every question ends in one of four ways, and none leaves the denominator."""

import json

import pytest
from inspect_ai import Epochs

from eyechart.scorers.judge import ATTEMPTS
from tests.files import picture, row, uri, write_rows
from tests.running import (
    PROTOCOLS,
    asked,
    counts,
    failure,
    is_judge,
    judged,
    metrics,
    run,
    score,
    script,
)
from tests.wire_replies import Reply


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_outcome_is_counted_over_every_question(server, protocol):
    server.reply = script(
        {
            1: "I can't see any.",
            2: "<think>It is 2.",
            3: Reply("It is 3.", finish="content_filter"),
            4: Reply("", finish="length"),
            5: Reply("It is 5.", finish="length"),
            6: failure(400, "That image is too odd."),
            7: failure(429),
            8: failure(500),
        },
        {9: failure(400), 10: "Lovely weather."},
    )
    log = run(write_rows(11), PROTOCOLS[protocol])
    assert log.status == "success"
    assert counts(log) == [2, 1, 3, 5]
    assert (metrics(log)["accuracy"], metrics(log)["cut_off"]) == (pytest.approx(2 / 11), 2)
    assert judged(server) == [0, 1, 5, 9, *[10] * ATTEMPTS]
    assert "That image is too odd." in score(log, 6).metadata["cause"]
    assert "eyechart complete" in score(log, 6).explanation


@pytest.mark.parametrize(
    ("protocol", "error"),
    [("gemini", "exceeds the maximum number of tokens: 0"), ("anthropic", "prompt is too long: 0")],
)
def test_an_api_error_is_not_judged_as_a_reply(server, protocol, error):
    server.reply = script({0: failure(400, error)})
    assert counts(run(write_rows(2), PROTOCOLS[protocol])) == [1, 0, 0, 1]
    assert judged(server) == [1]


def test_a_refusal_is_no_answer_even_when_inspect_would_fail_on_it(server):
    server.reply = script({0: Reply("No.", finish="content_filter")})
    assert counts(run(write_rows(2), fail_on_refusal=True)) == [1, 0, 1, 0]


def test_a_sample_limit_leaves_the_question_in_the_denominator(server):
    server.reply = script({0: Reply("It is 0.", output_tokens=500)})
    assert counts(run(write_rows(2), args={"judge": "match"}, token_limit=100)) == [1, 0, 0, 1]


def test_a_corrupt_image_is_missing_and_is_not_sent(server):
    server.reply = script()
    cut = [uri(picture(format, (200, 200)))[:5001] for format in ("png", "jpeg", "webp")]
    rows = [row(n, image=[uri(picture()), image]) for n, image in enumerate(cut, 1)]
    log = run(write_rows([row(0), *rows]))
    assert (counts(log), asked(server)) == ([1, 0, 0, 3], [0])
    assert all(score(log, n).metadata["cause"].startswith("image 2 is corrupt") for n in (1, 2, 3))


def test_an_unreadable_verdict_is_asked_for_again(server):
    verdicts = iter(["[judge] True", "[judge] True or False", "[judge] True"])
    server.reply = lambda request: next(verdicts) if is_judge(request) else "It is 0."
    assert counts(run(write_rows(1))) == [1, 0, 0, 0]
    assert (asked(server), judged(server)) == ([0], [0, 0])


def test_accuracy_is_over_questions_not_over_capabilities(server):
    server.reply = script({3: "No idea."})
    rows = [row(n, error_category="Count") for n in range(3)] + [row(3, error_category="OCR")]
    found = metrics(run(write_rows(rows)))
    assert (found["accuracy"], found["stderr"], found["Count"], found["OCR"]) == (0.75, 0.25, 1, 0)


def test_counts_cover_every_epoch(server):
    server.reply = script({0: "", 1: failure(400)})
    log = run(write_rows(4), epochs=Epochs(3, "max"))
    assert (counts(log), metrics(log)["accuracy"]) == ([6, 0, 3, 3], 0.5)


def test_a_users_category_cannot_pass_for_a_metric(server):
    server.reply = script({1: "No idea."})
    names = ["missing", "accuracy", "[/bold]"]
    found = metrics(run(write_rows([row(n, error_category=c) for n, c in enumerate(names)])))
    assert (found["missing"], found["accuracy"]) == (0, pytest.approx(2 / 3))
    assert (found["category missing"], found["category accuracy"], found["(/bold)"]) == (1, 0, 1)


def test_a_key_that_the_server_echoes_stays_out_of_the_score(server, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-very-secret")
    server.reply = script({0: failure(400, "No good: sk-very-secret")})
    noted = json.dumps(score(run(write_rows(2)), 0).model_dump())
    assert "No good" in noted
    assert "very-secret" not in noted


def test_the_judges_markup_stays_text(server):
    server.reply = script(verdicts={0: "[reason] ![x](http://127.0.0.1:9/x) ```so\n[judge] True"})
    assert score(run(write_rows(1)), 0).explanation == (
        "````text\n![x](http://127.0.0.1:9/x) ```so\n````"
    )


def test_scoring_by_rule_calls_no_judge_and_says_what_it_is(server, capsys):
    server.reply = script({1: "Either 1 or 2.", 2: "Two."})
    log = run(write_rows(3), judge=None, args={"judge": "match"})
    assert (counts(log), len(server.requests)) == ([2, 0, 1, 0], 3)
    assert "not the paper's protocol" in log.eval.task_display_name
    assert "not the paper's protocol" in capsys.readouterr().err
