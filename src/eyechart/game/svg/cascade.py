"""CSS: which declarations reach an element, with variables and inheritance resolved."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar

import cssselect2
import tinycss2
from lxml import etree

from eyechart.game.svg.css import BLACK, Colour, colour, commas, length, number
from eyechart.game.svg.render import SIDE
from eyechart.game.svg.source import Element

T = TypeVar("T")
# A property's values, the strongest first: the first that can be read applies.
Declared = dict[str, list[str]]

_INHERITED = re.compile(
    r"--.*|fill.*|stroke.*|marker-.*|color.*|clip-rule|paint-order|visibility|shape-rendering"
)
_CSS_ONLY = {"transform", "transform-box", "translate", "rotate", "scale", "mix-blend-mode"}
_CSS_ONLY |= {"isolation", "background", "background-color", "marker", "style"}
_ATTRIBUTE_ONLY = {"x1", "y1", "x2", "y2", "points"}
_LONGHANDS = {
    "marker": ("marker-start", "marker-mid", "marker-end"),
    "background": ("background-color", "background-image"),
    "mask-image": ("mask",),
    "-webkit-mask-image": ("mask",),
    "-webkit-clip-path": ("clip-path",),
}
_LONGEST_VALUE = 20_000


class Style:
    """The properties of one element, where it is drawn."""

    def __init__(self, element: Element, own: Declared, parent: "Style | None") -> None:
        self.element = element
        above = parent._values if parent else {}
        self._inherited: Declared = dict(parent._inherited) if parent else {}
        variables, values = self._inherited | own, {}
        for name, texts in own.items():
            inherits = bool(_INHERITED.fullmatch(name))
            found: list[str] = []
            for text in texts:
                text = _substituted(text, variables, (name,)) or "unset"
                if (keyword := text.lower()) in ("inherit", "initial", "unset"):
                    inherits = {"inherit": True, "initial": False}.get(keyword, inherits)
                    break
                found.append(text)
            values[name] = found + above.get(name, []) if inherits else found
        self._inherited |= {name: values[name] for name in filter(_INHERITED.fullmatch, own)}
        self._values: Declared = self._inherited | values

    def first(self, name: str, read: Callable[[str], T | None]) -> T | None:
        values = map(read, self._values.get(name, ()))
        return next((value for value in values if value is not None), None)

    def text(self, name: str) -> str:
        return self.first(name, str) or ""

    def word(self, name: str, *allowed: str) -> str:
        """A keyword. If some are `allowed`, the first is the default."""
        given = (text.lower() for text in self._values.get(name, ()))
        return next((word for word in given if word in allowed or not allowed), [*allowed, ""][0])

    def length(self, name: str, whole: float, default: float = 0) -> float:
        found = self.first(name, lambda text: length(text, whole))
        return default if found is None else found

    def size(self, name: str, whole: float, default: float) -> float:
        """A length that may not be negative."""
        lengths = (length(text, whole) for text in self._values.get(name, ()))
        return next((each for each in lengths if each is not None and each >= 0), default)

    def opacity(self, name: str) -> float:
        found = self.first(name, number)
        return 1 if found is None else min(1, max(0, found))

    @property
    def current(self) -> Colour:
        found = self.first("color", lambda t: None if t.lower() == "currentcolor" else colour(t))
        return found or BLACK

    def colour(self, kind: str, default: Colour = BLACK) -> Colour:
        """Such as `stop-color`, with its `stop-opacity`."""
        found = self.first(f"{kind}-color", lambda text: colour(text, self.current)) or default
        return found._replace(alpha=found.alpha * self.opacity(f"{kind}-opacity"))


class Stylesheet:
    """All of a drawing's `<style>` elements."""

    def __init__(self, root: Element) -> None:
        self._matcher = cssselect2.Matcher()
        sheets = (sheet for sheet in root.iter("style") if _media_applies(sheet.get("media", "")))
        parsed = (tinycss2.parse_stylesheet("".join(s.itertext()), True, True) for s in sheets)
        for selectors, block in _rules(chain(*parsed), ""):
            # One by one, since browsers know pseudo-classes that cssselect2 refuses.
            for selector in commas(selectors):
                with suppress(cssselect2.SelectorError, NotImplementedError):
                    for compiled in cssselect2.compile_selector_list(selector):
                        self._matcher.add_selector(compiled, block)
        self._written = self._match(root)
        self._used: dict[Element, dict[Element, Declared]] = {}

    def style(self, element: Element) -> Style:
        """Inheriting from where it is written."""
        above = element.getparent()
        return Style(element, self._written[element], None if above is None else self.style(above))

    def style_under(self, parent: Style, element: Element, used: Element | None = None) -> Style:
        """Inheriting from `parent`, and inside a `<use>` of `used` if that is given."""
        if used is not None and used not in self._used:
            # Selectors see nothing around the copy that <use> makes.
            alone = etree.Element("use")
            alone.append(copy.deepcopy(used))
            _, *found = self._match(alone).values()
            self._used[used] = dict(zip(used.iter(etree.Element), found, strict=True))
        declared = self._written if used is None else self._used[used]
        return Style(element, declared[element], parent)

    def _match(self, root: Element) -> dict[Element, Declared]:
        found = {}
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
            element = wrapper.etree_element
            blocks = [block for *_, pseudo, block in self._matcher.match(wrapper) if not pseudo]
            if inline := element.get("style"):
                blocks.append(_block(tinycss2.parse_blocks_contents(inline, True, True)))
            own = {k: [v.strip()] for k, v in element.attrib.items() if k not in _CSS_ONLY}
            for _, name, text in sorted(chain(*blocks), key=lambda declaration: declaration[0]):
                for longhand in _LONGHANDS.get(name, (name,)):
                    own.setdefault(longhand, []).insert(0, text)
            found[element] = own
        return found


