"""What `eyechart audit` prints."""

import shlex
from collections import defaultdict
from pathlib import Path

from eyechart.diagnosis.audit_findings import Disagreement, Draw, Findings
from eyechart.results.tables import Grid, Section, clipped, percent

_LONGEST_TEXT = 200
_MOST_IDS = 8


def sheet_sections(draw: Draw, log: str, sheet: Path, board: str | None) -> list[Section]:
    section = _sample(draw)
    chosen = ["--board", board] if board else []
    section.notes = [
        f"Wrote {sheet}.",
        "In its `verdict` column, put 1 if the response gives the reference answer, and 0 if not.",
        f"Then: eyechart audit {shlex.join([log, *chosen, '--read', str(sheet)])}",
    ]
    return [section]


def findings_sections(found: Findings, by_model: bool) -> list[Section]:
    sample = _sample(found)
    sample.lead += [f"First judge: {found.first_judge}", f"Second judge: {found.second_judge}"]
    sections = [sample, _agreement(found)]
    if found.disagreements:
        grids = list(map(_disagreement, found.disagreements))
        sections.append(Section(f"Disagreements: {len(grids):,}", grids=grids))
    return [*sections, Section(cautions=found.warnings), _lacking(found, by_model)]


def _sample(draw: Draw) -> Section:
    size = (
        f"Sampled {draw.sampled:,} of the {draw.eligible:,} questions that were judged "
        f"({draw.questions:,} were asked), with seed {draw.seed}."
    )
    return Section(draw.title, [f"Model: {draw.name}", size])


def _agreement(found: Findings) -> Section:
    if not found.compared:
        return Section(lead=["The second judge gave no verdicts, so there is nothing to compare."])
    undefined = "undefined, since both judges gave one and the same verdict on every item"
    lead = [
        f"Agreement: {percent(found.agreement)}% (95% interval {percent(found.low)} to "
        f"{percent(found.high)}), {found.both_right + found.both_wrong:,} of {found.compared:,}",
        f"Cohen's kappa: {undefined if found.kappa is None else f'{found.kappa:z.3f}'}",
    ]
    rows = [
        ["First: right", f"{found.both_right:,}", f"{found.only_first_right:,}"],
        ["First: wrong", f"{found.only_second_right:,}", f"{found.both_wrong:,}"],
    ]
    return Section(lead=lead, grids=[Grid(["", "Second: right", "Second: wrong"], rows)])


def _disagreement(item: Disagreement) -> Grid:
    texts = {
        "Question:": item.question,
        "Reference:": item.reference,
        "Response:": item.response,
        "First:": f"{'right' if item.first else 'wrong'}. {item.first_reason}",
        "Second:": f"{'right' if item.second else 'wrong'}. {item.second_reason}",
    }
    rows = [[key, clipped(text, _LONGEST_TEXT, key == "Response:")] for key, text in texts.items()]
    return Grid([f"id {item.id}", f"epoch {item.epoch}" * (item.epoch > 1)], rows, (0, 1))


def _lacking(found: Findings, by_model: bool) -> Section:
    if found.complete:
        return Section()
    causes = defaultdict(list)
    for item in found.lacking:
        causes[item.cause].append(str(item.id))
    notes = []
    for cause, ids in causes.items():
        more = f" and {len(ids) - _MOST_IDS} more" * (len(ids) > _MOST_IDS)
        notes.append(f"id {', '.join(ids[:_MOST_IDS])}{more}: {cause}")
    notes.append(
        "Run this command again to ask for only the missing verdicts."
        if by_model
        else "Fill in the missing verdicts, and run this command again."
    )
    lacking = f"{found.sampled - found.compared:,} of {found.sampled:,}"
    warning = f"the audit is incomplete: {lacking} items have no second verdict."
    return Section(notes=notes, cautions=[warning])
