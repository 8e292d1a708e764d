"""Where a row's image is: in a data URI, bare base64, raw bytes, a file, a zip, or on the web."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from eyechart.datasets.archives import Archives, Member
from eyechart.datasets.series import Sampling
from eyechart.errors import brief
from eyechart.files.text import write_whole
from eyechart.hashes import sha256_of
from eyechart.media import images
from eyechart.media.clips import is_clip
from eyechart.media.documents import is_pdf
from eyechart.media.images import BadImage, from_base64

ADDRESS = re.compile(r"[a-zA-Z][\w+.-]{1,20}://[^/?#\s]*")
LONGEST_PATH = 4096
IMAGE_SUFFIX = r"(?:jpe?g|jfif|png|webp|gif|bmp|tiff?|hei[cf]|avif|svg)"
CLIP_SUFFIX = r"(?:mp4|m4v|mov|mkv|webm|avi|mpe?g|m2?ts|flv|wmv|ogv|3gp)"
_MAX_BYTES = 400_000_000
_TOO_LARGE = f"is larger than the limit of {_MAX_BYTES:,} bytes"


@dataclass(frozen=True)
class ImageRules:
    normalises: bool = False
    """Prove each image whole before the run, and send it as a person sees it."""
    fetch_urls: bool = False
    from_hub: Callable[[Path, str], Path] | None = None
    """From a data file and a name in it to the image, if images are not on this machine."""
    keeps_whole: bool = False
    """Send an image with several pages or frames as it is, and not as a series."""
    archives: Archives | None = None
    has_target: bool = False
    """A model and a target must agree on which way up it is, so it is sent upright."""
    sampling: Sampling = field(default_factory=Sampling)


def locate(source: object, data_file: Path, rules: ImageRules) -> bytes | Path | Member:
    """What a cell of `data_file` holds or names. It is a `Member` while it is still in its zip."""
    if isinstance(source := unwrapped(source), bytes):
        return source
    if not isinstance(source, str) or not source:
        raise BadImage("must be a data URI or a path")
    if source[:5].lower() == "data:":
        return from_base64(source)
    if ADDRESS.match(source):
        if not rules.fetch_urls:
            raise BadImage("is a URL; download it and give its path, or add -T fetch_urls=true")
        return _fetched(source)
    is_name = len(source) <= LONGEST_PATH and "." in source  # Base64 has no full stop.
    if is_name and rules.archives and (member := rules.archives.find(source)):
        return member if member.checksum else member.path()
    if rules.from_hub and is_name:
        if rules.archives:
            raise BadImage("is in none of the dataset's zip files")
        return rules.from_hub(data_file, source)
    if not rules.from_hub and (file := find_file(source, data_file.parent)):
        return file
    if not is_media(data := from_base64(source)) and (len(source) < 200 or "." in source):
        raise BadImage(f"was not found; paths are relative to {data_file.parent}")
    return data


def contents(found: bytes | Path | Member, most: int = -1) -> bytes:
    """Or only its `most` first bytes."""
    if isinstance(found, bytes):
        return found
    try:
        with (found if isinstance(found, Path) else found.path()).open("rb") as stream:
            if most < 0 and os.fstat(stream.fileno()).st_size > _MAX_BYTES:
                raise BadImage(_TOO_LARGE)
            return stream.read(most)
    except OSError as error:
        raise BadImage(f"can't be read: {error.strerror}") from None


def is_media(data: bytes) -> bool:
    return images.is_image(data) or is_pdf(data) or is_clip(data)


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
        if not is_media(bytes(data)):  # An error page is not kept.
            raise BadImage(images.UNKNOWN_FORMAT)
        return write_whole(copy, [bytes(data)])
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadImage(f"can't be fetched: {brief(str(error))}") from None
    except OSError as error:
        raise BadImage(f"can't be kept in {copy.parent}: {error.strerror}") from None
