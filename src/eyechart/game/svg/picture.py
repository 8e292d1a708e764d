"""From a reply to its picture. This runs in a worker: a drawing can hang or abort it."""

import io
import math

from lxml import etree
from PIL import Image

from eyechart.game.svg.drawing import SIDE, Foul, Fouled, Rendered, Renderer
from eyechart.game.svg.geometry import Rect
from eyechart.game.svg.source import Element, check_content, check_limits, last_svg, parse
from eyechart.game.svg.translate import translate


def draw(reply: str, renderer: Renderer) -> Rendered:
    result = Rendered()
    try:
        if (source := last_svg(reply)) is None:
            raise Fouled(Foul.INVALID, "no complete SVG in the reply")
        root = parse(source)
        result.elements = sum(1 for _ in root.iter(etree.Element))
        check_limits(root, result.elements)
        # Drawn before the other fouls are named, since one that can't be drawn is invalid first.
        layer, frame, result.flags = _picture(root, renderer)
        check_content(root)
        image = Image.new("RGB", (SIDE, SIDE), "white")
        image.paste(layer, mask=layer)
        if _one_colour(image, frame):
            raise Fouled(Foul.BLANK, "the picture is one colour")
        image.save(out := io.BytesIO(), "png")
        result.png = out.getvalue()
    except Fouled as fouled:
        result.foul, result.cause = fouled.foul, str(fouled)
    return result


def _picture(root: Element, renderer: Renderer) -> tuple[Image.Image, Rect, tuple[str, ...]]:
    try:
        svg, frame, flags = translate(root)
        if renderer == "resvg":
            return _resvg(svg), frame, tuple(sorted(flags))
        from eyechart.game.svg.cairo_surface import rasterise

        flags |= {"filter"} if "<filter " in svg else set()
        return rasterise(svg), frame, tuple(sorted(flags))
    except MemoryError:
        raise Fouled(Foul.INVALID, "needs too much memory") from None
    except RecursionError:
        raise Fouled(Foul.INVALID, "nested too deep") from None


def _resvg(svg: str) -> Image.Image:
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(svg, dpi=96, skip_system_fonts=True)
    except ValueError as error:
        raise Fouled(Foul.INVALID, f"resvg can't draw it: {error}") from None
    return Image.open(io.BytesIO(png)).convert("RGBA")


def _one_colour(image: Image.Image, frame: Rect) -> bool:
    """The white bars beside a drawing that is not square don't count as a second colour."""
    left, top = math.ceil(frame.x - 1e-6), math.ceil(frame.y - 1e-6)
    if max(left, top) < SIDE / 2:
        image = image.crop((left, top, SIDE - left, SIDE - top))
    return image.getcolors(1) is not None
