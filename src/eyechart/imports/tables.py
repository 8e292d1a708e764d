"""Any table of ids and replies. VLMEvalKit's files and some authors' results are such tables."""

import gzip
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.columns import Columns
from eyechart.files.readers import read_json_object, read_rows
from eyechart.files.rows import BadRow, Row, is_empty
from eyechart.files.workbook import SheetCell
from eyechart.imports.saved import SavedReply, SavedRun, count_of, number_of, recognise, text_of

PLAIN = "a table"
"""The harness of a file that shows no other."""
SPELLINGS = {
    "id": "index idx question_id sample_id qid task_id",
    "reply": "full_prediction response model_response model_output model_result completion "
    "prediction output",
    "verdict": "hit judge_result llm_judge_result is_correct correct score",
    "read": "extracted extracted_answer extracted_prediction parsed_pred prediction",
    "answer": "ground_truth gt_answer target label gold",
    "error": "",
    "finish_reason": "stop_reason",
    "output_tokens": "completion_tokens candidates_token_count",
    "thinking_tokens": "thoughts_token_count",
}
"""Each column that an import reads, and its other names."""
MAPPABLE = (*SPELLINGS, "question", "options", "category")
_MARKS = {"true": 1, "yes": 1, "correct": 1, "false": 0, "no": 0, "wrong": 0, "incorrect": 0}
_LONGEST_CELL = 32_767

# VLMEvalKit's words and files. Its `.pkl` files are never opened.
_GUESSED = "thus randomly generate one"
_SUFFIXES = (".xlsx", ".tsv", ".json")
_RUN_FOLDER = re.compile(r"T\d{8}(?:-\d{6}|_G\w*)")
_MARKED = re.compile(r"_(?:.+_result|result|auxmatch|score)")
_NOT_REPLIES = re.compile(r".*_(?:result|auxmatch|score|acc|rating|supp|tmp|prev|status)", re.I)
_CIRCULAR = re.compile("mmbench|ccbench|circular|mmcr", re.IGNORECASE)


def read_table(file: Path, chosen: Mapping[str, str], sheet: str | None = None) -> SavedRun:
    """`chosen` has the file's own names of columns. One that is "none" is not looked for."""
    unused = {name for name, theirs in chosen.items() if theirs.lower() == "none"}
    columns = Columns(
        ("id", "reply"),
        {name: others.split() for name, others in SPELLINGS.items() if name not in unused},
        {name: theirs for name, theirs in chosen.items() if name not in unused},
        skips_unfilled=True,
        advice="Say which is which like this: --columns id:Number,reply:Output",
        keeps_originals=True,
    )
    # All are read first, since a lacking column explains what is wrong with each row.
    rows = [replace(r, fields=without_images(r.fields)) for r in _rows(file, columns, sheet)]
    replies = []
    for row in rows:
        with row.naming_errors():
            replies.append(_saved(row))
    if not replies:
        raise EyechartError(f"{file}: it has no replies.")
    stem = file.name.removesuffix(".gz").rpartition(".")[0] or file.name
    benchmark, before, after = recognise(stem)
    names = {each.row.label("model") for each in replies if isinstance(each.row.get("model"), str)}
    if len(names := names - {""}) > 1:
        raise EyechartError(f"{file}: it has the replies of several models. Give each a file.")
    model = min(names, default=before or after or (None if benchmark else stem))
    run = SavedRun(PLAIN, file, replies, model, stem)
    if long := sum(len(each.reply) == _LONGEST_CELL for each in replies):
        run.notes.append(f"{long:,} replies fill a cell of Excel's, and have lost their ends.")
    return run


def _rows(file: Path, columns: Columns, sheet: str | None) -> Iterator[Row]:
    if file.suffix.lower() != ".gz":
        yield from read_rows(file, columns, sheet)
        return
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, file.stem)
        try:
            with gzip.open(file) as packed, plain.open("wb") as out:
                shutil.copyfileobj(packed, out)
            yield from (replace(row, file=file) for row in read_rows(plain, columns, sheet))
        except (OSError, EOFError, zlib.error) as error:
            raise EyechartError(f"{file}: can't be unpacked: {error}.") from None
        except EyechartError as error:
            raise EyechartError(error.message.replace(str(plain), str(file))) from None


def without_images(fields: Mapping[str, object]) -> dict[str, object]:
    """They are most of a file, and marking needs none."""
    return {name: v for name, v in fields.items() if "image" not in name and name != "bytes"}


def _saved(row: Row) -> SavedReply:
    given, error = row.get("reply"), row.get("error")
    if isinstance(given, list) and len(given) == 1:
        row = replace(row, fields=row.fields | {"reply": given[0]})
    reply = row.optional_text("reply")
    # pandas saves a reply that starts with "=" as a formula, whose value is empty or 0.
    if isinstance(given, SheetCell) and given in ("", "0"):
        reply = given.formula or reply
    counts = [count_of(row.get(name)) for name in ("output_tokens", "thinking_tokens")]
    tokens = sum(filter(None, counts)) if counts != [None, None] else None
    stop, failure = row.label("finish_reason"), ""
    # An error beside a reply, or beside spent tokens, is about the reply and not the call.
    if not (reply.strip() or tokens or stop) and (given is None or not is_empty(error)):
        failure = "the file has no reply" if is_empty(error) else "the file has an error for it"
    key = row.get("answer")
    return SavedReply(
        row,
        reply,
        row.identifier("id"),
        failure=failure,
        key=None if is_empty(key) else str(key),
        mark=_verdict(row),
        read=text_of(row.get("read")),
        guessed=_GUESSED in str(row.get("log")),
        stop=stop,
        output_tokens=tokens,
    )


