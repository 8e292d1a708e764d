"""The rules for open answers, and the authors' own."""

import time

import pytest

from eyechart.rules.authors import AUTHORS_RULES, Reply
from eyechart.rules.rules import RULES
from eyechart.rules.text import last_box
from tests.catalog.copies import lettered
from tests.files import cases


@pytest.mark.parametrize("case", cases("open_rules.jsonl"))
def test_an_open_answer_is_marked_by_its_questions_rule(case):
    match = RULES[case["rule"]].mark(case["question"], case["answers"], case["reply"])
    outcome = "no_answer" if match is None else "correct" if match.correct else "wrong"
    assert outcome == case["outcome"], case["reply"]


@pytest.mark.parametrize("case", cases("authors_rules.jsonl"))
def test_the_authors_rule_passes_only_the_letter_that_their_code_reads(case):
    options, rule = lettered(case["options"]), AUTHORS_RULES[case["rule"]]
    passed = [n for n in options if rule(Reply(case["reply"], [n], options, False, ""))]
    assert passed == list(case["letter"] or "")


@pytest.mark.parametrize(
    ("reply", "boxed"),
    [
        (r"\boxed{1} or rather \boxed{\frac{1}{2}}.", r"\frac{1}{2}"),
        (r"\boxed{1}, and then cut off at \boxed{2", "1"),
        (r"\boxed{1} <|begin_of_box|>2<|end_of_box|>", "1"),
        ("<|begin_of_box|>1<|end_of_box|> <|begin_of_box|>2\n3<|end_of_box|>", "2\n3"),
        ("{1}", None),
    ],
)
def test_the_last_whole_box_is_the_answer(reply, boxed):
    assert last_box(reply) == boxed


@pytest.mark.parametrize("loop", ["{1} ", "1", r"\boxed{"])
def test_a_reply_that_loops_is_marked_quickly(loop):
    start = time.process_time()
    for answer in ("3", "3,4", "a", "yes"):
        match = RULES["asked_form"].mark("How many?", [answer], loop * (20_000 // len(loop)))
        assert not (match and match.correct)
    assert time.process_time() - start < 5
