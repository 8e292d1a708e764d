import pytest

from eyechart.game.svg.render import renderer_version
from tests.svg.drawings import need


@pytest.fixture(params=["cairosvg", "resvg"])
def renderer(request):
    need(renderer_version, request.param)
    return request.param


@pytest.fixture
def cairosvg():
    need(renderer_version, "cairosvg")
    return "cairosvg"
