import pytest
from lxml import etree

from eyechart.site.charts import Dot, fitted, heat_map, ranking_chart, scatter_chart, text_width
from eyechart.site.site import Site
from eyechart.stats.intervals import Estimate

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NAME = r"通义 $\x$ <b>&"


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def around(value):
    return Estimate(value, value - 0.1, value + 0.2, 10)


def svg(drawn):
    return etree.parse(drawn.address)


def texts(drawn):
    return {text.text: text for text in svg(drawn).iter("{*}text")}


def test_a_dot_lies_at_its_value_and_its_name_stays_text(site):
    drawn = ranking_chart(site, [Dot(NAME + "\x00", around(0.3))])
    [dot] = [use for use in svg(drawn).iter("{*}use") if "fill: #0b5cad" in use.get("style", "")]
    assert float(dot.get("x")) == pytest.approx(float(texts(drawn)["30%"].get("x")))
    assert {NAME + " ", "30.0"} <= texts(drawn).keys()


def test_a_cell_lies_at_its_row_and_column_and_an_absent_one_is_not_zero(site):
    scores = [[around(0.1), None], [around(0.3), around(0.4)]]
    found = texts(heat_map(site, ["a", "b"], [NAME, "y"], scores))
    assert found["30.0"].get("x") == found[NAME].get("x")
    assert float(found["30.0"].get("y")) == pytest.approx(float(found["b"].get("y")), abs=1)
    assert found["–"].get("x") == found["y"].get("x")


def test_a_free_model_stays_on_a_chart_of_costs(site):
    points = [(0, Dot("free", around(0.5))), (500, Dot(NAME, around(0.7)))]
    assert {"free", NAME, "0"} <= texts(scatter_chart(site, points)).keys()


def test_crowded_points_carry_their_numbers(site):
    dots = [Dot(f"a rather long name {n}", around(0.5), short_label=f"#{n}") for n in range(16)]
    chart = scatter_chart(site, [(1, dot) for dot in dots])
    assert {dot.short_label for dot in dots} <= texts(chart.narrow).keys()


def test_a_long_name_keeps_its_end():
    short = fitted("provider/" * 20 + "model (blind) †", 200)
    assert short.endswith("(blind) †")
    assert text_width(short) <= 200
