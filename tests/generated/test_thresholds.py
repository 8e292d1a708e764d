import math
from itertools import accumulate, product
from random import Random
from statistics import fmean, median

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import chart_questions
from eyechart.generated.thresholds import (
    ALPHA,
    Level,
    LevelAnswer,
    Status,
    guessing_p,
    threshold,
    thresholds,
)
from eyechart.results.compare_runs import threshold_gap
from eyechart.store.marks import Outcome
from tests.generated.observers import Observer, any_observer, covers, guessing, measured


def result(name, *hits, count=12):
    family = CHART_FAMILIES[name]
    levels = zip(family.amounts, hits, strict=False)
    return threshold(family, [Level(a, 1 / family.options(a), count, hit) for a, hit in levels])


def test_known_thresholds_come_back_inside_their_intervals():
    rng, inside, errors = Random(0), [], []
    for family in [*CHART_FAMILIES.values()] * 50:
        observer = any_observer(rng, family)
        if (found := measured(rng, family, observer.share_right)).value:
            inside.append(covers(found, observer.midpoint))
            errors.append(math.log(found.value / observer.midpoint))
    assert len(inside) > 450
    assert 0.92 < fmean(inside) < 0.98
    assert abs(median(errors)) < 0.05
    assert median(map(abs, errors)) < 0.3


def test_lapses_lower_the_ceiling_and_not_the_threshold():
    observer = Observer(11, 0.15, lapse=0.2)
    found = measured(Random(1), CHART_FAMILIES["letters"], observer.share_right, 600)
    assert (found.value, found.fit.lapse) == pytest.approx((11, 0.2), rel=0.2)
    assert covers(found, 11)
    assert found.share_right(found.value) == pytest.approx((1 - found.fit.lapse) / 2, abs=0.002)


def test_a_random_replier_gets_a_threshold_in_any_family_in_under_a_twentieth_of_seeds():
    def passes(rng, family):
        chances = [(a, guessing(family, a)) for a in family.amounts]
        levels = [Level(a, c, 12, sum(rng.random() < c for _ in range(12))) for a, c in chances]
        return guessing_p(levels) <= ALPHA

    rng = Random(0)
    assert (
        sum(any(passes(rng, family) for family in CHART_FAMILIES.values()) for _ in range(600))
        <= 30
    )
    assert not any(measured(rng, family, guessing).value for family in CHART_FAMILIES.values())


def test_no_constant_reply_gets_a_threshold():
    questions = chart_questions(5).questions.values()
    for reply in {q.answer for q in questions if q.details["level"] < 3}:
        found = thresholds(
            LevelAnswer(
                q.id,
                q.category,
                q.details["amount"],
                q.details["options"],
                Outcome.CORRECT if q.answer == reply else Outcome.WRONG,
            )
            for q in questions
            if reply in CHART_FAMILIES[q.category].answers(CHART_FAMILIES[q.category].amounts[0])
        )
        assert not any(each.value for each in found.values())
        assert all(each.status is Status.AT_CHANCE for n, each in found.items() if n != "letters")


@pytest.mark.parametrize(
    ("name", "hits", "text"),
    [
        ("letters", (12, 12, 12, 6, 0, 0, 0), "reads 11 px letters (10 to 13)"),
        ("count", (12, 12, 9, 4, 4, 4, 4, 4), "counts up to 8 (5 to 11)"),
        ("letters", (12, 12, 12, 12, 12, 12, 5), "reads 4.1 px letters (under 4 to 4.6)"),
        ("shape", (12,) * 7, "never gives out, up to the hardest level asked"),
        ("shape", (12, 11, 12, 12, 11, 12, 11), "never gives out, up to the hardest level asked"),
        ("bars", (6, 7, 5, 6, 8, 6, 4), "at chance throughout"),
        ("bars", (0,) * 7, "at chance throughout"),
        (
            "letters",
            (3, 1, 0, 0, 0, 0, 0),
            "above chance, but unreliable even at the easiest level asked",
        ),
        ("letters", (3,) * 7, "above chance, but unreliable even at the easiest level asked"),
        ("letters", (8,) * 7, "never gives out, up to the hardest level asked; at best 70% right"),
        ("relation", (0, 0, 12, 12, 12, 6, 6), "better at harder levels, so no curve fits"),
        ("relation", (6, 6, 6, 12, 12, 12, 12), "better at harder levels, so no curve fits"),
        ("search", (7, 6, 4, 3, 3, 3, 3), "too few answers to tell"),
        ("letters", (12,), "too few answers to tell"),
        ("letters", (), "too few answers to tell"),
    ],
)
def test_a_result_is_said_in_its_own_unit_or_has_no_number(name, hits, text):
    found = result(name, *hits)
    assert str(found) == text
    assert (found.value is None) == ("(" not in text)


