"""From a drawing's source to its tree, mending slips that leave the picture unambiguous."""

import re
from html.entities import name2codepoint

from lxml import etree

from eyechart.game.svg.drawing import MAX_BYTES, Foul, Fouled
from eyechart.game.svg.extract import CDATA, COMMENT

Element = etree._Element
SVG = "http://www.w3.org/2000/svg"
XLINK = "http://www.w3.org/1999/xlink"

_SLIP = re.compile(
    rf"(?P<keep>{CDATA}|&#\d+;|&#x[0-9a-fA-F]+;)|{COMMENT}|<\?xml\s[^<>]*>"
    r"|&(?P<entity>[A-Za-z_][\w.-]*);|(?P<bare>&)",
    re.DOTALL,
)
_ROOT = re.compile(r"<(?:[\w.-]+:)?svg")


def parse(source: str) -> Element:
    """The tree, in which SVG's own elements and `href` have no namespace."""
    if len(source.encode(errors="replace")) > MAX_BYTES:
        raise Fouled(Foul.INVALID, f"larger than {MAX_BYTES // 1024} KB")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
    try:
        root = etree.fromstring(_mend(source).encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise Fouled(Foul.INVALID, f"not well-formed XML: {error.msg}") from None
    ours = {SVG, None, etree.QName(root).namespace}
    for element in root.iter(etree.Element):
        name = etree.QName(element)
        if name.namespace in ours:
            element.tag = name.localname
        for key in element.attrib:
            if key.endswith("}href") and "href" not in element.attrib:
                element.set("href", element.attrib.pop(key))
    return root


def by_id(root: Element) -> dict[str, Element]:
    """Of two elements with one id, the first has it."""
    elements = reversed(list(root.iter(etree.Element)))
    return {name: element for element in elements if (name := element.get("id"))}


def linked(element: Element, ids: dict[str, Element]) -> Element | None:
    """What the element's `href` points to."""
    href = element.get("href", "").strip()
    return ids.get(href[1:]) if href.startswith("#") else None


def _mend(source: str) -> str:
    source = _SLIP.sub(_mended, source)
    root = _ROOT.search(source)
    if root and "xmlns:xlink" not in source[root.end() :].partition(">")[0]:
        return f'{source[: root.end()]} xmlns:xlink="{XLINK}"{source[root.end() :]}'
    return source


def _mended(slip: re.Match[str]) -> str:
    if slip["bare"]:
        return "&amp;"
    if slip["entity"] in name2codepoint:
        return f"&#{name2codepoint[slip['entity']]};"
    if slip["keep"] or slip["entity"]:
        return slip[0]
    # Line numbers in the parser's messages stay true.
    return "\n" * slip[0].count("\n")
