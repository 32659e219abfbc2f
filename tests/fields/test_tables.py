"""The default table is the one that a person would have made."""

import pytest
from command import AUTHORS, wrapper_of
from pages import NAMES, each, grammar_of, listing, page, rows, table

import roadrunner

CARD = '<li><a href="/t/{n}">{name}</a> <span class="price">${n}.50</span></li>'
MENU = '<nav><a href="/">Home</a><a href="/a">About</a><a href="/c">Contact</a><a href="/h">Help</a></nav>'


def cards(numbers):
    return [(NAMES[n], f"${n}.50", f"/t/{n}") for n in numbers]


def details(template, count=4, head=""):
    return [page(each(template, [n]), each(head, [n])) for n in range(count)]


class TestRows:
    def test_results_not_the_menu_the_filters_or_the_footer(self):
        filters = '<aside class="filters">' + each("<a href='?f={n}'>{name} ({n})</a>", range(30, 55)) + "</aside>"
        pages = listing(CARD, MENU + filters + "<ul>{}</ul><footer><a>Terms</a><a>Jobs</a></footer>")
        assert table(pages) == (["title", "price", "url"], cards(range(15)))

    def test_pages_of_equal_length(self):
        assert table(listing(CARD, sizes=(20, 20, 20)))[1] == cards(range(60))

    def test_one_list_page_is_enough(self):
        [first, second] = listing(CARD, MENU + "<ul>{}</ul>", sizes=(5, 3))
        assert table([first], [second]) == (["title", "price", "url"], cards(range(5, 8)))

    @pytest.mark.parametrize(
        ("around", "entry", "size"),
        [
            ("<ul>{}</ul>", '<li><a href="/c/{n}">{name} aisle {n}</a></li>', 400),
            ("<ol>{}</ol>", '<li><a href="?f={n}">{name} kind {n}</a> <span>{n}</span></li>', 200),
            ("<form><select>{}</select></form>", "<option>{name} grower {n}</option>", 1000),
        ],
    )
    def test_one_list_page_with_a_huge_unmarked_menu(self, around, entry, size):
        menu = f"<div>{around.format(each(entry, range(100, 100 + size)))}</div>"
        record = CARD.replace("</li>", " <p>{name} is sold in pots of {n} litres, and likes a sunny wall.</p></li>")
        [first, second] = listing(record, menu + '<ul class="stock">{}</ul>', sizes=(24, 3))
        assert [row[:2] for row in table([first], [second])[1]] == [card[:2] for card in cards(range(24, 27))]

    def test_one_page_of_nothing_but_links_is_a_list(self):
        [index] = listing('<li><a href="/t/{n}">{name}</a></li>', sizes=(30,))
        assert table([index])[1] == [(NAMES[n], f"/t/{n}") for n in range(30)]

    @pytest.mark.parametrize("order", [1, -1])
    def test_records_with_classes_of_their_own_are_one_list_beside_a_like_block(self, order):
        card = CARD.replace("<li>", '<li class="card id-{name} by-{name} in-{name}">')
        first, second = (f'<div class="box"><ul>{each(card, range(n, n + 6))}</ul></div>' for n in (0, 6))
        bodies = [first, '<div class="box"><p><b>Try our app</b></p></div>' + second]
        assert grammar_of(*bodies[::order]).count("<li.card>") == 1

    def test_one_detail_page_asks_for_more(self):
        body = "<h1>Alder</h1><p><b>Height:</b> 20 m</p><p><b>Soil:</b> wet</p><p>It likes to stand by rivers.</p>"
        with pytest.raises(roadrunner.RoadrunnerError, match="add more pages"):
            roadrunner.infer([page(MENU + body + f"<h2>Related</h2><ul>{each(CARD, range(4))}</ul>")])

    def test_a_page_about_one_thing_is_a_row_despite_its_related_items(self):
        related = '<div class="related"><ul>{}</ul></div>'
        pages = [
            page(
                f"<h1>{NAMES[n]}</h1><p>Height: {n}0 m</p>" + related.format(each(CARD, range(10 * n, 10 * n + 7 + n)))
            )
            for n in range(1, 5)
        ]
        wrapper = roadrunner.infer(pages)
        assert (wrapper.columns(), rows(wrapper, pages)[0]) == (["title", "height"], ("Birch", "10 m"))
        assert rows(wrapper, pages[:1], table="related") == [(*card, "Birch") for card in cards(range(10, 18))]

    def test_three_rows_a_record(self):
        record = '<tr><td>{n}.<td><a href="/{n}">{name}</a><tr><td><td><small>{n}0 points</small><tr class="gap">'
        columns, found = table(listing(record, "<table>{}</table>"))
        assert columns == ["title", "rank", "points", "url"]
        assert found == [(NAMES[n], f"{n}.", f"{n}0 points", f"/{n}") for n in range(15)]

    def test_lines_between_breaks(self):
        found = table(listing('<b>{name}</b> grows {n} m <a href="/{n}">map</a><br>', "<p>{}</p>"))[1]
        assert found == [(NAMES[n], f"grows {n} m", f"/{n}") for n in range(15)]

    @pytest.mark.parametrize(
        "record, around",
        [
            ('<a href="/{n}">{name}</a> <i>{n} m</i><p>', "<h2>Trees</h2>{}"),
            ('<a href="/{n}">{name}</a>\nHeight: {n} m\n\n', "<pre>{}</pre>"),
            ('<font size=2><a href="/{n}">{name}</a> <i>{n} m</i><br>', "{}"),
            ('<div class="tree"><a href="/{n}">{name}</a> <i>{n} m</i>', "<section>{}</section>"),
        ],
        ids=["p between records", "lines in pre", "unclosed font", "unclosed div"],
    )
    def test_markup_that_hides_its_records(self, record, around):
        *sample, unseen = listing(record, around, sizes=(4, 6, 20))
        wrapper = roadrunner.infer(sample)
        assert all(map(wrapper.accepts, sample))
        assert rows(wrapper, [unseen]) == [(NAMES[n], f"{n} m", f"/{n}") for n in range(10, 30)]

    def test_headers_advertisements_and_a_styled_first_item(self):
        def results(start):
            first = each(CARD, [start]).replace("<li>", '<li class="featured">')
            advert = '<li class="ad"><img src="/ad.png"><p>Sponsored: buy a spade</p></li>'
            items = first + each(CARD, [start + 1, start + 2]) + advert + each(CARD, [start + 3, start + 4])
            return page(f'<ul><li class="head"><h2>Trees</h2></li>{items}</ul>')

        assert table([results(0), results(5), results(10)]) == (["title", "price", "url"], cards(range(15)))

    @pytest.mark.parametrize("row, cell", [("<div class=row>{}</div>", "div"), ("<tr>{}</tr>", "td")])
    def test_a_grid_is_one_list(self, row, cell):
        def grid(start):
            body = "".join(
                row.format(each(CARD.replace("li>", cell + ">"), range(n, n + 3))) for n in (start, start + 3)
            )
            return page(f"<table>{body}</table>" if cell == "td" else body)

        assert table([grid(0), grid(6), grid(12)])[1] == cards(range(18))

    def test_records_inside_groups_inherit_the_group(self):
        group = "<section><h2>{}</h2><ul>{}</ul></section>"
        pages = [page(group.format(a, each(CARD, range(n, n + 3))) + group.format(b, each(CARD, range(n + 3, n + 7))))
                 for n, a, b in [(0, "North", "South"), (7, "East", "West")]]  # fmt: skip
        assert table(pages)[1][2:4] == [(*cards([2])[0], "North"), (*cards([3])[0], "South")]

    def test_equal_records_all_stay(self):
        pages = listing(CARD)
        assert table(pages, [page(f"<ul>{each(CARD, [1, 1, 1])}</ul>")])[1] == cards([1, 1, 1])


