import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.acuity.families import LADDERS
from eyechart.acuity.questions import level_questions
from eyechart.answers.chart import read_answer

QUESTIONS = {
    "relation": "Is the red circle on the left or right side of the blue square?",
    "count": "How many circles are in the picture? Answer with a number from 6 to 8.",
    "colour": "What colour is the circle: red, green or blue? Answer with one word.",
    "occlusion": "Which circle is in front of the other, the red or the blue?",
    "quadrant": "Which corner is the circle nearest to: "
    "top left, top right, bottom left or bottom right?",
    "bars": "What color is the longer bar? Answer with one word: blue or red.",
    "presence": "Is there a star in the picture? Answer yes or no.",
}
with (Path(__file__).parents[1] / "cases/chart_replies.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def read(name, response):
    question = QUESTIONS.get(name) or next(level_questions(LADDERS[name], 3, 0, 1)).text
    return read_answer(name, question, response)


@pytest.mark.parametrize(("family", "expected", "response"), CASES)
def test_a_reply_reads_as_labelled(family, expected, response):
    assert read(family, response.replace("\\\\", "\\").replace("\\n", "\n")) == (expected or None)


@pytest.mark.parametrize("name", [n for n in LADDERS if n != "letters"])
def test_every_option_reads_as_itself_and_listing_them_all_as_none(name):
    family = LADDERS[name]
    for level, amount in enumerate(family.amounts, 1):
        question, options = next(level_questions(family, level, 0, 1)).text, family.answers(amount)
        for option in options:
            for reply in (option, f" {option.title()}.", f"The answer is **{option}**."):
                assert read_answer(name, question, reply) == option
        for joint in (" or ", ", ", " ", "\n", "/"):
            assert read_answer(name, question, joint.join(options)) is None


@given(
    st.sampled_from(LADDERS["letters"].answers(0)),
    st.sampled_from(["", " ", ", ", "-"]),
    st.sampled_from(["{}", "{}.", "The letters are {}.", "Answer: {}", "I see {} in the middle."]),
)
def test_letters_read_however_they_are_spaced(letters, joint, frame):
    assert read("letters", frame.format(joint.join(letters))) == letters
