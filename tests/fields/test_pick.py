"""Choosing fields by example."""

import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import roadrunner
from roadrunner.fields.example_cuts import cuts_for
from roadrunner.fields.periods import in_words, pattern_of

ROOT = Path(__file__).parents[2]
SHOP = sorted((ROOT / "examples/shop").iterdir())
pytestmark = pytest.mark.filterwarnings("ignore::roadrunner.errors.RoadrunnerWarning")

BOOKS = [
    ("Dune", "Frank Herbert", "Chilton", 1965, "9.99", "9.99", ["desert", "politics"]),
    ("Emma", "Jane Austen", "John Murray", 1815, "4.50", "6.00", ["romance", "manners", "village"]),
    ("The Time Machine", "H. G. Wells", "Heinemann", 1895, "12.00", "15.25", ["future", "class"]),
    ("Kim", "Rudyard Kipling", "Macmillan and Co", 1901, "7.10", "8.00", ["spies", "india", "travel", "youth"]),
    ("War and Peace", "Leo Tolstoy", "The Russian Messenger", 1869, "21.30", "30.00", ["war", "family"]),
]


def book(title, author, publisher, year, price, old, tags):
    items = "".join(f'<li><a href="/tags/{tag}">{tag}</a></li>' for tag in tags)
    return f"""<html><head><title>Books</title><meta name="shelf" content="S-{year}"></head><body>
        <div id="top"><b>Paper Lantern</b><a href="/help">Help</a></div>
        <h1>{title}</h1><p class="author">{author}</p><img class="cover" src="/covers/{year}.jpg">
        <p class="edition">{publisher}; first edition ({year})</p>
        <p class="price">${price}</p><p class="was">${old}</p>
        <ul class="tags">{items}</ul></body></html>"""


PAGES = [book(*each) for each in BOOKS]
UNSEEN = PAGES[-1]


@pytest.fixture(scope="module")
def books():
    return roadrunner.infer(PAGES[:-1])


@pytest.fixture(scope="module")
def shop():
    return roadrunner.infer(SHOP)


def table(wrapper, pages):
    return [{name: text for name, text in row.items() if name != "_source"} for row in wrapper.rows(pages)]