class TestLabels:
    FORMS = {  # noqa: RUF012
        "bold": ("<ul>{}</ul>", "<li><b>{}:</b> {}</li>"),
        "in the string": ("<div>{}</div>", "<p>{}: {}</p>"),
        "cells": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
        "plain cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
        "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
        "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
        "spans": ("<div>{}</div>", '<div class="row"><span class="k">{}</span><span class="v">{}</span></div>'),
    }

    @pytest.mark.parametrize("around, row", FORMS.values(), ids=FORMS)
    def test_rows_go_by_label_when_they_come_go_or_swap(self, around, row):
        def tree(name, **facts):
            return page(f"<h1>{name}</h1>" + around.format("".join(row.format(*fact) for fact in facts.items())))

        pages = [
            tree("Alder", Height="20 m", Soil="wet", Family="Birches", Zone="north"),
            tree("Beech", Soil="chalk", Height="35 m", Zone="north"),
            tree("Cedar", Height="40 m", Soil="dry", Family="Pines", Zone="north"),
        ]
        unseen = tree("Damson", Zone="south", Fruit="plum", Family="Roses", Height="6 m")
        wrapper = roadrunner.infer(pages)
        assert set(wrapper.columns()) == {"title", "height", "soil", "family", "zone"}
        assert rows(wrapper, [pages[1], unseen], fields=["height", "soil", "family", "zone"]) == [
            ("35 m", "chalk", None, "north"),
            ("6 m", None, "Roses", "south"),
        ]

    def test_a_block_of_rows_is_not_known_by_its_first_label(self):
        def block(**facts):
            return "<div>" + "".join(f"<p><b>{label}:</b> {value}</p>" for label, value in facts.items()) + "</div>"

        pages = [
            page(f"<h1>{n}</h1>" + block(Was=f"${n}9", Now=f"${n}5") + block(Age=n + 3, Soil=NAMES[n]))
            for n in range(3)
        ]
        unseen = page("<h1>8</h1>" + block(Now="$85") + block(Soil="wet"))
        assert rows(roadrunner.infer(pages), [unseen], fields=["now", "soil"]) == [("$85", "wet")]

    def test_names_keep_their_script(self):
        assert table(details("<h1>{name}</h1><p>Цена: {n}00 ₽</p><p>出版社：第{n}社</p>"))[0] == [
            "title",
            "цена",
            "出版社",
        ]

    def test_titles_with_a_colon_are_not_labels(self):
        found = table(listing('<li><a href="/{n}">Review: {name}</a></li>', sizes=(3, 2, 4)))[1]
        assert found[0] == ("Review: Alder", "/0")


