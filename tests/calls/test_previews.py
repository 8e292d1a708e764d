import base64
import hashlib
import re
from pathlib import Path

import pytest
import yaml
from PIL import Image

from eyechart.calls.call import LEAN
from tests.files import ROOT, encoded, noise, opened, picture, row, uri, write_rows
from tests.running import PROTOCOLS, counts, failure, run, script
from tests.solvers.test_zoom import conversation, scene, zoom
from tests.vstar import run_vstar

LARGE, SMALL = picture("png", (900, 300)), picture()


def images_in(log):
    found = set(re.findall(r"data:image/\w+;base64,([\w+/=]+)", log.model_dump_json()))
    return [base64.b64decode(image) for image in found]


def holds(log, image):
    return base64.b64encode(image)[3000:3100].decode() in log.model_dump_json()


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("reply", ["It is 0.", failure(400)])
def test_the_model_gets_the_original_and_the_log_a_preview_that_says_so(server, protocol, reply):
    server.reply = script({0: reply})
    log = run(write_rows([row(0, image=[uri(LARGE), uri(SMALL)])]), PROTOCOLS[protocol])
    assert [part.data for request in server.requests for part in request.images] == [LARGE, SMALL]
    assert sorted(opened(image).size for image in images_in(log)) == [(24, 16), (512, 171)]
    assert not holds(log, LARGE)
    [call] = [e for e in log.samples[0].events if e.event == "model" and e.role is None]
    for shown in (log.samples[0].messages[0].text, call.input[0].text):
        assert (
            f"900×300 PNG, {len(LARGE):,} bytes, SHA-256 {hashlib.sha256(LARGE).hexdigest()}"
            in shown
        )


def test_originals_are_logged_on_request(server):
    server.reply = script()
    log = run(write_rows([row(0, image=[uri(LARGE)])]), args={"log_originals": True})
    assert (images_in(log), holds(log, LARGE)) == ([LARGE], True)


def test_every_turn_of_a_search_gets_originals_and_crops_are_previewed_too(server):
    server.reply = conversation(zoom((0, 0, 700, 200)), "A")
    log = run_vstar(scene(LARGE), zoom=True, circular=True)
    assert {request.images[0].data for request in server.requests} == {LARGE}
    assert sorted(opened(image).size for image in images_in(log)) == [(512, 146), (512, 171)]


def test_a_preview_is_upright(server):
    exif = Image.Exif()
    exif[0x0112] = 6
    server.reply = script()
    log = run(write_rows([row(0, image=[uri(encoded(noise((1600, 400)), "jpeg", exif=exif))])]))
    assert [opened(image).size for image in images_in(log)] == [(128, 512)]


def test_the_lean_file_is_what_the_authors_command_uses(server):
    server.reply = script()
    assert yaml.safe_load(Path(ROOT / "lean.yaml").read_text()) == {"eval_config": LEAN}
    log = run(write_rows([row(0, image=[uri(LARGE)])]), **LEAN)
    assert (counts(log), images_in(log)) == ([1, 0, 0, 0], [])
