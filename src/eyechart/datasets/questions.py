"""Questions, whichever file or generator they came from."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from eyechart.datasets.choices import Choices
from eyechart.datasets.pictures import Pictures
from eyechart.errors import EyechartError
from eyechart.files.rows import BadRow, as_filled_text, as_id, as_label, as_optional_text
from eyechart.hashes import sha256_of
from eyechart.options import as_names
from eyechart.rules.boxes import POINTING, Box, numbers_in
from eyechart.store.description import SHORT_NAMES, Origin
from eyechart.store.marks import PLAIN, Weightings, as_metadata, categories_of
from eyechart.store.record import DataRecord

PLACEHOLDER = re.compile(r"<\|image_([0-9]{1,9})\|>")
PROBES_NAME = "eyechart probes"
PROBES_SOURCE = "eyechart-probes"

REQUEST = "request_sha256"
"""The sample metadata by which a suite knows a stored reply, whatever its id, key and labels."""
RESERVED = frozenset(
    {"group", "cluster", "counts_as", "options", "option_spans", "unlisted_options"}
    | {"rule", "authors_rule", "judge_answer", "fitted", "target_frame", "rule_options", REQUEST}
)
"""Names in a sample's metadata that a question's details can't have."""
BOXES = "bbox"
"""The detail that says where a question's targets are: x, y, width and height for each."""


@dataclass(frozen=True)
class Question:
    """docs/python.md describes the fields that a benchmark gives. Loading fills in the rest."""

    id: int | str
    text: str
    answer: str
    """The first of those accepted."""
    category: str = ""
    """The first of its categories."""
    pictures: Pictures = field(default=Pictures((), list))
    """Its `images`, known by their hashes and read again only when it is asked."""
    hint: str = ""
    details: Mapping[str, object] = field(default_factory=dict)
    _: KW_ONLY
    images: object = ()
    choices: Sequence[str] | Choices = ()
    categories: Sequence[str] = ()
    group: int | str | None = None
    other_answers: Sequence[str] = ()
    known_by: Sequence[str] = ()
    """Stands for the answers in `digest` if they are only forms of these, as a workbook's are."""
    rule: str = ""
    """The name of the rule that marks an open answer, if not the usual one."""
    rule_options: Mapping[str, Any] = field(default_factory=dict)
    schema: Mapping[str, Any] | None = None
    """Of its reply, if that is to be JSON."""
    instruction: str = ""
    """Sent right after `text`. Neither a rule nor a judge is shown it."""
    judge_answer: str = ""
    """What a judge is told is right, if that is more than `answer`."""
    target_frame: tuple[int, int] | None = None
    """The size of the picture in whose pixels a box is given. By default its first image's."""
    weightings: Weightings = field(default_factory=lambda: PLAIN)
    cluster: str | None = None
    """Both come from the benchmark's `headline` and `cluster_by`."""

    @property
    def all_categories(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.category, *self.categories))))

    @property
    def options(self) -> Choices | None:
        """Its choices, and where they stand in its text."""
        return self.choices if isinstance(self.choices, Choices) else None

    @property
    def asked(self) -> str:
        return self.text + self.instruction

    @property
    def lacks_images(self) -> bool:
        return not self.pictures.identities

    def checked(self) -> "Question":
        """With each field in its one form, and without its `images`. Raises `BadRow`."""
        if reserved := self.details.keys() & RESERVED:
            raise BadRow(f'the name "{min(reserved)}" can\'t be used in details')
        text, choices = as_filled_text(self.text, "text"), self.options
        if not choices and self.choices:
            if not isinstance(self.choices, list | tuple):
                raise BadRow(f"the choices must be a list, not {str(self.choices)[:40]!r}")
            choices = Choices.write(
                text, [as_optional_text(each, "choices") for each in self.choices]
            )
        accepted = [*(_items(self.answer) or [""]), *self.other_answers]
        accepted = list(map(str, boxes_in(accepted))) if self.rule in POINTING else accepted
        answers = [as_filled_text(each, "answer").strip() for each in accepted]
        answers = list(map(choices.letter_of, answers)) if choices else answers
        is_vote = self.rule == "vqa"  # How often an answer is given counts.
        answer, *others = answers if is_vote else dict.fromkeys(answers)
        if choices and others and not choices.are_one(answer, *others):
            raise BadRow(
                f"a question with options has one right answer, and this has {len(answers)}"
            )
        names = [as_label(name, "category") for name in (self.category, *_items(self.categories))]
        return replace(
            self,
            id=as_id(self.id, "id"),
            text=choices.text() if choices else text,
            answer=answer,
            other_answers=tuple(others),
            hint=as_optional_text(self.hint, "hint"),
            group=as_id(self.group, "group") if as_label(self.group, "group") else None,
            images=(),
            choices=choices or (),
            categories=tuple(filter(None, names)),
        )

    def label(self, name: str | None) -> str | None:
        """`name` is "category", "group", "image" or a key of its details."""
        if name == "image":
            return None if self.lacks_images else sha256_of(self.pictures.identities)[:16]
        value = {**self.details, "category": self.category, "group": self.group}.get(name or "")
        return None if value in (None, "") else str(value)

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change this question's score or where it counts."""
        answer, *more_answers = self.known_by or (self.answer, *self.other_answers)
        pictures, others = self.pictures.identities, self.all_categories[1:]
        parts: list[object] = [self.asked, answer, self.category, self.hint, pictures]
        parts += [others, self.group] if others or self.group is not None else []
        counted = [(name, each.part, each.group) for name, each in self.weightings.items()]
        marking = [more_answers, self.rule, self.judge_answer, self.weightings != PLAIN and counted]
        parts += filter(None, [self.target_frame, self.rule_options])
        return sha256_of([*parts, marking] if any(marking) else parts)


