"""Real saved replies."""

import gzip
import json
from pathlib import Path
from statistics import fmean

import pytest

from eyechart.imports.harnesses import read_runs
from eyechart.imports.importing import Import, ImportOptions
from tests.commands import as_json, eyechart
from tests.files import outside
from tests.imports.harnesses import imported


def test_mmstars_file_needs_no_other_input_and_shows_three_scores():
    found = imported(outside("mmstar/llava_next_yi_34b_MMStar.xlsx"))
    scores = [found["recorded_score"], found["others"][0]["recorded_score"], found["score"]]
    assert [100 * score for score in scores] == pytest.approx([52.07, 52.72, 52.07], abs=0.005)
    assert (found["model"], found["count"]) == ("imported/llava_next_yi_34b", 1500)


def test_the_token_limit_explains_the_two_runs_on_babyvision():
    flags = ("--judge", "recorded")
    low, high = (
        imported(outside(f"babyvision/gemini_{k}_tokens.json"), *flags) for k in ("4k", "16k")
    )
    assert (low["correct"], high["correct"]) == (55, 171)
    assert (low["cut_off"] > 300, 50 < high["cut_off"] < 100) == (True, True)
    top = eyechart("compare", low["log"], high["log"]).stdout.splitlines()[:6]
    assert any("is replies that hit the token limit in A" in line for line in top)
    assert len(as_json("report", "logs")["babyvision"]) == 2


@pytest.mark.parametrize(
    ("file", "percent"),
    [
        ("chartqa/vila_13b_ChartQA_TEST.xlsx", 58.56),
        ("textvqa/vila_13b_TextVQA_VAL.xlsx", 61.03),
        ("mmmu/llava1.5_13b.jsonl.gz", 100 * 329 / 900),
    ],
)
def test_real_replies_get_the_authors_score(file, percent):
    gap = marked(file).gap
    assert 100 * gap.authors_score == pytest.approx(percent, abs=0.005)
    assert gap.score == pytest.approx(gap.authors_score, abs=0.002)


def marked(file, **options):
    """Without writing a log, which takes longer."""
    [run] = read_runs(Path(outside(file)), None, {}, None)
    return Import(run, ImportOptions(**options))


def test_each_docvqa_reply_gets_the_mark_of_the_challenges_script():
    done = marked("docvqa/llama_scout.json.gz", benchmark="docvqa")
    with gzip.open(outside("docvqa/llama_scout.challenge_script_marks.json.gz")) as file:
        theirs = json.load(file)["per_question"]
    ours = {str(id): each.score.metadata["authors_score"] for (id, _), each in done.marked.items()}
    assert ours == pytest.approx(theirs)
    assert done.gap.score > 0.9  # Most of its replies are sentences.


@pytest.mark.parametrize("name", ["mathvista", "mathvision"])
def test_our_marks_of_mathematics_agree_with_the_authors(name):
    if name == "mathvista":
        done = marked("mathvista/output_bard.json.gz")
    else:
        data = {"dataset": str(outside("mathvision/keys.jsonl.gz"))}
        done = marked("mathvision/Gemini-Pro-CoT.jsonl.gz", benchmark=name, arguments=data)
        assert round(done.gap.authors_score * 3040) == 436
    assert fmean(each.mark == each.saved.mark for each in done.marked.values()) > 0.97


def test_charxivs_prompts_have_the_rule_of_each_real_row():
    done = marked("charxiv/gpt-4.1_CharXiv_reasoning_val.xlsx")
    rules = {}
    for each in done.marked.values():
        theirs = each.saved.row["question"].removeprefix(each.question.text)
        assert rules.setdefault(theirs, each.question.instruction) == each.question.instruction
        assert each.question.category != "general number" or theirs == each.question.instruction
    assert len(rules) == len(set(rules.values())) == 7
