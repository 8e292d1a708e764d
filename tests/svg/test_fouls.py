import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.game.svg.render import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, Fouled
from eyechart.game.svg.source import last_svg, parse
from eyechart.game.svg.translate import translate
from eyechart.game.svg.worker import draw
from tests.files import cases, opened, picture
from tests.svg.drawings import CIRCLE, svg
from tests.svg.fidelity import difference


@pytest.mark.parametrize("case", cases("drawings.jsonl"))
def test_a_reply_gets_its_foul(case, renderer):
    rendered = draw(case["reply"], renderer)
    assert rendered.foul == case["foul"]
    assert (rendered.png is None) == bool(rendered.cause) == bool(case["foul"])


@pytest.fixture(scope="module")
def circle():
    return io.BytesIO(draw(svg(), "cairosvg").png)


@pytest.mark.parametrize("case", cases("svg_features/replies.jsonl"))
def test_a_slip_is_repaired_to_the_same_picture_and_a_foul_is_named(case, cairosvg, circle):
    rendered = draw(case["reply"], cairosvg)
    assert rendered.foul == case["foul"], rendered.cause
    if rendered.png:
        assert difference(rendered.png, circle) < 0.002


def test_the_picture_is_square_on_white_and_says_nothing_else(renderer):
    wide = f'<svg viewBox="0 0 200 100"><title>secret</title>{CIRCLE}</svg>'
    rendered = draw(wide, renderer)
    image = opened(rendered.png)
    assert (image.size, image.mode, image.info, image.text) == ((512, 512), "RGB", {}, {})
    assert (image.getpixel((0, 0)), image.getpixel((128, 256))) == ((255, 255, 255), (255, 0, 0))
    assert rendered.elements == 3


def deep(depth):
    group = '<g transform="translate(.01)" opacity=".999" style="clip-path:inset(0)">'
    return svg(group * (depth - 2) + CIRCLE + "</g>" * (depth - 2))


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (deep, MAX_DEPTH),
        (lambda count: svg(CIRCLE + "<g/>" * (count - 2)), MAX_ELEMENTS),
        (lambda size: svg(CIRCLE + " " * (size - len(svg()))), MAX_BYTES),
    ],
    ids=["depth", "elements", "bytes"],
)
def test_a_drawing_may_reach_a_limit_but_not_pass_it(build, limit, renderer):
    assert draw(build(limit), renderer).foul is None
    assert draw(build(limit + 1), renderer).foul == "invalid"


def test_nesting_beyond_the_parser_is_invalid_too():
    assert draw(svg("<g>" * 4000 + "</g>" * 4000), "cairosvg").foul == "invalid"


def test_no_address_reaches_a_renderer(tmp_path):
    file = tmp_path / "secret.png"
    file.write_bytes(picture())
    source = svg(
        f'<image href="{file}"/><use href="{file}"/><style>@import "{file}";</style>'
        f'<filter id="f"><feImage href="{file}"/><feFlood href="{file}"/></filter>'
        f'<rect width="9" height="9" filter="url(#f)" fill="url({file})" mask="url({file})"/>'
    )
    translated = translate(parse(source))[0]
    assert "feFlood" in translated
    assert "secret" not in translated


PROSE = st.lists(
    st.sampled_from(
        ["An <svg> tag.", "`<svg x='1'>`", "So </svg>.", "```", "<!--", "it's", "a < b & c", "猫"]
    )
).map("\n".join)
SCRAPS = [
    "<svg>",
    "<svg a='",
    "</svg>",
    "<g>",
    "</g>",
    "<!--",
    "-->",
    "<![CDATA[",
    "]]>",
    "&",
    "'>",
]


@given(PROSE, PROSE)
def test_prose_does_not_change_which_drawing_is_found(before, after):
    assert last_svg(f"{before}\n{svg()}\n{after}") == svg()


@given(st.integers(0, len(svg()) - 1))
def test_a_cut_off_second_try_leaves_the_first(cut):
    first = svg("<g/>")
    assert last_svg(f"{first}\nAgain:\n{svg()[:cut]}") == first


@given(st.lists(st.sampled_from(SCRAPS) | st.text(max_size=3)).map("".join))
def test_any_markup_is_a_tree_or_invalid(body):
    try:
        outcome = parse(last_svg(svg(body)) or "").tag
    except Fouled as fouled:
        outcome = fouled.foul
    assert outcome in ("svg", "invalid")
