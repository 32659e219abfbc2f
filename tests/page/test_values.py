import json

import pytest
from pages import NAMES, each, listing, page, rows, table

import roadrunner
from roadrunner.page.attributes import attribute
from roadrunner.page.dom import NOT_CONTENT, OPAQUE, tag_ids, text_of
from roadrunner.page.kinds import kind_of
from roadrunner.page.metadata import linked_values, plain_key, ways_to
from roadrunner.page.parser import Parsing, parse

CARD = '<h3><a href="/t/{n}">{name}</a></h3><span class="price">${n}.50</span>'


def columns_of(pages, unseen=None):
    """The cells of each column of the default table."""
    return [list(cells) for cells in zip(*table(pages, unseen)[1], strict=True)]


def picked(pages, example, unseen=None, **options):
    wrapper = roadrunner.infer(pages, **options).pick(pages[0], {"value": example}, **options)
    return [row[0] for row in rows(wrapper, unseen or pages, **options)]


def values(template, count=15):
    return [each(template, [n]) for n in range(count)]


BOOK = '{"@type": "Book", "name": "Emma"}'
LINKED = {
    "cdata": (f"/* <![CDATA[ */ {BOOK}; /* ]]> */", "name", ["Emma"]),
    "comment": (f"<!--\n{BOOK}\n-->", "name", ["Emma"]),
    "line comment": (f"//<![CDATA[\n[{BOOK}]\n//]]>", "name", ["Emma"]),
    "trailing comma": ('{"@type": "Book", "tags": ["a", "b",],}', "tags", ["a", "b"]),
    "raw line end": ('{"@type": "Book", "name": "Emma\n again",}', "name", ["Emma again"]),
    "graph": (f'{{"@graph": [{{"@type": "WebSite"}}, {BOOK}]}}', "name", ["Emma"]),
    "reference": (
        '[{"@type": "Book", "author": {"@id": "#a"}}, {"@id": "#a", "name": "Jane", "wrote": {"@id": "#a"}}]',
        "author.name",
        ["Jane"],
    ),
    "reference to a nested thing": (
        '[{"@type": "Book", "author": [{"@id": "#a"}, {"name": "Cy"}]}, {"by": {"@id": "#a", "name": "Jane"}}]',
        "author.name",
        ["Jane", "Cy"],
    ),
    "two parts": ('[{"@type": "Book", "@id": "#b"}, {"@id": "#b", "offers": {"price": 4}}]', "offers.price", ["4"]),
    "two parts by name": (f'[{BOOK}, {BOOK[:-1]}, "isbn": "7"}}]', "isbn", ["7"]),
    "another thing's": (f'[{BOOK}, {{"@type": "Book", "name": "Persuasion", "isbn": "7"}}]', "isbn", None),
    "main entity": (f'{{"@type": "WebPage", "mainEntity": {BOOK}}}', "name", ["Emma"]),
    "a name alone": ('{"@type": "Book", "author": "Jane"}', "author.name", ["Jane"]),
    "a picture whole": ('{"@type": "Book", "image": {"name": "Cover", "url": "/c.jpg"}}', "image", ["/c.jpg"]),
    "id as value": ('{"@type": "Book", "format": {"@id": "https://x.example/E"}}', "format", ["https://x.example/E"]),
    "value": ('{"@type": "Book", "name": {"@value": "Emma", "@language": "en"}}', "name", ["Emma"]),
    "list": ('{"@type": "Book", "tags": {"@list": ["a", {"@value": "b"}]}}', "tags", ["a", "b"]),
    "boolean": ('{"@type": "Book", "abridged": false}', "abridged", ["false"]),
    "number": ('{"@type": "Book", "price": 4.50}', "price", ["4.50"]),
    "types": ('{"@type": ["Product", "Book"], "name": "Emma"}', "name", ["Emma"]),
    "type as address": ('{"@type": "https://schema.org/Book", "name": "Emma"}', "name", ["Emma"]),
    "ampersand": ('{"@type": "Book", "url": "/b?id=1&currency=EUR"}', "url", ["/b?id=1&currency=EUR"]),
}


@pytest.mark.parametrize(("block", "key", "expected"), LINKED.values(), ids=LINKED)
def test_json_ld_as_sites_write_it(block, key, expected):
    root = parse(f'<script type="Application/LD+JSON; charset=utf-8">{block}</script>', Parsing()).root
    key = "ld:Book." + key
    assert linked_values(root).get(key) == linked_values(root, ways_to([key])).get(key) == expected


def test_a_saved_key_with_the_address_of_its_type_still_reads():
    assert plain_key("ld:http://schema.org/Book.name") == "ld:Book.name"


def test_a_microdata_link_is_a_value():
    pages = listing(f'<li>{CARD}<link itemprop="availability" href="/stock/{{name}}"></li>')
    assert picked(pages, "/stock/Alder") == values("/stock/{name}")


