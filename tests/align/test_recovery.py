"""A value is known by its evidence, so it is found on pages whose markup has changed around it."""

import random
import re

import lxml.html
import pytest
from pages import NAMES, each, listing, page, rows

import roadrunner

CARD = (
    '<li class="card"><h2 class="name"><a href="/t/{n}">{name}</a></h2><div class="about">'
    '<span class="seller">Farm {n}</span><span class="price">${n}.50</span></div><p class="note">Row {n}</p></li>'
)
STORY = (
    '<div class="story"><h1>{name}</h1><div class="meta"><span class="author">Ann {n}</span>'
    '<time class="day">2024-05-1{n}</time></div><dl><dt>Height:</dt><dd>{n} m</dd><dt>Soil:</dt><dd>type {n}</dd></dl>'
    '<p class="text">The {name} is hardy.</p></div>'
)
FRAME = '<div class="top"><a href="/">Trees</a></div><div class="main">{}</div><div class="legal">Imprint</div>'
LISTS = listing(CARD, FRAME.format('<ul class="results">{}</ul>'), sizes=(4, 6, 5, 7))
STORIES = [page(FRAME.format(each(STORY, [n]))) for n in range(5)]


@pytest.fixture(scope="module", params=[LISTS, STORIES], ids=["list", "story"])
def site(request):
    *sample, unseen = request.param
    wrapper = roadrunner.infer(sample)
    expected = rows(wrapper, [unseen])
    assert all(map(all, expected)) and len(wrapper.columns()) >= 4
    return wrapper, unseen, expected


def wrap(element, chance):
    outer = lxml.html.Element("div", chance.choice([{}, {"class": "added"}]))
    element.addprevious(outer)
    outer.append(element)


def unwrap(element, chance):
    if len(element) > 1 and element.tag in ("div", "ul"):
        element.drop_tag()


def insert(element, chance):
    if element.tag != "a":
        markup = ['<div class="promo"><b>Sale</b> <a href="/s">now</a></div>', '<span class="badge">New</span>', "<hr>"]
        element.addprevious(lxml.html.fragment_fromstring(chance.choice(markup)))


@pytest.mark.parametrize("change", [wrap, unwrap, insert])
def test_wrapping_unwrapping_or_inserting_anywhere_changes_no_value(site, change):
    wrapper, unseen, expected = site
    for number in range(len(lxml.html.document_fromstring(unseen).body.xpath(".//*"))):
        tree = lxml.html.document_fromstring(unseen)
        change(tree.body.xpath(".//*")[number], random.Random(number))
        changed = lxml.html.tostring(tree, encoding="unicode")
        assert rows(wrapper, [changed]) == expected, changed


