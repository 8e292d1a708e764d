"""Clips whose frames show their own numbers, documents, and reading both back from a request."""

import io
import re
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image

BITS, SIZE, RATE = 10, (160, 96), 10


def numbered(number, size=SIZE):
    """Its bits in black and white along the bottom, under a red corner at the top left."""
    image, (width, height) = Image.new("RGB", size, "grey"), size
    for bit in range(BITS):
        box = (bit * width // BITS, height // 2, (bit + 1) * width // BITS, height)
        image.paste("white" if number >> bit & 1 else "black", box)
    image.paste("red", (0, 0, width // 4, height // 4))
    return image


def number_in(data):
    image = data if isinstance(data, Image.Image) else Image.open(io.BytesIO(data))
    width, height = (grey := image.convert("L")).size
    levels = (grey.getpixel(((bit + 0.5) * width // BITS, height * 3 // 4)) for bit in range(BITS))
    return sum((level > 128) << bit for bit, level in enumerate(levels))


def write_clip(
    name="a.mp4", count=100, times=None, codec="libx264", draw=numbered, set_up=None, **options
):
    """`times` are in seconds. By default there are ten frames a second."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    unit = Fraction(1, 1000 if times else RATE)
    with av.open(name, "w", options=options) as container:
        stream = container.add_stream(codec, RATE, options={"g": "12", "bf": "2", "b": "600k"})
        (stream.width, stream.height), stream.pix_fmt = draw(0).size, "yuv420p"
        stream.time_base = stream.codec_context.time_base = unit
        if set_up:
            set_up(stream)
        for number, time in enumerate(times or [n / RATE for n in range(count)]):
            frame = av.VideoFrame.from_image(draw(number))
            frame.pts, frame.time_base = round(time / unit), unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return name


def write_sound(name):
    with av.open(name, "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame("fltp", "mono", 8000)
        frame.planes[0].update(bytes(frame.planes[0].buffer_size))
        frame.sample_rate = 8000
        container.mux([*stream.encode(frame), *stream.encode()])
    return name


def write_document(name="a.pdf", count=5):
    first, *others = (numbered(n + 1, (400, 240)) for n in range(count))
    first.save(name, save_all=True, append_images=others, resolution=100)
    return name


def shown(request):
    return [number_in(part.data) for part in request.images]


def stamps(request):
    return [float(time) for time in re.findall(r"Frame at ([\d.]+) s:", request.text)]
