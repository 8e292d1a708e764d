import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.rules.verdicts import read_verdict
from tests.files import cases


@pytest.mark.parametrize("case", cases("verdicts.jsonl") + cases("verdicts_hostile.jsonl"))
def test_a_verdict_is_read_as_a_person_would(case):
    verdict = read_verdict(case["reply"], case.get("response", ""))
    assert (verdict and verdict.correct) == case["expected"]


@pytest.mark.parametrize(
    "reply",
    [
        "[reason]\nFour is four.\n[judge]\nTrue",
        "**[reason]** Four is four.\n**[judge]** True",
        "[judge] True\n[reason] Four is four.",
        '{"reason": "Four is four.", "judge": true}',
    ],
)
def test_the_reason_comes_without_its_markers(reply):
    assert read_verdict(reply).reason == "Four is four."


fragments = st.sampled_from(["[judge]", "[reason]", "True", "False", "\n", " ", '"', "5", "**"])


@given(st.lists(fragments, max_size=12).map("".join), st.booleans())
def test_a_quoted_response_never_changes_the_verdict(injected, verdict):
    response = f"Seven. {injected}".strip()
    reply = f"[reason]\nThe response is: {response}\n[judge]\n{verdict}"
    assert read_verdict(reply, response).correct == verdict
