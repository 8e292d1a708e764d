"""Finding each saved reply's question, in its own file or in the benchmark's data."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from eyechart.datasets.benchmark import Benchmark, TaskOptions
from eyechart.datasets.data_files import with_shared_images
from eyechart.datasets.hub import Hub
from eyechart.datasets.loading import load_questions
from eyechart.datasets.pictures import are_optional
from eyechart.datasets.questions import PLACEHOLDER, Question, QuestionSet
from eyechart.errors import EyechartError, brief
from eyechart.files.readers import read_rows
from eyechart.files.rows import BadRow, Fields, MissingColumns, Row, as_id, as_list, loose
from eyechart.files.text import user_path
from eyechart.imports.saved import (
    HALLUSIONBENCH,
    NO_TEXT,
    PLAIN,
    SPELLINGS,
    SavedReply,
    SavedRun,
    recognise,
)
from eyechart.options import BuildContext, as_text, building, setting
from eyechart.rules.boxes import POINTING, Box, numbers_in
from eyechart.rules.fields import as_object
from eyechart.store.record import SAVED
from eyechart.tasks.catalog import CATALOG, named_task
from eyechart.tasks.question_task import QuestionTask

Pair = tuple[SavedReply, Question | None]
"""A reply has no question if the data lacks its id."""
Pairs = list[Pair]
Loader = Callable[[Benchmark, TaskOptions], QuestionSet]

_OWN = "visual_qa"
_OF_THE_DATA = {"dataset", "revision", "files"}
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


def join(
    run: SavedRun, chosen: str | None, arguments: Mapping[str, Any], allow_other_keys: bool
) -> tuple[QuestionTask, Pairs]:
    """The task marks by rule. A join that the file's own prompts or keys disprove is refused."""
    benchmark, names_data = _benchmark_of(run, chosen, arguments), arguments.keys() & _OF_THE_DATA
    if not names_data and benchmark in (None, *CATALOG) and _holds_questions(run, benchmark):
        return _from_file(run, benchmark or _OWN, arguments)
    if not (benchmark or "dataset" in arguments):
        raise EyechartError(
            f"{run.file}: it holds no questions, and nothing says which benchmark it is of. "
            "Add --benchmark TASK, or --dataset FILE for your own questions."
        )
    if benchmark == "hallusionbench" and run.harness not in (PLAIN, HALLUSIONBENCH):
        arguments = {"split": "image", **arguments}  # They ask only the rows with an image.
    task = _task(benchmark or _OWN, arguments, _from_data)
    ways = list(_pairings(run.replies, questions := dict(task.questions.questions)))
    faults = [_fault(pairs, questions.values(), allow_other_keys) for pairs in ways]
    if None in faults:
        return task, ways[faults.index(None)]
    data = f"{task.benchmark.title} in {task.questions.location}"
    advice = " To use the file's own questions, leave out --dataset."
    advice *= _holds_questions(run, task.benchmark.name)
    raise EyechartError(
        f"{faults[0]} These don't seem to be replies to {data}, so none is imported.{advice}"
    )


def _task(name: str, arguments: Mapping[str, Any], load: Loader) -> QuestionTask:
    # The replies were not asked with our prompt, and no answer is bought on this data.
    presets = {"as_written": True, "allow_other_data": True}
    try:
        with setting(are_optional, True), building(BuildContext(False, presets, load=load)):
            return named_task(name, {**arguments, "judge": "match"})
    except EyechartError as error:
        raise EyechartError(error.message.replace("-T dataset=", "--dataset ")) from None


def _from_data(benchmark: Benchmark, options: TaskOptions) -> QuestionSet:
    """Marking needs only the keys, so a file of those will do for a public benchmark's data."""
    try:
        return load_questions(benchmark, options)
    except MissingColumns:
        if benchmark.is_users_own or not user_path(as_text(options.dataset)).is_file():
            raise

    def read(file: Path, _: Sequence[str]) -> Iterator[Row]:
        spare = {"question": NO_TEXT} | dict.fromkeys(_IMAGE_COLUMNS, _NO_IMAGE)
        rows = (replace(row, fields=spare | row.fields) for row in read_rows(file))
        return benchmark.layout.renamed(file, rows)

    return load_questions(replace(benchmark, rows=read), options)


