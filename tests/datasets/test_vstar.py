import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.datasets.choices import Choices, rotated_letter
from eyechart.errors import EyechartError
from eyechart.tasks.vstar_bench import PUBLISHED
from tests.loading import vstar_questions
from tests.vstar import (
    LAYOUTS,
    question,
    questions,
    text,
    write_folders,
    write_jsonl,
    write_parquet,
    write_tsv,
)


def read(path, **options):
    return list(vstar_questions(str(path), **options).questions.values())


def right_option(q):
    return Choices.parse(q.text).options["ABCDE".index(q.answer)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("given_as", ["file", "folder"])
def test_every_layout_gives_the_same_questions(layout, given_as):
    file = LAYOUTS[layout](rows := questions(6))
    found = sorted(read(file if given_as == "file" else "copy"), key=lambda q: q.text)
    for q, row in zip(found, rows, strict=True):
        id = f"{row['category']}/{row['id']}" if layout == "folders" else row["id"]
        assert (q.id, q.details["question_id"], q.category) == (id, str(id), row["category"])
        assert right_option(q) == row["options"]["ABCD".index(row["label"])]
        assert sorted(Choices.parse(q.text).options) == sorted(row["options"])
        assert q.pictures.load() == [row["image"]]
        assert layout == "folders" or q.text == text(row)


def test_the_layouts_that_keep_the_order_have_one_hash():
    files = [write(questions(4)) for write in (write_parquet, write_jsonl, write_tsv)]
    assert len({vstar_questions(file).record().sha256 for file in files}) == 1


def test_the_original_folders_are_shuffled_evenly_even_when_questions_repeat():
    write_folders([question(0, id=n) for n in range(200)])
    letters = Counter(q.answer for q in read("copy"))
    assert all(35 <= letters[letter] <= 65 for letter in "ABCD")


def test_a_questions_order_depends_on_nothing_else():
    whole = {q.id: q.text for q in read(write_folders(questions(8)))}
    [alone] = read("copy/direct_attributes/4.json")
    assert alone.text == whole[alone.id]
    # Pinned: another order would change every score on these folders.
    assert Choices.parse(alone.text).options == ("green", "blue", "dark red", "red")
    assert all(q.text == whole[q.id] for q in read("copy/relative_position"))


def test_the_order_survives_another_unicode_form():
    spellings = {"a": "Caf\u00e9 cup?", "b": "Cafe\u0301\u00a0cup?"}
    for folder, stem in spellings.items():
        write_folders([question(0, id=n, stem=stem) for n in range(6)], folder)
    assert [q.answer for q in read("a")] == [q.answer for q in read("b")]


def test_the_extra_folders_count_only_when_named():
    write_folders([*questions(2), question(2, category="OCR"), question(3, category="GPT4V-hard")])
    assert len(read("copy")) == 2
    assert [q.id for q in read("copy", categories="ocr")] == ["OCR/2"]


def test_a_copy_with_both_layouts_is_read_in_its_published_order():
    write_folders(questions(2))
    write_jsonl(questions(2))
    assert [q.id for q in read("copy")] == [0, 1]


@pytest.mark.parametrize(
    "saved",
    [
        {"encoding": "utf-8-sig", "lineterminator": "\r\n\r\n"},
        {"encoding": "utf-16"},
        {"delimiter": ",", "name": "copy/v.csv"},
        {"delimiter": ";", "quoting": 1, "name": "copy/V.TSV"},
    ],
)
def test_a_table_saved_by_a_spreadsheet_reads_like_a_clean_one(saved):
    rows = [question(0, stem='Is it 5", or; more?', options=("None", "NA", "é", "0")), question(1)]
    write_tsv(rows, **saved)
    assert [q.text for q in read("copy")] == list(map(text, rows))


def test_a_table_row_may_borrow_anothers_image():
    first, second = read(write_tsv([question(0, like=1), question(1)]))
    assert first.pictures.load() == second.pictures.load() == [question(1)["image"]]


@pytest.mark.parametrize("label", ["b", " (B) ", "Ｂ."])
def test_a_label_may_be_dressed_up(label):
    assert read(write_jsonl([question(0, label=label)]))[0].answer == "B"


@pytest.mark.parametrize(
    ("layout", "place"), [("parquet", "row 2"), ("jsonl", "line 2"), ("tsv", "line 3")]
)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"label": "C"}, r"'C' is not one of the options \(A, B\)"),
        ({"label": "AB"}, "not one of the options"),
        ({"label": ""}, "is empty"),
        ({"options": ("", "red")}, "option A is empty"),
        ({"options": ("red",), "label": "A"}, "no options|option B is empty"),
        ({"image": b"<html>" * 50}, "is not a JPEG"),
    ],
)
def test_a_bad_row_is_refused_with_its_place_and_cause(layout, place, fault, cause):
    file = LAYOUTS[layout]([question(0), question(1, **fault)])
    with pytest.raises(EyechartError, match=f"{file.name}, {place}: .*({cause})"):
        read(file)


