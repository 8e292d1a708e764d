"""A log that was read before is read from the cache."""

from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.files import cache
from eyechart.results import answers as attempts
from eyechart.store.logs import Source, read_header
from tests.commands import as_json
from tests.files import ROOT, write_rows
from tests.running import failure, number, run, script
from tests.suites import lab


def read_source(log):
    return Source(*read_header(log))


@pytest.fixture(autouse=True)
def readings(monkeypatch):
    read, logs = attempts.read_summaries, []
    monkeypatch.setattr(attempts, "read_summaries", lambda log: logs.append(log) or read(log))
    monkeypatch.setattr(attempts, "SMALLEST_CACHED", 0)
    monkeypatch.setattr(cache, "SETTLING_SECONDS", -1)
    return logs


def test_every_field_comes_back_as_it_was_read(server, readings, monkeypatch):
    lab.write_data(2)
    lab.write_suite([1])
    server.reply = lab.scripted(override=lambda r: number(r) == 1 and failure(400))
    lab.run(server, code=1)
    logs = [*Path("logs").glob("*.eval"), *(ROOT / "tests/released").rglob("*vstar*.eval")]
    for log in map(str, logs):
        with monkeypatch.context() as uncached:
            uncached.setattr(attempts, "SMALLEST_CACHED", 10**9)
            fresh = attempts.read_answers(read_source(log))
        attempts.read_answers(read_source(log))
        readings.clear()
        assert (repr(attempts.read_answers(read_source(log))), readings) == (repr(fresh), [])
    assert len(logs) > 3


def test_a_log_that_is_written_again_is_read_again(server):
    server.reply = script({0: "No."})
    log = read_eval_log(run(write_rows(2)).location)
    assert as_json("report", "logs")["perceptionbench"][0]["accuracy"] == 0.5
    log.samples[0].scores = log.samples[1].scores
    write_eval_log(log, log.location)
    assert as_json("report", "logs")["perceptionbench"][0]["accuracy"] == 1
