"""The weighted sums behind the default table, and what the user is told of them."""

import re
from pathlib import Path

import pytest
from command import SHOP, TELESCOPES, run, saved, wrapper_of, write_pages
from pages import NAMES, each, listing, page, rows, table

import roadrunner
from roadrunner.fields import weights
from roadrunner.fields.scoring import chance, chances, reasons, score
from roadrunner.schema.profiles import saved_profile


def test_a_score_is_a_weighted_sum_with_its_largest_parts_as_reasons():
    features, known = {"a": 1, "b": 0.5, "c": True, "d": 0, "new": 1}, {"a": 1.0, "b": 4.0, "c": -2.0, "d": 9.0}
    assert score(features, known) == 1
    assert (reasons(features, known), reasons(features, known, against=True)) == (["b", "a"], ["c"])
    assert (chance(0), chance(-5000), chances([5000, 5000])) == (0.5, 0, [0.5, 0.5])


def test_every_weight_belongs_to_a_feature():
    files = [path for path in Path(weights.__file__).parent.glob("*.py") if path.name != "weights.py"]
    source = "".join(path.read_text("utf-8") for path in files)
    tables = weights.WEIGHTS.values()
    names = {name.rpartition(": ")[2] for each in tables for name in each} - {"any"}
    assert [name for name in names if f'"{name}"' not in source] == []


def test_values_name_their_columns_where_classes_are_hashes():
    item = (
        '<div class="x9Kq"><a class="Zp3v" href="/p/{n}">{name} garden bench</a>'
        '<div class="q7Tt">${n}0.50</div><div class="r2Dk"><s>${n}9.75</s></div>'
        '<div class="w8Lm">2021-03-{n:02}</div></div>'
    )
    assert table(listing(item, "<div>{}</div>"))[0] == ["title", "price", "old_price", "date", "url"]


def test_a_value_takes_the_name_that_linked_data_gives_it():
    head = '<script type="application/ld+json">{{"@type": "Product", "material": "{name} wood"}}</script>'
    pages = [page(each('<h1>Bench {n}</h1><p class="a1b2">{name} wood</p>', [n]), each(head, [n])) for n in range(4)]
    assert table(pages)[0] == ["title", "material"]


def test_slots_that_are_never_filled_together_are_one_column():
    def item(n):
        rating = f'<span class="rating">4.{n % 10}</span>'
        return each("<li><h3>{name}</h3>" + rating * (n % 2) + "<p>${n}.50</p>" + rating * (1 - n % 2) + "</li>", [n])

    pages = [page(f"<ul>{''.join(map(item, range(start, start + 6)))}</ul>") for start in (0, 6, 12)]
    columns, found = table(pages)
    assert (sorted(columns), [row[columns.index("rating")] for row in found[:2]]) == (
        ["price", "rating", "title"],
        ["4.0", "4.1"],
    )


def test_a_link_is_no_copy_of_a_number_with_the_same_digits():
    assert table(listing('<li><i>{n}.</i> <a href="/{n}">{name}</a></li>'))[0] == ["title", "rank", "url"]


def test_tabs_that_say_the_same_give_one_value():
    tab = "<section><div>Maker: {name} Works</div><div>Licence: open {n}</div><div>Kept {n} years</div></section>"
    pages = [page(each("<h1>{name}</h1>", [n]) + each(tab, [n] * (2 + n % 3))) for n in range(5)]
    assert rows(roadrunner.infer(pages), pages[1:2], fields=["maker", "licence"]) == [("Birch Works", "open 1")]


def test_a_field_keeps_its_worth_and_proposed_names():
    schema = wrapper_of(TELESCOPES)._schema
    profiles = {field.name: saved_profile(field) for field in schema.table().fields}
    assert profiles["price"].worth > 0.9 and profiles["price"].names[0][0] == "price"
    assert min(profile.worth for profile in profiles.values()) < 0.7


def test_show_tells_why(tmp_path):
    path = saved(TELESCOPES, tmp_path)
    out = run("show", path, "--why", "--all").out
    assert re.search(r"aperture .*\n +shown: .*label.*\n +name: .*label", out)
    assert "hidden: repeats title" in out
    assert "shown:" not in run("show", path).out


def test_infer_shows_the_first_rows_on_a_terminal_only(tmp_path):
    arguments = ("infer", SHOP, "-o", tmp_path / "w.json")
    on_terminal, piped = run(*arguments, terminal=True), run(*arguments)
    assert re.search(r"name +sku .*\n.*Jade Lantern Keemun +NT-6800", on_terminal.err)
    assert "Jade" not in piped.err and "note:" not in piped.err
    assert on_terminal.out == piped.out == ""


@pytest.fixture
def two_lists(tmp_path):
    card = '<li><a href="/t/{n}">{name}</a> <span class="price">${n}.50</span></li>'
    row = '<div><h3><a href="/s/{n}">{name} seed</a></h3><b>${n}.20</b></div>'
    bodies = [f"<ul>{each(card, range(n, n + 6))}</ul><main>{each(row, range(n, n + 6))}</main>" for n in (0, 6, 12)]
    return write_pages(tmp_path / "pages", {f"{n}.html": page(body) for n, body in enumerate(bodies)})


def test_a_close_call_names_the_runner_up_and_the_flag_that_chooses_it(two_lists):
    first = run("run", two_lists)
    [name] = re.findall(r"note: the main table was a close call; .*\(18 rows\), which --table (\w+) chooses", first.err)
    second = run("run", two_lists, "--table", name)
    assert {first.values[0][0], second.values[0][0]} == {NAMES[0], f"{NAMES[0]} seed"}


@pytest.mark.parametrize(("any_field", "is_doubted"), [(0.1, True), (5, False)])
def test_columns_that_were_close_calls_are_doubted(monkeypatch, any_field, is_doubted):
    monkeypatch.setitem(weights.WEIGHTS, "column", {"any field": any_field})
    assert ("may have wrong or missing columns" in run("run", SHOP).err) == is_doubted


def test_a_regular_price_and_the_special_one_that_replaces_it_are_the_price():
    def card(n):
        offer = f'<span class="was">${n + 30}.95</span><span class="special">${n + 20}.00</span>'
        prices = f'<span class="regular">${n + 20}.00</span>' if n % 3 else offer
        return each(f'<div class="item"><h3>{{name}}</h3>{prices}</div>', [n])

    pages = [page(f"<div>{''.join(map(card, range(n, n + size)))}</div>") for n, size in ((0, 6), (6, 5), (11, 7))]
    rows = list(roadrunner.infer(pages).rows(pages[:1]))
    assert [(row["price"], row["old_price"]) for row in rows[:2]] == [("$20.00", "$30.95"), ("$21.00", None)]
