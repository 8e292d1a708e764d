"""What a log says about its benchmark, so that it can be reported without the benchmark's code."""

import csv
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel

from eyechart.files.text import DATA

Origin = Literal["published", "altered", "file", "probes"]
"""Altered data is from the benchmark's own source, or a copy of it, but not as it was published."""
Kind = Literal["questions", "thresholds", "game"]

_WITHOUT_JUDGE = (("perception_judge", "rule_match"), ("question_judge", "question_match"))

SHORT_NAMES = {
    "visual_relation_error": "VRel",
    "visual_counting_error": "Count",
    "visual_attribute_error": "Attr",
    "depth_3d_perception_error": "Depth",
    "visual_localization_error": "Loc",
    "visual_comparison_error": "Comp",
    "fine_grained_recognition_error": "FGR",
    "context_integration_error": "Ctx",
    "ocr_error": "OCR",
    "hallucination": "Hallu",
}
"""PerceptionBench's ten capabilities, in the paper's order."""


def canonical_category(name: str) -> str:
    """The dataset's name for a capability, given by either name in any case; else `name`."""
    names = (pair for pair in SHORT_NAMES.items() if name.casefold() in map(str.casefold, pair))
    return next((category for category, _ in names), name)


@dataclass(frozen=True)
class Published:
    """Another's score. It stands beside ours, and is never ranked with them."""

    name: str
    score: float
    categories: dict[str, float]
    """By short name."""


class Description(BaseModel):
    title: str
    kind: Kind = "questions"
    scoring: str
    """The scorer that the benchmark's own protocol uses."""
    about: dict[str, str] = {}
    """A sentence on what it measures, by language."""
    figures: dict[str, dict[str, str]] = {}
    """What `score` and its other figures are, by language, unless the share of right answers."""
    is_users_own: bool = False
    """Whether each run's data is its user's, under the title that the user gave."""
    probes: dict[str, str] = {}
    """What its generated questions are called, by language."""
    grouping: str = "category"
    """What it calls a category."""
    categories: list[str] = []
    """Those that have an order of their own, in that order."""
    in_set: str = ""
    has_private_keys: bool = False
    has_private_questions: bool = False
    published: list[Published] = []
    published_by: str = ""

    def title_of(self, origin: Origin, data: str) -> list[str]:
        """The title of a run on `data`, in parts. Only the published data has the bare title."""
        if origin == "probes":
            is_own = self.kind == "thresholds"
            return [self.title, data] if is_own else [f"{data} (not {self.title})"]
        if origin == "altered":
            return [f"{self.title} (not the published data)"]
        is_copy = origin == "file" and not self.is_users_own
        return [f"{data} in {self.title}'s format" if is_copy else self.title]

    def departure(self, scorer: str) -> str:
        """What to add to the name of a scorer that takes the place of the benchmark's judge."""
        if (self.scoring, scorer) not in _WITHOUT_JUDGE:
            return ""
        return f" (not the {'paper' if self.published else 'benchmark'}'s protocol)"


# The first release's logs hold no description.
_DESCRIPTIONS: dict[str, dict[str, Any]] = {
    "perceptionbench": {
        "title": "PerceptionBench",
        "scoring": "perception_judge",
        "about": {
            "en": "Open questions that each test one capability of visual perception.",
            "zh": "开放式问题，每道题只考查一项视觉感知能力。",
        },
        "probes": {"en": "Perception probes", "zh": "感知生成题"},
        "grouping": "capability",
        "categories": list(SHORT_NAMES.values()),
        "published_by": "Moonshot AI's PerceptionBench leaderboard: judged by gpt-oss-120b with "
        "the authors' prompt, each model at its highest reasoning effort",
    },
    "vstar_bench": {
        "title": "V*Bench",
        "scoring": "letter_match",
        "about": {
            "en": "Multiple-choice questions on small details in large photographs.",
            "zh": "针对高分辨率照片中微小细节的选择题。",
        },
        "probes": {"en": "Search probes", "zh": "搜索生成题"},
        "published_by": "Wu and Xie, arXiv 2312.14135, with their own prompts",
    },
    "acuity": {
        "title": "Acuity",
        "kind": "thresholds",
        "scoring": "acuity_match",
        "grouping": "family",
    },
    "draw_guess": {
        "title": "Draw & Guess",
        "kind": "game",
        "scoring": "synonym_match",
        "published_by": "硅星人Pro's first season, on their own words and prompts",
    },
}


@cache
def released_description(benchmark: str) -> Description | None:
    """Of one of the first release's benchmarks, for its logs of any age."""
    if not (fields := _DESCRIPTIONS.get(benchmark)):
        return None
    description = Description(**fields)
    if description.published_by:
        table = (DATA / "published" / f"{benchmark}.csv").read_text(encoding="utf-8")
        for row in csv.DictReader(table.splitlines()):
            name = row.pop("model")
            shares = {key: round(float(cell) / 100, 6) for key, cell in row.items() if cell}
            description.published.append(Published(name, shares.pop("overall"), shares))
    return description
