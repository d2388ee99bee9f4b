"""Opens pages in headless Chromium.

with chromium() as browser, visit(browser, path, color_scheme="dark") as page:
    assert page.locator("h1").inner_text() == "..."
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

NAMES = ("chromium", "chromium-browser", "google-chrome")
PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    """Without a browser on PATH the test is skipped, or fails if CI is set."""
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=program, args=flags) as browser:
            yield browser


@contextmanager
def visit(browser, path, **options):
    """The page in a file. Any error, dialog, refused content or network request fails the test.

    `options` are those of Playwright's `new_context`, such as `viewport=PHONE`.
    """
    problems = []

    def on_request(route):
        if route.request.url.startswith("file:"):
            route.continue_()
        else:
            problems.append(f"request for {route.request.url}")
            route.abort()

    with browser.new_context(**options) as context:
        context.route("**/*", on_request)
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.goto(Path(path).resolve().as_uri())
        yield page
    assert not problems


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")
