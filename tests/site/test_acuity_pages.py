"""The eye chart's pages. One run is a scripted stand-in's log; the others are made up."""

import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
from inspect_ai import eval
from PIL import Image

from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import example, level_questions
from eyechart.generated.thresholds import Level, Status, Threshold
from eyechart.phrases import say, translate
from eyechart.results.answers import Answer
from eyechart.results.report import read_report
from eyechart.results.runs import Run
from eyechart.site.accuracy.rows import named
from eyechart.site.acuity.curves import curves_figure, series_of
from eyechart.site.acuity.pages import example_scene, target
from eyechart.site.acuity.words import chinese, interval
from eyechart.site.build import build_site
from eyechart.store.marks import Outcome
from tests.generated.charts import keen_to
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

BOARD = "acuity-seed-0"
ODD_NAME = "通义$x$<i>"
LETTERS, KEY = CHART_FAMILIES["letters"], CHART_FAMILIES["key"]


def made_up(name, hits, **options):
    """`hits` has each family's right answers by level, or None where all are missing."""
    answers = []
    for family, counts in hits.items():
        for level, (amount, right) in enumerate(zip(family.amounts, counts, strict=False)):
            for n in range(12):
                marked = Outcome.CORRECT if n < (right or 0) else Outcome.WRONG
                outcome = Outcome.MISSING if right is None else marked
                place = {"options": family.options(amount), "amount": amount}
                id = f"{family.name}-made-up-{level}-{n}"
                answers.append(Answer(id, 1, outcome, family.name, **place))
    return Run(name, {}, options, len(answers), answers=answers, name=name)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    with serving(keen_to({"letters": LETTERS.amounts[2]}, per_level=2), folder, "chart"):
        args, logs = {"families": "letters", "per_level": 2}, str(folder / "logs")
        model = f"openai-api/chart/{ODD_NAME}"
        eval("eyechart/acuity", model, task_args=args, log_dir=logs, display="none")
    report = read_report([logs], {})
    report.boards[0].runs += [
        made_up("keen", {LETTERS: [None] * 2, KEY: [12] * 9}),
        made_up("guesser", {LETTERS: [0] * 9}, blind=True),
        made_up("leak", {LETTERS: [2] + [0] * 8, KEY: [3] * 9}, blind=True),
    ]
    return report


@pytest.fixture(scope="module")
def site(report, tmp_path_factory):
    return build_site(report, tmp_path_factory.mktemp("site"), with_questions=True).parent


def test_only_a_measured_threshold_has_a_number(site):
    key, letters = (
        [re.sub(r" n = \d+", "", cell) for cell in row[1:]]
        for row in table(site / f"{BOARD}.html", "thresholds")
    )
    assert key == ["–", "never fails", "–", "at chance throughout"]
    assert letters[1:] == [
        "too few answers 24 missing",
        "at chance throughout",
        "fails the easiest level",
    ]
    value = re.fullmatch(r"([\d.]+) px \[.+, .+\]", letters[0])[1]
    assert LETTERS.amounts[3] < float(value) < LETTERS.amounts[2]


def test_an_interval_has_the_same_ends_as_in_the_terminal():
    levels = tuple(Level(amount, 0.5, 1, 1) for amount in (64, 4))
    for low, high, shown in ((6.28, None, "[6.2, >64]"), (None, 20.1, "[<4, 21]")):
        result = Threshold(LETTERS, levels, 0, Status.MEASURED, value=9, low=low, high=high)
        assert interval(result) == shown
        assert re.findall(r"[\d.]+", " ".join(result.ends())) == re.findall(r"[\d.]+", shown)


def test_a_run_has_its_accuracy_marks_and_counts_at_each_level(site):
    assert table(site / f"{BOARD}.html", "ranking")[1][1] == "keen incomplete"
    [levels] = table(site / f"{BOARD}-x-i.html", "levels")
    assert levels[3:5] == [f"{LETTERS.amounts[2]:g} 2/2", f"{LETTERS.amounts[3]:g} 0/2"]
    assert "eyechart complete" in words(parsed(site / f"{BOARD}-keen.html"))
    assert "It was asked 2 of the 11 families." in words(parsed(site / f"{BOARD}-keen.html"))


def test_a_level_shows_its_right_answers_and_not_what_the_curve_credits(report, tmp_path):
    mute = made_up("mute", {KEY: [0] * 6})
    mute.answers = [each._replace(outcome=Outcome.NO_ANSWER) for each in mute.answers]
    build_site(replace(report, boards=[replace(report.boards[0], runs=[mute])]), tmp_path)
    [levels] = table(tmp_path / f"{BOARD}-mute.html", "levels")
    assert levels[1:7] == [f"{amount} 0/12" for amount in KEY.amounts]


