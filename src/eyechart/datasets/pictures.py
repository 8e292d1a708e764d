"""A row's images, clips and documents: checked before the run, and read again when it is asked."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path

from eyechart.datasets.archives import Member
from eyechart.datasets.series import FRAME_SIDE, MOST_FRAMES, Clip, Document, Part, Sampling, Stored
from eyechart.datasets.sources import (
    CLIP_SUFFIX,
    LONGEST_PATH,
    ImageRules,
    contents,
    locate,
    unwrapped,
)
from eyechart.files.rows import BadRow, Row, as_list
from eyechart.media import images
from eyechart.media.clips import is_clip
from eyechart.media.degrade import degraded
from eyechart.media.documents import is_pdf
from eyechart.media.images import BadImage, Picture, normalise, upright

Item = bytes | Clip | Document
# It sets a picture apart from its wiped-out form, to which stored replies may be.
_RESCUED = " rescued"
_TURNED = "turned upright"

are_optional: ContextVar[bool] = ContextVar("eyechart_images_optional", default=False)
"""If so, a question whose images can't be read has none. It is for marking saved replies."""


@dataclass(frozen=True)
class Pictures:
    """A question's images, left where they are until it is asked. Its methods raise `BadImage`."""

    identities: tuple[str, ...]
    """One for each item: an image's SHA-256, or for a generated image its recipe."""
    read: Callable[[], Sequence[Item]]
    changes: tuple[str, ...] = ()
    """How what is loaded differs from the data's own images."""
    first: images.ImageInfo | None = None
    """Of the first, if a target is in it."""
    sampling: Sampling = field(default_factory=Sampling)
    pages: int = 0
    """In all its documents."""
    subtitles: tuple[str, ...] = ()
    """The checksums of those that are sent."""
    name: str = ""
    """That of its first file, without the suffix."""

    @property
    def clips(self) -> int:
        return sum(each.startswith("clip ") for each in self.identities)

    @property
    def has_series(self) -> bool:
        return bool(self.pages or self.clips)

    @property
    def most(self) -> int:
        """The most pictures that it could give, without reading any."""
        stills = sum(not each.startswith(("clip ", "document ")) for each in self.identities)
        frames = MOST_FRAMES + 1 if self.sampling.fps else self.sampling.frames
        return stills + self.pages + self.clips * frames

    def with_frames(self, frames: int) -> "Pictures":
        return replace(self, sampling=self.sampling._replace(frames=frames, fps=None))

    def count(self) -> int:
        items = self.read() if self.has_series else [b""] * len(self.identities)
        return sum(1 if isinstance(i, bytes) else len(i.chosen(self.sampling)) for i in items)

    def sizes(self, max_side: int | None) -> object:
        """All that the options make of its items. Where it is the same, so are the pictures."""
        how = self.sampling

        def size(item: Item) -> object:
            if isinstance(item, bytes):
                side = max(images.image_info(item).size)
                return (
                    max_side if max_side and (max_side < side or "rotate" in how.degrade) else None
                )
            if isinstance(item, Document):
                return max_side, how.dpi
            frames = how if item.is_remote else item.chosen(how)
            return max_side or FRAME_SIDE, how.shuffle_frames, frames

        with suppress(BadImage):
            return list(map(size, self.read()))
        return max_side, how

    def of(self, item: Item, max_side: int | None) -> list[Picture]:
        """A series is made at the size at which it is sent."""
        side = max_side or (FRAME_SIDE if isinstance(item, Clip) else None)
        made = [Picture(item)] if isinstance(item, bytes) else item.pictures(self.sampling, side)
        return [each._replace(data=degraded(each.data, self.sampling.degrade)) for each in made]

    def load(self, max_side: int | None = images.MAX_PIXELS) -> list[bytes]:
        """By default, each at its full size."""
        return [picture.data for item in self.read() for picture in self.of(item, max_side)]


