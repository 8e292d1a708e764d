"""Other harnesses' files of the benchmarks that model reports quote, and some authors' own."""

import csv
import gzip
import json
from pathlib import Path

import pytest

from eyechart.imports.saved import recognise
from tests.catalog.open_sets import hallusionbench, realworldqa
from tests.catalog.report_sets import REPORT_SETS
from tests.commands import eyechart, refused
from tests.files import write_rows
from tests.imports.harnesses import imported, write_table

KIT_NAMES = {
    "ai2d": "AI2D_TEST",
    "chartqa": "ChartQA_TEST",
    "docvqa": "DocVQA_VAL",
    "infovqa": "InfoVQA_VAL",
    "mathvision": "MathVision",
    "mathvista": "MathVista_MINI",
    "mmbench": "MMBench_DEV_EN",
    "mmmu": "MMMU_DEV_VAL",
    "textvqa": "TextVQA_VAL",
    "zerobench": "ZEROBench",
}


def kit_file(name, rows):
    columns = dict.fromkeys(column for row in rows for column in row if column != "image")
    return write_table(f"m_{name}.tsv", [{c: row.get(c, "") for c in columns} for row in rows])


@pytest.mark.parametrize("name", KIT_NAMES)
def test_vlmevalkits_file_is_scored_by_its_benchmarks_own_metric(name):
    data = REPORT_SETS[name]
    rows = [case.kit | {"prediction": case.reply} for case in data.cases]
    rows += [rows[0] | {"id": "dev_Art_1", "index": 0}] * (name == "mmmu")
    found = imported(kit_file(KIT_NAMES[name], rows))
    assert (found["benchmark"], found["count"]) == (name, len(data.cases))
    assert [found["score"], found["authors_score"]] == pytest.approx(
        [data.figures["score"], data.figures["authors_score"]]
    )


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("docvqa_val", "docvqa"),
        ("infovqa_InfographicVQA", "infovqa"),
        ("mathvista_testmini_solution", "mathvista"),
        ("math_vision_level 1", "mathvision"),
        ("m_MathVision_MINI", "mathvision_mini"),
        ("mmmu_val", "mmmu"),
        ("m_MMMU_Pro_10c", "mmmu_pro"),
        ("mm_bench_en", "mmbench"),
        ("ZEROBench_sub", "zerobench_subquestions"),
        ("CharXiv_reasoning_val", "charxiv"),
        *((name, None) for name in ("MMBench_DEV_EN_V11", "mmbench_cn_dev", "AI2D_TEST_NO_MASK")),
        *((name, None) for name in ("CharXiv_descriptive_val", "chartqa_pro", "MMBench-Video")),
    ],
)
def test_a_name_is_recognised_unless_it_is_another_set_of_questions(name, ours):
    assert recognise(name)[0] == ours


def lmms_file(task, rows):
    rows = [{"doc_id": n, "doc_hash": "0"} | row for n, row in enumerate(rows)]
    return write_rows(rows, f"out/m/20260801_101500_samples_{task}.jsonl")


def test_lmms_evals_textvqa_has_no_targets_of_its_own():
    data = REPORT_SETS["textvqa"]
    rows = [{"target": "answer", "filtered_resps": case.reply} for case in data.cases]
    found = imported(lmms_file("textvqa_val", rows), "--dataset", data.folder())
    assert found["score"] == pytest.approx(data.figures["score"])


def test_rows_in_another_order_are_joined_by_their_text():
    data = realworldqa()
    rows = [
        {"target": c.row["answer"], "filtered_resps": c.reply, "input": c.row["question"]}
        for c in data.cases[::-1]
    ]
    found = imported(lmms_file("realworldqa", rows), "--dataset", data.folder())
    assert (found["score"], found["ids"]["other_key"]) == (pytest.approx(5 / 7), [])
    rows[0]["input"] = "Another question altogether?"
    assert "none is imported" in refused(
        "import", lmms_file("realworldqa", rows), "--dataset", "copy"
    )


def test_hallusionbenchs_own_file_is_imported_with_or_without_its_data():
    data, codes = hallusionbench(), {"Yes": "1", "No.": "0", "I cannot tell.": "2"}
    rows = [
        {k: v for k, v in c.row.items() if k != "image"}
        | {"model_prediction": codes.get(c.reply, c.reply)}
        for c in data.cases
    ]
    file = write_table("HallusionBench_result.json", rows)
    for flags in ((), ("--dataset", data.folder())):
        found = imported(file, "--model", "m", *flags)
        assert (found["count"], found["score"]) == (10, data.figures["score"])


def test_an_object_of_records_is_a_table_and_a_file_of_keys_will_do_as_the_data():
    replies = {"7": {"response": r"\boxed{\frac12}"}, "9": {"response": r"\boxed{B}"}}
    Path("m.json.gz").write_bytes(gzip.compress(json.dumps(replies).encode()))
    keys = [
        {"id": 7, "options": [], "answer": "0.5"},
        {"id": 9, "options": [*"ABCDE"], "answer": "A"},
    ]
    found = imported("m.json.gz", "--benchmark", "mathvision", "--dataset", write_rows(keys))
    assert (found["correct"], found["wrong"]) == (1, 1)


def test_a_file_with_only_a_total_lists_the_replies_that_could_not_be_read():
    rows = [{"index": n, "question": "Which?", "A": "x", "B": "y", "answer": "A"} for n in (1, 2)]
    file = kit_file(
        "Signs", [rows[0] | {"prediction": "A"}, rows[1] | {"prediction": "Hm, tricky"}]
    )
    write_table("m_Signs_acc.csv", [{"split": "none", "Overall": 1.0}])
    found = imported(file, "--model", "m")
    listed = csv.DictReader(Path(found["sheet"]).read_text("utf-8-sig").splitlines())
    assert (found["recorded_score"], found["ids"]["unread"]) == (1, [2])
    assert [(row["id"], row["reply"]) for row in listed] == [("'2", "'Hm, tricky")]
    assert "Hm, tricky" in eyechart("import", file, "--model", "m").stdout


def test_the_options_that_a_refusal_names_can_be_given():
    rows = [{"id": n, "question": "Which?", "options": "x|y", "reply": "B"} for n in range(3)]
    file = write_table("m.csv", [row | {"answer": "1"} for row in rows])
    assert "-T answer_is=from_0" in refused("import", file)
    assert imported(file, "-T", "answer_is=from_0")["score"] == 1
    file = write_table("n.csv", [{"id": 1, "question": "Sum?", "answer": "0.24", "reply": "0.26"}])
    assert imported(file, "-T", "rule=anls")["score"] == 0.75
    lacking = refused(
        "import", write_table("o.csv", [{"id": 1, "reply": "A"}]), "--benchmark", "mmstar"
    )
    assert ("--dataset path/to/" in lacking, "-T dataset" in lacking) == (True, False)
