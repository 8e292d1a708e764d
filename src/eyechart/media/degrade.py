"""A picture as a bad photograph of the same thing would be."""

from collections.abc import Mapping

from eyechart.errors import EyechartError
from eyechart.media import images

_KINDS = {"jpeg": (30, 1, 100), "blur": (2, 0, 100), "dark": (0.3, 0, 1), "rotate": (90, -360, 360)}
"""The usual amount of each, and its bounds."""


def checked(given: Mapping[str, object]) -> str:
    """In one spelling, such as "blur:2,jpeg:30"."""
    steps = []
    for kind, amount in given.items():
        try:
            usual, least, most = _KINDS[kind.lower()]
            if not least <= (number := float(str(usual if amount is None else amount))) <= most:
                raise ValueError(number)
        except (KeyError, ValueError):
            forms = "jpeg:QUALITY (1 to 100), blur:PIXELS, dark:LIGHT (0 to 1) or rotate:DEGREES"
            raise EyechartError(f"-T degrade must be {forms}, not {kind}:{amount}.") from None
        steps.append(f"{kind.lower()}:{number:g}")
    return ",".join(steps)


def degraded(data: bytes, steps: str) -> bytes:
    from PIL import Image, ImageEnhance, ImageFilter

    for kind, amount in (step.split(":") for step in steps.split(",") if step):
        image, number = images.upright(data), float(amount)
        if kind == "blur":
            image = image.filter(ImageFilter.GaussianBlur(number))
        elif kind == "dark":
            image = ImageEnhance.Brightness(image).enhance(number)
        elif kind == "rotate":
            image = image.rotate(number, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        if kind == "jpeg":
            data = images.encode(image, kind, int(number))
        else:
            data = images.encode_like(data, image)
    return data
