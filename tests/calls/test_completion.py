import os
import signal
import threading
from pathlib import Path

import pytest
from inspect_ai import score as rescore
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import GenerateConfig, get_model

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from eyechart.scorers.marking import perception_judge, rule_match
from tests.commands import eyechart, refused
from tests.files import picture, row, uri, write_rows
from tests.running import (
    JUDGE,
    asked,
    command,
    counts,
    failure,
    inspect_eval,
    is_judge,
    judged,
    newest_log,
    number,
    run,
    score,
    script,
    start,
)
from tests.scorers.test_own_scorer import run_task, write_task
from tests.wire_server import serve

LONG = "It is 3. " + "Truly. " * 200  # Long enough for the log to store it as an attachment.
WITH_JUDGE = ("--model-role", f"grader={JUDGE}", "--max-retries", "0")


def recover(server, **faults):
    server.reply = script(**faults)
    server.requests.clear()


def test_only_the_missing_calls_are_made(server, capsys):
    server.reply = script({0: "Wrong.", 1: "", 2: failure(500), 3: LONG}, {3: failure(500), 4: "?"})
    first = run(write_rows(6))
    assert f"eyechart complete logs/{Path(first.location).name}" in capsys.readouterr().err
    before = Path(first.location).read_bytes()
    recover(server)
    log = complete(first.location)
    assert (asked(server), judged(server), len(server.requests)) == ([2], [2, 3, 4], 4)
    assert any(LONG.strip() in request.text for request in server.requests)
    assert {r.params["temperature"] for r in server.requests if is_judge(r)} == {0.3}
    assert counts(log) == [4, 1, 1, 0]
    assert Path(first.location).read_bytes() == before
    assert "incomplete" not in capsys.readouterr().err


def test_completing_again_from_any_log_repeats_nothing(server):
    server.reply = script({0: failure(400)}, {1: failure(400)})
    first = run(write_rows(3))
    recover(server, verdicts={0: failure(400), 1: failure(400)})
    assert counts(complete(first.location)) == [1, 0, 0, 2]
    recover(server)
    last = complete(first.location)
    assert (counts(last), asked(server), judged(server)) == ([3, 0, 0, 0], [], [0, 1])
    recover(server)
    assert Path(complete(first.location).location).name == Path(last.location).name
    assert server.requests == []


def test_a_completing_log_stands_without_the_first(server):
    server.reply = script(verdicts={1: failure(400)})
    first = run(write_rows(2))
    second = complete(first.location)
    os.remove(first.location)
    recover(server)
    assert (counts(complete(second.location)), asked(server)) == ([2, 0, 0, 0], [])


def test_a_judge_whose_endpoint_has_moved_is_followed(server):
    server.reply = script(verdicts={1: failure(400)})
    first = run(write_rows(2))
    with serve(script()) as moved:
        os.environ.update(moved.env)
        assert (counts(complete(first.location)), judged(moved)) == ([2, 0, 0, 0], [1])


def test_limits_and_epochs_are_kept(server):
    server.reply = script(verdicts={2: failure(400)})
    first = run(write_rows(9), limit=(1, 4), epochs=2)
    recover(server)
    assert (counts(complete(first.location)), asked(server), judged(server)) == (
        [6, 0, 0, 0],
        [],
        [2, 2],
    )


def test_a_run_that_was_stopped_or_not_scored_is_completed(server):
    data = write_rows(8)
    server.reply = script(dict.fromkeys(range(8), failure(401)))
    stopped = run(data, max_connections=2)
    recover(server)
    assert counts(complete(stopped.location)) == [8, 0, 0, 0]
    unscored = run(data, score=False)
    recover(server)
    assert (counts(complete(unscored.location)), asked(server)) == ([8, 0, 0, 0], [])


def test_rows_that_always_fail_do_not_block_the_others(server):
    always = dict.fromkeys(range(1, 8), failure(400))
    server.reply = script(always | {8: failure(500)})
    first = run(write_rows(9), max_connections=1)
    recover(server, answers=always)
    assert counts(complete(first.location)) == [2, 0, 0, 7]


def test_what_keeps_failing_is_listed_until_the_image_is_replaced(server):
    server.reply = script()
    first = run(write_rows([row(0), row(1, image=uri(picture()[:200]))]))
    code, output = command("eyechart", "complete", first.location)
    assert code == 1
    assert "id 1: image 1 is corrupt" in output
    write_rows(2)
    recover(server)
    log = complete(first.location)
    assert (counts(log), asked(server)) == ([2, 0, 0, 0], [1])
    assert log.eval.metadata["eyechart"]["data"] != first.eval.metadata["eyechart"]["data"]