def _benchmark_of(run: SavedRun, chosen: str | None, arguments: Mapping[str, Any]) -> str | None:
    named = recognise(run.dataset)[0]
    if not (named and chosen in CATALOG and chosen != _OWN):
        return chosen or named
    if CATALOG[named].task != CATALOG[chosen].task:
        raise EyechartError(
            f"{run.file}: this is a run of {CATALOG[named].benchmark.title}, and not of "
            f"{CATALOG[chosen].benchmark.title}. If only its name says so, rename it."
        )
    return named if CATALOG[named].task != named and arguments.keys() <= {"dataset"} else chosen


def _holds_questions(run: SavedRun, benchmark: str | None) -> bool:
    """For a benchmark that we don't have, the prompt will do as the question."""
    if any(each.key is None for each in run.replies):
        return False
    if benchmark in (None, _OWN) and all(each.prompt for each in run.replies):
        return True
    texts = {"question", "prompt", "problem", "text"}
    return all(not texts.isdisjoint(each.row.fields) for each in run.replies)


def _from_file(
    run: SavedRun, name: str, arguments: Mapping[str, Any]
) -> tuple[QuestionTask, Pairs]:
    """By the benchmark's own reader of rows, so that they are marked and counted as its are."""
    latest, ids = {saved.name: saved for saved in run.replies}, {}
    # Each one's row in the benchmark, from 0. Some benchmarks have no other id.
    given = (each.id if each.position is None else each.position for each in latest.values())
    numbers = [number for number in given if isinstance(number, int)]
    if len(set(numbers)) < len(latest):
        numbers = list(range(len(latest)))
    elif min(numbers) == 1 and run.replies[0].position is None:
        numbers = [number - 1 for number in numbers]

    def load(benchmark: Benchmark, options: TaskOptions) -> QuestionSet:
        replies = list(latest.values())
        rows = [_row(saved, benchmark, n) for saved, n in zip(replies, numbers, strict=True)]

        def question(row: Row) -> Question:
            assert benchmark.question is not None
            found = benchmark.question(replace(row, number=numbers[row.number]))
            ids[replies[row.number].name] = as_id(found.id, "id")
            return found

        def read(file: Path, _: Sequence[str]) -> Iterator[Row]:
            return with_shared_images(benchmark.layout.renamed(file, rows))

        own = replace(benchmark, rows=read, question=question, cache_index=False)
        own = replace(own, split_row=lambda row: [row])
        try:
            found = load_questions(own, replace(options, dataset=run.file.absolute()))
        except EyechartError as error:
            advice = f"If these are {own.title}'s own questions, give its data with --dataset."
            raise EyechartError(f"{error.message}\n{advice}") from None
        size = benchmark.source.rows if isinstance(benchmark.source, Hub) else None
        # Files list their rows in any order, and the data's hash must not depend on it.
        in_order = dict(sorted(found.questions.items(), key=lambda item: str(item[0]).zfill(20)))
        return replace(
            found,
            name=benchmark.title if benchmark.is_users_own else SAVED,
            location=run.file.name,
            questions=in_order,
            expected=None if size in (len(rows), len(in_order)) else size,
        )

    title = {"title": run.dataset or run.file.stem} if name == _OWN else {}
    asked = (task := _task(name, title | dict(arguments), load)).questions.questions
    return task, [(saved, asked.get(ids.get(saved.name, ""))) for saved in run.replies]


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


def _pairings(replies: list[SavedReply], questions: dict[int | str, Question]) -> Iterator[Pairs]:
    """A harness that goes by position may have kept the data's ids, which survive a shuffle."""
    by_id: Pairs = [(saved, questions.get(saved.id or 0)) for saved in replies]
    ids = {(saved.id, saved.epoch) for saved, own in by_id if own and saved.id is not None}
    if replies[0].position is None or len(ids) == len(replies):
        yield by_id
    by_picture = {each.pictures.name: each for each in questions.values()}
    if len(by_picture) == len(
        questions
    ):  # The file may name each picture, with or without its suffix.
        paths = ((saved, Path(str(saved.id))) for saved in replies)
        yield [(saved, by_picture.get(n.name, by_picture.get(n.stem))) for saved, n in paths]
    if replies[0].position is not None:
        names = {saved.subset for saved in replies}
        subsets = {name: dict(enumerate(_subset(name, questions.values()))) for name in names}
        yield [(saved, subsets[saved.subset].get(saved.position or 0)) for saved in replies]
        if all(saved.prompt and saved.epoch == 1 for saved in replies):
            pairs = list(_by_text(replies, questions.values()))
            yield from [pairs] * all(question for _, question in pairs)  # Or it proves nothing.


