"""Who marked a log's answers, which `inspect score` can change, and how to finish that marking."""

import json
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from inspect_ai.event import ModelEvent, ScoreEvent
from inspect_ai.log import EvalSampleSummary, read_eval_log_sample
from inspect_ai.model import GenerateConfig

from eyechart.errors import EyechartError
from eyechart.scorers.judge import JudgePrompt
from eyechart.store.logs import Source
from eyechart.store.marks import Outcome, outcome_of, questions_asked
from eyechart.store.record import IMPORTED_LOG
from eyechart.store.settings import judge_role, judge_settings, settings_of, without_defaults

if TYPE_CHECKING:
    from eyechart.results.answers import Answer

_JUDGE_NOTES = ("judge", "judge_prompt_sha256", "judge_settings")
_COMPLETED = "COMPLETED_LOG"
_COPY = re.compile(r"-scored(-\d+)?(?=\.\w+$)")


class MarkedBy(NamedTuple):
    scorer: str
    judge: str | None = None
    judge_prompt_sha256: str | None = None
    judge_settings: dict[str, object] | None = None
    """Those that are not the default."""
    rule_version: int = 1


@dataclass(eq=False)
class MarkedLog:
    """A log's answers, under one of the ways in which it was marked."""

    source: Source
    marking: MarkedBy
    answers: list["Answer"]

    @property
    def is_own(self) -> bool:
        own = own_marking(self.source)
        return self.marking._replace(rule_version=own.rule_version) == own


def own_marking(source: Source) -> MarkedBy:
    """What the run was started with."""
    record, role = source.record, judge_role(source.header)
    if not (prompt := record.judge_prompt_sha256):
        return MarkedBy(record.scoring, rule_version=record.rule_version)
    judge, settings = (role.model, judge_settings(role)) if role else ("unknown", {})
    return MarkedBy(record.scoring, judge, prompt, settings, record.rule_version)


def scores_by_marking(
    source: Source, summaries: Sequence[EvalSampleSummary]
) -> list[tuple[MarkedBy, list[str]]]:
    """For each way that the log was marked, the name of each sample's score; "" if it has none.

    Names alone don't tell: after a retry or a completion, one judge's verdicts can be under two
    names, and two judges' under one.
    """
    plain, judged, markings = {}, {}, dict[str, tuple[MarkedBy, list[str]]]()
    for name in dict.fromkeys(name for summary in summaries for name in summary.scores or ()):
        plain[name], judged[name] = _markers(source, name, summaries)
        for marking in {id(each): each for each in judged[name].values()}.values() or [plain[name]]:
            markings.setdefault(repr(marking), (marking, []))[1].append(name)

    def pick(marking: MarkedBy, its_names: list[str], n: int, summary: EvalSampleSummary) -> str:
        found = {
            name: outcome
            for name, score in ({} if summary.error else summary.scores or {}).items()
            for outcome, rule, by in [(outcome_of(score), plain[name], judged[name].get(n))]
            if (rule.scorer, rule.rule_version) == (marking.scorer, marking.rule_version)
            # No judge is asked about an empty reply.
            and (by == marking if by else name in its_names or outcome is Outcome.NO_ANSWER)
        }
        return max(reversed(found), key=lambda name: found[name] is not Outcome.MISSING, default="")

    return [
        (marking, [pick(marking, its_names, n, summary) for n, summary in enumerate(summaries)])
        for marking, its_names in markings.values() or [(own_marking(source), [])]
    ]


def _markers(
    source: Source, name: str, summaries: Sequence[EvalSampleSummary]
) -> tuple[MarkedBy, dict[int, MarkedBy]]:
    """Who gave the scores of this name where no judge was asked, and by sample where one was."""
    scores = enumerate((summary.scores or {}).get(name) for summary in summaries)
    notes = {n: score.metadata or {} for n, score in scores if score}
    own, scorer = own_marking(source), name.rstrip("0123456789")  # Inspect numbers a taken name.
    plain = own if scorer == own.scorer else MarkedBy(scorer)
    version = max(plain.rule_version, *(each.get("rule_version", 1) for each in notes.values()))

    def judge(named: Mapping[str, Any], n: int) -> MarkedBy:
        model, prompt, settings = map(named.get, _JUDGE_NOTES)
        if not isinstance(settings, dict):
            settings = _settings_in_sample(source, name, summaries[n])
        return MarkedBy(scorer, model, prompt, without_defaults(settings), version)

    judges, judged = {}, {}
    for n, each in notes.items():
        if "judge" in each:
            if (kind := repr([*map(each.get, _JUDGE_NOTES)])) not in judges:
                judges[kind] = judge(each, n)
            judged[n] = judges[kind]
    # A fallback is the judge that would have marked what the rules could not tell.
    fallbacks = ((each.get("fallback"), n) for n, each in notes.items())
    unused = (judge(named, n) for named, n in fallbacks if isinstance(named, dict))
    return next(unused, plain._replace(rule_version=version)), judged


