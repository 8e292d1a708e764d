"""One run of each task, for `make quick`. The other files here go into detail."""

from tests.files import write_rows
from tests.game import Script, run_game, write_words
from tests.generated.charts import keen_to, run_chart
from tests.running import counts, metrics, run, script
from tests.vstar import questions, run_vstar, write_parquet


def test_perceptionbench(server):
    server.reply = script({1: "Wrong."})
    assert counts(run(write_rows(2))) == [1, 1, 0, 0]


def test_vstar_bench(server):
    server.reply = lambda request: "ANSWER: A"
    rows = [row | {"label": label} for row, label in zip(questions(2), "AB", strict=True)]
    assert counts(run_vstar(write_parquet(rows))) == [1, 1, 0, 0]


def test_acuity(server):
    server.reply = keen_to({"letters": 4}, 0, 1)
    assert counts(run_chart(families="letters", per_level=1)) == [7, 0, 0, 0]


def test_draw_guess(server):
    server.reply = Script(["apple", "boat"])
    write_words(server.reply.words)
    assert metrics(run_game())["words"] == 2
