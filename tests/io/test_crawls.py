"""What crawlers and browsers hand over gives its pages, and every page that is lost is named."""

import gzip
import json
import random
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from command import SHOP, run, saved, shop_page
from crawls import (
    LONG_PAGE,
    PAGE,
    PNG,
    entry,
    har,
    json_lines,
    mhtml,
    names,
    outcomes,
    parquet,
    record,
    wacz,
    write,
    zipped,
)

from roadrunner.errors import PageError
from roadrunner.io.pages import open_page
from roadrunner.io.sources import ColumnNames, find_pages
from roadrunner.page.limits import MB, Limits
from roadrunner.page.parser import Parsing

A, B, C = (f"https://x.test/{name}" for name in "abc")
HTML = "Content-Type: text/html"
CHUNKED = f"{HTML}\r\nTransfer-Encoding: chunked"
CHUNKS = b"10;note\r\n%s\r\n%X\r\n%s\r\n" % (PAGE[:16], len(PAGE) - 16, PAGE[16:])
TEXT = PAGE.decode()


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


WHOLE_RECORDS = {
    "a true length": record(A, headers=f"{HTML}\r\nContent-Length: {len(PAGE)}"),
    "unpacked, with the packed length": record(A, headers=f"{HTML}\r\nContent-Encoding: gzip\r\nContent-Length: 9"),
    "chunks": record(A, CHUNKS + b"0\r\n\r\n", CHUNKED),
    "chunks with trailers": record(A, CHUNKS + b"0\r\nServer-Timing: 3\r\n\r\n", CHUNKED),
    "chunks already joined": record(A, PAGE, CHUNKED),
    "gzip and a line end": record(A, gzip.compress(PAGE) + b"\r\n", f"{HTML}\r\nContent-Encoding: gzip"),
    "after 100": record(A, before="HTTP/1.1 100 Continue\r\n\r\n"),
    "after 103": record(A, before="HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" * 2),
    "HTTP/2": record(A, status=None, before=f"HTTP/2 200\r\n{HTML}\r\n\r\n"),
    "many cookies": record(A, headers="Set-Cookie: a=b\r\n" * 150 + HTML),
    "a resource": record(A, status=None, kind="resource", extra=f"{HTML}\r\n"),
}
LOST_RECORDS = {
    "short of its length": (record(A, PAGE[:-9], f"{HTML}\r\nContent-Length: {len(PAGE)}"), "cut off"),
    "no last chunk": (record(A, CHUNKS, CHUNKED), "cut off"),
    "half a chunk": (record(A, CHUNKS[:-9], CHUNKED), "cut off"),
    "untyped and short": (record(A, PAGE[:-9], f"Content-Length: {len(PAGE)}"), "cut off"),
    "segmented": (
        record(A, PAGE[:30], extra="WARC-Segment-Number: 1\r\n")
        + record(A, PAGE[30:], status=None, kind="continuation", extra="WARC-Segment-Number: 2\r\n"),
        "several records",
    ),
    "a revisit": (record(A, b"", kind="revisit"), "unchanged"),
    "a bare revisit": (record(A, b"", status=None, kind="revisit"), "unchanged"),
    "304": (record(A, b"", "Server: x", "304 Not Modified"), "unchanged"),
    "206": (record(A, status="206 Partial Content"), "only a part"),
    "503": (record(A, status="503 Unavailable"), "status 503"),
    "429 as JSON": (record(A, b"{}", "Content-Type: application/json", "429 Too Many"), "status 429"),
    "403": (record(A, status="403 Forbidden"), "status 403"),
    "nothing after 100": (record(A, b"", status=None, before="HTTP/1.1 100 Continue\r\n\r\n"), "fetch failed"),
    "an empty answer": (record(A, b"", status=None), "no answer"),
}
PACKINGS = {
    "a.warc": bytes,
    "a.warc.gz": gzip.compress,
    "a.wacz": lambda warc: wacz(gzip.compress(warc)),
}


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize("warc", WHOLE_RECORDS.values(), ids=WHOLE_RECORDS)
def test_a_whole_record_is_read(warc, name):
    write({name: PACKINGS[name](warc + record(B))})
    assert outcomes(name) == [(A, PAGE), (B, PAGE)]


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize(("warc", "cause"), LOST_RECORDS.values(), ids=LOST_RECORDS)
def test_a_lost_page_is_named(warc, cause, name):
    write({name: PACKINGS[name](warc + record(B))})
    (url, error), following = outcomes(name)
    assert (url, following) == (A, (B, PAGE))
    assert cause in error


