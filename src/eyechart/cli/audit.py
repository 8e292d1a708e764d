"""`eyechart audit`: a run's judge against a second judge or a person."""

import json
import sys
from pathlib import Path

import click
from click.core import ParameterSource

_FILE = click.Path(dir_okay=False, path_type=Path)
_FOR_A_MODEL = ("judge_prompt", "log_dir", "max_connections", "max_retries")


@click.command()
@click.argument("log")
@click.option("--size", type=click.IntRange(1), default=300, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--model", "--judge", "model", metavar="NAME", help="The model to use as second judge."
)
@click.option("--sheet", type=_FILE, metavar="OUT.csv", help="Write a sheet for a person.")
@click.option("--read", type=_FILE, metavar="FILLED.csv", help="Read a filled-in sheet.")
@click.option("--judge-prompt", metavar="FILE", help="By default, the run's own.")
@click.option(
    "--log-dir", metavar="DIR", help="For the audit's log. By default, audits/ beside LOG."
)
@click.option("--max-connections", type=click.IntRange(1))
@click.option("--max-retries", type=click.IntRange(0))
@click.option("--board", metavar="TEXT", help="If several rankings fit: part of one's title.")
@click.option("--format", "form", type=click.Choice(["table", "json"]), default="table")
def audit(
    log: str,
    size: int,
    seed: int,
    model: str | None,
    sheet: Path | None,
    read: Path | None,
    judge_prompt: str | None,
    log_dir: str | None,
    max_connections: int | None,
    max_retries: int | None,
    board: str | None,
    form: str,
) -> None:
    """Measure how often a run's judge agrees with a second judge or a person.

    It draws a seeded sample of the judged questions in LOG, a log or a folder with one run. Give
    one of --model, --sheet and --read. If you run it again, it asks only for missing verdicts.
    """
    if sum(map(bool, (model, sheet, read))) != 1:
        raise click.UsageError("Give one of --model NAME, --sheet OUT.csv and --read FILLED.csv.")
    if not model and (stray := next(filter(_is_given, _FOR_A_MODEL), None)):
        raise click.UsageError(f"--{stray.replace('_', '-')} needs --model.")

    from eyechart.cli.dotenv import load_dotenv
    from eyechart.cli.terminal import show, tell
    from eyechart.diagnosis.audit_filled import read_filled
    from eyechart.diagnosis.audit_findings import Draw
    from eyechart.diagnosis.audit_items import read_judged
    from eyechart.diagnosis.audit_second_judge import SecondJudge, judge_again
    from eyechart.diagnosis.audit_sheet import write_sheet
    from eyechart.diagnosis.audit_tables import findings_sections, sheet_sections
    from eyechart.errors import EyechartError

    load_dotenv()
    judged = read_judged(log, board)
    if sheet:
        items = judged.sample(size, seed)
        write_sheet(sheet, items, seed)
        draw = Draw.of(judged, seed, len(items))
        if form == "json":
            click.echo(json.dumps(draw.model_dump() | {"sheet": str(sheet)}, indent=2))
        else:
            show(sheet_sections(draw, log, sheet, board))
        return
    if read:
        found = read_filled(judged, read)
        other_size = _is_given("size") and min(size, found.eligible) != found.sampled
        if other_size or (_is_given("seed") and seed != found.seed):
            raise EyechartError(
                f"{read}: this sheet was written with --size {found.sampled} --seed {found.seed}."
            )
    else:
        judge = SecondJudge(model or "", judge_prompt, log_dir, max_connections, max_retries)
        found = judge_again(judged, size, seed, judge, tell)
    if form == "json":
        click.echo(json.dumps(found.model_dump(), indent=2))
    else:
        show(findings_sections(found, by_model=bool(model)))
    if not found.complete:
        sys.exit(1)


def _is_given(option: str) -> bool:
    return click.get_current_context().get_parameter_source(option) is not ParameterSource.DEFAULT
