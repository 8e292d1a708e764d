"""Keys that models' votes put in doubt, a person's decisions on them, and the corrected scores."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from statistics import fmean
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.diagnosis.audit import ITEM, NOTE, VERDICT, filled_rows, verdict_in
from eyechart.errors import EyechartError
from eyechart.files.rows import BadRow, Row, plain
from eyechart.files.tables import LONGEST_CELL, refuse_to_overwrite, text_cell, write_csv
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.columns import is_control
from eyechart.results.figures import accuracy_of
from eyechart.results.runs import Run
from eyechart.rules.open_answers import declines, match_answer
from eyechart.rules.rules import RULES
from eyechart.stats.agreement import NO_VOTE, WRONG_KEYS, true_answers
from eyechart.stats.paired import ranks
from eyechart.store.marks import Outcome, outcome_for

_FEWEST_MODELS, _FEWEST_ABLE = 3, 2
_LONGEST_VOTE = 80
_ANSWER_IS = re.compile(r"(?i)answer(?: is|:)")
_OPEN_ANSWERS = 4
"""An open question is taken as a choice among its key and the commonest other answers."""
_PROPOSED, _ANSWER, _DROP = "proposed", "answer", "drop"
_MARKED = (Outcome.CORRECT, Outcome.WRONG)
_OURS = (ITEM, "benchmark", "id", "question", "key", _PROPOSED, "for proposed", "for key")
_match = lru_cache(10_000)(match_answer)  # Many questions get the same few answers.


class Panel:
    """The runs on the same questions. A prompt or a judge doesn't matter to a key."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self.boards, self.title, self.benchmark = boards, boards[0].title, boards[0].benchmark
        runs = [run for board in boards for run in board.runs]
        self.questions = {each.id: each for run in runs for each in run.answers if each.sha256}
        """One answer to each, for its key, its options and its category."""
        self.sighted = _one_each([run for run in runs if not is_control(run.options)])
        self.blind = _one_each([run for run in runs if "blind" in run.options])
        self.able = list(filter(_beats_chance, self.sighted))
        self.cannot_tell = ""
        """Why its models' choices say nothing of its keys. Empty if they do."""
        start = f"Can't tell which keys of {self.title} are wrong."
        if any(run.figures.has_partial_marks for run in runs):
            cause = "It has partial marks, which are no votes for a key or against it."
            self.cannot_tell = f"{start} {cause}"
        elif len(self.sighted) < _FEWEST_MODELS or len(self.able) < _FEWEST_ABLE:
            needs = f"{_FEWEST_MODELS} models, of which {_FEWEST_ABLE} do better than guessing"
            has = f"{len(self.sighted)}, and {len(self.able)} of them do"
            self.cannot_tell = f"{start} That takes {needs}. These logs have {has}."

    @cached_property
    def unread(self) -> dict[tuple[str, QuestionId, int], str]:
        """By log, id and epoch: whole replies to open questions that the rule couldn't tell."""
        answers = (each for run in self.sighted for each in run.answers)
        found = samples_of([a for a in answers if _is_unread(a) and not a.cut_off])
        return {(a.log, a.id, a.epoch): reply_text(sample.output) for a, sample in found}


def panels_of(boards: Sequence[Board]) -> list[Panel]:
    found = defaultdict(list)
    for board in (board for board in boards if board.runs):
        found[board.benchmark, board.runs[0].sources[-1].record.data.sha256].append(board)
    return list(map(Panel, found.values()))


def _is_unread(answer: Answer) -> bool:
    return answer.outcome is Outcome.NO_ANSWER and answer.has_unread_text and not answer.options


def _chance_of(answer: Answer) -> float:
    return 1 / answer.options if answer.options else 0.5 * (answer.key.lower() in ("yes", "no"))


def _beats_chance(run: Run) -> bool:
    settled = [a for a in run.answers if not a.is_missing]
    return bool(settled) and accuracy_of(settled).low > fmean(map(_chance_of, settled)) + 1e-9


def _one_each(runs: Sequence[Run]) -> list[Run]:
    """One run for each model: its others would be the same opinion again."""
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
    if question.key not in (answers := list(ascii_uppercase[: question.options or 0])):
        size = 2 if _chance_of(question) == 0.5 else _OPEN_ANSWERS
        said = _merged(said, question.key)
        others = Counter(each for each in said if each not in ("", question.key))
        answers = [question.key, *(each for each, _ in others.most_common(size - 1))]
        answers += [""] * (size - len(answers))
        Random(str(question.id)).shuffle(answers)  # Or the first place would give the key away.
    return answers, [answers.index(each) if each and each in answers else NO_VOTE for each in said]


def _said(question: Answer, epochs: list[Answer], panel: Panel) -> str:
    """A model's commonest answer. Empty if it gave none."""
    marked = (each for each in epochs if each.outcome in _MARKED)
    given = [question.key if each.score else each.read[-_LONGEST_VOTE:] for each in marked]
    if not question.options:  # "Maroon" may or may not be "red", and is still a vote.
        unread = (panel.unread.get((each.log, each.id, each.epoch)) for each in epochs)
        given += [reply for reply in unread if reply and not declines(reply)]
    return max(given, key=given.count, default="")


