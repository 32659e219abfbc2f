"""Finding and choosing columns and rows in the report. Wrappers are picked where a test needs names."""

import warnings

import pytest
from pages import NAMES, each, page
from reports import Report, csv_of, prepare

from roadrunner.report.page_names import natural_key, shortened, without_shared_folder

WORDS = ["hope", "rain", "salt", "time", "wind", "moss", "dusk"]
RATINGS = ["One", "Two", "Three", "Four", "Five"]


def site(body, head=lambda _: "", count=3):
    return {f"{number + 1}.html": page(body(number), head(number)) for number in range(count)}


def picked(folder, pages, examples, main=None):
    wrapper = prepare(folder, pages)
    with warnings.catch_warnings(action="ignore"):
        wrapper = wrapper.pick(folder / "pages/1.html", examples, pages=folder / "pages", main=main)
    wrapper.save(folder / "w.json")
    return wrapper


def saying(n):
    tags = "".join(f'<a class="tag" href="/tag/{word}">{word}</a> ' for word in (WORDS * 2)[n % 7 :][: n % 4])
    return (
        f'<div class="saying"><p class="text">The {NAMES[n]} bends, and stands.</p>'
        f'<span class="author">Poet {NAMES[n + 20]}</span><div class="tags">{tags}</div></div>'
    )


@pytest.fixture
def sayings(tab, tmp_path):
    """Records with a list in each, which some lack. The name of that list's table is `inner`."""
    prepare(tmp_path, site(lambda at: "".join(map(saying, range(6 * at, 6 * at + 6)))))
    report = Report(tab, tmp_path)
    report.outer = tab.input_value("#table")
    report.inner = tab.evaluate("data.tables.find(table => table.lineage.length === 3).name")
    return report


def test_every_table_has_a_command_at_once(sayings):
    for name in sayings.tables:
        sayings.tab.select_option("#table", name)
        assert sayings.command.startswith("roadrunner extract w.json pages ")
        sayings.assert_command_gives_what_is_shown()


def test_the_heads_of_an_inner_table_give_its_rows(sayings):
    sayings.tab.select_option("#table", sayings.inner)
    for head in sayings.tab.locator("#rows thead th:not(.source)").all():
        head.click()
    assert sayings.rows() == sayings.rows("#rows")
    assert len(sayings.rows()) == 30  # 25 tags, and 5 sayings that have none
    sayings.assert_command_gives_what_is_shown()


def test_take_all_gives_the_table_in_view(sayings):
    sayings.tab.select_option("#table", sayings.inner)
    sayings.press("Take all")
    assert (sayings.heads(), sayings.rows()) == (sayings.heads("#rows"), sayings.rows("#rows"))
    sayings.assert_command_gives_what_is_shown()


def test_the_choice_outlives_another_table(sayings):
    sayings.click("Poet Red Ivy", "rain")
    first, heads = sayings.command, sayings.heads()
    sayings.tab.get_by_label("A row for each").select_option(sayings.inner)
    assert sayings.rows()[1][:2] == ["Poet Red Juniper", "rain"] and sayings.heads()[0] == heads[0]
    sayings.assert_command_gives_what_is_shown()
    sayings.tab.select_option("#table", sayings.outer)
    assert sayings.rows()[2][:2] == ["Poet Red Kapok", "salt | time"] and "--main" not in first + sayings.command
    sayings.assert_command_gives_what_is_shown()


def test_rows_are_counted_as_in_the_csv(sayings):
    def counts():
        shown = [sayings.text(each) for each in ("#extent", "#about")]
        return {int(text.split()[0]) for text in shown if text[0].isdigit()}

    sayings.tab.select_option("#table", sayings.inner)
    assert "25 items" in sayings.text("#table option:checked")
    assert counts() == {len(csv_of(sayings.command, sayings.folder)) - 1}
    sayings.click("rain")
    assert counts() == {len(csv_of(sayings.command, sayings.folder)) - 1} == {25}
    sayings.click("Poet Red Ivy")  # a saying without tags now has a row too
    assert counts() == {len(csv_of(sayings.command, sayings.folder)) - 1} == {30}


