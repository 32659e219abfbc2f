"""What the commands promise: their output, messages and exit status."""

import json
import os
import re
import subprocess
import sys

import pytest
from command import AUTHORS, ROOT, SHOP, SHOP_PAGE, TELESCOPES, run, saved, shop_page, write_pages
from lxml import etree

NOT_FOUND = "<html><title>404 Not Found</title><h1>Not Found</h1><p>There is no such page."


@pytest.fixture
def shop(tmp_path):
    return saved(SHOP, tmp_path)


def test_run_is_infer_then_extract(tmp_path):
    assert run("infer", SHOP, "-o", tmp_path / "w.json")[:2] == (0, "")
    done = run("run", SHOP)
    assert (done.status, done.out) == (0, run("extract", tmp_path / "w.json", SHOP).out)
    assert done.out.startswith("_source,") and len(done.rows) == 40
    assert "main table: products, one row a record" in done.err


def test_run_reads_standard_input():
    done = run("run", "-", stdin=SHOP_PAGE.read_bytes())
    assert [row["_source"] for row in done.rows] == ["-"] * 8


def test_run_reads_a_piped_list_only_once(monkeypatch):
    monkeypatch.setattr("roadrunner.cli.infer.REMEMBERED", 2)
    reader, writer = os.pipe()
    os.write(writer, b"\n".join(map(bytes, SHOP.iterdir())))
    os.close(writer)
    with os.fdopen(reader):
        assert len(run("run", f"@/dev/fd/{reader}").rows) == 40


def test_rows_keep_input_order_and_duplicates(shop):
    pages = [SHOP / "page-2.html", SHOP_PAGE, SHOP_PAGE]
    assert [row["_source"] for row in run("extract", shop, *pages).rows] == [str(pages[0])] * 10 + [str(SHOP_PAGE)] * 16


def test_json_lines_have_one_object_a_page(shop, tmp_path):
    write_pages(tmp_path, {"gone.html": NOT_FOUND})
    done = run("extract", shop, SHOP_PAGE, tmp_path / "gone.html", "--format", "jsonl")
    good, bad = map(json.loads, done.out.splitlines())
    assert list(good)[:2] == ["_source", "_fit"] and good["products"][2]["rating"] is None
    assert list(bad) == ["_source", "_fit", "_error"]
    assert done.status == 3 and "gone.html: it does not fit" in done.err


def test_fields_separator_and_bom(tmp_path):
    options = ["--fields", "_source,binding,born", "--list-separator", ";", "--bom"]
    done = run("extract", saved(AUTHORS, tmp_path), AUTHORS / "emily-bronte.html", *options)
    assert done.out.startswith("\ufeff_source,binding,born\n")
    assert done.values == [["Hardback;Paperback", "1818"]]


@pytest.mark.parametrize(
    ("head", "options", "site"),
    [
        ('<link rel=canonical href="https://c.example/a">', [], "c"),
        ('<link rel=canonical href="https://c.example/a"><base href="https://b.example/">', [], "b"),
        ('<base href="https://b.example/">', ["--base-url", "https://a.example"], "a"),
    ],
)
def test_absolute_urls(shop, head, options, site):
    page = shop_page("<TITLE>", head + "<TITLE>").encode()
    assert run("extract", shop, "-", stdin=page).rows[0]["url"] == "/tea/jade-lantern-keemun"
    row = run("extract", shop, "-", "--absolute-urls", *options, stdin=page).rows[0]
    assert row["url"] == f"https://{site}.example/tea/jade-lantern-keemun"


def test_formulas_are_neutralized_in_csv_only(shop):
    page = shop_page("NT-6800", "=1+1").replace("NT-7401", "-5").encode()
    assert [row["sku"] for row in run("extract", shop, "-", stdin=page).rows[:2]] == ["'=1+1", "-5"]
    assert run("extract", shop, "-", "--allow-formulas", stdin=page).rows[0]["sku"] == "=1+1"
    assert '"sku": "=1+1"' in run("extract", shop, "-", "--format", "json", stdin=page).out


