"""Whether a candidate is really worse than a baseline on any benchmark."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from eyechart.calls.models import address_in
from eyechart.errors import EyechartError
from eyechart.results.columns import Column, is_control
from eyechart.results.comparison import corrected
from eyechart.results.doubts import Doubt, differing, other_verdicts, to_mark_alike
from eyechart.results.drops import Drop, cause_of, examples_of
from eyechart.results.pairs import Pair, gap, pairs_of, parts_of, sequential_evidence
from eyechart.results.report_tables import what_it_lacks
from eyechart.results.runs import Run
from eyechart.results.scorecard import Scorecard, row_named
from eyechart.stats.paired import ALPHA, holm
from eyechart.store.marks import SCORE

Verdict = Literal["worse", "within_margin", "no_difference", "better", "incomplete"]
Names = tuple[str, str]
"""The baseline's, and the candidate's."""
_Test = Callable[[Run, Run], Verdict]
_MOST_SHOWN = 3
_FAILING = ("worse", "incomplete")
_UNDECIDED = "A run was stopped before this pair was decided. Run the suite again."


class Check(BaseModel):
    """One benchmark. Scores are fractions, and a change is the candidate's less the baseline's."""

    benchmark: str
    verdict: Verdict = "incomplete"
    questions: int = 0
    baseline: float | None = None
    candidate: float | None = None
    change: float | None = None
    low: float | None = None
    high: float | None = None
    p: float = 1
    p_holm: float = 1
    detectable: float | None = None
    sequential: bool = False
    problems: list[str] = []
    could_be: list[Verdict] = []
    """The other verdicts that unread or cut-off replies allow."""
    doubt: str | None = None
    """Which replies those are, and how to settle them."""
    drops: list[Drop] = []
    """The fields and categories that are worse, the clearest first. Failing those, the whole."""
    lead: int = Field(default=0, exclude=True)
    """The sign of the candidate's."""

    def verdict_at(self, p: float, margin: float) -> Verdict:
        if self.problems or self.change is None:
            return "incomplete"
        if p >= ALPHA:
            return "no_difference"
        if self.lead > 0:
            return "better"
        return "within_margin" if margin > 0 and -self.change <= margin + 1e-12 else "worse"


class Gate(BaseModel):
    baseline: str
    candidate: str
    margin: float
    benchmarks: list[Check]
    parts: int = 0
    """How many fields and categories were tested."""
    problems: list[str] = []
    """Other reasons to fail."""
    notes: list[str] = []
    warnings: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not (self.problems or any(check.verdict in _FAILING for check in self.benchmarks))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def in_doubt(self) -> bool:
        """Whether unread or cut-off replies could turn a pass into a fail, or the reverse."""
        if self.passed:
            return any("worse" in check.could_be for check in self.benchmarks)
        failing = [check for check in self.benchmarks if check.verdict in _FAILING]
        return not self.problems and all(check.could_be for check in failing)


def gate(card: Scorecard, baseline: str, candidate: str, margin: float = 0) -> Gate:
    names = baseline, candidate = row_named(card, baseline), row_named(card, candidate)
    if baseline == candidate:
        raise EyechartError(f"The baseline and the candidate are both {baseline}.")
    reasons = {column: _why_untested(column, card.columns, names) for column in card.columns}
    columns = [column for column, why in reasons.items() if not why]
    alpha = ALPHA / max(len(columns) + len(card.absent), 1)
    checks = [_check(column, card.columns, names, alpha) for column in columns]
    checks += [Check(benchmark=n, problems=["Neither model has run it."]) for n in card.absent]
    p_values = [check.p for check in checks]
    for n, (column, check) in enumerate(zip(columns, checks, strict=False)):

        def verdict(before: Run, after: Run, n: int = n) -> Verdict:
            other = _measured("", before, after, alpha)
            return other.verdict_at(holm([*p_values[:n], other.p, *p_values[n + 1 :]])[n], margin)

        check.p_holm = holm(p_values)[n]
        if check.sequential and check.p_holm >= ALPHA and not check.problems:
            check.problems = [_UNDECIDED]
        check.verdict = check.verdict_at(check.p_holm, margin)
        if check.verdict not in _FAILING:
            untested = (c for c, why in reasons.items() if why and c.board is column.board)
            twins = [c for c in untested if c.options == column.options]
            _try_other_runs(check, [column, *twins], names, verdict)
        if not check.problems:
            runs = [column.runs[name] for name in names]
            if others := other_verdicts(runs[0], runs[1], verdict, check.verdict):
                check.could_be = list(dict.fromkeys(others.values()))
                check.doubt = str(Doubt.of({names[k]: runs[k] for k in others}, column.board, runs))
    parts = _test_parts(
        [(c, k) for c, k in zip(columns, checks, strict=False) if not k.problems], names, margin
    )
    return Gate(
        parts=parts,
        baseline=baseline,
        candidate=candidate,
        margin=margin,
        benchmarks=checks,
        problems=[] if checks else ["The two have no benchmark in common."],
        notes=[f"{c.name} is not tested: {why}." for c, why in reasons.items() if why] + card.notes,
        warnings=[warning for column in columns for warning in _warnings(column, names)],
    )


