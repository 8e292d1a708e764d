"""The front page, tiers, and runs side by side, from a suite and a few single runs."""

import re
import shlex
from contextlib import chdir
from pathlib import Path
from random import Random

import pytest
from inspect_ai import eval
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.scorecard import scorecard
from eyechart.site.accuracy.pages import BoardPages
from eyechart.site.accuracy.rows import who_leads
from eyechart.site.build import add_front_page
from eyechart.site.site import NavEntry, Site
from eyechart.store.logs import Skipped
from eyechart.store.marks import Outcome
from tests.browser import chromium
from tests.commands import as_json, eyechart, refused
from tests.diagnosis.planted import OPTIONS, key_of, write_questions
from tests.running import number
from tests.site.pages import (
    NARROW,
    WIDE,
    broken_pictures,
    dead_links,
    opened,
    overflows,
    parsed,
    serving,
    table,
    words,
)
from tests.suites.lab import write_suite

TITLE = "Lab <i>视觉</i>"
RIGHT = {"best": range(11), "next": [*range(9), 11], "weak": range(2), "cut": range(12)}


def reply(request):
    n = number(request)
    if request.model == "mute":
        return "I can't tell."
    return key_of(n) if n in RIGHT[request.model] and request.images else OPTIONS[0]


def run(model, args=None, **options):
    args = {"dataset": "own.jsonl", **(args or {})}
    options |= {"task_args": args, "log_dir": "logs/single", "display": "none"}
    return eval("eyechart/visual_qa", f"openai-api/front/{model}", **options)[0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("front")
    with serving(reply, folder, "front"), chdir(folder):
        write_questions(12)
        write_questions(4, "few.jsonl", is_open=lambda n: True)
        steps = enumerate(["weak", "next", "best"], 1)
        models = [{"model": f"openai-api/front/{n}", "name": n, "step": 100 * s} for s, n in steps]
        benchmarks = [{"task": "visual_qa", "dataset": f"{name}.jsonl"} for name in ("own", "few")]
        write_suite(models, benchmarks, judge=None, log_images=False)
        assert eyechart("run", "suite.yaml").exit_code == 0
        own = [
            log
            for log in Path("logs").glob("*.eval")
            if read_eval_log(log, True).eval.dataset.samples == 12
        ]
        assert eyechart("report", *own, "--out", "bare").exit_code == 0
        run("mute")
        run("best", {"circular": True}, limit=2)
        run("best", {"blind": True})
        # As a kill leaves it, with the last questions never reached.
        cut = read_eval_log(location := run("cut").location)
        cut.samples, cut.status, cut.results = cut.samples[:2], "cancelled", None
        write_eval_log(cut, location)
        flags = ("--title", TITLE, "--out", "site", "--with-questions")
        assert eyechart("report", "logs", *flags).exit_code == 0
    return folder


@pytest.fixture(scope="module")
def browser(folder):
    with chromium() as browser:
        yield browser


def test_the_front_page_opens_with_the_scorecard_then_trends_leads_and_pictures(folder):
    page = parsed(folder / "site/index.html")
    assert words(page.find(".//h1")) == words(page.find_class("brand")[0]) == TITLE
    assert page.xpath("//section/@id") == ["scorecard", "trends", "leads", "pictures"]
    column = [words(cell) for cell in page.xpath("//thead//th")].index("own")
    shown = {r[0]: r[column].split()[0] for r in table(folder / "site/index.html", "scorecard")}
    card = as_json("report", folder / "logs", "--scorecard")
    scores = {row["name"]: row["scores"].get("own") for row in card}
    assert all(shown[name] == f"{100 * scores[name]['score']:.1f}" for name in ("best", "weak"))
    assert len(page.xpath("//*[@id='trends']//img")) == 2
    assert page.xpath("//*[@id='pictures']//a[contains(@href, 'questions.html#question=')]")
    assert "eye chart" in words(parsed(folder / "bare/index.html").get_element_by_id("pictures"))
    assert not dead_links(folder / "site") + dead_links(folder / "bare")
    assert "need --out" in refused("report", folder / "logs", "--title", TITLE)


def test_tiers_and_the_sentence_agree_with_compare(folder):
    rows = table(folder / "site/own-jsonl.html", "ranking")
    assert [row[:2] for row in rows] == [
        ["1", "best"],
        ["1", "next"],
        ["2", "weak"],
        ["2", "mute"],
        ["–", "cut incomplete"],
    ]
    for other, is_ahead in [("next", False), ("weak", True)]:
        found = as_json("compare", "best", other, "--in", folder / "logs", "--board", "own")
        assert (found["overall"]["p"] < 0.05) == is_ahead
    assert (
        "best scores highest, with 91.7%, but the lead may be chance: a paired test can't tell it "
        "from next."
    ) in words(parsed(folder / "site/index.html"))
    controls = words(parsed(folder / "site/own-jsonl.html").get_element_by_id("controls"))
    assert all(text in controls for text in ("A blind run gets", "A circular run asks"))


def test_an_interrupted_run_is_on_the_index_with_a_command_that_works_there(folder):
    said = words(parsed(folder / "site/index.html").get_element_by_id("leads"))
    command = re.search(
        r"not ranked: cut\. In the folder where this site was built, run (.+?eval)", said
    )
    assert (folder / shlex.split(command[1])[2]).is_file()
    assert table(folder / "site/own-jsonl-cut.html", "capabilities")[0][1].startswith("16.7%")


def test_an_interrupted_run_says_why_its_categories_beat_its_score(folder):
    [log] = (
        f for f in folder.glob("logs/single/*") if read_eval_log(f, True).status == "cancelled"
    )
    assert eyechart("report", log, "--out", "site").exit_code == 0
    assert table(Path("site/own-jsonl-cut.html"), "capabilities")[1:] == [
        ["kind 1", "100.0% [20.7, 100.0] n = 1"],
        ["Not reached", "0.0% n = 10"],
    ]
    page = words(parsed(Path("site/own-jsonl-cut.html")))
    assert "The run stopped before 10 questions" in page
    assert f"In the folder of its logs, run eyechart complete {log.name}" in page


@pytest.mark.parametrize(("width", "suffix"), [(WIDE, ".html"), (NARROW, ".zh.html")])
@pytest.mark.parametrize("kind", ["site/own-jsonl-questions", "bare/own-jsonl-compare"])
def test_two_runs_are_set_side_by_side(folder, browser, kind, width, suffix):
    def shown():
        return [int(re.search(r"\d+", h)[0]) for h in page.locator("article h2").all_inner_texts()]

    with opened(browser, folder / (kind + suffix), width) as page:
        page.select_option("[name=model]", label="next")
        page.select_option("[name=beside]", label="best")
        page.select_option("[name=outcome]", "only_b")
        assert shown() == [9, 10]
        assert re.findall(r"\d+", page.inner_text("#pair")) == ["12", "1", "2", "9", "0"]
        page.wait_for_selector("article >> nth=0 >> .outcome")
        assert page.locator("article >> nth=0").locator(".outcome").count() == 2
        assert not overflows(page)
        page.press(".skip", "Enter")
        assert page.evaluate("document.activeElement.id") == "content"
        page.reload()
        assert shown() == [9, 10]
        page.select_option("[name=model]", label="weak")
        assert re.search("best is ahead|best 确实领先", page.inner_text("#pair"))


def test_refusals_and_rotations_can_be_read(folder, browser):
    with opened(browser, folder / "site/own-jsonl-mute.html", NARROW) as page:
        page.click("text=See what it got wrong")
        assert page.inner_text("#status:not(:empty)") == "1–10 of 12"
        page.select_option("[name=model]", label="best (circular)")
        page.select_option("[name=outcome]", "correct")
        page.wait_for_selector("article >> nth=0 >> .answer[open]")
        assert (
            page.locator(".answer[open] >> nth=0").locator(".reply").all_inner_texts()
            == ["birch"] * 4
        )
        page.goto((folder / "site/few-jsonl-questions.html").as_uri())
        assert "a suite with log_images: false" in page.inner_text("article .aside")
        page.goto((folder / "site/index.html").as_uri())
        assert not broken_pictures(page)
        title = page.inner_text(".exhibits b")
        page.click(".exhibits a")
        assert title in page.inner_text("article >> nth=0 >> p.verbatim")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Only the front page, of 16 benchmarks and 30 made-up models."""
    site, random, boards = Site(tmp_path_factory.mktemp("crowded")), Random(0), []
    for b in range(16):
        board = Board(f"benchmark_number_{b}", f"Benchmark {b}", "published", {"data": str(b)})
        for m in range(30):
            marks = (
                Outcome.CORRECT if random.random() < m / 30 else Outcome.WRONG for _ in range(30)
            )
            answers = [Answer(n, 1, mark, "all") for n, mark in enumerate(marks)]
            name = f"vendor/a-vision-model-{m}b-instruct"
            board.runs.append(Run(name, {}, {}, 30, answers=answers, name=name))
        board.runs.sort(key=lambda run: -run.score.value)
        boards.append(pages := BoardPages(site, board, board.title, board.title))
        site.entries.append(NavEntry("index", board.title, who_leads(pages.ranking.entries)))
    card = scorecard(Report([each.board for each in boards], [], Skipped()))
    add_front_page(site, card, boards, Skipped())
    site.render()
    return site.folder


def test_a_crowded_scorecard_fits_a_desk_and_keeps_its_names_on_a_phone(crowded, browser):
    assert sum(f.stat().st_size for f in crowded.rglob("*") if f.is_file()) < 500_000
    scroll = "document.querySelector('#scorecard .scroll')"
    with opened(browser, crowded / "index.html") as page:
        assert page.evaluate(f"{scroll}.scrollWidth <= {scroll}.clientWidth")
        assert page.locator(".masthead").bounding_box()["height"] < 70
    with opened(browser, crowded / "index.zh.html", NARROW) as page:
        page.evaluate(f"{scroll}.scrollLeft = 9999")
        name, last = (
            page.locator(f"tbody tr >> nth=0 >> {c}").last.bounding_box() for c in ("th", "td")
        )
        assert 0 <= name["x"] < name["x"] + name["width"] < last["x"] < NARROW
        assert not overflows(page)