def test_what_never_was_a_page_raises_no_alarm():
    warc = [
        record("https://x.test/logo.png?v=2", status="503 Unavailable"),
        record("https://x.test/robots.txt", status="403 Forbidden"),
        record("https://x.test/favicon.ico", status="404 Not Found"),
        record("https://x.test/logo", b"", "Content-Type: image/png", kind="revisit"),
        record("https://x.test/ping", b"", status="204 No Content"),
        record("dns:x.test", b"x.test. IN A", status=None, extra="Content-Type: text/dns\r\n"),
        record("metadata://log", b"Done", status=None, kind="resource", extra="Content-Type: text/plain\r\n"),
        record(A),
    ]
    write({"a.warc": b"".join(warc)})
    absences = Counter()
    assert (outcomes("a.warc", absences=absences), absences) == ([(A, PAGE)], {})


def crawl(name, fetches):
    """A file of this name with these fetches, each a URL, a page and a status."""
    if name.endswith((".warc", ".wacz")):
        return PACKINGS["a" + name[-5:]](b"".join(record(url, body, status=status) for url, body, status in fetches))
    if name.endswith(".har"):
        return har(*(entry(*fetch) for fetch in fetches))
    rows = [{"url": url, "html": body.decode(), "status": status} for url, body, status in fetches]
    if name.endswith(".json"):
        return json.dumps(rows, indent=1).encode()
    return {".jsonl": json_lines, ".parquet": parquet}[Path(name).suffix](*rows)


CRAWLS = ["a.warc", "a.wacz", "a.har", "a.json", "a.jsonl", "a.parquet"]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("name", CRAWLS)
def test_a_crawl_gives_the_table_of_its_pages(name, jobs, tmp_path):
    pages = sorted(SHOP.iterdir())
    fetches = [(f"https://x.test/{page.name}", page.read_bytes(), 200) for page in pages]
    write({f"crawls/{name}": crawl(name, [(A, PAGE, 301), *fetches, (B, PAGE, 404), (C, PAGE, 302)])})
    extract = "extract", saved(SHOP, tmp_path), "--absolute-urls", "--jobs", jobs
    done, clean = run(*extract, "crawls"), run(*extract, SHOP, "--base-url", A)
    assert (done.status, done.values) == (0, clean.values)
    assert done.rows[0]["_source"] == fetches[0][0]
    assert done.err.count("passed over 2 redirects and 1 page not found") == 1


@pytest.mark.parametrize("name", CRAWLS)
def test_a_failed_fetch_gives_status_3(name):
    fetches = [(f"https://x.test/{page.name}", page.read_bytes(), 200) for page in sorted(SHOP.iterdir())]
    write({name: crawl(name, [*fetches, (A, PAGE, 503), (B, PAGE, 301)])})
    done = run("run", name)
    assert done.status == 3
    assert f"skipped {A}: the fetch failed with HTTP status 503" in done.err
    assert done.err.count("passed over 1 redirect\n") == 1


@pytest.mark.parametrize("name", CRAWLS)
def test_a_crawl_is_known_without_its_extension_and_listed_by_its_members(name):
    write({"download": crawl(name, [(A, PAGE, 200), (B, PAGE, 200)])})
    assert names("download") == [A, B]
    assert names(f"download/{'archive/data-0.warc.gz/' * name.endswith('wacz')}2/{B}") == [B]


