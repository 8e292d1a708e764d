"""What is particular to one benchmark of questions. `question_task` supplies all the rest."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from inspect_ai.scorer import Scorer
from inspect_ai.solver import Solver

from eyechart.calls.display import Closing
from eyechart.datasets.headline import Headline
from eyechart.datasets.prompt import Prompt
from eyechart.datasets.questions import Question, QuestionSet, shown
from eyechart.datasets.sources import Hub
from eyechart.errors import EyechartError
from eyechart.files.columns import Columns
from eyechart.files.rows import Row
from eyechart.options import Between
from eyechart.store.description import Description
from eyechart.store.figures import SCORE
from eyechart.store.published import read_published

DEFAULT_ZOOMS = 6
# With a 21st image in a request, Anthropic refuses any that is over 2,000 pixels.
MOST_ZOOMS = 19
HARDEST = 6
"""The highest difficulty of generated questions."""

DEPARTURES = ("hint", "image_first", "circular", "zoom", "blind", "max_zooms", "max_side")

Judge = Literal["model", "match", "fallback"]


@dataclass(frozen=True)
class Options:
    """The `-T` arguments that every benchmark of questions takes. docs/options.md explains them."""

    dataset: str | Path | QuestionSet | None = None
    categories: str | list[str] | None = None
    judge: Judge | None = None
    judge_prompt: str | None = None
    hint: bool = False
    image_first: bool = False
    circular: bool = False
    zoom: bool = False
    blind: bool = False
    max_zooms: Annotated[int | None, Between(1, MOST_ZOOMS)] = None
    max_side: Annotated[int | None, Between(1)] = None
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

    @property
    def zooms(self) -> int:
        return (self.max_zooms or DEFAULT_ZOOMS) if self.zoom else 0

    @property
    def departures(self) -> dict[str, int]:
        """Those that are on and can change a reply. Each makes a leaderboard row of its own."""
        return {name: value for name in DEPARTURES if (value := getattr(self, name))}


@dataclass(frozen=True)
class Marking:
    """A benchmark's ways of marking a reply, between which `-T judge` chooses."""

    default: Judge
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

    def scorer(self, judge: Judge | None, prompt_file: str | None = None) -> Scorer:
        judged = self.judged(judge)
        return judged(prompt_file) if judged else self.by_rule()

    def judged(self, judge: Judge | None) -> Callable[[str | None], Scorer] | None:
        return self.by_judge if judge == "model" else self.by_both if judge == "fallback" else None


@dataclass(frozen=True)
class Benchmark:
    """docs/python.md describes each field."""

    name: str
    title: str
    _: KW_ONLY
    marking: Marking
    about: str | Mapping[str, str] = ""
    version: int = 1

    source: Hub | Path | str | None = None
    licence: str = ""
    columns: Sequence[str] | Columns = ()
    spellings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    question: Callable[[Row], Question] | None = None
    rows: Callable[[Path, Sequence[str]], Iterable[Row]] | None = None
    """The rows at a path, given the categories that were asked for."""
    is_users_own: bool = False
    """Its data is the user's, so it has the bare title, and its images are sent as they look."""
    only: Callable[[Question], bool] = lambda _: True
    """Which of the data's questions it asks."""
    is_rotated: bool = False
    """Its data already asks each question in every order of the options."""
    id_column: str = "the id"
    category_column: str = "category"
    """Both are for messages about a row."""
    cache_index: bool = False
    """Read the data as JSON Lines, and keep a large file's index if its `image` field holds data
    URIs. The cache doesn't notice a change to `question`."""
    probes: Callable[[int, int], QuestionSet] | None = None
    """Generated questions for `-T dataset=probes`, from a seed and a difficulty."""
    probes_title: Mapping[str, str] = field(default_factory=dict)
    categories: Mapping[str, str] = field(default_factory=dict)
    grouping: str = "category"
    shown: Callable[[Question], str] = shown

    prompt: str | Prompt = ""
    request: Callable[[QuestionSet, Options], Solver] | None = None
    """The solver that builds each request from `prompt`, if not the usual one."""
    solver: Callable[[], Solver] | None = None

    headline: Headline = field(default_factory=Headline)
    figures: Mapping[str, Headline] = field(default_factory=dict)
    cluster_by: str | None = None
    authors_rule: str | None = None
    """The name of its authors' rule in `answers.authors`, whose score is reported beside ours."""

    kind: Literal["questions", "thresholds"] = "questions"
    closing: Closing | None = None
    published: Mapping[str, float] | Path = field(default_factory=dict)
    published_by: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+", self.name):
            raise EyechartError(f"A benchmark's name is one word, like my_quiz, not {self.name!r}.")

    @property
    def instruction(self) -> Prompt:
        return Prompt(self.prompt) if isinstance(self.prompt, str) else self.prompt

    @property
    def layout(self) -> Columns:
        return (
            self.columns
            if isinstance(self.columns, Columns)
            else Columns(self.columns, self.spellings)
        )

    @property
    def all_figures(self) -> dict[str, Headline]:
        return {SCORE: self.headline, **self.figures}

    def describe(self, scoring: str) -> Description:
        """`scoring` is the name of its default scorer."""
        return Description(
            title=self.title,
            kind=self.kind,
            scoring=scoring,
            about=_by_language(self.about),
            figures={n: _by_language(f.about) for n, f in self.all_figures.items() if f.about},
            is_users_own=self.is_users_own,
            probes=dict(self.probes_title),
            grouping=self.grouping,
            categories=list(self.categories.values()),
            published=read_published(self.published),
            published_by=self.published_by or "its authors" * bool(self.published),
        )


def _by_language(text: str | Mapping[str, str]) -> dict[str, str]:
    return {"en": text} if isinstance(text, str) else dict(text)
