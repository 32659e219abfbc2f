"""Wrapper files saved by releases open whole, for good. Their files here must never be regenerated or edited.

Each was written by the release itself, and stands beside a page that it did not learn from and the release's output.
"""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from command import run, write_pages
from lxml import etree
from pages import each, page, rows

import roadrunner
from roadrunner.page.dom import collapse

DATA = Path(__file__).parent / "data"
RELEASE_2 = DATA / "release-31ce1b1"
FILES = sorted([*DATA.glob("format-*/*.json"), *RELEASE_2.glob("*.json")])
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")

# All that format 1 can say: its keys, and the values of those that have a fixed set.
FORMAT_1 = {
    "file": "format, version, main, tables, grammar",
    "table": "name, parent, repeat, fields, columns, core, take",
    "field": "name, sources, cut, shown, core, chosen, reading, label, filled, examples, profile",
    "sources": "none, one, several",
    "read": "text, strings, @, meta, ld",
    "cut": "prefix, suffix, delimiters, part, from_end",
    "reading": "integer, integer:,, integer:., decimal:1,234.5, decimal:1.234,5, price:1,234.5:$, price:1.234,5:€, "
    "price:1234:¥, date:ymd, date:dmy, date:mdy, date:named",
    "column": "own, from above, list",
    "term": "tag, text, optional, repeat",
    "tag": "id, marks, label, after, attributes, flow, keeps, opens, repairs",
    "text": "id, kind, label, after, cues",
    "string": "template, #PCDATA",
    "kind": "price, date, time, phone, number, url, email, filler",
    "mark": "class, id, levelled id, itemprop",
    "flow": "inline, prose",
    "repairs": "first paragraph, lines, unclosed",
    "id": "in several places",
}
# What format 2 adds.
FORMAT_2 = {
    "table": "xpaths",
    "field": "cuts, required, optional, first, why",
    "attribute": "src/real, srcset/largest, style/url, data-depth, data-…, data-…/key",
    "reading": "text, date:named:de, open:., open:,, open:.:€, open:,:€, open:date, open:named",
    "profile": "worth, names",
    "tag": "variants, anchors, nested, closed, rows",
    "rows": "css, xpath, page",
    "part": "rows, json",
    "json": "key, attribute, item, cell, entries, entries of a type",
    "repairs": "sideways, spans, shadow roots, commented tables, microdata links, sort keys",
}
MANNERS = {"manner": "plain, guarded, stepwise, short, loose, unlabelled, narrow, broad, cut"}


def document(path):
    return json.loads(path.read_text("utf-8"))


@each_file
def test_a_released_file_gives_the_same_output(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    page = path.with_suffix(".html").name
    assert run("extract", path, page).out == path.with_suffix(".csv").read_text("utf-8")
    found = json.loads(run("extract", path, page, "--typed", "--format", "jsonl").out)
    wanted = document(path.with_suffix(".jsonl"))
    # The fit may improve between releases.
    assert list((found | {"_fit": 1}).items()) == list((wanted | {"_fit": 1}).items())


# Keys that a migration turns into something else.
REPLACED_KEYS = ("opens",)


def has_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and has_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(has_all_of, new, old))
    return new == old


@each_file
def test_a_released_file_loses_nothing_when_it_is_saved_again(path, tmp_path):
    roadrunner.load(path).save(again := tmp_path / "again.json")
    assert roadrunner.load(again) == roadrunner.load(path)
    old = document(path)
    del old["version"]
    for part in (*old["grammar"], *old["tables"]):
        for key in REPLACED_KEYS:
            part.pop(key, None)
    assert has_all_of(document(again), old)


def kind_of_attribute(name):
    if name == "data-depth" or not name.startswith("data-"):
        return name
    return "data-…/key" if "/" in name else "data-…"


