"""What a log's header says about its run, so that only like is ranked with like.

Stored logs depend on these shapes: add fields, and change none.
"""

import os
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from inspect_ai.log import EvalLog
from pydantic import AfterValidator, BaseModel, Field, JsonValue, model_validator

from eyechart.files.text import launch_folder
from eyechart.hashes import sha256_of
from eyechart.redaction import public
from eyechart.store.description import Description, Kind, Origin, released_description
from eyechart.store.prices import Price

FORMAT = 1
SAVED = "saved questions"
"""The name of an import's data, if it has only what its file saved."""
PROVIDER = "imported"
"""Stands before an imported model's name, so that the run is marked wherever its name shows."""
SEASON_LOG = "This is a season's log. `eyechart season play FILE` makes its missing calls."
SUITE_LOG = "This is a suite's log. `eyechart run FILE` makes its missing calls."
IMPORTED_LOG = (
    "These replies were imported, so eyechart can't ask for more. Finish the run where it was "
    "made, and run `eyechart import` again."
)
# The first release's logs don't list the arguments that they account for. A ranking's basis has
# these, or they change no reply.
_ARGUMENTS = (
    *("dataset", "revision", "seed", "difficulty", "per_level", "categories", "families"),
    *("judge", "judge_prompt", "log_originals", "words", "anchors", "zones", "references"),
    *("drawings", "renderer", "lettering", "time_limit", "language"),
)

Language = Literal["zh", "en"]
ZONES = ("regular", "action", "meme", "ai", "counterintuitive")
ANCHOR = "anchor"
"""The zone of the words that are never published."""


@dataclass(frozen=True)
class Word:
    word: str
    zone: str
    synonyms: tuple[str, ...]

    @property
    def accepted(self) -> tuple[str, ...]:
        """Every guess that hits."""
        return (self.word, *self.synonyms)


class Player(BaseModel):
    name: str
    model: str | None = None
    """None for a folder of drawings."""
    settings: Annotated[dict[str, JsonValue], AfterValidator(public)] = {}
    """Those that can change a reply. Never a key or an address."""
    reference: bool = False
    price: Price | None = None
    unranked: bool = Field(default=False, exclude=True)
    """In a report: its drawings are too few, or a second set, and count in no guess score."""

    @property
    def ranked(self) -> bool:
        return self.model is not None and not (self.reference or self.unranked)


class Rules(BaseModel):
    """With the prompt's hash, what must be the same for two games to be ranked together."""

    language: Language
    renderer: Literal["cairosvg", "resvg"]
    renderer_version: str
    lettering_version: str | None = None
    time_limit: int


class SeasonRecord(BaseModel):
    """A season as its file stood. The newest log's is the one that counts."""

    name: str
    edition: int = 0
    """Counts the plays that wrote logs, so that no clock decides which is newest."""
    players: list[Player]
    words: list[Word]
    entered: dict[str, list[str]] = {}
    """The words that each folder of drawings has."""


class CellRecord(BaseModel):
    """One model on one benchmark of a suite. The model's name is the log's `name`."""

    file: str
    benchmark: str
    """Its name in the suite."""
    benchmarks: list[str]
    """All that the suite had."""
    size: int
    """The questions in the benchmark. A log's dataset is one slice of them."""
    planned: int
    """Those that the cell is to ask."""
    asking: str
    """A hash of all that could change a reply, except the model, the question and the line that
    closes an open one."""
    marking: str
    """A hash of the data, of how it is marked, and of that line."""
    step: int | float | None = None
    price: Price | None = None
    judge_price: Price | None = None
    swept: dict[Literal["model", "benchmark"], tuple[str, str]] = {}
    """If either is one value of a sweep: the name of the whole, and its own setting."""
    share: str | None = None
    until_decided: bool = False
    labels: list[tuple[int | str, dict[str, Any]]] = []
    """The questions whose other columns have changed since they were logged, with the new ones."""


