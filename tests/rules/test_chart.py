import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import level_questions
from eyechart.rules.eye_chart import read_answer
from tests.rules.labelled import misread


def test_a_reply_reads_as_labelled():
    def read(case):
        return read_answer(case["family"], case["question"], case["response"])

    assert misread("chart_replies.jsonl", read) == {}


@pytest.mark.parametrize("name", [n for n in CHART_FAMILIES if n != "letters"])
def test_every_option_reads_as_itself_and_listing_them_all_as_none(name):
    family = CHART_FAMILIES[name]
    for level, amount in enumerate(family.amounts, 1):
        question, options = next(level_questions(family, level, 0, 1)).text, family.answers(amount)
        for option in options:
            for reply in (option, f" {option.title()}.", f"The answer is **{option}**."):
                assert read_answer(name, question, reply) == option
        for joint in (" or ", ", ", " ", "\n", "/"):
            assert read_answer(name, question, joint.join(options)) is None


@given(
    st.sampled_from(CHART_FAMILIES["letters"].answers(0)),
    st.sampled_from(["", " ", ", ", "-"]),
    st.sampled_from(["{}", "{}.", "The letters are {}.", "Answer: {}", "I see {} in the middle."]),
)
def test_letters_read_however_they_are_spaced(letters, joint, frame):
    assert read_answer("letters", "", frame.format(joint.join(letters))) == letters


@given(st.sampled_from(list(CHART_FAMILIES)), st.text())
def test_any_text_can_be_read(name, response):
    assert read_answer(name, "Is there a star?", response) != ""
