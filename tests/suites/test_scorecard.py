"""The scorecard, in each of its formats."""

import csv
import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart.results.pairs import Clusters, tiers
from eyechart.results.tables import BARS, Bold, Grid, Section, render
from tests.cli import reporting
from tests.commands import as_json, eyechart
from tests.files import picture, uri, write_rows
from tests.running import STUDENT, failure, number, script
from tests.site.pages import parsed
from tests.suites import simulated
from tests.suites.lab import (
    BENCHMARKS,
    FIRST,
    by_name,
    checkpoint,
    flat,
    run,
    scripted,
    step_of,
    write_data,
    write_suite,
)

ODD = r"50% a_b & {c} #1 $x^2$ ~ \input{nothing} <b>|*[é]* 模型"


def shown(format, *logs):
    result = eyechart("report", *logs or ["logs"], "--scorecard", "--format", format)
    assert result.exit_code == 0, result.output
    return result.stdout


def compiled(latex):
    """The engine's log."""
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not installed")
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("card.tex").write_text(f"{start}\n{latex}\n\\end{{document}}\n", encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "card.tex"], capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    return done.stdout


def test_the_best_and_those_not_told_from_it_are_marked_in_every_format(server):
    wrong = {1: 8, 2: 1, 3: 0}
    write_data(10)
    write_suite([1, 2, 3], ["choice", "open"], judge=None)
    server.reply = scripted(
        override=lambda r: number(r) % FIRST["open"] < wrong[step_of(r)] and "B"
    )
    printed = run(server).stdout
    rows = as_json("report", "logs", "--scorecard")
    assert [
        (row["name"], row["model"], [(own["score"], own["tier"]) for own in row["scores"].values()])
        for row in rows
    ] == [
        ("step-3", STUDENT, [(1, 1)] * 2),
        ("step-2", STUDENT, [(0.9, 1)] * 2),
        ("step-1", STUDENT, [(0.2, 2)] * 2),
    ]
    wilson = [rows[1]["scores"]["open"][end] for end in ("low", "high")]
    assert wilson == pytest.approx([0.5958, 0.9821], abs=1e-4)
    assert printed == shown("table")
    assert "step-2 *90.0 (60–98) *90.0 (60–98) *90.0 (68–96) step-1 20.0 (6–51) 20" in flat(printed)
    assert "choice ▂▇█ 20.0 at 1 100.0 at 3 100.0 at 3" in flat(printed)
    assert "| step-2 | **90.0 (60–98)** |" in shown("md")
    assert "| step-1 | 20.0 (6–51) |" in shown("md")
    table = list(csv.DictReader(io.StringIO(shown("csv"))))
    assert [(row["name"], row["choice"], row["choice tier"], row["mean"]) for row in table] == [
        ("step-3", "100.0", "1", "100.0"),
        ("step-2", "90.0", "1", "90.0"),
        ("step-1", "20.0", "2", "20.0"),
    ]
    assert r"choice & \textbf{100.0} & \textbf{90.0} & 20.0 \\" in (latex := shown("latex"))
    assert b"Output written" in compiled(latex)


def test_any_name_stays_text_in_latex():
    grid = Grid(["Model", ODD], [[ODD, Bold(ODD)], ["[1em]", BARS], ["*", "–"]])
    assert b"Output written" in compiled(render([Section(ODD, [ODD], [grid], [ODD])], "latex"))


def test_the_mean_is_of_what_all_finished_and_controls_stand_apart(server):
    blind = BENCHMARKS["choice"] | {"name": "blind", "blind": True}
    circular = BENCHMARKS["choice"] | {"name": "circular", "circular": True}
    write_data(2)
    write_suite([1, checkpoint(2, name=ODD)], [blind, "choice", circular, "open"], judge=None)

    def override(request):
        if (step_of(request), number(request)) == (2, FIRST["open"]):
            return failure(400)
        return not request.images and "B"

    server.reply = scripted(override=override)
    said = flat(run(server, code=1).stdout)
    rows = as_json("report", "logs", "--scorecard")
    assert [(row["mean"]["score"], row["mean"]["of"]) for row in rows] == [(1, ["choice"])] * 2
    assert [(name, own["control"], own["tier"]) for name, own in by_name(rows)[ODD].items()] == [
        ("blind", True, 1),
        ("choice", False, 1),
        ("circular", True, 1),
        ("open", False, None),
    ]
    assert ("The mean is of choice:" in said, "50.0 (9–91) INCOMPLETE" in said) == (True, True)
    assert "<b>" not in shown("md")


