"""Running a suite: checking it, and asking what is left, in full or until each gap is decided."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from uuid import uuid4

import anyio
from inspect_ai.dataset import Sample

from eyechart.calls.checks import check_settings
from eyechart.calls.entries import ModelEntry
from eyechart.calls.faults import plain_message
from eyechart.errors import EyechartError
from eyechart.results.pairs import sequential_evidence
from eyechart.results.suite_file import SuiteFile
from eyechart.scorers.judge import judge_failure
from eyechart.stats.paired import ALPHA
from eyechart.stats.sequential import Evidence
from eyechart.store.logs import no_room
from eyechart.suites.benchmarks import Prepared
from eyechart.suites.cells import Cell, Cells
from eyechart.suites.costs import Pending
from eyechart.suites.dispatch import Dispatcher
from eyechart.suites.order import round_ends
from eyechart.suites.workers import work

Limits = Mapping[str, int | None]


def check_keys(cells: Cells, pending: Sequence[Pending]) -> Limits:
    """Each model's connections. Raises unless all that have calls to make can be called."""
    file, suite, limits = cells.file, cells.file.suite, {}
    answered = [cell for cell in cells.all if any(cell.history.answers.values())]
    answered += [cell for cell in cells.all if any(map(cell.is_settled, cell.answers))]
    begun = {each.name for cell in answered for each in (cell.model, cell.benchmark.judge) if each}
    callers: list[tuple[ModelEntry, tuple[str | int, ...]]] = [
        (model, ("models", n))
        for n, model in enumerate(suite.models)
        if any(each.cell.model is model for each in pending)
    ]
    judge = next(filter(None, (each.cell.benchmark.judge for each in pending)), None)
    faults = []
    for entry, place in [*callers, *([(judge, ("judge",))] if judge else [])]:
        try:
            model = entry.connect(suite.shared)
            if entry.name not in begun:  # Its stored answers were made without that setting too.
                check_settings(model)
        except Exception as error:  # Each provider raises its own.
            cause = f"{entry.name} can't be called: {plain_message(error)}"
            faults.append(file.source.error(place, cause).message)
            continue
        # A model that runs in this process must be loaded by one worker only.
        is_local = model.api.max_connections() == 1
        if entry is not judge:
            limits[entry.name] = 1 if is_local else model.config.max_connections
    if faults:
        raise EyechartError("\n".join(faults))
    return limits


def check_judge(file: SuiteFile, pending: Sequence[Pending]) -> None:
    """One easy question for each of the judge's prompts that will be used."""
    # Where stored replies are only marked again, it may never be needed, and nothing is at stake.
    judged = [
        o.cell.benchmark for o in pending if o.judge_calls.low or o.judge_calls.high * o.calls.high
    ]
    for prompt, judge in {b.task.judge_prompt: b.judge for b in judged}.items():
        assert prompt is not None
        assert judge is not None
        if failure := anyio.run(judge_failure, prompt, judge.connect(file.suite.shared)):
            raise file.source.error(["judge"], f"stopped before the first question: {failure}")


def check_room(file: SuiteFile) -> None:
    from fsspec.core import url_to_fs

    folder = file.suite.log_dir
    try:
        filesystem, path = url_to_fs(folder)
        if "://" in folder:
            filesystem.pipe_file(probe := f"{path}/.probe-{uuid4().hex}", b"")
            filesystem.rm_file(probe)
        cause = no_room(folder)
    except Exception as error:  # Each store raises its own.
        cause = f"{folder} can't be written: {plain_message(error)}"
    if cause:
        raise file.source.error(["log_dir"], cause)


def run_all(cells: Cells, limits: Limits, dispatcher: Dispatcher) -> None:
    _ask(cells, {cell: cell.pending(cells.share) for cell in cells.all}, limits, dispatcher)


def run_until_decided(cells: Cells, limits: Limits, dispatcher: Dispatcher) -> None:
    """In rounds. After each, a model that is shown to differ from the baseline is left be."""
    tried: dict[Cell, set[object]] = {cell: set() for cell in cells.all}
    for ends in zip_longest(*(round_ends(each.clusters) for each in cells.benchmarks)):
        pending: dict[Cell, list[Sample]] = {}
        for benchmark, end in zip(cells.benchmarks, ends, strict=True):
            baseline, *others = _baseline_first(cells, benchmark)
            going = [c for c in others if not (is_decided(cells, c) or dispatcher.has_stopped(c))]
            if going and not dispatcher.has_stopped(baseline):
                pending |= {cell: cell.pending(cells.share, end) for cell in (baseline, *going)}
            pending |= {
                cell: _begun(cells, cell) for cell in (baseline, *others) if cell not in pending
            }
        pending = {
            c: [s for s in samples if s.id not in tried[c]] for c, samples in pending.items()
        }
        for cell, samples in pending.items():
            tried[cell] |= {sample.id for sample in samples}
        _ask(cells, pending, limits, dispatcher)


def pending_at_most(cells: Cells, until_decided: bool) -> dict[Cell, list[Sample]]:
    pending = {cell: cell.pending(cells.share) for cell in cells.all}
    for benchmark in cells.benchmarks if until_decided else ():
        baseline, *others = _baseline_first(cells, benchmark)
        decided = [cell for cell in others if is_decided(cells, cell)]
        for cell in [*decided, *[baseline] * (decided == others)]:
            pending[cell] = _begun(cells, cell)
    return {cell: samples for cell, samples in pending.items() if samples}


def evidence_on(cells: Cells, cell: Cell) -> Evidence:
    """That the cell's model differs from the baseline, corrected for the number of benchmarks."""
    baseline = _baseline_first(cells, cell.benchmark)[0]
    found = sequential_evidence(cell.answers.values(), baseline.answers.values())
    return found._replace(p=min(found.p * len(cells.benchmarks), 1))


def is_decided(cells: Cells, cell: Cell) -> bool:
    return evidence_on(cells, cell).p < ALPHA


def _begun(cells: Cells, cell: Cell) -> list[Sample]:
    """Questions that were reached, and are missing. A stopped run must have none."""
    reached = {id for id, _ in cell.answers}
    return [sample for sample in cell.pending(cells.share) if sample.id in reached]


def _baseline_first(cells: Cells, benchmark: Prepared) -> list[Cell]:
    own = [cell for cell in cells.all if cell.benchmark is benchmark]
    return sorted(own, key=lambda cell: cell.model.name != cells.file.suite.baseline)


def _ask(
    cells: Cells, pending: Mapping[Cell, Sequence[Sample]], limits: Limits, dispatcher: Dispatcher
) -> None:
    if pending := {
        c: samples for c, samples in pending.items() if samples and not dispatcher.has_stopped(c)
    }:
        work(cells.file.suite, pending, limits, dispatcher)
        cells.read()
