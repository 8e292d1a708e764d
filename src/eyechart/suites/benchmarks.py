"""A suite's benchmarks, built once for all its models, and the random order of their questions."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate

from inspect_ai.dataset import Sample

from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import task_arguments
from eyechart.results.answers import QuestionId
from eyechart.results.current_data import CurrentQuestions
from eyechart.results.markings import MarkedLog
from eyechart.results.suite_file import BenchmarkEntry, SuiteFile, SuiteJudge, cell_of
from eyechart.stats import weighted
from eyechart.store.marks import ORDER, SCORE, Ordering, Scored, cluster_of, count, weightings_of
from eyechart.store.settings import settings_of, without_defaults

_SEED = "eyechart order 1"  # Fixed, so that nobody can try orders until one decides.
# A round asks at least this many more questions, and a fifth as many as all before it.
_ROUND, _GROWTH = 24, 1.2

_OF_SIZE = ("max_side", "frames", "fps", "dpi", "subtitles", "shuffle_frames")

IdMap = dict[QuestionId, QuestionId]


class SuiteBenchmark:
    def __init__(self, file: SuiteFile, entry: BenchmarkEntry) -> None:
        self.entry, self.name, self.task = entry, entry.name, file.task_of(entry)
        self.record, self.questions = self.task.record, CurrentQuestions(self.task)
        self.judge: SuiteJudge | None = None
        if self.task.judge_prompt:
            default = (self.task.model_roles or {}).get("grader")
            self.judge = file.suite.judge or (SuiteJudge(model=str(default)) if default else None)
            if self.judge is None:
                raise EyechartError(
                    f"{entry.name} needs a judge. Add the line `judge: PROVIDER/MODEL` at the top "
                    "of the file, or give this benchmark `judge: match`."
                )
        self.judge_price = self.judge.price if self.judge else None
        self.new_ids: dict[MarkedLog, IdMap] = {}
        """For each log that was asked alike, today's ids by its own. The nearest come last."""
        self.twins: list[SuiteBenchmark] = []
        """The suite's others with its `wording`."""
        self._drawn_as: IdMap = {}
        self._requests: dict[QuestionId, str] = {}

    def find_questions(self, logs: Sequence[MarkedLog]) -> None:
        versions = defaultdict(list)
        for log in sorted(logs, key=self._nearness):
            if cell_of(log.source).asking == self.asking:
                versions[log.source.record.data.sha256].append(log)
        for own in versions.values():
            stored = (answer for log in own for answer in log.answers)
            ids = self.questions.ids(stored, search=any(map(self._nearness, own)))
            self.new_ids |= dict.fromkeys(own, ids)

    def take_up(self, logs: Sequence[MarkedLog]) -> None:
        """Find today's questions in `logs`. Call this before `clusters`."""
        self.find_questions(logs)
        # Each keeps its place in the order, or a `limit` would fall on others once a row has moved.
        taken = set()
        for log, ids in reversed(self.new_ids.items()):
            for answer in log.answers if self._nearness(log) else ():
                drawn = answer.ordering and answer.ordering.drawn_as
                drawn, id = answer.id if drawn is None else drawn, ids.get(answer.id)
                if not (id is None or id in self._drawn_as or drawn in taken):
                    self._drawn_as[id] = drawn
                    taken.add(drawn)

    def _nearness(self, log: MarkedLog) -> int:
        """2 if it is this entry's, 1 if it is of this data or this file, and otherwise 0."""
        ours, theirs = self.record.data, log.source.record.data
        is_same_data = ours.sha256 == theirs.sha256 or ours.location == theirs.location
        return 2 if cell_of(log.source).benchmark == self.name else int(is_same_data)

    @cached_property
    def clusters(self) -> list[list[Sample]]:
        """Those to be asked, in order. A limit keeps its last cluster whole."""
        ordered = in_order(self.task.dataset, self._drawn_as)
        limit = self.entry.limit or len(self.task.dataset)
        starts = accumulate(map(len, ordered), initial=0)
        return [cluster for cluster, start in zip(ordered, starts, strict=False) if start < limit]

    @property
    def planned(self) -> int:
        return sum(map(len, self.clusters))

    @cached_property
    def asking(self) -> str:
        return self._asked_with(self.record.options)

    @cached_property
    def wording(self) -> tuple[object, ...]:
        """How it asks, whatever the size and the number of its pictures."""
        options = {n: v for n, v in self.record.options.items() if n not in _OF_SIZE}
        return self._asked_with(options), self.record.closing, self.record.data.location

    def _asked_with(self, options: Mapping[str, object]) -> str:
        record, given = self.record, task_arguments(self.task)
        others = {name: repr(given[name]) for name in sorted(given.keys() - record.arguments)}
        prompt = replace(self.task.benchmark.instruction, closing="")
        request = [prompt.sha256, options, others, settings_of(self.task.config, {})]
        return sha256_of([self.task.name.rpartition("/")[2], self.task.version, request])[:16]

    def request(self, id: QuestionId) -> object:
        """It is the same for those of its `twins` that would send the same."""
        if id not in self._requests and (question := self.task.questions.questions.get(id)):
            pictures = question.pictures
            sizes = pictures.sizes(self.task.options.max_side)
            sent = pictures.identities, pictures.subtitles, sizes
            self._requests[id] = sha256_of(
                [id, question.asked, question.hint, question.schema, sent]
            )
        return self._requests.get(id)

    @cached_property
    def marking(self) -> str:
        record = self.record
        judge = self.judge and [self.judge.model, without_defaults(self.judge.settings)]
        how: list[object] = [record.scoring, record.rule, judge, record.judge_prompt_sha256]
        if record.closing or record.rule_version > 1:
            how += [record.closing, record.rule_version]
        return sha256_of([record.data.sha256, self.entry.epochs, how])[:16]


