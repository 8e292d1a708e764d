from pathlib import Path

import anyio
import pytest
from inspect_ai import score_async
from inspect_ai.log import write_eval_log

from eyechart.calls.completion import complete
from eyechart.results.report import read_report
from eyechart.scorers.synonym_match import synonym_match
from tests.game import Script, model, run_game, svg, write_words
from tests.running import failure

WORDS = ["apple", "boat"]


@pytest.fixture
def script(server):
    write_words(WORDS)
    server.reply = Script(WORDS, skills=[1] * 6)
    return server.reply


def board():
    [only] = read_report(["logs"]).games
    return only, {row.player.name: row for row in only.standings}


def with_one_down(server, script):
    server.reply = lambda r: failure(500) if r.model == "p4" else script(r)
    log = run_game(0, [0, 4])
    server.reply = script
    return log


def test_a_whole_run_outranks_an_earlier_broken_one_and_a_later_trial(server, script):
    with_one_down(server, script)
    run_game(0, [0, 4])
    script.skills = [0] * 6
    run_game(0, [0, 4], {"limit": 1})
    game, rows = board()
    assert (rows[model(0)].draw.value, game.is_incomplete) == (1, False)
    assert "3 drawings are left out" in game.notes[0]


def test_a_run_completed_or_rescored_with_a_new_list_ranks_with_that_lists_runs(server, script):
    broken, other = with_one_down(server, script), run_game(4, [0, 4])
    write_words(WORDS, synonyms={"boat": "ship"})
    complete(broken.location)
    assert len(read_report(["logs"]).games) == 2
    rescored = anyio.run(
        lambda: score_async(other, [synonym_match("words.csv")], action="overwrite")
    )
    write_eval_log(rescored, other.location.replace(".eval", "-scored.eval"))
    assert [(row.total, row.tier) for row in board()[1].values()] == [(1, 1)] * 2


def test_a_trial_under_other_settings_takes_nothing_from_the_full_run(script):
    run_game(0, [0, 4], {"limit": 1})
    for drawer in (0, 4):
        run_game(drawer, [0, 4], {"max_tokens": 9000})
    game, rows = board()
    assert {name: (row.words, row.guess.of, row.tier) for name, row in rows.items()} == {
        model(0): (2, 2, 1),
        model(4): (2, 2, 1),
        f"{model(0)} (default settings)": (1, 0, None),
    }
    assert f"drew as {model(0)} (max_tokens=9000), and guessed as {model(0)}." in " ".join(
        game.notes
    )


def test_a_drawer_of_fewer_words_has_no_tier_and_one_of_none_no_row(server, script):
    run_game(0, [0, 4])
    run_game(4, [0, 4], {"limit": 1})
    server.reply = lambda _: failure(404)
    failed = run_game(8, [0, 4])
    assert {name: row.tier for name, row in board()[1].items()} == {model(0): None, model(4): None}
    assert read_report(["logs"]).skipped.resultless == [str(Path(failed.location).resolve())]


def test_two_folders_of_one_name_are_two_rows(script):
    for who, word in (("a", 0), ("b", 1)):
        Path(who, "art").mkdir(parents=True)
        Path(who, "art/apple.svg").write_text(svg(5, word))
        run_game("none", [0], drawings=f"{who}/art")
    assert sorted(row.draw.value for row in board()[1].values() if row.words) == [0, 1]


def test_one_hit_in_two_on_one_word_has_an_interval_around_a_half(script):
    script.skills = [1, 0, 0, 0, 1, 0, 0, 0, 0]
    run_game(0, [4, 8], {"limit": 1})
    row = board()[1][model(0)]
    assert (row.draw.value, *row.interval) == pytest.approx((0.5, 0.055, 0.945), abs=0.001)
