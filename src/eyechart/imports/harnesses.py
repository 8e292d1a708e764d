"""The saved runs in a file or a folder, and the readers of lmms-eval's and evalscope's."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eyechart.errors import EyechartError
from eyechart.files.readers import format_of, read_json_object, read_rows
from eyechart.files.rows import BadRow, Row, as_id, named_fields
from eyechart.files.text import read_text
from eyechart.imports.saved import SavedReply, SavedRun, count_of, number_of, recognise, text_of
from eyechart.imports.tables import name_its_harness, read_table, vlmevalkit_files, without_images

LMMS_EVAL = "lmms-eval"
_LMMS_FILE = re.compile(r"(?P<stamp>.*?)_?samples_(?P<task>.+)\.jsonl")
_NO_METRICS = {"doc_id", "doc", "target", "resps", "filtered_resps", "input", "arguments"}
_NO_METRICS |= {"token_counts", "input_media", "doc_hash", "prompt_hash", "target_hash"}
_MARKS = ("is_correct", "correct", "gpt_score", "score")
_READ = ("parsed_pred", "pred_parsed", "pred_answer", "pred")
_EVALSCOPE_FOLDERS = ("predictions", "reviews")
_USABLE_STATUSES = (None, "success", "fallback", "degraded")


def read_runs(
    path: Path, benchmark: str | None, columns: Mapping[str, str], sheet: str | None
) -> list[SavedRun]:
    """Of a folder's runs, only those of `benchmark`, if their names tell."""
    if not path.is_dir():
        return [_read_file(path, columns, sheet)]
    # VLMEvalKit links each file of its latest run from the folder above.
    files = {os.path.realpath(f): f for f in sorted(path.rglob("*"), key=Path.is_symlink)[::-1]}
    if not (readers := dict(_runs_among(sorted(filter(Path.is_file, files.values()))))):
        raise EyechartError(
            f"{path}: found no run of VLMEvalKit, lmms-eval or evalscope in this folder. "
            "To import a table, name its file."
        )
    names = {file: recognise(file.stem)[0] or "" for file in readers}
    wanted = [file for file, name in names.items() if name.startswith(benchmark or "")]
    unnamed = [file for file, name in names.items() if not name]
    return [readers[file]() for file in wanted or unnamed or readers]


def _runs_among(files: Sequence[Path]) -> Iterator[tuple[Path, Callable[[], SavedRun]]]:
    yield from ((own[0], partial(_read_lmms, own)) for own in _lmms_runs(files))
    yield from ((own[0], partial(_read_evalscope, own)) for own in _evalscope_runs(files))
    scripts = (f for f in files if f.name.startswith("PerceptionBench_") and f.suffix == ".jsonl")
    for file in (*vlmevalkit_files(files), *scripts):
        yield file, partial(_read_file, file, {}, None)


def _read_file(file: Path, columns: Mapping[str, str], sheet: str | None) -> SavedRun:
    if file.suffix.lower() in (".pkl", ".pickle"):
        raise EyechartError(
            f"{file}: a pickle can run code, so it is never opened. Name the .xlsx file beside it."
        )
    if file.suffix.lower() != ".gz" and format_of(file) == "json" and not columns:
        fields = next((row.fields for row in read_rows(file)), {})
        if _is_lmms_row(fields):
            return _read_lmms([file])
        if _is_evalscope_row(fields):
            return _read_evalscope([file])
    return name_its_harness(read_table(file, columns, sheet))


def _is_lmms_row(fields: Mapping[str, object]) -> bool:
    return "doc_id" in fields and not {"filtered_resps", "resps"}.isdisjoint(fields)


def _lmms_runs(files: Sequence[Path]) -> list[list[Path]]:
    """A group such as BLINK has a file for each of its tasks."""
    runs = defaultdict(list)
    for file in files:
        if named := _LMMS_FILE.fullmatch(file.name):
            task = named["task"]
            runs[file.parent, named["stamp"], recognise(task)[0] or task].append(file)
    return list(runs.values())


def _read_lmms(files: Sequence[Path]) -> SavedRun:
    named = _LMMS_FILE.fullmatch((first := files[0]).name)
    summary = first.with_name(f"{named['stamp']}_results.json" if named else "results.json")
    results = read_json_object(summary).fields if summary.is_file() else {}
    tasks = [found["task"] if (found := _LMMS_FILE.fullmatch(f.name)) else f.stem for f in files]
    replies = []
    for file, task in zip(files, tasks, strict=True):
        subset = recognise(task)[2]
        for row in read_rows(file):
            with row.naming_errors():
                replies.append(_lmms_reply(row, subset))
    limits = {
        count_of(_at(results, "configs", task, "generation_kwargs", "max_new_tokens"))
        for task in tasks
    }
    # The command's own value outranks the task's. Nothing else is taken from its settings.
    given = re.search(r"max_new_tokens\W+(\d+)", str(_at(results, "config", "gen_kwargs")))
    is_model_folder = bool(named and named["stamp"])
    return SavedRun(
        LMMS_EVAL,
        first,
        replies,
        str(_at(results, "model_name") or first.absolute().parent.name * is_model_folder) or None,
        tasks[0],
        _lmms_total(results, tasks),
        int(given[1]) if given else limits.pop() if len(limits) == 1 else None,
        is_limited=bool(number_of(_at(results, "config", "limit"))),
    )


