"""From a reply to its picture. This runs in a worker: a drawing can hang or abort it."""

import io
import math

from lxml import etree
from PIL import Image

from eyechart.game.svg.drawing import SIDE, Foul, Fouled, Rendered, Renderer
from eyechart.game.svg.extract import last_svg
from eyechart.game.svg.geometry import Box
from eyechart.game.svg.parse import Element, parse
from eyechart.game.svg.rules import check_limits, forbidden
from eyechart.game.svg.translate import translate


def draw(reply: str, renderer: Renderer) -> Rendered:
    elements = 0
    flags: tuple[str, ...] = ()
    try:
        source = last_svg(reply)
        if source is None:
            raise Fouled(Foul.INVALID, "no complete SVG in the reply")
        root = parse(source)
        elements = sum(1 for _ in root.iter(etree.Element))
        check_limits(root, elements)
        # Drawn before the other fouls are named, since one that can't be drawn is invalid first.
        image, frame, flags = _picture(root, renderer)
        if foul := forbidden(root):
            raise foul
        if _one_colour(image, frame):
            raise Fouled(Foul.BLANK, "the picture is one colour")
    except Fouled as fouled:
        return Rendered(None, fouled.foul, str(fouled), flags, elements)
    out = io.BytesIO()
    image.save(out, "png")
    return Rendered(out.getvalue(), None, "", flags, elements)


def _picture(root: Element, renderer: Renderer) -> tuple[Image.Image, Box, tuple[str, ...]]:
    try:
        translation = translate(root)
        layer = _resvg(translation.svg) if renderer == "resvg" else _cairosvg(translation.svg)
    except MemoryError:
        raise Fouled(Foul.INVALID, "needs too much memory") from None
    except RecursionError:
        raise Fouled(Foul.INVALID, "nested too deep") from None
    flags = set(translation.flags)
    if translation.filtered and renderer == "cairosvg":
        flags.add("filter")
    image = Image.new("RGB", (SIDE, SIDE), "white")
    image.paste(layer, mask=layer)
    return image, translation.frame, tuple(sorted(flags))


def _cairosvg(svg: str) -> Image.Image:
    from cairocffi import CairoError

    from eyechart.game.svg.cairo_surface import rasterise

    try:
        return rasterise(svg)
    except CairoError as error:
        raise Fouled(Foul.INVALID, f"cairo can't draw it: {error}") from None


def _resvg(svg: str) -> Image.Image:
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(svg, dpi=96, skip_system_fonts=True)
    except ValueError as error:
        raise Fouled(Foul.INVALID, f"resvg can't draw it: {error}") from None
    return Image.open(io.BytesIO(png)).convert("RGBA")


def _one_colour(image: Image.Image, frame: Box) -> bool:
    """The white bars beside a drawing that is not square don't count as a second colour."""
    left, top = math.ceil(frame.x - 1e-6), math.ceil(frame.y - 1e-6)
    if max(left, top) < SIDE / 2:
        image = image.crop((left, top, SIDE - left, SIDE - top))
    return image.getcolors(1) is not None
