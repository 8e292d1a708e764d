"""Finding each saved reply's question, in its own file or in the benchmark's data."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from eyechart.datasets.benchmark import Benchmark, TaskOptions
from eyechart.datasets.hub import Hub
from eyechart.datasets.loading import load_questions
from eyechart.datasets.pictures import images_optional
from eyechart.datasets.questions import PLACEHOLDER, Question
from eyechart.datasets.vlmevalkit_tables import with_shared_images
from eyechart.errors import EyechartError, brief
from eyechart.files.columns import loose
from eyechart.files.rows import BadRow, Fields, Row, as_list
from eyechart.imports.saved import SavedReply, SavedRun, recognise
from eyechart.imports.tables import PLAIN, SPELLINGS
from eyechart.options import BuildContext, building
from eyechart.tasks.catalog import CATALOG, named_task
from eyechart.tasks.question_task import QuestionTask, question_task

ReplyKey = tuple[int | str, int]
"""A question's id, and an epoch."""
Pairs = list[tuple[SavedReply, Question | None]]
QuestionsById = Mapping[int | str, Question]

_OWN = "visual_qa"
# The replies were not asked with our prompt, and no answer is bought on this data.
_AS_SAVED = BuildContext(has_judge=False, presets={"as_written": True, "allow_other_data": True})
_NO_IMAGE = "-"
_IMAGE_COLUMNS = ("image", "bytes", *(f"image_{n}" for n in range(1, 8)))
_OF_THE_REPLY = {
    loose(spelling)
    for name, others in SPELLINGS.items()
    if name != "id"
    for spelling in (name, *others.split(), "log", "thinking", "extra_records", "model")
} - {"answer"}
# Beyond these shares of the replies, the file is taken to be of other questions.
_MOST_UNKNOWN, _MOST_OTHER_KEYS = 0.5, 0.25
_TRUTHS = {"1": "yes", "true": "yes", "0": "no", "false": "no"}
_PROBE = 60


@dataclass
class Joined:
    task: QuestionTask
    """As it marks by rule."""
    replies: dict[ReplyKey, SavedReply] = field(default_factory=dict)
    duplicates: list[tuple[int | str, SavedReply]] = field(default_factory=list)
    """Those that another reply to the same question replaces, each with that question's id."""
    unknown: list[SavedReply] = field(default_factory=list)

    @property
    def epochs(self) -> range:
        return range(1, max(epoch for _, epoch in self.replies) + 1)


def join(
    run: SavedRun, benchmark: str | None, arguments: Mapping[str, Any], allow_other_keys: bool
) -> Joined:
    """Of two replies to one question the later stands, unless its call failed."""
    benchmark = _benchmark_of(run, benchmark, arguments)
    if not arguments and benchmark in (None, *CATALOG) and _holds_questions(run, benchmark):
        task, pairs = _from_file(run, benchmark or _OWN)
    else:
        task = _from_data(run, benchmark, arguments)
        pairs = _pairs(run, task, allow_other_keys)
    joined = Joined(task)
    for saved, question in pairs:
        if question is None:
            joined.unknown.append(saved)
            continue
        if earlier := joined.replies.get(key := (question.id, saved.epoch)):
            saved, earlier = (earlier, saved) if saved.failure else (saved, earlier)
            joined.duplicates.append((question.id, earlier))
        joined.replies[key] = saved
    return joined


def _benchmark_of(run: SavedRun, chosen: str | None, arguments: Mapping[str, Any]) -> str | None:
    named = recognise(run.dataset)[0]
    if not (named and chosen in CATALOG and chosen != _OWN):
        return chosen or named
    if CATALOG[named].task != CATALOG[chosen].task:
        raise EyechartError(
            f"{run.file}: this is a run of {CATALOG[named].benchmark.title}, and not of "
            f"{CATALOG[chosen].benchmark.title}. If only its name says so, rename it."
        )
    return named if CATALOG[named].variant_of and arguments.keys() <= {"dataset"} else chosen


def _holds_questions(run: SavedRun, benchmark: str | None) -> bool:
    """For a benchmark that we don't have, the prompt will do as the question."""
    if any(each.key is None for each in run.replies):
        return False
    if benchmark in (None, _OWN) and all(each.prompt for each in run.replies):
        return True
    texts = {"question", "prompt", "problem", "text"}
    return all(not texts.isdisjoint(each.row.fields) for each in run.replies)


