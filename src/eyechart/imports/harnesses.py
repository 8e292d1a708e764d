"""The saved runs in a file or a folder, and the readers of lmms-eval's and evalscope's."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from eyechart.errors import EyechartError
from eyechart.files.readers import format_of, read_json_object, read_rows
from eyechart.files.rows import BadRow, Fields, Row, as_id, named_fields
from eyechart.files.text import read_text
from eyechart.imports import saved
from eyechart.imports.saved import SavedReply, SavedRun, count_of, number_of, recognise, text_of

LMMS_EVAL = "lmms-eval"
_LMMS_FILE = re.compile(r"(?P<stamp>.*?)_?samples_(?P<task>.+)\.jsonl")
_NO_METRICS = {"doc_id", "doc", "target", "resps", "filtered_resps", "input", "arguments"}
_NO_METRICS |= {"token_counts", "input_media", "doc_hash", "prompt_hash", "target_hash"}
_IDS = ("index", "idx", "id", "question_id", "questionId", "pid")
_MARKS = ("is_correct", "correct", "gpt_score", "score")
_READ = ("parsed_pred", "pred_parsed", "pred_answer", "pred")
_EVALSCOPE_FOLDERS = ("predictions", "reviews")
_USABLE_STATUSES = (None, "success", "fallback", "degraded")


def read_runs(
    path: Path, benchmark: str | None, columns: Mapping[str, str], sheet: str | None
) -> list[SavedRun]:
    """Of a folder's runs, only those of `benchmark`, if their names tell."""
    if path.is_dir():
        return _read_folder(path, benchmark)
    if path.suffix.lower() in (".pkl", ".pickle"):
        raise EyechartError(
            f"{path}: a pickle can run code, so it is never opened. Name the .xlsx file beside it."
        )
    if format_of(path) == "json" and not columns:
        fields = next((row.fields for row in read_rows(path)), {})
        has_output = isinstance(fields.get("model_output", ""), dict | None)
        if _is_lmms_row(fields):
            return [_read_lmms([path])]
        if (has_output and "messages" in fields) or "sample_score" in fields or _is_too_old(fields):
            return [_read_evalscope([path])]
    return saved.read_tables(path, columns, sheet)


def _read_folder(folder: Path, benchmark: str | None) -> list[SavedRun]:
    # VLMEvalKit links each file of its latest run from the folder above.
    real = {os.path.realpath(f): f for f in sorted(folder.rglob("*"), key=Path.is_symlink)[::-1]}
    files = sorted(filter(Path.is_file, real.values()))
    # A run may have a file for each part, as BLINK's has for each of its tasks.
    lmms, evalscope, tables = defaultdict(list), defaultdict(list), saved.vlmevalkit_files(files)
    for file in files:
        if named := _LMMS_FILE.fullmatch(file.name):
            task = named["task"]
            lmms[file.parent, named["stamp"], recognise(task)[0] or task].append(file)
        elif file.suffix == ".jsonl" and _twins(file)[:1] == [first := file.absolute()]:
            evalscope[first.parent, _benchmark_of(file)[0]].append(first)
        elif file.suffix == ".jsonl" and file.name.startswith("PerceptionBench_"):
            tables.append(file)
    readers = {own[0]: partial(_read_lmms, own) for own in lmms.values()}
    readers |= {own[0]: partial(_read_evalscope, own) for own in evalscope.values()}
    readers |= {file: partial(lambda own: saved.read_tables(own, {})[0], file) for file in tables}
    if not readers:
        raise EyechartError(
            f"{folder}: found no run of VLMEvalKit, lmms-eval or evalscope in this folder. "
            "To import a table, name its file."
        )
    names = {file: recognise(file.stem)[0] or "" for file in readers}
    wanted = [file for file, name in names.items() if name.startswith(benchmark or "")]
    unnamed = [file for file, name in names.items() if not name]
    return [readers[file]() for file in wanted or unnamed or readers]


def _is_lmms_row(fields: Fields) -> bool:
    return "doc_id" in fields and not {"filtered_resps", "resps"}.isdisjoint(fields)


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
    is_model_folder = bool(named and named["stamp"])
    model = str(_at(results, "model_name") or first.absolute().parent.name * is_model_folder)
    run = SavedRun(LMMS_EVAL, first, replies, model or None, tasks[0], _lmms_total(results, tasks))
    settings = (_at(results, "configs", task, "generation_kwargs") for task in tasks)
    limits = {count_of(_at(each, "max_new_tokens")) for each in settings}
    # The command's own value outranks the task's. Nothing else is taken from its settings.
    given = re.search(r"max_new_tokens\W+(\d+)", str(_at(results, "config", "gen_kwargs")))
    run.token_limit = int(given[1]) if given else limits.pop() if len(limits) == 1 else None
    run.is_limited = bool(number_of(_at(results, "config", "limit")))
    return run


def _lmms_total(results: Fields, tasks: Sequence[str]) -> float | None:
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
        replace(row, fields=saved.without_images(named_fields(doc.items()))),
        reply,
        _id_in(doc, *metrics),
        _position_in(row, "doc_id"),
        subset,
        # Older versions give a failed call an empty reply.
        failure="" if reply.strip() or tokens else "the harness recorded no reply",
        # A task whose data has no column "answer" records that word.
        key=None if row.get("target") == "answer" else text_of(row.get("target")),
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
        read, key = _at(metric, "parsed_pred"), _at(metric, "answer")
        if read is not None and key is not None and _at(metric, "question_type") != "open":
            return float(read in (key, [key]))
    return None


def _is_too_old(fields: Fields) -> bool:
    return "raw_input" in fields and not {"answer_id", "choices"}.isdisjoint(fields)


