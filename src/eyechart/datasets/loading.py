"""A benchmark's questions, from its source or a user's copy, each checked before any call."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from fnmatch import fnmatch
from functools import partial
from itertools import chain
from pathlib import Path

import click

from eyechart.datasets.archives import Archives, local_members
from eyechart.datasets.benchmark import Benchmark, TaskOptions
from eyechart.datasets.data_files import copies_of, data_files, file_rows, names_in
from eyechart.datasets.hub import Download, Hub, file_sha256, find_on_hub, is_commit
from eyechart.datasets.pictures import Pictures, are_optional, pictures_in
from eyechart.datasets.questions import PROBES_NAME, PROBES_SOURCE, Question, QuestionSet
from eyechart.datasets.sources import ImageRules
from eyechart.datasets.targets import with_targets
from eyechart.errors import EyechartError, logger
from eyechart.files.cache import Cached
from eyechart.files.readers import SUFFIXES, JsonLine, format_of, json_rows
from eyechart.files.rows import BadRow, MissingColumns, Row, as_list
from eyechart.files.text import user_path
from eyechart.inspect_internals import samples_needed
from eyechart.options import as_names, as_text, being_built
from eyechart.rules.boxes import POINTING

SMALLEST_CACHED = 50_000_000
_MOST_ALIKE = 20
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
        declared = find_on_hub(name, as_text(options.revision or "main"), options.files)
        found = _from_hub(benchmark, replace(options, revision=None), *declared)
    else:
        path = user_path(as_text(source if dataset is None else dataset))
        found = _from_disk(benchmark, options, path)
    return benchmark.asked_of(benchmark.finish(found)).only(options.categories)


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
    refuse = partial(_refuse_other_data, benchmark, options, source.repo)
    copy = Download(source, options.revision, lambda: refuse(f"no revision {source.revision}"))
    faults, is_chosen = [], as_text(options.revision or source.revision) != source.revision
    # The first files stand for the rest only where a commit vouches for those.
    is_fixed = source.rows and is_commit(source.revision) and not is_chosen
    is_all_asked = benchmark.counts_rows_alone and not (options.categories or options.skip_bad)
    limit = (being_built().limit or samples_needed()) if is_fixed and is_all_asked else None
    found = _read(benchmark, options, copy, not benchmark.is_users_own, limit)
    copy.note_finished()
    is_part = len(copy.paths) < len(copy.names) or found.whole_size
    found = replace(found, whole_size=source.rows if is_part else None)
    # Without the hub, the cache may answer for a pinned commit with the one that stood in for it.
    may_differ = is_chosen or copy.is_stand_in or is_commit(source.revision)
    if may_differ and copy.revision != source.revision:
        faults.append(f"revision {copy.revision[:12]}, not {source.revision[:12]}")
    file, *others = copy.paths
    if source.sha256 and not others and (actual := file_sha256(file)) != source.sha256:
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
        names = names or data_files(path, names_in(path), options.files)
        if not (files := [path / name for name in names]):
            expected = source.names[0] if source else "a file of questions"
            raise EyechartError(f"{path}: this folder doesn't hold {expected}.")
    is_copy = bool(source and _has_published_names(source, path))
    found = _read(benchmark, options, files, is_copy, near=path)
    found = replace(found, name=path.name, location=str(path))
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
        return any(fnmatch(path.name, Path(name).name) for name in source.names)
    names = {path.name.lower(), *(name.split("/")[0].lower() for name in names_in(path, 1))}
    return bool(names.intersection(source.other_names) or copies_of(path, source.names)[0])


def _compared(
    benchmark: Benchmark, options: TaskOptions, found: QuestionSet, faults: list[str], stops: bool
) -> QuestionSet:
    """With how it differs from the published data: by `faults`, and by its number of rows."""
    rows = benchmark.source.rows if isinstance(benchmark.source, Hub) else None
    if rows not in (None, count := found.whole_size or len(found.questions) + found.skipped):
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
    data: Download | Sequence[Path],
    is_published: bool,
    limit: int | None = None,
    near: Path = Path(),
) -> QuestionSet:
    """No file is begun once `limit` rows have been read. `near` is where a local copy is."""
    files, from_hub = (data.files(), data.image) if isinstance(data, Download) else (data, None)
    # Other harnesses send a published animation as it is.
    keeps_whole = is_published or being_built().keeps_whole
    hub = benchmark.source if isinstance(benchmark.source, Hub) else Hub("", [])
    local = partial(local_members, near, hub.names)
    archives = Archives(data.archives if isinstance(data, Download) else local)
    rules = ImageRules(benchmark.is_users_own, options.fetch_urls, from_hub, keeps_whole)
    rules = replace(rules, archives=archives if hub.archives else None, sampling=options.sampling)
    index = partial(_index, benchmark=benchmark, rules=rules, skip_bad=options.skip_bad)
    file, layout = next(files := iter(files)), benchmark.layout
    is_alone = len(data.names if isinstance(data, Download) else data) == 1

    def rows() -> Iterator[Row]:
        count, categories = 0, as_names(options.categories or [])
        for each in chain([file], files):
            own = benchmark.rows and benchmark.rows(each, categories)
            found = file_rows(each, layout, options.sheet) if own is None else own
            for row in chain.from_iterable(map(benchmark.split_row, found)):
                if count == limit and hub.has_image_files:
                    return
                count += 1
                yield row
            if limit and count >= limit:
                return

    if benchmark.cache_index and not benchmark.rows and is_alone and format_of(file) == "json":
        found = _cached_index(file, lambda rows: index(layout.renamed(file, rows)))
    else:
        found = index(rows())
    if not found.questions:
        raise EyechartError(f"{file}: the file has no questions.")
    is_part = hub.has_image_files and len(found.questions) == limit != hub.rows
    return replace(found, whole_size=hub.rows if is_part else None)


def _index(
    rows: Iterable[Row], benchmark: Benchmark, rules: ImageRules, skip_bad: bool
) -> QuestionSet:
    """Every row as a question, in a set with no name. Bad rows stop the run before any call."""
    if not (to_question := benchmark.question):
        raise EyechartError(f"{benchmark.title} is generated, and reads no file.")
    questions, lost, spellings = {}, [], dict[str, str]()
    good: dict[int | str, Row] = {}
    bad: list[Row] = []
    try:
        for row in (replace(row, number=number) for number, row in enumerate(rows)):
            try:
                question = _checked(row, to_question, rules, benchmark.marking.open_rule)
                if first := good.get(id := question.id):
                    name = "index" if str(row.get("index")) == str(id) else "the id"
                    where = f"{first.file}, " * (first.file != row.file) + first.place
                    raise BadRow(f"{name} {id} is already used on {where}")
            except BadRow as cause:
                bad.append(Row(row.file, row.place, {}, dict, fault=str(cause)))
                with suppress(Exception):  # It shows which group is no longer whole, if it can.
                    lost += [replace(to_question(row), images=())] if skip_bad else []
                continue
            names = [spellings.setdefault(name.casefold(), name) for name in question.categories]
            category, *others = names or ["uncategorised"]
            questions[id] = replace(question, category=category, categories=tuple(others))
            good[id] = replace(row, fields=dict.fromkeys(row.fields))
    except EyechartError as fatal:
        if not bad or isinstance(fatal, MissingColumns):
            raise
        raise EyechartError(f"{_listed(bad)}\nThe reading stopped here:\n  {fatal}") from None
    # A benchmark's file may do without categories, but not by accident.
    column = benchmark.layout.ours("category")
    lacking = [row for row in good.values() if column not in row.fields]
    if 0 < len(lacking) < len(good) and not benchmark.is_users_own:
        fault = f'the field "{column}" is missing'
        raise EyechartError(_listed([*bad, replace(lacking[0], fault=fault)]))
    if bad and not (skip_bad and questions):
        advice = "\nTo ask the other questions without them, add -T skip_bad=true."
        raise EyechartError(_listed(bad) + advice * (len(bad) > 1 and bool(questions)))
    if bad:
        logger.warning(f"Left out, as -T skip_bad asks. {_listed(bad)}")
    return QuestionSet("", "file", "", questions, skipped=len(bad), lost=lost)


def _listed(bad: Sequence[Row]) -> str:
    """A line for each row. Very many rows with one cause share a line."""
    alike = defaultdict(list)
    for row in bad:
        alike[row.file, row.fault].append(row.place)
    lines = [f"{len(bad):,} rows can't be used:"] if len(bad) > 1 else []
    for row in bad:
        if len(places := alike[row.file, row.fault]) <= _MOST_ALIKE:
            lines.append(f"{row.file}, {row.place}: {row.fault}")
        elif row.place == places[0]:
            more = f"{', '.join(places[:_MOST_ALIKE])} and {len(places) - _MOST_ALIKE:,} more"
            lines.append(f"{row.file}, {more}: {row.fault}")
    return "\n  ".join(lines)


def _checked(
    row: Row, to_question: Callable[[Row], Question], rules: ImageRules, open_rule: str
) -> Question:
    """The row's question, with its images left on disk."""
    if row.fault:
        raise BadRow(row.fault)
    try:
        given = to_question(row)
    except (BadRow, EyechartError):
        raise
    except Exception as error:  # The benchmark's own code, on a row that it didn't expect.
        raise BadRow(f"{type(error).__name__}: {error}") from None
    question = replace(given, rule=given.rule or open_rule * (not given.choices)).checked()
    rules = replace(rules, has_target=True) if question.rule in POINTING else rules
    pictures = pictures_in(row, given.images, lambda again: to_question(again).images, rules)
    question = replace(question, pictures=pictures) if given.lacks_images else question
    return with_targets(question, rules.normalises) if rules.has_target else question


