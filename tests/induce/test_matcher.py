import pytest
from pages import NAMES, each, grammar_of, listing, page, rows

import roadrunner
from roadrunner.induce import search

CASES = {
    "a string mismatch is data": (
        ["<h1>Ada</h1><p>Hello</p>", "<h1>Bo</h1><p>Hello</p>"],
        "<h1> #PCDATA </h1> <p> Hello </p>",
    ),
    "a varying attribute is data": (
        ['<a href="/1" title="Go">x</a>', '<a href="/2" title="Go">x</a>'],
        "<a href=#PCDATA> x </a>",
    ),
    "an optional on the page's side": (
        ["<h1>Ada</h1><p>a</p>", "<h1>Bo</h1><img><p>b</p>"],
        "<h1> #PCDATA </h1> ( <img/> )? <p> #PCDATA </p>",
    ),
    "optionals on both sides": (
        ["<h1>Ada</h1><hr><p>a</p>", "<h1>Bo</h1><p>b</p><img>"],
        "<h1> #PCDATA </h1> ( <hr/> )? <p> #PCDATA </p> ( <img/> )?",
    ),
    "alternatives are neighbouring optionals": (
        ["<h1>Ada</h1><hr>", "<h1>Bo</h1><img>"],
        "<h1> #PCDATA </h1> ( <hr/> )? ( <img/> )?",
    ),
    "neighbours that come together share an optional": (
        ["<h1>Ada</h1>", "<h1>Bo</h1><h2>x</h2><p>b</p>", "<h1>Cy</h1><h2>y</h2><p>c</p>"],
        "<h1> #PCDATA </h1> ( <h2> #PCDATA </h2> <p> #PCDATA </p> )?",
    ),
    "an optional inside an iterator": (
        ["<ul><li><b>Ada</b></li></ul>", "<ul><li><b>Bo</b><i>new</i></li><li><b>Cy</b></li></ul>"],
        "<ul> ( <li> <b> #PCDATA </b> ( <i> new </i> )? </li> )+ </ul>",
    ),
    "a list that may be empty": (
        ["<ul></ul>", "<ul><li>a<li>b</ul>"],
        "<ul> ( ( <li> #PCDATA </li> )+ )? </ul>",
    ),
    "nested iterators": (
        [
            "<div><h2>A</h2><ol><li>a<li>b</ol></div>",
            "<div><h2>B</h2><ol><li>c</ol></div><div><h2>C</h2><ol><li>d<li>e<li>f</ol></div>",
        ],
        "( <div> <h2> #PCDATA </h2> <ol> ( <li> #PCDATA </li> )+ </ol> </div> )+",
    ),
    "nested iterators among siblings": (
        ["<h2>A</h2><p>a</p><p>b</p><h2>B</h2><p>c</p>", "<h2>C</h2><p>d</p><h2>D</h2><p>e<p>f<p>g</p><h2>E</h2><p>h"],
        "( <h2> #PCDATA </h2> ( <p> #PCDATA </p> )+ )+",
    ),
    "a square of several siblings": (
        ["<dl><dt>A<dd>a</dl>", "<dl><dt>B<dd>b<dt>C<dd>c<dt>D<dd>d</dl>"],
        "<dl> ( <dt> #PCDATA </dt> <dd> #PCDATA </dd> )+ </dl>",
    ),
    "a square that starts with an optional": (
        ["<img><h2>A</h2><p>a</p><h2>B</h2><p>b</p>", "<h2>C</h2><p>c</p><img><h2>D</h2><p>d</p><h2>E</h2><p>e</p>"],
        "( ( <img/> )? <h2> #PCDATA </h2> <p> #PCDATA </p> )+",
    ),
    "separators": (
        ["<p><a>a</a>, <a>b</a></p>", "<p><a>c</a>, <a>d</a>, <a>e</a></p>"],
        "<p> ( <a> #PCDATA </a> ( , )? )+ </p>",
    ),
    "repetition inside one page": (["<ul><li>a<li>b<li>c</ul>"], "<ul> ( <li> #PCDATA </li> )+ </ul>"),
    "two lists of one tag": (
        [
            "<a>a</a><a>b</a><hr><a>1</a>",
            "<a>c</a><a>d</a><a>e</a><hr><a>2</a><a>3</a>",
            "<a>f</a><hr><a>4</a><a>5</a>",
        ],
        "( <a> #PCDATA </a> )+ <hr/> ( <a> #PCDATA </a> )+",
    ),
    "stable classes are identity, and states are not": (
        ['<p class="a odd">x</p><p class="b">1</p>', '<p class="a even">y</p>', '<p class="b">2</p>'],
        "( <p.a> #PCDATA </p> )? ( <p.b> #PCDATA </p> )?",
    ),
    "labelled rows are no list": (
        ["<p><b>Height:</b> 1</p><p><b>Weight:</b> 2</p>", "<p><b>Height:</b> 3</p><p><b>Weight:</b> 4</p>"],
        "<p> <b> Height: </b> #PCDATA </p> <p> <b> Weight: </b> #PCDATA </p>",
    ),
}


