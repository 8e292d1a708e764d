import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from eyechart.results.report import read_report
from eyechart.stats.intervals import interval
from tests.cli.reporting import run, run_game
from tests.commands import as_json, eyechart, refused
from tests.files import row, write_rows
from tests.game import Script, model, write_season, write_words
from tests.running import STUDENT, failure, script

RIVAL = "openai-api/wire/rival"
MATCH = {"judge": "match"}

invoke = partial(eyechart, "compare")
compared = partial(as_json, "compare")
refusal = partial(refused, "compare")


def test_two_runs_are_compared_question_by_question(server):
    data = write_rows(10)
    server.reply = script({9: "It is 99."})
    for limit in ((0, 4), (4, 10)):
        run(data, judge=None, args=MATCH, limit=limit, log_dir="logs/a")
    server.reply = script(dict.fromkeys(range(7), "[red]\x1b[2J77") | {7: ""})
    b = run(data, RIVAL, None, MATCH, log_dir="logs/b").location

    found = compared("logs/a", b)
    overall = found["overall"]
    assert [overall[key] for key in ("a", "b", "a_better", "b_better")] == [0.9, 0.2, 8, 1]
    assert (overall["difference"], overall["p"]) == pytest.approx((0.7, 20 / 512))
    assert [(g["name"], g["p"], g["p_holm"]) for g in found["groups"]] == [
        ("Count", 0.125, 0.25),
        ("OCR", 0.375, 0.375),
    ]
    assert [flip["id"] for flip in found["flipped"]] == [*range(8), 9]
    assert (overall["ahead"], found["warnings"]) == ("a", [])
    assert compared("student", "rival", "--in", "logs") == found
    assert compared(b, "logs/a")["overall"]["high"] == pytest.approx(-overall["low"])

    text = invoke("logs/a", b).stdout
    assert "A - B: +70.0 points" in text
    assert ("A is ahead" in text, "\x1b" in text, "Q9: How many?" in text) == (True, False, True)

    assert "holds 2 runs" in refusal("logs", b)
    assert "same logs" in refusal(b, b)
    assert "no such file" in refusal("nowhere", b)
    assert STUDENT in refusal("nobody", "rival", "--in", "logs")
    assert "are the same" in refusal("rival", RIVAL, "--in", "logs")
    Path("logs/a/broken.eval").write_text("not a log")
    assert "broken.eval" in compared("logs/a", b, code=1)["warnings"][0]


def test_only_shared_questions_count_and_what_else_differs_is_said(server):
    server.reply = script()
    a = run(write_rows(5), log_dir="a").location
    server.reply = script({2: failure(400), 3: "It is 0."})
    rows = [row(1, answer="7"), *map(row, range(2, 7))]
    b = run(write_rows(rows, "other.jsonl"), RIVAL, None, MATCH, log_dir="b").location
    found = compared(a, b, code=1)
    assert found["left_out"] == {"only_in_a": 1, "only_in_b": 2, "edited": 1, "missing": 1}
    assert (found["shared"], found["overall"]["difference"]) == (2, 0.5)
    warnings = "\n".join(found["warnings"])
    assert all(text in warnings for text in ("in scoring", "in judge:", f"eyechart complete {b}"))
    assert compared("student", "rival", "--in", "a", "--in", "b", code=1)["shared"] == 2


def test_epochs_are_not_counted_as_questions(server):
    data = write_rows(3)
    server.reply = script()
    a = run(data, judge=None, args=MATCH, epochs=3).location
    server.reply = script({0: "It is 9.", 1: "It is 9."})
    b = run(data, RIVAL, None, MATCH, epochs=2).location
    found = compared(a, b)
    assert (found["shared"], found["overall"]["a_better"], found["overall"]["p"]) == (3, 2, 0.5)
    assert "3 answers are left out" in found["warnings"][-1]


def test_players_of_a_season_are_compared_as_in_the_standings(server):
    words = ["apple", "boat", "cloud", "secret-one", "secret-two"]
    write_words(words[:3])
    Path("private.csv").write_text("secret-one\nsecret-two\n")
    players = [{"model": f"openai-api/wire/p{n}", "name": f"p{n}"} for n in range(3)]
    write_season(players, anchors="private.csv")
    game = Script(words, skills=[1, 0.3, 0.7], fouls={(1, 3): "text"})
    server.reply = lambda r: failure(400) if game.turn(r) == (1, 2, 0) else game(r)
    assert eyechart("season", "play", "season.yaml").exit_code == 1
    found = compared("p0", "p1", "--in", "logs", code=1)
    assert (found["shared"], found["left_out"]["missing"]) == (4, 1)

    server.reply = game
    assert eyechart("season", "play", "season.yaml").exit_code == 0
    found = compared("p0", "p1", "--season", "season.yaml")
    gaps = np.subtract(game.scores(0, range(3))[:2], game.scores(1, range(3))[:2])
    assert [gap["difference"] for gap in (found["overall"], *found["parts"])] == pytest.approx(
        [gaps.mean(), *gaps]
    )
    [board] = read_report(["logs"]).games
    totals = {row.player.name: row.scores["total"].resampled for row in board.standings}
    bounds = found["overall"]["low"], found["overall"]["high"]
    assert bounds == pytest.approx(interval(totals["p0"] - totals["p1"]))
    assert [(g["name"], g["count"]) for g in found["groups"]] == [("regular", 3), ("anchor", 2)]
    text = invoke("p0", "p1", "--in", "logs").stdout
    assert ("secret" in text + json.dumps(found), "private" in text) == (False, True)

    logs = {source.header.eval.model[-2:]: source.location for source in board.sources}
    assert compared(logs["p0"], logs["p1"]) == found
    assert "holds 3 drawers" in refusal("logs", logs["p0"])
    shutil.copytree("logs", "copy")
    assert "within one season" in refusal(logs["p0"], logs["p1"].replace("/logs/", "/copy/"))


def test_two_logs_of_one_game_compare_their_drawers(server):
    words = ["apple", "boat", "cloud"]
    write_words(words)
    server.reply = game = Script(words, fouls={(4, 0): "text"})
    a = run_game(0, guessers=[8]).location
    b = run_game(4, guessers=[8], options={"limit": 2}).location
    found = compared(a, b)
    assert (found["a"]["name"], found["b"]["name"]) == (model(0), model(4))
    assert (found["overall"]["name"], found["left_out"]["only_in_a"]) == ("draw", 1)
    hits = game.hits(8, 0, 0) + game.hits(8, 0, 1) - game.hits(8, 4, 1)
    assert found["overall"]["difference"] == hits / 2
