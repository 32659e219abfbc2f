"""Wrapper files saved by releases open whole, for good. Their files here must never be regenerated or edited.

Each was written by the release itself, and stands beside a page that it did not learn from and the release's output.
"""

import json
from collections import Counter
from pathlib import Path

import pytest
from command import run, write_pages

import roadrunner

DATA = Path(__file__).parent / "data"
FILES = sorted(DATA.glob("format-*/*.json"))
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


@pytest.mark.parametrize(("version", "listed"), [(1, FORMAT_1), (2, FORMAT_2)], ids=["1", "2"])
def test_the_frozen_files_use_all_of_their_format(version, listed):
    used = set()
    for file in map(document, DATA.glob(f"format-{version}/*.json")):
        assert file["version"] == version
        used.update(("file", key) for key in file)
        used.update(*map(features_of_table, file["tables"]), *map(features_of_term, file["grammar"]))
        if max(Counter(term["id"] for term in file["grammar"] if "id" in term).values()) > 1:
            used.add(("id", "in several places"))
    assert features_of_format(listed) - used == set()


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
