from dataclasses import replace
from random import Random

import numpy as np
import pytest
from inspect_ai.model import ModelUsage

from eyechart.game.records import Call, Drawing
from eyechart.game.results import figures
from eyechart.game.results.anchors import HIDDEN
from eyechart.game.results.figures import by_zone, corrected, fit, matrix, shared_anchors
from eyechart.game.results.standings import Effort, HitCount, Median, scores, standings
from eyechart.stats.intervals import wilson
from eyechart.store.prices import Price
from eyechart.store.record import Word
from tests.results.test_standings import PICTURE, game


def lucky(*turn):
    return Random(str(turn)).random() < {"a": 0.85, "b": 0.6}.get(turn[0], 0.4)


def a_fouls(drawer, word):
    return Drawing(foul="text") if drawer == "a" and word % 4 == 0 else PICTURE


def zoned(rounds, zone):
    return [replace(r, word=Word(r.word.word, zone(int(r.word.word)), ())) for r in rounds]


def test_scores_and_intervals_are_those_of_the_standings():
    rounds = game("abcr", 20, lucky, references="r", drawing=a_fouls)
    table = scores(rounds)
    for row in standings(rounds):
        own = table[row.player.name]
        assert [own[k].share for k in ("draw", "guess", "own")] == [row.draw, row.guess, row.own]
        total = own["total"]
        assert (total.value, total.low, total.high) == pytest.approx((row.total, *row.interval))


def test_guesses_on_one_word_are_not_taken_as_independent():
    draw = scores(game("abcdefgh", 20, lambda guesser, drawer, word: word < 10))["a"]["draw"]
    assert (draw.share, draw.words) == (HitCount(70, 140), 20)
    assert (draw.low, draw.high) == pytest.approx((0.3, 0.7), abs=0.051)


def test_a_perfect_score_on_five_words_is_not_certain():
    draw = scores(game("abc", 5, lambda *_: True))["a"]["draw"]
    assert (draw.value, draw.low, draw.high) == (1, wilson(5, 5).low, 1)


def test_zones_come_in_the_usual_order_and_split_the_words():
    rounds = game("ab", 6, lambda guesser, drawer, word: word == 1)
    zones = by_zone(zoned(rounds, lambda word: ["anchor", "mine", "action"][word % 3]))
    shares = [(zone, players["a"]["draw"].share) for zone, players in zones.items()]
    assert shares == [
        ("action", HitCount(0, 2)),
        ("mine", HitCount(1, 2)),
        ("anchor", HitCount(0, 2)),
    ]


def test_a_word_that_no_run_reached_is_not_scored_as_an_anchor():
    rounds = game("ab", 3, lambda *_: True, drawing=lambda _, word: PICTURE if word else None)
    zones = by_zone(zoned(rounds, lambda word: "anchor"), zones_known=False)
    assert {zone: players["a"]["draw"].value for zone, players in zones.items()} == {
        "anchor": 1,
        "unreached": 0,
    }


def test_the_matrix_is_by_drawer_then_guesser_and_leaves_out_fouls():
    cells = matrix(game("ab", 8, lambda guesser, *_: guesser == "b", drawing=a_fouls))
    assert (cells["a", "b"].share, cells["b", "a"].share) == (HitCount(6, 6), HitCount(0, 8))


def test_seasons_are_compared_only_on_the_anchors_of_both():
    rounds = game("ab", 6, lambda guesser, drawer, word: word == 2)
    first = zoned(rounds, lambda word: "anchor" if word < 4 else "regular")
    second = zoned(rounds, lambda word: "anchor" if word > 1 else "regular")
    second = [
        replace(r, word=Word("3", "anchor", ("x",))) if r.word.word == "3" else r for r in second
    ]
    shared = shared_anchors(first, second)
    assert (shared.count, shared.amended) == (2, 1)
    assert [season["a"]["draw"].share for season in shared.scores] == [HitCount(1, 2)] * 2
    assert shared_anchors(first, rounds) is None


def test_corrected_scores_match_a_logistic_regression_by_statsmodels():
    import pandas as pd
    from statsmodels.formula.api import logit

    rounds = game("abcdr", 60, lucky, references="r", drawing=a_fouls)
    guesses = [
        (r.drawer.name, name, int(name in r.hits))
        for r in rounds
        for name in r.counted
        if r.is_valid and r.drawer.ranked
    ]
    frame = pd.DataFrame(guesses, columns=["drawer", "guesser", "hit"])
    model = logit("hit ~ drawer + guesser", frame).fit(disp=False)
    pairs = pd.DataFrame([(d, g) for d in "abcd" for g in "abcd"], columns=["drawer", "guesser"])
    chance, valid = model.predict(pairs).to_numpy().reshape(4, 4), np.array([45, 60, 60, 60])
    rows = sorted(corrected(rounds), key=lambda row: row.name)
    assert [r.draw.value for r in rows] == pytest.approx(chance.mean(1) * valid / 60, abs=1e-3)
    assert [r.guess.value for r in rows] == pytest.approx(valid @ chance / valid.sum(), abs=1e-3)
    assert all(r.total.low < r.total.value < r.total.high for r in rows)


