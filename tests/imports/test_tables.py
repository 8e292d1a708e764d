"""Plain tables, bad input, and what the other commands make of an imported log."""

import gzip
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from inspect_ai.log import read_eval_log

from eyechart.imports.harnesses import read_runs
from eyechart.imports.importing import Import, ImportOptions
from eyechart.imports.saved import recognise
from tests.commands import as_json, eyechart, refused
from tests.files import row, write_rows
from tests.imports.harnesses import KEY, imported, steps, write_data, write_plain, write_table
from tests.running import JUDGE, command, failure, judged, metrics, number, run, script
from tests.suites.lab import flat
from tests.wire_replies import Reply

MMSTAR = ("--benchmark", "mmstar", "--dataset", "data.jsonl")


@pytest.fixture(autouse=True)
def data():
    write_data()


def files():
    return {file: file.read_bytes() for file in Path("logs").rglob("*") if file.is_file()}


def test_an_imported_log_is_an_ordinary_one_that_ranks_apart(server):
    found = imported(write_plain("ABCDABCDCC"), *MMSTAR)
    assert (found["score"], found["model"], server.requests) == (0.8, "imported/mine", [])
    before = files()
    assert (imported("mine.csv", *MMSTAR)["new"], files()) == (False, before)
    log = read_eval_log(found["log"])
    assert (metrics(log)["accuracy"], metrics(log)["wrong"], log.status) == (0.8, 2, "success")
    assert [message.text[:3] for message in log.samples[0].messages] == ["Q0:", "A"]
    assert command("inspect", "score", found["log"], "--overwrite", "--action", "overwrite")[0] == 0
    assert metrics(read_eval_log(found["log"])) == metrics(log)

    imported(write_plain("D" * 10, "other.jsonl"), *MMSTAR)
    server.reply = lambda request: KEY[number(request)]
    run("data.jsonl", judge=None, task="eyechart/mmstar")
    rows = as_json("report", "logs", "--out", "site", "--with-questions")["mmstar"]
    assert [(r["name"], r["ranking"], r["rank"], r["imported"]) for r in rows] == [
        ("imported/mine", 1, 1, "a table"),
        ("imported/other", 1, 2, "a table"),
        ("openai-api/wire/student", 2, 1, None),
    ]
    assert "(imported)" in Path("site/index.html").read_text(encoding="utf-8")
    card = {r["name"]: list(r["scores"]) for r in as_json("report", "logs", "--scorecard")}
    assert card["imported/mine"] == ["mmstar (imported)"]
    gap = as_json("compare", "student", "mine", "--in", "logs")
    assert (gap["shared"], gap["overall"]["a_better"]) == (10, 2)
    names = ("--baseline", "mine", "--candidate", "other")
    assert as_json("gate", "logs", *names, code=1)["benchmarks"][0]["verdict"] == "worse"
    assert eyechart("audit", found["log"], "--sheet", "sheet.csv").exit_code == 0
    assert "were imported" in refused("complete", found["log"])


def test_a_sheet_as_people_save_it_with_names_of_its_own():
    rows = [{"No.": f"{100 + n}.0", "Said": letter, "Correct": "x"} for n, letter in enumerate(KEY)]
    file = write_table("Replies.xlsx", rows, above=[["Run of 3 May, second try"], []])
    assert 'no column "id" or "reply"' in refused("import", file, *MMSTAR)
    names = "id:no.,reply:Said"
    assert "row 4: the mark 'x'" in refused("import", file, *MMSTAR, "--columns", names)
    assert imported(file, *MMSTAR, "--columns", f"{names},verdict:none")["score"] == 1
    assert "expected pairs" in refused("import", file, "--columns", "replies:Said")


def test_absent_duplicate_unknown_and_failed_rows_are_counted_and_named():
    rows = [{"id": 100 + n, "reply": KEY[n], "hit": 1} for n in range(7)]
    rows += [{"id": 107, "reply": None, "hit": 0}, {"id": 108, "reply": "", "hit": 0}]
    rows += [{"id": 100, "reply": "B", "hit": 0}, {"id": 101, "reply": None, "hit": 0}]
    found = imported(write_table("m.jsonl", [*rows, {"id": "x", "reply": "A", "hit": 1}]), *MMSTAR)
    assert found["ids"] == {
        "failed": [107],
        "absent": [109],
        "duplicate": [100, 101],
        "unknown": ["x"],
        "other_key": [],
        "unread": [],
    }
    assert [found[key] for key in ("correct", "wrong", "no_answer", "missing")] == [6, 1, 1, 2]
    assert steps(found)["extra_rows"] == (0, ["100", "101", "x"])
    assert "run `eyechart import` again" in flat(eyechart("report", "logs").stdout)


