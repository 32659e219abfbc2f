"""Pages that deviate from the sample: values stay right, or the page is said not to fit."""

import re
import warnings

import pytest
from pages import NAMES, each, listing, page, rows, table

import roadrunner

FRAME = '<header><a href="/">Tree Shop</a> <a href="/help">Help</a></header><main>{}</main><footer>Open daily</footer>'
CARD = (
    '<div class="card css-1x9f2a"><h2 class="css-7hq3k1"><a href="/t/{n}">{name}</a></h2>'
    '<span class="css-9zt4b8">${n}.50</span><span class="css-2mw6c5">Grown in plot {n}</span></div>'
)
DETAIL = (
    '<h1>{name}</h1><div class="buy"><span class="price">${n}.50</span><span class="stock">{n} left</span></div>'
    "<ul><li><b>Height:</b> {n} m</li><li><b>Soil:</b> type {n}</li></ul><p>The {name} is hardy.</p>"
)


def framed(content, title="Tree Shop"):
    return page(FRAME.format(content), f"<title>{title}</title>")


def results(numbers):
    return framed(
        f'<h1>Search</h1><div class="results">{each(CARD, numbers)}</div><p class="note">Prices include tax</p>'
    )


def detail(number):
    return framed(each(DETAIL, [number]), NAMES[number])


LISTS = [results(range(4)), results(range(4, 10)), results(range(10, 15))]
DETAILS = [detail(number) for number in range(1, 6)]
ERROR = framed("<h1>Page not found</h1><p>It may have moved.</p>", "404")
LOGIN = framed('<h1>Members</h1><form><label>Name <input></label><input type="password"></form>')
OTHER_SITE = page("<table><tr><td><h1>Welcome</h1><p>We sell boats.</p><ul><li>Canoe<li>Punt</ul></table>")


@pytest.fixture(scope="module")
def wrappers():
    return {"list": roadrunner.infer(LISTS), "detail": roadrunner.infer(DETAILS)}


HARMLESS = {
    "a banner first": lambda html: html.replace("<main>", '<main><div class="promo"><p>Sale!</p><b>$1.00</b></div>'),
    "a plain banner": lambda html: html.replace("<body>", "<body><div><h1>Cookies</h1><p>We use them.</p></div>"),
    "a wrapper around all": lambda html: html.replace("<body>", '<body><div id="app">').replace(
        "</body>", "</div></body>"
    ),
    "two wrappers in main": lambda html: html.replace("<main>", "<main><div><div>").replace(
        "</main>", "</div></div></main>"
    ),
    "a wrapper around each price": lambda html: re.sub(r"(<span[^>]*>\$[^<]*</span>)", r"<div>\1</div>", html),
    "a wrapper around each card": lambda html: re.sub(
        r'(<div class="card.*?</div>)', r"<div class=cell>\1</div>", html
    ),
    "new class hashes": lambda html: re.sub(r"css-(\w+)", lambda found: "css-" + found[1][::-1] + "q", html),
    "added classes": lambda html: html.replace('class="', 'class="fresh '),
    "a lost wrapper": lambda html: html.replace("<main>", "").replace("</main>", ""),
    "emphasis in values": lambda html: html.replace("Red ", "<em>Red</em> "),
}


@pytest.mark.parametrize(
    "kind, html", [("list", results(range(15, 20))), ("detail", detail(20))], ids=["list", "detail"]
)
@pytest.mark.parametrize("change", HARMLESS.values(), ids=HARMLESS)
def test_small_changes_change_no_value(wrappers, kind, html, change):
    expected = rows(wrappers[kind], [html])
    assert all(map(all, expected))
    assert rows(wrappers[kind], [change(html)]) == expected


def test_a_missing_value_is_empty_and_not_its_neighbour(wrappers):
    html = re.sub(r'<span class="price">.*?</span>|<li><b>Height.*?</li>', "", detail(7))
    record = wrappers["detail"].extract(html)
    assert (record["price"], record["stock"], record["height"], record["soil"]) == (None, "7 left", None, "type 7")
    assert 0.5 <= record["_fit"] < 1


@pytest.mark.parametrize("sale", ["<del>$9.00</del> $7.25", "$7.25 <s>$9.00</s>", "<strike>$7.25</strike><b>$7.25</b>"])
def test_a_price_that_was_struck_out_is_not_the_price(sale):
    card = '<li><a href="/t/{n}">{name}</a> <span class="price">${n}.50</span></li>'
    [unseen] = listing(card, sizes=(2,))
    found = table(listing(card), [unseen.replace("$0.50", sale)])[1]
    assert found == [("Alder", "$7.25", "/t/0"), ("Birch", "$1.50", "/t/1")]


