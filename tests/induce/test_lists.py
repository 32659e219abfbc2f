"""What is a list and what is not, where the markup alone does not tell."""

import random

import pytest
from pages import NAMES, each, grammar_of, page, rows, table

import roadrunner

FOODS = [
    "oats",
    "turnips",
    "cheese",
    "cream",
    "carrots",
    "lentils",
    "flour",
    "leeks",
    "barley",
    "honey",
    "plums",
    "rice",
    "beans",
    "kale",
]


def cells(pages):
    """The cells of each column of the default table."""
    return [list(column) for column in zip(*table(pages)[1], strict=True)]


@pytest.mark.parametrize("fact", ["<li>{}</li>", '<li class="flex small"><span class="text grey">{}</span></li>'])
def test_like_siblings_with_their_own_sorts_of_value_are_facts(fact):
    facts = [(f"${n + 3}.50", f"{n + 1} May 2021", f"{n + 40} minutes" if n % 3 else None, NAMES[n]) for n in range(7)]
    lists = ["".join(fact.format(value) for value in own if value) for own in facts]
    found = cells([page(f"<h1>Show {NAMES[-n]}</h1><ul>{own}</ul>") for n, own in enumerate(lists)])
    for at in (0, 1, 3):
        assert [own[at] for own in facts] in found


def test_as_many_plain_values_on_every_page_are_facts_but_as_many_links_are_a_list():
    plain = ["".join(f"<p>{name}</p>" for name in NAMES[3 * n : 3 * n + 3]) for n in range(5)]
    assert grammar_of(*plain) == " ".join(["<p> #PCDATA </p>"] * 3)
    links = ["".join(f'<a href="/t/{name}">{name}</a>' for name in NAMES[3 * n : 3 * n + 3]) for n in range(5)]
    assert grammar_of(*links) == "( <a href=#PCDATA> #PCDATA </a> )+"


def test_a_list_of_mixed_values_stays_a_list():
    chance = random.Random(0)
    values = [*NAMES[:20], *(f"${n}.99" for n in range(20))]
    bodies = ["".join(f"<p>{value}</p>" for value in chance.sample(values, 2 + n % 4)) for n in range(8)]
    assert grammar_of(*bodies) == "( <p> #PCDATA </p> )+"


@pytest.mark.parametrize(
    "record", ["<dt>{}</dt><dd>{}</dd>", "<li><b>{}</b> {}</li>", "<div><strong>{}</strong><p>{}</p></div>"]
)
def test_a_leading_value_that_recurs_is_no_label(record):
    chance = random.Random(1)
    names = iter(NAMES)
    lists = [[(chance.choice(["Open", "Closed", "Pending"]), next(names)) for _ in range(6 + n)] for n in range(5)]
    pages = [page("<h1>Reports</h1><dl>" + "".join(record.format(*pair) for pair in own) + "</dl>") for own in lists]
    found = cells(pages)
    for column in zip(*(pair for own in lists for pair in own), strict=True):
        assert list(column) in found