def test_the_fit_finds_the_chances_of_pairs_that_never_met():
    truth = 1 / (1 + np.exp(-np.add.outer([2.0, 0, -1], [-2.0, 0.5, 1])))
    chances = 1e6 * (1 - np.eye(3))[None]
    assert fit(chances * truth, chances)[0] == pytest.approx(truth, abs=1e-4)


def test_the_best_guesser_is_not_penalised_for_drawing_for_the_rest():
    rounds = game("abc", 100, lambda guesser, drawer, word: word < (90 if guesser == "a" else 30))
    assert [row["draw"].value for row in scores(rounds).values()] == [0.3, 0.6, 0.6]
    rows = corrected(rounds)
    assert [row.draw.value for row in rows] == pytest.approx([0.5] * 3, abs=0.005)
    assert [(row.name, row.rank) for row in rows] == [("a", 1), ("b", 2), ("c", 2)]


def test_the_correction_survives_players_who_hit_all_or_nothing():
    rounds = game("abcd", 30, lambda g, d, w: {"a": True, "d": False}.get(g, lucky(g, d, w)))
    rows = corrected(rounds)
    assert (rows[0].name, rows[-1].name) == ("a", "d")
    assert (rows[0].guess.value, rows[-1].guess.value) == pytest.approx((1, 0), abs=0.01)
    assert np.isfinite([(row.total.low, row.total.high) for row in rows]).all()


def test_a_drawer_of_too_few_words_for_a_rank_is_still_a_guesser_in_the_correction():
    rounds = game("abcd", 9, lucky)
    partial = rounds[-1].drawer.model_copy(update={"unranked": True})
    rounds = [*rounds[:27], replace(rounds[27], drawer=partial)]
    assert corrected(rounds) == corrected(rounds[:27]) != []


def test_nothing_is_corrected_between_two_players_or_with_no_valid_drawing():
    assert corrected(game("ab", 9, lucky)) == []
    assert corrected(game("abc", 9, lucky, drawing=lambda *_: Drawing(foul="text"))) == []


def test_cost_is_unknown_without_a_price_and_a_timeout_is_unbilled():
    def drawing(drawer, word):
        if word == 0:
            return Drawing(foul="timeout", call=Call(seconds=600))
        thinking = 100 * word if drawer == "a" else None
        usage = ModelUsage(output_tokens=10**6 * word, reasoning_tokens=thinking)
        return PICTURE.model_copy(update={"call": Call(seconds=word, usage=usage)})

    rounds = game("ab", 3, lucky, drawing=drawing)
    rounds[0].drawer.price = Price(input=1, output=2)
    a, b = (Effort(player, rounds) for player in rounds[0].panel)
    assert (a.cost, a.cost_per_drawing, b.cost, b.cost_per_drawing) == (6, 3, None, None)
    assert (a.drawing.timeouts, a.drawing.count, a.guessing.count, a.unbilled) == (1, 3, 4, 5)
    assert (a.drawing.seconds, a.drawing.thinking) == (Median(2, 3), Median(150, 2))
    assert b.drawing.thinking is None


def sized(sizes):
    return lambda drawer, word: PICTURE.model_copy(update={"elements": sizes[word]})


def test_quartiles_split_ranked_players_drawings_by_size():
    rounds = game("abr", 8, lambda g, d, word: word > 4, "r", sized(range(10, 18)))
    rows = [(q.fewest, q.most, q.drawings, q.rate.value) for q in figures.quartiles(rounds)]
    assert rows == [(10, 11, 4, 0), (12, 13, 4, 0), (14, 15, 4, 0.5), (16, 17, 4, 1)]


def test_drawings_of_one_size_stay_in_one_quartile():
    rounds = game("ab", 5, lucky, drawing=sized([3, 3, 3, 3, 9]))
    assert [(q.most, q.drawings) for q in figures.quartiles(rounds)] == [(3, 8), (9, 2)]


def test_galleries_go_by_counted_guessers_and_wait_for_missing_ones():
    said = [(1, 1, 1, 1), (1, 0, 0, 0), (0, 0, None, 0), (0, 1, 1, 0), (1, 1, 0, 0)]
    rounds = game("abcd", 5, lambda g, d, w: said[w]["abcd".index(g)], "", sized([9, 1, 1, 5, 1]))
    judged = figures.judged(rounds[:5])
    picks = (figures.everybody_got, figures.nobody_got, figures.simplest)
    found = [[drawing.round.word.word for drawing in pick(judged)] for pick in picks]
    assert found == [["0"], ["1"], ["3", "0"]]


def test_wrong_guesses_are_grouped_as_they_would_match():
    rounds = game("abc", 1, lambda *_: False)
    texts = iter(["Pear", "a pear!", "0", "Pear", HIDDEN, "", "plum", "0", "0"])
    for guess in (guess for round in rounds for guess in round.received.values()):
        guess.text = next(texts)
    assert figures.wrong_guesses(rounds) == [
        figures.WrongGuess("Pear", count=3, guessers=2, drawers=2),
        figures.WrongGuess("plum", count=1, guessers=1, drawers=1),
    ]
