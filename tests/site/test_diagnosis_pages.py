from pathlib import Path

from lxml import html

from tests.commands import as_json, eyechart
from tests.diagnosis.planted import evaluate, write_questions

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
    assert page("student").xpath("//a[contains(@href, 'diagnosis')]")
    [card] = page("resolution").find_class("failure")
    sources = card.xpath(".//img/@src")
    assert len(sources) == 5
    assert all(Path("site", source).is_file() for source in sources)
    assert MARKUP in card.text_content()
    marks = {s.get("class"): len(s.find_class("correct")) for s in card.iter("section")}
    assert (marks["repeat"], marks["enlarged"]) == (0, 3)
    assert "A picture of cedar!" in page("reasoning.zh").text_content()
