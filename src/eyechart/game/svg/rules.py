"""The fouls that can be read from a drawing's tree."""

from collections.abc import Iterable, Iterator
from typing import Any

import tinycss2
from lxml import etree

from eyechart.game.svg.drawing import MAX_DEPTH, MAX_ELEMENTS, MAX_EXPANDED, Foul, Fouled
from eyechart.game.svg.parse import Element, by_id, linked

_EMBEDDING = {"image", "feimage", "script", "handler", "img", "iframe", "embed", "object"}
_EMBEDDING |= {"video", "audio"}
_TEXT = {"text", "tspan", "textpath", "foreignobject", "tref", "textarea", "flowroot", "altglyph"}
_NEVER_DRAWN = {"title", "desc", "metadata", "style"}
_ANIMATED_VALUES = ("from", "to", "values")


def check_limits(root: Element, elements: int) -> None:
    """Raise `Fouled` if the drawing is too large or too deep, with `<use>` expanded."""
    if elements > MAX_ELEMENTS:
        raise Fouled(Foul.INVALID, f"more than {MAX_ELEMENTS} elements")
    ids = by_id(root)
    pending: list[tuple[Element, tuple[Element, ...]]] = [(root, ())]
    for _ in range(MAX_EXPANDED):
        element, above = pending.pop()
        if element in above:
            raise Fouled(Foul.INVALID, "<use> refers to itself")
        if len(above) >= MAX_DEPTH:
            raise Fouled(Foul.INVALID, f"nested more than {MAX_DEPTH} deep")
        below = list(element.iterchildren(etree.Element))
        if element.tag == "use" and (target := linked(element, ids)) is not None:
            below.append(target)
        path = (*above, element)
        pending += [(child, path) for child in below]
        if not pending:
            return
    raise Fouled(Foul.INVALID, f"more than {MAX_EXPANDED} elements once <use> is expanded")


def forbidden(root: Element) -> Fouled | None:
    """The `embedded` or `text` foul, if there is one."""
    for foul, causes in (Foul.EMBEDDED, _embedded(root)), (Foul.TEXT, _text(root)):
        for cause in causes:
            return Fouled(foul, cause)
    return None


def _embedded(root: Element) -> Iterator[str]:
    if root.xpath("//processing-instruction('xml-stylesheet')"):
        yield "links to a stylesheet"
    for element in root.iter(etree.Element):
        name = etree.QName(element).localname
        if name.lower() in _EMBEDDING:
            yield f"has <{name}>"
        for key in element.attrib:
            if key.lower().startswith("on") and key.isalpha():
                yield f"has a script in {key}"
        for address in _addresses(element):
            if address.strip() and not address.strip().startswith("#"):
                yield f"refers outside the file, to {address}"


def _addresses(element: Element) -> Iterator[str]:
    if etree.QName(element).localname == "style":
        yield from _css_addresses(tinycss2.parse_component_value_list("".join(element.itertext())))
    animates_link = element.get("attributeName", "").endswith("href")
    for key, value in element.attrib.items():
        if key.rpartition("}")[2] in ("href", "src"):
            yield value
        elif animates_link and key in _ANIMATED_VALUES:
            yield from value.split(";")
        elif "(" in value and not key.startswith(("data-", "aria-", "{")):
            yield from _css_addresses(tinycss2.parse_component_value_list(value))


def _css_addresses(tokens: Iterable[Any]) -> Iterator[str]:
    rule = ""
    for token in tokens:
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token == ";" or token.type == "{} block":
            rule = ""
        if rule == "namespace":  # Its address is only a name.
            continue
        if token.type == "url" or (token.type == "string" and rule == "import"):
            yield token.value
        elif token.type == "function":
            if token.lower_name.endswith(("url", "src", "image", "image-set")):
                yield from (each.value for each in token.arguments if each.type == "string")
            yield from _css_addresses(token.arguments)
        elif token.type.endswith("block"):
            yield from _css_addresses(token.content)


def _text(root: Element) -> Iterator[str]:
    for element in root.iter(etree.Element):
        name = etree.QName(element).localname
        if name.lower() in _TEXT:
            yield f"has <{name}>"
        # Loose characters are drawn nowhere else, by any renderer.
        elif element.tag == "a" and not any(a.tag in _NEVER_DRAWN for a in element.iterancestors()):
            loose = [element.text, *(child.tail for child in element)]
            if any(text and text.strip() for text in loose):
                yield "has text inside <a>"
