"""`eyechart demo`: a suite of generated questions and a short game, with two local models."""

import importlib.util
import io
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from logging import ERROR
from pathlib import Path
from textwrap import fill
from typing import Any

import click
import yaml
from huggingface_hub.utils.logging import set_verbosity
from inspect_ai import eval
from inspect_ai.model import GenerateConfig, get_model

from eyechart.api import run_suite
from eyechart.calls.hf_vision import HFVisionAPI
from eyechart.errors import WITH_ADVICE, EyechartError, brief
from eyechart.files.text import write_lines
from eyechart.game.players import ROLE, SAMPLES
from eyechart.game.svg.render import Renderer, renderer_version
from eyechart.results.report import read_report
from eyechart.results.scorecard import Scorecard
from eyechart.results.terminal import tell
from eyechart.results.text import with_interval
from eyechart.site.build import build_site
from eyechart.store.logs import logs_in
from eyechart.store.marks import is_complete
from eyechart.tasks.draw_guess import draw_guess

_SETTINGS: dict[str, Any] = {"max_tokens": 24, "temperature": 0, "max_connections": 1}
_SUITE, _SITE = Path("logs/demo/suite.yaml"), Path("site")
_SEASON = _SUITE.with_name("season.yaml")
_MODELS = [f"hf-vision/HuggingFaceTB/SmolVLM-{size}-Instruct" for size in ("256M", "500M")]
_PROBES = {"task": "perceptionbench", "dataset": "probes", "judge": "match", "limit": 12}
# A picture takes a CPU some seconds, so there are only 40 calls with one.
_BENCHMARKS = [
    _PROBES | {"name": "perception"},
    {"task": "vstar_bench", "name": "search", "dataset": "probes", "limit": 4},
    _PROBES | {"name": "perception, blind", "blind": True},
]
_DRAWINGS = 4


@click.command()
@click.option("--model", "models", multiple=True, default=_MODELS, help="It may be repeated.")
def demo(models: Sequence[str]) -> bool:
    """Compare two small local models on generated questions. Needs no key."""
    entries = [{"model": each, "name": each.rpartition("/")[2], **_SETTINGS} for each in models]
    players, renderer = [*entries, {"drawings": SAMPLES}], _renderer()
    _write(_SEASON, {"name": "demo", "words": "en", "renderer": renderer, "players": players})
    # The first model's first score comes before anything else is loaded.
    for start, count, benchmarks in ((0, 1, _BENCHMARKS[:1]), (1, len(models), _BENCHMARKS)):
        for api in (get_model(model).api for model in models[start:count]):
            if isinstance(api, HFVisionAPI):
                with _step(f"Loading {api.model_name}, which the first run downloads"):
                    set_verbosity(ERROR)  # The hub's logger holds the real standard error.
                    api.load()
        _write(_SUITE, {"log_dir": ".", "models": entries[:count], "benchmarks": benchmarks})
        if not (result := run_suite(_SUITE)).complete:
            return False
        if benchmarks is not _BENCHMARKS:
            first = result.card.columns[0].runs[name := str(entries[0]["name"])]
            click.echo(f"{name} scores {with_interval(first.score)} on perception.\n")
    click.echo(f"\n{result}\n")
    if not _play(models, renderer):
        return False
    report = read_report([str(_SUITE.parent)])
    rounds = [each for game in report.games for each in game.rounds]
    for model in models:
        hits = [model in r.hits for r in rounds if model in (player.name for player in r.panel)]
        click.echo(f"{model.rpartition('/')[2]} guessed {sum(hits)} of {len(hits)} drawings.")
    # The questions are our own, so no licence keeps them out.
    site = build_site(report, _SITE, with_questions=True)
    click.echo(f"\n{fill(' '.join(_lessons(result.card)), 90)}\n{_what_next(site)}")
    return True


def _write(file: Path, content: object) -> None:
    write_lines(file, yaml.safe_dump(content, sort_keys=False).splitlines())


def _lessons(card: Scorecard) -> Iterator[str]:
    seeing, *_, blind = card.columns
    (best, run), *others = ((name, seeing.runs[name]) for name in seeing.clusters)
    yield (
        f"What it shows: {best} got {run.counts['correct']} of {len(run.answers)} perception "
        f"questions right, and {blind.runs[best].counts['correct']} with no picture at all."
    )
    for name, _ in others:
        is_level = seeing.entries[name].tier == 1
        yield f"A paired test {'cannot yet tell it from' if is_level else 'puts it above'} {name}."


def _play(models: Sequence[str], renderer: Renderer) -> bool:
    """Draw & Guess is no part of a suite."""
    folder, note = str(_SUITE.parent / "game"), {"demo": list(models)}
    logs = [log for log in logs_in(folder) if note.items() <= (log.eval.metadata or {}).items()]
    with _step("Playing Draw & Guess") as said:
        game = draw_guess(words="en", drawings=SAMPLES, renderer=renderer)
        guessers = [get_model(each, config=GenerateConfig(**_SETTINGS)) for each in models]
        options: dict[str, Any] = {"model_roles": {ROLE: guessers}, "metadata": note}
        options |= {"limit": _DRAWINGS, "log_dir": folder, "display": "none"}
        logs = list(filter(is_complete, logs)) or eval(game, None, **options)
    if logs and is_complete(logs[-1]):
        return True
    causes = (brief(log.error.message, WITH_ADVICE) for log in logs if log.error)
    tell(said.getvalue().strip(), *causes)
    return False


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

To draw for the models yourself:
  eyechart season serve {_SEASON}

Then try a hosted model on the real benchmark (a 1.6 GB download; --limit keeps the bill small):
  export OPENAI_API_KEY=…
  inspect eval eyechart/perceptionbench --model openai/MODEL \\
    --model-role grader=openai/JUDGE --limit 20"""
