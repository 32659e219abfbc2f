"""Edits live in the wrapper file, and change names and choices, never values."""

import pytest
from command import AUTHORS, SHOP, TELESCOPES, run, saved, shop_page, wrapper_of, write_pages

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