def _test_parts(checks: Sequence[tuple[Column, Check]], names: Names, margin: float) -> int:
    """So that one broken field can't hide in a mean. Returns their number.

    They are a family of their own. Only a drop fails, so each family errs in 2.5% of runs at most.
    """
    pairs = {c: pairs_of(c.runs[names[1]], c.runs[names[0]])[0] for c, _ in checks}
    parts = {
        (column, *part): own
        for column, check in checks
        for part, own in parts_of(pairs[column] * (not check.sequential)).items()
        if part[0] == "field" or len(own) < len(pairs[column])
    }
    tested = corrected([gap(key[2], own, None, 0) for key, own in parts.items()])
    gaps = dict(zip(parts, tested, strict=True))
    worse = [
        key for key, g in gaps.items() if (g.p_holm or 0) < ALPHA and -g.difference > margin + 1e-12
    ]
    for column, check in checks:
        own = sorted((key for key in worse if key[0] is column), key=lambda key: gaps[key].p)
        found = [(key[1], gaps[key], parts[key]) for key in own]
        if check.verdict == "worse" and not found:
            whole = gap(column.name, pairs[column], SCORE, 0).model_copy(
                update={"p_holm": check.p_holm}
            )
            found = [("benchmark", whole, pairs[column])]
        elif found:
            _doubt_parts(check, column, names, [parts[key] for key in own], len(parts))
        about, causes = column.board.description, set[str]()
        for kind, each, lost in found:
            cause = cause_of(lost, field := each.name if kind == "field" else None)
            is_shown = len(check.drops) < _MOST_SHOWN and cause not in causes
            is_shown &= not (about.has_private_keys or about.has_private_questions)
            causes |= {cause} if cause else set()
            figures = {"baseline": each.b, "candidate": each.a, "p_holm": each.p_holm}
            notes = {"cause": cause, "examples": examples_of(lost, field) if is_shown else []}
            check.drops.append(
                Drop.model_validate({"kind": kind, "name": each.name} | figures | notes)
            )
    return len(parts)


def _doubt_parts(
    check: Check, column: Column, names: Names, worse: Sequence[Sequence[Pair]], count: int
) -> None:
    """A drop is sure if it shows without the candidate's unread and cut-off replies."""
    runs = [column.runs[name] for name in names]
    unsure = {answer.id for answer in runs[1].unsure}
    rest = ([pair for pair in own if pair.a[0].id not in unsure] for own in worse)
    if not unsure or any(own and gap("", own, None, 0).p * count < ALPHA for own in rest):
        check.could_be, check.doubt = [], None
    elif check.verdict != "worse":
        check.could_be = [check.verdict]
        check.doubt = str(Doubt.of({names[1]: runs[1]}, column.board, runs))
    check.verdict = "worse"


def _why_untested(column: Column, columns: Sequence[Column], names: Names) -> str | None:
    has = [name in column.runs for name in names]
    if column.options.get("blind"):
        return "it is a blind control"
    if all(has):
        new = next((other for other in columns if other.marks_again(column, names)), None)
        return f"{new.name} has the same answers, marked again" if new else None
    # The baseline may have run one benchmark in several ways, and the candidate in one of them.
    is_covered = is_control(column.options) or any(
        other.runs.keys() >= set(names) and not is_control(other.options)
        for other in columns
        if _data(other) == _data(column)
    )
    if column.suite or (has[0] and not is_covered):
        return None
    return f"it has runs only of {', '.join(column.runs)}"


def _data(column: Column) -> object:
    return column.record.data.sha256 if column.record else column


