"""What columns are called, and which of them is the row's title."""

import json

import pytest
from pages import NAMES, each, listing, page, table

import roadrunner


def details(template, count=5, head=lambda n: ""):
    return [page(each(template, [n]), head(n)) for n in range(1, count + 1)]


def first_row(pages):
    columns, rows = table(pages)
    return dict(zip(columns, rows[0], strict=True))


def test_the_title_is_the_record_s_own_name_and_not_its_company_s():
    card = (
        '<li><a class="company" href="/firm/{n}"><img alt="Works of {name}" src="/l/{n}.png">Works of {name}</a>'
        '<h3><a href="/job/{n}">Keeper of the {name} grove</a></h3><i class="salary">${n}00 a week</i></li>'
    )
    row = first_row(listing(card))
    assert (row["title"], row["url"], row["company"]) == ("Keeper of the Alder grove", "/job/0", "Works of Alder")


def test_a_header_outweighs_what_the_values_look_like():
    row = '<tr><td><a href="/p/{n}">{name}, Jo</a></td><td>{n}1</td></tr>'
    assert "player" in table(listing(row, "<table><tr><th>Player<th>Goals</tr>{}</table>"))[0]


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (["Diesel", "Petrol", "Hybrid"], "fuel"),
        (["In stock", "Sold out"], "availability"),
        (["Full time", "Part time"], "employment_type"),
    ],
)
def test_values_from_a_short_list_name_their_column(values, name):
    def card(n):
        return each(f"<li><h3>{{name}}</h3><b>${{n}}.50</b><p>{values[n % len(values)]}</p></li>", [n])

    pages = [page(f"<ul>{''.join(map(card, range(n, n + size)))}</ul>") for n, size in ((0, 5), (5, 6))]
    assert first_row(pages)[name] == values[0]


def test_a_heading_with_such_a_word_is_still_the_title():
    row = first_row(details("<h1>{name} Stock Price and News</h1><p>Volume: {n}00</p><p>Beta: 1.{n}</p>"))
    assert row["title"] == "Birch Stock Price and News"


def test_a_class_of_joined_words_gives_its_known_word():
    card = '<li><h3>{name}</h3><i class="customerrating">4.{n}</i><i class="view-count">{n}31 seen</i></li>'
    assert {"view_count"} < set(columns := table(listing(card))[0]) and {"rating", "customer_rating"} & set(columns)


def test_a_gallery_is_called_images():
    def body(n):
        pictures = "".join(f'<li><img src="/p/{n}-{at}.jpg"></li>' for at in range(2 + n % 3))
        return f"<h1>{NAMES[n]}</h1><b>${n}.50</b><ul>{pictures}</ul>"

    assert first_row([page(body(n)) for n in range(5)])["images"] == "/p/0-0.jpg | /p/0-1.jpg"


def linked(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def test_a_property_is_one_column_whatever_type_each_page_declares():
    def head(n):
        return linked({"@type": ["Movie", "TVSeries"][n % 2], "name": NAMES[n], "datePublished": f"201{n}-03-0{n}"})

    columns, rows = table(details("<h1>{name}</h1><p>Length: {n}0 min</p>", 6, head))
    [date] = [at for at, name in enumerate(columns) if "date" in name]
    assert [row[date] for row in rows] == [f"201{n}-03-0{n}" for n in range(1, 7)]


def test_offers_that_say_the_same_give_one_value():
    def head(n):
        return linked({"@type": "Product", "name": NAMES[n], "offers": [{"price": f"{n}9.50"}] * (1 + n % 3)})

    pages = details("<h1>{name}</h1><p>Height: {n}0 cm</p>", 5, head)
    assert [row["price"] for row in roadrunner.infer(pages).rows(pages)] == [f"{n}9.50" for n in range(1, 6)]


def test_a_term_of_schema_org_is_a_word():
    def head(n):
        offer = {"availability": "https://schema.org/" + ["InStock", "OutOfStock"][n % 2]}
        return linked({"@type": "Product", "name": NAMES[n], "offers": offer})

    assert first_row(details("<h1>{name}</h1><b>${n}.50</b>", 5, head))["availability"] == "OutOfStock"


def test_the_size_of_a_picture_is_no_column():
    def head(n):
        return f'<meta property="og:image" content="/p/{n}.jpg"><meta property="og:image:height" content="{n}40">'

    assert table(details("<h1>{name}</h1><b>${n}.50</b>", 5, head))[0] == ["title", "price", "image"]
