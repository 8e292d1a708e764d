"""Each harness's files, and the steps from its score to ours."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.commands import as_json, eyechart, refused
from tests.files import row, write_rows
from tests.imports.harnesses import (
    KEY,
    SECRET,
    everything_written,
    imported,
    question,
    steps,
    write_data,
    write_evalscope,
    write_lmms,
    write_table,
)

DATA = ("--dataset", "data.jsonl")
KIT = "work/my_vlm_7b/T20260818-093000/my_vlm_7b_MMStar"
GUESSED = "Failed to predict, thus randomly generate one. "


def write_kit(suffix=".xlsx", stem=KIT):
    """Of eight rows it has five right, and we three of ten."""
    marked = {
        0: ("A", 1, ""),
        1: ("Answer: B", 0, ""),
        2: ("Failed to obtain answer via API.", 1, GUESSED),
        3: ("I can't tell.", 1, GUESSED),
        4: ("=The thing one drinks from", 1, ""),
        5: ("C", 1, ""),
        6: ("C", 0, ""),
        7: ("A", 0, ""),
    }
    keys = {5: {"answer": "C"}}
    rows = [question(n) | keys.get(n, {}) | {"prediction": own[0]} for n, own in marked.items()]
    results = [
        each | {"hit": hit, "log": log}
        for each, (_, hit, log) in zip(rows, marked.values(), strict=True)
    ]
    write_table(f"{stem}{suffix}", rows)
    write_table(f"{stem}_gpt-4o-mini_result{suffix}", results)
    write_table(f"{stem}_acc.csv", [{"split": "none", "Overall": 0.625, "math": 0.5}])
    Path(f"{stem}_gpt-4o-mini_result.pkl").write_bytes(b"not to be opened")


@pytest.mark.parametrize(
    ("suffix", "given"),
    [(".xlsx", "work"), (".tsv", f"{KIT}.tsv"), (".json", f"{KIT}_gpt-4o-mini_result.json")],
)
def test_every_kind_of_step_from_the_kits_score(suffix, given):
    write_data()
    write_kit(suffix)
    found = imported(given, *DATA)
    assert [found[key] for key in ("harness", "model", "benchmark", "recorded_score", "score")] == [
        "VLMEvalKit",
        "imported/my_vlm_7b",
        "mmstar",
        0.625,
        0.3,
    ]
    assert steps(found) == {
        "failed_calls": (-12.5, [102]),
        "guessed": (-12.5, [103]),
        "other_key": (-12.5, [105]),
        "misread": (25, [101, 106]),
        "unread": (-12.5, [104]),
        "dropped_rows": (-7.5, [108, 109]),
    }
    assert [found[key] for key in ("correct", "wrong", "no_answer", "missing")] == [3, 2, 2, 3]
    with open(found["sheet"], encoding="utf-8-sig", newline="") as sheet:
        rows = {each["id"]: each for each in csv.DictReader(sheet)}
    assert (len(rows), rows["'104"]["reply"]) == (8, "'=The thing one drinks from")


def test_the_printed_steps_add_up_and_admit_that_we_may_be_wrong():
    write_data()
    write_kit()
    printed = eyechart("import", "work", *DATA).stdout
    points = [float(found) for found in re.findall(r"  ([+-]\d+\.\d\d)  ", printed)]
    assert (len(points), round(62.5 + sum(points), 2)) == (6, 30)
    assert "the fault may well be ours" in printed
    assert "Questions that the file lacks, which are missing: 2 (108, 109)." in printed


def test_the_kits_file_needs_no_data_and_a_benchmark_that_we_lack_is_the_users_own():
    write_kit()
    found = imported("work")
    assert (found["count"], found["correct"], "1,500" in found["warnings"][-1]) == (8, 4, True)
    options = {"question": "Which?", "A": "None", "B": "two", "answer": "A", "image_path": "1.png"}
    rows = [{"index": n, **options, "prediction": reply} for n, reply in enumerate(["None", "B"])]
    write_table("work/other/other_AI2D_TEST_NO_MASK.xlsx", rows)
    both = as_json("import", "work")
    assert [(each["benchmark"], each["score"], each["new"]) for each in both] == [
        ("mmstar", 0.5, False),
        ("visual_qa", 0.5, True),
    ]
    assert as_json("report", "logs")["visual_qa"][0]["title"] == "AI2D_TEST_NO_MASK (imported)"
    assert imported("work", "--benchmark", "mmstar")["count"] == 8
    assert "holds 2 runs" in refused("import", "work", "--model", "x")
    assert "never opened" in refused("import", f"{KIT}_gpt-4o-mini_result.pkl")


def test_the_kits_rotated_copies_count_as_one_question():
    first = {"question": "Which?", "A": "cat", "B": "dog", "answer": "A"}
    second = first | {"A": "dog", "B": "cat", "answer": "B"}
    replies = {1: (first, "A"), 1_000_001: (second, "A"), 2: (first, "A"), 1_000_002: (second, "B")}
    rows = [{"index": n, **own, "prediction": reply} for n, (own, reply) in replies.items()]
    assert imported(write_table("m/m_MMBench_DEV_EN.xlsx", rows))["score"] == 0.5


@pytest.mark.parametrize("version", ["0.3", "0.5", "0.7"])
def test_lmms_eval_in_each_layout(version):
    failed = "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 500" if version == "0.7" else ""
    replies, marks = [*"ABCD", "The answer is A", "B", "A", "A", failed, "B"], [1] * 4
    marks += [0, 1, 0, 0, 0, 1]
    write_lmms(replies, marks, version, total=(1 + 1 / 4 + 1 / 2) / 3)
    write_data()
    found = imported("out", *DATA * (version != "0.3"))
    assert (found["model"], found["score"], found["missing"]) == ("imported/acme/vlm_7b", 0.7, 1)
    assert steps(found) == {
        "failed_calls": (0, [108]),
        "misread": (8.33, [104]),
        "other_average": (3.33, []),
    }
    assert SECRET not in everything_written()


def test_a_recorded_limit_makes_a_partial_run_and_a_token_limit_marks_replies():
    write_data()
    found = imported(write_lmms(["A", "I think that the"], [1, 0], limit=2), *DATA)
    assert (found["count"], found["missing"], found["cut_off"], found["score"]) == (2, 0, 1, 0.5)
    assert as_json("report", "logs")["mmstar"][0]["partial"]


@pytest.mark.parametrize(
    ("order", "said"),
    [
        ([1, 0, *range(2, 10)], "its prompt asks question 101, and not 100"),
        ([4, 1, 2, 3, 0, *range(5, 10)], "its prompt asks question 104, and not 100"),
        (range(3), "the data lacks 7 of the file's 10"),
    ],
)
def test_a_join_by_position_that_disagrees_is_refused(order, said):
    write_data(order)
    file = Path(write_lmms(KEY, [1] * 10))
    file.write_text(file.read_text().replace("shelf 9?", "the floor?"))  # So no order fits.
    assert said in refused("import", file, *DATA)
    assert not Path("logs").exists()


def test_one_other_target_is_refused_until_the_user_allows_it():
    write_data()
    file = Path(write_lmms(KEY, [1] * 10))
    file.write_text(
        file.read_text().replace('"doc_id": 3, "target": "D"', '"doc_id": 3, "target": "A"')
    )
    message = refused("import", file, *DATA)
    assert "line 7: its target is 'A', but question 103 has the answer 'D'" in message
    assert imported(file, *DATA, "--allow-other-keys")["ids"]["other_key"] == [103]


@pytest.mark.parametrize(("with_ids", "repeats"), [(True, 1), (False, 1), (False, 2)])
def test_evalscope_joins_within_each_subset(with_ids, repeats):
    write_data([*range(4, 10), *range(4)] if not with_ids else [9, 8, 7, 6, 5, 4, 3, 2, 1, 0])
    replies = [f"ANSWER: {letter}" for letter in "ABCDAB"] + ["It is C.", None, "ANSWER: A", "B"]
    marks = [1] * 6 + [0, None, None, 1]
    found = imported(write_evalscope(replies, marks, 0.875, with_ids, repeats), *DATA)
    assert (found["model"], found["score"], found["count"]) == (
        "imported/vlm_7b",
        0.9,
        10 * repeats,
    )
    assert steps(found) == {
        "misread": (12.5, [106] * repeats),
        "dropped_rows": (-10, sorted([107, 108] * repeats)),
    }


def test_one_of_evalscopes_files_finds_its_twin_and_an_old_one_is_refused():
    write_data()
    run = write_evalscope(list(KEY), [1] * 10, 1)
    found = imported(f"{run}/reviews/vlm_7b/mm_star_math.jsonl", *DATA, "--partial")
    assert (found["count"], found["score"], found["steps"]) == (6, 1, [])
    old = write_rows([{"raw_input": {}, "answer_id": "a", "choices": []}], "old.jsonl")
    assert "older than 1.0" in refused("import", old)


def test_a_total_that_the_marks_do_not_give_is_shown_as_such():
    write_data()
    found = imported(write_evalscope(list(KEY), [1] * 10, 0.9), *DATA)
    assert steps(found) == {"unexplained": (10, [])}


def test_the_perceptionbench_scripts_results():
    write_rows(map(row, range(3)))
    verdicts = [("0", 1, "Right."), ("One", 0, "It is no digit."), ("", 0, "Missing: a 500")]
    rows = [
        {"index": n, "error_category": "x", "prediction": reply, "judge_result": mark}
        | {"judge_reason": reason}
        for n, (reply, mark, reason) in enumerate(verdicts)
    ]
    write_rows(rows, "results/PerceptionBench_acme_vlm.jsonl")
    scores = Path("results/PerceptionBench_acme_vlm_scores.json")
    scores.write_text(json.dumps({"overall": 0.3333, "per_category": {}}, indent=2))
    found = imported("results", *DATA, "--judge", "match")
    assert (found["model"], found["missing"]) == ("imported/acme_vlm", 1)
    assert steps(found) == {
        "rounding": (0, []),
        "failed_calls": (0, [2]),
        "other_verdict": (33.33, [1]),
    }
    assert imported("results", *DATA, "--judge", "recorded")["score"] == pytest.approx(1 / 3)
    assert len({each["ranking"] for each in as_json("report", "logs")["perceptionbench"]}) == 2
