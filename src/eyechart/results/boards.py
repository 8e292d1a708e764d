"""Runs of benchmarks of questions, grouped so that only like is ranked with like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from inspect_ai.scorer import Target

from eyechart.calls.faults import remedy
from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.options import as_names
from eyechart.results.answers import Answer, read_answers, samples_of
from eyechart.results.current_data import give_latest_labels, keep_to_limits
from eyechart.results.figures import one_spelling
from eyechart.results.markings import MarkedLog, NextSteps
from eyechart.results.runs import Run, rankable, what_differs
from eyechart.results.suite_file import Plan
from eyechart.rules.boxes import TARGET_SIZE
from eyechart.rules.rules import RULES
from eyechart.scorers.judge import JudgePrompt
from eyechart.stats.paired import ranks
from eyechart.store.description import Description, Origin
from eyechart.store.logs import Skipped, Source
from eyechart.store.prices import Price
from eyechart.store.record import DataRecord
from eyechart.store.settings import options_of, reducer_option, settings_of, short_hash, told_apart

_OUR_SCORERS = {"perception_judge", "rule_match", "letter_match", "acuity_match"}
_OUR_SCORERS |= {"letter_or_judge", "question_match", "question_judge", "rule_or_judge"}
_OUR_SCORERS |= {"metric_match", "metric_or_judge", "point_match"}


@dataclass(eq=False)
class Board:
    benchmark: str
    title: str
    """Only the published data goes by the benchmark's bare name."""
    origin: Origin
    basis: dict[str, str]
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
        return max(self.runs, key=lambda r: len(r.questions)).figures.chance if self.runs else None

    @property
    def related_groups(self) -> int:
        """How many independent groups its questions form; 0 if each stands alone."""
        run = max(self.runs, key=lambda run: len(run.questions), default=None)
        return run.figures.clusters if run and run.figures.clusters < len(run.questions) else 0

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


def read_logs(sources: Sequence[Source], skipped: Skipped) -> list[MarkedLog]:
    """Each log of questions, once for each set of scores that one of our scorers gave it."""
    logs = []
    for source in sources:
        if not source.record.description:
            cause = f"it does not describe its benchmark, {source.record.benchmark}"
            skipped.unknown[source.location] = cause
        elif source.record.kind != "game":
            with skipped.reading(source.location):
                sets, ours = read_answers(source), {*_OUR_SCORERS, source.record.scoring}
                found = [MarkedLog(source, *own) for own in sets.values() if own[0].scorer in ours]
                logs += found
                if not found:
                    cause = f"it was scored only by {', '.join(sets)}, which eyechart does not rank"
                    skipped.unknown[source.location] = cause
    return logs


def question_boards(
    logs: Sequence[MarkedLog], prices: Mapping[str, Price], plans: Sequence[Plan]
) -> list[Board]:
    """From the logs of one benchmark, oldest first."""
    _join_first_files([log.source.record.data for log in logs])
    _raise_rule_versions(logs)
    give_latest_labels(logs)
    # Naming one log of a run names its retries and copies too.
    labels = {log.source.header.eval.task_id: name for log in logs if (name := log.source.label)}
    rows = {log.source: repr(_run(log.source, labels)) for log in logs}
    _follow_repairs(logs, rows)
    boards: dict[object, Board] = {}
    by_run: dict[tuple[Board, str], dict[Source, MarkedLog]] = defaultdict(dict)
    for log in logs:
        board = _board(log)
        # The data's name is left out: two copies of one file rank together.
        key = log.source.record.data.sha256, *list(board.basis.values())[1:]
        by_run[boards.setdefault(key, board), rows[log.source]][log.source] = log
    for (board, _), own in by_run.items():
        newest = [*own.values()][-1]
        run = _run(newest.source, labels)
        run.basis, run.category_order = board.basis, board.description.categories
        run.scorer, run.judge = newest.marking.scorer, newest.marking.judge
        run.sources, run.is_rescored = list(own), not newest.is_own
        run.price = prices.get(run.label or run.model) or prices.get(run.model)
        run.judge_price = prices.get(run.judge or "")
        if run.suite:
            run.price = run.price or run.suite.price
            run.judge_price = run.judge_price or run.suite.judge_price
        run.merge(own.values())
        run.next_steps = _next_steps(run, own, logs)
        if any(not answer.is_missing for answer in run.answers):
            board.runs.append(run)
        elif run.answers or not run.suite:  # A suite's budget may run out before it begins.
            board.failed.append(run)
    for board in boards.values():
        _fill_in_questions(board.runs)
        board.runs = list(keep_to_limits(board.runs, plans))
        board.columns = [TARGET_SIZE] * any(run.pointing.has_sizes for run in board.runs)
        _name_and_rank(board)
    begun = (board for board in boards.values() if board.runs or board.failed)
    return sorted(begun, key=lambda board: (board.origin == "probes", -len(board.runs)))


