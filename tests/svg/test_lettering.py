import sys

import anyio
import pytest

from eyechart.errors import EyechartError
from eyechart.game.svg.geometry import Rect
from eyechart.game.svg.render import RenderFailed, lettering_version, read_lettering
from eyechart.game.svg.worker import draw, joined
from tests.svg.drawings import need, svg

CAT = "M34 38Q14 30 14 50T34 62 M40 64L50 36L60 64M44 54H56 M66 36H86M76 36V64"
VOLCANO = "M30 35V47Q28 58 17 65M30 48Q34 60 43 65M19 42L22 50M41 42L37 50 M70 35V64M58 44V64H82V44"


@pytest.mark.parametrize(("strokes", "word"), [(CAT, "CAT"), (VOLCANO, "火山")], ids=["en", "zh"])
def test_a_word_in_strokes_is_read(strokes, word, cairosvg):
    need(lettering_version)
    png = draw(
        svg(f'<path d="{strokes}" fill="none" stroke="#000" stroke-width="3"/>'), cairosvg
    ).png
    assert word in anyio.run(read_lettering, png)


def test_a_plain_picture_has_no_words(cairosvg):
    need(lettering_version)
    assert all(len(text) < 2 for text in anyio.run(read_lettering, draw(svg(), cairosvg).png))


def test_an_unreadable_picture_is_a_failure_and_not_a_clean_one():
    need(lettering_version)
    with pytest.raises(RenderFailed):
        anyio.run(read_lettering, b"not a PNG")


def test_pieces_are_joined_in_reading_order_though_they_wobble():
    pieces = [(Rect(60, 0, 40, 40), "T"), (Rect(0, 80, 90, 40), "DOG"), (Rect(0, 15, 50, 40), "HO")]
    assert joined(pieces) == ["HO", "T", "DOG", "HOT", "HOTDOG"]


def test_without_the_extra_lettering_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EyechartError, match='pip install "rapidocr'):
        lettering_version()
