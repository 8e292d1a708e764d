"""Which cells of a user's own sheet hold pictures."""

import base64
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from eyechart.datasets.choices import Choices
from eyechart.datasets.own_columns import is_remark
from eyechart.datasets.pictures import are_optional, find_file
from eyechart.files.columns import loose
from eyechart.files.rows import BadRow, Row, as_list, is_empty, numbered_values
from eyechart.media.sniff import MAX_BYTES, BadImage, image_format

_LONGEST_PATH = 4096
_BETWEEN_PATHS = re.compile(r"[;|\n]|(?:(?<=\.\w{3})|(?<=\.\w{4})),")
_SUFFIX = r"(?:jpe?g|jfif|png|webp|gif|bmp|tiff?|hei[cf]|avif|svg)"
_ADDRESS = re.compile(r"[a-zA-Z][\w+.-]{1,20}://[^/?#\s]*")
_PICTURE = "(?:image|img|photo(?:graph)?|(?<![a-z])pic|picture|screenshot|图片|照片)s?"
_OF_PICTURES = re.compile(_PICTURE)
_ONE_MORE = re.compile(rf"(?:second|third|2nd|3rd|other|extra|additional)?{_PICTURE}(?:\d*|[b-d])")
_WHERE = "(?:file|name|path|url|uri|link|id|source|src|key|文件名?|路径|链接)s?"
_ITS_NAME = re.compile(rf"(?:{_PICTURE}|orig(?:inal)?|local|doc|coco|flickr|{_WHERE})*{_WHERE}")


def images_of(row: Row, others: Mapping[str, object], is_settled: bool) -> list[object]:
    """Those under `image`, then those of `others` whose heading says only that they are more."""
    images = [path for cell in numbered_values(row, "image") for path in _paths(row, cell)]
    for name, cell in others.items():
        if _ONE_MORE.fullmatch(loose(name)) and not is_settled:
            images += new_pictures(row, name, cell, images)
    return images


def new_pictures(row: Row, name: str, cell: object, images: Sequence[object]) -> list[object]:
    """The pictures in the column `name` that are none of `images`."""
    sources = [path for item in as_list(cell) for path in _paths(row, item)]
    pictures = [each for each in sources if _is_picture(row, _unwrapped(each), name, images)]
    return [each for each in pictures if not _is_among(row, _unwrapped(each), name, images)]


def with_picture_options(
    row: Row, choices: Choices, images: list[object], is_settled: bool
) -> tuple[Choices, list[object]]:
    """An option that is a picture joins `images`, and is sent in its place."""
    options = choices.options
    if not any(
        _is_embedded(each) or _file(row, each) for each in options if _is_picture(row, each)
    ):
        # A question about a screenshot may well offer the names of files.
        if is_settled or are_optional.get() or not all(_is_picture(row, each) for each in options):
            return choices, images
        if not any(re.search(r"[/\\]", each) for each in options):
            image = row.headings.get("image", "image")
            raise BadRow(
                f"its options name pictures that are not in {row.file.parent}. If they are only "
                f'text, add -T "columns={{image: [{image}]}}"'
            )
    # Last, as is usual, the question's own images would pass for more of the last option.
    marks = (f"<|image_{number}|>" for number in range(1, len(images) + 1))
    leading = "".join(f"{mark}\n" for mark in marks if mark not in choices.text())
    images, placed = images.copy(), []
    for option in options:
        if _is_picture(row, option):
            images.append(option)
            option = f"<|image_{len(images)}|>"
        placed.append(option)
    frame = (leading + choices.frame[0], *choices.frame[1:])
    return replace(choices, options=tuple(placed), frame=frame), images


def as_source(value: object) -> object:
    """An embedded picture as a data URI, so that it can stand where a text does."""
    value = _unwrapped(value) if isinstance(value, dict) else value
    if isinstance(value, bytes):
        return f"data:image;base64,{base64.b64encode(value).decode()}"
    return value


def _paths(row: Row, cell: object) -> list[object]:
    if not isinstance(cell, str) or len(cell) > _LONGEST_PATH or "." not in cell:
        return [] if is_empty(cell) else [cell]
    if _file(row, cell):
        return [cell]
    paths = (path.strip().strip('"') for path in _BETWEEN_PATHS.split(cell.strip().strip("[]")))
    return [path for path in paths if path]


def _unwrapped(value: object) -> object:
    """The hub's record of an image, or a text."""
    if isinstance(value, dict):
        return value.get("bytes") or value.get("path") or value.get("url") or value
    return value.strip() if isinstance(value, str) else value


def _is_picture(row: Row, value: object, name: str = "", images: Sequence[object] = ()) -> bool:
    """`name` is its column's, and `images` are the row's. They tell where it has no suffix."""
    if _is_embedded(value):
        return True
    if not isinstance(value, str) or len(value) > _LONGEST_PATH:
        return False
    is_expected = bool(_OF_PICTURES.search(name))
    if not (is_expected or "." in value or "/" in value):
        return False
    if value == "#VALUE!":  # As Excel saves a picture that is placed in a cell.
        return is_expected
    if _ADDRESS.match(value):
        has_suffix = bool(re.search(rf"(?i)[.=]{_SUFFIX}\b", value))
        return is_expected or has_suffix or _is_beside(value, images)
    if re.search(rf"(?i)\w\)?\.{_SUFFIX}$", value):  # A remark may end with a file's name too.
        return is_expected or len(value.split()) == 1 or bool(_file(row, value))
    return (is_expected or "/" in value) and _starts_an_image(_data(row, value))


def _is_among(row: Row, value: object, name: str, images: Sequence[object]) -> bool:
    """Whether it is one of `images` again, or only says what one is called or where it is from."""
    images = list(map(_unwrapped, images))
    if value in images:
        return True
    if data := _data(row, value):
        return any(data == _data(row, image) for image in images)
    if is_remark(name) and not _is_beside(str(value), images):
        return True
    names = {_last_part(each) for each in images if isinstance(each, str) and len(each) < 2000}
    if not _ITS_NAME.fullmatch(loose(name)):
        return value in names
    is_other_address = _ADDRESS.match(str(value)) and _last_part(str(value)) not in names
    return not is_other_address or any(map(_is_embedded, images))


def _is_beside(value: str, images: Sequence[object]) -> bool:
    """Whether it is an address on the server of one of `images`."""
    host = _ADDRESS.match(value)
    return bool(host and any(isinstance(each, str) and each.startswith(host[0]) for each in images))


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", unquote(path.partition("?")[0]))[-1]


def _is_embedded(value: object) -> bool:
    if isinstance(value, str):
        is_base64 = len(value) > 40 and _starts_an_image(_decoded(value[:128]))
        return is_base64 or value[:10].lower() == "data:image"
    return isinstance(value, bytes) and _starts_an_image(value)


def _starts_an_image(data: bytes) -> bool:
    with suppress(BadImage):
        return bool(image_format(data))
    return False


def _data(row: Row, value: object) -> bytes:
    """Empty if it is not at hand."""
    if not isinstance(value, str):
        return value if isinstance(value, bytes) else b""
    if _is_embedded(value):
        return _decoded(value)
    with suppress(OSError):
        if (file := _file(row, value)) and file.stat().st_size <= MAX_BYTES:
            return file.read_bytes()
    return b""


def _decoded(text: str) -> bytes:
    with suppress(ValueError):
        return base64.b64decode(re.sub(r"^data:[^,]*,", "", text) + "==")
    return b""


def _file(row: Row, name: str) -> Path | None:
    return find_file(name.strip(), row.file.parent) if len(name) <= _LONGEST_PATH else None
