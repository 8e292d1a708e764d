"""The named rules: their metrics, what they read from a reply, and the authors' own readings."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.rules import expressions, metrics
from eyechart.rules.authors import AUTHORS_RULES, Reply
from eyechart.rules.rules import RULES

QUESTION = "What is the total on the receipt?"
VOTES = ["stop"] * 4 + ["stop sign"] * 3 + ["2"] * 2 + ["don't"]


def mark(rule, key, reply, question=QUESTION, cut_off=False):
    match = RULES[rule].mark(question, [key] if isinstance(key, str) else key, reply, cut_off)
    return match and pytest.approx(match.mark)


@pytest.mark.parametrize(
    ("rule", "key", "reply", "expected"),
    [
        ("anls", "0.24", "0.26", 0.75),
        ("anls", "ab", "ax", 0.5),
        ("anls", "abc", "axx", 0),
        ("anls", ["J. Smith", "Smith"], "**smith**", 1),
        ("anls", "ITC Limited", "ITC Limited.", 1),
        ("anls", "Cott Corp.", "Cott Corp. has the highest total on the receipt.", 1),
        ("anls", "0.24", "The total is 0.26.", 0.75),
        ("anls", "0.24", "Let me see.\nANSWER: 0.26", 0.75),
        ("anls", "12.50", "Total: 12.50", 1),
        ("anls", "12.50", "The tax is 12.50, and the total is 99.", None),
        ("anls", "12.50", "It looks like 12.50.\nANSWER: 99", 0),
        ("anls", "Boston", "It is not Boston.", None),
        ("anls", "Boston", "It is either Boston or Denver, I think.", None),
        ("anls", "San Diego", "San Diego County", 9 / 16),
        ("anls", "5", "5 pm", 0),
        ("anls", "I choose you", "I choose you", 1),
        ("vqa", VOTES, "Stop.", 1),
        ("vqa", VOTES, "a stop-sign", 0.9),
        ("vqa", VOTES, "Two", 0.6),
        ("vqa", VOTES, "dont", 0.3),
        ("vqa", VOTES, 'The sign says "stop".', 1),
        ("vqa", VOTES, "stop or go", 0),
        ("vqa", "cat", "The cat", 1),
        ("vqa", ["unanswerable"] * 10, "Unanswerable", 1),
        ("relaxed", "100", "105", 1),
        ("relaxed", "100", "105.1", 0),
        ("relaxed", "-100", "100", 0),
        ("relaxed", "62", "62%", 1),
        ("relaxed", "0.62", "62%", 1),
        ("relaxed", "1234", "$1,234", 1),
        ("relaxed", "3.5", "about 3.5 million people", 1),
        ("relaxed", "2", "Two", 1),
        ("relaxed", "0", "0.0", 1),
        ("relaxed", "0", "0.01", 0),
        ("relaxed", "100", "nan", 0),
        ("relaxed", "1000", "1_000", 0),
        ("relaxed", "100", "100 or 200", 0),
        ("relaxed", "100", "more than 100", 0),
        ("relaxed", "100", "Adding 40 and 62, the total is 102.", 1),
        ("relaxed", "40", "Adding 40 and 62, the total is 102.", None),
        ("relaxed", "[2014, 2016]", "2014 and 2016", 1),
        ("relaxed", "[2014, 2016]", "2014", 0),
        ("relaxed", "Yes", "**Yes**.", 1),
        ("exact", "AB-12", "ANSWER: ab-12", 1),
        ("exact", "007", "7", 0),
        ("exact", "7.35", "The total is 7.350.", 0),
        ("exact", "cat", "cats", 0),
        ("braced", "7.35", "With {2} tins: { 7.350 }", 1),
        ("braced", "7.35", r"\boxed{\text{7.35}}", 1),
        ("braced", "7", "{17}", 0),
        ("braced", "2", r"{\frac{1}{2}}", 0),
        ("braced", "0.12345", "{0.12349}", 0),
        ("braced", "7", "{7}, like this: {final answer}", 1),
        ("math", r"\frac{1}{2}", "0.5", 1),
        ("math", r"$2\sqrt{2}$", r"So the total is $\sqrt{8}$.", 1),
        ("math", r"2\sqrt{2}", "ANSWER: 2√2 cm", 1),
        ("math", r"4\pi", r"\boxed{12.57}", 1),
        ("math", r"4\pi", "The total is about 12.57 square units.", 1),
        ("math", r"4\pi", r"\boxed{12.5}", 0),
        ("math", r"4\pi", r"\boxed{4}", 0),
        ("math", "4", r"\boxed{4\pi}", 0),
        ("math", "3", r"\boxed{\frac{1+8}{3}}", 1),
        ("math", "1024", r"\boxed{x = 2^10}", 1),
        ("math", r"8\sqrt{3}{squareinches}", r"\boxed{8\sqrt3 \text{ square inches}}", 1),
        ("math", "(x+1)^2", r"\boxed{x^2+2x+1}", 1),
        ("math", "(x+1)^2", r"\boxed{x^2+1}", 0),
        ("math", "(3,-4)", r"\boxed{(3, -\frac{8}{2})}", 1),
        ("math", "1:2", r"\boxed{\frac12}", 1),
        ("math", "0.001", r"\boxed{0.004}", 0),
        ("math", r"\frac{1}{1000}", r"\boxed{\frac{1}{2000}}", 0),
        ("math", r"\frac{1}{2}", r"\boxed{\frac13} or \boxed{\frac12}", None),
        ("math", "12", "The total is 12 cm.", 1),
        ("math", "embryonic", "Embryonic", 1),
        ("sure_answer", "converge", "They come together.", None),
        ("sure_answer", "3", "ANSWER: 4", 0),
    ],
)
def test_a_reply_gets_its_metrics_mark_for_the_answer_that_it_gives(rule, key, reply, expected):
    assert mark(rule, key, reply) == expected


def test_working_that_was_cut_off_earns_nothing():
    working = "The receipt has three lines. I see that the total is 12.50 so far and next"
    assert [mark(rule, "12.50", working, cut_off=True) for rule in ("anls", "exact")] == [None] * 2


def test_a_reply_is_never_run_as_code():
    for code in ("__import__('pathlib').Path('ran').touch()", "open('ran','w')", "1+exec('1')"):
        assert mark("math", r"\pi", rf"\boxed{{{code}}}") in (None, 0)
        assert expressions.compare("2^2", code) in (None, (False, []))
    assert not Path("ran").exists()


def test_an_endless_expression_is_given_up_and_the_next_is_marked(monkeypatch):
    with monkeypatch.context() as short:
        short.setattr(expressions, "SECONDS", 0.3)
        assert expressions.compare(r"\pi", "9^{9^{9^{9}}}") is None
    assert expressions.compare(r"\frac{4}{2}", "2").is_equal


WORDS = st.text("abc12 .", min_size=1, max_size=8).filter(str.strip)


@given(WORDS, st.lists(WORDS, min_size=1, max_size=10))
def test_marks_lie_between_0_and_1_and_a_key_earns_the_most(reply, keys):
    for metric in (metrics.anls, metrics.vqa, metrics.relaxed, metrics.exact, metrics.same_value):
        assert 0 <= metric(reply, keys) <= 1 == metric(reply, [reply] * 10)
    assert not 0 < metrics.anls(reply, keys) < 0.5


@given(st.text(max_size=60), st.sampled_from(["anls", "vqa", "relaxed", "exact", "braced"]))
def test_any_text_can_be_marked(reply, rule):
    match = RULES[rule].mark(QUESTION, ["12.5", "a b"], reply)
    assert match is None or 0 <= match.mark <= 1


@pytest.mark.parametrize(
    ("rule", "key", "options", "reply", "expected"),
    [
        ("chartqa", "62", "", "62%", 0),
        ("chartqa", "0", "", "0.0", 0),
        ("chartqa", "2014", "", "2019", 1),
        ("chartqa", "1000", "", "1_000", 1),
        ("chartqa", "Yes", "", "Yes.", 0),
        ("anls", "San Diego", "", "It is in the city of San Diego.", 0),
        ("mmmu", "B", "x y", "**B**", 0),
        ("mmmu", "B", "x y", "(A) is wrong, (B) is right", 1),
        ("mmmu", "A", "x y", "Who knows", 0),
        ("mmmu", "5", "", "It is 4 or 5", 1),
        ("mmmu", "1000", "", "So we get $1,000.004", 1),
        ("mmmu", "B", "", "Step b", 1),
        ("zerobench", "7", "", "{ 7 }", 0),
        ("zerobench", "Red", "", "{blue} {RED}", 1),
        ("ai2d", "B", "x y", "The answer is B", 0),
        ("ai2d", "B", "x y", "(b)", 1),
        ("mmbench", "B", "cat dog", "Not A. A dog", 0),
        ("mmbench", "B", "cat dog", "a dog", 1),
        ("mathvision", "B", "3 4", r"\boxed{\frac{8}{2}}", 1),
        ("mathvision", "B", "x y", "The answer is (B) y.", 0),
        ("mathvision", "0.001", "", r"\boxed{0.004}", 1),
    ],
)
def test_the_authors_rule_keeps_its_faults(rule, key, options, reply, expected):
    offered = dict(zip("AB", options.split(), strict=False))
    assert AUTHORS_RULES[rule](Reply(reply, [key], offered, False, "")) == expected
