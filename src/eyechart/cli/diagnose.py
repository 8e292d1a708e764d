"""`eyechart diagnose`."""

import json
import os
import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout, suppress
from pathlib import Path

import click

from eyechart.calls.budget import Budget, needs_price
from eyechart.calls.folders import sole_use
from eyechart.cli.complete import named_values
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.progress import progress
from eyechart.cli.terminal import show, tell
from eyechart.diagnosis import tables
from eyechart.diagnosis.cases import choose_cases
from eyechart.diagnosis.costs import Owed, Prices, estimate
from eyechart.diagnosis.findings import Findings
from eyechart.diagnosis.logs import PaidTries
from eyechart.diagnosis.records import Cause, Change
from eyechart.diagnosis.run import bad_boxes, job_of, make_tries
from eyechart.diagnosis.sheet import check_sheet, write_failures
from eyechart.diagnosis.subject import Subject, read_subject
from eyechart.diagnosis.task import Examiner
from eyechart.errors import EyechartError
from eyechart.results.tables import counted, money
from eyechart.store.logs import folder_of
from eyechart.store.prices import read_prices
from eyechart.suites.logs import Logs

_OPTIONAL = {
    Change.HIGHER_LIMIT: Cause.CUT_OFF,
    Change.ENLARGED: Cause.RESOLUTION,
    Change.DESCRIPTION: Cause.REASONING,
}
_MOST_IDS = 8


def diagnose_run(
    log: str,
    *,
    dry_run: bool,
    limit: int | None,
    max_cost: float | None,
    prices: str | None,
    without: Sequence[str],
    max_tokens: int | None,
    sheet: Path | None,
    name: str | None,
    board: str | None,
    moved: Sequence[str],
    model_base_url: str | None,
    log_dir: str | None,
    format: str,
    **limits: int | None,
) -> bool:
    """Whether every question chosen has been examined."""
    load_dotenv()
    with redirect_stdout(sys.stderr):  # Users' tasks may print.
        location = Logs.at([log]).locations[0]
        subject = read_subject(location, name, board, named_values(moved), model_base_url)
        cases = choose_cases(subject, limit, list(map(Cause, without)), max_tokens)
    rates, job = Prices.of(subject, read_prices(prices) if prices else {}), job_of(subject, log_dir)
    local = "" if "://" in job.folder else job.folder
    check_sheet(sheet := sheet or Path(local, f"failures_{_stem(subject)}.csv"))
    with nullcontext() if dry_run else sole_use(job.folder, "diagnosis", f"{_stem(subject)}."):
        paid = job.gather(PaidTries(), keep_recovered=not dry_run)
        owed, due = estimate(subject, cases, paid.tries, rates), Findings.of(cases, paid.tries)
        for warning in bad_boxes(subject, due.unfinished):
            tell(f"WARNING: {warning}")
        plan = tables.plan_lines(cases, owed)
        if dry_run:
            shown = json.dumps(tables.owed_json(cases, owed), indent=1)
            click.echo(shown if format == "json" else "\n".join(plan))
            return True
        _check_prices(subject, owed, max_cost)
        for line in plan:
            tell(line)
        examiner, stopped = Examiner(subject, paid, rates, Budget(max_cost, owed.each)), None
        if due.unfinished:
            with suppress(KeyboardInterrupt), progress({"examined": owed.questions}) as advance:
                examiner.on_question = lambda: advance("examined")
                stopped = make_tries(job, examiner, due.unfinished, **limits)
            paid = job.gather(PaidTries())
    found = Findings.of(cases, paid.tries)
    if format == "json":
        click.echo(json.dumps(tables.as_json(subject, found), indent=1))
    else:
        show(tables.sections(subject, found), format)
    if spent := examiner.budget.spent:
        tell(f"The calls that have a price cost {money(spent)}.")
    if found.failures:
        _hand_over(subject, found, sheet, job.folder)
    if found.unfinished:
        _explain(examiner, found, stopped)
    return not found.unfinished


def _stem(subject: Subject) -> str:
    return subject.run.sources[0].header.eval.task_id


def _check_prices(subject: Subject, owed: Owed, max_cost: float | None) -> None:
    if max_cost is not None and owed.cost is None:
        raise EyechartError(
            f"--max-cost needs a price for {subject.run.model}, and counts of tokens in its log. "
            "Give a file with --prices. If the model is free, give both rates as 0."
        )
    if max_cost is not None and owed.judge_cost is None:
        raise EyechartError(f"{needs_price('the judge')} Give a file with --prices.")


def _hand_over(subject: Subject, found: Findings, sheet: Path, folder: str) -> None:
    write_failures(sheet, subject, found)
    tell(f"The failures are in {_from_here(sheet)}")
    logs = folder_of(subject.header).removeprefix("file://")
    places = [logs, *[folder] * (not folder.startswith(f"{logs}/"))]
    named = shlex.join(map(_from_here, places))
    tell(f"For a page of them: eyechart report {named} --out site --with-questions")


def _from_here(place: object) -> str:
    return str(place).removeprefix(os.getcwd() + os.sep)


def _explain(examiner: Examiner, found: Findings, stopped: str | None) -> None:
    alike = defaultdict(list)
    for id, fault in examiner.faults.items():
        alike[fault].append(str(id))
    for (change, cause), ids in alike.items():
        more = f" and {len(ids) - _MOST_IDS} more" * (len(ids) > _MOST_IDS)
        tell(f"WARNING: id {', '.join(ids[:_MOST_IDS])}{more}, the try `{change}`: {cause}")
    for optional in {_OPTIONAL[change] for change, _ in alike if change in _OPTIONAL}:
        tell(f"If the model can't take such a request, add --without {optional}.")
    if stopped:
        tell(f"WARNING: {stopped}")
    if examiner.is_over_budget:
        tell("Stopped, since another call could take the cost past --max-cost.")
    left = counted(len(found.unfinished), "question is", "questions are")
    tell(f"INCOMPLETE: {left} left, and in no figure. Run this command again to resume.")