CHANGES = {
    "headings change their level": lambda html: re.sub(r"(</?h)([12])", lambda m: f"{m[1]}{int(m[2]) + 1}", html),
    "values change their tag": lambda html: html.replace("<span", "<div").replace("</span", "</div"),
    "records change their tag": lambda html: html.replace("<li", "<article").replace("</li", "</article"),
    "one class is renamed": lambda html: re.sub('class="(seller|author)"', 'class="by"', html),
    "a header is not closed": lambda html: html.replace("Trees</a></div>", "Trees</a>"),
    "blocks swap": lambda html: re.sub(r'(<span class="\w+">[^<]*</span>)(<(span|time).*?</\3>)', r"\2\1", html),
    "a look-alike comes first": lambda html: re.sub(
        r'<span class="(price|author)">', r'<span class="\1 former">$99.00</span>\g<0>', html
    ),
    "a link is not closed": lambda html: html.replace("</a></h2>", "</h2>"),
    "the facts are in two parts": lambda html: html.replace("<dt>Soil", "</dl><h3>Care</h3><dl><dt>Soil"),
    "a price is struck out by its style": lambda html: html.replace(
        '"price">', '"price"><i style="text-decoration:line-through">$99.00</i> '
    ),
    "like records stand in a margin": lambda html: html.replace(
        "</ul>", f"</ul><aside><ul>{each(CARD, [30, 31])}</ul></aside>"
    ),
    "a badge follows a label": lambda html: html.replace("<dd>", '<span class="badge">New</span><dd>'),
    "all labels are translated": lambda html: html.replace("Height", "Höhe").replace("Soil", "Boden"),
    "the list is in two parts": lambda html: re.sub(
        r'<li class="card"><h2 class="name"><a href="/t/18', r'</ul><h3>More</h3><div><ul class="rest">\g<0>', html
    ).replace('</ul></div><div class="legal', '</ul></div></div><div class="legal'),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_any_one_piece_of_evidence_may_change(site, change):
    wrapper, unseen, expected = site
    assert rows(wrapper, [change(unseen)]) == expected


def test_each_change_changes_a_page():
    assert all(any(change(html) != html for html in (LISTS[-1], STORIES[-1])) for change in CHANGES.values())


def test_a_page_whose_classes_are_all_new_is_read_and_reported(site):
    wrapper, unseen, expected = site
    renamed = re.sub(r'class="(\w+)"', lambda found: f'class="x{found[1][::-1]}"', unseen)
    with pytest.warns(roadrunner.RoadrunnerWarning, match="new names"):
        assert [tuple(row.values())[1:] for row in wrapper.rows([renamed])] == expected


def test_with_no_clear_winner_the_cell_is_empty_and_that_is_reported():
    body = "<h1>{name}</h1><div><span>${n}.50</span></div><p>Row {n}</p>"
    wrapper = roadrunner.infer([page(each(body, [n])) for n in range(4)])
    unseen = page(each(body, [7]).replace("<span>", "<span>$99.00</span><span>"))
    with pytest.warns(roadrunner.RoadrunnerWarning, match="price: two values"):
        [row] = wrapper.rows([unseen])
    assert (row["title"], row["price"]) == (NAMES[7], None)


def test_an_anchor_is_not_taken_from_another_record():
    unseen = LISTS[-1].replace('<span class="price">$16.50</span>', "")
    found = rows(roadrunner.infer(LISTS[:-1]), [unseen], fields=["price"])
    assert found[:3] == [("$15.50",), (None,), ("$17.50",)]


def test_the_cells_and_the_fit_do_not_depend_on_plans_or_on_the_other_columns(site):
    wrapper, unseen, _ = site
    pages = [change(unseen) for change in CHANGES.values()]
    whole = rows(wrapper, pages)
    assert whole == [row for html in pages for row in rows(wrapper.edit(), [html])]
    for at, name in enumerate(wrapper.columns()):
        alone = wrapper.edit(keep=[name])
        assert rows(alone, pages) == [(row[at],) for row in whole]
        assert [alone.extract(html)["_fit"] for html in pages] == [wrapper.extract(html)["_fit"] for html in pages]


def test_a_subheading_is_no_part_of_the_item_below_it():
    head, item = '<li class="head"><b>For part {n}</b></li>', '<li class="step">Add {n} g of {name}</li>'
    pages = [
        page(
            each("<h1>{name}</h1><p>A dish of {name} for the cold season, which keeps for {n} days.</p>", [n])
            + f'<ul class="steps">{each(head, [n])}{each(item, range(n + 1))}'
            + f"{each(head, [9])}{each(item, [n + 4, n])}</ul>"
        )
        for n in range(1, 5)
    ]
    wrapper = roadrunner.infer(pages).edit(main="page")
    [cell] = rows(wrapper, pages[:1], fields=["steps"])[0]
    assert cell == "Add 0 g of Alder | Add 1 g of Birch | Add 5 g of Fir | Add 1 g of Birch"


def test_replies_that_the_sample_never_had_are_rows_in_page_order():
    reply = each(CARD, [30]).replace("</li>", f"<ul>{each(CARD, [31])}</ul></li>") + each(CARD, [32])
    unseen = LISTS[-1].replace("Row 15</p>", f"Row 15</p><ul>{reply}</ul>")
    found = rows(roadrunner.infer(LISTS[:-1]), [unseen], fields=["price"])
    assert found[:5] == [(f"${n}.50",) for n in (15, 30, 31, 32, 16)]


def test_a_header_that_is_mended_doubles_no_value():
    whole = [
        page(FRAME.format(each(STORY, [n])).replace('class="main"', 'id="c"').replace(' class="top"', ""))
        for n in range(5)
    ]
    wrapper = roadrunner.infer([html.replace("Trees</a></div>", "Trees</a>") for html in whole[:4]])
    assert rows(wrapper, whole[4:], fields=["title", "author"]) == [("Elm", "Ann 4")]


ROW = '<tr><td><a href="/{n}">{name}</a></td><td>Farm {n}</td><td>${n}.50</td></tr>'
HEAD = "<table><thead><tr><th>Tree<th>Farm<th>Price</thead><tbody>{}</tbody></table>"
SECTION = '<tr><td colspan="3">Section {n}</td></tr>'


@pytest.mark.parametrize("in_sample", [True, False])
def test_a_section_row_is_no_record_and_takes_no_record_s_place(in_sample):
    def sections(start, with_headings):
        parts = (each(SECTION, [n]) * with_headings + each(ROW, range(n, n + 2 + n % 3)) for n in (start, start + 5))
        return page(HEAD.format("".join(parts)))

    wrapper = roadrunner.infer([sections(start, in_sample) for start in (0, 10, 20)])
    found = rows(wrapper, [sections(32, True)], fields=["price"])
    assert found == [(f"${n}.50",) for n in (32, 33, 34, 35, 37, 38, 39)]


def test_a_cell_may_become_the_header_of_its_row():
    *sample, unseen = listing(ROW, HEAD)
    wrapper = roadrunner.infer(sample)
    changed = unseen.replace("<tr><td>", '<tr><th scope="row">').replace("</a></td>", "</a></th>")
    assert rows(wrapper, [changed]) == rows(wrapper, [unseen])


def test_what_a_stray_holds_displaces_no_child_that_has_its_slot():
    stock = '<div><p><a href="/{n}">Used</a> <b class="count">{n} copies</b></p></div>'
    other = '<p class="formats"><a href="/f{n}">Form {n}</a> <b class="count">{n} left</b></p>'
    body = "<h1>{name}</h1><section>%s</section>"
    wrapper = roadrunner.infer([page(each(body % (stock + other * (n % 2)), [n])) for n in range(6)])
    [row] = wrapper.rows([page(each(body % (f"<div><i>Sale</i>{other}</div>" + stock), [7]))])
    assert "7 copies" in row.values()
