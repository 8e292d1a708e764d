"""`eyechart diagnose`: what it prints, and its sheet of failures for building training data."""

import json
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
from inspect_ai.model import GenerateConfig

from eyechart.calls.budget import needs_price
from eyechart.calls.display import ids_by_cause
from eyechart.calls.jobs import Job
from eyechart.cli.arguments import FILE, format_option, max_cost_option, moved_option
from eyechart.diagnosis import findings
from eyechart.diagnosis.design import Cause, Change, Examined, Step
from eyechart.diagnosis.findings import CauseShare, Findings, advice_on, marks_lost, question_counts
from eyechart.diagnosis.subject import BadBoxes, Subject, boxes_of, choose_cases
from eyechart.diagnosis.task import Examiner
from eyechart.errors import EyechartError
from eyechart.files.tables import LONGEST_CELL, refuse_to_overwrite, text_cell, write_csv
from eyechart.media.images import BadImage
from eyechart.phrases import say
from eyechart.results.costs import calls_and_cost
from eyechart.results.runs import Run
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, progress, tell, tell_cost, warn
from eyechart.results.text import counted, percent
from eyechart.stats.intervals import Estimate
from eyechart.store.logs import sole_use
from eyechart.store.prices import read_prices

_OPTIONAL = {
    Change.HIGHER_LIMIT: "cut_off",
    Change.ENLARGED: "resolution",
    Change.DESCRIPTION: "reasoning",
    Change.MORE_FRAMES: "frames",
}
_CAUSE = click.Choice(list(_OPTIONAL.values()))
_MARKED = [change for change in Change if change is not Change.DESCRIPTION]
_TEXTS = ("id", "category", "question", "answer", "reply", "description", "right reply", "data")
_HEADINGS = [*_TEXTS[:2], "cause", "firmness", *_TEXTS[2:], *_MARKED]


@click.command()
@click.argument("log")
@click.option("--dry-run", is_flag=True, help="Count the calls still to make, and their cost.")
@click.option("--limit", type=click.IntRange(1), help="Examine a seeded sample of the failures.")
@max_cost_option
@click.option("--prices", metavar="FILE", help="As for `eyechart report`.")
@click.option("--without", multiple=True, type=_CAUSE, help="Leave out the tries for this cause.")
@click.option("--max-tokens", type=click.IntRange(1), help="The higher limit for cut-off replies.")
@click.option("--sheet", type=FILE, metavar="OUT.csv", help="Where to write the failures.")
@click.option("--name", help="If LOG holds several runs: the model's name.")
@click.option("--board", metavar="TEXT", help="And part of the benchmark's title.")
@moved_option
@click.option("--model-base-url", metavar="URL", help="The new address of a moved model.")
@click.option("--log-dir", metavar="DIR", help="By default, diagnoses/ beside LOG.")
@click.option("--max-connections", type=click.IntRange(1))
@click.option("--max-retries", type=click.IntRange(0))
@format_option("md")
def diagnose(log: str, dry_run: bool, max_cost: float | None, format: str, **given: Any) -> bool:
    """Say why a model fails, by asking each failed question again with one thing changed.

    LOG is a log, a folder or a suite's file. If you run it again, it makes only the missing calls.
    """
    with redirect_stdout(sys.stderr):  # Users' tasks may print.
        subject = Subject(log, given["name"], given["board"], given["moved"])
        chosen = choose_cases(subject, given["limit"], given["without"], given["max_tokens"])
    limits = {name: given[name] for name in ("max_connections", "max_retries")}
    subject.model.config = subject.model.config.merge(GenerateConfig(**limits))
    subject.model.base_url = given["model_base_url"] or subject.model.base_url
    run, stem = subject.run, subject.run.sources[0].header.eval.task_id
    prices = read_prices(given["prices"]) if given["prices"] else {}
    folder = (given["log_dir"] or f"{subject.folder}/diagnoses").removeprefix("file://")
    job = Job(findings.NAME, folder, {"model": run.model, "benchmark": subject.board.benchmark})
    sheet = given["sheet"] or Path("" if "://" in folder else folder, f"failures_{stem}.csv")
    # It is written again at each run, unless someone has added to it.
    refuse_to_overwrite(sheet, [*_HEADINGS, "mark"], "cause", "firmness")
    with nullcontext() if dry_run else sole_use(folder, "diagnosis", f"{stem}."):
        paid = job.gather(findings.PaidTries(), keep_recovered=not dry_run).on(run, subject.sources)
        cases = [replace(paid.get((c.id, c.epoch), Examined(c)), case=c) for c in chosen]
        due, right = [each for each in cases if each.next_step], sum(c.is_right for c in chosen)
        pending = (examiner := Examiner(subject, due, prices, max_cost)).pending
        _warn_of_bad_boxes(subject, due)
        both = f"{counted(len(chosen) - right, 'failure')} and {counted(right, 'right answer')}"
        calls = calls_and_cost(pending.calls, pending.cost, "call")
        plan = [f"Examining {both} needs {calls if pending.questions else 'no more calls.'}"]
        if (own := pending.judge_calls).high:
            plan.append(f"The judge gives {calls_and_cost(own, pending.judge_cost, 'verdict')}")
        if dry_run:
            row = {"failed": len(chosen) - right, "right": right} | asdict(pending)
            click.echo(json.dumps(row, indent=1) if format == "json" else "\n".join(plan))
            return True
        if max_cost is not None and pending.cost is None:
            raise EyechartError(
                f"--max-cost needs a price for {run.model}, and counts of tokens in its log. "
                "Give a file with --prices. If the model is free, give both rates as 0."
            )
        if max_cost is not None and pending.judge_cost is None:
            raise EyechartError(f"{needs_price('the judge')} Give a file with --prices.")
        tell(*plan)
        if due:
            with suppress(KeyboardInterrupt), progress({"examined": len(due)}) as advance:
                examiner.run(job, lambda: advance("examined"))
    found = Findings(cases)
    output(format, _sections(subject, found), _as_json(subject, found))
    tell_cost(examiner.budget.spent)
    if found.failures:
        _write_failures(sheet, subject, found)
        places = [sheet, subject.folder, *[folder] * (not folder.startswith(f"{subject.folder}/"))]
        file, *logs = (str(place).removeprefix(os.getcwd() + os.sep) for place in places)
        tell(f"The failures are in {file}")
        tell(f"For a page of them: eyechart report {shlex.join(logs)} --out site --with-questions")
    if found.unfinished:
        _explain(examiner, len(found.unfinished))
    return not found.unfinished


