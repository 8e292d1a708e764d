"""No key reaches a log, a report, the site or the terminal."""

import os
import zipfile
from pathlib import Path

import pytest
from inspect_ai import eval_set
from inspect_ai.model import GenerateConfig, get_model

from eyechart.errors import brief
from eyechart.store.record import Player
from eyechart.store.settings import settings_of, without_defaults
from tests.commands import eyechart
from tests.files import write_rows
from tests.running import (
    JUDGE,
    PROTOCOLS,
    STUDENT,
    asked,
    counts,
    failure,
    newest_log,
    run,
    script,
)
from tests.suites import lab
from tests.wire_replies import Reply

MARK = "Zq0"
"""Every secret here has this in it. Inspect's random ids never do, since they have no 0."""
BY_RULE = {"judge": None, "args": {"judge": "match"}}
REAL = {
    "max_tokens": 9,
    "stop_token_ids": [151645, 2],
    "chat_template_kwargs": {"enable_thinking": False, "system": "Basic arithmetic. Key: none"},
    "stop": ["<EOS_TOKEN>"],
    "second_pass": True,
    "author": "Ada",
    "guided_json": {"properties": {"signature": {"type": "boolean"}}},
}
SECRETS = [
    {"api_key": "Zq0-one"},
    {"gateway": {"accessToken": "Zq0-two"}},
    {"routes": [{"model": "m", "api-key": "Zq0-three"}]},
    {"api_keys": ["Zq0-four"]},
    {"auth": {"user": "Zq0-five"}},
    {"client_secret_value": "Zq0-six"},
    {"metadata": {"passphrase": "Zq0-seven"}},
    {"proxy": "https://me:Zq0-eight@127.0.0.1/v1"},
    {"hooks": ["http://127.0.0.1/hook?team=a&apiKey=Zq0-nine&n=1"]},
    {"note": "Bearer Zq0-ten-and-more"},
    {"user": "sk-Zq0-eleven-and-more"},
    {"forward": [{"name": "X-Api-Key", "value": "Zq0-twelve"}]},
    {"options": '{"api_key": "Zq0-thirteen"}'},
    {"tenant": "Zq0-from-the-environment"},
]
BODY = REAL | {name: value for each in SECRETS for name, value in each.items()}


@pytest.fixture(autouse=True)
def key_in_environment(isolated):
    os.environ["TEAM_TOKEN"] = "Zq0-from-the-environment"


def leaks(*folders):
    """The files that hold a secret. A log is unzipped."""
    found = []
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    assert files
    for file in files:
        contents = {"": file.read_bytes()}
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                contents = {name: archive.read(name) for name in archive.namelist()}
        found += [f"{file} {name}" for name, data in contents.items() if MARK.encode() in data]
    return found


@pytest.mark.parametrize("secret", SECRETS, ids=lambda secret: next(iter(secret)))
def test_settings_show_no_secret_and_keep_the_rest(secret):
    body = REAL | secret
    for shown in (
        settings_of(GenerateConfig(extra_body=body), {}),
        settings_of(GenerateConfig(), {"extra_body": body}),
        without_defaults({"extra_body": body}),  # As an earlier release stored a judge's
        Player(name="p", settings={"extra_body": body}).settings,  # and a player's.
    ):
        assert MARK not in str(shown)
        assert shown["extra_body"].items() >= REAL.items()


def test_a_secret_is_sent_and_is_in_no_log_export_or_page(server):
    server.reply = script()
    judge = get_model(JUDGE, config=GenerateConfig(extra_body=BODY))
    log = run(write_rows(1), judge=judge, extra_body=BODY, log_model_api=True)
    assert counts(log) == [1, 0, 0, 0]
    for request in server.requests:  # Inspect sends no `metadata`.
        assert all(request.params[name] == BODY[name] for name in BODY.keys() - {"metadata"})
    for format in ("table", "json", "csv", "md", "latex"):
        result = eyechart("report", "logs", "--format", format)
        assert (result.exit_code, MARK in result.output) == (0, False)
    assert eyechart("report", "logs", "--out", "site", "--with-questions").exit_code == 0
    assert leaks("logs", "site") == []