def _check(column: Column, columns: Sequence[Column], names: Names, alpha: float) -> Check:
    before, after = runs = [column.runs.get(name) for name in names]
    check = Check(benchmark=column.name)
    if before and after:
        check = _measured(column.name, before, after, alpha)
    for name, run in zip(names, runs, strict=True):
        if not run:
            problem = f"{name} has no run of it that was asked and marked alike."
        elif run.is_incomplete:
            problem = f"{name} is {what_it_lacks(run)}. {run.next_steps.advice()}"
        else:
            continue
        is_elsewhere = not run or run.next_steps.rejudged
        advice = _how_to_align(column, columns, name, names) if is_elsewhere else ""
        check.problems.append(problem + advice)
    if before and after and not check.problems:
        if not check.sequential and before.questions.keys() != after.questions.keys():
            counts = ", and ".join(f"{n} has {len(column.runs[n].questions):,}" for n in names)
            check.problems.append(f"They were not asked the same questions: {counts}.")
        elif check.change is None:
            check.problems.append("They share no whole group of questions.")
    return check


def _how_to_align(column: Column, columns: Sequence[Column], name: str, names: Names) -> str:
    """What sets apart the run that `name` has on the same data, in another column."""
    alike = (c for c in columns if (_data(c), c.options) == (_data(column), column.options))
    if not (other := next((c for c in alike if name in c.runs and c is not column), None)):
        return ""
    runs = [column.runs[n] for n in names if n != name and n in column.runs] + [other.runs[name]]
    keys, advice = differing(next(iter(column.runs.values())), runs[-1]), to_mark_alike(runs)
    if len({run.sources[-1].record.closing for run in runs if not run.imported}) > 1:
        advice = "Only one was asked for a final answer. -T as_written=true asks without that line."
    return f" Its run differs in {', '.join(keys)}. {advice}".rstrip() if keys else ""


def _measured(name: str, before: Run, after: Run, alpha: float) -> Check:
    check = Check(benchmark=name, sequential=before.is_stopped or after.is_stopped)
    if pairs := pairs_of(after, before)[0]:
        found = gap(name, pairs, SCORE, alpha)
        check.questions, check.change = found.count, found.difference
        check.baseline, check.candidate = found.b, found.a
        if check.sequential:
            check.p, check.lead = sequential_evidence(after.answers, before.answers)
        else:
            check.low, check.high, check.p = found.low, found.high, found.p
            check.detectable, check.lead = found.detectable, 1 if found.difference > 0 else -1
    return check


def _try_other_runs(check: Check, columns: Sequence[Column], names: Names, verdict: _Test) -> None:
    """A name may stand for several runs. A pass must hold whichever of them is meant."""
    sides = [list(_readings(name, columns)) for name in names]
    _, *others = product(*sides)
    if any(verdict(*pair) == "worse" for pair in others):
        name = names[1] if len(sides[1]) > 1 else names[0]
        check.verdict = "incomplete"
        check.problems.append(
            f"{name} stands for several runs, and by another than the one shown the candidate is "
            "worse. They may be different checkpoints, or the newest may be unfinished. Give the "
            "gate only the logs that you mean, or give each run its own name."
        )


def _readings(name: str, columns: Sequence[Column]) -> Iterator[Run]:
    for run in (column.runs[name] for column in columns if name in column.runs):
        yield run
        for others in run.overruled:  # A missing answer counts as wrong.
            yield run.but_for([answer.marked(answer.score) for answer in others])


def _warnings(column: Column, names: Names) -> Iterator[str]:
    for name in filter(column.runs.__contains__, names):
        run, subject = column.runs[name], f"{name} on {column.name}"
        yield from (f"{subject}: {each.text}" for each in run.cautions)
        logs = {answer.log for answer in run.answers if not answer.is_missing}
        addresses = len({address_in(s.header, s.record) for s in run.sources if s.location in logs})
        said = f"{subject}: its answers came from {addresses} addresses."
        # In a job array, or with `several_addresses`, which any log with an address had to have.
        records = (source.record for source in run.sources)
        may_have_moved = any(each.address or (each.suite and each.suite.share) for each in records)
        if addresses > 1 and not run.label:
            yield f"{said} If they are one model, give its runs one name with --metadata name=NAME."
        elif addresses > 1 and run.suite and not may_have_moved:
            yield f"{said} If they are not one model, run it again under a new `name`."