def _settings_in_sample(source: Source, name: str, summary: EvalSampleSummary) -> dict[str, Any]:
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


@dataclass
class NextSteps:
    """The commands that finish an incomplete row."""

    logs: list[str] = field(default_factory=list)
    """Those for which `eyechart complete` is enough."""
    rescoring: list[list[str]] = field(default_factory=list)
    """Commands for the runs that `inspect score` marked."""
    rejudged: bool = False
    """Whether a run went on under another judge or rule, which leaves nothing to do for it here."""
    suite: str | None = None
    """The file of the suite that ran it."""
    imported: bool = False
    remedies: list[str] = field(default_factory=list)
    """What must change before the missing calls can succeed."""

    @property
    def kind(self) -> Literal["complete", "rescore", "rejudged", "imported"]:
        if self.imported:
            return "imported"
        if self.rescoring:
            return "rescore"
        return "rejudged" if self.rejudged and not self.logs else "complete"

    def commands(self, rewrite: Callable[[str], str] = str) -> list[str]:
        if self.suite:
            return [shlex.join(["eyechart", "run", rewrite(self.suite)])]
        first = [["eyechart", "complete", *self.logs]] * bool(self.logs or self.kind == "complete")
        return [shlex.join(map(rewrite, words)) for words in first + self.rescoring]

    def advice(self, lead: str = "To finish") -> str:
        if self.imported:
            return IMPORTED_LOG
        if self.kind == "rejudged":
            return "The run went on under another judge or a newer rule, and is in that ranking."
        commands = " ; then ".join(self.commands())
        if self.remedies:
            lead = f"{' '.join(self.remedies)} {lead} after that"
        if self.kind == "complete":
            return f"{lead}: {commands}"
        named = f" {_COMPLETED} is the log that `eyechart complete` names."
        return (
            "`inspect score` gave these marks, so the run's own log must be complete and then "
            f"scored again.{named * (_COMPLETED in commands)} {lead}: {commands}"
        )

    def add(self, lacking: MarkedLog, of_run: Sequence[MarkedLog]) -> None:
        """`of_run` is every marking of every log of `lacking`'s run, oldest first."""
        latest = next((log for log in reversed(of_run) if log.is_own), None)
        if lacking.is_own:
            how = attrgetter("marking", "source.record.rule")
            if latest and how(latest) == how(lacking):
                self.logs.append(lacking.source.location)
            else:
                self.rejudged = True
            return
        source = (latest or lacking).source
        log = source.location if latest else _COPY.sub("", source.location)
        if not latest and log == source.location:  # Its own scores were overwritten.
            self.rescoring.append(score_command(log, own_marking(source), source, "overwrite"))
        settled = latest and sum(not answer.is_missing for answer in latest.answers)
        if settled != questions_asked(source.header):
            self.rescoring.append(["eyechart", "complete", log])
            log = _COMPLETED
        self.rescoring.append(score_command(log, lacking.marking, lacking.source))


def score_command(log: str, marking: MarkedBy, source: Source, action: str = "append") -> list[str]:
    """`source` is a log that was marked so."""
    words = ["inspect", "score", log, "--scorer", f"eyechart/{marking.scorer}"]
    if marking.judge:
        settings = marking.judge_settings or {}
        role = {key: settings[key] for key in settings if key in GenerateConfig.model_fields}
        if args := {key: settings[key] for key in settings if key not in role}:
            role["model_args"] = args
        judge = json.dumps({"model": marking.judge, **role}) if role else marking.judge
        words += ["--model-role", f"grader={judge}"]
        prompt = find_prompt(marking.judge_prompt_sha256, [source])
        if file := prompt.file if prompt else "JUDGE_PROMPT_FILE":
            words += ["-S", f"judge_prompt={file}"]
    return [*words, "--action", action, "--overwrite"]


def find_prompt(sha256: str | None, sources: Sequence[Source]) -> JudgePrompt | None:
    """The judge's prompt that has this hash: ours, or one of the files that the logs name."""
    scorers = (each for source in sources for each in source.header.eval.scorers or [])
    given = [(each.options or {}).get("judge_prompt") for each in scorers]
    for file in (None, *given, *(source.record.judge_prompt for source in sources)):
        with suppress(EyechartError):
            if sha256 in (None, (prompt := JudgePrompt.load(file)).sha256):
                return prompt
    return None
