import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from eyechart.game.svg.render import UNSUPPORTED
from eyechart.game.svg.source import parse
from eyechart.game.svg.translate import translate
from eyechart.game.svg.worker import draw
from tests.files import ROOT, opened, outside
from tests.svg.drawings import CIRCLE, svg
from tests.svg.fidelity import WHITE, difference

FEATURES = sorted((ROOT / "tests/cases/svg_features").rglob("*.svg"))
LOOSER = {
    ("pattern_kinds", "resvg"): 0.05,  # Tiles are rounded to whole pixels, so the repeats drift.
    ("filter_rough", "cairosvg"): 0.06,  # Displacement is left out.
}


@pytest.mark.parametrize("file", FEATURES, ids=lambda file: file.stem)
def test_a_feature_looks_as_in_chromium(file, renderer):
    rendered = draw(file.read_text(encoding="utf-8"), renderer)
    assert rendered.foul in (None, "blank")
    share = difference(rendered.png or WHITE, file.parent / "chromium" / f"{file.stem}.png")
    assert share <= LOOSER.get((file.stem, renderer), 0.02)


def test_drawings_by_models_look_as_in_chromium(renderer):
    # A sample; benchmarks/render_fidelity.py takes them all.
    files = sorted(outside("drawings/prepared").glob("*.svg"))[::15]
    assert files
    for file in files:
        png = draw(file.read_text(encoding="utf-8"), renderer).png
        assert difference(png, outside(f"drawings/chromium/{file.stem}.png")) < 0.03, file.name


BLUR = '<filter id="f"><feGaussianBlur stdDeviation="1"/></filter>'


@pytest.mark.parametrize(
    ("body", "flag"),
    [
        (f'{BLUR}<g filter="url(#f)">{CIRCLE}</g>', "filter"),
        (f"<style>circle{{filter:blur(1px)}}</style>{CIRCLE}", "filter"),
        (f'<g>{CIRCLE}<animate attributeName="opacity" from="0" to="1" dur="1s"/></g>', "animate"),
        (f"<style>circle{{animation:spin 1s}}</style>{CIRCLE}", "animate"),
    ],
)
def test_what_the_rules_name_is_flagged_and_the_rest_drawn(body, flag, renderer):
    rendered = draw(svg(body), renderer)
    assert rendered.flags == ((flag,) if flag in UNSUPPORTED[renderer] else ())
    assert opened(rendered.png).getpixel((256, 256)) == (255, 0, 0)


def test_an_unused_filter_is_not_flagged(cairosvg):
    assert draw(svg(BLUR + CIRCLE), cairosvg).flags == ()


@pytest.mark.parametrize(
    ("style", "flag"),
    [
        ("fill:rgb(from red r g b / 10%)", "relative colour"),
        ("mask-image:conic-gradient(transparent, black)", "conic-gradient"),
    ],
)
def test_an_overlay_that_cannot_be_translated_is_flagged_and_left_out(style, flag, renderer):
    rendered = draw(svg(f'{CIRCLE}<rect width="100" height="100" style="{style}"/>'), renderer)
    assert rendered.flags == (flag,)
    assert rendered.png == draw(svg(), renderer).png


def test_a_stroke_that_does_not_scale_is_measured_in_pixels(renderer):
    line = '<path d="M0 5H10" stroke="#000" stroke-width="8" vector-effect="non-scaling-stroke"/>'
    image = opened(draw(svg(f'<g transform="scale(10)">{line}</g>'), renderer).png)
    assert sum(image.getpixel((256, y))[0] < 128 for y in range(512)) == 8


ODD = "0 -1 1e30 1e-30 50% none NaN url(#a) url( calc(1/0) var( rgb() 1, /**/ scale(0) #g M0"


@given(st.sampled_from(FEATURES), st.randoms(use_true_random=False))
def test_odd_values_are_translated_without_error(file, random):
    root = parse(file.read_text(encoding="utf-8"))
    for element in root.iter():
        for name in element.attrib:
            if name != "href" and random.random() < 0.2:
                element.set(name, random.choice(["", *ODD.split()]))
    assert etree.fromstring(translate(root)[0]).get("width") == "512"