def kind_of_json(marks):
    if "[key=*]" in marks:
        return "entries of a type" if len(marks) > 1 else "entries"
    key = marks[0][1:] if marks else ""
    return "item" if not key else "attribute" if key[0] == "@" else "cell" if key.isdigit() else "key"


def features_of_table(table):
    yield from (("table", key) for key, value in table.items() if value)
    yield from (("manner", verdict.split()[1]) for verdict in table.get("xpaths", ()))
    lists = {field["name"] for field in table["fields"] if "sources" not in field}
    for owner, name in table["columns"]:
        yield "column", "from above" if owner != table["name"] else "list" if name in lists else "own"
    for field in table["fields"]:
        sources = field.get("sources", [])
        yield from (("field", key) for key in field)
        yield from (("cut", key) for key in field.get("cut", ()))
        yield "reading", field.get("reading")
        yield "sources", ("none", "one", "several")[min(len(sources), 2)]
        yield from (("profile", part.partition("=")[0]) for part in field.get("profile", "").split("; "))
        yield from (("attribute", kind_of_attribute(read[1:])) for _, read in sources if read[:1] == "@")
        yield from (("read", "@" if read[:1] == "@" else read.partition(":")[0] or "text") for _, read in sources)


def features_of_term(term):
    kind = next(key for key in ("tag", "text", "optional", "repeat") if key in term)
    yield "term", kind
    yield from ((kind, key) for key in term)
    yield from ((key, term.get(key)) for key in ("kind", "flow"))
    yield from (("repairs", name) for name in term.get("repairs", ()))
    if term.get("tag") in ("rows", "json"):
        yield "part", term["tag"]
    if term.get("tag") == "json" and term["depth"] > 2:
        yield "json", kind_of_json(term.get("marks", ()))
    if rows := term.get("rows"):
        yield "rows", "page" if rows == "page" else "xpath" if rows[0] == "/" else "css"
    if kind == "text":
        yield "string", "#PCDATA" if term["text"] is None else "template"
    for mark in term.get("marks", ()):
        yield "mark", {".": "class", "#": "levelled id" if "0" in mark else "id"}.get(mark[0], mark[1:].split("=")[0])


def features_of_format(listed):
    return {(part, each) for part, names in listed.items() for each in names.split(", ")}


@pytest.mark.parametrize(
    ("folder", "version", "listed"),
    [("format-1", 1, FORMAT_1), ("format-2", 2, FORMAT_2), (RELEASE_2.name, 2, FORMAT_2 | MANNERS)],
)
def test_the_frozen_files_use_all_of_their_format(folder, version, listed):
    used = set()
    for file in map(document, DATA.glob(f"{folder}/*.json")):
        assert file["version"] == version
        used.update(("file", key) for key in file)
        used.update(*map(features_of_table, file["tables"]), *map(features_of_term, file["grammar"]))
        if max(Counter(term["id"] for term in file["grammar"] if "id" in term).values()) > 1:
            used.add(("id", "in several places"))
    assert features_of_format(listed) - used == set()


def test_a_released_file_with_invisible_characters_gives_its_cells_without_them():
    folder = RELEASE_2 / "corrected"
    done = run("extract", folder / "invisible.json", folder / "invisible.html")
    _, released = (folder / "invisible.csv").read_text("utf-8").splitlines()
    assert done.status == 0 and done.values == [[collapse(cell) for cell in released.split(",")[1:]]]


def cells_by_xpaths(xpaths, page):
    rows = etree.HTML(page.read_bytes()).xpath(xpaths["rows"])
    found = {name: [row.xpath(f"string({path})") for row in rows] for name, path in xpaths["fields"].items()}
    return {name: ["".join(text.split()) for text in texts] for name, texts in found.items()}


