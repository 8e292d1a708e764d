"""Reading the text that a picture spells in strokes."""

from importlib import import_module
from importlib.metadata import version
from typing import cast

from eyechart.errors import EyechartError
from eyechart.game.svg.drawing import RenderFailed
from eyechart.game.svg.pool import Died, Pool

_CPU_SECONDS = 120
_POOL = Pool("lettering", 1)


def lettering_version() -> str:
    """RapidOCR's version. Raises `EyechartError`, saying what to install, if it can't work."""
    try:
        # Imported, not just looked up: OpenCV can be installed and lack a system library.
        import_module("onnxruntime")
        import_module("rapidocr.main")
    except (ImportError, OSError) as error:
        raise EyechartError(
            f"lettering=true needs RapidOCR, which could not be loaded ({error}). To install it:\n"
            '  pip install "rapidocr>=3.10" onnxruntime'
        ) from None
    return version("rapidocr")


async def read_lettering(png: bytes) -> list[str]:
    """The pieces of text in the picture, then those pieces joined in reading order.

    Raises `RenderFailed` if the picture could not be read.
    """
    try:
        return cast(list[str], await _POOL.ask(png, _CPU_SECONDS))
    except Died as death:
        raise RenderFailed(f"reading the picture {death}") from None
