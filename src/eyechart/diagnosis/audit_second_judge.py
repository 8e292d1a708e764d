"""Asking another model for the verdicts that the audits' logs lack."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from inspect_ai.log import EvalLog, EvalSample

from eyechart.calls.folders import sole_use
from eyechart.calls.jobs import Job, connect
from eyechart.diagnosis.audit_findings import Draw, Findings, findings
from eyechart.diagnosis.audit_items import Item, Judged, Opinion
from eyechart.diagnosis.audit_task import DIGEST, NAME, audit_task
from eyechart.errors import EyechartError, brief
from eyechart.game.players import NO_MODEL
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.store.logs import folder_of
from eyechart.store.outcomes import Outcome, outcome_of


@dataclass(frozen=True)
class SecondJudge:
    model: str
    prompt_file: str | None = None
    log_dir: str | None = None
    max_connections: int | None = None
    max_retries: int | None = None


@dataclass
class _Logged:
    """By an item's digest."""

    opinions: dict[str, Opinion] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        score = next(iter((sample.scores or {}).values()), None)
        outcome, digest = outcome_of(score), sample.metadata[DIGEST]
        notes = (score.metadata if score else None) or {}
        if outcome in (Outcome.CORRECT, Outcome.WRONG):
            opinion = Opinion(outcome is Outcome.CORRECT, notes.get("judge_reason", ""))
            self.opinions.setdefault(digest, opinion)
        elif "cause" in notes:
            self.causes[digest] = notes["cause"]
        elif sample.error:
            interrupted = sample.error.message.startswith("CancelledError")
            self.causes[digest] = "interrupted" if interrupted else brief(sample.error.message)


def judge_again(
    judged: Judged, size: int, seed: int, judge: SecondJudge, say: Callable[[str], None]
) -> Findings:
    items = judged.sample(size, seed)
    prompt = JudgePrompt.load(judge.prompt_file) if judge.prompt_file else _own_prompt(judged)
    folder = judge.log_dir or f"{folder_of(judged.run.sources[-1].header)}/audits"
    record = {"judge": judge.model, "judge_prompt_sha256": prompt.sha256}
    job = Job(NAME, folder := folder.removeprefix("file://"), record)
    stopped = "not asked yet"
    with sole_use(folder, "audit"):
        logged = job.gather(_Logged())
        if due := [item for item in items if item.digest not in logged.opinions]:
            model = connect(judge.model)
            say(f"Asking {judge.model} for {len(due):,} verdicts. Its log goes to {folder}.")
            limits = {"max_connections": judge.max_connections, "max_retries": judge.max_retries}
            with suppress(KeyboardInterrupt):  # The verdicts so far are still reported.
                if job.run(audit_task(due, prompt, record), NO_MODEL, model, **limits).error:
                    stopped = "not asked, since the first calls failed"
            logged = job.gather(_Logged())
    causes = {item.digest: logged.causes.get(item.digest, stopped) for item in items}
    warnings = list(_warnings(judged, items, judge.model, prompt))
    draw = Draw.of(judged, seed, len(items))
    return findings(draw, judge.model, items, logged.opinions, causes, warnings)


def _own_prompt(judged: Judged) -> JudgePrompt:
    """The first judge's; after a rule, ours."""
    used = {item.prompt_sha256 for item in judged.items} - {None}
    files: list[object] = [None]
    for source in judged.run.sources:
        scorers = source.header.eval.scorers or []
        files += [
            source.record.judge_prompt,
            *((s.options or {}).get("judge_prompt") for s in scorers),
        ]
    for file in files:
        with suppress(EyechartError):
            if used <= {(prompt := JudgePrompt.load(file)).sha256}:
                return prompt
    named = next((file for file in files if file not in (None, "eyechart")), "eyechart's own")
    raise EyechartError(
        f"The prompt of this run's judge ({named}) has changed or moved. "
        "Name it, or another, with --judge-prompt FILE."
    )


def _warnings(
    judged: Judged, items: Sequence[Item], model: str, prompt: JudgePrompt
) -> Iterator[str]:
    if model == judged.first_judge.partition(" (")[0]:
        yield "The second judge is the first judge's model: this shows only how it repeats itself."
    if model == judged.run.model:
        yield "The second judge is the model under test."
    if any(item.prompt_sha256 not in (None, prompt.sha256) for item in items):
        yield f"The judges had different prompts: the second had {prompt.label}."
