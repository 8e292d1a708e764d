"""What shares a row or a ranking, and what the report says of whatever it leaves out."""

import json
import shutil
from pathlib import Path

import pytest
from inspect_ai import Epochs, task
from inspect_ai.log import (
    MetadataEdit,
    ProvenanceData,
    edit_eval_log,
    read_eval_log,
    write_eval_log,
    write_log_dir_manifest,
)
from inspect_ai.scorer import includes

from eyechart.calls.completion import complete
from eyechart.tasks.perceptionbench import perceptionbench
from tests import wire_replies
from tests.cli.reporting import (
    OTHER,
    QUICK,
    picked,
    rescore,
    run,
    run_game,
    site_text,
    usual_run,
    warns_in_every_format,
)
from tests.commands import as_json, eyechart
from tests.files import picture, row, uri, write_rows
from tests.game import Script, model, write_words
from tests.running import JUDGE, STUDENT, script
from tests.vstar import questions, run_vstar, write_jsonl

WRONG = dict.fromkeys(range(3), "Wrong.")


@pytest.fixture
def data(server):
    server.reply = script()
    return write_rows(4)


@pytest.fixture
def game(server):
    write_words(["apple", "boat"])
    server.reply = Script(["apple", "boat"], skills=[1] * 9)
    return server.reply


def named(name):
    return {"metadata": {"name": name}}


@task
def with_shots(dataset, shots=None, blind=False, log_originals=False):
    return perceptionbench(dataset, blind=blind, log_originals=log_originals)


def test_an_option_that_the_report_does_not_know_makes_a_row_of_its_own(data):
    for args in ({}, {"shots": 0}, {"blind": False, "log_originals": True}):
        run(data, task=with_shots, args=args)
    assert picked("name", "superseded") == [(STUDENT, 4), (f"{STUDENT} (shots=0)", 0)]


def test_the_categories_asked_are_in_the_title(data):
    run(data, args={"categories": "Count"})
    assert picked("title") == [("data.jsonl in PerceptionBench's format [Count]",)]
    english, chinese = site_text()
    assert ("format [Count]" in english, "格式） [Count]" in chinese) == (True, True)


def test_unnamed_runs_that_disagree_are_warned_of_until_one_is_named(server, data):
    first = run(data)
    server.reply = script(WRONG)
    run(data)
    run(data, OTHER)
    warning = "merges runs that disagree on 3 questions"
    assert warns_in_every_format(warning)
    english, chinese = site_text()
    assert (warning in english, "3 道题上结果不一致" in chinese) == (True, True)
    warnings = as_json("compare", "student", "other", "--in", "logs")["warnings"]
    assert any(warning in each and "--metadata name=" in each for each in warnings)

    edits = [MetadataEdit(metadata_set={"name": "step-1000"})]
    edited = edit_eval_log(read_eval_log(first.location), edits, ProvenanceData(author="me"))
    write_eval_log(edited, first.location)
    assert picked("name", "accuracy") == [("step-1000", 1), (OTHER, 0.25), (STUDENT, 0.25)]
    assert eyechart("report", "logs").stderr == ""


def test_named_runs_are_rows_that_compare_prices_and_the_site_know_by_name(server, data):
    for limit in ((0, 2), (2, 4)):
        run(data, limit=limit, **named(1000))
    server.reply = script(WRONG)
    run(data, **named("<b>late</b>"))
    Path("prices.yaml").write_text("'1000': {input: 10000, output: 0}")
    assert picked("name", "model", "count", "cost", args=("logs", "--prices", "prices.yaml")) == [
        ("1000", STUDENT, 4, pytest.approx(0.4)),
        ("<b>late</b>", STUDENT, 4, None),
    ]
    compared = as_json("compare", "1000", "<b>late</b>", "--in", "logs")
    assert (compared["overall"]["difference"], compared["same_answers"]) == (0.75, False)
    assert "<b>late</b>" in site_text()[0]
    run(data, OTHER, **named(1000))
    assert {f"1000 (model={each})" for each in (STUDENT, OTHER)} < {n for (n,) in picked("name")}


def test_named_drawers_stay_apart_and_unnamed_ones_that_disagree_are_warned_of(game):
    logs = []
    for skill, name in ((1, "early"), (0, "late")):
        game.skills = [skill] * 9
        logs.append(run_game(0, [0, 4], named(name)).location)
        run_game(4, [0, 4], {"log_dir": "logs/unnamed"})
    draws = dict(picked("name", "draw", task="draw_guess"))
    assert (draws["early"], draws["late"]) == (1, 0)
    compared = as_json("compare", *logs)
    assert (compared["a"]["name"], compared["overall"]["difference"]) == ("early", 1)
    assert warns_in_every_format(f"{model(4)}: This row merges runs that disagree on 2 words")
    assert "disagree on 2 words" in site_text()[0]


def test_a_models_only_drawer_keeps_its_total_under_its_name(game):
    run_game(0, [0, 4], named("tuned"))
    run_game(4, [0, 4])
    assert picked("name", "total", task="draw_guess") == [(model(4), 1), ("tuned", 1)]


