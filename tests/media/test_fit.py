from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from eyechart.media.fit import ImageLimits, fit, fit_request, limits_of, wire_size
from eyechart.media.images import BadImage, check_intact
from tests.files import encoded, noise, opened, picture, row, uri, write_rows
from tests.running import PROTOCOLS, metrics, run, script

MIB = 1024 * 1024


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "gif"])
def test_an_image_at_the_limits_is_sent_byte_for_byte(format):
    data = picture(format)
    fitted = fit(data, ImageLimits(image_bytes=wire_size(data), side=24))
    assert (fitted.data, fitted.change) == (data, None)


@pytest.mark.parametrize("format", ["bmp", "tiff", "gif"])
def test_a_refused_format_loses_no_pixel(format):
    data = picture(format)
    sent = opened(fit(data, limits_of("google", "gemini-2.5-pro")).data)
    assert (sent.format, sent.tobytes()) == ("PNG", opened(data).convert("RGB").tobytes())


def test_an_animation_becomes_its_first_frame_and_a_cameras_second_picture_is_no_animation():
    frames = {"save_all": True, "append_images": [noise(seed=1)]}
    assert "animated" in fit(encoded(noise(), "gif", **frames), ImageLimits()).change
    assert fit(encoded(noise(), "mpo", **frames), ImageLimits()).change is None


@pytest.mark.parametrize(
    ("format", "size"),
    [("png", (60, 60)), ("jpeg", (60, 60)), ("webp", (60, 60)), ("webp", (2300, 2200))],
)
@pytest.mark.parametrize("quickly", [False, True])
def test_an_image_that_is_cut_short_is_found_out(format, size, quickly):
    data = encoded(noise((60, 60)).resize(size, Image.Resampling.NEAREST), format, method=0)
    check_intact(data, quickly=quickly)
    with pytest.raises(BadImage, match="corrupt"):
        check_intact(data[: len(data) * 3 // 4], quickly=quickly)


def test_a_png_with_a_changed_byte_is_found_out():
    data = bytearray(picture(size=(60, 60)))
    data[5000] ^= 1
    with pytest.raises(BadImage, match="corrupt"):
        check_intact(bytes(data))


def test_quality_gives_way_before_size():
    data = picture("jpeg", (300, 200), quality=100, subsampling=0)
    assert opened(fit(data, ImageLimits(image_bytes=len(data))).data).size == (300, 200)
    assert 100 < opened(fit(data, ImageLimits(image_bytes=len(data) / 6)).data).width < 300


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff"])
def test_a_fitted_image_stays_upright(format):
    stored = Image.new("RGB", (80, 40), "white")
    stored.paste("black", (0, 0, 40, 40))  # Orientation 6 shows the left side on top.
    exif = Image.Exif()
    exif[0x0112] = 6
    sent = opened(fit(encoded(stored, format, exif=exif), ImageLimits(side=40)).data)
    assert (sent.size, sent.getexif().get(0x0112)) == ((20, 40), None)
    assert sent.getpixel((10, 5))[0] < 20 < 235 < sent.getpixel((10, 35))[0]


def test_transparency_becomes_white_in_a_jpeg():
    image = noise((200, 200)).convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 64, 64))
    sent = opened(fit(encoded(image), ImageLimits(image_bytes=90_000)).data)
    assert (sent.format, sent.getpixel((8, 8))) == ("JPEG", (255, 255, 255))


def test_a_full_request_spares_its_small_images():
    small, large = picture(), picture("png", (200, 200))
    first, second = fit_request([small, large], ImageLimits(request_bytes=100_000), [1, 2])
    assert first.data == small
    assert "the request was too large" in second.change


def test_anthropic_takes_smaller_images_when_there_are_many():
    limits, wide = limits_of("anthropic", "claude-opus-4-5"), picture("png", (2100, 21))
    sizes = [opened(fit_request([wide], limits, [n])[0].data).size for n in (20, 21)]
    assert sizes == [(2100, 21), (2000, 20)]


@given(
    st.lists(st.tuples(st.integers(1, 90), st.integers(1, 90)), min_size=1, max_size=3),
    st.integers(6000, 40_000),
    st.integers(4, 100),
)
def test_whatever_is_fitted_fits(sizes, room, side):
    limits = replace(ImageLimits(), request_bytes=room, side=side, patches=4)
    fitted = fit_request([picture("png", size) for size in sizes], limits, [1] * len(sizes))
    assert sum(wire_size(image.data) for image in fitted) <= room
    assert all(limits.allows(opened(image.data).size) for image in fitted)


@pytest.mark.parametrize(
    ("api", "name", "field", "value"),
    [
        ("anthropic", "claude-opus-4-5", "image_bytes", 10 * MIB),
        ("anthropic", "bedrock/us.anthropic.claude-opus-4-5", "image_bytes", 5 * MIB),
        ("openai-api", "gateway/claude-opus-4-5", "side", 8000),
        ("google", "gemini-2.5-pro", "request_bytes", 20_000_000),
        ("openrouter", "google/gemini-2.5-pro", "request_bytes", 20_000_000),
        ("openai-api", "vllm/Qwen/Qwen2.5-VL-7B", "request_bytes", float("inf")),
    ],
)
def test_limits_follow_the_vendor_behind_the_name(api, name, field, value):
    assert getattr(limits_of(api, name), field) == value


@pytest.mark.parametrize(
    ("model", "detail"),
    [
        ("openai/gpt-4o", "high"),
        ("openai/gpt-5.4-mini", "high"),
        ("openai/gpt-5.4", "original"),
        ("openai-api/wire/gpt-5.5", "auto"),
    ],
)
def test_perceptionbench_asks_for_the_highest_detail_too(server, model, detail):
    server.reply = script()
    run(write_rows(1), model, None, {"judge": "match"})
    assert [image.detail for request in server.requests for image in request.images] == [detail]


def test_perceptionbench_fits_a_request_to_geminis_size(server, monkeypatch):
    limit, size = 300_000, (200, 190)
    monkeypatch.setattr(
        "eyechart.media.fit._GEMINI", replace(limits_of("google", ""), request_bytes=limit)
    )
    server.reply = script()
    images = [uri(picture("png", size, seed, compress_level=0)) for seed in (0, 1)]
    data = write_rows([row(0, image=[uri(picture()), *images])])
    log = run(data, PROTOCOLS["gemini"], None, {"judge": "match"}, log_images=False)
    small, *large = server.requests[-1].images
    assert small.data == picture()
    assert [opened(image.data).size for image in large] == [size] * 2
    assert sum(wire_size(image.data) for image in large) < limit
    assert metrics(log)["fitted"] == 1