def _beside(file: Path, kind: str, name: str | None = None) -> Path | None:
    """The file's twin in another of the run's folders."""
    model = file.absolute().parent
    twin = model.parent.parent / kind / model.name / (name or file.name)
    return twin if model.parent.name in _EVALSCOPE_FOLDERS and twin.exists() else None


def _twins(file: Path) -> list[Path]:
    """Its predictions and its reviews, if it is in a run's folder."""
    return [twin for kind in _EVALSCOPE_FOLDERS if (twin := _beside(file, kind))]


def _benchmark_of(file: Path) -> tuple[str, str]:
    """And the subset. Both names can hold underscores."""
    reports = _beside(file, "reports", ".")
    named = [each.stem for each in reports.glob("*.json")] if reports else []
    if known := [name for name in named if file.stem.startswith(f"{name}_")]:
        name = max(known, key=len)
        is_another = recognise(name)[0] and not recognise(file.stem)[0]  # As MMBench in Chinese is.
        return (file.stem, "") if is_another else (name, file.stem.removeprefix(f"{name}_"))
    ours, _, subset = recognise(file.stem)
    subset = subset if ours else file.stem.rpartition("_")[2]
    return file.stem.removesuffix(subset).rstrip("_") or file.stem, subset


def _read_evalscope(files: Sequence[Path]) -> SavedRun:
    first, replies = files[0], [each for file in files for each in _evalscope_replies(file)]
    folder, benchmark = first.absolute().parent, _benchmark_of(first)[0]
    if not _twins(first):
        models = (each.row["model"] for each in replies if each.row.fields)
        return SavedRun("evalscope", first, replies, min(models, default=None), benchmark)
    run = SavedRun("evalscope", first, replies, folder.name, benchmark)
    every = [file for file in folder.glob("*.jsonl") if _benchmark_of(file)[0] == benchmark]
    if len(files) >= len(every) and (file := _beside(first, "reports", f"{benchmark}.json")):
        report = read_json_object(file)
        metrics, primary = report.get("metrics"), report.get("primary_metric_identity")
        listed = metrics if primary and isinstance(metrics, list) else ()
        scores = (_at(metric, "score") for metric in listed if _at(metric, "identity") == primary)
        run.total = number_of(next(scores, report.get("score", _at(metrics, 0, "score"))))
    for settings in folder.parents[1].glob("configs/*.yaml"):
        text = read_text(settings)  # Only these two numbers are taken from its settings.
        run.is_limited |= bool(re.search(r"(?m)^limit: [\d.]+$", text))
        limit = re.search(r"(?m)^generation_config:\n(?: .*\n)*?  max_tokens: (\d+)$", text)
        run.token_limit = int(limit[1]) if limit else run.token_limit
    return run


def _evalscope_replies(file: Path) -> Iterator[SavedReply]:
    """The two files are joined on `index`. A row of either holds its images, so none is kept."""
    subset, found = _benchmark_of(file)[1], dict[int, SavedReply]()
    for row in (row for twin in _twins(file) or [file] for row in read_rows(twin)):
        if _is_too_old(row.fields):
            raise EyechartError(
                f"{row.file}: this is from an evalscope older than 1.0, whose files can't be read. "
                "Save its ids and replies as a table with the columns `id` and `reply`."
            )
        with row.naming_errors():
            index = _position_in(row, "index")
            is_review = "sample_score" in row.fields
            found[index] = _reviewed(row, found.get(index)) if is_review else _predicted(row)
    repeats: Counter[int] = Counter()
    for index, reply in sorted(found.items()):
        repeats[position := index if reply.position is None else reply.position] += 1
        yield replace(reply, position=position, subset=subset, epoch=repeats[position])


def _predicted(row: Row) -> SavedReply:
    if "model_output" not in row.fields:
        raise BadRow('expected one of evalscope\'s rows, with "model_output" or "sample_score"')
    output = row["model_output"]
    choice = _at(output, "choices", 0)
    return SavedReply(
        replace(row, fields={"model": row.label("model")}),
        _text(_at(choice, "message", "content")),
        _id_in(row.get("metadata")),
        failure=saved.FAILED_CALL * bool(not choice or _at(output, "error")),
        prompt=_prompt(row),
        stop=str(_at(choice, "stop_reason") or ""),
        input_tokens=count_of(_at(output, "usage", "input_tokens")) or 0,
        output_tokens=count_of(_at(output, "usage", "output_tokens")),
    )


def _reviewed(row: Row, reply: SavedReply | None) -> SavedReply:
    review, key = row["sample_score"], row.get("target")
    score = _at(review, "score")
    if reply is None:
        text, id = _at(score, "prediction"), _id_in(_at(review, "sample_metadata"))
        failure = "the review has no reply" * (text is None)
        reply = SavedReply(replace(row, fields={}), _text(text), id, failure=failure)
    values = _at(score, "value") or {}
    value = values.get(_at(score, "main_score_name"), next(iter(values.values()), None))
    is_usable = all(_at(each, "status") in _USABLE_STATUSES for each in (score, review, row.fields))
    reply.position, reply.prompt = count_of(_at(review, "group_id")), reply.prompt or _prompt(row)
    reply.key = text_of(key[0] if isinstance(key, list) and len(key) == 1 else key)
    reply.mark = number_of(value) if is_usable else None
    reply.read = text_of(_at(score, "extracted_prediction"))
    return reply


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
    ids = (_at(each, name) for each in records for name in _IDS)
    return next((as_id(id, "id") for id in ids if isinstance(id, int | str) and id != ""), None)
