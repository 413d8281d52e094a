import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.logs import LOGS, SETTINGS
from tests.support import distil

PATIENCE_S = 120  # only a failure waits so long, and a busy machine must cause none


@pytest.fixture(scope="session")
def distilled(tmp_path_factory):
    """A workspace after two real runs. The second learns that Ana has moved."""
    folder = tmp_path_factory.mktemp("report")
    distil(folder, LOGS[:-1], SETTINGS)
    distil(folder, LOGS)
    return folder


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # With no chromium on the path, playwright uses its own.
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--disable-software-rasterizer"],  # no GPU is emulated
        )


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on a console error, a dialog or a request elsewhere."""
    troubles, contexts = [], []

    def open_page(url, **options):
        def screen(route):
            if route.request.url.startswith(url.rpartition("/")[0] + "/"):
                route.continue_()
            else:
                troubles.append(route.request.url)
                route.abort()

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_S * 1000)
        page.route("**/*", screen)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []
