"""`eyechart import`."""

import json
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from eyechart.imports.importing import Import, Request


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
@click.option("--partial", is_flag=True, help="Questions that the file lacks were never asked.")
@click.option("--allow-other-keys", is_flag=True, help="Go on though its targets are not ours.")
@click.option("--dry-run", is_flag=True, help="Check it, count the judge's calls, and stop.")
@click.option("--max-connections", type=click.IntRange(1), help="For the judge.")
@click.option("--max-retries", type=click.IntRange(0), help="For the judge.")
@click.option("--format", type=click.Choice(["table", "md", "json"]), default="table")
def import_replies(path: Path, dry_run: bool, format: str, **given: Any) -> None:
    """Turn saved replies into an Inspect log, and explain any gap from their score to ours.

    FILE is a file or a run's folder of VLMEvalKit, lmms-eval or evalscope, or any table with the
    columns `id` and `reply`. The model is not called.
    """
    from eyechart.calls.folders import sole_use
    from eyechart.cli.dotenv import load_dotenv
    from eyechart.cli.terminal import tell
    from eyechart.results.tables import counted

    load_dotenv()
    limits = {name: given.pop(name) for name in ("max_connections", "max_retries")}
    with redirect_stdout(sys.stderr):  # Libraries and users' tasks may print.
        imports = _prepare(path, **given)
    if dry_run:
        _print_calls(imports, format)
        return
    for each in imports:
        each.check_judge()
    calls, folder = sum(each.calls for each in imports), imports[0].request.log_dir
    with sole_use(folder, "`eyechart import`", "import.") if calls else nullcontext():
        if calls:
            tell(f"Asking {imports[0].judge} for {counted(calls, 'verdict')}.")
        for each in imports:
            each.finish(**limits)
    _print(imports, Path() if "://" in folder else Path(folder), format)
    if any(each.unjudged for each in imports):
        sys.exit(1)


def _prepare(path: Path, columns: str | None, sheet: str | None, **given: Any) -> list["Import"]:
    from eyechart.errors import EyechartError
    from eyechart.imports.finding import find_runs
    from eyechart.imports.importing import Import

    request = _request(**given)
    found = find_runs(path, _columns(columns or ""), sheet)
    if request.benchmark and len(found) > 1:
        wanted = request.benchmark.removeprefix("eyechart/")
        named = [each for each in found if (each.benchmark or "").startswith(wanted)]
        found = named or [each for each in found if not each.benchmark] or found
    if len(found) > 1 and (request.model or request.arguments):
        runs = [each.read() for each in found]
        models, benchmarks = {run.model for run in runs}, {run.dataset for run in runs}
        if (request.model and len(models) > 1) or (request.arguments and len(benchmarks) > 1):
            files = "".join(f"\n  {each.file}" for each in found)
            cause = "--model, --dataset and -T are for one model or benchmark"
            raise EyechartError(f"{path} holds {len(found)} runs, and {cause}. Name one:{files}")
        return [Import(run, request) for run in runs]
    return [Import(each.read(), request) for each in found]


def _request(
    options: Sequence[str], dataset: str | None, judge: str | None, log_dir: str, **given: Any
) -> "Request":
    import yaml

    from eyechart.imports.importing import MATCH, RECORDED, Request

    arguments: dict[str, Any] = {"dataset": dataset} if dataset else {}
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
    prompt, folder = arguments.pop("judge_prompt", None), log_dir.removeprefix("file://")
    return Request(
        arguments=arguments, judge=judge, judge_prompt=prompt, log_dir=folder.rstrip("/"), **given
    )


def _columns(given: str) -> dict[str, str]:
    from eyechart.imports.tables import MAPPABLE
    from eyechart.options import as_names

    chosen = {}
    for pair in as_names(given):
        ours, *theirs = (part.strip() for part in re.split("[:=]", pair, maxsplit=1))
        if ours.lower() not in MAPPABLE or not any(theirs):
            cause = f"expected pairs like reply:Output, each for one of {', '.join(MAPPABLE)}"
            raise click.BadParameter(f"{cause}; not {pair!r}", param_hint="--columns")
        chosen[ours.lower()] = theirs[0]
    return chosen


def _print_calls(imports: Sequence["Import"], format: str) -> None:
    from eyechart.cli.terminal import show
    from eyechart.imports.shown import warnings
    from eyechart.results.tables import Grid, Section

    rows = [(e.model, e.asked.task.benchmark.name, len(e.run.replies), e.calls) for e in imports]
    if format == "json":
        keys = ("model", "benchmark", "replies", "judge_calls")
        _print_json([dict(zip(keys, row, strict=True)) for row in rows])
        return
    grid = Grid(["Model", "Benchmark", "Replies", "Judge's calls"], rows, (0, 1))
    cautions = [f"{each.model}: {text}" for each in imports for text in warnings(each)]
    show([Section("To import", grids=[grid], cautions=cautions)], format)


def _print(imports: Sequence["Import"], sheets: Path, format: str) -> None:
    from eyechart.cli.terminal import show, tell
    from eyechart.imports import shown

    done = [(each, shown.write_sheet(each, sheets)) for each in imports]
    if format != "json":
        show([section for each in done for section in shown.sections(*each)], format)
        return
    _print_json([shown.as_row(*each) for each in done])
    for warning in (text for each in imports for text in shown.warnings(each)):
        tell(f"WARNING: {warning}")


def _print_json(rows: Sequence[object]) -> None:
    click.echo(json.dumps(rows[0] if len(rows) == 1 else rows, indent=1))
