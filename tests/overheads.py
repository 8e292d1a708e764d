"""Work that libraries repeat in every test and command, and that no test can see."""

import asyncio
import gc
import os
import ssl
import sys
from functools import cache

USES_INTERNET = "TEST_USES_INTERNET"


def cut():
    """For the rest of this process, and those forked from it."""
    # The SDKs make millions of objects, which the collector would walk again and again.
    gc.set_threshold(100_000)
    # The test tools are installed without bytecode, and compiling them is most of a short run.
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    _load_no_certificates()
    _draw_nothing_hidden()
    _parse_aws_models_once()
    _list_packages_once()


def forget_finished_tasks():
    """anyio searches every task at each read of a log, and only a full collection frees them."""
    tasks = getattr(asyncio.tasks, "_all_tasks", None) or set()
    for task in list(tasks):
        if task.done():
            tasks.discard(task)


def _load_no_certificates():
    """Loopback needs none, and every new client would load them all."""

    def if_needed(load):
        return lambda *args, **options: (
            load(*args, **options) if USES_INTERNET in os.environ else None
        )

    for name in ("load_verify_locations", "set_default_verify_paths"):
        setattr(ssl.SSLContext, name, if_needed(getattr(ssl.SSLContext, name)))


def _draw_nothing_hidden():
    """With no display, Inspect still lays out tables and tracebacks: half of a short run."""
    from rich.live import Live
    from rich.syntax import Syntax

    refresh = Live.refresh
    Live.refresh = lambda live: live.console.quiet or refresh(live)
    Syntax.__rich_console__ = lambda *_: []


def _parse_aws_models_once():
    """Inspect makes an S3 client for each read, and each client parses megabytes of JSON."""
    from botocore import session

    session.create_loader = cache(session.create_loader)


def _list_packages_once():
    """Outside the installed checkout, Inspect reads every package's metadata for each task."""
    from inspect_ai._util import package

    package.packages_distributions = cache(package.packages_distributions)