def _lmms_total(results: Mapping[str, Any], tasks: Sequence[str]) -> float | None:
    groups = (_at(results, "group_subtasks") or {}).items()
    whole = [name for name, members in groups if set(members) == set(tasks)]
    for name in whole or (tasks if len(tasks) == 1 else ()):
        scores = {
            key.partition(",")[0]: number
            for key, value in (_at(results, "results", name) or {}).items()
            if "," in key and "stderr" not in key and (number := number_of(value)) is not None
        }
        overall = [v for key, v in scores.items() if re.search("average|overall", key)]
        if len(found := overall or list(scores.values())) == 1:
            return found[0]
    return None


def _lmms_reply(row: Row, subset: str) -> SavedReply:
    if not _is_lmms_row(row.fields):
        raise BadRow('expected one of lmms-eval\'s samples, with "doc_id" and "filtered_resps"')
    filtered = _unwrapped(row.get("filtered_resps"))
    reply = _unwrapped(row.get("resps") or filtered)
    metrics = [value for name, value in row.fields.items() if name not in _NO_METRICS]
    tokens = count_of(_at(row.fields, "token_counts", 0, "output_tokens"))
    doc = row.get("doc") if isinstance(row.get("doc"), dict) else {}
    read = (found for each in metrics for name in _READ if (found := _at(each, name)) is not None)
    return SavedReply(
        replace(row, fields=without_images(named_fields(doc.items()))),
        reply,
        _id_in(doc, *metrics),
        _position_in(row, "doc_id"),
        subset,
        # Older versions give a failed call an empty reply.
        failure="" if reply.strip() or tokens else "the harness recorded no reply",
        key=text_of(row.get("target")),
        prompt=_unwrapped(row.get("input") or _at(row.fields, "arguments", 0)),
        mark=_lmms_mark(metrics),
        read=next(map(str, read), filtered if filtered != reply else None),
        input_tokens=count_of(_at(row.fields, "token_counts", 0, "input_tokens")) or 0,
        output_tokens=tokens,
    )


def _unwrapped(value: object) -> str:
    while isinstance(value, list):
        value = value[0] if value else None
    return value if isinstance(value, str) else ""


def _lmms_mark(metrics: Sequence[object]) -> float | None:
    """Each task has its own metrics. They may repeat the mark, and some hold none."""
    for metric in metrics:
        for value in (metric, *(_at(metric, name) for name in _MARKS)):
            if (number := number_of(value)) is not None and number <= 1:
                return number
        if (read := _at(metric, "parsed_pred")) is not None and _at(metric, "answer") is not None:
            return float(read == _at(metric, "answer"))
    return None


def _is_evalscope_row(fields: Mapping[str, object]) -> bool:
    is_prediction = isinstance(fields.get("model_output", ""), dict | None) and "messages" in fields
    return is_prediction or "sample_score" in fields or _is_too_old(fields)


def _is_too_old(fields: Mapping[str, object]) -> bool:
    return "raw_input" in fields and not {"answer_id", "choices"}.isdisjoint(fields)


def _beside(file: Path, kind: str, name: str | None = None) -> Path | None:
    """The file's twin in another of the run's folders."""
    model = file.absolute().parent
    twin = model.parent.parent / kind / model.name / (name or file.name)
    return twin if model.parent.name in _EVALSCOPE_FOLDERS and twin.exists() else None


def _benchmark_of(file: Path) -> tuple[str, str]:
    """And the subset. Both names can hold underscores."""
    reports = _beside(file, "reports", ".")
    named = [each.stem for each in reports.glob("*.json")] if reports else []
    if known := [name for name in named if file.stem.startswith(f"{name}_")]:
        return (name := max(known, key=len)), file.stem.removeprefix(f"{name}_")
    ours, _, subset = recognise(file.stem)
    subset = subset if ours else file.stem.rpartition("_")[2]
    return file.stem.removesuffix(subset).rstrip("_") or file.stem, subset


def _evalscope_runs(files: Sequence[Path]) -> list[list[Path]]:
    runs: dict[tuple[Path, str], dict[Path, None]] = defaultdict(dict)
    for file in files:
        if file.suffix == ".jsonl" and file.absolute().parent.parent.name in _EVALSCOPE_FOLDERS:
            first = _beside(file, "predictions") or file.absolute()
            runs[first.parent, _benchmark_of(file)[0]][first] = None
    return list(map(list, runs.values()))


