"""The steps around the networks: cleaning, finding labels, cutting subtrees, choosing values and voting."""

from itertools import islice
from random import Random

import pytest

pytest.importorskip("torch", reason="needs the extra `learn`")
pytest.importorskip("transformers", reason="needs the extra `learn`")

from roadrunner.learn.cleaning import cleaned
from roadrunner.learn.finding import Finder
from roadrunner.learn.fitting import Lessons
from roadrunner.learn.subtrees import subtrees
from roadrunner.learn.values import Attribute, best_guess
from roadrunner.learn.voting import voted
from roadrunner.page.parser import Parsing, parse


def page_of(html, name=None):
    return cleaned(parse(html, Parsing(), name))


def chances_of(html, likely):
    return {node: likely.get(node.text, 0.0) for node in page_of(html).texts}


@pytest.mark.parametrize(
    ("html", "lines"),
    [
        ("<p>one<br>two</p>", ["one", "two"]),
        ("<div>before <b>it</b><p>inside</p>after</div>", ["before it", "inside", "after"]),
        ("<li><span>12</span><span>cups</span><span>flour</span></li>", ["12 cups flour"]),
        ("<p><b>W</b><i>ord</i></p>", ["Word"]),
        ("<p>shown<script>x</script></p><style>p{}</style><select><option>a</select><img src=a>", ["shown"]),
        ("<a><div>a card</div><div>its price</div></a>", ["a card", "its price"]),
        ("<div>" * 400 + "deep", ["deep"]),
        ("<title>only</title>", []),
    ],
)
def test_a_page_is_cleaned_to_its_lines(html, lines):
    assert [line.text for line in page_of(html).lines] == lines


def test_a_site_is_its_host_or_else_its_folder():
    assert page_of('<link rel=canonical href="https://a.example/x"><p>x', "pages/1.html").site == "a.example"
    assert page_of('<link rel=canonical href="http://[x"><p>x', "pages/1.html").site == "pages"


@pytest.mark.parametrize(
    ("html", "value", "found"),
    [
        ("<p>By <a>Ada Byrne</a></p>", "ADA BYRNE", [["Ada Byrne"]]),
        ("<p>Ada Byrne | May 2</p>", "Ada Byrne", [["Ada Byrne"]]),
        ("<p>Written by Ada Byrne</p>", "Ada Byrne", [["Written by Ada Byrne"]]),
        ("<h1>Fern</h1><p>x</p><h2>Fern</h2>", "Fern", [["Fern"], ["Fern"]]),
        ("<p>It is tall.</p><p>It is green.</p>", "It is tall. It is green.", [["It is tall.", "It is green."]]),
        ("<p>We once met Ada at a fair in the north of the country.</p>", "Ada", []),
        ("<p>Fern</p>", "?", []),
    ],
)
def test_a_label_is_found_where_it_is_shown(html, value, found):
    assert [[node.text for node in showing] for showing in Finder(page_of(html)).showings(value)] == found


def test_an_item_counts_only_among_the_others():
    page = page_of("<ul><li>salt<li>flour<li>eggs</ul><div><p>Add <a>salt</a>.</p><p>Stir.</p></div>")
    assert [node.tag for node in Finder(page).list_nodes(["salt", "flour", "eggs"])] == ["li"] * 3


@pytest.mark.parametrize("seed", range(20))
def test_subtrees_fit_cover_the_page_and_hang_together(seed):
    random = Random(seed)

    def markup(depth):
        return "x" if depth == 0 else "".join(f"<div>{markup(random.randrange(depth))}</div>" for _ in range(3))

    nodes = page_of(markup(7)).nodes
    sizes = [random.randint(1, 8) for _ in nodes]
    trees = list(subtrees(nodes, sizes, 40, 20))
    assert {node for tree in trees for node in tree} == set(nodes)
    for tree in trees:
        assert sum(sizes[node.index] for node in tree) <= 40
        assert all(node.parent in tree for node in tree[1:])


def test_rare_values_are_not_lost_among_the_other_examples():
    batches = Lessons([True] + [False] * 1000, easy_for_a_value=1).batches(8, Random(0))
    assert 0.4 < sum(batch.count(0) for batch in islice(batches, 50)) / 400 < 0.6


def test_subtrees_overlap_and_keep_the_root_of_a_long_list():
    nodes = page_of("<ul>" + "<li>x" * 7).nodes
    trees = [[node.index for node in tree] for tree in subtrees(nodes, [1] * 8, 5, 3)]
    assert trees == [[0, 1, 2, 3, 4], [0, 4, 5, 6, 7]]


@pytest.mark.parametrize(
    ("html", "likely", "items"),
    [
        ("<ul><li>a<li>b<li>c</ul><p>d", {"a": 0.95, "b": 0.4, "c": 0.95, "d": 0.4}, ["a", "b", "c"]),
        ("<ul><li>a<li>b</ul><ol><li>a<li>b</ol>", {"a": 0.9, "b": 0.9}, ["a", "b"]),
        (
            "<table><tr><td>1<td>egg<tr><td>2<td>figs",
            dict.fromkeys(["1", "egg", "2", "figs"], 0.9),
            ["1 egg", "2 figs"],
        ),
        ("<ul><li>a<li>b</ul>", {"a": 0.2, "b": 0.2}, []),
    ],
)
def test_a_list_is_given_whole_and_once(html, likely, items):
    attribute = Attribute("items", is_list=True)
    assert best_guess(attribute, chances_of(html, likely)).items(attribute) == items


@pytest.mark.parametrize(("chance", "items"), [(0.9, ["Ada"]), (0.1, [])])
def test_a_value_is_trimmed_and_given_only_if_sure(chance, items):
    attribute = Attribute("grower", prefixes=["by "])
    assert best_guess(attribute, chances_of("<p>By Ada<p>Home", {"By Ada": chance})).items(attribute) == items


def test_pages_outvote_one_that_errs_but_do_not_fill_a_gap():
    attribute = Attribute("name")
    likely = {"a": 0.9, "b": 0.9, "c": 0.9, "d": 0.2, "wrong": 0.6}
    pages = [
        chances_of(f"<h1>{name}</h1><p>{other}", likely) for name, other in ["ax", "bx", "cx", ("d", "wrong"), "zx"]
    ]
    assert [guess.items(attribute) for guess in voted(attribute, pages)] == [["a"], ["b"], ["c"], ["d"], []]


@pytest.mark.parametrize(("varies", "values"), [(True, "abc"), (False, "xxx")])
def test_a_text_on_all_pages_is_no_value_of_a_column_that_varies(varies, values):
    attribute = Attribute("name", varies=varies)
    pages = [chances_of(f"<h1>x</h1><p>{name}", {"x": 0.9, name: 0.6}) for name in "abc"]
    assert [guess.items(attribute) for guess in voted(attribute, pages)] == [[value] for value in values]
