"""Logs that rank together although their data's hash or their rule's version differs."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from inspect_ai.scorer import Target

from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.results.answers import Answer, samples_of
from eyechart.results.markings import Scores
from eyechart.results.plans import Logs
from eyechart.store.outcomes import Outcome
from eyechart.store.sources import Source


def brought_up_to_date(logs: Logs) -> Logs:
    """Earlier marks count as today's, if those are beside them and today's rule gives the same.

    It is all or none for one set of questions, so that runs which ranked together still do. A
    suite marks its own replies again.
    """
    alike: dict[object, list[tuple[Scores, list[Answer]]]] = defaultdict(list)
    for scores, answers in (each for own in logs.values() for each in own):
        record, marking = scores.source.record, scores.marking
        if not (marking.judge or record.suite):
            kind = record.data.sha256, record.prompt_sha256, marking.scorer
            alike[kind].append((scores, answers))
    raised: dict[int, Scores] = {}
    for own in alike.values():
        version = max(scores.marking.rule_version for scores, _ in own)
        earlier = [each for each in own if each[0].marking.rule_version < version]
        if all(_still_hold(answers) for _, answers in earlier):
            for scores, _ in earlier:
                marking = scores.marking._replace(rule_version=version)
                raised[id(scores)] = replace(scores, marking=marking)
    return {
        log: [(raised.get(id(scores), scores), answers) for scores, answers in own]
        for log, own in logs.items()
    }


def _still_hold(answers: Sequence[Answer]) -> bool:
    from eyechart.rules.rules import RULES  # Compiling its patterns takes a moment.

    marked = [a for a in answers if not a.options and not a.is_missing]
    for answer, sample in samples_of(marked):
        rule, output = RULES[sample.metadata.get("rule", "")], sample.output
        keys, reply = list(Target(sample.target)), reply_text(output)
        match = reply and rule.mark(sample.metadata["question"], keys, reply, is_cut_off(output))
        if bool(match and match.correct) != (answer.outcome is Outcome.CORRECT):
            return False
    return True


def data_hashes(
    sources: Sequence[Source],
    answers: Mapping[str, Sequence[Answer]],
    rows: Mapping[str, Hashable],
) -> dict[str, str]:
    """The data that each log is ranked on. All three mappings are by location.

    Completing a run may repair an image, and so change the data. A row on the old data counts as
    on the new, unless it answered a question that is known to differ there. `sources` are oldest
    first.
    """
    newest = {source.header.eval.task_id: source.record.data.sha256 for source in sources}
    hashes = {source.location: newest[source.header.eval.task_id] for source in sources}
    for versions in _versions(sources):
        latest, groups = versions[-1], defaultdict(list)
        for sha256 in reversed(versions):
            for log in (log for log in hashes if hashes[log] == sha256):
                groups[sha256, rows[log]].append(log)
        known = {
            answer.id: answer.sha256
            for source in sources
            if source.record.data.sha256 == latest
            for answer in answers[source.location]
            if answer.sha256
        }
        for (sha256, _), logs in groups.items():
            answered = {
                answer.id: answer.sha256
                for log in logs
                for answer in answers[log]
                if not answer.is_missing
            }
            if sha256 == latest or all(known.get(id, own) == own for id, own in answered.items()):
                known |= answered
                hashes |= dict.fromkeys(logs, latest)
    return hashes


def _versions(sources: Sequence[Source]) -> list[list[str]]:
    """For each dataset that was repaired, the hashes that it has had, the latest last."""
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