@pytest.mark.parametrize(
    ("rows", "prompt", "message"),
    [
        ([row(0, answer="5"), row(1)], "", "question 0 of .* has changed"),
        (3, "", "gained or lost questions"),
        (2, "Be kind.", "the judge's prompt has changed"),
    ],
)
def test_results_from_changed_input_are_never_mixed(server, rows, prompt, message):
    template = "{problem} {assistant_answer} {reference_answer} [judge]"
    Path("p.txt").write_text(template)
    server.reply = script({1: failure(400)})
    first = run(write_rows(2), args={"judge_prompt": "p.txt"})
    write_rows(rows)
    Path("p.txt").write_text(template + prompt)
    recover(server)
    with pytest.raises(EyechartError, match=message):
        complete(first.location)
    assert server.requests == []


def test_verdicts_of_two_judges_are_never_mixed(server):
    server.reply = script({1: failure(400)})
    first = run(write_rows(2))
    other = ("--model-role", "grader=openai-api/wire/other")
    command("inspect", "score", first.location, *other, "--action", "overwrite", "--overwrite")
    with pytest.raises(EyechartError, match="rescored"):
        complete(first.location)


def test_a_file_run_is_completed_from_another_folder(server):
    write_rows(2, "launch/data.jsonl")
    write_rows([row(0, answer="decoy")], "data.jsonl")
    server.reply = script(verdicts={1: failure(400)})
    command(*inspect_eval("data.jsonl", *WITH_JUDGE), cwd="launch")
    recover(server)
    [log] = Path("launch/logs").glob("*.eval")
    code, output = command("eyechart", "complete", log)
    assert (code, asked(server), judged(server)) == (0, [], [1]), output
    assert counts(newest_log("launch/logs")) == [2, 0, 0, 0]


def test_an_interrupted_run_says_how_to_go_on_and_repeats_no_answer(server):
    held, release, honest = threading.Semaphore(0), threading.Event(), script()

    def hold_two_verdicts(request):
        if is_judge(request) and number(request) in (3, 4):
            held.release()
            release.wait(120)
        return honest(request)

    server.reply = hold_two_verdicts
    with start(*inspect_eval(write_rows(8), *WITH_JUDGE, "--max-connections", "2")) as process:
        try:
            assert held.acquire(timeout=120)
            assert held.acquire(timeout=120)
            [log] = Path("logs").glob("*.eval")
            with pytest.raises(EyechartError, match="still going"):
                complete(str(log))
            process.send_signal(signal.SIGINT)
            output = process.communicate(timeout=120)[0]
        finally:
            process.kill()
            release.set()
    assert "eyechart complete" in output
    recover(server)
    complete(str(log))
    assert (asked(server), judged(server)) == ([5, 6, 7], [3, 4, 5, 6, 7])
    assert counts(newest_log()) == [8, 0, 0, 0]
    assert score(newest_log(), 3).answer == "It is 3."


def test_a_file_that_is_no_log_is_bad_input():
    Path("notes.eval").write_text("hello")
    for name in ("notes.eval", "absent.eval"):
        with pytest.raises(EyechartError, match=f"{name}: can't be read as an Inspect log"):
            complete(name)


def test_an_unset_key_is_named_without_a_traceback(server):
    server.reply = script({1: failure(400)})
    first = run(write_rows(2))
    code, output = command("eyechart", "complete", first.location, env={"WIRE_API_KEY": ""})
    assert (code, "WIRE_API_KEY" in output, "Traceback" in output) == (2, True, False)
    assert counts(read_eval_log(first.location)) == [1, 0, 0, 1]


