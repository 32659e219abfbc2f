"""Rows that the user selects."""

import json

import lxml.html
import pytest
from command import SHOP, run, write_pages
from pages import NAMES, each, listing, page, rows

import roadrunner

CARD = '<div class="card"><h3>{name}</h3><span class="price">${n}.50</span></div>'


def scattered(start):
    """Cards at three depths, beside a longer list."""
    one, two, three = (each(CARD, [start + step]) for step in range(3))
    news = each("<li><a href='/news/{n}'>{name} in the news</a><p>All about {name}</p></li>", range(start, start + 9))
    return page(f"<h1>Trees</h1>{one}<section><div>{two}</div></section><ul>{news}</ul><footer>{three}</footer>")


PAGES = [scattered(start) for start in (0, 10, 20)]
UNSEEN = [(NAMES[n], f"${n}.50") for n in (30, 31, 32)]


@pytest.mark.parametrize("selector", [".card", "h1 + div, div.card", "//div[@class='card']", "(//h3/..)"])
def test_rows_are_aligned_wherever_they_stand(selector, tmp_path):
    roadrunner.infer(PAGES, rows=selector).save(tmp_path / "w.json")
    wrapper = roadrunner.load(tmp_path / "w.json")
    assert wrapper.columns() == ["title", "price"]
    assert rows(wrapper, [scattered(30)]) == UNSEEN


def test_rows_may_have_different_tags():
    pages = [text.replace("<footer><div", "<footer><li").replace("</div></footer>", "</li></footer>") for text in PAGES]
    wrapper = roadrunner.infer(pages, rows=".card")
    assert len(rows(wrapper, pages)) == 9
    assert all(map(wrapper.accepts, pages))


@pytest.mark.parametrize("selector", ["tr", "//table/tr", "//table/tbody/tr"])
def test_headers_name_cells_and_are_no_rows(selector):
    pages = listing("<tr><td>{name}</td><td>{n} m</td></tr>", "<table><tr><th>Tree</th><th>Height</th></tr>{}</table>")
    wrapper = roadrunner.infer(pages, rows=selector)
    assert wrapper.columns() == ["tree", "height"]
    assert rows(wrapper, pages[:1]) == [(NAMES[n], f"{n} m") for n in range(4)]


def test_a_row_inside_another_is_a_row_too():
    def thread(n):
        post = '<div class="post"><b class="author">{name}</b><p>I counted {n} of them</p>'
        return each(post, [n, n + 1]) + "</div></div>" + each(post, [n + 2]) + "</div>"

    wrapper = roadrunner.infer([page(thread(n)) for n in (0, 3, 6)], rows=".post")
    assert [row["author"] for row in wrapper.rows([page(thread(9))])] == NAMES[9:12]


def test_the_page_can_be_the_row():
    wrapper = roadrunner.infer(SHOP, rows="page")
    assert wrapper.main_table == wrapper.tables[0] != roadrunner.infer(SHOP).main_table
    assert len(list(wrapper.rows(SHOP))) == len(list(SHOP.glob("*.html")))


def test_update_widens_the_rows():
    wrapper = roadrunner.infer(PAGES, rows=".card")
    more = [scattered(start).replace("</span>", f"</span><i class='author'>{NAMES[start]}</i>") for start in (3, 13)]
    assert wrapper.accepts(scattered(30))
    assert not wrapper.accepts(more[0])
    wider = roadrunner.infer(more, update=wrapper)
    assert all(map(wider.accepts, [*more, *PAGES]))
    assert rows(wider, more[:1], fields=["title", "author"])[0] == (NAMES[3], NAMES[3])


def test_check_finds_what_is_new_in_a_row_and_nothing_else():
    wrapper = roadrunner.infer(PAGES, rows=".card")
    same, changed = wrapper.check([scattered(30), scattered(30).replace("</span>", "</span><p>Sold out</p>", 1)])
    assert (same["fit"], same["rows"], same["unplaced"]) == (1, 3, [])
    assert "Sold out" in json.dumps(changed["unplaced"])


def test_a_page_whose_rows_have_another_form_does_not_fit():
    wrapper = roadrunner.infer(PAGES, rows=".card")
    assert "does not fit" in wrapper.extract(scattered(30).replace('"card"', '"tile"'))["_error"]


def test_commands(tmp_path):
    folder = write_pages(tmp_path / "pages", {f"{n}.html": text for n, text in enumerate(PAGES)})
    saved = tmp_path / "w.json"
    assert run("run", folder, "--rows", ".card").values[0] == [NAMES[0], "$0.50"]
    assert run("infer", folder, "--rows", ".card", "-o", saved).status == 0
    assert "price" in run("show", saved).out
    assert run("report", saved, folder, "-o", tmp_path / "report.html").status == 0
    assert "keeps the wrapper's own rows" in run("infer", folder, "--rows", "li", "--update", saved, "-o", saved).err


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("div[", "no valid CSS selector"),
        ("//div[", "no valid XPath"),
        ("//h3/text()", "gives values, not elements"),
        (".absent", "matches no row"),
        (" ", "takes a CSS selector"),
    ],
)
def test_a_bad_selector_is_an_error(selector, message):
    with pytest.raises(roadrunner.RoadrunnerError, match=message):
        roadrunner.infer(PAGES, rows=selector)


@pytest.mark.parametrize("selector", [".card", "h1 + div, section div div, footer div", "//div[h3]"])
def test_the_exported_xpath_finds_the_rows(selector):
    wrapper = roadrunner.infer(PAGES, rows=selector)
    paths = wrapper.xpaths()[wrapper.main_table]
    found = lxml.html.fromstring(scattered(30)).xpath(paths["rows"])
    assert [tuple(row.xpath(path) for path in paths["fields"].values()) for row in found] == UNSEEN
    assert (paths["rows"] == selector) == selector.startswith("/")


def test_the_two_sides_of_a_selected_match_are_columns():
    side = '<div class="team"><b class="name">{0}</b><i class="score">{1}</i></div>'
    sides = side.format("{name}", "{n}") + side.format("Old {name}", "1{n}")
    venue = '<p class="venue">The great hall number {n} by the river and the mill</p>'
    match = f'<div class="match">{venue}<div>{sides}</div></div>'
    pages = listing(match, "<main>{}</main>", (8, 9, 10))
    first = rows(roadrunner.infer(pages, rows="div.match"), pages)[1]
    assert {"Birch", "1", "Old Birch", "11"} <= set(first)
