from pathlib import Path

from lxml import html
from PIL import Image

from tests.commands import as_json, eyechart
from tests.diagnosis.planted import evaluate, key_of, planted, write_questions
from tests.files import picture, uri, write_rows
from tests.suites.lab import write_suite

MARKUP = "<img src=x onerror=alert(1)>"


def page(ending):
    [file] = Path("site").glob(f"*{ending}.html")
    return html.fromstring(file.read_text())


def test_a_diagnosed_run_has_a_page_with_each_picture_and_the_replies(server):
    write_questions(3, question=lambda n: f"Q{n}: {MARKUP}?")
    log = evaluate(server, ["resolution", "reasoning", "blind"])
    as_json("diagnose", log)
    assert eyechart("report", "logs", "--out", "site").exit_code == 0
    text = page("diagnosis").text_content()
    assert "It failed 2 of 3 questions" in text
    assert "Q0" not in text
    assert not page("diagnosis").xpath("//main//img")

    assert eyechart("report", "logs", "--out", "site", "--with-questions").exit_code == 0
    assert all(page(n).xpath("//a[contains(@href, 'diagnosis')]") for n in ("student", "index"))
    [card] = page("resolution").find_class("failure")
    sources = card.xpath(".//img/@src")
    assert len(sources) == 5
    assert all(Path("site", source).is_file() for source in sources)
    assert MARKUP in card.text_content()
    marks = {s.get("class"): len(s.find_class("correct")) for s in card.iter("section")}
    assert (marks["repeat"], marks["enlarged"]) == (0, 3)
    assert "A picture of cedar!" in page("reasoning.zh").text_content()


def test_a_deleted_row_leaves_nothing_and_the_next_takes_its_number(server):
    def write_and_publish(*numbers):
        rows = [
            {"question": f"Q{n}: Which?", "answer": key_of(n), "category": f"kind {len(numbers)}"}
            | {"image": uri(picture(size=(60 + n, 48)))}
            for n in numbers
        ]
        write_rows(rows, "own.jsonl")
        assert eyechart("run", "suite.yaml").exit_code == 0
        if len(numbers) > 1:
            as_json("diagnose", "suite.yaml", "--without", "resolution", "--without", "reasoning")
        assert eyechart("report", "logs", "--out", "site", "--with-questions").exit_code == 0
        files = list(filter(Path.is_file, Path("site").rglob("*")))
        widths = {Image.open(file).width for file in Path("site/pictures").iterdir()}
        widths -= {360}  # The front page shows the eye chart's examples.
        return b"".join(file.read_bytes() for file in files), widths

    server.reply = planted(["unexplained"] * 2)
    write_suite([1], [{"task": "visual_qa", "dataset": "own.jsonl"}], judge=None)
    published, widths = write_and_publish(0, 1)
    assert (b"Q0:" in published, widths) == (True, {60, 61})
    published, widths = write_and_publish(1)
    assert (b"Q0:" in published, b"kind 2" in published, widths) == (False, False, {61})
    [card] = page("unexplained").find_class("failure")
    assert all(text in card.text_content() for text in ("Question 1 · kind 1", "Q1: Which?"))
