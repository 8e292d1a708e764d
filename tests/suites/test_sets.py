"""A suite of sets: its scorecard in the terminal, in LaTeX and on the site."""

import re

import pytest

from eyechart.results.suite_file import SuiteFile
from tests.catalog.test_benchmarks import SETS
from tests.commands import as_json, eyechart, refused
from tests.running import is_judge
from tests.suites.lab import checkpoint, flat, run, step_of, write_suite
from tests.suites.test_scorecard import compiled

DOCUMENTS = ["chartqa", "charxiv", "docvqa", "infovqa", "ocrbench", "textvqa"]


def entries(*benchmarks):
    write_suite([1], benchmarks)
    return {entry.name: entry for entry in SuiteFile.read("suite.yaml").suite.benchmarks}


def test_a_set_stands_for_its_benchmarks():
    assert list(entries("documents")) == DOCUMENTS
    reasoning = "ai2d mathvision mathvista mmbench mmmu mmmu_pro zerobench"
    assert list(entries({"set": "reasoning"})) == reasoning.split()
    assert {"perceptionbench", "vstar_bench", "mmvp"} < entries("perception").keys()
    assert len(entries("perception", "reasoning", "documents")) == 25


def test_a_sets_options_go_to_each_member_that_has_no_entry_of_its_own():
    found = entries({"task": "docvqa", "limit": 9}, {"task": "documents", "limit": 5})
    assert {name: each.limit for name, each in found.items()} == dict.fromkeys(DOCUMENTS, 5) | {
        "docvqa": 9
    }
    assert "chartqa (blind)" in entries("documents", {"task": "documents", "blind": True})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("document", "Did you mean documents?"),
        ({"set": "docs"}, "there is no set docs"),
        ({"task": "documents", "dataset": "x"}, "is a set, so it takes no `name` or `dataset`"),
    ],
)
def test_a_bad_set_is_refused_with_its_line(entry, message):
    write_suite([1], [entry])
    assert re.search(rf"suite.yaml, line \d+: .*{re.escape(message)}", refused("run", "suite.yaml"))


def test_a_scorecard_groups_its_benchmarks_by_set(server, hub):
    names = [*DOCUMENTS, "ai2d", "mmbench"]
    replies = [SETS[name].replies() for name in names]
    for name in names:
        SETS[name].serve(hub)

    def reply(request):
        if is_judge(request):
            return "[judge]\nTrue" if "closer together" in request.text else "[judge]\nFalse"
        for each in replies if step_of(request) == 1 else ():
            try:
                return each(request)
            except KeyError:
                continue
        return "ANSWER: zzz"

    server.reply, other = reply, {"allow_other_data": True}
    benchmarks = [{"task": name} | other for name in ("documents", "ai2d", "mmbench")]
    write_suite([checkpoint(1, temperature=0.5), 2], benchmarks, workers=1)
    printed = run(server).stdout
    best, _ = rows = as_json("report", "suite.yaml", "--scorecard")
    mean = sum(SETS[name].figures["score"] for name in DOCUMENTS) / 6
    assert [row["sets"]["documents"]["score"] for row in rows] == pytest.approx([mean, 0])
    assert (best["sets"]["reasoning"]["of"], best["scores"]["ai2d"]["set"]) == (
        names[-2:],
        "reasoning",
    )
    assert best["scores"]["chartqa"]["authors_score"] == 0.25
    assert f"documents (mean of 6) *{100 * mean:.1f}" in flat(printed)
    assert re.search(
        r"(?s)· chartqa +8 +\*62.5.*authors, where they differ.*chartqa +8 +25.0", printed
    )
    assert max(map(len, printed.splitlines())) <= 100

    flags = ("report", "suite.yaml", "--scorecard", "--format", "latex")
    latex, with_intervals = eyechart(*flags).stdout, eyechart(*flags, "--intervals").stdout
    assert r"\quad MMBench 1.0 (dev, English)$^\dagger$ & " in latex
    assert ("Bold marks the best" in latex, "tiny(" in latex, "tiny(" in with_intervals) == (
        1,
        0,
        1,
    )
    for sentence in (
        "DocVQA (val) (lmms-lab-encoder/DocVQA at revision 539088ef, 6 questions;",
        "VLMEvalKit's prompt, marked by ANLS, with no judge.",
        "else by the judge openai-api/wire/judge with eyechart's prompt.",
        "temperature=0.5",
    ):
        assert sentence in latex
    for each in (latex, with_intervals):
        assert not re.search(rb"Overfull|Float too large", compiled(each))
