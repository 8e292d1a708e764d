from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import expect

from eyechart.store.description import SHORT_NAMES
from tests.browser import viewing
from tests.files import row, write_rows
from tests.game import Script, run_game, write_words
from tests.running import failure, run, script

expect.set_options(timeout=30_000)


MARKUP = "![x](http://127.0.0.1:9/x.png) | <b>bold</b> `$a$`"


def test_the_viewer_shows_questions_and_drawings(server):
    """One viewer and one browser serve both, since starting them takes longest."""
    server.reply = script({1: "It is nine.", 2: failure(400)})
    log = run(write_rows([row(n, error_category=name) for n, name in enumerate(SHORT_NAMES)]))
    players = Script(["A/B test", "apple"], skills=[1] * 3)
    server.reply = lambda request: MARKUP if request.model.endswith("p2") else players(request)
    write_words(players.words)
    game = Path(run_game().location).name
    with viewing(log.location) as page:
        check_the_figures_the_list_the_image_and_the_reason(page)
        page.goto(f"{page.url.partition('#')[0]}#/logs/{quote(game)}")
        check_the_drawing_and_each_guess_as_text(page)


def check_the_figures_the_list_the_image_and_the_reason(page):
    listed = page.get_by_role("row").filter(has_text="Q1: How many?")
    cells = ["1", "Q1: How many?", "1", "It is nine.", "0"]
    expect(listed.get_by_role("gridcell")).to_have_text(cells)
    expect(page.get_by_text("incomplete", exact=True).first).to_be_visible()
    expect(page.get_by_text("data.jsonl in PerceptionBench's format").first).to_be_visible()

    page.get_by_text("All scoring").click()
    for name in ("accuracy", "stderr", "no_answer", "missing", *SHORT_NAMES.values()):
        expect(page.get_by_text(name, exact=True).last).to_be_visible()
    page.keyboard.press("Escape")

    page.locator(".cm-content").first.fill('metadata.category == "visual_counting_error"')
    expect(page.get_by_role("row").filter(has_text="How many?")).to_have_count(1)
    page.locator(".cm-content").first.fill("")
    listed.click()
    expect(page.locator("img[src^='data:image/png']").first).to_have_js_property("naturalWidth", 24)
    page.get_by_role("tab", name="Scoring").click()
    expect(page.get_by_text("Compared for 1.").first).to_be_visible()


def check_the_drawing_and_each_guess_as_text(page):
    page.get_by_role("row").filter(has_text="regular · A/B test").click()
    page.get_by_role("tab", name="Scoring").click()
    expect(page.get_by_alt_text("The drawing")).to_have_js_property("naturalWidth", 512)
    expect(page.locator("tr").filter(has_text="openai/p1")).to_contain_text("hit")
    expect(page.locator("td code")).to_have_text(MARKUP)