def test_a_list_that_few_records_have_gives_only_its_items(tab, tmp_path):
    def rarely(n):
        return (
            saying(n).replace('<div class="tags">', "<!--").replace("</div></div>", "--></div>")
            if n % 8 != 3
            else saying(n)
        )

    wrapper = prepare(tmp_path, site(lambda at: "".join(map(rarely, range(12 * at, 12 * at + 12)))))
    report = Report(tab, tmp_path)
    inner = tab.evaluate("data.tables.find(table => table.lineage.length === 3).name")
    tab.select_option("#table", inner)
    report.assert_shows(wrapper, "#rows", inner)
    report.click("Poet Red Ivy")
    report.tab.locator("#rows td", has_text="moss").first.click()
    assert len(report.rows()) == 15 and report.text("#about").startswith("15 rows")
    report.assert_command_gives_what_is_shown()


def test_a_joined_column_can_become_rows(sayings):
    sayings.click("Poet Red Ivy", "rain")
    sayings.tab.locator("#here button", has_text="/tag/rain").click()
    assert sayings.rows()[2] == ["Poet Red Kapok", "/tag/salt | /tag/time"]
    sayings.assert_command_gives_what_is_shown()
    sayings.press("A row for each")
    assert sayings.rows()[:3] == [
        ["Poet Red Ivy", ""],
        ["Poet Red Juniper", "/tag/rain"],
        ["Poet Red Kapok", "/tag/salt"],
    ]
    sayings.assert_command_gives_what_is_shown()


def test_edited_columns_are_the_extractors(tab, tmp_path):
    def body(at):
        lines = f"<p class=by>By {NAMES[at]}</p>" if at % 2 else f"<address>Editor: {NAMES[at]}</address>"
        return f"<h1>Wood of {WORDS[at]}</h1>{lines}<ul>{each('<li>{name}</li>', range(9 + at, 11 + 2 * at))}</ul>"

    wrapper = picked(tmp_path, site(body, count=6), {"who": "Alder", "trees": "Juniper | Kapok"}, main="page")
    with warnings.catch_warnings(action="ignore"):
        wrapper = wrapper.pick(tmp_path / "pages/2.html", {"author": "Birch"}, main="page")
    wrapper = wrapper.edit(keep=["who", "author", "trees"]).edit(merge=[["who", "author"]], first=["trees"])
    wrapper.save(tmp_path / "w.json")
    report = Report(tab, tmp_path)
    assert report.rows("#rows")[:2] == [["Alder", "Juniper"], ["Birch", "Kapok"]]
    report.assert_command_gives_what_is_shown()


def test_embedded_data_is_hidden_metadata(tab, tmp_path):
    script = '<script type="application/json" id="state">{{"wood": {{"keeper": "Keeper {}", "acres": {}}}}}</script>'
    pages = site(lambda at: f"<h1>Wood of {WORDS[at]}</h1>" + script.format(NAMES[at], at + 40))
    picked(tmp_path, pages, {"keeper": "Keeper Alder"})
    report = Report(tab, tmp_path)
    report.cell("Keeper Alder").hover()
    assert "hidden metadata" in report.text("#pointed")


def title(n):
    return f"The {NAMES[n]} and the Long Winter of {1900 + n}"


def book(n):
    return (
        f'<li class="book"><div class="cover"><a href="/book/{n}"><img src="/cover/{n}.jpg" alt="{title(n)}"></a></div>'
        f'<p class="stars {RATINGS[n % 5]}"><i class="star"></i></p>'
        f'<h3><a href="/book/{n}">{title(n)[:14]} ...</a></h3><p class="price">${n + 10}.50</p></li>'
    )


@pytest.fixture
def books(tab, tmp_path):
    """The whole title is in an attribute, the rating in a class of an empty element, and the shelf in metadata."""
    pages = site(
        lambda at: f'<a href="/help">Help</a><ol>{"".join(map(book, range(8 * at, 8 * at + 8)))}</ol>',
        lambda at: f'<meta name="shelf" content="Shelf of {WORDS[at]}">',
    )
    examples = {"title": title(0), "link": "/book/0", "rating": "One", "cover": "/cover/0.jpg", "price": "$10.50"}
    picked(tmp_path, pages, examples | {"shelf": "Shelf of hope"})
    return Report(tab, tmp_path)


@pytest.mark.parametrize("text", [title(2), "/book/2", "Three", "/cover/2.jpg", "$12.50"])
def test_pointing_works_both_ways_for_every_column(books, text):
    books.cell(text).hover()
    stops = books.frame.locator("r-t, .picture")
    places = books.tab.evaluate("frame.stops.flatMap((stop, at) => stop.closest('.lit') ? [at] : [])")
    assert places
    for at in places:
        stops.nth(at).hover()
        assert text in books.texts("#rows :is(.lit, .also)")