def test_a_suite_with_secrets_resumes_with_no_call(server):
    lab.write_data(2)
    lab.write_suite([lab.checkpoint(1, extra_body=BODY)], ["choice"], judge=None)
    server.reply = lab.scripted()
    lab.run(server)
    assert (len(server.requests), leaks("logs")) == (2, [])
    lab.run(server)
    assert not server.requests


def test_an_eval_set_knows_its_logs_without_their_secrets(server):
    server.reply = script()
    args = {"dataset": write_rows(1), "judge": "match"}
    for _ in range(2):
        done, _ = eval_set(
            "eyechart/perceptionbench", "logs", model=STUDENT, task_args=args, extra_body=BODY
        )
        assert (done, asked(server)) == (True, [0])
    assert leaks("logs") == []


def test_completing_takes_a_secret_from_the_variable_that_it_names(server, monkeypatch):
    server.reply = script({1: failure(400)})
    body = {"api_key": "Zq0-one", "tenant": "Zq0-from-the-environment"}
    log = run(write_rows(2), **BY_RULE, extra_body=body)
    monkeypatch.setattr("eyechart.redaction._seen", {})  # As in another process.
    server.requests.clear()
    server.reply = script()
    variable = log.plan.config.extra_body["api_key"].removeprefix("<redacted:").removesuffix(">")
    stopped = eyechart("complete", log.location)
    assert (stopped.exit_code, server.requests) == (1, [])
    assert variable in newest_log().error.message
    os.environ[variable] = "Zq0-one"
    assert eyechart("complete", log.location).exit_code == 0
    [request] = server.requests
    assert request.params.items() >= body.items()
    assert (counts(newest_log()), leaks("logs")) == ([2, 0, 0, 0], [])


def test_a_secret_in_a_models_argument_is_put_back(server):
    server.reply, logged = script(), {"tenant": "<redacted:TEAM_TOKEN>"}
    model = get_model(PROTOCOLS["anthropic"], extra_body=logged, memoize=False)
    run(write_rows(1), model, **BY_RULE)
    assert (server.requests[0].params["tenant"], leaks("logs")) == (os.environ["TEAM_TOKEN"], [])


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_key_that_a_server_echoes_is_in_no_log(server, capsys, protocol):
    key = f"Zq0{protocol}plainword"  # It has no telling shape, and is in no variable.
    error = {"message": f"{key} is over its limit", "code": 503}
    server.reply = script(
        {
            0: failure(401, f"Nobody has {key}"),
            1: failure(400, f"The request from {key} was blocked"),
            2: failure(500, f"Upstream refused {key}"),
            3: Reply(body={"error": error}),
        }
    )
    model = get_model(PROTOCOLS[protocol], api_key=key, memoize=False)
    log = run(write_rows(4), model, **BY_RULE, log_model_api=True)
    assert "Nobody has <redacted>" in log.model_dump_json()
    assert (leaks("logs"), MARK in "".join(capsys.readouterr())) == ([], False)


@pytest.mark.parametrize(
    "message",
    [
        "Incorrect API key provided: sk-Zq0abcdefgh. Find yours in the console.",
        "Invalid token: Zq0abcdefghijkl",
        "Client error for url 'http://127.0.0.1/v1?key=Zq0abc'",
        "{'headers': {'authorization': 'Bearer Zq0abcdefgh'}}",
    ],
)
def test_a_stored_message_loses_a_key_that_is_no_longer_known(message):
    assert MARK not in brief(message)


def test_a_message_with_no_key_is_left_alone():
    message = "Bearer authentication needs an API key: see max_tokens=4096 at http://127.0.0.1/?a=1"
    assert brief(message) == message
