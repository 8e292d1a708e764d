from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.game.records import Call, Drawing, Guess, ScoredRound
from eyechart.game.results.standings import HitCount, standings
from eyechart.store.record import Player, Word

PICTURE = Drawing(picture="data:image/png;base64,")


def game(names, words, hits, references="", drawing=lambda drawer, word: PICTURE):
    """`hits(guesser, drawer, word)` is None for a guess that is missing."""
    panel = [Player(name=name, model=name, reference=name in references) for name in names]

    def guesses(drawer, word):
        said = {name: hits(name, drawer, word) for name in names}
        fields = {"drawing": "", "status": "answered", "call": Call(seconds=1)}
        return {
            name: Guess(guesser=name, text=str(word) if hit else "no", **fields)
            for name, hit in said.items()
            if hit is not None
        }

    return [
        ScoredRound(p, Word(str(w), "regular", ()), panel, drawing(p.name, w), guesses(p.name, w))
        for p in panel
        for w in range(words)
    ]


def by_name(rounds):
    return {row.player.name: row for row in standings(rounds)}


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_with_no_fouls_mean_draw_equals_mean_guess(seed, words):
    rng = Random(seed)
    rows = standings(game("abcr", words, lambda *_: rng.random() < 0.5, references="r"))[:3]
    assert fmean(r.draw.value for r in rows) == pytest.approx(fmean(r.guess.value for r in rows))


def test_a_foul_costs_the_drawer_and_not_the_guessers():
    def drawing(drawer, word):
        return Drawing(foul="text") if (drawer, word) == ("a", 0) else PICTURE

    rows = by_name(game("abc", 2, lambda *_: True, drawing=drawing))
    assert (rows["a"].draw, rows["a"].guess, rows["a"].own) == (
        HitCount(2, 4),
        HitCount(4, 4),
        HitCount(1, 2),
    )
    assert (rows["b"].guess, rows["a"].total, rows["a"].fouls) == (
        HitCount(3, 3),
        0.75,
        {"text": 1},
    )


def test_what_is_missing_stays_in_the_denominator():
    def drawing(drawer, word):
        return None if (drawer, word) == ("a", 0) else PICTURE

    rows = by_name(game("ab", 2, lambda g, d, w: None if g == "b" else True, drawing=drawing))
    assert (rows["a"].draw, rows["a"].missing) == (HitCount(0, 2), 1)
    assert (rows["b"].guess, rows["b"].missing) == (HitCount(0, 1), 3)


def test_references_and_self_guesses_count_in_nobody_elses_score():
    rows = by_name(game("abr", 3, lambda g, d, w: "r" in (g, d) or g == d, references="r"))
    assert [(row.total, row.own.value, row.tier) for row in rows.values()] == [
        (0, 1, 1),
        (0, 1, 1),
        (1, 1, None),
    ]


def test_a_lone_player_has_no_score_rather_than_zero():
    [row] = standings(game("a", 2, lambda *_: True))
    assert (row.draw.value, row.total, row.tier, row.own.value) == (None, None, None, 1)


def test_a_clean_sweep_of_few_words_is_not_certain():
    assert standings(game("ab", 5, lambda *_: True))[0].interval == pytest.approx(
        (0.566, 1), abs=1e-3
    )


def test_a_tier_ends_where_the_paired_difference_excludes_zero():
    # c trails by a few words of many that vary far more: only pairing can see that.
    def hits(guesser, drawer, word):
        return word % 2 == 0 and ("c" not in (guesser, drawer) or word > 20)

    rows = by_name(game("abcd", 80, hits))
    assert {name: row.tier for name, row in rows.items()} == {"a": 1, "b": 1, "d": 1, "c": 2}
    assert rows["c"].interval[1] > rows["a"].interval[0]


def test_the_order_of_words_and_players_changes_nothing():
    rounds = game("abc", 9, lambda *turn: Random(str(turn)).random() < 0.5)
    one, other = (
        [vars(row) | {"effort": row.effort.cost} for row in standings(each)]
        for each in (rounds, rounds[::-1])
    )
    assert one == other


def test_intervals_cover_the_truth_about_95_times_in_100():
    covered = []
    for seed in range(100):
        rng = Random(seed)
        ease = [rng.random() for _ in range(60)]  # Words differ, so guesses on one go together.
        rounds = game("abc", 60, lambda g, d, w, rng=rng, ease=ease: rng.random() < ease[w])
        low, high = by_name(rounds)["a"].interval
        covered.append(low <= 0.5 <= high)
    assert 0.89 <= fmean(covered) <= 0.99
