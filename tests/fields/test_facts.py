"""A page states a fact in many ways, and the table has it once."""

import json
import warnings

import pytest
from pages import page, rows, table

import roadrunner

KETTLES = [
    ("Copper Dawn Kettle", "Ida Marsh", "34.50", "2024-05-04", "May 4, 2024", "copper-dawn"),
    ("Slate Whistler", "Mei Lindqvist", "18.99", "2023-06-19", "June 19, 2023", "slate-whistler"),
    ("Harbour Gooseneck", "Ana Novak", "61.00", "2022-03-02", "March 2, 2022", "harbour-gooseneck"),
    ("Little Ember Pot", "Ruth Castell", "25.75", "2021-07-30", "July 30, 2021", "little-ember"),
    ("Tall Orchard Jug", "Eva Brandt", "49.25", "2020-04-11", "April 11, 2020", "tall-orchard"),
]
STORY = (
    "The {0} is beaten from one sheet, so it has no seam that could leak. {1} drew its spout to pour slowly, "
    "and its handle stays cool on a gas ring. It holds enough for a large pot, and sings when it boils."
)


def kettle_page(name, author, price, day, date, slug):
    story = STORY.format(name, author)
    linked = {
        "@type": "Product",
        "name": name,
        "author": {"@type": "Person", "name": author},
        "datePublished": f"{day}T08:00:00Z",
        "image": f"https://shop.example/img/{slug}-1200x900.jpg",
        "offers": {"@type": "Offer", "price": price, "priceCurrency": "EUR"},
    }
    head = (
        f'<title>{name} | The Kettle Shop</title><meta property="og:title" content="{name}">'
        f'<meta property="og:site_name" content="The Kettle Shop"><meta name="description" content="{story[:120]}...">'
        f'<meta property="og:image" content="https://shop.example/img/{slug}.jpg?w=600">'
        f'<meta property="article:published_time" content="{day}T08:00:00+00:00">'
        f'<script type="application/ld+json">{json.dumps(linked)}</script>'
    )
    body = (
        f'<main><h1>{name}</h1><img class=photo src="https://shop.example/img/{slug}-300x200.jpg" alt="{name}">'
        f'<p class=price data-price="{price}">€{price}</p><time datetime="{day}">{date}</time>'
        f'<div class=description>{story}</div><a class=buy href="/cart?add={slug}">Add to cart</a></main>'
    )
    return page(body, head)


PAGES = [kettle_page(*kettle) for kettle in KETTLES]


@pytest.mark.parametrize("told_by", ["Slate Whistler", "18.99", "2023", "slate-whistler", "The Slate Whistler is"])
def test_each_fact_has_one_column(told_by):
    cells = [cell for cell in table(PAGES)[1][1] if cell]
    own = [cell for cell in cells if told_by in cell and (told_by.startswith("The") or len(cell) < 100)]
    assert len(own) == 1


def test_the_whole_text_stands_for_its_beginning():
    assert STORY.format(*KETTLES[1]) in table(PAGES)[1][1]


def test_the_site_and_its_machinery_are_no_columns():
    assert not [cell for cell in table(PAGES)[1][1] if cell and ("Kettle Shop" in cell or "cart" in cell)]


def test_what_a_page_declares_answers_a_wish():
    wrapper = roadrunner.infer(PAGES, want=["author", "currency"])
    assert rows(wrapper, PAGES) == [(kettle[1], "EUR") for kettle in KETTLES]


@pytest.mark.parametrize("absent", ["isbn", "salary", "director", "phone", "mileage", "rating", "bedrooms"])
def test_a_wish_for_what_the_pages_lack_stays_empty(absent):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        wrapper = roadrunner.infer(PAGES, want=["title", absent])
    assert rows(wrapper, PAGES) == [(kettle[0], None) for kettle in KETTLES]
    assert f"{absent} stays empty" in str(caught[0].message)


def test_a_date_on_show_is_preferred_in_any_script():
    days = [(2019 + n, 3 + n, 11 + n) for n in range(5)]
    head, body = '<meta property="article:published_time" content="{}-0{}-{}T06:52:51+08:00">', "<p>{}年0{}月{}日 04:04"
    pages = [page(f"<h1>{KETTLES[n][0]}</h1>" + body.format(*day), head.format(*day)) for n, day in enumerate(days)]
    assert table(pages)[1][0] == (KETTLES[0][0], "2019年03月11日 04:04")
