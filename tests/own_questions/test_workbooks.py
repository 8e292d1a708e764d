"""Cells with number formats, and sheets that are mostly empty."""

import asyncio
import tracemalloc
from datetime import datetime, time, timedelta

import pytest
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Target
from inspect_ai.solver import TaskState
from openpyxl.drawing.image import Image
from openpyxl.styles import PatternFill

from eyechart.tasks.visual_qa import visual_qa
from tests.own_questions.sheets import digests, read, refusal, row, workbook, write

DOLLARS = '"$"#,##0.00_);[Red]("$"#,##0.00)'
# The value, its format, its plain form, and replies that are right and wrong.
KEYS = [
    (123456789, "00000-0000", "123456789", ["12345-6789", "123456789"], ["12345-6780"]),
    (5551234567, "(000) 000-0000", "5551234567", ["(555) 123-4567", "5551234567"], ["555"]),
    (1.5, "# ?/?", "3/2", ["1 1/2", "1.5"], ["1/2"]),
    (1 / 3, "# ?/?", "1/3", ["1/3"], ["1/2"]),
    (0.1 + 0.2, "General", "0.3", ["0.3"], []),
    (0.125, "0.00", "0.13", ["0.13", "0.125"], ["0.15"]),
    (2.5, "0.0##", "2.5", ["2.5"], []),
    (0.125, "0%", "13%", ["13%", "12.5%", "0.125"], ["15%"]),
    (1234.5, DOLLARS, "1234.50", ["$1,234.50", "1234.5"], ["€1,234.50"]),
    (-5, DOLLARS, "-5.00", ["-$5.00", "($5.00)"], []),
    (5, "#,##0.00\\ [$€-407]", "5.00", ["5.00 €", "€5"], ["$5.00"]),
    (7, "000", "007", ["007", "7"], ["70"]),
    (0.00001, "0.00E+00", "0.00001", ["1.00E-05", "0.00001"], []),
    (datetime(2024, 1, 2), "dd/mm/yyyy", "2024-01-02", ["02/01/2024", "2024-01-02"], []),
    (datetime(2024, 1, 2), "dddd", "2 Jan", ["Tuesday"], []),
    (datetime(2024, 1, 1), "mmm-yy", "Jan 2024", ["Jan-24", "Jan 2024"], []),
    (time(3, 15), "h:mm", "3:15", ["3:15"], ["3:20"]),
    (time(15, 15), "h:mm AM/PM", "3:15 PM", ["3:15 PM"], []),
    (time(0, 3, 15), "mm:ss", "3:15", ["03:15", "3:15"], []),
    (timedelta(hours=30), "[h]:mm", "30:00", ["30:00"], []),
]


def with_keys(keys):
    rows = (
        ["a.png", f"Q{chr(97 + n % 26) * (1 + n // 26)}?", key[0]] for n, key in enumerate(keys)
    )
    book = workbook([list(row()), *rows])
    for line, (_, format, *_) in enumerate(keys, 2):
        book.active.cell(line, 3).number_format = format
    book.save(write("", "q.xlsx"))
    return "q.xlsx"


def test_a_key_matches_as_it_is_shown_and_by_its_value():
    cases = [(key, reply) for key in KEYS for reply in (*key[3], *key[4])]
    task = visual_qa(with_keys([key for key, _ in cases]), judge="match")

    def is_right(sample, reply):
        output, target = ModelOutput.from_content("a/b", f"ANSWER: {reply}"), Target(sample.target)
        state = TaskState(
            "a/b", sample.id, 1, "", [], target, output=output, metadata=sample.metadata
        )
        return asyncio.run(task.scorer[0](state, target)).value == 1

    found = [(reply, is_right(s, reply)) for s, (_, reply) in zip(task.dataset, cases, strict=True)]
    assert found == [(reply, reply in key[3]) for key, reply in cases]


def test_a_keys_digest_is_that_of_its_plain_form():
    formatted = digests(with_keys(KEYS))
    assert formatted == digests(with_keys([(key[2], "@") for key in KEYS]))


def test_options_are_sent_with_what_their_format_says():
    book = workbook([[*row(), "A", "B"], *[["a.png", "Which?", 6, 5, 6]] * 3])
    for line, format in enumerate([DOLLARS, '0 "kg"', "#,##0.0"], 2):
        for column in (3, 4, 5):
            book.active.cell(line, column).number_format = format
    book.save(write("", "q.xlsx"))
    assert read("q.xlsx") == [(["$5.00", "$6.00"], "B"), (["5 kg", "6 kg"], "B"), (["5", "6"], "B")]


@pytest.mark.parametrize("place", ["E1048576", "XFD1", "XFD1048576"])
def test_a_coloured_cell_far_away_costs_nothing(place):
    expected = digests(write([row()] * 5, "clean.xlsx"))
    book = workbook([list(row()), *[list(row().values())] * 5])
    book.active[place].fill = PatternFill("solid", fgColor="FFFF00")
    book.save("q.xlsx")
    tracemalloc.start()
    try:
        assert digests("q.xlsx") == expected
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_picture_that_is_pasted_on_a_question_stops_the_run():
    expected = digests(write([row()]))
    book = workbook([["Audit"], list(row()), list(row().values())])
    book.active.add_image(Image("b.png"), "C1")
    book.save("q.xlsx")
    assert digests("q.xlsx") == expected
    book = workbook([list(row()), list(row().values())])
    book.active.add_image(Image("b.png"), "D2")
    book.save("q.xlsx")
    assert refusal("q.xlsx").startswith("q.xlsx, row 2: a picture is pasted on this row")
    assert digests("q.xlsx", columns={"image": ["image"]}) == expected
