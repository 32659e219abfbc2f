"""`edit --set`, `--add` and `--match` mend a column, and are saved in the wrapper."""

from functools import cache

import pytest
from command import SHOP, SHOP_PAGE, TELESCOPES, run, saved, shop_page, wrapper_of
from pages import NAMES, page, rows

import roadrunner
from roadrunner import RoadrunnerError, RoadrunnerWarning

CARD = (
    "<li class=car data-lot='L{n}'><h2><a href='/car/{n}'>{name}</a></h2><p class=code>Ref X{n}0</p>"
    "<span class=price>{n}9,50 €</span><i>red</i><i>used</i></li>"
)
PAIR = "<dt><a href='/car/{n}'>{name}</a></dt><dd><p class=code>Ref X{n}0</p><span class=price>{n}9,50 €</span></dd>"


def cars(numbers, card=CARD):
    cards, tag = "".join(card.format(n=n, name=NAMES[n]) for n in numbers), "ul" if card is CARD else "dl"
    return page(f"<p class=code>Stock list</p><{tag} class=cars>{cards}</{tag}>")


@cache
def learnt(card=CARD, selector=None):
    return roadrunner.infer([cars(range(1, 5), card), cars(range(5, 10), card)], rows=selector)


def column(wrapper, name, html=None, **options):
    return [row[name] for row in wrapper.rows([html or cars([3, 7])], strict=True, **options)]


def test_the_three_edits_are_saved(tmp_path):
    path = saved(SHOP, tmp_path)
    for edit in ["--set", "dealer=Nord"], ["--add", "ref=td:nth-child(2)"], ["--match", r"ref=NT-(\d+)"]:
        assert run("edit", path, *edit).status == 0
    done = run("extract", path, SHOP)
    assert done.status == 0 and all(row["dealer"] == "Nord" and "NT-" + row["ref"] == row["sku"] for row in done.rows)
    assert list(done.rows[0])[-2:] == ["dealer", "ref"]


@pytest.mark.parametrize("rows_selector", [None, "li.car"])
@pytest.mark.parametrize(
    ("selector", "values"),
    [
        ("p.code", ["Ref X30", "Ref X70"]),
        ("p.code::text", ["Ref X30", "Ref X70"]),
        ("h2 a::attr(href)", ["/car/3", "/car/7"]),
        ("::attr(data-lot)", ["L3", "L7"]),
        ("i", ["red | used"] * 2),
        (".//p[@class='code']", ["Ref X30", "Ref X70"]),
        ("//p", ["Ref X30", "Ref X70"]),
        ("h2/a/@href", ["/car/3", "/car/7"]),
        ("@data-lot", ["L3", "L7"]),
        ("substring-after(p, 'X')", ["30", "70"]),
        ("count(i)", ["2", "2"]),
    ],
)
def test_a_selector_looks_within_the_row(selector, values, rows_selector):
    assert column(learnt(selector=rows_selector).edit(add={"x": selector}), "x") == values


@pytest.mark.parametrize("selector", ["p.code", ".//p", "//dd/p"])
def test_a_row_of_several_siblings(selector):
    assert column(learnt(PAIR).edit(add={"x": selector}), "x", cars([3, 7], PAIR)) == ["Ref X30", "Ref X70"]


@pytest.mark.parametrize("selector", ["h1", "//h1", "/html/body//h1"])
def test_a_row_that_is_a_page(selector):
    found = rows(wrapper_of(TELESCOPES).edit(add={"x": selector}, keep=["x", "title"]), TELESCOPES)
    assert len(found) == 6 and all(x == title for x, title in found)


def test_an_added_column_takes_the_other_edits_and_options():
    wrapper = learnt().edit(add={"link": "a::attr(href)", "cost": ".price", "tag": "i"}, first=["tag"])
    assert column(wrapper, "link", absolute_urls=True, base_url="https://a.example")[0] == "https://a.example/car/3"
    assert column(wrapper, "tag", text="markdown") == ["red", "red"]
    priced = wrapper.edit(types={"cost": "price"})
    assert [str(each) for each in column(priced, "cost", typed=True)] == ["39.50", "79.50"]
    assert column(priced, "cost_currency", typed=True) == ["€", "€"]


