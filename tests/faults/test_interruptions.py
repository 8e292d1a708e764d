import os
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from inspect_ai.log import read_eval_log

from tests.faults.benches import Season, VStar, each_benchmark
from tests.running import failure, start

# Each process gets this many replies, and is then stopped with its other calls in flight.
STOPS = ((signal.SIGKILL, 4), (signal.SIGINT, 2), (signal.SIGKILL, 2))
SECONDS_TO_LAND = 3


class Valve:
    def __init__(self, bench, answered, replies):
        self.bench, self.answered = bench, answered
        self.replies = threading.Semaphore(replies)
        self.holding, self.ended = threading.Event(), threading.Event()

    def __call__(self, request):
        if (key := self.bench.key(request)) is None:
            return self.bench.reply(request)
        if not self.replies.acquire(blocking=False):
            self.holding.set()
            self.ended.wait(120)
            return failure(500)
        self.answered[key] += 1
        return self.bench.reply(request)


def is_busy():
    """Whether any other thread of this process or of its commands is running, or waits to."""
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            others = {thread.id for thread in process.threads()} - {threading.get_native_id()}
            if any(psutil.Process(id).status() in ("running", "disk-sleep") for id in others):
                return True
    return False


def wait_until_idle():
    """Until the replies that were given have landed in Inspect's buffer."""
    started = last_busy = time.monotonic()
    while (now := time.monotonic()) - last_busy < 0.15 and now - started < SECONDS_TO_LAND:
        time.sleep(0.01)
        last_busy = time.monotonic() if is_busy() else last_busy


def interrupt(server, valve, command, stop):
    server.reply = valve
    with start(*command) as process:
        try:
            assert valve.holding.wait(120)
            wait_until_idle()
            process.send_signal(stop)
            output = process.communicate(timeout=120)[0]
        finally:
            process.kill()
            valve.ended.set()
    assert "Traceback" not in output


@each_benchmark
def test_kills_and_ctrl_c_even_while_resuming_repeat_only_calls_in_flight(server, make):
    bench, answered = make(), Counter()
    for n, (stop, replies) in enumerate(STOPS):
        command = bench.resume() if n else bench.start()
        interrupt(server, Valve(bench, answered, replies), command, stop)
    server.reply = Valve(bench, answered, 1000)
    assert bench.finish().exit_code == 0
    assert (bench.result(), answered) == (bench.undisturbed, bench.calls)
    assert all(read_eval_log(log).eval for log in Path("logs").glob("*.eval"))


@pytest.mark.parametrize("make", [VStar, Season])
def test_a_killed_run_is_recovered_after_a_move_or_says_what_is_lost(server, make, monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    bench, answered = make(), Counter()
    interrupt(server, Valve(bench, answered, 5), bench.start(), signal.SIGKILL)
    monkeypatch.chdir("..")
    shutil.copytree("here", "copy-on-another-machine")
    os.rename("here", "there")

    monkeypatch.chdir("there")
    server.reply = Valve(bench, answered, 1000)
    assert "paid for again" not in bench.finish().stderr
    assert (bench.result(), answered) == (bench.undisturbed, bench.calls)

    monkeypatch.chdir("../copy-on-another-machine")
    shutil.rmtree(os.environ["XDG_DATA_HOME"])
    assert "will be paid for again" in bench.finish().stderr
