"""What `eyechart diagnose` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from eyechart.calls.estimates import Range
from eyechart.diagnosis.costs import Owed
from eyechart.diagnosis.findings import Findings, Share, advice_on, question_counts
from eyechart.diagnosis.records import Case, Cause
from eyechart.diagnosis.subject import Subject
from eyechart.results.tables import Grid, Section, cost_cells, counted
from eyechart.stats.intervals import Estimate

_SUBJECTS = {
    Cause.CUT_OFF: "The token limit explains",
    Cause.UNREAD: "Replies that eyechart could not read are",
    Cause.UNSTABLE: "Simply asking again puts right",
    Cause.OPTION_ORDER: "The order of the options explains",
    Cause.RESOLUTION: "Resolution explains",
    Cause.REASONING: "Reasoning explains",
}
_ADVICE = {
    "cut_off": "try a higher --max-tokens",
    "unread": "try a prompt that asks for a bare answer, or a judge if the task takes one",
    "unstable": "try a lower --temperature, or --epochs for a steadier score",
    "option_order": "try -T circular=true, which gives no credit for a lucky position",
    "resolution": "try -T zoom=true",
    "resolution.max_side": "try a larger -T max_side",
    "resolution.zoom": "it can zoom, but it doesn't look in the right place",
    "resolution.local": "try -M image_splitting=true, if the model has that",
    "reasoning": "try a prompt that has it describe the picture first",
}


def plan_lines(cases: Sequence[Case], owed: Owed) -> list[str]:
    failures = sum(case.is_failure for case in cases)
    what = f"{counted(failures, 'failure')} and {counted(len(cases) - failures, 'right answer')}"
    if not owed.questions:
        return [f"Examining {what} needs no more calls."]
    lines = [f"Examining {what} needs {_calls(owed.calls, owed.cost, 'call')}"]
    if owed.judge_calls.high:
        lines.append(f"The judge gives {_calls(owed.judge_calls, owed.judge_cost, 'verdict')}")
    return lines


def _calls(calls: Range, cost: Range | None, noun: str) -> str:
    likely, between = cost_cells(cost)
    price = f"costing about {likely} ({between})" if cost else "at an unknown cost (see --prices)"
    count = counted(round(calls.likely), noun)
    return f"about {count} ({calls.low:,.0f} to {calls.high:,.0f}), {price}."


def owed_json(cases: Sequence[Case], owed: Owed) -> dict[str, Any]:
    failures = sum(case.is_failure for case in cases)
    figures = {name: value for name, value in asdict(owed).items() if name != "each"}
    return {"failed": failures, "right": len(cases) - failures} | figures


def sections(subject: Subject, found: Findings) -> list[Section]:
    counts, examined = question_counts(subject.run), len(found.failures)
    of = f"{counts['failed']:,} of {counted(sum(counts.values()), 'question')} failed"
    sampled = "" if examined == counts["failed"] else f", and {examined:,} of those were examined"
    missing = f" {counts['missing']:,} are missing, and are left out." * bool(counts["missing"])
    heading = Section(f"{subject.run.name} on {subject.board.title}", [f"{of}{sampled}.{missing}"])
    lines = [
        f"{_SUBJECTS[cause]} {_share(share, 'of failures')}: {_advice(cause, subject)}."
        for cause, share in found.claimed.items()
    ]
    if examined and found.claimed.keys() <= {Cause.UNSTABLE}:
        lines.append("No change rescues more failures than luck could.")
    unclaimed = (item for item in found.shares.items() if not item[1].is_claimed)
    if doubtful := [f"{cause} {_share(share)}" for cause, share in unclaimed if share.rescued]:
        lines.append(f"Not shown beyond luck: {'; '.join(doubtful)}.")
    if blind := found.blind:
        sample = counted(blind.count, "right answer")
        lines.append(
            f"Of {sample} asked blind, {_share(blind, 'needed no picture beyond chance')}."
        )
    return [heading, Section(lead=lines), *[_by_category(found)] * bool(examined)]


def _advice(cause: Cause, subject: Subject) -> str:
    return _ADVICE[advice_on(cause, subject.run)]


def _share(share: Share | Estimate, what: str = "") -> str:
    return (
        f"{share.value:.0%} {what}".strip() + f" ({100 * share.low:.0f} to {100 * share.high:.0f})"
    )


def _by_category(found: Findings) -> Section:
    causes = [cause for cause in Cause if found.labels[cause]]
    groups = [*found.by_category.items(), ("All", found.labels)]
    rows = [[name, own.total(), *(own[cause] for cause in causes)] for name, own in groups]
    firm = [each.evidence.cause for each in found.failures if found.is_firm(each)]
    rows.append(["Firm", len(firm), *map(firm.count, causes)])
    note = (
        "Brackets hold 95% intervals. The lines count only what a change rescues beyond its "
        "controls. The table counts labels, one for each failure, and those not firm may be luck."
    )
    return Section(grids=[Grid(["Category", "Failures", *causes], rows)], notes=[note])


def as_json(subject: Subject, found: Findings) -> dict[str, Any]:
    def figures(share: Share) -> dict[str, float]:
        return {
            "share": share.value,
            "low": share.low,
            "high": share.high,
            "rescued": share.rescued,
        }

    blind = found.blind
    return {
        "name": subject.run.name,
        "model": subject.run.model,
        "benchmark": subject.board.benchmark,
        "questions": question_counts(subject.run),
        "failures": [
            {
                "id": each.case.id,
                "cause": each.evidence.cause,
                "firm": found.is_firm(each),
                "categories": each.case.categories,
            }
            for each in found.failures
        ],
        "causes": {
            cause: figures(share) | {"advice": _advice(cause, subject)}
            for cause, share in found.claimed.items()
        },
        "not_claimed": {c: figures(s) for c, s in found.shares.items() if not s.is_claimed},
        "blind": blind
        and {"share": blind.value, "low": blind.low, "high": blind.high, "asked": blind.count},
        "unfinished": [case.id for case in found.unfinished],
    }
