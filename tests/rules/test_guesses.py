import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from eyechart.rules.guesses import extract_guess, is_hit, normalise
from tests.files import ROOT

CASES = (ROOT / "tests/cases/guesses.jsonl").read_text(encoding="utf-8").splitlines()
PIECES = [
    *"*_`#+:：<> \n\r\u3000\u0301",
    *("apple", "苹果", "a ", "the ", "ANSWER:", "answer", "答案", "答案：", "```text", "<b>"),
    *("<think>", "</think>", "<think ", "analysisX", "assistantfinal", "\\boxed{"),
]
replies = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda c: c["reply"])
def test_a_guess_hits_only_if_it_equals_the_word_or_a_synonym(case):
    assert is_hit(case["reply"], [case["word"], *case["synonyms"]]) == case["expected"]


@pytest.mark.parametrize(
    ("reply", "guess"),
    [
        ("Two wheels.\n\n**ANSWER:** A Bike!\nI am sure.", "A Bike!"),
        ("**答案：ＡＩ绘画**", "ＡＩ绘画"),
        ("<think>Hm.</think> It is red.\nA fruit? ", "It is red.\nA fruit?"),
        ("ANSWER: 🍎", "🍎"),
        ("ANSWER:", ""),
    ],
)
def test_the_guess_is_shown_as_it_was_written(reply, guess):
    assert extract_guess(reply) == guess


@given(replies)
@example("ANSWER: analysisX")
@example("apple<think <think></think>>")
def test_a_stored_guess_scores_as_its_reply_did(reply):
    guess = extract_guess(reply)
    assert extract_guess(guess) == guess
    for accepted in (["apple"], ["苹果"], [guess], [reply]):
        assert is_hit(guess, accepted) == is_hit(reply, accepted)


@given(replies)
def test_only_the_last_marker_counts(before):
    assert not is_hit(f"{before}\nANSWER: pear\nANSWER: apple", ["pear"])


@given(st.text())
def test_an_empty_normal_form_never_hits(text):
    assert normalise(text) or not is_hit(text, [text, ""])


@pytest.mark.parametrize("loop", ["*", " ", "answer ", "ANSWER:", "\n*", "<b a=", "\u0301\u0316"])
def test_a_model_that_loops_is_still_read(loop):
    assert not is_hit(f"ANSWER: {loop * 50_000}", ["apple"])
    assert is_hit(f"{loop * 50_000}\nANSWER: apple", ["apple"])
