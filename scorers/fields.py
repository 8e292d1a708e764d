"""Marking a structured answer: the mean of its fields."""

import json

from inspect_ai.scorer import Score
from inspect_ai.solver import TaskState

from eyechart.calls.replies import reply_text
from eyechart.rules.fields import FieldRule, flattened, read_fields
from eyechart.scorers.scores import UNREADABLE, in_table, scored, unanswered
from eyechart.store.marks import FAULTS, NO_JSON, Outcome


def mark_fields(state: TaskState) -> Score:
    if settled := unanswered(state):
        return settled
    key = json.loads(state.target.text)
    if (said := read_fields(reply_text(state.output), key)) is None:
        notes = {"why": NO_JSON, "reason": UNREADABLE}
        return scored(state, Outcome.NO_ANSWER, "", f"No answer: {NO_JSON}.", **notes)
    marks, rows = FieldRule(**state.metadata.get("rule_options", {})).marks(key, said), []
    for name, value in flattened(key):
        texts = [name, *(json.dumps(v, ensure_ascii=False)[:200] for v in (value, said[name]))]
        verdict = f"{marks[name].mark:.2g} {marks[name].fault}"
        rows.append(f"| {' | '.join(map(in_table, texts))} | {verdict} |")
    explanation = "\n".join(["| Field | Key | Reply | Mark |", "|---|---|---|---|", *rows])
    faults = {name: each.fault for name, each in marks.items() if each.fault}
    values = {name: float(each.mark) for name, each in marks.items()}
    answer = json.dumps(said, ensure_ascii=False)
    return scored(state, values, answer, explanation, **{FAULTS: faults})