def _block(items: Iterable[Any]) -> list[tuple[bool, str, str]]:
    """Whether each declaration is important, its name and its value."""
    return [
        (item.important, name, tinycss2.serialize(item.value).strip())
        for item in items
        if item.type == "declaration" and item.lower_name not in _ATTRIBUTE_ONLY
        for name in [item.name if item.name.startswith("--") else item.lower_name]
    ]


def _rules(rules: Iterable[Any], outer: str) -> Iterator[tuple[str, list[tuple[bool, str, str]]]]:
    for rule in rules:
        if getattr(rule, "content", None) is None:
            continue
        prelude = tinycss2.serialize(rule.prelude).strip()
        inside = tinycss2.parse_blocks_contents(rule.content, True, True)
        if rule.type == "qualified-rule":
            if outer:
                nested = (part if "&" in part else f"& {part}" for part in commas(prelude))
                prelude = ",".join(nested).replace("&", f":is({outer})")
            yield prelude, _block(inside)
            yield from _rules(inside, prelude)
        elif rule.lower_at_keyword in ("media", "supports", "layer") and (
            _media_applies(prelude) if rule.lower_at_keyword == "media" else prelude[:4] != "not "
        ):
            if outer:
                yield outer, _block(inside)
            yield from _rules(inside, outer)


def _media_applies(queries: str) -> bool:
    """For a light screen the size of the picture."""

    def holds(term: str) -> bool:
        if size := re.fullmatch(r"\(\s*(min|max)-(?:width|height)\s*:(.*)\)", term):
            limit = length(size[2]) or 0
            return limit <= SIDE if size[1] == "min" else limit >= SIDE
        return term in ("", "all", "screen") or bool(re.search(r":\s*(light|no-pref)", term))

    return any(
        all(map(holds, re.split(r"\s+and\s+", re.sub(r"^(only|not)\s+", "", query))))
        != query.startswith("not ")
        for query in commas(queries.lower())
    )


def _substituted(text: str, variables: Declared, within: tuple[str, ...]) -> str | None:
    """None if a variable is undefined, circular or grows without bound."""
    if "var(" not in text:
        return text
    result = ""
    for token in tinycss2.parse_component_value_list(text):
        part: str | None = token.serialize()
        if token.type == "function" and token.lower_name == "var":
            name, _, fallback = tinycss2.serialize(token.arguments).partition(",")
            name, part = name.strip(), None
            if variables.get(name) and name not in within:
                part = _substituted(variables[name][0], variables, (*within, name))
            part = part or _substituted(fallback.strip(), variables, within) or None
        elif token.type in ("function", "() block"):
            name, arguments = str(part)[:-1].split("(", 1)
            part = _substituted(arguments, variables, within)
            part = None if part is None else f"{name}({part})"
        if part is None or len(result) > _LONGEST_VALUE:
            return None
        result += part
    return result.strip()
