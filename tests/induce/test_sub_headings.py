"""Sub-headings do not split a list, even where they and some of its items recur from page to page."""

import random

import pytest
from pages import NAMES, each, page, rows

import roadrunner

FOODS = ["oats", "turnips", "cheese", "cream", "carrots", "lentils", "flour", "butter", "barley", "leeks"]
HEADINGS = ["For the crust", "For the filling", "For the sauce", "To serve"]
# Around the list, around a heading and its items, and around an item.
LISTS = {
    "items as headings": ("<ul>{}</ul>", '<li class="head">{}</li>{}', "<li>{}</li>"),
    "lists": ("<div>{}</div>", "<h3>{}</h3><ul>{}</ul>", "<li>{}</li>"),
    "bold lines": ("<div>{}</div>", "<p><strong>{}:</strong></p><ul>{}</ul>", "<li>{}</li>"),
    "groups": ("<div>{}</div>", '<div class="group"><h4>{}</h4><ul>{}</ul></div>', "<li>{}</li>"),
    "table": ("<table>{}</table>", '<tr><th colspan="2">{}</th></tr>{}', "<tr><td>{}</td></tr>"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt>{}", "<dd>{}</dd>"),
}


def recipe(n, list_html):
    facts = f"<dl class=facts><dt>Serves<dd>{n + 2}<dt>Time<dd>{n + 3}5 min</dl>"
    return page(f"<h1>{NAMES[n]} Pie</h1><p>A supper dish that keeps for {n + 2} days.</p>{facts}{list_html}")


@pytest.mark.parametrize("around, part, item", LISTS.values(), ids=LISTS)
@pytest.mark.parametrize("are_steady", [True, False])
@pytest.mark.parametrize("line", ["{amount} g {food}", "{food}"])
def test_a_list_in_parts_is_one_cell(around, part, item, are_steady, line):
    chance, pages, cells = random.Random(1), [], []
    for n in range(5):
        headings = HEADINGS[:2] if are_steady else chance.sample(HEADINGS, 2 + n % 2)
        foods = [chance.sample(FOODS, chance.randint(2, 4)) for _ in headings]
        lines = [[line.format(amount=chance.randrange(10, 400), food=food) for food in own] for own in foods]
        parts = map(part.format, headings, ("".join(map(item.format, own)) for own in lines))
        pages.append(recipe(n, "<h2>Ingredients</h2>" + around.format("".join(parts))))
        cells.append(" | ".join(text for own in lines for text in own))
    assert tuple(cells) in zip(*rows(roadrunner.infer(pages), pages), strict=True)


def test_lists_of_plain_words_under_steady_headings_stay_apart():
    def lists(n):
        pros, cons = (each("<li>{name}</li>", range(start, start + 2 + n % 3)) for start in (5 * n, 5 * n + 20))
        return f"<div><h3>Pros</h3><ul>{pros}</ul><h3>Cons</h3><ul>{cons}</ul></div>"

    assert {"pros", "cons"} <= {*roadrunner.infer(recipe(n, lists(n)) for n in range(5)).columns()}


@pytest.mark.parametrize("part", ["<h2>{}</h2>{}", '<h2>{}</h2><div class="dishes">{}</div>'])
def test_the_records_under_all_the_steady_headings_are_rows(part):
    dish = '<div class="dish"><h3><a href="/dish/{n}">{name}</a></h3><i>Plot {n}</i><b>£{n}.50</b></div>'

    def menu(n):
        groups = (each(dish, range(15 * n + 5 * at, 15 * n + 5 * at + 2 + (n + at) % 3)) for at in range(3))
        return page("<h1>Menu</h1><div>" + "".join(map(part.format, ["Starters", "Mains", "Desserts"], groups)))

    pages = [menu(n) for n in range(3)]
    assert len(rows(roadrunner.infer(pages), pages)) == 27
