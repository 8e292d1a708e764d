"""Sweeps, and pictures made worse on purpose."""

import json
from pathlib import Path

import pytest
from PIL import Image, ImageStat

from tests.commands import eyechart, refused
from tests.files import encoded, noise, opened, write_rows
from tests.own_questions.sheets import ask, refusal, row, write
from tests.running import number
from tests.suites.lab import checkpoint, flat, run, write_suite
from tests.wire_replies import Reply

SHEET = {"task": "visual_qa", "name": "signs", "dataset": "signs.jsonl"}
SIDES = {"sweep": {"max_side": [512, 1024, 2048, 4096]}}


def write_signs(count):
    Path("a.png").write_bytes(encoded(Image.new("L", (1600, 40))))
    rows = [{"image": "a.png", "question": f"Q{n}: ?", "answer": str(n)} for n in range(count)]
    write_rows(rows, "signs.jsonl")


def needs_800_px(request):
    width = opened(request.images[0].data).width
    return Reply(f"ANSWER: {number(request) if width > 800 else -1}", input_tokens=width)


def test_the_cheapest_size_that_is_as_good_is_named_and_twins_are_paid_once(server):
    write_signs(80)
    write_suite([1], [SHEET | SIDES], judge=None)
    server.reply = needs_800_px
    text = flat(run(server).stdout)
    assert "of the best is max_side=1024." in text
    assert len(server.requests) == 3 * 80
    [card] = json.loads(run(server, "--format", "json").stdout)
    [sweep] = card["sweeps"]
    assert [each["score"] for each in sweep["settings"]] == [0, 1, 1, 1]
    assert sweep["settings"][2]["cost"] == sweep["settings"][3]["cost"] > 0
    assert (card["mean"], server.requests) == (None, [])
    assert "too few" in flat(run(server, "--margin", "0.5").stdout)
    assert eyechart("report", "suite.yaml", "--out", "site").exit_code == 0
    assert "of the best is max_side=1024." in Path("site/index.html").read_text()


def test_a_models_setting_is_swept(server):
    write_signs(3)
    write_suite([checkpoint(1, sweep={"max_tokens": [10, 20]})], [SHEET], judge=None)
    server.reply = needs_800_px
    assert "too few" in flat(run(server).stdout)
    assert sorted(r.params["max_tokens"] for r in server.requests) == [10] * 3 + [20] * 3


@pytest.mark.parametrize("sweep", [{"max_side": 512}, {"max_side": [5, 5]}, {"limit": [1, 2]}, []])
def test_a_bad_sweep_is_refused_at_its_line(server, sweep):
    write_signs(1)
    write_suite([1], [SHEET | {"sweep": sweep}])
    assert "suite.yaml, line" in refused("run", "suite.yaml")


def test_a_picture_is_degraded_as_asked(server):
    write([row()])
    Path("a.png").write_bytes(encoded(original := noise((60, 40))))
    server.reply = lambda request: "red"
    for how in ("jpeg:30", "blur", "dark:0.5", "rotate"):
        ask("questions.jsonl", args={"degrade": how})
    jpeg, blur, dark, turned = (opened(r.images[0].data) for r in server.requests)
    before = ImageStat.Stat(original)
    assert (jpeg.format, turned.size) == ("JPEG", (40, 60))
    assert ImageStat.Stat(blur).stddev[0] < before.stddev[0] / 3
    assert ImageStat.Stat(dark).mean[0] == pytest.approx(before.mean[0] / 2, abs=1)
    assert "jpeg:QUALITY" in refusal("questions.jsonl", degrade="jpeg:300")
