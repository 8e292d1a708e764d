"""Everything fits 100 columns, and nothing is lost in fitting it."""

import re
from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from eyechart.results.tables import Grid, Section, render
from tests.cli.reporting import run
from tests.commands import eyechart
from tests.files import write_rows
from tests.game import Script, model, write_season, write_words
from tests.logs import SIZES, write_copy
from tests.running import failure, script

LONG = "openai-api/vllm/Qwen/Qwen3-VL-235B-A22B-Instruct (reasoning_effort=high, blind)"
CHINESE = "通义千问视觉理解模型第三代（深度思考，内部测试版）"
NAMES = [LONG, LONG.partition(" ")[0], CHINESE, *(f"openai/gpt-{n}" for n in range(13))]


def printed(*args):
    text = eyechart(*args).stdout
    print(text)
    lines = (line for line in text.splitlines() if ": eyechart " not in line)
    assert [line for line in lines if cell_len(line) > 100] == []
    return text


def figures(text):
    return Counter(re.findall(r"\d[\d.]*\d|\d|INCOMPLETE|partial", text))


def test_a_large_report_and_a_comparison_fit_with_every_figure(server):
    server.reply = script(
        {1: "A long and wrong reply, 其中还有一些中文, that goes on for a while."}
    )
    real = run(write_rows(2))
    for rank, name in enumerate(NAMES):
        results = [(c, (n * 7 + rank) % 17 > rank) for c in SIZES for n in range(3)]
        write_copy(real, name, results, format="json")
    text = printed("report", "copies", "--with-published")
    assert all(name in text for name in NAMES)
    markdown = eyechart("report", "copies", "--with-published", "--format", "md").stdout
    assert not figures(markdown) - figures(text)
    assert LONG in printed("compare", LONG, CHINESE, "--in", "copies", "--show", 3)


def test_an_incomplete_run_and_its_audit_fit_and_the_command_stays_whole(server):
    server.reply = script({0: "很长的回答。" * 60, 1: failure(500)})
    log = run(write_rows(4), metadata={"name": LONG}, log_dir=f"logs/{'deep ' * 20}down")
    text = printed("report", "logs")
    assert f"To finish: eyechart complete '{Path(log.location).resolve()}'\n" in text
    assert re.search(r" 50\.0 .* INCOMPLETE\n", text)
    server.reply = script(verdicts={0: "[reason]\n" + "Because. " * 40 + "\n[judge]\nTrue"})
    assert "Disagreements: 1" in printed("audit", "logs", "--model", "openai-api/wire/second")
    assert LONG in printed("audit", "logs", "--sheet", "sheet.csv")


def test_a_season_fits(server):
    game = Script(["apple", "boat"])
    server.reply = lambda r: failure(400, "No. " * 50) if game.turn(r) == (1, 2, 0) else game(r)
    write_words(game.words)
    write_season([{"model": model(n), "name": name} for n, name in enumerate(NAMES[:4])])
    for args in (["--dry-run"], []):
        text = printed("season", "play", "season.yaml", *args)
        assert all(name in text for name in NAMES[:4])
    assert "PROVISIONAL" in printed("report", "season.yaml")


TEXT = st.text("ab 字", max_size=130)


@given(st.lists(st.tuples(TEXT, TEXT, st.integers(0, 10**12)), max_size=4), TEXT, st.integers(1, 9))
def test_any_table_fits_and_keeps_its_text_and_figures(rows, heading, across):
    cells = [[1, name, text.upper(), *[number] * across, "mark"] for name, text, number in rows]
    headings = ["Rank", "Name", "Text", *[heading or "x"] * across, ""]
    text = render([Section(grids=[Grid(headings, cells, (0, 1, 2, 3 + across), names=1)])])
    assert max(map(cell_len, text.splitlines())) <= 100
    assert text.count("A") == sum(row[2].count("A") for row in cells)
    assert all(text.count(str(number)) >= across for *_, number in rows)


def test_a_narrower_terminal_gets_narrower_tables_and_a_pipe_does_not(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    grid = Grid(["Model", *"abcdefghi"], [["model", *range(10**7, 10**7 + 9)]])
    sections = [Section(grids=[grid], notes=["word " * 19])]
    piped = render(sections)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    fitted = render(sections)
    assert [max(map(len, text.splitlines())) for text in (piped, fitted)] == [95, 75]
    assert figures(fitted) == figures(piped)
