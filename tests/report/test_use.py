"""The report as someone works it in a window of 1280x720."""

import pytest
from command import run
from pages import NAMES, each, page
from reports import Report, prepare

STORY = '<li><h3><a href="/story/{n}">The {name} story</a></h3><p class=by>Poet {name}</p><b>${n}.50</b></li>'
# The controls and cells that cannot be scrolled wholly into view, or that something else then covers.
OUT_OF_REACH = """() => [...document.querySelectorAll("button, select, input, summary, td, thead th:not(.source)")]
  .filter((each) => each.checkVisibility())
  .filter((each) => {
    each.scrollIntoView({ block: "center", inline: "center" });
    const { left, top, right, bottom } = each.getBoundingClientRect();
    const corners = [[left + 4, top + 4], [right - 4, bottom - 4]];
    return corners.some((corner) => !each.contains(document.elementFromPoint(...corner)));
  })
  .map((each) => each.outerHTML.slice(0, 80))"""


def stories(count=3):
    return {f"{at}.html": page(f"<ul>{each(STORY, range(6 * at, 6 * at + 6))}</ul>") for at in range(count)}


def test_a_heading_that_is_a_link_gives_its_text_and_offers_its_url(tab, tmp_path):
    wrapper = prepare(tmp_path, stories()).pick(tmp_path / "pages/0.html", {"link": "/story/0", "price": "$0.50"})
    wrapper.save(tmp_path / "w.json")
    report = Report(tab, tmp_path)
    report.click("The Birch story")
    assert report.rows()[0] == ["The Alder story"]
    tab.locator("#here button", has_text="/story/1").click()
    assert report.rows()[0] == ["The Alder story", "/story/0"]
    report.assert_command_gives_what_is_shown()


def test_space_chooses_the_marked_value(shop):
    def marked_is_chosen():
        [marked] = set(shop.tab.evaluate("frame.lit.map((node) => node.textContent)"))
        shop.tab.keyboard.press("Space")
        assert shop.texts("#rows .marked")[-1:] == [marked]
        shop.tab.keyboard.press("Space")
        return marked

    shop.tab.focus("#next")
    shop.tab.keyboard.press("Tab")
    assert marked_is_chosen() == "Jade Lantern Keemun"
    shop.value("NT-6602").hover()
    assert marked_is_chosen() == "NT-6602"
    shop.tab.keyboard.press("ArrowRight")
    assert marked_is_chosen() != "NT-6602"
    shop.cell("NT-7401").focus()
    shop.cell("$32.95").hover()
    assert marked_is_chosen() == "$32.95"


def test_the_choice_outlives_a_reload(shop):
    shop.click("NT-6800", "NT-6602", "$32.95", "Nowhere Tea Company")
    shop.tab.locator(".chip input").first.fill("stock code")
    shop.tab.click("#next")

    def seen():
        return shop.command, shop.rows(), shop.texts("#rows .marked"), shop.tab.input_value("#page")

    before = seen()
    shop.tab.reload()
    shop.tab.wait_for_selector(".ready")
    assert seen() == before and before[1][1][0] == "NT-6602"
    shop.press("Clear")
    shop.tab.reload()
    shop.tab.wait_for_selector(".ready")
    assert shop.command.startswith("roadrunner extract")


@pytest.mark.parametrize("changed", [[2], range(8)], ids=["one page", "all pages"])
def test_the_verdict_is_that_of_extract(tab, tmp_path, changed):
    wrapper = prepare(tmp_path, stories(8)).pick(tmp_path / "pages/0.html", {"by": "Poet Alder", "price": "$0.50"})
    (wrapper.edit(require=["by"]) if len(changed) == 1 else wrapper).save(tmp_path / "w.json")
    for at in changed:
        path = tmp_path / f"pages/{at}.html"
        path.write_text(path.read_text().replace("<p class=by>", "<!--").replace("</p>", "-->"))
    done = run("extract", tmp_path / "w.json", tmp_path / "pages")
    assert done.status == run("report", tmp_path / "w.json", tmp_path / "pages", "-o", tmp_path / "r.html").status == 3
    report = Report(tab, tmp_path)
    tab.select_option("#page", index=2)
    said = report.texts(".faults p")
    assert said and all(line in done.err for line in said) and any("by" in line for line in said)
    assert "all fit" not in report.text("#summary")


def test_the_filter_shows_hidden_fields(tab, tmp_path):
    prepare(tmp_path, stories()).pick(tmp_path / "pages/0.html", {"price": "$0.50"}).save(tmp_path / "w.json")
    Report(tab, tmp_path)
    tab.click("#fields-tab")
    # By a value on the page in view, by one on another page, and after the list was opened and closed by hand.
    for words in "poet birch", "poet red cedar", "/story/3":
        tab.fill("#filter", words)
        assert tab.locator("#fields .line:visible").count() == 1
        tab.locator("#fields summary:visible").click()
    tab.fill("#filter", "")
    assert tab.locator("#fields .line:visible .name").all_text_contents()[0] == "price"


def test_everything_can_be_reached(tab, tmp_path):
    def record(n):
        cells = "".join(
            f'<p class="a-long-name-for-the-{name.lower()}">{NAMES[n]} {name} {n}</p>' for name in NAMES[:12]
        )
        tags = each("<i><a href='/t/{n}'>{name}</a></i>", range(n, n + 1 + n % 3))
        return f"<li><h3><a href='/{n}'>{NAMES[n] * 20}</a></h3>{cells}<div class=tags>{tags}</div></li>"

    prepare(
        tmp_path, {f"{at}.html": page(f"<ul>{''.join(map(record, range(6 * at, 6 * at + 6)))}</ul>") for at in range(2)}
    )
    (tmp_path / "pages/other.html").write_text("<p>Gone</p>")
    report = Report(tab, tmp_path)
    report.press("Take all")
    report.click("Birch Elm 1", "Damson Elm 3", "Birch" * 20)
    for name in "rows", "record", "fields", "pages":
        tab.click(f"#{name}-tab")
        assert tab.evaluate(OUT_OF_REACH) == []
    assert tab.evaluate("document.documentElement.scrollHeight <= innerHeight && scrollX + scrollY === 0")
    tab.click("#rows-tab")
    report.cell("Cedar" * 20).focus()
    assert tab.evaluate(
        "(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth)(document.activeElement.firstChild)"
    )


def test_columns_of_the_users_own(tab, tmp_path):
    wrapper = prepare(tmp_path, "shop")
    wrapper = wrapper.edit(set={"dealer": "Nord"}, add={"ref": "td:nth-child(2)"}, match={"ref": r"NT-(\d+)"})
    wrapper.save(tmp_path / "w.json")
    report = Report(tab, tmp_path)
    report.assert_shows(wrapper, "#rows")
    report.cell("Nord").click()
    report.cell("6800").click()
    assert report.rows()[0] == ["Nord", "6800"]
    report.assert_command_gives_what_is_shown()
    report.click("Nowhere Tea Company")
    report.assert_command_gives_what_is_shown()