def _merged(said: list[str], key: str) -> list[str]:
    """Open answers that say the same, each in the shortest of their wordings."""
    last_lines = {each: each.strip().rpartition("\n")[2] for each in said if each not in ("", key)}
    bare = {each: _ANSWER_IS.split(line)[-1].strip(" *.。") for each, line in last_lines.items()}
    wordings = sorted(set(filter(None, bare.values())), key=lambda each: (len(each), each))
    same = {}
    for n, own in enumerate(wordings):
        agreeing = (w for w in wordings[:n] if (m := _match("", w, own)) and m.correct)
        same[own] = next(agreeing, own)
    return [same.get(bare[each], "") if each in bare else each for each in said]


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
            by_chance += _chance_of(question) ** tries
            ids += [id] * (outcomes == {Outcome.CORRECT})
    return BlindRight(ids, asked, by_chance)


def _item(question: Answer) -> str:
    """It starts with letters, so that no spreadsheet takes it for a number."""
    return f"key-{sha256_of([str(question.id), question.sha256])[:16]}"


def write_sheet(file: Path, suspects: Sequence[Suspect]) -> None:
    refuse_to_overwrite(file, _OURS, ITEM, VERDICT)
    asked = [each.panel.questions[each.id] for each in suspects]
    texts = {_item(a): sample.metadata.get("question", "") for a, sample in samples_of(asked)}
    rows = [[*_OURS, VERDICT, _ANSWER, NOTE]]
    for each, item in zip(suspects, map(_item, asked), strict=True):
        question = PLACEHOLDER.sub("", texts[item]).strip()[:LONGEST_CELL]
        cells = [each.panel.title, str(each.id), question, each.key, each.proposed]
        cells += [", ".join(each.for_proposed), ", ".join(each.for_key)]
        rows.append([item, *map(text_cell, cells), "", "", ""])
    write_csv(file, rows)


class Decisions:
    def __init__(self, file: Path, panels: Sequence[Panel]) -> None:
        known = {_item(each): each for panel in panels for each in panel.questions.values()}
        self.keys: dict[tuple[QuestionId, str], str | None] = {}
        """By a question's id and hash: its right answer, or None to leave it out."""
        self.kept = self.undecided = 0
        for row in filled_rows(file):
            with row.naming_errors():
                if not (question := known.get(plain(row[ITEM]))):
                    raise BadRow(f"these logs have no question with the {ITEM} {row[ITEM][:60]!r}")
                if not (row[VERDICT] or _typed(row, _ANSWER)):
                    self.undecided += 1
                elif (key := _decided(row, question)) == question.key:
                    self.kept += 1
                else:
                    self.keys[question.id, question.sha256] = key


def _typed(row: Row, column: str) -> str:
    """A cell's text, with or without the mark that `text_cell` puts before it."""
    return row.optional_text(column).removeprefix("'").strip()


def _decided(row: Row, question: Answer) -> str | None:
    verdict, answer = row[VERDICT], _typed(row, _ANSWER)
    if plain(verdict) == _DROP:
        return None
    expected = f"1 if the key is right, 0 if it is wrong, {_DROP}, or a blank"
    stands = verdict_in(verdict, expected) if verdict else None
    key = answer or (question.key if stands else _typed(row, _PROPOSED))
    if question.options and len(question.key) == 1:
        letters = list(ascii_uppercase[: question.options])
        if (key := plain(key).strip("(). ").upper()) not in letters:
            raise BadRow(f"the {_ANSWER} {answer[:60]!r} is not one of {', '.join(letters)}")
    if not key:
        raise BadRow(f"the key is marked as wrong, and there is no {_ANSWER}")
    is_same = key.casefold() == question.key.casefold()
    if stands is not None and stands != is_same:
        said = f"the key {question.key[:60]!r} is marked as {'right' if stands else 'wrong'}"
        raise BadRow(f"{said}, and the {_ANSWER} is {key[:60]!r}")
    return question.key if is_same else key


def corrected(
    board: Board, decisions: Decisions
) -> tuple[list[tuple[Run, Run]], dict[QuestionId, str | None], int]:
    """Each run as it is and would be, the keys decided, and how many replies a rule marked."""
    pairs, by_rule, keys = [], 0, dict[QuestionId, str | None]()
    # One letter doesn't say what a circular run chose.
    for run in (run for run in board.runs if "circular" not in run.options):
        asked = {(answer.id, answer.sha256) for answer in run.answers}
        own = {id: key for (id, sha), key in decisions.keys.items() if (id, sha) in asked}
        keys |= own
        if any(own.values()) and run.figures.has_partial_marks:
            raise EyechartError(
                f"{board.title} has partial marks, so only its own scorer can apply a new key. "
                "Correct the key in its data, and run it again."
            )
        kept = [a for a in run.answers if own.get(a.id, "") is not None]
        again = [a for a in kept if a.id in own and (a.outcome in _MARKED or _is_unread(a))]
        letters = (a for a in again if a.options and len(a.read) == 1)
        outcomes = {a[:2]: outcome_for(a.read == own[a.id]) for a in letters}
        for each, sample in samples_of([a for a in again if a[:2] not in outcomes]):
            question, reply = sample.metadata.get("question", ""), reply_text(sample.output)
            rule = RULES[sample.metadata.get("rule", "")]
            match = rule.mark(question, [own[each.id] or ""], reply, each.cut_off)
            outcomes[each[:2]] = outcome_for(match.correct) if match else Outcome.NO_ANSWER
            by_rule += 1
        if answers := [a._replace(outcome=outcomes.get(a[:2], a.outcome)) for a in kept]:
            pairs.append((replace(run), replace(run, answers=answers)))
    for side in zip(*(pair for pair in pairs if pair[0].rank), strict=True):
        for run, rank in zip(side, ranks([run.score.value for run in side]), strict=True):
            run.rank = rank
    return pairs, keys, by_rule
