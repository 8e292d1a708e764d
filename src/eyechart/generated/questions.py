"""The probes and the eye chart as questions, whose pictures are made only when they are asked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from random import Random

from eyechart.datasets.choices import Choices
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.questions import BOXES, PROBES_NAME, PROBES_SOURCE, Question, QuestionSet
from eyechart.errors import EyechartError, logger
from eyechart.generated.canvas import padded_png
from eyechart.generated.chart_families import CHART_FAMILIES, ChartFamily
from eyechart.generated.probe_families import FAMILIES, SEARCH_FAMILIES, Family
from eyechart.hashes import sha256_of
from eyechart.options import as_names

PER_FAMILY = PER_LEVEL = 12


def _probes(
    families: Sequence[Family], seed: int = 0, difficulty: int = 1, per_family: int = PER_FAMILY
) -> QuestionSet:
    ids, step = range(per_family * len(families)), len(families)
    made = (_of_family(each, seed, difficulty, ids[n::step]) for n, each in enumerate(families))
    location = f"probes (seed {seed}, difficulty {difficulty})"
    return QuestionSet(PROBES_NAME, "probes", location, _in_turn(made))


perception_probes = partial(_probes, FAMILIES)
search_probes = partial(_probes, SEARCH_FAMILIES)


def _of_family(family: Family, seed: int, difficulty: int, ids: range) -> Iterator[Question]:
    rng = Random(f"options/{family.name}/{seed}/{difficulty}")
    answers = family.answers(family.amounts[difficulty - 1])
    places: list[int] = []
    for id, (scene, answer) in zip(ids, family.generate(seed, difficulty), strict=False):
        pictures = Pictures(tuple(map(repr, scene.canvases)), scene.pngs)
        question = partial(Question, id, category=family.category, pictures=pictures)
        if family in SEARCH_FAMILIES:  # These are multiple choice. Each letter is as often right.
            places = places or rng.sample(range(len(answers)), len(answers))
            options = [other for other in rng.sample(answers, len(answers)) if other != answer]
            options.insert(place := places.pop(), answer)
            choices = Choices.write(scene.question, options)
            boxes = [[m.x - m.size / 2, m.y - m.size / 2, m.size, m.size] for m in scene.targets]
            details = {"question_id": str(id), BOXES: boxes}
            yield question(choices.text(), choices.letters[place], details=details, choices=choices)
        else:
            source = f"{family.name}/seed={seed}/difficulty={difficulty}"
            details = {"source_bmk": PROBES_SOURCE, "source_idx": source}
            yield question(scene.text, answer, details=details)


def chart_questions(
    seed: int = 0, families: object = None, per_level: int = PER_LEVEL
) -> QuestionSet:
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
    return QuestionSet(f"seed {seed}", "probes", f"acuity (seed {seed})", _in_turn(levels))


def level_questions(
    family: ChartFamily, level: int, seed: object, least: int
) -> Iterator[Question]:
    """The first `least` questions of a level, where 1 is the easiest, and those that even them."""
    amount, stem = family.amounts[level - 1], f"acuity/{family.name}/{seed}/{level}"
    for number, answer in enumerate(family.answer_list(Random(stem), amount, least), 1):
        # With a seed of its own, it is the same whatever else is asked, and needn't be kept.
        recipe = f"{stem}/{number}"
        scene = family.scene(Random(recipe), amount, answer)
        identities = tuple(sha256_of(repr(canvas)) for canvas in scene.canvases)
        pictures = Pictures(identities, partial(_chart_pictures, family, recipe, amount, answer))
        details = {"capability": family.capability, "level": level, "amount": amount}
        details |= {"unit": family.unit, "options": family.options(amount)}
        id = f"{family.name}-{level}-{number}"
        yield Question(id, scene.text, answer, family.name, pictures, details=details)


def example(family: ChartFamily, level: int) -> Question:
    """A question that no run asks, so it can be published."""
    return next(level_questions(family, level, "example", 1))


def _in_turn(groups: Iterable[Iterable[Question]]) -> dict[int | str, Question]:
    """The first of every group, then the next of each, so that `--limit` spreads evenly."""
    return {each.id: each for turn in zip_longest(*groups) for each in turn if each}


def _chart_pictures(family: ChartFamily, recipe: str, amount: float, answer: str) -> list[bytes]:
    scene = family.scene(Random(recipe), amount, answer)
    return [padded_png(canvas, family.kib * 1024) for canvas in scene.canvases]


def _chosen(families: object) -> Sequence[ChartFamily]:
    """By a family's name or its capability's, in any case. None is all."""
    names = list(CHART_FAMILIES) if families is None else as_names(families)
    spellings = {"color": "colour"}
    for name, family in CHART_FAMILIES.items():
        spellings |= {each.casefold(): name for each in (name, family.category, family.capability)}
    if (unknown := [name for name in names if name.casefold() not in spellings]) or not names:
        raise EyechartError(
            f"-T families: there is no family {', '.join(unknown)!r}. "
            f"There are {', '.join(CHART_FAMILIES)}."
        )
    wanted = {spellings[name.casefold()] for name in names}
    return [family for family in CHART_FAMILIES.values() if family.name in wanted]
