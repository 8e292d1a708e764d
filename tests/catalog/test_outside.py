"""The authors' own questions and replies give the scores that they published.

The replies are marked by each task's scorer and metrics, with no model to call.
"""

import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

import anyio
import pytest
from inspect_ai.model import ModelName, ModelOutput
from inspect_ai.scorer import SampleScore, Target
from inspect_ai.solver import TaskState
from openpyxl import load_workbook

from eyechart.scorers.scores import headline, outcomes
from eyechart.tasks.babyvision import BABYVISION, babyvision
from eyechart.tasks.blink import blink
from eyechart.tasks.mmstar import mmstar
from tests.catalog.copies import b64, encode, photo
from tests.files import outside, write_rows
from tests.running import STUDENT

IMAGE = photo(0, size=(4, 4))


def figures(task, replies):
    async def mark():
        scores, known = [], {}
        for sample in task.dataset:
            # Most are alike, and are marked once.
            key = (sample.metadata["question"], sample.target, replies[sample.id])
            if key not in known:
                state = TaskState(ModelName(STUDENT), sample.id, 1, "", [], Target(sample.target))
                state.output = ModelOutput.from_content(STUDENT, replies[sample.id])
                state.metadata = sample.metadata
                known[key] = await task.scorer[0](state, state.target)
            score = known[key]
            scores.append(
                SampleScore(score=score, sample_id=sample.id, sample_metadata=sample.metadata)
            )
        return scores

    scores = anyio.run(mark)
    return headline()(scores) | outcomes()(scores)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_letters_that_blinks_authors_read_give_their_table():
    folder, files = outside("blink"), defaultdict(list)
    key = json.loads((folder / "val_answers.json").read_text())
    for id, answer in key.items():
        config = id.removeprefix("val_").rpartition("_")[0]
        row = {"idx": id, "sub_task": config.replace("_", " "), "image_1": IMAGE, "answer": answer}
        files[config].append(row | {"prompt": "Which?\n(A) w\n(B) x\n(C) y\n(D) z"})
    for config, rows in files.items():
        (file := Path("copy", config, "val-00000-of-00001.parquet")).parent.mkdir(parents=True)
        file.write_bytes(encode(file.name, rows))
    task, scores, by_hand = blink("copy"), {}, {}
    for file in folder.glob("*.jsonl.gz"):
        read = {row["idx"]: row["prediction"] for row in lines(gzip.decompress(file.read_bytes()))}
        model = file.name.removesuffix(".jsonl.gz")
        # Their judge sometimes gave more than a letter, which their comparison takes for none.
        letters = {id: x if re.fullmatch(r"\([A-Z]\)", x) else "(Z)" for id, x in read.items()}
        scores[model] = 100 * figures(task, letters)["score"]
        tasks = [[read[row["idx"]] == row["answer"] for row in rows] for rows in files.values()]
        by_hand[model] = 100 * sum(sum(marks) / len(marks) for marks in tasks) / 14
    assert len(scores) >= 14
    assert scores == pytest.approx(by_hand)
    assert scores["GPT4o"] == pytest.approx(60.04, abs=0.005)


def test_llava_nexts_replies_give_the_score_of_mmstars_authors_by_their_rule(warnings):
    header, *cells = load_workbook(outside("mmstar/llava_next_yi_34b_MMStar.xlsx")).active.values
    rows = [dict(zip(header, row, strict=True)) | {"image": b64(IMAGE)} for row in cells]
    replies = {row["index"]: row.pop("prediction") for row in rows}
    Path("mmstar.parquet").write_bytes(encode("mmstar.parquet", rows))
    found = figures(mmstar("mmstar.parquet"), replies)
    assert 100 * found["authors_score"] == pytest.approx(52.07, abs=0.005)
    assert found["score"] == pytest.approx(found["authors_score"], abs=0.002)
    assert warnings == []


def test_babyvision_reads_the_authors_file_and_asks_the_questions_that_have_images():
    task = babyvision(str(outside("babyvision")), judge="match", skip_bad=True)
    assert len(task.dataset) == 44


def test_all_of_babyvisions_prompts_and_answers_are_those_of_a_run_of_the_authors_code():
    rows = lines(outside("babyvision/meta_data.jsonl").read_bytes())
    task = babyvision(write_rows([row | {"image": b64(IMAGE)} for row in rows]), judge="match")
    theirs = json.loads(outside("babyvision/gemini_16k_tokens.json").read_bytes())
    ours = {
        s.id: (BABYVISION.instruction.fill(s.metadata["question"]), s.target) for s in task.dataset
    }
    assert ours == {row["Id"]: (row["Question"], row["GroundTruth"].strip()) for row in theirs}
    assert sum("options" in sample.metadata for sample in task.dataset) == 135
