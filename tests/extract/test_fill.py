"""A run that has lost a column, a required value or its rows says so, in every form. A good run stays quiet."""

import json
import warnings
from functools import cache

import pytest
from command import run, write_pages
from pages import NAMES, page

import roadrunner
from roadrunner import PageError, RoadrunnerError, RoadrunnerWarning
from roadrunner.extract.extractor import Extractor


def shop(numbers, priced=lambda n: True, noted=lambda n: n % 2):
    cards = "".join(
        f'<div class=card><a href="/p/{n}"><h3>{NAMES[n % 60]}</h3></a><span class=stock>{n % 7 + 1} left</span>'
        + f"<span class=price>£{n + 10}.40</span>" * bool(priced(n))
        + f"<p class=note>Ships in {n + 2} days</p>" * bool(noted(n))
        + "</div>"
        for n in numbers
    )
    return page(f"<header>Tool Shed</header><h1>Tools</h1><div class=grid>{cards}</div><footer>Imprint</footer>")


def tree(n, height=True):
    rows = {"Family": NAMES[n + 20], "Origin": NAMES[n + 30], "Leaves": f"{n + 3} cm", "Bark": NAMES[n + 5]}
    rows |= {"Height": f"{n + 10} m"} if height else {}
    return page(f"<h1>{NAMES[n]}</h1><table>{''.join(f'<tr><th>{k}<td>{v}' for k, v in rows.items())}</table>")


@cache
def shop_wrapper():
    pages = [shop(range(7)), shop(range(7, 15)), shop(range(15, 21))]
    return roadrunner.infer(pages).pick(pages[0], {"name": "Birch", "price": "£11.40", "note": "Ships in 3 days"})


@cache
def tree_wrapper(pages):
    return roadrunner.infer(map(tree, range(pages))).pick(tree(0), {"name": "Alder", "height": "10 m"})


GOOD, FEW_PRICES = shop(range(30, 38)), shop(range(30, 38), priced=lambda n: n == 37)
NOT_FOUND = "<title>404 Not Found</title><h1>Not Found</h1><p>There is no such page."
FORMS = [["-o", "a.csv"], ["-o", "a.jsonl"], ["-o", "a.json"], ["-o", "a.db"], ["--all-tables", "-o", "a.db"]]


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def on_pages(name, pages, *options, wrapper=None):
        (wrapper or shop_wrapper()).save("w.json")
        files = {f"{n}.html": html for n, html in enumerate(pages)}
        write_pages(tmp_path, files)
        return run(name, "w.json", *files, *options)

    return on_pages