@pytest.mark.parametrize("name", ["m.jsonl", "m.json", "m.xlsx", "m.jsonl.gz"])
def test_a_file_that_is_cut_short_gets_one_message_and_leaves_no_log(name):
    whole = Path(write_plain(name=name.removesuffix(".gz"))).read_bytes()
    whole = gzip.compress(whole) if name.endswith(".gz") else whole
    Path(name).write_bytes(whole[:-9])
    message = refused("import", name, *MMSTAR)
    assert (name in message, message.count("\n"), Path("logs").exists()) == (True, 1, False)
    Path(name).write_bytes(whole)
    assert imported(name, *MMSTAR)["score"] == 1


def test_a_file_of_another_benchmark_is_refused():
    assert "a run of BLINK" in refused("import", write_plain(name="m_BLINK.csv"), *MMSTAR)
    others = [{"id": f"val_{n}", "reply": "A"} for n in range(5)]
    assert "line 2: there is no question val_0" in refused(
        "import", write_table("m.csv", others), *MMSTAR
    )
    keyed = [{"id": 100 + n, "reply": "A", "answer": "A"} for n in range(10)]
    assert "7 of 10 differ" in refused("import", write_table("m.csv", keyed), *MMSTAR)
    assert "--benchmark TASK" in refused("import", write_plain())
    assert "gone.csv" in refused("import", "gone.csv", *MMSTAR)
    assert "found no run" in refused("import", ".")
    assert not Path("logs").exists()


def test_a_folder_that_cannot_be_written_gets_one_message():
    Path("taken").write_text("")
    assert "can't be written" in refused("import", write_plain(), *MMSTAR, "--log-dir", "taken/x")


def test_the_data_needs_no_images_and_logs_can_go_to_an_object_store(s3):
    Path("data.jsonl").write_text(Path("data.jsonl").read_text().replace("data:image", "gone"))
    flags = (write_plain(), *MMSTAR, "--log-dir", s3)
    assert [imported(*flags)["new"] for _ in range(2)] == [True, False]
    assert as_json("report", s3)["mmstar"][0]["accuracy"] == 1


def test_two_runs_of_one_model_stay_apart_and_a_fuller_file_mends_its_run():
    flags = (*MMSTAR, "--model", "vlm")
    imported(write_plain(KEY[:6]), *flags)
    imported(write_plain(KEY), *flags)
    imported(write_plain("A" * 10, "later.csv"), *flags)
    rows = as_json("report", "logs")["mmstar"]
    assert [(r["name"], r["accuracy"], r["missing"]) for r in rows] == [
        ("imported/vlm", 1, 0),
        ("imported/vlm (later)", 0.3, 0),
    ]


def test_a_judges_calls_are_counted_first_and_never_repeated(server):
    write_rows(map(row, range(5)))
    replies = ["It is 0.", "It is 1.", "It is 7.", "", "It is 4."]
    file = write_table("m.csv", [{"id": n, "reply": text} for n, text in enumerate(replies)])
    flags = (file, "--benchmark", "perceptionbench", "--dataset", "data.jsonl")
    message = refused("import", *flags)
    assert ("makes 4 calls" in message, "--judge match" in message) == (True, True)
    assert "no verdicts" in refused("import", *flags, "--judge", "recorded")
    assert imported(*flags, "-T", "judge=match")["score"] == 0.6
    flags += ("--judge", JUDGE, "--max-retries", 0)
    assert (as_json("import", *flags, "--dry-run")["judge_calls"], server.requests) == (4, [])

    Path("prices.yaml").write_text(f"{JUDGE}: {{input: 0, output: 1000}}")
    cost = as_json("import", *flags, "--dry-run", "--prices", "prices.yaml")["judge_cost"]
    assert cost["low"] < cost["likely"] == pytest.approx(4 * 0.15)

    server.reply = lambda request: failure(401, "bad key")
    assert "bad key" in refused("import", *flags)
    server.reply = script(verdicts={4: failure(400)})
    assert imported(*flags, code=1)["missing"] == 1
    server.requests.clear()
    server.reply = script()
    assert (imported(*flags)["score"], judged(server)) == (0.6, [4])
    server.requests.clear()
    assert (imported(*flags)["new"], server.requests) == (False, [])
    result = eyechart("report", "logs")
    [ruled, by_judge] = sorted(
        as_json("report", "logs")["perceptionbench"], key=lambda r: "judge" in r["basis"]
    )
    assert (by_judge["basis"]["judge"], by_judge["missing"], result.stderr) == (JUDGE, 0, "")
    assert (ruled["accuracy"], by_judge["accuracy"]) == (0.6, 0.6)


OWN_REPLIES = [
    ("3", "There are 3 towers under 40 m.", 1),
    ("$5.00", "€5.00", 1),
    ("4", "There are 4 or 5.", 1),
    ("4", "There are 7 towers under 40 m.", 0),
]


