from collections import Counter
from functools import cache
from itertools import islice
from unittest.mock import patch

import pytest
from PIL import ImageChops, ImageFont

from eyechart.datasets.benchmark import HARDEST
from eyechart.generated.canvas import COLOURS
from eyechart.generated.probe_families import FAMILIES
from eyechart.generated.questions import perception_probes
from eyechart.store.description import SHORT_NAMES
from tests.commands import eyechart
from tests.files import opened
from tests.loading import perception_questions
from tests.running import metrics, run

BY_NAME = {family.name: family for family in FAMILIES}
DIFFICULTIES = range(1, HARDEST + 1)


@cache
def scenes(name):
    """Drawn once, by a Pillow that may open no system font."""
    truetype = ImageFont.truetype

    def only_from_memory(font, *args, **kwargs):
        assert hasattr(font, "read")
        return truetype(font, *args, **kwargs)

    count = 4 if name in ("relation", "quadrant") else 2  # Each side and each corner.
    with patch.object(ImageFont, "truetype", only_from_memory):
        return [
            (scene.question, scene.pngs(), answer)
            for difficulty in DIFFICULTIES
            for scene, answer in islice(BY_NAME[name].generate(7, difficulty), count)
        ]


def pictures(name):
    return [(question, map(opened, files), answer) for question, files, answer in scenes(name)]


def where(image, colour):
    """A mask of the pixels of exactly this colour."""
    bands = [
        band.point(lambda v, c=c: 255 * (v == c))
        for band, c in zip(image.split(), colour, strict=True)
    ]
    return ImageChops.darker(ImageChops.darker(*bands[:2]), bands[2])


def ink(image):
    return ImageChops.invert(where(image, (255, 255, 255)))


def centre(mask):
    left, top, right, bottom = mask.getbbox()
    return (left + right) / 2, (top + bottom) / 2


def test_every_capability_has_a_family_with_six_levels():
    assert [family.category for family in FAMILIES] == list(SHORT_NAMES)
    assert {len(set(family.amounts)) for family in FAMILIES} == {HARDEST}


@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_no_constant_reply_does_well(difficulty):
    questions = perception_probes(3, difficulty).questions.values()
    assert max(Counter(q.answer for q in questions).values()) <= 0.1 * len(questions)
    for category in SHORT_NAMES:
        answers = Counter(q.answer for q in questions if q.category == category)
        assert len(answers) > 1
        assert max(answers.values()) - min(answers.values()) <= 1


def test_a_seed_fixes_the_questions():
    assert perception_probes(0).record().sha256 == (
        "440eebb0a6df4fd022bda4b4d2e617b4ee90da85497bf4e5b49bea5615354f11"
    ), "The probes have changed: raise the task's version."
    assert perception_probes(1).record().sha256 != perception_probes(0).record().sha256


@pytest.mark.parametrize("name", BY_NAME)
def test_nothing_is_cut_by_the_edge_and_no_system_font_is_opened(name):
    for _, images, _ in pictures(name):
        for image in images:
            left, top, right, bottom = ink(image).getbbox()
            assert min(left, top, image.width - right, image.height - bottom) > 0


def test_relations_are_in_the_pixels():
    for question, [image], answer in pictures("relation"):
        circle, square = (
            centre(where(image, COLOURS[w])) for w in question.split() if w in COLOURS
        )
        axis = int(answer in ("above", "below"))
        assert (circle[axis] < square[axis]) == (answer in ("left", "above"))


def test_quadrants_are_in_the_pixels():
    for _, [image], answer in pictures("quadrant"):
        x, y = centre(ink(image))
        assert answer == f"{'top' if y < 256 else 'bottom'} {'left' if x < 256 else 'right'}"


def test_bar_heights_are_in_the_pixels():
    for _, [image], answer in pictures("bars"):
        left, right = (ink(image.crop((x, 0, x + 256, 512))).getbbox()[1] for x in (0, 256))
        assert (left < right, right < left) == (answer == "left", answer == "right")


def test_the_circle_in_front_shows_more_of_itself():
    for question, [image], answer in pictures("occlusion"):
        shown = {
            c: where(image, COLOURS[c]).histogram()[255] for c in COLOURS if f" {c}" in question
        }
        assert max(shown, key=shown.get) == answer


def test_hallucination_mixes_absent_and_present_objects():
    answers = set()
    for scene, answer in islice(BY_NAME["presence"].generate(0, 4), 20):
        present = scene.question.split()[3] in {mark.shape for mark in scene.canvases[0].marks}
        assert present == (answer == "yes")
        answers.add(answer)
    assert answers == {"yes", "no"}


def test_written_probes_read_back_and_stay_labelled_as_ours(server):
    options = ["--seed", "5", "--difficulty", "2", "--per-family", "1"]
    assert eyechart("probes", "out/p.jsonl", *options).exit_code == 0
    written, generated = perception_questions("out/p.jsonl"), perception_probes(5, 2, 1)
    assert [(q.text, q.answer, q.pictures.load()) for q in written.questions.values()] == [
        (q.text, q.answer, q.pictures.load()) for q in generated.questions.values()
    ]
    answers = {q.pictures.load()[0]: q.answer for q in generated.questions.values()}
    server.reply = lambda request: answers[request.images[0].data]
    for dataset, args in (("out/p.jsonl", {}), ("probes", {"seed": 5, "difficulty": 2})):
        log = run(dataset, args={"judge": "match", **args}, limit=10)
        assert log.eval.task_display_name.startswith("eyechart probes (not PerceptionBench)")
        assert [metrics(log)[name] for name in SHORT_NAMES.values()] == [1] * 10
