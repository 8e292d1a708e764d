"""Data that is not the published data stops a run, or is named as that in every report."""

import hashlib
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import constants

from eyechart.errors import EyechartError
from eyechart.tasks.mmstar import MMSTAR
from eyechart.tasks.question_task import question_task
from eyechart.tasks.vstar_bench import vstar_bench
from tests.catalog.choice_sets import blink, mmstar
from tests.catalog.open_sets import realworldqa
from tests.commands import eyechart
from tests.running import failure, run
from tests.vstar import question, questions, write_folders, write_jsonl

LATEST = "b" * 40
ALTERED = "MMStar (not the published data)"


@pytest.fixture
def data(hub):
    (data := mmstar()).serve(hub)
    hub.revisions |= {"main": LATEST, LATEST: LATEST}
    return data


def small(data, **source):
    """MMStar, as if `data` were all of it."""
    sha256 = hashlib.sha256(data.contents()["mmstar.parquet"]).hexdigest()
    source = {"rows": len(data.cases), "sha256": sha256} | source
    return replace(MMSTAR, source=replace(MMSTAR.source, **source))


def departure(task):
    return task.metadata["eyechart"]["data"].get("departure")


def stops(build, cause):
    with pytest.raises(EyechartError, match=f"(?s){cause}.*-T allow_other_data=true"):
        build()


def test_only_the_published_data_has_the_bare_title(data):
    for revision in (None, data.revision):
        task = question_task(small(data), revision=revision)
        assert (task.display_name, departure(task)) == ("MMStar", None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [({"rows": 1500}, "8 rows, not 1,500"), ({"sha256": "0" * 64}, "not 000000000000")],
)
def test_another_row_count_or_hash_stops_unless_it_is_allowed(data, monkeypatch, source, cause):
    benchmark = small(data, **source)
    stops(lambda: question_task(benchmark), cause)
    stops(lambda: question_task(benchmark, revision=data.revision), cause)
    task = question_task(benchmark, allow_other_data=True)
    assert task.display_name == ALTERED
    assert cause in departure(task)
    monkeypatch.setenv("EYECHART_ALLOW_OTHER_DATA", "1")
    assert question_task(benchmark).display_name == ALTERED


def test_a_lost_revision_stops_before_the_download_and_also_offline(data, hub, monkeypatch):
    del hub.revisions[data.revision]
    benchmark, how = small(data), f"revision {LATEST[:12]}, not {data.revision[:12]}"
    stops(lambda: question_task(benchmark), f"no revision {data.revision}")
    assert hub.starts == []
    assert departure(question_task(benchmark, allow_other_data=True)) == how
    stops(lambda: question_task(benchmark), "no revision")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    stops(lambda: question_task(benchmark), how)
    assert departure(question_task(benchmark, allow_other_data=True)) == how


def test_the_users_revision_runs_and_is_named(data):
    task = question_task(small(data), revision="main")
    assert task.display_name == ALTERED
    assert departure(task).startswith(f"revision {LATEST[:12]}")


def test_published_data_without_its_bad_rows_loses_the_bare_title(data, hub):
    data.cases[0].row["image"] = b"no image"
    data.serve(hub)
    assert question_task(small(data), skip_bad=True).display_name == ALTERED


@pytest.mark.parametrize(
    ("make", "lost"),
    [
        (blink, "Jigsaw/val-00000-of-00001.parquet"),
        (realworldqa, "data/test-00000-of-00002.parquet"),
    ],
)
def test_a_copy_that_lacks_a_file_says_which(make, lost):
    data = make()
    del data.files[lost]
    stops(lambda: data.build(data.folder(), allow_other_data=False), f"it has no {lost}; ")
    task = data.build("copy")
    assert len(task.dataset) == len(data.cases)
    assert departure(task).startswith(f"no {lost}; {len(data.cases)} rows")


def test_a_local_file_is_titled_as_a_file_and_counted_if_it_has_a_published_name():
    whole, parts, plain = mmstar(), realworldqa(), {"allow_other_data": False}
    cut = whole.build(f"{whole.folder()}/mmstar.parquet", **plain)
    assert cut.display_name == "mmstar.parquet in MMStar's format"
    assert departure(cut) == "8 rows, not 1,500"
    own = whole.build(Path("copy/mmstar.parquet").rename("mine.parquet"), **plain)
    assert (own.display_name, departure(own)) == ("mine.parquet in MMStar's format", None)
    part = parts.build(f"{parts.folder('b')}/data/test-00000-of-00002.parquet", **plain)
    assert departure(part).endswith("rows, not 765")


def test_a_vstar_folder_is_counted_unless_it_is_the_users_own():
    write_jsonl(questions(3), "listed/test_questions.jsonl")
    assert departure(vstar_bench("listed")) == "3 rows, not 191"
    write_folders([*questions(191), question(191, category="OCR")])
    assert (
        departure(vstar_bench("copy")) is departure(vstar_bench("copy", categories="OCR")) is None
    )
    for file in Path("copy/direct_attributes").glob("0.*"):
        file.unlink()
    assert departure(vstar_bench("copy")) == "190 rows, not 191"
    write_folders([question(0, category="signs")], "mine")
    assert vstar_bench("mine").display_name == "mine in V*Bench's format"


def test_a_run_that_went_on_completes_and_says_so_everywhere(data, server, monkeypatch):
    right, lost = data.replies(), data.cases[-1].sent[0]
    server.reply = lambda request: (
        failure(500) if request.images[0].data == lost else right(request)
    )
    with monkeypatch.context() as patch:  # So that the log has no argument that allows it.
        patch.setenv("EYECHART_ALLOW_OTHER_DATA", "1")
        log = run(None, task="eyechart/mmstar", judge=None, max_connections=1)
    server.reply = right
    server.requests.clear()
    assert eyechart("complete", log.location).exit_code == 0
    assert len(server.requests) == 1

    for format in ("table", "md", "csv", "json"):
        shown = eyechart("report", "logs", "--with-published", "--format", format).output
        assert ALTERED in shown
        assert "8 rows, not 1,500" in shown
        assert "GPT-4o" not in shown
    assert eyechart("report", "logs", "--with-published", "--out", "site").exit_code == 0
    pages = [page.read_text() for page in Path("site").rglob("*.html")]
    assert not [page for page in pages if "GPT-4o" in page]
    assert all("8 rows, not 1,500" in page for page in pages if "<h1>MMStar" in page)
    assert any(ALTERED in page for page in pages)
    assert any("MMStar（非已发表的数据）" in page for page in pages)
