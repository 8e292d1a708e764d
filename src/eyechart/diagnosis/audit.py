"""A seeded sample of a run's marks, and a second opinion on each: a judge model's or a person's."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score

from eyechart.calls.jobs import Job, Verdicts
from eyechart.calls.models import connect
from eyechart.calls.replies import reply_text
from eyechart.diagnosis.findings import first_id
from eyechart.errors import EyechartError
from eyechart.files.readers import read_rows
from eyechart.files.rows import UNNAMED, BadRow, Columns, Row, plain
from eyechart.files.tables import LONGEST_CELL, refuse_to_overwrite, text_cell, write_csv
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, samples_of
from eyechart.results.boards import Board
from eyechart.results.compare import only_run
from eyechart.results.markings import find_prompt
from eyechart.scorers.judge import JudgePrompt
from eyechart.scorers.marking import perception_judge, reference_of
from eyechart.stats.intervals import Estimate
from eyechart.stats.paired import Differences
from eyechart.store.logs import folder_of, sole_use
from eyechart.store.marks import Outcome, mark_of

PERSON = "a person"
ITEM, VERDICT, NOTE = "item", "verdict", "note"
_MARKED = (Outcome.CORRECT, Outcome.PARTIAL, Outcome.WRONG)
_OURS = (ITEM, "id", "question", "reference", "response")
# A row's `item` names the sample too, so that a deleted row is noticed.
_ITEM = re.compile(r"no(\d{1,9})-of(\d{1,9})-seed(\d{1,99})-([0-9a-f]{16})")
# With TRUE and FALSE as Excel rewrites them in other languages.
_RIGHT = "1 yes y true t right correct 对 對 是 正确 正確 ✓ ✔ √ wahr vrai verdadero vero waar"
_WRONG = "0 no n false f wrong incorrect 错 錯 否 错误 錯誤 不对 ✗ ✘ × falsch faux falso onwaar"
_VERDICTS = dict.fromkeys(_RIGHT.split(), True) | dict.fromkeys(_WRONG.split(), False)


class Opinion(NamedTuple):
    mark: float
    reason: str = ""


class AuditItem(NamedTuple):
    answer: Answer
    question: str
    response: str
    reference: str
    output: ModelOutput
    first: Opinion
    prompt_sha256: str | None
    """Of the first judge's prompt; None if a rule marked it."""
    digest: str
    """Of what is judged, so that a second opinion outlives a retry or a rescoring."""


class Audit:
    def __init__(self, location: str, board: str | None = None) -> None:
        entry = only_run(location, board)
        assert isinstance(entry.board, Board)
        self.board, self.run = entry.board, (run := entry.run)
        for file, cause in entry.report.skipped.unreadable.items():
            raise EyechartError(f"{file}: can't be read, and may be part of this run: {cause}")
        if run.options.get("circular"):
            cause = "a circular run's verdicts rest on several replies each"
            raise EyechartError(f"{location}: {cause}.")
        self.items: list[AuditItem] = []
        """Every answer that has a mark from a judge or a rule, in all epochs."""
        for answer, sample in samples_of([a for a in run.answers if a.outcome in _MARKED]):
            score, notes = (sample.scores or {})[answer.score_name], sample.metadata
            texts = notes["question"], reply_text(sample.output), reference_of(notes, sample.target)
            digest = sha256_of([run.model, first_id(answer), answer.epoch, *texts])[:16]
            first, prompt = _opinion(score), (score.metadata or {}).get("judge_prompt_sha256")
            self.items.append(AuditItem(answer, *texts, sample.output, first, prompt, digest))
        if not self.items:
            raise EyechartError(f"{location}: no answer in this run was judged.")
        self.first_judge = self.board.basis.get("judge") or self.board.basis["scoring"]
        self.second_judge = PERSON
        self.opinions: dict[str, Opinion] = {}
        self.causes: dict[str, str] = {}
        """Why there is no opinion. Both are by an item's digest."""
        self.warnings: list[str] = []

    @property
    def pairs(self) -> list[tuple[AuditItem, Opinion]]:
        return [(i, self.opinions[i.digest]) for i in self.sample if i.digest in self.opinions]

    def draw(self, size: int, seed: int) -> list[AuditItem]:
        """One answer to each of `size` questions. A larger size extends a smaller."""

        def place(item: AuditItem, *epoch: int) -> str:
            return sha256_of([seed, first_id(item.answer), *epoch])

        # Epochs of one question are not independent, and the interval needs items that are.
        shuffled = sorted(self.items, key=lambda item: place(item, item.answer.epoch))
        self.sample = sorted({item.answer.id: item for item in shuffled}.values(), key=place)[:size]
        self.seed, self.size = seed, len(self.sample)
        return self.sample

    def first_mark(self, answer: Answer) -> float:
        """As it is compared: a judge model can only say whether an answer is wholly right."""
        return answer.score if self.second_judge == PERSON else float(answer.score == 1)

    def corrected(self) -> tuple[float, Estimate]:
        """The run's mean mark, and what it would be if the second judge had marked all `items`."""
        # An item stands for all of its question's marked answers.
        marked, answers = Counter(item.answer.id for item in self.items), self.run.answers
        epochs, before = max(marked.values()), fmean(map(self.first_mark, answers))
        seconds = ((item.answer, second.mark) for item, second in self.pairs)
        changes = [(mark - self.first_mark(a)) * marked[a.id] / epochs for a, mark in seconds]
        share = len(marked) * epochs / len(answers)
        ends = (fmean(changes), *Differences(changes, has_partial_marks=True).interval)
        value, low, high = (min(max(before + share * change, 0), 1) for change in ends)
        return before, Estimate(value, low, high, len(changes))


