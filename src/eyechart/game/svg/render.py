"""From a model's reply to a checked drawing and its PNG."""

import os
from importlib.metadata import version
from typing import cast, get_args

from eyechart.errors import EyechartError
from eyechart.game.svg.drawing import (
    MAX_BYTES,
    MAX_CPU_SECONDS,
    MAX_ELEMENTS,
    Foul,
    Rendered,
    Renderer,
    RenderFailed,
)
from eyechart.game.svg.pool import Died, Pool

__all__ = [
    "MAX_BYTES",
    "MAX_ELEMENTS",
    "TRANSLATION_VERSION",
    "RenderFailed",
    "render_reply",
    "renderer_version",
    "unsupported",
]

# Raise this whenever a change to the checks or the translation changes pictures or fouls.
TRANSLATION_VERSION = 1

_POOLS = {name: Pool(name, min(4, os.cpu_count() or 1)) for name in get_args(Renderer)}
_INSTALL_RESVG = 'pip install "resvg-py>=0.5"'


def renderer_version(renderer: Renderer) -> str:
    """The renderer's version. Raises `EyechartError`, saying what to install, if it can't work."""
    if renderer == "resvg":
        try:
            import resvg_py
        except ImportError:
            raise EyechartError(f"renderer=resvg needs another package: {_INSTALL_RESVG}") from None
        return resvg_py.__version__
    if renderer != "cairosvg":
        raise EyechartError(f"renderer must be cairosvg or resvg, not {renderer!r}")
    try:
        import cairosvg  # noqa: F401
    except (ImportError, OSError) as error:
        missing = "the system library libcairo" if isinstance(error, OSError) else error.name
        raise EyechartError(
            f"The cairosvg renderer needs {missing}, which was not found. Install it, or use the"
            f" more faithful resvg, which needs no system library: {_INSTALL_RESVG}, then"
            " -T renderer=resvg"
        ) from None
    return version("cairosvg")


def unsupported(renderer: Renderer) -> tuple[str, ...]:
    """The SVG names of what the renderer can't show, for the drawing rules."""
    return ("filter", "animate") if renderer == "cairosvg" else ("animate",)


async def render_reply(reply: str, renderer: Renderer) -> Rendered:
    """The last complete SVG in `reply` as a PNG, or its foul.

    Raises `RenderFailed` if the fault is not the drawing's.
    """
    try:
        return cast(Rendered, await _POOLS[renderer].ask(reply, MAX_CPU_SECONDS))
    except Died as death:
        if death.out_of_time:
            return Rendered(None, Foul.INVALID, f"not drawn in {MAX_CPU_SECONDS} seconds")
        return Rendered(None, Foul.INVALID, "crashed the renderer, or ran it out of memory")