@pytest.mark.parametrize(
    ("pattern", "first"), [(r"X(\d+)", "30"), (r"X\d", "X3"), (r"X(7)|Ref X3", None), ("", "Ref X30")]
)
def test_a_pattern_takes_the_place_of_an_earlier_one(pattern, first):
    wrapper = learnt().edit(add={"ref": "p.code"}, match={"ref": "R"}).edit(match={"ref": pattern})
    assert column(wrapper, "ref")[0] == first


def test_a_matched_column_gets_the_type_of_what_is_left():
    wrapper = wrapper_of(SHOP).edit(match={"weight": r"\d+"})
    assert next(wrapper.rows([SHOP_PAGE], typed=True))["weight"] == 500


def test_a_column_is_replaced_in_its_place_and_kept_hidden():
    before = wrapper_of(SHOP)
    after = before.edit(set={"origin": "Earth"}, add={"name": "td:nth-child(2)"})
    assert after.columns() == before.columns()
    row = next(after.rows([SHOP_PAGE], fields=["origin", "origin_2", "name"]))
    assert list(row.values())[1:] == ["Earth", "China", "NT-6800"]
    assert after.edit(add={"name": "td:nth-child(2)"}) == after


def test_mends_outlive_an_update():
    wrapper = wrapper_of(SHOP).edit(set={"dealer": "Nord"}, add={"ref": "td:nth-child(2)"}, match={"sku": r"\d+"})
    wider = roadrunner.match(wrapper, shop_page("<h1>", "<aside>New</aside><h1>"))
    assert wider.grammar != wrapper.grammar and rows(wider, SHOP) == rows(wrapper, SHOP)


def test_a_mended_wrapper_still_lends_all_its_columns():
    mended = wrapper_of(SHOP).edit(set={"dealer": "Nord"}, match={"weight": r"\d+"})
    with pytest.warns(RoadrunnerWarning):
        assert roadrunner.infer(SHOP, like=mended).columns() == mended.columns()


def test_a_wanted_currency_is_at_least_that_of_the_price():
    wrapper = roadrunner.infer(SHOP, want=["title", "currency", "price"])
    assert wrapper.columns(typed=True) == ["title", "currency", "price"]
    assert set(column(wrapper, "currency", shop_page())) == {"$"}


def test_a_selector_that_finds_nothing_is_reported():
    with pytest.warns(RoadrunnerWarning, match="no row has ref"):
        list(wrapper_of(SHOP).edit(add={"ref": ".nowhere"}).rows(SHOP))


def test_a_pattern_cannot_hang_a_run(monkeypatch):
    monkeypatch.setattr("roadrunner.schema.patterns._RESERVE_SECONDS", 0.05)
    wrapper = learnt().edit(add={"ref": "p.code"}, match={"ref": r"(a|aa)+$"})
    with pytest.raises(RoadrunnerError, match="takes too long"):
        column(wrapper, "ref", cars([3, 7]).replace("Ref", "a" * 80))


@pytest.mark.parametrize(
    ("option", "value", "said"),
    [
        ("--add", "ref=p..code", "no valid CSS selector or XPath"),
        ("--add", "ref=//p[", "no valid CSS selector or XPath"),
        ("--add", "ref=//p[ends-with(., 'x')]", "no valid CSS selector or XPath"),
        ("--add", "ref=", "no valid CSS selector or XPath"),
        ("--add", "_id=p", "cannot be a name"),
        ("--set", "dealer=", "is empty"),
        ("--set", "products=x", "name of a list"),
        ("--match", "sku=(", "no valid regular expression"),
        ("--match", "sku=((a{999}){999}){999}", "too large"),
        ("--match", "prise=1", "try price"),
        ("--match", "products=1", "is a list"),
    ],
)
def test_a_wrong_mend_changes_nothing(tmp_path, option, value, said):
    path = saved(SHOP, tmp_path)
    before, done = path.read_bytes(), run("edit", path, option, value)
    assert done.status == 1 and said in done.err and path.read_bytes() == before