def _warn_of_bad_boxes(subject: Subject, cases: Sequence[Examined]) -> None:
    for id in (each.case.id for each in cases if Cause.RESOLUTION in each.case.experiments):
        try:
            with suppress(BadImage):  # Its first try will say so.
                boxes_of(subject.question(id))
        except BadBoxes as cause:
            place = f"{subject.task.questions.location}, question {id}"
            warn(f"{place}: its bbox can't be used, since {cause}. It gets tiles.")


def _explain(examiner: Examiner, unfinished: int) -> None:
    faults = ((id, f"the try `{change}`: {why}") for id, (change, why) in examiner.faults.items())
    warn(*(f"{ids}, {cause}" for ids, cause in ids_by_cause(faults)))
    for change in _OPTIONAL.keys() & {change for change, _ in examiner.faults.values()}:
        tell(f"If the model can't take such a request, add --without {_OPTIONAL[change]}.")
    if examiner.stopped:
        warn(examiner.stopped)
    if examiner.is_over_budget:
        tell("Stopped, since another call could take the cost past --max-cost.")
    left = counted(unfinished, "question is", "questions are")
    tell(f"INCOMPLETE: {left} left, and in no figure. Run this command again to resume.")


def _sections(subject: Subject, found: Findings) -> list[Section]:
    run, examined, in_marks = subject.run, len(found.failures), found.has_partial_marks
    counts, lost = question_counts(run), marks_lost(run)
    failed = f"lost marks, {percent(lost)} points in all" if in_marks else "failed"
    of = f"{counts['failed']:,} of {counted(sum(counts.values()), 'question')} {failed}"
    sampled = "" if examined == counts["failed"] else f", and {examined:,} of those were examined"
    missing = f" {counts['missing']:,} are missing, and are left out." * bool(counts["missing"])
    heading = Section(f"{run.name} on {subject.board.title}", [f"{of}{sampled}.{missing}"])
    lines = []
    for cause, share in found.claimed.items():
        amount = _share(share, "of the marks lost" if in_marks else "of failures")
        points = f", or {percent(share.value * lost)} points" * in_marks
        lines.append(f"{say(f'why.claim.{cause}')} {amount}{points}: {_advice(cause, run)}.")
    if examined and found.claimed.keys() <= {Cause.UNSTABLE}:
        lines.append(str(say("why.nothing" + ".marks" * in_marks)))
    unclaimed = (item for item in found.shares.items() if not item[1].is_claimed)
    if doubtful := [f"{cause} {_share(share)}" for cause, share in unclaimed if share.rescued]:
        lines.append(f"Not shown beyond luck: {'; '.join(doubtful)}.")
    if blind := found.blind:
        needless = _share(blind, "needed no picture beyond chance")
        lines.append(f"Of {counted(blind.count, 'right answer')} asked blind, {needless}.")
    return [heading, Section(lead=lines), *[_by_category(found)] * bool(examined)]


