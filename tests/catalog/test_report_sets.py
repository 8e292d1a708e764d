"""What is particular to the benchmarks that model reports quote: downloads, epochs and keys."""

from collections import Counter
from pathlib import Path

import pytest
from inspect_ai import eval_retry, eval_set

from eyechart.errors import EyechartError
from eyechart.tasks.charxiv import charxiv as charxiv_task
from tests.catalog.report_sets import chartqa, charxiv, docvqa, mathvista, mmmu, zerobench
from tests.commands import as_json, eyechart
from tests.running import JUDGE, STUDENT, failure, is_judge, metrics, number


@pytest.fixture
def documents(server, hub):
    """DocVQA, with one question in each of its six files."""
    (data := docvqa()).serve(hub)
    server.reply = data.replies()
    return data


@pytest.mark.parametrize(("limit", "files"), [(2, 2), ((2, 3), 3)])
def test_a_limit_fetches_only_the_files_that_it_reaches(documents, hub, limit, files):
    log = documents.run(args={"allow_other_data": False}, limit=limit)
    assert (log.status, hub.fetched) == ("success", list(documents.data_files)[:files])
    [row] = as_json("report", "logs")["docvqa"]
    assert (row["title"], row["dataset_size"], row["partial"]) == ("DocVQA (val)", 5349, True)


def test_files_that_only_the_hub_can_name_are_fetched_as_far_as_the_limit(server, hub):
    (data := mmmu()).serve(hub)
    server.reply = data.replies()
    assert [s.id for s in data.run(limit=1).samples] == ["validation_Accounting_1"]
    assert hub.fetched == ["Accounting/validation-00000-of-00001.parquet"]


@pytest.mark.parametrize("how", [{"sample_shuffle": 0}, {"args": {"categories": "form"}}])
def test_a_limit_that_may_fall_anywhere_fetches_every_file(documents, hub, how):
    assert len(documents.run(limit=1, **how).samples) == 1
    assert len(hub.fetched) == 6


def test_a_limited_run_shares_a_row_with_the_run_that_asks_the_rest(documents, monkeypatch):
    from eyechart.tasks.docvqa import DOCVQA

    monkeypatch.setitem(vars(DOCVQA.source), "rows", 6)
    documents.run(limit=2)
    documents.run(limit=(2, 6))
    [row] = as_json("report", "logs")["docvqa"]
    assert (row["count"], row["score"]) == (6, pytest.approx(documents.figures["score"]))


@pytest.mark.parametrize("by", ["complete", "retry"])
def test_finishing_a_limited_run_repeats_no_call_and_fetches_no_more(documents, server, hub, by):
    right = server.reply
    server.reply = lambda request: right(request) if number(request) == 0 else failure(500)
    log = documents.run(limit=2)
    server.requests.clear()
    server.reply = right
    if by == "complete":
        assert eyechart("complete", log.location).exit_code == 0
    else:
        log.status, log.samples = "error", log.samples[:1]
        assert eval_retry(log)[0].status == "success"
    assert ([number(each) for each in server.requests], len(hub.fetched)) == ([1], 2)


def test_an_eval_set_gets_every_file_so_that_its_limit_can_be_raised(documents, hub):
    arguments = {"task_args": {"allow_other_data": True}, "model": STUDENT, "limit": 1}
    assert eval_set("eyechart/docvqa", "logs", **arguments)[0]
    assert len(hub.fetched) == 6


def test_zerobench_says_how_to_get_in(hub, monkeypatch):
    (data := zerobench()).serve(hub)
    advice = (
        r"Accept its terms at https://huggingface.co/datasets/jonathan-roberts1/\w+, .*HF_TOKEN"
    )
    hub.is_gated = True
    with pytest.raises(
        EyechartError, match=f"gated, and the hub did not let this token in. {advice}"
    ):
        data.build()
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(EyechartError, match=f"gated, and no Hugging Face token is set. {advice}"):
        data.build()


def test_zerobench_gives_pass_at_k_and_keeps_its_answers_out_of_the_site(server):
    data, turns = zerobench(), Counter()

    def reply(request):
        turns[n := number(request)] += 1
        return "{Zanzibar}" if n == 3 else "{7.35}" if n == 1 and turns[n] == 2 else "{none}"

    server.reply = reply
    log = data.run(data.folder(), epochs=3)
    expected = {"score": 4 / 15, "pass@3": 2 / 5, "pass^3": 1 / 5}
    assert {name: metrics(log)[name] for name in expected} == pytest.approx(expected)
    [row] = as_json("report", "logs")["zerobench"]
    assert {name: each["score"] for name, each in row["figures"].items()} == pytest.approx(
        {"pass@3": 2 / 5, "pass^3": 1 / 5}
    )
    assert (
        "pass@k is the share"
        in eyechart("report", "logs", "--out", "site", "--with-questions").stdout
    )
    files = (f for f in Path("site").rglob("*") if f.suffix in (".html", ".js", ".json"))
    published = "".join(file.read_text("utf-8") for file in files)
    assert ("What do the tins cost" in published, "Zanzibar" in published) == (True, False)


def test_charxivs_judge_gets_the_bare_question_and_the_rubric_of_its_type(server):
    server.reply = (data := charxiv()).replies()
    data.run(data.folder())
    [asked] = [each for each in server.requests if is_judge(each) and number(each) == 1]
    assert "the same meaning is enough" in asked.text
    assert ("Your final answer" in asked.text, asked.images) == (False, [])


def test_charxiv_takes_other_instructions_from_a_file():
    Path("rules.txt").write_text("* One.\r\n* Two.\r\n\r\nThree.\r\n\r\n\r\nFour.\r\n", "utf-8-sig")
    task = charxiv_task(charxiv().folder(), "rules.txt", judge="match")
    assert [each.instruction for each in task.questions.questions.values()][:3] == [
        "\n    * One.\n    * Two.\n    ",
        "\n    * Three.\n    ",
        "\n    * Four.\n    ",
    ]
    Path("rules.txt").write_text("One.")
    with pytest.raises(EyechartError, match="expected 3 paragraphs, and found 1"):
        charxiv_task("copy", "rules.txt", judge="match")


@pytest.mark.parametrize(("data", "judged"), [(mathvista(), [4]), (docvqa(), []), (chartqa(), [])])
def test_a_named_judge_gets_what_no_rule_reads_unless_the_marks_are_a_metrics(server, data, judged):
    server.reply = data.replies()
    data.run(data.folder(), judge=JUDGE)
    assert [number(each) for each in server.requests if is_judge(each) and number(each)] == judged
