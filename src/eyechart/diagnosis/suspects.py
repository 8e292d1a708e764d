"""Questions whose key may be wrong, by several models' votes, and those that need no picture."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from random import Random
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from eyechart.calls.replies import reply_text
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.columns import is_control
from eyechart.results.figures import accuracy_of
from eyechart.results.runs import Run
from eyechart.rules.open_answers import declines, match_answer
from eyechart.stats.votes import NO_VOTE, WRONG_KEYS, true_answers
from eyechart.store.outcomes import Outcome

_FEWEST_MODELS, _FEWEST_ABLE = 3, 2
_LONGEST_VOTE = 80
_OPEN_ANSWERS = 4
"""An open question is taken as a choice among its key and the commonest other answers."""


@dataclass
class Panel:
    """The runs on the same questions. A prompt or a judge doesn't matter to a key."""

    boards: list[Board] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.boards[0].title

    @property
    def benchmark(self) -> str:
        return self.boards[0].benchmark

    @cached_property
    def runs(self) -> list[Run]:
        return [run for board in self.boards for run in board.runs]

    @cached_property
    def questions(self) -> dict[QuestionId, Answer]:
        """One answer to each, for its key, its options and its category."""
        return {each.id: each for run in self.runs for each in run.answers if each.sha256}

    @cached_property
    def sighted(self) -> list[Run]:
        """One run for each model: its others would be the same opinion again."""
        return _one_each([run for run in self.runs if not is_control(run.options)])

    @cached_property
    def blind(self) -> list[Run]:
        return _one_each([run for run in self.runs if "blind" in run.options])

    @cached_property
    def able(self) -> list[Run]:
        """Those that are shown to do better than guessing."""

        def beats_chance(run: Run) -> bool:
            settled = [a for a in run.answers if not a.is_missing]
            return accuracy_of(settled).low > fmean(map(chance_of, settled)) + 1e-9

        return list(filter(beats_chance, self.sighted))

    @cached_property
    def unread(self) -> dict[tuple[str, QuestionId, int], str]:
        """By log, id and epoch: whole replies to open questions that the rule couldn't tell."""
        answers = (each for run in self.sighted for each in run.answers)
        found = samples_of([a for a in answers if is_unread(a) and not a.cut_off])
        return {(a.log, a.id, a.epoch): reply_text(sample.output) for a, sample in found}

    @property
    def cannot_tell(self) -> str:
        """Why its models' choices say nothing of its keys. Empty if they do."""
        start = f"Can't tell which keys of {self.title} are wrong."
        if any(run.figures.has_partial_marks for run in self.runs):
            return f"{start} It has partial marks, which are no votes for a key or against it."
        if len(self.sighted) >= _FEWEST_MODELS and len(self.able) >= _FEWEST_ABLE:
            return ""
        return (
            f"{start} That takes {_FEWEST_MODELS} models, of which {_FEWEST_ABLE} do better than "
            f"guessing. These logs have {len(self.sighted)}, and {len(self.able)} of them do."
        )


def panels_of(boards: Sequence[Board]) -> list[Panel]:
    found: dict[object, Panel] = defaultdict(Panel)
    for board in (board for board in boards if board.runs):
        found[board.benchmark, board.runs[0].sources[-1].record.data.sha256].boards.append(board)
    return list(found.values())


def is_unread(answer: Answer) -> bool:
    return answer.outcome is Outcome.NO_ANSWER and answer.has_unread_text and not answer.options


def chance_of(answer: Answer) -> float:
    return 1 / answer.options if answer.options else 0.5 * (answer.key.lower() in ("yes", "no"))


def _one_each(runs: Sequence[Run]) -> list[Run]:
    best_last = sorted(runs, key=lambda run: (run.counts["correct"], run.name))
    return list({run.label or run.model: run for run in best_last}.values())[::-1]


class Suspect(NamedTuple):
    panel: Panel
    id: QuestionId
    key: str
    proposed: str
    probability: float
    """That the key is wrong."""
    for_proposed: list[str]
    for_key: list[str]
    """Both are names of models."""


def suspects_in(panel: Panel) -> list[Suspect]:
    if panel.cannot_tell:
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
    given = [question.key if each.score else each.read[-_LONGEST_VOTE:] for each in marked]
    if not question.options:  # "Maroon" may or may not be "red", and is still a vote.
        unread = (panel.unread.get((each.log, each.id, each.epoch)) for each in epochs)
        given += [reply for reply in unread if reply and not declines(reply)]
    return max(given, key=given.count, default="")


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


class BlindRight(NamedTuple):
    ids: list[QuestionId]
    """Those that every blind run got right."""
    asked: int
    by_chance: float
    """How many guessing would put in the list."""


def right_blind(panel: Panel) -> BlindRight:
    ids, asked, by_chance = [], 0, 0.0
    for id, question in panel.questions.items():
        answers = [run.questions.get(id, []) for run in panel.blind]
        outcomes = {each.outcome for own in answers for each in own}
        if all(answers) and Outcome.MISSING not in outcomes:
            asked += 1
            tries = sum((a.options or 1) if a.rotated else 1 for own in answers for a in own)
            by_chance += chance_of(question) ** tries
            ids += [id] * (outcomes == {Outcome.CORRECT})
    return BlindRight(ids, asked, by_chance)
