"""The probes as questions."""

from collections.abc import Iterator
from functools import partial
from random import Random

from eyechart.datasets.choices import Choices
from eyechart.datasets.pictures import Pictures
from eyechart.datasets.questions import BOXES, PROBES_NAME, PROBES_SOURCE, Question, QuestionSet
from eyechart.generated.family import Family, Scene
from eyechart.generated.perception import FAMILIES
from eyechart.generated.search import SEARCH_FAMILIES

PER_FAMILY = 12


def perception_probes(
    seed: int = 0, difficulty: int = 1, per_family: int = PER_FAMILY
) -> QuestionSet:
    """Questions from each family in turn, so that `--limit 20` covers all ten twice."""
    streams = [family.generate(seed, difficulty) for family in FAMILIES]
    questions: dict[int | str, Question] = {}
    for index in range(per_family * len(FAMILIES)):
        family = FAMILIES[index % len(FAMILIES)]
        scene, answer = next(streams[index % len(FAMILIES)])
        placeholders = "".join(f"<|image_{n + 1}|>" for n in range(len(scene.canvases)))
        questions[index] = Question(
            id=index,
            text=placeholders + scene.question,
            answer=answer,
            category=family.category,
            pictures=scene_pictures(scene),
            details={
                "source_bmk": PROBES_SOURCE,
                "source_idx": f"{family.name}/seed={seed}/difficulty={difficulty}",
            },
        )
    return _as_set(questions, seed, difficulty)


def search_probes(seed: int = 0, difficulty: int = 1, per_family: int = PER_FAMILY) -> QuestionSet:
    """Multiple-choice questions from each family in turn. Each letter is as often right."""
    streams = [_with_choices(family, seed, difficulty) for family in SEARCH_FAMILIES]
    questions: dict[int | str, Question] = {}
    for index in range(per_family * len(streams)):
        scene, choices, letter = next(streams[index % len(streams)])
        questions[index] = Question(
            id=index,
            text=choices.text(),
            answer=letter,
            choices=choices,
            category=SEARCH_FAMILIES[index % len(streams)].category,
            pictures=scene_pictures(scene),
            details={"question_id": str(index), BOXES: [mark.box for mark in scene.targets]},
        )
    return _as_set(questions, seed, difficulty)


def _with_choices(
    family: Family, seed: int, difficulty: int
) -> Iterator[tuple[Scene, Choices, str]]:
    rng = Random(f"options/{family.name}/{seed}/{difficulty}")
    answers = family.answers(family.amounts[difficulty - 1])
    places: list[int] = []
    for scene, answer in family.generate(seed, difficulty):
        places = places or rng.sample(range(len(answers)), len(answers))
        options = [other for other in rng.sample(answers, len(answers)) if other != answer]
        options.insert(place := places.pop(), answer)
        choices = Choices.write(scene.question, options)
        yield scene, choices, choices.letters[place]


def _as_set(questions: dict[int | str, Question], seed: int, difficulty: int) -> QuestionSet:
    location = f"probes (seed {seed}, difficulty {difficulty})"
    return QuestionSet(PROBES_NAME, "probes", location, questions)


def scene_pictures(scene: Scene) -> Pictures:
    # Identified by their marks: PNG bytes differ between builds of zlib.
    return Pictures(tuple(map(repr, scene.canvases)), partial(_render, scene))


def _render(scene: Scene) -> list[bytes]:
    return [canvas.png() for canvas in scene.canvases]
