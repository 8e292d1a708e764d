"""Numbers, lengths and angles. Each reader returns None for what a browser would ignore."""

import math
import re
from collections.abc import Sequence
from typing import Any

import tinycss2

NUMBER = r"[-+]?(?:[0-9]*\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?"
_PLAIN = re.compile(NUMBER)
_LARGEST = 3e38  # Browsers keep single precision.
_LENGTHS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_LENGTHS |= {"em": 16, "rem": 16, "ex": 8, "ch": 8}
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}


def length(text: str, whole: float = 0) -> float | None:
    """In user units; `whole` is what 100% stands for."""
    return _quantity(text, _LENGTHS | {"%": whole / 100})


def number(text: str) -> float | None:
    """A number, or a percentage of one."""
    return _quantity(text, {"%": 0.01})


def degrees(text: str) -> float | None:
    return _quantity(text, _DEGREES)


def numbers(text: str) -> list[float]:
    return [value for each in _PLAIN.findall(text) if abs(value := float(each)) < _LARGEST]


def written(*values: float) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def words(text: str) -> list[str]:
    """The parts of a value, split at spaces and commas outside brackets."""
    tokens = tinycss2.parse_component_value_list(text, skip_comments=True)
    return [token.serialize() for token in tokens if token.type != "whitespace" and token != ","]


def commas(text: str) -> list[str]:
    """The parts of a value, split at commas outside brackets."""
    parts = [""]
    for token in tinycss2.parse_component_value_list(text, skip_comments=True):
        if token == ",":
            parts.append("")
        else:
            parts[-1] += token.serialize()
    return [part.strip() for part in parts]


def call(word: str) -> tuple[str, str]:
    """The name and arguments of `name(arguments)`; for any other word, two empty strings."""
    name, bracket, rest = word.partition("(")
    return (name.strip().lower(), rest.removesuffix(")").strip()) if bracket else ("", "")


def reference(word: str) -> str | None:
    """The id in `url(#id)`."""
    name, address = call(word)
    return address.strip("\"'").strip().removeprefix("#") if name == "url" else None


def _quantity(text: str, units: dict[str, float]) -> float | None:
    try:
        if _PLAIN.fullmatch(text):
            value = float(text)
        else:
            value = _term(tinycss2.parse_one_component_value(text, skip_comments=True), units)
    except (ValueError, KeyError, ArithmeticError):
        return None
    return value if abs(value) < _LARGEST else None


def _term(token: Any, units: dict[str, float]) -> float:
    if token.type == "number":
        return float(token.value)
    if token.type in ("percentage", "dimension"):
        return float(token.value) * units[getattr(token, "lower_unit", "%")]
    if token.type == "() block":
        return _sum(token.content, units)
    if token.type != "function":
        raise ValueError(token)
    if token.lower_name == "calc":
        return _sum(token.arguments, units)
    parts = commas(tinycss2.serialize(token.arguments))
    values = [_sum(tinycss2.parse_component_value_list(part), units) for part in parts]
    if token.lower_name == "clamp":
        low, value, high = values
        return max(low, min(value, high))
    return {"min": min(values), "max": max(values)}[token.lower_name]


def _sum(tokens: Sequence[Any], units: dict[str, float]) -> float:
    first, *rest = (token for token in tokens if token.type != "whitespace")
    terms = [_term(first, units)]
    for operator, operand in zip(rest[::2], rest[1::2], strict=True):
        value = _term(operand, units)
        if operator == "*":
            terms[-1] *= value
        elif operator == "/":
            terms[-1] /= value
        else:
            terms.append({"+": value, "-": -value}[operator.serialize()])
    return sum(terms)
