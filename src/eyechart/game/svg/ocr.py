"""RapidOCR, as the lettering worker runs it."""

import io
import sys
from collections.abc import Callable, Iterable

from PIL import Image

from eyechart.game.svg.geometry import Box

_SETTINGS = {
    "Global.log_level": "critical",
    # More threads would spin, on a machine that is also rendering.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
}


def reader() -> Callable[[bytes], list[str]]:
    # RapidOCR would download any model that its wheel lacks.
    sys.addaudithook(_refuse_network)
    from rapidocr import RapidOCR

    engine = RapidOCR(params=_SETTINGS)

    def read(png: bytes) -> list[str]:
        result = engine(Image.open(io.BytesIO(png)).convert("RGB"))
        if not getattr(result, "txts", None):
            return []
        boxes = (Box.around(complex(x, y) for x, y in corners) for corners in result.boxes)
        return joined(zip(boxes, result.txts, strict=True))

    return read


def joined(pieces: Iterable[tuple[Box, str]]) -> list[str]:
    """Each piece, each line of pieces, and all the lines, in reading order."""
    lines: list[list[tuple[Box, str]]] = []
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
