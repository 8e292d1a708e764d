"""A clip or a document as a series of pictures, which is made once for all who ask about it."""

import io
import math
import os
import re
import threading
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import IO, TYPE_CHECKING, Literal, NamedTuple

from eyechart.errors import EyechartError
from eyechart.files.cache import kept
from eyechart.files.text import read_text
from eyechart.media import clips, documents
from eyechart.media.clips import Source, Timeline
from eyechart.media.images import BadImage, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

FRAMES, MOST_FRAMES, FRAME_SIDE, DPI = 32, 3600, 1280, 150
_QUALITY, _FEW_COLOURS = 90, 4096
_SUBTITLES = "This video's subtitles are listed below:"  # As Video-MME's authors put it.
_CORES, _decoding = min(os.cpu_count() or 1, 8), threading.Semaphore(2)


class Sampling(NamedTuple):
    """The options of the same names."""

    frames: int = FRAMES
    fps: float | None = None
    shuffle_frames: bool = False
    subtitles: bool = False
    native_video: bool = False
    dpi: int = DPI
    degrade: str = ""

    def of_clips(self, max_side: int | None) -> str:
        """In words, for a log's record."""
        how = f"{self.fps:g} frames a second" if self.fps else f"{self.frames} frames"
        how += f" at the middles of equal spans, up to {max_side or FRAME_SIDE} px"
        how = "whole clips" if self.native_video else how + ", shuffled" * self.shuffle_frames
        return how + ", with subtitles" * self.subtitles


@dataclass(frozen=True)
class Part:
    """A source, with what a row says of it in case it is a clip or a document."""

    source: object
    start: float = 0
    end: float | None = None
    pages: tuple[int, ...] = ()
    subtitles: object = None
    faults: Mapping[str, str] = field(default_factory=dict)
    """By field, why its cell could not be read."""


class Stored(NamedTuple):
    """A file that is known by its CRC and size, since a zip lists those before it is fetched."""

    checksum: str
    fetch: Callable[[], Source]

    @classmethod
    def of(cls, source: Source) -> "Stored":
        def checksum() -> str:
            crc = size = 0
            with _opened(source) as stream:
                for chunk in iter(partial(stream.read, 1 << 20), b""):
                    crc, size = zlib.crc32(chunk, crc), size + len(chunk)
            return f"{crc:08x}-{size}"

        if isinstance(source, bytes):
            return cls(checksum(), lambda: source)
        stat = source.stat()
        version = os.path.realpath(source), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        return cls(kept(version, checksum), lambda: source)


@dataclass(frozen=True)
class Clip:
    file: Stored
    part: Part
    subtitles: Stored | None = None
    is_remote: bool = False
    """It is still in its zip, and is checked only when it is asked about."""

    @property
    def identity(self) -> str:
        return f"clip {self.file.checksum} {self.part.start} {self.part.end}"

    def fetch(self) -> Source:
        try:
            return self.file.fetch()
        except (EyechartError, OSError) as error:
            raise BadImage(f"can't be fetched: {error}") from None

    def native_format(self) -> Literal["mp4", "mpeg", "mov"]:
        """Inspect can send no other."""
        with _opened(self.fetch()) as stream:
            start, size = stream.read(12), stream.seek(0, os.SEEK_END)
        is_mpeg = start.startswith(b"\0\0\1\xba")
        if size > 2e9 or not (is_mpeg or start[4:8] in (b"ftyp", b"moov", b"mdat", b"wide")):
            raise BadImage("is no MP4, MOV or MPEG file of up to 2 GB, as -T native_video needs")
        return "mpeg" if is_mpeg else "mp4" if re.match(b"ftyp(?!qt)", start[4:]) else "mov"

    def timeline(self) -> Timeline:
        key = "timeline", self.file.checksum
        return Timeline(**kept(key, lambda: clips.timeline(self.fetch())._asdict()))

    def chosen(self, how: Sampling) -> list[tuple[float, int]]:
        return self.timeline().chosen(self.part.start, self.part.end, how.frames, how.fps)

    def pictures(self, how: Sampling, side: int | None) -> list[Picture]:
        chosen = self.chosen(how)
        numbers = sorted({number for _, number in chosen})

        def make() -> dict[int, bytes]:
            source, timeline = self.fetch(), self.timeline()
            size = math.ceil(len(numbers) / _CORES)
            parts = (numbers[start : start + size] for start in range(0, len(numbers), size))
            # After each seek, one decoder's own threads would stand idle.
            with _decoding, ThreadPoolExecutor(_CORES) as pool:
                made = (map(_encoded, clips.frames(source, timeline, part, side)) for part in parts)
                return dict(zip(numbers, chain(*pool.map(list, made)), strict=True))

        made = kept(("frames", self.file.checksum, numbers, side), make)
        order, rng = [number for _, number in chosen], Random(self.identity)
        # The times stay in their places, or they would give the order away.
        while how.shuffle_frames and len(numbers) > 1 and order == sorted(order):
            rng.shuffle(order)
        captions = (f"Frame at {round(time, 2):g} s:" for time, _ in chosen)
        return [Picture(made[n], caption) for n, caption in zip(order, captions, strict=True)]

    def words(self, how: Sampling) -> str:
        """The cues that are on screen at its frames, each once. With the whole clip, all."""
        if not self.subtitles:
            return ""
        import pysubs2

        try:
            file = self.subtitles.fetch()
            cues = pysubs2.SSAFile.from_string(read_text(Path(os.fsdecode(file))))
        except (pysubs2.Pysubs2Error, ValueError, EyechartError):
            raise BadImage("has subtitles that are not SRT, WebVTT or ASS") from None
        times = [] if how.native_video else [1000 * time for time, _ in self.chosen(how)]
        shown = (c for c in sorted(cues) if not times or any(c.start <= t < c.end for t in times))
        lines = [" ".join(cue.plaintext.split()) for cue in shown if cue.is_text]
        return "\n".join([_SUBTITLES, *lines, ""]) if lines else ""


@dataclass(frozen=True)
class Document:
    data: bytes
    sha256: str
    part: Part

    @property
    def identity(self) -> str:
        return f"document {self.sha256} {list(self.part.pages)}"

    def chosen(self, how: Sampling) -> list[int]:
        check = partial(documents.checked_pages, self.data, self.part.pages, how.dpi)
        return kept(("pages", self.identity, how.dpi), check)

    def pictures(self, how: Sampling, side: int | None) -> list[Picture]:
        numbers = self.chosen(how)

        def make() -> list[bytes]:
            with _decoding:
                made = documents.pages(self.data, numbers, how.dpi, side)
                return [_encoded(page, bool(page.getcolors(_FEW_COLOURS))) for page in made]

        made = kept(("drawn", self.sha256, numbers, how.dpi, side), make)
        return [Picture(data, f"Page {n}:") for n, data in zip(numbers, made, strict=True)]


def _opened(source: Source) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _encoded(image: "Image", is_print: bool = False) -> bytes:
    image.save(out := io.BytesIO(), "png" if is_print else "jpeg", quality=_QUALITY)
    return out.getvalue()