def test_a_page_may_lack_a_block_of_facts_that_every_sample_had():
    story = """<main><header><h1>{name}</h1></header><section><div><p class="intro">{name} is hardy.</p></div></section>
        <section><div><p class="care">Water it {n} times.</p></div></section>
        <section><div><p class="origin">From hill {n}</p></div></section>"""
    facts = "".join(
        f"<li><b>{label}:</b> {{n}}{label[0]}</li>" for label in ("Height", "Spread", "Age", "Zone", "Soil")
    )
    pages = [page(each(f"{story}<section><ul>{facts}</ul></section>", [n])) for n in (1, 2)]
    assert table(pages, [page(each(story, [3]))])[1] == [
        ("Damson", "Damson is hardy.", "Water it 3 times.", "From hill 3", *[None] * 5)
    ]


@pytest.mark.parametrize(
    "around",
    [
        '<table>{}<tr><td colspan="3"><form><input name="page"><button>Go to page</button></form></table>',
        '<table><tr><td colspan="3"><form><input name="q"><button>Narrow down</button></form>{}</table>',
    ],
)
def test_a_record_does_not_stand_in_for_a_missing_row_beside_the_list(around):
    record = '<tr><td><a href="/t/{n}">{name}</a><td><b>${n}.50</b><td><i>{n} left</i>'
    found = table(listing(record, around), listing(record, "<table>{}</table>", sizes=(3,)))[1]
    assert [row[0] for row in found] == NAMES[:3]


def test_a_record_without_its_block_of_prices_is_still_a_row():
    prices = "<dl><dt>List:<dd>${n}.90<dt>Ours:<dd>${n}.50<dt>Members:<dd>${n}.10</dl>"
    record = '<li><a href="/t/{n}">{name}</a>' + prices + "</li>"
    [unseen] = listing(record, sizes=(4,))
    found = table(listing(record), [unseen.replace(each(prices, [1]), "")])[1]
    assert [row[:2] for row in found] == [("Alder", "$0.90"), ("Birch", None), ("Cedar", "$2.90"), ("Damson", "$3.90")]


def test_a_block_of_rows_may_lose_the_first_row_that_every_sample_had():
    first = "<li><b>Height</b> {n}0 m</li>"
    sizes = f"<div><ul>{first}<li><b>Spread</b> {{n}} m</li><li><b>Age</b> {{n}}00</li></ul></div>"
    body = "<h1>{name}</h1><div><h3>Soil</h3> type {n}</div>" + sizes + "<div><h3>Origin</h3> hill {n}</div>"
    found = table([page(each(body, [n])) for n in range(1, 5)], [page(each(body.replace(first, ""), [5]))])
    assert found[1] == [("Fir", "type 5", None, "5 m", "500", "hill 5")]


def test_unmarked_values_are_told_apart_by_their_kind():
    item = "<li><h3>{name}</h3><span>${n}.00</span><span>{n} reviews</span><span>2020-01-1{n}</span></li>"
    wrapper = roadrunner.infer([page(each(item, range(4))), page(each(item, range(4, 9)))])
    unseen = page("<li><h3>Yew</h3><span>3 reviews</span><span>2021-02-03</span><li><h3>Oak</h3><span>$9.00</span>")
    assert rows(wrapper, [unseen]) == [("Yew", None, "3 reviews", "2021-02-03"), ("Oak", "$9.00", None, None)]


def test_a_second_value_where_the_sample_had_one_is_not_lost():
    wrapper = roadrunner.infer(
        [page(each("<h1>{name}</h1><p><b>Growers:</b> <a>Farm {n}</a></p>", [n])) for n in range(3)]
    )
    assert rows(wrapper, [page("<h1>Yew</h1><p><b>Grower:</b> <a>Ada</a>, <a>Bo</a></p>")]) == [("Yew", "Ada | Bo")]


REDESIGNED = framed("<h1>Search</h1><table>" + each("<tr><td>{name}<td>${n}.50<td>Plot {n}", range(4)) + "</table>")


