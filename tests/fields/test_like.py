"""`infer --like`: the columns of a known wrapper on another site."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from command import SHOP, TELESCOPES

import roadrunner
from roadrunner.schema.model import Field, Source
from roadrunner.schema.profiles import Profile, describe, profile_of, saved_profile

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
Record = dict[str, str | None]


def true_records(site: str) -> dict[str, list[Record]]:
    return dict(json.loads((ROOT / f"tests/data/{site}.json").read_text("utf-8")))


def named(site: str) -> roadrunner.Wrapper:
    """The site's wrapper, picked from a record that has every value."""
    page, record = next((p, r) for p, records in true_records(site).items() for r in records if all(r.values()))
    examples = {name: str(value) for name, value in record.items()}
    return roadrunner.infer(EXAMPLES / site).pick(EXAMPLES / site / page, examples, pages=EXAMPLES / site)


def records(wrapper: roadrunner.Wrapper, pages: object) -> list[Record]:
    return [{name: row[name] for name in wrapper.columns()} for row in wrapper.rows(pages)]  # type: ignore[arg-type]


@pytest.mark.filterwarnings("ignore:.*ambiguous")
@pytest.mark.parametrize("site", ["shop", "telescopes"])
@pytest.mark.parametrize("is_back", [False, True], ids=["forth", "back"])
def test_a_redesign_keeps_every_column(site: str, is_back: bool, tmp_path: Path) -> None:
    old, new = (site, f"{site}-redesigned")[:: -1 if is_back else 1]
    known = named(old)
    roadrunner.infer(EXAMPLES / new, like=known).save(tmp_path / "new.json")
    wrapper = roadrunner.load(tmp_path / "new.json")
    assert wrapper.columns() == known.columns()
    truth = true_records(new)
    assert records(wrapper, [EXAMPLES / new / page for page in truth]) == [r for each in truth.values() for r in each]


BOOKS = [
    ("The Salt Road", "Ida Marsh", "$12.50", "May 4, 2011", "312"),
    ("A Winter of Bees", "Tom Okafor", "$8.99", "June 19, 2015", "208"),
    ("Glass Harbour", "Mei Lindqvist", "$21.00", "March 2, 2009", "455"),
    ("Notes from the Ferry", "Omar Reyes", "$15.75", "July 30, 2020", "176"),
    ("Small Hours", "Ana Novak", "$9.25", "April 11, 2018", "264"),
    ("Under the Quince Tree", "Lev Adeyemi", "$17.40", "August 8, 2013", "390"),
    ("The Last Cartographer", "Ruth Castell", "$11.10", "May 23, 2016", "288"),
    ("Paper Weather", "Jon Haddad", "$24.95", "October 1, 2021", "502"),
]
FIRST = "<h1>{0}</h1><p>Author: {1}</p><p>Price: {2}</p><p>Published: {3}</p><p>Pages: {4}</p>"
NAMES = ["title", "author", "price", "published", "pages"]


def site(template: str, books: list[tuple[str, ...]] = BOOKS[4:]) -> list[str]:  # type: ignore[assignment]
    return [f"<html><body><main>{template.format(*book)}</main></body></html>" for book in books]


def known(*names: str) -> roadrunner.Wrapper:
    pages = site(FIRST, BOOKS[:4])  # type: ignore[arg-type]
    return roadrunner.infer(pages).pick(pages[0], {name: BOOKS[0][NAMES.index(name)] for name in names})


def expected(*names: str) -> list[Record]:
    return [{name: book[NAMES.index(name)] for name in names} for book in BOOKS[4:]]


SITES = {
    "other labels": "<h1>{0}</h1><dl><dt>Page count<dd>{4}<dt>Released<dd>{3}<dt>Authors<dd>{1}<dt>Cost<dd>{2}</dl>",
    "no labels": "<i class=c>{2}</i><h1>{0}</h1><div class=author>{1}</div><div class=d>{3}</div><p class=pages>{4}",
    "parts of strings": "<h1>{0} Review</h1><p>Author: {1}<p>Price: {2}<p>Edition: Paperback ({3})<p>Pages: {4}",
}


@pytest.mark.parametrize("template", SITES.values(), ids=SITES)
def test_another_site_with_other_values(template: str) -> None:
    pages = site(template)
    assert records(roadrunner.infer(pages, like=known(*NAMES)), pages) == expected(*NAMES)


def test_of_two_prices_the_one_with_the_same_label() -> None:
    pages = site("<h1>{0}</h1><p>List price: ${4}.00<p>Price: {2}")
    assert records(roadrunner.infer(pages, like=known("price")), pages) == expected("price")


def test_a_column_with_no_match_stays_empty_and_can_be_found_on_the_next_site(tmp_path: Path) -> None:
    pages = site("<h1>{0}</h1><p>Author: {1}<p>Pages: {4}")
    with pytest.warns(roadrunner.RoadrunnerWarning, match="price stays empty"):
        roadrunner.infer(pages, like=known("price", "title")).save(tmp_path / "second.json")
    second = roadrunner.load(tmp_path / "second.json")
    assert records(second, pages) == [{"price": None} | record for record in expected("title")]
    assert "price" in second.xpaths()[second.main_table]["notes"]
    assert records(roadrunner.infer(site(FIRST), like=second), site(FIRST)) == expected("price", "title")


def test_several_wrappers_give_the_union_in_order() -> None:
    pages = site(SITES["other labels"])
    wrapper = roadrunner.infer(pages, like=[known("price", "title"), known("author", "price")])
    assert wrapper.columns() == ["price", "title", "author"]
    assert records(wrapper, pages) == expected("price", "title", "author")


def test_a_wrapper_that_nobody_edited_gives_all_its_columns() -> None:
    plain = roadrunner.infer(site(FIRST))
    assert roadrunner.infer(site(SITES["other labels"]), like=plain).columns() == plain.columns()


def test_a_wrapper_without_examples_goes_by_labels(tmp_path: Path) -> None:
    known("title", "author", "pages").save(tmp_path / "bare.json", examples=False)
    pages = site(SITES["other labels"])
    wrapper = roadrunner.infer(pages, like=roadrunner.load(tmp_path / "bare.json"))
    assert records(wrapper, pages) == expected("title", "author", "pages")


FIELD = Field("price", (Source(1),))


def test_a_profile_is_read_back() -> None:
    values = ["$1.50; each", "a=b: 2", "Чай 30", "Чай 30"]
    made, read = profile_of(values), saved_profile(describe(FIELD, [*values, ""]))
    assert (read.count, read.unique, read.digests) == (4, 0.75, made.digests)
    assert [shape for shape, _ in read.shapes] == [shape for shape, _ in made.shapes]
    assert saved_profile(replace(FIELD, profile=f"{made}; later=thing")) == read


@pytest.mark.parametrize("profile", ["", "junk", "count=x", "count=nan", "count=2; words=a:b", "count=2; length=-1"])
def test_a_damaged_profile_gives_way_to_the_examples(profile: str) -> None:
    assert saved_profile(replace(FIELD, profile=profile)) == Profile()
    assert saved_profile(replace(FIELD, profile=profile, examples=("$1.50",))).kind == "price"


def test_a_figure_with_another_label_and_unit_is_not_the_column() -> None:
    telescopes = roadrunner.infer(TELESCOPES).edit(keep=["title", "aperture"])
    with pytest.warns(roadrunner.RoadrunnerWarning, match="aperture stays empty"):
        wrapper = roadrunner.infer(SHOP, like=telescopes)
    assert {row["aperture"] for row in wrapper.rows(SHOP)} == {None}