@pytest.mark.parametrize("path", sorted(RELEASE_2.glob("*.xpaths")), ids=lambda path: path.stem)
def test_a_released_file_still_gives_xpaths(path):
    """They may be written otherwise now, but one that has no note gives the wrapper's cells if the release's did."""
    wrapper, page = roadrunner.load(path.with_suffix(".json")), path.with_suffix(".html")
    old, new = document(path)[wrapper.main_table], wrapper.xpaths([page])[wrapper.main_table]
    assert wrapper.xpaths().keys() == document(path).keys()
    rows = list(wrapper.rows([page]))
    for name, cells in cells_by_xpaths(old, page).items() if old["rows"] else ():
        if cells == ["".join((row[name] or "").split()) for row in rows] and not new["notes"].keys() & {name, "_rows"}:
            assert cells_by_xpaths(new, page)[name] == cells


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_a_released_database_is_replaced_added_to_and_guarded(tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASE_2)
    path = shutil.copy("feed.sqlite", tmp_path)
    before = dump(path)
    linked = ("extract", "edited.json", "edited.html", "--all-tables", "--typed", "-o", path)
    assert run(*linked).status == 0 and dump(path) == before
    refused = run("extract", "cut.json", "cut.html", "--db-table", "plants", "-o", path)
    assert refused.status == 1 and "another site" in refused.err and dump(path) == before
    assert run("extract", "guarded.json", "guarded.html", "--db-table", "plants", "-o", path).status == 0
    assert run(*linked, "--append").status == 0
    after = dump(path)
    assert after["plants"] == before["plants"][:1]
    assert [row[2] for row in after["results"]] == [1] * 4 + [2] * 4


def test_a_locale_settles_the_open_readings():
    path = DATA / "format-2/readings.json"
    found = json.loads(run("extract", path, path.with_suffix(".html"), "--typed", "--locale=de", "--format=jsonl").out)
    names = ("weight", "length", "price", "cost", "sown", "picked")
    assert [found[name] for name in names] == [6275, 7.15, 6.35, 8450, "2024-08-06", "2021-12-08"]


# For each key that changes no cell: pages on which it tells, its message, and whether it gives or prevents that.
ALARMS = {
    "required": (lambda html: [html.replace("Price: $40.00", "")], "price: it is required", True),
    "closed": (lambda html: [html[: html.index("olive") + 3]], "cut off", True),
    "optional": (lambda html: [html.replace("$", f"${n}") for n in range(1, 9)], "no row has note", False),
}


@pytest.mark.parametrize("key", ALARMS)
def test_a_key_that_changes_no_cell_changes_the_alarm(key, tmp_path):
    pages_from, message, is_given = ALARMS[key]
    path = DATA / "format-2/edited.json"
    pages = pages_from(path.with_suffix(".html").read_text("utf-8"))
    folder = write_pages(tmp_path / "pages", {f"{n}.html": page for n, page in enumerate(pages)})
    (without := tmp_path / "w.json").write_text(path.read_text("utf-8").replace(f', "{key}": true', "", 1), "utf-8")
    assert roadrunner.load(without) != roadrunner.load(path)
    assert [message in run("extract", each, folder).err for each in (path, without)] == [is_given, not is_given]


def test_a_list_with_a_class_that_the_file_does_not_name_keeps_its_records():
    """Format 1 did not save the classes that only some samples had. Such a list was taken for a wrapper."""

    card = (
        '<div class="card"><a class="photo" href="/{n}"><img src="/{n}.jpg"></a><div class="text">'
        '<p class="name">{name}</p><div class="buy"><span class="price">${n}.50</span><b>Add</b></div></div></div>'
    )

    def shelves(first, classes):
        lists = zip(classes, range(first, 100, 8), strict=False)
        return page("<main>" + "".join(f'<div class="{own}">{each(card, range(n, n + 8))}</div>' for own, n in lists))

    wrapper = roadrunner.infer([shelves(0, ["", ""]), shelves(16, ["", "", ""])])
    assert rows(wrapper, [shelves(3, ["top", "rest"])]) == rows(wrapper, [shelves(3, ["", ""])])
