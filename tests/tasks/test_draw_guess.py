import base64
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from inspect_ai import eval_set
from inspect_ai.model import GenerateConfig, get_model

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from eyechart.game.players import GUESS
from eyechart.game.records import ROUND
from eyechart.game.words import word_list
from tests.files import ROOT, opened
from tests.game import Script, model, run_game, run_games, svg, write_words
from tests.released.copies import FOLDER, copy
from tests.released.scenario import RUNS, WIRE
from tests.running import command, failure, metrics, newest_log, score
from tests.wire_replies import Reply

WORDS = ["apple", "hot dog", "A/B test", "007"]


@pytest.fixture
def script(server):
    write_words(WORDS, synonyms={"apple": "pippin"})
    server.reply = Script(WORDS)
    return server.reply


def only(script, **faults):
    """`script`, except for the players named: p1=…"""
    return lambda r: faults.get(r.model[-2:], script)(r)


def by_drawer(logs):
    return sorted((int(log.eval.model[-1]), log) for log in logs)


def test_the_drawer_gets_the_word_and_the_guessers_only_the_picture(server, script):
    script.decoration = "<title>apple</title><desc>hot dog</desc>"
    logs = run_games(range(4), range(4))
    drawings = [r for r in server.requests if len(script.turn(r) or ()) == 2]
    guesses = [r for r in server.requests if r.images]
    assert (script.turns(server), len({r.protocol for r in guesses})) == (
        script.all_turns(range(4)),
        4,
    )
    assert not any(hint in r.text for r in drawings for hint in ("pippin", "regular"))
    for request in guesses:
        picture, text = request.parts
        assert (text.text, request.system, picture.mime) == (GUESS["en"], "", "image/png")
        assert (opened(picture.data).size, opened(picture.data).info) == ((512, 512), {})
    assert not any({"temperature", "top_p"} & r.params.keys() for r in server.requests)
    for drawer, log in by_drawer(logs):
        draw, _, own = script.scores(drawer, range(4))
        assert (metrics(log)["draw"], metrics(log)["self_guess"]) == pytest.approx((draw, own))
        assert sorted(sample.id for sample in log.samples) == sorted(WORDS)
        assert not any("self-guessing" in tag for tag in log.eval.tags)
        # Each call keeps its tokens and seconds.
        call = log.samples[0].store[ROUND]["drawing"]["call"]
        assert (call["usage"]["output_tokens"], call["usage"]["reasoning_tokens"]) == (900, 300)
        assert (call["seconds"] > 0, "total_cost" in call["usage"]) == (True, False)
    # `inspect eval-set` knows the logs of earlier releases by these.
    assert [(step.solver, [*step.params_passed]) for step in log.plan.steps] == [
        ("eyechart/draw_prompt", ["table", "rules"]),
        ("eyechart/draw", ["table", "rules", "folder"]),
        ("eyechart/render_svg", ["rules"]),
        ("eyechart/guess_panel", ["table", "rules"]),
    ]
    assert log.plan.steps[0].params_passed["table"] == "Lineup"


def test_an_eval_set_knows_a_log_that_calls_the_lineup_a_table(server):
    for folder in ("data", "logs/game"):
        copy(ROOT / "tests/released/format1" / folder, Path(folder), {FOLDER: Path.cwd()})
    task, args, options = RUNS["game/good"]
    done, [log] = eval_set(task, "logs/game/good", model=WIRE + "good", task_args=args, **options)
    assert (done, log.plan.steps[0].params_passed["table"], server.requests) == (True, "Table", [])


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_guessers_prompt_holds_no_word_of_the_list(language):
    prompt = GUESS[language].lower()
    answers = [answer.lower() for word in word_list(language).words for answer in word.accepted]
    assert [answer for answer in answers if answer in prompt] == []


def test_the_default_words_and_prompts_are_chinese(server):
    words = [word.word for word in word_list().words]
    server.reply = Script(words, skills=[1] * 3)
    log = run_game(words="zh", zones="ai", options={"limit": 2})
    assert {request.text for request in server.requests if request.images} == {GUESS["zh"]}
    assert (metrics(log)["draw"], log.samples[0].metadata["zone"]) == (1, "ai")


