"""The three results of the rule for open answers, in a run of one's own questions."""

from tests.files import picture, uri, write_rows
from tests.running import number, run, score
from tests.wire_replies import Reply

REPLIES = [
    ("3", "There are 3 towers with heights under 40 m.", "correct"),
    ("40", "There are 3 towers with heights under 40 m.", "wrong"),
    ("$5.00", "€5.00", "wrong"),
    ("1234.56", "1234.99", "wrong"),
    ("2024-03-05", "March 5, 2024", "correct"),
    ("4", "There are 4 or 5 towers.", "no_answer"),
    ("3", Reply("I start on the left. That side has 3 towers.", finish="length"), "no_answer"),
]


def test_a_reply_is_wrong_only_if_another_answer_was_read(server):
    image, question = uri(picture()), "How many towers are lower than 40 m?"
    rows = [
        {"id": n, "image": image, "question": f"Q{n}: {question}", "answer": key}
        for n, (key, _, _) in enumerate(REPLIES)
    ]
    server.reply = lambda request: REPLIES[number(request)][1]
    log = run(write_rows(rows), judge=None, task="eyechart/visual_qa")
    outcomes = [score(log, n).metadata["outcome"] for n in range(len(REPLIES))]
    assert outcomes == [outcome for _, _, outcome in REPLIES]
    assert score(log, 5).reason == "invalid_response_format"
