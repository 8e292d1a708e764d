"""`eyechart init`."""

import os
from importlib.resources import files

import click

from eyechart.errors import EyechartError

_FILES = {
    "lean.yaml": "For smaller logs and faster runs: inspect eval … --run-config lean.yaml",
    ".env.example": "Copy it to .env, and fill in your keys.",
}


@click.command()
def init() -> None:
    """Write lean.yaml and .env.example here. Nothing is overwritten."""
    for name, use in _FILES.items():
        if os.path.lexists(name):
            click.echo(f"{name} is already here, and was left as it is.")
            continue
        # Shipped without its dot, since packaging leaves out hidden files.
        content = (files("eyechart") / "data/starter" / name.lstrip(".")).read_bytes()
        try:
            with open(name, "xb") as file:
                file.write(content)
        except OSError as error:
            raise EyechartError(f"Can't write {name}: {error.strerror}.") from None
        click.echo(f"Wrote {name}. {use}")
