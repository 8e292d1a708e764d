"""What `eyechart compare` and `eyechart gate` print."""

from collections.abc import Iterator, Sequence

from eyechart.results.comparison import Comparison, Gap, ThresholdGap, in_words
from eyechart.results.drops import Drop
from eyechart.results.gate import Check, Gate
from eyechart.results.tables import Bold, Grid, Section
from eyechart.results.text import ABSENT, clipped, counted, p_value, percent, signed, signed_span

_LONGEST_TEXT = 32
_AHEAD = {"a": "A", "b": "B", "neither": ABSENT}
_COULD_BE = {"a": "A ahead", "b": "B ahead", "neither": "no difference"}
_CAUSES = {
    "missing": "failed calls",
    "cut_off": "replies that hit the token limit",
    "unread": "replies with no answer that we can read",
    "answers": "wrong answers",
}
_DETAILS = {"a_answer": "A's answer", "b_answer": "B's answer"}
_VERDICTS = {
    "worse": Bold("WORSE"),
    "incomplete": Bold("INCOMPLETE"),
    "within_margin": "within the margin",
    "no_difference": "no drop shown",
    "better": "better",
}


def comparison_sections(c: Comparison, show: int) -> list[Section]:
    """`show` is how many of the questions on which they differ to list."""
    title = c.title + f": {c.column}" * bool(c.column and c.column not in c.title)
    sections = [Section(title, [f"A: {c.a.name}", f"B: {c.b.name}"])]
    sections += [_why(c)] if c.causes or c.differences else []
    sections += [_thresholds(c.thresholds)] if c.thresholds else []
    sections += [_gaps(c, c.overall)] if c.overall else []
    sections += [_flips(c, c.overall, show)] if c.overall and c.flipped and show else []
    tabled = set(map(str, c.differences))
    return [*sections, Section(cautions=[each for each in c.warnings if each not in tabled])]


def _why(c: Comparison) -> Section:
    section, whole = Section(), sum(share.difference for share in c.causes)
    if rows := [[each.name, each.a, each.b] for each in c.differences]:
        section.grids.append(Grid(["What differs", "A", "B"], rows, (0, 1, 2)))
    elif c.same_model and not c.same_answers:
        section.lead = ["These are two runs of one model, and nothing that they record differs."]
    others = (share for share in c.causes if share.cause != "answers")
    if c.same_answers or not any(share.a_lost or share.b_lost for share in others):
        return section
    causes = _CAUSES | ({"answers": "lower marks"} if c.partial_marks else {})
    main = max(c.causes, key=lambda share: share.difference * whole)
    if main.cause != "answers" and abs(main.difference) > abs(whole) / 2 > 0:
        section.lead.append(
            f"Most of the gap ({percent(abs(main.difference))} of {percent(abs(whole))} points) "
            f"is {causes[main.cause]} in {'B' if whole > 0 else 'A'}."
        )
    parts = [(causes[p.cause].capitalize(), p.a_lost, p.b_lost, p.difference) for p in c.causes]
    parts.append(("In all", sum(p[1] for p in parts), sum(p[2] for p in parts), whole))
    rows = [[name, f"{a:,}", f"{b:,}", signed(difference)] for name, a, b, difference in parts]
    lost = ["A lower", "B lower"] if c.partial_marks else ["Only A lost", "Only B lost"]
    section.grids.append(Grid(["Where the gap lies", *lost, "A - B"], rows))
    if c.left_out["missing"]:
        note = "This table counts missing questions as wrong. The test leaves them out."
        section.notes.append(note)
    return section


def _thresholds(gaps: Sequence[ThresholdGap]) -> Section:
    rows = []
    for gap in gaps:
        sides = gap.a, gap.b
        a, b = (s["text"] if s["threshold"] else s["status"].replace("_", " ") for s in sides)
        counts = f"{gap.a['count']}, {gap.b['count']}"
        ratio = f"{gap.ratio:.2f} ({gap.low:.2f} to {gap.high:.2f})" if gap.ratio else ABSENT
        rows.append([gap.name, a, b, counts, ratio, p_value(gap.p_holm), _AHEAD[gap.ahead]])
    grid = Grid(["Family", "A", "B", "Questions", "A ÷ B", "Holm p", "Ahead"], rows, (0, 1, 2, 6))
    ahead = "The model that is ahead still answers at a harder level."
    return Section(grids=[grid], notes=[f"Thresholds, with 95% intervals. {ahead}"])


def _gaps(c: Comparison, overall: Gap) -> Section:
    shared = f"Shared {c.unit}s: {c.shared:,}. Left out: {in_words(c.left_out)}."
    rows = [
        {
            "": "field " * any(gap is each for each in c.fields) + gap.name,
            f"{c.unit.capitalize()}s": f"{gap.count:,}",
            "A": percent(gap.a),
            "B": percent(gap.b),
            "A - B": signed(gap.difference),
            "95% interval": signed_span(gap.low, gap.high),
            "Ahead": _AHEAD.get(gap.ahead, gap.ahead),
            "A better": f"{gap.a_better:,}",
            "B better": f"{gap.b_better:,}",
            "p": p_value(gap.p),
            "Holm p": p_value(gap.p_holm),
            "Detectable": percent(gap.detectable),
        }
        for gap in (
            overall,
            *c.parts,
            *c.groups[(len(c.groups) == 1 and c.groups[0].count == overall.count) :],
            *c.fields,
        )
    ]
    notes = [
        f"Scores are in percent. Method: {c.method}.",
        f"Holm p is corrected for testing each {c.grouping}{', or each field' * bool(c.fields)};"
        " p and the intervals are not.",
        "Detectable is the smallest gap that would be found 80% of the time.",
    ]
    return Section("", [shared, *_conclusion(c, overall)], [Grid.of(rows, "", "Ahead")], notes)