def _cached_index(file: Path, index: Callable[[Iterable[Row]], QuestionSet]) -> QuestionSet:
    """`index` of a JSON file's rows. A large file's are kept, with their images' hashes."""
    cached, kept = Cached.of(file, SMALLEST_CACHED), []

    def noted(row: Row) -> Row:
        # An image in another file could change without this one.
        is_inline = all(str(image).startswith("data:") for image in as_list(row.get("image")))
        if is_inline and isinstance(row.reread, JsonLine):
            kept.append((astuple(row.reread)[1:], row.fields | {"image": None}))
        return row

    def restored(hashes: list[str], line: list[int], fields: dict[str, object]) -> Row:
        fields["image"] = Pictures(tuple(hashes), list) if hashes else []
        return Row(file, f"line {line[0]}", fields, JsonLine(file, *line))

    if cached and (entries := cached.read()):
        return index(restored(*entry) for entry in entries)
    found = index(map(noted, json_rows(file)))
    # Optional images are not examined, so their identities may not be those of a run.
    is_plain = not any(each.pictures.has_series for each in found.questions.values())
    is_whole = len(kept) == len(found.questions) and not (found.skipped or are_optional.get())
    if cached and is_plain and is_whole:
        pairs = zip(found.questions.values(), kept, strict=True)
        cached.write([(question.pictures.identities, *row) for question, row in pairs])
    return found
