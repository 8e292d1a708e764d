"""A row's images: data URIs, bare base64, raw bytes, or paths relative to the file."""

import binascii
import hashlib
import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pybase64

from eyechart.datasets.urls import fetched
from eyechart.files.rows import BadRow, Row, as_list
from eyechart.media.prepare import encode_like, upright
from eyechart.media.seen import seen
from eyechart.media.sniff import (
    MAX_BYTES,
    BadImage,
    check_header,
    check_intact,
    header,
    image_format,
    pages,
)

_URL_SAFE = str.maketrans("-_", "+/")
_LONGEST_PATH = 4096
# It sets a picture apart from its wiped-out form, to which stored replies may be.
_RESCUED = " rescued"


@dataclass(frozen=True)
class Pictures:
    """A question's images, left where they are until it is asked."""

    identities: tuple[str, ...]
    """One for each image: its SHA-256, or for a generated image its recipe."""
    load: Callable[[], list[bytes]]
    """Raises `BadImage`."""
    changes: tuple[str, ...] = ()
    """How what is loaded differs from the data's own images."""


@dataclass(frozen=True)
class ImageRules:
    as_seen: bool = False
    """Prove each image whole before the run, and send it as a person sees it."""
    fetch_urls: bool = False
    elsewhere: Callable[[Path, str], Path] | None = None
    """From a data file and a name in it to the image, if images are not on this machine."""
    takes_pages: bool = False
    """Send an image with several pages or frames as it is, where it would be refused."""


_AS_THEY_ARE = ImageRules()


are_optional: ContextVar[bool] = ContextVar("eyechart_images_optional", default=False)


@contextmanager
def images_optional() -> Iterator[None]:
    """Inside, a question whose images can't be read has none. It is for marking saved replies."""
    token = are_optional.set(True)
    try:
        yield
    finally:
        are_optional.reset(token)


def pictures_in(
    row: Row, images: object, find: Callable[[Row], object], rules: ImageRules = _AS_THEY_ARE
) -> Pictures:
    """Check the first bytes and the size of each of `images`. `find` gets them from `row` again."""
    try:
        found = _read_all(images, row.file, rules)
    except BadRow:
        if not are_optional.get():
            raise
        return Pictures((), list)
    pictures = _known(row, _hashes(found), find, rules)
    if are_optional.get():
        return pictures
    identities, changes = [], []
    for number, (image, sha256) in enumerate(zip(found, pictures.identities, strict=True), 1):
        try:
            change, is_rescued = _examined(image, rules)
        except BadImage as fault:
            raise BadRow(f"image {number} {fault}") from None
        identities.append(sha256 + _RESCUED * is_rescued)
        changes.append(change)

    def load() -> list[bytes]:
        loaded = zip(pictures.load(), changes, strict=True)
        return [encode_like(data, upright(data)) if change else data for data, change in loaded]

    notes = tuple(f"image {n}: {change}" for n, change in enumerate(changes, 1) if change)
    return Pictures(tuple(identities), load, notes)


def _examined(image: bytes, rules: ImageRules) -> tuple[str, bool]:
    """How `rules` change it as it is loaded, and whether it takes a rescue to show it."""
    if not rules.takes_pages and (count := pages(image)) > 1:
        raise BadImage(
            f"has {count} pages or frames, and a model would see only the first. Save those that "
            "the question needs as images of their own, and list them"
        )
    if not rules.as_seen:
        # Only deep pictures are decoded here: some benchmarks have thousands with an alpha channel.
        with suppress(Exception):  # Damage shows when it is about to be sent.
            return "", header(image).is_deep and seen(image).is_rescued
        return "", False
    check_intact(image)
    found = header(image)
    changes = ["turned upright"] * found.turned
    if not (found.has_alpha or found.is_deep):
        return " and ".join(changes), False
    shown = seen(image)
    return " and ".join([*changes, *shown.changes]), shown.is_rescued


