"""Runs of a benchmark of questions, grouped so that only like is ranked with like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eyechart.hashes import sha256_of
from eyechart.options import as_names
from eyechart.results.answers import Answer, read_answers
from eyechart.results.current_data import Labels, latest_labels
from eyechart.results.figures import one_spelling
from eyechart.results.markings import MarkedBy, Scores, judge_name
from eyechart.results.plans import Logs, Plan, keep_to_limits
from eyechart.results.regrouping import brought_up_to_date, data_hashes
from eyechart.results.runs import Run, merge
from eyechart.stats.ranking import ranks
from eyechart.store.description import Description, Origin, scorer_in_words
from eyechart.store.naming import Basis, short_hash, told_apart
from eyechart.store.outcomes import questions_asked
from eyechart.store.prices import Price
from eyechart.store.run_options import options_of, reducer_of
from eyechart.store.settings import settings_of
from eyechart.store.sources import Skipped, Source, labels_of

MARKING = ("scoring", "rule version", "judge", "judge prompt")
"""The keys of a basis that say who marked."""

_OUR_SCORERS: tuple[str, ...] = ("perception_judge", "rule_match", "letter_match", "acuity_match")
_OUR_SCORERS += ("letter_or_judge", "question_match", "question_judge", "rule_or_judge")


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
    subset: str = ""
    """The end of `title`, if only some categories were asked, or the replies were imported."""
    description: Description = field(default_factory=lambda: Description(title="", scoring=""))
    columns: list[str] = field(default_factory=list)
    """Those of its data that its scores are broken down by, besides the category."""

    @property
    def chance(self) -> float | None:
        """Of guessing one letter; None for open questions."""
        fullest = max(self.runs, key=lambda run: len(run.questions), default=None)
        return fullest.figures.chance if fullest else None

    @property
    def related_groups(self) -> int:
        """How many independent groups its questions form; 0 if each stands alone."""
        fullest = max(self.runs, key=lambda run: len(run.questions), default=None)
        is_grouped = fullest and fullest.figures.clusters < len(fullest.questions)
        return fullest.figures.clusters if fullest and is_grouped else 0

    @property
    def has_headline(self) -> bool:
        """Whether its score is something else than the accuracy."""
        return not all(run.figures.is_plain for run in self.runs)

    @property
    def categories(self) -> list[str]:
        by_size = sorted(self.runs, key=lambda run: -len(run.categories))
        return list(dict.fromkeys(name for run in by_size for name in run.categories))

    def blind_twin(self, run: Run) -> Run | None:
        """The same model and settings without the images, if that was run."""
        wanted = (run.model, run.label, run.settings, run.options | {"blind": True})
        twins = (r for r in self.runs if (r.model, r.label, r.settings, r.options) == wanted)
        return next((twin for twin in twins if twin is not run), None)


def question_boards(logs: Logs, prices: Mapping[str, Price], plans: Sequence[Plan]) -> list[Board]:
    """From the logs of one benchmark."""
    logs = _with_latest_labels(brought_up_to_date(logs))
    sources = list(logs)
    labels = labels_of(sources)
    rows = {source.location: repr(_run(source, labels)) for source in sources}
    asked = {log.location: [a for _, own in sets for a in own] for log, sets in logs.items()}
    hashes = data_hashes(sources, asked, rows)
    boards: dict[str, Board] = {}
    runs: dict[tuple[str, str], tuple[Run, dict[str, tuple[Scores, list[Answer]]]]] = {}
    by_task = defaultdict(list)
    data = {source.header.eval.task_id: source.record.data for source in sources}
    for source in sources:
        log, task_id = source.location, source.header.eval.task_id
        source.record.data = data[task_id].model_copy(update={"sha256": hashes[log]})
        for scores, answers in logs[source]:
            board, run = _board(source, scores.marking), _run(source, labels)
            run.price = prices.get(run.label or run.model) or prices.get(run.model)
            run.category_order = board.description.categories
            run.scorer, run.judge = scores.marking.scorer, scores.marking.judge
            run.judge_price = prices.get(run.judge or "")
            # The data's name is left out: two copies of one file rank together.
            key = sha256_of([board.benchmark, hashes[log], [*board.basis.values()][1:]])
            run.basis = boards.setdefault(key, board).basis
            run, by_log = runs.setdefault((key, rows[log]), (run, {}))
            run.sources += [] if log in by_log else [source]
            run.is_rescored = not scores.is_own
            by_log[log] = scores, answers
            by_task[task_id].append(scores)
    for (key, _), (run, by_log) in runs.items():
        if run.suite:
            run.price = run.price or run.suite.price
            run.judge_price = run.judge_price or run.suite.judge_price
            run.next_steps.suite = run.suite.file
        run.next_steps.imported = run.imported is not None
        merge(run, {log: answers for log, (_, answers) in by_log.items()})
        if run.suite and not run.answers:  # Its budget ran out before its first question.
            continue
        for scores in (by_log[log][0] for log in run.logs_to_complete):
            run.next_steps.add(scores, by_task[scores.source.header.eval.task_id])
        scored = any(not answer.is_missing for answer in run.answers)
        (boards[key].runs if scored else boards[key].failed).append(run)
    for board in boards.values():
        _fill_in_questions(board.runs)
        board.runs = keep_to_limits(board.runs, plans)
        _name(board.runs + board.failed)
        rank(board.runs)
    begun = (board for board in boards.values() if board.runs or board.failed)
    return sorted(begun, key=lambda b: (b.origin == "probes", -len(b.runs)))


def read_logs(sources: Sequence[Source], skipped: Skipped) -> Logs:
    """With each set of scores that one of our scorers gave."""
    logs: Logs = {}
    for source in sources:
        with skipped.reading(source.location):
            for marking, answers in (sets := read_answers(source)).values():
                if marking.scorer in (*_OUR_SCORERS, source.record.scoring):
                    settled = sum(not answer.is_missing for answer in answers)
                    scores = Scores(source, marking, settled == questions_asked(source.header))
                    logs.setdefault(source, []).append((scores, answers))
            if source not in logs:
                cause = f"it was scored only by {', '.join(sets)}, which eyechart does not rank"
                skipped.unknown[source.location] = cause
    return logs


def _with_latest_labels(logs: Logs) -> Logs:
    """Every run of one file, or of suites, is broken down by the same labels."""
    alike = defaultdict(list)
    for log in logs:
        alike[log.record.data.sha256, bool(log.record.suite) or log.record.data.location].append(
            log
        )
    latest: dict[Source, Labels] = {}
    for own in alike.values():
        labels = latest_labels((log, answers) for log in own for _, answers in logs[log])
        latest |= dict.fromkeys(own, labels)

    def labelled(log: Source, answer: Answer) -> Answer:
        details = latest[log][answer.id]
        return answer if details == answer.details else answer._replace(details=details)

    return {
        log: [(scores, [labelled(log, each) for each in answers]) for scores, answers in sets]
        for log, sets in logs.items()
    }


def _board(source: Source, marking: MarkedBy) -> Board:
    spec, record = source.header.eval, source.record
    name, data = spec.dataset.name or record.data.location, record.data
    description = record.description
    assert description is not None
    title = ", ".join(description.title_of(data.origin, name))
    only = data.categories or as_names(spec.task_args.get("categories") or [])
    subset = f" [{', '.join(only)}]" if only else ""
    basis = {
        "data": f"{name}, {source.size} questions ({short_hash(data.sha256)})",
        "scoring": scorer_in_words(marking.scorer) + description.departure(marking.scorer),
        "task version": str(spec.task_version),
    }
    if record.imported:  # Each harness has its own prompts.
        basis["imported from"], subset = record.imported.harness, f"{subset} (imported)"
    if record.prompt_sha256:
        basis["prompt"] = short_hash(record.prompt_sha256)
    if record.rule and marking.scorer == record.scoring:
        basis["scoring"] = record.rule
    if marking.rule_version > 1:
        basis["rule version"] = str(marking.rule_version)
    if marking.judge or marking.scorer in ("perception_judge", "question_judge"):
        basis["judge"] = judge_name(marking)
        basis["judge prompt"] = _judge_prompt(marking.judge_prompt_sha256)
    return Board(
        record.benchmark, title + subset, data.origin, basis, subset=subset, description=description
    )


def _run(source: Source, labels: Mapping[str, str]) -> Run:
    spec, options = source.header.eval, options_of(source)
    options |= {"epochs": spec.config.epochs} if (spec.config.epochs or 1) > 1 else {}
    options |= {"epochs_reducer": reducer} if (reducer := reducer_of(source)) else {}
    settings: dict[str, object] = {**settings_of(source.header.plan.config, spec.model_args)}
    run = Run(spec.model, settings, options, source.size)
    run.label, run.task = labels.get(spec.task_id), spec.task.rpartition("/")[2]
    return run


def _judge_prompt(sha256: str | None) -> str:
    from eyechart.scorers.judge import JudgePrompt

    whose = "eyechart's" if sha256 == JudgePrompt.load().sha256 else "another"
    return f"{whose} ({short_hash(sha256 or '')})"


def _fill_in_questions(runs: Sequence[Run]) -> None:
    """A killed run never reached some questions, but another run may know what they are.

    Each category also gets one spelling.
    """
    known = {a.id: a for run in runs for a in run.answers if a.category}
    spelt = one_spelling(name for run in runs for a in run.answers for name in a.shown_categories)
    for run in runs:
        for n, answer in enumerate(run.answers):
            if not answer.category and answer.id in known:
                answer = answer.with_question_of(known[answer.id])._replace(sha256="")
            if (names := spelt(answer.shown_categories)) != answer.shown_categories:
                answer = answer._replace(categories=names)
            run.answers[n] = answer


def _name(runs: Sequence[Run]) -> None:
    for run in runs:
        name = run.label or run.model
        namesakes = [_traits(other) for other in runs if (other.label or other.model) == name]
        telling = {
            key: value
            for key, value in _traits(run).items()
            if any(other.get(key) != value for other in namesakes)
        }
        run.name = told_apart(name, telling | run.options)


def _traits(run: Run) -> dict[str, object]:
    return ({"model": run.model} if run.label else {}) | {"task": run.task} | run.settings


def rank(runs: list[Run]) -> None:
    runs.sort(key=lambda run: (-run.score.value, run.name))
    fullest = max((run.questions.keys() for run in runs), key=len, default=None)
    ranked = [run for run in runs if run.questions.keys() == fullest and run.figures.score]
    ranked = [run for run in ranked if not run.unasked]
    for run, own in zip(ranked, ranks([run.score.value for run in ranked]), strict=True):
        run.rank = own
