"""A valid drawing as a file that is safe to open in a browser."""

from lxml import etree

from eyechart.game.svg.drawing import Fouled
from eyechart.game.svg.extract import last_svg
from eyechart.game.svg.parse import SVG, XLINK, Element, parse
from eyechart.game.svg.rules import forbidden

# No guesser saw these, and an animation could set an attribute that the rules forbid.
_LEFT_OUT = {"title", "desc", "metadata", "set", "discard", "listener"}


def checked_svg(reply: str) -> bytes | None:
    """Only SVG's own elements, with no comments, notes or animation. None if it breaks a rule."""
    try:
        root = parse(last_svg(reply) or "")
    except Fouled:
        return None
    if forbidden(root):
        return None
    copy = etree.Element(f"{{{SVG}}}svg", nsmap={None: SVG, "xlink": XLINK})
    _copy(root, copy)
    return etree.tostring(copy, encoding="utf-8")


def _copy(source: Element, copy: Element) -> None:
    for key, value in source.attrib.items():
        if "{" not in key:
            copy.set(f"{{{XLINK}}}href" if key == "href" else key, value)
    if source.tag == "style":
        copy.text = "".join(source.itertext())
        return
    for child in source.iterchildren(etree.Element):
        name = str(child.tag)
        if not (name.startswith(("{", "animate")) or name.lower() in _LEFT_OUT):
            _copy(child, etree.SubElement(copy, f"{{{SVG}}}{name}"))
