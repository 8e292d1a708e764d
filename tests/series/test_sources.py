"""Which frames and pages a file gives, and which files are refused."""

import io
import os
from pathlib import Path

import av
import pillow_heif
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from eyechart.files import cache
from eyechart.media import clips
from eyechart.media.clips import Timeline
from eyechart.tasks.visual_qa import visual_qa
from tests.files import opened, outside
from tests.own_questions.sheets import FORMATS, ask, refusal, row, write
from tests.series.clips import number_in, numbered, write_clip, write_document, write_sound


def loaded(file, cells=None, sheet="q.jsonl", **options):
    task = visual_qa(write([row(image=str(file), **cells or {})], sheet), **options)
    return task.questions.questions[1].pictures.load(options.get("max_side"))


def numbers(*given, **options):
    return list(map(number_in, loaded(*given, **options)))


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {}),
        ("a.mov", {}),
        ("a.mkv", {}),
        ("a.ts", {}),
        ("a.flv", {}),
        ("a.webm", {"codec": "libvpx", "live": "1"}),
        ("a.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.mpg", {"codec": "mpeg2video"}),
        ("a.mkv", {"times": [7 + n / 10 for n in range(100)]}),
        ("a.mp4", {"times": [7 + n / 10 for n in range(100)]}),
    ],
)
def test_frames_are_those_in_the_middle_of_equal_spans_in_any_container(name, how):
    assert numbers(write_clip(name, **how), frames=4) == [12, 37, 62, 87]


def test_a_variable_frame_rate_is_sampled_by_time():
    times = [n / 100 for n in range(50)] + [2, 4, 6, 7.9, 7.95]
    assert numbers(write_clip(times=times), frames=4) == [49, 50, 51, 52]


def test_a_short_clip_gives_each_frame_once_and_one_frame_is_the_middle():
    assert numbers(write_clip(count=5)) == [0, 1, 2, 3, 4]
    assert numbers("a.mp4", frames=1) == [2]


@pytest.mark.parametrize("sheet", FORMATS)
def test_a_start_and_an_end_choose_a_part(sheet):
    cells = {"Start Time": "0:02", "end": 6.0}
    assert numbers(write_clip(), cells, f"q.{sheet}", fps=1) == [25, 35, 45, 55]


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, 0), (180, 0), (-90, 0), (0, 1), (90, 1)])
def test_a_phones_clip_is_turned_upright(degrees, mirrored):
    def stored(number):
        image = numbered(number)
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else image
        return image.rotate(-degrees, expand=True)

    turn = lambda stream: stream.set_display_rotation(degrees, hflip=bool(mirrored))  # noqa: E731
    assert numbers(write_clip(count=20, draw=stored, set_up=turn), frames=2) == [5, 15]


def test_pixels_are_made_square_and_a_large_frame_small():
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = 2

    assert opened(loaded(write_clip(count=2, set_up=widen))[0]).size == (320, 96)
    write_clip("b.mp4", 2, draw=lambda n: numbered(n, (1920, 1080)))
    sizes = [opened(loaded("b.mp4", max_side=side)[0]).size for side in (None, 320, 4000)]
    assert sizes == [(1280, 720), (320, 180), (1920, 1080)]


@given(
    st.lists(st.integers(1, 3000), min_size=1, max_size=60),
    st.integers(1, 40),
    st.sampled_from([None, 0.2, 1, 30]),
)
def test_each_chosen_frame_is_the_one_on_screen_at_its_time(gaps, count, fps):
    *ticks, end = (sum(gaps[:n]) for n in range(len(gaps) + 1))
    chosen = Timeline(ticks, {}, 0.001, 0, end / 1000).chosen(0, None, count, fps)
    assert chosen == sorted(chosen)
    assert len(chosen) == min(len(ticks), max(round(end / 1000 * fps), 1) if fps else count)
    assert all(ticks[n] - 0.01 <= 1000 * time <= ticks[n] + gaps[n] + 0.01 for time, n in chosen)


@pytest.mark.parametrize("name", ["a.pdf", "a.tiff"])
def test_all_pages_are_sent_or_those_that_the_row_names(name):
    assert numbers(write_document(name)) == [1, 2, 3, 4, 5]
    for pages in ("2, 4-5", [2, 4, 5], "2|4 – 5", "[2, 4, 5]"):
        assert numbers(name, {"Pages": pages}) == [2, 4, 5]


def test_a_page_is_drawn_at_its_dpi_and_turned_as_it_is_marked():
    assert opened(loaded(write_document(count=1), dpi=50)[0]).size == (200, 120)
    with pypdfium2.PdfDocument("a.pdf") as pdf:
        pdf[0].set_rotation(90)
        pdf.save("b.pdf")
    assert number_in(opened(loaded("b.pdf")[0]).rotate(90, expand=True)) == 1


