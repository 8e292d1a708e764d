"""Cheap measures of a picture, and whether any of them tells its answer."""

import re
from collections import defaultdict

import numpy as np
from scipy import stats

from eyechart.generated.canvas import COLOURS
from tests.files import opened
from tests.generated.eyes import painted


def label(text, answer):
    """The answer; or, where the text names two of them, which of the two."""
    return offered(text).index(answer) if offered(text) else answer


def offered(text):
    return re.findall("red|green|blue|yellow", text) if re.search("in front|longer", text) else []


def centre(weights):
    """y and x."""
    sums = (weights.sum(axis, np.uint32) for axis in (1, 0))
    return [np.average(np.arange(len(each)), weights=each) for each in sums]


def cues(text, files):
    image = opened(files[-1])
    dark = ~np.asarray(image.convert("L"))
    y, x = centre(dark)
    left, right = map(int, dark.sum(0, np.uint32).reshape(2, -1).sum(1))
    found = {"file size": sum(map(len, files)), "ink": left + right, "x": x, "y": y}
    found["position of the ink, left less right"] = left - right
    areas = defaultdict(int, {paint: area for area, paint in image.getcolors(2**16)})
    if offered(text):
        first, second = offered(text)
        top = centre(painted(image, COLOURS[first]))
        found["y of the first colour named"], found["x of the first colour named"] = top
        found["ink of the first colour named"] = areas[COLOURS[first]] - areas[COLOURS[second]]
    if "color is the star" in text:
        found |= {
            f"{name} ink": areas[COLOURS[name]] for name in ("red", "green", "blue", "yellow")
        }
    if sought := re.search(r"there a (\w+)", text):  # Too much ink may mean a square.
        found[f"ink, if a {sought[1]} is sought"] = np.count_nonzero(dark > 20)
    return found


def telling(questions):
    """Each cue's p that it is the same for every answer. A question is (text, answer, files)."""
    groups = defaultdict(lambda: defaultdict(list))
    for text, answer, files in questions:
        for name, value in cues(text, files).items():
            groups[name][label(text, answer)].append(value)
    return {
        name: stats.kruskal(*values.values()).pvalue if len(values) > 1 else 1
        for name, values in groups.items()
        if len({value for each in values.values() for value in each}) > 1
    }