def _by_text(replies: list[SavedReply], questions: Collection[Question]) -> Iterator[Pair]:
    """For a copy of the data in another order. Questions that differ only in their pictures may
    change places, which changes no mark."""
    from rapidfuzz.fuzz import ratio

    left = {each.id: (_letters(each.text), _letters(_first_line(each)), each) for each in questions}
    for saved in replies:
        prompt = _letters(saved.prompt)
        fitting = (own for own in left.values() if own[1] in prompt)
        fitting = (own for own in fitting if not has_other_key(saved, own[2]))
        best = max(fitting, key=lambda own: ratio(own[0], prompt), default=None)
        yield saved, best and left.pop(best[2].id)[2]


def _first_line(question: Question) -> str:
    return re.split(r"[?\n]", PLACEHOLDER.sub("", question.text).strip())[0]


def _subset(name: str, questions: Collection[Question]) -> Collection[Question]:
    """Those that have `name` as a category, or else in any other column. Failing that, all."""
    for labels in (lambda q: q.all_categories, _other_labels):
        if name and (own := [q for q in questions if loose(name) in map(loose, labels(q))]):
            return own
    return questions


def _other_labels(question: Question) -> list[str]:
    """Each also after its column's name, as in "level 1"."""
    return [each for name, v in question.details.items() for each in (str(v), f"{name}{v}")]


def _fault(pairs: Pairs, questions: Collection[Question], any_keys: bool) -> EyechartError | None:
    """The first sign that the replies are to other questions, if there is one."""
    known = [(saved, question) for saved, question in pairs if question]
    unknown = [saved for saved, question in pairs if not question]
    if len(unknown) > _MOST_UNKNOWN * len(pairs):
        lacks = f"the data lacks {len(unknown):,} of the file's {len(pairs):,}"
        return unknown[0].row.error(f"there is no question {unknown[0].name}, and {lacks}.")
    # A prompt may be partial, so it counts only if it holds another question and not its own.
    strange = [(s, q) for s, q in known if s.prompt and _probe(q) not in _letters(s.prompt)]
    probes = {_probe(each): each for each in questions} if strange else {}
    for saved, question in strange[:50]:
        prompt = _letters(saved.prompt)
        if asked := next((each for text, each in probes.items() if text and text in prompt), None):
            return saved.row.error(f"its prompt asks question {asked.id}, and not {question.id}.")
    other = [(saved, question) for saved, question in known if has_other_key(saved, question)]
    # A position proves nothing by itself, so there one key that differs is enough.
    most = _MOST_OTHER_KEYS * len(known) if pairs[0][0].position is None else 0
    if len(other) <= most or any_keys:
        return None
    saved, question = other[0]
    return saved.row.error(
        f"its target is {brief(saved.key or '')[:40]!r}, but question {question.id} has the "
        f"answer {question.answer[:40]!r}. In all, {len(other):,} of {len(known):,} differ; if it "
        "is only the key that does, add --allow-other-keys."
    )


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
    if question.rule in POINTING:  # A file may give a box in another form, or only its own point.
        box, corner = numbers_in(given), Box.of(question.answer)[:2]
        return len(box) != 4 or max(box) <= 1 or math.dist(box[:2], corner) < 2
    if question.rule == "fields":
        return as_object(given) in (None, as_object(question.answer))
    items = as_list(given)
    with suppress(ValueError, RecursionError):
        items = listed if isinstance(listed := json.loads(given), list) else items
    forms = [given, *map(str, items)]
    if choices := question.options:
        if given and given == choices.by_letter[question.answer]:
            return True  # That text may be a letter, or another option's too.
        for each in forms:
            with suppress(BadRow):
                return choices.letter_of(each) == question.answer
        return False
    theirs = set(map(_plain, forms))
    ours = {_plain(each) for each in (question.answer, *question.other_answers)}
    if ours & {"yes", "no"}:
        theirs |= {_TRUTHS.get(each, each) for each in theirs}
    # lmms-eval's target for HallusionBench is the explanation.
    explains = len(given) > len("false") and _plain(given) in _plain(question.judge_answer)
    return explains or not ours.isdisjoint(theirs)


def _plain(text: str) -> str:
    return re.sub(r"\s|\.0*$", "", text.strip()).casefold()
