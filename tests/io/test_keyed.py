"""`--key` keeps one row for each key, and `--changes` tells what a run has changed."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import cache

import pytest
from command import ROOT, run, write_pages
from pages import NAMES, page

import roadrunner

CARD = "<li class=car><h2>{0}</h2><a class=more href='{1}'>More</a><b class=price>{2}</b><i class=age>{3} days</i></li>"
STOCK = {n: (NAMES[n], f"/car/{n}", f"${n}9.50", n) for n in range(1, 7)}


def listing(cars, site="Nord"):
    cards = "".join(CARD.format(*car) for car in cars)
    return page(f"<header>{site} Motors</header><ul class=cars>{cards}</ul><footer>All about {site}</footer>")


@cache
def wrapper(site="Nord"):
    cars = list(STOCK.values())
    pages = [listing(cars, site), listing(cars[::-2], site)]
    examples = dict(zip(("title", "url", "price", "age"), (*cars[0][:3], "1 days"), strict=True))
    return roadrunner.infer(pages).pick(pages[0], examples, pages=pages)


class Feed:
    def __init__(self, folder):
        self.folder, self.database, self.changes_file, self.nights = folder, folder / "cars.db", folder / "c.csv", 0

    def night(self, stock, *options, more=(), site="Nord", key=("--key", "url", "--changes")):
        self.nights += 1
        cars = stock.values() if isinstance(stock, dict) else stock
        pages = {f"{n}.html": html for n, html in enumerate([listing(cars, site), *more])}
        wrapper(site).save(self.folder / "w.json")
        arguments = [self.folder / "w.json", write_pages(self.folder / str(self.nights), pages), "-o", self.database]
        return run("extract", *arguments, "--db-table", "cars", *key, *[self.changes_file] * bool(key), *options)

    def refused(self, *arguments, **options):
        before, done = self.database.read_bytes(), self.night(*arguments, **options)
        assert done.status == 1 and self.database.read_bytes() == before
        return done.err

    @property
    def changes(self):
        with self.changes_file.open() as file:
            return list(csv.DictReader(file))

    @property
    def kinds(self):
        return [(row["_change"], row["url"]) for row in self.changes]

    def sql(self, statement):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(statement).fetchall()


@pytest.fixture
def feed(tmp_path):
    return Feed(tmp_path)


def without(*numbers):
    return {n: car for n, car in STOCK.items() if n not in numbers}


def test_rows_come_change_go_and_return(feed):
    assert feed.night(without(6)).status == 0
    assert feed.kinds == [("new", f"/car/{n}") for n in range(1, 6)]
    [(first,)] = feed.sql("SELECT DISTINCT _first_seen FROM cars")
    done = feed.night(without(2) | {3: (NAMES[3], "/car/3", "$5.00", 3)})
    assert done.status == 0 and "1 new, 1 changed, 1 gone" in done.err
    assert feed.kinds == [("changed", "/car/3"), ("new", "/car/6"), ("gone", "/car/2")]
    changed, _, gone = feed.changes
    assert [changed[name] for name in ("price", "_changed", "_was_price", "_was_age")] == [
        "$5.00",
        "price",
        "$39.50",
        "",
    ]
    assert gone["title"] == NAMES[2]
    assert feed.sql("SELECT url, _last_seen FROM cars WHERE _gone > _last_seen") == [("/car/2", first)]
    assert feed.sql("SELECT count(*) FROM cars WHERE _last_seen > _first_seen") == [(4,)]
    feed.night(without(2) | {3: (NAMES[3], "/car/3", "$5.00", 3)})
    assert feed.changes == []
    feed.night(STOCK)
    assert feed.kinds == [("new", "/car/2"), ("changed", "/car/3")]
    assert feed.sql("SELECT _first_seen, _gone FROM cars WHERE url = '/car/2'") == [(first, None)]


def test_an_ignored_column_is_updated_and_is_no_change(feed):
    feed.night(STOCK)
    feed.night({n: (*car[:3], 40 + n) for n, car in STOCK.items()}, "--ignore", "age")
    assert feed.changes == [] and feed.sql("SELECT min(age) FROM cars") == [("41 days",)]


def test_a_run_with_status_3_marks_nothing_as_gone(feed):
    feed.night(STOCK)
    done = feed.night(without(2), more=[""])
    assert done.status == 3 and "none marked as gone" in done.err
    assert feed.changes == [] and feed.sql("SELECT count(_gone) FROM cars") == [(0,)]


def test_a_lost_column_keeps_its_values_but_one_empty_cell_is_a_change(feed):
    feed.night(STOCK)
    assert feed.night({n: (*car[:2], "", car[3]) for n, car in STOCK.items()}).status == 3
    assert feed.changes == [] and feed.sql("SELECT count(price) FROM cars") == [(6,)]
    assert feed.night(STOCK | {1: (NAMES[1], "/car/1", "", 1)}).status == 0
    assert [(row["price"], row["_was_price"]) for row in feed.changes] == [("", "$19.50")]


def test_missing_and_repeated_keys_are_reported(feed):
    done = feed.night([*STOCK.values(), STOCK[1]])
    assert done.status == 0 and "repeated" in done.err
    done = feed.night([*without(2).values(), ("Other", "/car/1", "$1.00", 1), ("Keyless", "", "$2.00", 2)])
    assert done.status == 3 and "'/car/1' is repeated" in done.err and "has no url" in done.err
    assert feed.changes == [] and feed.sql("SELECT count(*), count(_gone) FROM cars") == [(6, 0)]
    assert "strict" in feed.refused([*STOCK.values(), ("Other", "/car/1", "$1.00", 1)], "--strict")


def test_a_run_that_fails_changes_nothing(feed):
    feed.night(STOCK)
    feed.sql("CREATE TRIGGER t BEFORE UPDATE OF _gone ON cars WHEN new._gone BEGIN SELECT RAISE(ABORT, 'no'); END")
    before = feed.changes
    assert "triggers" in feed.refused(without(2) | {9: ("New", "/car/9", "$1.00", 1)})
    assert "too few rows" in feed.refused(without(1, 2), "--min-rows", "5")
    assert feed.changes == before


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        (["--key", "link"], 1, "'link', which is no column"),
        (["--key", "url", "--ignore", "old"], 1, "'old', which is no column"),
        (["--key", "url", "--changes", "c.txt"], 2, "--changes takes"),
        (["--key", "url", "--changes", "nowhere/c.csv"], 1, "Create its folder"),
        (["--key", "url", "--changes", "cars.db"], 2, "overwrite"),
        (["--key", "url", "--changes", "w.json"], 1, "also an input"),
        (["--key", "url", "--all-tables"], 2, "one table"),
        (["--key", "url", "--format", "csv"], 2, "for a database"),
        (["--changes", "c.csv"], 2, "add --key"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(feed, options, status, said, monkeypatch):
    monkeypatch.chdir(feed.folder)
    done = feed.night(STOCK, *options, key=())
    assert done.status == status and said in done.err
    assert sorted(path.name for path in feed.folder.iterdir()) == ["1", "w.json"]


def test_a_table_without_a_key_takes_one(feed):
    feed.night(STOCK, key=())
    feed.sql("ALTER TABLE cars ADD COLUMN note")
    feed.sql("UPDATE cars SET note = 'mine'")
    assert feed.night(without(2)).status == 0
    assert feed.kinds == [("gone", "/car/2")] and feed.sql("SELECT count(note) FROM cars") == [(6,)]
    assert "--key url" in feed.refused(STOCK, key=())
    assert "--key url" in feed.refused(STOCK, "--append", key=())


def test_a_table_that_cannot_take_the_key_is_left_alone(feed):
    feed.night(STOCK, key=())
    assert "--typed" in feed.refused(STOCK, "--typed")
    feed.night(STOCK, "--append", key=())
    assert "several rows with one url" in feed.refused(STOCK)


def test_other_columns_are_no_changes(feed):
    feed.night(STOCK, "--fields", "url,price")
    feed.night(STOCK, "--fields", "url,title")
    assert feed.changes == [] and feed.sql("SELECT count(title), count(price) FROM cars") == [(6, 6)]


def test_another_site_is_refused_until_it_is_appended(feed):
    feed.night(STOCK)
    assert "another site" in feed.refused(without(1), site="Süd")
    assert feed.night(without(1), "--append", site="Süd").status == 0 and feed.changes == []
    assert feed.night(without(1), site="Süd").status == 0 and feed.kinds == [("gone", "/car/1")]


def test_a_site_without_pages_is_not_gone(tmp_path):
    both = roadrunner.Wrappers({"nord": wrapper(), "sued": wrapper("Süd")})
    pages = [listing(without(1, 2, 3).values()), listing(without(4, 5, 6).values(), "Süd")]
    assert both.write(pages, tmp_path / "a.db", key="url")["new"] == 6
    with pytest.warns(roadrunner.RoadrunnerWarning, match="a site that gave no page"):
        counts = both.write(pages[:1], tmp_path / "a.db", key="url")
    assert (counts["gone"], counts["complete"]) == (0, False)


@pytest.mark.parametrize("format", ["jsonl", "json", "tsv", "parquet", "xlsx", "sqlite"])
def test_changes_come_in_any_format_and_keep_their_types(tmp_path, format):
    path, options = tmp_path / f"changes.{format}", {"key": ["url"], "typed": True}
    wrapper().write([listing(STOCK.values())], tmp_path / "a.db", changes=path, **options)
    later = listing((STOCK | {3: (NAMES[3], "/car/3", "$5.25", 3)}).values())
    assert wrapper().write([later], tmp_path / "a.db", changes=path, **options)["changed"] == 1
    if format == "sqlite":
        with closing(sqlite3.connect(path)) as database:
            [found] = database.execute("SELECT price, _was_price FROM changes").fetchall()
    elif format.startswith("json"):
        row = json.loads(path.read_text().strip("[]\n"))
        found = row["price"], row["_was_price"]
    else:
        import pandas

        read = {"parquet": pandas.read_parquet, "xlsx": pandas.read_excel, "tsv": pandas.read_table}[format]
        [found] = read(path)[["price", "_was_price"]].to_numpy().tolist()
    assert list(found) == [Decimal("5.25"), Decimal("39.5")]


def test_a_database_of_the_release_takes_a_key_without_loss(feed, monkeypatch):
    monkeypatch.chdir(ROOT / "tests/data/release-31ce1b1")
    shutil.copy("feed.sqlite", feed.database)
    before = feed.sql("SELECT * FROM plants")
    command = ("extract", "guarded.json", "guarded.html", "-o", feed.database, "--db-table")
    untouched = feed.database.read_bytes()
    assert "--all-tables" in run(*command, "results", "--key", "title").err
    assert "several rows with one title" in run(*command, "plants", "--key", "title").err
    assert feed.database.read_bytes() == untouched
    feed.sql("DELETE FROM plants WHERE rowid > 1")
    assert run(*command, "plants", "--key", "title", "--changes", feed.changes_file).status == 0
    assert [row[:-3] for row in feed.sql("SELECT * FROM plants")] == before[:1] and feed.changes == []