def _read_evalscope(files: Sequence[Path]) -> SavedRun:
    first, models = files[0], set[str]()
    replies = [saved for file in files for saved in _evalscope_replies(file, models)]
    benchmark = _benchmark_of(first)[0]
    in_run = first.absolute().parent.parent.name in _EVALSCOPE_FOLDERS
    model = first.absolute().parent.name if in_run else min(models, default=None)
    run = SavedRun("evalscope", first, replies, model, benchmark)
    every = (f for f in first.parent.glob("*.jsonl") if _benchmark_of(f)[0] == benchmark)
    report = _beside(first, "reports", f"{benchmark}.json")
    if report and len(files) >= len(list(every)):
        run.total = _evalscope_total(read_json_object(report).fields)
    for settings in first.absolute().parents[2].glob("configs/*.yaml") if in_run else ():
        text = read_text(settings)  # Only these two numbers are taken from its settings.
        run.is_limited |= bool(re.search(r"(?m)^limit: [\d.]+$", text))
        limit = re.search(r"(?m)^generation_config:\n(?: .*\n)*?  max_tokens: (\d+)$", text)
        run.token_limit = int(limit[1]) if limit else run.token_limit
    return run


def _evalscope_total(report: Mapping[str, object]) -> float | None:
    metrics, primary = report.get("metrics"), report.get("primary_metric_identity")
    for metric in metrics if primary and isinstance(metrics, list) else ():
        if _at(metric, "identity") == primary:
            return number_of(_at(metric, "score"))
    return number_of(report.get("score", _at(metrics, 0, "score")))


def _evalscope_replies(file: Path, models: set[str]) -> Iterator[SavedReply]:
    """The two files are joined on `index`. A row of either holds its images, so none is kept."""
    subset, found = _benchmark_of(file)[1], dict[int, SavedReply]()
    twins = [twin for kind in _EVALSCOPE_FOLDERS if (twin := _beside(file, kind))] or [file]
    for row in (row for twin in twins for row in read_rows(twin)):
        if _is_too_old(row.fields):
            raise EyechartError(
                f"{row.file}: this is from an evalscope older than 1.0, whose files can't be read. "
                "Save its ids and replies as a table with the columns `id` and `reply`."
            )
        with row.naming_errors():
            index = _position_in(row, "index")
            if "sample_score" in row.fields:
                group = count_of(_at(row.fields, "sample_score", "group_id"))
                found[index] = replace(_reviewed(row, found.get(index)), position=group)
            else:
                found[index] = _predicted(row)
                models.add(row.label("model"))
    repeats: Counter[int] = Counter()
    for index, saved in sorted(found.items()):
        repeats[position := index if saved.position is None else saved.position] += 1
        yield replace(saved, position=position, subset=subset, epoch=repeats[position])


def _predicted(row: Row) -> SavedReply:
    if "model_output" not in row.fields:
        raise BadRow('expected one of evalscope\'s rows, with "model_output" or "sample_score"')
    output = row["model_output"]
    choice = _at(output, "choices", 0)
    return SavedReply(
        replace(row, fields={}),
        _text(_at(choice, "message", "content")),
        _id_in(row.get("metadata")),
        failure="the harness recorded a failed call" * bool(not choice or _at(output, "error")),
        prompt=_prompt(row),
        stop=str(_at(choice, "stop_reason") or ""),
        input_tokens=count_of(_at(output, "usage", "input_tokens")) or 0,
        output_tokens=count_of(_at(output, "usage", "output_tokens")),
    )


def _reviewed(row: Row, saved: SavedReply | None) -> SavedReply:
    score = _at(row.fields, "sample_score", "score")
    if saved is None:
        reply = _at(score, "prediction")
        id = _id_in(_at(row.fields, "sample_score", "sample_metadata"))
        failure = "the review has no reply" * (reply is None)
        saved = SavedReply(replace(row, fields={}), _text(reply), id, failure=failure)
    values = _at(score, "value") or {}
    value = values.get(_at(score, "main_score_name"), next(iter(values.values()), None))
    statuses = (_at(score, "status"), _at(row.fields, "sample_score", "status"), row.get("status"))
    key = row.get("target")
    return replace(
        saved,
        key=text_of(key[0] if isinstance(key, list) and len(key) == 1 else key),
        prompt=saved.prompt or _prompt(row),
        mark=number_of(value) if all(status in _USABLE_STATUSES for status in statuses) else None,
        read=text_of(_at(score, "extracted_prediction")),
    )


def _prompt(row: Row) -> str:
    messages = row.get("messages") or []
    asked = (_at(each, "content") for each in messages if _at(each, "role") == "user")
    return _text(next(asked, row.get("input")))


def _text(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(str(_at(part, "text")) for part in content if _at(part, "type") == "text")
    return content if isinstance(content, str) else ""


def _position_in(row: Row, name: str) -> int:
    if not isinstance(position := row.identifier(name), int) or position < 0:
        raise BadRow(f"the {name} {position!r} is not a position, from 0")
    return position


def _at(value: object, *path: str | int) -> Any:
    """What is at `path` in nested JSON. None if it isn't there."""
    for step in path:
        value = dict(enumerate(value)) if isinstance(value, list) else value
        value = value.get(step) if isinstance(value, Mapping) else None
    return value


def _id_in(*records: object) -> int | str | None:
    """What a harness kept of the data's own id."""
    ids = (_at(each, name) for each in records for name in ("index", "idx", "id", "question_id"))
    return next((as_id(id, "id") for id in ids if isinstance(id, int | str) and id != ""), None)
