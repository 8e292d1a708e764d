"""`eyechart gate`."""

from collections.abc import Sequence

import click

from eyechart.cli.arguments import amount, format_option, logs_argument
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.terminal import output
from eyechart.errors import EyechartError
from eyechart.results.gate import gate as run_gate
from eyechart.results.gate_tables import gate_sections
from eyechart.results.left_out import logs_left_out
from eyechart.results.report import read_report
from eyechart.results.scorecard import scorecard


@click.command()
@logs_argument
@click.option("--baseline", metavar="NAME", help="With a suite's file, by default its own.")
@click.option("--candidate", metavar="NAME", required=True)
@click.option(
    "--margin", default=0.0, callback=amount, metavar="POINTS", help="Allow a drop this small."
)
@format_option()
def gate(
    logs: Sequence[str], baseline: str | None, candidate: str, margin: float, format: str
) -> bool:
    """Exit 1 if the candidate is really worse on any benchmark, or a run is incomplete.

    LOGS are log files or folders, or a suite's file. No model is called.
    """
    load_dotenv()
    report = read_report(logs)
    named = {file.suite.baseline for file in report.suites} - {None}
    if not (baseline := baseline or (named.pop() if len(named) == 1 else None)):
        raise EyechartError("Name the baseline with --baseline, or give a suite file that has one.")
    unread = [f"{log} can't be read: {why}" for log, why in report.skipped.unreadable.items()]
    if not (report.boards or report.suites):
        causes = "".join(f"\n  {line}" for line in unread)
        raise EyechartError(f"Found no runs of questions in {', '.join(logs)}.{causes}")
    result = run_gate(scorecard(report), baseline, candidate, margin / 100)
    result.problems += [*unread, *report.outdated]
    result.notes += [*logs_left_out(report.skipped), *report.notes]
    output(format, gate_sections(result), result.model_dump())
    return result.passed
