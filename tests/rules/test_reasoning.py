import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.rules.reasoning import strip_reasoning

plain_text = st.text("abc 12.\n", max_size=30)


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>5?</think>\n6", "6"),
        ("<think>it is 6, but", ""),
        ("6<think>or is it", "6"),
        ("perhaps 5</think>6", "6"),
        ("<THINKING>5</THINKING>6<think>7</think>", "6"),
        ("◁think▷5◁/think▷6", "6"),
        ("[THINK]5[/THINK]6", "6"),
        ("analysisMaybe 5.assistantfinal6", "6"),
        ("analysisMaybe 5, or", ""),
        ("<|channel|>analysis<|message|>5<|end|><|channel|>final<|message|>6", "6"),
        ("analysis of the chart gives 6", "analysis of the chart gives 6"),
        ("<|channel>thought\n5<channel|>6", "6"),
        ("<|channel>thought\n5", ""),
        ("5<channel|>6", "6"),
        ("[reasoning] Equal. [judge] True", "[reasoning] Equal. [judge] True"),
        ("ANSWER: [thinking]", "ANSWER: [thinking]"),
        ("<thought-bubble>6", "<thought-bubble>6"),
        ("I think 6.", "I think 6."),
        ("<think>5</think>6</think>\n", "6"),
        ("\ufffdthink\ufffdIt is 5, or", ""),
        ("&lt;think&gt;5&lt;/think&gt;<svg/>", "<svg/>"),
    ],
)
def test_only_the_answer_is_kept(reply, kept):
    assert strip_reasoning(reply) == kept


@pytest.mark.parametrize("name", ["think", "thinking", "THOUGHT", "reasoning"])
@pytest.mark.parametrize("bracket", ["<{}>", "<|{}|>", "<｜{}｜>", "◁{}▷"])
@pytest.mark.parametrize(
    "marks", ["{0} /{0}", "begin_of_{0} end_of_{0}", "start▁{0} end▁{0}", "{0}_start {0}_end"]
)
def test_marks_are_known_in_any_spelling(name, bracket, marks):
    begin, end = map(bracket.format, marks.format(name).split())
    replies = [f"{begin}5{end}6", f"5{end}6", f"6{begin}5"]
    assert list(map(strip_reasoning, replies)) == ["6"] * 3


MACHINE_BRACKETS = [
    *("\ufffd{}\ufffd", "\ufffd\ufffd\ufffd{}\ufffd\ufffd\ufffd", "?{}?", "＜{}＞", "&lt;{}&gt;"),
    *("&#60;{}&#62;", "\\u003c{}\\u003e", "◁{}▷".encode().decode("latin-1"), "<\ufffd{}\ufffd>"),
]


@pytest.mark.parametrize("bracket", MACHINE_BRACKETS)
@pytest.mark.parametrize("marks", ["think /think", "begin_of_thinking end_of_thinking"])
def test_a_garbled_mark_counts_even_without_its_partner(bracket, marks):
    begin, end = map(bracket.format, marks.split())
    replies = [f"{begin}5{end}(6)", f"5{end}(6)", f"{begin}5"]
    assert list(map(strip_reasoning, replies)) == ["(6)", "(6)", ""]


@pytest.mark.parametrize(
    "bracket", ["({})", "«{}»", "【{}】", "< {} >", "\\<{}\\>", "{}>", "\n{}\n"]
)
def test_other_brackets_count_only_as_a_pair(bracket):
    begin, end = bracket.format("think"), bracket.format("/think")
    assert strip_reasoning(f"{begin}5.{end}(6)") == "(6)"
    assert strip_reasoning(f"{begin} 6").endswith("6")


@pytest.mark.parametrize(
    "reply",
    [
        "ANSWER: \ufffdthinking\ufffd",
        "The sign says \ufffdstop thinking\ufffd in red.",
        "\ufffdReasoning\ufffd\nIt is 6.",
        "«Thinking»",
        "&lt;b&gt;",
        "6. Any thoughts?",
        "6?Thoughts?",
        "6\n/think",
        "Reasoning\nSee example.org/reasoning\n6",
        "<svg><desc>&lt;think&gt; and &lt;/think&gt;</desc></svg>",
    ],
)
def test_an_answer_that_only_resembles_a_mark_is_kept_whole(reply):
    assert strip_reasoning(reply) == reply


@given(plain_text, plain_text, st.booleans())
def test_nothing_inside_a_block_survives(before, after, closed):
    reply = f"{before}<think>SECRET{'</think>' * closed}{after}"
    assert strip_reasoning(reply).split() == before.split() + after.split() * closed
