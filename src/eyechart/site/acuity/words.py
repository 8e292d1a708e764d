"""Families and thresholds in both languages. A family's English is its own."""

from functools import cache
from pathlib import Path

import yaml

from eyechart.generated.chart_families import ChartFamily
from eyechart.generated.thresholds import Threshold
from eyechart.phrases import PageText, in_each_language, say


@cache
def chinese() -> dict[str, dict[str, str]]:
    return dict(yaml.safe_load(Path(__file__).with_name("families.zh.yaml").read_bytes()))


def name(family: ChartFamily) -> PageText:
    return in_each_language({"en": family.name, "zh": chinese()[family.name]["name"]})


def unit(family: ChartFamily, is_one: bool = False) -> PageText:
    english = family.unit.removesuffix("s") if is_one else family.unit
    return in_each_language({"en": english, "zh": chinese()[family.name]["unit"]})


def axis(family: ChartFamily) -> PageText:
    is_named = family.unit in family.quantity.split()
    english = family.quantity if is_named else f"{family.quantity} ({family.unit})"
    return in_each_language({"en": english, "zh": chinese()[family.name]["axis"]})


def axis_and_direction(family: ChartFamily) -> PageText:
    """A threshold is better towards the harder levels."""
    better = say("acuity.lower" if family.amounts[-1] < family.amounts[0] else "acuity.higher")
    return say("acuity.axis", axis=axis(family), better=better)


def amount(family: ChartFamily, number: str) -> PageText:
    spaced = number if family.unit == "%" else f"{number} "
    return say("acuity.amount", amount=spaced, unit=unit(family, number == "1"))


def verdict(result: Threshold) -> PageText:
    """What it says of the model: with a number only if it was measured."""
    if result.value is None:
        return say(f"acuity.status.{result.status}")
    family, value = result.family, result.family.format_amount(result.value)
    claims = {"en": family.claim, "zh": chinese()[family.name]["claim"]}
    return in_each_language({language: claim.format(value) for language, claim in claims.items()})


def interval(result: Threshold) -> str:
    """In brackets, like every interval on the site. Empty if there is no threshold."""
    return f"[{', '.join(result.ends('<', '>'))}]" if result.value else ""
