"""Which cells of a user's own sheet hold pictures."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from eyechart.datasets import pictures
from eyechart.datasets.choices import Choices
from eyechart.datasets.own_columns import is_remark
from eyechart.datasets.pictures import ADDRESS, LONGEST_PATH, find_file, unwrapped
from eyechart.files.columns import loose
from eyechart.files.rows import BadRow, Fields, Row, as_list, is_empty, numbered_values
from eyechart.media.images import BadImage, is_image

_BETWEEN_PATHS = re.compile(r"[;|\n]|(?:(?<=\.\w{3})|(?<=\.\w{4})),")
_SUFFIX = r"(?:jpe?g|jfif|png|webp|gif|bmp|tiff?|hei[cf]|avif|svg)"
_PICTURE = "(?:image|img|photo(?:graph)?|(?<![a-z])pic|picture|screenshot|图片|照片)s?"
_ONE_MORE = re.compile(rf"(?:second|third|2nd|3rd|other|extra|additional)?{_PICTURE}(?:\d*|[b-d])")
_WHERE = "(?:file|name|path|url|uri|link|id|source|src|key|文件名?|路径|链接)s?"
_ITS_NAME = re.compile(rf"(?:{_PICTURE}|orig(?:inal)?|local|doc|coco|flickr|{_WHERE})*{_WHERE}")


def images_of(row: Row, others: Fields, is_settled: bool) -> list[object]:
    """Those under `image`, then those of `others` whose heading says only that they are more."""
    images = [path for cell in numbered_values(row, "image") for path in _paths(row, cell)]
    for name, cell in others.items():
        if _ONE_MORE.fullmatch(loose(name)) and not is_settled:
            images += new_pictures(row, name, cell, images)
    return images


def new_pictures(row: Row, name: str, cell: object, images: Sequence[object]) -> list[object]:
    """The pictures in the column `name` that are none of `images`."""
    sources = [path for item in as_list(cell) for path in _paths(row, item)]
    found = [each for each in sources if _is_picture(row, unwrapped(each), name, images)]
    return [each for each in found if not _is_repeat(row, unwrapped(each), name, images)]


def with_picture_options(
    row: Row, choices: Choices, images: list[object], is_settled: bool
) -> tuple[Choices, list[object]]:
    """An option that is a picture joins `images`, and is sent in its place."""
    options = choices.options
    found = [option for option in options if _is_picture(row, option)]
    if not any(_is_embedded(each) or find_file(each, row.file.parent) for each in found):
        # A question about a screenshot may well offer the names of files.
        if is_settled or pictures.are_optional.get() or len(found) < len(options):
            return choices, images
        if not any(re.search(r"[/\\]", each) for each in options):
            cause = f"its options name pictures that are not in {row.file.parent}"
            flag = f'-T "columns={{image: [{row.heading("image")}]}}"'
            raise BadRow(f"{cause}. If they are only text, add {flag}")
    # Last, as is usual, the question's own images would pass for more of the last option.
    marks = (f"<|image_{number}|>" for number in range(1, len(images) + 1))
    leading = "".join(f"{mark}\n" for mark in marks if mark not in choices.text())
    images, placed = images.copy(), []
    for option in options:
        if option in found:
            images.append(option)
            option = f"<|image_{len(images)}|>"
        placed.append(option)
    frame = (leading + choices.frame[0], *choices.frame[1:])
    return replace(choices, options=tuple(placed), frame=frame), images


def as_source(value: object) -> object:
    """An embedded picture as a data URI, so that it can stand where a text does."""
    value = unwrapped(value) if isinstance(value, dict) else value
    if isinstance(value, bytes):
        return f"data:image;base64,{base64.b64encode(value).decode()}"
    return value


def _paths(row: Row, cell: object) -> list[object]:
    if not isinstance(cell, str) or len(cell) > LONGEST_PATH or "." not in cell:
        return [] if is_empty(cell) else [cell]
    if find_file(cell, row.file.parent):
        return [cell]
    paths = (path.strip().strip('"') for path in _BETWEEN_PATHS.split(cell.strip().strip("[]")))
    return [path for path in paths if path]


def _is_picture(row: Row, value: object, name: str = "", images: Sequence[object] = ()) -> bool:
    """`name` is its column's, and `images` are the row's. They tell where it has no suffix."""
    if _is_embedded(value):
        return True
    if not isinstance(value, str) or len(value) > LONGEST_PATH:
        return False
    is_expected = bool(re.search(_PICTURE, name))
    if value == "#VALUE!":  # As Excel saves a picture that is placed in a cell.
        return is_expected
    if ADDRESS.match(value):
        has_suffix = bool(re.search(rf"(?i)[.=]{_SUFFIX}\b", value))
        return is_expected or has_suffix or _is_beside(value, images)
    if re.search(rf"(?i)\w\)?\.{_SUFFIX}$", value):  # A remark may end with a file's name too.
        return is_expected or len(value.split()) == 1 or bool(find_file(value, row.file.parent))
    return (is_expected or "/" in value) and is_image(_data(row, value))


def _is_repeat(row: Row, value: object, name: str, images: Sequence[object]) -> bool:
    """Whether it is one of `images` again, or only says what one is called or where it is from."""
    images = list(map(unwrapped, images))
    if value in images:
        return True
    if data := _data(row, value):
        return any(data == _data(row, image) for image in images)
    if is_remark(name) and not _is_beside(str(value), images):
        return True
    names = {_last_part(each) for each in images if isinstance(each, str) and len(each) < 2000}
    if not _ITS_NAME.fullmatch(loose(name)):
        return value in names
    is_other_address = ADDRESS.match(str(value)) and _last_part(str(value)) not in names
    return not is_other_address or any(map(_is_embedded, images))


def _is_beside(value: str, images: Sequence[object]) -> bool:
    """Whether it is an address on the server of one of `images`."""
    host = ADDRESS.match(value)
    return bool(host and any(isinstance(each, str) and each.startswith(host[0]) for each in images))


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", unquote(path.partition("?")[0]))[-1]


def _is_embedded(value: object) -> bool:
    if isinstance(value, str):
        is_base64 = len(value) > 40 and is_image(pictures.from_base64(value[:128]))
        return is_base64 or value[:10].lower() == "data:image"
    return isinstance(value, bytes) and is_image(value)


def _data(row: Row, value: object) -> bytes:
    """Empty if it is not at hand."""
    with suppress(BadImage):
        return pictures.read_source(value, row.file, pictures.ImageRules())
    return b""
