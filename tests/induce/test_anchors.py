"""A block is learnt once and a list is one list, whatever stands around them in the samples."""

import pytest
from pages import NAMES, each, grammar_of, listing, page, rows, table

import roadrunner
from roadrunner.induce import long_lists

STORY = '<div id="story"><h1>{name}</h1><span class="author">Ann {n}</span><p>It is {n} m high.</p></div>'
CARD = (
    '<li class="card"><a class="name" href="/{n}">{name}</a><i class="by">Farm {n}</i><b class="price">${n}.50</b></li>'
)
SURROUNDINGS = {
    "an unclosed header": '<div class="top"><a>Home</a>{}',
    "an added wrapper": '<div class="top"><a>Home</a></div><div><section>{}</section></div>',
    "another container": '<div class="top"><a>Home</a></div><main class="wide">{}</main>',
}


@pytest.mark.parametrize("other", SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_a_block_with_other_ancestors_on_some_pages_is_learnt_once(other):
    usual = '<div class="top"><a>Home</a></div><div class="page">{}</div>'
    pages = [page((other if n % 2 else usual).format(each(STORY, [n]))) for n in range(6)]
    wrapper = roadrunner.infer(pages[:4])
    assert wrapper.grammar.count("<h1>") == 1
    assert all(map(wrapper.accepts, pages))
    assert rows(wrapper, pages[4:], fields=["title", "author"]) == [("Elm", "Ann 4"), ("Fir", "Ann 5")]


def test_a_block_that_changes_places_is_one_field():
    blocks = '<p class="author">Ann {n}</p>', '<h1>{name}</h1><hr><div class="price">${n}.50</div>'
    pages = [page(each("".join(blocks[:: 1 if n % 2 else -1]), [n])) for n in range(4)]
    assert rows(roadrunner.infer(pages), pages, fields=["author"]) == [(f"Ann {n}",) for n in range(4)]


def test_records_in_different_containers_are_one_list():
    pages = [
        page(
            f'<ul class="first">{each(CARD, range(n, n + 4))}</ul>' * (n != 10)
            + more.format(each(CARD, range(n + 4, n + 9)))
        )
        for n, more in (
            (0, '<div class="more"><ol>{}</ol></div>'),
            (10, "<section>{}</section>"),
            (20, "<menu>{}</menu>"),
        )
    ]
    found = rows(roadrunner.infer(pages), pages, fields=["price"])
    assert found == [(f"${n}.50",) for n in (*range(9), *range(14, 19), *range(20, 29))]


def test_results_stay_apart_from_like_recommendations():
    aside = f'<aside class="tips"><ul>{each(CARD, range(30, 33))}</ul></aside>'
    pages = listing(CARD, '<div class="results"><ul>{}</ul></div>' + aside, sizes=(8, 9, 10))
    assert len(rows(roadrunner.infer(pages), pages)) == 27


def test_nested_replies_are_rows_of_one_table_with_their_depth():
    def post(n, *replies):
        own = each('<b class="author">{name}</b><time>2024-03-{n}</time><p class="text">Hive {n} did well.</p>', [n])
        return f'<li class="post">{own}' + f"<ol>{''.join(replies)}</ol>" * bool(replies) + "</li>"

    threads = [
        post(10, post(11, post(12)), post(13)) + post(14),
        post(15) + post(16, post(17)) + post(18),
        post(19, post(20, post(21, post(22)))) + post(23, post(24)),
    ]
    pages = [page(f'<h1>Bees</h1><ol class="posts">{thread}</ol>') for thread in threads]
    wrapper = roadrunner.infer(pages[:2])
    assert all(map(wrapper.accepts, pages[:2]))
    assert rows(wrapper, pages[2:], fields=["author", "depth"]) == [
        (NAMES[n], str(depth)) for n, depth in zip(range(19, 25), (0, 1, 2, 3, 0, 1), strict=True)
    ]


def test_the_two_sides_of_a_match_are_columns_but_the_cells_of_a_grid_are_rows():
    side = '<div class="side"><b>{name}</b><i>{n}</i></div>'
    matches = [
        f'<li><a href="/{n}">Round {n} of the cup</a><div>{each(side, [n, n + 20])}</div></li>' for n in range(20)
    ]
    assert grammar_of("".join(matches[:9]), "".join(matches[9:])).count("<div.side>") == 2
    grid = [f"<ul>{each(CARD, range(n, n + 3))}</ul>" for n in range(0, 48, 3)]
    assert grammar_of("".join(grid[:7]), "".join(grid[7:])).count("<li.card>") == 1


def test_the_values_of_a_label_are_one_list_though_the_first_never_varied():
    genres = (["Drama", "War"], ["Drama", "Crime", "Comedy"])
    bodies = [
        "<div><b>Genre:</b> "
        + " / ".join(f'<span class="g">{name}</span>' for name in names)
        + "<br><b>Year:</b> 1</div>"
        for names in genres
    ]
    assert grammar_of(*bodies).count("<span.g>") == 1


@pytest.mark.parametrize(
    "record", [CARD, "<dt>{name} {n}</dt><dd>Row {n}</dd><dd>${n}.50</dd>"], ids=["one", "siblings"]
)
def test_a_long_list_is_learnt_from_some_of_its_records_and_its_rare_ones(record):
    count = long_lists.LONG + 100
    pages = [page(f"<dl>{each(record, range(n, n + count))}</dl>") for n in (0, 5000)]
    pages[0] = pages[0].replace("$555.50</b>", '$555.50</b><em class="award">Gold</em>')
    wrapper = roadrunner.infer(pages)
    assert all(map(wrapper.accepts, pages))
    assert rows(wrapper, pages[:1], fields=["price"]) == [(f"${n}.50",) for n in range(count)]


@pytest.mark.parametrize(
    ("record", "around"),
    [
        ('<tr><td class="{c}"><a>{{name}}</a></td><td class="{c}">${{n}}.50</td></tr>', "<table>{}</table>"),
        ('<li><div class="{c}"><h2>{{name}}</h2></div><b class="price">${{n}}.50</b></li>', "<ul>{}</ul>"),
        ('<li><h2>{{name}}</h2><span class="{c}">${{n}}.50</span></li>', "<ul>{}</ul>"),
    ],
)
@pytest.mark.parametrize("classes", [("pale", "shaded"), ("rose", "fell", "steady")])
def test_classes_that_take_turns_in_one_seat_make_no_second_column(record, around, classes):
    def records(numbers):
        return "".join(each(record.format(c=classes[n % len(classes)]), [n]) for n in numbers)

    pages = [page(around.format(records(range(n, n + 6)))) for n in (0, 6, 12, 18)]
    assert table(pages[:3], pages[3:])[1] == [(NAMES[n], f"${n}.50") for n in range(18, 24)]


def test_another_kind_of_value_in_the_same_seat_keeps_its_own_column():
    def record(n):
        last = '<span class="price">${n}.50</span>' if n % 3 else '<span class="due">2031-03-1{n}</span>'
        return each(f"<li><h2>{{name}}</h2>{last}</li>", [n])

    pages = [page(f"<ul>{''.join(map(record, numbers))}</ul>") for numbers in (range(4), range(4, 10))]
    assert [row["price"] for row in roadrunner.infer(pages).rows(pages[:1])] == [None, "$1.50", "$2.50", None]


def test_classes_that_name_the_facts_of_a_list_keep_a_column_each():
    facts = "".join(
        f'<li><span class="{fact}">{{n}}{at}</span></li>' for at, fact in enumerate(("beds", "baths", "cars"))
    )
    pages = [page(each(f"<h1>{{name}}</h1><ul>{facts}</ul>", [n])) for n in range(1, 5)]
    assert table(pages)[1][0] == (NAMES[1], "10", "11", "12")