def test_a_shortened_title_chooses_the_whole_one_and_offers_the_rest(books):
    books.click("The Cedar and ...")
    assert books.rows()[0] == [title(0)]
    offered = books.texts("#here button")
    assert (offered[0], offered[2]) == (f"title {title(2)}", "link /book/2")
    assert offered[1].endswith("The Cedar and ...")
    books.tab.locator("#here button").nth(2).click()
    assert books.rows()[0] == [title(0), "/book/0"]
    books.assert_command_gives_what_is_shown()


def test_a_link_that_is_no_field_offers_its_url(books):
    books.click("$10.50", "Help")
    books.tab.locator("#here button", has_text="/help").click()
    assert books.rows()[0] == ["$10.50", "Help", "/help"]
    books.assert_command_gives_what_is_shown()


def test_it_says_where_a_value_is_that_the_page_does_not_show(books):
    books.cell("Shelf of hope").hover()
    assert "hidden metadata" in books.text("#pointed")
    books.cell("$19.50").hover()
    assert "on another page, 2.html" in books.text("#pointed")
    assert not books.frame.locator(".lit").count()


def facts(at):
    rows = [f"<tr><th>{name} height</th><td>{100 * at + n} m</td></tr>" for n, name in enumerate(NAMES[:58])]
    return f"<h1>Wood of {WORDS[at]}</h1><table>{''.join(rows[1:] if at == 1 else rows)}</table>"


@pytest.fixture
def wide(tab, tmp_path):
    """58 columns, the first of which the second page lacks."""
    examples = {name.lower().replace(" ", "_"): f"{n} m" for n, name in enumerate(NAMES[:58])}
    picked(tmp_path, site(facts, count=5), examples, main="page")
    return Report(tab, tmp_path)


def test_columns_that_are_empty_on_the_page_in_view_are_marked(wide):
    field = wide.tab.locator("#fields .line", has=wide.tab.get_by_text("alder", exact=True)).locator(".detail")
    assert (wide.texts("#rows .vacant"), field.text_content()) == ([], "0 m")
    wide.tab.click("#next")
    assert (wide.texts("#rows .vacant"), field.text_content()) == (["alder"], "empty on this page")
    assert wide.texts("#record .vacant .name") == ["alder"]
    assert "1 empty here" in wide.text("#extent")


def test_the_filter_finds_a_column_by_name_or_value(wide):
    wide.tab.fill("#filter", "57 m")
    assert wide.heads("#rows") == ["weeping_juniper"]
    wide.tab.fill("#filter", "no such thing")
    assert "No column" in wide.text("#rows")
    wide.tab.fill("#filter", "Red Ka")
    assert wide.heads("#rows") == wide.texts("#record .name") == ["red_kapok"]
    assert wide.texts("#fields .line:not([hidden]) .name") == ["red_kapok"]
    assert "1 of 58 columns" in wide.text("#extent")
    wide.press("Take these 1")
    assert wide.rows()[:2] == [["22 m"], ["122 m"]]
    wide.assert_command_gives_what_is_shown()


def test_a_record_is_a_list_that_follows_the_pointer(books):
    books.tab.click("#record-tab")
    assert books.texts("#record .detail") == books.rows("#rows")[0]
    books.press("Next record")
    assert books.texts("#record .detail") == books.rows("#rows")[1]
    books.value("$13.50").hover()
    assert books.texts("#record .lit .detail") == ["$13.50"]
    books.tab.locator("#record .line", has_text="rating").click()
    assert books.frame.locator(".lit").all_text_contents() == ["Four"]
    assert books.rows()[:2] == [["One"], ["Two"]]


def test_a_pattern_is_marked_and_put_plainly(books):
    books.click("$11.50", "$13.50")
    assert "every 2nd row, from row 2; the count restarts on each page" in books.text("#remarks")
    assert books.texts("#rows .marked") == ["$11.50", "$13.50"]
    assert books.texts("#rows .skipped td:nth-child(6)")[:3] == ["$10.50", "$12.50", "$14.50"]
    books.press("All rows")
    assert (len(books.rows()), books.texts("#rows .skipped")) == (24, [])
    books.click("$10.50", "$11.50", "$13.50", "$14.50")
    assert "rows 1, 2, 4, 5 and so on" in books.text("#remarks")


