import hashlib
import re
from collections import Counter, defaultdict
from itertools import islice

import numpy as np
import pytest
from PIL import ImageCms
from scipy.stats import chi2_contingency

from eyechart.errors import EyechartError
from eyechart.generated.chart_families import CHART_FAMILIES, VERSION
from eyechart.generated.probe_families import FAMILIES
from eyechart.generated.questions import chart_questions, example, level_questions
from eyechart.store.description import SHORT_NAMES
from tests.files import opened
from tests.generated import eyes
from tests.generated.cues import label, telling


def levels(name):
    return enumerate(CHART_FAMILIES[name].amounts, 1)


def asked(name, level, count):
    return list(level_questions(CHART_FAMILIES[name], level, 0, count))


DRAWN = {}


def files(question):
    """Drawn once, for all the tests that look at it."""
    if question.digest not in DRAWN:
        DRAWN[question.digest] = question.pictures.load()
    return DRAWN[question.digest]


def images(question):
    return [opened(data) for data in files(question)]


def test_every_capability_and_search_have_six_levels_or_more_in_order():
    assert [family.category for family in CHART_FAMILIES.values()] == [
        *SHORT_NAMES,
        "visual_search",
    ]
    for family in CHART_FAMILIES.values():
        eases = [family.ease(amount) for amount in family.amounts]
        assert len(eases) >= 6
        assert eases == sorted(set(eases), reverse=True)


@pytest.mark.parametrize("per_level", [1, 5, 12])
def test_the_answers_of_a_level_are_equally_frequent(per_level):
    answers = defaultdict(Counter)
    for question in chart_questions(3, None, per_level).questions.values():
        answers[question.category, question.details["level"]][question.answer] += 1
    assert len(answers) == sum(len(family.amounts) for family in CHART_FAMILIES.values())
    for (name, level), counts in answers.items():
        assert len(set(counts.values())) == 1
        assert per_level <= counts.total() < per_level + 4
        if name != "letters":
            assert set(counts) == set(
                CHART_FAMILIES[name].answers(CHART_FAMILIES[name].amounts[level - 1])
            )


def test_a_seed_fixes_the_questions_and_their_pixels():
    questions = chart_questions(0, None, 1)
    pixels = hashlib.sha256()
    for question in islice(questions.questions.values(), 76):  # One of every level.
        for image in images(question):
            pixels.update(image.tobytes())
    assert (VERSION, questions.record().sha256[:16], pixels.hexdigest()[:16]) == (
        1,
        "65a3e5b3eecb3c14",
        "2eb87a448cbba5cb",
    ), "A family has changed: raise VERSION."
    assert chart_questions(1, None, 1).record().sha256 != questions.record().sha256


def test_a_question_is_the_same_whatever_else_is_asked():
    few, many = chart_questions(4, "BARS, ocr", 2), chart_questions(4, "letters,shape,Comp", 6)
    assert {question.category for question in few.questions.values()} == {"bars", "letters"}
    assert all(many.questions[id].digest == each.digest for id, each in few.questions.items())
    shown = example(CHART_FAMILIES["letters"], 1)
    assert shown.digest not in {question.digest for question in many.questions.values()}


@pytest.mark.parametrize("families", ["letters,nosuch", "", []])
def test_an_unknown_family_is_refused_with_the_known_ones(families):
    with pytest.raises(EyechartError, match=r"-T families: .*There are relation, count"):
        chart_questions(0, families)


@pytest.mark.parametrize("name", CHART_FAMILIES)
def test_the_answer_is_in_the_pixels_at_every_level(name):
    for level, _ in levels(name):
        for question in asked(name, level, 2)[:2]:
            seen = images(question)
            assert eyes.answer(question.text, seen) == question.answer, question.id
            for inked in map(eyes.inked, seen):
                assert not inked[[0, -1]].any()
                assert not inked[:, [0, -1]].any()


def distance_from_grey(image):
    to_lab = ImageCms.buildTransform(*map(ImageCms.createProfile, ("sRGB", "LAB")), "RGB", "LAB")
    _, (_, a, b) = sorted(ImageCms.applyTransform(image, to_lab).getcolors(2**16))[-2]
    return np.hypot(a - 128, b - 128)


