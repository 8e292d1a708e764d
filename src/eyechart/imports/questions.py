"""The questions that saved replies answer: those in their file, or the benchmark's data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eyechart.datasets.benchmark import Benchmark, Options
from eyechart.datasets.loading import load_questions
from eyechart.datasets.pictures import images_optional
from eyechart.datasets.questions import Question
from eyechart.datasets.sources import Hub
from eyechart.datasets.vlmevalkit_tables import with_shared_images
from eyechart.errors import EyechartError
from eyechart.files.columns import loose
from eyechart.files.rows import Fields, Row
from eyechart.imports.saved import Saved, SavedRun
from eyechart.imports.tables import SPELLINGS
from eyechart.options import Building, building
from eyechart.store.record import RunRecord
from eyechart.tasks.catalog import CATALOG, named_task
from eyechart.tasks.question_task import QuestionTask, question_task

OWN = "visual_qa"
# The replies were not asked with our prompt, and no answer is bought on this data.
_AS_SAVED = Building(has_judge=False, presets={"as_written": True, "allow_other_data": True})
_NO_IMAGE = "-"
_IMAGE_COLUMNS = ("image", "bytes", *(f"image_{n}" for n in range(1, 8)))
_OF_THE_REPLY = {
    loose(spelling)
    for name, others in SPELLINGS.items()
    if name != "id"
    for spelling in (name, *others.split(), "log", "thinking", "extra_records", "model")
} - {"answer"}


@dataclass(frozen=True)
class Asked:
    task: QuestionTask
    """As it marks by rule."""
    ids: dict[int, int | str] | None = None
    """If the file has its own questions: each one's id, by the index of its reply."""

    @property
    def questions(self) -> Mapping[int | str, Question]:
        return self.task.questions.questions

    @property
    def record(self) -> RunRecord:
        record = RunRecord.from_metadata(self.task.metadata)
        assert record is not None
        return record


def holds_questions(run: SavedRun, benchmark: str | None) -> bool:
    """For a benchmark that we don't have, the prompt will do as the question."""
    if any(each.key is None for each in run.replies):
        return False
    if benchmark in (None, OWN) and all(each.prompt for each in run.replies):
        return True
    texts = {"question", "prompt", "problem", "text"}
    return all(not texts.isdisjoint(each.row.fields) for each in run.replies)


def from_data(benchmark: str, arguments: Mapping[str, Any]) -> Asked:
    with images_optional(), building(_AS_SAVED):
        return Asked(named_task(benchmark, {**arguments, "judge": "match"})[0])


def from_file(run: SavedRun, name: str) -> Asked:
    """By the benchmark's own reader of rows, so that they are marked and counted as its are."""
    benchmark = CATALOG[name].benchmark
    title = (run.dataset or run.file.stem) if benchmark.is_users_own else benchmark.title
    same: dict[object, list[int]] = {}
    for n, saved in enumerate(run.replies):
        key = saved.id if saved.position is None else (saved.subset, saved.position)
        same.setdefault(key, []).append(n)
    firsts = [run.replies[indexes[-1]] for indexes in same.values()]
    numbers = _numbers(firsts)
    rows = [_row(saved, benchmark, n) for saved, n in zip(firsts, numbers, strict=True)]

    def question(row: Row) -> Question:
        assert benchmark.question is not None
        return benchmark.question(replace(row, number=numbers[row.number]))

    def read(file: Path, _: Sequence[str]) -> Iterator[Row]:
        return with_shared_images(benchmark.layout.renamed(file, rows))

    own = replace(benchmark, title=title, rows=read, question=question, cache_index=False)
    try:
        with images_optional():
            found = load_questions(own, Options(dataset=run.file.absolute(), allow_other_data=True))
    except EyechartError as error:
        advice = f"If the replies are to {title}'s own questions, give its data with --dataset."
        raise EyechartError(f"{error.message}\n{advice}") from None
    ids = {n: id for id, own in zip(found.questions, same.values(), strict=True) for n in own}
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
    return Asked(task, ids)


def _numbers(replies: Sequence[Saved]) -> list[int]:
    """Each one's row in the benchmark, from 0. Some benchmarks have no other id."""
    given = [each.id if each.position is None else each.position for each in replies]
    numbers = [number for number in given if isinstance(number, int)]
    if len(set(numbers)) < len(replies):
        return list(range(len(replies)))
    counts_from_one = min(numbers) == 1 and replies[0].position is None
    return [number - counts_from_one for number in numbers]


def _row(saved: Saved, benchmark: Benchmark, number: int) -> Row:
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