def boxes_in(cell: object) -> list[Box]:
    """Each four numbers are a box's left, top, right and bottom."""
    numbers, shown = numbers_in(cell), ", ".join(map(str, _items(cell)))[:60]
    if not numbers or len(numbers) % 4:
        raise BadRow(f"the target {shown!r} is no box. Write it as [left, top, right, bottom]")
    boxes = [Box(*numbers[n : n + 4]) for n in range(0, len(numbers), 4)]
    if any(min(box.size) <= 0 for box in boxes):
        cause = "has no area. It must be [left, top, right, bottom], not a width and a height"
        raise BadRow(f"the target {shown!r} {cause}")
    return boxes


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def readable_text(question: Question) -> str:
    """The question for a person to read, with any options on the same line."""
    text = question.text
    if (choices := question.options) and any(choices.options):
        text = " ".join([choices.stem, *(f"({n}) {each}" for n, each in choices.by_letter.items())])
    return PLACEHOLDER.sub(" ", text).strip()


@dataclass(frozen=True)
class QuestionSet:
    """`DataRecord` describes the fields that it stores."""

    name: str
    origin: Origin
    location: str
    questions: Mapping[int | str, Question]
    revision: str | None = None
    short_names: Mapping[str, str] = field(default_factory=SHORT_NAMES.copy)
    categories: list[str] | None = None
    expected: int | None = None
    departure: str | None = None
    skipped: int = 0
    lost: Sequence[Question] = ()
    """What could be made of the bad rows that were skipped."""
    whole_size: int | None = None

    def record(self) -> DataRecord:
        digests = [(question.id, question.digest) for question in self.questions.values()]
        content = [self.location, self.revision] if self.whole_size else digests
        own = {"sha256": sha256_of(content), "skipped": self.skipped or None}
        return DataRecord.model_validate(vars(self) | own)

    def only(self, categories: object) -> "QuestionSet":
        """The questions in `categories`: names or short names, in any case. None keeps all."""
        if categories is None:
            return self
        every = (name for q in self.questions.values() for name in q.all_categories)
        present = {name: self.short_names.get(name, name) for name in every}
        spellings = {short.casefold(): name for name, short in present.items()}
        spellings |= {name.casefold(): name for name in present}
        names = as_names(categories)
        if (unknown := [name for name in names if name.casefold() not in spellings]) or not names:
            raise EyechartError(
                f"-T categories: {self.location} has no questions in {', '.join(unknown)!r}. "
                f"It has {', '.join(present.values())}."
            )
        wanted = {spellings[name.casefold()] for name in names}
        kept = {id: q for id, q in self.questions.items() if wanted.intersection(q.all_categories)}
        return replace(self, questions=kept, categories=names)

    def dataset(self, hint: bool = False, blind: bool = False, **common: object) -> MemoryDataset:
        """Samples without images. `common` is metadata for every sample."""
        asked, samples, repeats = self.questions.values(), [], Counter[str]()
        parts = {(name, p.part): p.weight for q in asked for name, p in q.weightings.items()}
        totals = {name: sum(w for (own, _), w in parts.items() if own == name) for name, _ in parts}
        for q in asked:
            options, pictures = q.options.options if q.options else (), q.pictures.identities
            sent = sha256_of([q.asked, options, q.hint * hint, () if blind else pictures])
            if q.pictures.has_series:
                sent = sha256_of([sent, q.pictures.sampling, q.pictures.subtitles])
            sent = sha256_of([sent, q.schema]) if q.schema else sent
            repeats[sent] += 1  # Repeats are numbered, so that each has a reply of its own.
            request = {REQUEST: sha256_of([sent, repeats[sent]])[:32]}
            metadata = self._metadata(q, totals) | request | common
            target = [q.answer, *q.other_answers] if q.other_answers else q.answer
            samples.append(Sample(readable_text(q), target=target, id=q.id, metadata=metadata))
        if any(question.group is not None for question in asked):
            return WholeGroups(list(chain(*_groups(samples))), self.name, self.location)
        return MemoryDataset(samples, self.name, self.location)

    def _metadata(self, question: Question, totals: Mapping[str, float]) -> dict[str, object]:
        metadata = {**question.details, "category": question.category, "question": question.text}
        metadata["question_sha256"] = question.digest
        names = [self.short_names.get(name, name) for name in question.all_categories]
        if names != categories_of(metadata):
            metadata["categories"] = names
        if choices := question.options:
            metadata |= choices.as_metadata()
        if question.weightings != PLAIN:
            own = question.weightings.items()
            shares = {name: each._replace(weight=each.weight / totals[name]) for name, each in own}
            metadata["counts_as"] = as_metadata(shares)
        optional = ("group", "cluster", "rule", "judge_answer", "target_frame", "rule_options")
        return metadata | {
            n: v for n in optional if (v := getattr(question, n)) not in (None, "", {})
        }


class WholeGroups(MemoryDataset):
    """A dataset in which `--limit` and `--sample-shuffle` keep related questions together."""

    def __getitem__(self, index: int | slice) -> Any:
        """A slice has the groups that start in it, so slices that meet still share no question."""
        if isinstance(index, int):
            return self.samples[index]
        groups, wanted = _groups(self.samples), range(len(self.samples))[index]
        starts = accumulate(map(len, groups), initial=0)
        kept = [group for group, start in zip(groups, starts, strict=False) if start in wanted]
        return MemoryDataset(list(chain(*kept)), self.name, self.location, self.shuffled)

    def shuffle(self, seed: int | None = None) -> None:
        groups = _groups(self.samples)
        super().shuffle(seed)  # Only so that it counts as shuffled.
        random.Random(seed).shuffle(groups)
        self.samples = list(chain(*groups))


def _groups(samples: Sequence[Sample]) -> list[list[Sample]]:
    groups: dict[Hashable, list[Sample]] = defaultdict(list)
    for sample in samples:
        groups[(sample.metadata or {}).get("group", (sample.id,))].append(sample)
    return list(groups.values())