def pictures_in(
    row: Row, given: object, find: Callable[[Row], object], rules: ImageRules
) -> Pictures:
    """Check each of the images `given` in `row`, unless it is `Pictures` that were checked before.

    To load them, `find` gets them from the row again, and their hashes must be the same.
    """
    identities = list(given.identities) if isinstance(given, Pictures) else []
    changes: dict[int, str] = {}
    first, pages, subtitles = None, 0, []
    try:
        for number, source in enumerate([] if identities else _sources(given), 1):
            with _naming(number, source):
                item, change, is_rescued = _item(source, row.file, rules), "", False
                if not isinstance(item, bytes):
                    pages += 0 if are_optional.get() else _check_series(item, rules)
                    subtitles += [item.subtitles] if isinstance(item, Clip) else []
            if isinstance(item, bytes):
                with _naming(number):
                    change, is_rescued = ("", False) if are_optional.get() else _check(item, rules)
                    first = first or (images.image_info(item) if rules.has_target else None)
            identities.append(_identity(item) + _RESCUED * is_rescued)
            changes |= {number: change} if change else {}
    except BadRow:
        if not are_optional.get():
            raise
        identities = []
    row = replace(row, fields={})  # They hold the images.

    def read() -> list[Item]:
        found, own = [], rules if pictures.has_series else replace(rules, keeps_whole=True)
        with suppress(Exception):  # The row can no longer be read, by us or by the benchmark.
            again = _sources(find(replace(row, fields=row.reread())))
            found = [_item(source, row.file, own) for source in again]
        if list(map(_identity, found)) != [each.removesuffix(_RESCUED) for each in identities]:
            where = f"{row.file.name}, {row.place}"
            raise BadImage(f"the images of {where} were changed or moved during the run")
        return [
            images.encode_like(item, upright(item))
            if isinstance(item, bytes) and n in changes
            else item
            for n, item in enumerate(found, 1)
        ]

    changed = tuple(f"image {number}: {change}" for number, change in changes.items())
    named = next((getattr(each, "source", each) for each in _sources(given)), None)
    name = Path(named).stem if isinstance(named, str) and len(named) < LONGEST_PATH else ""
    cues = tuple(each.checksum for each in subtitles if each)
    pictures = Pictures(tuple(identities), read, changed, first, rules.sampling, pages, cues, name)
    return pictures


def _sources(given: object) -> Sequence[object]:
    return as_list(given) or ([] if isinstance(given, list | tuple) else [given])


@contextmanager
def _naming(number: int, source: object = None) -> Iterator[None]:
    try:
        yield
    except BadImage as fault:
        name = source.source if isinstance(source, Part) else source
        is_named = isinstance(name, str) and len(name) < 200 and not name.startswith("data:")
        raise BadRow(f"image {number}{f' ({name!r})' * is_named} {fault}") from None


def _identity(item: Item) -> str:
    return hashlib.sha256(item).hexdigest() if isinstance(item, bytes) else item.identity


def _item(source: object, file: Path, rules: ImageRules) -> Item:
    """Its kind is told by its bytes, unless it is still to be fetched."""
    part = source if isinstance(source, Part) else Part(source)
    found = locate(part.source, file, rules)
    if isinstance(found, Member):
        if re.search(rf"(?i)\.{CLIP_SUFFIX}$", found.name):
            return Clip(_stored(found), part, _subtitles(part, file, rules), is_remote=True)
    elif is_clip(contents(found, 400)):
        return Clip(_stored(found), part, _subtitles(part, file, rules))
    if not is_pdf(data := contents(found)):
        images.check_header(data)
        if rules.keeps_whole or images.page_count(data) == 1:
            return data
        if images.image_format(data) != "tiff":
            return Clip(_stored(data), part, _subtitles(part, file, rules))
    return Document(data, _identity(data), part)


def _stored(found: bytes | Path | Member) -> Stored:
    return Stored(found.checksum, found.path) if isinstance(found, Member) else Stored.of(found)


def _subtitles(part: Part, file: Path, rules: ImageRules) -> Stored | None:
    """The file that the row names, or else one with the clip's own name."""
    name = unwrapped(part.source)
    stem = name.rpartition(".")[0] if isinstance(name, str) and len(name) < 2000 else ""
    beside = [f"{stem}.{suffix}" for suffix in ("srt", "vtt", "ass") if stem]
    for each in ([part.subtitles] if part.subtitles else beside) * rules.sampling.subtitles:
        try:
            return _stored(locate(each, file, rules))
        except BadImage as fault:
            if part.subtitles:
                raise BadImage(f"has subtitles in {each!r:.200}, which {fault}") from None
    return None


def _check_series(item: Clip | Document, rules: ImageRules) -> int:
    """How many pages it has to send."""
    if rules.has_target:
        raise BadImage("is a clip or a document, and a target must be in one image")
    for name, fault in item.part.faults.items():
        if (name == "pages") == isinstance(item, Document):
            raise BadImage(fault)
    if isinstance(item, Document):
        return len(item.chosen(rules.sampling))
    if not item.is_remote:
        item.chosen(rules.sampling)
        item.words(rules.sampling)
    if rules.sampling.native_video and (item.part.start or item.part.end):
        raise BadImage("has a start or an end, and -T native_video can send only a whole file")
    if rules.sampling.native_video and not item.is_remote:
        item.native_format()
    return 0


def _check(data: bytes, rules: ImageRules) -> tuple[str, bool]:
    """How `rules` change it as it is loaded, and whether it takes a rescue to show it."""
    if not rules.normalises:
        # Only deep pictures are decoded here: some benchmarks have thousands with an alpha channel.
        with suppress(Exception):  # Damage shows when it is about to be sent.
            is_turned = (info := images.image_info(data)).orientation > 1 and rules.has_target
            return _TURNED * is_turned, info.is_deep and normalise(data).is_rescued
        return "", False
    images.check_intact(data)
    info = images.image_info(data)
    _, changes, is_rescued = normalise(data) if info.has_alpha or info.is_deep else (0, [], False)
    return " and ".join([_TURNED] * (info.orientation > 1) + changes), is_rescued
