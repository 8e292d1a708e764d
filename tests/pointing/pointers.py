"""Scripted models that find a red mark, and say where it is in one family's coordinates."""

import csv
import io
import json
import math
import random
from pathlib import Path

from PIL import Image, ImageChops

from eyechart.rules.boxes import Box
from eyechart.rules.calibration import Sighting, fit
from eyechart.rules.coordinates import Convention, extent_of
from eyechart.rules.points import Location
from eyechart.solvers.calibration import MOST_CALLS, ROUND, marks, sizes_to_try
from tests.running import run

SIZES = [(640, 480), (1920, 1080), (1075, 1520), (2560, 700), (900, 900)]


def red_box(data):
    """In shares of the picture, with its size."""
    red, green, _ = (image := Image.open(io.BytesIO(data)).convert("RGB")).split()
    box = ImageChops.subtract(red, green).point(lambda level: 255 * (level > 95)).getbbox()
    return [edge / side for edge, side in zip(box, image.size * 2, strict=True)], image.size


def qwen(most=12_845_056):
    def resized(width, height):
        across, down = round(width / 28) * 28, round(height / 28) * 28
        if across * down <= most:
            return across, down
        excess = math.sqrt(width * height / most)
        return width / excess // 28 * 28, height / excess // 28 * 28

    return resized


def claude(width, height):
    for length in range(min(max(width, height), 1568), 0, -1):
        size = [round(side * length / max(width, height)) for side in (width, height)]
        if math.ceil(size[0] / 28) * math.ceil(size[1] / 28) <= 1568:
            return size
    return None


def shrunk(factor):
    return lambda *size: [round(side * min(factor(*size), 1)) for side in size]


def box_2d(a, b, c, d):
    return f'```json\n[{{"bbox_2d": [{a:.0f}, {b:.0f}, {c:.0f}, {d:.0f}], "label": "1, 2"}}]\n```'


def point(form):
    return lambda a, b, c, d: form.format(x=(a + c) / 2, y=(b + d) / 2)


PAIR = point("({x:.0f}, {y:.0f})")
CALL = point('<tool_call>\n{{"arguments": {{"coordinate": [{x:.0f}, {y:.0f}]}}}}\n</tool_call>')
FAMILIES = {
    "qwen2": (1000, "<|box_start|>({:.0f},{:.0f}),({:.0f},{:.0f})<|box_end|>".format),
    "qwen2.5": (qwen(), CALL),
    "qwen3": (1000, box_2d),
    "gemini": (1000, lambda a, b, c, d: json.dumps({"box_2d": list(map(round, (b, a, d, c)))})),
    "claude": (claude, point("The image is 1456x819. The mark is at ({x:.0f}, {y:.0f}).")),
    "openai": (999, point("[{x:.0f}, {y:.0f}]")),
    "ui-tars": (1000, point("Thought: 1, 2.\nAction: click(start_box='({x:.0f},{y:.0f})')")),
    "molmo": (100, point('<point x="{x:.1f}" y="{y:.1f}" alt="mark">mark</point>')),
    "molmo2": (1000, point('<points coords="1 1 {x:03.0f} {y:03.0f}">mark</points>')),
    "internvl": (1000, "<ref>mark</ref><box>[[{:.0f}, {:.0f}, {:.0f}, {:.0f}]]</box>".format),
    "glm": (1000, "<|begin_of_box|>[[{:.0f},{:.0f},{:.0f},{:.0f}]]<|end_of_box|>".format),
    "paligemma": (1024, "<loc{1:04.0f}><loc{0:04.0f}><loc{3:04.0f}><loc{2:04.0f}> mark".format),
    "kimi": (1, point("pyautogui.click(x={x:.3f}, y={y:.3f})")),
    "seed": (1000, point("<think>Not 1, 2.</think><point>{x:.0f} {y:.0f}</point>")),
    "pixels": (lambda *size: size, box_2d),
    "qwen, limited": (qwen(913_000), box_2d),
    "a side": (shrunk(lambda w, h: 1111 / max(w, h)), PAIR),
    "an area": (shrunk(lambda w, h: math.sqrt(777_000 / w / h)), PAIR),
    "both": (shrunk(lambda w, h: min(1500 / max(w, h), math.sqrt(1_150_000 / w / h))), PAIR),
    "a screen": (shrunk(lambda w, h: min(1280 / w, 800 / h)), PAIR),
    "a square": (896, PAIR),
}


