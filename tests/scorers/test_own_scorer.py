"""A benchmark's own scorer gives marks from 0 to 1, or the run stops."""

import sys
from itertools import cycle
from pathlib import Path

import pytest
from inspect_ai import Epochs
from inspect_ai.scorer import Score, f1, includes, scorer

from eyechart import EyechartError, by_rule, question_task
from eyechart.calls.completion import complete
from eyechart.tasks.catalog import named_task
from tests.api.test_declaration import ask_all, quiz, write_quiz
from tests.commands import as_json, refused
from tests.running import JUDGE, STUDENT, asked, counts, failure, metrics, run, score, script
from tests.suites import lab

TASK = """
from inspect_ai import task
from inspect_ai.model import get_model
from inspect_ai.scorer import Score, scorer
from eyechart import Benchmark, Question, by_rule, question_task

SCALE = 1

def scaled(mark):
    return mark * SCALE

@scorer([])
def near(slack=0.0):
    async def mark(state, target):
        reply = state.output.completion
        return Score(value=scaled(0.5) + slack if reply != "It is 1." else 0.5)
    return mark

@task
def mine():
    marking = by_rule(near())
    question = lambda row: Question(row["id"], row["text"], row["answer"])
    benchmark = Benchmark("mine", "Mine", source="quiz.jsonl", question=question, marking=marking)
    return question_task(benchmark)
"""


@scorer([])
def by_reply(values):
    """Raises on any other reply, such as a made-up one."""

    async def mark(state, target):
        return Score(value=values[state.output.completion], answer="read")

    return mark


def write_task(*changes, count=2):
    write_quiz(count)
    text = TASK
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    Path("mine.py").write_text(text)


def run_task(model=STUDENT, **options):
    return run(None, model, None, task="mine.py", **options)


def test_numbers_grades_and_fields_are_marks(server):
    values = [0.3, True, "C", "P", "I", "N", "No", "0.25", sum([0.1] * 10)]
    values += [{"total": 1, "date": "I"}, {"total": 0.5}]
    write_quiz(len(values) + 1, choices=[], categories=["all"])
    server.reply = script({len(values): ""})
    log = ask_all(quiz(marking=by_rule(by_reply({f"It is {n}.": v for n, v in enumerate(values)}))))
    marks = [score(log, n).value for n in range(12)]
    assert repr(marks) == "[0.3, 1, 1, 0.5, 0, 0, 0, 0.25, 1, 0.5, 0.5, 0]"
    assert score(log, 9).metadata["fields"] == {"total": 1, "date": 0}
    found = metrics(log)
    assert (counts(log), found["partial"]) == ([3, 3, 1, 0], 5)
    assert [found[name] for name in ("accuracy", "score", "all")] == pytest.approx(
        [3 / 12, 5.05 / 12, 5.05 / 12]
    )
    assert found["stderr"] == pytest.approx((0.25 * 0.75 / 11) ** 0.5)
    squares = sum((mark - 5.05 / 12) ** 2 for mark in marks)
    assert found["score_stderr"] == pytest.approx((squares / 11 / 12) ** 0.5)
    assert log.results.headline.metric == "score"


def test_a_field_counts_the_questions_that_have_it_and_those_with_no_answer(server):
    write_quiz(4, choices=[])
    server.reply = script({2: "", 3: failure(400)})
    values = {"It is 0.": {"total": 1, "date": 1}, "It is 1.": {"total": 0.6}}
    found = metrics(ask_all(quiz(marking=by_rule(by_reply(values)))))
    assert (found["field total"], found["field date"]) == pytest.approx((1.6 / 4, 1 / 3))
    assert found["incomplete"] == 1


@pytest.mark.parametrize(
    ("marks", "reducer", "accuracy"),
    [((1, 0.5, 0.5, 0), None, 0.25), ((1, 0), None, 0.5), ((0, 1), "max", 1)],
)
def test_accuracy_is_the_share_wholly_right_in_all_epochs(server, marks, reducer, accuracy):
    write_quiz(1, choices=[])
    replies = cycle(map(str, marks))
    server.reply = lambda _: next(replies)
    benchmark = quiz(marking=by_rule(by_reply({str(mark): mark for mark in marks})))
    log = ask_all(benchmark, run={"epochs": Epochs(len(marks), reducer), "max_samples": 1})
    given = [each.metrics["accuracy"] for each in log.results.scores if "accuracy" in each.metrics]
    assert (given[0].value, metrics(log)["score"]) == (accuracy, 0.5)
    assert len(given) == 1 or reducer


@pytest.mark.parametrize(
    "value",
    [[1], "good", float("nan"), 1.5, -1, {}, {"a": {"b": 1}}, {"a": None}, {"a": 2}, None],
    ids=repr,
)
@pytest.mark.parametrize("reply", ["red", "I don't know."])
def test_anything_else_is_refused_as_the_task_is_built(value, reply):
    write_quiz(1, choices=[])
    with pytest.raises(EyechartError, match=r"by_reply gave .* not a mark.* question 0"):
        question_task(quiz(marking=by_rule(by_reply({reply: value}))))


def test_a_suite_is_refused_before_any_of_its_calls(server):
    write_task(('Score(value=scaled(0.5) + slack if reply != "It is 1." else 0.5)', "0.5"))
    lab.write_data(1)
    lab.write_suite([1], ["open", {"task": "mine.py"}])
    assert "near gave 0.5 in place of a Score" in refused("run", "suite.yaml")
    assert server.requests == []