PICTURES = {
    "placeholder": '<img src="/blank.gif" data-src="/p/{n}.jpg">',
    "placeholder of any name": '<img src="/theme/x7.png" data-original="/p/{n}.jpg">',
    "inline placeholder": '<img src="data:image/gif;base64,R0lG" data-lazy-src="/p/{n}.jpg">',
    "no src": '<img data-lazy="/p/{n}.jpg">',
    "srcset": '<img srcset="/s/{n}.jpg 200w, /p/{n}.jpg 800w,/m/{n}.jpg 400w">',
    "lazy srcset": '<img src="/blank.gif" data-srcset="/s/{n}.jpg, /p/{n}.jpg 2x">',
    "source": '<picture><source srcset="/p/{n}.jpg"><img src="/blank.gif"></picture>',
    "background": '<div style="color: red; background-image: url(&quot;/p/{n}.jpg&quot;)"></div>',
    "background in short": '<div style="background: #fff url(/p/{n}.jpg) no-repeat"></div>',
    "lazy background": '<div data-bg="/p/{n}.jpg"></div>',
}


@pytest.mark.parametrize("picture", PICTURES.values(), ids=PICTURES)
def test_a_picture_gives_its_real_address(picture):
    columns = columns_of(listing(f"<li>{picture}{CARD}</li>"))
    assert values("/p/{n}.jpg") in columns
    assert not any("blank" in cell or "x7" in cell for cells in columns for cell in cells)


@pytest.mark.parametrize("order", [1, -1])
def test_pictures_may_be_lazy_on_some_pages_only(order):
    eager, lazy = (listing(f"<li>{img}{CARD}</li>") for img in ('<img src="/p/{n}.jpg">', PICTURES["placeholder"]))
    assert values("/p/{n}.jpg") in columns_of(*(eager, lazy)[::order])


def test_an_address_in_a_srcset_may_hold_commas():
    assert attribute({"srcset": "/w_1,h_2/a.jpg 1x, /w_3,h_4/a.jpg 2x"}, "srcset/largest") == "/w_3,h_4/a.jpg"


def test_data_attributes_that_vary_are_columns_but_not_those_of_frameworks():
    columns = columns_of(listing(f'<li data-latitude="5{{n}}.25" data-reactid=".0.{{n}}">{CARD}</li>'))
    assert values("5{n}.25") in columns
    assert values(".0.{n}") not in columns


def test_json_in_an_attribute_of_each_record_is_read_with_the_record():
    item = json.dumps({"stock": {"shelf": "S-@"}}).replace("{", "{{").replace("}", "}}").replace("@", "{n}7")
    assert picked(listing(f"<li data-item='{item}'>{CARD}</li>"), "S-07") == values("S-{n}7")


@pytest.mark.parametrize("parser", ["lexbor", "html5lib"])
def test_shadow_roots_and_commented_tables_are_content(parser):
    shadow = '<x-a><template shadowrootmode="open">{}</template></x-a>'
    pages = listing("<li><h3>{name}</h3>" + shadow.format(shadow.format("<b>${n}.50</b>")) + "</li>")
    assert picked(pages, "$0.50", parser=parser) == values("${n}.50")
    commented = "<div><!-- <div><table><tr><th>Tree<th>Height</tr>{}</table></div> --></div>"
    assert picked(listing("<tr><td>{name}<td>{n}.5", commented), "Alder", parser=parser) == NAMES[:15]


def test_other_templates_and_comments_are_not_content():
    pages = listing(f"<li>{CARD}<template><i>T{{n}}</i></template><!-- <table><tr><td>C{{n}}</table> --></li>")
    assert len(columns_of(pages)) == 3


TEXTS = {
    "$5<sup>99</sup>": "$5.99",
    "$5 <sup>99</sup>": "$5.99",
    "$5<sup>.99</sup>": "$5.99",
    "<sup>$</sup>1,299<sup>00</sup>": "$1,299.00",
    "<span>£</span><span>5</span><span>99</span>": "£5.99",
    "1.299<sup>99</sup> <span>Lei</span>": "1.299,99 Lei",
    "5<sup>€</sup><small>99</small>": "5.99€",
    "Now only $5<sup>99</sup> each": "Now only $5.99 each",
    "<b>$5</b> <i>12</i>": "$5 12",
    "$5.2<b>99</b>": "$5.299",
    "<b>20</b><b>24</b>": "2024",
    "10<sup>12</sup> bytes": "10¹² bytes",
    "1,234<sup>1</sup>": "1,234¹",
    "4 m<sup>2</sup>, 1<sup>st</sup>": "4 m2, 1st",
    '<span style="display: none">000069547</span>69,547': "69,547",
    "69,547<span hidden>7</span>": "69,547",
    'A story<span style="display:none"> that goes on</span>': "A story that goes on",
}


@pytest.mark.parametrize(("markup", "text"), TEXTS.items())
def test_text_is_what_a_reader_sees(markup, text):
    assert text_of(parse(f"<p>{markup}</p>", Parsing()).root) == text