def pointer(family):
    scale, write = FAMILIES[family]

    def reply(request):
        shares, size = red_box(request.images[0].data)
        extent = list(scale(*size)) if callable(scale) else [scale, scale]
        return write(*(share * top for share, top in zip(shares, extent * 2, strict=True)))

    return reply


def scene(size, box, **options):
    image = Image.new("RGB", size, (200, 215, 230))
    image.paste((220, 30, 30), box)
    image.save(out := io.BytesIO(), **{"format": "png", "compress_level": 1} | options)
    return out.getvalue()


def targets(count, sizes=SIZES, side=24):
    rng = random.Random(1)
    for n in range(count):
        size = sizes[n % len(sizes)]
        x, y = (rng.randrange(each - side) for each in size)
        yield size, (x, y, x + side, y + side)


def write_sheet(count=5, sizes=SIZES, side=24, question="Find Q{}."):
    rows = [["id", "image", "question", "answer"]]
    for n, (size, box) in enumerate(targets(count, sizes, side)):
        Path(f"{n}.png").write_bytes(scene(size, box))
        rows.append([n, f"{n}.png", question.format(n), list(box)])
    with open("targets.csv", "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return "targets.csv"


def ask(dataset, answer_is="point", args=None, **options):
    args = {"answer_is": answer_is} | (args or {})
    return run(dataset, judge=None, args=args, task="eyechart/visual_qa", **options)


def calibration_calls(server):
    return sum("the red square" in request.text for request in server.requests)


TRUTHS = ("thousandths", "thousandths_yx", "fraction", "percent", "pixels", "scale:1024_yx")
TRUTHS += ("qwen", "qwen:1003520", "claude", "openai", "side:1111", "area:777000")


def simulated(say):
    """What calibration finds, without pictures. `say` gets a mark's place and its size."""
    sightings = []
    for mark in marks(sizes_to_try(SIZES), ""):
        size, (x, y) = mark.target_frame, Box.of(mark.answer).centre
        target = x / size[0], y / size[1]
        sightings.append(Sighting(Location(tuple(say(target, size))), size, target))
        if len(sightings) in (ROUND, MOST_CALLS) and (found := fit(sightings)).is_settled:
            break
    return found


def is_found(seed, noise=0.007, wrong=1 / 3):
    """Whether a noisy model gets its own convention, or one within 2% of it at every size."""
    rng, truth = random.Random(seed), Convention.named(TRUTHS[seed % len(TRUTHS)])
    lost = iter(rng.sample(range(MOST_CALLS), MOST_CALLS))

    def say(target, size):
        is_lost = next(lost) < wrong * MOST_CALLS
        at = [rng.random() if is_lost else rng.gauss(each, noise) for each in target]
        numbers = [each * top for each, top in zip(at, extent_of(*truth[:2], size), strict=True)]
        return numbers[:: -1 if truth.is_yx else 1]

    found = simulated(say)
    pairs = ((extent_of(*found.convention[:2], s), extent_of(*truth[:2], s)) for s in SIZES)
    gap = max(abs(a / b - 1) for ours, true in pairs for a, b in zip(ours, true, strict=True))
    return found.is_clear and found.convention.is_yx == truth.is_yx and gap < 0.02


def is_fooled(seed):
    """By a model that points anywhere, near the middle, or always at one place."""
    rng = random.Random(seed)
    top, spread = rng.choice([1, 100, 1000, 0]), rng.choice([None, 0.15, 0])

    def say(_, size):
        shares = (rng.random() if spread is None else rng.gauss(0.5, spread) for _ in size)
        return [share * (top or side) for share, side in zip(shares, size, strict=True)]

    return simulated(say).is_clear
