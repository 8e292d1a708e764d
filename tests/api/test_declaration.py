"""What a declared benchmark gets without writing it."""

from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inspect_ai import Task, eval, score
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.scorer import includes, pattern

from eyechart import (
    Benchmark,
    Choices,
    EyechartError,
    Hub,
    Prompt,
    Question,
    ask,
    by_judge,
    by_letter,
    by_rule,
    question_task,
)
from eyechart.calls.completion import complete
from eyechart.scorers.marking import rule_match
from eyechart.tasks.perceptionbench import perceptionbench
from tests.commands import as_json, eyechart
from tests.files import opened, picture, uri, write_rows
from tests.running import JUDGE, STUDENT, counts, failure, is_judge, metrics, number, run, script
from tests.wire_replies import Reply


def quiz(**fields):
    def to_question(row):
        return Question(**row.fields | {"details": dict(row.get("details", ()))})

    usual = {"source": "quiz.jsonl", "question": to_question, "marking": by_letter()}
    return Benchmark("quiz", "Quiz", **usual | fields)


def write_quiz(count=2, **fields):
    rows = [
        {"id": n, "text": f"Q{n}: Which?", "images": uri(picture(size=(90, 60), seed=n))}
        | {"choices": ["two\n(B) lines", "red", "A"], "answer": "red"}
        | fields
        for n in range(count)
    ]
    write_rows(rows, "quiz.jsonl")


def ask_all(benchmark, run=None, **options):
    built = question_task(benchmark, **options)
    [log] = eval(built, STUDENT, model_roles={"grader": JUDGE}, max_retries=0, **run or {})
    return read_eval_log(log.location)


def test_options_rotate_whatever_their_text_and_the_hint_stays(server):
    write_quiz(1, hint="Look left.")
    server.reply = lambda r: next(line[1] for line in r.text.splitlines() if line[4:] == "red")
    log = ask_all(quiz(prompt="Pick from {letters}."), circular=True, hint=True)
    assert (counts(log), log.samples[0].scores["letter_match"].metadata["letters"]) == (
        [1, 0, 0, 0],
        ["B", "A", "C"],
    )
    openings = [(r.system, r.text.partition("\n")[0]) for r in server.requests]
    assert openings == [("Look left.", "Pick from A, B, C.")] * 3


def test_blind_max_side_and_image_first_change_the_request_and_the_row(server):
    write_quiz(1)
    server.reply = lambda _: "B"
    for options in ({}, {"blind": True}, {"max_side": 30, "image_first": True}):
        ask_all(quiz(), **options)
    plain, blind, small = server.requests
    assert (opened(plain.parts[1].data).size, blind.images) == ((90, 60), [])
    assert opened(small.parts[0].data).size == (30, 20)
    names = [row["name"].removeprefix(STUDENT) for row in as_json("report", "logs")["quiz"]]
    assert names == ["", " (blind)", " (max_side=30, image_first)"]


def test_zoom_cuts_from_the_image_that_the_model_names(server):
    sizes = ((90, 60), (50, 70))
    images = [uri(picture(size=size)) for size in sizes]
    write_quiz(1, text="Q0: And this? <|image_1|>", images=images, choices=[], answer="0")
    box = {"left": 0, "top": 0, "right": 999, "bottom": 999}
    calls = Reply(calls=[("zoom", {"image": n} | box) for n in (1, 2, 3)])
    server.reply = lambda request: "0" if request.images[2:] else calls
    log = ask_all(
        quiz(marking=by_rule(), prompt=Prompt(image_first=True)), zoom=True, judge="match"
    )
    assert [opened(image.data).size for image in server.requests[-1].images] == [*sizes[::-1]] * 2
    assert "numbered from 1 to 2" in server.requests[-1].text
    assert (counts(log), metrics(log)["zooms"]) == ([1, 0, 0, 0], 2)


def test_a_question_with_no_image_is_asked_plainly_even_with_zoom(server):
    write_quiz(1, images=[])
    server.reply = lambda _: "B"
    assert counts(ask_all(quiz(), zoom=True)) == [1, 0, 0, 0]
    assert "tools" not in server.requests[0].params


def test_a_judge_marks_only_the_choices_that_no_rule_reads(server):
    write_quiz(3)
    replies = ["B", "The colour of a ripe tomato.", ""]
    server.reply = lambda r: "[judge] True" if is_judge(r) else replies[number(r)]
    assert counts(ask_all(quiz())) == [1, 0, 2, 0]
    assert counts(ask_all(quiz(), judge="model")) == [2, 0, 1, 0]
    [judged] = [r for r in server.requests if is_judge(r) and number(r) is not None]
    assert (number(judged), "(B) red" in judged.text) == (1, True)
    rows = as_json("report", "logs")["quiz"]
    assert {row["basis"].get("judge"): row["correct"] for row in rows} == {None: 1, JUDGE: 2}


def test_an_open_benchmark_is_marked_either_way_and_audited(server):
    write_quiz(choices=[], answer=1)
    server.reply = script()
    assert counts(ask_all(quiz(marking=by_judge()), judge="match")) == [1, 1, 0, 0]
    [row] = as_json("report", "logs")["quiz"]
    assert row["basis"]["scoring"] == "rule match (not the benchmark's protocol)"
    assert as_json("audit", "logs", "--model", JUDGE)["only_second_right"] == 1