def said(wrapper, pages, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(wrapper.rows(pages, **options))
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
def test_a_lost_column_is_named_in_every_form(command, form):
    assert command("extract", [shop(range(30, 38), noted=lambda n: False)] * 3, *form).status == 0
    done = command("extract", [FEW_PRICES], *form)
    assert done.status == 3 and "only 12% of the rows have price" in done.err


def test_a_column_that_is_not_written_is_not_missed(command):
    assert command("extract", [FEW_PRICES], "--fields", "name").status == 0


def test_the_library_warns_of_a_lost_column():
    assert "rows have price" in said(shop_wrapper(), [FEW_PRICES])
    with pytest.warns(RoadrunnerWarning, match="rows have price"):
        shop_wrapper().extract(FEW_PRICES)
    with pytest.raises(PageError, match="rows have price"):
        list(shop_wrapper().rows([FEW_PRICES], strict=True))


@pytest.mark.parametrize(
    ("sample", "lacking", "having", "is_lost"),
    [(3, 3, 0, True), (8, 3, 0, True), (8, 2, 0, False), (8, 3, 5, False), (2, 3, 0, False), (2, 9, 0, True)],
)
def test_the_evidence_that_a_loss_takes(sample, lacking, having, is_lost):
    pages = [tree(n, height=n >= lacking) for n in range(lacking + having)]
    assert ("height" in said(tree_wrapper(sample), pages)) == is_lost


def test_a_list_that_fewer_pages_have_than_in_the_sample_is_not_lost():
    def with_forms(n, has_forms=True):
        forms = "".join(f"<li><b>{NAMES[n + k]} form</b> <i>£{n + k}.50</i>" for k in range(2 + n % 3))
        return tree(n).replace("</table>", "</table>" + f"<ul class=forms>{forms}</ul>" * has_forms)

    wrapper = roadrunner.infer(map(with_forms, range(12)))
    assert next(wrapper.rows([with_forms(0)]))["price"] == "£0.50"
    assert said(wrapper, [with_forms(n, n % 3 == 0) for n in range(24)]) == ""
    assert "no row has" in said(wrapper, [with_forms(n, False) for n in range(24)])


def test_a_wrapper_without_examples_still_tells(tmp_path):
    shop_wrapper().save(tmp_path / "w.json", examples=False)
    assert "rows have price" in said(roadrunner.load(tmp_path / "w.json"), [FEW_PRICES])


@pytest.mark.parametrize("form", FORMS[:2], ids=" ".join)
def test_pages_without_results_lose_nothing(command, form):
    assert command("extract", [shop([]).replace("<footer>", "<p>No results</p><footer>")] * 5, *form).status == 0


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
def test_a_required_value(command, form):
    one_less = shop(range(30, 38), priced=lambda n: n != 33)
    assert command("extract", [GOOD, one_less], *form).status == 0
    assert run("edit", "w.json", "--require", "name,price").status == 0
    done = run("extract", "w.json", "0.html", "1.html", *form)
    assert done.status == 3 and "1.html: price: it is required, but empty in 1 of 8 rows" in done.err
    assert run("extract", "w.json", "0.html", *form).status == 0


def test_required_and_optional_in_the_library(tmp_path):
    wrapper = shop_wrapper()
    assert "note: it is required" in said(wrapper.edit(require=["note"]), [GOOD])
    assert "the page has none" in said(wrapper.edit(require=[wrapper.main_table]), [shop([])])
    wrapper.edit(require=["price"]).edit(optional=["price"]).save(tmp_path / "w.json")
    assert said(roadrunner.load(tmp_path / "w.json"), [FEW_PRICES]) == ""
    with pytest.raises(RoadrunnerError, match="hidden"):
        wrapper.edit(drop=["note"], require=["note"])


@pytest.mark.parametrize("form", FORMS, ids=" ".join)
@pytest.mark.parametrize(
    ("pages", "options", "cause"),
    [
        ([NOT_FOUND, ""], [], "no page fits"),
        ([GOOD], ["--min-rows", 9], "too few rows: 8"),
        ([FEW_PRICES], ["--strict"], "--strict"),
    ],
    ids=["no page", "min rows", "strict"],
)
def test_a_failed_run_keeps_the_earlier_output(command, tmp_path, form, pages, options, cause):
    assert command("extract", [GOOD, GOOD], *form, "--min-rows", 16).status == 0
    before, done = (tmp_path / form[-1]).read_bytes(), command("extract", pages, *form, *options)
    assert done.status == 1 and cause in done.err and (tmp_path / form[-1]).read_bytes() == before


def test_min_rows_in_the_library():
    assert len(list(shop_wrapper().rows([GOOD], min_rows=8))) == 8
    with pytest.raises(RoadrunnerError, match="too few rows"):
        list(shop_wrapper().rows([GOOD], min_rows=9))


def test_check_sums_up_the_run(command):
    done = command("check", [FEW_PRICES, FEW_PRICES, NOT_FOUND], "--format", "json")
    *others, last = json.loads(done.out)
    assert [report["rows"] for report in (*others, last)] == [8, 8, 0] and not any("summary" in r for r in others)
    columns = last["summary"].pop("columns")
    lost = "only 12% of the rows have price, which 100% of the sample's had; see `roadrunner check`"
    assert last["summary"] == {"pages": 3, "fitting": 2, "with_problems": 0, "rows": 16, "problems": [lost]}
    assert columns["price"] == {"filled": 0.125, "sample": 1.0, "lost": True} and not columns["note"]["lost"]
    assert (command("check", [GOOD]).status, command("check", [FEW_PRICES]).status) == (0, 3)


@pytest.mark.parametrize("name", ["extract", "check"])
def test_a_problem_of_a_page_is_named(command, monkeypatch, name):
    extract = Extractor.extract
    monkeypatch.setattr(Extractor, "extract", lambda *a, **k: extract(*a, **k)._replace(problems=["it is torn"]))
    done = command(name, [GOOD])
    assert done.status == 3 and "it is torn" in done.out + done.err


def test_standard_output_is_whole_though_no_page_fits(command):
    done = command("extract", [NOT_FOUND], "--format", "json")
    assert done.status == 1 and "does not fit" in json.loads(done.out)[0]["_error"]
