"""A database keeps what other sites, other runs and the user have put into it."""

import sqlite3
from contextlib import closing

import pytest
from command import AUTHORS, SHOP, SHOP_PAGE, run, saved, wrapper_of, write_pages
from pages import NAMES, page

from roadrunner.errors import RoadrunnerError
from roadrunner.io.outputs import Layout, table_writer

TEAS = Layout("teas", ("_source", "name", "price"), ("text", "text", "text"))
OLD, NEW = [("a", "Keemun", "5")], [("b", "Assam", "7")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "feed.sqlite"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def write(path, rows, layout=TEAS, **options):
    with table_writer(path, "sqlite", [layout], **options) as writer:
        writer.write(layout.name, rows)


def refused(path, rows, layout=TEAS, **options):
    before = path.read_bytes()
    with pytest.raises(RoadrunnerError) as caught:
        write(path, rows, layout, **options)
    assert path.read_bytes() == before
    return str(caught.value)


def site(folder, name, numbers):
    """Sites that differ only in their words."""
    facts = "<h1>{0}</h1><dl><dt>Height<dd>{1} m<dt>Family<dd>{2}</dl>"
    frame = f"<header>{name}</header>{facts}<footer>All about {name}</footer>"
    return write_pages(folder, {f"{n}.html": page(frame.format(NAMES[n], n, NAMES[n + 9])) for n in numbers})


def test_a_site_replaces_its_own_table_and_no_other(path, tmp_path):
    trees, shrubs = site(tmp_path / "a", "Trees", range(3)), site(tmp_path / "b", "Shrubs", range(3, 7))
    assert run("run", trees, "-o", path).status == 0
    ((name,),) = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    done = run("run", shrubs, "-o", path)
    assert done.status == 1 and "another site" in done.err and "--db-table" in done.err
    assert run("run", shrubs, "-o", path, "--db-table", "my shrubs").status == 0
    assert run("run", site(tmp_path / "c", "Trees", range(10, 15)), "-o", path).status == 0
    assert sql(path, f'SELECT (SELECT count(*) FROM {name}), count(*) FROM "my shrubs"') == [(5, 4)]


def test_a_rerun_with_other_options_replaces_the_table(path, tmp_path):
    wrapper = saved(SHOP, tmp_path)
    for options in [], ["--typed"], ["--fields", "price,sku"]:
        assert run("extract", wrapper, SHOP_PAGE, "-o", path, "--db-table", "t", *options).status == 0
    rows = sql(path, "SELECT * FROM t")
    assert len(rows) == 8 and rows[0][1:] == ("$32.95", "NT-6800")


def test_sites_may_share_a_table_by_appending(path):
    write(path, OLD, sites=[[["1"]]])
    write(path, NEW, sites=[[["2"]]], append=True)
    assert sql(path, "SELECT * FROM teas") == OLD + NEW
    assert "another site" in refused(path, NEW, sites=[[["2"]]])
    sql(path, "DELETE FROM teas")
    write(path, NEW, sites=[[["2"]]])
    assert sql(path, "SELECT * FROM teas") == NEW


def test_appending_other_columns(path):
    wider = Layout("teas", ("_source", "origin"), ("text", "text"))
    write(path, OLD)
    assert "--typed" in refused(path, [], TEAS._replace(types=("text", "text", "decimal")), append=True)
    assert "no column 'origin'" in refused(path, [], wider, append=True, sites=[[["2"]]])
    write(path, [("b", "India")], wider, append=True)
    assert sql(path, "SELECT * FROM teas") == [(*OLD[0], None), ("b", None, None, "India")]


def test_appending_to_a_table_of_the_users(path):
    sql(path, "CREATE TABLE teas (_source UNIQUE, name, price, seen DEFAULT 1)")
    write(path, OLD, append=True)
    assert "constraints" in refused(path, NEW + OLD, append=True)
    assert "did not write" in refused(path, NEW)
    assert sql(path, "SELECT * FROM teas") == [(*OLD[0], 1)]


@pytest.mark.parametrize("types", [TEAS.types, ("text", "text", "integer")], ids=["same columns", "other types"])
def test_indexes_and_triggers_stay(path, types):
    write(path, OLD)
    sql(path, "CREATE TABLE log (name)")
    sql(path, "CREATE INDEX by_price ON teas (price)")
    sql(path, "CREATE TRIGGER logged AFTER INSERT ON teas BEGIN INSERT INTO log VALUES (new.name); END")
    write(path, NEW, TEAS._replace(types=types))
    assert sql(path, "SELECT name FROM teas INDEXED BY by_price") == sql(path, "SELECT * FROM log") == [("Assam",)]
    assert "your index" in refused(path, [], Layout("teas", TEAS.columns[:2], types[:2]))


def test_a_column_of_the_users_stays_and_its_values_are_never_lost(path):
    write(path, OLD)
    sql(path, "ALTER TABLE teas ADD COLUMN note TEXT DEFAULT 'none'")
    sql(path, "ALTER TABLE teas ADD COLUMN twice AS (2 * price)")
    write(path, NEW)
    assert sql(path, "SELECT * FROM teas") == [(*NEW[0], "none", 14)]
    assert "your column 'note'" in refused(path, [], Layout("teas", ("_source",), ("text",)))
    sql(path, "UPDATE teas SET note = 'tasty'")
    assert "values of your column 'note'" in refused(path, OLD)
    write(path, OLD, append=True)
    assert sql(path, "SELECT note FROM teas") == [("tasty",), ("none",)]


def test_a_table_of_the_first_release(path):
    sql(path, 'CREATE TABLE "teas" (/* written by roadrunner */ "_source" TEXT, "name" TEXT, "price" TEXT)')
    sql(path, "INSERT INTO teas VALUES ('a', 'Keemun', '5')")
    assert "'price'" in refused(path, [], Layout("teas", TEAS.columns[:2], TEAS.types[:2]))
    write(path, NEW)
    assert sql(path, "SELECT * FROM teas") == NEW


def test_a_table_that_the_user_renamed_is_left_alone(path):
    write(path, OLD)
    sql(path, "ALTER TABLE teas RENAME TO last_year")
    write(path, NEW)
    assert sql(path, "SELECT * FROM last_year UNION ALL SELECT * FROM teas") == OLD + NEW


def test_children_never_point_to_the_wrong_parents(path, tmp_path):
    wrapper, (first, second, *_) = saved(AUTHORS, tmp_path), sorted(AUTHORS.iterdir())
    for options in [first], [first], [second, "--append"]:
        assert run("extract", wrapper, *options, "--all-tables", "-o", path, "--db-table", "my").status == 0
    pairs = sql(path, "SELECT e._source, b._source FROM my_editions e LEFT JOIN my_books b ON b._id = e._parent_id")
    assert set(pairs) == {(str(first), str(first)), (str(second), str(second))}
    assert len(pairs) == sum(
        bool(row["binding"]) for row in wrapper_of(AUTHORS).rows([first, second], table="editions")
    )
    before = path.read_bytes()
    done = run("extract", wrapper, second, "--table", "books", "-o", path, "--db-table", "my_books")
    assert done.status == 1 and "'my_editions'" in done.err and path.read_bytes() == before


def test_two_runs_that_create_one_database_keep_both_tables(path):
    with table_writer(path, "sqlite", [TEAS]) as slow:
        slow.write("teas", OLD)
        write(path, NEW, TEAS._replace(name="more"))
    assert sql(path, "SELECT * FROM teas UNION ALL SELECT * FROM more") == OLD + NEW


def test_a_database_that_appears_at_the_last_moment_is_kept(path, monkeypatch):
    def after_another_run(*_):
        sql(path, "CREATE TABLE mine AS SELECT 1")
        raise FileExistsError

    monkeypatch.setattr("os.link", after_another_run)
    write(path, OLD)
    assert (sql(path, "SELECT * FROM mine"), sql(path, "SELECT * FROM teas")) == ([(1,)], OLD)
    assert list(path.parent.iterdir()) == [path]


def test_an_empty_file_becomes_the_database(path):
    path.touch()
    write(path, OLD)
    assert sql(path, "SELECT * FROM teas") == OLD


@pytest.mark.parametrize("option", [["--append"], ["--db-table", "t"]])
def test_the_options_of_a_database_are_refused_elsewhere(tmp_path, option):
    assert run("extract", saved(SHOP, tmp_path), SHOP, "-o", tmp_path / "a.csv", *option).status == 2
