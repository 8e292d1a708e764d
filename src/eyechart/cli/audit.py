"""`eyechart audit`. Programs read the keys of its JSON: add, but never rename."""

import shlex
from typing import Any

import click
from click.core import ParameterSource

from eyechart.calls.jobs import ids_by_cause
from eyechart.cli.arguments import FILE, format_option
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import output, tell
from eyechart.diagnosis.audit import (
    PERSON,
    Audit,
    AuditItem,
    Opinion,
    ask_judge,
    read_judged,
    read_sheet,
    write_sheet,
)
from eyechart.errors import EyechartError
from eyechart.results.tables import Grid, Section, clipped, percent
from eyechart.stats.agreement import Agreement, agreement

_LONGEST_TEXT = 200
_VERDICTS: dict[float, str] = {1: "right", 0: "wrong"}
_SAME = 0.005
"""Marks this close agree, since a person types two decimals."""


@click.command()
@click.argument("log")
@click.option("--size", type=click.IntRange(1), default=300, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--model", "--judge", metavar="NAME", help="The model to use as second judge.")
@click.option("--sheet", type=FILE, metavar="OUT.csv", help="Write a sheet for a person.")
@click.option("--read", type=FILE, metavar="FILLED.csv", help="Read a filled-in sheet.")
@click.option("--judge-prompt", metavar="FILE", help="By default, the run's own.")
@click.option("--log-dir", metavar="DIR", help="For its log. By default, audits/ beside LOG.")
@click.option("--max-connections", type=click.IntRange(1))
@click.option("--max-retries", type=click.IntRange(0))
@click.option("--board", metavar="TEXT", help="If several rankings fit: part of one's title.")
@format_option(("table", "json"))
def audit(log: str, size: int, seed: int, board: str | None, format: str, **given: Any) -> bool:
    """Measure how often a run's judge agrees with a second judge or a person.

    It draws a seeded sample of the judged questions in LOG, a log or a folder with one run. Give
    one of --model, --sheet and --read. If you run it again, it asks only for missing verdicts.
    """
    model, sheet, read = (given.pop(name) for name in ("model", "sheet", "read"))
    if sum(map(bool, (model, sheet, read))) != 1:
        raise click.UsageError("Give one of --model NAME, --sheet OUT.csv and --read FILLED.csv.")
    if not model and (stray := next(filter(_is_given, given), None)):
        raise click.UsageError(f"--{stray.replace('_', '-')} needs --model.")
    load_dotenv()
    audited = read_judged(log, board)
    drawn = len(audited.draw(size, seed))
    if model:
        ask_judge(audited, model, tell, **given)
    elif read:
        read_sheet(audited, read)
        other_size = _is_given("size") and drawn != audited.size
        if other_size or (_is_given("seed") and seed != audited.seed):
            written = f"--size {audited.size} --seed {audited.seed}"
            raise EyechartError(f"{read}: this sheet was written with {written}.")
    elif sheet:
        write_sheet(audited, sheet)
        section, row = _sample(audited)
        between = " A partly right one gets a mark between." * audited.run.figures.has_partial_marks
        command = shlex.join([log, *(["--board", board] if board else []), "--read", str(sheet)])
        section.notes = [
            f"Wrote {sheet}.",
            "In its `verdict` column, put 1 if the response gives the reference answer, and 0 if "
            f"not.{between}",
            f"Then: eyechart audit {command}",
        ]
        output(format, [section], row | {"sheet": str(sheet)})
        return True
    sections, found = findings_of(audited)
    output(format, sections, found)
    return bool(found["complete"])


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT


def _sample(audit: Audit) -> tuple[Section, dict[str, Any]]:
    eligible, asked = len({item.answer.id for item in audit.items}), len(audit.run.questions)
    size = (
        f"Sampled {audit.size:,} of the {eligible:,} questions that were judged "
        f"({asked:,} were asked), with seed {audit.seed}."
    )
    row = {"title": audit.board.title, "name": audit.run.name, "first_judge": audit.first_judge}
    counts = {"questions": asked, "eligible": eligible, "seed": audit.seed, "sampled": audit.size}
    return Section(audit.board.title, [f"Model: {audit.run.name}", size]), row | counts


def findings_of(audit: Audit) -> tuple[list[Section], dict[str, Any]]:
    heading, found = _sample(audit)
    heading.lead += [f"First judge: {audit.first_judge}", f"Second judge: {audit.second_judge}"]
    marks = [(audit.first_mark(item.answer), second.mark) for item, second in audit.pairs]
    differing = [
        _disagreement(item, second, audit.run.figures.has_partial_marks)
        for item, second in audit.pairs
        if abs(audit.first_mark(item.answer) - second.mark) > _SAME
    ]
    unheard = (item for item in audit.sample if item.digest not in audit.opinions)
    lacking = [(item.answer.id, audit.causes[item.digest]) for item in unheard]
    found |= (agreed := agreement(marks))._asdict() | {
        "second_judge": audit.second_judge,
        "disagreements": [row for _, row in differing],
        "lacking": [{"id": id, "cause": cause} for id, cause in lacking],
        "warnings": audit.warnings,
        "complete": len(marks) == audit.size,
    }
    sections = [heading, _agreement(agreed, len(differing))]
    if marks and audit.run.figures.has_partial_marks:
        section, row = _corrected(audit)
        sections.append(section)
        found |= row
    if grids := [grid for grid, _ in differing]:
        sections.append(Section(f"Disagreements: {len(grids):,}", grids=grids))
    sections.append(Section(cautions=audit.warnings))
    if left := audit.size - len(marks):
        notes = [f"{ids}: {cause}" for ids, cause in ids_by_cause(lacking)]
        notes.append(
            "Fill in the missing verdicts, and run this command again."
            if audit.second_judge == PERSON
            else "Run this command again to ask for only the missing verdicts."
        )
        warning = f"{left:,} of {audit.size:,} items have no second verdict."
        sections.append(Section(notes=notes, cautions=[f"the audit is incomplete: {warning}"]))
    return sections, found


def _agreement(found: Agreement, differing: int) -> Section:
    if not found.compared:
        return Section(lead=["The second judge gave no verdicts, so there is nothing to compare."])
    undefined = "undefined, since both judges gave one and the same verdict on every item"
    lead = [
        f"Agreement: {percent(found.agreement)}% (95% interval {percent(found.low)} to "
        f"{percent(found.high)}), {found.compared - differing:,} of {found.compared:,}",
        f"Cohen's kappa: {undefined if found.kappa is None else f'{found.kappa:z.3f}'}",
    ]
    rows = [
        ["First: right", f"{found.both_right:,}", f"{found.only_first_right:,}"],
        ["First: wrong", f"{found.only_second_right:,}", f"{found.both_wrong:,}"],
    ]
    return Section(lead=lead, grids=[Grid(["", "Second: right", "Second: wrong"], rows)])


def _corrected(audit: Audit) -> tuple[Section, dict[str, Any]]:
    (before, after), by_person = audit.corrected(), audit.second_judge == PERSON
    figure = "mean mark" if by_person else "accuracy"
    lead = [
        "The table counts a partial mark as wrong. In the percentage, marks that are 0.1 apart "
        "agree by 90%. The count after it is of marks that are the same.",
        f"By the second judge, the run's {figure} would be {percent(after.value)} (95% interval "
        f"{percent(after.low)} to {percent(after.high)}), in place of {percent(before)}.",
    ]
    row = {"figure": figure, "score": before, "corrected_score": after.value}
    row |= {"corrected_low": after.low, "corrected_high": after.high}
    return Section(lead=lead if by_person else lead[1:]), row


def _disagreement(
    item: AuditItem, second: Opinion, with_marks: bool
) -> tuple[Grid, dict[str, Any]]:
    id, epoch = item.answer.id, item.answer.epoch
    texts = {"question": item.question, "reference": item.reference, "response": item.response}
    row: dict[str, Any] = {"id": id, "epoch": epoch, **texts}
    for name, (mark, reason) in {"first": item.first, "second": second}.items():
        row |= {name: mark == 1, f"{name}_reason": reason}
        row |= {f"{name}_mark": mark} if with_marks else {}
        texts[name] = f"{_VERDICTS.get(mark, round(mark, 3))}. {reason}"
    cells = [
        [f"{k.title()}:", clipped(v, _LONGEST_TEXT, k == "response")] for k, v in texts.items()
    ]
    return Grid([f"id {id}", f"epoch {epoch}" * (epoch > 1)], cells, (0, 1)), row
