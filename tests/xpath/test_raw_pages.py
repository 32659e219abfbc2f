"""On a page as it was saved, parsed by lxml, an XPath is right or has a note."""

import lxml.html
import pytest
from pages import NAMES, each, page

import roadrunner
from roadrunner.page.parser import Parsing, parse
from roadrunner.xpath.check import after_inference
from roadrunner.xpath.findings import xpaths
from roadrunner.xpath.manners import with_hard_spaces


def exported(wrapper, sample=()):
    """The main table's XPaths, checked against these pages alone."""
    grammar, schema, how = wrapper._grammar, wrapper._schema, Parsing()
    verdicts = after_inference(grammar, schema, (parse(html, how) for html in sample), how)
    return xpaths(grammar, schema, verdicts)[wrapper.main_table]


def values(wrapper, html, sample=()):
    """For each row, what the XPaths without a note give."""
    table = exported(wrapper, sample)
    assert "_rows" not in table["notes"]
    exact = [path for name, path in table["fields"].items() if name not in table["notes"]]
    rows = lxml.html.document_fromstring(html).xpath(table["rows"])
    return [{" ".join(found.split()) for path in exact if isinstance(found := row.xpath(path), str)} for row in rows]


# A page's body, with what it must give for the tree Gorse, number 6.
FACTS = {
    "no-break space in a label": ("<dl><dt>Top&nbsp;size<dd>{n} m<dt>Bark&nbsp;kind<dd>{name} bark</dl>", "6 m"),
    "no-break space before a label": ("<p>&nbsp;Size:&nbsp;{n} m</p><p>&nbsp;Kind:&nbsp;{name} tree</p>", "6 m"),
    "template": ("<template><p class=size>0 m</p></template><p class=size>{n} m</p>", "6 m"),
    "noscript": ("<noscript><p class=size>0 m</p></noscript><p class=size>{n} m</p>", "6 m"),
    "comment in a string": ("<div><h2>{name} tree</h2>{n}<!-- --> m<hr>{name} bark</div>", "6 m"),
    "comment after a label": ("<p><b>Size:</b> {n}<!-- --> m<br><b>Kind:</b> {name}<!-- --> tree</p>", "6 m"),
}


@pytest.mark.parametrize(("body", "wanted"), FACTS.values(), ids=FACTS)
def test_facts(body, wanted):
    *sample, unseen = (page(each("<h1>{name}</h1>" + body, [n])) for n in range(1, 7))
    [found] = values(roadrunner.infer(sample), unseen, sample)
    assert wanted in found


def test_what_no_manner_mends_has_a_note():
    sample = [page(each("<h1>{name}</h1><p>{n} m<script>count()</script> tall</p>", [n])) for n in range(4)]
    notes = exported(roadrunner.infer(sample), sample)["notes"]
    assert list(notes.values()) == ["lxml agreed with the wrapper in 0% of the cells checked"]


def test_a_class_is_not_found_inside_another():
    sample = [page(each("<h1>{name}</h1><p class=price>${n}.50</p>", [n])) for n in range(4)]
    unseen = page("<h1>Elm</h1><p class=old-price>$9.50</p><p class=price>$7.50</p>")
    assert values(roadrunner.infer(sample), unseen) == [{"Elm", "$7.50"}]


@pytest.mark.parametrize("name", ['name="Keywords"', 'property="OG:Title"', 'name="DC.Creator"'])
def test_the_letter_case_of_a_meta_name(name):
    pages = [page(f"<h1>{tree}</h1>", f'<meta {name} content="All about {tree}">') for tree in NAMES[:4]]
    assert values(roadrunner.infer(pages).pick(pages[0], {"about": "All about Alder"}), pages[1]) == [
        {"All about Birch"}
    ]


HEAD = "<tr><th>Team</th><th>Points</th></tr>"
TABLES = {
    "thead and no tbody": (f"<thead>{HEAD}</thead>", "<tr><td>{name}</td><td>{n}</td></tr>", "31"),
    "thead with plain cells": ("<thead><tr><td>Team</td><td>Points</td></tr></thead>", "<tr><td>{name}<td>{n}", "31"),
    "header word in the cell": (HEAD, "<tr><td>{name}</td><td><b>{n}</b> points</td></tr>", "31"),
}


