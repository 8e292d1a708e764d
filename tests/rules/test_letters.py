import json
import runpy
from collections import Counter
from random import Random
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.rules.letters import Reading, read_letter
from eyechart.rules.options import OptionSet
from tests.files import ROOT, outside
from tests.rules.labelled import misread

QUESTION = "What is the color of the kettle?"
OPTIONS = ["green", "white", "red", "dark red"]
ASKED = {
    "red": "What is the color of the cup?",
    "2": "How many birds are there?",
    "point A is closer": "Which point is closer to the camera?",
}
PIECES = [
    *"ABCDEa()[]{}<>.,:;?*~$\"' \n选",
    *OPTIONS,
    *("ANSWER: ", "the answer is ", "答案：", "option ", "[LETTER]", "\\boxed{", "<answer>"),
    *(" or ", " not ", " if ", " is correct", "wait, ", "I can't tell", "The kettle is "),
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)
letters = st.sampled_from("ABCD")


def letter_of(case, question):
    return read_letter(case["reply"], case["options"], question).letter


@pytest.mark.parametrize("file", ["letters.jsonl", "letters_more.jsonl"])
def test_a_letter_is_read_as_a_careful_person_would(file):
    assert misread(file, lambda case: letter_of(case, case.get("question", ""))) == {}


@pytest.mark.parametrize(
    "file", ["letters_reported.jsonl", "letters_kinds.jsonl", "letters_forms.jsonl"]
)
def test_reasoning_working_and_remarks_are_told_from_a_choice(file):
    def asked(case):
        return case.get("question") or ASKED.get(case["options"][0], "What does the chart show?")

    assert misread(file, lambda case: letter_of(case, "")) == {}
    assert misread(file, lambda case: letter_of(case, asked(case))) == {}


@pytest.mark.parametrize(
    ("reply", "whole", "cut_off"),
    [
        ("ANSWER: B\nThe kettle stands behind the", "B", "B"),
        ("The answer is C, since the", "C", "C"),
        ("B. white\nThe kettle stands behind the", "B", "B"),
        ("I looked at the stove.\nC", "C", "C"),
        ("I looked at the stove.\nA", "A", None),
        ("The kettle is white.", "B", None),
        ("It looks like option B to me.", "B", None),
        ("ANSWER: A\nWait, the kettle is red.", "C", None),
        ("(A) green - no\n(B) white", None, None),
        ("D. dark", "D", "D"),
        ("Based on the image, A", "A", None),
    ],
)
def test_nothing_is_inferred_from_a_reply_that_was_cut_off(reply, whole, cut_off):
    assert read_letter(reply, OPTIONS, QUESTION).letter == whole
    assert read_letter(reply, OPTIONS, QUESTION, cut_off=True).letter == cut_off


def test_real_replies_are_mostly_read_and_almost_never_misread():
    lines = outside("letters_real.jsonl").read_text(encoding="utf-8").splitlines()
    read = [
        (read_letter(case["reply"], case["options"]).letter, case["expected"])
        for case in map(json.loads, lines)
    ]
    assert sum(letter == expected for letter, expected in read) >= 145
    assert sum(letter not in (expected, None) for letter, expected in read) == 0


def test_real_prose_is_read_as_blinks_authors_read_it():
    blink = runpy.run_path(str(ROOT / "benchmarks/blink_reader.py"))
    files = sorted(outside("blink").glob("*.jsonl.gz"))
    distinct = list(dict.fromkeys(reply for file in files for reply in blink["replies"](file)))
    counts = Counter(map(blink["outcome"], Random(0).sample(distinct, 1000)))
    assert blink["agreement"](counts) >= 0.93
    assert counts["other letter"] + counts["they read none"] <= 12


@pytest.mark.parametrize(
    ("reply", "letter", "rule"),
    [
        ("ANSWER: A\nWait, it's C.", "C", "corrected"),
        ("ANSWER: A\nNo, that is wrong.", None, "withdrawn"),
        ("ANSWER: B", "B", "stated"),
        ("B. white", "B", "own line"),
        ("It looks like option B to me.", "B", "labelled"),
        ("The kettle is dark red.", "D", "option text"),
        ("ANSWER: A or B", None, "stated: more than one option"),
        ("ANSWER: E", None, "stated: not one of the options"),
        ("ANSWER: black", None, "stated: names no option"),
        ("The kettle is white, and the", None, "unfinished"),
        ("It may be (B). I can't tell.", None, "declined"),
        ("Hello.", None, "no rule applies"),
    ],
)
def test_the_reading_names_the_rule_that_decided(reply, letter, rule):
    assert read_letter(reply, OPTIONS, QUESTION) == Reading(letter, rule)


@given(replies, st.lists(st.sampled_from(OPTIONS) | replies, max_size=5), replies)
def test_any_reply_gives_an_options_letter_or_none(reply, options, question):
    reading = read_letter(reply, options, question)
    assert reading.letter in (None, *ascii_uppercase[: len(options)])
    assert reading.rule


@given(replies, letters)
def test_a_final_answer_line_wins(working, letter):
    reading = read_letter(f"{working}\nANSWER: {letter}", OPTIONS, QUESTION)
    assert reading == Reading(letter, "stated")


@given(replies, letters, replies)
def test_reasoning_never_counts(thought, letter, reply):
    reasoning = f"<think>{thought}\nANSWER: {letter}"
    assert read_letter(reasoning, OPTIONS).letter is None
    assert read_letter(f"{reasoning}</think>{reply}", OPTIONS) == read_letter(reply, OPTIONS)


@pytest.mark.parametrize("options", [["Yes", "No"], ["No", "Yes"]])
def test_two_options_do_not_decline_by_running_together(options):
    assert not OptionSet(options, "").decline({"A", "B"})
