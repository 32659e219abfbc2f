"""The report's main flow in Firefox. Playwright drives only its own build of that, so this uses Mozilla's driver."""

import shutil

import pytest
from reports import CELLS, csv_of, prepare, write_report


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette", reason="the Firefox test needs marionette_driver")
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        pytest.skip("the Firefox test needs firefox on PATH")
    browser = driver.Marionette(bin=path, port=0, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=800)
        browser.timeout.implicit = 15
        yield browser
    finally:
        browser.cleanup()


def test_clicks_give_a_command_that_makes_the_table_shown(firefox, tmp_path):
    prepare(tmp_path, "shop")
    firefox.navigate(write_report(tmp_path))
    firefox.find_element("css selector", ".ready")
    firefox.switch_to_frame(firefox.find_element("id", "frame"))
    for text in "NT-7401", "NT-3203", "$32.95":
        firefox.find_element("xpath", f"//r-t[.='{text}']").click()
    firefox.switch_to_frame()
    assert firefox.find_element("css selector", "#rows .lit").text == "$32.95"
    assert "every 2nd row, from row 2" in firefox.find_element("id", "remarks").text
    rows = firefox.execute_script(f"return ({CELLS})([...document.querySelectorAll('#preview tbody tr')])")
    assert rows[:2] == [["NT-7401", "$20.95"], ["NT-3203", "$27.00"]]
    assert csv_of(firefox.find_element("id", "command").get_property("textContent"), tmp_path)[1:] == rows
    firefox.refresh()
    firefox.find_element("css selector", ".ready")
    assert firefox.execute_script(f"return ({CELLS})([...document.querySelectorAll('#preview tbody tr')])") == rows
