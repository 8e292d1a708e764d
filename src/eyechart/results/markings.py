"""Who marked a set of scores. `inspect score` can make this differ from the log's header."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from inspect_ai.event import ModelEvent, ScoreEvent
from inspect_ai.log import EvalSampleSummary, read_eval_log_sample

from eyechart.store.naming import told_apart
from eyechart.store.outcomes import Outcome, outcome_of
from eyechart.store.settings import judge_role, judge_settings, settings_of, without_defaults
from eyechart.store.sources import Source

_JUDGE_NOTES = ("judge", "judge_prompt_sha256", "judge_settings")


class MarkedBy(NamedTuple):
    scorer: str
    judge: str | None = None
    judge_prompt_sha256: str | None = None
    judge_settings: dict[str, object] | None = None
    """Those that are not the default."""
    rule_version: int = 1


@dataclass(frozen=True)
class Scores:
    """One set of a log's scores."""

    source: Source
    marking: MarkedBy
    is_complete: bool

    @property
    def is_own(self) -> bool:
        own = own_marking(self.source)
        return self.marking._replace(rule_version=own.rule_version) == own


def own_marking(source: Source) -> MarkedBy:
    """What the run was started with."""
    record, role = source.record, judge_role(source.header)
    if not record.judge_prompt_sha256:
        return MarkedBy(record.scoring, rule_version=record.rule_version)
    judge = role.model if role else "unknown"
    settings = judge_settings(role) if role else {}
    return MarkedBy(
        record.scoring, judge, record.judge_prompt_sha256, settings, record.rule_version
    )


def scores_by_marking(
    source: Source, summaries: Sequence[EvalSampleSummary]
) -> list[tuple[MarkedBy, list[str]]]:
    """For each way that the log was marked, the name of each sample's score; "" if it has none.

    Names alone don't tell: after a retry or a completion, one judge's verdicts can be under two
    names, and two judges' under one.
    """
    own, judges = own_marking(source), dict[str, MarkedBy]()
    marked: dict[str, list[MarkedBy | None]] = defaultdict(lambda: [None] * len(summaries))
    versions = _rule_versions(own, summaries)
    for n, summary in enumerate(summaries):
        for name, score in (summary.scores or {}).items():
            row, notes = marked[name], score.metadata or {}
            if "judge" in notes:
                kind = repr([name, *map(notes.get, _JUDGE_NOTES)])
                if kind not in judges:
                    judged = _judged(source, name, summary)
                    judges[kind] = judged._replace(rule_version=versions[name])
                row[n] = judges[kind]
    names: dict[str, tuple[MarkedBy, list[str]]] = {}
    for name, row in marked.items():
        bare = _unused_judge(name, summaries) or MarkedBy(_scorer(name))
        bare = own if _scorer(name) == own.scorer and not bare.judge else bare
        bare = bare._replace(rule_version=versions[name])
        for marking in {id(each): each for each in row if each}.values() or [bare]:
            names.setdefault(repr(marking), (marking, []))[1].append(name)

    def pick(marking: MarkedBy, its_names: list[str], n: int, summary: EvalSampleSummary) -> str:
        found = {
            name: outcome
            for name, score in ({} if summary.error else summary.scores or {}).items()
            for outcome, by in [(outcome_of(score), marked[name][n])]
            if (_scorer(name), versions[name]) == (marking.scorer, marking.rule_version)
            # No judge is asked about an empty reply.
            and (by == marking if by else name in its_names or outcome is Outcome.NO_ANSWER)
        }
        return max(reversed(found), key=lambda name: found[name] is not Outcome.MISSING, default="")

    return [
        (marking, [pick(marking, its_names, n, summary) for n, summary in enumerate(summaries)])
        for marking, its_names in names.values() or [(own, [])]
    ]


def _unused_judge(name: str, summaries: Sequence[EvalSampleSummary]) -> MarkedBy | None:
    """The judge that would have marked what the rules could not tell."""
    scores = ((summary.scores or {}).get(name) for summary in summaries)
    notes = ((score.metadata or {}).get("fallback") for score in scores if score)
    if not (named := next((each for each in notes if isinstance(each, dict)), None)):
        return None
    judge, prompt, settings = (named[key] for key in _JUDGE_NOTES)
    return MarkedBy(_scorer(name), judge, prompt, without_defaults(settings))


def _rule_versions(own: MarkedBy, summaries: Sequence[EvalSampleSummary]) -> dict[str, int]:
    """By the name of the scores. Those that the rule for open answers gave say which it was."""
    versions: dict[str, int] = {}
    for summary in summaries:
        for name, score in (summary.scores or {}).items():
            least = versions.get(name, own.rule_version if _scorer(name) == own.scorer else 1)
            versions[name] = max(least, (score.metadata or {}).get("rule_version", 1))
    return versions


def _scorer(name: str) -> str:
    """Inspect numbers a name that is taken."""
    return name.rstrip("0123456789")


def _judged(source: Source, name: str, summary: EvalSampleSummary) -> MarkedBy:
    judge, prompt, settings = map(((summary.scores or {})[name].metadata or {}).get, _JUDGE_NOTES)
    if not isinstance(settings, dict):
        settings = _settings_in_sample(source, name, summary)
    return MarkedBy(_scorer(name), judge, prompt, without_defaults(settings))


def judge_name(marking: MarkedBy) -> str:
    return told_apart(marking.judge or "unknown", marking.judge_settings or {})


def _settings_in_sample(
    source: Source, name: str, summary: EvalSampleSummary
) -> Mapping[str, object]:
    """For settings too long for a summary, and for logs from before scores recorded them."""
    sample = read_eval_log_sample(source.location, summary.id, summary.epoch)
    notes = (sample.scores or {})[name].metadata or {}
    if "judge_settings" in notes:
        return dict(notes["judge_settings"])
    role = judge_role(source.header)
    role = role if role and role.model == notes["judge"] else None
    latest = call = None
    for event in sample.events:
        if isinstance(event, ModelEvent) and event.model == notes["judge"]:
            latest = event
        elif isinstance(event, ScoreEvent) and event.scorer == name:
            call = latest
    ended = sample.completed_at
    if not (call and ended and call.timestamp > datetime.fromisoformat(ended)):
        return settings_of(role.config, role.args) if role else {}
    # It was rescored. A call's token limit may be just the provider's default.
    limit = call.config.max_tokens if role and role.config.max_tokens else None
    config = call.config.model_copy(update={"max_tokens": limit})
    return settings_of(config, role.args if role else {})
