"""Formats, sheets as people save them, and bad rows."""

import base64
import json
from datetime import date
from decimal import Decimal
from pathlib import Path
from string import ascii_uppercase

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.own_questions.sheets import (
    FORMATS,
    PICTURES,
    digests,
    read,
    refusal,
    row,
    samples,
    workbook,
    write,
)

MIXED = [
    row(id=1, options="red | blue", answer="b"),
    row(
        id=2, image="b.png;c.png", question='How many "€", in all?\nCount.', options="", answer="4"
    ),
]
CLEAN = "id,image,question,answer\n1,a.png,How many?,4\n2,b.png,What?,cat\n"


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_gives_the_same_mix_of_choice_and_open_questions(format):
    sheet = write(MIXED, f"team/q.{format}")
    assert read(sheet) == [(["red", "blue"], "B"), ([], "4")]
    assert digests(sheet) == digests("team") == digests(write(MIXED))


def test_a_json_file_may_hold_its_questions_under_a_key():
    wrapped = write(json.dumps({"version": 2, "questions": MIXED}), "q.json")
    assert digests(wrapped) == digests(write(MIXED))


@pytest.mark.parametrize(
    "text",
    [
        f'Shelf audit, "May",,\n\n{CLEAN}',
        CLEAN.replace("\n", "\n\n,,,\n"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\r\n"),
        CLEAN.replace("1,", "1.0,").replace("4", "4.0"),
        f"\ufeff{CLEAN}",
        CLEAN.replace("2,b", "id,image,question,answer\n2,b"),
        f"{CLEAN}3,,,\n4,,,\nTotal,,,\n",
    ],
)
def test_a_sheet_as_people_save_it_reads_like_a_clean_one(text):
    assert digests(write(text, "saved.csv")) == digests(write(CLEAN, "clean.csv"))


def test_a_stray_comma_is_noticed_where_it_pushes_only_a_blank_off_the_row():
    sheet = write("image,question,answer,note\na.png,Red, or blue?,red,\na.png,What?,x,\n", "q.csv")
    assert refusal(sheet) == "q.csv, line 2: it has 5 cells, and the header 4"


def test_a_workbook_may_have_notes_a_title_and_merged_cells():
    expected = digests(write([row(), row(question="What?", answer=4)]))
    rows = [["Audit"], [], [None, "Image", "Question", "Answer"], [None, "a.png", "Which?", "red"]]
    book = workbook([*rows, [None, None, "What?", 4.0]])
    book.active.merge_cells("B4:B5")
    book.create_sheet("Notes", 0).append(["Ask Ana", "about these"])
    book.save("q.xlsx")
    assert digests("q.xlsx") == expected
    book.copy_worksheet(book["Sheet"]).title = "Old"
    book["Old"]["D4"] = None
    book.save("q.xlsx")
    assert "the sheets Sheet, Old could each be the data" in refusal("q.xlsx")
    assert digests("q.xlsx", sheet="sheet") == expected
    assert refusal("q.xlsx", sheet="Old") == 'q.xlsx, row 4: the field "answer" is empty'


@pytest.mark.parametrize(
    ("column", "answer"),
    [
        ([Decimal("1.50")], "1.50"),
        ([date(2024, 1, 2)], "2024-01-02"),
        (pyarrow.array([0.1], pyarrow.float32()), "0.1"),
        ([4.0], "4"),
    ],
)
def test_parquets_types_are_read_as_they_were_written(column, answer):
    table = pyarrow.table({"image": ["a.png"], "question": ["What?"], "answer": column})
    pyarrow.parquet.write_table(table, write("", "q.parquet"))
    assert read("q.parquet") == [([], answer)]


def test_a_class_label_is_read_as_its_name():
    features = {"label": {"_type": "ClassLabel", "names": ["no", "yes"]}, "tags": [{}]}
    table = pyarrow.table(
        {"image": ["a.png"] * 2, "question": ["Is it?"] * 2, "label": [1, 0]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pyarrow.parquet.write_table(table, write("", "q.parquet"))
    assert read("q.parquet") == [([], "yes"), ([], "no")]


def test_a_hub_dataset_is_read_by_its_id_from_its_test_split(hub, capsys):
    hub.revisions = dict.fromkeys(["main", "c" * 40], "c" * 40)
    for split, answer in {"train": "blue", "test": "red"}.items():
        image = {"bytes": PICTURES["a.png"], "path": "elsewhere.png"}
        data = Path(write([row(image=image, answer=answer)], "q.parquet")).read_bytes()
        hub.files["lab/shelves", f"data/{split}-00000-of-00001.parquet"] = data
    assert digests("lab/shelves") == digests(write([row()]))
    assert "Licence: mit" in capsys.readouterr().err
    assert read("lab/shelves", files="data/train*") == [([], "blue")]
    assert "lab/none: no such file or folder here" in refusal("lab/none")


def test_a_hub_datasets_paths_name_its_own_files_and_never_local_ones(hub):
    hub.revisions = dict.fromkeys(["main", "c" * 40], "c" * 40)
    rows = [row(image="b.png"), row(image=str(Path("a.png").absolute())), row(image="c.png")]
    hub.files["lab/shelves", "test/metadata.csv"] = Path(write(rows, "q.csv")).read_bytes()
    hub.files["lab/shelves", "test/b.png"] = PICTURES["a.png"]
    message = refusal("lab/shelves")
    assert "is outside the dataset lab/shelves" in message
    assert "('c.png') is not in the dataset lab/shelves" in message
    assert digests("lab/shelves", skip_bad=True) == digests(write([row()]))


def test_vlmevalkits_table_shares_images_and_adds_its_hint():
    image = base64.b64encode(PICTURES["b.png"]).decode()
    rows = [
        ["index", "question", "hint", "A", "B", "C", "answer", "image"],
        [7, "Which?", "", "None", "NA", "", "B", image],
        [8, "What?", "Look up.", "x", "y", "z", "C", 7],
    ]
    same = [
        row(id=7, image="b.png", options=["None", "NA"], answer="B"),
        row(id=8, image="b.png", question="Hint: Look up.\nWhat?", options="x|y|z", answer="C"),
    ]
    assert digests(write(rows, "Kit.tsv")) == digests(write(same))


def test_ids_a_million_apart_are_not_copies_without_an_original():
    rows = [
        row(id=1_000_001, A="red", B="blue"),
        row(id=2_000_001, image="b.png", A="red", B="blue"),
    ]
    assert [each.metadata.get("group") for each in samples(write(rows, "q.csv"))] == [None, None]


@pytest.mark.parametrize(
    ("format", "unit", "first"),
    [("csv", "line", 2), ("xlsx", "row", 2), ("jsonl", "line", 1), ("parquet", "row", 1)],
)
def test_all_bad_rows_are_listed_at_once_and_can_be_skipped(format, unit, first):
    faults = [
        {},
        {"answer": ""},
        {"question": " "},
        {"image": "gone.png"},
        {"image": ""},
        {"id": 0},
    ]
    sheet = write([row(id=n) | fault for n, fault in enumerate(faults)], f"q.{format}")
    causes = [
        'the field "answer" is empty',
        'the field "question" is empty',
        f"image 1 ('gone.png') was not found; paths are relative to {Path.cwd()}",
        "it has no image. Give a file's path; a picture pasted into a sheet isn't read",
        f"the id 0 is already used on {unit} {first}",
    ]
    assert refusal(sheet).splitlines() == [
        "5 rows can't be used:",
        *(f"  {sheet}, {unit} {n}: {cause}" for n, cause in enumerate(causes, first + 1)),
        "To ask the other questions without them, add -T skip_bad=true.",
    ]
    assert [each.id for each in samples(sheet, skip_bad=True)] == [0]


WORDS = st.from_regex(r"[a-zé猫]{2,5}(?:[,;\"'] [a-z]{2,5})?", fullmatch=True)
QUESTIONS = st.lists(
    st.tuples(st.lists(WORDS, min_size=1, max_size=5, unique=True), st.integers(0, 4)),
    min_size=1,
    max_size=4,
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    QUESTIONS,
    st.sampled_from(FORMATS),
    st.sampled_from(["columns", "bars", "list", "question"]),
    st.sampled_from(["upper", "lower", "text"]),
)
def test_any_layout_gives_back_the_options_and_answers_written(questions, format, layout, naming):
    rows, expected = [], []
    for options, place in questions:
        letter, text = list(zip(ascii_uppercase, options, strict=False))[place % len(options)]
        options = options if len(options) > 1 else []
        lettered = dict(zip("ABCDE", options, strict=False))
        fields = {
            "columns": dict.fromkeys("ABCDE", "") | lettered,
            "bars": {"options": " | ".join(options)},
            "list": {"options": json.dumps(options)},
            "question": {
                "question": "Which?" + "".join(f"\n{n}. {o}" for n, o in lettered.items())
            },
        }[layout]
        answer = {"upper": letter, "lower": letter.lower()}.get(naming, text) if options else text
        rows.append(row(**fields, answer=answer))
        expected.append((options, letter if options else text))
    assert read(write(rows, f"q.{format}")) == expected
