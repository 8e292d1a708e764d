"""`eyechart suspects`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from eyechart.cli.arguments import FILE, format_option, logs_argument
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import output, tell
from eyechart.diagnosis.corrections import Decisions, corrected, read_decisions, write_sheet
from eyechart.diagnosis.suspects import Panel, Suspect, panels_of, right_blind, suspects_in
from eyechart.errors import EyechartError
from eyechart.results.boards import Board
from eyechart.results.report import read_report
from eyechart.results.tables import ABSENT, Grid, Section, clipped, counted, signed, with_interval

_MOST_IDS = 100


@click.command()
@logs_argument
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@click.option("--sheet", type=FILE, metavar="OUT.csv", help="Write a sheet for a person.")
@click.option("--read", type=FILE, metavar="FILLED.csv", help="Read a filled-in sheet.")
@click.option("--blind", is_flag=True, help="List only the questions that blind runs get right.")
@click.option(
    "--board", default="", metavar="TEXT", help="Only benchmarks with this in their title."
)
@format_option()
def suspects(
    logs: Sequence[str], read: Path | None, blind: bool, board: str, format: str, **listing: Any
) -> bool:
    """List the questions whose key may be wrong, from several models' runs.

    LOGS are log files or folders, or a suite's file. No model is called.
    """
    if sum(map(bool, (listing["sheet"], read, blind))) > 1:
        raise click.UsageError("Give only one of --sheet, --read and --blind.")
    load_dotenv()
    report = read_report(logs)
    unreadable = [f"{log}: {why}" for log, why in report.skipped.unreadable.items()]
    boards = [b for b in report.boards if board.casefold() in f"{b.title} {b.benchmark}".casefold()]
    if not (panels := panels_of(boards)):
        nothing = f"Found no runs of questions in {', '.join(logs)}."
        raise EyechartError("\n  ".join([nothing, *unreadable]))
    for line in unreadable:
        tell(f"WARNING: skipped {line}")
    if read:
        _correct(panels, read_decisions(read, panels_of(report.boards)), format)
    elif blind:
        if not (panels := [panel for panel in panels if panel.blind]):
            raise EyechartError("--blind needs a run with -T blind=true, and these logs have none.")
        rows = [
            {"id": id, "key": panel.questions[id].key} | _names(panel)
            for panel in panels
            for id in right_blind(panel).ids
        ]
        output(format, [Section(panel.title, [_blind_line(panel)]) for panel in panels], rows)
    else:
        _list(logs, panels, format, **listing)
    return not unreadable


def _names(of: Panel | Board) -> dict[str, Any]:
    return {"benchmark": of.benchmark, "title": of.title}


def _list(
    logs: Sequence[str], panels: Sequence[Panel], format: str, limit: int, sheet: Path | None
) -> None:
    every = [suspect for panel in panels for suspect in suspects_in(panel)]
    first, sections = sorted(every, key=lambda suspect: -suspect.probability)[:limit], []
    if sheet and first:
        write_sheet(sheet, first)
    for panel in panels:
        listed = [each for each in first if each.panel is panel]
        sections.append(_suspects(panel, listed, sum(each.panel is panel for each in every)))
        sections += [Section(lead=[_blind_line(panel)])] if panel.blind else []
    rows = [each._asdict() for each in first]
    for row in rows:
        row |= _names(row.pop("panel"))
    output(format, sections, rows)
    for line in (line for section in sections for line in section.lead if format == "json"):
        tell(line)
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
    section = Section(panel.title, [f"{heard} {found}{more}."])
    if listed:
        rows = [
            [id, clipped(key, 30), clipped(other, 30), len(for_key), len(for_other), f"{doubt:.0%}"]
            for _, id, key, other, doubt, for_other, for_key in listed
        ]
        headings = ["id", "Key", "Proposed", "For the key", "For proposed", "Doubt"]
        section.grids = [Grid(headings, rows, (0, 1, 2))]
        section.notes = [
            "Doubt is the chance that the key is wrong, if one key in 20 is. Models also share "
            "their mistakes, so let a person decide: add --sheet OUT.csv."
        ]
    return section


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
    sections, rows = zip(*(_corrected(board, decisions) for board in boards), strict=True)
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


def _corrected(board: Board, decisions: Decisions) -> tuple[Section, dict[str, Any]]:
    runs, keys, by_rule = corrected(board, decisions)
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
