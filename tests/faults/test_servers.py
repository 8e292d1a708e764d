"""What a server refuses for good is not retried: the request changes, or the user is told."""

import threading
from itertools import count

import pytest
from inspect_ai.model import GenerateConfig, get_model

from eyechart.calls.completion import complete
from eyechart.calls.faults import ErrorDetails
from tests.commands import eyechart
from tests.faults.benches import Season
from tests.files import cases, opened, picture, row, uri, write_rows
from tests.game import write_season, write_words
from tests.running import (
    JUDGE,
    PROTOCOLS,
    asked,
    counts,
    failure,
    is_judge,
    metrics,
    newest_log,
    number,
    run,
    score,
    script,
)
from tests.suites import lab
from tests.wire_replies import Reply

BY_RULE = {"judge": None, "args": {"judge": "match"}}
CASES = [case.values[0] for case in cases("provider_replies.jsonl")]
MEANINGS = {"no vision": "NO_VISION", "over the context": "OVER_CONTEXT"}


def one_of_each(expected):
    """A case for each protocol and status: those choose the way through Inspect and the SDKs."""
    found = {(c["protocol"], c["status"]): c for c in CASES[::-1] if c["expected"] == expected}
    return pytest.mark.parametrize("case", found.values(), ids=lambda case: case["id"])


def sent(case):
    return Reply(status=case["status"], body=case["body"], retry_after=0.001)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_each_wording_of_no_vision_or_a_full_context_is_known_and_no_other_error_is(case):
    meaning = ErrorDetails.of(case["body"], case["status"]).meaning
    name = meaning.name if meaning and meaning.name in MEANINGS.values() else None
    assert name == MEANINGS.get(case["expected"])


@one_of_each("no vision")
def test_a_model_with_no_vision_stops_the_run_after_one_request(server, no_waits, case):
    server.reply = lambda _: sent(case)
    model = PROTOCOLS[case["protocol"]]
    log = run(write_rows(9), model, **BY_RULE, max_connections=1, max_retries=5)
    assert (log.status, asked(server)) == ("error", [0])
    assert "takes no images" in log.error.message
    assert "--mmproj" in log.error.message


@one_of_each("over the context")
def test_a_request_over_the_context_is_missing_and_says_what_to_change(
    server, no_waits, capsys, case
):
    server.reply = script({1: sent(case)})
    log = run(write_rows(2), PROTOCOLS[case["protocol"]], **BY_RULE, max_retries=5)
    assert (counts(log), asked(server), metrics(log)["cut_off"]) == ([1, 0, 0, 1], [0, 1], 0)
    for text in (notice := capsys.readouterr().err, score(log, 1).metadata["cause"]):
        assert all(word in text for word in ("max_side", "llama.cpp -c", "--max-model-len"))
    assert "To make only the missing calls" not in notice


def in_format(format, count):
    images = [picture(format, seed=n) for n in range(count)]
    return images, write_rows([row(n, image=[uri(data)]) for n, data in enumerate(images)])


def png_only(refusal, reply):
    def answer(request):
        return refusal if {i.mime for i in request.images} - {"image/png"} else reply(request)

    return answer


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["expected"] == "resend"], ids=lambda case: case["id"]
)
def test_a_refused_format_goes_again_as_png_and_is_remembered(server, no_waits, case):
    format = "gif" if case["status"] == 500 else "webp"
    images, data = in_format(format, 3)
    server.reply = png_only(sent(case), script())
    log = run(data, **BY_RULE, max_connections=1, max_retries=5)
    assert (counts(log), metrics(log)["fitted"]) == ([3, 0, 0, 0], 3)
    refused, *taken = (request.images[0] for request in server.requests)
    assert refused.mime == f"image/{format}"
    pixels = [opened(each).convert("RGB").tobytes() for each in images]
    assert [opened(image.data).tobytes() for image in taken] == pixels


def test_an_answer_to_a_resent_image_is_replayed_once_with_its_note(server):
    refusal = failure(400, "Failed to load image or audio file")
    server.reply = png_only(refusal, script(verdicts={0: failure(400)}))
    first = run(in_format("webp", 1)[1])
    server.requests.clear()
    server.reply = script()
    log = complete(first.location)
    assert (counts(log), asked(server), metrics(log)["fitted"]) == ([1, 0, 0, 0], [], 1)


def test_a_suites_benchmarks_share_what_was_learnt_of_a_format(server):
    lab.write_data()
    in_format("webp", 4)
    benchmarks = [
        {"task": "perceptionbench", "name": name, "dataset": "data.jsonl", "judge": "match"} | more
        for name, more in (("one", {}), ("other", {"image_first": True}))
    ]
    lab.write_suite([1], benchmarks, max_connections=1)
    server.reply = png_only(failure(400, "Failed to load image or audio file"), script())
    lab.run(server)
    mimes = [request.images[0].mime for request in server.requests]
    assert mimes == ["image/webp"] + ["image/png"] * 8


class Stalling:
    """Asks each client to come back soon, until `is_told`, or for 20 requests."""

    def __init__(self, reply, is_told):
        self.reply, self.is_told, self.turns = reply, is_told, count()
        self.was_told = threading.Event()

    def __call__(self, request):
        if self.is_told():
            self.was_told.set()
        if self.was_told.is_set() or next(self.turns) >= 20:
            return self.reply(request)
        return Reply("Loading model", status=503, retry_after=0.05)


