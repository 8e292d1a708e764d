"""Making logs quickly, and reading a report in every place that it is shown."""

from pathlib import Path

import anyio
from inspect_ai import score_async
from inspect_ai.log import read_eval_log, write_eval_log

from tests import game, running
from tests.commands import as_json, eyechart
from tests.files import write_rows
from tests.site.pages import parsed, words

OTHER = "openai-api/wire/other"
# What only a live view or a killed run needs takes a third of a short run's time.
QUICK = {"log_realtime": False, "log_model_api": False, "ctl_server": False}

_shared_logs = {}


def run(*args, **options):
    return running.run(*args, **QUICK | options)


def run_game(drawer, guessers=(0, 1, 2), options=None, **args):
    return game.run_game(drawer, guessers, QUICK | (options or {}), **args)


def shared(make, server, *args, **options):
    """Calls `make` once for these arguments. Later tests get copies of the logs that it wrote."""
    if (key := repr((make, args, options))) not in _shared_logs:
        earlier = set(Path("logs").rglob("*.eval"))
        make(server, *args, **options)
        _shared_logs[key] = {f: f.read_bytes() for f in set(Path("logs").rglob("*.eval")) - earlier}
    for file, content in _shared_logs[key].items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return list(_shared_logs[key])


def usual_run(server, model=running.STUDENT, **options):
    """A shared run on `write_rows(4)`, in which only question 0 is wrong."""
    [file] = shared(_run_as_usual, server, model, **options)
    return read_eval_log(file.resolve())


def _run_as_usual(server, model, **options):
    reply, server.reply = server.reply, running.script({0: "Wrong."})
    run(write_rows(4), model, **options)
    server.reply = reply


def picked(*keys, task="perceptionbench", args=("logs",)):
    return [tuple(row[key] for key in keys) for row in as_json("report", *args)[task]]


def site_text(*args):
    """The English pages, and the Chinese ones."""
    eyechart("report", "logs", "--out", "site", *args)
    pages = [parsed(file) for file in Path("site").glob("*.html")]
    return [
        "\n".join(words(page) for page in pages if page.get("lang").startswith(language))
        for language in ("en", "zh")
    ]


def unwrapped(text):
    return " ".join(text.split())


def warns_in_every_format(text):
    results = [eyechart("report", "logs", "--format", f) for f in ("table", "md", "csv", "json")]
    return all(text in result.stderr for result in results) and text in unwrapped(results[0].stdout)


def rescore(log, scorer, action, judge=None, suffix="-scored"):
    """What `inspect score` does. Returns where it went."""
    log, roles = read_eval_log(log.location), judge and {"grader": judge}
    scored = anyio.run(lambda: score_async(log, [scorer], action=action, model_roles=roles))
    write_eval_log(scored, copy := log.location.replace(".eval", f"{suffix}.eval"))
    return copy
