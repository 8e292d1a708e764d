"""A benchmark's questions: from its source, from a user's copy, or generated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from logging import getLogger
from pathlib import Path

from eyechart.datasets.benchmark import Benchmark, Options
from eyechart.datasets.data_files import copies_of, data_files, names_in
from eyechart.datasets.departures import check_departure, counted, departed, of_download
from eyechart.datasets.headline import with_weightings
from eyechart.datasets.hub import NoRevision
from eyechart.datasets.index_cache import indexed
from eyechart.datasets.indexing import BadRows, index_questions, listed
from eyechart.datasets.pictures import ImageRules
from eyechart.datasets.questions import PROBES_NAME, PROBES_SOURCE, Questions, QuestionSet
from eyechart.datasets.sources import Download, Hub, downloaded, find_on_hub
from eyechart.datasets.vlmevalkit_tables import with_shared_images
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.files.readers import SUFFIXES, format_of, read_rows
from eyechart.files.rows import Row
from eyechart.options import as_names, as_text, being_built

logger = getLogger(__name__)


def load_questions(benchmark: Benchmark, options: Options) -> QuestionSet:
    found = _all_questions(benchmark, options)
    asked = {id: each for id, each in found.questions.items() if benchmark.only(each)}
    lost = [each for each in found.lost if each.id not in asked and benchmark.only(each)]
    questions = with_weightings(asked, benchmark.all_figures, benchmark.cluster_by, lost)
    found = replace(found, questions=questions, short_names=benchmark.categories)
    return found.only(options.categories)


def _all_questions(benchmark: Benchmark, options: Options) -> QuestionSet:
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
        found, licence = find_on_hub(name, revision, _text(options.files))
        return _from_hub(benchmark, replace(options, revision=None), found, licence)
    path = user_path(as_text(source if dataset is None else dataset))
    files, absent = _local_files(benchmark, options, path)
    is_copy = isinstance(source, Hub) and _has_published_names(source, path)
    questions, skipped = _read(benchmark, options, files, is_copy)
    local = _without(skipped, QuestionSet(path.name, "file", str(path), questions))
    if dataset is None:
        return replace(local, name=title, origin="published")
    if benchmark.is_users_own:
        return replace(local, name=title)
    # A file that `eyechart probes` wrote.
    if all(each.details.get("source_bmk") == PROBES_SOURCE for each in questions.values()):
        return replace(local, name=PROBES_NAME, origin="probes")
    # PerceptionBench's script reads users' own files under the published name.
    if not (isinstance(source, Hub) and is_copy and (path.is_dir() or benchmark.columns)):
        return local
    local, faults = counted(local, source)
    if benchmark.rows and options.categories and len(questions) > (source.rows or 0):
        return replace(local, expected=None)  # They can name more than the benchmark.
    if absent:
        faults.insert(0, f"no {absent[0]}" + f", nor {len(absent) - 1} more" * (len(absent) > 1))
        check_departure(title, path, faults, options.allow_other_data)
    # The user chose these rows, and the title names their file, not the benchmark.
    return departed(local, faults)


def _has_published_names(source: Hub, path: Path) -> bool:
    """Anything else is a user's own data, in the benchmark's format."""
    if not path.is_dir():
        return path.name in (Path(name).name for name in source.names)
    names = {path.name.lower(), *(name.split("/")[0].lower() for name in names_in(path, 1))}
    return bool(names.intersection(source.other_names) or copies_of(path, source.names)[0])


def _from_hub(
    benchmark: Benchmark, options: Options, source: Hub, licence: str, is_pinned: bool = True
) -> QuestionSet:
    size = f" ({source.megabytes:,} MB)" if source.megabytes else ""
    notice = (
        f"Downloading {benchmark.title}{size} from the Hugging Face dataset {source.repo}.\n"
        f"Licence: {licence or 'not stated here; see the page of the dataset'}"
    )
    title, allowed = benchmark.title, options.allow_other_data
    try:
        with downloaded(source, options.revision, notice, or_latest=not is_pinned) as copy:
            questions, skipped = _read(
                benchmark, options, list(copy.names), not benchmark.is_users_own, copy
            )
    except NoRevision:  # Before anything is downloaded.
        check_departure(title, source.repo, [f"no revision {source.revision}"], allowed)
        return _from_hub(benchmark, options, source, licence, is_pinned=False)
    found = QuestionSet(title, "published", source.repo, questions, copy.revision)
    found, rows = counted(_without(skipped, found), source)
    is_chosen = _text(options.revision) not in (None, source.revision)
    faults = [*of_download(copy, is_pinned and not is_chosen), *rows]
    if not is_chosen:
        check_departure(title, source.repo, faults, allowed)
    return found if benchmark.is_users_own else departed(found, faults)


def _without(skipped: BadRows, found: QuestionSet) -> QuestionSet:
    return replace(found, skipped=len(skipped.faults), lost=skipped.questions)


def is_hub_id(name: str) -> bool:
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) or name.lower().endswith((*SUFFIXES, ".xls")):
        return False
    return not user_path(name).parent.exists()


def _local_files(
    benchmark: Benchmark, options: Options, path: Path
) -> tuple[list[Path], list[str]]:
    """The files to read, and those of the benchmark's that a copy of it lacks."""
    if benchmark.rows or not path.is_dir():
        return [path], []
    source, pattern = benchmark.source, _text(options.files)
    names, absent = copies_of(path, source.names if isinstance(source, Hub) and not pattern else [])
    if not (names := names or data_files(path, list(names_in(path)), pattern)):
        expected = source.names[0] if isinstance(source, Hub) else "a file of questions"
        raise EyechartError(f"{path}: this folder doesn't hold {expected}.")
    return [path / name for name in names], absent


def _read(
    benchmark: Benchmark,
    options: Options,
    files: Sequence[Path],
    is_published: bool,
    hub: Download | None = None,
) -> tuple[Questions, BadRows]:
    if benchmark.question is None:
        raise EyechartError(f"{benchmark.title} is generated, and reads no file.")
    skipped = BadRows()
    images = ImageRules(
        as_seen=benchmark.is_users_own,
        fetch_urls=options.fetch_urls,
        elsewhere=hub.image if hub else None,
        # Neither published data nor a run that is under way can be mended by its user.
        takes_pages=is_published or being_built().is_from_log,
    )
    index = partial(
        index_questions,
        to_question=benchmark.question,
        id_field=benchmark.id_column,
        category_field=benchmark.category_column,
        images=images,
        skipped=skipped if options.skip_bad else None,
    )
    file, *others = files
    if benchmark.cache_index and not others and format_of(file) == "json":
        questions = indexed(file, lambda rows: index(benchmark.layout.renamed(file, rows)))
    else:
        questions = index(chain.from_iterable(_rows(benchmark, options, file) for file in files))
    if not questions:
        raise EyechartError(f"{file}: the file has no questions.")
    if skipped.faults:
        logger.warning(f"Left out, as -T skip_bad asks. {listed(skipped.faults)}")
    return questions, skipped


def _rows(benchmark: Benchmark, options: Options, file: Path) -> Iterable[Row]:
    if benchmark.rows:
        return benchmark.rows(file, as_names(options.categories or []))
    layout = benchmark.layout
    rows: Iterator[Row] = read_rows(file, layout, _text(options.sheet), keep_going=True)
    if format_of(file) == "table":
        return with_shared_images(rows, layout.ours("index"), layout.ours("image"))
    return rows


def _text(value: object) -> str | None:
    return None if value is None else as_text(value)
