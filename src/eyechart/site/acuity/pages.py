"""A page for each eye chart, for each of its runs, and for each family, with examples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import NamedTuple

from PIL.Image import Image

from eyechart.generated.canvas import Mark, picture
from eyechart.generated.chart_families import CHART_FAMILIES, VERSION, ChartFamily
from eyechart.generated.probe_families import ProbeScene
from eyechart.generated.questions import example
from eyechart.generated.thresholds import Status
from eyechart.media.images import encode
from eyechart.phrases import say
from eyechart.results.figures import above_chance, holm_p
from eyechart.results.report import Report
from eyechart.results.text import clipped, p_value
from eyechart.site.accuracy.pages import BoardPages, titled
from eyechart.site.acuity import curves, words
from eyechart.site.charts import as_svg
from eyechart.site.site import Exhibit, Site
from eyechart.stats.paired import ALPHA

# Of the picture's width: anything less high is hard to find in a picture shrunk to fit a page.
_TINY = 1 / 20
_LEAST_CROP = 24

Spot = tuple[float, float, float, float]
"""Its centre's x and y, its width and its height."""


class Example(NamedTuple):
    amount: float
    scene: ProbeScene
    answer: str
    pictures: list[str]
    """The pixels that a model gets, without the padding of its files."""
    crop: dict[str, object] | None
    """Of the last picture, around a tiny target."""


def add_acuity_pages(site: Site, report: Report) -> Iterator[BoardPages]:
    boards, examples_of = titled(report, "thresholds"), cache(partial(_examples, site))
    for board, unique in boards:
        title = say("acuity.title", data=unique.removeprefix(f"{board.description.title}, "))
        pages = BoardPages(site, board, unique, title)
        runs = curves.series_of(pages.rows)
        families = curves.families_of(runs)
        family_pages = {family.name: site.page_name(pages.page, family.name) for family in families}
        pages.context |= {
            "runs": runs,
            "families": families,
            "family_pages": family_pages,
            "category_names": {name: words.name(each) for name, each in CHART_FAMILIES.items()},
            "units": {name: words.unit(each) for name, each in CHART_FAMILIES.items()},
            "words": words,
            "statuses": list(Status),
            "above_chance": above_chance,
            "alpha": ALPHA,
        }
        for row, run in zip(pages.rows, runs, strict=True):
            pages.add_run_page(
                row,
                "acuity/run.html",
                found=run.found,
                chart=curves.thresholds_chart(site, [run]),
                panels=curves.panel_charts(site, [run]),
                holm_p={name: p_value(p) for name, p in holm_p(run.found).items()},
            )
        exhibits = []
        for family in families:
            page, name = family_pages[family.name], words.name(family)
            own = examples_of(family) if board.basis["task version"] == str(VERSION) else []
            pages.add_page(
                page,
                "acuity/family.html",
                say("acc.run_of", name=name, board=title),
                family=family,
                results=[run.found[family.name] for run in runs if family.name in run.found],
                chart=curves.thresholds_chart(site, runs, family),
                examples=own,
                version=VERSION,
            )
            if own and not site.with_questions:
                _, scene, answer, pictures, _ = own[len(own) // 3]
                caption = say("acuity.exhibit", family=name, answer=answer)
                exhibits.append(Exhibit(pictures[-1], clipped(scene.question, 80), caption, page))
        site.exhibits.append(exhibits)
        pages.add_board_page(
            "acuity/board.html",
            say("acuity.about"),
            say("acuity.label") if len(boards) == 1 else title,
            results=[result for run in runs for result in run.found.values()],
            panels=curves.panel_charts(site, runs),
            legend=runs and curves.legend_chart(site, runs),
            grid=runs and as_svg(site, curves.curves_figure(runs)),
        )
        yield pages


def _examples(site: Site, family: ChartFamily) -> list[Example]:
    """One at each level, from questions that no run asks."""
    found = []
    for level, amount in enumerate(family.amounts, 1):
        scene, answer = example_scene(family, level)
        images = list(map(picture, scene.canvases))
        pictures = [site.asset(encode(image, "png"), "png") for image in images]
        crop = _crop(site, images[-1], spot) if (spot := target(scene)) else None
        found.append(Example(amount, scene, answer, pictures, crop))
    return found


def example_scene(family: ChartFamily, level: int) -> tuple[ProbeScene, str]:
    """With its answer. A question keeps only its pictures, but a crop needs their marks."""
    scenes = []

    def noted(rng: Random, amount: float, answer: str) -> ProbeScene:
        scenes.append(family.scene(rng, amount, answer))
        return scenes[-1]

    answer = example(replace(family, scene=noted), level).answer
    return scenes[-1], answer


def target(scene: ProbeScene) -> Spot | None:
    """The one place in the last picture that settles the answer, if there is such a place."""
    marks = scene.canvases[-1].marks
    if len(scene.canvases) > 1:
        return _entry(scene.canvases[0].marks, marks)
    named = [mark for mark in marks if len(marks) == 1 or mark.shape in scene.question]
    if len(named) == 1:
        return _around(named)
    return _overlap(*marks) if [mark.shape for mark in marks] == ["circle"] * 2 else None


def _entry(sought: Sequence[Mark], key: Sequence[Mark]) -> Spot | None:
    """Where a key repeats the marks that are sought, and the label that follows them."""
    wanted, listed = ([(mark.shape, mark.colour) for mark in marks] for marks in (sought, key))
    starts = (n for n in range(len(key)) if listed[n : n + len(wanted)] == wanted)
    return next((_around(key[n : n + len(wanted) + 1]) for n in starts), None)


def _overlap(behind: Mark, front: Mark) -> Spot | None:
    apart = math.dist((behind.x, behind.y), (front.x, front.y))
    if (depth := (behind.size + front.size) / 2 - apart) <= 0 or not apart:
        return None
    edge = front.size / 2 / apart
    x, y = front.x + (behind.x - front.x) * edge, front.y + (behind.y - front.y) * edge
    # Wider than the overlap, to show which outline goes on.
    return x, y, 2 * math.sqrt(depth * front.size), depth


def _around(marks: Sequence[Mark]) -> Spot:
    xs = [mark.x + side * mark.width / 2 for mark in marks for side in (-1, 1)]
    ys = [mark.y + side * mark.size / 2 for mark in marks for side in (-1, 1)]
    left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
    return (left + right) / 2, (top + bottom) / 2, right - left, bottom - top


def _crop(site: Site, image: Image, spot: Spot) -> dict[str, object] | None:
    x, y, width, height = spot
    if height >= image.width * _TINY:
        return None
    side = max(round(max(1.3 * width, 2 * height)), _LEAST_CROP)
    left = min(max(round(x - side / 2), 0), image.width - side)
    top = min(max(round(y - side / 2), 0), image.height - side)
    part = encode(image.crop((left, top, left + side, top + side)), "png")
    return {"address": site.asset(part, "png"), "left": left, "top": top, "side": side}
