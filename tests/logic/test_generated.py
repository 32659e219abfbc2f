"""Wrappers of random templates: on the pages that they accept, the exports select what the extractor reads."""

import itertools
import random
import warnings

import pytest
from engines import by_clingo, by_us
from pages import page

import roadrunner
from roadrunner.page.parser import Parsing, parse

FIELDS = [
    '<div class="{key}">{0}</div>',
    '<span class="{key}">{0}</span>',
    '<a class="{key}" href="/{1}">{0}</a>',
    "<div>{0}</div>",
    '<div><img src="/{0}.png"></div>',
    "<div><b>Fact {key}:</b> {0}</div>",
    "<dl><dt>Top {key}</dt><dd>{0}</dd><dt>Low {key}</dt><dd>{1}</dd></dl>",
    '<div class="{key}">{0}<hr>{1}</div>',
    '<p class="{key}"><b>Size:</b> {0} <i>{1}</i> {0}<br><b>Kind:</b> {1}</p>',
]
LISTS = [
    ('<ul class="{key}">{}</ul>', "<li>{}</li>"),
    ('<section class="{key}">{}</section>', "{}"),  # a record is several siblings
    ("{}", '<article class="{key}">{}</article>'),
]


def template(chance, depth, key="k"):
    """A function that writes a record. Each starts with a heading, and its other parts may be optional."""
    parts = []
    for name in (key + letter for letter in "abcd"[: chance.randint(1, 4)]):
        is_list = depth and chance.random() < 0.4
        form = (*chance.choice(LISTS), template(chance, depth - 1, name)) if is_list else chance.choice(FIELDS)
        parts.append((name, form, chance.choice([1, 1, 0.6])))

    def write(chance, words):
        html = f'<h4 class="{key}">{next(words)}</h4>'
        for name, form, _ in (part for part in parts if chance.random() < part[2]):
            if isinstance(form, str):
                html += form.format(next(words), next(words), key=name)
            else:
                around, item, inner = form
                items = (item.format(inner(chance, words), key=name) for _ in range(chance.randint(1, 4)))
                html += around.format("".join(items), key=name)
        return html

    return write


def site(seed):
    chance = random.Random(seed)
    words = map("".join, itertools.product("BDGKLMNT", "aeiou", "prsvz", "aeiou", "klmn", "ao", "lst"))
    write = template(chance, 2)
    layers = ["{}", "<div>{}</div>", "<div><div>{}</div></div>"] if seed % 3 == 0 else ["{}"]
    return [page(chance.choice(layers).format(f'<div id="all">{write(chance, words)}</div>')) for _ in range(10)]


def read_by_the_extractor(wrapper, html):
    """The nodes of each column's values."""
    export = wrapper._logic()
    facts, extracted = export.read(parse(html, Parsing()))
    numbers = {node.mem_id: number for number, node in enumerate(facts.nodes)}
    nodes = set()
    for name, cells in zip(wrapper.columns(), zip(*extracted.data, strict=True), strict=False):
        for first, last in (run for cell in cells if cell for run in cell.runs):
            span = range(numbers[first.mem_id], numbers[last.mem_id] + 1)
            nodes |= {(f"column_{name}", node) for node in span if facts.up[node] == facts.up[span[0]]}
    return nodes


def exact(export):
    return {name for name, note in export.notes.items() if not note and not export.notes["row"]} - {"row"}


@pytest.mark.parametrize("seed", range(15))
def test_exactly_the_nodes_that_the_extractor_reads(seed):
    pages = site(seed)
    with warnings.catch_warnings(action="ignore"):
        whole = roadrunner.infer(pages[:7])
    accepted = [html for html in pages[5:] if whole.accepts(html)]
    assert len(accepted) >= 2
    compared = 0
    for table in (table for table in whole._schema.tables if table.name in whole.tables):
        values = [field.name for field in table.fields if not field.is_list]
        if not values:
            continue
        wrapper = whole.edit(main=table.name).edit(keep=values)
        program, automaton = wrapper.datalog(), wrapper.automaton()
        sure = [exact(wrapper._logic(walking)) for walking in (False, True)]
        for html in accepted:
            selected, wanted = by_us(program, html, wrapper), read_by_the_extractor(wrapper, html)
            assert selected == by_clingo(program, wrapper.facts(html))
            for names, found in zip(sure, (selected, by_us(automaton, html, wrapper)), strict=True):
                assert {each for each in found if each[0] in names} == {each for each in wanted if each[0] in names}
            if sure[0]:
                assert sum(name == "row" for name, _ in selected) == len(list(wrapper.rows([html])))
            compared += sum(name in sure[0] for name, _ in wanted)
    assert compared
