"""`eyechart check`."""

from collections.abc import Sequence
from typing import Any

import click
import yaml
from inspect_ai.model import GenerateConfig, ModelConfig

from eyechart.calls.models import connect
from eyechart.cli.arguments import format_option, named_value
from eyechart.diagnosis.serving import Check
from eyechart.results.suite_file import SuiteFile
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, tell


@click.command()
@click.argument("model", metavar="MODEL|SUITE")
@click.option("--model-base-url", metavar="URL", help="As in Inspect.")
@click.option("-M", "arguments", multiple=True, metavar="NAME=VALUE", help="As in Inspect.")
@click.option("--max-tokens", type=click.IntRange(1), help="For each reply.")
@click.option("--log-dir", default="logs", envvar="INSPECT_LOG_DIR", show_default=True)
@format_option("md")
def check(model: str, arguments: Sequence[str], log_dir: str, format: str, **given: Any) -> bool:
    """Find out what a model's server does with images, in about 30 calls.

    It exits 1 if the model doesn't see them. Given a suite's file, it checks each of its models.
    """
    config = GenerateConfig(max_tokens=given["max_tokens"])
    if is_suite := model.lower().endswith((".yaml", ".yml")):
        suite = SuiteFile.read(model).suite
        named = {
            each.name: ModelConfig(
                model=each.model,
                config=suite.shared.merge(each.config).merge(config),
                base_url=each.base_url,
                args=each.model_args,
            )
            for each in suite.models
        }
    else:
        args = {n: yaml.safe_load(v) for n, v in (named_value("-M", each) for each in arguments)}
        address = given["model_base_url"]
        named = {model: ModelConfig(model=model, config=config, base_url=address, args=args)}
    checks, sections, rows = {name: Check(connect(own)) for name, own in named.items()}, [], []
    for name, each in checks.items():
        tell(f"Checking {name}.")
        each.run(f"{log_dir}/checks")
        grid = Grid(["Check", "Finding"], [finding[:2] for finding in each.findings], (0, 1))
        notes = [f"{topic}: {change}" for topic, _, change in each.findings if change]
        notes.append(f"Its {each.calls} calls are in {each.facts['log']}")
        sections.append(Section(name, grids=[grid], notes=notes))
        findings = [finding._asdict() for finding in each.findings]
        rows.append({"name": name, "coordinates": None} | each.facts | {"findings": findings})
    output(format, sections, rows if is_suite else rows[0])
    return all(each.facts["sees_images"] for each in checks.values())
