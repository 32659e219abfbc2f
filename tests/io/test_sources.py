"""Arguments become named sources, and a bad page is named without stopping the rest."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from crawls import LIMITS, LONG_PAGE, PAGE, PNG, names, outcomes, record, tarred, write, zipped

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.io.sources import Document, find_pages, list_entry
from roadrunner.page.limits import MB, Limits

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs links, pipes and arbitrary bytes in file names")


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


SITE_PAGES = {
    "A.HTM": PAGE,
    "b [1] & é.html": PAGE,
    "c.xhtml": PAGE,
    "d.html.gz": gzip.compress(PAGE),
    "item.php?id=3": b"Warning: slow query\n" + PAGE,
    "plain": b"\xef\xbb\xbf<!-- saved -->\n" + PAGE,
    "sub/e.aspx": PAGE,
    "wide": PAGE.decode().encode("utf-16"),
}
SITE_CLUTTER = {
    ".DS_Store": bytes(40),
    "._c.xhtml": bytes(40),
    ".git/x.html": PAGE,
    "__MACOSX/x.html": PAGE,
    "api": b'{"page": "<html>"}',
    "app.js": PAGE,
    "c_files/frame.html": PAGE,
    "feed.xml": b"<?xml version='1.0'?><rss></rss>",
    "logo": PNG,
    "logo.png": PNG,
    "notes.txt": b"Saved on Monday",
}
SITE = SITE_PAGES | SITE_CLUTTER
CONTAINERS = {
    "site.zip": zipped,
    "stored.ZIP": lambda files: zipped(files, zipfile.ZIP_STORED),
    "site.tar": tarred,
    "site.tgz": lambda files: gzip.compress(tarred(files)),
    "site.tar.bz2": lambda files: bz2.compress(tarred(files)),
    "site.tar.xz": lambda files: lzma.compress(tarred(files)),
    "download": lambda files: gzip.compress(tarred(files)),
}


@pytest.mark.parametrize("container", ["site", *CONTAINERS])
def test_pages_are_found_and_clutter_is_passed_over(container):
    if container in CONTAINERS:
        write({container: CONTAINERS[container](SITE)})
    else:
        write({f"site/{name}": data for name, data in SITE.items()})
    expected = SITE_PAGES | {"d.html.gz": PAGE}
    assert outcomes(container) == [(f"{container}/{name}", data) for name, data in expected.items()]


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_files_folder_is_read_in_an_archive_as_it_is_when_unpacked(container):
    pages = ["crawl/html_files/a.html", "saved/z.html"]
    files = dict.fromkeys(["about.txt", pages[0], "saved/a_files/frame.html", pages[1]], PAGE) | {"about.txt": b"Notes"}
    write({container: CONTAINERS[container](files)} | {f"unpacked/{name}": data for name, data in files.items()})
    for place in container, "unpacked":
        assert names(place) == [f"{place}/{page}" for page in pages]


def zstd(data):
    return pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd").compress(data)


STREAMS = {
    "gzip with zeros": lambda a, b: gzip.compress(a) + bytes(512) + gzip.compress(b) + bytes(100_000),
    "bzip2": lambda a, b: bz2.compress(a) + bz2.compress(b"") + bz2.compress(b),
    "xz with padding": lambda a, b: lzma.compress(a) + bytes(8) + lzma.compress(b) + bytes(4),
    "zstd with frames to skip": lambda a, b: b"".join(b"P*M\x18\2\0\0\0ab" + zstd(each) for each in (a, b)),
}


@pytest.mark.parametrize("pack", STREAMS.values(), ids=STREAMS)
def test_every_compressed_stream_is_read(pack):
    write({"a.html": pack(PAGE, LONG_PAGE), "a.warc": pack(*TWO_RECORDS)})
    assert [data for _, data in outcomes("a.html", "a.warc")] == [PAGE + LONG_PAGE, PAGE, LONG_PAGE]


ARGUMENTS = {
    "in the order given": (["p/b.html", Path("p/a.html")], ["p/b.html", "p/a.html"]),
    "as typed": (["./p/sub/"], ["./p/sub/c.html"]),
    "twice": (["p/a.html", "p/a.html"], ["p/a.html", "p/a.html"]),
    "a glob": (["p/*.html"], ["p/a.html", "p/b.html"]),
    "a glob with folders": (["p/*"], ["p/a.html", "p/b.html", "p/sub/c.html"]),
    "a glob as typed": (["./p/../p/[a].html"], ["./p/../p/a.html"]),
    "a glob for assets": (["p/*_files/*"], ["p/a_files/ad.html"]),
    "a deep glob": (["p/**/*.html"], ["p/a.html", "p/b.html", "p/sub/c.html"]),
    "everything below, once": (["p/**"], ["p/a.html", "p/b.html", "p/sub/c.html"]),
    "a name that looks like a glob": (["[x].html"], ["[x].html"]),
    "a name that looks like a list": (["@x.html"], ["@x.html"]),
    "an asset folder by name": (["p/a_files"], ["p/a_files/ad.html"]),
    "the user's own _files folder": (["crawl"], ["crawl/html_files/a.html"]),
    "an archive in a folder": (["packed"], ["packed/a.zip/html_files/a.html"]),
    "a member": (["packed/a.zip/html_files/a.html"], ["packed/a.zip/html_files/a.html"]),
    "a list": (["@list.txt"], ["p/b.html", "[x].html"]),
    "a list beside its pages": (["p/group.pages"], ["p/a.html"]),
}


@pytest.mark.parametrize(("arguments", "expected"), ARGUMENTS.values(), ids=ARGUMENTS)
def test_arguments(arguments, expected):
    pages = ["p/a.html", "p/b.html", "p/sub/c.html", "p/a_files/ad.html", "[x].html", "x.html", "@x.html"]
    write(dict.fromkeys([*pages, "crawl/html_files/a.html"], PAGE))
    write({"p/logo.png": PNG, "list.txt": b"p/b.html\r\n\r\n[x].html", "p/group.pages": b"a.html\n"})
    write({"packed/a.zip": zipped({"html_files/a.html": PAGE})})
    assert outcomes(*arguments) == [(name, PAGE) for name in expected]


WRONG_ARGUMENTS = {
    "missing.html": "no such file",
    "": "no such file",
    "a.html/b": "no such file",
    "https://example.invalid/?q=1": "download",
    "*.htm": "no pages match",
    "images": "no pages in the folder",
    "@missing.txt": "no such list",
    "empty.pages": "is empty",
    "@images/logo.png": "not UTF-8 text",
}


@pytest.mark.parametrize(("argument", "cause"), WRONG_ARGUMENTS.items())
def test_wrong_arguments_fail_before_any_page(argument, cause):
    write({"a.html": PAGE, "images/logo.png": PNG, "empty.pages": b"\n"})
    with pytest.raises(RoadrunnerError, match=cause):
        find_pages(["a.html", argument], LIMITS)


def halved(data):
    return data[: len(data) // 2]


TWO = {"a.html": PAGE, "b.html": LONG_PAGE}
TWO_RECORDS = [record("http://x.test/a"), record("http://x.test/b", LONG_PAGE)]
BAD_FILES = {
    "binary.html": (PNG, "binary"),
    "logo.png": (PNG, "binary"),
    "cut-later-stream.html.bz2": (bz2.compress(PAGE) + b"C" + bz2.compress(PAGE)[1:], "damaged"),
    "cut-later-stream.html.xz": (lzma.compress(PAGE) + b"C" + lzma.compress(PAGE)[1:], "damaged"),
    "cut.html.gz": (halved(gzip.compress(LONG_PAGE)), "damaged"),
    "cut.html.xz": (halved(lzma.compress(LONG_PAGE)), "damaged"),
    "cut.zip": (halved(zipped(TWO)), "damaged"),
    "altered.zip": (zipped(TWO, zipfile.ZIP_STORED).replace(b"Hello", b"Jello"), "damaged"),
    "cut.tar": (halved(tarred(TWO)), "damaged"),
    "cut-between-members.tar": (tarred(TWO)[:1024], "damaged"),
    "bad-header.tar": (tarred(TWO).replace(b"b.html", b"c.html"), "damaged"),
    "cut.tar.gz": (halved(gzip.compress(tarred(TWO))), "damaged"),
    "no-checksum.tar.gz": (gzip.compress(tarred(TWO))[:-4], "damaged"),
    "cut.warc": (halved(b"".join(TWO_RECORDS)), "damaged"),
    "cut-in-headers.warc": (TWO_RECORDS[0] + TWO_RECORDS[1][:40], "damaged"),
    "cut-after-headers.warc": (TWO_RECORDS[0] + TWO_RECORDS[1].partition(b"HTTP/")[0], "damaged"),
    "wrong-length.warc": (TWO_RECORDS[0].replace(b"Hello", b"Hello there") + TWO_RECORDS[1], "damaged"),
    "cut.warc.gz": (halved(b"".join(map(gzip.compress, TWO_RECORDS))), "damaged"),
    "partial.warc": (record("http://x.test/", extra="WARC-Truncated: length\r\n"), "only a part"),
    "text.zip": (b"not an archive", "damaged"),
    "text.warc": (b"not an archive", "damaged"),
    "empty.tar": (b"", "damaged"),
    "images.zip": (zipped({"logo.png": PNG}), "no HTML pages"),
    "nested.zip": (zipped({"inner.zip": zipped(TWO)}), "inside an archive"),
    "stale.pages": (b"gone.html", "not there"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_the_batch_goes_on(name, capsys):
    data, cause = BAD_FILES[name]
    write({name: data, "good.html": PAGE})
    *_, (_, error), last = outcomes(name, "good.html")
    assert isinstance(error, str)
    assert cause in error
    assert last == ("good.html", PAGE)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["site.zip", "site.tar", "site.tgz", "site.tar.xz", "site.warc", "site.warc.gz"])
def test_random_damage_raises_only_page_errors(name):
    records = [record(f"http://x.test/{number}") for number in range(3)]
    warcs = {"site.warc": b"".join(records), "site.warc.gz": b"".join(map(gzip.compress, records))}
    whole = warcs.get(name) or CONTAINERS[name](SITE_PAGES)
    chance = random.Random(0)
    for _ in range(150):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        write({name: data})
        assert outcomes(name)


BIG = PAGE + b" " * (2 * MB)
BIG_FILES = {
    "a.html": lambda: BIG,
    "a.html.gz": lambda: gzip.compress(BIG),
    "a.zip": lambda: zipped({"a.html": BIG}),
    "a.tar": lambda: tarred({"a.html": BIG}),
    "a.tgz": lambda: gzip.compress(tarred({"a.html": BIG})),
    "a.warc.gz": lambda: gzip.compress(record("http://x.test/", BIG)),
    "a.warc": lambda: record("http://x.test/", gzip.compress(BIG), "Content-Type: text/html\r\nContent-Encoding: gzip"),
}


@pytest.mark.parametrize("name", BIG_FILES)
def test_page_size_limit(name):
    write({name: BIG_FILES[name]()})
    [(_, error)] = outcomes(name, limits=Limits(page_bytes=MB))
    assert "--max-page-size" in error
    assert outcomes(name)[0][1] == BIG


@pytest.mark.parametrize("name", ["a.html.gz", "a.zip", "a.tgz", "a.warc.gz", "a.warc"])
def test_unpacked_size_limit(name):
    write({name: BIG_FILES[name]()})
    [(_, error)] = outcomes(name, limits=Limits(unpacked_bytes=MB))
    assert "--max-unpacked-size" in error


@pytest.mark.parametrize("name", ["site.zip", "site.tgz"])
def test_an_ordinary_archive_may_pass_the_unpacked_size(name):
    write({name: CONTAINERS[name]({f"{number}.html": LONG_PAGE for number in range(8)})})
    assert [data for _, data in outcomes(name, limits=Limits(unpacked_bytes=MB))] == [LONG_PAGE] * 8


HTML = "Content-Type: text/html"
CRAWL = [
    record("http://x.test/", kind="request"),
    record("http://x.test/plain", headers='content-type: TEXT/HTML; charset="Shift_JIS"'),
    record("http://x.test/missing", status="404 Not Found"),
    record("http://x.test/moved", status="301 Moved"),
    record("http://x.test/logo", PNG, "Content-Type: image/png"),
    record("http://x.test/untyped", headers="Server: x"),
    record("http://x.test/untyped-logo", PNG, "Server: x"),
    record("http://x.test/gzip", gzip.compress(PAGE), f"{HTML}\r\nContent-Encoding: gzip"),
    record("http://x.test/deflate", zlib.compress(PAGE), f"{HTML}\r\nContent-Encoding: deflate"),
    record("http://x.test/raw-deflate", zlib.compress(PAGE)[2:-4], f"{HTML}\r\nContent-Encoding: deflate"),
    record("http://x.test/stored-unpacked", PAGE, f"{HTML}\r\nContent-Encoding: br"),
    record(
        "http://x.test/chunked", b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE), f"{HTML}\r\nTransfer-Encoding: chunked"
    ),
]
WARCS = {
    "plain.warc": b"".join(CRAWL),
    "by-record.warc.gz": b"".join(map(gzip.compress, CRAWL)),
    "as-a-whole.warc.gz": gzip.compress(b"".join(CRAWL)),
}


@pytest.mark.parametrize("name", WARCS)
def test_warc(name):
    write({name: WARCS[name]})
    paths = ["plain", "untyped", "gzip", "deflate", "raw-deflate", "stored-unpacked", "chunked"]
    assert outcomes(name) == [(f"http://x.test/{path}", PAGE) for path in paths]
    assert next(find_pages([name], LIMITS)).read(LIMITS) == Document(PAGE, "Shift_JIS", "http://x.test/plain")


def test_brotli():
    body = pytest.importorskip("brotli").compress(BIG)
    write({"a.warc": record("http://x.test/", body, f"{HTML}\r\nContent-Encoding: br")})
    assert outcomes("a.warc") == [("http://x.test/", BIG)]
    assert "--max-page-size" in outcomes("a.warc", limits=Limits(page_bytes=MB))[0][1]


RANDOM_ACCESS = {
    "a.html": LONG_PAGE,
    "a.zip": zipped(TWO),
    "a.tar": tarred(TWO),
    "a.warc": b"".join(TWO_RECORDS),
    "a.warc.gz": b"".join(map(gzip.compress, TWO_RECORDS)),
}


@pytest.mark.parametrize("name", RANDOM_ACCESS)
def test_a_source_refers_to_its_bytes_from_any_folder(name, tmp_path, monkeypatch):
    write({name: RANDOM_ACCESS[name]})
    *_, source = find_pages([name], LIMITS)
    monkeypatch.chdir(tmp_path.parent)
    assert len(pickle.dumps(source)) < 1000
    assert source.path == tmp_path / name
    assert source.read(LIMITS).data == LONG_PAGE


@posix
def test_a_written_list_finds_the_same_pages():
    odd_names = [" padded.html", "two\nlines.html", '"quoted".html', os.fsdecode(b"caf\xe9.html")]
    write(dict.fromkeys(odd_names, PAGE) | {"a.zip": zipped(TWO), "a.tgz": gzip.compress(tarred(TWO))})
    write({"a.warc": record("http://x.test/?a", b"<p>Log in") + record("http://x.test/?a")})
    sources = find_pages([*odd_names, "a.zip", "a.tgz", "a.warc"], LIMITS)
    chosen = [source for source in sources if source.read(LIMITS).data == PAGE]
    Path("group.pages").write_text("".join(list_entry(source) + "\n" for source in chosen), encoding="utf-8")
    assert outcomes("group.pages") == [(source.name, PAGE) for source in chosen]
    assert [source.name for source in chosen[3:]] == [
        "caf\\xe9.html",
        "a.zip/a.html",
        "a.tgz/a.html",
        "http://x.test/?a",
    ]


def test_a_missing_member_is_named():
    write({"a.zip": zipped(TWO)})
    assert outcomes("a.zip/c.html") == [("a.zip/c.html", "the archive has no such page; check the name")]


@pytest.mark.parametrize("data", [PAGE, gzip.compress(PAGE)], ids=["plain", "gzip"])
def test_standard_input(data, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert outcomes("-") == [("-", PAGE)]


@posix
def test_a_named_pipe_is_read_at_once():
    reader, writer = os.pipe()
    os.write(writer, PAGE)
    os.close(writer)
    [source] = find_pages([f"/dev/fd/{reader}"], LIMITS)
    os.close(reader)
    assert source.read(LIMITS).data == PAGE


@posix
def test_links_and_pipes_in_a_folder():
    write({"p/sub/a.html": PAGE, "elsewhere/b.html": PAGE})
    links = {"p/sub/loop": "..", "p/again": "sub", "p/out": "../elsewhere", "p/self": "self", "p/gone.html": "gone"}
    for link, target in links.items():
        Path(link).symlink_to(target)
    os.mkfifo("p/pipe.html")
    assert names("p") == ["p/gone.html", "p/out/b.html", "p/sub/a.html"]
    assert "leads nowhere" in outcomes("p")[0][1]


@posix
def test_a_deep_glob_ends_despite_link_loops():
    write({"p/sub/a.html": PAGE})
    for name in ("one", "two", "three"):
        Path("p/sub", name).symlink_to("..")
    assert names("p/**/*.html") == ["p/sub/a.html"]


def test_a_page_that_vanishes_is_a_page_error():
    write({"a.html": PAGE})
    [source] = find_pages(["a.html"], LIMITS)
    Path("a.html").unlink()
    with pytest.raises(PageError, match="cannot be read"):
        source.read(LIMITS)