class _NotLoaded(BaseException):
    """It passes through whatever guards a user's task."""


def _without_loading(*_: object) -> None:
    raise _NotLoaded


def prepare(file: SuiteFile) -> list[SuiteBenchmark]:
    """Every benchmark, or one message with the faults of all."""
    built: dict[tuple[str, str], SuiteBenchmark] = {}

    def build(entry: BenchmarkEntry) -> None:
        own = SuiteBenchmark(file, entry)
        if (twin := built.setdefault((own.asking, own.marking), own)) is not own:
            raise EyechartError(f"it asks and marks just as {twin.name} does.")

    # Names and options are checked first, where a download could come before their turn.
    may_download = any(not file.data_of(entry) for entry in file.suite.benchmarks[:-1])
    for step in [partial(file.task_of, load=_without_loading)] * may_download + [build]:
        faults = []
        for entry in file.suite.benchmarks:
            try:
                step(entry)
            except EyechartError as error:
                faults.append(file.source.error(("benchmarks", entry.place), error.message).message)
            except _NotLoaded:
                continue
        if faults:
            raise EyechartError("\n".join(dict.fromkeys(faults)))
    for own in built.values():
        own.twins = [b for b in built.values() if b is not own and b.wording == own.wording]
    return list(built.values())


def in_order(samples: Iterable[Sample], drawn_as: IdMap | None = None) -> list[list[Sample]]:
    """The clusters of related questions, shuffled by their ids. Each sample gets its `Ordering`.

    `drawn_as` has the ids that some questions had before, so that an inserted row moves no other.
    """
    by_id = {sample.id: sample for sample in samples if sample.id is not None}
    drawn_as = dict(drawn_as or {})
    taken = set(drawn_as.values())
    # A question whose own id is taken gets one of those that nobody uses any more.
    spare = iter([id for id in by_id if id in drawn_as and id not in taken])
    clusters, answers, of_group = defaultdict(list), [], dict[Hashable, Hashable]()
    for id, sample in by_id.items():
        if id not in drawn_as:
            drawn_as[id] = next(spare) if id in taken else id
        weightings, cluster = weightings_of(own := sample.metadata or {}), cluster_of(own)
        key: Hashable = ("question", drawn_as[id]) if cluster is None else ("cluster", cluster)
        if (weighting := weightings.get(SCORE)) and weighting.group is not None:
            key = of_group.setdefault(weighting.group, key)
        clusters[key].append((id, weighting))
        answers.append(Scored(id, 1, 0, weightings, repr(key)))
    units = count(answers).units
    heaviest = max(weighted.cluster_totals(units, [1] * len(units)), default=1)
    weights = {u.part: w / heaviest for u, w in zip(units, weighted.weights(units), strict=True)}
    # By a hash, so that adding a question moves no other.
    ordered = [clusters[key] for key in sorted(clusters, key=lambda key: sha256_of([_SEED, key]))]
    for position, members in enumerate(ordered):
        for id, weighting in members:
            weight = weights.get(weighting.part, 0) if weighting else 0
            ordering = Ordering(position, len(members), weight, drawn_as[id])
            by_id[id].metadata = (by_id[id].metadata or {}) | {ORDER: list(ordering)}
    return [[by_id[id] for id, _ in members] for members in ordered]


def round_ends(clusters: Sequence[Sequence[Sample]]) -> Iterator[int]:
    """The position of the cluster before which each round of `--until-decided` ends."""
    asked = 0
    for position, reached in enumerate(accumulate(map(len, clusters)), 1):
        if reached >= max(asked + _ROUND, asked * _GROWTH) or position == len(clusters):
            asked = reached
            yield position