def _opinion(score: Score) -> Opinion:
    reason = (score.metadata or {}).get("judge_reason", score.explanation)
    return Opinion(mark_of(score), reason or "")


def write_sheet(audit: Audit, file: Path) -> None:
    """It holds nothing of the first judge's."""
    refuse_to_overwrite(file, _OURS, ITEM, VERDICT)
    starts = range(0, max(len(item.response) for item in audit.sample) or 1, LONGEST_CELL)
    rows = [[*_OURS, *(f"response {n + 1}" for n in range(1, len(starts))), VERDICT, NOTE]]
    for n, item in enumerate(audit.sample, 1):
        name = f"no{n:0{len(str(audit.size))}}-of{audit.size}-seed{audit.seed}-{item.digest}"
        pieces = (item.response[start : start + LONGEST_CELL] for start in starts)
        texts = (str(item.answer.id), item.question, item.reference, *pieces)
        rows.append([name, *(text and text_cell(text) for text in texts), "", ""])
    write_csv(file, rows)


def read_sheet(audit: Audit, file: Path) -> None:
    """After a person and a spreadsheet have been at it."""
    known = {item.digest: item for item in audit.items}
    numbers, rows = dict[str, int](), filled_rows(file)
    read_mark = _mark_in if audit.run.figures.has_partial_marks else verdict_in
    for row in rows:
        with row.naming_errors():
            name = _ITEM.fullmatch(plain(cell := row[ITEM]))
            if not (name and 0 < int(name[1]) <= int(name[2])):
                raise BadRow(f"the {ITEM} {cell[:60]!r} is not one that `eyechart audit` wrote")
            if (digest := name[4]) not in known:
                raise BadRow("this run has no such answer; the sheet is another log's")
            if numbers and (audit.size, audit.seed) != (int(name[2]), int(name[3])):
                raise BadRow(f"this row and {rows[0].place} are of different samples")
            numbers[digest], audit.size, audit.seed = map(int, name.groups()[:3])
            if row[VERDICT]:
                audit.opinions[digest] = Opinion(read_mark(row[VERDICT]), row[NOTE])
    audit.sample = [known[digest] for digest in sorted(numbers, key=numbers.__getitem__)]
    audit.causes = dict.fromkeys(numbers, "unfilled")
    if deleted := audit.size - len(numbers):
        audit.warnings.append(f"{deleted:,} of the sample's rows are not in the sheet.")