def _advice(cause: Cause, run: Run) -> str:
    sentence = str(say(f"why.try.{advice_on(cause, run)}"))
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def _share(share: CauseShare | Estimate, what: str = "") -> str:
    interval = f"{100 * share.low:.0f} to {100 * share.high:.0f}"
    return f"{share.value:.0%} {what}".strip() + f" ({interval})"


def _by_category(found: Findings) -> Section:
    causes = [cause for cause in Cause if found.labels[cause]]
    groups = [*found.by_category.items(), ("All", found.labels)]
    rows = [[name, own.total(), *(own[cause] for cause in causes)] for name, own in groups]
    firm = [each.evidence.cause for each in found.failures if found.is_firm(each)]
    rows.append(["Firm", len(firm), *map(firm.count, causes)])
    note = (
        "Brackets hold 95% intervals. The lines count only what a change rescues beyond its "
        "controls. The table counts labels, one for each failure, and those not firm may be luck."
    )
    return Section(grids=[Grid(["Category", "Failures", *causes], rows)], notes=[note])


def _as_json(subject: Subject, found: Findings) -> dict[str, Any]:
    def figures(share: CauseShare) -> dict[str, float]:
        shares = {"share": share.value, "low": share.low, "high": share.high}
        gain = {"gain": share.value * lost} if found.has_partial_marks else {}
        return shares | {"rescued": share.rescued} | gain

    blind, lost = found.blind, marks_lost(subject.run)
    return {
        "name": subject.run.name,
        "model": subject.run.model,
        "benchmark": subject.board.benchmark,
        "questions": question_counts(subject.run),
        **({"marks_lost": lost} if found.has_partial_marks else {}),
        "failures": [
            {"id": each.case.id, "cause": each.evidence.cause}
            | {"firm": found.is_firm(each), "categories": each.case.categories}
            for each in found.failures
        ],
        "causes": {
            cause: figures(share) | {"advice": _advice(cause, subject.run)}
            for cause, share in found.claimed.items()
        },
        "not_claimed": {c: figures(s) for c, s in found.shares.items() if not s.is_claimed},
        "blind": blind
        and {"share": blind.value, "low": blind.low, "high": blind.high, "asked": blind.count},
        "unfinished": [each.case.id for each in found.unfinished],
    }


def _write_failures(file: Path, subject: Subject, found: Findings) -> None:
    rows = [_HEADINGS + ["mark"] * found.has_partial_marks]
    for each in found.failures:
        case, description = each.case, each.tries.get(Step(Change.DESCRIPTION))
        # With rotated options, a reply's letter would not fit the question as the sheet has it.
        right = [t.reply for t in each.tries.values() if t.is_right and not t.step.variant]
        texts = [str(case.id), " | ".join(case.categories), case.question, case.answer, case.reply]
        texts += [description.reply if description else "", "".join(right[:1])]
        cells = [text_cell(t[-LONGEST_CELL:]) for t in (*texts, subject.task.questions.location)]
        label = [each.evidence.cause, "firm" if found.is_firm(each) else "tentative"]
        tallies = [_tally(each, change) for change in _MARKED]
        mark = [f"{case.mark:g}"] * found.has_partial_marks
        rows.append([*cells[:2], *label, *cells[2:], *tallies, *mark])
    write_csv(file, rows)


def _tally(failure: Examined, change: Change) -> str:
    """In words, since a spreadsheet takes "1/3" for a date."""
    marks = [each.mark for each in failure.tries.values() if each.step.change is change]
    return f"{sum(marks):.3g} of {len(marks)}" if marks else ""