def _from_data(run: SavedRun, benchmark: str | None, arguments: Mapping[str, Any]) -> QuestionTask:
    if not (benchmark or "dataset" in arguments):
        raise EyechartError(
            f"{run.file}: it holds no questions, and nothing says which benchmark it is of. "
            "Add --benchmark TASK, or --dataset FILE for your own questions."
        )
    if benchmark == "hallusionbench" and run.harness != PLAIN:  # They ask only rows with an image.
        arguments = {"split": "image", **arguments}
    with images_optional(), building(_AS_SAVED):
        return named_task(benchmark or _OWN, {**arguments, "judge": "match"})[0]


def _from_file(run: SavedRun, name: str) -> tuple[QuestionTask, Pairs]:
    """By the benchmark's own reader of rows, so that they are marked and counted as its are."""
    benchmark = CATALOG[name].benchmark
    title = (run.dataset or run.file.stem) if benchmark.is_users_own else benchmark.title
    latest = {saved.name: saved for saved in run.replies}
    numbers = _numbers(list(latest.values()))
    rows = [_row(saved, benchmark, n) for saved, n in zip(latest.values(), numbers, strict=True)]

    def question(row: Row) -> Question:
        assert benchmark.question is not None
        return benchmark.question(replace(row, number=numbers[row.number]))

    def read(file: Path, _: Sequence[str]) -> Iterator[Row]:
        return with_shared_images(benchmark.layout.renamed(file, rows))

    own = replace(benchmark, title=title, rows=read, question=question, cache_index=False)
    try:
        with images_optional():
            found = load_questions(
                own, TaskOptions(dataset=run.file.absolute(), allow_other_data=True)
            )
    except EyechartError as error:
        advice = f"If the replies are to {title}'s own questions, give its data with --dataset."
        raise EyechartError(f"{error.message}\n{advice}") from None
    ids = dict(zip(latest, found.questions, strict=True))
    size = benchmark.source.rows if isinstance(benchmark.source, Hub) else None
    found = replace(
        found,
        name=title if benchmark.is_users_own else "saved questions",
        location=run.file.name,
        # Files list their rows in any order, and the data's hash must not depend on it.
        questions=dict(sorted(found.questions.items(), key=lambda item: str(item[0]).zfill(20))),
        expected=size if size != len(found.questions) else None,
    )
    with building(_AS_SAVED):
        task = question_task(own, found, judge="match")
    assert isinstance(task, QuestionTask)
    return task, [(saved, task.questions.questions[ids[saved.name]]) for saved in run.replies]


def _numbers(replies: Sequence[SavedReply]) -> list[int]:
    """Each one's row in the benchmark, from 0. Some benchmarks have no other id."""
    given = [each.id if each.position is None else each.position for each in replies]
    numbers = [number for number in given if isinstance(number, int)]
    if len(set(numbers)) < len(replies):
        return list(range(len(replies)))
    counts_from_one = min(numbers) == 1 and replies[0].position is None
    return [number - counts_from_one for number in numbers]


def _row(saved: SavedReply, benchmark: Benchmark, number: int) -> Row:
    own = {name: v for name, v in saved.row.fields.items() if loose(name) not in _OF_THE_REPLY}
    fields: Fields = ({"question": saved.prompt} if saved.prompt and not own else {}) | own
    fields.setdefault("answer", saved.key)
    if benchmark.is_users_own:  # As many as its text could name.
        fields = {"id": number, "category": saved.subset} | fields | {"image": [_NO_IMAGE] * 16}
    else:
        id = number if saved.id is None else saved.id
        spare = {"index": id, "label": saved.key, "gt_answer": saved.key}
        fields = spare | saved.row.fields | fields | dict.fromkeys(_IMAGE_COLUMNS, _NO_IMAGE)
    return replace(saved.row, fields=fields, reread=fields.copy)


def _pairs(run: SavedRun, task: QuestionTask, allow_other_keys: bool) -> Pairs:
    """It refuses a join that the file's own prompts or keys disprove."""
    questions, replies = task.questions.questions, run.replies
    by_id: Pairs = [(saved, questions.get(saved.id or 0)) for saved in replies]
    if replies[0].position is None:
        ways = [by_id]
    else:  # The harness may have kept the data's own id, which survives a shuffle.
        ids = {(saved.id, saved.epoch) for saved, own in by_id if own and saved.id is not None}
        ways = [by_id] * (len(ids) == len(replies)) + [_by_position(replies, questions)]
    faults = [next(_faults(way, questions, allow_other_keys), None) for way in ways]
    if None in faults:
        return ways[faults.index(None)]
    data = f"{task.benchmark.title} in {task.questions.location}"
    advice = " To use the file's own questions, leave out --dataset."
    advice *= _holds_questions(run, task.benchmark.name)
    raise EyechartError(
        f"{faults[0]} These don't seem to be replies to {data}, so none is imported.{advice}"
    )