class TestValues:
    def test_highlighted_words_stay_in_their_title(self):
        titles = ["<em>Oak</em> beams", "Old <em>oak</em> table", "Seasoned <em>oak</em>", "Plain pine", "<em>Oak</em>"]
        items = [f'<li><a href="/{n}">{title} {n}</a></li>' for n, title in enumerate(titles * 2)]
        found = table([page(f"<ul>{''.join(items[:4])}</ul>"), page(f"<ul>{''.join(items[4:])}</ul>")])[1]
        assert [title for title, _ in found[:4]] == ["Oak beams 0", "Old oak table 1", "Seasoned oak 2", "Plain pine 3"]

    @pytest.mark.parametrize("tag", ["i", "a"])
    def test_markup_that_ends_one_sentence_stays_in_it(self, tag):
        texts = [
            "It grows in any soil, however poor.",
            f"It is often taken for its cousin, the <{tag}>grey alder</{tag}>.",
            "Hardy.",
        ]
        found = table([page(f"<h1>{n}</h1><div>{text}</div>") for n, text in enumerate(texts)])[1]
        assert found[1] == ("1", "It is often taken for its cousin, the grey alder.")

    def test_a_price_in_pieces_is_one_value(self):
        columns, found = table(listing("<li><h3>{name}</h3><p>$<b>7{n}</b><sup>.9{n}</sup></p></li>", sizes=(3, 4)))
        assert (columns, found[3]) == (["title", "price"], ("Damson", "$73.93"))

    def test_an_article_is_one_value(self):
        line = "<p>The {name} was planted <i>long</i> before the house, and number {n} still stands.</p>"
        plain = "<p>Nobody remembers who brought the {name}, or why it was given number {n}.</p>"
        bodies = [each(line, [1]) + each(plain, [2]), each(plain, [3, 4]) + "<h2>Later</h2>" + each(line, [5])]
        pages = [page(f"<h1>{n}</h1><article>{body}</article>") for n, body in enumerate([*bodies, each(plain, [6])])]
        unseen = page("<h1>9</h1><article><p>One.</p><ul><li>Two<li>Three</ul><blockquote>Four</blockquote></article>")
        assert table(pages, [unseen])[1] == [("9", "One. Two Three Four")]

    def test_attributes_and_classes(self):
        item = (
            '<li><h3>{name}</h3><img src="/blank.gif" data-src="/{n}.jpg"><time datetime="2020-01-1{n}">lately</time>'
        )
        pages = [
            page(
                "".join(
                    each(item, [n]) + f'<p class="star-rating {["One", "Two", "Three"][n % 3]}"></p>' for n in numbers
                )
            )
            for numbers in (range(4), range(4, 9))
        ]
        columns, found = table(pages)
        assert dict(zip(columns, found[2], strict=True)) == {
            "title": "Cedar", "date": "2020-01-12", "star_rating": "Three", "image": "/2.jpg"
        }  # fmt: skip

    def test_a_title_that_is_cut_short_gives_way_to_the_whole(self):
        found = table(listing('<li><a href="/{n}" title="{name} and its uses">{name} and...</a></li>'))
        assert (found[0], found[1][0]) == (["title", "url"], ("Alder and its uses", "/0"))

    @pytest.mark.parametrize("tag", ["h1", "h2", "h3", "b", "div"])
    @pytest.mark.parametrize("site", ["", " | Tree Shop"])
    def test_a_heading_that_the_window_title_repeats_is_the_title(self, tag, site):
        pages = details(f"<{tag}>{{name}}</{tag}><p>Height: {{n}}0 m</p>", head=f"<title>{{name}}{site}</title>")
        assert table(pages)[0] == ["title", "height"]

    def test_a_field_that_always_equals_another_is_left_out(self):
        item = '<li><a href="/{n}"><img src="/{n}.png" alt="{name}"></a><h3><a href="/{n}">{name}</a></h3></li>'
        assert table(listing(item))[0] == ["title", "url", "image"]

    def test_a_name_that_is_a_link_on_some_rows_is_one_column(self):
        items = [
            each("<li><h3>{name}</h3><p>" + ("<a>Farm {n}</a>" if n % 2 else "Yard {n}") + "</p>", [n])
            for n in range(9)
        ]
        found = table([page("".join(items[:4])), page("".join(items[4:]))])[1]
        assert found[:2] == [("Alder", "Yard 0"), ("Birch", "Farm 1")]

    def test_strings_split_on_strong_evidence_only(self):
        item = "<li><b>{name}</b> Plot {name} - planted 19{n}0; {n}5 rings</li>"
        columns, found = table(listing(item, sizes=(7, 8)))
        assert (columns[2:], found[1]) == (["planted", "rings"], ("Birch", "Plot Birch", "1910", "15"))
        assert table(listing(item, sizes=(2, 3)))[1][1] == ("Birch", "Plot Birch - planted 1910; 15 rings")

    def test_a_shared_start_proves_nothing(self):
        assert table(details("<h1>2010 {name}</h1>", count=5))[1][0] == ("2010 Alder",)

    def test_a_list_below_the_row_is_one_cell(self):
        tag = '<a href="/tag/{n}">tag{n}</a>'
        items = [f'<li><h3>{NAMES[n]}</h3><p class="tags">{each(tag, range(n, n + n % 3))}</p>' for n in range(9)]
        pages = [page("".join(items[:4])), page("".join(items[4:]))]
        wrapper = roadrunner.infer(pages)
        assert rows(wrapper, pages)[:3] == [("Alder", None), ("Birch", "tag1"), ("Cedar", "tag2 | tag3")]
        assert rows(wrapper, pages, list_separator="; ")[2] == ("Cedar", "tag2; tag3")

    def test_metadata_only_where_it_adds_something(self):
        head = (
            '<title>{name} - Trees</title><meta property="og:title" content="{name}">'
            '<meta property="og:image" content="https://trees.example/{n}.jpg"><meta name="csrf-token" content="k{n}">'
            '<script type="application/ld+json">{{"@type": "Product", "name": "{name}", "sku": "T-{n}"}}</script>'
        )
        body = '<h1>{name}</h1><input type="hidden" value="s{n}"><img src="/pixel?u={n}" width=1 height=1>'
        columns, found = table(details(body, head=head))
        assert (columns, found[1]) == (["title", "image", "sku"], ("Birch", "https://trees.example/1.jpg", "T-1"))


