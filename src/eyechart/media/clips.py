"""When each frame of a clip or an animation is shown, and chosen frames as a player shows them."""

import io
import re
import struct
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from eyechart.media import images
from eyechart.media.images import BadImage

if TYPE_CHECKING:
    from PIL.Image import Image

Source = Path | bytes
LONGEST_HOURS, _MOST_PIXELS = 12, 36_000_000
# Sound is recognised too, so that it is refused for what it is.
_SIGNATURE = re.compile(
    rb"....(?:ftyp|moov|mdat|wide|free)|\x1aE\xdf\xa3|RIFF....(?:AVI |WAVE)"
    rb"|(?:....)?G.{187}(?:....)?G|\0\0\x01\xba|FLV\x01|OggS|0&\xb2u|ID3|fLaC|\xff[\xf1-\xfb]",
    re.DOTALL,
)
# A playlist is none of these, so a file can't make FFmpeg open another.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,wav,mp3,flac,aac"
_CUT_OFF = "is cut off or damaged"


class Timeline(NamedTuple):
    ticks: list[int]
    """When each frame is shown, in order."""
    keyframes: dict[int, int]
    """Those at which decoding can start, each with the tick to seek to."""
    tick: float
    """In seconds, as are the last two."""
    origin: float
    end: float

    def chosen(
        self, start: float, end: float | None, count: int, fps: float | None
    ) -> list[tuple[float, int]]:
        """The times in the middle of equal spans, each with the number of the frame then on screen.

        If the part has no more frames than that, each is given once.
        """
        times = [tick * self.tick - self.origin for tick in self.ticks]
        start, end = max(start, times[0]), min(end or self.end, self.end)
        if start >= end:
            raise BadImage(f"has no frame in that part: it ends at {self.end:.1f} s")
        count = max(round((end - start) * fps), 1) if fps else count
        first, last = bisect(times, start + 1e-6) - 1, bisect(times, end - 1e-6)
        if last - first <= count:
            return [(max(times[n], start), n) for n in range(first, max(last, first + 1))]
        step = 1 / fps if fps and count > 1 else (end - start) / count
        middles = (start + (n + 0.5) * step for n in range(count))
        return [(time, bisect(times, min(time + 1e-6, end - 1e-6)) - 1) for time in middles]


def is_clip(start: bytes) -> bool:
    """By its first 400 bytes."""
    return bool(_SIGNATURE.match(start)) and not images.is_image(start)


@contextmanager
def _opened(source: Source) -> Iterator[tuple[Any, Any]]:
    """With its video stream."""
    import av

    file = io.BytesIO(source) if isinstance(source, bytes) else str(source.absolute())
    options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
    try:
        with av.open(file, "r", container_options=options, metadata_errors="ignore") as container:
            cover = av.stream.Disposition.attached_pic
            videos = [each for each in container.streams.video if not each.disposition & cover]
            if not videos:
                raise BadImage("has only sound" if container.streams.audio else _CUT_OFF)
            if not videos[0].codec_context:
                raise BadImage("is in a video format that FFmpeg can't decode")
            yield container, videos[0]
    except av.FFmpegError as error:
        raise BadImage(f"{_CUT_OFF} ({error.strerror})") from None