def picking(wrapper, page, examples, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return wrapper.pick(page, examples, **options), [str(each.message) for each in caught]


CASES = {
    "a field": ("Emma", "War and Peace"),
    "loose white space": (" Jane\n  Austen ", "Leo Tolstoy"),
    "a stray colon": (": Jane Austen", "Leo Tolstoy"),
    "another case": ("JANE AUSTEN", "Leo Tolstoy"),
    "without the currency": ("4.50", "21.30"),
    "the start of a string": ("John Murray", "The Russian Messenger"),
    "the end of a string": ("1815", "1869"),
    "constant text": ("Paper Lantern", "Paper Lantern"),
    "a constant attribute": ("/help", "/help"),
    "an attribute": ("/covers/1815.jpg", "/covers/1869.jpg"),
    "metadata": ("S-1815", "S-1869"),
    "a list's cell": ("romance | manners | village", "war | family"),
    "a list as it reads": ("romance, manners, village", "war | family"),
}


@pytest.mark.parametrize(("example", "expected"), CASES.values(), ids=CASES)
def test_an_example_carries_over_to_an_unseen_page(books, example, expected, tmp_path):
    mine = books.pick(PAGES[1], {"mine": example})
    mine.save(tmp_path / "mine.json")
    assert roadrunner.load(tmp_path / "mine.json") == mine
    assert table(mine, [UNSEEN]) == [{"mine": expected}]


def test_only_the_picked_fields_are_left_in_the_order_given(books):
    mine = books.pick(PAGES[1], {"who": "Jane Austen", "what": "Emma"})
    assert mine.columns() == ["who", "what"]
    assert set(mine.extract(UNSEEN)) == {"_source", "_fit", "who", "what"}


def test_names_may_swap_and_a_picked_wrapper_can_be_picked_again(books):
    mine = books.pick(PAGES[1], {"a": "Jane Austen", "b": "Emma"})
    again = mine.pick(PAGES[1], {"b": "Jane Austen", "a": "Emma", "c": "$4.50"})
    assert table(again, [UNSEEN]) == [{"b": "Leo Tolstoy", "a": "War and Peace", "c": "$21.30"}]


def test_two_names_for_one_value_get_two_fields_if_there_are_two(books):
    mine = books.pick(PAGES[0], {"was": "$9.99", "price": "$9.99"})
    assert table(mine, [UNSEEN]) == [{"was": "$30.00", "price": "$21.30"}]


def test_two_names_can_share_one_field(books):
    mine = books.pick(PAGES[1], {"a": "Emma", "b": "Emma"})
    assert table(mine, [UNSEEN]) == [{"a": "War and Peace", "b": "War and Peace"}]


def test_an_ambiguous_choice_says_how_to_take_the_alternative(books):
    first, (note,) = picking(books, PAGES[0], {"mine": "$9.99"})
    assert "ambiguous" in note
    second, notes = picking(books, PAGES[0], {note.partition("write ")[2].partition("=")[0]: "$9.99"})
    assert not notes
    assert {table(each, [UNSEEN])[0]["mine"] for each in (first, second)} == {"$21.30", "$30.00"}


def test_a_clear_choice_says_nothing(books):
    assert not picking(books, PAGES[1], {"title": "Emma", "price": "$4.50"}, pages=PAGES)[1]


def test_a_missing_value_gets_the_nearest(books):
    with pytest.raises(roadrunner.RoadrunnerError, match=r"'Jane Austin' is not on the page.*'Jane Austen'"):
        books.pick(PAGES[1], {"author": "Jane Austin"})


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({}, "no examples"),
        ({"a": " "}, "is empty"),
        ({"a": []}, "is empty"),
        ({"a": 4.5}, "not text"),
        ({"_a": "Emma"}, "cannot be a name"),
        ({"a": "450"}, "not on the page"),
        ({"a": "Aust"}, "not on the page|piece of a value"),
        ({"a": ["/help", "S-1815"]}, "not in one field"),
        ({"a@nothing": "Emma"}, "no field"),
        ({"a@/99999": "Emma"}, "no place"),
    ],
)
def test_bad_examples_are_refused(books, examples, message):
    with pytest.raises(roadrunner.RoadrunnerError, match=message):
        books.pick(PAGES[1], examples)


def test_the_table_of_the_fields_becomes_the_main_one(books, shop):
    tags = books.pick(PAGES[1], {"tag": ["romance", "manners"]})
    assert table(tags, [UNSEEN]) == [{"tag": "war"}, {"tag": "family"}]
    assert table(shop.pick(SHOP[0], {"shop": "Nowhere Tea Company"}), SHOP[:1]) == [{"shop": "Nowhere Tea Company"}]


def test_a_page_field_goes_into_each_record(shop):
    rows = table(shop.pick(SHOP[0], {"shop": "Nowhere Tea Company", "grams": "500"}), SHOP[:1])
    assert [row["grams"] for row in rows] == ["500", "75", "75", "75", "100", "250", "250", "250"]
    assert {row["shop"] for row in rows} == {"Nowhere Tea Company"}


def test_a_field_may_take_the_name_of_its_list(shop, tmp_path):
    mine = shop.pick(SHOP[0], {shop.main_table: "Nowhere Tea Company", "sku": "NT-6800"})
    mine.save(tmp_path / "mine.json")
    assert roadrunner.load(tmp_path / "mine.json").columns() == [shop.main_table, "sku"]


@pytest.mark.parametrize(
    ("given_rows", "period", "phases"),
    [([0, 2], 2, {0}), ([1, 3, 5], 2, {1}), ([0, 1, 3, 4], 3, {0, 1}), ([2, 3], 1, {0}), ([0, 1, 3], 1, {0})],
)
def test_periodic_examples_select_their_pattern_on_every_page(shop, given_rows, period, phases):
    every = shop.pick(SHOP[0], {"sku": "NT-6800"})
    skus = [[row["sku"] for row in every.rows([page])] for page in SHOP]
    mine, notes = picking(shop, SHOP[0], {"sku": [skus[0][at] for at in given_rows]})
    assert [row["sku"] for row in mine.rows(SHOP)] == [
        sku for page in skus for at, sku in enumerate(page) if at % period in phases
    ]
    assert any("the examples select" in note for note in notes) == (period > 1)


