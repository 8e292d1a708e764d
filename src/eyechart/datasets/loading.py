"""A benchmark's questions: from its source, from a user's copy, or generated."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from logging import getLogger
from pathlib import Path

import click

from eyechart.datasets import hub
from eyechart.datasets.benchmark import Benchmark, TaskOptions, with_weightings
from eyechart.datasets.data_files import copies_of, data_files, names_in
from eyechart.datasets.hub import Hub
from eyechart.datasets.indexing import cached_index, index_questions
from eyechart.datasets.pictures import ImageRules
from eyechart.datasets.questions import PROBES_NAME, PROBES_SOURCE, QuestionSet
from eyechart.datasets.vlmevalkit_tables import with_shared_images
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.readers import SUFFIXES, format_of, read_rows
from eyechart.files.rows import Row
from eyechart.options import as_names, as_text, being_built

logger = getLogger(__name__)

# `inspect eval-retry` takes no `-T`, and `inspect eval-set` would see a new task in one.
_VARIABLE = "EYECHART_ALLOW_OTHER_DATA"


def load_questions(benchmark: Benchmark, options: TaskOptions) -> QuestionSet:
    found = _all_questions(benchmark, options)
    asked = {id: each for id, each in found.questions.items() if benchmark.only(each)}
    lost = [each for each in found.lost if each.id not in asked and benchmark.only(each)]
    questions = with_weightings(asked, benchmark.all_figures, benchmark.cluster_by, lost)
    found = replace(found, questions=questions, short_names=benchmark.categories)
    return found.only(options.categories)


def _all_questions(benchmark: Benchmark, options: TaskOptions) -> QuestionSet:
    dataset, source, title = options.dataset, benchmark.source, benchmark.title
    if isinstance(dataset, QuestionSet):
        return dataset
    if dataset == "probes" and benchmark.probes:
        return benchmark.probes(options.seed, options.difficulty)
    if dataset is None and isinstance(source, Hub):
        return _from_hub(benchmark, options, source, benchmark.licence)
    if dataset is None and source is None:
        raise EyechartError(f"{title} has no data of its own. Name a file with -T dataset=PATH.")
    if source is None and is_hub_id(name := as_text(dataset)):
        revision = as_text(options.revision or "main")
        found, licence = hub.find_on_hub(name, revision, _text(options.files))
        return _from_hub(benchmark, replace(options, revision=None), found, licence)
    return _from_disk(
        benchmark, options, user_path(as_text(source if dataset is None else dataset))
    )


def is_hub_id(name: str) -> bool:
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) or name.lower().endswith((*SUFFIXES, ".xls")):
        return False
    return not user_path(name).parent.exists()


def _from_hub(benchmark: Benchmark, options: TaskOptions, source: Hub, licence: str) -> QuestionSet:
    if not source.is_downloaded(options.revision):
        size = f" ({source.megabytes:,} MB)" if source.megabytes else ""
        click.echo(
            f"Downloading {benchmark.title}{size} from the Hugging Face dataset {source.repo}.\n"
            f"Licence: {licence or 'not stated here; see the page of the dataset'}",
            err=True,
        )
    is_chosen = _text(options.revision) not in (None, source.revision)
    # Without the hub, the cache may answer for a pinned commit with the one that stood in for it.
    may_differ = is_chosen or hub.is_commit(source.revision)
    try:
        copy = hub.download(source, options.revision)
    except hub.NoRevision:  # Before anything is downloaded.
        _refuse_other_data(benchmark, options, source.repo, [f"no revision {source.revision}"])
        copy, may_differ = hub.download(source, options.revision, or_latest=True), True
    found = _read(benchmark, options, copy.paths, not benchmark.is_users_own, copy)
    copy.note_finished()
    found = replace(found, name=benchmark.title, location=source.repo, revision=copy.revision)
    found, faults = _counted(found, source)
    file, *others = copy.paths
    if source.sha256 and not others and (actual := hub.file_sha256(file)) != source.sha256:
        faults.insert(0, f"SHA-256 {actual[:12]}, not {source.sha256[:12]}")
    if may_differ and copy.revision != source.revision:
        faults.insert(0, f"revision {copy.revision[:12]}, not {source.revision[:12]}")
    if not is_chosen:
        _refuse_other_data(benchmark, options, source.repo, faults)
    # It keeps the benchmark's bare title only if it is whole and as published.
    if benchmark.is_users_own or not (faults or found.skipped):
        return replace(found, origin="published")
    return _as_other_data(replace(found, origin="altered"), faults)


def _from_disk(benchmark: Benchmark, options: TaskOptions, path: Path) -> QuestionSet:
    source = benchmark.source if isinstance(benchmark.source, Hub) else None
    files, absent = [path], list[str]()
    if path.is_dir() and not benchmark.rows:
        names, absent = copies_of(path, source.names if source and not options.files else [])
        names = names or data_files(path, list(names_in(path)), _text(options.files))
        if not (files := [path / name for name in names]):
            expected = source.names[0] if source else "a file of questions"
            raise EyechartError(f"{path}: this folder doesn't hold {expected}.")
    is_copy = bool(source and _has_published_names(source, path))
    found = replace(_read(benchmark, options, files, is_copy), name=path.name, location=str(path))
    if options.dataset is None:
        return replace(found, name=benchmark.title, origin="published")
    if benchmark.is_users_own:
        return replace(found, name=benchmark.title)
    # A file that `eyechart probes` wrote.
    if all(each.details.get("source_bmk") == PROBES_SOURCE for each in found.questions.values()):
        return replace(found, name=PROBES_NAME, origin="probes")
    # PerceptionBench's script reads users' own files under the published name.
    if not (source and is_copy and (path.is_dir() or benchmark.columns)):
        return found
    if benchmark.rows and options.categories and len(found.questions) > (source.rows or 0):
        return found  # They can name more than the benchmark.
    found, faults = _counted(found, source)
    if absent:
        faults.insert(0, f"no {absent[0]}" + f", nor {len(absent) - 1} more" * (len(absent) > 1))
        _refuse_other_data(benchmark, options, path, faults)
    # The user chose these rows, and the title names their file, not the benchmark.
    return _as_other_data(found, faults)


def _has_published_names(source: Hub, path: Path) -> bool:
    """Anything else is a user's own data, in the benchmark's format."""
    if not path.is_dir():
        return path.name in (Path(name).name for name in source.names)
    names = {path.name.lower(), *(name.split("/")[0].lower() for name in names_in(path, 1))}
    return bool(names.intersection(source.other_names) or copies_of(path, source.names)[0])


def _counted(found: QuestionSet, source: Hub) -> tuple[QuestionSet, list[str]]:
    if source.rows in (None, count := len(found.questions) + found.skipped):
        return found, []
    return replace(found, expected=source.rows), [f"{count:,} rows, not {source.rows:,}"]


def _refuse_other_data(
    benchmark: Benchmark, options: TaskOptions, place: object, faults: Sequence[str]
) -> None:
    is_allowed = options.allow_other_data or os.environ.get(_VARIABLE, "").lower() in ("1", "true")
    if faults and not is_allowed:
        raise EyechartError(
            f"{place} is not {benchmark.title}'s published data: it has {'; '.join(faults)}.\n"
            "To go on with the data as it is, add -T allow_other_data=true. In a suite's file, "
            "give the benchmark `allow_other_data: true`. For any other command, and to resume an "
            f"eval-set, set {_VARIABLE}=1.\n"
            "Every report will then say that the data is not the published data."
        )


def _as_other_data(found: QuestionSet, faults: Sequence[str]) -> QuestionSet:
    if how := "; ".join(faults):
        logger.warning(f"{found.location} is not the published data: it has {how}.")
    return replace(found, departure=how or None)


def _read(
    benchmark: Benchmark,
    options: TaskOptions,
    files: Sequence[Path],
    is_published: bool,
    copy: hub.Download | None = None,
) -> QuestionSet:
    rules = ImageRules(
        normalises=benchmark.is_users_own,
        fetch_urls=options.fetch_urls,
        from_hub=copy.image if copy else None,
        # Its user can fix neither published data nor a run that is under way.
        takes_pages=is_published or being_built().is_from_log,
    )

    def index(rows: Iterable[Row]) -> QuestionSet:
        return index_questions(rows, benchmark, rules, options.skip_bad)

    file, *others = files
    if benchmark.cache_index and not others and format_of(file) == "json":
        found = cached_index(file, lambda rows: index(benchmark.layout.renamed(file, rows)))
    else:
        found = index(row for each in files for row in _rows(benchmark, options, each))
    if not found.questions:
        raise EyechartError(f"{file}: the file has no questions.")
    return found


def _rows(benchmark: Benchmark, options: TaskOptions, file: Path) -> Iterable[Row]:
    if benchmark.rows:
        return benchmark.rows(file, as_names(options.categories or []))
    layout = benchmark.layout
    rows = read_rows(file, layout, _text(options.sheet), keep_going=True)
    if format_of(file) == "table":
        return with_shared_images(rows, layout.ours("index"), layout.ours("image"))
    return rows


def _text(value: object) -> str | None:
    return None if value is None else as_text(value)
