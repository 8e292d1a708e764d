"""The eye chart's questions and statistics, checked at more length than the tests can afford.

    python -m benchmarks.acuity_checks [generation] [observers] [pixels] [cues] [--sheets FOLDER]

The observers are simulated, and no model.
"""

import argparse
import math
import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean, median

from PIL import Image, ImageDraw, ImageFont

from benchmarks.measuring import measured as measured_command
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.generated.questions import level_questions
from tests.files import opened
from tests.generated import eyes
from tests.generated.cues import telling
from tests.generated.observers import Observer, any_observer, covers, guessing, measured

GENERATE = """
import sys
from eyechart.generated.questions import chart_questions
questions = chart_questions(0, None, int(sys.argv[1])).questions.values()
print(len(questions), sum(len(image) for q in questions for image in q.pictures.load()))
"""
TILE = 256


def generation() -> None:
    for per_level in (12, 15, 60):
        use = measured_command([sys.executable, "-c", GENERATE, per_level])
        print(f"{int(use.output.split()[0]):,} questions with their pictures: {use}", flush=True)


def observers(seeds: int = 1000) -> None:
    rng, families = Random(0), list(CHART_FAMILIES.values())
    for per_level in (4, 12, 48):
        inside, errors, statuses = {name: [] for name in CHART_FAMILIES}, [], Counter()
        for family in families * (seeds // 4):
            observer = any_observer(rng, family)
            found = measured(rng, family, observer.share_right, per_level)
            statuses[found.status.value] += 1
            if found.value:
                inside[family.name].append(covers(found, observer.midpoint))
                errors.append(abs(math.log(found.value / observer.midpoint)))
        shares = [fmean(each) for each in inside.values()]
        print(
            f"per_level={per_level}: {sum(map(sum, inside.values())) / len(errors):.1%} inside "
            f"({min(shares):.1%} to {max(shares):.1%} by family), median error "
            f"{math.expm1(median(errors)):.0%}; {dict(statuses)}",
            flush=True,
        )
    for name, share in (
        ("random replier", guessing),
        ("sharp observer who only lapses", only_lapses),
    ):
        given = [[bool(measured(rng, f, share).value) for f in families] for _ in range(seeds)]
        print(
            f"A {name} gets a threshold in {fmean(map(any, given)):.1%} of {seeds:,} seeds, "
            f"and in {fmean(map(fmean, given)):.2%} of families.",
            flush=True,
        )


def only_lapses(family, amount: float) -> float:
    return Observer(family.amount_at(-20), lapse=0.05).share_right(family, amount)


def each_level(count: int):
    for family in CHART_FAMILIES.values():
        for level in range(1, len(family.amounts) + 1):
            yield family, level, list(level_questions(family, level, 11, count))


def pixels() -> None:
    asked = [question for _, _, questions in each_level(12) for question in questions]
    misread = [
        question.id
        for question in asked
        if eyes.answer(question.text, map(opened, question.pictures.load())) != question.answer
    ]
    print(f"Answers read from the pixels: {len(asked) - len(misread)} of {len(asked)}.", *misread)


def cues() -> None:
    found = {
        f"{family.name} {level}, {cue}": p
        for family, level, questions in each_level(96)
        if family.name != "letters"
        for cue, p in telling((q.text, q.answer, q.pictures.load()) for q in questions).items()
        if not (family.name == "quadrant" and re.search("^[xy]$|position", cue))
    }
    print(f"Of {len(found)} cues, {fmean(p < 0.05 for p in found.values()):.1%} have p under 0.05.")
    for name in sorted(found, key=found.get)[:8]:
        print(f"  {name}: p {found[name]:.2g}")


def sheets(folder: Path) -> None:
    """One a family: a column for each level, and a row for each of three questions."""
    folder.mkdir(parents=True, exist_ok=True)
    pages = {
        n: Image.new("RGB", (TILE * len(f.amounts), 3 * 276)) for n, f in CHART_FAMILIES.items()
    }
    for family, level, questions in each_level(3):
        page = pages[family.name]
        for row, question in enumerate(questions[:3]):
            *others, last = map(opened, question.pictures.load())
            last.thumbnail((TILE - 4, TILE - 4))
            x, y = TILE * (level - 1), 276 * row
            page.paste(last, (x, y + 22))
            for other in others:
                page.paste(
                    other.crop(other.convert("L").point(lambda v: v < 255).getbbox()).resize(
                        (18, 18)
                    ),
                    (x + TILE - 24, y + 2),
                )
            caption = f"{question.details['amount']:g}: {question.answer}"
            ImageDraw.Draw(page).text((x + 2, y + 2), caption, font=ImageFont.load_default(16))
    for name, page in pages.items():
        page.save(folder / f"{name}.png")


def main() -> None:
    checks = {each.__name__: each for each in (generation, observers, pixels, cues)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", type=lambda name: checks.get(name) or parser.error(name)
    )
    parser.add_argument("--sheets", type=Path, help="write contact sheets here")
    options = parser.parse_args()
    if options.sheets:
        sheets(options.sheets)
    for check in options.names or ([] if options.sheets else checks.values()):
        check()


if __name__ == "__main__":
    main()
