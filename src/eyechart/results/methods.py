"""A paragraph on how a scorecard's runs were made, from what their logs record."""

from collections import defaultdict

from eyechart.results.columns import Column
from eyechart.results.names import file_name, public
from eyechart.results.scorecard import Scorecard
from eyechart.store.record import RunRecord
from eyechart.store.settings import option_labels, short_hash


def methods(card: Scorecard) -> str:
    runs = [each for column in card.columns for each in column.runs.items()]
    logs = [source.header.eval for _, run in runs for source in run.sources]
    versions = [
        f"{title} {' and '.join(own)}"
        for name, title in (("eyechart", "eyechart"), ("inspect_ai", "Inspect"))
        if (own := sorted({log.packages[name] for log in logs if name in log.packages}))
    ]
    sentences = [f"The runs were made with {' and '.join(versions)}."] * bool(versions)
    sentences += [_benchmark(c, c.record) for each in card.sets for c in each.columns if c.record]
    by_settings: dict[str, dict[str, None]] = defaultdict(dict)
    for name, run in runs:
        known = ", ".join(option_labels(run.settings)) or "the provider's default settings"
        by_settings["settings that are not known" if run.imported else known][name] = None
    sentences += [f"{', '.join(names)} ran with {own}." for own, names in by_settings.items()]
    return public(" ".join([*sentences, "A missing or unreadable answer scores 0."]))


def _benchmark(column: Column, record: RunRecord) -> str:
    data, basis, run = record.data, column.board.basis, column.fullest
    source = f"{data.location} at revision {(data.revision or '')[:8]}"
    if not data.revision:
        source = f"{file_name(data.location)}, with the hash {short_hash(data.sha256)}"
    about = f"{source}, {column.size}" + f"; it has {data.departure}" * bool(data.departure)
    # Older logs have only a hash of the prompt.
    prompt = f"the prompt {basis['prompt']}" if "prompt" in basis else "the data's own prompt"
    if record.imported:
        prompt = f"replies from {record.imported.harness}"
    elif record.prompt_by:
        prompt = f"{record.prompt_by} prompt" + " and a closing line" * bool(record.closing)
    is_ours = record.marked_by and not record.rule and run.scorer != "recorded_verdict"
    rule = " or ".join(record.marked_by) if is_ours else basis["scoring"]
    marking = f"marked by {rule}, with no judge"
    if run.judge:
        whose = basis["judge prompt"].partition(" (")[0]
        judge = f"the judge {basis['judge']} with {whose} prompt"
        is_first = run.scorer == "perception_judge"
        marking = f"marked by {judge if is_first else f'{rule} where a rule can, else by {judge}'}"
    how = ", ".join(
        filter(None, [prompt, basis.get("pictures"), marking, *option_labels(run.options)])
    )
    return f"{column.title} ({about}): {how}."
