"""How far a picture is from Chromium's."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageChops, ImageFilter

from tests.files import encoded

# Stands for a blank drawing, which has no picture.
WHITE = encoded(Image.new("RGB", (1, 1), "white"))


BLUR = ImageFilter.GaussianBlur(1.5)


@lru_cache(128)
def _blurred(reference):
    return Image.open(reference).convert("RGB").filter(BLUR)


def difference(png, reference):
    """The share of pixels with a channel more than 32 apart, after a 1.5 px blur of both."""
    theirs = _blurred(reference)
    ours = Image.open(io.BytesIO(png)).convert("RGB").resize(theirs.size, Image.Resampling.LANCZOS)
    gaps = np.asarray(ImageChops.difference(ours.filter(BLUR), theirs)) > 32
    return float((gaps[..., 0] | gaps[..., 1] | gaps[..., 2]).mean())