def test_a_phones_heic_is_sent_as_a_jpeg(server):
    pillow_heif.from_pillow(numbered(77)).save("a.heic")
    server.reply = lambda request: "red"
    ask(write([row(image="a.heic")]))
    [image] = server.requests[0].images
    assert (image.mime, number_in(image.data)) == ("image/jpeg", 77)


def cut(name, share=0.7):
    Path(name).write_bytes((data := Path(name).read_bytes())[: int(len(data) * share)])
    return name


def saved(name, text):
    write_clip("other.mp4", 5)
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    ("make", "cells", "cause"),
    [
        (lambda: cut(write_clip()), {}, "is cut off"),
        (lambda: cut(write_clip(movflags="faststart"), 0.97), {}, "is cut off"),
        (lambda: cut(write_clip("a.mkv")), {}, "is cut off"),
        (lambda: cut(write_clip("a.avi", codec="mpeg4")), {}, "is cut off"),
        (lambda: write_sound("a.mp4"), {}, "has only sound"),
        (lambda: write_clip("a.mkv", times=[0, 1, 50_000]), {}, "past the limit of 12 hours"),
        (lambda: saved("a.mp4", "ffconcat version 1.0\nfile other.mp4\n"), {}, "is not a JPEG"),
        (lambda: saved("a.m3u8", "#EXTM3U\n#EXTINF:1,\nother.mp4\n"), {}, "is not a JPEG"),
        (write_clip, {"start": 20}, "it ends at 10.0 s"),
        (write_clip, {"end": "soon"}, "has the end 'soon'"),
        (lambda: cut(write_document()), {}, "cut off"),
        (write_document, {"pages": "9"}, "has no page 9: it has 5"),
        (write_document, {"pages": "3 Jan"}, "has the pages '3 Jan'"),
    ],
)
def test_a_bad_file_is_named_before_any_call(make, cells, cause):
    message = refusal(write([row(), row(image=(name := make()), **cells)]))
    assert message.startswith(f"questions.jsonl, line 2: image 1 ({name!r})")
    assert cause in message


def test_a_document_past_a_limit_is_refused_unless_its_row_names_pages():
    with pypdfium2.PdfDocument.new() as pdf:
        for side in [100] * 600 + [14_400]:
            pdf.new_page(side, side)
        pdf.save("a.pdf")
    assert "has 601 pages, past the limit of 500" in refusal(write([row(image="a.pdf")]))
    assert "page 601 of 30000×30000" in refusal(write([row(image="a.pdf", pages=601)]))
    assert len(loaded("a.pdf", {"pages": "1-2"})) == 2


def test_the_decoder_itself_follows_no_playlist():
    with pytest.raises(clips.BadImage):
        clips.timeline(Path(saved("a.ffconcat", "ffconcat version 1.0\nfile other.mp4\n")))


def test_beside_a_plain_image_these_columns_are_labels():
    cells = {"start": "Monday", "pages": "many", "source": write_document()}
    assert len(loaded("a.png", cells)) == 1


def test_the_cache_keeps_what_was_used_last_within_its_size(monkeypatch):
    monkeypatch.setenv("EYECHART_CACHE_GB", "0.000035")
    made = []
    for key in "abcadab":
        cache.kept(key, lambda key=key: made.append(key) or bytes(10_000))
        for age, file in enumerate(sorted(Path(".cache").rglob("made/*"), key=os.path.getmtime)):
            os.utime(file, (age, age))  # A file's clock is coarse.
    assert made == list("abcdb")
    assert sum(file.stat().st_size for file in Path(".cache").rglob("made/*")) < 35_000


@pytest.mark.parametrize("name", ["cursed-vfr.mp4", "video-h265.mp4", "no_duration.webm"])
def test_seeking_in_a_real_clip_gives_the_frames_that_playing_it_does(name):
    timeline = clips.timeline(file := outside(f"media/{name}"))
    chosen = sorted({number for _, number in timeline.chosen(0, None, 6, None)})
    with av.open(file) as container:
        played = [
            f.to_image(interpolation="BICUBIC")
            for n, f in enumerate(container.decode(video=0))
            if n in chosen
        ]
    assert list(clips.frames(file, timeline, chosen, None)) == played


def test_real_documents_give_their_pages_and_a_password_is_named():
    counts = {
        "multicolumn.pdf": 3,
        "cardinal.pdf": 4,
        "multipage.tif": 5,
        "pigs_in_a_polka.gif": 30,
    }
    assert {n: len(loaded(outside(f"media/{n}"), max_side=64)) for n in counts} == counts
    locked = str(outside("media/libreoffice-writer-password.pdf"))
    assert "needs a password" in refusal(write([row(image=locked)]))
    [form] = loaded(file := outside("media/libreoffice-form.pdf"), dpi=72)
    unfilled = pypdfium2.PdfDocument(file)[0].render().to_pil()
    assert Image.open(io.BytesIO(form)).tobytes() != unfilled.convert("RGB").tobytes()