def _board(log: MarkedLog) -> Board:
    spec, record, marking = log.source.header.eval, log.source.record, log.marking
    name, data, about = spec.dataset.name or record.data.location, record.data, record.description
    assert about is not None
    only = data.categories or as_names(spec.task_args.get("categories") or [])
    subset = f" [{', '.join(only)}]" if only else ""
    scorer = marking.scorer.replace("question_match", "letter_or_rule").replace("_", " ")
    basis = {
        "data": f"{name}, {log.source.size} questions ({short_hash(data.sha256)})",
        "scoring": scorer + about.departure(marking.scorer),
        "task version": str(spec.task_version),
    }
    if record.imported:  # Each harness has its own prompts.
        basis["imported from"], subset = record.imported.harness, f"{subset} (imported)"
    if record.prompt_sha256:
        basis["prompt"] = short_hash(record.prompt_sha256)
    if record.pictures and not record.imported:
        basis["pictures"] = record.pictures
    if record.rule and marking.scorer == record.scoring:
        basis["scoring"] = record.rule
    if marking.scorer in ("metric_match", "point_match") and record.marked_by:
        basis["scoring"] = " or ".join(record.marked_by)
    if marking.rule_version > 1:
        basis["rule version"] = str(marking.rule_version)
    if marking.judge or marking.scorer in ("perception_judge", "question_judge"):
        prompt = marking.judge_prompt_sha256 or ""
        whose = "eyechart's" if prompt == JudgePrompt.load().sha256 else "another"
        basis["judge"] = told_apart(marking.judge or "unknown", marking.judge_settings or {})
        basis["judge prompt"] = f"{whose} ({short_hash(prompt)})"
    title = ", ".join(about.title_of(data.origin, name)) + subset
    return Board(record.benchmark, title, data.origin, basis, subset=subset, description=about)


def _run(source: Source, labels: Mapping[str, str]) -> Run:
    """With only what the logs of one row have in common."""
    spec, options = source.header.eval, options_of(source)
    options |= {"epochs": spec.config.epochs} if (spec.config.epochs or 1) > 1 else {}
    options |= reducer_option(source)
    settings: dict[str, object] = {**settings_of(source.header.plan.config, spec.model_args)}
    label, task = labels.get(spec.task_id), spec.task.rpartition("/")[2]
    if task.endswith("_visual_qa"):  # It is named for its sheet.
        task = (spec.task_registry_name or "visual_qa").rpartition("/")[2]
    return Run(spec.model, settings, options, source.size, label=label, task=task)


def _next_steps(run: Run, own: Mapping[Source, MarkedLog], logs: Sequence[MarkedLog]) -> NextSteps:
    missing = [answer for answer in run.answers if answer.is_missing]
    causes, lacking = {answer.cause for answer in missing}, {answer.log for answer in missing}
    if missing and (error := run.sources[-1].header.error):
        causes.add(error.message)
    steps = NextSteps(suite=run.suite.file if run.suite else None, imported=bool(run.imported))
    steps.remedies = sorted(set(filter(None, map(remedy, filter(None, causes)))))
    unfinished = {source.header.eval.task_id for source in own if source.location in lacking}
    for task, newest in {s.header.eval.task_id: log for s, log in own.items()}.items():
        if task in unfinished and not (run.suite or run.imported):
            steps.add(newest, [log for log in logs if log.source.header.eval.task_id == task])
    return steps


