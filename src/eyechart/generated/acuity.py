"""The chart as questions. Each has a seed of its own, so its picture is made only when needed."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from logging import getLogger
from random import Random

from eyechart.capabilities import short_name
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.questions import Question, QuestionSet, shown
from eyechart.errors import EyechartError
from eyechart.generated.acuity_families import CHART_FAMILIES, ChartFamily
from eyechart.generated.acuity_pictures import padded_png
from eyechart.hashes import sha256_of
from eyechart.options import as_names

logger = getLogger(__name__)

PER_LEVEL = 12


def chart_questions(
    seed: int = 0, families: object = None, per_level: int = PER_LEVEL
) -> QuestionSet:
    """One from every level of every family, then the next of each, so `--limit` spreads evenly."""
    chosen = _chosen(families)
    levels = [
        list(level_questions(family, level, seed, per_level))
        for level in range(1, max(len(family.amounts) for family in chosen) + 1)
        for family in chosen
        if level <= len(family.amounts)
    ]
    if more := {level[0].category: len(level) for level in levels if len(level) > per_level}:
        sizes = ", ".join(f"{name} {count}" for name, count in more.items())
        logger.warning(f"For equally frequent answers, per_level is rounded up: {sizes}.")
    questions = {q.id: q for turn in zip_longest(*levels) for q in turn if q}
    return QuestionSet(f"seed {seed}", "probes", f"acuity (seed {seed})", questions)


def level_questions(
    family: ChartFamily, level: int, seed: object, least: int
) -> Iterator[Question]:
    """The first `least` questions of a level, where 1 is the easiest, and those that even them."""
    amount, stem = family.amounts[level - 1], f"acuity/{family.name}/{seed}/{level}"
    for number, answer in enumerate(family.answer_list(Random(stem), amount, least), 1):
        recipe = f"{stem}/{number}"
        scene = family.scene(Random(recipe), amount, answer)
        yield Question(
            id=f"{family.name}-{level}-{number}",
            text="".join(f"<|image_{n + 1}|>" for n in range(len(scene.canvases))) + scene.question,
            answer=answer,
            category=family.name,
            # Identified by their marks: PNG bytes differ between builds of zlib.
            pictures=Pictures(
                tuple(sha256_of(repr(canvas)) for canvas in scene.canvases),
                partial(_render, family, recipe, amount, answer),
            ),
            details={
                "capability": short_name(family.category),
                "level": level,
                "amount": amount,
                "unit": family.unit,
                "options": family.options(amount),
            },
        )


def shown_question(question: Question) -> str:
    """For a person to read."""
    amount, unit = question.details["amount"], str(question.details["unit"])
    return f"{amount:g} {unit.removesuffix('s' * (amount == 1))} · {shown(question)}"


def example(family: ChartFamily, level: int) -> Question:
    """A question that no run asks, so it can be published."""
    return next(level_questions(family, level, "example", 1))


def _render(family: ChartFamily, recipe: str, amount: float, answer: str) -> list[bytes]:
    scene = family.scene(Random(recipe), amount, answer)
    return [padded_png(canvas, family.file_size) for canvas in scene.canvases]


def _chosen(families: object) -> Sequence[ChartFamily]:
    """By a family's name or its capability's, in any case. None is all."""
    if families is None:
        return list(CHART_FAMILIES.values())
    spellings = {
        name.casefold(): family
        for family in CHART_FAMILIES.values()
        for name in (family.name, family.category, short_name(family.category))
    } | {"color": CHART_FAMILIES["colour"]}
    names = as_names(families)
    if (unknown := [name for name in names if name.casefold() not in spellings]) or not names:
        raise EyechartError(
            f"-T families: there is no family {', '.join(unknown)!r}. "
            f"There are {', '.join(CHART_FAMILIES)}."
        )
    wanted = {spellings[name.casefold()].name for name in names}
    return [family for family in CHART_FAMILIES.values() if family.name in wanted]
