"""Labels in less usual places, and values that only look like labels."""

import pytest
from pages import NAMES, each, page, table

FACTS = {"Length": "{n}.5 m", "Built": "199{n}", "Berths": "{n}", "Engine": "Type K{n}0"}


def boat(n, row, facts):
    rows = "".join(row.format(label=label, value=FACTS[label].format(n=n)) for label in facts)
    return page(f"<h1>{NAMES[n]}</h1><ul>{rows}</ul>")


@pytest.mark.parametrize(
    "row",
    [
        '<li><span class="v">{value}</span><span class="k">{label}</span></li>',
        "<li> <div>{value}</div> <div>{label}</div> </li>",
        '<li><a href="/terms/{label}">{label}</a><strong>{value}</strong></li>',
    ],
    ids=["after its value", "under its value", "in a link"],
)
def test_each_label_gets_a_column(row):
    sample = [boat(n, row, [label for at, label in enumerate(FACTS) if at != n]) for n in range(1, 6)]
    columns, [values] = table(sample, [boat(7, row, ["Length", "Engine", "Berths"])])
    assert dict(zip(columns, values, strict=True)) == {
        "title": NAMES[7],
        "length": "7.5 m",
        "built": None,
        "berths": "7",
        "engine": "Type K70",
    }


def test_words_that_take_turns_among_labelled_blocks_are_a_value():
    def package(n, licence):
        blocks = [(licence, f"2024-05-0{n}"), ("Homepage", f"site{n}.example"), ("Install", f"add {NAMES[n]}")]
        side = "".join(f'<div class="part"><div>{first}</div><div>{second}</div></div>' for first, second in blocks)
        return page(f"<h1>{NAMES[n]}</h1><div>{side}</div>")

    pages = [package(n, licence) for n, licence in enumerate(["MIT", "Zlib", "MIT", "ISC", "Unlicense", "MIT"], 1)]
    _, [row] = table(pages, [package(8, "Artistic")])
    assert {"Artistic", "2024-05-08"} <= set(row)


@pytest.mark.parametrize("sizes", [(9, 9, 4, 9, 4), (9, 9, 9), (9, 4, 5, 6)])
@pytest.mark.parametrize(
    "around",
    [
        "We found {count} trees:<div>{items}</div>",
        "We found {count} trees:<div>{items}</div><hr><address>Mill Lane</address>",
        "<h2>Trees ({count}):</h2><div>{items}</div>",
        "<div><b>{count} results:</b><div>{items}</div></div>",
    ],
)
def test_a_count_over_a_list_is_no_label(around, sizes):
    def results(start, count):
        items = each('<a href="/tree/{n}">{name}</a><br>', range(start, start + count))
        return page("<h1>Nursery</h1>" + around.format(count=count, items=items))

    _, found = table([results(9 * n, size) for n, size in enumerate(sizes)], [results(1, 3), results(4, 4)])
    assert [row[0] for row in found] == NAMES[1:8]


def test_labels_without_a_colon_in_records_without_an_element():
    def tree(n, *labels):
        facts = {"Town": NAMES[n + 20], "Keeper": NAMES[n + 30]}
        rows = (f'<div class="row"><span class="k">{k}</span><span class="v">{facts[k]}</span></div>' for k in labels)
        return f"<h2>{NAMES[n]}</h2>{''.join(rows)}<hr>"

    sample = [
        page("".join(tree(n, *["Town", "Keeper"][: 1 + bool(n % 3)]) for n in range(s, s + 7))) for s in (0, 7, 14)
    ]
    columns, found = table(sample, [page(tree(1, "Keeper", "Town") + tree(2, "Keeper"))])
    assert columns == ["title", "town", "keeper"]
    assert found == [(NAMES[1], NAMES[21], NAMES[31]), (NAMES[2], None, NAMES[32])]
