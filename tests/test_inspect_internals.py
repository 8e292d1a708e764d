"""Each test names one thing that eyechart assumes of Inspect, and that Inspect doesn't document."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import anyio
import pytest
from inspect_ai import Task, eval
from inspect_ai._eval.loader import load_tasks
from inspect_ai.dataset import Sample
from inspect_ai.log import RecoveryNotAvailable, read_eval_log, recover_eval_log, write_eval_log
from inspect_ai.model import (
    ChatMessageUser,
    ContentImage,
    GenerateConfig,
    ModelName,
    get_model,
)
from inspect_ai.solver import solver
from inspect_ai.util import registry_create, registry_info
from tenacity import RetryError

from eyechart import inspect_internals as internals
from eyechart.calls import replies
from eyechart.calls.call import CallFailed, call
from eyechart.calls.models import ModelEntry
from eyechart.calls.previews import leave_previews
from eyechart.calls.replies import NO_CONTENT
from eyechart.store.settings import unsent
from tests.files import picture, uri, write_rows
from tests.running import PROTOCOLS, SCRIPTS, STUDENT, asked, failure, inspect_eval, run, script
from tests.wire_replies import Reply


def generate(model, **config):
    """As Inspect alone does."""
    return anyio.run(lambda: model.generate("Hello", config=GenerateConfig(**config)))


def called(model, **config):
    return anyio.run(lambda: call(model, "Hello", config=GenerateConfig(**config)))


@pytest.fixture
def checked(monkeypatch):
    """Each result that eyechart has checked, with its raw response."""
    seen, check = [], replies.checked

    def note(model, result, raw):
        seen.append((result, raw.response))
        return check(model, result, raw)

    monkeypatch.setattr(replies, "checked", note)
    return seen


def fresh(name=STUDENT, **args):
    return get_model(name, memoize=False, **args)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_provider_returns_the_raw_response_beside_the_output(server, checked, protocol):
    server.reply, model = lambda _: "Hi there", fresh(PROTOCOLS[protocol])
    called(model)
    assert "Hi there" in str(checked.pop()[1])
    assert (generate(model).completion, checked) == ("Hi there", [])  # Others see no change.


def test_a_provider_that_trips_over_a_response_has_it_in_a_local_variable(server, checked):
    server.reply = lambda _: Reply(body={"error": "Out of order"})
    with pytest.raises(CallFailed, match="Out of order"):
        called(fresh(), max_retries=0)
    assert [(type(result), raw["error"]) for result, raw in checked] == [
        (TypeError, "Out of order")
    ]


def test_an_error_that_a_provider_returns_is_put_to_its_should_retry(server, no_waits):
    turns = iter([Reply(body={"error": "Out of order"}), "second"])
    server.reply = lambda _: next(turns)
    assert called(fresh(), max_retries=1).completion == "second"


def test_a_slow_attempt_is_ended_by_a_deadline_that_tells_it_from_an_outage(server):
    for reply, is_timeout in ((Reply(delay=3), True), (failure(500), False)):
        server.reply = lambda _, reply=reply: reply
        with pytest.raises(CallFailed) as raised:
            called(fresh(max_retries=0), attempt_timeout=1 if is_timeout else 60, max_retries=0)
        assert raised.value.fault.timed_out == is_timeout


def test_an_unset_key_raises_a_prerequisite_error():
    with pytest.raises(Exception, match="WIRE_API_KEY") as raised:
        fresh()
    assert internals.is_prerequisite_error(raised.value)


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic"])
def test_an_sdk_client_reads_its_retries_at_each_request(server, protocol):
    server.reply, model = lambda _: failure(500), fresh(PROTOCOLS[protocol])
    before = model.api.client.max_retries, model.api.client.timeout
    with internals.without_sdk_retries(model.api, 900), pytest.raises(RetryError):
        generate(model, max_retries=0)
    assert sum("Hello" in request.text for request in server.requests) == 1
    assert (model.api.client.max_retries, model.api.client.timeout) == before


def test_the_loader_knows_the_users_folder_while_it_stands_in_a_task_files():
    Path("lab").mkdir()
    Path("lab/where.py").write_text(
        "import os\nfrom inspect_ai import Task, task\n"
        "from eyechart.inspect_internals import task_file_being_built\n"
        "@task\ndef where(x=0):\n"
        "    return Task(metadata={'cwd': os.getcwd(), 'found': task_file_being_built()})\n"
    )
    built = internals.load_task("lab/where.py", "where", {"x": 1})
    assert built.metadata == {"cwd": str(Path.cwd() / "lab"), "found": (Path.cwd(), {"x": 1})}
    assert load_tasks(["lab/where.py"], {"x": 1})[0].metadata == built.metadata
    assert internals.task_file_being_built() is None
    assert internals.load_task(None, "no_such_task", {}) is None


def test_a_retry_keeps_the_samples_that_it_is_given_even_of_a_finished_log(server):
    server.reply = script()
    log = run(write_rows(3), judge=None, args={"judge": "match"})
    server.requests.clear()
    assert len(internals.retry_keeping(log, log.samples[:2]).samples) == 3
    assert asked(server) == [2]


def test_a_scorer_is_logged_without_its_package_and_is_looked_up_by_that_name(server):
    server.reply = script()
    [logged] = run(write_rows(1), judge=None, args={"judge": "match"}).eval.scorers
    assert registry_info(registry_create("scorer", logged.name)).name == "rule_match"


def test_a_provider_says_whether_it_speaks_the_responses_api(server):
    speaks = [internals.openai_protocol(fresh(PROTOCOLS[name]).api) for name in PROTOCOLS]
    assert [each == "responses" for each in speaks] == [name == "responses" for name in PROTOCOLS]


def test_gemini_with_no_candidate_gets_a_text_that_inspect_makes_up(server):
    server.reply = lambda _: Reply(body={"modelVersion": "m"})
    assert generate(fresh(PROTOCOLS["gemini"])).completion == NO_CONTENT


def test_events_are_written_when_their_sample_ends_so_their_images_can_be_replaced(server):
    server.reply, original = lambda _: "Hi", uri(picture("png", (900, 300)))
    sample = Sample("Look", id=1)

    @solver
    def show():
        async def solve(state, generate):
            state.messages = [ChatMessageUser(content=[ContentImage(image=original)])]
            return await generate(state)

        return solve

    [log] = eval(Task([sample], solver=show(), cleanup=leave_previews), STUDENT)
    logged = read_eval_log(log.location, resolve_attachments=True).model_dump_json()
    assert (original in logged, "data:image/jpeg" in logged) == (False, True)


def test_a_buffer_is_filed_under_its_logs_folder_and_name_and_knows_a_live_run(server):
    seen = []

    def look(request):
        [log] = Path("logs").glob("*.eval")
        moved = shutil.copy(log, ".")
        seen.extend(internals.has_buffer(os.path.abspath(each)) for each in (moved, "other.eval"))
        seen.append(internals.is_running(os.path.abspath(moved)))
        return "It is 0."

    server.reply = look
    run(write_rows(1), judge=None, args={"judge": "match"})
    assert seen == [True, False, True]


def test_a_buffers_name_ends_in_its_process_and_a_zombies_is_recovered(server):
    zombie = subprocess.Popen([sys.executable, "-c", ""])
    os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
    recovered = []

    def look(request):
        [log] = Path("logs").absolute().glob("*.eval")
        [buffer] = internals._buffers(str(log))[1]
        killed = str(shutil.copy(log, log.with_name(f"copy-{log.name}")))
        name = buffer.name.replace(f".{os.getpid()}.", f".{zombie.pid}.")
        with closing(sqlite3.connect(buffer)) as live:
            live.execute("VACUUM INTO ?", [str(buffer.with_name(f"copy-{name}"))])
        for following in (nullcontext(), internals.buffer_following(killed)):
            with following, suppress(RecoveryNotAvailable):
                recovered.append(None)
                recovered[-1] = recover_eval_log(killed, "copy.eval", cleanup=False).status
        return "It is 0."

    server.reply = look
    run(write_rows(1), judge=None, args={"judge": "match"})
    zombie.wait()
    assert recovered == [None, "error"]


@pytest.mark.parametrize("apart", [False, True])
def test_connections_are_pooled_by_the_providers_key(server, apart):
    both, met = threading.Barrier(2), []

    def meet(request):
        with suppress(threading.BrokenBarrierError):
            met.append(both.wait(30 if apart else 0.5))
        return "Hi"

    server.reply = meet
    models = [fresh(config=GenerateConfig(max_connections=1)) for _ in "ab"]
    if apart:
        models = [ModelEntry(model=STUDENT, name=n).connect(GenerateConfig(), 1) for n in "ab"]
    eval([Task([Sample("Hello")], model=model) for model in models], model=None, max_tasks=2)
    assert (len(server.requests), bool(met)) == (2, apart)


def test_a_task_keeps_the_arguments_that_its_function_was_given():
    task = internals.load_task(None, "eyechart/vstar_bench", {"dataset": "probes", "seed": 3})
    assert internals.task_arguments(task).items() >= {"dataset": "probes", "seed": 3}.items()


def test_a_log_that_is_written_in_batches_is_the_same(server, monkeypatch):
    monkeypatch.setattr(internals, "write_eval_log", None)  # It has no need to fall back.
    server.reply = script()
    log = run(write_rows(5), judge=None, args={"judge": "match"})
    internals.write_long_log(log, os.path.abspath("ours.eval"))
    write_eval_log(log, "theirs.eval")
    ours, theirs = (read_eval_log(f"{name}.eval").model_dump() for name in ("ours", "theirs"))
    assert (ours, len(ours["samples"])) == (theirs, 5)


@pytest.mark.parametrize("format", ["eval", "json"])
def test_summaries_are_stored_short_and_shortened_by_these_functions(server, monkeypatch, format):
    from inspect_ai.log import _log, read_eval_log_sample_summaries

    from eyechart.inspect_internals import read_summaries
    from tests.files import row, write_rows
    from tests.running import run

    server.reply = lambda request: "Long. " * 400
    rows = write_rows([row(0, problem="Long? " * 400)])
    log = run(rows, judge=None, args={"judge": "match"}, log_format=format).location
    expected, shortened, thin = read_eval_log_sample_summaries(log), [], _log.thin_metadata
    monkeypatch.setattr(_log, "thin_metadata", lambda value: shortened.append(1) or thin(value))
    assert read_summaries(log) == expected
    assert bool(shortened) == (format == "json")


@pytest.mark.parametrize("protocol", ["chat", "anthropic"])
def test_an_sdk_shows_each_response_to_a_hook_that_can_deny_its_retry(server, protocol):
    turns = iter([failure(500, "For now"), failure(500, "Over the maximum context length")])
    server.reply = lambda _: next(turns)
    with pytest.raises(CallFailed, match="context length"):
        called(fresh(PROTOCOLS[protocol]), max_retries=0)
    assert len(server.requests) == 2


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_provider_sends_only_the_settings_that_it_is_known_to(server, protocol):
    server.reply, model = lambda _: "Hi", fresh(PROTOCOLS[protocol])
    given = {"top_k": 7, "seed": 8, "frequency_penalty": 0.25, "reasoning_tokens": 1234}
    generate(model, **given, extra_body={"own_field": 1})
    params = server.requests[-1].params
    shown = json.dumps(params | {"max_tokens": None})
    dropped = {name for name, value in given.items() if not re.search(rf": {value}\b", shown)}
    added = {"top_k"} if internals.openai_protocol(model.api) == "chat" else set()
    assert (internals.openai_protocol(model.api) == "responses") == (protocol == "responses")
    provider = "responses" if protocol == "responses" else ModelName(model).api
    known = unsent(provider)
    assert dropped == (known | added) & given.keys()
    assert ("own_field" in params) == (internals.extra_body_fields(provider) is None)


def test_the_full_screen_display_is_the_active_textual_app():
    from textual.app import App

    async def shown():
        async with (app := App()).run_test() as pilot:
            internals.show_on_screen("[b]Slow")
            await pilot.pause()
            return [each.message for each in app._notifications]

    assert anyio.run(shown) == ["[b]Slow"]


def test_a_running_sample_knows_where_its_log_will_be(server):
    seen = []

    @solver
    def noting():
        async def solve(state, generate):
            seen.append(internals.running_log())
            return state

        return solve

    [log] = eval(Task([Sample("Hello")], solver=noting()), STUDENT)
    assert [Path(each).name for each in seen] == [Path(log.location).name]
    assert internals.running_log() is None


def test_inspect_compresses_a_sample_with_the_threads_that_we_set(monkeypatch):
    import inspect_ai._util.zipfile as zipping

    monkeypatch.setattr(zipping, "_ZSTD_THREADS", 12)
    internals.prepare_inspect()
    assert zipping._ZSTD_THREADS == 0
    assert "threads=_ZSTD_THREADS" in Path(zipping.__file__).read_text()


def test_a_run_imports_no_sdk_but_its_own(server):
    server.reply = script()
    words = [
        sys.executable,
        "-X",
        "importtime",
        SCRIPTS / "inspect",
        *inspect_eval(write_rows(1))[1:],
    ]
    done = subprocess.run([*words, "-T", "judge=match"], capture_output=True, text=True, check=True)
    imported = re.findall(r"\| +(openai|anthropic)$", done.stderr, re.MULTILINE)
    assert (imported, len(server.requests)) == (["openai"], 1)
