import base64
import json
import struct
import tracemalloc
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eyechart.errors import EyechartError
from eyechart.media.images import BadImage
from tests.files import picture, row, uri, write_rows
from tests.loading import perception_questions

ROWS = [row(0, problem="<|image_1|>几个\u2028é?"), row(1), row(2)]
LINES = [json.dumps(each, ensure_ascii=False) for each in ROWS]


def reading(path):
    questions = perception_questions(str(path))
    images = [question.pictures.load() for question in questions.questions.values()]
    return questions.record().sha256, list(questions.questions), images


def relined(change):
    return "\n".join(json.dumps(change(each)) for each in ROWS).encode()


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + picture()[24:29]
    return picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]


ORDINARY = {
    "bom": "\n".join(LINES).encode("utf-8-sig"),
    "crlf": "\r\n".join([*LINES, ""]).encode(),
    "cr": "\r".join(LINES).encode(),
    "blank rows": "\n \n\n".join(["", *LINES, ""]).encode(),
    "utf-16": "\r\n".join(LINES).encode("utf-16"),
    "array": json.dumps(ROWS, indent=2).encode(),
    "upper-case keys": relined(lambda r: {key.upper(): value for key, value in r.items()}),
    "numbers as text": relined(lambda r: r | {"index": str(r["index"]), "answer": r["index"]}),
    "float index": relined(lambda r: r | {"index": float(r["index"])}),
    "one image": relined(lambda r: r | {"image": r["image"][0]}),
    "bare base64": relined(lambda r: r | {"image": r["image"][0].partition(",")[2]}),
    "category case": relined(lambda r: r | {"error_category": f" {r['error_category'].upper()}"}),
    "null hint": relined(lambda r: r | {"hint": None, "extra": {"a": 1, "A": 2}}),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_reads_like_a_clean_one(form):
    Path("other.jsonl").write_bytes(ORDINARY[form])
    assert reading("other.jsonl") == reading(write_rows(ROWS))


BAD_LINES = [
    ('{"index": 7, "problem": "cut', "broken JSON at column 25"),
    ("[1, 2]", "must be a JSON object"),
    ("[" * 100_000, "broken JSON"),
    ('{"answer": 1, "answer": 2}', '"answer" is given twice'),
    (row(0), "index 0 is already used on line 1"),
    (row(7, index="0"), "index 0 is already used on line 1"),
    (row(7, answer=" "), '"answer" is empty'),
    (row(7, answer=None), '"answer" is empty'),
    (row(7, answer=float("nan")), '"answer" is empty'),
    (row(7, answer=["1", "2"]), '"answer" must be text or a number'),
    (row(7, problem="\ud83d"), "surrogate"),
    (row(7, image=None), "image 1 must be a data URI or a path"),
    (row(7, image=[uri(picture()), uri(b"<html>")]), "image 2 is not a JPEG, PNG"),
    (row(7, image="data:image/png;base64,¿?"), "image 1 is not a JPEG, PNG"),
    (row(7, image="absent.png"), "image 1 ('absent.png') was not found"),
    (row(7, image="data.jsonl"), "is not a JPEG, PNG"),
    (row(7, image="http://127.0.0.1:9/a.png"), "is a URL"),
    (row(7, image=uri(png_claiming(13_300, 13_300))), "is 13300×13300, more than the limit"),
    (row(7, image=uri(png_claiming(90_000, 90_000))), "more than the limit"),
    *(
        ({key: value for key, value in row(7).items() if key != name}, f'"{name}" is missing')
        for name in ("index", "problem", "image", "answer", "error_category")
    ),
]


@pytest.mark.parametrize(("line", "cause"), BAD_LINES, ids=[cause for _, cause in BAD_LINES])
def test_a_bad_row_is_named_with_its_file_line_and_cause(line, cause):
    file = Path("data.jsonl").absolute()
    text = f"{LINES[0]}\n\n{line if isinstance(line, str) else json.dumps(line)}\n{LINES[1]}\n"
    file.write_text(text, encoding="utf-8")
    with pytest.raises(EyechartError) as refusal:
        perception_questions(file.name)
    assert refusal.value.message.startswith(f"{file}, line 3: ")
    assert cause in refusal.value.message


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "has no questions"),
        (b'\xef\xbb\xbf\n{"answer": "\xe9"}', "line 2: byte 13 is not UTF-8"),
        (f"[\n{LINES[1]},\n{{\n'a'}}]".encode(), "line 4: broken JSON"),
        (f"[\n{LINES[1]},".encode(), 'line 2: broken JSON: the closing "]"'),
    ],
)
def test_a_bad_file_is_refused(content, message):
    Path("data.jsonl").write_bytes(content)
    with pytest.raises(EyechartError, match=message):
        perception_questions("data.jsonl")


