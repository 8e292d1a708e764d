"""A model or a judge that dies in mid-run stops it, and completing it pays for nothing twice."""

from itertools import count

import pytest

from eyechart.calls.completion import complete
from tests.files import write_rows
from tests.running import asked, counts, failure, is_judge, judged, number, run, script
from tests.wire_replies import Reply

QUOTA = Reply(status=429, retry_after=0.001, body={"error": {"code": "insufficient_quota"}})
DEATHS = {
    "quota": QUOTA,
    "credit": failure(402),
    "key": failure(401),
    "outage": failure(503),
    "babble": "Lovely weather.",
}


def dying_judge(after, death, spares_trials=False):
    honest, verdicts, dead = script(), count(), []

    def reply(request):
        if is_judge(request) and number(request) is not None and next(verdicts) >= after:
            dead.append(request)
            return death
        is_trial = is_judge(request) and number(request) is None
        return death if is_trial and dead and not spares_trials else honest(request)

    return reply


@pytest.mark.parametrize(
    ("death", "batch", "spares_trials"),
    [
        *((death, 4, spares) for death in DEATHS for spares in (False, True)),
        ("outage", 1, False),
        ("quota", 1, False),
    ],
)
def test_a_dead_judge_costs_the_answers_in_flight_and_one_batch_at_most(
    server, no_waits, capsys, death, batch, spares_trials
):
    server.reply = dying_judge(2, DEATHS[death], spares_trials)
    rows = 2 + (2 + spares_trials) * batch + 2
    log = run(write_rows(rows), max_connections=batch)
    assert (log.status, "the judge" in log.error.message) == ("error", True)
    # If it passes its trials, a last good verdict that is slow to land starts the count again.
    assert len(asked(server)) <= 2 + (2 + spares_trials) * batch
    assert "--model-role grader=" in capsys.readouterr().err
    server.reply = script()
    assert counts(complete(log.location)) == [rows, 0, 0, 0]
    assert asked(server) == list(range(rows))


def test_open_samples_do_not_buy_answers_once_the_run_has_stopped(server, no_waits):
    dying = dying_judge(0, failure(402))

    def reply(request):
        return dying(request) if is_judge(request) else Reply("It is 0.", delay=0.3)

    server.reply = reply
    log = run(write_rows(14), max_connections=2, max_samples=14)
    assert (log.status, len(asked(server)) <= 8) == ("error", True)


def test_a_judge_that_fails_on_some_questions_only_does_not_stop_the_run(server):
    server.reply = script(verdicts={2: failure(400), 3: "?", 7: failure(500), 8: failure(500)})
    assert counts(run(write_rows(12), max_connections=1)) == [8, 0, 0, 4]


def test_a_judge_that_cannot_be_read_costs_no_answer(server):
    server.reply = lambda request: "Lovely weather."
    log = run(write_rows(8))
    assert (log.status, asked(server)) == ("error", [])
    assert 'no readable verdict in 3 tries (it said "Lovely weather.")' in log.error.message


def test_a_judge_that_thinks_past_its_limit_is_told_so(server):
    server.reply = lambda request: Reply("<think>Hm", finish="length")
    assert "max_tokens: N}" in run(write_rows(2)).error.message


@pytest.mark.parametrize(("death", "calls"), [("key", 4), ("outage", 12)])
def test_a_model_that_dies_is_not_asked_the_rest(server, death, calls):
    server.reply = script(dict.fromkeys(range(5, 20), DEATHS[death]))
    log = run(write_rows(20), max_connections=2)
    assert (log.status, len(set(asked(server))) <= 5 + calls) == ("error", True)
    server.requests.clear()
    server.reply = script()
    assert counts(complete(log.location)) == [20, 0, 0, 0]
    assert asked(server) == judged(server) == list(range(5, 20))


def test_questions_that_always_crash_the_server_do_not_block_the_rest_for_good(server):
    server.reply = script(dict.fromkeys(range(1, 13), failure(500)))
    first = run(write_rows(16), max_connections=1)
    assert first.status == "error"
    assert counts(complete(first.location)) == [4, 0, 0, 12]