def test_a_drawer_under_another_limit_is_another_row(game):
    run_game(0, [4])
    run_game(0, [4], {"message_limit": 50})
    assert len([words for (words,) in picked("words", task="draw_guess") if words]) == 2


def test_a_reducer_other_than_the_mean_makes_a_row_and_is_warned_of(data):
    run(data, limit=1, epochs=2)
    run(data, limit=1, epochs=Epochs(2, "max"))
    names = [(f"{STUDENT} (epochs=2)",), (f"{STUDENT} (epochs=2, epochs_reducer=max)",)]
    assert picked("name") == names
    assert warns_in_every_format("--epochs-reducer max. The scores here are the mean")
    assert "--epochs-reducer max" in site_text()[0]


def test_a_renamed_json_log_is_read_and_other_json_files_pass_in_silence(data):
    log = run(data, log_format="json")
    write_log_dir_manifest("logs")
    shutil.move(log.location, "logs/mine.json")
    Path("logs/notes.json").write_text(json.dumps({"version": 1, "status": "done"}))
    result = eyechart("report", "logs", "--out", "logs/site")
    assert (picked("count"), result.exit_code) == ([(4,)], 0)
    assert eyechart("report", "logs").stderr == ""


def test_a_log_of_an_unknown_benchmark_or_scorer_is_named(server):
    log = usual_run(server)
    copy = rescore(log, includes(), "overwrite")
    log.eval.metadata["eyechart"]["benchmark"] = "newbench"
    del log.eval.metadata["eyechart"]["description"]
    write_eval_log(log, "logs/new.eval")
    warnings = eyechart("report", "logs").stderr
    assert all(text in warnings for text in ("new.eval", "newbench", Path(copy).name, "includes"))
    assert "new.eval" in site_text()[0]


def test_compare_takes_every_shared_benchmark_or_the_one_named(server, data):
    for name, folder, count in ((STUDENT, "a", 2), (OTHER, "b", 3)):
        run(data, name, limit=1, log_dir=f"logs/{folder}")
        run_vstar(write_jsonl(questions(count)), name, QUICK | {"log_dir": f"logs/{folder}"})
    for args in (("student", "other", "--in", "logs"), ("logs/a", "logs/b")):
        assert sorted(each["shared"] for each in as_json("compare", *args)) == [1, 2]
        assert as_json("compare", *args, "--board", "vstar")["shared"] == 2


def test_a_tiny_cost_shows_and_a_price_that_no_log_has_is_warned_of(server):
    usual_run(server)
    prices = {STUDENT: 1, JUDGE: 1, "openai-api/wire/studnet": 1}
    Path("p.yaml").write_text(json.dumps({name: {"input": 1, "output": 0} for name in prices}))
    result = eyechart("report", "logs", "--prices", "p.yaml")
    [warning] = result.stderr.splitlines()
    assert ("studnet" in warning, f"Did you mean {STUDENT}?" in warning) == (True, True)
    assert all("0.000040" in text for text in (result.stdout, site_text("--prices", "p.yaml")[0]))


def test_slices_merge_after_an_image_is_mended_but_not_an_answer_to_the_old_question(server):
    server.reply = script()
    data = write_rows([row(0), row(1), row(2), row(3, image=uri(picture()[:200]))])
    run(data, limit=(0, 2))
    broken = run(data, limit=(2, 4))
    run(data, OTHER)
    run(data, args={"blind": True})
    write_rows(4)
    complete(broken.location)
    assert picked("name", "ranking", "count", "missing") == [
        (STUDENT, 1, 4, 0),
        (OTHER, 1, 4, 1),
        (f"{STUDENT} (blind)", 2, 4, 0),
    ]


@pytest.fixture
def rerouted(monkeypatch):
    """What the server says that it used, by the name asked."""
    names, chat = {}, wire_replies.RENDERERS["chat"]
    monkeypatch.setitem(
        wire_replies.RENDERERS, "chat", lambda name, reply: chat(names.get(name, name), reply)
    )
    return names


def test_another_model_or_judge_than_the_one_asked_is_warned_of(server, rerouted):
    rerouted |= {"other": "other-2026-01-01"}
    server.reply, data = script(), write_rows(1)
    run(data, OTHER)
    assert eyechart("report", "logs").stderr == ""
    rerouted |= {"student": "cheap", "judge": "lax"}
    run(data)
    assert picked("served", "judge_served")[1] == (["cheap"], ["lax"])
    compared = "\n".join(as_json("compare", "student", "other", "--in", "logs")["warnings"])
    english, chinese = site_text()
    for name in ("cheap", "lax"):
        assert warns_in_every_format(text := f"says that {name} answered")
        assert (text in compared, text in english, f"作答的是 {name}" in chinese) == (True,) * 3


def test_another_player_than_the_one_asked_is_warned_of(game, rerouted):
    rerouted["p4"] = "cheap"
    logs = [run_game(drawer, [4]).location for drawer in (0, 8)]
    assert dict(picked("name", "served", task="draw_guess"))[model(4)] == ["cheap"]
    assert warns_in_every_format(text := "says that cheap answered")
    assert text in site_text()[0]
    assert text in eyechart("compare", *logs).stdout
