"""What is sent and how it is counted, through the real SDKs."""

import json
from statistics import fmean

import pytest

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from eyechart.tasks.vstar_bench import vstar_bench
from tests.catalog.test_outside import figures
from tests.files import ROOT, opened, outside, picture
from tests.running import (
    PROTOCOLS,
    STUDENT,
    asked,
    command,
    counts,
    failure,
    metrics,
    newest_log,
    number,
    score,
)
from tests.vstar import letter_of, question, questions, run_vstar, text, write_folders, write_jsonl
from tests.wire_replies import Reply

INSTRUCTION = (
    "Answer the following multiple choice question. The last line of your response should be of "
    "the following format: 'ANSWER: [LETTER]' (without quotes) where [LETTER] is one of A, B, C, D."
    " Think step by step before answering."
)


def third_party_rows(name):
    return list(map(json.loads, outside(name).read_text(encoding="utf-8").splitlines()))


def knows(request):
    q = question(number(request))
    return f"ANSWER: {letter_of(q['options']['ABCD'.index(q['label'])], request)}"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_request_is_the_text_then_the_original_image(server, protocol):
    server.reply = knows
    q = question(1, text="Q1: {letters}? \n(A) red\n(B) dark red  \nSay which.")
    log = run_vstar(write_jsonl([q]), PROTOCOLS[protocol])
    [request] = [r for r in server.requests if r.images]
    words, image = request.parts
    assert (request.protocol, request.system) == (protocol, "")
    assert words.text == f"{INSTRUCTION}\n\n{q['text']}"
    assert (image.mime, image.data) == ("image/jpeg", q["image"])
    assert image.detail == ("high" if protocol in ("chat", "responses") else None)
    assert not request.params.get("tools")
    assert (counts(log), metrics(log)["fitted"]) == ([1, 0, 0, 0], 0)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_real_rows_are_sent_as_the_protocol_says(server, protocol):
    rows = third_party_rows("vstar_test_questions_124.jsonl")
    sizes = [len(INSTRUCTION) + 2 + len(row["text"]) for row in rows]
    assert (len(sizes), min(sizes), max(sizes)) == (124, 332, 402)
    rows = rows if protocol == "chat" else rows[::12]
    server.reply = lambda _: "A"
    data = write_jsonl([question(int(row["question_id"]), **row) for row in rows])
    log = run_vstar(data, PROTOCOLS[protocol])
    sent = [request.parts for request in server.requests if request.images]
    assert {tuple(part.kind for part in parts) for parts in sent} == {("text", "image")}
    texts = sorted(parts[0].text for parts in sent)
    assert texts == sorted(f"{INSTRUCTION}\n\n{row['text']}" for row in rows)
    assert metrics(log)["correct"] == sum(row["label"] == "A" for row in rows)


def test_seals_choices_give_the_papers_score_and_always_a_gives_chance():
    rows = third_party_rows("vstar_original_191.jsonl")
    ours = [
        question(n, stem=row["question"], options=row["options"], label="A")
        | {"category": row["category"], "name": row["image"].split("/")[1].split(".")[0]}
        for n, row in enumerate(rows)
    ]
    chosen = {
        q["image"]: row["options"][row["seal_option_chosen"]].strip()
        for q, row in zip(ours, rows, strict=True)
    }
    task, replies = vstar_bench(write_folders(ours)), {}
    for id, q in task.questions.questions.items():
        letter = q.options.letters[q.options.options.index(chosen[q.pictures.load()[0]])]
        replies[id] = f"ANSWER: {letter}"
    found = figures(task, replies)
    assert [found[name] for name in ("correct", "wrong", "no_answer", "missing")] == [144, 47, 0, 0]
    assert fmean(sample.target == "A" for sample in task.dataset) == pytest.approx(0.36, abs=0.07)


def test_each_question_ends_one_way_and_counts_in_its_category(server):
    replies = {
        0: "<think>ANSWER: B</think>It looks red.\n**Answer: (a)**",
        1: "ANSWER: B",
        2: "dark red",
        3: "ANSWER: C",
        4: Reply("ANSWER: C", finish="content_filter"),
        5: failure(400),
        6: Reply("Let me look at", finish="length"),
    }
    server.reply = lambda request: replies[number(request)]
    log = run_vstar(write_jsonl(questions(7)))
    found = metrics(log)
    assert (counts(log), found["cut_off"], found["incomplete"]) == ([2, 1, 3, 1], 1, 1)
    assert (found["direct_attributes"], found["relative_position"]) == (0.5, 0)
    assert found["accuracy"] == pytest.approx(2 / 7)
    assert "zooms" not in found
    assert [score(log, n).answer for n in range(7)] == ["A", "B", "B", "", "", "", ""]
    assert [score(log, n).value for n in range(7)] == [1, 0, 1, 0, 0, 0, 0]
    assert 'by the rule "option text"' in score(log, 2).explanation
    assert {"category": "relative_position", "question_id": "1"}.items() <= (
        log.samples[1].metadata.items()
    )