class ImportRecord(BaseModel):
    harness: str
    file: str
    """The name of the file, or of the first of several."""
    sha256: str
    """Of the replies, the questions and the way of marking."""
    recorded_score: float | None = None
    token_limit: int | None = None
    """As the harness recorded it, or as the replies' lengths show."""


def _endpoints() -> dict[str, str]:
    return {name: sha256_of(url) for name, url in os.environ.items() if name.endswith("_BASE_URL")}


class DataRecord(BaseModel):
    origin: Origin
    location: str
    revision: str | None = None
    categories: list[str] | None = None
    """Those that were asked for, if not all."""
    sha256: str
    """Of the questions, answers and images, not of the file: a BOM doesn't change it."""
    expected: int | None = None
    """How many rows the benchmark has, if this copy has another number."""
    skipped: int | None = None
    """Bad rows that the user chose to leave out."""
    departure: str | None = None
    """How it differs from the published data, where the user chose to go on."""
    whole_size: int | None = None
    """The questions in the data, if only its first files were read. Then `sha256` is of its
    location and revision."""

    @model_validator(mode="after")
    def _doubt(self) -> Self:
        """Earlier logs call a download published even where it lacked rows."""
        if self.origin == "published" and (self.expected or self.skipped):
            self.origin = "altered"
        return self


class RunRecord(BaseModel):
    """Stored as `metadata["eyechart"]`. The judge model is the log's `grader` role."""

    format: int = FORMAT
    benchmark: str
    data: DataRecord
    scoring: str
    rule: str | None = None
    """The name of a benchmark's own scorer, which `scoring` wraps."""
    rule_version: int = 1
    """Of our rule for open answers, if that marks any."""
    prompt_sha256: str | None = None
    closing: str | None = None
    """The line that was added to open questions. `prompt_sha256` covers it."""
    prompt_by: str | None = None
    """Whose prompt it is, in words."""
    pictures: str | None = None
    """How its clips and documents became pictures, in words."""
    marked_by: list[str] = []
    """What its rules compare, in words."""
    judge_prompt: str | None = None
    judge_prompt_sha256: str | None = None
    rules: Rules | None = None
    season: SeasonRecord | None = None
    suite: CellRecord | None = None
    imported: ImportRecord | None = None
    description: Description | None = None
    """None only in a log of an unknown benchmark."""
    options: dict[str, JsonValue] = {}
    """Those that can change a score and are on. A task that wraps ours may not log them."""
    arguments: list[str] = list(_ARGUMENTS)
    """The task arguments that this record accounts for. Any other makes a row of its own."""
    endpoints: dict[str, str] = Field(default_factory=_endpoints)
    """A hash of each `…_BASE_URL` variable."""
    address: str | None = None
    """In a suite or a season, a hash of where the model was reached."""
    sends_top_k: bool = True
    """With `best_of` and `verbosity`. A run that began without them goes on without."""
    launch_folder: str = Field(default_factory=lambda: str(launch_folder()))

    @model_validator(mode="after")
    def _describe(self) -> Self:
        self.description = self.description or released_description(self.benchmark)
        return self

    @property
    def kind(self) -> Kind | None:
        return self.description.kind if self.description else None

    def has_rule_of(self, now: "RunRecord") -> bool:
        """A released log has the rule's name without the hash of its code."""
        names = (now.rule, now.rule and now.rule.partition(" (")[0])
        return self.rule in names and self.rule_version == now.rule_version

    def as_metadata(self) -> dict[str, Any]:
        return {"eyechart": self.model_dump(mode="json", exclude_none=True)}

    @classmethod
    def from_metadata(cls, metadata: dict[str, Any] | None) -> "RunRecord | None":
        stored = (metadata or {}).get("eyechart")
        earlier = {"sends_top_k": False}
        return cls.model_validate(earlier | stored) if isinstance(stored, dict) else None

    @classmethod
    def of(cls, log: EvalLog) -> "RunRecord | None":
        """The record in `log`, or None if the log is another task's."""
        return cls.from_metadata(log.eval.metadata)
