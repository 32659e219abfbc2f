"""Several sites give one table."""

import json
from functools import cache

import pytest
from command import AUTHORS, EXAMPLES, SHOP, TELESCOPES, run, saved, wrapper_of, write_pages
from pages import NAMES, page

import roadrunner
from roadrunner import RoadrunnerError, RoadrunnerWarning, Wrappers

REDESIGNED = EXAMPLES / "telescopes-redesigned"
WANT = ["--all-classes", "--want", "title,price"]


@cache
def both():
    return roadrunner.infer_all([SHOP, TELESCOPES], want=["title", "price"])


def test_run_and_extract_give_one_table(tmp_path):
    done = run("run", SHOP, TELESCOPES, *WANT)
    assert done.status == 0 and done.out.startswith("_source,title,price\n")
    assert done.values == [each for site in (SHOP, TELESCOPES) for each in run("run", site, *WANT[1:]).values]
    assert run("infer", SHOP, TELESCOPES, *WANT, "-o", tmp_path / "sites").status == 0
    assert run("extract", tmp_path / "sites", SHOP, TELESCOPES).out == done.out
    assert run("extract", tmp_path / "sites", SHOP, TELESCOPES, "--jobs", "2").out == done.out
    assert roadrunner.load_all(tmp_path / "sites") == both()
    lines = run("extract", tmp_path / "sites", SHOP, TELESCOPES, "--format", "jsonl").out.splitlines()
    assert list(map(json.loads, lines)) == done.rows == list(both().rows([SHOP, TELESCOPES]))


def test_a_page_that_no_wrapper_fits_is_named(tmp_path):
    both().save(tmp_path)
    stranger = AUTHORS / "mark-twain.html"
    done = run("extract", tmp_path, TELESCOPES, stranger)
    assert done.status == 3 and f"skipped {stranger}: no wrapper fits" in done.err and len(done.rows) == 6
    assert run("extract", tmp_path, stranger).status == 1


def test_a_template_without_a_wrapper_is_named(tmp_path):
    lone = write_pages(tmp_path / "p", {"about.html": page("<h1>About us</h1><p>We sell things.")})
    for command in ["run"], ["infer", "-o", tmp_path / "sites"]:
        done = run(*command, TELESCOPES, lone, *WANT)
        assert done.status == 3 and "about.html: its template gets no wrapper" in done.err


def test_pages_that_a_wrapper_of_their_site_takes_get_no_other(monkeypatch):
    pages = [(f"https://nord.example/{n}", html) for n, html in enumerate(shop("Nord", range(1, 7)))]
    monkeypatch.setattr("roadrunner.api.sort_into_classes", lambda _: [[0, 1, 2, 3], [4, 5]])
    assert list(roadrunner.infer_all(pages, want=["title", "price"])) == ["nord.example"]


def test_like_names_the_columns(tmp_path):
    wrapper_of(TELESCOPES).edit(keep=["title", "aperture"]).save(mine := tmp_path / "mine.json")
    plain = run("run", REDESIGNED, "--like", mine)
    assert plain.values[0] == ["Comet Catcher 130", "130 mm"]
    assert (plain.status, run("run", AUTHORS, "--like", mine).status) == (0, 3)
    assert run("run", TELESCOPES, REDESIGNED, "--all-classes", "--like", mine).values[6:] == plain.values


def shop(name, numbers, price="${}.50"):
    """Shops that are built with the same software."""
    frame = f"<header>{name}</header><nav><a href=/>{name} home</a></nav>{{}}<footer>All about {name}</footer>"
    item = "<main><h1>{}</h1><p class=price>{}</p><p class=stock>{} left</p></main>"
    return [page(frame.format(item.format(NAMES[n], price.format(n), n + 2))) for n in numbers]


def wrapper_for(name, **options):
    return roadrunner.infer(shop(name, range(1, 5), **options), want=["title", "price"]).edit(set={"dealer": name})


def test_a_page_goes_to_its_own_shop_among_shops_that_look_alike():
    shops = Wrappers({name: wrapper_for(name) for name in ("Nord", "Süd")})
    with pytest.warns(RoadrunnerWarning, match="page 3 was skipped"):
        found = list(shops.rows([*shop("Süd", [7]), *shop("Nord", [8]), *shop("West", [9])]))
    assert [(row["title"], row["dealer"]) for row in found] == [(NAMES[7], "Süd"), (NAMES[8], "Nord")]


def test_wrappers_may_differ_in_their_columns_and_types(tmp_path):
    import pandas

    nord, sued = wrapper_for("Nord").edit(keep=["price", "title"]), wrapper_for("Süd", price="from {} a month")
    shops, pages = Wrappers({"a": nord, "b": sued}), [*shop("Nord", [7]), *shop("Süd", [8], "from {} a month")]
    assert shops.columns() == ["price", "title", "dealer"]
    found = [list(row.values())[1:] for row in shops.rows(pages, fields=["dealer", "title"])]
    assert found == [[None, NAMES[7]], ["Süd", NAMES[8]]]
    shops = Wrappers({"a": nord, "b": sued.edit(set={"price": "on request"})})
    with pytest.warns(RoadrunnerWarning, match="price is a decimal in a, but not in b"):
        shops.write(pages, tmp_path / "a.parquet", typed=True)
    assert pandas.read_parquet(tmp_path / "a.parquet")["price"].tolist() == ["7.50", "on request"]


def test_prices_keep_the_currencies_of_their_sites():
    shops = Wrappers({"a": wrapper_for("Nord"), "b": wrapper_for("Süd", price="{},50 €")})
    found = shops.rows([*shop("Nord", [7]), *shop("Süd", [8], "{},50 €")], typed=True)
    assert [(str(row["price"]), row["price_currency"]) for row in found] == [("7.50", "$"), ("8.50", "€")]


def test_bad_input(tmp_path):
    both().save(folder := tmp_path / "sites")
    assert run("run", SHOP, "--all-classes").status == 2
    assert "no wrapper has a column 'prise'" in run("extract", folder, SHOP, "--fields", "prise").err
    assert "holds no wrappers" in run("extract", SHOP, SHOP).err
    assert "name a file in it" in run("edit", folder, "--set", "a=b").err
    assert "also an input" in run("extract", folder, SHOP, "-o", min(folder.iterdir())).err
    assert "not a folder" in run("infer", SHOP, *WANT, "-o", saved(SHOP, tmp_path)).err
    for option in ["--table", "page"], ["--all-tables", "-o", tmp_path / "all"]:
        assert run("extract", folder, SHOP, *option).status == 1
    with pytest.raises(RoadrunnerError, match="want="):
        roadrunner.infer_all(SHOP)
