import csv
import json
import threading
from pathlib import Path

import pytest
from inspect_ai.log import list_eval_logs, read_eval_log
from inspect_ai.model import ModelCost, ModelInfo, set_model_info

from eyechart.rules.open_answers import Match
from eyechart.rules.rules import RULES, Rule
from tests.commands import as_json, eyechart, refused
from tests.diagnosis.planted import (
    CAUSES,
    LIMIT,
    evaluate,
    labels,
    pictures_of,
    planted,
    write_questions,
)
from tests.files import picture, uri
from tests.running import JUDGE, STUDENT, failure, is_judge, number, run, start
from tests.suites.lab import checkpoint, write_suite
from tests.wire_replies import Reply


def bodies(server):
    return sorted((r.text, len(r.images), r.params.get("max_tokens")) for r in server.requests)


def test_each_planted_cause_is_named_and_paid_for_once(server):
    causes = [*CAUSES, *["resolution"] * 8, "right", "blind", "blind"]
    write_questions(len(causes))
    log = evaluate(server, causes)
    ranking = as_json("report", "logs")

    plan = as_json("diagnose", log, "--dry-run")
    assert (plan["failed"], plan["right"], plan["cost"], server.requests) == (15, 3, None, [])
    assert not Path("logs/diagnoses").exists()
    result = as_json("diagnose", log, "--sheet", "failures.csv")
    assert labels(result) == dict(enumerate(causes[:15]))
    assert plan["calls"]["low"] <= len(server.requests) <= plan["calls"]["high"]
    # One question is too few to claim a cause that luck could mimic.
    assert list(result["causes"]) == ["resolution", "unread", "unstable"]
    assert result["causes"]["resolution"]["share"] == pytest.approx(9 / 15)
    tentative = {f["cause"] for f in result["failures"] if not f["firm"]}
    assert tentative == {*result["not_claimed"], "unread"}  # One restated letter may be a guess.
    assert result["blind"]["share"] == pytest.approx((2 / 3 - 1 / 4) / (3 / 4))

    server.requests.clear()
    again = eyechart("diagnose", log)
    assert (again.exit_code, server.requests) == (0, [])
    assert "Resolution explains 60% of failures (" in again.stdout
    assert "): try -T zoom=true." in again.stdout
    assert "needs no more calls" in again.stderr
    assert as_json("report", "logs") == ranking
    with open("failures.csv", encoding="utf-8-sig") as sheet:
        rows = {row["cause"]: row for row in csv.DictReader(sheet)}
    assert rows["reasoning"]["description"] == "'A picture of delta!"
    assert (rows["resolution"]["repeat"], rows["resolution"]["enlarged"]) == ("0 of 2", "3 of 3")
    [own] = [read_eval_log(each) for each in list_eval_logs("logs/diagnoses")]
    assert {s.id: s.scores["cause"].value for s in own.samples}.items() >= labels(result).items()


def test_a_repeat_is_the_runs_own_request_and_never_comes_from_the_cache(server):
    write_questions(1)
    server.reply = planted(["unexplained"])
    settings = {"temperature": 0.4, "system_message": "Be brief.", "cache": True}
    log = run("own.jsonl", judge=None, task="eyechart/visual_qa", **settings)
    as_json("diagnose", log.location)
    first, *later = ((r.system, r.parts, r.params) for r in server.requests)
    assert later[:2] == [first, first]
    assert all((system, params) == (first[0], first[2]) for system, _, params in later)


def test_open_questions_are_marked_by_the_runs_judge_and_no_reply_is_bought_again(server):
    causes = ["resolution", "reasoning", "unstable", "cut_off", "unexplained"]
    write_questions(len(causes), is_open=lambda n: True)
    log = evaluate(server, causes, judge=JUDGE, args={"judge": "model"})
    working = server.reply
    server.reply = lambda r: failure(500) if is_judge(r) and number(r) == 0 else working(r)
    result = eyechart("diagnose", log, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["unfinished"]) == (1, [0])
    assert "id 0, the try `repeat`: the judge" in result.stderr
    server.reply = working
    assert labels(as_json("diagnose", log)) == dict(enumerate(causes))
    asked = [r for r in server.requests if number(r) == 0 and not is_judge(r)]
    assert (
        len(asked) == 2 + 3 + 3 + 3
    )  # Repeats, variants, enlarged; blind, description, described.