def test_a_scorer_of_its_own_sees_no_reasoning_and_keeps_the_four_outcomes(server):
    write_quiz(4, choices=[], answer="red")
    server.reply = script({0: "<think>red</think>Blue.", 1: "Red!", 2: "", 3: failure(400)})
    log = ask_all(quiz(marking=by_rule(includes())))
    assert counts(log) == [1, 1, 1, 1]
    assert as_json("report", "logs")["quiz"][0]["basis"]["scoring"] == "includes"
    assert counts(ask_all(quiz(marking=by_rule(pattern("(unclosed")))))[3] == 3


def test_categories_may_be_several_and_a_group_counts_as_one_cluster(server):
    write_quiz(categories=["hallucination", "night"], group="pair")
    server.reply = lambda request: "AB"[number(request)]
    benchmark = quiz(categories={"night": "Dark"}, published={"Big": 0.9}, published_by="a paper")
    log = ask_all(benchmark, categories="dark")
    assert (metrics(log)["hallucination"], metrics(log)["Dark"]) == (0.5, 0.5)
    ours, theirs = as_json("report", "logs", "--with-published")["quiz"]
    assert (ours["title"], list(ours["categories"])) == ("Quiz [dark]", ["Dark", "hallucination"])
    assert (theirs["accuracy"], theirs["title"]) == (0.9, "a paper")
    assert (ours["count"], ours["clusters"]) == (2, 1)
    assert "no category" not in eyechart("report", "logs", "--out", "site").stdout


def test_the_data_may_be_a_sheet_or_on_the_hub(server, hub):
    Path("1.png").write_bytes(picture())
    Path("quiz.csv").write_text("ID;Text;Images;Answer\n7.0;Q4: How many?;1.png;4\n")
    server.reply = script()
    log = ask_all(quiz(marking=by_rule()), dataset="quiz.csv")
    assert (counts(log), log.samples[0].id) == ([1, 0, 0, 0], 7)
    write_quiz()
    hub.files["org/quiz", "quiz.jsonl"] = Path("quiz.jsonl").read_bytes()
    hub.revisions = {"main": "a" * 40, "a" * 40: "a" * 40}
    built = question_task(quiz(source=Hub("org/quiz", "quiz.jsonl")))
    assert (built.display_name, len(built.dataset)) == ("Quiz", 2)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"answer": "D"}, r"line 1: the answer 'D' is not one of the options \(A, B, C\)"),
        ({"choices": "red|blue"}, "line 1: the choices must be a list"),
        ({"choices": []}, "question 0: it has no choices"),
        ({"images": "absent.png"}, r"line 1: image 1 \('absent.png'\) was not found"),
        ({"text": None}, 'line 1: the field "text" is empty'),
        ({"id": 3}, "line 2: the id 3 is already used on line 1"),
        ({"details": {"group": 1}}, 'line 1: the name "group"'),
        ({"surprise": 1}, "line 1: TypeError: .*surprise"),
    ],
)
def test_a_bad_row_is_named_before_any_call(fields, message):
    write_quiz(**fields)
    with pytest.raises(EyechartError, match=message):
        question_task(quiz())


def test_a_new_prompt_or_version_is_ranked_apart(server):
    write_quiz(1)
    server.reply = lambda _: "B"
    for change in ({}, {"prompt": "Be brief."}, {"version": 2}):
        ask_all(replace(quiz(), **change))
    assert [row["ranking"] for row in as_json("report", "logs")["quiz"]] == [1, 2, 3]


def test_a_task_that_cannot_be_rebuilt_says_so_before_any_call(server):
    write_quiz(2)
    server.reply = script({0: "B", 1: failure(400)})
    with pytest.raises(EyechartError, match="needs a @task function"):
        complete(ask_all(quiz()).location)
    assert len(server.requests) == 2


def test_none_stands_for_an_options_default():
    usual, given = perceptionbench("probes", judge="match"), None
    same = perceptionbench("probes", judge="match", seed=given, difficulty=given, blind=given)
    assert same.metadata == usual.metadata


def test_ask_and_our_scorers_work_on_an_ordinary_dataset(server, warnings):
    server.reply = script({1: failure(400)})
    samples = [Sample(f"Q{n}: How many?", target=str(n)) for n in range(3)]
    [log] = eval(Task(samples, solver=ask(), scorer=includes()), STUDENT)
    assert (log.status, metrics(log)["accuracy"]) == ("success", pytest.approx(2 / 3))
    assert "Sample 2 has no reply" in warnings[0]
    assert counts(score(log, rule_match(), action="overwrite")) == [2, 0, 0, 1]


def test_zoom_comes_to_perceptionbench(server):
    box = Reply(calls=[("zoom", {"left": 0, "top": 0, "right": 20, "bottom": 16})])
    server.reply = lambda request: "It is 0." if request.images[1:] else box
    log = run(write_rows(1), judge=None, args={"zoom": True, "judge": "match"})
    assert (counts(log), metrics(log)["zooms"]) == ([1, 0, 0, 0], 1)


TEXT = st.text("ab (A)\n:", min_size=1, max_size=12).filter(str.strip)


@given(TEXT, st.lists(TEXT, min_size=2, max_size=5))
def test_a_samples_choices_are_those_that_were_written(stem, options):
    choices = Choices.write(stem, options)
    assert Choices.of({"question": choices.text()} | choices.as_metadata()) == choices