def test_a_pattern_needs_two_periods_of_the_list():
    assert pattern_of([0, 7], 8) == ()
    assert pattern_of([0, 4], 8) == (True, False, False, False)
    assert pattern_of([3], 8) == pattern_of([], 8) == ()


@given(*[st.text("ab1 ,;(-", max_size=12)] * 3)
def test_every_cut_gives_the_value(before, value, after):
    text, value = " ".join((before + value + after).split()), " ".join(value.split())
    for cut in cuts_for(text, value) if value else ():
        assert cut.apply(text).replace(" ", "") == value.replace(" ", "")
        assert all(cut.delimiters)


def command(*arguments):
    return subprocess.run([sys.executable, ROOT / "cli.py", "pick", *arguments], capture_output=True, text=True)


def test_the_command_equals_the_library(shop, tmp_path):
    shop.save(tmp_path / "w.json")
    done = command(tmp_path / "w.json", SHOP[0], "a=NT-6800", "b=32.95", "a=NT-6602", "-o", tmp_path / "mine.json")
    assert (done.returncode, done.stdout) == (0, "")
    assert "every 2nd row, from row 1" in done.stderr
    assert roadrunner.load(tmp_path / "mine.json") == shop.pick(SHOP[0], {"a": ["NT-6800", "NT-6602"], "b": "32.95"})


def test_a_failing_command_writes_nothing(shop, tmp_path):
    wrapper, page, output = tmp_path / "w.json", tmp_path / "page.html", tmp_path / "mine.json"
    shop.save(wrapper)
    page.write_bytes(SHOP[0].read_bytes())
    assert command(wrapper, page, "a=No such tea", "-o", output).returncode == 1
    assert command(wrapper, page, "NT-6800", "-o", output).returncode == 2
    assert "not one page" in command(wrapper, SHOP[0].parent, "a=NT-6800", "-o", output).stderr
    assert "also an input" in command(wrapper, page, "a=NT-6800", "-o", page).stderr
    assert not output.exists()
    assert page.read_bytes() == SHOP[0].read_bytes()


def test_a_visible_value_is_preferred_to_a_hidden_copy():
    def book(number, hidden, shown):
        popup = f'<div style="display: none"><p class="other">{hidden}</p></div>'
        return f'<h1>Book {number}</h1>{popup}<p class="own">{shown} (edition {number})</p>'

    pages = [book(1, "Heron", "Heron"), book(2, "Otter", "Stoat"), book(3, "Vole", "Wren")]
    mine = roadrunner.infer(pages).pick(pages[0], {"press": "Heron"})
    assert [row["press"] for row in mine.rows(pages)] == ["Heron", "Stoat", "Wren"]


def test_merged_cuts_and_first_are_followed():
    kinds = ["<p class=a>Press: {}</p>", "<div class=b>Imprint: {}</div>"]
    pages = [f"<h1>{each[0]}</h1>{kinds[at % 2].format(each[2])}" for at, each in enumerate(BOOKS)]
    merged = roadrunner.infer(pages).edit(merge=[["press", "imprint"]])
    assert table(merged.pick(pages[1], {"x@press": "John Murray"}), pages[:2]) == [
        {"x": "Chilton"},
        {"x": "John Murray"},
    ]
    first = roadrunner.infer(PAGES).edit(first=["tags"])
    assert table(first.pick(PAGES[1], {"x@tags": "romance"}), [UNSEEN]) == [{"x": "war"}]


def test_a_pattern_in_words():
    assert in_words((False, True)) == "every 2nd row, from row 2"
    assert in_words((True, *[False] * 11)) == "every 12th row, from row 1"
    assert in_words((True, True, False)) == "rows 1, 2, 4, 5 and so on"