def test_a_reply_is_unread_only_if_it_holds_an_answer(server):
    cases = [
        (False, "I can't tell from this picture.", "B", "unexplained"),
        (False, "What a fine day.", "NONE.", "unexplained"),
        (False, "The one that rhymes.", "A", "unread"),
        (False, "A yellow bucket is on the floor.", "Answer: B", "unread"),
        (True, "Here is amber. There is birch. Maybe amber.", "birch", "unread"),
        (True, "Silver birch, but I can't tell.", "birch", "unread"),
        (True, "Amber.", "birch", "unexplained"),
    ]
    is_open, replies, restated, causes = zip(*cases, strict=True)
    write_questions(len(cases), is_open=is_open.__getitem__, answer=lambda n: "birch")
    server.reply = lambda r: (restated if "does the reply give" in r.text else replies)[number(r)]
    log = run("own.jsonl", judge=None, task="eyechart/visual_qa").location
    found = as_json("diagnose", log, "--without", "resolution", "--without", "reasoning")
    assert labels(found) == dict(enumerate(causes))
    for each in found["failures"]:
        assert each["cause"] != "unread" or each["firm"] == is_open[each["id"]]


def test_a_right_reply_that_an_earlier_rule_marked_wrong_is_unread(server, monkeypatch):
    write_questions(1, is_open=lambda n: True)
    wordy = "Looking at the bark, I would say that the tree is a birch, which is common here."
    server.reply = lambda request: "birch" if "does the reply give" in request.text else wordy
    with monkeypatch.context() as patch:
        patch.setitem(RULES, "", Rule(lambda *_: Match(False, "", "text"), ""))
        log = run("own.jsonl", judge=None, task="eyechart/visual_qa").location
    [found] = as_json("diagnose", log)["failures"]
    assert (found["cause"], found["firm"]) == ("unread", True)


def test_a_larger_limit_extends_a_smaller_and_missing_questions_are_counted(server):
    write_questions(6)
    working = planted(["unread"] * 6)
    server.reply = lambda r: failure(400) if number(r) == 5 else working(r)
    log = run("own.jsonl", judge=None, task="eyechart/visual_qa").location
    server.requests.clear()
    few, more = (as_json("diagnose", log, "--limit", n) for n in (2, 4))
    assert more["failures"][:2] == few["failures"]
    assert (len(server.requests), more["questions"]) == (4, {"right": 0, "failed": 5, "missing": 1})
    shown = eyechart("diagnose", log, "--limit", 4).stdout
    assert "5 of 6 questions failed, and 4 of those were examined. 1 are missing" in shown


def test_the_budget_is_kept_and_resuming_makes_only_the_other_calls(server):
    causes = ["resolution", "reasoning"]
    write_questions(2)
    log = evaluate(server, causes)
    assert "--max-cost needs a price" in refused("diagnose", log, "--max-cost", 1)
    as_json("diagnose", log, "--log-dir", "at-once")
    whole = bodies(server)
    server.requests.clear()
    Path("prices.yaml").write_text(f"{STUDENT}: {{input: 1000, output: 2000}}")  # 0.02 a call.
    cost = as_json("diagnose", log, "--dry-run", "--prices", "prices.yaml")["cost"]
    assert cost["low"] <= 0.02 * len(whole) <= cost["high"]
    result = eyechart("diagnose", log, "--prices", "prices.yaml", "--max-cost", 0.25)
    assert result.exit_code == 1
    assert "past --max-cost" in result.stderr
    assert 8 <= len(server.requests) <= 12
    assert labels(as_json("diagnose", log)) == dict(enumerate(causes))
    assert bodies(server) == whole


def test_a_price_is_worked_out_from_the_costs_that_inspect_logged(server):
    rates = ModelCost(input=1000, output=2000, input_cache_read=0, input_cache_write=0)
    set_model_info(model := "openai-api/wire/priced", ModelInfo(cost=rates))
    write_questions(3)
    server.reply = lambda r: Reply("?", input_tokens=10 + number(r), output_tokens=5 * number(r))
    log = run("own.jsonl", model, None, task="eyechart/visual_qa").location
    assert "cost 0.0630." in eyechart("diagnose", log, "--max-cost", 5).stderr


def test_a_kill_loses_only_the_call_in_flight(server):
    write_questions(1)
    log = evaluate(server, ["reasoning"])
    working, reached = server.reply, threading.Event()

    def reply(request):
        if len(server.requests) == 8:
            reached.set()
            return Reply(delay=5)
        return working(request)

    server.reply = reply
    with start("eyechart", "diagnose", log) as process:
        assert reached.wait(120)
        process.kill()
    server.reply = working
    assert labels(as_json("diagnose", log)) == {0: "reasoning"}
    assert len(server.requests) == 2 + 3 + 1 + 1 + 1 + 3 + 1


