"""What `eyechart import` prints, and its sheet. Programs read the keys: add, but never rename."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from eyechart.files.sheets import LONGEST_CELL, text_cell, write_csv
from eyechart.imports.importing import MATCH, RECORDED, Import
from eyechart.imports.joining import name_of
from eyechart.imports.steps import Cause, Disagreement, Explanation, Step
from eyechart.results.tables import Grid, Section, clipped, counted
from eyechart.store.outcomes import Outcome, count_outcomes, outcome_of, target_text

_LABELS = {
    Cause.ROUNDING: "Its rounding",
    Cause.UNEXPLAINED: "What no mark in the file accounts for",
    Cause.EXTRA: "Duplicate or unknown rows that it counted",
    Cause.FAILED: "Failed calls that it scored",
    Cause.GUESSED: "Replies that it guessed at random",
    Cause.KEY: "A different key",
    Cause.MISREAD: "Replies that it read otherwise",
    Cause.JUDGED: "Open answers that it marked otherwise",
    Cause.UNREAD: "Replies that we can't read",
    Cause.UNJUDGED: "Replies that we have no verdict on",
    Cause.DROPPED: "Rows that it dropped",
    Cause.AVERAGE: "A different average",
}
_OUR_DOUBTS = {
    Cause.MISREAD: "Where the two read a reply differently, either may be wrong: see the reply.",
    Cause.UNREAD: "Where we can't read a reply that it could, the fault may well be ours.",
}
_EXAMPLES, _NAMED = 3, 8
_HEADINGS = (
    "id",
    "cause",
    "question",
    "key",
    "its key",
    "reply",
    "it read",
    "we read",
    "its mark",
    "our outcome",
    "our reason",
)


def sections(done: Import, sheet: Path | None) -> list[Section]:
    counts, title = _counts(done), done.asked.task.benchmark.title
    title += " (not the published data)" * (done.asked.task.questions.origin == "altered")
    how = {MATCH: "by rule", RECORDED: "by the file's verdicts"}.get(done.judge or "")
    outcomes = ", ".join(
        f"{counts[each]:,} {each.replace('_', ' ')}" for each in Outcome if each in counts
    )
    files = {saved.row.file for saved in done.run.replies}
    place = done.run.file.name if len(files) == 1 else f"{len(files)} files"
    lead = [
        f"From {done.run.harness}: {counted(len(done.run.replies), 'reply', 'replies')} in "
        f"{place}, marked {how or f'by {done.judge}'}.",
        f"Score {100 * done.score:.2f} on {len(done.marked):,}: {outcomes}; "
        f"{counts['cut_off']:,} cut off.",
    ]
    found = [Section(f"{title}: {done.model}", lead, cautions=list(warnings(done)))]
    found += [_explained(each, done.score, n == 0) for n, each in enumerate(done.explanations)]
    state = "Written" if done.is_new else "Already imported, so nothing has changed"
    places = [f"{state}: {done.location}"] + [f"All the disagreements: {sheet}"] * bool(sheet)
    return [*found, Section(notes=places)]


def _counts(done: Import) -> dict[str, int]:
    ended = count_outcomes(outcome_of(each.score) for each in done.marked.values())
    cut_off = sum(bool((each.score.metadata or {}).get("cut_off")) for each in done.marked.values())
    return {each.value: n for each, n in ended.items()} | {"cut_off": cut_off}


def _ids(done: Import) -> dict[str, list[int | str]]:
    joined = done.joined
    found: dict[str, list[int | str]] = {
        "failed": [id for (id, _), saved in joined.replies.items() if saved.failure],
        "absent": [id for id, _ in joined.absent],
        "duplicate": [id for (id, _), _ in joined.duplicates],
        "unknown": [
            s.id if s.position is None and s.id is not None else name_of(s) for s in joined.unknown
        ],
        "other_key": [key[0] for key in joined.replies if key in joined.other_keys],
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
    for name, ids in _ids(done).items():
        if ids:
            more = f", and {len(ids) - _NAMED:,} more" * (len(ids) > _NAMED)
            named = ", ".join(clipped(str(id), 40) for id in ids[:_NAMED])
            yield f"{said[name]}: {len(ids):,} ({named}{more})."
    if done.joined.absent and not done.is_partial:
        yield "If the run was meant to ask only some of the questions, add --partial."
    if size := done.asked.task.questions.expected:
        yield f"The benchmark has {size:,} questions, and this has {len(done.asked.questions):,}."
    if lacking := done.unjudged:
        cause = (lacking[0].score.metadata or {}).get("cause")
        yield f"INCOMPLETE: {len(lacking):,} verdicts are missing ({cause}). Import it again."
    yield from done.notes


def _explained(explanation: Explanation, ours: float, with_examples: bool) -> Section:
    """Each step is the difference of two rounded scores, so that the column adds up as shown."""
    running, shown = explanation.score, round(10_000 * explanation.score)
    rows: list[list[object]] = [[f"By {explanation.whose}", "", "", f"{shown / 100:.2f}"]]
    for step in explanation.steps:
        running += step.change
        before, shown = shown, round(10_000 * (ours if step is explanation.steps[-1] else running))
        points, count = f"{(shown - before) / 100:+.2f}", f"{len(step.questions) or '':}"
        rows.append([_LABELS[step.cause], count, points, f"{shown / 100:.2f}"])
    rows.append(["By eyechart", "", "", f"{round(10_000 * ours) / 100:.2f}"])
    section = Section(grids=[Grid(["Step", "Questions", "Points", "Score"], rows)])
    causes = {step.cause for step in explanation.steps}
    if Cause.AVERAGE in causes:
        section.notes.append(
            f"The first score is {explanation.average}. Ours is the benchmark's own average."
        )
    examples = [_example(step, each) for step in explanation.steps for each in _some(step)]
    if with_examples and examples:
        headings = ["Id", "Cause", "Key", "It read", "We read", "Its mark", "Reply"]
        section.grids.append(Grid(headings, examples, range(7), caption="Examples:"))
        section.notes += [doubt for cause, doubt in _OUR_DOUBTS.items() if cause in causes]
    return section


def _some(step: Step) -> Sequence[Disagreement]:
    """Of those that lower our score and of those that raise it, in turn."""
    lower = [each for each in step.questions if each.theirs]
    higher = [each for each in step.questions if not each.theirs]
    return [*lower[: _EXAMPLES - bool(higher)], *higher][:_EXAMPLES]


def _example(step: Step, each: Disagreement) -> list[str]:
    own = _fields(step, each)
    short = (clipped(own[name], 12) for name in ("key", "it read", "we read", "its mark"))
    return [clipped(own["id"], 30), own["cause"], *short, clipped(own["reply"], 60, keep_end=True)]


def _fields(step: Step, each: Disagreement) -> dict[str, str]:
    saved, ours = each.saved, each.ours
    values = (
        each.id,
        step.cause,
        ours and ours.question.text,
        ours and target_text(ours.sample.target),
        saved and saved.key,
        saved and (saved.reply or f"({saved.failure})" * bool(saved.failure)),
        saved and saved.read,
        ours and ours.score.answer,
        None if each.theirs is None else f"{each.theirs:g}",
        ours and ours.outcome,
        (ours and ours.outcome is not Outcome.MISSING and ours.score.explanation) or None,
    )
    return {name: "" if v is None else str(v) for name, v in zip(_HEADINGS, values, strict=True)}


def write_sheet(done: Import, folder: Path) -> Path | None:
    """Of the first explanation. A sheet that is there may have been written on, and is kept."""
    steps = done.explanations[0].steps if done.explanations else []
    rows = [_fields(step, each).values() for step in steps for each in step.questions]
    file = folder / Path(done.location).with_suffix(".csv").name
    if rows and not file.exists():
        write_csv(file, [_HEADINGS, *([text_cell(c[-LONGEST_CELL:]) for c in row] for row in rows)])
    return file if rows else None


def as_row(done: Import, sheet: Path | None) -> dict[str, Any]:
    """For JSON. Scores and a step's `change` are fractions."""
    first, *others = [_figures(each) for each in done.explanations] or [_NOTHING_RECORDED]
    return {
        "score": done.score,
        **first,
        "others": others,
        "model": done.model,
        "benchmark": done.asked.task.benchmark.name,
        "harness": done.run.harness,
        "log": done.location,
        "new": done.is_new,
        "sheet": sheet and str(sheet),
        "count": len(done.marked),
        **_counts(done),
        "ids": _ids(done),
        "warnings": list(warnings(done)),
    }


_NOTHING_RECORDED: dict[str, Any] = {"recorded_score": None, "recorded_by": None, "steps": []}


def _figures(explanation: Explanation) -> dict[str, Any]:
    steps = [
        {
            "cause": step.cause.value,
            "change": step.change,
            "points": 100 * step.change,
            "count": len(step.questions),
            "ids": [each.id for each in step.questions],
        }
        for step in explanation.steps
    ]
    return {"recorded_score": explanation.score, "recorded_by": explanation.whose, "steps": steps}
