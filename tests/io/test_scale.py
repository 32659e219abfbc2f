"""Archives, output formats, processes, threads and Dask all give the same rows."""

import csv
import gzip
import io
import json
import pickle
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import lxml.html
import pytest
from command import AUTHORS, SHOP, SHOP_PAGE, run, saved, shop_page, wrapper_of, write_pages
from dask_cluster import cluster  # noqa: F401
from warcio import StatusAndHeaders, WARCWriter

from roadrunner import batch


@pytest.fixture
def shop(tmp_path):
    return saved(SHOP, tmp_path)


def many_pages(folder, count):
    return write_pages(folder, {f"{n:03}.html": shop_page("NT-", f"N{n}-") for n in range(count)})


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_archives(shop, tmp_path, kind):
    archive = Path(shutil.make_archive(tmp_path / "site", kind, SHOP))
    assert sorted(run("run", archive).values) == sorted(run("extract", shop, SHOP).values)
    assert len(list(wrapper_of(SHOP).rows(archive))) == 40


def test_a_warc_file_gives_urls(shop, tmp_path):
    stream = io.BytesIO()
    writer = WARCWriter(stream, gzip=False)
    for status in "200 OK", "404 Not Found":
        headers = StatusAndHeaders(status, [("Content-Type", "text/html")], "HTTP/1.1")
        body = SHOP_PAGE.read_bytes()
        url = "https://a.example/teas"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
        )
    (tmp_path / "crawl.warc.gz").write_bytes(gzip.compress(stream.getvalue()))
    rows = run("extract", shop, tmp_path / "crawl.warc.gz", "--absolute-urls").rows
    assert [row["_source"] for row in rows] == ["https://a.example/teas"] * 8
    assert rows[0]["url"] == "https://a.example/tea/jade-lantern-keemun"


def first_prices(path):
    if path.suffix == ".parquet":
        return pytest.importorskip("pyarrow.parquet").read_table(path)["price"].to_pylist()[:2]
    if path.suffix == ".xlsx":
        return [cell.value for cell in pytest.importorskip("openpyxl").load_workbook(path).active["B"][1:3]]
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            return [price for (price,) in database.execute("SELECT price FROM products LIMIT 2")]
    if path.suffix == ".json":
        return [row["price"] for row in json.loads(path.read_bytes())[:2]]
    return [row["price"] for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t")][:2]


@pytest.mark.parametrize(
    ("format", "typed"),
    [
        ("tsv", ["Ask", "20.95"]),
        ("json", ["Ask", 20.95]),
        ("xlsx", ["Ask", 20.95]),
        ("sqlite", ["Ask", 20.95]),
        ("parquet", [None, Decimal("20.95")]),
    ],
)
def test_each_format_with_a_value_that_does_not_parse(shop, tmp_path, format, typed):
    path, page = tmp_path / f"out.{format}", shop_page("$32.95", "Ask").encode()
    arguments = "extract", shop, "-", "--table", "products", "--fields", "price", "-o", path
    assert run(*arguments, stdin=page).status == 0 and first_prices(path) == ["Ask", "$20.95"]
    done = run(*arguments, "--typed", stdin=page)
    assert done.status == 3 and "'Ask'" in done.err and first_prices(path) == typed
    assert ("is null" in done.err) == (format == "parquet")


def test_all_tables_join_back_into_the_flat_table(tmp_path):
    wrapper = saved(AUTHORS, tmp_path)
    assert run("extract", wrapper, AUTHORS, "--all-tables", "-o", tmp_path / "all.sqlite").status == 0
    query = """SELECT born, first_published, binding FROM editions
        JOIN books ON books._id = editions._parent_id JOIN page ON page._id = books._parent_id ORDER BY editions._id"""
    with closing(sqlite3.connect(tmp_path / "all.sqlite")) as database:
        joined = list(map(list, database.execute(query)))
    flat = run("extract", wrapper, AUTHORS, "--table", "editions", "--fields", "born,first_published,binding").values
    assert joined and joined == [row for row in flat if row[-1]]
    run("extract", wrapper, AUTHORS, "--all-tables", "-o", tmp_path / "all")
    assert {path.name for path in (tmp_path / "all").iterdir()} == {"page.csv", "books.csv", "editions.csv"}


def test_a_large_folder_is_sampled(tmp_path):
    done = run("run", many_pages(tmp_path, 30), "--sample", 3, "--jobs", 1)
    assert "from 3 of 30 pages" in done.err and len(done.rows) == 240


def test_jobs_give_the_same_bytes(shop, tmp_path):
    folder = write_pages(many_pages(tmp_path / "p", 40), {"020-empty.html": ""})
    alone = run("extract", shop, folder, "--jobs", 1)
    assert alone.status == 3 and run("extract", shop, folder, "--jobs", 2) == alone


def test_lxml_trees_reach_workers():
    trees = [lxml.html.parse(path) for path in SHOP.iterdir()]
    assert list(wrapper_of(SHOP).rows(trees, jobs=2)) == list(wrapper_of(SHOP).rows(trees))


def test_a_pickled_wrapper_is_shared_between_threads():
    pages, wrapper = sorted(AUTHORS.iterdir()) * 10, wrapper_of(AUTHORS)
    copy = pickle.loads(pickle.dumps(wrapper))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy.extract, pages)) == list(map(wrapper.extract, pages))
        assert list(copy.rows(pages, executor=pool)) == list(wrapper.rows(pages))


def test_dask_gives_the_same_output_though_a_worker_is_killed(cluster, shop, tmp_path, monkeypatch):  # noqa: F811
    folder = many_pages(tmp_path / "p", 150)
    expected = run("extract", shop, folder, "--jobs", 1)
    share_out = batch.ordered_map

    def with_a_death(*arguments, **options):
        for number, result in enumerate(share_out(*arguments, **options)):
            if number == 10:
                cluster.workers[0].kill()
            yield result

    with cluster.client() as client:
        assert list(wrapper_of(SHOP).rows(folder, executor=client)) == list(wrapper_of(SHOP).rows(folder))
    monkeypatch.setattr(batch, "ordered_map", with_a_death)
    assert run("extract", shop, folder, "--scheduler", cluster.address) == expected
    assert cluster.workers[0].poll() is not None