def test_a_foul_is_a_miss_by_everyone_and_is_not_guessed(server):
    fouls = ["truncated", "invalid", "embedded", "text", "blank"]
    write_words(words := [*fouls, "apple"])
    server.reply = script = Script(words, [1] * 3, {(0, n): foul for n, foul in enumerate(fouls)})
    log = run_game()
    assert [score(log, word).metadata["foul"] for word in words] == [*fouls, None]
    assert all(score(log, foul).value == {"draw": 0, "self_guess": 0} for foul in fouls)
    assert [metrics(log)[name] for name in ("draw", "fouls", "missing")] == [1 / 6, 5, 0]
    assert script.turns(server).total() == 6 + 3


def test_a_timeout_stands_after_one_try_and_a_wait_is_no_timeout(server, script):
    players = range(4)
    script.skills, script.fouls = [1] * 4, {(player, 0): "timeout" for player in players}
    script.timeouts = {(player, player, 1) for player in players}
    limited = {(player, 2): Reply(status=429, retry_after=3) for player in players}
    server.reply = lambda request: limited.pop(script.turn(request), None) or script(request)
    for player, log in by_drawer(
        run_games(players, [], {"max_retries": 2, "limit": 3}, time_limit=2)
    ):
        assert score(log, "apple").metadata["foul"] == "timeout"
        assert [metrics(log)[name] for name in ("fouls", "guess_timeouts", "missing")] == [1, 1, 0]
        assert score(log, "A/B test").value == {"self_guess": 1}
        assert script.turns(server)[player, 0] == script.turns(server)[player, player, 1] == 1


def test_queueing_is_not_on_the_clock(server, script):
    server.reply = lambda r: Reply(svg(0, 0) if not r.images else "apple", delay=0.3)
    found = metrics(run_game(0, [], {"max_connections": 1, "max_samples": 4}, time_limit=1))
    assert [found[name] for name in ("fouls", "guess_timeouts", "self_guess")] == [0, 0, 0.25]


def test_waits_longer_than_the_time_limit_leave_every_retry(server, script, monkeypatch):
    from tenacity import wait_fixed

    monkeypatch.setattr(type(get_model(model(0)).api), "retry_wait", lambda _: wait_fixed(0.4))
    refusals = [failure(429)] * 4
    server.reply = lambda request: refusals.pop() if refusals else script(request)
    log = run_game(0, [], {"max_retries": 4, "limit": 1}, time_limit=1)
    assert (metrics(log)["missing"], metrics(log)["fouls"], refusals) == (0, 0, [])


def test_a_refusal_is_a_miss_and_an_outage_is_missing(server, script, capsys):
    script.skills = [1] * 4
    refusal = Reply("apple", finish="content_filter")
    server.reply = only(script, p1=lambda _: refusal, p2=lambda _: failure(500))
    log = run_game(0, range(4))
    found = metrics(log)
    assert found["draw"] == pytest.approx(1 / 3)
    assert [found[name] for name in ("no_answer", "missing", "incomplete")] == [4, 4, 1]
    assert "eyechart complete" in capsys.readouterr().err


def test_completing_repeats_no_drawing_and_no_guess(server, script):
    script.fouls = {(0, 3): "text"}
    lost = {(0, 0), (2, 0, 1)}
    server.reply = lambda request: failure(500) if script.turn(request) in lost else script(request)
    first = run_game()
    assert metrics(first)["missing"] == 2
    server.reply = script
    server.requests.clear()
    log = complete(first.location)
    assert script.turns(server) == Counter([*lost, (0, 0, 0), (1, 0, 0), (2, 0, 0)])
    assert (metrics(log)["missing"], metrics(log)["fouls"]) == (0, 1)
    assert metrics(log)["draw"] == pytest.approx(script.scores(0, range(3))[0])


def test_a_guessers_bad_key_stops_the_run(server, script):
    server.reply = only(script, p2=lambda _: failure(401))
    log = run_game(options={"max_connections": 1})
    assert (log.status, len(log.samples)) == ("error", 1)
    assert model(2) in log.error.message


def test_with_no_guessers_the_result_is_labelled_and_has_no_draw_score(server, script, capsys):
    log = run_game(0, [])
    assert "draw" not in metrics(log)
    assert metrics(log)["self_guess"] == script.scores(0, [0])[2]
    assert "self-guessing" in log.eval.task_display_name
    assert "self-guessing" in capsys.readouterr().err


def test_a_reference_guesses_and_does_not_count(server, script):
    log = run_game(references=model(2))
    assert script.turns(server)[2, 0, 0] == 1
    assert metrics(log)["draw"] == script.scores(0, [0, 1])[0]