@pytest.mark.parametrize(("verdict", "calls"), [("0.5", 1 + 2 + 2), ("excellent", 1)])
def test_a_scorer_that_calls_a_model_is_tried_once_before_any_answer(server, verdict, calls):
    asking = f'return Score(value=(await get_model("{JUDGE}").generate(reply)).completion)'
    write_task(("return Score(value", f"{asking}\n        (Score(value"), ("else 0.5)", "else 0))"))
    server.reply = lambda request: verdict
    log = run_task()
    assert (len(server.requests), server.requests[0].text) == (calls, "red")
    assert metrics(log)["score"] == 0.5 if log.results else "'excellent'" in log.error.message


def test_a_scorer_that_calls_a_model_only_on_other_replies_than_the_key_is_tried_on_one(server):
    asking = f'(await get_model("{JUDGE}").generate(reply)).completion if reply != "red" else 1'
    write_task(('scaled(0.5) + slack if reply != "It is 1." else 0.5', asking))
    server.reply = lambda request: "excellent"
    assert "near gave 'excellent', which is not a mark" in run_task().error.message
    assert [request.text for request in server.requests] == ["I don't know."]


def test_a_scorer_may_have_a_variable_that_has_no_value_yet():
    @scorer([])
    def lazy():
        async def mark(state, target):
            nonlocal last
            last = state
            return Score(value=1)

        last: object
        return mark

    assert by_rule(lazy()).rule.startswith("lazy (")


@pytest.mark.parametrize(
    ("change", "cause", "bought"),
    [
        (("else 0.5", "else 50"), "near gave 50", 2),
        (("scaled(0.5)", "1 / 0"), "ZeroDivisionError", 7),
    ],
)
def test_a_scorer_that_fails_in_mid_run_stops_it_and_no_reply_is_bought_again(
    server, change, cause, bought
):
    write_task(change, count=9)
    server.reply = script()
    log = run_task(max_samples=1)
    assert (log.status, asked(server)) == ("error", list(range(bought)))
    assert cause in log.error.message
    assert cause in score(log, bought - 1).metadata["cause"]
    assert log.samples[-1].output.completion == f"It is {bought - 1}."
    write_task(("near())", "near(0.25))"), count=9)
    done = complete(log.location)
    assert asked(server) == list(range(9))
    assert [score(done, n).value for n in range(9)] == [0.75, 0.5, *[0.75] * 7]


def test_another_argument_or_code_is_ranked_apart_and_a_comment_is_not(server):
    server.reply = script()
    edits = [("SCALE = 1", "SCALE = 1  # As it is."), ('"Mine"', '"Mine", about="Hm."')]
    edits += [
        ("near())", "near(0.25))"),
        ("SCALE = 1", "SCALE = 0.5"),
        ("slack=0.0", "slack=0.125"),
    ]
    for n, edit in enumerate(edits):
        write_task(edit)
        run_task(f"{STUDENT}{n}")
    rankings = {row["model"][-1]: row["ranking"] for row in as_json("report", "logs")["mine"]}
    assert (rankings["0"] == rankings["1"], len(set(rankings.values()))) == (True, 4)


@pytest.mark.parametrize("use", ["lab.half()", "half()", "HALF", "Part().of"])
def test_a_change_in_a_file_that_it_imports_is_another_scorer(use, monkeypatch):
    write_task(("scaled(0.5)", use), ("SCALE = 1", "import lab\nfrom lab import HALF, Part, half"))
    monkeypatch.syspath_prepend(Path.cwd())
    rules = []
    for n in ("0.5", "0.5  # A comment.", "0.25"):
        code = f"HALF = {n}\ndef half(): return HALF\nclass Part:\n    of = {n}\n"
        Path("lab.py").write_text(code)
        rules.append(named_task("mine.py", {}).record.rule)
        del sys.modules["lab"]
    assert rules[0] == rules[1] != rules[2]


def test_a_scorer_that_was_not_called_is_refused():
    with pytest.raises(EyechartError, match=r"such as includes\(\)"):
        by_rule(includes)


def test_a_librarys_scorer_goes_by_its_name_and_arguments():
    rules = [by_rule(s).rule for s in (includes(), includes(False), f1(), f1(stop_words=["a"]))]
    assert (rules[0], rules[2], len(set(rules))) == ("includes", "f1", 4)


def test_a_suite_marks_its_stored_replies_again_once_the_scorer_is_mended(server):
    write_task(("else 0.5", "else 50"))
    lab.write_suite([1], [{"task": "mine.py"}])
    server.reply = script()
    lab.run(server, code=1)
    assert asked(server) == [0, 1]
    for edit, mean in ((("else 0.5", "else 1"), 0.75), (("near())", "near(0.1))"), 0.55)):
        write_task(edit)
        [scores] = lab.card(server).values()
        assert (server.requests, scores["mine"]["score"]) == ([], pytest.approx(mean))


def test_a_suite_pays_a_scorers_model_only_for_new_replies(server):
    asking = f'(await get_model("{JUDGE}").generate(reply)).completion'
    lab.write_suite([1], [{"task": "mine.py"}])
    answer = script()
    server.reply = lambda request: "0.5" if request.model == "judge" else answer(request)
    for count, new in ((2, ["It is 0.", "It is 1."]), (3, ["It is 2."])):
        write_task(('scaled(0.5) + slack if reply != "It is 1." else 0.5', asking), count=count)
        [scores] = lab.card(server).values()
        marked = sorted(each.text for each in server.requests if each.text.startswith("It is"))
        assert (marked, scores["mine"]["score"]) == (new, 0.5)
