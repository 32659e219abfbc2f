"""Links resolve as in a browser."""

import json
import warnings
from functools import cache
from urllib.parse import urljoin

import pytest
from pages import NAMES, each, listing, page

import roadrunner

ITEM = '<li><a href="/item/{n}">{name}</a> <span class=price>${n}.50</span></li>'
HERE = "https://tea.example/cat/green/?page=2"


@cache
def shop():
    return roadrunner.infer(listing(ITEM))


def link(href, head="", before="", **options):
    """What the first link of a page becomes."""
    items = ITEM.replace("/item/{n}", href).format(n=1, name="Alder") + each(ITEM, range(2, 5))
    html = before + page(f"<ul>{items}</ul>", head)
    return next(shop().rows([html], absolute_urls=True, strict=True, **options))["url"]


LINKS = {
    "a.html": "https://tea.example/cat/green/a.html",
    "../../../../a": "https://tea.example/a",
    "a//b": "https://tea.example/cat/green/a//b",
    "//cdn.example/a": "https://cdn.example/a",
    "..\\black\\a": "https://tea.example/cat/black/a",
    "/long/\npath\t?a=&#13;1": "https://tea.example/long/path?a=1",
    "\n  /a b\n": "https://tea.example/a%20b",
    "/thé": "https://tea.example/th%C3%A9",
    "?q=a | b": "https://tea.example/cat/green/?q=a%20|%20b",
    "#top": HERE + "#top",
    "mailto:tea@tea.example": "mailto:tea@tea.example",
    "http://[broken": "http://[broken",
}


@pytest.mark.parametrize(("href", "expected"), LINKS.items())
def test_links(href, expected):
    assert link(href, base_url=HERE) == expected


def test_a_double_slash_in_the_address_is_kept():
    archived = "https://archive.example/web/2020/https://tea.example/"
    assert link("a.html", base_url=archived) == archived + "a.html"


SAVED = f"<!-- saved from url=(0037){HERE} -->\n"
CANONICAL = '<link rel=canonical href="https://c.example/x/y">'
BASES = {
    "a relative base, with the user's address": ('<base href="/">', "", HERE, "https://tea.example/a"),
    "a relative base, with a saved address": ('<base href="../">', SAVED, None, "https://tea.example/cat/a"),
    "a base with no scheme": ('<base href="//b.example">', SAVED, None, "https://b.example/a"),
    "a base with no address": ('<base href="https://b.example/x/">', "", None, "https://b.example/x/a"),
    "a base that cannot be one": ('<base href="about:blank">', SAVED, None, "https://tea.example/cat/green/a"),
    "a comment beats the canonical link": (CANONICAL, SAVED, None, "https://tea.example/cat/green/a"),
    "a comment with no address": (CANONICAL, "<!-- saved from url=(0014)about:internet -->", None, "https://c.example/x/a"),
    "SingleFile": (f"<!--\n Page saved with SingleFile \n url: {HERE} \n-->", "", None, "https://tea.example/cat/green/a"),
    "the user beats the comment": ("", SAVED, "https://u.example", "https://u.example/a"),
}  # fmt: skip


@pytest.mark.parametrize(("head", "before", "chosen", "expected"), BASES.values(), ids=BASES)
def test_bases(head, before, chosen, expected):
    assert link("a", head, before, base_url=chosen) == expected


def test_a_relative_base_alone_is_no_address():
    with pytest.raises(roadrunner.PageError, match="stays relative"):
        link("a", '<base href="/shop/">')


def test_each_link_of_a_joined_cell():
    def product(number, name):
        data = {"@type": "Product", "name": name, "image": [f"https://cdn.example/{number}.jpg", f"/{number}.jpg"]}
        head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
        return page(f"<h1>{name}</h1><p>Price: <b>${number}.50</b></p>", head)

    pages = [product(*each) for each in enumerate(["Copper Kettle", "Iron Pot", "Glass Jug", "Clay Cup"])]
    wrapper = roadrunner.infer(pages)
    [row] = wrapper.rows(pages[:1], fields=["image"], absolute_urls=True, base_url=HERE)
    assert row["image"] == "https://cdn.example/0.jpg | https://tea.example/0.jpg"
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        list(wrapper.rows(pages[:1], fields=["image"], absolute_urls=True))
    assert "stays relative" in str(said[0].message)


@pytest.mark.parametrize("address", ["//cdn.example/{}.jpg", "/p/{}", "../{}.html"])
def test_addresses_in_scripts(address):
    states = [[{"name": NAMES[n], "link": address.format(n)} for n in range(at, at + 4)] for at in (0, 4, 8)]
    pages = [page(f"<script>var state = {json.dumps(state)}</script>") for state in states]
    wrapper = roadrunner.infer(pages).pick(pages[0], {"name": "Alder", "link": address.format(0)})
    row = next(wrapper.rows(pages, absolute_urls=True, base_url=HERE))
    assert (row["name"], row["link"]) == ("Alder", urljoin(HERE, address.format(0)))


def test_a_query_is_in_the_encoding_of_its_page():
    items = ITEM.replace("/item/{n}", "/я?q=я&#9731;#я").format(n=1, name="Alder") + each(ITEM, range(2, 5))
    html = page(f"<ul>{items}</ul>", "<meta charset=windows-1251>").encode("cp1251")
    row = next(shop().rows([html], absolute_urls=True, base_url=HERE))
    assert row["url"] == "https://tea.example/%D1%8F?q=%FF%26%239731%3B#%D1%8F"
