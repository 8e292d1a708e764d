"""With a piece of Inspect gone or changed, a run has the right results or never starts."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.calls import completion
from eyechart.errors import TESTED_INSPECT
from eyechart.store.logs import write_whole
from tests.changed_inspect import alter, remove
from tests.commands import as_json, eyechart, refused
from tests.faults.test_secrets import BY_RULE, MARK
from tests.files import ROOT, picture, row, uri, write_rows
from tests.running import (
    PROTOCOLS,
    asked,
    command,
    counts,
    failure,
    inspect_eval,
    newest_log,
    run,
    script,
)
from tests.suites import lab
from tests.wire_replies import Reply

NEWER = "9.9.9"
either_way = pytest.mark.parametrize("change", [remove, alter])


@pytest.fixture(autouse=True)
def newer(monkeypatch):
    monkeypatch.setattr(inspect_ai, "__version__", NEWER)


def names_the_versions(text, installed=NEWER):
    text = " ".join(text.split())
    advice = f"tested with Inspect {TESTED_INSPECT}. To install that: pip install inspect-ai=="
    return f"with Inspect {installed}," in text and text.count(advice + TESTED_INSPECT) == 1


def test_the_tested_version_is_the_one_that_the_tests_install():
    assert f"inspect_ai=={TESTED_INSPECT}\n" in (ROOT / "constraints.txt").read_text()


@pytest.mark.parametrize(
    "piece",
    [
        "model._generate_config.generate_config_for_log",
        "model._model_config.redact_credentials",
        "model._model_call._redact_request_headers",
        "_eval.evalset.generate_config_for_log",
        "_eval.loader.create_tasks",
    ],
)
def test_a_run_that_could_log_a_key_or_read_the_wrong_file_writes_nothing(server, piece):
    Path("config.yaml").write_text(f"extra_body: {{api_key: {MARK}-one}}")
    flags = ("-T", "judge=match", "--generate-config", "config.yaml")
    code, output = command(*inspect_eval(write_rows(1), *flags), before=partial(remove, piece))
    assert (code, server.requests, list(Path().glob("logs/*"))) == (2, [], []), output
    assert names_the_versions(output, import_module("importlib.metadata").version("inspect_ai"))
    assert "Traceback" not in output


@pytest.mark.parametrize("method", ["generate", "should_retry", "max_tokens_for_config"])
def test_a_provider_that_cannot_be_watched_stops_runs_and_no_report(server, monkeypatch, method):
    lab.write_data(2)
    lab.write_suite([1], ["choice"], judge=None)
    server.reply = lab.scripted()
    lab.run(server)
    before = as_json("report", "suite.yaml")
    monkeypatch.setattr(inspect_ai.model.ModelAPI, method, lambda self: None)
    assert as_json("report", "suite.yaml") == before
    lab.write_suite([1, 2], ["choice"], judge=None)
    server.requests.clear()
    stopped = eyechart("run", "suite.yaml")
    assert (stopped.exit_code, server.requests, names_the_versions(stopped.stderr)) == (2, [], True)


@pytest.mark.parametrize(
    ("piece", "protocol", "settings"),
    [
        ("model._providers.openai.OpenAIAPI", "responses", {"top_k": 5}),
        ("model._providers.openai_compatible.OpenAICompatibleAPI", "chat", {"top_k": 5}),
        ("model._providers.anthropic.anthropic_extra_body_fields", "anthropic", None),
    ],
)
def test_only_a_setting_that_may_be_dropped_stops_the_run(
    server, monkeypatch, piece, protocol, settings
):
    server.reply = script()
    remove(piece, monkeypatch)
    start = partial(run, write_rows(1), PROTOCOLS[protocol], **BY_RULE)
    log = start(**settings or {"extra_body": {"service_tier": "auto"}})
    assert (server.requests, names_the_versions(log.error.message)) == ([], True)
    assert counts(start()) == [1, 0, 0, 0]


@pytest.fixture
def incomplete(server):
    server.reply = script({1: failure(400)})
    log = run(write_rows(2), **BY_RULE)
    server.requests.clear()
    server.reply = script()
    return log


@either_way
def test_a_run_whose_task_or_buffer_cannot_be_found_is_read_and_not_resumed(
    server, incomplete, change
):
    incomplete.status = "started"
    write_eval_log(incomplete, incomplete.location)
    before = eyechart("report", "logs").output
    for piece in (
        "_eval.loader.load_tasks",
        "_util.registry.registry_lookup",
        "_util.file.filesystem",
        "log._recorders.buffer.database.resolve_db_dir",
        "log._recorders.buffer.database.location_dir_and_file",
        "log._recorders.buffer.filestore.SampleBufferFilestore",
    ):
        with pytest.MonkeyPatch.context() as monkeypatch:
            change(piece, monkeypatch)
            assert names_the_versions(refused("complete", incomplete.location)), piece
            assert (server.requests, eyechart("report", "logs").output) == ([], before)


@either_way
def test_a_suite_that_cannot_tell_its_tasks_apart_makes_no_call(server, monkeypatch, change):
    lab.write_data(2)
    lab.write_suite([1], ["choice"], judge=None)
    change("_util.registry.registry_params", monkeypatch)
    assert (names_the_versions(refused("run", "suite.yaml")), server.requests) == (True, [])


def test_samples_that_a_retry_does_not_keep_are_not_paid_for_again(server, incomplete, monkeypatch):
    retry = completion.retry_keeping
    monkeypatch.setattr(completion, "retry_keeping", lambda log, _, **more: retry(log, [], **more))
    assert (counts(completion.complete(incomplete.location)), asked(server)) == ([2, 0, 0, 0], [1])


@either_way
def test_logs_are_written_and_read_without_the_quick_ways(incomplete, monkeypatch, change):
    before = as_json("report", "logs", code=0)
    for n, piece in enumerate(("log._recorders.eval.EvalRecorder", "_util._async.run_coroutine")):
        with monkeypatch.context() as own:
            change(piece, own)
            write_whole(incomplete, copy := f"copies/{n}.eval")
        assert read_eval_log(copy).samples == read_eval_log(incomplete.location).samples
    for part in ("input", "target", "metadata", "text"):
        change(f"log._log.thin_{part}", monkeypatch)
    assert as_json("report", "logs") == before


def test_niceties_that_fail_in_mid_run_change_no_result(server, no_waits, monkeypatch, warnings):
    monkeypatch.setattr("eyechart.calls.health.PATIENCE", 0)
    honest, failures = script({0: "Wrong."}), [Reply(body={"error": "Out of order"})]

    def reply(request):
        if len(server.requests) == 2:
            monkeypatch.setitem(sys.modules, "textual._context", ModuleType("textual._context"))
            monkeypatch.setattr("eyechart.calls.previews.transcript", object)
            monkeypatch.setattr("eyechart.inspect_internals._sdk_client", lambda api: None)
            return failures.pop()
        return honest(request)

    server.reply = reply
    rows = [row(n, image=[uri(picture("png", (900, 300), seed=n))]) for n in range(3)]
    log = run(write_rows(rows), **BY_RULE, max_connections=1, max_retries=1)
    assert (counts(log), asked(server)) == ([2, 0, 1, 0], [0, 1, 1, 2])
    assert ["is being retried" in warning for warning in warnings] == [True]


def test_other_tasks_run_even_if_eyechart_cannot_be_imported(server):
    server.reply = lambda _: "Hi"
    Path("own.py").write_text(
        "from inspect_ai import Task, task\nfrom inspect_ai.dataset import Sample\n"
        "@task\ndef own():\n    return Task([Sample('Hello')])\n"
    )
    arguments = ("eval", "own.py", "--model", PROTOCOLS["chat"])
    code, output = command("inspect", *arguments, before=partial(remove, "model.RetryDecision"))
    assert (code, newest_log().status) == (0, "success"), output
    installed = import_module("importlib.metadata").version("inspect_ai")
    assert f"can't register its tasks with Inspect {installed}," in " ".join(output.split())
