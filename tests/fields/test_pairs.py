"""`extract --pairs`: labels and values in the page's own wording."""

import json
from pathlib import Path

import pytest

import roadrunner

ROOT = Path(__file__).parents[2]
MENU = '<ul class="menu"><li><a href="/">Home</a></li><li><a href="/sale">Sale: today</a></li></ul>'
FOOTER = "<footer><p>Telephone: 555 0100</p></footer>"
NAMES = ["Alder", "Birch", "Cedar", "Damson", "Elm"]


def page(name: str, body: str) -> str:
    return f"<html><body>{MENU}<main><h1>{name}</h1>{body}</main>{FOOTER}</body></html>"


def pairs_of(wrapper: roadrunner.Wrapper, html: object) -> list[tuple[str, str]]:
    return [(row["label"], row["value"]) for row in wrapper.pairs([html])]


LAYOUTS = {
    "cells with colons": ("<table>{}</table>", "<tr><td>{}:</td><td>{}</td></tr>"),
    "plain cells": ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "row headers": ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    "definitions": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "strings": ("<ul>{}</ul>", "<li>{}: {}</li>"),
    "lines": ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "colon outside": ("<p>{}</p>", "<b>{}</b>: {}<br>"),
    "wide colons": ("<div>{}</div>", "<p>{}：{}</p>"),
    "spans": ("<div>{}</div>", '<div class="row"><span class="k">{}</span> <span class="v">{}</span></div>'),
}


@pytest.mark.parametrize(("block", "row"), LAYOUTS.values(), ids=LAYOUTS)
def test_known_and_new_labels(block: str, row: str) -> None:
    def facts(number: int) -> list[tuple[str, str]]:
        return [("Leaf Shape", f"oval {NAMES[number]}"), ("Height", f"{10 + number} m"), ("Age", f"{number}0 years")]

    def tree(name: str, rows: list[tuple[str, str]]) -> str:
        return page(name, block.format("".join(row.format(*pair) for pair in rows)))

    wrapper = roadrunner.infer([tree(NAMES[number], facts(number)) for number in range(4)])
    rows = facts(4)
    rows.insert(1, ("Bark pH", "slightly sour"))
    assert pairs_of(wrapper, tree("Elm", rows)) == rows


CASES = {
    "a title with a colon": ("<p class=sub>{0} wood: a history of {0}</p>", []),
    "a colon in a value": ("<p><b>Book:</b> {0}: a history</p>", [("Book", "Elm: a history")]),
    "a time is no label": ("<p>Opens 10:30 at {0}</p>", []),
    "said twice": ("<p>Kind: {0}</p><div>Kind: {0}</div>", [("Kind", "Elm")]),
    "several values": ("<dl><dt>Uses</dt><dd>{0} oars</dd><dd>{0} pegs</dd></dl>", [("Uses", "Elm oars | Elm pegs")]),
    "no value": ("<p><b>Note:</b> <b>Kind:</b> {0}</p>", [("Kind", "Elm")]),
    "a heading over pairs": ("<h2>Facts</h2><ul><li><b>Kind:</b> {0}</li></ul>", [("Kind", "Elm")]),
    "a caption after a number": ("<p><b>{1}</b> <span>Rings</span></p>", [("Rings", "4")]),
    "a form": ("<p>Size: <select><option>{0}</option></select></p>", []),
}


@pytest.mark.parametrize(("body", "expected"), CASES.values(), ids=CASES)
def test_cases(body: str, expected: list[tuple[str, str]]) -> None:
    *sample, unseen = (page(name, body.format(name, number)) for number, name in enumerate(NAMES))
    assert pairs_of(roadrunner.infer(sample), unseen) == expected


def test_example_site() -> None:
    folder = ROOT / "examples/telescopes"
    wrapper = roadrunner.infer(folder)
    for name, (true,) in json.loads((ROOT / "tests/data/telescopes.json").read_text("utf-8")).items():
        found = {label.lower().replace(" ", "_"): value for label, value in pairs_of(wrapper, folder / name)}
        assert found == {k: v for k, v in true.items() if v and k not in ("name", "price", "description")}


def test_a_page_that_does_not_fit_gives_no_pairs() -> None:
    wrapper = roadrunner.infer(ROOT / "examples/telescopes")
    with pytest.warns(Warning, match="skipped"):
        assert pairs_of(wrapper, "<p>Error: not found</p>") == []


def test_deep_nesting() -> None:
    wrapper = roadrunner.infer([page(name, f"<p>Kind: {name}</p>") for name in NAMES])
    deep = page("Fir", "<p>Kind: Fir</p>" + "<div>" * 200 + "<b>Depth:</b> great" + "</div>" * 200)
    assert pairs_of(wrapper, deep) == [("Kind", "Fir"), ("Depth", "great")]