def _by_position(replies: Sequence[SavedReply], questions: QuestionsById) -> Pairs:
    every = list(questions.values())
    subsets = {name: dict(enumerate(_subset(name, every))) for name in {r.subset for r in replies}}
    return [(saved, subsets[saved.subset].get(saved.position or 0)) for saved in replies]


def _subset(name: str, questions: Sequence[Question]) -> Sequence[Question]:
    """Those that have `name` as a category, or else in any other column. Failing that, all."""
    for labels in (lambda q: q.all_categories, lambda q: map(str, q.details.values())):
        if name and (own := [q for q in questions if loose(name) in map(loose, labels(q))]):
            return own
    return questions


def _faults(pairs: Pairs, questions: QuestionsById, allow_other_keys: bool) -> Iterator[str]:
    known = [(saved, question) for saved, question in pairs if question]
    if len(pairs) - len(known) > _MOST_UNKNOWN * len(pairs):
        first = next(saved for saved, question in pairs if not question)
        yield (
            f"{first.where}: there is no question {first.name}, and the data lacks "
            f"{len(pairs) - len(known):,} of the file's {len(pairs):,}."
        )
    if stranger := _asked_another(known, questions):
        yield stranger
    other = [(saved, question) for saved, question in known if has_other_key(saved, question)]
    # A position proves nothing by itself, so there one key that differs is enough.
    most = _MOST_OTHER_KEYS * len(known) if pairs[0][0].position is None else 0
    if len(other) > most and not allow_other_keys:
        saved, question = other[0]
        yield (
            f"{saved.where}: its target is {brief(saved.key or '')[:40]!r}, but question "
            f"{question.id} has the answer {question.answer[:40]!r}. In all, {len(other):,} of "
            f"{len(known):,} differ; if it is only the key that does, add --allow-other-keys."
        )


def _asked_another(
    known: Sequence[tuple[SavedReply, Question]], questions: QuestionsById
) -> str | None:
    """A prompt may be partial, so it counts only if it holds another question and not its own."""
    strange = [(s, q) for s, q in known if s.prompt and _probe(q) not in _letters(s.prompt)]
    probes = {_probe(each): each for each in questions.values()} if strange else {}
    for saved, question in strange[:50]:
        prompt = _letters(saved.prompt)
        if other := next((each for text, each in probes.items() if text and text in prompt), None):
            return f"{saved.where}: its prompt asks question {other.id}, and not {question.id}."
    return None


def _probe(question: Question) -> str:
    """The end of the question, since ours may start with words that a harness leaves out."""
    text = question.options.stem if question.options else question.text
    return _letters(PLACEHOLDER.sub("", text))[-_PROBE:]


def _letters(text: str) -> str:
    return re.sub(r"<[^<>]{1,12}>|[\W_]", "", text).casefold()


def has_other_key(saved: SavedReply, question: Question) -> bool:
    return saved.key is not None and not is_the_answer(saved.key, question)


def is_the_answer(given: str, question: Question) -> bool:
    """Whether a harness's target, or an answer that it read, is the question's own."""
    if choices := question.options:
        for each in (given, *_items(given)):
            with suppress(BadRow):
                return choices.letter_of(each) == question.answer
        return False
    theirs = {_plain(given), *map(_plain, _items(given))}
    ours = {_plain(each) for each in (question.answer, *question.other_answers)}
    if ours & {"yes", "no"}:
        theirs |= {_TRUTHS.get(each, each) for each in theirs}
    # lmms-eval's target for HallusionBench is the explanation.
    explains = len(given) > len("false") and _plain(given) in _plain(question.judge_answer)
    return explains or not ours.isdisjoint(theirs)


def _items(text: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(text), list):
            return list(map(str, items))
    return list(map(str, as_list(text)))


def _plain(text: str) -> str:
    return re.sub(r"\s|\.0*$", "", text.strip()).casefold()
