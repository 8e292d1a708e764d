import json

import pytest
from PIL import Image

from eyechart.calls.completion import complete
from tests.files import encoded, noise, opened
from tests.running import PROTOCOLS, counts, failure, metrics, number, score
from tests.vstar import letter_of, question, questions, run_vstar, write_jsonl
from tests.wire_replies import Reply

SCENE = noise((200, 120))
BOX = (30, 20, 94, 70)


def zoom(*boxes):
    edges = ("left", "top", "right", "bottom")
    calls = tuple(("zoom", dict(zip(edges, box, strict=False))) for box in boxes)
    return Reply("Closer.", calls=calls)


def conversation(*replies):
    """Replies by turn, so that a resumed conversation goes on where it stopped."""

    def reply(request):
        return replies[sum(part.role == "assistant" for part in request.parts)]

    return reply


def scene(image=None):
    return write_jsonl([question(0, image=image or encoded(SCENE))])


def turns(server):
    """Without the request by which Inspect tries out an OpenAI model."""
    return [request for request in server.requests if request.images]


def results(request):
    return [part.text for part in request.parts if part.role == "tool" and part.kind == "text"]


def pixels(part):
    image = opened(part.data)
    return image.size, image.tobytes()


def cut(box):
    return SCENE.crop(box).size, SCENE.crop(box).tobytes()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_crop_holds_the_pixels_asked_for_and_a_bad_box_gets_advice(server, protocol):
    server.reply = conversation(zoom((90, 20, 30, 50)), zoom(BOX), "ANSWER: A")
    log = run_vstar(scene(), PROTOCOLS[protocol], zoom=True)
    first, second, last = turns(server)
    assert "200 pixels wide and 120 high" in json.dumps(first.params["tools"])
    assert "left must be less than right" in results(second)[0]
    assert [pixels(image) for image in last.images] == [cut((0, 0, 200, 120)), cut(BOX)]
    assert (counts(log), metrics(log)["zooms"]) == ([1, 0, 0, 0], 1)
    shown = [part.type for m in log.samples[0].messages[-2:-1] for part in m.content_list]
    assert shown == ["text", "image"]
    assert "zoom" in log.eval.tags


def test_a_bad_box_costs_a_turn_and_not_the_question(server):
    advice = {
        (300, 0, 400, 50): "outside the image. Use pixels of the 200×120 image",
        (0.1, 0.2, 0.5, 0.6): "at least 16 pixels",
        (0, 0, 1e300, 50): "ordinary numbers",
        (0, 0, 50): "bottom",
        ("far left", 0, 50, 50): "number",
    }
    server.reply = conversation(*map(zoom, advice), "A")
    log = run_vstar(scene(), zoom=True)
    for expected, told in zip(advice.values(), results(server.requests[-1]), strict=True):
        assert expected in told
    assert (counts(log), metrics(log)["zooms"]) == ([1, 0, 0, 0], 0)


def test_a_box_over_the_edge_is_clipped_and_one_too_small_for_a_server_gets_a_margin(server):
    sent = {
        (-5, 80, 40.2, 999): (0, 80, 41, 120),
        (50, 50, 66, 70): (42, 44, 74, 76),
        (0, 104, 99, 120): (0, 88, 99, 120),
    }
    server.reply = conversation(zoom(*sent), "A")
    run_vstar(scene(), zoom=True)
    assert list(map(pixels, server.requests[-1].images[1:])) == list(map(cut, sent.values()))
    assert "left 0, top 80, right 41, bottom 120" in results(server.requests[-1])[0]


def test_a_server_that_takes_one_image_stops_the_run_and_says_why(server):
    one_only = failure(400, "At most 1 image(s) may be provided in one prompt.")
    server.reply = lambda request: one_only if request.images[1:] else zoom((0, 0, 20, 16))
    log = run_vstar(write_jsonl(questions(9)), options={"max_connections": 2}, zoom=True)
    assert (log.status, len(server.requests) <= 4) == ("error", True)
    assert "-T zoom adds an image for each crop" in log.error.message


def test_a_box_on_a_shrunk_and_turned_image_is_cut_from_the_upright_original(server):
    exif = Image.Exif()
    exif[0x0112] = 6
    server.reply = conversation(zoom((15, 10, 47, 35)), "A")
    run_vstar(scene(encoded(SCENE.rotate(90, expand=True), exif=exif)), zoom=True, max_side=100)
    shown, crop = server.requests[-1].images
    assert (opened(shown.data).size, pixels(crop)) == ((100, 60), cut(BOX))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_model_that_never_stops_zooming_is_stopped(server, protocol):
    server.reply = lambda _: zoom(BOX, BOX)
    log = run_vstar(scene(), PROTOCOLS[protocol], zoom=True, max_zooms=3)
    assert [len(request.images) for request in turns(server)] == [1, 3, 4]
    assert "No zooms are left" in results(server.requests[-1])[-1]
    assert (counts(log), metrics(log)["zooms"]) == ([0, 0, 1, 0], 3)


def test_zooms_are_averaged_over_the_questions(server):
    twice = conversation(zoom((0, 0, 20, 16)), zoom((0, 0, 16, 16)), "A")
    server.reply = lambda request: "A" if number(request) else twice(request)
    assert metrics(run_vstar(write_jsonl(questions(4)), zoom=True))["zooms"] == 0.5


@pytest.mark.parametrize(
    "refusal",
    [
        "registry.ollama.ai/library/llava:latest does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "No endpoints found that support tool use.",
    ],
)
def test_a_server_without_tools_stops_the_run_and_says_why(server, refusal):
    server.reply = lambda _: failure(400, refusal)
    log = run_vstar(write_jsonl(questions(9)), options={"max_connections": 1}, zoom=True)
    assert (log.status, len(server.requests)) == ("error", 1)
    assert "-T zoom needs a model that takes tools" in log.error.message


def test_the_local_provider_says_that_it_has_no_tools():
    pytest.importorskip("transformers", reason="the extra `local` is not installed")
    log = run_vstar(scene(), "hf-vision/any", zoom=True)
    assert log.status == "error"
    assert "can't use tools" in log.error.message


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_completing_goes_on_from_the_turn_that_failed(server, protocol):
    server.reply = conversation(zoom(BOX), zoom((0, 0, 50, 50)), failure(400))
    first = run_vstar(scene(), PROTOCOLS[protocol], zoom=True)
    assert counts(first) == [0, 0, 0, 1]
    failed = server.requests[-1]
    server.requests.clear()
    server.reply = lambda _: "A"
    log = complete(first.location)
    assert [request.parts for request in turns(server)] == [failed.parts]
    assert (counts(log), metrics(log)["zooms"]) == ([1, 0, 0, 0], 2)


def test_each_rotation_has_its_own_zooms(server):
    def reply(request):
        return letter_of("red", request) if results(request) else zoom(BOX)

    server.reply = reply
    log = run_vstar(scene(), zoom=True, max_zooms=1, circular=True)
    assert [len(request.images) for request in turns(server)] == [1, 2] * 4
    assert (score(log, 0).value, score(log, 0).metadata["zooms"]) == (1, 4)
