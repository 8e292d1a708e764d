"""The manual: its examples, run from its pages, and its links."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from inspect_ai import eval

import eyechart
from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from tests.api.examples import BENCHMARK, NOTEBOOK, PAGE, WRAPPER, write_signs
from tests.commands import as_json
from tests.files import ROOT, picture, row, write_rows
from tests.running import (
    JUDGE,
    STUDENT,
    asked,
    command,
    counts,
    failure,
    inspect_eval,
    is_judge,
    metrics,
    run,
    script,
)
from tests.wire_replies import Reply

OTHER = "openai-api/wire/other"
CODE_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    return [code for each, code in CODE_BLOCK.findall(page(name)) if each == language]


def prose(file):
    return CODE_BLOCK.sub("", file.read_text(encoding="utf-8"))


def anchors(file):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(file), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_example_runs_is_completed_and_is_reported_without_its_code(server):
    assert len(BENCHMARK.splitlines()) <= 40
    file = write_signs()
    server.reply = lambda request: failure(500) if "shape" in request.text else "ANSWER: A"
    flags = ("--model", STUDENT, "--max-retries", "0")
    assert "1 of 2 questions are missing" in command("inspect", "eval", file, *flags)[1]
    assert next(r.text for r in server.requests if "say" in r.text).splitlines() == [
        "What does the sign say?",
        "(A) Stop",
        "(B) Yield",
        "Answer with the option's letter from the given choices directly.",
        "End with a line of the form ANSWER: X, where X is one of A, B.",
    ]
    server.requests.clear()
    server.reply = lambda request: "ANSWER: B"
    assert command("eyechart", "complete", *Path("logs").glob("*.eval"))[0] == 0
    assert ["shape" in request.text for request in server.requests] == [True]
    eval(str(file), OTHER)

    shutil.rmtree(file.parent)
    report = ("report", "logs", "--format", "json", "--out", "site", "--with-questions")
    code, output = command("eyechart", *report)
    rows = json.JSONDecoder().raw_decode(output)[0]["signs"]
    assert (code, [(r["title"], r["name"], r["accuracy"]) for r in rows]) == (
        0,
        [("Road Signs", STUDENT, 1), ("Road Signs", OTHER, 0.5)],
    )
    assert {name: each["accuracy"] for name, each in rows[1]["categories"].items()} == {
        "night": 0,
        "reading": 0,
        "shape": 1,
    }
    for page in ("index.html", "index.zh.html"):
        assert "road signs in photographs" in Path("site", page).read_text(encoding="utf-8")
    compare = ("compare", "student", "other", "--in", "logs", "--format", "json")
    gap = json.loads(command("eyechart", *compare)[1])
    assert (gap["overall"]["difference"], len(gap["groups"])) == (0.5, 3)


def test_a_wrapper_finds_a_typed_path_and_is_the_task_that_completes(server):
    Path("lab").mkdir()
    Path("lab/mine.py").write_text(WRAPPER)
    write_rows([row(0, answer="decoy")], "lab/data.jsonl")
    write_rows(3)
    server.reply = script({1: failure(400)})
    first = run("data.jsonl", task="lab/mine.py")
    assert counts(first) == [2, 0, 0, 1]
    server.requests.clear()
    server.reply = script()
    log = complete(first.location)
    assert (log.eval.task, counts(log), asked(server)) == ("small_images", [3, 0, 0, 0], [1])
    run("data.jsonl")
    assert sorted(each["name"] for each in as_json("report", "logs")["perceptionbench"]) == [
        f"{STUDENT} (task=perceptionbench)",
        f"{STUDENT} (task=small_images, max_side=512)",
    ]


def test_a_path_written_in_a_wrapper_starts_beside_it_and_a_lost_wrapper_is_named(server):
    write_rows(2, "lab/data.jsonl")
    write_rows(5)
    Path("lab/fixed.py").write_text(WRAPPER.replace("(dataset,", '("data.jsonl",'))
    server.reply = script({1: failure(400)})
    first = run(None, task="lab/fixed.py")
    assert counts(first) == [1, 0, 0, 1]
    Path("lab/fixed.py").write_text(Path("lab/fixed.py").read_text().replace("512", "64"))
    with pytest.raises(EyechartError, match="the task's options have changed"):
        complete(first.location)
    Path("lab/fixed.py").unlink()
    with pytest.raises(EyechartError, match=r"fixed\.py, which is not there"):
        complete(first.location)


def test_the_data_frames_hold_every_answer_and_the_reports_figures(server):
    server.reply = script({0: Reply("<think>Hm.</think>Nine.", input_tokens=30), 1: failure(400)})
    complete(run(write_rows(4), "openai/NAME").location)
    run("data.jsonl", OTHER, JUDGE, epochs=2)
    exec(NOTEBOOK, found := {})
    runs, answers = found["runs"], found["answers"]
    assert runs.set_index("model").accuracy.to_dict() == {"openai/NAME": 0.5, OTHER: 0.5}
    assert answers.groupby("model").correct.agg(["mean", "size"]).T.to_dict("list") == {
        "openai/NAME": [0.5, 4],
        OTHER: [0.5, 8],
    }
    own = answers[answers.model == "openai/NAME"].set_index("id")
    shown = ["benchmark", "categories", "reply", "read", "outcome", "tokens", "cost"]
    cost = pytest.approx((30 * 1.25 + 5 * 10) / 1e6)
    assert list(own.loc[0, shown]) == [
        "perceptionbench",
        ["Count"],
        *["Nine."] * 2,
        "wrong",
        35,
        cost,
    ]
    assert (own.loc[1, "outcome"], own.reply.isna().sum()) == ("missing", 1)
    assert all(f"`{column}`" in PAGE for column in answers.columns)


def test_a_folder_with_no_logs_gives_empty_frames_and_a_warning(warnings):
    assert (len(eyechart.runs_df("nowhere")), len(eyechart.answers_df(Path("nowhere")))) == (0, 0)
    assert "nowhere" in warnings[0]


def test_every_public_name_is_documented_and_none_is_imported_until_used():
    for name in eyechart.__all__:
        assert getattr(eyechart, name).__name__ == name
        assert re.search(rf"`{name}\b", PAGE), name
    program = "import sys, eyechart; print('inspect_ai' in sys.modules, 'pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False False\n"


def test_the_worked_scorer_gives_the_metrics_on_its_page(server):
    Path("receipts.py").write_text(*blocks("own_scorer.md", "python"))
    Path("receipts.csv").write_text(*blocks("own_scorer.md", "csv"))
    for n in (1, 2):
        Path(f"{n}.png").write_bytes(picture(seed=n))
    replies = {
        picture(seed=1): 'Here: {"shop": "Acme", "date": "2024-03-05", "total": "7.50"}',
        picture(seed=2): '{"shop": "Dela", "date": "2024-04-01", "total": "21.00"}',
    }
    server.reply = lambda request: replies[request.images[0].data]
    [log] = eval("receipts.py", STUDENT)
    table = re.findall(r"^\| `(.+?)` \| ([\d.]+) \|", page("own_scorer.md"), re.MULTILINE)
    assert len(table) == 4
    assert {name: round(metrics(log)[name], 3) for name, _ in table} == {
        name: float(value) for name, value in table
    }
    assert list(eyechart.answers_df("logs").set_index("id").fields) == [
        {"shop": 1, "date": 1, "total": 1},
        {"shop": 0.75, "date": 1, "total": 0},
    ]


def test_a_system_message_and_no_thinking_reach_the_model_and_not_its_judge(server):
    Path("no_thinking.yaml").write_text(blocks("providers.md", "yaml")[0])
    flags = shlex.split(blocks("providers.md", "sh")[0].partition("$MODEL")[2])
    flags += ["--generate-config", "no_thinking.yaml", "--model-role", f"grader={JUDGE}"]
    server.reply = script()
    assert command(*inspect_eval(write_rows(1), *flags))[0] == 0
    sent = {
        is_judge(r): (
            r.system,
            r.params.get("reasoning_effort"),
            NO_THINKING.items() <= r.params.items(),
        )
        for r in server.requests
    }
    assert sent == {False: ("Be brief.", "none", True), True: ("", None, False)}


def test_a_suites_entries_set_a_system_message_and_thinking(server):
    suite = yaml.safe_load(blocks("providers.md", "yaml")[1].replace("/vllm/", "/wire/"))
    suite["benchmarks"] = [{"task": "visual_qa", "dataset": "example", "limit": 1}]
    Path("suite.yaml").write_text(yaml.safe_dump(suite))
    server.reply = lambda request: "ANSWER: 2"
    assert len(as_json("run", "suite.yaml")) == 3
    claude = [r for r in server.requests if r.protocol == "anthropic"]
    assert {r.system: "thinking" in r.params for r in claude} == {"": True, "Be brief.": False}
    assert [r.params for r in server.requests if r.protocol == "chat"] == [NO_THINKING]


def test_every_import_that_the_manual_shows_works():
    text = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "docs").rglob("*.md"))
    imports = re.findall(r"from eyechart[\w.]* import [\w, ]+", text)
    assert imports
    exec("\n".join(imports), {})


def test_a_finished_run_is_named_as_its_page_shows(server):
    server.reply = script()
    Path(run(write_rows(1)).location).rename("logs/run.eval")
    exec(*blocks("report.md", "python"), {})
    assert [row["name"] for row in as_json("report", "logs")["perceptionbench"]] == ["step-1000"]


def test_every_link_resolves_and_the_readme_links_to_every_page():
    readme, pages = ROOT / "README.md", {ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")}
    for file in [readme, *pages]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(file)):
            target = (file.parent / path).resolve() if path else file
            assert target.exists(), (file.name, path)
            assert not anchor or anchor in anchors(target), (file.name, path, anchor)
            if file == readme:
                pages.discard(target)
    assert not pages


def test_every_listed_benchmark_has_a_page_or_an_entry_in_the_catalog():
    pages = {file.stem for file in (ROOT / "docs/benchmarks").glob("*.md")} - {"catalog", "reports"}
    catalog = "".join(
        map(page, ("benchmarks/catalog.md", "benchmarks/reports.md", "pointing.md", "video.md"))
    )
    entries = re.findall(r"^\| \[`(\w+)`\]\(#", catalog, re.MULTILINE)
    assert {*pages, *entries, "visual_qa"} == {each["task"] for each in as_json("list")}


def test_every_source_file_that_the_manual_names_is_there():
    text = "".join(prose(file) for file in (ROOT / "docs").rglob("*.md"))
    files = re.findall(r"`(?:python |pytest )?(\w+/[\w/]+\.(?:py|csv))", text)
    files += [f"benchmarks/{name}.py" for name in re.findall(r"-m benchmarks\.(\w+)", text)]
    assert files
    folders = (ROOT, ROOT / "src/eyechart")
    assert not [file for file in files if not any((each / file).exists() for each in folders)]
