"""`eyechart check`, against servers with known faults."""

import math
from pathlib import Path

import pytest

from eyechart.generated.canvas import COLOURS
from tests.commands import as_json, eyechart, refused
from tests.files import opened
from tests.pointing.pointers import pointer
from tests.running import STUDENT, failure
from tests.suites.lab import flat
from tests.wire_replies import Reply

NUMBERS = {448: "352", 896: "748", 1792: "619", 3584: "273"}


def colour_of(image):
    pixel = image.convert("RGB").getpixel((0, 0))
    return min(COLOURS, key=lambda name: math.dist(COLOURS[name], pixel))


def endpoint(family="qwen3", most=9999, tokens=lambda side: side**2 // 784, order=list, says=str):
    def reply(request):
        images = [opened(each.data) for each in request.images]
        side = images[0].width if images else 0
        if "red square" in request.text:
            text = pointer(family)(request)
        elif "number" in request.text:
            text = NUMBERS[side] if side <= 2 * most else "None."
        else:
            text = ", ".join(order(map(colour_of, images))) or "42"
        calls = (("zoom", {}),) * ("zoom" in request.text)
        return Reply(says(text), input_tokens=20 + (side and tokens(min(side, most))), calls=calls)

    return reply


def test_a_sound_server_gets_no_advice_for_about_thirty_calls(server):
    server.reply = endpoint()
    found = as_json("check", STUDENT)
    facts = {"sees_images": True, "keeps_order": True, "takes_tools": True, "shrinks_to": None}
    facts |= {"reasoning_leaks": False, "coordinates": "thousandths"}
    assert {name: found[name] for name in facts} == facts
    assert (found["formats"], found["image_tokens"]["896"]) == (
        ["png", "jpeg", "webp", "gif"],
        1024,
    )
    assert not any(each["change"] for each in found["findings"])
    assert 25 < found["calls"] == len(server.requests) < 33


@pytest.mark.parametrize(
    ("reply", "low", "high"),
    [
        (endpoint(most=1000), 950, 1050),
        (endpoint(most=512, tokens=lambda side: 64), 400, 800),
        (endpoint("a side"), 1100, 1120),
    ],
    ids=["by tokens", "by small print", "by coordinates"],
)
def test_a_server_that_shrinks_pictures_is_found_out(server, reply, low, high):
    server.reply = reply
    assert low < as_json("check", STUDENT)["shrinks_to"] < high


def test_each_fault_comes_with_the_setting_to_change(server):
    good = endpoint(order=sorted, says="<think>Hm.</think>{}".format)

    def reply(request):
        is_refused = "zoom" in request.text or any("webp" in each.mime for each in request.images)
        return failure(400, "unsupported") if is_refused else good(request)

    server.reply = reply
    result = eyechart("check", STUDENT)
    for words in ("--chat-template", "refuses WEBP", "--tool-call-parser", "--reasoning-parser"):
        assert words in flat(result.stdout)
    assert result.exit_code == 0


@pytest.mark.parametrize("reply", ["Blue.", failure(500, "image input is not supported")])
def test_a_model_that_does_not_see_fails_the_check_after_a_few_calls(server, no_waits, reply):
    server.reply = lambda request: reply if request.images else "Blue."
    found = as_json("check", STUDENT, code=1)
    assert (found["sees_images"], found["calls"] <= 4) == (False, True)
    assert "--mmproj" in found["findings"][0]["change"]


def test_a_suite_has_each_of_its_models_checked(server):
    good = endpoint()
    server.reply = lambda request: good(request) if request.model == "a" else "White."
    Path("suite.yaml").write_text(
        "models: [openai-api/wire/a, openai-api/wire/b]\nbenchmarks: [mmvp]"
    )
    assert [each["sees_images"] for each in as_json("check", "suite.yaml", code=1)] == [True, False]


def test_a_model_that_cannot_be_named_is_bad_usage():
    assert "can't be called" in refused("check", "nobody/model")
