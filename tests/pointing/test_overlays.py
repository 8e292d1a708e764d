"""A pointing question's page shows the target, and where each model pointed."""

from pathlib import Path

import pytest

from tests.browser import chromium
from tests.commands import eyechart
from tests.files import write_rows
from tests.pointing.pointers import ask, scene
from tests.site.pages import NARROW, broken_pictures, opened, overflows


def test_the_target_and_the_point_are_drawn_at_their_places_and_a_tiny_one_is_enlarged(server):
    Path("a.png").write_bytes(scene((2000, 1000), box := (500, 750, 520, 770)))
    sheet = write_rows([{"image": "a.png", "question": "The mark?", "answer": list(box)}])
    server.reply = lambda _: "[900, 100]"
    ask(sheet, args={"coordinates": "thousandths"})
    eyechart("report", "logs", "--out", "site", "--with-questions")
    file = next(Path("site").glob("*questions.html"))
    with chromium() as browser, opened(browser, file, NARROW) as page:
        page.wait_for_selector(".overlaid")
        assert not broken_pictures(page)
        assert not overflows(page)
        assert page.locator(".overlaid").count() == 2
        whole = page.locator(".overlaid").first
        frame = whole.bounding_box()
        for kind, place in (("target", (0.25, 0.75)), ("said", (0.9, 0.1))):
            at = whole.locator(f".{kind}").bounding_box()
            shares = [(at[a] - frame[a]) / frame[b] for a, b in (("x", "width"), ("y", "height"))]
            assert shares == pytest.approx(place, abs=0.01)
