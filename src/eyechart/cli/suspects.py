"""`eyechart suspects`."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import show, tell
from eyechart.diagnosis import suspect_tables as tables
from eyechart.diagnosis.corrections import corrected
from eyechart.diagnosis.key_sheet import read_decisions, write_sheet
from eyechart.diagnosis.panels import Panel, panels_of
from eyechart.diagnosis.suspects import right_blind, suspects_in
from eyechart.errors import EyechartError
from eyechart.results.report import read_report
from eyechart.results.tables import Section
from eyechart.suites.logs import Logs


def print_suspects(
    logs: Sequence[str],
    limit: int,
    sheet: Path | None,
    read: Path | None,
    blind: bool,
    board: str | None,
    format: str,
) -> bool:
    """Whether every log could be read."""
    if sum(map(bool, (sheet, read, blind))) > 1:
        raise click.UsageError("Give only one of --sheet, --read and --blind.")
    load_dotenv()
    report = read_report(Logs.at(logs).locations)
    unreadable = [f"{log}: {why}" for log, why in report.skipped.unreadable.items()]
    wanted = (board or "").casefold()
    boards = [
        each for each in report.boards if wanted in f"{each.title} {each.benchmark}".casefold()
    ]
    if not (panels := panels_of(boards)):
        nothing = f"Found no runs of questions in {', '.join(logs)}."
        raise EyechartError("\n  ".join([nothing, *unreadable]))
    for line in unreadable:
        tell(f"WARNING: skipped {line}")
    if read:
        decisions = read_decisions(read, panels_of(report.boards))
        found = [corrected(each, decisions) for panel in panels for each in panel.boards]
        _print(tables.corrected_sections(found, decisions), tables.corrected_rows(found), format)
    elif blind:
        if not (lists := list(filter(None, map(right_blind, panels)))):
            raise EyechartError("--blind needs a run with -T blind=true, and these logs have none.")
        shown = [Section(each.panel.title, [tables.blind_line(each)]) for each in lists]
        _print(shown, tables.blind_rows(lists), format)
    else:
        _list(logs, panels, limit, sheet, format)
    return not unreadable


def _list(
    logs: Sequence[str], panels: Sequence[Panel], limit: int, sheet: Path | None, format: str
) -> None:
    every = [suspect for panel in panels for suspect in suspects_in(panel)]
    first = sorted(every, key=lambda suspect: -suspect.probability)[:limit]
    if sheet and first:
        write_sheet(sheet, first)
    sections = []
    for panel in panels:
        total = sum(each.panel is panel for each in every)
        sections.append(
            tables.suspects_section(panel, [s for s in first if s.panel is panel], total)
        )
        if found := right_blind(panel):
            sections.append(Section(lead=[tables.blind_line(found)]))
    _print(sections, tables.suspect_rows(first), format)
    if format == "json":
        for line in (line for section in sections for line in section.lead):
            tell(line)
    if sheet and first:
        tell(f"Wrote {sheet}. In its `verdict` column, put 1 if the key is right, and 0 if not.")
        tell(f"Then: eyechart suspects {shlex.join([*logs, '--read', str(sheet)])}")
    elif sheet:
        tell(f"There is no suspect, so {sheet} was not written.")


def _print(sections: Sequence[Section], rows: object, format: str) -> None:
    if format == "json":
        click.echo(json.dumps(rows, indent=1))
    else:
        show(sections, format)
