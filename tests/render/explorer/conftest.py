import os
import shutil

import pytest

import stategraph as sg


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    # The shell is Chromium without its own windows, which are slow to open.
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not program:
        pytest.skip("there is no chromium on PATH")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with api.sync_playwright() as playwright:
        # Without its sandbox, which root cannot have, Playwright passes --no-sandbox.
        yield playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=not as_root,
            args=["--disable-gpu"],  # a machine without one would emulate it, slowly
        )


@pytest.fixture(scope="module")
def tab(browser):
    """One page for a module's tests, and all that it logs or fetches."""
    page = browser.new_context(offline=True).new_page()
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request))
    return page, trouble


@pytest.fixture
def explorer(tab, tmp_path):
    """Opens a thing's explorer offline. No error may be logged, and nothing may be fetched."""
    page, trouble = tab
    trouble.clear()
    # With less motion, the page replies to a move without a pause.
    page.emulate_media(media="screen", reduced_motion="reduce")

    def show(thing, size=(1100, 760), **options):
        file = tmp_path / "x.html"
        sg.draw(thing, file, **options)
        if page.url.startswith(file.as_uri()):  # or the browser would only drop the fragment
            page.goto("about:blank")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(file.as_uri())
        return page

    yield show
    assert trouble == []
