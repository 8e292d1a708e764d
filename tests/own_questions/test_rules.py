"""`-T rule` on a user's own questions."""

import pytest

from eyechart.errors import EyechartError
from eyechart.tasks.visual_qa import visual_qa
from tests.commands import as_json
from tests.files import picture, uri, write_rows
from tests.running import JUDGE, is_judge, metrics, number, run
from tests.suites import lab


def write_sheet(answer):
    rows = [{"answer": answer}, {"options": ["yes", "no"], "answer": "A"}]
    image = uri(picture())
    return write_rows([r | {"question": f"Q{n}: ?", "image": image} for n, r in enumerate(rows)])


@pytest.mark.parametrize(
    ("rule", "answer", "reply", "mark"),
    [
        ("anls", "0.24", "ANSWER: 0.26", 0.75),
        ("vqa", "cat | cat | dog | dog | dog | pet", "ANSWER: cat", (2 / 3 + 4 * 2 / 3) / 6),
        ("relaxed", "100", "ANSWER: 103", 1),
        ("math", r"\frac{1}{2}", r"\boxed{2^{-1}}", 1),
        ("EXACT", "5.00", "ANSWER: 5", 0),
        ("contains", "7", "17", 1),
    ],
)
def test_open_answers_get_the_rules_mark_and_options_their_letter(
    server, rule, answer, reply, mark
):
    server.reply = lambda request: "A" if number(request) else reply
    log = run(write_sheet(answer), judge=None, task="eyechart/visual_qa", args={"rule": rule})
    [row] = as_json("report", "logs")["visual_qa"]
    assert [metrics(log)["score"], row["score"]] == pytest.approx([(mark + 1) / 2] * 2)
    assert metrics(log)["accuracy"] == (1 + (mark == 1)) / 2


def test_an_unknown_rule_is_refused_with_those_that_there_are():
    with pytest.raises(EyechartError, match=r"-T rule must be anls or vqa or .*, not 'bleu'"):
        visual_qa(write_sheet("7"), rule="bleu")


def test_a_suite_marks_its_replies_by_a_new_rule_with_no_call(server):
    entry = {"task": "visual_qa", "name": "own", "dataset": write_sheet("0.24")}
    lab.write_suite([1], [entry], judge=JUDGE)
    server.reply = lambda r: "[judge]\nTrue" if is_judge(r) else "A" if number(r) else "0.26"
    assert lab.card(server)["step-1"]["own"]["score"] == 0.5
    lab.write_suite([1], [entry | {"rule": "anls"}], judge=JUDGE)
    assert (lab.card(server)["step-1"]["own"]["score"], server.requests) == (0.875, [])
