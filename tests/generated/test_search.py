from collections import Counter
from itertools import product

import pytest

from eyechart.datasets.choices import Choices
from eyechart.generated.canvas import COLOURS
from eyechart.generated.questions import search_probes
from tests.files import opened
from tests.running import metrics
from tests.vstar import run_vstar


def small_shapes(image):
    """The x and colour of the star and the triangle, told by how much of their box they fill."""
    found = {}
    for column, row in product(range(10), range(8)):
        x = column * image.width // 10
        cell = image.crop((x, row * 192, x + 204, row * 192 + 192))
        mask = cell.getchannel("B").point(lambda level: 255 * (level < 238))
        if box := mask.getbbox():
            shape = mask.crop(box)
            fill = shape.histogram()[255] / (shape.width * shape.height)
            if fill < 0.65:
                colour = cell.getpixel(((box[0] + box[2]) // 2, (box[1] + box[3]) // 2))
                name = "triangle" if shape.getpixel((shape.width // 2, -1)) else "star"
                assert name not in found
                found[name] = x, colour
    return found


@pytest.mark.parametrize("difficulty", [1, 6])
def test_the_answer_is_in_the_pixels(difficulty):
    for question in search_probes(5, difficulty, per_family=2).questions.values():
        shapes = small_shapes(opened(question.pictures.load()[0]))
        answer = Choices.parse(question.text).options["ABCD".index(question.answer)]
        if question.category == "direct_attributes":
            assert shapes["star"][1] == COLOURS[answer]
        else:
            assert answer == ("left" if shapes["star"][0] < shapes["triangle"][0] else "right")


def test_each_letter_and_each_option_is_as_often_right():
    questions = search_probes(3).questions.values()
    letters = Counter((q.category, q.answer) for q in questions)
    options = Counter(Choices.parse(q.text).options["ABCD".index(q.answer)] for q in questions)
    assert sorted(letters.values()) == sorted(options.values()) == [3, 3, 3, 3, 6, 6]


def test_a_run_on_probes_is_labelled_as_ours(server):
    server.reply = lambda _: "A"
    log = run_vstar("probes", blind=True)
    assert log.eval.task_display_name == "eyechart probes (not V*Bench), blind"
    assert (metrics(log)["direct_attributes"], metrics(log)["relative_position"]) == (0.25, 0.5)
