"""`--want`: columns from their names alone."""

import warnings

import pytest
from command import SHOP, run, write_pages
from pages import each, page, rows

import roadrunner

FILMS = [
    ("The Salt Road", "Ida Marsh", "Tom Okafor", "May 4, 2011", "112 min", "$12.50", "7.4"),
    ("A Winter of Bees", "Mei Lindqvist", "Omar Reyes", "June 19, 2015", "98 min", "$8.99", "6.1"),
    ("Glass Harbour", "Ana Novak", "Lev Adeyemi", "March 2, 2009", "135 min", "$21.00", "8.3"),
    ("Notes from the Ferry", "Ruth Castell", "Jon Haddad", "July 30, 2020", "87 min", "$15.75", "5.9"),
    ("Small Hours", "Eva Brandt", "Sam Whitlock", "April 11, 2018", "104 min", "$9.25", "7.0"),
]
NAMES = ["title", "director", "writer", "released", "runtime", "price", "rating"]
SITES = {
    "labels": "<h1>{0}</h1><dl><dt>Writer<dd>{2}<dt>Director<dd>{1}<dt>Released<dd>{3}<dt>Runtime<dd>{4}"
    "<dt>Price<dd>{5}<dt>Rating<dd>{6}</dl>",
    "synonyms": "<h1>{0}</h1><p>Written by: {2}<p>Directed by: {1}<p>Date of release: {3}<p>Length: {4}<p>Cost: {5}"
    "<p>Score: {6}",
    "classes": "<h1>{0}</h1><p class=filmWriter>{2}<p class=film-director>{1}<p class=a>{3}<p class=duration>{4}"
    "<p class=b>{5}<p class=stars>{6}",
    "keys": '<div id=app></div><script type="application/json">{{"film": {{"name": "{0}", "writer": "{2}",'
    ' "directorName": "{1}", "releaseDate": "{3}", "duration": "{4}", "price": "{5}", "score": {6}}}}}</script>',
}


def site(template):
    return [page(template.format(*film)) for film in FILMS]


def column(name):
    return [(film[NAMES.index(name)],) for film in FILMS]


def wanting(pages, want, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return roadrunner.infer(pages, want=want, **options), [str(each.message) for each in caught]


@pytest.mark.parametrize("template", SITES.values(), ids=SITES)
def test_names_alone_give_their_columns_in_order(template, tmp_path):
    pages = site(template)
    wanting(pages[:-1], NAMES[::-1])[0].save(tmp_path / "w.json")
    wrapper = roadrunner.load(tmp_path / "w.json")
    assert wrapper.columns() == NAMES[::-1]
    assert rows(wrapper, pages[-1:]) == [FILMS[-1][::-1]]


@pytest.mark.parametrize("want", [{"x": "who directed it?"}, ["x=who directed it?"], ["who directed it?"]])
@pytest.mark.parametrize("kind", ["labels", "synonyms", "classes"])
def test_a_question(want, kind):
    pages = site(SITES[kind])
    assert rows(wanting(pages, want)[0], pages) == column("director")


def test_a_part_of_a_string():
    pages = site("<h1>{0}</h1><p class=credit-and-price>{1} | {3} | {5}")
    assert rows(wanting(pages, ["price"])[0], pages) == column("price")


def test_no_good_answer_is_an_empty_column_with_the_nearest():
    pages = site(SITES["labels"])
    wrapper, [note] = wanting(pages, ["title", "isbn"])
    assert rows(wrapper, pages[:1]) == [(FILMS[0][0], None)]
    assert "isbn stays empty" in note
    assert "the pages have title, writer" in note


def test_a_close_call_names_both():
    _, [note] = wanting(site("<h1>{0}</h1><p>First author: {1}<p>Second author: {2}"), ["title", "author"])
    assert "Ida Marsh" in note
    assert "Tom Okafor" in note


def test_the_table_that_holds_the_columns_is_taken():
    item = "<li><h3><a href='/t/{n}'>{name}</a></h3><span class=price>${n}.50</span></li>"
    pages = [
        page(
            f"<h1>Shop {n}</h1><p>Phone: 555-010-01{n}0<p>Owner: {FILMS[n][1]}<ul>{each(item, range(9 * n, 9 * n + 9))}"
        )
        for n in range(4)
    ]
    assert len(rows(wanting(pages, ["title", "price"])[0], pages)) == 36
    assert rows(wanting(pages, ["owner", "phone"])[0], pages)[:2] == [(FILMS[n][1], f"555-010-01{n}0") for n in (0, 1)]
    assert len(rows(wanting(pages, ["owner", "phone"], rows="li")[0], pages)) == 36


def test_want_chooses_among_the_columns_of_like_and_required_carries_over():
    known = roadrunner.infer(site(SITES["labels"])).edit(rename={"director": "x"}, keep=["x", "price"], require=["x"])
    pages = site(SITES["synonyms"])
    wrapper, _ = wanting(pages, ["x", "title"], like=known)
    assert rows(wrapper, pages) == [film[1::-1] for film in FILMS]
    with pytest.raises(roadrunner.PageError, match="x"):
        rows(wrapper, [pages[0].replace("<p>Directed by: Ida Marsh", "")])


@pytest.mark.parametrize(
    ("want", "message"),
    [
        ("title", "list of names"),
        ([], "list of names"),
        ([1], "list of names"),
        (["a", "a"], "twice"),
        (["_a"], "name"),
    ],
)
def test_bad_wishes_are_refused(want, message):
    with pytest.raises(roadrunner.RoadrunnerError, match=message):
        roadrunner.infer(SHOP, want=want)


def test_commands(tmp_path):
    folder = write_pages(tmp_path / "pages", {f"{n}.html": text for n, text in enumerate(site(SITES["labels"]))})
    done = run("run", folder, "--want", "price, x=who, if anyone, directed it?, title", "--want", "rating")
    assert (done.status, done.values[0]) == (0, ["$12.50", "Ida Marsh", "The Salt Road", "7.4"])
    assert run("run", folder, "--want", "title,isbn").status == 3
    assert run("infer", folder, "--want", "title,isbn", "-o", tmp_path / "w.json").status == 3
    assert roadrunner.load(tmp_path / "w.json").columns() == ["title", "isbn"]
    assert run("infer", folder, "--want", "a", "--update", tmp_path / "w.json", "-o", tmp_path / "x.json").status == 2


def test_a_number_or_initials_in_a_name_tell_labels_apart():
    facts = "<h1>{name}</h1><p>ISBN: 0{n}5512345X</p><p>ISBN-13: 978{n}551234567</p><p>P/E ratio: {n}.4</p>"
    pages = [page(each(facts + "<p>Quick ratio: 0.{n}</p>", [n])) for n in range(1, 6)]
    assert rows(roadrunner.infer(pages, want=["isbn_13", "pe_ratio"]), pages[:1]) == [("9781551234567", "1.4")]
