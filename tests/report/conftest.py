import shutil

import pytest
from reports import Report, prepare


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="browser tests need playwright")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("browser tests need chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def tab(browser):
    tab, errors = browser.new_page(viewport={"width": 1280, "height": 720}), []
    tab.set_default_timeout(15_000)
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("console", lambda message: errors.append(message.text))  # where a blocked load or script would show
    yield tab
    tab.close()
    assert not errors


@pytest.fixture
def shop(tab, tmp_path):
    prepare(tmp_path, "shop")
    return Report(tab, tmp_path)