def _fill_in_questions(runs: Sequence[Run]) -> None:
    """A killed run never reached some questions, but another run may know what they are.

    Each category also gets one spelling.
    """
    known = {a.id: a for run in runs for a in run.answers if a.category}
    spelt = one_spelling(name for run in runs for a in run.answers for name in a.category_names)
    for run in runs:
        for n, answer in enumerate(run.answers):
            if not answer.category and answer.id in known:
                answer = answer.with_question_of(known[answer.id])._replace(sha256="")
            if (names := spelt(answer.category_names)) != answer.category_names:
                answer = answer._replace(categories=names)
            run.answers[n] = answer


def _name_and_rank(board: Board) -> None:
    runs = board.runs + board.failed
    for run in runs:
        name = run.label or run.model
        namesakes = [r.traits(task=r.task) for r in runs if (r.label or r.model) == name]
        telling = what_differs(run.traits(task=run.task), namesakes)
        run.name = told_apart(name, telling | run.options)
    board.runs.sort(key=lambda run: (-run.score.value, run.name))
    ranked = rankable(board.runs)
    for run, rank in zip(ranked, ranks([run.score.value for run in ranked]), strict=True):
        run.rank = rank


def _join_first_files(records: Sequence[DataRecord]) -> None:
    """A run that read only the data's first files is ranked with those that read them all."""
    published = (each for each in records if each.origin == "published" and not each.categories)
    wholes = {(each.location, each.revision): each for each in published if not each.whole_size}
    for part in (each for each in records if each.whole_size):
        part.sha256 = wholes.get((part.location, part.revision), part).sha256


def _raise_rule_versions(logs: Sequence[MarkedLog]) -> None:
    """Earlier marks count as today's, if those are beside them and today's rule gives the same.

    It is all or none for one set of questions, so that runs which ranked together still do. A
    suite marks its own replies again.
    """
    alike = defaultdict(list)
    for log in logs:
        if not ((record := log.source.record).suite or log.marking.judge):
            alike[record.data.sha256, record.prompt_sha256, log.marking.scorer].append(log)
    for own in alike.values():
        version = max(log.marking.rule_version for log in own)
        if all(_still_hold(log.answers) for log in own if log.marking.rule_version < version):
            for log in own:
                log.marking = log.marking._replace(rule_version=version)


def _still_hold(answers: Sequence[Answer]) -> bool:
    for answer, sample in samples_of([a for a in answers if not (a.options or a.is_missing)]):
        rule, output = RULES[sample.metadata.get("rule", "")], sample.output
        keys, reply = list(Target(sample.target)), reply_text(output)
        match = reply and rule.mark(sample.metadata["question"], keys, reply, is_cut_off(output))
        if (match.mark if match else 0) != answer.score:
            return False
    return True


def _follow_repairs(logs: Sequence[MarkedLog], rows: Mapping[Source, str]) -> None:
    """Give each log the data that it is ranked on.

    Completing a run may repair an image, and so change the data. A row on the old data counts as
    on the new, unless it answered a question that is known to differ there.
    """
    newest = {source.header.eval.task_id: source.record.data for source in rows}
    hashes = {source: newest[source.header.eval.task_id].sha256 for source in rows}
    for *earlier, latest in _versions(list(rows)):
        today = (a for log in logs if log.source.record.data.sha256 == latest for a in log.answers)
        known, groups = {a.id: a.sha256 for a in today if a.sha256}, defaultdict(list)
        for sha256, log in product([latest, *reversed(earlier)], logs):
            if hashes[log.source] == sha256:
                groups[sha256, rows[log.source]].append(log)
        for (sha256, _), own in groups.items():
            answered = {a.id: a.sha256 for log in own for a in log.answers if not a.is_missing}
            if sha256 == latest or all(known.get(id, h) == h for id, h in answered.items()):
                known |= answered
                hashes |= {log.source: latest for log in own}
    for source, sha256 in hashes.items():
        data = newest[source.header.eval.task_id]
        source.record.data = data.model_copy(update={"sha256": sha256})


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