@pytest.mark.parametrize("route", ["model", "judge", "suite", "season"])
def test_a_run_that_is_only_retrying_says_so_once(server, no_waits, warnings, monkeypatch, route):
    monkeypatch.setattr("eyechart.calls.health.PATIENCE", 0)
    season = Season([0])
    replies = {"season": season.reply, "suite": lab.scripted()}
    server.reply = Stalling(replies.get(route, script()), lambda: warnings)
    if route == "season":
        season.run(retries=30)
    elif route == "suite":
        lab.write_data(3)
        lab.write_suite([1], ["choice"], judge=None, max_retries=30)
        assert lab.run(server).stderr.count("is being retried") == 1
    else:
        options = BY_RULE if route == "model" else {}
        assert counts(run(write_rows(3), **options, max_retries=30)) == [3, 0, 0, 0]
    [warning] = warnings
    assert server.reply.was_told.is_set()
    assert "Loading model" in warning
    assert warning.startswith("the judge") == (route == "judge")


def test_with_no_display_the_retrying_goes_to_standard_error(server, capsys, monkeypatch):
    monkeypatch.setattr("eyechart.calls.health.PATIENCE", 0)
    server.reply = lambda _: failure(429, "Slow down")
    run(write_rows(3), **BY_RULE)
    assert capsys.readouterr().err.count("is being retried: 429: Slow down") == 1


def test_a_failure_that_passes_at_once_gets_no_warning(server, warnings):
    turns = count()
    server.reply = lambda request: script()(request) if next(turns) else failure(500)
    assert (counts(run(write_rows(2), **BY_RULE)), warnings) == ([2, 0, 0, 0], [])


def test_top_k_reaches_a_compatible_server_and_each_role_gets_its_own(server):
    server.reply = script()
    judge = get_model(JUDGE, config=GenerateConfig(top_k=3))
    log = run(write_rows(1), judge=judge, top_k=7, extra_body={"min_p": 0.1})
    got = {(is_judge(r), r.params["top_k"], r.params.get("min_p")) for r in server.requests}
    assert got == {(False, 7, 0.1), (True, 3, None)}
    assert (log.plan.config.top_k, log.plan.config.extra_body) == (7, {"min_p": 0.1})


def test_top_k_in_a_suite_is_sent_and_the_suite_resumes(server):
    lab.write_data(2)
    lab.write_suite([lab.checkpoint(1, top_k=5)], ["choice"], judge=None)
    server.reply = lab.scripted()
    lab.run(server)
    assert [request.params["top_k"] for request in server.requests] == [5, 5]
    lab.run(server)
    assert not server.requests


@pytest.mark.parametrize(
    ("protocol", "setting", "named"),
    [
        ("anthropic", {"top_k": 5}, "top_k"),
        ("anthropic", {"extra_body": {"chat_template_kwargs": {}}}, "chat_template_kwargs"),
        ("chat", {"reasoning_tokens": 2000}, "reasoning_tokens"),
    ],
)
def test_a_setting_that_would_be_dropped_stops_the_run_before_any_call(
    server, protocol, setting, named
):
    log = run(write_rows(1), PROTOCOLS[protocol], **setting)
    assert (log.status, server.requests) == ("error", [])
    assert named in log.error.message
    assert (complete(log.location).status, server.requests) == ("error", [])


def test_a_season_with_a_setting_that_would_be_dropped_makes_no_call(server):
    write_words(["apple"])
    write_season([0, {"model": "anthropic/claude-p2", "top_k": 5}])
    result = eyechart("season", "play", "season.yaml")
    assert (result.exit_code, server.requests) == (2, [])
    assert "top_k" in result.stderr


def test_a_server_that_refuses_top_k_stops_the_run_at_once(server):
    server.reply = lambda _: failure(400, "Unrecognized request argument supplied: top_k")
    log = run(write_rows(9), **BY_RULE, top_k=5, max_connections=1)
    assert (log.status, asked(server)) == ("error", [0])


@pytest.fixture
def together(server, monkeypatch):
    """Inspect's provider with a default of 2,048 tokens, on the stand-in."""
    monkeypatch.setenv("TOGETHER_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("TOGETHER_API_KEY", "dummy")
    return "together/acme/student"


def limits(server):
    return [request.params["max_tokens"] for request in server.requests]


def test_a_low_default_limit_is_raised_and_the_users_own_is_not(server, together, warnings):
    server.reply = script()
    run(write_rows(1), together, "together/acme/judge")
    assert (limits(server), warnings) == ([32_000] * 3, [])
    assert newest_log().plan.config.max_tokens is None
    server.requests.clear()
    run(write_rows(1), together, **BY_RULE, max_tokens=100)
    assert limits(server) == [100]


@pytest.mark.parametrize(
    ("refusal", "expected"),
    [
        ("`max_tokens` must be less than or equal to `8192`", [32_000, 16_000, 8000, 8000]),
        ("`inputs` tokens + `max_new_tokens` must be <= 8192", [32_000, 16_000, 8000] * 2),
    ],
)
def test_a_raised_limit_comes_down_to_what_the_server_takes(server, together, refusal, expected):
    server.reply = lambda r: (
        failure(400, refusal) if r.params["max_tokens"] > 8192 else f"It is {number(r)}."
    )
    log = run(write_rows(2), together, **BY_RULE, max_connections=1)
    assert (counts(log), limits(server)) == ([2, 0, 0, 0], expected)