def test_plain_runs_make_a_scorecard_in_which_only_like_is_ranked(server):
    data = write_rows(3)
    server.reply = script()
    reporting.run(data)
    reporting.run(data, args={"blind": True})
    reporting.run(data, "openai-api/wire/other", limit=2)
    scores = by_name(as_json("report", "logs", "--scorecard"))
    assert {name: [own["tier"] for own in each.values()] for name, each in scores.items()} == {
        STUDENT: [1, 1],
        "openai-api/wire/other": [None],
    }
    assert list(scores[STUDENT]) == ["perceptionbench", "perceptionbench (blind)"]
    assert "There is no mean" in flat(shown("table"))


def test_a_tier_follows_the_clusters_and_not_their_questions():
    def tiers_of(samples):
        [column] = simulated.scorecard([(samples, [1] * 40, [n >= 12 for n in range(40)])]).columns
        return list(tiers({name: Clusters.of(run) for name, run in column.runs.items()}).values())

    assert tiers_of([simulated.sample(n) for n in range(40)]) == [1, 2]
    assert tiers_of([simulated.sample(n, cluster=n // 4) for n in range(40)]) == [1, 1]


def test_thinking_on_and_off_are_two_lines_and_each_group_has_one_spelling(server):
    levels = ["Easy", "easy", " EASY ", "Easy", "hard", " "]
    own = {"image": uri(picture()), "options": ["yes", "no"], "answer": "A"}
    rows = [own | {"id": n, "question": f"Q{n}: ?", "level": x} for n, x in enumerate(levels)]
    write_rows(rows, "choice.jsonl")
    models = [
        checkpoint(step, name=f"{step}-{effort}", reasoning_effort=effort)
        for step in (1, 2)
        for effort in ("none", "high")
    ]
    write_suite(models, ["choice"], judge=None)
    server.reply = lambda r: "AB"[r.params["reasoning_effort"] == "none" or number(r) < step_of(r)]
    said = flat(run(server).stdout)
    assert re.search(r"reasoning_effort=high \S\S 83.3 at 1 83.3 at 1 66.7 at 2", said)
    assert re.search(r"reasoning_effort=none \S\S 0.0 at 1 0.0 at 1 0.0 at 2", said)

    Path("suite.yaml").unlink()  # Or the report would take the categories from its sheet.
    for file in Path("logs").glob("*.eval"):  # As in logs whose categories were kept as typed.
        log = read_eval_log(file)
        for sample in log.samples:
            sample.metadata["category"] = levels[sample.id].strip() or "hard"
        write_eval_log(log, file)
    [best, *_] = as_json("report", "logs", "--by", "level", "--out", "site")["visual_qa"]
    counts = {name: own["count"] for name, own in best["by"]["level"].items()}
    assert (counts, list(best["categories"])) == (
        {"(blank)": 1, "Easy": 4, "hard": 1},
        ["Easy", "hard"],
    )
    compare = ("compare", "1-high", "1-none", "--in", "logs")
    assert [(g["name"], g["count"]) for g in as_json(*compare)["groups"]] == [
        ("Easy", 4),
        ("hard", 2),
    ]
    assert eyechart(*compare).stdout.count("reasoning_effort") == 1
    [chart] = parsed(Path("site/index.html")).xpath("//*[@id='trends']//img/@src")
    assert re.findall(r"effort=(\w+)<", Path("site", chart).read_text()) == ["high", "none"]