@pytest.mark.parametrize(
    ("around", "group", "item"),
    [
        ("<div>{}</div>", "<h3>{}</h3><ul>{}</ul>", "<li>{} {}</li>"),
        ("<ul>{}</ul>", "<li><b>{}:</b></li>{}", "<li>{} {}</li>"),
        ("<div>{}</div>", "<h4>{}</h4>{}", "<p>{}, {}</p>"),
        ("<table>{}</table>", "<tr><th colspan=2>{}</th></tr>{}", "<tr><td>{}</td><td>{}</td></tr>"),
        ("<ul>{}</ul>", "<li class=head>{}</li>{}", "<li class=item><span class=a>{}</span> <i>{}</i></li>"),
        ("<div>{}</div>", "<h4>{}</h4><dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
        ("<div>{}</div>", "<section><h4>{}</h4><ul>{}</ul></section>", "<li>{} {}</li>"),
    ],
)
def test_a_list_with_recurring_items_and_sub_headings_is_one_list(around, group, item):
    chance = random.Random(1)
    pages = []
    for number in range(6):
        groups = ""
        for heading in chance.sample(["For the crust", "For the filling", "For the sauce", "To serve"], 1 + number % 3):
            foods = chance.sample(FOODS, chance.randint(2, 5))
            groups += group.format(heading, "".join(item.format(food, f"{chance.randrange(400)} g") for food in foods))
        pages.append(page(f"<h1>{NAMES[number]} pie</h1>{around.format(groups)}"))
    grammar = roadrunner.infer(pages).grammar
    assert not [word for word in (*FOODS, "For the", "To serve") if word in grammar]


def test_labelled_rows_that_change_their_order_keep_their_labels():
    chance = random.Random(2)
    facts = [{"Price": f"${n}.50", "Maker": NAMES[n], "Added": f"{n + 1} May 2020"} for n in range(6)]
    lines = [[f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in own.items()] for own in facts]
    pages = [
        page(f"<h1>{NAMES[-n]}</h1><table>{''.join(chance.sample(own, 3))}</table>") for n, own in enumerate(lines)
    ]
    assert rows(roadrunner.infer(pages), pages, fields=["price", "maker", "added"]) == [(*f.values(),) for f in facts]


PLAIN = '<div class="car"><h3><a href="{url}">{name}</a></h3><span class="price">{price}</span></div>'
FEATURED = [
    '<section class="spot"><i>Featured</i><h2><a href="{url}">{name}</a></h2><strong>{price}</strong></section>',
    '<div class="hero"><p class="cost"><b>{price}</b></p><header><a class="big" href="{url}">{name}</a></header></div>',
    '<article><h2><a href="{url}">{name}</a></h2><em>{price}</em><a href="{url}">View</a></article>',
]


@pytest.mark.parametrize("featured", FEATURED)
@pytest.mark.parametrize("positions", [(2, 4, 1), (0, 0, 0), (3, None, None), (5, 5, 5)])
def test_a_featured_card_in_other_markup_is_a_row(featured, positions):
    cars = [{"name": NAMES[n], "price": f"${n + 1},500", "url": f"/car/{n}"} for n in range(18)]
    lists = [
        "".join((featured if at == odd else PLAIN).format(**car) for at, car in enumerate(cars[6 * n : 6 * n + 6]))
        for n, odd in enumerate(positions)
    ]
    found = cells([page(f'<h1>Cars</h1><div class="results">{own}</div>') for own in lists])
    for key in cars[0]:
        assert [car[key] for car in cars] in found


def test_several_builds_of_a_record_survive_saving(tmp_path):
    builds = [PLAIN, FEATURED[0], PLAIN, FEATURED[1], PLAIN, PLAIN]
    cards = [builds[n % 6].format(name=NAMES[n], price=f"${n + 1},500", url=f"/car/{n}") for n in range(18)]
    pages = [page("".join(cards[n : n + 6])) for n in (0, 6, 12)]
    roadrunner.infer(pages).save(tmp_path / "cars.json")
    wrapper = roadrunner.load(tmp_path / "cars.json")
    assert all(map(wrapper.accepts, pages))
    assert rows(wrapper, pages, fields=["title"]) == [(name,) for name in NAMES[:18]]


def test_suggestions_in_other_markup_after_the_records_are_no_rows():
    cards = [
        (PLAIN if n % 8 < 6 else FEATURED[1]).format(name=NAMES[n], price=f"${n}", url=f"/car/{n}") for n in range(24)
    ]
    pages = [page("".join([*cards[n : n + 6], "<h2>Also seen</h2>", *cards[n + 6 : n + 8]])) for n in (0, 8, 16)]
    assert [NAMES[n] for n in range(24) if n % 8 < 6] in cells(pages)


def test_an_advertisement_with_a_price_is_no_row():
    advert = '<section><h2><a href="/insure/{0}">Cover for {0} days</a></h2><strong>${0}.99</strong></section>'
    cards = [PLAIN.format(name=NAMES[n], price=f"${n + 1},500", url=f"/car/{n}") for n in range(18)]
    pages = [page("".join([*cards[n : n + 2], advert.format(n + 2), *cards[n + 2 : n + 6]])) for n in (0, 6, 12)]
    assert NAMES[:18] in cells(pages)


def test_the_header_and_footer_around_a_list_are_no_list_themselves():
    def body(names):
        cards = "".join(f"<li><b>{name}</b><i>{len(name)}</i></li>" for name in names)
        pager = "<div><p><a href='/next'>Next</a><span>Sorted by name</span></p></div>"
        return f"{pager}<div><p></p><ul>{cards}</ul></div>{pager}"

    assert grammar_of(body(NAMES[:4]), body(NAMES[4:9]), body(NAMES[9:12])).count(")+") == 1


def test_an_empty_value_keeps_its_position():
    values = [(NAMES[n], NAMES[n + 12] * (n != 2), NAMES[n + 24] * (n != 4)) for n in range(7)]
    found = cells([page("<p>" + " / ".join(f"<span>{value}</span>" for value in own) + "</p>") for own in values])
    assert found == [[value or None for value in column] for column in zip(*values, strict=True)]


@pytest.mark.parametrize(
    ("plain", "grouped", "group"),
    [
        ("<ul>{}</ul>", "{}", "<h4>{}</h4><ul>{}</ul>"),
        ("<ul>{}</ul>", "{}", "<p><strong>{}:</strong></p><ul>{}</ul>"),
        ("<div><ul class=foods>{}</ul></div>", "<div><ol>{}</ol></div>", "<li><h4>{}</h4><ul class=foods>{}</ul></li>"),
    ],
)
def test_a_list_that_is_in_groups_on_some_pages_is_one_list(plain, grouped, group):
    def items(start):
        return "".join(f"<li>{start + n}0 g {FOODS[(start + n) % 14]}</li>" for n in range(3 + start % 2))

    pages = []
    for n in range(6):
        foods = grouped.format(group.format(NAMES[n], items(n)) + group.format(NAMES[n + 6], items(n + 5)))
        steps = "".join(f"<li>Stir for {n + step} minutes</li>" for step in range(2 + n % 3))
        body = f"<h2>Ingredients</h2>{foods if n % 2 else plain.format(items(n))}<h2>Method</h2><ol>{steps}</ol>"
        pages.append(f"<h1>{NAMES[-n]} pie</h1>{body}")
    assert grammar_of(*pages).count("( <li> #PCDATA </li> )+") == 2


def test_numbered_steps_are_a_list():
    steps = [
        [f"<li><h3>Step {n + 1}</h3><p>Add {FOODS[n + count]}</p></li>" for n in range(count)] for count in (3, 5, 4)
    ]
    assert grammar_of(*map("".join, steps)) == "( <li> <h3> #PCDATA </h3> <p> #PCDATA </p> </li> )+"


@pytest.mark.parametrize("around", ['<div class="similar">{}</div>', "<div><h2>You may also like</h2>{}</div>"])
def test_suggestions_on_one_page_of_the_sample_are_no_rows(around):
    card = '<li class="hit"><h3><a href="/t/{n}">{name}</a></h3><p class="code">KX-10{n}</p><b>${n}.50</b></li>'
    bodies = [f"<ul>{each(card, range(start, start + 6))}</ul>" for start in (0, 6, 12)]
    bodies[1] += around.format(f"<ul>{each(card, range(30, 33))}</ul>")
    assert NAMES[:18] in cells([page(body) for body in bodies])
