"""Finding the last complete SVG in a reply."""

import re
from dataclasses import dataclass

# Atomic groups, since `(…)*+` mismatches before Python 3.11.5.
_COMMENTED = r"(?:(?!<!--|--!?>).)"
COMMENT = (
    # Well formed, or with "--" or one other comment inside.
    rf"<!--(?>(?:{_COMMENTED}|<!--(?>{_COMMENTED}*)-->)*)--!?>"
    # Badly opened or closed, or left open at the end of its line.
    r"|<!(?!\[CDATA\[|ENTITY)[^<]*(?:>|\n)"
    r"|<--[^<]*>"
)
CDATA = r"<!\[CDATA\[.*?\]\]>"

_NAME = r"(?:[\w.-]+:)?svg"
_TOKEN = re.compile(
    rf"""(?P<open><{_NAME}(?:\s(?>(?:[^<>"']|"[^<"]*"|'[^<']*')*)|/)?>"""
    # A broken tag opens a drawing too, or an earlier draft would be scored in its place.
    rf"|<{_NAME}\s+[\w:-]+\s*=[^<>]*+>?)"
    rf"|(?P<close></{_NAME}\s*>)"
    r"|<!"
)
_HIDDEN = re.compile(f"{CDATA}|{COMMENT}", re.DOTALL)
_PROLOG = re.compile(r"(?:<\?[^<>]*>\s*|<!DOCTYPE[^<>]*>\s*)+\Z")
_MARKUP = re.compile(r"\s*<")


@dataclass(frozen=True)
class _Opening:
    start: int
    end: int
    nested: bool
    """Whether it continues the markup of an SVG that is still open."""


def last_svg(reply: str) -> str | None:
    """The source of the last complete SVG, after any stylesheet link that belongs to it."""
    stack: list[_Opening] = []
    found: tuple[int, int] | None = None
    position = 0
    while token := _TOKEN.search(reply, position):
        position = token.end()
        if token["open"]:
            if _mentioned(reply, token):
                continue
            opening = _Opening(*token.span(), _continues(reply, stack, token.start()))
            if not token["open"].endswith("/>"):
                stack.append(opening)
            elif not stack and not found:
                found = token.span()
        elif token["close"] and stack:
            opening = stack.pop()
            if _is_drawing(reply, opening, token, first=found is None):
                found = opening.start, position
        elif stack and (hidden := _HIDDEN.match(reply, token.start())):
            position = hidden.end()
    if not found:
        return None
    prolog = _PROLOG.search(reply, max(0, found[0] - 2000), found[0])
    links = re.findall(r"<\?xml-stylesheet[^<>]*\?>", prolog[0]) if prolog else []
    return "".join(links) + reply[found[0] : found[1]]


def _mentioned(reply: str, tag: re.Match[str]) -> bool:
    """Whether the tag is a word in a sentence."""
    if _MARKUP.match(reply, tag.end()):
        return False
    return "=" not in tag[0] or reply.startswith("`", tag.end())


def _continues(reply: str, stack: list[_Opening], start: int) -> bool:
    if not stack:
        return False
    between = reply[stack[-1].end - 1 : start].rstrip()
    return between.endswith(">") and "```" not in between and "<?xml" not in between


def _is_drawing(reply: str, opening: _Opening, close: re.Match[str], first: bool) -> bool:
    tag, body = reply[opening.start : opening.end], reply[opening.end : close.start()]
    if opening.nested:
        # Part of its parent, unless the model abandoned that and began again.
        return "xmlns" in tag and not _MARKUP.match(reply, close.end())
    if first or "<" in body:
        return True
    # Nothing but "<svg …>…</svg>", after a real drawing.
    return "=" in tag and not body.strip() and reply[opening.start - 1] != "`"
