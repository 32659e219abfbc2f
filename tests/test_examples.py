"""The example sites give their true values, on pages that were not in the sample too."""

import json
from pathlib import Path

import pytest

import roadrunner

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    "site, table",
    [
        ("shop", None),
        ("shop-redesigned", None),
        ("telescopes", None),
        ("telescopes-redesigned", None),
        ("authors", "editions"),
    ],
)
def test_each_true_attribute_is_a_column(site, table):
    pages = sorted((ROOT / "examples" / site).glob("*.html"))
    truth = json.loads((ROOT / "tests" / "data" / f"{site}.json").read_text("utf-8"))
    wanted = [row for page in pages for row in truth[page.name]]
    wrapper = roadrunner.infer(pages[:-1])
    found = list(wrapper.rows(pages, table=table, strict=True))
    columns = [[row[name] for row in found] for name in wrapper.columns(table)]
    if table:
        facts = {row["_source"]: row for row in wrapper.rows(pages)}
        columns += [[facts[row["_source"]][name] for row in found] for name in wrapper.columns()]
    assert [name for name in wanted[0] if [row[name] for row in wanted] not in columns] == []