@pytest.mark.parametrize("layout", ["parquet", "jsonl", "tsv"])
def test_a_repeated_id_is_refused(layout):
    with pytest.raises(EyechartError, match="0 is already used on"):
        read(LAYOUTS[layout]([question(0), question(0)]))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.unlink(), "no 2.json beside it"),
        (lambda file: file.with_suffix(".jpg").unlink(), "expected one image"),
        (lambda file: file.write_text('{\n"question": }'), "2.json, line 2: broken JSON"),
        (lambda file: file.write_text('{"question": "?"}'), '"options" is missing'),
        (lambda file: file.write_text(json.dumps({"question": "?", "options": "ab"})), "a list"),
    ],
)
def test_a_damaged_original_folder_never_loses_a_question_silently(damage, cause):
    write_folders(questions(4))
    damage(Path("copy/direct_attributes/2.json"))
    with pytest.raises(EyechartError, match=cause):
        read("copy")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda whole: whole[:-50], "damaged or cut short"),
        (lambda _: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_an_unfinished_download_is_named_as_one(content, cause):
    file = write_parquet(questions(2))
    file.write_bytes(content(file.read_bytes()))
    with pytest.raises(EyechartError, match=cause):
        read("copy")


def test_shards_are_joined_and_a_missing_one_is_refused():
    write_parquet([question(0)], "copy/test-00000-of-00002.parquet")
    with pytest.raises(EyechartError, match="1 of the 2 parts"):
        read("copy")
    write_parquet([question(1)], "copy/test-00001-of-00002.parquet")
    assert [q.id for q in read("copy")] == [0, 1]


def test_an_empty_or_ambiguous_folder_is_refused():
    with pytest.raises(EyechartError, match=r"found no V\*Bench data"):
        read(".")
    write_tsv(questions(1), "a.tsv")
    write_tsv(questions(1), "b.tsv")
    with pytest.raises(EyechartError, match="Pass the one that you mean"):
        read(".")


@pytest.mark.parametrize("repo", [PUBLISHED.repo, PUBLISHED.moved_to])
def test_the_default_is_the_hubs_copy_under_either_name(hub, repo):
    hub.files[repo, PUBLISHED.names[0]] = write_parquet(questions(3)).read_bytes()
    hub.revisions[PUBLISHED.revision] = PUBLISHED.revision
    found = vstar_questions()
    assert (found.origin, found.revision) == ("altered", PUBLISHED.revision)
    assert list(found.questions) == [0, 1, 2]


def test_an_unreachable_hub_says_how_to_pass_a_file(hub):
    with pytest.raises(EyechartError, match="-T dataset=path/to/test-00000"):
        vstar_questions()


LINE = st.text("ab (A).é\\{}", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(LINE, st.lists(LINE, min_size=2, max_size=6), st.data())
def test_a_rotation_keeps_the_question_and_moves_the_label_with_its_option(stem, options, data):
    choices = Choices.parse(Choices.write(f"Q {stem}", options).text())
    assert choices.options == tuple(options)
    turn = data.draw(st.integers(0, len(options) - 1))
    turned = Choices.parse(choices.text(turn))
    assert turned.frame == choices.frame
    for letter, option in zip(choices.letters, options, strict=True):
        assert turned.options["ABCDEF".index(rotated_letter(letter, len(options), turn))] == option