def test_an_absent_file_is_not_replaced_by_other_data():
    with pytest.raises(EyechartError, match=r"absent\.jsonl: no such file"):
        perception_questions("absent.jsonl")


def test_a_row_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr("eyechart.files.text.MAX_ROW_BYTES", 5000)
    with pytest.raises(EyechartError, match="line 2: the row is longer than the limit of 5,000"):
        perception_questions(write_rows([row(0), row(1, problem="?" * 5000)]))


def test_image_paths_are_relative_to_the_file():
    Path("set/pictures").mkdir(parents=True)
    Path("set/pictures/a.png").write_bytes(picture(seed=5))
    write_rows([row(0, image=["pictures/a.png", "pictures\\a.png"])], "set/data.jsonl")
    assert reading("set/data.jsonl")[2] == [[picture(seed=5)] * 2]


def test_a_decimal_answer_keeps_its_digits():
    Path("data.jsonl").write_text(LINES[1].replace('"answer": "1"', '"answer": 0.50'))
    assert perception_questions("data.jsonl").questions[1].answer == "0.50"


def test_a_file_may_have_its_own_categories_or_none():
    own = [
        row(0, error_category="Cars"),
        row(1, error_category="cars"),
        row(2, error_category="OCR"),
    ]
    questions = perception_questions(write_rows(own))
    assert [q.category for q in questions.questions.values()] == ["Cars", "Cars", "ocr_error"]
    assert list(questions.only("CARS").questions) == [0, 1]
    assert list(questions.only(["ocr"]).questions) == [2]
    with pytest.raises(EyechartError, match=r"no questions in 'Boats'\. It has Cars, OCR"):
        questions.only("Cars,Boats")
    none = {key: value for key, value in row(0).items() if key != "error_category"}
    assert perception_questions(write_rows([none])).questions[0].category == "uncategorised"


@pytest.mark.parametrize(
    "change", [{"answer": "9"}, {"problem": "?"}, {"image": uri(picture(seed=9))}]
)
def test_the_content_hash_follows_the_content(change):
    assert reading(write_rows([row(0)]))[0] != reading(write_rows([row(0, **change)]))[0]


def test_an_image_edited_after_indexing_is_not_sent():
    question = perception_questions(write_rows(1)).questions[0]
    write_rows([row(0, image=[uri(picture(seed=9))])])
    with pytest.raises(BadImage, match=r"data\.jsonl, line 1 were changed"):
        question.pictures.load()


def test_the_index_does_not_hold_the_images():
    image = uri(picture(size=(300, 300)))
    file = write_rows([row(n, image=image) for n in range(40)])
    perception_questions(file)  # Imports are not the index.
    tracemalloc.start()
    questions = perception_questions(file)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(questions.questions) == 40
    assert held < len(image)


@settings(max_examples=30)
@given(
    texts=st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=4),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    escaped=st.booleans(),
)
def test_every_row_is_found_again_by_its_offset(tmp_path_factory, texts, end, escaped):
    rows = [row(n, problem=text) for n, text in enumerate(texts)]
    file = tmp_path_factory.mktemp("rows") / "data.jsonl"
    file.write_bytes(end.join(json.dumps(each, ensure_ascii=escaped) for each in rows).encode())
    questions = perception_questions(file).questions.values()
    assert [question.text for question in questions] == texts
    assert [q.pictures.load() for q in questions] == [
        [base64.b64decode(each["image"][0].partition(",")[2])] for each in rows
    ]
