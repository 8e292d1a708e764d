"""A row's images: data URIs, bare base64, raw bytes, paths, or web addresses."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from eyechart.datasets.archives import Archives
from eyechart.errors import brief
from eyechart.files.rows import BadRow, Row, as_list
from eyechart.files.text import write_whole
from eyechart.hashes import sha256_of
from eyechart.media import images
from eyechart.media.images import BadImage, from_base64, normalise, upright

ADDRESS = re.compile(r"[a-zA-Z][\w+.-]{1,20}://[^/?#\s]*")
LONGEST_PATH = 4096
_MAX_BYTES = 400_000_000
_TOO_LARGE = f"is larger than the limit of {_MAX_BYTES:,} bytes"
# It sets a picture apart from its wiped-out form, to which stored replies may be.
_RESCUED = " rescued"
_TURNED = "turned upright"

are_optional: ContextVar[bool] = ContextVar("eyechart_images_optional", default=False)
"""If so, a question whose images can't be read has none. It is for marking saved replies."""


@dataclass(frozen=True)
class Pictures:
    """A question's images, left where they are until it is asked."""

    identities: tuple[str, ...]
    """One for each image: its SHA-256, or for a generated image its recipe."""
    load: Callable[[], list[bytes]]
    """Raises `BadImage`."""
    changes: tuple[str, ...] = ()
    """How what is loaded differs from the data's own images."""
    first: images.ImageInfo | None = None
    """Of the first, if a target is in it."""


@dataclass(frozen=True)
class ImageRules:
    normalises: bool = False
    """Prove each image whole before the run, and send it as a person sees it."""
    fetch_urls: bool = False
    from_hub: Callable[[Path, str], Path] | None = None
    """From a data file and a name in it to the image, if images are not on this machine."""
    takes_pages: bool = False
    """Send an image with several pages or frames as it is, where it would be refused."""
    archives: Archives | None = None
    has_target: bool = False
    """A model and a target must agree on which way up it is, so it is sent upright."""


def pictures_in(
    row: Row, given: object, find: Callable[[Row], object], rules: ImageRules
) -> Pictures:
    """Check each of the images `given` in `row`, unless it is `Pictures` that were checked before.

    To load them, `find` gets them from the row again, and their hashes must be the same.
    """
    identities = list(given.identities) if isinstance(given, Pictures) else []
    changes: dict[int, str] = {}
    first = None
    try:
        for number, data in enumerate([] if identities else _read_all(given, row.file, rules), 1):
            change, is_rescued = ("", False) if are_optional.get() else _check(data, rules)
            identities.append(hashlib.sha256(data).hexdigest() + _RESCUED * is_rescued)
            changes |= {number: change} if change else {}
            first = first or (images.image_info(data) if rules.has_target else None)
    except BadImage as fault:
        raise BadRow(f"image {number} {fault}") from None
    except BadRow:
        if not are_optional.get():
            raise
    row = replace(row, fields={})  # They hold the images.

    def load() -> list[bytes]:
        found = []
        with suppress(Exception):  # The row can no longer be read, by us or by the benchmark.
            found = _read_all(find(replace(row, fields=row.reread())), row.file, rules)
        hashes = [hashlib.sha256(data).hexdigest() for data in found]
        if hashes != [identity.removesuffix(_RESCUED) for identity in identities]:
            where = f"{row.file.name}, {row.place}"
            raise BadImage(f"the images of {where} were changed or moved during the run")
        numbered = enumerate(found, 1)
        return [images.encode_like(d, upright(d)) if n in changes else d for n, d in numbered]

    changed = tuple(f"image {number}: {change}" for number, change in changes.items())
    return Pictures(tuple(identities), load, changed, first)


def _check(data: bytes, rules: ImageRules) -> tuple[str, bool]:
    """How `rules` change it as it is loaded, and whether it takes a rescue to show it."""
    if not rules.takes_pages and (count := images.page_count(data)) > 1:
        raise BadImage(
            f"has {count} pages or frames, and a model would see only the first. Save those that "
            "the question needs as images of their own, and list them"
        )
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


def _read_all(given: object, file: Path, rules: ImageRules) -> list[bytes]:
    found = []
    sources = given if isinstance(given, list | tuple) else as_list(given) or [given]
    for number, source in enumerate(sources, 1):
        try:
            found.append(read_source(source, file, rules))
            images.check_header(found[-1])
        except BadImage as fault:
            named = isinstance(source, str) and len(source) < 200 and not source.startswith("data:")
            raise BadRow(f"image {number}{f' ({source!r})' if named else ''} {fault}") from None
    return found


def read_source(source: object, data_file: Path, rules: ImageRules) -> bytes:
    """The bytes that a cell of `data_file` holds or names."""
    if isinstance(source := unwrapped(source), bytes):
        return source
    if not isinstance(source, str) or not source:
        raise BadImage("must be a data URI or a path")
    if source[:5].lower() == "data:":
        return from_base64(source)
    if ADDRESS.match(source):
        if not rules.fetch_urls:
            raise BadImage("is a URL; download it and give its path, or add -T fetch_urls=true")
        return _from_file(_fetched(source))
    is_name = len(source) <= LONGEST_PATH and "." in source  # Base64 has no full stop.
    if is_name and rules.archives and (member := rules.archives.find(source)):
        return _from_file(member.path())
    if rules.from_hub and is_name:
        return _from_file(rules.from_hub(data_file, source))
    if not rules.from_hub and (file := find_file(source, data_file.parent)):
        return _from_file(file)
    if not images.is_image(data := from_base64(source)) and (len(source) < 200 or "." in source):
        raise BadImage(f"was not found; paths are relative to {data_file.parent}")
    return data


def unwrapped(source: object) -> object:
    """The bytes or the text of a source, which may be the hub's record of an image."""
    if isinstance(source, dict):
        source = source.get("bytes") or source.get("path") or source.get("url") or source
    return str(source).strip() if isinstance(source, str | Path) else source


def find_file(name: str, folder: Path) -> Path | None:
    """The file, also if its path was written on Windows or macOS."""
    if len(name := name.strip()) > LONGEST_PATH:
        return None
    for spelling in (name, name.replace("\\", "/")):
        for form in (spelling, *(unicodedata.normalize(f, spelling) for f in ("NFC", "NFD"))):
            if os.path.isfile(file := folder / os.path.expanduser(form)):
                return file
    return None


def _from_file(file: Path) -> bytes:
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise BadImage(_TOO_LARGE)
        return file.read_bytes()
    except OSError as error:
        raise BadImage(f"can't be read: {error.strerror}") from None


def _fetched(url: str) -> Path:
    """A copy in the user's cache folder, so that every run asks about the same picture."""
    if (copy := user_cache_path("eyechart") / "images" / sha256_of(url)).is_file():
        return copy
    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=60) as response:
            if not response.is_success:
                raise BadImage(f"can't be fetched: the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > _MAX_BYTES:
                    raise BadImage(_TOO_LARGE)
        images.image_format(bytes(data))  # An error page is not kept.
        return write_whole(copy, [bytes(data)])
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadImage(f"can't be fetched: {brief(str(error))}") from None
    except OSError as error:
        raise BadImage(f"can't be kept in {copy.parent}: {error.strerror}") from None
