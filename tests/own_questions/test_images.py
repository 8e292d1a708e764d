"""The ways to give images, and what a sheet may not name."""

import base64
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.files import picture, uri
from tests.own_questions.sheets import PICTURES, digests, refusal, row, write

DATA = PICTURES["b.png"]


@pytest.mark.parametrize(
    "cell",
    [
        "shots/x, y.png",
        "shots\\x, y.png",
        " ./shots/x, y.png ",
        '"shots/z.png"',
        uri(DATA),
        base64.b64encode(DATA).decode(),
        {"path": "shots/z.png"},
    ],
    ids=lambda cell: repr(cell)[:24],
)
def test_an_image_is_a_path_from_the_sheet_or_its_own_data(cell):
    sheet = write([row(image=cell)], "team/q.jsonl")
    Path("team/shots").mkdir()
    for name in ("x, y.png", "z.png"):
        Path("team/shots", name).write_bytes(DATA)
    assert digests(sheet) == digests(write([row(image="b.png")]))


@pytest.mark.parametrize(
    "cell",
    [
        "b.png;a.png",
        "b.png | a.png",
        "b.png, a.png",
        "b.png\na.png",
        "['b.png', 'a.png']",
        [uri(DATA), None, "a.png"],
        [DATA, PICTURES["a.png"]],
    ],
    ids=lambda cell: repr(cell)[:24],
)
def test_a_row_has_several_images_in_order(cell):
    found = digests(write([row(image=cell)], "q.parquet"))
    assert found == digests(write([row(image=["b.png", "a.png"])]))
    assert found != digests(write([row(image=["a.png", "b.png"])]))


def test_a_sheet_may_name_only_whole_images():
    Path("notes.png").write_text("private words")
    Path("cut.jpg").write_bytes(picture("jpeg", (200, 200))[:2000])
    message = refusal(write([row(image="notes.png"), row(image="cut.jpg")]))
    assert "line 1: image 1 ('notes.png') is not a JPEG, PNG, WebP, GIF" in message
    assert "line 2: image 1 is corrupt" in message
    assert "private" not in message


@pytest.fixture
def site(tmp_path):
    """The address of the working folder on a loopback server, and the paths asked of it."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_a_url_is_fetched_only_on_request_and_only_once(site):
    url, asked = site
    sheet = write([row(image=f"{url}/b.png")] * 2, "q.csv")
    assert "is a URL; download it and give its path, or add -T fetch_urls=true" in refusal(sheet)
    assert asked == []
    assert digests(sheet, fetch_urls=True) == digests(write([row(image="b.png")] * 2))
    assert asked == ["/b.png"]


def test_a_url_that_gives_no_image_is_a_bad_row(site):
    sheet = write([row(image=f"{site[0]}/{name}") for name in ("gone.png", "q.csv")], "q.csv")
    first, second = refusal(sheet, fetch_urls=True).splitlines()[1:3]
    assert first.endswith("can't be fetched: the server answered 404")
    assert second.endswith(
        "is not a JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF image, a PDF or a video"
    )
