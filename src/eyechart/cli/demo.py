"""`eyechart demo`: a suite of generated questions and a short game, with a local model."""

import importlib.util
import io
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from logging import ERROR
from pathlib import Path
from typing import Any

import click
import yaml
from huggingface_hub.utils.logging import set_verbosity
from inspect_ai import eval
from inspect_ai.model import get_model

from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.cli.complete import summary
from eyechart.cli.suite import run as run_command
from eyechart.errors import WITH_ADVICE, EyechartError, brief
from eyechart.files.text import write_lines
from eyechart.game.players import SAMPLES
from eyechart.game.svg.render import Renderer, renderer_version
from eyechart.results.figures import thresholds_of
from eyechart.results.report import read_report
from eyechart.results.terminal import tell
from eyechart.site.build import build_site
from eyechart.store.logs import logs_in
from eyechart.store.marks import is_complete
from eyechart.tasks.draw_guess import draw_guess

_SETTINGS: dict[str, Any] = {"max_tokens": 24, "max_connections": 1}
_SUITE, _SITE = Path("logs/demo/suite.yaml"), Path("site")
_SEASON = _SUITE.with_name("season.yaml")
# Sized to stay inside five minutes on two cores that have bfloat16.
_BENCHMARKS = [
    {"task": "visual_qa", "name": "own sheet", "dataset": "example"},
    {
        "task": "perceptionbench",
        "name": "probes",
        "dataset": "probes",
        "judge": "match",
        "limit": 20,
    },
    {"task": "vstar_bench", "name": "search", "dataset": "probes", "limit": 8},
    {"task": "acuity", "families": "letters,colour", "per_level": 3},
]


@click.command()
@click.option("--model", default="hf-vision/HuggingFaceTB/SmolVLM-500M-Instruct", show_default=True)
def demo(model: str) -> bool:
    """Score a small local model on generated questions. Needs no key."""
    api = get_model(model).api
    if isinstance(api, HFVisionAPI):
        with _step(f"Loading {api.model_name} (the first run downloads it: 1 GB by default)"):
            set_verbosity(ERROR)  # The hub's logger holds the real standard error.
            api.load()
    entry, renderer = {"model": model, "name": model.rpartition("/")[2], **_SETTINGS}, _renderer()
    suite = {"log_dir": ".", "log_images": True, "models": [entry], "benchmarks": _BENCHMARKS}
    players = [entry, {"drawings": SAMPLES}]
    season = {"name": "demo", "words": "en", "renderer": renderer, "players": players}
    for file, content in ((_SUITE, suite), (_SEASON, season)):
        write_lines(file, yaml.safe_dump(content, sort_keys=False).splitlines())
    click.echo(f"[1/2] eyechart run {_SUITE}", err=True)
    if not (run_command.main([str(_SUITE)], standalone_mode=False) and _play(model, renderer)):
        return False
    report = read_report([str(_SUITE.parent)])
    for run in (run for b in report.boards if b.description.kind == "thresholds" for run in b.runs):
        click.echo(f"\nThe eye chart: {run.name}")
        for family, threshold in thresholds_of(run).items():
            click.echo(f"  {family}: {threshold}")
    # The questions are our own, so no licence keeps them out.
    click.echo(_what_next(build_site(report, _SITE, with_questions=True)))
    return True


def _play(model: str, renderer: Renderer) -> bool:
    """Draw & Guess is no part of a suite."""
    folder = str(_SUITE.parent / "game")
    logs = [log for log in logs_in(folder) if log.eval.model == model and is_complete(log)]
    with _step("[2/2] Guessing 10 drawings") as said:
        game = draw_guess(words="en", drawings=SAMPLES, renderer=renderer)
        logs = logs or eval(game, model, limit=10, log_dir=folder, display="none", **_SETTINGS)
    if not (is_whole := bool(logs) and is_complete(logs[-1])):
        click.echo(said.getvalue(), err=True, nl=False)  # It names the causes.
    for log in logs[-1:]:
        click.echo(f"\n{summary(log)}")
        if log.error:
            tell(f"The run failed: {brief(log.error.message, WITH_ADVICE)}")
    return is_whole


@contextmanager
def _step(doing: str) -> Iterator[io.StringIO]:
    """One line of progress. What libraries print meanwhile is held back."""
    click.echo(f"{doing}…", err=True)
    with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
        yield said


def _renderer() -> Renderer:
    """The default, unless libcairo is missing and resvg is installed."""
    try:
        renderer_version("cairosvg")
    except EyechartError:
        if importlib.util.find_spec("resvg_py"):
            return "resvg"
    return "cairosvg"


def _what_next(site: Path) -> str:
    scripts = Path(sys.executable).parent
    on_path = shutil.which("inspect") == shutil.which("inspect", path=scripts)
    activate = "" if on_path else f"  source {scripts / 'activate'}\n"
    return f"""
These questions and drawings are eyechart's own; the scores show that it works,
not how a model ranks.

Next, open the report, {site}, in a browser. For the transcripts:
{activate}  inspect view

To draw for the model yourself:
  eyechart season serve {_SEASON}

Then try a hosted model on the real benchmark (a 1.6 GB download; --limit keeps the bill small):
  export OPENAI_API_KEY=…
  inspect eval eyechart/perceptionbench --model openai/MODEL \\
    --model-role grader=openai/JUDGE --limit 20"""
