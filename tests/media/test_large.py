"""The largest picture in the catalog."""

import pytest
from PIL import Image

from tests.catalog.choice_sets import mme_realworld_lite
from tests.catalog.copies import b64
from tests.files import encoded, opened
from tests.running import counts
from tests.solvers.test_zoom import conversation, zoom

SIZE = (11_500, 7_500)


@pytest.fixture(scope="module")
def photograph():
    image = Image.new("L", SIZE, "white")
    image.paste("black", (11_000, 7_000, 11_500, 7_500))
    return encoded(image, "jpeg")


@pytest.mark.parametrize("max_side", [None, 1150])
def test_mme_realworlds_largest_picture_is_sent_and_zoomed_into(server, photograph, max_side):
    data, scale = mme_realworld_lite(), 10 if max_side else 1
    case = data.cases[0]
    case.row["bytes"] = b64(photograph)
    box = [edge // scale for edge in (11_000, 7_000, 11_500, 7_500)]
    server.reply = conversation(zoom(box), case.row["answer"])
    log = data.run(
        data.folder(), {"zoom": True, "max_side": max_side}, limit=1, log_images=not max_side
    )
    whole, part = (opened(image.data) for image in server.requests[-1].images)
    assert whole.size == (SIZE[0] // scale, SIZE[1] // scale)
    assert (part.size, part.getpixel((250, 250))) == ((500, 500), (0, 0, 0))
    assert counts(log) == [1, 0, 0, 0]
    assert max_side or "The model got the original: 11500×7500" in log.model_dump_json()