class TestDataTables:
    def test_headers_name_the_columns(self):
        around = "<table><tr><th>Tree<th>Height (m)<th>Planted</tr>{}</table>"
        columns, found = table(listing("<tr><td>{name}<td>{n}.5<td>19{n}0", around))
        assert (columns, found[1]) == (["tree", "height_m", "planted"], ("Birch", "1.5", "1910"))

    def test_a_header_of_plain_cells(self):
        around = "<table><tr><td>Tree<td>Height<td>Planted</tr>{}</table>"
        assert table(listing("<tr><td>{name}<td>{n}.5<td>19{n}0", around)[:1])[0] == ["tree", "height", "planted"]

    def test_spans(self):
        html = page(
            "<table><tr><th rowspan=2>Family<th rowspan=2>Tree<th colspan=2>Size<tr><th>Height<th>Girth"
            "<tr><td rowspan=2>Birches<td>Alder<td>20<td>2<tr><td>Hazel<td>8<td>1"
            "<tr><td>Pines<td colspan=2>Cedar<td>9<tr><td>Roses<td>Damson<td>6<td>3</table>"
        )
        columns, found = table([html])
        assert sorted(columns) == ["family", "size_girth", "size_height", "tree"]
        found = rows(roadrunner.infer([html]), [html], fields=["family", "tree", "size_height", "size_girth"])
        assert found[1:3] == [("Birches", "Hazel", "8", "1"), ("Pines", "Cedar", None, "9")]

    def test_columns_go_by_header_on_unseen_pages(self):
        pages = listing("<tr><td>{name}<td>{n}.5<td>19{n}0", "<table><tr><th>Tree<th>Height<th>Planted</tr>{}</table>")
        unseen = page("<table><tr><th>Planted<th>Soil<th>Tree<tr><td>1999<td>wet<td>Yew</table>")
        assert table(pages, [unseen])[1] == [("Yew", None, "1999")]


