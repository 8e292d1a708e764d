"""An observer that gets only a question's text and pixels, and none of the generator's marks."""

import math
import re
from functools import cache
from itertools import permutations

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from eyechart.generated.canvas import COLOURS

NAMES = list(COLOURS)
FONT = ImageFont.load_default(256)
INKS = 255.0 - np.array(list(COLOURS.values()))


class Blob:
    """Touching pixels that are not white."""

    def __init__(self, pixels, left, top):
        self.pixels, self.left, self.top = pixels, left, top
        self.height, self.width = pixels.shape[:2]
        dark = 255.0 - pixels
        nearest = np.argmax(INKS @ dark.sum((0, 1)) / np.linalg.norm(INKS, axis=1))
        self.colour = NAMES[nearest]
        self.cover = dark.sum(2) / INKS[nearest].sum()

    @property
    def centre(self):
        y, x = ndimage.center_of_mass(self.cover)
        return self.left + x + 0.5, self.top + y + 0.5


def blobs(image):
    left, top, *_ = ink = ImageOps.invert(image).getbbox()
    pixels = np.asarray(image := image.crop(ink))
    labels, _ = ndimage.label(inked(image), np.ones((3, 3)))
    return [
        Blob(
            np.where((labels[y, x] == n)[..., None], pixels[y, x], 255),
            left + x.start,
            top + y.start,
        )
        for n, (y, x) in enumerate(ndimage.find_objects(labels), 1)
    ]


def inked(image):
    return np.asarray(image.convert("L")) < 255


def painted(image, paint, within=0):
    bands = zip(image.split(), paint, strict=True)
    return np.all([abs(np.asarray(band, np.int16) - c) <= within for band, c in bands], 0)


class Template:
    def __init__(self, cover):
        self.cover, self.ink, self.centre = cover, cover.sum(), ndimage.center_of_mass(cover)
        self.sums = np.pad(cover.cumsum(0).cumsum(1), ((1, 0), (1, 0)))

    def on_grid(self, seen):
        """With the centre and amount of ink of `seen`, averaged over its pixels."""
        scale = math.sqrt(self.ink / seen.ink)
        axes = zip(seen.cover.shape, seen.centre, self.centre, self.cover.shape, strict=True)
        ends = [
            np.clip((np.arange(size + 1) - at - 0.5) * scale + own + 0.5, 0, length)
            for size, at, own, length in axes
        ]
        corners = ndimage.map_coordinates(self.sums, np.meshgrid(*ends, indexing="ij"), order=1)
        return np.diff(np.diff(corners, axis=0), axis=1) / scale**2


def outline(shape):
    y, x = np.mgrid[-1:1:240j, -1:1:240j]
    if shape == "star":  # Inside at least four of the five lines through its points.
        sides = [(x * math.sin(a) - y * math.cos(a)) < 0.315 for a in np.arange(5) * math.tau / 5]
        return (sum(sides) >= 4).astype(float)
    return {"square": x <= 1, "circle": x**2 + y**2 <= 1, "triangle": 2 * abs(x) <= y + 1}[
        shape
    ].astype(float)


def likest(cover, templates):
    seen = Template(np.pad(cover, 2))
    return min(templates, key=lambda n: ((templates[n].on_grid(seen) - seen.cover) ** 2).sum())


OUTLINES = {shape: Template(outline(shape)) for shape in ("circle", "square", "triangle", "star")}


def each_distinct(found, templates):
    """What each blob is. Hundreds of them are a few, repeated."""
    distinct = {blob.pixels.tobytes(): blob for blob in found}
    names = {key: likest(blob.cover, templates) for key, blob in distinct.items()}
    return [names[blob.pixels.tobytes()] for blob in found]


@cache
def written(text):
    image = Image.new("L", (240 * len(text), 240))
    ImageDraw.Draw(image).text((8, 220), text, 255, FONT, anchor="ls")
    return Template(np.asarray(image.crop(image.getbbox()).reduce(4)) / 255)


def blurred(cover):
    small = np.ravel(Image.fromarray(cover).resize((15, 5), Image.Resampling.BILINEAR))
    return (small - small.mean()) / small.std()


@cache
def blurred_strings():
    strings = map("".join, permutations("CDHKNORSVZ", 3))
    return {string: blurred(written(string).cover) for string in strings}


def relation(text, image):
    where = {blob.colour: blob.centre[0] for blob in blobs(image)}
    subject, other = (where[word] for word in text.split() if word in COLOURS)
    return "left" if subject < other else "right"


def count(text, image):
    return str(ndimage.label(inked(image), np.ones((3, 3)))[1])


def colour(text, image):
    _, paint = max(pair for pair in image.getcolors(2**16) if pair[1] != (255, 255, 255))
    assert paint.count(max(paint)) == 1
    return ("red", "green", "blue")[paint.index(max(paint))]


def occlusion(text, image):
    """The disc in front is as wide as it is high, through its middle."""
    flattened = {}
    for name in re.findall("red|green|blue|yellow", text):
        disc = painted(image, COLOURS[name], within=19)
        flattened[name] = abs(disc.sum(0).max() - disc.sum(1).max())
    assert min(flattened.values()) == 0 < max(flattened.values())
    return min(flattened, key=flattened.get)


def quadrant(text, image):
    x, y = blobs(image)[0].centre
    return f"{'top' if y < 256 else 'bottom'} {'left' if x < 256 else 'right'}"


def bars(text, image):
    short, long = sorted(blobs(image), key=lambda blob: blob.width)
    assert short.width < long.width
    return long.colour


def shape(text, image):
    (blob,) = blobs(image)
    return likest(blob.cover, OUTLINES)


def key(text, first, second):
    def stripes(flag):
        return tuple(flag.pixels[0, [0, flag.width // 2, -1]].ravel())

    (sought,), found = blobs(first), blobs(second)
    flags = [blob for blob in found if blob.width == blob.height and blob.cover.min() > 0]
    (flag,) = (flag for flag in flags if stripes(flag) == stripes(sought))
    beside = [b for b in found if b.left > flag.left and 0 <= b.top - flag.top < flag.height]
    number = min(beside, key=lambda blob: blob.left)
    return likest(number.cover, {digit: written(digit) for digit in "0123456789"})


def letters(text, image):
    cover = 1 - np.asarray(image.convert("L")) / 255
    (box,) = ndimage.find_objects((cover > 0).astype(int))
    seen, strings = blurred(cover[box]), blurred_strings()
    likely = sorted(strings, key=lambda string: -strings[string] @ seen)  # A quick first pass.
    likely = likely[: 40 if len(cover[box]) > 14 else None]
    return likest(cover[box], {string: written(string) for string in likely})


def presence(text, image):
    sought = re.search(r"there a (\w+)", text)[1]
    return "yes" if sought in each_distinct(blobs(image), OUTLINES) else "no"


def search(text, image):
    found = [blob for blob in blobs(image) if blob.cover.mean() < 0.4]  # The rest are too solid.
    shapes = each_distinct(found, OUTLINES)
    (star,) = (blob for blob, name in zip(found, shapes, strict=True) if name == "star")
    return star.colour


READERS = {
    "left or right side": relation,
    "How many": count,
    "color is the star": search,
    "red, green or blue": colour,
    "in front": occlusion,
    "corner": quadrant,
    "longer bar": bars,
    "Is this a": shape,
    "flag": key,
    "three letters": letters,
    "Is there": presence,
}


def answer(text, images):
    return next(read for words, read in READERS.items() if words in text)(text, *images)
