"""Images that a sheet names by their web addresses, fetched once."""

import tempfile
from pathlib import Path

from eyechart.errors import brief
from eyechart.hashes import sha256_of
from eyechart.media.sniff import MAX_BYTES, BadImage, image_format

_SECONDS = 60


def fetched(url: str) -> Path:
    """A copy in the user's cache folder, so that every run asks about the same picture."""
    from platformdirs import user_cache_path

    copy = user_cache_path("eyechart") / "images" / sha256_of(url)
    if not copy.is_file():
        image_format(data := _download(url))
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
                (unfinished := Path(scratch, copy.name)).write_bytes(data)
                unfinished.replace(copy)
        except OSError as error:
            raise BadImage(f"can't be kept in {copy.parent}: {error.strerror}") from None
    return copy


def _download(url: str) -> bytes:
    import httpx

    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_SECONDS) as response:
            if not response.is_success:
                raise BadImage(f"can't be fetched: the server answered {response.status_code}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    raise BadImage(f"is larger than the limit of {MAX_BYTES:,} bytes")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadImage(f"can't be fetched: {brief(str(error))}") from None
    return bytes(data)