def timeline(source: Source) -> Timeline:
    """From its packets, since headers often lack or misstate the length. Raises `BadImage`."""
    if isinstance(source, bytes) and images.is_image(source):
        # As in browsers, a frame with hardly any delay stays for a tenth of a second.
        delays = (image.info.get("duration", 0) for image in images.each_frame(source))
        *ticks, end = accumulate((round(each) if each > 10 else 100 for each in delays), initial=0)
        return Timeline(ticks, {}, 0.001, 0, end / 1000)
    with _opened(source) as (container, video):
        origin, stated = ((n or 0) / 1e6 for n in (container.start_time, container.duration))
        if stated > LONGEST_HOURS * 3600 or video.width * video.height > _MOST_PIXELS:
            found = f"{stated / 3600:.1f} hours of {video.width}×{video.height}"
            raise BadImage(f"is {found}, past the limit of {LONGEST_HOURS} hours of 8K")
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        is_cut = any(each.pos + each.size > size for each in video.index_entries[-1:])
        ticks, keyframes, ends = [], dict[int, int](), dict[Any, int]()
        for packet in container.demux():
            if (tick := packet.dts if packet.pts is None else packet.pts) is None:
                continue
            ends[packet.stream] = max(ends.get(packet.stream, tick), tick + (packet.duration or 0))
            if packet.stream is video:
                is_cut, held = is_cut or packet.is_corrupt, packet.duration
                if packet.is_keyframe:
                    keyframes[tick] = tick if packet.dts is None else min(tick, packet.dts)
                ticks += [tick] * (not packet.is_discard)
        reached = max((float(end * own.time_base) for own, end in ends.items()), default=0)
        unit, first = float(video.time_base), min(keyframes, default=0)
        if container.format.name == "avi":  # FFmpeg shortens the length to suit the file.
            stated = video.frames * unit
    ticks = sorted({tick for tick in ticks if tick >= first})
    gap = (ticks[-1] - ticks[0]) / max(len(ticks) - 1, 1) if ticks else 0
    if is_cut or not (keyframes and ticks) or reached + max(2 * gap * unit, 0.5) < stated:
        raise BadImage(_CUT_OFF)
    end = ticks[-1] + (held or gap or 1)
    found_times = Timeline(ticks, keyframes, unit, origin, end * unit - origin)
    list(frames(source, found_times, [0], 16))  # The header can't tell whether it decodes.
    return found_times


def frames(
    source: Source, times: Timeline, numbers: Sequence[int], side: int | None
) -> Iterator["Image"]:
    """`numbers` rise. None is larger than `side`."""
    if not times.keyframes:
        assert isinstance(source, bytes)
        yield from images.chosen_frames(source, numbers, side)
        return
    done = 0
    with _opened(source) as (container, video):
        video.thread_count = 1
        for frame in _sought(container, video, times, [times.ticks[n] for n in numbers]):
            yield _as_shown(frame, video, side)
            done += 1
    if not (left := set(numbers[done:])):
        return
    with _opened(source) as (container, video):  # It can't seek exactly, so frames are counted.
        for number, frame in enumerate(container.decode(video)):
            if number in left:
                yield _as_shown(frame, video, side)
            if number == numbers[-1]:
                return
    raise BadImage(_CUT_OFF)


def _sought(container: Any, video: Any, times: Timeline, ticks: list[int]) -> Iterator[Any]:
    """It stops at the first that a seek doesn't lead to."""
    starts, wanted, frame = sorted(times.keyframes), set(ticks), None

    def decoded() -> Iterator[Any]:
        for packet in container.demux(video):
            # No other frame depends on these. In HEVC, some that are marked so do.
            is_needless = video.codec_context.name == "h264" and packet.pts not in wanted
            video.codec_context.skip_frame = "NONREF" if is_needless else "DEFAULT"
            yield from packet.decode()

    for tick in ticks:
        start = starts[bisect(starts, tick) - 1]
        if frame is None or frame.pts < start:
            container.seek(times.keyframes[start], stream=video)
            following = decoded()
        frame = next((each for each in following if each.pts is None or each.pts >= tick), None)
        if frame is None or frame.pts != tick:
            return
        yield frame


def _as_shown(frame: Any, video: Any, side: int | None) -> "Image":
    """With square pixels, and turned as a phone's clip says."""
    from PIL import Image

    size = frame.width * (video.sample_aspect_ratio or 1), frame.height
    width, height = (max(round(n * min((side or 1e9) / max(size), 1)), 1) for n in size)
    image: Image.Image = frame.to_image(width=width, height=height, interpolation="BICUBIC")
    if not (matrix := frame.side_data.get("DISPLAYMATRIX")):
        return image
    across, b, _, c, down = struct.unpack_from("5i", bytes(matrix))
    if abs(b) > abs(across):
        image, across, down = image.transpose(Image.Transpose.TRANSPOSE), c, b
    image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if across < 0 else image
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if down < 0 else image
