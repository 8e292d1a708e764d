"""Compare both renderers with Chromium, with our translation and unaided.

    python -m benchmarks.render_fidelity SVGS [--chromium PNGS] [--shoot]

PNGS has Chromium's picture of each SVG, under the same name; --shoot takes those that are missing.
"""

import base64
import io
import shutil
import statistics
import time
from pathlib import Path

import click
from PIL import Image, ImageOps

from eyechart.game.svg.render import SIDE, Foul
from eyechart.game.svg.worker import draw
from tests.svg.fidelity import WHITE, difference


def shoot(files: list[Path], folder: Path, side: int) -> None:
    from playwright.sync_api import sync_playwright

    folder.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": side, "height": side})
        for file in files:
            # In <img>, an SVG runs no script and loads nothing.
            data = base64.b64encode(file.read_bytes()).decode()
            page.set_content(
                '<body style="margin:0"><img style="display:block;width:100vw;height:100vh;'
                f'object-fit:contain" src="data:image/svg+xml;base64,{data}">'
            )
            page.screenshot(path=folder / f"{file.stem}.png")


def unaided(source: str, renderer: str) -> bytes | None:
    """Only for files that you trust: nothing stops a renderer from reading others here."""
    try:
        if renderer == "resvg":
            import resvg_py

            png = resvg_py.svg_to_bytes(
                source, width=SIDE, height=SIDE, dpi=96, skip_system_fonts=True, background="white"
            )
        else:
            import cairosvg

            png = cairosvg.svg2png(source.encode(), output_width=SIDE, background_color="white")
    except Exception:
        return None
    out = io.BytesIO()
    ImageOps.pad(Image.open(io.BytesIO(png)).convert("RGB"), (SIDE, SIDE), color="white").save(
        out, "png"
    )
    return out.getvalue()


@click.command(help=__doc__)
@click.argument("svgs", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--chromium", type=click.Path(path_type=Path), help="Default: SVGS/chromium.")
@click.option("--shoot", "side", type=int, is_flag=False, flag_value=SIDE, help="At this size.")
def main(svgs: Path, chromium: Path | None, side: int | None) -> None:
    chromium = chromium or svgs / "chromium"
    files = sorted(svgs.glob("*.svg"))
    if side:
        shoot([f for f in files if not (chromium / f"{f.stem}.png").exists()], chromium, side)
    for renderer in ("cairosvg", "resvg"):
        rows, seconds = [], []
        for file in files:
            source, reference = file.read_text(encoding="utf-8"), chromium / f"{file.stem}.png"
            start = time.process_time()
            rendered = draw(source, renderer)
            seconds.append(time.process_time() - start)
            ours, bare = (
                difference(png, reference) if png else 1.0
                for png in (
                    WHITE if rendered.foul == Foul.BLANK else rendered.png,
                    unaided(source, renderer),
                )
            )
            rows.append((ours, bare))
            if ours > 0.02 or ours > bare + 0.001:
                note = rendered.cause or " ".join(rendered.flags)
                print(f"  {file.stem}: {ours:.2%}, unaided {bare:.2%}  {note}")
        for name, shares in zip(("translated", "unaided"), zip(*rows, strict=True), strict=True):
            print(
                f"{renderer} {name}: {sum(share <= 0.02 for share in shares)} of {len(files)}"
                f" within 2%, {sum(share > 0.1 for share in shares)} over 10% or not drawn,"
                f" worst {max(shares):.1%}"
            )
        print(
            f"{renderer}: {sum(ours > bare + 0.001 for ours, bare in rows)} made worse by over 0.1"
            f" point; CPU ms median {statistics.median(seconds) * 1000:.0f},"
            f" most {max(seconds) * 1000:.0f}"
        )


if __name__ == "__main__":
    main()