def overlap(image):
    inked = eyes.inked(image)
    discs = [eyes.painted(image, paint) for _, paint in sorted(image.getcolors(2**16))[-3:-1]]
    along = int(inked.any(0).sum() < inked.any(1).sum())
    across = sum(disc.sum(along).max() for disc in discs)
    return across - inked.any(along).sum()


def star_height(image):
    return min(eyes.blobs(image), key=lambda blob: blob.cover.mean()).cover.sum() ** 0.5 / 0.5421


def longer_by(image):
    short, long = sorted(blob.width for blob in eyes.blobs(image))
    return 100 * (long / short - 1)


MEASURES = {
    "relation": (lambda image: np.ptp([blob.centre[0] for blob in eyes.blobs(image)]), 0.1),
    "count": (lambda image: len(eyes.blobs(image)), 1),
    "colour": (distance_from_grey, 1),
    "occlusion": (overlap, 2),
    "quadrant": (lambda image: abs(eyes.blobs(image)[0].centre[0] - 256), 0.1),
    "bars": (longer_by, 0.1),
    "shape": (lambda image: eyes.blobs(image)[0].cover.sum() ** 0.5, 0.1),
    "key": (lambda image: len(eyes.blobs(image)) / 2, 0),
    "letters": (lambda image: eyes.inked(image).any(1).sum() - 1, 1),
    "presence": (lambda image: len(eyes.blobs(image)), 0),
    "search": (star_height, 0.3),
}


@pytest.mark.parametrize("name", CHART_FAMILIES)
def test_a_level_has_the_amount_that_it_claims(name):
    measure, within = MEASURES[name]
    for level, amount in levels(name):
        measured = measure(images(asked(name, level, 1)[0])[-1])
        slack = 0.06 * (name in ("colour", "bars", "letters", "shape"))
        assert measured == pytest.approx(amount, abs=within + (0.01 + slack) * amount), level


@pytest.mark.parametrize("name", [name for name in CHART_FAMILIES if name != "letters"])
def test_the_text_does_not_tell_the_answer(name):
    seen = Counter((q.text, label(q.text, q.answer)) for q in asked(name, 2, 480))
    texts, answers = (sorted({pair[n] for pair in seen}) for n in (0, 1))
    table = [[seen[text, answer] for answer in answers] for text in texts]
    assert chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize("name", [name for name in CHART_FAMILIES if name != "letters"])
def test_neither_file_size_nor_ink_nor_position_tells_the_answer(name):
    # Such cues are strongest at the easiest level. `benchmarks.acuity_checks` tries them all.
    questions = asked(name, 1, 24 if name == "search" else 36)
    p = telling((q.text, q.answer, files(q)) for q in questions)
    assert "file size" not in p
    intended = "^[xy]$|position" if name == "quadrant" else "^$"
    assert {cue for cue in p if p[cue] < 0.001 and not re.search(intended, cue)} == set()


@pytest.mark.parametrize(
    ("name", "cue"),
    [
        ("count", "file size"),
        ("shape", "ink"),
        ("bars", "x"),
        ("occlusion", "ink of the first colour named"),
    ],
)
def test_the_same_check_finds_the_cues_of_the_uncontrolled_probes(name, cue):
    (family,) = (family for family in FAMILIES if family.name == name)
    scenes = islice(family.generate(0, 1), 36)
    p = telling((s.question, answer, s.pngs()[:1]) for s, answer in scenes)
    assert p[cue] < 0.001


def test_letters_have_one_text_and_one_file_size_and_their_ink_leaves_many_answers():
    questions = asked("letters", 2, 60)
    assert len({(q.text, len(files(q)[0])) for q in questions}) == 1
    inks = np.array([(255 - np.asarray(images(q)[0].convert("L"))).sum() for q in questions])
    alike = (abs(inks[:, None] / inks - 1) < 0.01).mean(0) * 720
    assert np.median(alike) > 30