def pictures_at(row: Row, identities: tuple[str, ...], field: str = "image") -> Pictures:
    return _known(row, identities, lambda again: again.get(field))


def _known(
    row: Row,
    identities: tuple[str, ...],
    find: Callable[[Row], object],
    rules: ImageRules = _AS_THEY_ARE,
) -> Pictures:
    """Images that are known by their hashes, and checked against them when they are loaded."""
    row = replace(row, fields={})  # They hold the images.
    hashes = tuple(identity.removesuffix(_RESCUED) for identity in identities)

    def load() -> list[bytes]:
        try:
            images = _read_all(find(replace(row, fields=row.reread())), row.file, rules)
        except Exception:  # The row can no longer be read, by us or by the benchmark's own code.
            images = None
        if images is None or _hashes(images) != hashes:
            where = f"{row.file.name}, {row.place}"
            raise BadImage(f"the images of {where} were changed or moved during the run")
        return images

    return Pictures(identities, load)


def _hashes(images: list[bytes]) -> tuple[str, ...]:
    return tuple(hashlib.sha256(image).hexdigest() for image in images)


def _read_all(value: object, file: Path, rules: ImageRules) -> list[bytes]:
    sources: Any = value if type(value) in (list, tuple) else as_list(value) or [value]
    images = []
    for number, source in enumerate(sources, 1):
        try:
            images.append(_read(source, file, rules))
            check_header(images[-1])
        except BadImage as fault:
            named = isinstance(source, str) and len(source) < 200 and not source.startswith("data:")
            raise BadRow(f"image {number}{f' ({source!r})' if named else ''} {fault}") from None
    return images


def _read(source: object, data_file: Path, rules: ImageRules) -> bytes:
    if isinstance(source, dict):  # The hub's record of an image, written as JSON.
        source = source.get("bytes") or source.get("path") or source.get("url")
    if isinstance(source, bytes):
        return source
    source = os.fspath(source) if isinstance(source, Path) else source
    if not isinstance(source, str) or not (source := source.strip()):
        raise BadImage("must be a data URI or a path")
    if source[:5].lower() == "data:":
        return _from_base64(source.partition(",")[2])
    if re.match(r"[a-zA-Z][\w+.-]{1,20}://", source):
        if not rules.fetch_urls:
            raise BadImage("is a URL; download it and give its path, or add -T fetch_urls=true")
        return _from_file(fetched(source))
    folder, is_short = data_file.parent, len(source) <= _LONGEST_PATH
    if rules.elsewhere:
        if is_short and "." in source:  # Base64 has no full stop.
            return _from_file(rules.elsewhere(data_file, source))
    elif is_short and (file := find_file(source, folder)):
        return _from_file(file)
    data = _from_base64(source)
    try:
        image_format(data)
    except BadImage:
        if len(source) < 200 or "." in source:
            raise BadImage(f"was not found; paths are relative to {folder}") from None
    return data


def find_file(name: str, folder: Path) -> Path | None:
    """The file, also if its path was written on Windows or macOS."""
    for spelling in (name, name.replace("\\", "/")):
        for form in (spelling, *(unicodedata.normalize(f, spelling) for f in ("NFC", "NFD"))):
            if os.path.isfile(file := folder / os.path.expanduser(form)):
                return file
    return None


def _from_file(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise BadImage(f"is larger than the limit of {MAX_BYTES:,} bytes")
        return file.read_bytes()
    except OSError as error:
        raise BadImage(f"can't be read: {error.strerror}") from None


def _from_base64(text: str) -> bytes:
    """As much as decodes: whether that is a whole image shows when it is about to be sent."""
    try:
        return pybase64.b64decode(text, validate=True)  # The built-in is most of the indexing time.
    except ValueError:
        digits = re.sub(r"[^A-Za-z0-9+/]", "", text.translate(_URL_SAFE))
        return binascii.a2b_base64(digits[: -1 if len(digits) % 4 == 1 else None] + "==")
