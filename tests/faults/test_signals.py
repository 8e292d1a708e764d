"""Each thing that a vendor sends gets its outcome, through the real SDKs."""

import json
from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.calls.completion import complete
from eyechart.calls.faults import ErrorDetails, Meaning
from tests.files import cases, row, write_rows
from tests.running import (
    PROTOCOLS,
    asked,
    counts,
    failure,
    is_judge,
    judged,
    number,
    run,
    score,
    script,
)
from tests.wire_replies import Reply

BY_RULE = {"judge": None, "args": {"judge": "match"}}


def with_outcome(*outcomes):
    every = cases("provider_replies.jsonl")
    return [each for each in every if each.values[0]["expected"].partition(",")[0] in outcomes]


def expecting(*outcomes):
    return pytest.mark.parametrize("case", with_outcome(*outcomes))


def by_protocol(*outcomes):
    """One run serves all the cases of a protocol."""
    found = defaultdict(list)
    for case in (each.values[0] for each in with_outcome(*outcomes)):
        found[case["protocol"]].append(case)
    return pytest.mark.parametrize("group", found.values(), ids=list(found))


def sent(case):
    return Reply(status=case["status"], body=case["body"], retry_after=0.001)


def start(case, rows, **options):
    return run(write_rows(rows), PROTOCOLS[case["protocol"]], **BY_RULE | options)


@by_protocol("missing", "missing for good", "throttle", "no_answer", "correct")
def test_one_question_gets_its_outcome_and_the_run_goes_on(server, group):
    odd = {2 * n + 1: case for n, case in enumerate(group)}
    server.reply = script({n: sent(case) for n, case in odd.items()})
    rows = [row(n, answer="2") if n in odd else row(n) for n in range(2 * len(group) + 1)]
    log = start(group[0], rows, max_connections=1)
    words = {
        case["id"]: case["expected"].replace("throttle", "missing").replace(",", " ").split()[0]
        for case in group
    }
    outcomes = {case["id"]: score(log, n).metadata["outcome"] for n, case in odd.items()}
    assert (log.status, outcomes) == ("success", words)
    assert counts(log)[0] == len(group) + 1 + [*words.values()].count("correct")


@by_protocol("missing", "throttle", "missing for good", "no_answer")
def test_only_a_failure_that_may_pass_is_retried(server, no_waits, group):
    tries = Counter()

    def reply(request):
        tries[n := number(request)] += 1
        # The SDKs try three times themselves.
        return sent(group[n - 1]) if n and tries[n] <= 3 else f"It is {n}."

    server.reply = reply
    log = start(group[0], len(group) + 1, max_retries=3, max_connections=1)
    for n, case in enumerate(group, 1):
        if case["expected"] in ("missing", "throttle"):
            assert score(log, n).metadata["outcome"] == "correct", case["id"]
        else:
            assert tries[n] == 1, case["id"]


@expecting("stop")
def test_an_empty_account_stops_the_run_when_it_runs_dry(server, capsys, case):
    server.reply = script(dict.fromkeys(range(2, 9), sent(case)))
    log = start(case, 9, max_connections=2)
    assert (log.status, log.results) == ("error", None)
    assert "credit" in log.error.message
    assert len(set(asked(server))) <= 2 + 2 * 2
    assert "eyechart complete" in capsys.readouterr().err


@expecting("throttle")
def test_a_throttle_never_stops_the_run(server, case):
    server.reply = lambda _: sent(case)
    assert counts(start(case, 12, max_connections=2)) == [0, 0, 0, 12]


@pytest.mark.parametrize("options", [{"log_model_api": False}, {"cache": True}])
def test_a_half_written_reply_is_not_kept_for_later(server, options):
    [case] = (c.values[0] for c in cases("provider_replies.jsonl") if c.id == "provider-01")
    server.reply = script({1: sent(case)})
    first = start(case, 2, **options)
    assert 'ended with "error"' in score(first, 1).metadata["cause"]
    server.reply = script()
    assert counts(complete(first.location)) == [2, 0, 0, 0]


def test_a_filtered_question_is_not_asked_again(server):
    filtered = failure(400, "Input data may contain inappropriate content.")
    server.reply = script({0: filtered, 1: failure(500)})
    first = run(write_rows(2), **BY_RULE)
    server.requests.clear()
    server.reply = script()
    assert (counts(complete(first.location)), asked(server)) == ([1, 0, 1, 0], [1])


@pytest.mark.parametrize(("affected", "warned"), [(1, False), (6, True)])
def test_replies_that_are_all_reasoning_name_the_parser_when_common(
    server, capsys, affected, warned
):
    [case] = (c.values[0] for c in cases("provider_replies.jsonl") if c.id == "provider-11")
    server.reply = script(dict.fromkeys(range(affected), sent(case)))
    assert counts(start(case, 12))[2] == affected
    assert ("--reasoning-parser" in capsys.readouterr().err) == warned


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (failure(413, "Request Entity Too Large"), "-T max_side"),
        (failure(400, "At most 1 image(s) may be provided in one prompt."), "limit-mm-per-prompt"),
    ],
)
def test_a_request_that_can_never_fit_says_what_to_do(server, capsys, reply, advice):
    server.reply = script({1: reply})
    assert counts(run(write_rows(3), **BY_RULE)) == [2, 0, 0, 1]
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_half_an_emoji_is_judged_like_any_reply(server, protocol):
    server.reply = script({0: "It is 0. \ud83d"}, {0: "[reason] So \udc00\n[judge] True"})
    log = run(write_rows(1), PROTOCOLS[protocol])
    assert (counts(log), judged(server)) == ([1, 0, 0, 0], [0])
    assert "It is 0. \ufffd" in next(r for r in reversed(server.requests) if is_judge(r)).text


JSON = st.recursive(
    st.none() | st.integers(0, 2000) | st.text(max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["error", "code", "message", "type", "x"]), inner)
    ),
    max_leaves=8,
)


@given(JSON, st.sampled_from([429, 500, 503]))
def test_a_busy_or_broken_server_is_never_taken_for_a_filter(body, status):
    wrapped = {"error": body, "message": "content policy", "type": "content_filter"}
    by_minimax = any(code in json.dumps(body) for code in ("1026", "1027"))
    assert by_minimax or ErrorDetails.of(wrapped, status).meaning is not Meaning.FILTER