@pytest.mark.parametrize("name", CRAWLS)
def test_limits_hold_in_a_crawl(name, tmp_path):
    write({name: crawl(name, [(A, PAGE + b" " * 2 * MB, 200), (B, shop_page().encode(), 200)])})
    for size in 1, 0.1:
        done = run("extract", saved(SHOP, tmp_path), name, "--max-page-size", size)
        assert (done.status, {row["_source"] for row in done.rows}) == (3, {B})
        assert "--max-page-size" in done.err


@pytest.mark.parametrize("name", ["a.wacz", "a.har.gz", "a.jsonl.gz"])
def test_a_bomb_in_a_crawl_is_refused(name):
    data = crawl(name.removesuffix(".gz"), [(A, PAGE + b" " * 8 * MB, 200)])
    write({name: gzip.compress(data) if name.endswith(".gz") else data})
    assert "--max-unpacked-size" in outcomes(name, limits=Limits(unpacked_bytes=MB))[0][1]


def test_a_damaged_warc_in_a_wacz_does_not_touch_the_next():
    write({"a.wacz": wacz(gzip.compress(record(A))[:-20], gzip.compress(record(B)))})
    *_, (name, error), following = outcomes("a.wacz")
    assert (name, "damaged" in error, following) == ("a.wacz/archive/data-0.warc.gz", True, (B, PAGE))


def test_har():
    entries = [
        entry(A, gzip.compress(PAGE), as_base64=True),
        entry(B, status=304),
        entry("https://x.test/logo", PNG, media_type="image/png", as_base64=True),
        entry("https://ads.test/track", b"", 0, "", _resourceType="xhr"),
        entry(C, b""),
        entry(C, b"", 0, "", _resourceType="document"),
        {"request": {}},
    ]
    write({"a.har": b"\xef\xbb\xbf" + har(*entries)})
    first, second, *lost = outcomes("a.har")
    assert [first, second] == [(A, PAGE), (B, TEXT)]
    assert [name for name, _ in lost] == [C, C, "a.har/7"]
    assert all(cause in error for cause, (_, error) in zip(["no content", "no answer", "damaged"], lost, strict=True))


def test_a_har_with_long_entries_and_half_characters():
    script = entry("https://x.test/app", media_type="text/plain")
    script["response"]["content"]["text"] = "\udc00 \ud83d"
    write({"a.har": har(script, entry(A, LONG_PAGE), entry(B), entry(C, LONG_PAGE))})
    assert outcomes("a.har") == [(A, LONG_PAGE.decode()), (B, TEXT), (C, LONG_PAGE.decode())]


@pytest.mark.parametrize(("name", "start"), [("a.har", b'{"log": {"entries": ['), ("a.jsonl", b'{"html": ')])
def test_endless_nesting_is_damage(name, start):
    write({name: start + b"[" * 100_000})
    assert "damaged" in outcomes(name)[0][1]


RUSSIAN = "Чёрный чай с бергамотом"
STORED_TEXT = {
    "text.har": lambda html: har(entry(A, html.encode(), media_type="text/html; charset=koi8-r")),
    "bytes.har": lambda html: har(entry(A, html.encode("koi8-r"), 200, "text/html; charset=koi8-r", as_base64=True)),
    "a.jsonl": lambda html: json_lines({"url": A, "html": html}),
    "a.mhtml": lambda html: mhtml(A, html.encode("koi8-r"), charset="; charset=koi8-r"),
    "base64.mht": lambda html: mhtml(A, html.encode(), "base64"),
    "binary.mhtml.gz": lambda html: gzip.compress(mhtml(A, html.encode(), "binary")),
    "mhtml-named.html": lambda html: mhtml(A, html.encode()),
    "mhtml.zip": lambda html: zipped({"a.mhtml": mhtml(A, html.encode())}),
}


@pytest.mark.parametrize("name", STORED_TEXT)
def test_text_and_address_come_through(name, tmp_path):
    write({f"saved/{name}": STORED_TEXT[name](shop_page("Jade Lantern Keemun", RUSSIAN))})
    done = run("extract", saved(SHOP, tmp_path), "saved", "--absolute-urls")
    assert (done.status, done.rows[0]["url"]) == (0, "https://x.test/tea/jade-lantern-keemun")
    assert RUSSIAN in done.values[0]


