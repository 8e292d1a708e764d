"""A benchmark's questions: from its source, from a user's copy, or generated."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from logging import getLogger
from pathlib import Path

import click

from eyechart.datasets import hub
from eyechart.datasets.benchmark import Benchmark, TaskOptions
from eyechart.datasets.data_files import copies_of, data_files, file_rows, names_in
from eyechart.datasets.hub import Hub
from eyechart.datasets.indexing import cached_index, index_questions
from eyechart.datasets.pictures import ImageRules
from eyechart.datasets.questions import PROBES_NAME, PROBES_SOURCE, QuestionSet
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.readers import SUFFIXES, format_of
from eyechart.options import as_names, as_text, being_built

logger = getLogger(__name__)

# `inspect eval-retry` takes no `-T`, and `inspect eval-set` would see a new task in one.
_VARIABLE = "EYECHART_ALLOW_OTHER_DATA"


def load_questions(benchmark: Benchmark, options: TaskOptions) -> QuestionSet:
    dataset, source, title = options.dataset, benchmark.source, benchmark.title
    if isinstance(dataset, QuestionSet):
        found = dataset
    elif dataset == "probes" and benchmark.probes:
        found = benchmark.probes(options.seed, options.difficulty)
    elif dataset is None and isinstance(source, Hub):
        found = _from_hub(benchmark, options, source, benchmark.licence)
    elif dataset is None and source is None:
        raise EyechartError(f"{title} has no data of its own. Name a file with -T dataset=PATH.")
    elif source is None and is_hub_id(name := as_text(dataset)):
        declared = hub.find_on_hub(name, as_text(options.revision or "main"), _text(options.files))
        found = _from_hub(benchmark, replace(options, revision=None), *declared)
    else:
        path = user_path(as_text(source if dataset is None else dataset))
        found = _from_disk(benchmark, options, path)
    return benchmark.asked_of(found).only(options.categories)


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
        _refuse_other_data(benchmark, options, source.repo, f"no revision {source.revision}")
        copy, may_differ = hub.download(source, options.revision, or_latest=True), True
    found = _read(benchmark, options, copy.paths, not benchmark.is_users_own, copy)
    copy.note_finished()
    faults = []
    if may_differ and copy.revision != source.revision:
        faults.append(f"revision {copy.revision[:12]}, not {source.revision[:12]}")
    file, *others = copy.paths
    if source.sha256 and not others and (actual := hub.file_sha256(file)) != source.sha256:
        faults.append(f"SHA-256 {actual[:12]}, not {source.sha256[:12]}")
    found = replace(found, name=benchmark.title, location=source.repo, revision=copy.revision)
    found = _compared(benchmark, options, found, faults, stops=not is_chosen)
    # It keeps the benchmark's bare title only if it is whole and as published.
    is_published = benchmark.is_users_own or not (found.departure or found.skipped)
    return replace(found, origin="published" if is_published else "altered")


def _from_disk(benchmark: Benchmark, options: TaskOptions, path: Path) -> QuestionSet:
    source = benchmark.source if isinstance(benchmark.source, Hub) else None
    files, absent = [path], list[str]()
    if path.is_dir() and not benchmark.rows:
        names, absent = copies_of(path, source.names if source and not options.files else [])
        names = names or data_files(path, names_in(path), _text(options.files))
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
    faults = [f"no {name}" + f", nor {len(absent) - 1} more" * (len(absent) > 1) for name in absent]
    # Unless it lacks a file, the user chose these rows, and the title names their file.
    return _compared(benchmark, options, found, faults[:1], stops=bool(absent))


def _has_published_names(source: Hub, path: Path) -> bool:
    """Anything else is a user's own data, in the benchmark's format."""
    if not path.is_dir():
        return path.name in (Path(name).name for name in source.names)
    names = {path.name.lower(), *(name.split("/")[0].lower() for name in names_in(path, 1))}
    return bool(names.intersection(source.other_names) or copies_of(path, source.names)[0])


def _compared(
    benchmark: Benchmark, options: TaskOptions, found: QuestionSet, faults: list[str], stops: bool
) -> QuestionSet:
    """With how it differs from the published data: by `faults`, and by its number of rows."""
    rows = benchmark.source.rows if isinstance(benchmark.source, Hub) else None
    if rows not in (None, count := len(found.questions) + found.skipped):
        found, faults = replace(found, expected=rows), [*faults, f"{count:,} rows, not {rows:,}"]
    if how := "; ".join(faults):
        if stops:
            _refuse_other_data(benchmark, options, found.location, how)
        logger.warning(f"{found.location} is not the published data: it has {how}.")
    return replace(found, departure=how or None)


def _refuse_other_data(benchmark: Benchmark, options: TaskOptions, place: str, how: str) -> None:
    if not (options.allow_other_data or os.environ.get(_VARIABLE, "").lower() in ("1", "true")):
        raise EyechartError(
            f"{place} is not {benchmark.title}'s published data: it has {how}.\n"
            "To go on with the data as it is, add -T allow_other_data=true. In a suite's file, "
            "give the benchmark `allow_other_data: true`. For any other command, and to resume an "
            f"eval-set, set {_VARIABLE}=1.\n"
            "Every report will then say that the data is not the published data."
        )


def _read(
    benchmark: Benchmark,
    options: TaskOptions,
    files: Sequence[Path],
    is_published: bool,
    copy: hub.Download | None = None,
) -> QuestionSet:
    # Its user can fix neither published data nor a run that is under way.
    takes_pages, from_hub = is_published or being_built().is_from_log, copy.image if copy else None
    rules = ImageRules(benchmark.is_users_own, options.fetch_urls, from_hub, takes_pages)
    index = partial(index_questions, benchmark=benchmark, rules=rules, skip_bad=options.skip_bad)
    file, layout, sheet = files[0], benchmark.layout, _text(options.sheet)
    if benchmark.rows:
        categories = as_names(options.categories or [])
        found = index(row for each in files for row in benchmark.rows(each, categories))
    elif benchmark.cache_index and len(files) == 1 and format_of(file) == "json":
        found = cached_index(file, lambda rows: index(layout.renamed(file, rows)))
    else:
        found = index(row for each in files for row in file_rows(each, layout, sheet))
    if not found.questions:
        raise EyechartError(f"{file}: the file has no questions.")
    return found


def _text(value: object) -> str | None:
    return None if value is None else as_text(value)
