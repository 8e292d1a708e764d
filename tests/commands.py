"""Running an `eyechart` command in this process."""

import json

from click.testing import CliRunner

from eyechart.cli.main import main


def eyechart(*args):
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def as_json(name, *args, code=0):
    result = eyechart(name, *args, "--format", "json")
    assert result.exit_code == code, result.output
    return json.loads(result.stdout)


def refused(name, *args):
    """The message with which a command turns down bad input."""
    result = eyechart(name, *args)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr
