"""The pages of a suite whose scorer gives partial marks, with a field for each of two parts."""

import re
from contextlib import chdir
from pathlib import Path

import pytest

from tests.commands import eyechart
from tests.diagnosis.planted import write_questions
from tests.running import number
from tests.site.pages import WIDE, dead_links, each_opened, opened, parsed, serving, table, words
from tests.suites.lab import write_suite

FIELD = "<i>合计</i>"
TASK = f"""
from inspect_ai import task
from inspect_ai.scorer import Score, scorer
from eyechart import Benchmark, Question, by_rule, question_task

@scorer([])
def as_said():
    async def mark(state, target):
        first, second = map(float, state.output.completion.split())
        return Score(value={{"{FIELD}": first, "__proto__": second}})
    return mark

def question(row):
    more = dict(images=row["image"], categories=row["category"])
    return Question(row["id"], row["question"], "key", **more)

@task
def parts():
    marking = by_rule(as_said())
    return question_task(
        Benchmark("parts", "Parts", source="own.jsonl", question=question, marking=marking)
    )
"""
REPLIES = {
    "plain": ["1 1", "0 0", "1 1", "0 0"],
    "fair": ["1 0.8", "0.4 0", "1 0.4", "1 1"],
    "good": ["1 0.6", "1 1", "1 0.6", "1 1"],
}


def reply(request):
    """Enlarged parts of the picture regain some marks."""
    return "1 0.9" if len(request.images) > 1 else REPLIES[request.model][number(request)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("partial")
    with serving(reply, folder, "parts"), chdir(folder):
        write_questions(4)
        Path("parts.py").write_text(TASK, encoding="utf-8")
        steps = enumerate(REPLIES, 1)
        models = [{"model": f"openai-api/parts/{n}", "name": n, "step": s} for s, n in steps]
        write_suite(models, [{"task": "parts.py"}], judge=None, log_images=True)
        assert eyechart("run", "suite.yaml").exit_code == 0
        assert eyechart("diagnose", "suite.yaml", "--name", "fair").exit_code == 0
        for flags in (["--out", "site", "--with-questions"], ["--out", "bare"]):
            assert eyechart("report", "logs", *flags).exit_code == 0
    return folder


def test_every_page_gives_the_mean_mark_as_a_score(folder):
    site = folder / "site"
    card = {row[0]: row[1].split()[0] for row in table(site / "index.html", "scorecard")}
    assert card == {"good": "90.0", "fair": "70.0", "plain": "50.0"}
    assert "good scores highest, with 90.0%" in words(parsed(site / "index.html"))
    assert "a mean mark of 0.40 in 3 runs" in words(parsed(site / "index.html"))
    assert parsed(site / "index.html").xpath("//*[@id='trends']//img")
    chart = parsed(site / "parts.html").xpath("//*[@id='ranking']//img/@src")[0]
    assert re.findall(r">(\d+\.\d)<", (site / chart).read_text()) == ["90.0", "70.0", "50.0"]
    assert "Score 70.0%" in words(parsed(site / "parts-fair.html"))
    assert "得分 70.0%" in words(parsed(site / "parts-fair.zh.html"))
    kinds = table(site / "parts-fair.html", "capabilities")
    assert [row[1].split()[0] for row in kinds] == ["80.0%", "60.0%"]
    assert not [f for f in site.glob("*.html") if re.search("ccuracy|准确率", f.read_text("utf-8"))]
    assert not dead_links(site)


def test_a_run_with_no_partial_mark_counts_none_in_the_same_column(folder):
    headings = parsed(folder / "site/parts.html").xpath("//*[@id='ranking']//thead")[0].iter("th")
    assert list(map(words, headings))[2:7] == ["Score", "Questions", "Correct", "Partial", "Wrong"]
    rows = table(folder / "site/parts.html", "ranking")
    assert [row[4:7] for row in rows[:3]] == [["2", "2", "0"], ["1", "3", "0"], ["2", "0", "2"]]
    assert [row[1].split()[0] for row in rows[3:]] == ["50.0%", "25.0%", "50.0%"]  # Wholly right.


def test_a_diagnosis_speaks_of_the_marks_that_were_lost(folder):
    page = parsed(folder / "site/parts-fair-diagnosis.html")
    assert "It lost marks on 3 of 4 questions, 30.0 points in all" in words(page)
    assert "共失 30.0 分" in words(parsed(folder / "site/parts-fair-diagnosis.zh.html"))
    for name, said in (("html", "gets a higher mark when"), ("zh.html", "得分更高")):
        for each in ("diagnosis", "resolution"):
            text = words(parsed(folder / f"site/parts-fair-{each}.{name}"))
            assert said in text
            assert not re.search("is right when|put it right|能答对|让它答对", text)
    assert {"◐ 0.9 Partial", "◐ 0.95 Partial"} <= set(map(words, page.xpath("//article//b")))


def test_fields_are_published_only_with_the_questions(folder):
    for name, has_fields in (("site", True), ("bare", False)):
        files = (folder / name).glob("data/*")
        assert any(FIELD in file.read_text("utf-8") for file in files) == has_fields


@pytest.mark.parametrize("file", ["site/parts-questions.html", "bare/parts-compare.zh.html"])
def test_questions_are_filtered_ordered_and_paired_by_their_marks(folder, browser, file):
    def shown(**choices):
        for name, value in choices.items():
            page.select_option(f"[name={name}]", value)
        return [int(re.search(r"\d+", h)[0]) for h in page.locator("article h2").all_inner_texts()]

    with opened(browser, folder / file) as page:
        assert shown(model="fair", outcome="partial") == [0, 1, 2]
        assert shown(order="lowest") == [1, 2, 0]
        assert shown(outcome="never") == [1, 2, 0]
        assert shown(beside="good", outcome="only_a") == [0]
        assert shown(outcome="", order="gap") == [1, 0, 2, 3]
        assert shown(outcome="only_b") == [1, 2]
        assert re.findall(r"\d+", page.inner_text("#pair")) == ["4", "1", "2", "1"]
        mark = page.inner_text("article >> nth=0 >> .outcome.partial >> nth=0")
        assert mark in ("◐ Partial 0.2", "◐ 部分正确 0.2")


def test_an_answers_fields_are_text_and_fit_a_phone(folder, browser):
    for width in (WIDE, 390):
        for page in each_opened(browser, [folder / "site/parts-questions.html"], width):
            page.select_option("[name=model]", "fair")
            page.wait_for_selector("article >> nth=1 >> .answer[open]")
            fields = page.locator("article >> nth=1 >> .answer[open] .fields li").all_inner_texts()
            assert fields == [f"◐ 0.4{FIELD}", "✗ 0__proto__"]
