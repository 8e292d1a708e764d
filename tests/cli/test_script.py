import json
import os
from pathlib import Path

import pytest
from inspect_ai.log import write_eval_log

from eyechart.cli.complete import Settings, read_settings
from eyechart.errors import EyechartError
from tests.commands import eyechart
from tests.files import ROOT, row, write_rows
from tests.running import asked, command, failure, is_judge, judged, newest_log, score, script

REQUIRED = "OPENAI_API_KEY=k\nOPENAI_BASE_URL=http://127.0.0.1:9/v1\nMODEL=m\n"
PROMPT = "THEIRS {problem} {assistant_answer} {reference_answer} [judge]"


@pytest.fixture
def invoke(server):
    def invoke(**variables):
        server.requests.clear()
        os.environ.update({"MODEL": "org/m", "MAX_RETRIES": "0"} | variables)
        return eyechart("perceptionbench")

    write_rows(4, "PerceptionBench.jsonl")
    server.reply = script()
    return invoke


def results():
    lines = Path("results/PerceptionBench_org_m.jsonl").read_text(encoding="utf-8").splitlines()
    scores = Path("results/PerceptionBench_org_m_scores.json").read_text()
    return [json.loads(line) for line in lines], json.loads(scores)


def test_all_the_variables_come_from_dotenv_and_both_files_are_written(server):
    write_rows([row(2), row(1), row(0)], "mine.jsonl")
    server.reply = script({1: "不知道"})
    Path(".env").write_text(
        f"OPENAI_API_KEY=sk-not-for-logs\nOPENAI_BASE_URL={server.url}/v1\nMODEL=org/m\n"
        "JUDGE_MODEL=org/j\nDATASET=mine.jsonl\nCONCURRENCY=1\nMAX_TOKENS=99\nMAX_RETRIES=-1\n"
        "PRED_TEMPERATURE=0\nTOP_P=0.9\nTOP_K=20\n"
    )
    del os.environ["OPENAI_API_KEY"], os.environ["OPENAI_BASE_URL"]
    code, output = command("eyechart", "perceptionbench")
    assert code == 0, output
    student = {"max_tokens": 99, "temperature": 0, "top_p": 0.9, "top_k": 20}
    for request in server.requests:
        expected = ("org/j", {"temperature": 0.3}) if is_judge(request) else ("org/m", student)
        assert (request.protocol, request.model, request.params) == ("chat", *expected)
    rows, scores = results()
    assert [each["index"] for each in rows] == [2, 1, 0]
    assert rows[1] == {
        "index": 1,
        "error_category": "ocr_error",
        "source_bmk": "NA",
        "prediction": "不知道",
        "judge_result": 0,
        "judge_reason": "Compared for 1.",
    }
    per_category = {"visual_counting_error": 1, "ocr_error": 0}
    assert scores == {"overall": pytest.approx(2 / 3), "per_category": per_category}
    assert "Its prompt: eyechart's own" in output
    assert (
        "sk-not-for-logs"
        not in output + command("inspect", "log", "dump", *Path("logs").glob("*.eval"))[1]
    )


def test_run_again_it_resumes_and_then_calls_nothing(server, invoke):
    server.reply = script({0: failure(500)}, {1: failure(500)})
    assert invoke().exit_code == 1
    assert asked(server) == [0, 1, 2, 3]  # MAX_RETRIES=0 means one try.
    rows, scores = results()
    assert (len(rows), scores["overall"], scores["incomplete"][:9]) == (4, 0.5, "2 missing")
    assert {r.params["max_tokens"] for r in server.requests if not is_judge(r)} == {65536}
    server.reply = script()
    assert (invoke(CONCURRENCY="2").exit_code, asked(server), judged(server)) == (0, [0], [0, 1])
    assert (invoke().exit_code, server.requests) == (0, [])
    assert results()[1].keys() == {"overall", "per_category"}
    assert results()[1]["overall"] == 1


def test_a_mark_that_a_person_gave_stays_partial_in_both_files(server, invoke):
    invoke()
    log = newest_log()
    score(log, 0).value = 0.6
    write_eval_log(log, log.location)
    assert (invoke().exit_code, server.requests) == (0, [])
    rows, scores = results()
    assert repr([each["judge_result"] for each in rows]) == "[0.6, 1, 1, 1]"
    assert (scores["overall"], scores["per_category"]["visual_counting_error"]) == (0.9, 0.8)


def test_a_new_judge_prompt_reuses_the_answers_but_not_the_verdicts(server, invoke):
    invoke()
    Path("eval").mkdir()
    Path("eval/judge_prompt.txt").write_text(PROMPT)
    assert "Its prompt: eval/judge_prompt.txt" in invoke().output
    assert (asked(server), judged(server)) == ([], [0, 1, 2, 3])
    assert all(request.text.startswith("THEIRS") for request in server.requests)
    Path("mine.txt").write_text(f"MINE {PROMPT}")
    assert "Its prompt: mine.txt" in invoke(JUDGE_PROMPT="mine.txt").output


def test_other_sampling_or_an_edited_question_is_asked_afresh(server, invoke):
    invoke()
    write_rows([row(0, problem="Q0: Really?"), row(1)], "PerceptionBench.jsonl")
    invoke()
    assert (asked(server), len(results()[0])) == ([0], 2)
    invoke(PRED_TEMPERATURE="1")
    assert asked(server) == [0, 1]


def test_a_run_that_stops_leaves_earlier_results_alone(server, invoke):
    invoke()
    server.reply = lambda request: failure(401)
    assert invoke(MAX_TOKENS="5").exit_code == 1
    assert results()[1]["overall"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MODEL=m\n", "Set OPENAI_API_KEY, OPENAI_BASE_URL in"),
        (f"{REQUIRED}\nCONCURRENCY=many\n", r"\.env, line 5: CONCURRENCY=many"),
        (f"{REQUIRED}TOP_P=0,9\n", "line 4: TOP_P=0,9"),
        (f"{REQUIRED}MAX_RETRIES=-2\n", "line 4: MAX_RETRIES=-2"),
        (f"{REQUIRED}DATASET=a\0\n", "line 4: DATASET has a NUL"),
        (f"{REQUIRED}\n\nTOP_K: 20\n", "line 6: expected NAME=value"),
        (f"{REQUIRED}OPENAI_BASE_URL=localhost:9\n", "line 4: OPENAI_BASE_URL: it must start"),
    ],
)
def test_a_bad_setting_is_named(text, message):
    Path(".env").write_text(text)
    with pytest.raises(EyechartError, match=message):
        read_settings()


def test_an_ordinary_dotenv_reads_like_a_clean_one():
    text = f'\ufeff{REQUIRED}\nexport top_k = "20" # why\nTOP_P=\nMAX_TOKENS=5\n'.replace(
        "\n", "\r\n"
    )
    Path(".env").write_bytes(text.encode())
    os.environ["MAX_TOKENS"] = "7"
    settings = read_settings()
    assert settings.openai_api_key.get_secret_value() == "k"
    assert (settings.model, settings.top_k, settings.top_p, settings.max_tokens) == (
        "m",
        20,
        None,
        7,
    )


def test_the_example_names_every_variable_and_changes_no_default():
    example = (ROOT / ".env.example").read_text()
    assert all(f"{name.upper()}=" in example for name in Settings.model_fields)
    Path(".env").write_text(example + REQUIRED)
    assert read_settings().model_fields_set == {"openai_api_key", "openai_base_url", "model"}
