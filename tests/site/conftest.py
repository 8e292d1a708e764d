import pytest

from tests.browser import chromium


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the event loop, so a module runs all its tasks before it asks for this."""
    with chromium() as browser:
        yield browser
