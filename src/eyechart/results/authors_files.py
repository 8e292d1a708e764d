"""The two result files of PerceptionBench's own script."""

import json
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from inspect_ai.log import EvalLog, read_eval_log_samples

from eyechart.calls.replies import reply_text
from eyechart.errors import EyechartError
from eyechart.files.text import write_lines
from eyechart.redaction import without_keys
from eyechart.store.outcomes import Outcome, metrics_of, outcome_of, score_of

_NOT_IN_FILE_NAMES = r'[/\\\x00-\x1f:*?"<>|]' if os.name == "nt" else r"[/\\\x00-\x1f]"


def prepare_folder(folder: Path) -> None:
    """Find out before the run, not after it, that results can't be written."""
    try:
        folder.mkdir(exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise EyechartError(f"{folder}: can't write results here: {error.strerror}.") from None


def write_results(log: EvalLog, folder: Path, model: str) -> list[Path]:
    """A row for every question, in the dataset's order, and the scores."""
    rows = {}
    results: dict[str, list[int]] = defaultdict(list)
    for sample in read_eval_log_samples(log.location, all_samples_required=False):
        score = score_of(log, sample)
        outcome, notes = outcome_of(score), getattr(score, "metadata", None) or {}
        reason = notes.get("judge_reason", getattr(score, "explanation", ""))
        results[sample.metadata["category"]].append(int(outcome is Outcome.CORRECT))
        rows[sample.id] = {
            "index": sample.id,
            "error_category": sample.metadata["category"],
            "source_bmk": sample.metadata["source_bmk"],
            "prediction": reply_text(sample.output),
            "judge_result": int(outcome is Outcome.CORRECT),
            "judge_reason": without_keys(f"Missing: {notes.get('cause')}")
            if outcome is Outcome.MISSING
            else reason,
        }
    metrics = metrics_of(log)
    scores: dict[str, object] = {
        "overall": metrics["accuracy"],
        "per_category": {category: fmean(values) for category, values in results.items()},
    }
    if missing := int(metrics[Outcome.MISSING]):
        scores["incomplete"] = f"{missing} missing; run `eyechart perceptionbench` again"
    stem = f"PerceptionBench_{re.sub(_NOT_IN_FILE_NAMES, '_', model)}"
    lines = (json.dumps(rows[id], ensure_ascii=False) for id in log.eval.dataset.sample_ids or [])
    return [
        write_lines(folder / f"{stem}.jsonl", lines),
        write_lines(folder / f"{stem}_scores.json", [json.dumps(scores, indent=2)]),
    ]