def card(number, inner):
    return each(f'<div class="item"><h3>{{name}}</h3>{inner}</div>', [number])


def pages_of(record, around="<div>{}</div>"):
    """Three sample pages and an unseen one, which has records 12 and 13."""
    spans = (range(4), range(4, 8), range(8, 12), range(12, 14))
    *sample, unseen = [page(around.format("".join(map(record, span)))) for span in spans]
    return sample, [unseen]


PRICE = '<span class="price">${n}.50</span>'
SIBLINGS = {
    "an old price": (
        lambda n: card(n, '<span class="price old">${n}9.00</span>' * (n % 2) + PRICE),
        {"old_price": [None, "$139.00"], "price": ["$12.50", "$13.50"]},
    ),
    "a rare old price": (
        lambda n: card(n, '<p class="price">' + "<s>${n}9.00</s> " * (n in (2, 13)) + "${n}.50</p>"),
        {"price": ["$12.50", "$13.50"]},
    ),
    "an old price that the sample lacked": (
        lambda n: card(n, '<span class="price old">$99.00</span>' * (n == 13) + PRICE),
        {"price": ["$12.50", "$13.50"]},
    ),
    "a price that the sample had constant": (
        lambda n: card(n, f'<span class="price">${2 if n == 13 else 1}.00</span>'),
        {"price": ["$1.00", "$2.00"]},
    ),
    "like siblings of different kinds": (
        lambda n: card(n, "<p>Farm {name}</p>" * (n % 3 > 0) + "<p>2024-01-{n:02}</p>"),
        {"date": ["2024-01-12", "2024-01-13"]},
    ),
    "an optional line": (
        lambda n: each("<b>{name}</b><br>Farm {name}<br>" + "Tel: 555-10{n}<br>" * (n % 3 > 0) + "<br>", [n]),
        {"title": ["Red Alder", "Red Birch"], "tel": [None, "555-1013"]},
    ),
    "small numbers that agreed by chance": (
        lambda n: card(n, f'<i class="beds">{n % 2}</i><i class="baths">{3 if n > 11 else n % 2}</i>'),
        {"beds": ["0", "1"], "baths": ["3", "3"]},
    ),
}


@pytest.mark.parametrize("record, expected", SIBLINGS.values(), ids=SIBLINGS)
def test_like_siblings_get_their_own_columns(record, expected):
    columns, found = table(*pages_of(record))
    assert {name: [row[columns.index(name)] for row in found] for name in expected} == expected


def test_a_total_is_no_record_and_a_tick_is_a_value():
    def row(n):
        return each("<tr><td>{name}<td>{n}<td>" + '<i class="icon tick"></i>' * (n % 2), [n])

    around = "<table><tr><th>Tree<th>Count<th>Native</tr>{}<tr><td>Total<td>99<td></table>"
    assert table(*pages_of(row, around))[1] == [("Red Alder", "12", None), ("Red Birch", "13", "tick")]


def test_a_category_with_an_introduction_is_a_list_and_a_product_with_reviews_is_not():
    words = "<p>All our {name} stock is raised from seed in the open, and lifted in the winter of year {n}.</p>"
    categories = [
        page(each("<h1>{name}</h1>" + words, [n]) + "".join(card(6 * n + k, PRICE) for k in range(6))) for n in range(4)
    ]
    assert len(table(categories)[1]) == 24
    review = '<div class="review"><b>user{n}</b>' + words + "</div>"
    products = [
        page(each("<h1>{name}</h1>" + PRICE + words, [n]) + each(review, range(9 * n, 10 * n + 6))) for n in range(4)
    ]
    assert len(table(products)[1]) == 4


def test_a_button_may_be_a_record_s_only_link():
    item = """<li><b>{name}</b> <i>${n}.50</i> <button onclick="location.href='/d/{n}'">View</button></li>"""
    assert rows(roadrunner.infer(pages := listing(item)), pages, fields=["url"])[7] == ("/d/7",)


def test_the_first_of_several_things_does_not_stand_for_their_page():
    columns = wrapper_of(AUTHORS).columns()
    assert "born" in columns
    assert "first_published" not in columns
