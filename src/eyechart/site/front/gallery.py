"""The front page's pictures, as small copies."""

from dataclasses import replace
from itertools import chain, islice, zip_longest

from eyechart.datasets.questions import shown
from eyechart.generated.acuity import example
from eyechart.generated.acuity_families import CHART_FAMILIES
from eyechart.media.prepare import encode, upright
from eyechart.site.language import say
from eyechart.site.site import Exhibit, Site

MOST_PICTURES = 12
_SIDE = 360
_LARGEST_PNG = 25_000
_EXAMPLES = ("count", "occlusion", "bars", "letters")


def gallery(site: Site) -> list[Exhibit]:
    """One from each section in turn. If no picture may be published, some of the eye chart's."""
    turns = filter(None, chain.from_iterable(zip_longest(*site.exhibits)))
    distinct: dict[str, Exhibit] = {}
    for each in turns:  # Several questions may ask about one picture.
        distinct.setdefault(each.picture, each)
    chosen = [
        replace(each, picture=_thumbnail(site, (site.folder / each.picture).read_bytes()))
        for each in islice(distinct.values(), MOST_PICTURES)
    ]
    return chosen or [_example(site, name) for name in _EXAMPLES]


def _example(site: Site, family: str) -> Exhibit:
    question = example(CHART_FAMILIES[family], 3)
    picture = _thumbnail(site, question.pictures.load()[-1])
    return Exhibit(picture, shown(question), say("front.answer", answer=question.answer), "")


def _thumbnail(site: Site, data: bytes) -> str:
    image = upright(data, _SIDE)
    if len(exact := encode(image, "png")) <= _LARGEST_PNG:
        return site.png(exact)
    return site.asset(encode(image, "jpeg", 60), "jpg")
