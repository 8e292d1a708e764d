"""Keeping runs together when completing one of them mended an image, and so changed the data."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from eyechart.results.answers import Answer
from eyechart.store.outcomes import Outcome
from eyechart.store.sources import Source


def data_hashes(
    sources: Sequence[Source],
    attempts: Mapping[str, Sequence[Answer]],
    rows: Mapping[str, Hashable],
) -> dict[str, str]:
    """The data that each log is ranked on. All three mappings are by location.

    A row on data that was mended later counts as on the mended data, unless it answered a
    question that is known to differ there. `sources` are oldest first.
    """
    newest = {source.header.eval.task_id: source.record.data.sha256 for source in sources}
    hashes = {source.location: newest[source.header.eval.task_id] for source in sources}
    for versions in _versions(sources):
        latest, groups = versions[-1], defaultdict(list)
        for sha256 in reversed(versions):
            for log in (log for log in hashes if hashes[log] == sha256):
                groups[sha256, rows[log]].append(log)
        known = {
            attempt.id: attempt.sha256
            for source in sources
            if source.record.data.sha256 == latest
            for attempt in attempts[source.location]
            if attempt.sha256
        }
        for (sha256, _), logs in groups.items():
            answered = {
                attempt.id: attempt.sha256
                for log in logs
                for attempt in attempts[log]
                if attempt.outcome is not Outcome.MISSING
            }
            if sha256 == latest or all(known.get(id, own) == own for id, own in answered.items()):
                known |= answered
                hashes |= dict.fromkeys(logs, latest)
    return hashes


def _versions(sources: Sequence[Source]) -> list[list[str]]:
    """For each dataset that was mended, the hashes that it has had, the latest last."""
    datasets: list[list[str]] = []
    previous: dict[str, str] = {}
    for source in sources:
        run, now = source.header.eval.task_id, source.record.data.sha256
        before, previous[run] = previous.get(run, now), now
        if before != now:
            linked = [each for each in datasets if before in each or now in each]
            earlier = dict.fromkeys([*(sha256 for each in linked for sha256 in each), before])
            datasets = [each for each in datasets if each not in linked]
            datasets.append([*(sha256 for sha256 in earlier if sha256 != now), now])
    return datasets
