"""`show --xpath`: run with lxml, the expressions give what the wrapper gives."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import lxml.html
import pytest
from lxml import etree

import roadrunner
from roadrunner.schema.model import Cut
from roadrunner.xpath.conditions import quoted
from roadrunner.xpath.value_paths import with_cut

ROOT = Path(__file__).parents[2]
NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir"]


def cell(row: Any, path: str) -> str | None:
    found = row.xpath(path)
    texts = [found] if isinstance(found, str) else [n if isinstance(n, str) else n.xpath("string()") for n in found]
    return " | ".join(" ".join(text.split()) for text in texts) or None


def check(wrapper: roadrunner.Wrapper, page: Any, table: str, tree: Any = None) -> int:
    """Compares the columns that are said to be exact, and tells how many there are."""
    paths = wrapper.xpaths()[table]
    exact = {name: path for name, path in paths["fields"].items() if name not in paths["notes"]}
    tree = etree.fromstring(roadrunner.normalize(page)) if tree is None else tree

    def squeezed(text: str | None) -> str:
        return "".join((text or "").split())

    got = [{name: squeezed(cell(row, path)) for name, path in exact.items()} for row in tree.xpath(paths["rows"])]
    assert got == [{name: squeezed(row[name]) for name in exact} for row in wrapper.rows([page], table=table)]
    return len(exact)


@pytest.mark.parametrize("site", sorted(path.name for path in (ROOT / "examples").iterdir() if path.is_dir()))
def test_example_sites(site: str) -> None:
    wrapper = roadrunner.infer(ROOT / "examples" / site)
    assert list(wrapper.xpaths()) == [wrapper.main_table, *(t for t in wrapper.tables if t != wrapper.main_table)]
    for page in sorted((ROOT / "examples" / site).iterdir()):
        assert check(wrapper, page, wrapper.main_table) >= len(wrapper.columns()) - 1


def test_nested_tables_take_columns_from_the_records_around_them() -> None:
    wrapper = roadrunner.infer(ROOT / "examples/authors")
    for table in wrapper.tables:
        assert check(wrapper, ROOT / "examples/authors/mark-twain.html", table)


def test_a_raw_page_has_no_tbody() -> None:
    wrapper, page = roadrunner.infer(ROOT / "examples/shop"), ROOT / "examples/shop/page-2.html"
    assert check(wrapper, page, wrapper.main_table, lxml.html.parse(page)) == len(wrapper.columns())


FACTS = {
    "rows": "<table><tr><th>Weight limit</th><td>{1} t</td></tr><tr><th>Weight</th><td>{1}0 kg</td></tr></table>",
    "definitions": "<dl><dt>Size</dt><dd>{1} m</dd><dt>Kind</dt><dd>{0} tree</dd></dl>",
    "lines": "<p><b>Size:</b> {1} m<br><b>Kind:</b> {0} tree</p>",
    "labels in strings": "<p>Size: {1} m<br>Kind: {0} tree</p>",
    "a class in another": "<p class=price-old>${1}9</p><p class=price>${1}5</p>",
    "numbered ids": "<p id=a{1}>{0} tree</p><p id=b{1}>{1} m</p>",
    "no marks": "<div><p>{0} tree</p></div><div><p>${1}5</p></div>",
    "quotes": '<p>Tree\'s "size": {1} m</p><p>Kind: {0} tree</p>',
    "prefixed tags": "<x:size>{1} m</x:size><x:kind>{0} tree</x:kind>",
}


@pytest.mark.parametrize("body", FACTS.values(), ids=FACTS)
def test_facts(body: str) -> None:
    *sample, unseen = (f"<h1>{name}</h1>{body.format(name, number)}" for number, name in enumerate(NAMES, 1))
    wrapper = roadrunner.infer(sample)
    assert check(wrapper, unseen, wrapper.main_table) == len(wrapper.columns()) >= 2


def test_labels_not_positions() -> None:
    def page(name: str, extra: str = "") -> str:
        return f"<h1>{name}</h1><table>{extra}<tr><td>Kind:<td>{name} tree<tr><td>Size:<td>{len(name)} m</table>"

    wrapper = roadrunner.infer([page(name) for name in NAMES])
    assert check(wrapper, page("Gum", "<tr><td>Bark:<td>thin"), wrapper.main_table) == 3


def test_records_of_several_siblings_never_take_the_next_one_s_value() -> None:
    def page(start: int) -> str:
        note = '<tr class="note"><td>Grows {} m a year</td></tr>'
        row = '<tr class="name"><td><a href="/{0}">{0} tree</a></td></tr><tr class="price"><td>${1}.50</td></tr>'
        rows = (row.format(f"{name} {start}", n) + note.format(n) * (n % 3 > 0) for n, name in enumerate(NAMES, start))
        return f"<table>{''.join(rows)}</table>"

    wrapper = roadrunner.infer([page(start) for start in (1, 11, 21)])
    assert check(wrapper, page(32), wrapper.main_table) == len(wrapper.columns()) >= 3


def test_a_picked_pattern_of_rows() -> None:
    page = ROOT / "examples/shop/page-1.html"
    names = [row["name"] for row in json.loads((ROOT / "tests/data/shop.json").read_text("utf-8"))[page.name]]
    with pytest.warns(roadrunner.RoadrunnerWarning):
        wrapper = roadrunner.infer(page.parent).pick(page, {"name": names[1:6:2]})
    assert check(wrapper, page, wrapper.main_table) == 1


def test_json_ld_has_a_note_and_no_xpath() -> None:
    script = '<script type="application/ld+json">{{"@type": "Product", "sku": "T-{}"}}</script>'
    pages = [f"{script.format(number)}<h1>{name}</h1>" for number, name in enumerate(NAMES)]
    paths = roadrunner.infer(pages).pick(pages[0], {"code": "T-0"}).xpaths()["page"]
    assert paths["fields"] == {}
    assert "JSON-LD" in paths["notes"]["code"]


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("ISBN: 123", Cut("ISBN:")),
        ("a (b) (c)", Cut(suffix=")")),
        ("a (b", Cut(suffix=")")),
        ("Elm | Tree shop", Cut(suffix=" | Tree shop")),
        ("a - b; c", Cut(delimiters=(" - ", "; "), part=1)),
        ("a", Cut(delimiters=(" - ",))),
        ("a - b; c", Cut(delimiters=("; ", " - "), from_end=True)),
    ],
)
def test_cuts(text: str, cut: Cut) -> None:
    assert etree.Element("p").xpath(f"normalize-space({with_cut(quoted(text), cut).text})") == cut.apply(text)


def test_the_command(tmp_path: Path) -> None:
    wrapper = roadrunner.infer(ROOT / "examples/shop")
    wrapper.save(tmp_path / "shop.json")

    def show(*options: str) -> str:
        command = [sys.executable, ROOT / "cli.py", "show", "--xpath", tmp_path / "shop.json", *options]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout

    assert json.loads(show("--format", "json")) == wrapper.xpaths()
    text = show()
    assert all(path in text for table in wrapper.xpaths().values() for path in table["fields"].values())
