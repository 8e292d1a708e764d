"""The numbers that a reply gives, the conventions' arithmetic, and how boxes are marked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eyechart.errors import EyechartError
from eyechart.rules.boxes import Box, judge
from eyechart.rules.coordinates import Convention, extent_of
from eyechart.rules.points import read_location


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        ("(200,10),(344,143)", (200, 10, 344, 143)),
        ("cup(200,10),(344,143)", (200, 10, 344, 143)),
        ("[[12, 34], [56, 78]]", (12, 34, 56, 78)),
        ('{"point": [40, 615], "label": "No. 1, 2"}', (40, 615)),
        ('{"name": "left_click", "arguments": [2097, 923]}}', (2097, 923)),
        ('{"arguments": "{\\"coordinate\\": [5, 6]}"}', (5, 6)),
        ("click(point='<point>723 417</point>')", (723, 417)),
        ("click(start_box='100,200')", (100, 200)),
        ("<bbox>1 2 30 40</bbox>", (1, 2, 30, 40)),
        ("<|begin_of_box|>(1,2,30,40)<|end_of_box|>", (1, 2, 30, 40)),
        ("<|begin_of_box|>15, 20<|end_of_box|>", (15, 20)),
        ('<points coords="1 1 615 040">cup</points>', (615, 40)),
        ('<points x1="61.5" y1="40.4" alt="cup">cup</points>', (61.5, 40.4)),
        ("<loc0100><loc0200><loc0500><loc0900> cup", (100, 200, 500, 900)),
        ("pyautogui.click(0.41, 0.07)", (0.41, 0.07)),
        ('{"y": 7, "x": 3}', (3, 7)),
        ("**x**: 512\n**y**: 300", (512, 300)),
        ('{"ymin": 2, "xmin": 1, "ymax": 4, "xmax": 3}', (1, 2, 3, 4)),
        ('{"x": 10, "y": 20, "width": 5, "height": 6}', (10, 20, 15, 26)),
        ("512, 300", (512, 300)),
        ("512 300", (512, 300)),
        ("It is at 512, 300.", (512, 300)),
        ("ANSWER: 1, 2, 30, 40", (1, 2, 30, 40)),
        ("（512，300）", (512, 300)),
        ("(61.5%, 40.4%)", (61.5, 40.4)),
        (r"$\boxed{(512, 300)}$", (512, 300)),
        ("First I thought (1, 2), but it is at (30, 40).", (30, 40)),
        ("It is at (30, 40), not at (1, 2).", (30, 40)),
        ("(30, 40), on a scale of [0, 1000]", (30, 40)),
        ("[30, 40], where (0, 0) is the top left.", (30, 40)),
        ("At (30, 40). The image size is (1920, 1080).", (30, 40)),
        ("(0, 0)", (0, 0)),
        ("", None),
        ("I can't find it in this 1920x1080 image.", None),
        ("There are 1,000 pixels across.", None),
        ("Perhaps icons 1, 2, 3 or 4.", None),
        ("[x, y]", None),
        ("[1, 2, 3]", None),
        ('{"bbox_2d": [14, 135, 13', None),
        ("click(x=0.41, y=0.0", None),
    ],
)
def test_a_reply_gives_its_last_numbers_as_they_are_written(reply, numbers):
    found = read_location(reply)
    assert (found and found.numbers) == numbers


def test_a_box_may_be_given_as_two_corners_or_before_its_centre():
    for reply in ("Top left (1, 2), and bottom right (30, 40).", "[1, 2, 30, 40], around (15, 21)"):
        assert read_location(reply, needs_box=True).numbers == (1, 2, 30, 40)


def test_bare_numbers_that_the_token_limit_may_have_cut_are_not_read():
    assert read_location("It is at 512, 3", cut_off=True) is None


@given(st.text("0123456789 ,.xy=:()[]<>\n-\"'e%", max_size=60))
def test_any_text_gives_two_numbers_or_four_or_none(text):
    assert (found := read_location(text)) is None or len(found.numbers) in (2, 4)


@pytest.mark.parametrize(
    ("name", "size", "extent"),
    [
        ("claude", (1920, 1080), (1456, 819)),
        ("claude", (1075, 1520), (924, 1307)),
        ("Qwen2.5-VL", (3840, 2160), (3836, 2156)),
        ("qwen", (6016, 3384), (4760, 2688)),
        ("openai", (4096, 2048), (1536, 768)),
        ("side:1024_yx", (2048, 512), (1024, 256)),
        ("fit:1280x800", (1000, 1000), (800, 800)),
        ("pixel", (5, 6), (5, 6)),
        ("thousandths", (5, 6), (1000, 1000)),
    ],
)
def test_a_convention_has_the_vendors_sizes_and_its_name_reads_back(name, size, extent):
    convention = Convention.named(name)
    assert extent_of(*convention[:2], size) == extent
    assert Convention.named(str(convention)) == convention


@pytest.mark.parametrize("name", ["inches", "side", "side:0", "pixels:4", "area:big"])
def test_an_unknown_convention_is_refused(name):
    with pytest.raises(EyechartError, match="expected auto, pixels"):
        Convention.named(name)


@pytest.mark.parametrize(
    ("rule", "said", "verdict"),
    [
        ("point", (10, 40), "hit"),
        ("point", (0, 0, 40, 60), "hit"),
        ("point", (31, 30), "near"),
        ("point", (60, 30), "far"),
        ("box", (10, 20, 20, 40), "hit"),
        ("box", (10, 20, 19.9, 40), "near"),
        ("box", (29, 39, 50, 60), "far"),
    ],
)
def test_edges_and_an_overlap_of_a_half_are_hits(rule, said, verdict):
    assert judge(rule, Box.around(said), [Box(10, 20, 30, 40)]) == verdict


@pytest.mark.parametrize("reply", ["click(point='120 340')", '<click coords="120 340"/>'])
def test_numbers_in_a_quoted_argument_need_no_brackets(reply):
    assert read_location(reply).numbers == (120, 340)
