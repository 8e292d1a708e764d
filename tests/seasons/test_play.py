import os
import re
import shutil
import sqlite3
import threading
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest
from filelock import FileLock

from eyechart.game.results.standings import standings
from tests.commands import as_json, eyechart
from tests.game import Script, logged_rounds, model, scores_in, svg, write_season, write_words
from tests.running import command, failure, newest_log, start
from tests.svg.drawings import until

WORDS = ["apple", "boat", "cloud", "door"]
PLAY = ("eyechart", "season", "play", "season.yaml")


@pytest.fixture
def script(server):
    write_words(WORDS)
    server.reply = Script(list(WORDS), fouls={(1, 0): "text", (2, 3): "truncated"})
    return server.reply


def play(server, *flags):
    server.requests.clear()
    result = eyechart(*PLAY[1:], *flags)
    return result.exit_code, result.output


def table(output):
    return output[output.index("Tier") :]


def expected(script, players, ranked=None):
    return {model(p): script.scores(p, ranked or players) for p in players}


def test_a_season_gives_the_scripted_scores_and_once_finished_makes_no_call(server, script):
    script.words += ["secret-one", "secret-two"]
    script.fouls[0, 4], script.timeouts = "timeout", {(3, 0, 1)}
    Path("private.csv").write_text("secret-one\nsecret-two\n")
    players = [0, 1, 2, 3, {"model": model(4), "reference": True}]
    write_season(players, anchors="private.csv", time_limit=3, max_connections=2)
    code, output = play(server)
    assert (code, script.turns(server)) == (0, script.all_turns(range(5))), output
    assert scores_in("logs") == expected(script, range(5), ranked=range(4))
    draw, guess, _ = script.scores(4, range(4))
    assert re.search(rf"ref +{model(4)} +{50 * (draw + guess):.1f} ", output)
    assert ("secret" in output, len(list(Path("logs").glob("*.eval")))) == (False, 5)

    # Elsewhere, with no keys and nothing of Inspect's but the logs.
    shutil.copytree(".", "elsewhere", ignore=shutil.ignore_patterns(".*", "elsewhere"))
    shutil.rmtree(".data")
    shutil.rmtree("logs")
    os.chdir("elsewhere")
    for name in server.env:
        del os.environ[name]
    code, again = play(server)
    assert (code, server.requests, table(again)) == (0, [], table(output))
    assert len(list(Path("logs").glob("*.eval"))) == 5


def test_a_late_entrant_and_a_new_word_make_only_the_new_calls(server, script):
    del script.words[3:]
    write_words(WORDS[:2])
    write_season([0, 1])
    play(server)
    write_season([2, 0, 1])
    play(server)
    before = script.all_turns(range(3), range(2))
    assert script.turns(server) == before - script.all_turns(range(2), range(2))
    write_words(script.words[::-1])
    late = play(server)[1]
    assert script.turns(server) == script.all_turns(range(3)) - before
    write_words(script.words)
    write_season([0, 1, 2], log_dir="from the start")
    assert table(play(server)[1]) == table(late)


def test_an_outage_is_provisional_and_only_it_is_asked_again(server, script):
    write_season([0, 1, 2])
    server.reply = lambda r: failure(503) if r.model.endswith("p1") else script(r)
    code, output = play(server)
    assert code == 1
    assert all(text in output for text in ("PROVISIONAL", "503", "eyechart season play"))
    server.reply = script
    code, output = play(server)
    assert script.turns(server) == script.all_turns(range(3)) - script.all_turns([0, 2])
    assert (code, scores_in("logs")) == (0, expected(script, range(3)))


def test_a_dead_player_is_soon_left_alone_and_the_others_finish(server, script):
    script.words += [f"w{n}" for n in range(4)]
    write_words(script.words)
    dead = {0: (401, 2), 4: (500, 6), 8: (429, 11)}
    write_season([*({"model": model(p), "max_connections": 1} for p in dead), 1, 2])
    failures = {f"p{player}": failure(status) for player, (status, _) in dead.items()}
    server.reply = lambda request: failures.get(request.model) or script(request)
    assert play(server)[0] == 1
    turns = script.turns(server)
    for player, (_, most) in dead.items():
        assert 0 < sum(turn[0] == player for turn in turns.elements()) < most
    assert turns >= script.all_turns([1, 2])


def test_a_slow_player_holds_up_nobody(server, script):
    write_season([0, 1, 2], max_connections=1)
    others_done, waited = threading.Event(), []

    def reply(request):
        if script.turns(server) >= script.all_turns([1, 2]):
            others_done.set()
        if request.model.endswith("p0"):
            waited.append(others_done.wait(30))
        return script(request)

    server.reply = reply
    assert (play(server)[0], set(waited)) == (0, {True})


