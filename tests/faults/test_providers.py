"""However calls fail, the score is an undisturbed run's, and no answered call is made again."""

from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from tests.faults.benches import Perception, Season, VStar, each_benchmark
from tests.running import PROTOCOLS, failure
from tests.wire_replies import Reply


@pytest.fixture(autouse=True)
def no_sdk_waits(monkeypatch):
    for sdk in ("openai", "anthropic"):
        monkeypatch.setattr(f"{sdk}._base_client.INITIAL_RETRY_DELAY", 0)


def disturbed(server, bench, fault):
    """Serve `fault(request, reply)` where it gives something. Returns the calls answered."""
    answered = Counter()

    def reply(request):
        good = bench.reply(request)
        good = Reply(good) if isinstance(good, str) else good
        if bench.key(request) is None:
            return good
        bad = fault(request, good)
        answered[bench.key(request)] += bad is None
        return bad or good

    server.reply = reply
    return answered


@pytest.mark.parametrize(
    ("make", "protocol"),
    [
        *((make, protocol) for make in (Perception, VStar) for protocol in PROTOCOLS),
        (lambda: Season(range(3)), "chat"),
    ],
)
def test_rate_limits_errors_and_dropped_connections_are_retried(server, no_waits, make, protocol):
    bench, turns = make(), count()

    def fault(request, good):
        faults = {1: failure(429), 4: replace(good, drop=True), 7: failure(500)}
        return faults.get(next(turns) % 10)

    answered = disturbed(server, bench, fault)
    bench.run(PROTOCOLS[protocol], retries=5)
    assert (bench.result(), answered) == (bench.undisturbed, bench.calls)


@each_benchmark
def test_an_outage_midway_is_made_good_afterwards(server, make):
    bench, turns, down = make(), count(), [True]

    def fault(request, good):
        return failure(503) if down and bench.can_go_down(request) and next(turns) >= 4 else None

    answered = disturbed(server, bench, fault)
    bench.run()
    assert bench.finish().exit_code == 1
    down.clear()
    assert bench.finish().exit_code == 0
    assert (bench.result(), answered) == (bench.undisturbed, bench.calls)