def test_a_run_s_chart_says_in_words_why_there_is_no_threshold(site):
    for suffix, phrase in ((".html", "never fails"), (".zh.html", "始终未失败")):
        section = parsed(site / f"{BOARD}-keen{suffix}").get_element_by_id("thresholds")
        assert phrase in (site / section.find(".//img").get("src")).read_text(encoding="utf-8")


def test_a_blind_run_says_where_it_is_above_chance(site):
    none, some = map(words, parsed(site / f"{BOARD}.html").find_class("blind"))
    assert none.startswith("guesser got no pictures, and is above chance in no family")
    assert some.startswith("leak got no pictures, yet is above chance in: letters (")
    assert some in words(parsed(site / f"{BOARD}-leak.html"))


def test_the_examples_are_those_that_no_run_asks_without_their_padding(site):
    articles = parsed(site / f"{BOARD}-key.html").findall(".//article")
    assert len(articles) == len(KEY.amounts)
    question = example(KEY, len(articles))
    assert f"Answer: {question.answer}" in words(articles[-1])
    for link, sent in zip(articles[-1].iter("a"), question.pictures.load(), strict=True):
        file = site / link.get("href")
        assert Image.open(file).tobytes() == Image.open(io.BytesIO(sent)).tobytes()
        assert file.stat().st_size < len(sent)
    assert [len(articles[n].find_class("crop")) for n in (0, -1)] == [0, 1]


@pytest.mark.parametrize("name", ["occlusion", "shape", "key", "letters", "search"])
def test_a_tiny_target_is_found_for_its_enlargement(name):
    family = CHART_FAMILIES[name]
    assert target(example_scene(family, len(family.amounts))[0])[3] < 20


def test_logs_of_another_version_get_no_examples_and_a_failed_run_no_score(report):
    [board] = report.boards
    retired = made_up("retired", {replace(KEY, name="gone"): [12]})
    old = replace(board, runs=[board.runs[0], retired], basis=board.basis | {"task version": "0"})
    dead = replace(board, runs=[], failed=board.runs[1:2])
    build_site(replace(report, boards=[old, dead]), out := Path("out"))
    assert "logs are of task version 0" in words(parsed(out / f"{BOARD}-1-letters.html"))
    assert "keen has no score" in words(parsed(out / f"{BOARD}-2.html"))
    assert not parsed(out / f"{BOARD}-1-letters.html").find_class("examples")


def test_every_family_and_status_has_its_chinese():
    assert chinese().keys() == CHART_FAMILIES.keys()
    for parts in chinese().values():
        assert parts.keys() == {"name", "axis", "unit", "claim"}
        assert parts["claim"].count("{}") == 1
    for status in Status:
        for kind in ("status", "meaning"):
            assert not translate("zh", say(f"acuity.{kind}.{status}")).isascii()


def test_the_curves_are_one_figure_with_a_curve_only_where_there_is_a_threshold(report):
    figure = curves_figure(series_of(named(report.boards[0].runs)))
    assert sum(len(line.get_xdata()) > 20 for line in figure.axes[0].lines) == 1


def test_every_link_leads_somewhere(site):
    assert not dead_links(site)
    assert parsed(site / "index.html").xpath(f"//dt/a[@href='{BOARD}.html']")


def test_every_kind_of_page_opens_and_fits_and_names_stay_text(site, browser):
    for width, suffix in ((WIDE, ".zh.html"), (NARROW, ".html")):
        files = (site / (BOARD + name + suffix) for name in ("", "-x-i", "-letters", "-questions"))
        for page in each_opened(browser, files, width):
            assert ODD_NAME in page.text_content("main")
            assert page.locator("main i").count() == 0


def test_questions_keep_their_pixels_their_order_and_their_level(site, browser):
    assert words(parsed(site / f"{BOARD}.html").xpath("//tbody/tr/th")[0]).endswith(
        "higher is better"
    )
    assert "lower is better" in words(parsed(site / f"{BOARD}-letters.html"))
    with opened(browser, site / f"{BOARD}-questions.zh.html", NARROW) as page:
        page.select_option("[name=category]", label="字母")
        page.select_option("[name=model]", label=ODD_NAME)
        shown = Image.open(site / page.get_attribute("article >> nth=0 >> img", "src"))
        [sent] = next(level_questions(LETTERS, 1, 0, 1)).pictures.load()
        assert (
            shown.convert("RGB").tobytes() == Image.open(io.BytesIO(sent)).convert("RGB").tobytes()
        )
        assert page.locator("article h2 >> nth=0 >> .badge").all_inner_texts() == [
            "字母",
            f"第 1 级：{LETTERS.amounts[0]:g} 像素",
        ]
        page.select_option("[name=model]", label="keen")
        headings = page.locator("article h2").all_inner_texts()
        assert [int(re.search(r"-0-(\d+)", text)[1]) for text in headings] == list(range(10))
