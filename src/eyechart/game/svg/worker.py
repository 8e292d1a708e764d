"""A worker process: `python -m eyechart.game.svg.worker JOB` answers pickled requests until EOF.

The job is a renderer's name, or "lettering". A drawing can hang or abort the process that draws it.
"""

import io
import math
import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from PIL import Image

from eyechart.game.svg.geometry import Rect
from eyechart.game.svg.render import MAX_MEMORY, SIDE, Foul, Fouled, Rendered, Renderer
from eyechart.game.svg.source import Element, check_content, check_limits, last_svg, parse
from eyechart.game.svg.translate import translate

_OCR_SETTINGS = {
    "Global.log_level": "critical",
    # More threads would spin, on a machine that is also rendering.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
}


def main(job: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Libraries print, so replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    reply: object = None
    try:
        work = _lettering_reader() if job == "lettering" else _renderer(job)
    except Exception as error:  # The parent ends a worker that has failed.
        reply = RuntimeError(f"the {job} worker could not start: {error!r}")
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        request, cpu_seconds = pickle.load(sys.stdin.buffer)
        try:
            with _time_limited(cpu_seconds, replies.fileno()):
                reply = work(request)
        except Exception as error:
            reply = RuntimeError(f"the {job} worker failed: {error!r}")


def _renderer(job: str) -> Callable[[Any], object]:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # A lower limit is in force, or this is macOS.
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    work = partial(draw, renderer="resvg" if job == "resvg" else "cairosvg")
    # Pays for imports now, and keeps a broken install from being blamed on drawings.
    if (trial := work('<svg viewBox="0 0 2 2"><circle r="1"/></svg>')).foul:
        raise RuntimeError(trial.cause)
    return work


@contextmanager
def _time_limited(cpu_seconds: float, replies: int) -> Iterator[None]:
    """Have the kernel end this process when its time is up or its parent is gone.

    Python handlers and threads would not do: neither runs while a renderer holds the GIL.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    fatal = {signal.SIGPROF, signal.SIGIO}
    signal.pthread_sigmask(signal.SIG_UNBLOCK, fatal)
    for each in fatal:
        signal.signal(each, signal.SIG_DFL)
    flags = fcntl.fcntl(replies, fcntl.F_GETFL)
    if sys.platform == "linux":  # SIGIO comes when the pipe's other end closes.
        fcntl.fcntl(replies, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(replies, fcntl.F_SETFL, flags | os.O_ASYNC)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        fcntl.fcntl(replies, fcntl.F_SETFL, flags)


def draw(reply: str, renderer: Renderer) -> Rendered:
    result = Rendered()
    try:
        if (source := last_svg(reply)) is None:
            raise Fouled(Foul.INVALID, "no complete SVG in the reply")
        root = parse(source)
        result.elements = len(root.xpath("//*"))
        check_limits(root, result.elements)
        # Drawn before the other fouls are named, since one that can't be drawn is invalid first.
        layer, frame, result.flags = _picture(root, renderer)
        check_content(root)
        image = Image.new("RGB", (SIDE, SIDE), "white")
        image.paste(layer, mask=layer)
        # The white bars beside a drawing that is not square don't count as a second colour.
        left, top = math.ceil(frame.x - 1e-6), math.ceil(frame.y - 1e-6)
        inside = (left, top, SIDE - left, SIDE - top) if max(left, top) < SIDE / 2 else None
        if image.crop(inside).getcolors(1):
            raise Fouled(Foul.BLANK, "the picture is one colour")
        image.save(out := io.BytesIO(), "png")
        result.png = out.getvalue()
    except Fouled as fouled:
        result.foul, result.cause = fouled.foul, str(fouled)
    return result


def _picture(root: Element, renderer: Renderer) -> tuple[Image.Image, Rect, tuple[str, ...]]:
    try:
        svg, frame, flags = translate(root)
        if renderer == "resvg":
            return _resvg(svg), frame, tuple(sorted(flags))
        from eyechart.game.svg.cairo_surface import rasterise

        flags |= {"filter"} if "<filter " in svg else set()
        return rasterise(svg), frame, tuple(sorted(flags))
    except MemoryError:
        raise Fouled(Foul.INVALID, "needs too much memory") from None
    except RecursionError:
        raise Fouled(Foul.INVALID, "nested too deep") from None


def _resvg(svg: str) -> Image.Image:
    import resvg_py

    try:
        png = resvg_py.svg_to_bytes(svg, dpi=96, skip_system_fonts=True)
    except ValueError as error:
        raise Fouled(Foul.INVALID, f"resvg can't draw it: {error}") from None
    return Image.open(io.BytesIO(png)).convert("RGBA")


def _lettering_reader() -> Callable[[Any], object]:
    # RapidOCR would download any model that its wheel lacks.
    sys.addaudithook(_refuse_network)
    from rapidocr import RapidOCR

    engine = RapidOCR(params=_OCR_SETTINGS)

    def read(png: bytes) -> list[str]:
        result = engine(Image.open(io.BytesIO(png)).convert("RGB"))
        if not getattr(result, "txts", None):
            return []
        boxes = (Rect.around(complex(x, y) for x, y in corners) for corners in result.boxes)
        return joined(zip(boxes, result.txts, strict=True))

    return read


def joined(pieces: Iterable[tuple[Rect, str]]) -> list[str]:
    """Each piece, each line of pieces, and all the lines, in reading order."""
    lines: list[list[tuple[Rect, str]]] = []
    for box, text in sorted(pieces, key=lambda piece: piece[0].y + piece[0].height / 2):
        first = lines[-1][0][0] if lines else None
        if first is None or box.y + box.height / 2 > first.y + first.height:
            lines.append([])
        lines[-1].append((box, text.strip()))
    ordered = [[text for _, text in sorted(line)] for line in lines]
    whole_lines = ["".join(line) for line in ordered]
    texts = [*(text for line in ordered for text in line), *whole_lines, "".join(whole_lines)]
    return list(dict.fromkeys(filter(None, texts)))


def _refuse_network(event: str, arguments: object) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise PermissionError("the lettering check may not use the network")


if __name__ == "__main__":
    main(sys.argv[1])
