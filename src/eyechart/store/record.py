"""What a log says about its run, so that only like is ranked with like."""

import os
from typing import Any, Self

from inspect_ai.log import EvalLog
from pydantic import BaseModel, Field, JsonValue, model_validator

from eyechart.files.paths import launch_folder
from eyechart.hashes import sha256_of
from eyechart.store.description import ARGUMENTS, Description, Kind, Origin, released_description
from eyechart.store.game import Rules, SeasonRecord
from eyechart.store.imported import ImportRecord
from eyechart.store.suite import CellRecord

FORMAT = 1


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
    arguments: list[str] = list(ARGUMENTS)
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
