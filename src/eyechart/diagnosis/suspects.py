"""Questions whose key may be wrong, and those that need no picture."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from string import ascii_uppercase

import numpy as np

from eyechart.diagnosis.panels import Panel, chance_of
from eyechart.results.answers import Answer, QuestionId
from eyechart.rules.match import declines, match_answer
from eyechart.stats.votes import NO_VOTE, WRONG_KEYS, true_answers
from eyechart.store.outcomes import Outcome

FEWEST_MODELS, FEWEST_ABLE = 3, 2
_OPEN_ANSWERS = 4
"""An open question is taken as a choice among its key and the commonest other answers."""


@dataclass(frozen=True)
class Suspect:
    panel: Panel
    id: QuestionId
    key: str
    proposed: str
    probability: float
    """That the key is wrong."""
    for_proposed: list[str]
    for_key: list[str]
    """Both are names of models."""


def can_tell(panel: Panel) -> bool:
    return len(panel.sighted) >= FEWEST_MODELS and len(panel.able) >= FEWEST_ABLE


def suspects_in(panel: Panel) -> list[Suspect]:
    """Empty if it has too few models to tell."""
    if not can_tell(panel):
        return []
    # A model that is no better than chance overall may still know one category.
    runs, questions = panel.sighted, list(panel.questions.values())
    ballots = [_ballot(question, panel) for question in questions]
    keys = [answers.index(q.key) for q, (answers, _) in zip(questions, ballots, strict=True)]
    kinds = [f"{each.category} {bool(each.options)}" for each in questions]
    categories = np.unique(kinds, return_inverse=True)[1]
    sizes = np.array([len(answers) for answers, _ in ballots])
    chances = true_answers(np.array([v for _, v in ballots]), np.array(keys), sizes, categories)
    found = []
    for question, (answers, votes), key, own in zip(questions, ballots, keys, chances, strict=True):
        others = {vote for vote in votes if vote not in (key, NO_VOTE)}
        if (best := max(others, key=own.__getitem__, default=None)) is None:
            continue
        agreed, doubt = votes.count(best), 1 - float(own[key])
        # Where keys follow a pattern, the pattern can outweigh even a clear vote.
        is_outvoted = agreed >= 3 * max(votes.count(key), 1)
        if is_outvoted or (agreed >= 2 and doubt > 2 * WRONG_KEYS):
            voters = list(zip(runs, votes, strict=True))
            sides = ([run.name for run, vote in voters if vote == n] for n in (best, key))
            found.append(Suspect(panel, question.id, question.key, answers[best], doubt, *sides))
    return found


def _ballot(question: Answer, panel: Panel) -> tuple[list[str], list[int]]:
    """The possible answers, and the place among them of each model's."""
    said = [_said(question, run.questions.get(question.id, []), panel) for run in panel.sighted]
    if question.options and question.key in (letters := [*ascii_uppercase[: question.options]]):
        answers = letters
    else:
        size = 2 if chance_of(question) == 0.5 else _OPEN_ANSWERS
        said = _merged(said, question.key)
        others = Counter(each for each in said if each not in ("", question.key))
        answers = [question.key, *(each for each, _ in others.most_common(size - 1))]
        answers += [""] * (size - len(answers))
        Random(str(question.id)).shuffle(answers)  # Or the first place would give the key away.
    return answers, [answers.index(each) if each and each in answers else NO_VOTE for each in said]


def _said(question: Answer, epochs: list[Answer], panel: Panel) -> str:
    """A model's commonest answer. Empty if it gave none."""
    marked = (each for each in epochs if each.outcome in (Outcome.CORRECT, Outcome.WRONG))
    given = Counter(question.key if a.outcome is Outcome.CORRECT else a.given for a in marked)
    # "Maroon" may or may not be "red", and is still a vote.
    unread = (panel.unread.get((each.log, each.id, each.epoch)) for each in epochs)
    given.update(reply for reply in unread if reply and not declines(reply))
    return max(given, key=given.__getitem__, default="")


def _merged(said: list[str], key: str) -> list[str]:
    """Open answers that say the same, each in the shortest of their wordings."""
    bare = {each: _bare(each) for each in said if each not in ("", key)}
    wordings = sorted(set(filter(None, bare.values())), key=lambda each: (len(each), each))
    same = {own: next((w for w in wordings if _agrees(w, own)), own) for own in wordings}
    return [same.get(bare[each], "") if each in bare else each for each in said]


def _bare(answer: str) -> str:
    return re.split(r"(?i)answer(?: is|:)", answer.strip().rpartition("\n")[2])[-1].strip(" *.。")


@lru_cache(10_000)
def _agrees(short: str, long: str) -> bool:
    return short == long or bool((match := match_answer("", short, long)) and match.correct)


@dataclass(frozen=True)
class BlindRight:
    panel: Panel
    ids: list[QuestionId]
    """Those that every blind run got right."""
    asked: int
    by_chance: float
    """How many guessing would put in the list."""


def right_blind(panel: Panel) -> BlindRight | None:
    if not panel.blind:
        return None
    ids, asked, by_chance = [], 0, 0.0
    for id, question in panel.questions.items():
        answers = [run.questions.get(id, []) for run in panel.blind]
        outcomes = {each.outcome for own in answers for each in own}
        if all(answers) and Outcome.MISSING not in outcomes:
            asked += 1
            tries = sum((a.options or 1) if a.rotated else 1 for own in answers for a in own)
            by_chance += chance_of(question) ** tries
            ids += [id] * (outcomes == {Outcome.CORRECT})
    return BlindRight(panel, ids, asked, by_chance)
