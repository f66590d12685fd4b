"""A page in a real Chromium, for the tests of what Voicemill shows in a browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def page():
    """A test that leaves an uncaught error in the page's scripts fails."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on the PATH.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.set_default_timeout(120_000)  # the machine may be busy with other tests
        yield page
    assert not errors
