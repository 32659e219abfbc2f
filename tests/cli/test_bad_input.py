"""Bad input gets a cause and a remedy, never a traceback, and nothing is lost."""

import json
import re
import signal
import subprocess
import warnings
from contextlib import suppress

import pytest
from command import AUTHORS, PROCESS, SHOP, SHOP_PAGE, run, saved, shop_page, wrapper_of, write_pages
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import roadrunner

SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)
SHELL = "<html><head><script src=app.js></script></head><body><div id=root></div></body></html>"
# Too sparse to slow the parser, so only the parsed tree shows its depth. That is looked at as the page has no rows.
SPARSELY_DEEP = (
    shop_page("<h1>", f"<div class='{'a' * 60}'>" * 600 + "<h1>").replace("<table", "<p").replace("<tr", "<p")
)
BAD_PAGES = {
    "empty": b"",
    "binary": bytes(range(256)),
    "no HTML markup": "just words",
    "scripts but no content": SHELL,
    "raise --max-depth": "<div>" * 80_000,
    "deep; raise --max-depth": SPARSELY_DEEP,
}


@pytest.fixture
def shop(tmp_path):
    return saved(SHOP, tmp_path)


def assert_failed(done, cause):
    assert (done.status, done.out) == (1, "")
    assert cause in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize("cause", BAD_PAGES)
def test_a_bad_page_is_named_and_stops_no_batch(shop, tmp_path, cause):
    bad = write_pages(tmp_path / "p", {"bad.html": BAD_PAGES[cause]})
    done = run("extract", shop, bad, SHOP_PAGE)
    assert (done.status, len(done.rows)) == (3, 8) and re.search(f"bad.html: .*{cause}", done.err)
    assert_failed(run("run", bad), cause)


def test_limits_are_adjustable(shop):
    assert run("normalize", "-", "--max-depth", 700, stdin=SPARSELY_DEEP.encode()).status == 0
    assert "--max-page-size" in run("extract", shop, SHOP_PAGE, "--max-page-size", 0.001).err


def test_nothing_to_learn_from(tmp_path):
    assert_failed(run("run", tmp_path), "no pages")
    write_pages(tmp_path, dict.fromkeys(["a.html", "b.html"], "<h1>Dune</h1><p>A novel"))
    assert_failed(run("run", tmp_path), "identical")


@pytest.mark.parametrize("command", ["run", "infer", "cluster"])
def test_an_unwritable_output_is_reported_before_any_page_is_read(tmp_path, command):
    assert_failed(run(command, "-", "-o", tmp_path / "missing" / "out.json"), "Cannot write")


def test_an_output_never_replaces_an_input(shop, tmp_path):
    pages = write_pages(tmp_path / "p", {"a.html": shop_page(), "b.html": shop_page()})
    before = shop.read_bytes()
    assert_failed(run("extract", shop, pages, "--format", "csv", "-o", pages / "b.html"), "lost")
    assert_failed(run("infer", "-o", pages / "b.html", pages / "a.html"), "lost")
    assert_failed(run("extract", shop, pages, "-o", shop), "lost")
    assert (pages / "b.html").read_text("utf-8") == shop_page() and shop.read_bytes() == before


def test_a_closed_pipe_ends_the_run_quietly(shop):
    command = [*PROCESS, "extract", shop, *[SHOP] * 100]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_closed_streams(shop, tmp_path):
    closed = ["sh", "-c", '"$@" >&- 2>&-', "sh", *PROCESS, "extract", shop, SHOP]
    assert subprocess.run([*closed, "-o", tmp_path / "out.csv"]).returncode == 0
    assert (tmp_path / "out.csv").read_text("utf-8") == run("extract", shop, SHOP).out
    assert subprocess.run(closed).returncode == 1


def test_being_stopped_keeps_the_earlier_output(shop, tmp_path):
    write_pages(tmp_path, {"out/table.csv": "earlier", "empty.html": ""})
    command = [*PROCESS, "extract", shop, tmp_path / "empty.html", "-", "-j1", "-o", tmp_path / "out/table.csv"]
    # A test run in the background inherits an ignored Ctrl-C.
    stop = signal.SIGTERM if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else signal.SIGINT
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "skipped" in process.stderr.readline()
        process.send_signal(stop)
        assert (process.stderr.read(), process.wait()) == ("interrupted; no output file was written\n", 130)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["earlier"]