def test_a_pattern_outlives_other_pages_and_its_column(books):
    books.click("$11.50", "$13.50")
    books.tab.click("#next")
    books.click("$18.50", "Five")
    assert books.rows()[:2] == [["$11.50", "Two"], ["$13.50", "Four"]]
    books.press("Remove")
    assert books.rows()[:2] == [["Two"], ["Four"]]
    books.assert_command_gives_what_is_shown()
    books.press("Remove")
    assert (len(books.rows()), books.heads()) == (12, books.heads("#rows"))
    books.assert_command_gives_what_is_shown()


def test_it_says_when_clicks_form_no_pattern(books):
    books.click("$10.50", "$12.50", "$13.50")
    assert "no pattern, so all rows are taken" in books.text("#remarks")
    assert len(books.rows()) == 24


def day(number):
    games = range(5 * number, 5 * number + (5, 1, 4)[number % 3])
    lines = "".join(f'<li><b>{NAMES[n]}</b><span class="score">{n} points</span></li>' for n in games)
    return f'<section class="day"><h2>{number + 1} March 2024</h2><ul>{lines}</ul></section>'


def test_it_says_when_a_pattern_restarts_in_each_group(tab, tmp_path):
    prepare(tmp_path, site(lambda at: "".join(map(day, range(3 * at, 3 * at + 3)))))
    report = Report(tab, tmp_path)
    tab.select_option("#table", tab.evaluate("data.tables.find(table => table.lineage.length === 3).name"))
    report.click("Birch", "Damson", "1 March 2024")
    assert "every 2nd row, from row 2; the count restarts in each group" in report.text("#remarks")
    # The second day has only one game, and keeps a row for its date.
    assert [row[0] for row in report.rows()[:5]] == ["Birch", "Damson", "", "Larch", "Red Birch"]
    report.assert_command_gives_what_is_shown()


def test_a_saved_pattern_is_kept_by_pick_and_can_be_lifted(tab, tmp_path):
    pages = site(lambda at: f"<p>Second-hand books</p><ol>{''.join(map(book, range(8 * at, 8 * at + 8)))}</ol>")
    picked(tmp_path, pages, {"price": ["$10.50", "$13.50"]})
    report = Report(tab, tmp_path)
    report.click("$10.50", "Second-hand books")
    assert (report.command.split()[1], len(report.rows())) == ("pick", 9)
    report.assert_command_gives_what_is_shown()
    report.press("All rows")
    assert len(report.rows()) == 24
    report.assert_command_gives_what_is_shown()


def test_it_says_when_only_some_rows_are_shown(tab, tmp_path):
    def table(at):
        cells = (
            "".join(f"<td>{NAMES[(n + k) % 60]} {n}</td>" for k in range(12)) for n in range(400 * at, 400 * at + 400)
        )
        return (
            f"<table><tr>{''.join(f'<th>{name}</th>' for name in NAMES[:12])}</tr><tr>{'</tr><tr>'.join(cells)}</table>"
        )

    prepare(tmp_path, site(table, count=4))
    assert Report(tab, tmp_path, "pages", "--sample", 2).text("#extent").startswith("800 rows from 2 of 4 pages")
    report = Report(tab, tmp_path)
    assert report.text("#extent").startswith("Only this page's rows are shown, of 1,600 rows")
    tab.click("#next")
    assert report.rows("#rows")[0][0].endswith(" 400")


def test_pages_are_in_natural_order_under_names_that_differ(tab, tmp_path):
    numbers = [1, 2, 10, 11]
    prepare(
        tmp_path,
        {f"search-results-for-old-books-page-{n}.html": page(f"<ol>{book(n)}{book(n + 20)}</ol>") for n in numbers},
    )
    report = Report(tab, tmp_path)
    assert report.texts("#page option") == [f"search-results-for-old-books-page-{n}.html" for n in numbers]
    assert list(dict.fromkeys(report.texts("#rows tbody th"))) == [f"searc…{n}.html" for n in numbers]


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["site/b/index.html", "site/a/index.html"], ["a/index.html", "b/index.html"]),
        (["site/only.html"], ["only.html"]),
        (["https://example.org/", "https://example.org/"], ["example.org/", "example.org/ (2)"]),
        (["x/p10", "x/P9", "x/p" + "1" * 5000], ["P9", "p10", "p" + "1" * 18 + "…"]),
    ],
)
def test_short_names(names, wanted):
    assert shortened(without_shared_folder(sorted(names, key=natural_key))) == wanted
