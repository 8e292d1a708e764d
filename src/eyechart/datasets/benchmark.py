"""What is particular to one benchmark of questions. `question_task` supplies all the rest."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Literal

from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver
from inspect_ai.util import registry_info

from eyechart.datasets.hub import Hub
from eyechart.datasets.questions import Question, QuestionSet
from eyechart.datasets.series import MOST_FRAMES, Sampling
from eyechart.errors import EyechartError
from eyechart.files.rows import Columns, Row, as_list
from eyechart.hashes import sha256_of
from eyechart.media.degrade import checked
from eyechart.options import Between, as_pairs
from eyechart.store.description import Description, Published, released_description
from eyechart.store.marks import SCORE, Weighting

DEFAULT_ZOOMS = 6
MOST_ZOOMS = 19  # With a 21st image in a request, Anthropic refuses any that is over 2,000 pixels.
HARDEST = 6
DEPARTURES = ["hint", "image_first", "circular", "zoom", "blind", "max_zooms", "max_side"]
DEPARTURES += ["coordinates", "structured", *Sampling._fields]
FINAL_ANSWER = 'End your reply with a line of the form "ANSWER: your final answer".'

SETS = ("perception", "reasoning", "documents", "grounding", "video")
"""A benchmark names its own. This is their order in a table."""
PHRASE = "Answer the question using a single word or phrase."

JudgeMode = Literal["model", "match", "fallback"]


@dataclass(frozen=True)
class TaskOptions:
    """The `-T` arguments that every benchmark of questions takes. docs/options.md explains them."""

    dataset: str | Path | QuestionSet | None = None
    categories: str | list[str] | None = None
    judge: JudgeMode | None = None
    judge_prompt: str | None = None
    hint: bool = False
    image_first: bool = False
    circular: bool = False
    zoom: bool = False
    blind: bool = False
    max_zooms: Annotated[int | None, Between(1, MOST_ZOOMS)] = None
    max_side: Annotated[int | None, Between(1)] = None
    coordinates: str | None = None
    structured: bool = False
    degrade: str | None = None
    frames: Annotated[int | None, Between(1, MOST_FRAMES)] = None
    fps: float | None = None
    shuffle_frames: bool = False
    subtitles: bool = False
    native_video: bool = False
    dpi: Annotated[int | None, Between(18, 600)] = None
    revision: str | None = None
    seed: Annotated[int, Between(0)] = 0
    difficulty: Annotated[int, Between(1, HARDEST)] = 1
    log_originals: bool = False
    prompt_file: str | None = None
    as_written: bool | None = None
    sheet: str | None = None
    files: str | None = None
    fetch_urls: bool = False
    skip_bad: bool = False
    allow_other_data: bool = False

    def __post_init__(self) -> None:
        if self.zoom and self.blind:
            raise EyechartError("-T zoom needs the image, and -T blind sends none.")
        if self.max_zooms and not self.zoom:
            raise EyechartError("-T max_zooms needs -T zoom=true.")
        if self.fps is not None and not (type(self.fps) in (int, float) and 0 < self.fps <= 240):
            raise EyechartError(f"-T fps must be a number above 0, up to 240, not {self.fps!r}.")
        if self.degrade:
            object.__setattr__(self, "degrade", checked(as_pairs(self.degrade)))
        if self.frames and self.fps:
            raise EyechartError("-T frames and -T fps each choose the frames. Give one.")
        for name in ("frames", "fps", "shuffle_frames", "max_side", "zoom", "degrade"):
            if self.native_video and getattr(self, name):
                raise EyechartError(f"-T {name} is for frames, and -T native_video sends none.")

    @property
    def sampling(self) -> Sampling:
        return Sampling(**{n: value for n in Sampling._fields if (value := getattr(self, n))})

    @property
    def zooms(self) -> int:
        return (self.max_zooms or DEFAULT_ZOOMS) if self.zoom else 0

    @property
    def departures(self) -> dict[str, int | str]:
        """Those that are on and can change a reply. Each makes a leaderboard row of its own."""
        return {name: value for name in DEPARTURES if (value := getattr(self, name))}


@dataclass(frozen=True)
class Prompt:
    """`text` may hold {question} and {letters}. Without the first, the question follows it."""

    text: str = ""
    image_first: bool = False
    least_letters: int = 0
    """{letters} names at least this many, even where a question has fewer options."""
    alone: bool = False
    """Send `text` without the question, which is in the picture."""
    closing: str = ""
    """A last line for questions that have no options."""
    by: str = "the authors'"
    """Whose it is, for a paragraph on methods."""

    def of(self, question: Question) -> str:
        own = replace(self, closing="") if question.rule == "fields" else self
        return own.fill(question.asked, len(question.options.options) if question.options else 0)

    def fill(self, question: str, options: int = 0) -> str:
        """The question goes in last, so that braces in it stay text."""
        template = self.text
        if "{question}" not in template and not self.alone:
            template = "\n\n".join(filter(None, [template, "{question}"]))
        if self.closing and not options:
            template += f"\n{self.closing}"
        letters = ", ".join(ascii_uppercase[: max(options, self.least_letters)])
        return question.join(template.replace("{letters}", letters).split("{question}"))

    @property
    def sha256(self) -> str | None:
        if more := [part for part in (self.image_first and "image first", self.closing) if part]:
            return sha256_of([self.text, *more])
        return sha256_of(self.text) if self.text else None


IN_A_PHRASE = Prompt(f"{{question}}\n{PHRASE}", image_first=True, by="VLMEvalKit's")
"""The usual prompt where a benchmark of short answers is older than prompts."""


@dataclass(frozen=True)
class Headline:
    """docs/python.md describes each field. The default is the share of questions that are right."""

    about: str | Mapping[str, str] = ""
    about_zh: str = ""
    _: KW_ONLY
    mean_of: str | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    all_of: str | None = None
    group_size: int = 1
    only: Callable[[Question], bool] = lambda _: True
    epochs: Literal["mean", "any", "all"] = "mean"

    def weightings(
        self, questions: Sequence[Question], lost: Sequence[Question]
    ) -> Iterator[tuple[int | str, Weighting]]:
        """By id, for the questions that count. `lost` can't be asked, but belong to groups."""
        sizes = Counter(each.label(self.all_of) for each in filter(self.only, [*questions, *lost]))
        weights = {name.casefold(): weight for name, weight in self.weights.items()}
        for question in filter(self.only, questions):
            part, group = question.label(self.mean_of) or "", question.label(self.all_of)
            if weights and part.casefold() not in weights:
                raise EyechartError(
                    f"Question {question.id} has the {self.mean_of} {part!r}, and the score has "
                    f"weights only for {', '.join(self.weights)}."
                )
            size = 1 if group is None else max(sizes[group], self.group_size)
            weight = weights.get(part.casefold(), 1)
            yield question.id, Weighting(part, weight, group, size, self.epochs)


