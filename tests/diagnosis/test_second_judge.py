import os
import threading
from pathlib import Path

import pytest
from filelock import FileLock

from eyechart.results.report import read_report
from tests.diagnosis.auditing import audited, invoke, refusal
from tests.files import write_rows
from tests.running import failure, judged, number, run, script, start
from tests.vstar import questions, run_vstar, write_jsonl

SECOND = ("--model", "openai-api/wire/second", "--max-retries", 0)


def test_a_second_judge_gets_the_same_requests_and_none_twice(server):
    long = "<think>hm</think>" + "Let me see. " * 300 + "[red]\x1b[2J It is 2."
    server.reply = script({0: "", 1: "It is 7.", 2: long, 7: failure(400)})
    log = run(write_rows(8)).location
    first = {r.text for r in server.requests if r.model == "judge" and number(r)}

    server.requests.clear()
    server.reply = script(verdicts={2: "[reason]\n\x1b[1mNo.\n[judge]\nFalse"})
    small = audited(log, "--size", 2, *SECOND)
    assert (small["questions"], small["eligible"], small["compared"]) == (8, 6, 2)
    found = audited(log, *SECOND)
    assert judged(server) == [1, 2, 3, 4, 5, 6]
    assert {(r.model, r.params["temperature"]) for r in server.requests} == {("second", 0.3)}
    assert {r.text for r in server.requests} == first
    assert (found["agreement"], found["kappa"]) == pytest.approx((5 / 6, 4 / 7))
    assert [(d["id"], d["first"], d["second"]) for d in found["disagreements"]] == [
        (2, True, False)
    ]

    server.requests.clear()
    del os.environ["WIRE_API_KEY"]
    text = invoke("logs", *SECOND).stdout
    assert ("83.3%" in text, "[red][2J It is 2." in text, "\x1b" in text) == (True, True, False)
    assert server.requests == []
    assert [r.name for board in read_report(["logs"]).boards for r in board.runs] == [found["name"]]
    assert "WIRE_API_KEY" in refusal(log, "--judge", "openai-api/wire/third")
    with FileLock("logs/audits/.lock"):
        assert "another audit" in refusal(log, *SECOND)


def test_failed_verdicts_are_reported_and_asked_for_again(server):
    server.reply = script()
    log = run(write_rows(8), judge=None, args={"judge": "match"}).location
    server.requests.clear()
    server.reply = lambda request: failure(401, "bad key")
    result = invoke(log, *SECOND, "--max-connections", 2)
    assert (result.exit_code, "bad key" in result.stdout) == (1, True)
    assert len(server.requests) <= 2

    server.reply = script(verdicts={3: failure(400, "too long"), 4: "Hm."})
    found = audited(log, *SECOND, code=1)
    causes = {item["id"]: item["cause"] for item in found["lacking"]}
    assert (found["compared"], len(causes), found["complete"]) == (6, 2, False)
    assert ("too long" in causes[3], "no readable verdict" in causes[4]) == (True, True)

    server.requests.clear()
    server.reply = script()
    result = invoke(log, *SECOND)
    assert (result.exit_code, judged(server)) == (0, [3, 4])
    assert "kappa: undefined" in result.stdout


def test_a_killed_audit_keeps_its_verdicts(server):
    server.reply = honest = script()
    log = run(write_rows(3), judge=None, args={"judge": "match"}).location
    server.requests.clear()
    third, killed = threading.Event(), threading.Event()

    def stall(request):
        if len(server.requests) == 3:
            third.set()
            killed.wait(120)
        return honest(request)

    server.reply = stall
    with start("eyechart", "audit", log, *SECOND, "--max-connections", 1) as process:
        assert third.wait(120)
        process.kill()
    killed.set()
    unanswered = number(server.requests[-1])
    server.requests.clear()
    server.reply = honest
    assert (audited(log, *SECOND)["compared"], judged(server)) == (3, [unanswered])


def test_the_runs_own_prompt_is_used_and_checked(server):
    prompt = Path("prompt.txt")
    prompt.write_text("Mine: {problem} {assistant_answer} {reference_answer} [judge]")
    server.reply = script()
    log = run(write_rows(2), args={"judge_prompt": str(prompt)}, epochs=2).location
    server.requests.clear()
    assert audited(log, *SECOND)["warnings"] == []
    assert [r.text[:5] for r in server.requests] == ["Mine:"] * 2
    prompt.write_text("Edited: {problem} {assistant_answer} {reference_answer} [judge]")
    assert "--judge-prompt" in refusal(log, *SECOND)
    assert "different prompts" in audited(log, *SECOND, "--judge-prompt", prompt)["warnings"][0]
    assert len(server.requests) == 4


def test_letters_read_by_rule_can_be_audited(server):
    server.reply = lambda request: "ANSWER: A"
    log = run_vstar(write_jsonl(questions(3))).location
    server.reply = lambda request: "[judge]\nTrue"
    found = audited(log, *SECOND)
    assert (found["first_judge"], found["both_right"]) == ("letter match", 2)
    assert found["disagreements"][0]["reference"] == "B"
