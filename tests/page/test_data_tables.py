import io
import random

import pandas
import pytest
from pages import NAMES, each, listing, page, rows, table

import roadrunner
from roadrunner.page.dom import text_of
from roadrunner.page.parser import Parsing, parse
from roadrunner.page.tables import COLUMN, RECORD, cells_of, rows_of, square_up

HEAD = "<tr><th>Tree<th>Land<th>Count</tr>"
TWO = "<tr><td>Alder<td>Peru<td>20<tr><td>Birch<td>Chad<td>31"


def records(markup):
    found = parse(f"<table>{markup}</table>", Parsing()).root.css_first("table")
    square_up(found)
    return [list(map(text_of, cells_of(row))) for row in rows_of(found) if row.attributes.get(COLUMN) == RECORD]


SPANS = {
    "ends with its group": ("<tbody><tr><td rowspan=9>A<td>b<td>1<tbody><tr><td>C<td>d<td>2", "A b 1, C d 2"),
    "zero": ("<tr><td rowspan=0>A<td>b<td>1<tr><td>c<td>2<tr><td>d<td>3", "A b 1, A c 2, A d 3"),
    "untidy": ('<tr><td rowspan=" 2;">A<td>b<td>1<tr><td>c<td>2<tr><td>D<td>e<td>3', "A b 1, A c 2, D e 3"),
    "over an empty row": ("<tr><td rowspan=2>A<td>b<td>1<tr></tr><tr><td>C<td>d<td>2", "A b 1, C d 2"),
    "over a heading": ("<tr><td>A<td>b<td rowspan=2>1<tr><th>Tree<th>Land<tr><td>C<td>d<td>2", "A b 1, C d 2"),
    "over a short row": ("<tr><td>A<td>b<td rowspan=2>1<tr><td>C<tr><td>D<td>e<td>2", "A b 1, C  1, D e 2"),
    "both ways": ("<tr><td rowspan=2 colspan=2>A<td>1<tr><td>2", "A  1, A  2"),
}


@pytest.mark.parametrize(("body", "expected"), SPANS.values(), ids=SPANS)
def test_spans_follow_the_html_table_model(body, expected):
    assert ", ".join(map(" ".join, records(HEAD + body))) == expected


LAST_ROWS = {
    "a company": ("<tr><td>Total<td>France<td>58", True),
    "a company without a land": ("<tr><td>Total<td><td>12", True),
    "header cells": ("<tr><th>Cedar<th>Mali<th>7", True),
    "header cells and an empty one": ("<tr><th>Cedar<th>Mali<td>", True),
    "a sum": ("<tr><td>Total<td><td>51", False),
    "a sum of all pages": ("<tr><td>Total<td><td>510", False),
    "a foot": ("<tfoot><tr><td>Total<td>-<td>5", False),
    "a wide total": ("<tr><td colspan=2>Total<td>5", False),
    "the header again": (HEAD, False),
    "the header in plain cells": (HEAD.replace("th", "td"), False),
    "another header": ("<tr><th>Shrub<th>Home<th>Stock", False),
}


@pytest.mark.parametrize(("row", "is_record"), LAST_ROWS.values(), ids=LAST_ROWS)
def test_only_headers_and_totals_are_dropped(row, is_record):
    assert len(records(HEAD + TWO + row)) == 2 + is_record


def test_a_record_of_header_cells_is_extracted_even_if_it_comes_first():
    pages = listing("<tr><td>{name}<td>Land {name}<td>{n}", f"<table>{HEAD}{{}}</table>")
    unseen = page(f"<table>{HEAD}<tr><th>Cedar<th>Land Mali<td>{TWO.replace('<td>P', '<td>Land P')}</table>")
    assert table(pages, [unseen])[1][:2] == [("Cedar", "Land Mali", None), ("Alder", "Land Peru", "20")]


def sideways(numbers, top="<td>{name}", label="<th>{}"):
    lines = {"Model": top, "Sleeps": "<td>{n}", "Weight": "<td>{n}.5 kg", "Price": "<td>${n}9.00"}
    body = "".join(f"<tr>{label.format(name)}{each(cell, numbers)}" for name, cell in lines.items())
    return page(f"<h1>Tents</h1><table>{body}</table>")


@pytest.mark.parametrize("form", [{}, {"top": "<th>{name}"}, {"label": "<td><b>{}</b>"}, {"label": "<td>{}:"}])
def test_headers_down_the_side_give_a_row_for_each_column(form):
    wrapper = roadrunner.infer([sideways(range(0, 4), **form), sideways(range(4, 9), **form)])
    found = rows(wrapper, [sideways([9], **form), sideways([10, 11], **form)], fields=["model", "weight", "price"])
    assert found == [(NAMES[n], f"{n}.5 kg", f"${n}9.00") for n in (9, 10, 11)]


@pytest.mark.parametrize("sizes", [(6,), (4, 5)])
@pytest.mark.parametrize("head", ["", "<tr><th>Tree<th>Count<th>Height<th>Price</tr>"])
def test_names_down_the_side_are_records(head, sizes):
    pages = listing("<tr><th>{name}<td>{n}7<td>{n}.5 m<td>${n}.00", f"<table>{head}{{}}</table>", sizes)
    assert table(pages)[1][1] == ("Birch", "17", "1.5 m", "$1.00")


def test_a_table_without_a_header_has_its_spans_undone_too():
    pair = "<tr><td rowspan=2>{name}<td>Seed {name}<td>${n}.00<tr><td>Plant {name}<td>${n}.50"
    assert table(listing(pair, "<table>{}</table>"))[1][:2] == [
        ("Seed Alder", "Alder", "$0.00"),
        ("Plant Alder", "Alder", "$0.50"),
    ]


def random_table(chance):
    """Row groups with row spans that stay inside them, and rows that end early where no span follows."""
    width, words = chance.randint(3, 6), (f"{chance.choice(NAMES)} {n}" for n in range(1000))
    groups = []
    for _ in range(chance.randint(1, 3)):
        height, left, lines = chance.randint(2, 6), [0] * width, []
        for line in range(height):
            cells = []
            for column in range(width):
                if not left[column]:
                    left[column] = chance.randint(1, height - line) if column != 1 and chance.random() < 0.25 else 1
                    tag = "th" if not column and chance.random() < 0.1 else "td"
                    cells.append(f"<{tag} rowspan={left[column]}>{next(words)}</{tag}>")
                left[column] -= 1
            lines.append(f"<tr>{''.join(cells)}</tr>")
        groups.append(f"<tbody>{''.join(lines)}</tbody>")
    head = "".join(f"<th>{name}</th>" for name in ["kind", "name", "land", "soil", "bark", "leaf"][:width])
    return f"<thead><tr>{head}</tr></thead>{''.join(groups)}"


@pytest.mark.parametrize("seed", range(40))
def test_generated_tables_read_as_in_pandas(seed):
    markup = random_table(random.Random(seed))
    html = page(f"<table>{markup}</table>")
    [frame] = pandas.read_html(io.StringIO(html))
    assert records(markup) == frame.to_numpy().tolist()
    if len(frame) > 3:
        found = rows(roadrunner.infer([html]), [html], fields=list(frame.columns))
        assert found == list(frame.itertuples(index=False, name=None))