def buffered_guesses():
    """How many of a running season's guesses are in Inspect's buffers."""
    count = 0
    query = "SELECT count(*) FROM events WHERE json_type(data, '$.data.guess') = 'object'"
    for file in Path(".data").rglob("*.db"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as buffer:
            count += buffer.execute(query).fetchone()[0]
    return count


def test_what_a_killed_season_had_is_kept_in_its_logs(server, script, monkeypatch):
    write_season([0, 1, {"model": model(2), "max_connections": 1}])
    crashed = threading.Event()

    def reply(request):
        if request.model.endswith("p2"):
            crashed.wait(120)
        return script(request)

    server.reply = reply
    with start(*PLAY) as process:
        guesses = sum(len(turn) == 3 for turn in script.all_turns([0, 1]))
        until(lambda: buffered_guesses() == guesses)
        process.kill()
        output = process.communicate(timeout=60)[0]
    crashed.set()
    assert (process.returncode != 0, "Traceback" in output) == (True, False), output
    with monkeypatch.context() as elsewhere:  # Without the buffer, and stopped by a missing key.
        elsewhere.setenv("XDG_DATA_HOME", os.path.abspath("another machine"))
        elsewhere.delenv("WIRE_API_KEY")
        assert play(server)[0] == 2
    server.reply = script
    assert play(server)[0] == 0
    assert script.turns(server) == script.all_turns(range(3)) - script.all_turns([0, 1])
    shutil.rmtree(".data")
    assert (play(server)[0], server.requests) == (0, [])
    assert scores_in("logs") == expected(script, range(3))


def test_amended_synonyms_and_prices_reach_the_logs_with_no_call(server, script):
    write_season([0, 3])
    before = play(server)[1]
    write_words(WORDS, synonyms={"boat": "smudge"})
    code, after = play(server)
    assert (code, server.requests) == (0, [])
    assert table(after) != table(before)
    assert all(len(r.hits) == 2 for r in logged_rounds("logs") if r.word.word == "boat")
    assert [sample.scores["synonym_match"].value["draw"] for sample in newest_log().samples] == [1]

    write_season([0, {"model": model(3), "price": {"input": 1000, "output": 2000}}])
    output = play(server)[1]
    costs = {row.player.name: row.effort.cost for row in standings(logged_rounds("logs"))}
    cost = 4 * (10 * 1000 + 900 * 2000) / 1e6 + 8 * (10 * 1000 + 5 * 2000) / 1e6
    assert costs[model(3)] == pytest.approx(cost)
    assert server.requests == []
    assert re.search(rf"{model(3)} .* {cost:.2f}\n", output)
    assert re.search(rf"{model(0)} .* unknown\n", output)


CHANGES = [
    ([0, 1], {"renderer": "resvg"}, "line 5: renderer: the season was played with cairosvg"),
    ([0, 1], {"language": "zh"}, "That changes the prompts"),
    ([0, 1], {"time_limit": 60}, "time_limit: the season was played with 600, not 60"),
    ([0, 1], {"name": "s2"}, "holds the season s1"),
    ([0, {"model": model(1), "temperature": 0}], {}, f"temperature: {model(1)} has played"),
    ([0, {"model": model(2), "name": model(1)}], {}, f"with {model(1)}, not {model(2)}"),
    ([0, {"model": model(1), "name": "new"}], {}, f"new has played as {model(1)}"),
    ([0, {"model": model(1), "base_url": "http://127.0.0.1:9"}], {}, "several_addresses"),
]


def test_a_change_is_refused_by_name(server, script):
    write_words(WORDS[:1])
    write_season([0, 1])
    play(server)
    for players, settings, message in CHANGES:
        write_season(players, **settings)
        code, output = play(server)
        assert (code, server.requests) == (2, []), message
        assert message in output


def test_another_version_opens_a_season_but_adds_nothing(server, script, monkeypatch):
    write_words(WORDS[:1])
    write_season([0])
    play(server)
    for name, value, message in (
        ("players.GUESS", {"en": "Well?"}, "other prompts"),
        ("svg.render.TRANSLATION_VERSION", 99, "the renderer is"),
    ):
        with monkeypatch.context() as other_version:
            other_version.setattr(f"eyechart.game.{name}", value)
            write_season([0])
            assert play(server)[0] == 0
            write_season([0, 1])
            code, output = play(server)
            assert (code, message in output, server.requests) == (2, True, [])


def test_a_misspelt_model_and_how_a_player_is_reached_can_be_changed(server, script):
    write_words(WORDS[:1])
    write_season([0, {"name": "b", "model": model(3)}])
    server.reply = lambda r: failure(404) if r.model.endswith("p3") else script(r)
    assert play(server)[0] == 1
    reached = {"max_connections": 2, "extra_headers": {"x-team": "a"}}
    write_season([{"model": model(0), **reached}, {"name": "b", "model": model(1)}])
    assert play(server)[0] == 0


def test_a_players_settings_are_its_own_in_both_parts(server, script):
    write_season([0, {"model": model(0), "name": "warm", "temperature": 0.7}, 4])
    assert play(server)[0] == 0
    sent = Counter((r.model, r.params.get("temperature")) for r in server.requests)
    assert sent == {("p0", None): 16, ("p0", 0.7): 16, ("p4", None): 16}


def test_a_folder_enters_unranked_and_its_drawings_cannot_be_swapped(server, script):
    Path("me").mkdir()
    Path("me/boat.svg").write_text(svg(5, 1))
    write_season([0, 1, {"drawings": "me"}])
    code, output = play(server)
    draw = (script.hits(0, 5, 1) + script.hits(1, 5, 1)) / 2
    assert (code, scores_in("logs")) == (0, expected(script, [0, 1]) | {"me": (draw, None, None)})
    assert re.search(r"files +me +– ", output)
    Path("me/door.svg").write_text(svg(5, 3))
    play(server)
    assert script.turns(server).keys() == {(0, 5, 3), (1, 5, 3)}
    write_season([0, 1, {"drawings": "me", "name": "I"}])
    assert "I has played as me" in play(server)[1]
    write_season([0, 1, {"drawings": "me"}])
    Path("me/boat.svg").write_text(svg(5, 2))
    assert "me's drawing of boat has changed" in play(server)[1]


def test_a_dry_run_counts_and_prices_the_calls_and_makes_none(server, script):
    priced = [{"model": model(p), "price": {"input": 0, "output": 1000}} for p in (0, 3)]
    write_season([priced[0], 1])
    code, output = play(server, "--dry-run")
    assert (code, server.requests, Path("logs").exists()) == (0, [], False)
    assert re.search(r"Total +8 +16 +unknown", output)
    low, high = map(float, re.search(rf"{model(0)} .* ([\d.]+) to ([\d.]+)\n", output).groups())
    play(server)
    [paid] = (row for row in as_json("report", "logs")["draw_guess"] if row["name"] == model(0))
    assert low < paid["cost"] < high
    write_season([priced[0], 1, priced[1]])
    output = play(server, "--dry-run")[1]
    assert re.search(rf"{model(0)} +0 +4 +0.0200 +0.0\d+ to [\d.]+\n", output)
    assert re.search(rf"{model(1)} +0 +4 +unknown", output)
    assert re.search(rf"{model(3)} +4 +11 +3.21", output)


def test_a_missing_key_or_a_second_play_stops_it_before_any_call(server, script):
    write_season([0, {"model": "openai-api/acme/p1"}])
    code, output = play(server)
    assert (code, server.requests) == (2, [])
    assert re.search("season.yaml, line 7: .*ACME_API_KEY", output)
    write_season([0])
    with FileLock("logs/.lock"):
        assert "another `season play`" in play(server)[1]


def test_no_key_in_the_file_reaches_a_log(server, script):
    write_words(WORDS[:1])
    key = "sk-not-for-the-log"
    write_season([{"model": model(0), "model_args": {"api_key": key}}])
    assert play(server)[0] == 0
    assert key not in newest_log().model_dump_json()


def test_other_commands_do_not_replay_a_season(server, script):
    write_words(WORDS[:1])
    write_season([0])
    play(server)
    server.requests.clear()
    assert "eyechart season play" in " ".join(
        eyechart("complete", newest_log().location).output.split()
    )
    said = " ".join(command("inspect", "eval-retry", newest_log().location)[1].split())
    assert "eyechart season play" in said or "season play" in newest_log().error.message
    assert server.requests == []
    assert (play(server)[0], server.requests) == (0, [])


def test_one_model_enters_with_thinking_on_and_off(server, script):
    write_season([{"model": model(0), "thinking": True}])
    code, output = play(server)
    assert (code, server.requests) == (2, [])
    assert "thinking: no such setting. Turn thinking on with `reasoning_effort: high`" in output
    write_words(WORDS[:1])
    efforts = ("high", "none")
    write_season([{"model": model(0), "name": each, "reasoning_effort": each} for each in efforts])
    assert play(server)[0] == 0
    assert Counter(r.params["reasoning_effort"] for r in server.requests) == dict.fromkeys(
        efforts, 3
    )
