"""What `import roadrunner` promises."""

import itertools
import json
from datetime import date
from decimal import Decimal

import lxml.html
import pytest
from command import SHOP, SHOP_PAGE, TELESCOPES, run, saved, shop_page, wrapper_of

import roadrunner
from roadrunner import Limits, PageError, RoadrunnerError, RoadrunnerWarning


def test_exports():
    assert all(getattr(roadrunner, name) for name in roadrunner.__all__)
    assert issubclass(PageError, RoadrunnerError) and issubclass(roadrunner.WrapperError, RoadrunnerError)


@pytest.mark.parametrize("form", [str, str.encode, lxml.html.document_fromstring])
def test_each_form_of_page_gives_the_commands_record(form, tmp_path):
    record = json.loads(run("extract", saved(SHOP, tmp_path), SHOP_PAGE, "--format", "jsonl").out)
    assert wrapper_of(SHOP).extract(SHOP_PAGE) == record
    assert wrapper_of(SHOP).extract(form(shop_page())) == record | {"_source": None}


def test_the_same_pages_give_the_same_file(tmp_path):
    roadrunner.infer([path.read_bytes() for path in sorted(SHOP.iterdir(), reverse=True)]).save(tmp_path / "w.json")
    assert (tmp_path / "w.json").read_bytes() == saved(SHOP, tmp_path).read_bytes()
    assert roadrunner.load(tmp_path / "w.json") == wrapper_of(SHOP)


def test_rows_are_lazy():
    rows = wrapper_of(SHOP).rows(itertools.repeat(SHOP_PAGE), fields=["sku"])
    assert next(rows) == {"_source": str(SHOP_PAGE), "sku": "NT-6800"}


def test_match_gives_a_new_wider_wrapper():
    wrapper, page = wrapper_of(SHOP), shop_page("<h1>", "<aside>New</aside><h1>")
    assert roadrunner.match(wrapper, page).accepts(page) and not wrapper.accepts(page)


MISTAKES = {
    "Path": lambda _: roadrunner.infer(["page.html"]),
    "list of pages": lambda _: roadrunner.infer(shop_page()),
    "lone page": lambda wrapper: wrapper.rows(SHOP_PAGE),
    "one page": lambda wrapper: wrapper.extract([SHOP_PAGE]),
    "not a wrapper": lambda wrapper: roadrunner.match(SHOP_PAGE, wrapper),
    "in a list": lambda wrapper: wrapper.rows(SHOP, fields="sku"),
    "base URL": lambda wrapper: wrapper.extract(SHOP_PAGE, base_url="https://a.example"),
    "Limits": lambda wrapper: wrapper.extract(SHOP_PAGE, limits=5),
    "limit depth": lambda _: Limits(depth=0),
    "sample of 0": lambda wrapper: wrapper.report(SHOP, sample=0),
}


@pytest.mark.parametrize("remedy", MISTAKES)
def test_a_mistake_says_what_to_pass(remedy):
    with pytest.raises(RoadrunnerError, match=remedy):
        MISTAKES[remedy](wrapper_of(SHOP))


def test_a_bad_page_is_a_warning_at_the_callers_line():
    with pytest.warns(RoadrunnerWarning, match="page 1 was skipped") as caught:
        assert len(list(wrapper_of(SHOP).rows([b"", SHOP_PAGE]))) == 8
    assert caught[0].filename == __file__
    with pytest.raises(PageError, match="does not fit"):
        list(wrapper_of(SHOP).rows(TELESCOPES, strict=True))


def test_report_takes_a_sample():
    assert len(wrapper_of(SHOP).report(SHOP, sample=1)) < len(wrapper_of(SHOP).report(SHOP))


def test_typed_values():
    def page(*numbers):
        row = "<tr><td>1.23{0},50 €<td>2{0}.03.2024<td>0{0}/02/2024<td>0012{0}<td>978000000000{0}"
        return "<table><tr><th>Price<th>Due<th>Sent<th>Lot<th>ISBN" + "".join(map(row.format, numbers)) + "</table>"

    wrapper, fields = roadrunner.infer([page(1, 2, 3), page(5, 6, 7, 8)]), ["price", "due", "sent", "lot", "isbn"]
    with pytest.warns(RoadrunnerWarning, match="sent stays text"):
        row = next(wrapper.rows([page(4, 9)], typed=True, fields=fields))
    assert list(row.values())[1:] == [Decimal("1234.50"), date(2024, 3, 24), "04/02/2024", "00124", "9780000000004"]
    with pytest.warns(RoadrunnerWarning) as caught:
        rows = list(wrapper.rows([page(4, 9).replace("1.234,50 €", "Ask")] * 20, typed=True, fields=["price"]))
    assert rows[0]["price"] == "Ask" and "15 more" in str(caught[5].message)
