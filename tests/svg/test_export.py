import pytest
from lxml import etree

from eyechart.game.svg.source import checked_svg
from eyechart.game.svg.worker import draw

CIRCLE = '<circle id="c" cx="5" cy="5" r="3"/>'


def svg(inside):
    return f'Here it is:\n<svg viewBox="0 0 20 20">{CIRCLE}{inside}</svg> Enjoy!'


@pytest.mark.parametrize(
    "inside",
    [
        "<title>a cat</title><desc>a cat</desc><!-- a cat -->",
        '<set attributeName="onclick" to="alert(1)"/><animate attributeName="r" to="9"/>',
        '<form xmlns="http://www.w3.org/1999/xhtml" action="https://example.org"/>',
        '<?page go="https://example.org"?>',
    ],
)
def test_what_no_guesser_saw_is_left_out(inside):
    assert checked_svg(svg(inside)) == checked_svg(svg(""))


@pytest.mark.parametrize(
    "inside", ["<script/>", '<g onload="x()"/>', '<a href="https://a.b"/>', "<g"]
)
def test_a_drawing_that_breaks_a_rule_has_no_file(inside):
    assert checked_svg(svg(inside)) is None


def test_the_file_is_the_same_picture():
    reply = svg('<style><![CDATA[svg > use { fill: red }]]></style><use xlink:href="#c" x="9"/>')
    file = checked_svg(reply)
    assert etree.fromstring(file).tag == "{http://www.w3.org/2000/svg}svg"
    assert draw(file.decode(), "cairosvg").png == draw(reply, "cairosvg").png
