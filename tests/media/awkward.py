"""One drawing, stored in every way that a careless conversion would wipe out."""

import struct
import zlib

import numpy as np
from PIL import Image, ImageDraw

from tests.files import encoded, opened

SIZE = (96, 64)
MARKS = ((12, 12, 36, 52), (60, 20, 84, 44))


def marks(*levels, ground=0, dtype=np.uint8):
    """Two bars on a ground. A level is a number, or one for each channel."""
    values = np.full((SIZE[1], SIZE[0], *np.shape(ground)), ground, dtype)
    for (left, top, right, bottom), level in zip(MARKS, (levels * 2)[:2], strict=True):
        values[top:bottom, left:right] = level
    return values


def contrast(image):
    """How far the fainter bar stands out from the ground, in a copy of any size."""
    pixels = np.asarray(image.convert("RGB").resize(SIZE), int)
    centres = (
        pixels[(top + bottom) // 2, (left + right) // 2] for left, top, right, bottom in MARKS
    )
    return min(np.abs(centre - pixels[32, 48]).max() for centre in centres)


def as_servers_see(data):
    """With the alpha channel dropped, and with white behind it."""
    image = opened(data)
    white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB"), white


def transparent(*inks, under=(0, 0, 0), alpha=255):
    return Image.fromarray(marks(*((*ink, alpha) for ink in inks), ground=(*under, 0)))


def deep(ink, ground, dtype, format="tiff", **options):
    return encoded(Image.fromarray(marks(ink, ground=ground, dtype=dtype)), format, **options)


def deep_colour_png(values):
    """Pillow can't write these."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", *SIZE, 16, 2 if values.shape[2] == 3 else 6, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + line.astype(">u2").tobytes() for line in values))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def _palette(ink, format):
    image = Image.fromarray(marks(1)).convert("P")
    image.putpalette([*ink, *ink])
    return encoded(image, format, transparency=0)


def _with_no_data():
    values = marks(0.6, ground=0.4, dtype=np.float32)
    values[:4] = -9999
    return encoded(Image.fromarray(values), "tiff")


def _screenshot():
    image = Image.fromarray(marks(BLACK, ground=WHITE))
    alpha = Image.new("L", image.size)
    ImageDraw.Draw(alpha).rounded_rectangle((0, 0, SIZE[0] - 1, SIZE[1] - 1), 6, fill=255)
    image.putalpha(alpha)
    return encoded(image)


def _grid():
    image = transparent((38, 38, 38))
    for y in (*range(0, 10, 2), *range(54, 64, 2)):
        ImageDraw.Draw(image).line((0, y, SIZE[0], y), "white")
    return encoded(image)


def _outlined():
    image = transparent(WHITE)
    for left, top, right, bottom in MARKS:
        ImageDraw.Draw(image).rectangle((left, top, right, bottom), outline="black")
        ImageDraw.Draw(image).rectangle((left + 8, top + 8, right - 8, bottom - 8), fill="red")
    return encoded(image)


WHITE, BLACK, RED = (255, 255, 255), (0, 0, 0), (200, 0, 0)
_PLAIN = Image.fromarray(marks(RED, ground=WHITE))

WIPED_ON_WHITE_OR_CLIPPED = {
    "white on clear": encoded(transparent(WHITE)),
    "only in alpha": encoded(transparent(WHITE, under=WHITE)),
    "faintly in alpha": encoded(transparent(WHITE, under=WHITE, alpha=90)),
    "a mask in alpha": encoded(transparent(BLACK, alpha=1)),
    "pale on clear": encoded(transparent((240, 240, 240), under=(240, 240, 240))),
    "white and black": encoded(transparent(WHITE, BLACK)),
    "a white grid and dark text": _grid(),
    "white and red": encoded(transparent(WHITE, RED), "webp", lossless=True),
    "white LA": encoded(transparent(WHITE, under=WHITE).convert("LA")),
    "white TIFF": encoded(transparent(WHITE), "tiff"),
    "white palette": _palette(WHITE, "png"),
    "white GIF": _palette(WHITE, "gif"),
    "white beside a key": encoded(Image.fromarray(marks(255, ground=254)), transparency=254),
    "empty alpha": encoded(transparent(RED, under=WHITE, alpha=0)),
    "float to 1": deep(0.8, 0.1, np.float32),
    "float, tiny": deep(3e-9, 1e-9, np.float32),
    "float, negative": deep(-5, -300, np.float32),
    "float, vast": deep(3e38, 1e30, np.float32),
    "float, NaN": deep(np.nan, 0, np.float32),
    "float, infinite": deep(np.inf, 300, np.float32),
    "float, no data": _with_no_data(),
    "12 bits of 16": deep(3000, 1000, np.uint16, "png"),
    "8 bits of 16": deep(200, 20, np.uint16),
    "16 bits, big-endian": deep(900, 20, ">u2"),
    "32 bits": deep(2_000_000, 70_000, np.int32, compression="tiff_lzw"),
    "32 bits, labels": deep(1, 0, np.int32),
    "8 bits of 48": deep_colour_png(marks(RED, ground=WHITE, dtype=np.uint16)),
    "white of 64 bits": deep_colour_png(marks([65535] * 4, ground=[0] * 4, dtype=np.uint16)),
}
RIGHT_ON_WHITE_OR_CLIPPED = {
    "black on clear": encoded(transparent(BLACK)),
    "black LA": encoded(transparent(BLACK).convert("LA")),
    "black palette": _palette(BLACK, "png"),
    "red on clear": encoded(transparent(RED, under=WHITE)),
    "outlined white": _outlined(),
    "screenshot": _screenshot(),
    "float to 255": deep(200, 20, np.float32),
    "16 bits": deep(60_000, 9000, np.uint16),
    "16-bit PNG": deep(60_000, 9000, np.uint16, "png"),
    "48 bits": deep_colour_png(marks(RED, ground=WHITE, dtype=np.uint16) * 257),
    "1 bit": encoded(Image.fromarray(marks(True, dtype=bool)), "tiff"),
    "CMYK": encoded(_PLAIN.convert("CMYK"), "tiff"),
    "CMYK JPEG": encoded(_PLAIN.convert("CMYK"), "jpeg"),
    "LAB": encoded(_PLAIN.convert("LAB"), "tiff"),
    "YCbCr": encoded(_PLAIN.convert("YCbCr"), "tiff"),
}
AWKWARD = WIPED_ON_WHITE_OR_CLIPPED | RIGHT_ON_WHITE_OR_CLIPPED
