import csv
import io
import json
import os
import shutil
from pathlib import Path

import anyio
import fsspec
import pytest
from inspect_ai import Task, eval, score_async
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelCost, ModelInfo, set_model_info
from markdown_it import MarkdownIt

from eyechart.calls.completion import complete
from eyechart.scorers.marking import rule_match
from tests.cli.reporting import QUICK, run, run_game, shared, unwrapped, usual_run
from tests.commands import as_json, eyechart, refused
from tests.files import picture, row, uri, write_rows
from tests.game import Script, model, write_season, write_words
from tests.logs import nearest_results, published_rows, write_copy
from tests.running import JUDGE, STUDENT, TASK_FILE, failure, script
from tests.vstar import questions, run_vstar, write_jsonl, write_parquet

OTHER = "openai-api/wire/other"


def report(*args):
    return eyechart("report", *args)


def rows(*args, task="perceptionbench"):
    return json.loads(report(*args or ["logs"], "--format", "json").stdout)[task]


def picked(found, *keys):
    return [tuple(row[key] for key in keys) for row in found]


@pytest.fixture
def data(server):
    server.reply = script({0: "Wrong."})
    return write_rows(4)


def right_then_wrong(server):
    log = usual_run(server, limit=(0, 2))
    log.samples.reverse()
    return log


def test_the_published_counts_give_back_the_published_scores_in_order(server):
    # Sixteen logs of 3,000 are for the benchmark. Here are the two closest rows.
    real, wanted = right_then_wrong(server), published_rows()[11:13]
    for entry in reversed(wanted):
        write_copy(real, entry["model"], nearest_results(entry), format="json")
    for found, entry in zip(rows("copies"), wanted, strict=True):
        assert (found["model"], found["count"]) == (entry["model"], 3000)
        assert 100 * found["accuracy"] == pytest.approx(float(entry["overall"]), abs=0.1)
        assert 100 * found["categories"]["Hallu"]["accuracy"] == pytest.approx(
            float(entry["Hallu"]), abs=0.2
        )


def test_a_retried_run_counts_once_and_an_incomplete_one_is_marked(server, data):
    server.reply = script({0: "Wrong.", 1: failure(500)}, {2: failure(500)})
    first = run(data)
    assert picked(rows(), "accuracy", "count", "missing", "incomplete") == [(0.25, 4, 2, True)]
    assert f"eyechart complete {Path(first.location).resolve()}" in report("logs").stdout
    server.reply = script()
    complete(first.location)
    found = rows("logs", first.location)
    assert picked(found, "accuracy", "count", "incomplete", "superseded") == [(0.75, 4, False, 0)]
    assert found[0]["tokens_per_question"] == 15  # The replayed answer's too, and not the judge's.


def test_a_run_whose_image_was_mended_counts_once(server):
    server.reply = script()
    first = run(write_rows([row(0), row(1, image=uri(picture()[:200]))]))
    write_rows(2)
    complete(first.location)
    assert picked(rows(), "accuracy", "incomplete") == [(1, False)]


def test_slices_merge_across_file_runs_package_runs_and_formats(data):
    run(data, limit=(0, 2), task=os.path.relpath(TASK_FILE), max_connections=3)
    assert picked(rows(), "count", "partial") == [(2, True)]
    run(data, limit=(2, 4), log_dir="logs/b", log_format="json")
    assert picked(rows(), "name", "accuracy", "count", "partial") == [(STUDENT, 0.75, 4, False)]


def test_a_trial_does_not_replace_the_full_runs_answers(server, data):
    usual_run(server)
    server.reply = script()
    run(data, limit=1)
    assert picked(rows(), "accuracy", "superseded") == [(0.75, 1)]


def test_settings_and_options_make_rows_of_their_own_and_a_partial_row_has_no_rank(data):
    run(data, temperature=0.5, max_tokens=99)
    run(data, max_tokens=99, args={"blind": True}, epochs=2)
    run(data, OTHER, limit=(1, 2))
    assert picked(rows(), "name", "rank", "count", "correct", "ranking") == [
        (OTHER, None, 1, 1, 1),
        (f"{STUDENT} (blind, epochs=2)", 1, 4, 6, 1),
        (f"{STUDENT} (temperature=0.5)", 1, 4, 3, 1),
    ]


