"""A saved run in one form, and the reader of tables: VLMEvalKit's, some authors', or any other."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median_low

from eyechart.errors import EyechartError
from eyechart.files.readers import read_json_object, read_rows
from eyechart.files.rows import BadRow, Columns, Fields, Row, is_empty, loose
from eyechart.files.workbook import SheetCell
from eyechart.tasks.catalog import CATALOG

FAILED_CALL = "the harness recorded a failed call"
PLAIN = "a table"
"""The harness of a file that shows no other."""
HALLUSIONBENCH = "HallusionBench's script"
NO_TEXT = "(The file does not have the question.)"
SPELLINGS = {
    "id": "index idx question_id sample_id qid task_id pid doc_id file_name",
    "reply": "full_prediction response model_response model_output model_result completion "
    "prediction output model_prediction predicted_answer model_answer raw_response "
    "video_llm_prediction raw_output",
    "verdict": "hit judge_result llm_judge_result is_correct correct true_false score correctness "
    "rating",
    "read": "extracted extracted_answer extracted_prediction extraction parsed_pred model_answer "
    "prediction",
    "answer": "answers ground_truth gt_answer target label gold bbox",
    "error": "",
    "finish_reason": "stop_reason",
    "output_tokens": "completion_tokens candidates_token_count",
    "thinking_tokens": "thoughts_token_count",
}
"""Each column that an import reads, and its other names."""
MAPPABLE = (*SPELLINGS, "question", "options", "category")
_MARKS = {"true": 1, "yes": 1, "correct": 1, "false": 0, "no": 0, "wrong": 0, "incorrect": 0}
_MARKS["wrong_format"] = 0
_LONGEST_CELL = 32_767
# What VLMEvalKit and lmms-eval put in place of a reply.
_FAILED = re.compile(
    r"Failed to obtain answer|^ERROR: |^\s*\[\w+_(?:REQUEST_FAILED|BUDGET_EXCEEDED)"
)
# PerceptionBench's script gives a failed call a 0, and says so only in the reason.
_SCRIPT_FAILED = re.compile(r"(?i)\W*(missing:|[\w ]{0,20}\b(failed|error)\b)")
_LEAST_LIMIT = 200
# Letter case, spaces, hyphens and underscores don't count.
_OTHER_NAMES = {
    "blindtest": "vlmsareblind vlmblind",
    "hallusionbench": "hallusion_bench_image",
    "hr_bench": "hr_bench_4k",
    "infovqa": "infographicvqa infographics_vqa",
    "mathvision_mini": "mathvision_testmini mathvision_reason_testmini",
    "mmmu_pro": "mmmu_pro_10c mmmu_pro_standard",
    "mmmu_pro_vision": "mmmu_pro_v",
    "refcoco_plus": "refcocop",
    "tempcompass": "tempcompass_mcq tempcompass_multi_choice",
    "vstar_bench": "vstar",
    "zerobench_subquestions": "zerobench_sub",
}
# After a benchmark's name and its split, these words make it another set of questions.
_ANOTHER_SET = re.compile(
    r"(?i)(?:(?:dev|val|validation|test|en)[\W_]+)*"
    r"(?:v\d+|no[\W_]?mask|descriptive|pro|video|cn|ru|cc|yor?n|yes.?no|caption\w*)(?![a-z])"
)
_BENCHMARKS = {
    loose(spelling): name
    for name in CATALOG
    if name not in ("visual_qa", "acuity")
    for spelling in (name, *_OTHER_NAMES.get(name, "").split())
}

# VLMEvalKit's words and files. Its `.pkl` files are never opened.
_GUESSED = "thus randomly generate one"
_SUFFIXES = (".xlsx", ".tsv", ".json")
_RUN_FOLDER = re.compile(r"T\d{8}(?:-\d{6}|_G\w*)")
_MARKED = re.compile(r"_(?:.+_result|result|auxmatch|score)")
_NOT_REPLIES = re.compile(r".*_(?:result|auxmatch|score|acc|rating|supp|tmp|prev|status)", re.I)
_CIRCULAR = re.compile("mmbench|ccbench|circular|mmcr", re.IGNORECASE)


@dataclass
class SavedReply:
    row: Row
    """Its fields are those of the question, if the file has them."""
    reply: str
    id: int | str | None = None
    position: int | None = None
    subset: str = ""
    """What `position` counts in, if not the whole benchmark."""
    epoch: int = 1
    failure: str = ""
    """Why the call failed. Then there is no reply."""
    key: str | None = None
    prompt: str = ""
    mark: float | None = None
    read: str | None = None
    """The answer that the harness read in it."""
    guessed: bool = False
    stop: str = ""
    """Why the reply ended, in the server's word."""
    input_tokens: int = 0
    output_tokens: int | None = None

    @property
    def name(self) -> int | str:
        """What the harness calls its question."""
        if self.position is None:
            return self.id or 0
        return f"{self.position}{f' of {self.subset}' * bool(self.subset)}"


