"""An ordinary sheet or setting is sent as it is, and a stored run goes on as it began."""

import zipfile
from pathlib import Path

import pytest
from inspect_ai.event import ModelEvent
from inspect_ai.log import write_eval_log

from eyechart.calls.completion import complete
from eyechart.redaction import for_log
from tests.files import write_rows
from tests.own_questions.sheets import ask, digests, read, refusal, row, samples, write
from tests.running import counts, failure, is_judge, newest_log, number, run, score, script


@pytest.mark.parametrize(
    "fields",
    [
        {"source_url": "https://example.org/File:Cat.jpg", "coco_url": "http://example.org/1.jpg"},
        {"photo_credit": "https://example.org/bo", "topic": "https://example.org/cats"},
        {"notes": "blurred, dark, cropped", "explanation": "It is B; the rest are wrong."},
        {"tags": ["ocr", "signs"], "skills": "ocr | counting", "doc_id": "page_3.png"},
        {"multiple_choice": True, "x1": 1, "x2": 2, "annotator1": "Bo", "annotator2": "Al"},
    ],
    ids=",".join,
)
def test_a_remark_is_no_part_of_a_question(fields):
    assert digests(write([row(answer="B", **fields)])) == digests(write([row(answer="B")]))


@pytest.mark.parametrize(
    "fields",
    [
        {"caption_0": "A cat", "caption_1": "A dog"},
        {"captions": ["A cat", "A dog"]},
        {"option description": "A cat | A dog"},
        {"source": "b.png"},
        {"image": "https://example.org/1.png", "source": "https://example.org/2.png"},
    ],
    ids=",".join,
)
def test_what_only_sounds_like_a_remark_stops_the_run(fields):
    assert "would not be sent" in refusal(write([row(answer="B", **fields)]))


@pytest.mark.parametrize("text", ["Quelle est la couleur du café ?", "¿Qué año?", "Che colore è?"])
def test_a_western_sheet_with_few_accents_is_not_read_as_another_script(text):
    sheet = Path(write([row(question=text)], "q.csv"))
    sheet.write_bytes(sheet.read_text("utf-8").encode("cp1252"))
    assert samples("q.csv")[0].metadata["question"] == text


def test_a_formula_with_no_value_is_refused_only_where_it_would_be_sent():
    assert read(write([row(length="=LEN(B2)")], "q.xlsx")) == [([], "red")]
    message = refusal(write([row(A="red", B="blue", C="=UPPER(C2)")], "q.xlsx"))
    assert message.startswith('q.xlsx, row 2: the field "c" is a formula that was saved with no')


def test_a_models_own_token_is_no_secret():
    assert for_log({"think_token": "<think>"}) == {"think_token": "<think>"}


def test_a_judge_that_is_over_its_context_is_not_told_to_shrink_images(server):
    too_long = failure(400, "request (1136 tokens) exceeds the available context size")
    server.reply = lambda r: too_long if is_judge(r) and number(r) == 0 else script()(r)
    said = score(run(write_rows(1)), 0).explanation
    assert "fail again" in said
    assert "Choose a judge with a larger one" in said
    assert "max_side" not in said


def holding(text, log):
    with zipfile.ZipFile(log.location.removeprefix("file://")) as archive:
        return [name for name in archive.namelist() if text.encode() in archive.read(name)]


def test_a_secret_among_a_models_arguments_is_sent_and_not_logged(server):
    server.reply = lambda request: "red"
    body = {"extra_body": {"api_key": "Zq0-one"}}
    log = ask(write([row()]), model="anthropic/claude-sonnet-4-5", model_args=body)
    assert (server.requests[0].params["api_key"], holding("Zq0", log)) == ("Zq0-one", [])


def test_an_earlier_run_is_completed_as_it_began_and_without_its_secrets(server, warnings):
    server.reply = script({1: failure(400)})
    log = run(write_rows(2), judge=None, args={"judge": "match"}, top_k=5, log_model_api=True)
    del log.eval.metadata["eyechart"]["sends_top_k"]
    [call] = [event for event in log.samples[0].events if isinstance(event, ModelEvent)]
    call.config.extra_body = call.call.request["extra_body"] = {"api_key": "Zq0" * 50}
    write_eval_log(log)
    assert holding("Zq0", log)

    server.requests.clear()
    server.reply = script()
    done = complete(log.location)
    [request] = server.requests
    assert (counts(newest_log()), "top_k" in request.params) == ([2, 0, 0, 0], False)
    assert done.eval.metadata["eyechart"]["sends_top_k"] is False
    assert any("never sent top_k" in each for each in warnings)
    assert holding("Zq0", done) == []