def test_open_answers_have_three_results_and_a_judge_gets_only_the_third(server):
    rows = [
        {"id": n, "question": f"Q{n}: How many under 40 m?", "answer": a, "reply": r, "score": s}
        for n, (a, r, s) in enumerate(OWN_REPLIES)
    ]
    flags = (write_table("own.csv", rows), "--model", "m")
    found = imported(*flags)
    assert [found[each] for each in ("correct", "wrong", "no_answer")] == [1, 2, 1]
    assert steps(found) == {"other_verdict": (-25, [1]), "unread": (-25, [2])}

    server.reply = lambda request: "[judge] True"
    found = imported(*flags, "--judge", JUDGE)
    assert (found["score"], judged(server)) == (0.5, [2])
    assert metrics(read_eval_log(found["log"]))["judged"] == 1
    found = imported(*flags, "--judge", JUDGE, "-T", "judge=model")
    assert (found["score"], judged(server)) == (1, [0, 1, 2, 3])
    assert metrics(read_eval_log(found["log"]))["judged"] == 0


def test_on_choices_a_judge_gets_only_what_no_rule_can_read(server):
    server.reply = lambda request: "[judge] True"
    found = imported(write_plain(["What one drinks from", *KEY[1:]]), *MMSTAR, "--judge", JUDGE)
    assert (found["score"], judged(server)) == (1, [0])
    assert metrics(read_eval_log(found["log"]))["judged"] == 1


def test_two_runs_of_one_model_are_told_what_differs_and_where_the_gap_lies(server):
    cut = Reply("Let me look at the", finish="length")
    odd = {0: cut, 1: cut, 2: cut, 3: cut, 4: "Hmm.", 5: failure(400), 6: "A"}
    server.reply = lambda request: odd.get(number(request), KEY[number(request)])
    how = {"judge": None, "task": "eyechart/mmstar"}
    first = run("data.jsonl", args={"max_side": 8}, max_tokens=16, **how).location
    odd = {9: "A"}
    second = run("data.jsonl", max_tokens=512, **how).location
    found = as_json("compare", first, second, code=1)
    assert [list(each.values()) for each in found["differences"]] == [
        ["image size", "8", "not set"],
        ["token limit", "16", "512"],
    ]
    assert [
        (c["cause"], c["a_lost"], c["b_lost"], round(c["difference"], 6)) for c in found["causes"]
    ] == [
        ("missing", 1, 0, -0.1),
        ("cut_off", 4, 0, -0.4),
        ("unread", 1, 0, -0.1),
        ("answers", 1, 1, 0),
    ]
    said = "Most of the gap (40.0 of 60.0 points) is replies that hit the token limit in A."
    assert said in eyechart("compare", first, second).stdout


def test_imports_whose_ids_are_of_other_questions_are_not_compared():
    first = imported(write_plain(), *MMSTAR)["log"]
    Path("data.jsonl").write_text(
        Path("data.jsonl").read_text().replace('"answer": "A"', '"answer": "B"')
    )
    second = imported("mine.csv", *MMSTAR)["log"]
    assert "other keys on 3 of the 10 ids" in refused("compare", first, second)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.integers(100, 111),
            st.sampled_from(["A", "B", "Hm", "", None]),
            st.sampled_from([0, 1, None]),
        ),
        max_size=14,
    )
)
def test_the_steps_always_add_up(rows):
    rows = [(100 + n, "A", 1) for n in range(0, 10, 2)] * 3 + rows
    file = write_table("m.jsonl", [{"id": id, "reply": text, "hit": hit} for id, text, hit in rows])
    [saved] = read_runs(Path(file), None, {}, None)
    done = Import(saved, ImportOptions("mmstar", arguments={"dataset": "data.jsonl"}))
    for each in done.gap.explanations:
        assert each.score + sum(step.change for step in each.steps) == pytest.approx(done.gap.score)
    assert (len(done.marked), bool(done.gap.explanations)) == (10, True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("llava_next_MMStar", ("mmstar", "llava_next", "")),
        ("mm_star_coarse perception", ("mmstar", "", "coarse perception")),
        ("blink_multi_view_reasoning", ("blink", "", "multi_view_reasoning")),
        ("GPT4o_HRBench8K", ("hr_bench_8k", "GPT4o", "")),
        ("MMMU_Pro_V", ("mmmu_pro_vision", "", "")),
        ("m_CV-Bench-2D", ("cv_bench", "m", "2D")),
        ("m_OCRBench_v2", (None, "", "")),
        ("blinker", (None, "", "")),
    ],
)
def test_a_benchmark_is_known_by_its_name(name, expected):
    assert recognise(name) == expected
