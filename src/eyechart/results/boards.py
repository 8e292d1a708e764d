"""Runs of a benchmark of questions, grouped so that only like is ranked with like."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from inspect_ai.model import ModelConfig

from eyechart.game.records import Price
from eyechart.game.seats import settings_of
from eyechart.hashes import sha256_of
from eyechart.results.attempts import Attempt, Marking, read_attempts
from eyechart.results.naming import Basis, short_hash, told_apart
from eyechart.results.outcomes import Outcome
from eyechart.results.record import Origin
from eyechart.results.runs import Run, merge
from eyechart.results.sources import Skipped, Source

TITLES = {"perceptionbench": "PerceptionBench", "vstar_bench": "V*Bench", "acuity": "Acuity"}

_OPTIONS = ("hint", "blind", "max_side", "image_first", "circular", "zoom", "max_zooms")
_LIMITS = (
    "message_limit",
    "token_limit",
    "turn_limit",
    "time_limit",
    "working_limit",
    "cost_limit",
)
_OUR_SCORERS = ("perception_judge", "rule_match", "letter_match", "acuity_match")
_JUDGE_DEFAULTS = {"temperature": 0.3}


@dataclass
class Board:
    benchmark: str
    title: str
    """Only the published data goes by the benchmark's bare name."""
    origin: Origin
    basis: Basis
    runs: list[Run] = field(default_factory=list)
    """Best first."""
    failed: list[Run] = field(default_factory=list)
    """Runs in which no question has an outcome, and so no score."""
    differs: list[str] = field(default_factory=list)
    """The keys of `basis` on which the benchmark's other boards disagree with this one."""

    @property
    def chance(self) -> float | None:
        """Of guessing one letter; None for open questions."""
        fullest = max(self.runs, key=lambda run: len(run.questions), default=None)
        options = [a.options for a in fullest.attempts if a.options] if fullest else []
        return fmean(1 / count for count in options) if options else None

    @property
    def categories(self) -> list[str]:
        by_size = sorted(self.runs, key=lambda run: -len(run.categories))
        return list(dict.fromkeys(name for run in by_size for name in run.categories))

    def blind_twin(self, run: Run) -> Run | None:
        """The same model and settings without the images, if that was run."""
        wanted = (run.model, run.settings, run.options | {"blind": True})
        twins = (r for r in self.runs if (r.model, r.settings, r.options) == wanted)
        return next((twin for twin in twins if twin is not run), None)


def question_boards(
    sources: Sequence[Source], prices: Mapping[str, Price], skipped: Skipped
) -> list[Board]:
    boards: dict[str, Board] = {}
    runs: dict[tuple[str, str], tuple[Run, dict[str, list[Attempt]]]] = {}
    # Completing a run may mend an image, and its logs still belong together.
    data = {source.header.eval.task_id: source.record.data for source in sources}
    for source in sources:
        source.record.data = data[source.header.eval.task_id]
        with skipped.reading(source.location):
            for marking, attempts in read_attempts(source.location).values():
                if marking.scorer and marking.scorer not in _OUR_SCORERS:
                    continue
                board, run, judge = _placed(source, marking)
                run.price, run.judge_price = prices.get(run.model), prices.get(judge)
                # The data's name is left out: two copies of one file rank together.
                key = sha256_of(
                    [board.benchmark, source.record.data.sha256, [*board.basis.values()][1:]]
                )
                boards.setdefault(key, board)
                row = repr((run.model, run.settings, run.options))
                run, by_log = runs.setdefault((key, row), (run, {}))
                run.sources += [] if source.location in by_log else [source]
                by_log[source.location] = attempts
    for (key, _), (run, by_log) in runs.items():
        merge(run, by_log)
        scored = any(attempt.outcome is not Outcome.MISSING for attempt in run.attempts)
        (boards[key].runs if scored else boards[key].failed).append(run)
    for board in boards.values():
        _fill_in_categories(board.runs)
        _name(board.runs + board.failed)
        _rank(board.runs)
    return sorted(boards.values(), key=lambda b: (b.origin == "probes", -len(b.runs)))


def _placed(source: Source, marking: Marking) -> tuple[Board, Run, str]:
    spec, record = source.header.eval, source.record
    name, data = spec.dataset.name or record.data.location, record.data
    benchmark = TITLES[record.benchmark]
    title = {
        "published": benchmark,
        "file": f"{name} in {benchmark}'s format",
        "probes": f"Acuity, {name}" if benchmark == "Acuity" else f"{name} (not {benchmark})",
    }[data.origin]
    scorer = marking.scorer or record.scoring
    basis = {
        "data": f"{name}, {spec.dataset.samples} questions ({short_hash(data.sha256)})",
        "scoring": scorer.replace("_", " ")
        + " (not the paper's protocol)" * (scorer == "rule_match"),
        "task version": str(spec.task_version),
    }
    if record.prompt_sha256:
        basis["prompt"] = short_hash(record.prompt_sha256)
    judge = ""
    if scorer == "perception_judge":
        role = (spec.model_roles or {}).get("grader")
        role = role[0] if isinstance(role, list) else role
        judge = marking.judge or (role.model if role else "unknown")
        basis["judge"] = told_apart(judge, _judge_settings(role, judge))
        basis["judge prompt"] = _judge_prompt(
            marking.judge_prompt_sha256 or record.judge_prompt_sha256
        )
    options = {name: spec.task_args[name] for name in _OPTIONS if spec.task_args.get(name)}
    options |= {name: limit for name in _LIMITS if (limit := getattr(spec.config, name, None))}
    options |= {"solver": spec.solver} if spec.solver else {}
    options |= {"epochs": spec.config.epochs} if (spec.config.epochs or 1) > 1 else {}
    settings: dict[str, object] = {**settings_of(source.header.plan.config, spec.model_args)}
    run = Run(spec.model, settings, options, spec.dataset.samples or 0)
    return Board(record.benchmark, title, data.origin, basis), run, judge


def _judge_settings(role: ModelConfig | None, judge: str) -> dict[str, object]:
    settings = settings_of(role.config, role.args) if role and role.model == judge else {}
    return {key: value for key, value in settings.items() if _JUDGE_DEFAULTS.get(key) != value}


def _judge_prompt(sha256: str | None) -> str:
    from eyechart.scorers.judge_prompt import JudgePrompt

    whose = "eyechart's" if sha256 == JudgePrompt.load().sha256 else "another"
    return f"{whose} ({short_hash(sha256 or '')})"


def _fill_in_categories(runs: Sequence[Run]) -> None:
    """A killed run never reached some questions, but another run may know what they are."""
    known = {a.id: a for run in runs for a in run.attempts if a.category}
    for run in runs:
        for n, attempt in enumerate(run.attempts):
            if not attempt.category and (like := known.get(attempt.id)):
                run.attempts[n] = attempt._replace(category=like.category, options=like.options)


def _name(runs: Sequence[Run]) -> None:
    for run in runs:
        same_model = [other.settings for other in runs if other.model == run.model]
        telling = {
            key: value
            for key, value in run.settings.items()
            if any(other.get(key) != value for other in same_model)
        }
        run.name = told_apart(run.model, telling | run.options)


def _rank(runs: list[Run]) -> None:
    runs.sort(key=lambda run: (-run.accuracy.value, run.name))
    fullest = max((run.questions.keys() for run in runs), key=len, default=None)
    scores = [run.accuracy.value for run in runs if run.questions.keys() == fullest]
    for run in runs:
        if run.questions.keys() == fullest:
            run.rank = 1 + sum(score > run.accuracy.value + 1e-12 for score in scores)
