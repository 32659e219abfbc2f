"""The report: its file, its command, and its behaviour in a real browser."""

import random
import zipfile
from itertools import combinations

import pytest
from reports import STRANGER, Report, data_of, prepare, shell

import roadrunner
from roadrunner.fields.periods import pattern_of
from roadrunner.report import page_checks as sampling


@pytest.mark.parametrize("site", ["shop", "authors", "telescopes"])
def test_every_table_is_the_extractors(tab, tmp_path, site):
    wrapper = prepare(tmp_path, site)
    report = Report(tab, tmp_path)
    report.assert_shows(wrapper, "#rows")
    for name in report.tables:
        tab.select_option("#table", name)
        report.assert_shows(wrapper, "#rows", name)


def test_pointing_at_one_side_marks_the_other(shop):
    shop.value("NT-6602").hover()
    assert shop.tab.locator("#rows .lit").all_text_contents() == ["NT-6602"]
    shop.tab.locator("#rows td", has_text="NT-7401").hover()
    assert shop.frame.locator(".lit").all_text_contents() == ["NT-7401"]


def test_only_the_picked_part_of_a_string_is_highlighted(tab, tmp_path):
    wrapper = prepare(tmp_path, "shop")
    wrapper.pick(tmp_path / "pages/page-1.html", {"code": "6800"}).save(tmp_path / "w.json")
    assert Report(tab, tmp_path).frame.locator(".value").all_text_contents()[:2] == ["6800", "7401"]


def test_fields_are_chosen_renamed_and_ordered(shop):
    shop.click("NT-6800", "$32.95", "China", "500 g", "China")
    shop.tab.locator(".chip input").nth(1).fill("it's $PRICE")
    shop.tab.get_by_label("Move left").nth(1).click()
    assert shop.command.startswith("roadrunner edit ")
    assert shop.rows()[0] == ["$32.95", "NT-6800", "500 g"]
    shop.assert_command_gives_what_is_shown()


@pytest.mark.parametrize(
    ("clicks", "first_rows"),
    [
        (["NT-6800", "NT-6602"], ["NT-6800", "NT-6602", "NT-1704", "NT-2206"]),
        (["NT-6800", "NT-7401", "NT-3203", "NT-1704"], ["NT-6800", "NT-7401", "NT-3203", "NT-1704", "NT-2206"]),
        (["NT-7401", "NT-6602"], ["NT-6800", "NT-7401", "NT-6602", "NT-3203"]),
    ],
)
def test_clicks_on_rows_select_a_pattern(shop, clicks, first_rows):
    shop.click(*clicks)
    assert [row[0] for row in shop.rows()][: len(first_rows)] == first_rows
    shop.assert_command_gives_what_is_shown()


def test_rows_with_equal_values_are_told_apart(shop):
    for at in 0, 2:
        shop.frame.locator("r-t").get_by_text("75 g", exact=True).nth(at).click()
    shop.click("NT-6800")
    assert shop.rows()[:3] == [["75 g", "NT-7401"], ["75 g", "NT-3203"], ["250 g", "NT-2305"]]
    shop.assert_command_gives_what_is_shown()


def test_constant_text_can_be_chosen(shop):
    shop.click("Nowhere Tea Company", "NT-6800")
    assert shop.rows()[1] == ["Nowhere Tea Company", "NT-7401"]
    shop.assert_command_gives_what_is_shown()


def test_a_saved_pattern_is_shown_and_kept(tab, tmp_path):
    wrapper = prepare(tmp_path, "shop")
    with pytest.warns(roadrunner.RoadrunnerWarning):
        wrapper = wrapper.pick(tmp_path / "pages/page-1.html", {"code": ["NT-6800", "NT-6602"]})
    wrapper.save(tmp_path / "w.json")
    report = Report(tab, tmp_path)
    report.assert_shows(wrapper, "#rows")
    report.click("$32.95")
    report.assert_command_gives_what_is_shown()


@pytest.mark.parametrize("site", ["authors", "telescopes"])
def test_any_clicks_give_a_command_that_agrees(tab, tmp_path, site):
    prepare(tmp_path, site)
    report, chance = Report(tab, tmp_path), random.Random(0)
    for _ in range(4):
        pieces = report.frame.locator("r-t")
        for _ in range(3):
            pieces.nth(chance.randrange(pieces.count())).click()
        report.assert_command_gives_what_is_shown()
        tab.click("#next")


def test_a_page_in_an_archive_can_be_picked_from(tab, tmp_path):
    prepare(tmp_path, "shop")
    with zipfile.ZipFile(tmp_path / "pages.zip", "w") as archive:
        for page in sorted((tmp_path / "pages").iterdir()):
            archive.write(page, page.name)
    report = Report(tab, tmp_path, "pages.zip")
    report.click("NT-6800", "NT-6602")
    report.assert_command_gives_what_is_shown()


def test_the_script_and_pick_find_the_same_patterns(shop):
    cases = [
        (list(rows), length) for length in (5, 9) for size in range(6) for rows in combinations(range(length), size)
    ]
    found = shop.tab.evaluate("cases => cases.map(each => patternOf(...each))", cases)
    assert found == [list(pattern_of(*case)) for case in cases]