@pytest.mark.parametrize("kind", ["list", "detail"])
@pytest.mark.parametrize("html", [ERROR, LOGIN, OTHER_SITE, REDESIGNED], ids=["error", "login", "other", "redesigned"])
def test_another_page_gives_no_rows_and_says_why(wrappers, kind, html):
    record = wrappers[kind].extract(html)
    assert list(record) == ["_source", "_fit", "_error"]
    assert record["_fit"] < 0.5
    with pytest.warns(roadrunner.RoadrunnerWarning, match="does not fit"):
        assert list(wrappers[kind].rows([html])) == []


def test_list_and_detail_pages_of_one_site_do_not_fit_each_other(wrappers):
    assert "_error" in wrappers["list"].extract(DETAILS[0])
    assert "_error" in wrappers["detail"].extract(LISTS[0])


@pytest.mark.parametrize(
    "content", ['<div class="results">Nichts da</div>', "<p>No results. Try <a>another word</a>.</p>"]
)
def test_a_result_page_with_no_results_fits(wrappers, content):
    html = framed(f'<h1>Search</h1>{content}<p class="note">Prices include tax</p>')
    assert rows(wrappers["list"], [html]) == []
    assert wrappers["list"].extract(html)["_fit"] >= 0.5


def test_no_results_may_be_said_in_the_markup_of_a_record():
    item = '<li><a href="/{n}">{name}</a> in plot {n}</li>'
    wrapper = roadrunner.infer([framed(f"<ul>{each(item, numbers)}</ul>") for numbers in (range(4), range(4, 9))])
    assert rows(wrapper, [framed("<ul><li>No results found</li></ul>")]) == []


def test_fit_is_the_same_whichever_fields_are_extracted(wrappers):
    html = re.sub(r'<span class="price">.*?</span>', "", detail(7))
    assert wrappers["detail"].edit(keep=["soil"]).extract(html)["_fit"] == wrappers["detail"].extract(html)["_fit"] < 1


def test_check_tells_what_changed(wrappers):
    html = (
        detail(7)
        .replace("Open daily", "Shut on Mondays")
        .replace("Soil:</b> type 7", "Pests:</b> None so far this year")
    )
    [report] = wrappers["detail"].check([html])
    assert report["empty_fields"] == ["soil"]
    assert {"was": "Open daily", "now": "Shut on Mondays"}.items() <= report["changed_text"][-1].items()
    assert [each["text"] for each in report["unplaced"]] == ["Pests: None so far this year"]


class TestMixedFolders:
    @pytest.mark.parametrize("pages, others", [(DETAILS, LISTS[:1]), (LISTS, DETAILS[:1])], ids=["details", "lists"])
    def test_other_pages_are_left_out_and_named(self, pages, others):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            wrapper = roadrunner.infer([ERROR, LOGIN, OTHER_SITE, *others, *pages])
        assert [str(warning.message).split(" was left out")[0] for warning in caught] == [
            f"page {n}" for n in (1, 2, 3, 4)
        ]
        assert wrapper == roadrunner.infer(pages)

    def test_duplicates_do_not_turn_data_into_template(self):
        assert roadrunner.infer([DETAILS[0]] * 30 + [DETAILS[1]]) == roadrunner.infer(DETAILS[:2])

    def test_cluster(self):
        groups = roadrunner.cluster([*LISTS, OTHER_SITE, *DETAILS])
        assert groups == [DETAILS, LISTS, [OTHER_SITE]]

    def test_a_large_folder_is_sampled_the_same_way_in_any_order(self):
        pages = [
            framed(each(DETAIL, [n]) + f"<p class=rare>Award: {n}</p>" * (n % 25 == 0), str(n)) for n in range(200)
        ]
        wrapper = roadrunner.infer(pages)
        assert wrapper == roadrunner.infer(pages[::-1])
        assert rows(wrapper, [pages[50]], fields=["award"]) == [("50",)]

    def test_update_keeps_names_and_edits(self, wrappers):
        mine = wrappers["detail"].edit(rename={"price": "cost"}, keep=["cost", "title"])
        changed = [re.sub(r'<span class="price">(.*?)</span>', r"<strong>\1</strong>", detail(n)) for n in (8, 9, 10)]
        wider = roadrunner.infer(changed, update=mine)
        assert wider.columns() == ["cost", "title"]
        assert all(map(wider.accepts, DETAILS + changed))
        assert rows(wider, [DETAILS[0], changed[0]]) == [("$1.50", "Birch"), ("$8.50", "Ivy")]