def test_one_model_under_two_settings_is_two_guessers(server, script):
    hot = get_model(model(0), config=GenerateConfig(temperature=1.5))
    log = run_game(0, [hot, 0], {"limit": 1})
    assert log.samples[0].store[ROUND]["guesses"].keys() == {
        model(0),
        f"{model(0)} (temperature=1.5)",
    }
    assert score(log, "apple").value.keys() == {"draw", "self_guess"}


@pytest.mark.parametrize(
    ("drawer", "guessers", "args", "message"),
    [
        (0, [1, 1], {}, "named twice"),
        (0, [1], {"references": "p9"}, "p9 is not a guesser"),
        ("none", [1], {}, "needs a drawer"),
        (0, [1], {"renderer": "cairo"}, "cairosvg or resvg"),
        (0, [1], {"time_limit": 0}, "whole number"),
        (0, [1], {"drawings": "nowhere"}, "No such file"),
        (0, [1], {"drawings": "samples", "words": "zh"}, "English words"),
    ],
)
def test_a_bad_argument_stops_the_run_before_any_call(
    server, script, drawer, guessers, args, message
):
    try:
        said = run_game(drawer, guessers, **args).error.message
    except EyechartError as error:
        said = error.message
    assert (message in said, server.requests) == (True, [])


@pytest.mark.parametrize(("drawer", "guessers"), [("none", [1]), (1, [])])
def test_a_folder_stands_in_for_the_drawer(server, script, drawer, guessers):
    script.skills = [1, 1]
    Path("mine").mkdir()
    Path("mine/Hot_Dog.SVG").write_text(svg(0, 1), encoding="utf-8-sig")
    Path("mine/apple.svg").write_text(svg(0, 0, "<text>a</text>"))
    Path("mine/pear.svg").write_text(svg(0, 0))
    log = run_game(drawer, guessers, drawings="mine")
    assert script.turns(server) == {(1, 0, 1): 1}
    assert [metrics(log).get(n) for n in ("draw", "self_guess", "words", "fouls")] == [
        0.5,
        None,
        2,
        1,
    ]


def test_the_command_writes_a_log_a_drawer_and_amended_synonyms_rescore_it(server, script):
    script.skills = [0] * 3
    models = (
        "--model",
        f"{model(0)},{model(1)}",
        "--model-role",
        f"guessers={model(0)},{model(2)}",
    )
    command("inspect", "eval", ROOT / "tasks/draw_guess.py", "-T", "words=words.csv", *models)
    log = newest_log()
    assert (len(list(Path("logs").glob("*.eval"))), metrics(log)["draw"]) == (2, 0)
    assert "self-guessing" not in log.eval.task_display_name
    write_words(WORDS, synonyms={"007": "Smudge!"})
    server.requests.clear()
    code, output = command("inspect", "score", log.location, "--overwrite", "--action", "overwrite")
    assert (code, server.requests) == (0, []), output
    assert metrics(newest_log())["draw"] == 0.25
    picture = score(log, "apple").explanation.rpartition(",")[2].rstrip(")")
    assert opened(base64.b64decode(picture)).size == (512, 512)


HAT = "M15 35v30M15 50h16M31 35v30 M40 65l10-30 10 30M44 55h12 M67 35h20M77 35v30"


def test_lettering_fouls_a_word_written_in_strokes(server):
    pytest.importorskip("rapidocr", reason="the extra `lettering` is not installed")
    write_words(["cap", "fence"], synonyms={"cap": "hat"})
    path = f'<path d="{HAT}" fill="none" stroke="black" stroke-width="3"/>'
    server.reply = lambda r: "hat" if r.images else f'<svg viewBox="0 0 100 100">{path}</svg>'
    log = run_game(0, [], lettering=True)
    assert [score(log, word).metadata["foul"] for word in ("cap", "fence")] == ["lettering", None]
    assert score(run_game(0, []), "cap").value == {"self_guess": 1}


def test_a_heavy_drawing_is_small_in_the_score_and_whole_for_the_guesser(server):
    write_words(["apple"])
    rng = Random(0)
    dots = "".join(
        f'<circle cx="{rng.randrange(100)}" cy="{rng.randrange(100)}" r="4" '
        f'fill="#{rng.randrange(2**24):06x}"/>'
        for _ in range(100)
    )
    server.reply = lambda r: "apple" if r.images else f'<svg viewBox="0 0 100 100">{dots}</svg>'
    log = run_game(0, [])
    picture = score(log, "apple").explanation.rpartition(",")[2].rstrip(")")
    assert opened(base64.b64decode(picture)).size == (256, 256)
    assert opened(server.requests[-1].images[0].data).size == (512, 512)
