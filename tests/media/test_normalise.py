"""No conversion wipes out a picture, and no page is lost."""

import hashlib
import io
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, TiffImagePlugin

from eyechart.media.crop import CropBox, crop, enlarged_parts
from eyechart.media.fit import ImageLimits, fit
from eyechart.media.images import upright
from eyechart.tasks.visual_qa import visual_qa
from tests.catalog.choice_sets import mmstar
from tests.files import encoded, noise, opened, uri, write_rows
from tests.files import row as published_row
from tests.loading import perception_questions
from tests.media.awkward import (
    AWKWARD,
    BLACK,
    SIZE,
    WHITE,
    WIPED_ON_WHITE_OR_CLIPPED,
    as_servers_see,
    contrast,
    deep,
    marks,
    transparent,
)
from tests.own_questions.sheets import ask, row, write
from tests.running import run

PLAIN = 40
"""A contrast, out of 255."""


def conversions(data):
    """By fitting, zoom, a diagnosis, and previews or the site. Each shows the whole picture."""
    fitted = fit(data, ImageLimits(formats=("jpeg",), side=80, image_bytes=1800)).data
    [part] = enlarged_parts(data, [(0, 0, *SIZE)], 1)
    for each in (fitted, crop(data, CropBox(0, 0, *SIZE), SIZE), part):
        yield from as_servers_see(each)
    yield upright(data, 48)


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_picture_survives_every_conversion(name):
    data = AWKWARD[name]
    assert min(contrast(image) for image in conversions(data)) >= PLAIN


COLOURS = st.sampled_from([WHITE, BLACK]) | st.tuples(*[st.integers(0, 255)] * 3)


@settings(max_examples=30)
@given(COLOURS, COLOURS, COLOURS, st.sampled_from(["png", "tiff", "webp"]))
def test_any_two_inks_on_a_clear_ground_show(first, second, under, format):
    data = encoded(transparent(first, second, under=under), format, lossless=True)
    assert min(contrast(image) for image in conversions(data)) >= 10


@given(
    st.one_of(
        st.tuples(st.just(dtype), st.lists(values, min_size=3, max_size=3, unique_by=repr))
        for dtype, values in [
            (np.float32, st.floats(width=32).map(lambda value: value + 0.0)),
            (np.int32, st.integers(-(2**31), 2**31 - 1)),
            (np.uint16, st.integers(0, 65535)),
        ]
    )
)
def test_any_two_deep_levels_are_told_apart_beside_any_third(case):
    dtype, (ink, ground, stray) = case
    values = marks(ink, ground=ground, dtype=dtype)
    values[0, 0] = stray
    assert contrast(upright(encoded(Image.fromarray(values), "tiff"))) >= 7


def test_unsigned_32_bit_levels_keep_their_order():
    signed = struct.pack("<HHIH", 339, 3, 1, 2)
    data = deep(-1, 5, np.int32).replace(signed, signed[:-2] + b"\1\0")
    assert [upright(data).getpixel((x, 32)) for x in (24, 48)] == [WHITE, BLACK]


def test_a_crop_has_the_ground_of_its_whole_picture():
    data = encoded(transparent(WHITE, BLACK))
    empty = opened(crop(data, CropBox(0, 0, 48, 64), SIZE)).getpixel((2, 2))
    assert empty == upright(data).getpixel((2, 2)) != WHITE


@pytest.mark.parametrize("max_side", [None, 80])
@pytest.mark.parametrize("whose", ["own", "catalog"])
def test_every_server_sees_an_awkward_picture(server, whose, max_side):
    server.reply, images = lambda request: "red", list(map(uri, AWKWARD.values()))
    if whose == "own":
        ask(write([row(image=images)]), args={"max_side": max_side}, log_images=False)
    else:
        rows = write_rows([published_row(0, image=images)])
        run(rows, judge=None, args={"judge": "match", "max_side": max_side}, log_images=False)
    [request] = server.requests
    sent = zip(AWKWARD, request.images, strict=True)
    assert [n for n, part in sent if min(map(contrast, as_servers_see(part.data))) < PLAIN] == []


def test_only_a_picture_that_white_or_clipping_wiped_out_has_a_new_identity():
    def new(questions):
        [question] = questions.questions.values()
        found = zip(AWKWARD.items(), question.pictures.identities, strict=True)
        return {name for (name, data), own in found if own != hashlib.sha256(data).hexdigest()}

    images = list(map(uri, AWKWARD.values()))
    assert new(visual_qa(write([row(image=images)])).questions) == set(WIPED_ON_WHITE_OR_CLIPPED)
    in_catalog = new(perception_questions(write_rows([published_row(0, image=images)])))
    assert {"float to 1", "12 bits of 16"} <= in_catalog <= set(WIPED_ON_WHITE_OR_CLIPPED)


def several(format, seeds=(0, 1, 2), **options):
    first, *others = (noise(seed=seed) for seed in seeds)
    return encoded(first, format, save_all=True, append_images=others, **options)


def with_thumbnail(first):
    parts = [(noise(), {}), (noise((6, 4)), {254: 1})]
    with TiffImagePlugin.AppendingTiffWriter(out := io.BytesIO()) as file:
        for image, tags in reversed(parts) if first else parts:
            image.save(file, "tiff", tiffinfo=tags)
            file.newFrame()
        return out.getvalue()


@pytest.mark.parametrize("format", ["tiff", "gif", "webp", "png"])
def test_each_page_or_frame_of_an_image_is_sent(server, format):
    server.reply = lambda request: "red"
    ask(write([row(image=uri(several(format)))]))
    assert len({part.sha256 for part in server.requests[0].images}) == 3


def test_a_thumbnail_a_cameras_second_picture_and_a_repeated_frame_are_no_pages(server):
    images = [with_thumbnail(True), with_thumbnail(False), several("mpo"), several("png", (0, 0))]
    server.reply = lambda request: "red"
    ask(write([row(image=list(map(uri, images)))]))
    [request] = server.requests
    assert [opened(part.data).size for part in request.images] == [noise().size] * 4


def test_an_animation_in_a_benchmarks_own_data_is_asked_and_noted(server, hub):
    data = mmstar()
    data.cases[0].row["image"] = several("gif")
    data.serve(hub)
    server.reply = lambda request: "A"
    log = data.run(limit=1)
    assert len(server.requests) == 1
    assert "only the first of its 3 pages or frames" in log.samples[0].metadata["fitted"][0]