@pytest.mark.parametrize(
    ("change", "differs"),
    [
        ({"judge": "openai-api/wire/judge2"}, ["judge"]),
        ({"args": {"judge_prompt": "prompt.txt"}}, ["judge prompt"]),
        ({"args": {"judge": "match"}}, ["scoring", "rule version"]),
        ({"dataset": "edited/data.jsonl"}, ["data"]),
    ],
)
def test_unlike_runs_never_share_a_ranking(server, data, change, differs):
    Path("prompt.txt").write_text("{problem} {assistant_answer} {reference_answer} [judge]")
    write_rows([row(n, answer="9") for n in range(4)], "edited/data.jsonl")
    usual_run(server)
    run(**{"dataset": data, "model": OTHER} | change)
    found = {row["model"]: row for row in rows()}
    assert found[STUDENT]["ranking"] != found[OTHER]["ranking"]
    assert found[OTHER]["differs"] == differs
    assert f"they differ in {differs[0]}" in report("logs").stdout


def test_copies_of_the_data_and_zoom_runs_rank_together(server):
    server.reply = lambda _: "A"
    run_vstar(write_jsonl(questions(4)), options=QUICK)
    run_vstar(write_parquet(questions(4)), options=QUICK, zoom=True)
    assert picked(rows(task="vstar_bench"), "ranking", "chance") == [(1, 0.375)] * 2


def test_a_rescored_copy_goes_by_its_new_scorer(server, data):
    log = usual_run(server)
    rescored = anyio.run(lambda: score_async(log, [rule_match()], action="append"))
    write_eval_log(rescored, log.location.replace(".eval", "-scored.eval"))
    assert sorted((r["basis"]["scoring"][:10], r["count"], r["superseded"]) for r in rows()) == [
        ("perception", 4, 0),
        ("rule match", 4, 0),
    ]


def test_a_run_that_stopped_early_keeps_its_denominator_or_has_no_score(server, data):
    log = usual_run(server)
    log.samples, log.status, log.results = log.samples[1:2], "cancelled", None
    write_eval_log(log, log.location)
    server.reply = lambda request: failure(401) if request.model.endswith("other") else "True"
    run(data, OTHER)
    assert picked(rows(), "model", "accuracy", "missing") == [(STUDENT, 0.25, 3)]
    shown = unwrapped(report("logs").stdout)
    assert all(text in shown for text in ("in no category", "with no result"))


def test_an_unreadable_log_is_named_and_skipped_and_the_exit_code_says_so(server):
    log = usual_run(server)
    eval(Task([Sample("Q9:")]), STUDENT)
    assert report("logs").exit_code == 0
    Path("logs/cut.eval").write_bytes(Path(log.location).read_bytes()[:900])
    result = report("logs", "absent", "--format", "json")
    assert (result.exit_code, len(json.loads(result.stdout)["perceptionbench"])) == (1, 1)
    assert all(text in result.stderr for text in ("cut.eval", "absent: no such file", "1 logs"))
    assert report("absent").exit_code == 2


def test_a_partial_run_projects_the_cost_of_the_whole(server):
    usual_run(server, limit=(0, 2))
    assert picked(rows(), "cost", "projected_cost") == [(None, None)]
    Path("prices.yaml").write_text(f"{STUDENT}: {{input: 10000, output: 20000}}\n")
    assert (
        "4 questions would cost about 0.80, without the judge"
        in report("logs", "--prices", "prices.yaml").stdout
    )
    with Path("prices.yaml").open("a") as file:
        file.write(f"{JUDGE}: {{input: 5000, output: 0}}\n")
    [found] = picked(
        rows("logs", "--prices", "prices.yaml"), "cost", "judge_cost", "projected_cost"
    )
    assert found == pytest.approx((0.4, 0.1, 1.0))


def test_a_price_that_inspect_knew_needs_no_file(data):
    cost = ModelCost(input=1e5, output=0, input_cache_read=0, input_cache_write=0)
    set_model_info("openai-api/wire/priced", ModelInfo(cost=cost))
    run(data, "openai-api/wire/priced", limit=1)
    assert picked(rows(), "cost", "projected_cost") == [(1, 4)]


