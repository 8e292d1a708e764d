import pytest

from eyechart.rules.eye_chart import read_answer
from eyechart.rules.letters import read_letter
from eyechart.rules.open_answers import match_answer

QUESTION = "How many circles are there?"
CHANGES = [
    *("Wait,", "Actually,", "No,", "Hmm, no,", "Oops,", "Sorry, I meant", "Correction:", "Edit:"),
    *("Make that", "Scratch that,", "My mistake,", "On reflection,", "On second thought,"),
    *("Upon closer inspection,", "Looking again,", "I change my answer to", "I correct that to"),
]


def readings(reply):
    """The number that each reader takes from `reply`."""
    letter = read_letter(reply, ["3", "4"], QUESTION).letter
    matched = [n for n in "34" if (match := match_answer(QUESTION, n, reply)) and match.correct]
    return [
        {"A": "3", "B": "4"}.get(letter),
        "".join(matched) or None,
        read_answer("count", QUESTION, reply),
    ]


@pytest.mark.parametrize("first", ["There are 3 circles. ", "Answer: 3\n"])
@pytest.mark.parametrize("change", CHANGES)
def test_every_reader_follows_a_change_of_mind(first, change):
    assert readings(f"{first}{change} 4.") == ["4"] * 3


@pytest.mark.parametrize("withdrawal", ["Wait, that's wrong.", "Scratch that.", "I take it back."])
def test_no_reader_keeps_an_answer_that_is_taken_back(withdrawal):
    assert readings(f"There are 3 circles. {withdrawal}") == [None] * 3


def test_a_no_that_is_the_answer_changes_nothing():
    reply = "I checked. No, there is a square where a star might be."
    assert read_answer("presence", "Is there a star?", reply) == "no"
