import anyio
import pytest
from lxml import etree

from eyechart.files.text import DATA
from eyechart.game.svg.render import render_reply
from eyechart.game.words import word_list
from eyechart.store.record import ZONES

DRAWINGS = sorted((DATA / "drawings").glob("*.svg"))
each_drawing = pytest.mark.parametrize("file", DRAWINGS, ids=lambda file: file.stem)


def test_the_drawings_are_of_english_words_from_every_zone():
    zones = {word.word: word.zone for word in word_list("en").words}
    assert len(DRAWINGS) == 24
    assert {zones[file.stem] for file in DRAWINGS} == set(ZONES)


@each_drawing
def test_a_drawing_is_plain_shapes_that_do_not_name_the_word(file):
    svg = etree.parse(file).getroot()
    assert svg.get("viewBox") == "0 0 512 512"
    tags = {etree.QName(element).localname for element in svg.iter()}
    assert tags <= {"svg", "g", "path", "rect", "circle", "ellipse"}
    assert file.stem not in file.read_text(encoding="utf-8")


@each_drawing
def test_a_drawing_is_rendered_with_no_foul_or_flag(file):
    rendered = anyio.run(render_reply, file.read_text(encoding="utf-8"), "cairosvg")
    assert rendered.foul is None
    assert not rendered.flags
    assert rendered.png
