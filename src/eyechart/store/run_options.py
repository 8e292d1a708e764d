"""What a run was started with that makes it a row of its own, besides its model's settings."""

from eyechart.store.sources import Source

# Rows' names list these first, in this order. Programs match on the names.
_FIRST = ("hint", "blind", "max_side", "image_first", "circular", "zoom", "max_zooms")
_LIMITS = [f"{of}_limit" for of in ("message", "token", "turn", "time", "working", "cost")]


def options_of(source: Source) -> dict[str, object]:
    """The task's options that are on, and Inspect's limits and solver."""
    spec, record = source.header.eval, source.record
    others = {name: value for name, value in spec.task_args.items() if name not in record.arguments}
    given = {name: value for name, value in (others | record.options).items() if not _is_off(value)}
    order = [*_FIRST, *sorted(given)]
    options: dict[str, object] = {name: given[name] for name in order if name in given}
    options |= {name: limit for name in _LIMITS if (limit := getattr(spec.config, name, None))}
    options |= {"solver": spec.solver} if spec.solver else {}
    options |= {"solver_args": spec.solver_args_passed} if spec.solver_args_passed else {}
    return options


def reducer_of(source: Source) -> str | None:
    """How the log's own score combines epochs, unless by their mean."""
    config = source.header.eval.config
    names = config.epochs_reducer or ["mean"]
    return ",".join(names) if (config.epochs or 1) > 1 and names != ["mean"] else None


def _is_off(value: object) -> bool:
    return value is None or value is False  # 0 is a value.
