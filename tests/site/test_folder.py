import json
from pathlib import Path

import pytest

from eyechart.errors import EyechartError
from eyechart.site.site import MANIFEST, publishing

OUT = Path("out")


def publish(files, out=OUT):
    with publishing(out) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def contents():
    files = (file for file in OUT.rglob("*") if file.is_file() and file.name != MANIFEST)
    return {file.relative_to(OUT).as_posix(): file.read_text() for file in files}


def test_a_build_replaces_the_last_and_leaves_other_files():
    publish({"index.html": "1", "old.html": "1", "data/a.js": "1", "pictures/a.png": "1"})
    (OUT / "pictures/mine.png").write_text("mine")
    publish({"index.html": "2"})
    assert contents() == {"index.html": "2", "pictures/mine.png": "mine"}
    assert not (OUT / "data").exists()


def test_an_edited_page_that_is_not_built_again_is_kept_and_stops_every_build_until_it_is_moved():
    publish({"index.html": "1", "old.html": "1"})
    (OUT / "old.html").write_text("mine")
    for _ in range(2):
        with pytest.raises(EyechartError, match=r"old\.html is in the way"):
            publish({"index.html": "2"})
    assert contents() == {"index.html": "1", "old.html": "mine"}
    (OUT / "old.html").rename("mine.html")
    publish({"index.html": "2"})
    assert contents() == {"index.html": "2"}


def test_a_file_in_the_way_stops_the_build_before_it_changes_anything():
    OUT.mkdir()
    (OUT / "index.html").write_text("mine")
    with pytest.raises(EyechartError, match=r"index\.html is in the way"):
        publish({"a.html": "1", "index.html": "1"})
    assert contents() == {"index.html": "mine"}


def test_a_failed_build_leaves_the_last_one():
    publish({"index.html": "1"})
    with pytest.raises(TypeError):
        publish({"index.html": "2", "a.html": None})
    assert contents() == {"index.html": "1"}


def test_the_next_build_clears_up_after_an_interrupted_one():
    publish({"index.html": "1"})
    (OUT / "z").write_text("a file where the site wants a folder")
    with pytest.raises(EyechartError):
        publish({"index.html": "2", "questions.html": "2", "z/a.js": "2"})
    (OUT / "z").unlink()
    publish({"index.html": "3"})
    assert contents() == {"index.html": "3"}


def test_nothing_outside_the_folder_is_deleted():
    publish({"index.html": "1"})
    Path("beside.html").write_text("1")
    known = json.loads((OUT / MANIFEST).read_text())["index.html"]
    (OUT / MANIFEST).write_text(json.dumps({"../beside.html": known}))
    publish({})
    assert Path("beside.html").exists()


def test_a_damaged_list_of_files_is_an_error():
    publish({})
    (OUT / MANIFEST).write_text("[")
    with pytest.raises(EyechartError, match="damaged"):
        publish({})


@pytest.mark.parametrize("out", ["file", "file/site"])
def test_an_unwritable_folder_is_an_error(out):
    Path("file").touch()
    with pytest.raises(EyechartError, match="Can't write the site"):
        publish({}, Path(out))