def test_a_run_too_short_to_rule_out_guessing_is_not_called_at_chance():
    assert result("relation", *[1] * 7, count=1).status is Status.TOO_FEW


def test_a_clean_step_leaves_the_threshold_anywhere_between_its_two_levels():
    found = result("search", 48, 48, 48, 48, 12, 12, 12, count=48)
    assert 30 < found.low < 38
    assert 51 < found.high < 64


def test_epochs_add_no_certainty_and_what_is_missing_is_no_failure():
    amounts = CHART_FAMILIES["letters"].amounts
    once = [
        LevelAnswer((a, n), "letters", a, 720, Outcome.CORRECT if a + n > 12 else Outcome.WRONG)
        for a, n in product(amounts, range(6))
    ]
    lost = [LevelAnswer(n, "letters", amounts[0], 720, Outcome.MISSING) for n in range(30)]
    plain, repeated = thresholds(once)["letters"], thresholds(once * 5 + lost)["letters"]
    assert (repeated.levels, str(repeated), repeated.missing) == (plain.levels, str(plain), 30)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1, 4), st.sampled_from([0.5, 0.25])), min_size=1, max_size=3),
    st.data(),
)
def test_the_guessing_test_is_exact(sizes, data):
    every = list(product(*(range(count + 1) for count, _ in sizes)))
    mass = {
        hits: math.prod(binom.pmf(hit, *size) for hit, size in zip(hits, sizes, strict=True))
        for hits in every
    }

    def best_tail(hits):
        return min(
            sum(p for other, p in mass.items() if sum(other[:n]) >= total)
            for n, total in enumerate(accumulate(hits), 1)
        )

    seen = data.draw(st.sampled_from(every))
    bound = best_tail(seen) * (1 + 1e-9)
    exact = sum(p for hits, p in mass.items() if best_tail(hits) <= bound)
    levels = [Level(n, chance, count, seen[n]) for n, (count, chance) in enumerate(sizes)]
    assert guessing_p(levels) == pytest.approx(exact)


def test_on_one_level_the_guessing_test_is_the_binomial():
    expected = binomtest(520, 2000, 0.25, alternative="greater").pvalue
    assert guessing_p([Level(1, 0.25, 2000, 520)]) == pytest.approx(expected)


def test_the_ratio_of_two_thresholds_covers_the_true_one():
    rng, inside = Random(2), []
    for name, a, b in [("count", 20, 7), ("shape", 10, 20)] * 50:
        pair = (measured(rng, CHART_FAMILIES[name], Observer(m).share_right, 24) for m in (a, b))
        gap = threshold_gap(*pair)
        inside.append(gap.low <= a / b <= gap.high)
        assert gap.leads == "a"
    assert fmean(inside) > 0.9


def test_a_model_that_abstains_has_the_threshold_of_one_that_guesses():
    def found(*when_blind):
        return thresholds(
            LevelAnswer(
                (a, n), "relation", a, 2, Outcome.CORRECT if a > 10 + n else when_blind[n % 2]
            )
            for a, n in product(CHART_FAMILIES["relation"].amounts, range(12))
        )["relation"]

    guesses, abstains = found(Outcome.CORRECT, Outcome.WRONG), found(*[Outcome.NO_ANSWER] * 2)
    assert (abstains.value, abstains.no_answer) == (guesses.value, 42)
    assert covers(abstains, 16)


def test_a_plateau_near_chance_gets_no_number_however_long_the_run():
    assert result("relation", *[156] * 7, count=240).status is Status.FAILS_EASIEST


def test_a_model_is_not_ahead_of_itself_for_having_been_asked_more_levels():
    full = result("letters", 12, 12, 12, 12, 12, 12, 0)
    assert threshold_gap(result("letters", 12, 12, 12), full).p == 1


def test_two_models_beyond_the_same_end_are_level():
    assert threshold_gap(result("shape", *[12] * 7), result("shape", *[10] * 7)).p == 1
    gap = threshold_gap(result("shape", *[3] * 7), result("shape", *[12] * 7))
    assert (gap.leads, gap.ratio, gap.p < 0.01) == ("b", None, True)
