"""Families and thresholds in both languages. A family's English is its own, from `families`."""

from pathlib import Path

from eyechart.generated.acuity_families import CHART_FAMILIES, ChartFamily
from eyechart.generated.thresholds import Threshold
from eyechart.site.language import Phrase, Strings, say


def chinese() -> dict[str, dict[str, str]]:
    import yaml

    text = Path(__file__).with_name("families.zh.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


def add_family_strings(strings: Strings) -> None:
    translated = chinese()
    for name, family in CHART_FAMILIES.items():
        parts = {
            "name": name,
            "axis": axis_title(family),
            "unit": family.unit,
            "one": family.unit.removesuffix("s"),
            "claim": family.claim,
        }
        for part, english in parts.items():
            forms = english, translated.get(name, {}).get(part.replace("one", "unit"), english)
            strings.add(f"acuity.{name}.{part}", [form.replace("{}", "{value}") for form in forms])


def axis_title(family: ChartFamily) -> str:
    is_named = family.unit in family.quantity.split()
    return family.quantity if is_named else f"{family.quantity} ({family.unit})"


def name(family: ChartFamily) -> Phrase:
    return say(f"acuity.{family.name}.name")


def axis(family: ChartFamily) -> Phrase:
    return say(f"acuity.{family.name}.axis")


def better(family: ChartFamily) -> Phrase:
    """Which way a threshold is better: towards the harder levels."""
    return say("acuity.lower" if family.amounts[-1] < family.amounts[0] else "acuity.higher")


def axis_and_direction(family: ChartFamily) -> Phrase:
    return say("acuity.axis", axis=axis(family), better=better(family))


def amount(family: ChartFamily, shown: str) -> Phrase:
    spaced = shown if family.unit == "%" else f"{shown} "
    unit = say(f"acuity.{family.name}.{'one' if shown == '1' else 'unit'}")
    return say("acuity.amount", amount=spaced, unit=unit)


def verdict(result: Threshold) -> Phrase:
    """What it says of the model: with a number only if it was measured."""
    if result.value is None:
        return say(f"acuity.status.{result.status}")
    return say(f"acuity.{result.family.name}.claim", value=result.family.shown(result.value))


def interval(result: Threshold) -> str:
    """In brackets, like every interval on the site. Empty if there is no threshold."""
    return f"[{', '.join(result.ends('<', '>'))}]" if result.value else ""