def test_a_repeated_warning_is_counted(shop, tmp_path):
    write_pages(tmp_path / "p", {f"{n}.html": shop_page("$32.95", f"Ask {n}") for n in range(30)})
    done = run("extract", shop, tmp_path / "p", "--typed", "--jobs", 1)
    assert done.status == 3 and [row["price"] for row in done.rows[:2]] == ["Ask 0", "20.95"]
    assert done.err.count("stays text") == 5 and "25 more like that: price" in done.err


def test_strict_keeps_the_earlier_output(shop, tmp_path):
    write_pages(tmp_path, {"gone.html": NOT_FOUND, "out.csv": "earlier"})
    done = run("extract", shop, SHOP, tmp_path / "gone.html", "--strict", "-o", tmp_path / "out.csv")
    assert done.status == 1 and (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "line",
    [
        "extract W",
        "extract W P -o out.doc",
        "extract W P --format xlsx",
        "extract W P --all-tables",
        "extract W P --all-tables -o out.csv",
        "extract W P --base-url https://a.example",
        "extract W P --absolute-urls --base-url a.example",
        "extract W P --encoding nope",
        "extract W P --max-page-size nan",
        "check W P -o out.csv",
        "show W --format json",
        "show W --grammar --xpath",
        "edit W",
    ],
)
def test_wrong_usage(shop, line, monkeypatch):
    monkeypatch.chdir(shop.parent)
    assert run(*({"W": shop, "P": SHOP}.get(word, word) for word in line.split()))[:2] == (2, "")
    assert list(shop.parent.iterdir()) == [shop]


def test_infer_names_strangers_and_cluster_sorts_them(tmp_path):
    mixed = [TELESCOPES, SHOP_PAGE, write_pages(tmp_path / "p", {"gone.html": NOT_FOUND})]
    done = run("infer", *mixed, "-o", tmp_path / "w.json")
    assert done.status == 3 and "gone.html" in done.err and "page-1.html" in done.err
    assert (tmp_path / "w.json").read_bytes() == saved(TELESCOPES, tmp_path).read_bytes()
    assert run("cluster", *mixed, "-o", tmp_path / "c").status == 0
    again = run("extract", tmp_path / "c/class-1.json", tmp_path / "c/class-1.pages")
    assert again.out == run("run", TELESCOPES).out


def test_check_tells_what_changed(shop):
    page = shop_page("Nothing here is for sale.", "All is for sale.").replace("<h1>", "<aside>Big news</aside><h1>")
    page = re.sub(r"NT-\d+", "", page)
    (report,) = json.loads(run("check", shop, "-", "--format", "json", stdin=page.encode()).out)
    assert report["empty_fields"] == ["sku"]
    assert "All is for sale" in str(report["changed_text"]) and "Big news" in str(report["unplaced"])
    assert (run("check", shop, SHOP).status, run("check", shop, TELESCOPES).status) == (0, 3)


def test_show_and_normalize(shop):
    assert re.search(r'sku +text +100% +"NT-', run("show", shop).out)
    assert "#PCDATA" in run("show", shop, "--grammar").out
    tree = etree.fromstring(run("normalize", SHOP_PAGE).out)
    assert tree.xpath("//h1/text()") == ["Loose teas"] and not tree.xpath("//script")
    assert "<h1>\nLoose teas\n</h1>" in run("normalize", SHOP_PAGE, "--tokens").out


def test_no_examples_keeps_values_out_of_the_file(tmp_path):
    run("infer", TELESCOPES, "-o", tmp_path / "w.json", "--no-examples")
    assert not re.search("Moonmoth|Figment|1,049", (tmp_path / "w.json").read_text("utf-8"))
    assert run("extract", tmp_path / "w.json", TELESCOPES).out == run("run", TELESCOPES).out


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "cli.py", "--help"]
    imported = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, text=True).stderr))
    assert "click" in imported and not imported & {"selectolax", "lxml", "rich", "regex", "html5lib", "chardet"}
