import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from eyechart.datasets import loading
from eyechart.datasets.benchmark import TaskOptions
from eyechart.datasets.pictures import are_optional
from eyechart.files import cache
from eyechart.options import setting
from eyechart.tasks.perceptionbench import PERCEPTIONBENCH, to_question
from tests.files import picture, row, uri, write_rows
from tests.loading import perception_questions
from tests.media.awkward import AWKWARD


@pytest.fixture(autouse=True)
def readings(monkeypatch):
    """The files that were read whole. Every file counts as large and settled."""
    read, files = loading.json_rows, []
    monkeypatch.setattr(
        loading, "json_rows", lambda file, **how: files.append(file) or read(file, **how)
    )
    monkeypatch.setattr(loading, "SMALLEST_CACHED", 0)
    monkeypatch.setattr(cache, "SETTLING_SECONDS", -1)
    return files


def contents(file):
    found = perception_questions(file)
    return found.record(), [(q.id, q.details, q.pictures.load()) for q in found.questions.values()]


def test_a_later_run_has_the_same_questions_without_reading_the_file(readings):
    file = write_rows([row(0, hint="é"), row(1, index="b")])
    assert contents(file) == contents(file)
    assert len(readings) == 1


def test_an_edit_that_keeps_the_size_and_the_date_is_noticed():
    file = write_rows([row(0, answer="1")])
    contents(file)
    before = os.stat(file)
    while os.stat(file).st_ctime_ns == before.st_ctime_ns:
        write_rows([row(0, answer="2")])
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert perception_questions(file).questions[0].answer == "2"


def test_a_file_that_was_just_written_or_points_to_images_is_read_each_time(readings, monkeypatch):
    Path("a.png").write_bytes(picture())
    file = write_rows([row(0, image="a.png")])
    assert contents(file) == contents(file)
    monkeypatch.setattr(cache, "SETTLING_SECONDS", 600)
    file = write_rows(1)
    assert contents(file) == contents(file)
    assert len(readings) == 4


@pytest.mark.parametrize(
    "damage", [lambda text: text[:99], lambda text: text.replace('"answer":"0"', '"answer":"9"')]
)
def test_a_damaged_cache_is_ignored(damage):
    clean = contents(file := write_rows(2))
    [kept] = Path(".cache/eyechart").iterdir()
    whole = kept.read_text()
    kept.write_text(damage(whole))
    assert kept.read_text() != whole
    assert contents(file) == clean


def test_a_cache_that_cannot_be_written_or_is_shared_changes_nothing():
    Path(".cache").write_text("not a folder")
    clean = contents(file := write_rows(9))
    Path(".cache").unlink()
    with ThreadPoolExecutor(4) as runs:
        assert list(runs.map(contents, [file] * 8)) == [clean] * 8


def test_what_was_read_for_an_import_is_not_kept_for_a_run():
    file = write_rows([row(0, image=[uri(AWKWARD["float to 1"])])])
    with setting(are_optional, True):
        perception_questions(file)
    assert perception_questions(file).questions[0].pictures.identities[0].endswith(" rescued")


def test_another_version_of_the_code_reads_the_file_again(readings, monkeypatch):
    contents(file := write_rows(1))
    monkeypatch.setattr(cache, "_installed", lambda: [0, 0])
    contents(file)
    assert len(readings) == 2


def test_a_benchmark_that_reads_the_same_file_in_its_own_way_gets_its_own_questions(readings):
    contents(file := write_rows(1))
    own = replace(PERCEPTIONBENCH, question=lambda row: replace(to_question(row), answer="mine"))
    assert loading.load_questions(own, TaskOptions(file)).questions[0].answer == "mine"
    assert len(readings) == 1
