import pytest

from eyechart.errors import EyechartError
from eyechart.files.readers import read_rows
from eyechart.files.rows import Columns

TABLE = 'image~question~answer\na.png~"Red, or; blue?"~red\nb.png~"Two\nlines"~3\n'
FIELDS = [
    {"image": "a.png", "question": "Red, or; blue?", "answer": "red"},
    {"image": "b.png", "question": "Two\nlines", "answer": "3"},
]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (file := tmp_path / "mine.csv").write_bytes(text.encode())
        return file

    return save


@pytest.mark.parametrize("required", [[], ["image"]])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "title",
    ["", "sep=~\n", "Cups, v2\n", '"Cups, plates, forks"~~\n~~\n', "Cups\nExported~today~\n\n"],
)
def test_the_header_is_found_below_a_title(saved, title, separator, required):
    rows = list(read_rows(saved((title + TABLE).replace("~", separator)), Columns(required)))
    first = title.count("\n") + 2
    assert [row.fields for row in rows] == FIELDS
    assert [row.place for row in rows] == [f"line {first}", f"line {first + 1}"]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Cups, v2\nimage,answer\na.png,3", {"image": "a.png", "answer": "3"}),
        (",image,answer\nx,cat,dog", {"image": "cat", "answer": "dog"}),
        ("id, image, right?\nx,cat,dog", {"id": "x", "image": "cat", "right?": "dog"}),
        ("image,answer,\na.png,3,a note", {"image": "a.png", "answer": "3"}),
        ("image;answer\na.png;1,5\n\ufeffImage;Answer", {"image": "a.png", "answer": "1,5"}),
        ("```csv\nimage,answer\na.png,3\n```", {"image": "a.png", "answer": "3"}),
        ("sep=:\nimage:answer\na.png:3", {"image": "a.png", "answer": "3"}),
    ],
)
def test_a_header_is_told_from_a_title_and_from_a_row(saved, text, fields):
    assert [row.fields for row in read_rows(saved(text))] == [fields]


def test_a_line_inside_a_cell_is_no_header(saved):
    rows = read_rows(saved('image;right?\na.png;"Which?\nA,b,c\nD,e,f\nG"\n'))
    assert [row.fields for row in rows] == [{"image": "a.png", "right?": "Which?\nA,b,c\nD,e,f\nG"}]


def test_a_lacking_column_is_named_even_if_there_is_no_row(saved):
    with pytest.raises(EyechartError, match='no column "answer"'):
        list(read_rows(saved("image,question\n"), Columns(["image", "answer"])))


def test_a_stray_quotation_mark_in_a_title_hides_no_known_header(saved):
    assert len(list(read_rows(saved('"Cups\n"image","answer"\na.png,3'), Columns(["image"])))) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,answer\na.png,3\nb.png,1,5", "line 3: it has 3 cells, and the header 2"),
        ("PK\x03\x04", "an Excel workbook"),
        ("", "line 1: expected a header"),
    ],
)
def test_a_bad_table_is_refused(saved, text, cause):
    with pytest.raises(EyechartError, match=cause):
        list(read_rows(saved(text)))
