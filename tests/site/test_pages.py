"""The pages of PerceptionBench and V*Bench, built from real logs and opened in Chromium."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval
from PIL import Image

from eyechart.results.report import Report, read_report
from eyechart.site.build import build_site
from eyechart.store.logs import Skipped
from eyechart.store.prices import Price
from tests import vstar
from tests.browser import chromium
from tests.files import picture, row, uri, write_rows
from tests.running import JUDGE, failure, is_judge, number, script
from tests.site.pages import (
    NARROW,
    WIDE,
    dead_links,
    each_opened,
    opened,
    parsed,
    serving,
    table,
    words,
)
from tests.wire_replies import Reply

BOARD = "data-jsonl-in-perceptionbench-s-format-1"
VSTAR = "test-questions-jsonl-in-v-bench-s-format"
ODD_NAME = "通义$x$<i>"
ODD_CATEGORY = "自定义 $<u>$"
MARKUP = '</script><img src="absent.png" onerror="alert(1)">'
KEY = "sk-in-an-error"


def reply(request):
    n = number(request)
    if is_judge(request):
        return script()(request)
    if "colour" in request.text:
        return "ANSWER: A"
    if request.model == "dead" or (request.model, n) == (ODD_NAME, 3):
        return failure(500, KEY)
    if request.model == ODD_NAME and n < 3:
        return [MARKUP, Reply("", finish="length"), "So. " * 1000 + "It is 2."][n]
    return f"<think>private</think>It is {n if n and (request.images or n < 4) else 'unclear'}."


def make_logs(folder):
    def run(task, model, dataset, args=None, **options):
        args, logs = {"dataset": str(dataset), **(args or {})}, str(folder / "logs")
        options |= {"task_args": args, "log_dir": logs, "max_retries": 0, "display": "none"}
        eval(f"eyechart/{task}", f"openai-api/site/{model}", log_realtime=False, **options)

    large, long = (uri(picture(size=size)) for size in ((1800, 20), (1800, 2)))
    rows = [row(0, image=[large, long]), *map(row, range(1, 11))]
    data = write_rows([*rows, row(11, error_category=ODD_CATEGORY)], folder / "data.jsonl")
    judged = {"model_roles": {"grader": JUDGE.replace("wire", "site")}}
    run("perceptionbench", "good", data, **judged)
    run("perceptionbench", "good", data, {"blind": True}, **judged)
    run("perceptionbench", ODD_NAME, data, log_images=False, **judged)
    run("perceptionbench", "brief", data, limit=(1, 2), **judged)
    run("perceptionbench", "dead", data, {"judge": "match"}, limit=1)
    choices = vstar.write_jsonl(vstar.questions(4), folder / "test_questions.jsonl")
    run("vstar_bench", "good", choices, log_images=False, epochs=2)
    (folder / "logs/torn.eval").write_text("not a log")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    with serving(reply, folder, "site", KEY):
        make_logs(folder)
    return folder


@pytest.fixture(scope="module")
def report(folder):
    prices = {f"openai-api/site/{name}": Price(input=1000, output=0) for name in ("good", "brief")}
    return read_report([str(folder / "logs")], prices)


@pytest.fixture(scope="module")
def site(folder, report):
    return build_site(report, folder / "site", with_published=True, with_questions=True).parent


@pytest.fixture(scope="module")
def browser(site):
    with chromium() as browser:
        yield browser


def test_the_ranking_gives_every_score_its_interval_counts_and_marks(site):
    assert table(site / f"{BOARD}.html", "ranking") == [
        ["1", "good", "91.7% [64.6, 98.5]", "12", "11", "1", "0", "0", "0", "0"],
        ["–", f"{ODD_NAME} incomplete", "75.0% [46.8, 91.1]", "12", "9", "1", "1", "1", "1", "0"],
        ["–", "brief partial", "100.0% [20.7, 100.0]", "1", "1", "0", "0", "0", "0", "0"],
    ]
    assert table(site / f"{BOARD}.html", "controls") == [
        ["good (blind)", "25.0% [8.9, 53.2]", "12", "3", "9", "0", "0", "0", "0"]
    ]


def test_capabilities_and_the_blind_score_have_their_counts(site):
    assert table(site / f"{BOARD}.html", "blind") == [
        ["good", "91.7% [64.6, 98.5] n = 12", "25.0% [8.9, 53.2] n = 12"]
    ]
    heat = table(site / f"{BOARD}.html", "capabilities")
    assert heat[-2] == ["brief partial", "–", "100.0% [20.7, 100.0] n = 1", "–"]
    count = table(site / f"{BOARD}-good.html", "capabilities")[0]
    assert count == ["Count Counting", "83.3% [43.6, 97.0] n = 6", "16.7% [3.0, 56.4] n = 6"]


def test_an_unknown_cost_is_unknown_and_a_partial_run_has_a_projection(site):
    good, odd, *_ = table(site / f"{BOARD}.html", "spending")
    assert (good[3], good[4], good[6], good[7]) == ("10.00", "15", "0.12", "unknown")
    assert (odd[3], odd[6]) == ("unknown", "unknown")
    text = words(parsed(site / f"{BOARD}.html"))
    assert f"Unknown, so not drawn: {ODD_NAME}." in text
    assert "asked 1 of 12 questions. Projected cost of a full run: 0.12. That leaves out" in text


def test_an_incomplete_run_has_its_command_wherever_its_score_is(site, report):
    [run] = [run for run in report.boards[0].runs if run.is_incomplete]
    command = f"eyechart complete {Path(run.next_steps.logs[0]).name}"
    for name in ("index", BOARD, f"{BOARD}-x-i"):
        assert any(command in words(e) for e in parsed(site / f"{name}.html").find_class("command"))
    assert any("missing" in row[1] for row in table(site / f"{BOARD}-x-i.html", "capabilities"))


def test_the_scorecard_says_when_a_column_is_not_the_published_benchmark(site):
    said = list(map(words, parsed(site / "index.html").find_class("caveat")))
    assert "vstar_bench is test_questions.jsonl in V*Bench's format." in said


def test_a_run_that_failed_has_no_score(site):
    text = words(parsed(site / f"{BOARD[:-1]}2.html"))
    assert "openai-api/site/dead has no score" in text
    assert "0.0%" not in text.partition("Published scores Other")[0]


def test_chance_is_shown_for_multiple_choice_alone(site):
    assert "chance, 37.5%" in words(parsed(site / f"{VSTAR}.html"))
    assert "line: chance" not in words(parsed(site / f"{BOARD}.html"))


def test_published_scores_stand_apart_with_their_credit(site):
    assert table(site / f"{VSTAR}.html", "published")[0] == ["People published", "98.95%"]
    assert "Source: Wu and Xie" in words(parsed(site / f"{VSTAR}.html"))
    assert not any(b"SEAL" in chart.read_bytes() for chart in site.glob("charts/*"))


def test_no_path_key_or_reasoning_is_published_and_a_torn_log_is_named(site, folder):
    for file in filter(Path.is_file, site.rglob("*")):
        for secret in (folder.name, KEY, "127.0.0.1", "<think>"):
            assert secret.encode() not in file.read_bytes(), file
    assert "torn.eval" in words(parsed(site / "index.html"))


def test_every_link_leads_somewhere(site):
    assert not dead_links(site)


def test_questions_and_published_scores_go_unless_asked_for(site, report):
    out = Path(shutil.copytree(site, "again"))
    build_site(replace(report, boards=report.boards[2:]), out)
    kept = [file.read_bytes() for file in out.rglob("*") if file.is_file()]
    assert not [data for data in kept if b"eyechartQuestion({" in data or b"It is 2." in data]
    assert len([*out.glob("pictures/*")]) == 4  # The eye chart's examples.
    assert not [*out.glob("*-questions.html"), *out.glob(f"{BOARD}*")]
    assert "SEAL" not in words(parsed(out / f"{VSTAR}.html"))


def test_boards_that_differ_say_how(report):
    board = replace(report.boards[2], differs=["prompt"])
    build_site(replace(report, boards=[board]), Path("out"))
    apart = parsed(Path(f"out/{VSTAR}.html")).get_element_by_id("apart")
    assert words(apart).endswith(f"What differs: Prompt {board.basis['prompt']}")


def test_a_report_of_nothing_says_so():
    assert "no results" in words(parsed(build_site(Report([], [], Skipped()), Path("out"))))


@pytest.mark.parametrize(("width", "suffix"), [(WIDE, ".zh.html"), (NARROW, ".html")])
def test_every_kind_of_page_opens_and_fits(browser, site, width, suffix):
    names = ("index", BOARD, f"{BOARD}-x-i", f"{BOARD}-questions", VSTAR)
    for page in each_opened(browser, (site / (name + suffix) for name in names), width):
        assert page.locator("main i, main u").count() == 0


def shown(page):
    return [
        int(text.split()[1])
        for text in page.eval_on_selector_all(
            "article h2", "all => all.map(heading => heading.firstChild.data)"
        )
    ]


def test_questions_are_filtered_and_paged_by_keyboard_in_either_language(browser, site):
    with opened(browser, site / f"{BOARD}-questions.html") as page:
        assert shown(page) == list(range(10))
        page.press("#next", "Enter")
        assert (shown(page), page.inner_text("#status")) == ([10, 11], "11–12 of 12")
        for outcome, ids in {"never": [0], "no_answer": [1], "missing": [3]}.items():
            page.select_option("[name=outcome]", outcome)
            assert shown(page) == ids
        page.select_option("[name=outcome]", "always")
        assert shown(page) == [2, *range(4, 12)]  # The blind run got most of these wrong.
        page.select_option("[name=outcome]", "wrong")
        page.select_option("[name=model]", label="good (blind)")
        page.press("[name=category]", "ArrowDown")
        assert shown(page) == [0, 4, 6, 8, 10]
        page.press(".language", "Enter")
        page.wait_for_url("**.zh.html#*")
        assert page.inner_text("#status") == "第 1–5 题，共 5 题"
        page.select_option("[name=outcome]", "missing")
        assert page.inner_text("#status") == "没有符合条件的题目。"


def test_a_question_has_its_picture_and_every_answer_as_text(browser, site):
    with opened(browser, site / f"{BOARD}-good.html") as page:
        page.click("text=See what it got wrong")
        page.wait_for_selector(".answer")
        assert shown(page) == [0]
        unclear = "It is unclear."
        assert page.locator(".reply").all_text_contents() == [unclear, MARKUP, unclear]
        files = [image.get_attribute("src") for image in page.locator("article img").all()]
        assert [Image.open(site / file).width for file in files] == [512, 900]
        assert page.locator("figcaption").all_text_contents() == [
            "The log holds only this preview. The model was sent the picture at 1800 × 20.",
            "Shrunk from 1800 × 2.",
        ]
        assert "Marking: Compared for 0." in page.inner_text("article")
        page.select_option("[name=outcome]", "always")
        page.select_option("[name=model]", label=ODD_NAME)
        page.wait_for_selector(".answer[open] >> text=This is the end of the reply")
        assert page.locator(".answer[open] .reply").first.inner_text().endswith("It is 2.")


def test_a_question_says_when_the_log_has_no_picture(browser, site):
    with opened(browser, site / f"{VSTAR}-questions.html") as page:
        text = page.locator("article:has(.answer) >> nth=0").inner_text()
        assert "since they were written without images" in text
        assert "epoch 2" in text