def filled_rows(file: Path) -> list[Row]:
    """The rows of a sheet that a person has filled in, with their cells stripped."""
    rows = list(read_rows(file, Columns((ITEM, VERDICT), {NOTE: ()}, keeps_unnamed=True)))
    if not rows:
        raise EyechartError(f"{file}: there is no row below the header.")
    places: dict[str, str] = {}
    for row in rows:
        cells = {n: row.optional_text(n).strip() for n in (ITEM, VERDICT, NOTE, *row.fields)}
        row.fields.update(cells)
        if stray := "".join(cell for name, cell in cells.items() if name.startswith(UNNAMED)):
            raise row.error(f"{stray[:60]!r} is in a column that has no heading")
        digest = plain(cells[ITEM]).rpartition("-")[2]
        if digest and places.setdefault(digest, row.place) != row.place:
            raise row.error(f"the same question is on {places[digest]}")
    return rows


def verdict_in(cell: str, expected: str = "1 or 0, yes or no, or a blank") -> bool:
    word = re.sub(r"^([01])[.,]0+$", r"\1", plain(cell).rstrip(".。!\ufe0f"))
    if word not in _VERDICTS:
        raise BadRow(f"the {VERDICT} is {cell[:60]!r}; expected {expected}")
    return _VERDICTS[word]


def _mark_in(cell: str) -> float:
    number = re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", plain(cell))
    if number and (mark := float(number[1].replace(",", ".")) / (100 if number[2] else 1)) <= 1:
        return mark
    return verdict_in(cell, "a mark from 0 to 1, yes or no, or a blank")


def ask_judge(audit: Audit, model: str, say: Callable[[str], None], **options: Any) -> None:
    """For the verdicts that the audits' logs lack. `options` are the command's for a model."""
    file, beside = options.pop("judge_prompt"), folder_of(audit.run.sources[-1].header)
    prompt = JudgePrompt.load(file) if file else _own_prompt(audit)
    folder = (options.pop("log_dir") or f"{beside}/audits").removeprefix("file://")
    job = Job("audit", folder, {"judge": model, "judge_prompt_sha256": prompt.sha256})
    stopped = "not asked yet"
    with sole_use(folder, "audit"):
        verdicts = job.gather(Verdicts(job, lambda sample: sample.metadata[ITEM]))
        due = []
        for item in (each for each in audit.sample if each.digest not in verdicts.known):
            notes = {"question": item.question, "category": "sampled", ITEM: item.digest}
            text, id = item.question or "(no text)", item.answer.id
            due.append((Sample(text, target=item.reference, id=id, metadata=notes), item.output))
        if due:
            judge = connect(model)
            say(f"Asking {model} for {len(due):,} verdicts. Its log goes to {folder}.")
            with suppress(KeyboardInterrupt):  # The verdicts so far are still reported.
                if verdicts.ask(due, perception_judge(prompt.file), judge, **options).error:
                    stopped = "not asked, since the first calls failed"
    audit.opinions = {digest: _opinion(score) for digest, (score, _) in verdicts.known.items()}
    audit.causes = {item.digest: stopped for item in audit.sample} | verdicts.causes
    audit.second_judge = model
    audit.warnings += _warnings(audit, prompt)


def _own_prompt(audit: Audit) -> JudgePrompt:
    """The first judge's; after a rule, ours."""
    sources, used = audit.run.sources, (item.prompt_sha256 for item in audit.items)
    if prompt := find_prompt(next(filter(None, used), None), sources):
        return prompt
    file = sources[-1].record.judge_prompt
    named = "eyechart's own" if file in (None, "eyechart") else file
    raise EyechartError(
        f"The prompt of this run's judge ({named}) has changed or moved. "
        "Name it, or another, with --judge-prompt FILE."
    )


def _warnings(audit: Audit, prompt: JudgePrompt) -> Iterator[str]:
    if audit.second_judge == audit.first_judge.partition(" (")[0]:
        yield "The second judge is the first judge's model: this shows only how it repeats itself."
    if audit.second_judge == audit.run.model:
        yield "The second judge is the model under test."
    if any(item.prompt_sha256 not in (None, prompt.sha256) for item in audit.sample):
        yield f"The judges had different prompts: the second had {prompt.label}."
    if audit.run.figures.has_partial_marks:
        cause = "A judge model says only right or wrong, so a partial mark counts as wrong here."
        yield f"{cause} To check the partial marks, ask a person with --sheet."
