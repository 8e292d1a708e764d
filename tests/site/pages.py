"""The site's pages, parsed or opened from disk in a real browser, and a server for their logs."""

import os
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from lxml import html

from tests.wire_server import serve

WIDE, NARROW = 1280, 375


@contextmanager
def serving(reply, folder, provider, key="dummy"):
    """Answers `openai-api/PROVIDER/…`, for fixtures that outlive a test's own environment."""
    with serve(reply, keep_images=True) as server, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("INSPECT_")]:
            patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(folder / ".data"))
        patch.setenv(f"{provider.upper()}_BASE_URL", server.env["WIRE_BASE_URL"])
        patch.setenv(f"{provider.upper()}_API_KEY", key)
        yield


def parsed(file):
    return html.fromstring(file.read_text(encoding="utf-8"))


def words(element):
    return " ".join(element.text_content().split())


def table(file, section):
    rows = parsed(file).get_element_by_id(section).xpath(".//tbody/tr")
    return [[words(cell) for cell in row] for row in rows]


def dead_links(site):
    def leads_somewhere(page, link):
        file, _, part = link.partition("#")
        return (site / file).is_file() if file else page.xpath(f"//*[@id='{part}']")

    pages = map(parsed, site.glob("*.html"))
    return [link for p in pages for _, _, link, _ in p.iterlinks() if not leads_somewhere(p, link)]


@contextmanager
def opened(browser, file, width=WIDE, **options):
    """A page that fails the test on any console error, failed request or use of the network.

    `file` may be an address on loopback, which is then all that the page may use.
    """
    faults, is_served = [], str(file).startswith("http://127.0.0.1")
    own = ("file:", "data:", *[str(file).partition("/?")[0]] * is_served)
    # Most tests of a module share one page, since a new one needs a new process.
    is_shared = not (is_served or options)
    page = (
        _shared_page(browser) if is_shared else browser.new_page(offline=not is_served, **options)
    )
    page.set_viewport_size({"width": width, "height": 900})
    page.set_default_timeout(20_000)
    listeners = {
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "pageerror": lambda error: faults.append(str(error)),
        "request": lambda r: r.url.startswith(own) or faults.append(r.url),
        # Leaving a page aborts what it was loading.
        "requestfailed": lambda r: "ABORTED" in r.failure or faults.append(r.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        page.goto(file if is_served else Path(file).absolute().as_uri())
        yield page
    finally:
        page.evaluate("localStorage.clear()") if is_shared else page.close()
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    assert not faults, faults


@cache
def _shared_page(browser):
    return browser.new_page(offline=True)


def each_opened(browser, files, width):
    """The page at each file in turn, once it is seen to fit and to have all its pictures."""
    for file in files:
        with opened(browser, file, width) as page:
            assert not broken_pictures(page), file
            assert not overflows(page), file
            yield page


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def broken_pictures(page):
    return page.evaluate(
        """async () => {
            const pictures = [...document.images];
            pictures.forEach(picture => picture.loading = "eager");
            await Promise.allSettled(pictures.map(picture => picture.decode()));
            return pictures.filter(picture => !picture.naturalWidth).map(picture => picture.src);
        }"""
    )
