"""Whether marks by an earlier version of the rule for open answers can rank with today's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from inspect_ai.scorer import Target

from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.results.answers import Answer, samples_of
from eyechart.results.markings import Scores
from eyechart.store.outcomes import Outcome
from eyechart.store.sources import Source

Marked = list[tuple[Scores, list[Answer]]]


def brought_up_to_date(logs: Mapping[Source, Marked]) -> dict[Source, Marked]:
    """Earlier marks count as today's, if those are beside them and today's rule gives the same.

    It is all or none for one set of questions, so that runs which ranked together still do. A
    suite marks its own replies again.
    """
    alike: dict[object, Marked] = defaultdict(list)
    for scores, attempts in (each for own in logs.values() for each in own):
        record, marking = scores.source.record, scores.marking
        if not (marking.judge or record.suite):
            kind = record.data.sha256, record.prompt_sha256, marking.scorer
            alike[kind].append((scores, attempts))
    raised: dict[int, Scores] = {}
    for own in alike.values():
        version = max(scores.marking.rule_version for scores, _ in own)
        earlier = [each for each in own if each[0].marking.rule_version < version]
        if all(_still_hold(attempts) for _, attempts in earlier):
            for scores, _ in earlier:
                marking = scores.marking._replace(rule_version=version)
                raised[id(scores)] = replace(scores, marking=marking)
    return {
        log: [(raised.get(id(scores), scores), attempts) for scores, attempts in own]
        for log, own in logs.items()
    }


def _still_hold(attempts: Sequence[Answer]) -> bool:
    from eyechart.rules.rules import RULES  # Compiling its patterns takes a moment.

    marked = [a for a in attempts if not a.options and a.outcome is not Outcome.MISSING]
    for attempt, sample in samples_of(marked):
        rule, output = RULES[sample.metadata.get("rule", "")], sample.output
        keys, reply = list(Target(sample.target)), reply_text(output)
        match = reply and rule.told(sample.metadata["question"], keys, reply, is_cut_off(output))
        if bool(match and match.correct) != (attempt.outcome is Outcome.CORRECT):
            return False
    return True
