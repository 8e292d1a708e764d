"""What `eyechart compare` prints."""

from collections.abc import Sequence

from eyechart.results.comparison import Comparison, Gap, ThresholdGap, in_words
from eyechart.results.tables import (
    ABSENT,
    Grid,
    Section,
    clipped,
    p_value,
    percent,
    signed,
    signed_span,
)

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


def comparison_sections(c: Comparison, show: int) -> list[Section]:
    """`show` is how many of the questions on which they differ to list."""
    sections = [Section(c.title, [f"A: {c.a.name}", f"B: {c.b.name}"])]
    if c.causes or c.differences:
        sections.append(_why(c))
    if c.thresholds:
        sections.append(_thresholds(c.thresholds))
    if c.overall:
        sections.append(_gaps(c, c.overall))
    if c.overall and c.flipped and show:
        sections.append(_flips(c, c.overall, show))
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
        a, b = (
            s["text"] if s["threshold"] else s["status"].replace("_", " ") for s in (gap.a, gap.b)
        )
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
            "": gap.name,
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
        for gap in (overall, *c.parts, *c.groups)
    ]
    notes = [
        f"Scores are in percent. Method: {c.method}.",
        f"Holm p is corrected for testing each {c.grouping}; p and the intervals are not.",
        "Detectable is the smallest gap that would be found 80% of the time.",
    ]
    return Section("", [shared, *_conclusion(c, overall)], [Grid.of(rows, ("", "Ahead"))], notes)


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
    headings = [first, c.grouping.capitalize(), "A", "B", *details]
    rows = []
    for flip in listed:
        texts = (
            clipped(text, _LONGEST_TEXT, key in _DETAILS) for key, text in flip.details.items()
        )
        rows.append([flip.id, flip.group, percent(flip.a), percent(flip.b), *texts])
    return Section(lead=[lead], grids=[Grid(headings, rows, (0, 1, *range(4, len(headings))))])
