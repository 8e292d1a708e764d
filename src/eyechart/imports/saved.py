"""A run that another harness saved, in one form whichever harness it was."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median_low

from eyechart.files.columns import loose
from eyechart.files.rows import Row
from eyechart.tasks.catalog import CATALOG

# What VLMEvalKit and lmms-eval put in place of a reply.
_FAILED = re.compile(r"Failed to obtain answer|^\s*\[\w+_(?:REQUEST_FAILED|BUDGET_EXCEEDED)")
_LEAST_LIMIT = 200
# Letter case, spaces, hyphens and underscores don't count.
_OTHER_NAMES = {
    "blindtest": "vlmsareblind vlmblind",
    "hallusionbench": "hallusion_bench_image",
    "hr_bench": "hr_bench_4k",
    "mmmu_pro": "mmmu_pro_10c mmmu_pro_standard",
    "mmmu_pro_vision": "mmmu_pro_v",
    "vstar_bench": "vstar",
}
_BENCHMARKS = {
    loose(spelling): name
    for name in CATALOG
    if name not in ("visual_qa", "acuity")
    for spelling in (name, *_OTHER_NAMES.get(name, "").split())
}


@dataclass(frozen=True)
class SavedReply:
    row: Row
    """Its fields are those of the question, if the file has them."""
    reply: str
    id: int | str | None = None
    position: int | None = None
    subset: str = ""
    """What `position` counts in, if not the whole benchmark."""
    epoch: int = 1
    failure: str = ""
    """Why the call failed. Then there is no reply."""
    key: str | None = None
    prompt: str = ""
    mark: float | None = None
    read: str | None = None
    """The answer that the harness read in it."""
    guessed: bool = False
    stop: str = ""
    """Why the reply ended, in the server's word."""
    input_tokens: int = 0
    output_tokens: int | None = None

    @property
    def where(self) -> str:
        return f"{self.row.file}, {self.row.place}"

    @property
    def name(self) -> int | str:
        """What the harness calls its question."""
        if self.position is None:
            return self.id or 0
        return f"{self.position}{f' of {self.subset}' * bool(self.subset)}"


@dataclass
class SavedRun:
    harness: str
    file: Path
    replies: list[SavedReply]
    model: str | None = None
    dataset: str = ""
    """The harness's name for the benchmark."""
    total: float | None = None
    """Its score, as a fraction or in percent."""
    token_limit: int | None = None
    is_limited: bool = False
    """The harness was told to ask only some of the questions."""
    notes: list[str] = field(default_factory=list)

    def flag_failed_and_cut_off(self) -> None:
        is_told = self.token_limit or any(each.stop for each in self.replies)
        lengths = [each.output_tokens or 0 for each in self.replies]
        if not is_told and (apparent := _apparent_limit(lengths)):
            self.token_limit = apparent
            self.notes.append(
                f"Many replies end at about {apparent:,} tokens, and none goes far beyond, so they "
                "are taken to have hit the token limit."
            )
        for n, saved in enumerate(self.replies):
            if _FAILED.search(saved.reply):
                failure = "the harness recorded a failed call"
                self.replies[n] = replace(saved, reply="", failure=failure)
            elif self.token_limit and not saved.stop and _is_at(lengths[n], self.token_limit):
                self.replies[n] = replace(saved, stop="length")


def _is_at(tokens: int, limit: int) -> bool:
    """Servers count a few special tokens differently."""
    return tokens >= limit - min(limit // 100, 16)


def _apparent_limit(lengths: list[int]) -> int | None:
    longest = max(lengths)
    limit = median_low([length for length in lengths if length >= 0.99 * longest])
    alike = sum(_is_at(length, limit) for length in lengths)
    return limit if limit >= _LEAST_LIMIT and alike >= max(3, len(lengths) / 100) else None


def recognise(name: str) -> tuple[str | None, str, str]:
    """Which of our benchmarks `name` holds, and the words before and after it."""
    words = list(re.finditer(r"[^\W_]+", name))
    spans = [(a.start(), b.end()) for n, a in enumerate(words) for b in words[n : n + 4]]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        after = name[end:].strip(" _-.")
        is_sequel = re.match(r"v\d", after.lower())
        if (ours := _BENCHMARKS.get(loose(name[start:end]))) and not is_sequel:
            return ours, name[:start].strip(" _-."), after
    return None, "", ""


def number_of(value: object) -> float | None:
    text = str(int(value) if isinstance(value, bool) else value).strip()
    is_number = re.fullmatch(r"\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?", text)
    return float(text.replace(",", ".")) if is_number else None


def count_of(value: object) -> int | None:
    return None if (number := number_of(value)) is None else int(number)


def text_of(value: object) -> str | None:
    return None if value is None else str(value)