@pytest.mark.parametrize(("name", "table"), [("a.jsonl", json_lines), ("a.parquet", parquet)])
def test_columns(name, table, tmp_path):
    write({name: table({"page": A, "source": shop_page(), "text": "Tea"})})
    extract = "extract", saved(SHOP, tmp_path), name
    assert "name one with --html-column (it has: page, source, text)" in run(*extract).err
    assert run(*extract, "--html-column", "source").rows[0]["_source"] == f"{name}/1"
    assert run(*extract, "--html-column", "source", "--url-column", "page").rows[0]["_source"] == A
    assert "no address column" in outcomes(name, columns=ColumnNames("address", "source"))[0][1]
    write({name: table({"URL": A, "content": "Tea", "body": TEXT}, {"URL": B, "content": "Tea", "body": None})})
    assert outcomes(name) == [(A, TEXT), (B, "the row has no HTML; fetch it again")]


CRAWLERS = {
    "firecrawl": {"html": None, "rawHtml": TEXT, "metadata": {"sourceURL": A, "statusCode": 200}},
    "a followed redirect": {"url": A, "html": TEXT, "status_code": 301, "redirected_url": B},
    "the last status": {"url": A, "html": TEXT, "status_code": 302, "redirected_status_code": 200},
    "a data frame": {"url": A, "html": TEXT, "status": 200.0},
    "an item loader": {"url": [A], "body": [TEXT]},
}
FORMS = {
    "a.jsonl": json_lines,
    "a.parquet": parquet,
    "lines.json": lambda row: json_lines(row, row),
    "array.json": lambda row: b"\xef\xbb\xbf" + json.dumps([row]).encode(),
    "wide.json": lambda row: json.dumps([row]).encode("utf-16"),
    "object.json": lambda row: json.dumps(row, indent=1).encode(),
    "answer.json": lambda row: json.dumps({"success": True, "data": row}).encode(),
    "answers.json": lambda row: json.dumps({"status": "completed", "data": [row], "next": None}).encode(),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("row", CRAWLERS.values(), ids=CRAWLERS)
def test_the_rows_of_crawlers(row, name):
    write({f"p/{name}": FORMS[name](row)})
    assert set(outcomes("p")) == set(outcomes(f"p/{name}")) == {(A, TEXT)}


@pytest.mark.parametrize(
    "failure", [{"status": 503.0}, {"status": "503"}, {"metadata": {"statusCode": 429}}, {"success": False}]
)
def test_a_failed_fetch_in_a_row(failure):
    write({"a.jsonl": json_lines({"url": A, "html": TEXT, **failure})})
    assert "the fetch failed" in outcomes("a.jsonl")[0][1]


def test_links_start_from_where_a_redirect_led():
    write({"a.jsonl": json_lines(CRAWLERS["a followed redirect"])})
    assert next(find_pages(["a.jsonl"], Limits())).read(Limits()).url == B


def test_a_har_entry_that_is_cut_short_or_has_no_body_by_nature():
    cut, loose, head = entry(A, PAGE[:-18]), entry(B), entry(C, b"")
    cut["response"]["content"]["size"] = loose["response"]["content"]["size"] = len(PAGE) + 9
    head["request"]["method"] = "HEAD"
    write({"a.har": har(cut, loose, head)})
    (name, error), whole = outcomes("a.har")
    assert (name, "only a part" in error, whole) == (A, True, (B, TEXT))


ORIGINAL = "WARC-Record-ID: <urn:1>\r\nWARC-Date: 2026\r\nWARC-Payload-Digest: sha1:X\r\n"
REVISITS = {
    "by digest": {"extra": "WARC-Payload-Digest: sha1:X\r\n"},
    "by id": {"extra": "WARC-Refers-To: <urn:1>\r\n", "status": None},
    "by address": {"extra": f"WARC-Refers-To-Target-URI: {A}\r\nWARC-Refers-To-Date: 2026\r\n", "status": "304 No"},
}
WARCS = {
    "a.warc": b"".join,
    "whole.warc.gz": lambda records: gzip.compress(b"".join(records)),
    "each.warc.gz": lambda records: b"".join(map(gzip.compress, records)),
    "a.wacz": lambda records: wacz(*map(gzip.compress, records)),
}


@pytest.mark.parametrize("name", WARCS)
@pytest.mark.parametrize("revisit", REVISITS.values(), ids=REVISITS)
def test_a_revisit_is_the_page_that_it_refers_to(revisit, name):
    again = record(B, b"", kind="revisit", **revisit)
    write({name: WARCS[name]([record(C, LONG_PAGE), again, record(A, extra=ORIGINAL), again])})
    assert outcomes(name)[1:] == [(B, PAGE), (A, PAGE), (B, PAGE)]
    assert [source.read(Limits()).url for source in find_pages([name], Limits())] == [C, B, A, B]


def test_a_warc_with_only_the_crawlers_log_is_a_fault_only_alone():
    log = record("metadata://wget.log", b"Done", status=None, kind="resource", extra="Content-Type: text/plain\r\n")
    write({"a-meta.warc": log, "a-00000.warc": record(A)})
    assert outcomes("a-00000.warc", "a-meta.warc") == [(A, PAGE)]
    assert "no HTML pages" in outcomes("a-meta.warc")[0][1]


@pytest.mark.parametrize("name", ["a.arc", "a.arc.gz", "download"])
def test_an_arc_file_is_refused_by_name(name):
    data = b"filedesc://a.arc 0.0.0.0 2005 text/plain 9\n1 0 Org\n\n%s 0.0.0.0 2005 text/html 53\n%s" % (
        A.encode(),
        PAGE,
    )
    write({f"p/{name}": gzip.compress(data) if name.endswith("gz") else data})
    assert all("ARC" in error for _, error in outcomes("p", f"p/{name}")) and len(names("p")) == 1


@pytest.mark.parametrize("folder", ["", "archive/"])
def test_a_wacz_of_wacz_files_is_refused_by_name(folder):
    inner = zipped({"archive/a.warc": record(A)}, zipfile.ZIP_STORED)
    write({"a.wacz": zipped({f"{folder}b.wacz": inner, "datapackage.json": b"{}"})})
    [(name, error)] = outcomes("a.wacz")
    assert (name, "inside an archive" in error) == (f"a.wacz/{folder}b.wacz", True)


def test_parquet_may_hold_bytes():
    write({"a.parquet": parquet({"url": A, "html": gzip.compress(PAGE)})})
    assert outcomes("a.parquet") == [(A, PAGE)]


def test_parquet_without_pyarrow_gives_the_remedy(monkeypatch):
    write({"a.parquet": parquet({"url": A, "html": TEXT})})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install" in outcomes("a.parquet")[0][1]


def test_a_bad_line_does_not_touch_the_others():
    good = json_lines({"url": A, "html": TEXT})
    write({"a.jsonl": b"\xef\xbb\xbf" + good + b"\r\n" + good[:30] + b"\n[1]\n" + good.strip()})
    assert [name for name, _ in outcomes("a.jsonl")] == [A, "a.jsonl/2", "a.jsonl/3", A]


def test_the_rows_before_damage_are_read():
    write({"a.jsonl.gz": gzip.compress(json_lines({"url": A, "html": TEXT * 20})) + b"junk"})
    first, (name, error) = outcomes("a.jsonl.gz")
    assert (first, name, "damaged" in error) == ((A, TEXT * 20), "a.jsonl.gz", True)


def test_tables_of_other_data_in_a_folder_are_passed_over():
    row = {"url": A, "text": "Tea"}
    write({"p/a.html": PAGE, "p/out.jsonl": json_lines(row), "p/out.parquet": parquet(row), "p/empty.jsonl": b""})
    write({"p/posts.json": json.dumps([{"link": A, "body": "<p>Tea"}]).encode(), "p/cut.json": b"[{", "p/n.json": b"5"})
    assert names("p") == ["p/a.html"]


NOT_HTML = {
    "api.html": (json.dumps({"html": TEXT}).encode(), "JSON"),
    "pages.csv": (b"url,html\nx," + PAGE, "a .csv file"),
    "app.js": (b"document.write('<html><p>a')", "a .js file"),
    "sheet.xlsx": (zipped({"a.xml": PAGE}), "a .xlsx file"),
    "feed": (b"<?xml version='1.0'?>\n<rss version='2.0'><item>a</item></rss>", "XML"),
    "catalog.xml": (b"<?xml version='1.0'?><catalog><item>a</item></catalog>", "a .xml file"),
    "logo.svg": (b"<svg><g/></svg>", "a .svg file"),
    "paper.html": (b"%PDF-1.7\n<< /Type /Page >>", "PDF"),
    "crawl.html": (record(A), "WARC"),
    "noise": (random.Random(0).randbytes(5000), "binary data"),
    "zeros.html": (bytes(100), "binary data"),
}


@pytest.mark.parametrize("name", NOT_HTML)
def test_other_files_are_refused_by_name(name):
    data, format = NOT_HTML[name]
    write({name: data})
    [(named, error)] = outcomes(name)
    assert named == name
    assert error.startswith(f"it is {format}") and "not an HTML page" in error


@pytest.mark.parametrize(
    "data",
    [b"<li>a", b"Warning: slow query\n" + PAGE, b"[1] Notice\n" + PAGE, b"<p>\0\1\2", b"<?xml version='1.0'?>" + PAGE],
)
def test_an_odd_start_is_still_a_page(data):
    write({"a.txt": data, "a.html": data})
    assert outcomes("a.txt", "a.html") == [("a.txt", data), ("a.html", data)]


PAGES = {url: PAGE.replace(b"Hello", url.encode() + LONG_PAGE[100:400]) for url in (A, B, C)}


def whole(name):
    if name.startswith("a.mhtml"):
        data = mhtml(A, PAGES[A])
    else:
        data = crawl(name.removesuffix(".gz"), [(url, page, 200) for url, page in PAGES.items()])
    return gzip.compress(data, mtime=0) if name.endswith(".gz") else data


def read(name, data):
    """Each page, or the error in its place."""
    write({name: data})
    for source in find_pages([name], Limits()):
        try:
            open_page(source, Parsing())
            page = source.read(Limits()).data
            yield page.encode(errors="replace") if isinstance(page, str) else page
        except PageError as error:
            yield error


DAMAGED = [*CRAWLS, "a.mhtml", "a.mhtml.gz", "a.har.gz", "a.jsonl.gz", "a.warc.gz"]


@pytest.mark.parametrize("name", DAMAGED)
def test_a_cut_file_gives_only_whole_pages_and_says_so(name):
    data, chance = whole(name), random.Random(0)
    pages = list(read(name, data))
    for end in (0, *chance.sample(range(len(data)), 100)):
        found = list(read(name, data[:end]))
        good = [each for each in found if isinstance(each, bytes)]
        assert good == pages[: len(good)], end
        # A plain file that is cut between two records is a shorter crawl, and nothing can tell.
        is_between = data[end:].lstrip().startswith((b"WARC/", b'{"url"'))
        assert good == pages or len(good) < len(found) or is_between, end


@pytest.mark.parametrize("name", DAMAGED)
def test_a_changed_byte_raises_no_other_error_and_checksums_find_it(name):
    data, chance = whole(name), random.Random(0)
    pages = list(read(name, data))
    for _ in range(100):
        changed = bytearray(data)
        changed[at := chance.randrange(len(data))] = chance.randrange(256)
        found = list(read(name, changed))
        is_named = any(isinstance(each, PageError) for each in found)
        if name.endswith((".gz", ".wacz", ".parquet")):
            assert is_named or found == pages, at
        else:
            # With no checksum, a byte in a page or in the words that call it one can change unseen.
            assert is_named or sum(page not in found for page in pages) <= 1, at
