"""What `eyechart import` prints, and its sheet. Programs read the keys: add, but never rename."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from eyechart.files.tables import LONGEST_CELL, text_cell, write_csv
from eyechart.imports.gap import CAUSES, Explanation, GapStep, MarkDifference, ScoreGap
from eyechart.imports.importing import MATCH, RECORDED, Import
from eyechart.imports.questions import has_other_key
from eyechart.results.pointing import in_words
from eyechart.results.tables import Grid, Section
from eyechart.results.text import clipped, counted
from eyechart.store.marks import FAULTS, Outcome, count_outcomes, target_text

_OUR_DOUBTS = {
    "misread": "Where the two read a reply differently, either may be wrong: see the reply.",
    "unread": "Where we can't read a reply that it could, the fault may well be ours.",
}
_EXAMPLES, _NAMED = 3, 8

_HOW = {"stated": ", as you stated.", "replies": ", which the replies clearly fit."}


def results(done: Import, log: str, is_new: bool) -> tuple[list[Section], dict[str, Any]]:
    """For people, and as JSON, in which scores are fractions. It writes the sheet too."""
    gap, sheet, cautions = done.gap, _write_sheet(done, log), list(warnings(done))
    ended = count_outcomes(each.outcome for each in done.marked.values())
    cut_off = sum(bool((each.score.metadata or {}).get("cut_off")) for each in done.marked.values())
    altered = " (not the published data)" * (done.task.questions.origin == "altered")
    how = {MATCH: "rule", RECORDED: "the file's verdicts"}.get(done.judge or "", done.judge)
    outcomes = ", ".join(f"{n:,} {outcome.replace('_', ' ')}" for outcome, n in ended.items())
    files = {saved.row.file for saved in done.run.replies}
    place = done.run.file.name if len(files) == 1 else f"{len(files)} files"
    lead = [
        f"From {done.run.harness}: {counted(len(done.run.replies), 'reply', 'replies')} in "
        f"{place}, marked by {how}.",
        f"Score {100 * gap.score:.2f} on {len(done.marked):,}: {outcomes}; {cut_off:,} cut off.",
    ]
    if gap.authors_score is not None:
        lead.append(f"By the rule of the benchmark's authors: {100 * gap.authors_score:.2f}.")
    if own := gap.calibration:
        lead.append(f"Read as {in_words(own.coordinates)}" + _HOW[own.source])
    state = "Written" if is_new else "Already imported, so nothing has changed"
    sections = [
        Section(f"{done.task.benchmark.title}{altered}: {done.model}", lead, cautions=cautions),
        *(_explained(each, gap.score, each.steps is _detailed(gap)) for each in gap.explanations),
        *_unread(gap),
        Section(notes=[f"{state}: {log}", *[f"All the disagreements: {sheet}"] * bool(sheet)]),
    ]
    figures = [
        {"recorded_score": score, "recorded_by": whose, "steps": list(map(_figures, steps))}
        for whose, score, _, steps in gap.explanations
    ]
    return sections, {
        "score": gap.score,
        "authors_score": gap.authors_score,
        **({"coordinates": own.coordinates} if own else {}),
        **(figures[0] if figures else {"recorded_score": None, "recorded_by": None, "steps": []}),
        "others": figures[1:],
        "model": done.model,
        "benchmark": done.task.benchmark.name,
        "harness": done.run.harness,
        "log": log,
        "new": is_new,
        "sheet": sheet and str(sheet),
        "count": len(done.marked),
        **{outcome.value: n for outcome, n in ended.items()},
        "cut_off": cut_off,
        "ids": _ids(done) | {"unread": [each.id for each in gap.unread.questions]},
        "warnings": cautions,
    }


def _figures(step: GapStep) -> dict[str, Any]:
    own = {"cause": step.cause, "change": step.change, "points": 100 * step.change}
    return own | {"count": len(step.questions), "ids": [each.id for each in step.questions]}


def _ids(done: Import) -> dict[str, list[int | str]]:
    questions, replies = done.task.questions.questions, done.replies
    found = {
        "failed": [id for (id, _), saved in replies.items() if saved.failure],
        "absent": [id for id in questions for n in done.epochs if (id, n) not in replies],
        "duplicate": [id for id, _ in done.duplicates],
        "unknown": [id for id, _ in done.unknown],
        "other_key": [id for (id, _), s in replies.items() if has_other_key(s, questions[id])],
    }
    return {name: list(dict.fromkeys(ids)) for name, ids in found.items()}


def warnings(done: Import) -> Iterator[str]:
    fate = "left out, so the run is partial" if done.is_partial else "missing"
    said = {
        "failed": "Failed calls, which count as missing",
        "absent": f"Questions that the file lacks, which are {fate}",
        "duplicate": "Ids that the file repeats, of which the last reply counts",
        "unknown": "Ids that the data lacks, which are left out",
        "other_key": "Questions for which the file has another key, where ours counts",
    }
    for name, ids in (by_kind := _ids(done)).items():
        if ids:
            more = f", and {len(ids) - _NAMED:,} more" * (len(ids) > _NAMED)
            named = ", ".join(clipped(str(id), 40) for id in ids[:_NAMED])
            yield f"{said[name]}: {len(ids):,} ({named}{more})."
    if by_kind["absent"] and not done.is_partial:
        yield "If the run was meant to ask only some of the questions, add --partial."
    if size := (data := done.task.questions).expected:
        yield f"The benchmark has {size:,} questions, and this has {len(data.questions):,}."
    if lacking := [each for each in done.unjudged if each.outcome is Outcome.MISSING]:
        cause = (lacking[0].score.metadata or {}).get("cause")
        yield f"INCOMPLETE: {len(lacking):,} verdicts are missing ({cause}). Import it again."
    notes = (each.score.metadata or {} for each in done.marked.values())
    faults = [own[FAULTS] for own in notes if FAULTS in own]
    for name in faults[0] if len(faults) > 1 else ():
        if all(own.get(name) == "missing" for own in faults):
            advice = f"If they call it something else, list the fields like -T fields={name}:OTHER"
            yield f"No reply has the field {name}. {advice},…"
    yield from done.run.notes


def _explained(explanation: Explanation, ours: float, with_examples: bool) -> Section:
    """Each step is the difference of two rounded scores, so that the column adds up as shown."""
    whose, running, average, steps = explanation
    rounded = round(10_000 * running)
    rows = [[f"By {whose}", "", "", f"{rounded / 100:.2f}"]]
    for step in steps:
        running += step.change
        before, rounded = rounded, round(10_000 * (ours if step is steps[-1] else running))
        points, count = f"{(rounded - before) / 100:+.2f}", str(len(step.questions) or "")
        rows.append([CAUSES[step.cause], count, points, f"{rounded / 100:.2f}"])
    rows.append(["By eyechart", "", "", f"{round(10_000 * ours) / 100:.2f}"])
    section = Section(grids=[Grid(["Step", "Questions", "Points", "Score"], rows)])
    causes = {step.cause for step in steps}
    if "other_average" in causes:
        section.notes.append(f"The first score is {average}. Ours is the benchmark's own average.")
    examples = [_cells(step, each) for step in steps for each in _some(step)]
    if with_examples and examples:
        widths = {"id": 30, "cause": 30, "key": 12, "it read": 12, "we read": 12, "its mark": 12}
        widths |= {"our mark": 12} if any(e["our outcome"] == "partial" for e in examples) else {}
        widths |= {"reply": 60}
        rows = [[clipped(each[k], n, k == "reply") for k, n in widths.items()] for each in examples]
        headings = [name.capitalize() for name in widths]
        section.grids.append(Grid(headings, rows, range(len(widths)), caption="Examples:"))
        section.notes += [doubt for cause, doubt in _OUR_DOUBTS.items() if cause in causes]
    return section


def _detailed(gap: ScoreGap) -> list[GapStep]:
    """The steps of the first explanation that names any question."""
    steps = (each.steps for each in gap.explanations)
    return next((own for own in steps if any(step.questions for step in own)), [])


def _unread(gap: ScoreGap) -> list[Section]:
    if not (unread := gap.unread.questions):
        return []
    rows = [_cells(gap.unread, each) for each in unread[:_NAMED]]
    cells = [[clipped(row[k], 60, k == "reply") for k in ("id", "key", "reply")] for row in rows]
    caption = f"We could not read {counted(len(unread), 'reply', 'replies')}. The sheet has all."
    return [Section(grids=[Grid(["Id", "Key", "Reply"], cells, (0, 1, 2), caption=caption)])]


def _some(step: GapStep) -> Sequence[MarkDifference]:
    """Of those that lower our score and of those that raise it, in turn."""
    lower, higher = list[MarkDifference](), list[MarkDifference]()
    for each in step.questions:
        is_lowered = each.theirs and each.theirs >= (each.ours.mark if each.ours else 0)
        (lower if is_lowered else higher).append(each)
    return [*lower[: _EXAMPLES - bool(higher)], *higher][:_EXAMPLES]


def _cells(step: GapStep, difference: MarkDifference) -> dict[str, str]:
    id, saved, ours, theirs = difference
    cells = {
        "id": id,
        "cause": step.cause,
        "question": ours and ours.question.text,
        "key": ours and target_text(ours.sample.target),
        "its key": saved and saved.key,
        "reply": saved and (saved.reply or f"({saved.failure})" * bool(saved.failure)),
        "it read": saved and saved.read,
        "we read": ours and ours.score.answer,
        "its mark": None if theirs is None else f"{theirs:g}",
        "our outcome": ours and ours.outcome,
        "our reason": ours and ("" if ours.outcome is Outcome.MISSING else ours.score.explanation),
        "our mark": ours and f"{ours.mark:g}",
    }
    return {name: "" if value is None else str(value) for name, value in cells.items()}


def _write_sheet(done: Import, log: str) -> Path | None:
    """A sheet that is there may have been written on, and is kept."""
    rows = [_cells(step, each) for step in _detailed(done.gap) for each in step.questions]
    listed, unread = {row["id"] for row in rows}, done.gap.unread
    rows += [_cells(unread, each) for each in unread.questions if str(each.id) not in listed]
    if not rows:
        return None
    folder = "" if "://" in log else done.options.log_dir
    if not (file := Path(folder, Path(log).with_suffix(".csv").name)).exists():
        cells = ([text_cell(cell[-LONGEST_CELL:]) for cell in row.values()] for row in rows)
        write_csv(file, [list(rows[0]), *cells])
    return file
