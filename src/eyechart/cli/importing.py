"""`eyechart import`."""

import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

import click
import yaml

from eyechart.cli.arguments import flag, format_option
from eyechart.errors import EyechartError
from eyechart.imports.harnesses import read_runs
from eyechart.imports.importing import MATCH, RECORDED, Import, ImportOptions, write_log
from eyechart.imports.output import results, warnings
from eyechart.imports.saved import MAPPABLE
from eyechart.options import as_pairs
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, tell, warn
from eyechart.results.text import cost_cells, counted
from eyechart.store.logs import sole_use
from eyechart.store.prices import read_prices


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path), metavar="FILE")
@click.option("--benchmark", metavar="TASK", help="By default, the one that its name says.")
@click.option("--model", metavar="NAME", help="By default, the one that its name says.")
@click.option("--dataset", metavar="PATH", help="A local copy of the benchmark's data.")
@click.option("--log-dir", default="logs", envvar="INSPECT_LOG_DIR", show_default=True)
@click.option(
    "--judge",
    metavar="MODEL|match|recorded",
    help="Mark by a judge model, by rule, or by the file's own verdicts.",
)
@click.option("--columns", metavar="PAIRS", help="A table's own names: id:Number,reply:Output")
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook has the replies.")
@click.option("-T", "options", multiple=True, metavar="NAME=VALUE", help="An option of the task.")
@flag("--partial", help="Questions that the file lacks were never asked.")
@flag("--allow-other-keys", help="Go on though its targets are not ours.")
@flag("--dry-run", help="Check it, count the judge's calls, and stop.")
@click.option("--prices", metavar="FILE", help="With --dry-run, for the cost of those calls.")
@click.option("--max-connections", type=click.IntRange(1), help="For the judge.")
@click.option("--max-retries", type=click.IntRange(0), help="For the judge.")
@format_option("md")
def import_replies(path: Path, dry_run: bool, format: str, **given: Any) -> bool:
    """Turn saved replies into an Inspect log, and explain any gap from their score to ours.

    FILE is a file or a run's folder of VLMEvalKit, lmms-eval or evalscope, or any table with the
    columns `id` and `reply`. The model is not called.
    """
    limits = {name: given.pop(name) for name in ("max_connections", "max_retries")}
    prices = given.pop("prices")
    with redirect_stdout(sys.stderr):  # Libraries and users' tasks may print.
        imports = _prepare(path, **given)
    if dry_run:
        _print_calls(imports, prices, format)
        return True
    for each in imports:
        each.check_judge()
    calls, folder = sum(len(each.unjudged) for each in imports), imports[0].options.log_dir
    sections, rows = [], []
    with sole_use(folder, "`eyechart import`", "import.") if calls else nullcontext():
        if calls:
            tell(f"Asking {imports[0].judge} for {counted(calls, 'verdict')}.")
        for each in imports:
            each.take_verdicts(**limits)
            own, row = results(each, *write_log(each))
            sections += own
            rows.append(row)
    output(format, sections, rows[0] if len(rows) == 1 else rows)
    warn(*(text for row in rows for text in row["warnings"] if format == "json"))
    return not any(each.unjudged for each in imports)


def _prepare(path: Path, columns: str | None, sheet: str | None, **given: Any) -> list[Import]:
    options = _options(**given)
    runs = read_runs(path, options.benchmark, _columns(columns or ""), sheet)
    models, benchmarks = {run.model for run in runs}, {run.dataset for run in runs}
    if (options.model and len(models) > 1) or (options.arguments and len(benchmarks) > 1):
        files = "".join(f"\n  {run.file}" for run in runs)
        cause = "--model, --dataset and -T are for one model or benchmark"
        raise EyechartError(f"{path} holds {len(runs)} runs, and {cause}. Name one:{files}")
    return [Import(run, options) for run in runs]


def _options(options: Sequence[str], judge: str | None, **given: Any) -> ImportOptions:
    arguments: dict[str, Any] = {"dataset": dataset} if (dataset := given.pop("dataset")) else {}
    for name, _, value in (option.partition("=") for option in options):
        is_plain = re.fullmatch(r"(?i)true|false|\d+|\{.*\}", value)
        try:
            arguments[name.replace("-", "_")] = yaml.safe_load(value) if is_plain else value
        except yaml.YAMLError:
            raise click.BadParameter(f"{value!r} can't be read", param_hint=f"-T {name}") from None
    as_option = arguments.pop("judge", None)
    if judge and as_option in ("model", "fallback"):
        given["judged"] = as_option
    judge = judge or as_option
    if judge and judge not in (MATCH, RECORDED) and "/" not in str(judge):
        cause = f"expected PROVIDER/MODEL, {MATCH} or {RECORDED}, not {judge}"
        raise click.BadParameter(cause, param_hint="--judge")
    given["benchmark"] = given["benchmark"] and given["benchmark"].removeprefix("eyechart/")
    given["judge_prompt"] = arguments.pop("judge_prompt", None)
    given["log_dir"] = given["log_dir"].removeprefix("file://").rstrip("/")
    return ImportOptions(arguments=arguments, judge=judge, **given)


def _columns(given: str) -> dict[str, str]:
    chosen = {}
    for ours, theirs in as_pairs(given).items():
        if ours.lower() not in MAPPABLE or not theirs:
            cause = f"expected pairs like reply:Output, each for one of {', '.join(MAPPABLE)}"
            raise click.BadParameter(f"{cause}; not {ours!r}", param_hint="--columns")
        chosen[ours.lower()] = theirs
    return chosen


def _print_calls(imports: Sequence[Import], prices: str | None, format: str) -> None:
    headings, cells, rows = ["Model", "Benchmark", "Replies", "Judge's calls"], [], []
    for each in imports:
        row: dict[str, object] = {"model": each.model, "benchmark": each.task.benchmark.name}
        row |= {"replies": len(each.run.replies), "judge_calls": len(each.unjudged)}
        cost = each.judge_cost(read_prices(prices).get(each.judge or "")) if prices else None
        cells.append([*row.values(), *(cost_cells(cost) if prices else ())])
        rows.append(row | {"judge_cost": cost} if prices else row)
    grid = Grid(headings + ["Cost", "Range"] * bool(prices), cells, (0, 1))
    cautions = [f"{each.model}: {text}" for each in imports for text in warnings(each)]
    section = Section("To import", grids=[grid], cautions=cautions)
    output(format, [section], rows[0] if len(rows) == 1 else rows)
