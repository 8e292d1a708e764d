"""The ways in which a benchmark can be marked. Each has a rule and a judge, for `-T judge`."""

from functools import partial

from inspect_ai.scorer import Scorer

from eyechart.datasets.benchmark import Judge, Marking
from eyechart.scorers.acuity_match import acuity_match
from eyechart.scorers.fingerprint import fingerprint
from eyechart.scorers.letter_match import letter_match, letter_or_judge
from eyechart.scorers.own_scorer import own_rule
from eyechart.scorers.perception_judge import perception_judge
from eyechart.scorers.question_match import question_judge, question_match, rule_or_judge
from eyechart.scorers.rule_match import rule_match


def by_letter() -> Marking:
    """Read the letter of the option chosen. With `-T judge=model`, unread replies go to a judge."""
    judged = letter_or_judge
    return Marking("match", letter_match, judged, judged, reads_letters=True, needs_choices=True)


def by_judge() -> Marking:
    """A judge model compares the reply with the answer. With `-T judge=match`, a rule does."""
    return Marking("model", rule_match, perception_judge, rule_or_judge)


def by_rule(scorer: Scorer | None = None) -> Marking:
    """Compare the reply's final answer by our rule, or by any Inspect scorer that gives marks."""
    if scorer is None:
        return Marking("match", rule_match, perception_judge, rule_or_judge)
    rule = fingerprint(scorer)
    return Marking("match", partial(own_rule, scorer), perception_judge, rule=rule, own=scorer)


def by_kind(default: Judge = "match") -> Marking:
    """For a mix: by letter where a question has choices, and else by rule or by a judge."""
    return Marking(default, question_match, question_judge, rule_or_judge, reads_letters=True)


def by_chart() -> Marking:
    """The eye chart's exact answers, which need no judge."""
    return Marking("match", acuity_match)
