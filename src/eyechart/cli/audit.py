"""`eyechart audit` and `suspects`: checking a judge's marks, and a benchmark's keys.

Programs read the keys of their JSON: add, but never rename.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from eyechart.calls.display import ids_by_cause
from eyechart.cli.arguments import FILE, flag, format_option, logs_argument
from eyechart.diagnosis import audit as audits
from eyechart.diagnosis import suspects as suspect_keys
from eyechart.diagnosis.audit import PERSON, Audit, AuditItem, Opinion
from eyechart.diagnosis.suspects import Decisions, Panel, Suspect, panels_of, right_blind
from eyechart.errors import EyechartError
from eyechart.results.boards import Board
from eyechart.results.report import nothing_found, read_report
from eyechart.results.rows import JsonRow
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, tell, warn
from eyechart.results.text import ABSENT, clipped, counted, percent, signed, with_interval
from eyechart.stats.agreement import Agreement, agreement

_CLIPPED_AT, _MOST_IDS = 200, 100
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
@format_option()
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
    audited = Audit(log, board)
    drawn = len(audited.draw(size, seed))
    if model:
        audits.ask_judge(audited, model, tell, **given)
    elif read:
        audits.read_sheet(audited, read)
        other_size = _is_given("size") and drawn != audited.size
        if other_size or (_is_given("seed") and seed != audited.seed):
            written = f"--size {audited.size} --seed {audited.seed}"
            raise EyechartError(f"{read}: this sheet was written with {written}.")
    elif sheet:
        audits.write_sheet(audited, sheet)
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


def _sample(audit: Audit) -> tuple[Section, JsonRow]:
    eligible, asked = len({item.answer.id for item in audit.items}), len(audit.run.questions)
    size = (
        f"Sampled {audit.size:,} of the {eligible:,} questions that were judged "
        f"({asked:,} were asked), with seed {audit.seed}."
    )
    row = {"title": audit.board.title, "name": audit.run.name, "first_judge": audit.first_judge}
    counts = {"questions": asked, "eligible": eligible, "seed": audit.seed, "sampled": audit.size}
    return Section(audit.board.title, [f"Model: {audit.run.name}", size]), row | counts


def findings_of(audit: Audit) -> tuple[list[Section], JsonRow]:
    (heading, found), with_marks = _sample(audit), audit.run.figures.has_partial_marks
    heading.lead += [f"First judge: {audit.first_judge}", f"Second judge: {audit.second_judge}"]
    marks = [(audit.first_mark(item.answer), second.mark) for item, second in audit.pairs]
    differing = [
        _disagreement(item, second, with_marks)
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
    if marks and with_marks:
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


def _corrected(audit: Audit) -> tuple[Section, JsonRow]:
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


def _disagreement(item: AuditItem, second: Opinion, with_marks: bool) -> tuple[Grid, JsonRow]:
    id, epoch = item.answer.id, item.answer.epoch
    texts = {"question": item.question, "reference": item.reference, "response": item.response}
    row: JsonRow = {"id": id, "epoch": epoch, **texts}
    for name, (mark, reason) in {"first": item.first, "second": second}.items():
        row |= {name: mark == 1, f"{name}_reason": reason}
        row |= {f"{name}_mark": mark} if with_marks else {}
        texts[name] = f"{_VERDICTS.get(mark, round(mark, 3))}. {reason}"
    cells = [[f"{k.title()}:", clipped(v, _CLIPPED_AT, k == "response")] for k, v in texts.items()]
    return Grid([f"id {id}", f"epoch {epoch}" * (epoch > 1)], cells, (0, 1)), row


@click.command()
@logs_argument
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@click.option("--sheet", type=FILE, metavar="OUT.csv", help="Write a sheet for a person.")
@click.option("--read", type=FILE, metavar="FILLED.csv", help="Read a filled-in sheet.")
@flag("--blind", help="List only the questions that blind runs get right.")
@click.option(
    "--board", default="", metavar="TEXT", help="Only benchmarks with this in their title."
)
@format_option("md")
def suspects(logs: Sequence[str], blind: bool, board: str, format: str, **given: Any) -> bool:
    """List the questions whose key may be wrong, from several models' runs.

    LOGS are log files or folders, or a suite's file. No model is called.
    """
    if sum(map(bool, (given["sheet"], read := given.pop("read"), blind))) > 1:
        raise click.UsageError("Give only one of --sheet, --read and --blind.")
    report = read_report(logs)
    unreadable = [f"{log}: {why}" for log, why in report.skipped.unreadable.items()]
    boards = [b for b in report.boards if board.casefold() in f"{b.title} {b.benchmark}".casefold()]
    if not (panels := panels_of(boards)):
        raise nothing_found("runs of questions", logs, unreadable)
    warn(*(f"skipped {line}" for line in unreadable))
    if read:
        _correct(panels, Decisions(read, panels_of(report.boards)), format)
    elif blind:
        if not (panels := [panel for panel in panels if panel.blind]):
            raise EyechartError("--blind needs a run with -T blind=true, and these logs have none.")
        ids = ((panel, id) for panel in panels for id in right_blind(panel).ids)
        rows = [{"id": id, "key": panel.questions[id].key} | _names(panel) for panel, id in ids]
        output(format, [Section(panel.title, [_blind_line(panel)]) for panel in panels], rows)
    else:
        _list(logs, panels, format, **given)
    return not unreadable


def _names(of: Panel | Board) -> JsonRow:
    return {"benchmark": of.benchmark, "title": of.title}


def _list(
    logs: Sequence[str], panels: Sequence[Panel], format: str, limit: int, sheet: Path | None
) -> None:
    every = [suspect for panel in panels for suspect in suspect_keys.suspects_in(panel)]
    first, sections = sorted(every, key=lambda suspect: -suspect.probability)[:limit], []
    if sheet and first:
        suspect_keys.write_sheet(sheet, first)
    for panel in panels:
        listed = [each for each in first if each.panel is panel]
        sections.append(_suspects(panel, listed, sum(each.panel is panel for each in every)))
        sections += [Section(lead=[_blind_line(panel)])] if panel.blind else []
    rows = [each._asdict() for each in first]
    for row in rows:
        row |= _names(row.pop("panel"))
    output(format, sections, rows)
    tell(*(line for section in sections for line in section.lead if format == "json"))
    if sheet and first:
        tell(f"Wrote {sheet}. In its `verdict` column, put 1 if the key is right, and 0 if not.")
        tell(f"Then: eyechart suspects {shlex.join([*logs, '--read', str(sheet)])}")
    elif sheet:
        tell(f"There is no suspect, so {sheet} was not written.")


def _suspects(panel: Panel, listed: Sequence[Suspect], total: int) -> Section:
    if panel.cannot_tell:
        return Section(panel.title, [panel.cannot_tell])
    heard = f"{len(panel.able)} of {len(panel.sighted)} models do better than guessing."
    found = f"{total:,} of {counted(len(panel.questions), 'key')} are suspect"
    more = f"; the likeliest {len(listed):,} are listed" * (len(listed) < total)
    lead = [f"{heard} {found}{more}."]
    rows = [
        [id, clipped(key, 30), clipped(other, 30), len(for_key), len(for_other), f"{doubt:.0%}"]
        for _, id, key, other, doubt, for_other, for_key in listed
    ]
    grid = Grid(["id", "Key", "Proposed", "For the key", "For proposed", "Doubt"], rows, (0, 1, 2))
    note = (
        "Doubt is the chance that the key is wrong, if one key in 20 is. Models also share "
        "their mistakes, so let a person decide: add --sheet OUT.csv."
    )
    return Section(panel.title, lead, [grid], [note]) if listed else Section(panel.title, lead)


def _blind_line(panel: Panel) -> str:
    (ids, asked, by_chance), runs = right_blind(panel), len(panel.blind)
    named = ", ".join(map(str, ids[:_MOST_IDS])) + ", …" * (len(ids) > _MOST_IDS)
    return (
        f"Right without the picture in {'all ' * (runs > 1)}{counted(runs, 'blind run')}: "
        f"{len(ids):,} of {counted(asked, 'question')}, where guessing would get "
        f"{by_chance:,.0f}.{f' Their ids: {named}' if ids else ''}"
    )


def _correct(panels: Sequence[Panel], decisions: Decisions, format: str) -> None:
    boards = (board for panel in panels for board in panel.boards)
    sections, rows = zip(*(_corrected_board(board, decisions) for board in boards), strict=True)
    dropped = list(decisions.keys.values()).count(None)
    summary = (
        f"The sheet changes {counted(len(decisions.keys) - dropped, 'key')}, keeps "
        f"{decisions.kept:,}, drops {dropped:,} and leaves {decisions.undecided:,} undecided."
    )
    caveat = (
        "Corrected scores are not the benchmark's: quote the official ones. Only keys that these "
        "models dispute were checked, so the corrections favour these models."
    )
    output(format, [Section(lead=[summary]), *sections, Section(notes=[caveat])], rows)


def _corrected_board(board: Board, decisions: Decisions) -> tuple[Section, JsonRow]:
    runs, keys, by_rule = suspect_keys.corrected(board, decisions)
    cells, rows, moved, notes = [], [], [], []
    for old, new in runs:
        scores = with_interval(old.score), with_interval(new.score)
        change = signed(new.score.value - old.score.value)
        cells.append([old.name, *scores, change, old.rank or ABSENT, new.rank or ABSENT])
        own = {"name": old.name, "score": old.score.value, "corrected_score": new.score.value}
        rows.append(own | {"rank": old.rank, "corrected_rank": new.rank})
        moved += [f"{old.name} from {old.rank} to {new.rank}"] * (old.rank != new.rank)
    if dropped := list(keys.values()).count(None):
        notes.append(f"{counted(dropped, 'question')} dropped from the corrected scores.")
    if by_rule:
        replies = counted(by_rule, "reply", "replies")
        notes.append(f"{replies} met a new key by rule, with no judge.")
    if circular := [run.name for run in board.runs if "circular" in run.options]:
        notes.append(f"Circular runs are left out: {', '.join(circular)}.")
    grid = Grid(["Model", "Official", "Corrected", "Change", "Rank", "Corrected rank"], cells)
    lead = f"The ranking changes: {'; '.join(moved)}." if moved else "The ranking does not change."
    row = _names(board) | {"changed": len(keys) - dropped, "dropped": dropped}
    row |= {"ranking_changes": bool(moved), "runs": rows}
    return Section(board.title, [lead], [grid], notes), row
