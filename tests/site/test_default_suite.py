"""The site of a suite with no option set, beside an import."""

from pathlib import Path

from PIL import Image

from eyechart.calls import previews
from tests.browser import chromium
from tests.commands import as_json, eyechart
from tests.files import encoded, noise, write_rows
from tests.running import number
from tests.site.pages import NARROW, broken_pictures, opened, overflows
from tests.suites.lab import FIRST, run, scripted, step_of, write_data, write_suite


def test_it_has_pictures_a_verdict_and_news_of_the_newest_checkpoint(server, monkeypatch):
    write_data(20)
    Path("a.png").write_bytes(encoded(noise((300, 200)).resize((900, 600), Image.NEAREST)))
    rows = [{"id": n, "question": f"Q{n}: ?", "answer": str(n)} for n in range(20)]
    ids = [FIRST["open"] + n for n in range(20)]
    write_rows(
        [
            rows[0] | {"id": n, "image": "a.png", "question": f"Q{n}: ?", "answer": str(n)}
            for n in ids
        ],
        "open.jsonl",
    )
    write_rows([each | {"reply": "1"} for each in rows], "elsewhere.jsonl")
    write_suite(benchmarks=["choice", "open"], max_connections=1)
    made, preview = [], previews.preview
    monkeypatch.setattr(previews, "preview", lambda data: made.append(1) or preview(data))
    # Both miss question 0, and the newer one misses ten more.
    server.reply = scripted(override=lambda r: number(r) in range((1, 11)[step_of(r) == 2]) and "B")
    run(server)
    assert len(made) == 1
    flags = ("--benchmark", "visual_qa", "--model", "visitor")
    assert eyechart("import", "elsewhere.jsonl", *flags).exit_code == 0
    means = [
        row["mean"] and row["mean"]["score"] for row in as_json("report", "logs", "--scorecard")
    ]
    assert means == [0.975, 0.725, None]
    assert eyechart("report", "logs", "--out", "site", "--with-questions").exit_code == 0
    with chromium() as browser, opened(browser, Path("site/index.html"), NARROW) as page:
        assert "step-1 leads with 97.5%" in page.inner_text("#overall")
        assert "step-2, is worse than step-1 on choice." in page.inner_text(".worse")
        assert (broken_pictures(page), overflows(page)) == ([], False)
        assert page.inner_text("#pictures h2") == "What they were shown"
        page.click(".worse a")
        page.wait_for_selector("article img")
        assert page.inner_text("#status") == "1–10 of 10"
        for label, count in (("Both right", 9), ("Both wrong", 1)):
            page.select_option("[name=outcome]", label=label)
            assert page.inner_text("#status").endswith(f"of {count}")
        [imported] = Path("site").glob("*visitor.html")
        assert "settings are not known" in imported.read_text()