def _conclusion(c: Comparison, gap: Gap) -> list[str]:
    verdict = {
        "a": "A is ahead.",
        "b": "B is ahead.",
        "neither": "No difference is shown.",
        "borderline": "Borderline: only one of the interval and the p-value shows a difference.",
    }[gap.ahead]
    if c.same_answers:
        verdict = "These are the same answers marked twice, so neither model is ahead."
    power = (
        f"The smallest gap that these {c.unit}s would detect 80% of the time is "
        f"{percent(gap.detectable)} points."
        if gap.detectable
        else f"These {c.unit}s are too few to detect any gap 80% of the time."
    )
    span = signed_span(gap.low, gap.high)
    figures = f"{signed(gap.difference)} points (95% interval {span}; p {p_value(gap.p)})"
    others = " or ".join(_COULD_BE[each] for each in c.could_be)
    doubt = f"Unread or cut-off replies could overturn that, and show {others}. {c.doubt}"
    return [f"A - B: {figures}. {verdict}", *[doubt] * bool(c.doubt), power]


def _flips(c: Comparison, overall: Gap, show: int) -> Section:
    listed = c.flipped[:show]
    rest = f". These are the first {show}; --show N lists more." * (len(c.flipped) > show)
    hidden = overall.a_better + overall.b_better - len(c.flipped)
    private = f", and {hidden} more that are private" * (hidden > 0)
    lead = f"{c.unit.capitalize()}s on which they differ: {len(c.flipped):,}{private}{rest}"
    details = [_DETAILS.get(key, key.capitalize()) for key in listed[0].details]
    first = "Id" if "question" in listed[0].details else c.unit.capitalize()
    headings, rows = [first, c.grouping.capitalize(), "A", "B", *details], []
    for flip in listed:
        texts = (clipped(text, _LONGEST_TEXT, k in _DETAILS) for k, text in flip.details.items())
        rows.append([flip.id, flip.group, percent(flip.a), percent(flip.b), *texts])
    return Section(lead=[lead], grids=[Grid(headings, rows, (0, 1, *range(4, len(headings))))])


def gate_sections(gate: Gate) -> list[Section]:
    title = f"{'PASS' if gate.passed else 'FAIL'}: {gate.candidate} against {gate.baseline}"
    title += ", but that is IN DOUBT" * gate.in_doubt
    rows = list(map(_cells, gate.benchmarks))
    grids = [Grid.of(rows, "Benchmark", "Verdict")] if rows else []
    grids += [_examples(c, drop) for c in gate.benchmarks for drop in c.drops if drop.examples]
    notes = [f"{c.benchmark}: {problem}" for c in gate.benchmarks for problem in c.problems]
    notes += [
        *gate.notes,
        "Scores are in percent. Holm p is from a paired test, corrected for the number of "
        "benchmarks; under 0.05, a change counts as real. The detectable drop is the smallest that "
        "this test would find 80% of the time.",
    ]
    if gate.parts:
        notes.append(
            f"{gate.parts} fields and categories were tested too, corrected for their number."
        )
    if any(check.sequential for check in gate.benchmarks):
        notes.append(
            "Where a run was stopped early, the test is the sequential one, and the change is "
            "likely to be overstated."
        )
    return [Section(title, list(_conclusions(gate)), grids, notes, gate.warnings)]


def _examples(check: Check, drop: Drop) -> Grid:
    rows = [
        [e.id, *(clipped(t, 80) for t in (e.key, e.baseline, e.candidate))] for e in drop.examples
    ]
    caption = f"Replies that lost marks on {_place(check, drop)}:"
    return Grid(["Id", "Key", "Baseline", "Candidate"], rows, range(4), caption=caption)


def _place(check: Check, drop: Drop) -> str:
    return f"the {drop.kind} {drop.name} of " * (drop.kind != "benchmark") + check.benchmark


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
    for check in worse:
        said = set[str | None]([None])
        for drop in check.drops:
            scores = f"from {percent(drop.baseline)} to {percent(drop.candidate)}"
            fall = f"It fell {scores} on {_place(check, drop)} (Holm p {p_value(drop.p_holm)})."
            words = [fall] * (drop.kind != "benchmark") + [str(drop.cause)] * (
                drop.cause not in said
            )
            said.add(drop.cause)
            yield from [" ".join(words)] * bool(words)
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
            else f"{that} is no sign of safety: {questions} could not show any drop."
        )
    for check in (check for check in gate.benchmarks if check.doubt):
        others = " or ".join(f'"{_VERDICTS[verdict]}"' for verdict in check.could_be)
        yield (
            f"Unread or cut-off replies could overturn the verdict on {check.benchmark}, and make "
            f"it {others}. {check.doubt}"
        )