def _verdict(row: Row) -> float | None:
    if (text := str(row.get("verdict")).strip().lower()) in ("", "nan", "none", "null"):
        return None
    if (mark := _MARKS.get(text, number_of(text))) is None or mark > 1:
        raise BadRow(
            f"the mark {text[:40]!r} is neither true nor false, nor from 0 to 1. "
            "If that column is no mark, add --columns verdict:none"
        )
    return mark


def _total_beside(run: SavedRun, name: str) -> float | None:
    """The one overall score in a file of totals, if there is such a file."""
    if not (file := run.file.with_name(name)).is_file():
        return None
    rows = [read_json_object(file)] if file.suffix == ".json" else read_rows(file)
    overall = [row["overall"] for row in rows if "overall" in row.fields]
    return number_of(overall[0]) if len(overall) == 1 else None


def name_its_harness(run: SavedRun) -> SavedRun:
    """If the table's columns are those of a harness, add what that harness says elsewhere."""
    columns = run.replies[0].row.fields.keys()
    if {"error_category", "judge_reason"} <= columns:
        run.harness, run.dataset = "PerceptionBench's script", "perceptionbench"
        run.total = _total_beside(run, f"{run.file.stem}_scores.json")
        run.replies = list(map(_perception_reply, run.replies))
    elif {"answertype", "subtype", "question", "answer"} <= columns:
        run.harness, run.dataset = "BabyVision's script", "babyvision"
        run.replies = [replace(each, row=_babyvision_row(each.row)) for each in run.replies]
    elif {"index", "question", "prediction"} <= columns:
        _add_vlmevalkit_results(run)
    return run


def _perception_reply(saved: SavedReply) -> SavedReply:
    """The script gives a failed call a 0, and says so only in the reason."""
    reason = saved.row.optional_text("judge_reason")
    if not re.match(r"(?i)\W*(missing:|[\w ]{0,20}\b(failed|error)\b)", reason) or saved.mark:
        return saved
    return saved if saved.reply.strip() else replace(saved, failure="the script's call failed")


def _babyvision_row(row: Row) -> Row:
    """The benchmark's own columns, from the prompt that was made of them."""
    asked = row.optional_text("question").rpartition("\nThink about the question")[0]
    text, _, listed = asked.partition("\nChoices:\n")
    options = re.split(r"\n?^\([A-Z]\) ", listed, flags=re.MULTILINE)[1:]
    answer = row.label("answer")
    own = {"question": text, "anstype": row.get("answertype"), "options": options}
    keys = {"blankans": row.get("answer"), "choiceans": ord(answer[:1] or "A") - ord("A")}
    return replace(row, fields=row.fields | own | keys)


def _model_of(file: Path) -> str | None:
    """Both it and the dataset's name can hold underscores, so only the folder tells them apart."""
    folder = file.absolute().parent
    name = (folder.parent if _RUN_FOLDER.fullmatch(folder.name) else folder).name
    return name if file.name.startswith(f"{name}_") else None


def vlmevalkit_files(files: Sequence[Path]) -> Iterator[Path]:
    """Each run's file of predictions, or its file of results if that is all there is."""
    own = [file for file in files if file.suffix in _SUFFIXES and _model_of(file)]
    plain = [file for file in own if not _NOT_REPLIES.fullmatch(file.stem)]
    marked = {result for file in plain for result in _results_of(file)}
    yield from plain
    yield from (file for file in own if file.stem.endswith("_result") and file not in marked)


def _results_of(file: Path) -> list[Path]:
    """Oldest first. One dataset's name can begin another's, which then has predictions too."""
    beside = [f for f in file.parent.iterdir() if f.suffix == file.suffix and f != file]
    longer = tuple(
        f"{f.stem}_"
        for f in beside
        if len(f.stem) > len(file.stem) and not _NOT_REPLIES.match(f.stem)
    )
    found = (
        each
        for each in beside
        if each.stem.startswith(file.stem)
        and _MARKED.fullmatch(each.stem.removeprefix(file.stem))
        and not each.stem.startswith(longer)
    )
    return sorted(found, key=lambda each: each.stat().st_mtime)


def _add_vlmevalkit_results(run: SavedRun) -> None:
    file, model = run.file, _model_of(run.file)
    earlier = (f for f in file.parent.iterdir() if file.stem.startswith(f"{f.stem}_"))
    stems = [each.stem for each in earlier if file in _results_of(each)]
    bare = re.sub(r"_(?:exact_matching|[^_]+)_result$|_auxmatch$", "", file.stem)
    stem = max(stems, key=len, default=bare)
    run.harness, run.model = "VLMEvalKit", model or recognise(stem)[1] or None
    run.dataset = stem.removeprefix(f"{run.model or ''}_")
    run.total = _total_beside(run, f"{stem}_acc.csv")
    if _CIRCULAR.search(run.dataset):
        run.notes.append(
            "Its marks are for all of a question's rotations at once, and are left out."
        )
        run.replies = [replace(each, mark=None) for each in run.replies]
    elif all(each.mark is None for each in run.replies) and (results := _results_of(file)):
        marked = {each.id: each for each in read_table(results[-1], {}).replies}
        if len(results) > 1:
            run.notes.append(f"Its marks are from {results[-1].name}, the newest file of results.")
        for n, saved in enumerate(run.replies):
            if own := marked.get(saved.id):
                run.replies[n] = replace(saved, mark=own.mark, read=own.read, guessed=own.guessed)
