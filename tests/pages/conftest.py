import shutil

import pytest
from pages.browsers import Chromium, Firefox, run_firefox

from dimseg import api


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser):
    """Opens a page offline. A script error, or a request for anything else, fails the test."""
    faults, pages = [], []

    def open_page(path, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url == path.as_uri() or faults.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("Firefox is not installed")
    with run_firefox(program, tmp_path_factory.mktemp("firefox")) as connection:
        yield connection


@pytest.fixture(params=["chromium", "firefox"])
def view(request, tmp_path):
    """Writes the viewer and opens it, in each browser. A script error fails the test.

    With ``page``, it opens a page that is there.
    """
    (downloads := tmp_path / "Downloads").mkdir()
    if request.param == "chromium":
        profile = Chromium(request.getfixturevalue("browser"), downloads)
    else:
        profile = Firefox(request.getfixturevalue("firefox"), downloads)
    tabs = []

    def open_viewer(*sources, page=None, **options):
        output = tmp_path / "pages" / f"{len(tabs)}.html"
        tabs.append(profile.open(page or api.view(*sources, output=output, jobs=1, **options)))
        return tabs[-1]

    yield open_viewer
    faults = [fault for tab in tabs for fault in tab.value("faults")]
    profile.close()
    assert not faults
