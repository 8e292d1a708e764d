"""What `eyechart gate` prints."""

from collections.abc import Iterator

from eyechart.results.gate import Check, Gate
from eyechart.results.tables import (
    Bold,
    Grid,
    Section,
    counted,
    p_value,
    percent,
    signed,
    signed_span,
)

_VERDICTS = {
    "worse": Bold("WORSE"),
    "incomplete": Bold("INCOMPLETE"),
    "within_margin": "within the margin",
    "no_difference": "no drop shown",
    "better": "better",
}


def gate_sections(gate: Gate) -> list[Section]:
    title = f"{'PASS' if gate.passed else 'FAIL'}: {gate.candidate} against {gate.baseline}"
    title += ", but that is IN DOUBT" * gate.in_doubt
    rows = list(map(_cells, gate.benchmarks))
    grids = [Grid.of(rows, ("Benchmark", "Verdict"))] if rows else []
    return [Section(title, list(_conclusions(gate)), grids, list(_notes(gate)), gate.warnings)]


def _cells(check: Check) -> dict[str, str]:
    verdict = _VERDICTS[check.verdict]
    return {
        "Benchmark": check.benchmark,
        "Verdict": Bold(f"{verdict}, in doubt") if check.doubt else verdict,
        "Baseline": percent(check.baseline),
        "Candidate": percent(check.candidate),
        "Change": signed(check.change),
        "95% interval": "stopped" if check.sequential else signed_span(check.low, check.high),
        "Holm p": p_value(check.p_holm if check.questions else None),
        "Questions": f"{check.questions:,}",
        "Detectable drop": percent(check.detectable),
    }


def _conclusions(gate: Gate) -> Iterator[str]:
    def those(verdict: str) -> list[Check]:
        return [check for check in gate.benchmarks if check.verdict == verdict]

    if worse := those("worse"):
        drops = ", ".join(f"{c.benchmark} ({signed(c.change)} points)" for c in worse)
        yield f"{gate.candidate} is worse on {drops}."
    if lacking := those("incomplete"):
        yield f"An incomplete run never passes: {', '.join(c.benchmark for c in lacking)}."
    yield from gate.problems
    if gate.passed:
        beyond = f" of more than {percent(gate.margin)} points" * bool(gate.margin)
        yield f"No drop{beyond} is shown on {counted(len(gate.benchmarks), 'benchmark')}."
    if unclear := those("no_difference"):
        weakest = max(unclear, key=lambda check: check.detectable or 2)
        questions = f"{weakest.benchmark}'s {counted(weakest.questions, 'question')}"
        that = "That" if gate.passed else "Where no drop is shown, that"
        yield (
            f"{that} rules out only large drops: the smallest that {questions} could be relied on "
            f"to show is {percent(weakest.detectable)} points."
            if weakest.detectable
            else f"{that} is no sign of safety: {questions} are too few to detect any drop."
        )
    for check in (check for check in gate.benchmarks if check.doubt):
        others = " or ".join(f'"{_VERDICTS[verdict]}"' for verdict in check.could_be)
        yield (
            f"Unread or cut-off replies could overturn the verdict on {check.benchmark}, and make "
            f"it {others}. {check.doubt}"
        )


def _notes(gate: Gate) -> Iterator[str]:
    yield from (f"{c.benchmark}: {problem}" for c in gate.benchmarks for problem in c.problems)
    yield from gate.notes
    yield (
        "Scores are in percent. Holm p is from a paired test, corrected for the number of "
        "benchmarks; under 0.05, a change counts as real. The detectable drop is the smallest that "
        "this test would find 80% of the time."
    )
    if any(check.sequential for check in gate.benchmarks):
        yield (
            "Where a run was stopped early, the test is the sequential one, and the change is "
            "likely to be overstated."
        )
