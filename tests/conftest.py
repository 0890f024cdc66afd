import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cases():
    """Small invented, model-labelled inputs whose right results are known."""
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def playwright():
    """Playwright runs an event loop, so it ends with each test file."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    """Headless Chromium, from the PATH."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    offline = [
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-pings",
    ]
    return playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", *offline])


@pytest.fixture
def page(browser):
    """A fresh tab, with the `errors` of its console and the `requested` addresses. A dialog is an error."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        tab = context.new_page()
        tab.errors, tab.requested = [], []
        tab.on("console", lambda message: message.type == "error" and tab.errors.append(message.text))
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.on("dialog", lambda dialog: (tab.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        tab.on("request", lambda request: tab.requested.append(request.url))
        yield tab


@pytest.fixture(scope="session")
def barcode():
    """A sound EAN for each number."""

    def ean(number):
        digits = f"40{31_415_926 + 7919 * number:010d}"
        return digits + str(-sum(int(digit) * (1, 3)[at % 2] for at, digit in enumerate(digits)) % 10)

    return ean
