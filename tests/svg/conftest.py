from functools import partialmethod

import pytest
from PIL import Image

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


@pytest.fixture(autouse=True)
def uncompressed(monkeypatch):
    """For pictures drawn in this process: compressing them takes as long as drawing them."""
    monkeypatch.setattr(Image.Image, "save", partialmethod(Image.Image.save, compress_level=0))
