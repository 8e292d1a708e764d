"""The pages of a PDF or a TIFF, as a reader shows them."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from eyechart.media import images
from eyechart.media.images import BadImage

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PAGES = 500
_POINTS = 72
# Phones save a photograph as a page of one point a pixel, over a metre wide.
_MOST_INCHES, _LONGEST_SIDE = 24, 10_000
_pdfium = threading.Lock()  # It isn't safe in two threads at once.


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024] and not images.is_image(data)


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _pdfium, pypdfium2.PdfDocument(data) as pdf:
            # PDFium would mend it, and draw blank pages for what is lost.
            if b"%%EOF" not in data.rstrip(b"\0 \r\n")[-4096:]:
                raise BadImage("is a PDF that is cut off")
            pdf.init_forms()  # Or what is typed in a form is not drawn.
            yield pdf
    except pypdfium2.PdfiumError as error:
        cause = "needs a password" if "password" in str(error) else "is cut off or damaged"
        raise BadImage(f"is a PDF that {cause}") from None


def checked_pages(data: bytes, wanted: Sequence[int], dpi: int) -> list[int]:
    """The numbers of the pages to send, from 1: those `wanted`, or else all."""

    def within(count: int) -> list[int]:
        if max(wanted, default=0) > count:
            raise BadImage(f"has no page {max(wanted)}: it has {count}")
        if (asked := len(wanted) or count) > MOST_PAGES:
            advice = 'Name those that the question needs in a column "pages"'
            raise BadImage(f"has {asked:,} pages, past the limit of {MOST_PAGES}. {advice}")
        return list(wanted or range(1, count + 1))

    if not is_pdf(data):
        numbers = within(images.page_count(data))
        for _ in images.chosen_frames(data, [n - 1 for n in numbers], 16):
            pass  # Only decoding finds damage.
        return numbers
    with _opened(data) as pdf:
        for number in (numbers := within(len(pdf))):
            width, height = (round(n * dpi / _POINTS) for n in pdf.get_page_size(number - 1))
            if width * height > images.MAX_PIXELS:
                limit = f"past the limit of {images.MAX_PIXELS:,} pixels"
                raise BadImage(f"has a page {number} of {width}×{height} at {dpi} dpi, {limit}")
    return numbers


def pages(data: bytes, numbers: Sequence[int], dpi: int, side: int | None) -> Iterator["Image"]:
    if not is_pdf(data):
        yield from images.chosen_frames(data, [n - 1 for n in numbers], side)
        return
    most = min(side or _LONGEST_SIDE, _MOST_INCHES * dpi, _LONGEST_SIDE)
    with _opened(data) as pdf:
        for page in (pdf[number - 1] for number in numbers):
            scale = min(dpi / _POINTS, most / max(page.get_size()))
            bitmap = page.render(scale=scale * 0.999999)  # It rounds each side up.
            yield bitmap.to_pil().convert("RGB")
            bitmap.close()  # Here, and not by a collector in some other thread.
            page.close()