@pytest.mark.parametrize("bodies, expected", CASES.values(), ids=CASES)
def test_grammar(bodies, expected):
    assert grammar_of(*bodies) == expected


def test_backtracking_from_a_wrong_first_candidate(monkeypatch):
    bodies = [
        "<pre>a</pre><p>b</p><p>c</p><p>d</p><pre>e</pre><hr><pre>f</pre><hr><pre>g</pre><hr>",
        "<pre>h</pre><p>i</p><p>j</p><p>k</p><pre>l</pre><hr><pre>m</pre><hr>",
    ]
    assert grammar_of(*bodies) == "<pre> #PCDATA </pre> ( <p> #PCDATA </p> )+ ( <pre> #PCDATA </pre> <hr/> )+"
    # One list of all the <pre> is the cheapest first step, and a search that never goes back ends there.
    monkeypatch.setattr(search, "CHOICES_FOLLOWED", 1)
    assert grammar_of(*bodies).startswith("( <pre>")


def test_a_block_that_nothing_explains_is_one_field_and_spares_the_rest():
    blocks = [
        "<h2>a</h2><ol><li>b</ol><pre>c</pre>",
        "<h3>d</h3><blockquote>e</blockquote><center>f</center>",
        "<h4>g</h4><address>h</address><section>i</section>",
    ]
    grammar = grammar_of(*(f"<h1>{number}</h1><div>{block}</div>" for number, block in enumerate(blocks)))
    assert grammar == "<h1> #PCDATA </h1> <div> #PCDATA </div>"


def test_an_added_wrapping_element_in_some_samples_does_not_double_the_grammar():
    content = '<h1 class="t">{0}</h1><p class="p">{0}{0}</p>'
    bodies = [content.format("a"), f'<div id="frame">{content.format("b")}</div>', content.format("c")]
    assert grammar_of(*bodies) == "<h1.t> #PCDATA </h1> <p.p> #PCDATA </p>"


class TestMatch:
    def test_a_page_that_is_accepted_changes_nothing(self):
        pages = listing("<li><b>{name}</b> <i>{n}</i></li>")
        wrapper = roadrunner.infer(pages[:2])
        assert roadrunner.match(wrapper, pages[2]) == wrapper

    def test_a_new_part_becomes_an_optional_field_and_the_old_wrapper_stays(self):
        wrapper = roadrunner.infer(listing("<li><h2>{name}</h2></li>")).edit(rename={"title": "tree"})
        new = page(f"<ul>{each('<li><h2>{name}</h2><p>Height: {n} m</p></li>', range(20, 23))}</ul>")
        wider = roadrunner.match(wrapper, new)
        assert wider.accepts(new) and not wrapper.accepts(new)
        assert "( <p> #PCDATA </p> )?" in wider.grammar
        assert wider.columns() == wrapper.columns() == ["tree"]
        assert rows(wider, [new], fields=["tree", "height"])[0] == ("Red Ivy", "20 m")

    def test_a_block_that_repeats_becomes_an_iterator(self):
        wrapper = roadrunner.infer([page(f"<h1>{n}</h1><dl><dt>{NAMES[n]}<dd>{NAMES[n + 3]}</dl>") for n in range(3)])
        new = page("<h1>4</h1><dl><dt>c<dd>d<dt>e<dd>f</dl>")
        wider = roadrunner.match(wrapper, new)
        assert "( <dt> #PCDATA </dt> <dd> #PCDATA </dd> )+" in wider.grammar
        assert rows(wider, [new]) == [("4", "c | e", "d | f")]

    def test_new_labelled_rows_become_fields_not_a_list(self):
        row = "<li><b>{}:</b> {}</li>"
        wrapper = roadrunner.infer([page(f"<h1>{n}</h1><ul>{row.format('Age', n + 5)}</ul>") for n in range(3)])
        new = page(f"<h1>7</h1><ul>{row.format('Soil', 'wet')}{row.format('Bark', 'grey')}{row.format('Age', 9)}</ul>")
        assert rows(roadrunner.match(wrapper, new), [new], fields=["soil", "bark", "age"]) == [("wet", "grey", "9")]

    def test_template_text_that_differs_becomes_data(self):
        wrapper = roadrunner.infer([page(f'<h1>{n}</h1><p class="status">Open</p>') for n in range(2)])
        new = page('<h1>7</h1><p class="status">Shut</p>')
        assert rows(roadrunner.match(wrapper, new), [new]) == [("7", "Shut")]


def test_explain_gives_mismatch_candidates_and_choice():
    said = []
    roadrunner.infer(listing("<li>{name}</li>"), explain=said.append)
    [step] = [text for text in said if text.startswith("html > body > ul\n")]
    assert "tag mismatch" in step and "tried optionals" in step and "chose iterator from <li>" in step
