"""Fixtures that open a page in a real browser: Playwright, driving the `chromium` on PATH.

    def test_title(open_page):
        page = open_page("report.html", width=390, has_touch=True, color_scheme="dark")

Without a browser these tests skip, unless RENDER3D_REQUIRE_BROWSER is set, as it is in CI.
"""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def chromium():
    """One browser for a test file. It lives no longer, since Playwright occupies the thread's event loop."""
    stop = pytest.fail if os.environ.get("RENDER3D_REQUIRE_BROWSER") else pytest.skip
    program = shutil.which("chromium")
    if program is None:
        stop("needs `chromium` on PATH; on Debian, apt-get install chromium")
    if importlib.util.find_spec("playwright") is None:
        stop("needs the playwright package; install render3d[test]")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *OFFLINE])
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """Opens an HTML file or an address, and returns Playwright's Page. Keywords go to `Browser.new_context`.

    The test fails if the page throws, logs an error, or asks for anything from another server.
    """
    contexts, problems = [], []

    def refuse(route):
        problems.append(f"the page asked for {route.request.url}")
        route.abort()

    def open_page(path, width=1280, height=800, **settings):
        context = chromium.new_context(viewport={"width": width, "height": height}, **settings)
        contexts.append(context)
        context.set_default_timeout(20_000)
        address = str(path) if str(path).startswith("http:") else Path(path).absolute().as_uri()
        context.route(lambda url: url.startswith(("http:", "https:")) and not url.startswith(address), refuse)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems
