"""A user's open questions: the closing line, and a judge for what the rule can't tell."""

from pathlib import Path

import pytest
from inspect_ai import eval, eval_retry, task_with

from eyechart.calls.completion import complete
from eyechart.datasets.benchmark import FINAL_ANSWER
from eyechart.tasks.visual_qa import visual_qa
from tests.commands import as_json
from tests.files import picture, uri, write_rows
from tests.running import JUDGE, STUDENT, asked, counts, failure, judged, metrics, run, script

ROWS = [
    {"question": "Q0: Which?", "options": ["red", "blue"], "answer": "A"},
    *({"question": f"Q{n}: How many cups are there?", "answer": "4"} for n in (1, 2, 3)),
]
REPLIES = {0: "A", 1: "ANSWER: 4", 2: "ANSWER: 5", 3: "There are 4 or 5 cups."}
RIGHT = {3: "[reason]\nIt will do.\n[judge]\nTrue"}


@pytest.fixture(autouse=True)
def sheet(server):
    server.reply = script(REPLIES, RIGHT)
    write_rows([row | {"image": uri(picture())} for row in ROWS], "sheet.jsonl")


def run_sheet(grader=None, **args):
    return run("sheet.jsonl", judge=grader, args=args, task="eyechart/visual_qa")


def last_lines(server):
    return sorted(request.text.strip().splitlines()[-1] for request in server.requests)


def test_only_open_questions_end_with_the_line_and_an_unread_reply_is_no_answer(server):
    assert counts(run_sheet()) == [2, 1, 1, 0]
    assert last_lines(server)[1:] == [FINAL_ANSWER] * 3
    assert last_lines(server)[0].startswith("Answer with the option's letter")


@pytest.mark.parametrize("args", [{"as_written": True}, {"prompt_file": "prompt.txt"}])
def test_a_question_can_be_sent_as_written(server, args):
    Path("prompt.txt").write_text("Look.\n{question}\n")
    run_sheet(**args)
    assert last_lines(server)[1:] == [row["question"] for row in ROWS[1:]]


def test_a_named_judge_marks_only_what_the_rule_cannot_tell_and_completes_so(server):
    server.reply = script(REPLIES | {1: failure(503)}, RIGHT)
    log = run_sheet(JUDGE)
    assert (counts(log), judged(server), metrics(log)["judged"]) == ([2, 1, 0, 1], [3], 1)
    server.requests.clear()
    server.reply = script(REPLIES, RIGHT)
    assert (counts(complete(log.location)), asked(server), judged(server)) == (
        [3, 1, 0, 0],
        [1],
        [],
    )


def test_judge_match_keeps_a_named_judge_out(server):
    assert (counts(run_sheet(JUDGE, judge="match")), len(server.requests)) == ([2, 1, 1, 0], 4)


def test_a_task_built_before_its_judge_is_named_uses_it_and_ranks_with_the_others(server):
    built, roles = visual_qa("sheet.jsonl"), {"grader": JUDGE}
    [log] = eval(built, STUDENT, model_roles=roles, metadata={"name": "by eval"})
    assert (counts(log), judged(server)) == ([3, 1, 0, 0], [3])
    eval(built, STUDENT, metadata={"name": "no judge"})
    eval(task_with(built, model_roles=roles), STUDENT, metadata={"name": "by the task"})
    run_sheet(JUDGE)
    rows = as_json("report", "logs")["visual_qa"]
    assert {row["name"]: (row["correct"], row["basis"].get("judge")) for row in rows} == {
        "no judge": (2, None),
        **dict.fromkeys(("by eval", "by the task", STUDENT), (3, JUDGE)),
    }
    assert len({row["ranking"] for row in rows}) == 2


def test_inspects_own_retry_does_not_mix_two_versions_of_a_sheet(server):
    log = run_sheet()
    log.status = "error"
    write_rows([row | {"image": uri(picture(seed=1))} for row in ROWS], "sheet.jsonl")
    server.requests.clear()
    [retried] = eval_retry(log)
    assert (server.requests, "other data" in retried.error.message) == ([], True)
