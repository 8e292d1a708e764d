"""`eyechart gate`."""

import json
from collections.abc import Sequence

import click

from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import show
from eyechart.errors import EyechartError
from eyechart.results.gate import gate
from eyechart.results.gate_tables import gate_sections
from eyechart.results.left_out import logs_left_out
from eyechart.results.report import read_report
from eyechart.results.scorecard import scorecard


def print_gate(
    logs: Sequence[str], baseline: str | None, candidate: str, margin: float, format: str
) -> bool:
    """Whether the candidate passes. `margin` is in points."""
    load_dotenv()
    report = read_report(logs)
    named = {file.suite.baseline for file in report.suites} - {None}
    if not (baseline := baseline or (named.pop() if len(named) == 1 else None)):
        raise EyechartError("Name the baseline with --baseline, or give a suite file that has one.")
    unread = [f"{log} can't be read: {why}" for log, why in report.skipped.unreadable.items()]
    if not (report.boards or report.suites):
        causes = "".join(f"\n  {line}" for line in unread)
        raise EyechartError(f"Found no runs of questions in {', '.join(logs)}.{causes}")
    result = gate(scorecard(report), baseline, candidate, margin / 100)
    result.problems += [*unread, *report.outdated]
    result.notes += [*logs_left_out(report.skipped), *report.notes]
    if format == "json":
        click.echo(json.dumps(result.model_dump(), indent=1))
    else:
        show(gate_sections(result), format)
    return result.passed
