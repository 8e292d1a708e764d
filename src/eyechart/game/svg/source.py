"""A drawing's source: finding it in a reply, parsing it, and the fouls that its tree shows."""

import re
from collections.abc import Iterable, Iterator
from html.entities import name2codepoint
from typing import Any

import tinycss2
from lxml import etree

from eyechart.game.svg.render import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, MAX_EXPANDED, Foul, Fouled

# Atomic groups, since `(…)*+` mismatches before Python 3.11.5.
_COMMENTED = r"(?:(?!<!--|--!?>).)"
_COMMENT = (
    # Well formed, or with "--" or one other comment inside.
    rf"<!--(?>(?:{_COMMENTED}|<!--(?>{_COMMENTED}*)-->)*)--!?>"
    # Badly opened or closed, or left open at the end of its line.
    r"|<!(?!\[CDATA\[|ENTITY)[^<]*(?:>|\n)|<--[^<]*>"
)
_CDATA = r"<!\[CDATA\[.*?\]\]>"

_NAME = r"(?:[\w.-]+:)?svg"
_TOKEN = re.compile(
    rf"""(?P<open><{_NAME}(?:\s(?>(?:[^<>"']|"[^<"]*"|'[^<']*')*)|/)?>"""
    # A broken tag opens a drawing too, or an earlier draft would be scored in its place.
    rf"|<{_NAME}\s+[\w:-]+\s*=[^<>]*+>?)"
    rf"|(?P<close></{_NAME}\s*>)|<!"
)
_HIDDEN = re.compile(f"{_CDATA}|{_COMMENT}", re.DOTALL)
_PROLOG = re.compile(r"(?:<\?[^<>]*>\s*|<!DOCTYPE[^<>]*>\s*)+\Z")
_MARKUP = re.compile(r"\s*<")

Element = etree._Element
SVG = "http://www.w3.org/2000/svg"
XLINK = "http://www.w3.org/1999/xlink"

_SLIP = re.compile(
    rf"(?P<keep>{_CDATA}|&#\d+;|&#x[0-9a-fA-F]+;)|{_COMMENT}|<\?xml\s[^<>]*>"
    r"|&(?P<entity>[A-Za-z_][\w.-]*);|(?P<bare>&)",
    re.DOTALL,
)

_EMBEDDING = {"image", "feimage", "script", "handler", "img", "iframe", "embed", "object"}
_EMBEDDING |= {"video", "audio"}
_TEXT = {"text", "tspan", "textpath", "foreignobject", "tref", "textarea", "flowroot", "altglyph"}
_NEVER_DRAWN = {"title", "desc", "metadata", "style"}
# No guesser saw these, and an animation could set an attribute that the rules forbid.
_LEFT_OUT = {"title", "desc", "metadata", "set", "discard", "listener"}


def last_svg(reply: str) -> str | None:
    """The source of the last complete SVG, after any stylesheet link that belongs to it."""
    open_tags: list[re.Match[str]] = []
    found: tuple[int, int] | None = None
    position = 0
    while token := _TOKEN.search(reply, position):
        position = token.end()
        if token["open"]:
            is_code = "=" in token[0] and not reply.startswith("`", position)
            if not (is_code or _MARKUP.match(reply, position)):  # It is a word in a sentence.
                continue
            if not token[0].endswith("/>"):
                open_tags.append(token)
            elif not open_tags and not found:
                found = token.span()
        elif token["close"] and open_tags:
            opening = open_tags.pop()
            before = reply[open_tags[-1].end() - 1 : opening.start()].rstrip() if open_tags else ""
            if _is_drawing(opening, token, before, first=not found):
                found = opening.start(), position
        elif open_tags and (hidden := _HIDDEN.match(reply, token.start())):
            position = hidden.end()
    if not found:
        return None
    prolog = _PROLOG.search(reply, max(0, found[0] - 2000), found[0])
    links = re.findall(r"<\?xml-stylesheet[^<>]*\?>", prolog[0]) if prolog else []
    return "".join(links) + reply[found[0] : found[1]]


def _is_drawing(opening: re.Match[str], close: re.Match[str], before: str, first: bool) -> bool:
    """`before` runs from the tag of an SVG that is still open, if any is."""
    reply = opening.string
    if before.endswith(">") and "```" not in before and "<?xml" not in before:
        # Part of its parent, unless the model abandoned that and began again.
        return "xmlns" in opening[0] and not _MARKUP.match(reply, close.end())
    body = reply[opening.end() : close.start()]
    if first or "<" in body:
        return True
    # Nothing but "<svg …>…</svg>", after a real drawing.
    return "=" in opening[0] and not body.strip() and reply[opening.start() - 1] != "`"


def parse(source: str) -> Element:
    """The tree, with slips repaired. SVG's own elements and `href` have no namespace in it."""
    if len(source.encode(errors="replace")) > MAX_BYTES:
        raise Fouled(Foul.INVALID, f"larger than {MAX_BYTES // 1024} KB")
    source = _SLIP.sub(_repaired, source)
    tag = re.search(f"<{_NAME}", source)
    if tag and "xmlns:xlink" not in source[tag.end() :].partition(">")[0]:
        source = f'{source[: tag.end()]} xmlns:xlink="{XLINK}"{source[tag.end() :]}'
    parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
    try:
        root = etree.fromstring(source.encode(errors="replace"), parser)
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


def _repaired(slip: re.Match[str]) -> str:
    if slip["bare"]:
        return "&amp;"
    if slip["entity"] in name2codepoint:
        return f"&#{name2codepoint[slip['entity']]};"
    if slip["keep"] or slip["entity"]:
        return slip[0]
    # Line numbers in the parser's messages stay true.
    return "\n" * slip[0].count("\n")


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


def check_content(root: Element) -> None:
    """Raise the `embedded` or `text` foul, if there is one."""
    if root.xpath("//processing-instruction('xml-stylesheet')"):
        raise Fouled(Foul.EMBEDDED, "links to a stylesheet")
    elements = [(etree.QName(each).localname, each) for each in root.iter(etree.Element)]
    for name, element in elements:
        if name.lower() in _EMBEDDING:
            raise Fouled(Foul.EMBEDDED, f"has <{name}>")
        for key in element.attrib:
            if key.lower().startswith("on") and key.isalpha():
                raise Fouled(Foul.EMBEDDED, f"has a script in {key}")
        for address in map(str.strip, _addresses(element)):
            if address and not address.startswith("#"):
                raise Fouled(Foul.EMBEDDED, f"refers outside the file, to {address}")
    for name, element in elements:
        if name.lower() in _TEXT:
            raise Fouled(Foul.TEXT, f"has <{name}>")
        # Loose characters are drawn nowhere else, by any renderer.
        is_link = element.tag == "a" and next(element.iterancestors(*_NEVER_DRAWN), None) is None
        if is_link and any(text.strip() for text in element.xpath("text()")):
            raise Fouled(Foul.TEXT, "has text inside <a>")


def _addresses(element: Element) -> Iterator[str]:
    if etree.QName(element).localname == "style":
        yield from _css_addresses(tinycss2.parse_component_value_list("".join(element.itertext())))
    animates_link = element.get("attributeName", "").endswith("href")
    for key, value in element.attrib.items():
        if key.rpartition("}")[2] in ("href", "src"):
            yield value
        elif animates_link and key in ("from", "to", "values"):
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


def checked_svg(reply: str) -> bytes | None:
    """A file that is safe in a browser: no comments, notes or animation. None if it is a foul."""
    try:
        check_content(root := parse(last_svg(reply) or ""))
    except Fouled:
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