@pytest.mark.parametrize(
    "cell",
    [
        '<span style="display:none">00{n}500</span>{n},500',
        '<span class="sortkey">00{n}500</span><b>{n},500</b>',
        '<div class="d-none">00{n}500</div>{n},500',
        "{n},500<i hidden>{name} key</i>",
    ],
)
def test_a_sort_key_is_neither_glued_to_its_value_nor_a_column(cell):
    pages = listing("<tr><td>{name}<td>" + cell, "<table><tr><th>Lake<th>Size</tr>{}</table>")
    assert columns_of(pages) == [NAMES[:15], values("{n},500")]


@pytest.mark.parametrize("price", ["${n}<sup>99</sup>", '<i>$</i><b>{n}</b><small class="cents">99</small>'])
def test_raised_cents_are_one_column(price):
    assert values("${n}.99") in columns_of(listing(f'<li><h3>{{name}}</h3><div class="price">{price}</div></li>'))


@pytest.mark.parametrize("around", ["<table><tr><th>Club<th>Plots</tr>{}</table>", "<table>{}</table>"])
def test_a_line_break_in_a_cell_makes_no_list(around):
    def row(n):
        return each("<tr><td>{name}<br>Garden" + "<br>Club" * (n % 2) + "<td>{n}", [n])

    pages = [page(around.format("".join(map(row, range(start, start + 5))))) for start in (0, 5, 10)]
    assert columns_of(pages)[0][:2] == ["Alder Garden", "Birch Garden Club"]


@pytest.mark.parametrize("start", ["Lords of ", "Death by ", "Star Quest: "])
@pytest.mark.parametrize(
    ("record", "around"),
    [
        ('<li><a href="/{n}">@{name}</a><b>${n}.50</b></li>', "<ul>{}</ul>"),
        ("<li><h3>@{name}</h3><b>${n}.50</b></li>", "<ul>{}</ul>"),
        ("<tr><td>@{name}<td>${n}.50", "<table><tr><th>Game<th>Price</tr>{}</table>"),
    ],
)
def test_titles_keep_the_words_that_they_share(start, record, around):
    assert values(start + "{name}") in columns_of(listing(record.replace("@", start), around))


@pytest.mark.parametrize(
    ("text", "value"), [("Posted by {name}", "{name}"), ("Of {name}", "{name}"), ("Bank of {name}", "Bank of {name}")]
)
def test_only_an_introduction_is_stripped_from_plain_text(text, value):
    assert values(value) in columns_of(listing(f'<li><h3>Lamp {{n}}</h3><p class="who">{text}</p></li>'))


@pytest.mark.parametrize("mark", ["<b>{}</b>", '<span class="hit">{}</span>', "<mark>{}</mark>", "<em>{}</em>"])
def test_highlighted_words_do_not_cut_a_title(mark):
    forms = ["Safe Oak for {}", "Oak and Elm near {}", "{} on Elm", "A {} by Elm or Oak", "{} alone", "Oak, {}", "Elm"]
    titles = [forms[n % 7].format(NAMES[n + 12]) for n in range(28)]
    marked = [title.replace("Oak", mark.format("Oak")).replace(" Elm", " " + mark.format("Elm")) for title in titles]
    items = [
        f'<li><span class="title">{title}</span><i class="year">{1990 + n}</i></li>' for n, title in enumerate(marked)
    ]
    assert titles in columns_of([page(f"<ul>{''.join(items[start : start + 14])}</ul>") for start in (0, 14)])


KINDS = {
    "price": "5.50 CAD|CHF 1'200.-|R$ 19,90|US $5|1 299 Kč|499:- kr|₫120.000|12,000원|Rp 15.000|5 M€"
    "|$5 AUD|PHP 1,200|$.99",
    "date": "3. März 2021|12 de mayo de 2020|lundi 4 août 2025|5 мая 2020 г.|2021년 3월 4일|2020年1月2日|vor 3 Tagen"
    "|3天前|Dec. 20, 2018|4 août 2025 à 14h30|2 hours ago",
    "time": "14:30|9:05 p.m.|14h30",
    "number": "1'200|1 234,5|١٢٣|45%",
    "words": "TOP 10|AMD 7950|5 CPU|Room 12|3 rooms|2 to 8",
}


@pytest.mark.parametrize(("kind", "texts"), KINDS.items())
def test_kinds_hold_in_many_languages(kind, texts):
    assert [text for text in texts.split("|") if kind_of(text) != kind] == []


def test_tags_have_the_same_ids_on_every_page():
    tags = NOT_CONTENT - {"-comment", "-doctype"} | OPAQUE | {"meta"}
    nodes = parse("<body>x<!-- -->" + "".join(f"<{tag}></{tag}>" for tag in tags), Parsing()).root.css_first("body")
    assert {node.tag_id for node in nodes.iter(True)} == tag_ids({*tags, "-text", "-comment"})