def test_a_server_that_takes_one_image_leaves_a_way_on(server):
    write_questions(1)
    log = evaluate(server, ["reasoning"])
    working = server.reply
    refusal = failure(400, "At most 1 image(s) may be provided in one request.")
    server.reply = lambda request: refusal if len(request.images) > 1 else working(request)
    result = eyechart("diagnose", log)
    assert result.exit_code == 1
    assert "add --without resolution" in result.stderr
    result = as_json("diagnose", log, "--without", "resolution")
    assert labels(result) == {0: "reasoning"}
    assert "resolution" not in result["not_claimed"]


def test_parts_are_cut_from_the_original_around_a_box_or_else_as_tiles(server):
    from PIL import Image

    scene = Image.new("RGB", (1600, 800), "white")
    scene.paste("red", (1200, 100, 1240, 140))
    scene.save("scene.png")
    boxes = ["[1200, 100, 40, 40]", "0.75, 0.125, 0.025, 0.05", "", "9000 0 5 5"]
    write_questions(4, image=lambda n: "scene.png", BBox=boxes.__getitem__)
    log = evaluate(server, ["unexplained"] * 4, args={"max_side": 200})
    result = eyechart("diagnose", log, "--without", "reasoning")
    assert (
        "question 3: its bbox can't be used, since it is not inside the 1600×800" in result.stderr
    )
    sent = {number(r): pictures_of(r) for r in server.requests if len(r.images) > 1}
    assert [len(sent[n]) for n in range(4)] == [2, 2, 10, 10]
    assert {max(image.size) for images in sent.values() for image in images} == {200}
    for part in (sent[0][1], sent[1][1]):
        assert (part.getpixel((65, 65)), part.getpixel((50, 50))) == ((255, 0, 0), (255,) * 3)
    assert [(255, 0, 0) in dict(map(reversed, p.getcolors(9999))) for p in sent[2][1:]].index(
        True
    ) == 2


def test_generated_search_questions_know_where_their_star_is(server):
    server.reply = lambda request: "I can't tell."
    log = run("probes", judge=None, task="eyechart/vstar_bench", args={"difficulty": 6}, limit=1)
    as_json("diagnose", log.location, "--without", "reasoning")
    [(_, part)] = [pictures_of(request) for request in server.requests if len(request.images) > 1]
    assert part.getpixel((512, 512)) != (255, 255, 255) == part.getpixel((450, 450))


def test_checkpoints_of_a_suite_share_no_try(server):
    write_questions(1)
    Path("lab").mkdir()
    benchmark = {"task": "visual_qa", "dataset": "../own.jsonl"}
    write_suite([checkpoint(1), checkpoint(2)], [benchmark], "lab/suite.yaml")
    models = {1: planted(["resolution"]), 2: planted(["reasoning"])}
    models[None] = models[1]
    Path("lab/suite.yaml").write_text(Path("lab/suite.yaml").read_text().replace("token", "step"))
    server.reply = lambda request: models[request.params.get("step")](request)
    assert eyechart("run", "lab/suite.yaml").exit_code == 0
    assert "give --name or --board" in refused("diagnose", "lab/suite.yaml")
    for name, cause in [("step-1", "resolution"), ("step-2", "reasoning")]:
        result = as_json("diagnose", "lab/suite.yaml", "--name", name, "--max-cost", 1)
        assert labels(result) == {0: cause}


def test_a_run_with_zoom_and_epochs_is_asked_as_it_was(server):
    write_questions(1)
    log = evaluate(server, ["resolution"], args={"zoom": True}, epochs=2)
    assert labels(as_json("diagnose", log)) == {0: "resolution"}
    assert ["tools" in r.params for r in server.requests] == [True] * 5 + [False] * 6


def test_what_cannot_be_diagnosed_is_refused_before_any_call(server):
    write_questions(1)
    log = evaluate(server, ["unexplained"])
    blind, circular = (
        evaluate(server, ["unexplained"], args={name: True}) for name in ("blind", "circular")
    )
    assert "a blind run" in refused("diagnose", blind)
    assert "Diagnose a plain run" in refused("diagnose", circular)
    assert "is not a blank sheet" in refused("diagnose", log, "--sheet", "own.jsonl")
    Path("own.jsonl").rename("moved.jsonl")
    assert "add -T dataset=PATH" in refused("diagnose", log)
    assert as_json("diagnose", log, "-T", "dataset=moved.jsonl", "--dry-run")["failed"] == 1
    write_questions(1, image=lambda n: uri(picture(size=(9, 9))))
    assert "question 0 of" in refused("diagnose", log)
    assert not server.requests


def test_a_higher_limit_is_tried_only_on_replies_that_hit_theirs(server):
    write_questions(2)
    log = evaluate(server, ["cut_off", "option_order"])
    as_json("diagnose", log, "--max-tokens", 200, "--without", "reasoning")
    limits = {(number(request), request.params["max_tokens"]) for request in server.requests}
    assert limits == {(0, LIMIT), (0, 200), (1, LIMIT)}
