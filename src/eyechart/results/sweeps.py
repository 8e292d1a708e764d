"""A sweep's scores against their costs, and the cheapest setting that is as good as the best."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eyechart.phrases import Phrase, say
from eyechart.results.pairs import Clusters
from eyechart.results.runs import Run, rankable
from eyechart.results.scorecard import Scorecard
from eyechart.results.tables import Bold, Grid, Section
from eyechart.results.text import ABSENT, money, p_value, signed, signed_span, with_interval
from eyechart.stats.paired import holm

MARGIN = 5.0
"""In points."""


@dataclass
class Sweep:
    model: str
    benchmark: str
    runs: Mapping[str, Run]
    """By setting."""
    margin: float

    @cached_property
    def spending(self) -> tuple[str, dict[str, float]]:
        """For a thousand questions, the cost, or without a price the tokens; and which it is."""
        for kind, name in (("cost", "cost_per_question"), ("tokens", "tokens_per_question")):
            found = {setting: getattr(run, name) for setting, run in self.runs.items()}
            if None not in found.values() and any(found.values()):
                return kind, {s: x * (1000 if kind == "cost" else 1) for s, x in found.items()}
        return "tokens", {}

    @cached_property
    def clusters(self) -> dict[str, Clusters]:
        """The cheapest first. Empty unless all have finished the same questions."""
        runs = list(self.runs.values())
        is_whole = len(rankable(runs)) == len(runs) and not any(r.is_incomplete for r in runs)
        order = sorted(self.runs, key=lambda s: (self.spending[1].get(s, 0), len(s), s))
        return {setting: Clusters.of(self.runs[setting]) for setting in order if is_whole}

    def behind(self, setting: str) -> tuple[float, float]:
        """In points, the least and the most by which it may be behind the best of the others."""
        own = self.clusters[setting]
        ends = [each.less(own).interval for s, each in self.clusters.items() if s != setting]
        return 100 * max(low for low, _ in ends), 100 * max(high for _, high in ends)

    @cached_property
    def choice(self) -> str | None:
        shown = (setting for setting in self.clusters if self.behind(setting)[1] <= self.margin)
        return next(shown, None) if self.spending[1] else None

    @property
    def sentence(self) -> Phrase:
        if not (self.clusters and self.spending[1]):
            return say("sweep.no_costs" if self.clusters else "sweep.unfinished")
        hopeful = [setting for setting in self.clusters if self.behind(setting)[0] <= self.margin]
        values = {"margin": f"{self.margin:g}", "setting": self.choice, "cheaper": hopeful[0]}
        if not self.choice:
            return say("sweep.too_few", behind=f"{self.behind(hopeful[0])[1]:.1f}", **values)
        return say("sweep.shown" if hopeful[0] == self.choice else "sweep.so_far", **values)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """Each is tested against the best. Programs read these keys: add, but never rename."""
        best = max(self.clusters, key=lambda setting: self.runs[setting].score.value, default="")
        gaps = {s: own.less(self.clusters[best]) for s, own in self.clusters.items() if s != best}
        corrected, rows = dict(zip(gaps, holm([g.p for g in gaps.values()]), strict=True)), []
        for setting in self.clusters or self.runs:
            run = self.runs[setting]
            low, high = gaps[setting].interval if setting in gaps else (None, None)
            change = run.score.value - self.runs[best].score.value if setting in gaps else None
            row = {"setting": setting, "score": run.score.value, "change": change}
            row |= {"low": low, "high": high, "p_holm": corrected.get(setting)}
            rows.append(row | {"cost": run.cost_per_question, "tokens": run.tokens_per_question})
        return rows

    def as_json(self) -> dict[str, Any]:
        names = {name: getattr(self, name) for name in ("model", "benchmark", "margin", "choice")}
        return names | {"sentence": str(self.sentence), "settings": self.rows}

    def section(self) -> Section:
        rows = [
            {
                "Setting": Bold(row["setting"])
                if row["setting"] == self.choice
                else row["setting"],
                "Score": with_interval(self.runs[row["setting"]].score),
                "Cost of 1,000": money(row["cost"] and 1000 * row["cost"]),
                "Tokens each": f"{row['tokens']:,.0f}" if row["tokens"] else ABSENT,
                "Against the best": signed(row["change"]),
                "95% interval": signed_span(row["low"], row["high"]),
                "Holm p": p_value(row["p_holm"]),
            }
            for row in self.rows
        ]
        title = str(say("sweep.title", model=self.model, benchmark=self.benchmark))
        return Section(title, [str(self.sentence)], [Grid.of(rows, "Setting")])


def sweeps_in(card: Scorecard, margin: float) -> Iterator[Sweep]:
    """Where a swept model meets a swept benchmark, every pair of their values is a setting."""
    alike: dict[tuple[str, str], dict[str, Run]] = defaultdict(dict)
    for column in card.columns:
        for name, run in column.runs.items():
            if run.suite and run.answers and (swept := run.suite.swept):
                whole = swept.get("model", (name,))[0], swept.get("benchmark", (column.name,))[0]
                alike[whole][", ".join(setting for _, setting in swept.values())] = run
    return (Sweep(*whole, runs, margin) for whole, runs in alike.items() if len(runs) > 1)