@pytest.mark.parametrize(("head", "row", "wanted"), TABLES.values(), ids=TABLES)
def test_tables_need_no_check(head, row, wanted):
    *sample, unseen = (page(f"<table>{head}{each(row, range(n, n + 6))}</table>") for n in (1, 11, 21, 31))
    found = values(roadrunner.infer(sample), unseen)
    assert len(found) == 6
    assert NAMES[31] in found[0]
    assert any(text.startswith(wanted) for text in found[0])


def test_a_path_hangs_on_anchors_whatever_is_between_them():
    block = '<div id="tree">{}</div><div id="other"><p class="size">9 m</p></div>'
    facts = "<section><div><h1>{name}</h1><p class=size>{n} m</p></div></section>"
    wrapper = roadrunner.infer([page(block.format(each(facts, [n]))) for n in range(4)])
    unseen = page(f"<main>{block.format('<h1>Elm</h1><aside><p class=size>7 m</p></aside>')}</main>")
    assert values(wrapper, unseen) == [{"Elm", "7 m"}]


def post(n, replies=""):
    likes = f"<span class=likes>{n} likes</span>" * (n % 3 > 0)
    own = f"<h3>{NAMES[n]}</h3><time>{n % 28 + 1} May 2024</time><p>Seen by the <b>gate</b> at {n}.</p>{likes}"
    return f"<div class=post>{own}{replies}</div>"


def test_a_reply_lends_its_parent_nothing():
    def thread(n):
        return page(
            f"<main>{post(n, post(n + 1, post(n + 2)) + post(n + 3))}{post(n + 4)}{post(n + 5, post(n + 6))}</main>"
        )

    wrapper = roadrunner.infer([thread(n) for n in (0, 7, 14, 21)])
    found, rows = values(wrapper, thread(30)), list(wrapper.rows([thread(30)]))
    assert len(found) == len(rows) == 7
    assert all(own - {""} <= set(row.values()) for own, row in zip(found, rows, strict=True))
    assert NAMES[30] in found[0] and "31 likes" not in found[0]


def test_a_list_in_several_containers_is_one_list():
    def shelves(n):
        first, second = ("".join(map(post, range(start, start + 4))) for start in (n, n + 4))
        return page(f"<main><section><div>{first}</div></section><h2>More</h2>{second}</main>")

    found = values(roadrunner.infer([shelves(n) for n in (0, 8, 16, 24)]), shelves(32))
    assert [NAMES[32 + at] in row for at, row in enumerate(found)] == [True] * 8


def test_a_background_picture():
    pages = [
        page(f"""<h1>{name}</h1><div class=photo style="background: url('/{name}.jpg')"></div>""") for name in NAMES[:4]
    ]
    assert values(roadrunner.infer(pages).pick(pages[0], {"photo": "/Alder.jpg"}), pages[1]) == [{"/Birch.jpg"}]


@pytest.mark.filterwarnings("ignore:trees is ambiguous")
def test_merged_and_first_values():
    def body(n):
        line = f"<p class=by>By {NAMES[n]} Lee</p>" if n % 2 else f"<address>Editor: {NAMES[n]} Lee</address>"
        return page(f"<h1>Wood {n}</h1>{line}<ul>{each('<li>{name}</li>', range(9 + n, 11 + 2 * n))}</ul>")

    pages = list(map(body, range(6)))
    wrapper = roadrunner.infer(pages).pick(pages[0], {"who": "Alder Lee", "trees": "Juniper | Kapok"}, main="page")
    wrapper = wrapper.pick(pages[1], {"author": "Birch Lee"}, main="page").edit(keep=["who", "author", "trees"])
    wrapper = wrapper.edit(merge=[["who", "author"]], first=["trees"])
    assert [values(wrapper, html) for html in pages[:2]] == [[{"Alder Lee", "Juniper"}], [{"Birch Lee", "Kapok"}]]


def test_embedded_data_has_a_note_and_no_xpath():
    script = '<script type="application/json" id="state">{{"tree": {{"keeper": "Keeper {}", "age": {}}}}}</script>'
    pages = [page(f"<h1>Wood {n}</h1>" + script.format(NAMES[n], n + 40)) for n in range(4)]
    table = exported(roadrunner.infer(pages).pick(pages[0], {"keeper": "Keeper Alder"}), pages)
    assert table["fields"] == {}
    assert "JSON" in table["notes"]["keeper"]


def test_hard_spaces_leave_quoted_text_alone():
    path = with_hard_spaces('concat(normalize-space(), "normalize-space(", normalize-space(b[contains(., ")")]))')
    assert lxml.html.fromstring("<p>a&nbsp;<b>&nbsp;)</b></p>").xpath(path) == "a )normalize-space()"