def test_a_bad_name_gives_no_command(shop):
    shop.click("NT-6800")
    shop.tab.locator(".chip input").fill("a.b")
    assert shop.tab.is_disabled("#copy")
    assert not shop.command.startswith("roadrunner")


def test_it_works_by_keyboard(shop):
    def press(*keys):
        for key in keys:
            shop.tab.keyboard.press(key)

    shop.tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    shop.tab.focus("#next")
    press("Tab", "ArrowRight", "Enter")
    assert shop.rows()[0] == ["NT-6800"]
    press("]")
    assert shop.tab.input_value("#page").endswith("page-2.html")
    press("Tab", "Tab", "Tab", "Tab", "ArrowRight", "Enter")
    assert shop.rows()[0] == ["NT-6800", "Jade Lantern Keemun"]
    press("ArrowDown")
    assert set(shop.frame.locator(".lit").all_text_contents()) == {"Jade Lantern Keemun"}
    shop.tab.focus("#command")
    press("Tab", "Enter")
    assert shop.tab.evaluate("navigator.clipboard.readText()") == shop.command


def test_it_shows_fill_rates_and_pages_that_do_not_fit(tab, tmp_path):
    prepare(tmp_path, "telescopes")
    (tmp_path / "pages/login.html").write_text(STRANGER)
    report = Report(tab, tmp_path)
    assert len(report.rows("#rows")) == 6
    tab.click("#fields-tab")
    assert "67%" in tab.locator("#fields .line", has_text="2 years").first.text_content()
    tab.click("#pages-tab")
    tab.locator("#pages button").first.click()
    assert tab.input_value("#page").startswith("login.html")
    assert "does not fit" in tab.text_content("#problem")


def test_pages_run_nothing_load_nothing_and_stay_text(tab, tmp_path):
    markup, words = "</script><img src=a.png onerror=alert(1)>", "'$(touch made)' `touch made` \"!\\"
    site = {
        f"it's <b>{name}.html": f"""<html><head><meta http-equiv=refresh content="0;url=b.html"><base href="c/">
        <link rel=stylesheet href=d.css><style>body {{ background: url(e.png) }}</style>
        <script>top.ran = true</script><script src=f.js></script></head><body onload="top.ran = true">
        <h1>{name}</h1><p class=fixed>Always here</p><p class=note>{name}</p>
        <p class=odd>{markup.replace("<", "&lt;")}{name}</p>
        <p class=rest>{words}{name}</p><img src=g.png srcset="h.png 2x" onerror="top.ran = true">
        <a href="javascript:top.ran = true" style="background: url(i.png)" onclick="top.ran = true">Link</a>
        <iframe src=j.html></iframe><object data=k></object><video poster=l.png></video><embed src=m>
        <svg onload="top.ran = true"><image href="n.png"/></svg><table background=o.png><tr><td>Cell</table>
        <form action=p><input type=image src=q.png><button>Send</button></form></body></html>"""
        for name in ("Ash", "Birch", "Cedar")
    }
    prepare(tmp_path, site)
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    report = Report(tab, tmp_path)
    report.click("Link", "Send")
    for part in ("Always", "onerror", "touch"):
        report.frame.locator("r-t", has_text=part).first.click()
    assert "touch made" in report.command
    assert markup in report.frame.locator("body").text_content()
    assert requests == [(tmp_path / "report.html").as_uri()]
    assert tab.evaluate("window.ran") is None
    assert not report.frame.locator("body [href], body [src], script, img, iframe, svg, form").count()
    assert tab.get_attribute("#frame", "sandbox") == "allow-same-origin"
    report.assert_command_gives_what_is_shown()
    assert not (tmp_path / "made").exists()


def test_a_large_folder_is_sampled_with_its_worst_pages(tmp_path, monkeypatch):
    wrapper = prepare(tmp_path, "shop")
    page = (tmp_path / "pages/page-1.html").read_bytes()
    data = data_of(wrapper.report([page] * 31 + [STRANGER] + [page] * 30))
    assert (data["found"], len(data["checked"]), len(data["pages"])) == (62, 62, sampling.SHOWN)
    assert [each["name"] for each in data["pages"] if each["error"]] == ["page 32"]
    monkeypatch.setattr(sampling, "CHECKED", 25)
    data = data_of(wrapper.report([page] * 120))
    assert (data["found"], len(data["checked"])) == (120, 25)


def test_exit_status_and_guards(tmp_path):
    prepare(tmp_path, "shop")
    assert shell("roadrunner report w.json pages -o report.html --sample 2", tmp_path).returncode == 0
    assert len(data_of((tmp_path / "report.html").read_text("utf-8"))["pages"]) == 2
    for output in ("w.json", "pages/page-3.html"):
        before = (tmp_path / output).read_bytes()
        assert shell(f"roadrunner report w.json pages -o {output}", tmp_path).returncode == 1
        assert (tmp_path / output).read_bytes() == before
    (tmp_path / "pages/login.html").write_text(STRANGER)
    (tmp_path / "pages/empty.html").write_text("")
    done = shell("roadrunner report w.json pages -o report.html", tmp_path)
    assert done.returncode == 3
    assert "login.html" in done.stderr
    assert "empty.html" in done.stderr
    assert shell("roadrunner report w.json pages/empty.html -o none.html", tmp_path).returncode == 1
    assert not (tmp_path / "none.html").exists()
