"""Edits live in the wrapper file, and change names and choices, never values."""

import sqlite3
from contextlib import closing
from functools import cache

import pytest
from command import AUTHORS, SHOP, TELESCOPES, run, saved, shop_page, wrapper_of, write_pages
from pages import NAMES, each, page, rows

import roadrunner


def test_keep_orders_and_rename_swaps(tmp_path):
    path = saved(SHOP, tmp_path)
    before = run("extract", path, SHOP, "--fields", "price,sku,origin").values
    assert run("edit", path, "--keep", "price,sku,origin").status == 0
    assert run("edit", path, "--rename", "sku=origin", "--rename", "origin=sku").status == 0
    after = run("extract", path, SHOP)
    assert after.out.startswith("_source,price,origin,sku\n") and after.values == before


def test_a_dropped_field_can_be_kept_again(tmp_path):
    path, other = saved(TELESCOPES, tmp_path), tmp_path / "other.json"
    run("edit", path, "--drop", "brand", "-o", other)
    assert "brand" in run("extract", path, TELESCOPES).rows[0]
    assert '"brand"' not in run("extract", other, TELESCOPES, "--format", "jsonl").out
    run("edit", other, "--keep", "brand")
    assert ["Figment Optics"] in run("extract", other, TELESCOPES).values


def test_main_table(tmp_path):
    path = saved(AUTHORS, tmp_path)
    expected = run("extract", path, AUTHORS, "--table", "editions").out
    assert run("extract", path, AUTHORS).out != expected
    run("edit", path, "--main", "editions")
    assert run("extract", path, AUTHORS).out == expected


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--rename", "sku=price", "taken"),
        ("--rename", "sku=_id", "cannot be a name"),
        ("--keep", "prise", "try price"),
        ("--keep", "", "no columns"),
        ("--drop", "products", "--main"),
        ("--main", "nope", "its tables are"),
    ],
)
def test_a_wrong_edit_changes_nothing(tmp_path, option, value, said):
    path = saved(SHOP, tmp_path)
    before, done = path.read_bytes(), run("edit", path, option, value)
    assert done.status == 1 and said in done.err and path.read_bytes() == before


def test_update_keeps_edits(tmp_path):
    path = saved(SHOP, tmp_path)
    run("edit", path, "--rename", "sku=code", "--keep", "code,price")
    before, text = run("extract", path, SHOP).out, path.read_bytes()
    new = write_pages(tmp_path / "p", {"a.html": shop_page("<h1>", "<aside>New</aside><h1>")})
    assert run("infer", new, "--update", path, "-o", path).status == 0
    assert path.read_bytes() != text and run("extract", path, SHOP).out == before


def test_pick_is_told_the_main_table(tmp_path):
    wrapper, page, out = wrapper_of(SHOP), SHOP / "page-1.html", tmp_path / "picked.json"
    whole_page = wrapper.tables[0]
    assert run("pick", saved(SHOP, tmp_path), page, "code=NT-6800", "--main", whole_page, "-o", out).status == 0
    ((cell,),) = run("extract", out, page).values
    assert cell.startswith("NT-6800 | NT-7401")
    assert roadrunner.load(out) == wrapper.pick(page, {"code": "NT-6800"}, main=whole_page)
    with pytest.raises(roadrunner.RoadrunnerError, match="its tables are"):
        wrapper.pick(page, {"code": "NT-6800"}, main="nope")


def book(n, credit):
    tags = each("<li><a href='/t/{n}'>{name}</a></li>", range(n + 20, n + 22 + n % 3))
    return page(f"<h1>{NAMES[n]}</h1>{credit.format(NAMES[n + 30])}<ul class=tags>{tags}</ul>")


CREDITS = ["<p class=author>Written by {}</p>", "<h4 class=editor>({} and others)</h4>"]
BOOKS = [book(n, CREDITS[n % 2]) for n in range(8)]


@cache
def books():
    """With `who` and `editor`, which are never both there, and are different parts of their texts."""
    wrapper = roadrunner.infer(BOOKS)
    first = wrapper.pick(BOOKS[0], {"title": NAMES[0], "who": NAMES[30], "tags": f"{NAMES[20]} | {NAMES[21]}"})
    second = first.pick(BOOKS[1], {"editor": NAMES[31]})
    return second.edit(main=wrapper.tables[0], keep=["title", "who", "editor", "tags"])


def test_merged_fields_are_one_column(tmp_path):
    path = tmp_path / "w.json"
    books().save(path)
    assert run("edit", path, "--merge", "who,editor", "--rename", "who=name").status == 0
    merged = roadrunner.load(path)
    assert merged.columns() == ["title", "name", "tags"]
    assert [row[1] for row in rows(merged, BOOKS)] == NAMES[30:38]
    assert "editor" not in merged.extract(BOOKS[1]) and merged.extract(BOOKS[1])["name"] == NAMES[31]
    assert merged == books().edit(merge=[["who", "editor"]], rename={"who": "name"})


def test_the_first_item_of_a_list(tmp_path):
    path = tmp_path / "w.json"
    books().save(path)
    assert run("edit", path, "--first", "tags").status == 0
    assert [row[-1] for row in rows(roadrunner.load(path), BOOKS)] == NAMES[20:28]
    assert len(roadrunner.load(path).extract(BOOKS[2])["tags"]) == 1


def test_the_first_value_of_a_field_in_a_list_has_its_type(tmp_path):
    wrapper, path = wrapper_of(AUTHORS), tmp_path / "w.json"
    joined = wrapper.edit(main=wrapper.tables[0], keep=["year"])
    joined.edit(first=["year"]).save(path)
    firsts = [(int(cell.split(" | ")[0]),) for (cell,) in rows(joined, AUTHORS)]
    assert rows(roadrunner.load(path), AUTHORS, typed=True) == firsts
    assert run("extract", path, AUTHORS, "--typed", "-o", tmp_path / "a.db", "--db-table", "t").status == 0
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        assert database.execute("SELECT year FROM t").fetchall() == firsts


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({"merge": [["who"]]}, "two fields"),
        ({"merge": [["who", "tags"]]}, "plain fields"),
        ({"merge": ["who", "editor"]}, "in a list"),
        ({"types": {"tags": "integer"}}, "is a list"),
        ({"require": ["who"], "optional": ["who"]}, "both"),
    ],
)
def test_a_wrong_edit_in_the_library(edits, said):
    with pytest.raises(roadrunner.RoadrunnerError, match=said):
        books().edit(**edits)