def test_control_characters_never_reach_a_terminal(tmp_path):
    evil = "\x1b]0;x\x07\x9b"
    pages = {f"\x1b{path.name}": path.read_text("utf-8") for path in SHOP.iterdir()}
    for old in "Lantern", "Origin", "products", "masthead":
        pages = {name: html.replace(old, old + evil) for name, html in pages.items()}
    folder, wrapper = write_pages(tmp_path / "p", pages | {"\x1bbad.html": ""}), tmp_path / "w.json"
    page = folder / "\x1bpage-1.html"
    for arguments in [
        ("infer", folder, "-o", wrapper, "--explain"),
        *(("extract", wrapper, folder, *more) for more in ([], ["--pairs"], ["--format", "jsonl"])),
        *(("show", wrapper, flag) for flag in ("--all", "--grammar", "--xpath")),
        *(("check", wrapper, SHOP_PAGE, page, "--format", format) for format in ("text", "json")),
        ("normalize", page),
        ("normalize", page, "--tokens"),
        ("cluster", folder),
        ("pick", wrapper, page, "a=Jade Lantern Keemunn", "-o", tmp_path / "picked.json"),
        ("report", wrapper, folder, "-o", tmp_path / "report.html"),
    ]:
        done = run(*arguments, terminal=True)
        assert done.status != 2 and not re.search("\x1b[]pb]|[\x07\x9b]", done.out + done.err), arguments


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "not a whole JSON file"),
        (lambda text: text.replace('"version": 3', '"version": 99'), "upgrade"),
        (lambda text: text.replace('"name": "sku"', '"name": "code"'), "damaged"),
        (lambda _: "[]", "not a wrapper file"),
        (lambda _: shop_page(), "is a page"),
    ],
)
def test_a_damaged_wrapper_file(shop, damage, cause):
    shop.write_text(damage(shop.read_text("utf-8")), "utf-8")
    assert_failed(run("extract", shop, SHOP), cause)


MARKUP = [
    b"<",
    b">",
    b"<table>",
    b"<td colspan=9>",
    b"</div>",
    b"<svg>",
    b"<a:b c:d='",
    b"\xff\xfe",
    b"\x1f\x8b",
    b"&#0;",
]
NOISE = st.lists(st.binary(max_size=8) | st.sampled_from(MARKUP), max_size=12).map(b"".join)


@SEEDED
@given(NOISE, st.none() | st.integers(0, len(SHOP_PAGE.read_bytes())))
def test_any_bytes_give_a_record_or_a_cause(noise, at):
    whole = SHOP_PAGE.read_bytes()
    page = noise if at is None else whole[:at] + noise + whole[at:]
    with warnings.catch_warnings(action="ignore", category=roadrunner.RoadrunnerWarning):
        record = wrapper_of(SHOP).extract(page)
        assert ("_error" in record) != ("products" in record)
        assert next(wrapper_of(SHOP).check([page]))["error"] == record.get("_error")
        with suppress(roadrunner.RoadrunnerError):
            assert etree.fromstring(roadrunner.normalize(page)).tag == "html"
            assert roadrunner.infer([page]).columns()


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


@settings(SEEDED, max_examples=150)
@given(st.randoms(use_true_random=True))
def test_a_damaged_wrapper_is_refused_or_works(tmp_path_factory, random):
    path = saved(AUTHORS, tmp_path_factory.mktemp("damaged"))
    document = json.loads(path.read_bytes())
    places = list(places_in(document[random.choice(["tables", "grammar"])]))
    holder, key = random.choice(places)
    # A value of the same type from elsewhere in the file is the damage most likely to load.
    alike = [other[at] for other, at in places if type(other[at]) is type(holder[key])]
    holder[key] = json.loads(json.dumps(random.choice(random.choice([alike, alike, [None, -1, "", [], {}, True]]))))
    if random.random() < 0.25:
        del holder[key]
    path.write_text(json.dumps(document))
    try:
        wrapper = roadrunner.load(path)
    except roadrunner.WrapperError as error:
        assert "\n" not in str(error)
        return
    page = AUTHORS / "emily-bronte.html"
    for arguments in [
        ("extract", path, page, "--typed"),
        ("extract", path, page, "--table", wrapper.tables[-1]),
        ("extract", path, page, "--all-tables", "--format", "jsonl", "-o", path.parent / "all"),
        ("check", path, page),
        ("show", path, "--all"),
        ("show", path, "--xpath"),
        ("edit", path, "--drop", "born", "--main", wrapper.tables[-1]),
    ]:
        assert run(*arguments).status in (0, 1, 3)
    assert roadrunner.load(path).tables