def test_another_judge_marks_every_answer_and_none_is_asked_again(server):
    server.reply = script({3: failure(500)}, {1: "?"})
    first = run(write_rows(4))
    recover(server, verdicts={2: failure(400)})
    other = "grader={model: openai-api/wire/other, max_tokens: 99}"
    assert eyechart("complete", first.location, "--model-role", other).exit_code == 1
    assert (asked(server), judged(server)) == ([3], [0, 1, 2, 3])
    recover(server)
    log = complete(first.location)  # The newest judge is now the run's.
    assert (counts(log), asked(server), judged(server)) == ([4, 0, 0, 0], [], [2])
    assert (server.requests[0].model, server.requests[0].params["max_tokens"]) == ("other", 99)
    assert {score(newest_log(), n).metadata["judge"] for n in range(4)} == {"openai-api/wire/other"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--model-role", f"judge={JUDGE}"), "Its role is grader"),
        (("--model-role", "grader=nobody/x"), "--model-role grader: "),
        (("-T", "blind=true"), "files can change (dataset, judge_prompt)"),
        (("-T", "dataset"), "expected NAME=VALUE"),
        (("-T", "dataset=other.jsonl", "--model-role", f"grader={JUDGE}2"), "question 0 of"),
    ],
)
def test_completing_refuses_a_change_that_would_mix_or_waste(server, flags, message):
    server.reply = script({1: failure(400)})
    first = run(write_rows(2))
    write_rows([row(0, answer="5"), row(1)], "other.jsonl")
    recover(server)
    assert message in refused("complete", first.location, *flags)
    assert server.requests == []


def test_a_dataset_that_has_moved_can_be_named_once(server):
    server.reply = script({1: failure(400), 2: failure(400)})
    first = run(write_rows(3))
    os.renames("data.jsonl", "elsewhere/renamed.jsonl")
    assert "If it has moved, add -T dataset=PATH" in refused("complete", first.location)
    recover(server, answers={2: failure(400)})
    eyechart("complete", first.location, "-T", "dataset=elsewhere/renamed.jsonl")
    assert asked(server) == [1, 2]
    recover(server)
    assert (counts(complete(first.location)), asked(server)) == ([3, 0, 0, 0], [2])


def test_only_a_file_that_is_gone_is_said_to_have_moved(server):
    Path("data.jsonl.txt").write_text("{problem} {assistant_answer} {reference_answer} [judge]")
    server.reply = script({1: failure(400)})
    first = run(write_rows(2), args={"judge_prompt": "data.jsonl.txt"})
    os.remove("data.jsonl.txt")
    assert "If it has moved, add -T judge_prompt=PATH" in refused("complete", first.location)
    Path("data.jsonl.txt").write_text("It lacks its placeholders.")
    assert "moved" not in refused("complete", first.location)


def test_appended_scores_do_not_hinder_completing(server):
    server.reply = script({1: failure(400)})
    first = run(write_rows(3))
    write_eval_log(rescore(first, rule_match(), action="append"), first.location)
    recover(server)
    log = complete(first.location)
    assert (counts(log), asked(server), judged(server)) == ([3, 0, 0, 0], [1], [1])
    assert {name for sample in newest_log().samples for name in sample.scores} == {
        "perception_judge"
    }


def test_verdicts_at_two_temperatures_are_never_mixed(server):
    server.reply = script({1: failure(400)})
    first = run(write_rows(2))
    hot = {"grader": get_model(JUDGE, config=GenerateConfig(temperature=1))}
    again = rescore(first, perception_judge(), action="overwrite", model_roles=hot)
    write_eval_log(again, first.location)
    with pytest.raises(EyechartError, match="rescored"):
        complete(first.location)


def test_a_finished_run_is_marked_again_only_if_its_own_scorer_has_changed(server, capsys):
    server.reply = script()
    write_task()
    first = run_task()
    recover(server)
    assert Path(complete(first.location).location).name == Path(first.location).name
    write_task(("near())", "near(0.25))"))
    again = complete(first.location)
    assert (score(first, 0).value, score(again, 0).value) == (0.5, 0.75)
    assert Path(complete(first.location).location).name == Path(again.location).name
    os.remove(first.eval.task_file)
    assert Path(complete(again.location).location).name == Path(again.location).name
    assert "can't tell whether the run's scorer has changed" in capsys.readouterr().err
    assert server.requests == []


@pytest.mark.parametrize(("logged", "expected"), [(0, 0.5), (1, 1)])
def test_marks_by_a_scorer_with_no_hash_stand_unless_all_are_zero(server, logged, expected):
    """As a release logged them that made 0 of a mapping."""
    server.reply = script()
    write_task()
    first = run_task()
    first.eval.metadata["eyechart"]["rule"] = "near"
    for sample in first.samples:
        score(first, sample.id).value = logged
        del score(first, sample.id).metadata["verdict_id"]
    write_eval_log(first, first.location)
    recover(server)
    log = read_eval_log(complete(first.location).location)
    assert (score(log, 0).value, server.requests) == (expected, [])
