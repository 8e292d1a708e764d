"""Where a model is reached. Checkpoints that are served under one name differ only in that."""

import os
from urllib.parse import urlsplit

from inspect_ai.log import EvalLog

from eyechart.calls.entries import ModelEntry
from eyechart.files.yaml import Place, YamlFile
from eyechart.hashes import sha256_of
from eyechart.store.record import RunRecord


def address_variable(model: str) -> str:
    """The environment variable from which Inspect takes the address of `model`."""
    provider, service = model.upper().replace("-", "_").split("/")[:2]
    return f"{service if provider == 'OPENAI_API' else provider}_BASE_URL"


def address_of(entry: ModelEntry) -> str | None:
    """A hash, for the log. None if neither the entry nor the environment gives one."""
    return _hashed(entry.base_url or os.environ.get(address_variable(entry.model or "/")))


def _hashed(url: str | None) -> str | None:
    """Without a password or a query, which a log leaves out."""
    if not url:
        return None
    parts = urlsplit(url)
    return sha256_of([parts.netloc.rpartition("@")[2].lower(), parts.path.rstrip("/")])[:16]


def refuse_changed_address(source: YamlFile, place: Place, entry: ModelEntry, log: EvalLog) -> None:
    """`log` holds results under the name of `entry`."""
    record, given = RunRecord.of(log), log.eval.model_base_url
    if entry.several_addresses or not (record and entry.model):
        return
    then, now = record.address or _hashed(given), address_of(entry)
    if then is None:  # Older logs have only a hash of each variable.
        variable = record.endpoints.get(address_variable(entry.model))
        has_moved = bool(entry.base_url) and variable != sha256_of(entry.base_url)
    else:  # A machine that only reads the results may lack the variable.
        has_moved = then != now and bool(given or now)
    if has_moved:
        here = "this `base_url`" if entry.base_url else f"${address_variable(entry.model)}"
        raise source.error(
            (*place, "base_url"),
            f"{entry.name} has results from {given or 'another address'}, and {here} is not that. "
            "If it is another model or checkpoint, give it a new `name`. If the same model has "
            "several addresses, as in a job array, add `several_addresses: true` to its entry.",
        )