@dataclass(frozen=True)
class Marking:
    """A benchmark's ways of marking a reply, between which `-T judge` chooses."""

    default: JudgeMode
    by_rule: Callable[[], Scorer]
    by_judge: Callable[[str | None], Scorer] | None = None
    """Takes the file of the judge's prompt, or None for ours."""
    by_both: Callable[[str | None], Scorer] | None = None
    """Likewise. The judge gets only what the rule can't tell."""
    reads_letters: bool = False
    needs_choices: bool = False
    rule: str | None = None
    own: Scorer | None = None
    """The benchmark's own scorer, if `by_rule` wraps one. `rule` is its fingerprint."""
    open_rule: str = ""
    """The rule of an open question that names none."""

    def judged(self, judge: JudgeMode | None) -> Callable[[str | None], Scorer] | None:
        return self.by_judge if judge == "model" else self.by_both if judge == "fallback" else None

    def scorer(self, judge: JudgeMode | None, prompt_file: str | None = None) -> Scorer:
        return judged(prompt_file) if (judged := self.judged(judge)) else self.by_rule()


@dataclass(frozen=True)
class Benchmark:
    """docs/python.md describes each field."""

    name: str
    title: str
    _: KW_ONLY
    marking: Marking
    about: str | Mapping[str, str] = ""
    about_zh: str = ""
    version: int = 1
    chosen_by: Mapping[str, str] = field(default_factory=dict)
    """The `-T` arguments that choose it, if it is a variant of its file's task."""
    in_set: str = ""

    source: Hub | Path | str | None = None
    licence: str = ""
    has_private_keys: bool = False
    has_private_questions: bool = False
    columns: Sequence[str] | Columns = ()
    spellings: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    question: Callable[[Row], Question] | None = None
    rows: Callable[[Path, Sequence[str]], Iterable[Row]] | None = None
    split_row: Callable[[Row], Iterable[Row]] = lambda row: [row]
    """For data in which a row holds several questions."""
    finish: Callable[[QuestionSet], QuestionSet] = lambda data: data
    """For what only all the rows together can tell."""
    is_users_own: bool = False
    """Its data is the user's, so it has the bare title, and its images are sent as they look."""
    only: Callable[[Question], bool] = lambda _: True
    is_rotated: bool = False
    """Its data already asks each question in every order of the options."""
    cache_index: bool = False
    """Cache a large JSON Lines file's rows. `question` must pass their `image` on as it is."""
    probes: Callable[[int, int], QuestionSet] | None = None
    """Generated questions for `-T dataset=probes`, from a seed and a difficulty."""
    categories: Mapping[str, str] = field(default_factory=dict)
    grouping: str = "category"

    prompt: str | Prompt = ""
    solver: Callable[[], Solver] | None = None

    headline: Headline = field(default_factory=Headline)
    figures: Mapping[str, Headline] = field(default_factory=dict)
    cluster_by: str | None = None
    authors_rule: str | None = None
    """The name of its authors' rule in `rules.authors`, whose score is reported beside ours."""
    published: Mapping[str, float] = field(default_factory=dict)
    published_by: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+", self.name):
            raise EyechartError(f"A benchmark's name is one word, like my_quiz, not {self.name!r}.")

    @property
    def instruction(self) -> Prompt:
        return Prompt(self.prompt) if isinstance(self.prompt, str) else self.prompt

    @property
    def layout(self) -> Columns:
        spellings = {name: as_list(others) for name, others in self.spellings.items()}
        given = self.columns
        return given if isinstance(given, Columns) else Columns(given, spellings)

    @property
    def counts_rows_alone(self) -> bool:
        """Whether each question's place in the score can be told without the others."""
        figures = [self.headline, *self.figures.values()]
        return not any(each.mean_of or each.all_of for each in figures) and not self.is_rotated

    def asked_of(self, data: QuestionSet) -> QuestionSet:
        """The questions that it asks, each with its cluster and its weighting in each figure."""
        asked = {id: each for id, each in data.questions.items() if self.only(each)}
        lost = [each for each in data.lost if each.id not in asked and self.only(each)]
        figures = {SCORE: self.headline, **self.figures}
        counted = {n: dict(f.weightings(list(asked.values()), lost)) for n, f in figures.items()}
        for id, question in asked.items():
            own = {name: each[id] for name, each in counted.items() if id in each}
            cluster = (by := self.cluster_by) and (question.label(by) or question.label("image"))
            asked[id] = replace(question, weightings=own, cluster=cluster)
        return replace(data, questions=asked, short_names=self.categories)

    def describe(self) -> Description:
        scoring = registry_info(self.marking.scorer(self.marking.default)).name.rpartition("/")[2]
        first = released_description(self.name)
        if first and (first.title, first.scoring) == (self.title, scoring):
            return first
        figures = {SCORE: self.headline, **self.figures}
        best_first = sorted(self.published.items(), key=lambda item: -item[1])
        return Description(
            title=self.title,
            scoring=scoring,
            about=_by_language(self),
            figures={name: _by_language(each) for name, each in figures.items() if each.about},
            is_users_own=self.is_users_own,
            grouping=self.grouping,
            categories=list(self.categories.values()),
            in_set=self.in_set,
            has_private_keys=self.has_private_keys,
            has_private_questions=self.has_private_questions,
            published=[Published(name, score, {}) for name, score in best_first],
            published_by=self.published_by or "its authors" * bool(self.published),
        )


def _by_language(described: Benchmark | Headline) -> dict[str, str]:
    texts = {"en": described.about} if isinstance(described.about, str) else dict(described.about)
    return texts | ({"zh": described.about_zh} if described.about_zh else {})