def test_published_rows_come_only_on_request_marked_and_unranked(server):
    usual_run(server)
    assert (len(rows()), "Kimi" in report("logs").stdout) == (1, False)
    ours, best, *others = rows("logs", "--with-published")
    assert (ours["published"], len(others)) == (False, 15)
    assert picked([best], "name", "accuracy", "rank") == [("GPT-5.6-Sol (published)", 0.597, None)]
    assert "Moonshot" in report("logs", "--with-published", "--format", "md").stdout


def test_names_stay_text_in_every_format(server):
    name = "=cmd|<b>x</b>[a](b)*c*[red]\x1b[2J"
    write_copy(right_then_wrong(server), name, [("@SUM(1)", True), ("`k`", False)])
    shown = name.replace("\x1b", "")
    assert shown in report("copies").stdout
    html = MarkdownIt("js-default", {"html": True}).render(
        report("copies", "--format", "md").stdout
    )
    assert f"<td>{shown.replace('<', '&lt;').replace('>', '&gt;')}</td>" in html
    assert "<code>" not in html
    [cells] = csv.DictReader(io.StringIO(report("copies", "--format", "csv").stdout))
    assert (cells["name"], cells["accuracy"], cells["'@SUM(1) accuracy"]) == (
        f"'{shown}",
        "50.0",
        "100.0",
    )


def write_three_players(server):
    players = server.reply = Script(["apple", "boat", "secret-word"], fouls={(1, 0): "text"})
    write_words(players.words[:2])
    Path("private.csv").write_text("secret-word\n")
    write_season([0, 1, {"model": model(2), "reference": True}], anchors="private.csv")
    return players


def play(server):
    eyechart("season", "play", "season.yaml")


def test_a_seasons_file_stands_for_its_own_logs_and_other_files_are_named(server):
    write_three_players(server)
    assert "has not been played" in refused("report", "season.yaml")
    shared(play, server)
    season = as_json("report", "logs")
    usual_run(server)
    assert as_json("report", "season.yaml") == season
    for name, cause in (("notes.txt", "not an Inspect log"), ("a.yaml", "not a log or a valid")):
        Path(name).write_text("a: 1")
        message = refused("report", name)
        assert (cause in message, "WARNING" in message) == (True, False)
        assert as_json("report", "season.yaml", name, code=1) == season


def test_a_season_and_the_same_game_by_inspect_eval_give_the_same_scores(server):
    players = write_three_players(server)
    shared(play, server)
    for drawer in range(3):
        run_game(drawer, options={"log_dir": "loose"}, anchors="private.csv", references=model(2))
    season, loose = (rows(folder, task="draw_guess") for folder in ("logs", "loose"))
    keys = ("name", "total", "draw", "guess", "self", "low", "high", "tier", "reference", "fouls")
    assert picked(season, *keys) == picked(loose, *keys)
    assert {row["name"]: (row["draw"], row["guess"], row["self"]) for row in season} == {
        model(p): players.scores(p, [0, 1]) for p in range(3)
    }
    for format in ("table", "md", "csv", "json"):
        assert "secret" not in report("logs", "loose", "--format", format).output


def test_draw_scores_before_other_guessers_are_not_ranked_together(server):
    server.reply = Script(["apple", "boat"])
    write_words(server.reply.words)
    run_game(0, [1, 2])
    run_game(3, [1], {"limit": 1})
    run_game(0, [])
    run_game(1, [])
    found = [row for row in rows(task="draw_guess") if row["words"]]
    assert sorted(picked(found, "ranking", "partial")) == [
        (1, False),
        (2, True),
        (3, False),
        (3, False),
    ]
    assert {tuple(row["differs"]) for row in found} == {("guessers",)}
    assert all(row["low"] is not None for row in found)


def test_logs_are_read_from_an_object_store(server, data, s3):
    usual_run(server, limit=(0, 2))
    fsspec.filesystem("s3").put("logs/", f"{s3}/logs/", recursive=True)
    shutil.rmtree("logs")
    run(data, limit=(2, 4))
    assert picked(rows(f"{s3}/logs", "logs"), "accuracy", "count") == [(0.75, 4)]