@dataclass
class SavedRun:
    harness: str
    file: Path
    replies: list[SavedReply]
    model: str | None = None
    dataset: str = ""
    """The harness's name for the benchmark."""
    total: float | None = None
    """Its score, as a fraction or in percent."""
    token_limit: int | None = None
    is_limited: bool = False
    """The harness was told to ask only some of the questions."""
    notes: list[str] = field(default_factory=list)

    def flag_failed_and_cut_off(self) -> None:
        lengths = [each.output_tokens or 0 for each in self.replies]
        longest = max(lengths)
        limit = self.token_limit or median_low(n for n in lengths if n >= 0.99 * longest)
        # Servers count a few special tokens differently.
        at_limit = [length >= limit - min(limit // 100, 16) for length in lengths]
        is_told = self.token_limit or any(each.stop for each in self.replies)
        if not is_told and limit >= _LEAST_LIMIT and sum(at_limit) >= max(3, len(lengths) / 100):
            self.token_limit = limit
            self.notes.append(
                f"Many replies end at about {limit:,} tokens, and none goes far beyond, so they "
                "are taken to have hit the token limit."
            )
        for saved, is_at_limit in zip(self.replies, at_limit, strict=True):
            if _FAILED.search(saved.reply):
                saved.reply, saved.failure = "", FAILED_CALL
            elif self.token_limit and is_at_limit:
                saved.stop = saved.stop or "length"


def recognise(name: str) -> tuple[str | None, str, str]:
    """Which of our benchmarks `name` holds, and the words before and after it."""
    words = list(re.finditer(r"[^\W_]+", name := re.sub(r"(?i)(?<=refcoco)\+", "plus", name)))
    spans = [(a.start(), b.end()) for n, a in enumerate(words) for b in words[n : n + 4]]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
        after = name[end:].strip(" _-.")
        if (ours := _BENCHMARKS.get(loose(name[start:end]))) and not _ANOTHER_SET.match(after):
            return ours, name[:start].strip(" _-."), after
    return None, "", ""


def number_of(value: object) -> float | None:
    text = str(int(value) if isinstance(value, bool) else value).strip()
    is_number = re.fullmatch(r"\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?", text)
    return float(text.replace(",", ".")) if is_number else None


def count_of(value: object) -> int | None:
    return None if (number := number_of(value)) is None else int(number)


def text_of(value: object) -> str | None:
    return None if value is None else str(value)


def without_images(fields: Fields) -> Fields:
    """They are most of a file, and marking needs none."""
    is_large = re.compile(r"^bytes$|image(?!.?(?:size|width|height))").search
    return {name: value for name, value in fields.items() if not is_large(name)}


def read_tables(file: Path, chosen: Mapping[str, str], sheet: str | None = None) -> list[SavedRun]:
    """A run for each model that it names."""
    by_model = defaultdict(list)
    for saved in _replies(file, chosen, sheet):
        by_model[
            saved.row.label("model") if isinstance(saved.row.get("model"), str) else ""
        ].append(saved)
    if unnamed := by_model.pop("", []):
        if len(by_model) > 1:
            raise unnamed[0].row.error("it names no model, and the file has several")
        by_model[min(by_model, default="")] += unnamed
    return [_run_in(file, replies, name) for name, replies in by_model.items()]


def _run_in(file: Path, replies: list[SavedReply], model: str | None) -> SavedRun:
    """If its columns are those of a harness, what that harness says elsewhere is added."""
    stem = file.name.removesuffix(".gz").rpartition(".")[0] or file.name
    benchmark, before, after = recognise(stem)
    model = model or before or after or (None if benchmark else stem)
    run, columns = SavedRun(PLAIN, file, replies, model, stem), replies[0].row.fields.keys()
    if long := sum(len(each.reply) == _LONGEST_CELL for each in replies):
        run.notes.append(f"{long:,} replies fill a cell of Excel's, and have lost their ends.")
    if {"error_category", "judge_reason"} <= columns:
        run.harness, run.dataset = "PerceptionBench's script", "perceptionbench"
        run.total = _total_in(file.with_name(f"{file.stem}_scores.json"))
        for saved in (each for each in replies if not (each.mark or each.reply.strip())):
            if _SCRIPT_FAILED.match(saved.row.optional_text("judge_reason")):
                saved.failure = "the script's call failed"
    elif {"answertype", "subtype", "question", "answer"} <= columns:
        run.harness, run.dataset = "BabyVision's script", "babyvision"
        for saved in replies:
            saved.row.fields.update(_babyvision_columns(saved.row))
    elif {"set_id", "figure_id", "question_id", "gt_answer"} <= columns:
        run.harness, run.dataset = HALLUSIONBENCH, "hallusionbench"
        run.model = before or (None if "result" in after else after)
        for saved in replies:
            _as_hallusionbench(saved)
    elif any("index2ans" in each.row.fields for each in replies) and "question_type" in columns:
        run.harness, run.dataset = "MMMU's script", "mmmu"
        for fields in (each.row.fields for each in replies):
            options = listed if isinstance(listed := fields.get("index2ans"), dict) else {}
            fields.update({"question": NO_TEXT, "options": list(options.values())} | fields)
    elif {"prompt_to_evaluate", "bbox", "img_path"} <= columns:
        run.harness, run.dataset = "ScreenSpot-Pro's script", benchmark or "screenspot_pro"
        for saved in replies:
            saved.prompt = saved.row.optional_text("prompt_to_evaluate")
            saved.row.fields.update(question=saved.prompt, instruction=saved.prompt)
    elif {"video-llm-prediction", "parent", "category"} <= columns:
        run.harness, run.dataset = "TempCompass's script", "tempcompass"
        run.model = re.sub(r"[\W_]*multi.choice", "", run.model or "") or None
        for fields in (each.row.fields for each in replies):
            fields.update(video_id=fields["parent"], dim=fields["category"])
    elif {"pid", "query", "answer_type"} <= columns:
        run.harness, run.dataset = "MathVista's script", "mathvista"
    elif {"index", "question", "prediction"} <= columns:
        _add_vlmevalkit_results(run)
    return run


def _replies(file: Path, chosen: Mapping[str, str], sheet: str | None = None) -> list[SavedReply]:
    """`chosen` has the file's own names of columns. One that is "none" is not looked for."""
    unused = {name for name, theirs in chosen.items() if theirs.lower() == "none"}
    lacks_ids = _lacks_ids(file, chosen)
    columns = Columns(
        ("reply",) if lacks_ids else ("id", "reply"),
        {name: others.split() for name, others in SPELLINGS.items() if name not in unused},
        {name: theirs for name, theirs in chosen.items() if name not in unused},
        skips_unfilled=not lacks_ids,
        advice="Say which is which like this: --columns id:Number,reply:Output",
        keeps_originals=True,
    )
    # All are read first, since a lacking column explains what is wrong with each row.
    read = read_rows(file, columns, sheet)
    rows = [replace(row, fields=without_images(row.fields)) for row in read]
    if not rows:
        raise EyechartError(f"{file}: it has no replies.")
    replies = []
    for number, row in enumerate(rows):
        with row.naming_errors():
            replies.append(_reply_in(row, None if "id" in columns.required else number))
    return replies


def _lacks_ids(file: Path, chosen: Mapping[str, str]) -> bool:
    """The scripts of pointing benchmarks keep each reply's question and target, but no id."""
    if chosen or ".json" not in file.suffixes:
        return False
    names = set(map(loose, next((row.fields for row in read_rows(file)), {})))
    has_id = names & {loose(name) for name in f"id {SPELLINGS['id']}".split()}
    return not has_id and bool(names & {"question", "prompttoevaluate"})


def _reply_in(row: Row, position: int | None) -> SavedReply:
    given, error, key = row.get("reply"), row.get("error"), row.get("answer")
    if isinstance(given, list) and len(given) == 1:
        row.fields["reply"] = given[0]
    reply = row.optional_text("reply")
    # pandas saves a reply that starts with "=" as a formula, whose value is empty or 0.
    if isinstance(given, SheetCell) and given in ("", "0"):
        reply = given.formula or reply
    id = row.identifier("id") if position is None else None
    saved = SavedReply(row, reply, id, position, stop=row.label("finish_reason"))
    saved.prompt = "" if position is None else row.optional_text("question")
    saved.key, saved.read = None if is_empty(key) else str(key), text_of(row.get("read"))
    saved.guessed = _GUESSED in str(row.get("log"))
    counts = [count_of(row.get(name)) for name in ("output_tokens", "thinking_tokens")]
    saved.output_tokens = tokens = sum(filter(None, counts)) if counts != [None, None] else None
    # An error beside a reply, or beside spent tokens, is about the reply and not the call.
    if not (reply.strip() or tokens or saved.stop) and (given is None or not is_empty(error)):
        saved.failure = f"the file has {'no reply' if is_empty(error) else 'an error for it'}"
    if (verdict := str(row.get("verdict")).strip().lower()) not in ("", "nan", "none", "null"):
        saved.mark = _MARKS.get(verdict, number_of(verdict))
        if saved.mark is None or saved.mark > 1:
            raise BadRow(
                f"the mark {verdict[:40]!r} is neither true nor false, nor from 0 to 1. "
                "If that column is no mark, add --columns verdict:none"
            )
    return saved


def _total_in(file: Path) -> float | None:
    """The one overall score in a file of totals, if there is such a file."""
    if not file.is_file():
        return None
    totals = []
    with suppress(EyechartError):  # It has no such column.
        is_json = file.suffix == ".json"
        rows = [read_json_object(file)] if is_json else read_rows(file, Columns(["overall"]))
        totals = [row for row in rows if "overall" in row.fields]
    # MMMU's has a row for its dev split too.
    overall = [row["overall"] for row in totals if row.get("split") != "dev" or not totals[1:]]
    return number_of(overall[0]) if len(overall) == 1 else None


def _babyvision_columns(row: Row) -> Fields:
    """The benchmark's own, from the prompt that was made of them."""
    asked = row.optional_text("question").rpartition("\nThink about the question")[0]
    text, _, listed = asked.partition("\nChoices:\n")
    options = re.split(r"\n?^\([A-Z]\) ", listed, flags=re.MULTILINE)[1:]
    keys = {"blankans": row["answer"], "choiceans": ord(row.label("answer")[:1] or "A") - ord("A")}
    return {"question": text, "anstype": row.get("answertype"), "options": options} | keys


def _as_hallusionbench(saved: SavedReply) -> None:
    """Its `question_id` counts within a figure, and its script has codes for the three answers."""
    to_question = CATALOG["hallusionbench"].benchmark.question
    with saved.row.naming_errors():
        assert to_question is not None
        question = to_question(replace(saved.row, fields=saved.row.fields | {"image": ""}))
    saved.id, saved.key = question.id, question.answer
    codes = {"0": "No", "1": "Yes", "2": "I can't tell."}
    saved.reply = codes.get(saved.reply.strip(), saved.reply)


def _model_of(file: Path) -> str | None:
    """Both it and the dataset's name can hold underscores, so only the folder tells them apart."""
    folder = file.absolute().parent
    name = (folder.parent if _RUN_FOLDER.fullmatch(folder.name) else folder).name
    return name if file.name.startswith(f"{name}_") else None


def vlmevalkit_files(files: Sequence[Path]) -> list[Path]:
    """Each run's file of predictions, or its file of results if that is all there is."""
    own = [file for file in files if file.suffix in _SUFFIXES and _model_of(file)]
    plain = [file for file in own if not _NOT_REPLIES.fullmatch(file.stem)]
    marked = {result for file in plain for result in _results_of(file)}
    return plain + [file for file in own if file.stem.endswith("_result") and file not in marked]


def _results_of(file: Path) -> list[Path]:
    """Oldest first. One dataset's name can begin another's, which then has predictions too."""
    beside = [f for f in file.parent.iterdir() if f.suffix == file.suffix]
    endings = {f: f.stem.removeprefix(file.stem) for f in beside if f.stem.startswith(file.stem)}
    longer = tuple(f"{e}_" for f, e in endings.items() if e and not _NOT_REPLIES.match(f.stem))
    found = (f for f, e in endings.items() if _MARKED.fullmatch(e) and not e.startswith(longer))
    return sorted(found, key=lambda each: each.stat().st_mtime)


def _add_vlmevalkit_results(run: SavedRun) -> None:
    file, model = run.file, _model_of(run.file)
    earlier = (f for f in file.parent.iterdir() if file.stem.startswith(f"{f.stem}_"))
    stems = [each.stem for each in earlier if file in _results_of(each)]
    bare = re.sub(r"_(?:exact_matching|[^_]+)_result$|_auxmatch$", "", file.stem)
    stem = max(stems, key=len, default=bare)
    run.harness, run.model = "VLMEvalKit", model or recognise(stem)[1] or None
    run.dataset = stem.removeprefix(f"{run.model or ''}_")
    run.total = _total_in(file.with_name(f"{stem}_acc.csv"))
    if _CIRCULAR.search(run.dataset):
        note = "Its marks are for all of a question's rotations at once, and are left out."
        run.notes.append(note)
        run.replies = [replace(each, mark=None) for each in run.replies]
    elif all(each.mark is None for each in run.replies) and (results := _results_of(file)):
        marked = {each.id: each for each in _replies(results[-1], {})}
        if len(results) > 1:
            run.notes.append(f"Its marks are from {results[-1].name}, the newest file of results.")
        for saved in run.replies:
            if own := marked.get(saved.id):
                saved.mark, saved.read, saved.guessed = own.mark, own.read, own.guessed