@pytest.mark.parametrize(
    ("args", "sent", "label"),
    [
        ({"image_first": True}, [(24, 16), "text"], "image_first"),
        ({"blind": True}, ["text"], "blind"),
        ({"max_side": 12}, ["text", (12, 8)], "max_side=12"),
    ],
)
def test_an_option_changes_the_request_and_labels_the_run(server, args, sent, label):
    server.reply = lambda _: "A"
    log = run_vstar(write_jsonl(questions(1)), **args)
    [request] = server.requests
    assert [opened(part.data).size if part.data else "text" for part in request.parts] == sent
    assert request.text == f"{INSTRUCTION}\n\n{text(question(0))}"
    assert label in log.eval.tags
    assert args.items() <= log.eval.task_args.items()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"zoom": True, "blind": True}, "needs the image"),
        ({"max_zooms": 2}, "needs -T zoom"),
        ({"zoom": True, "max_zooms": 20}, "from 1 to 19"),
        ({"circular": "ture"}, "true or false"),
        ({"categories": "colour"}, "It has direct_attributes"),
    ],
)
def test_a_bad_argument_stops_the_run_before_any_call(server, args, message):
    with pytest.raises(EyechartError, match=message):
        run_vstar(write_jsonl(questions(1)), **args)
    assert server.requests == []


def test_circular_counts_a_question_only_if_every_rotation_is_right(server):
    server.reply = lambda request: knows(request) if number(request) < 2 else "ANSWER: B"
    log = run_vstar(write_jsonl(questions(4)), circular=True)
    assert asked(server) == [0] * 4 + [1] * 2 + [2] * 4 + [3] * 2
    assert len({request.text for request in server.requests}) == 12
    assert all(len(request.parts) == 2 for request in server.requests)
    assert [score(log, n).value for n in range(4)] == [1, 1, 0, 0]
    assert score(log, 0).metadata["letters"] == ["A", "D", "C", "B"]
    assert "circular" in log.eval.tags


def test_completing_a_circular_run_asks_only_the_missing_rotations(server):
    server.reply = lambda r: failure(500) if "(A) green" in r.text else "Hm. " * 99 + knows(r)
    first = run_vstar(write_jsonl(questions(2)), circular=True)
    assert counts(first) == [1, 0, 0, 1]
    server.requests.clear()
    server.reply = knows
    assert counts(complete(first.location)) == [2, 0, 0, 0]
    assert [letter_of("red", request) for request in server.requests] == ["C", "B"]


def test_the_task_file_runs_and_its_log_rescores_with_no_call(server):
    server.reply = lambda request: "Looking closely. " * 99 + f"\n{knows(request)}"
    write_folders(questions(3))
    task = (ROOT / "tasks/vstar_bench.py", "-T", "dataset=copy", "-T", "circular=true")
    command("inspect", "eval", *task, "--model", STUDENT)
    first = newest_log()
    server.requests.clear()
    code, output = command(
        "inspect", "score", first.location, "--overwrite", "--action", "overwrite"
    )
    assert (code, server.requests) == (0, []), output
    assert counts(newest_log()) == counts(first) == [3, 0, 0, 0]


def test_an_image_that_the_provider_would_refuse_is_fitted_and_counted(server, capsys):
    server.reply = knows
    wide = question(0, image=picture("png", (8100, 81)))
    log = run_vstar(write_jsonl([wide, question(1)]), PROTOCOLS["anthropic"])
    sent = {number(request): request.images[0].data for request in server.requests}
    assert (opened(sent[0]).size, sent[1]) == ((8000, 80), question(1)["image"])
    assert log.samples[0].metadata["fitted"] == [
        "image 1: 8100×81 PNG sent as 8000×80 PNG: it had too many pixels"
    ]
    assert "8000×80" in score(log, 0).explanation
    assert (metrics(log)["fitted"], "fitted" in log.samples[1].metadata) == (1, False)
    assert "in 1 of 2 questions, an image was changed" in capsys.readouterr().err
