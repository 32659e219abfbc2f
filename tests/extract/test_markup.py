"""`--text markdown` and `--text html` keep a value's structure, and the page's text stays text."""

import html
import pickle
from functools import cache

import lxml.html
import pytest
from command import SHOP, run, saved
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pages import NAMES, each, page

import roadrunner
from roadrunner.extract.markup import marked_up
from roadrunner.extract.walker import Located
from roadrunner.page.dom import text_of
from roadrunner.page.parser import Parsing, parse


def converted(body, form, value=None):
    parsed = parse(page(f"<div>{body}</div>"), Parsing())
    node = parsed.root.css_first("div")
    located = Located(value or text_of(node))
    located.runs = [(node, node)]
    return marked_up(located, form, str)


CASES = {
    "plain words": ("Just words, R&amp;D_2!", "Just words, R&D_2!", "Just words, R&amp;D_2!"),
    "paragraphs": ("<p>One\n two<p>Three", "One two\n\nThree", "<p>One two</p><p>Three</p>"),
    "breaks": ("a<br>b<br><br>c", "a\\\nb\n\nc", "a<br>b<br><br>c"),
    "link": ('See <a href="/a b" onclick=x>it </a>now', "See [it](/a%20b) now", 'See <a href="/a%20b">it</a> now'),
    "emphasis": ("<b>Note:</b> <i>so</i>", "**Note:** *so*", "<strong>Note:</strong> <em>so</em>"),
    "heading": ("<h2>Use</h2>Well", "## Use\n\nWell", "<h2>Use</h2><p>Well</p>"),
    "lists": (
        "Do:<ol start=3><li>a<ul><li>b</ul><li>c</ol>",
        "Do:\n\n3. a\n   * b\n4. c",
        '<p>Do:</p><ol start="3"><li>a<ul><li>b</li></ul></li><li>c</li></ol>',
    ),
    "a number": ("-5", "-5", "-5"),
    "set numbers": (
        "<ol><li>a<li value=7>b<li>c</ol>",
        "1. a\n7. b\n8. c",
        '<ol><li>a</li><li value="7">b</li><li>c</li></ol>',
    ),
    "a countdown": ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b", '<ol start="2"><li>a</li><li value="1">b</li></ol>'),
    "raised digits": (
        "<p>10<sup>6</sup> for $5<sup>99</sup><p><b>Buy</b>",
        "10⁶ for $5.99\n\n**Buy**",
        "<p>10⁶ for $5.99</p><p><strong>Buy</strong></p>",
    ),
    "what is not seen": (
        "<p>Top&shy;f <ruby>駅<rt>えき</rt></ruby><p>a<x-hit>b</x-hit>",
        "Topf 駅\n\nab",
        "<p>Topf 駅</p><p>ab</p>",
    ),
    "quote": ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b", "<blockquote><p>a</p><p>b</p></blockquote>"),
    "code": ("<pre>if a:\n  b&lt;1</pre>", "```\nif a:\n  b<1\n```", "<pre>if a:\n  b&lt;1</pre>"),
    "text like markup": ("&lt;b&gt; *a* [x](y)", r"\<b> \*a\* \[x\](y)", "&lt;b&gt; *a* [x](y)"),
    "text like a list": ("<p>1. a<p>- b<p>-5", "1\\. a\n\n\\- b\n\n\\-5", "<p>1. a</p><p>- b</p><p>-5</p>"),
    "scripts": ('<a href=" java\nscript:x()">a</a><script>x()</script><img src=x onerror=x()>', "a", "a"),
}


@pytest.mark.parametrize(("body", "markdown", "as_html"), CASES.values(), ids=CASES)
def test_markup(body, markdown, as_html):
    assert (converted(body, "markdown"), converted(body, "html")) == (markdown, as_html)


@pytest.mark.parametrize(
    ("value", "markdown"),
    [("one two three", "one *two*\n\nthree"), ("About: one three", "About: one\n\nthree"), ("*else", r"\*else")],
)
def test_the_value_decides_what_the_text_is(value, markdown):
    assert converted("<p>About: one <i>two</i><p>three", "markdown", value) == markdown


SIGNS = [*"*_`[]()<>&!#-+=|~\\.: ", "a", "1", "amp;", "é", "```"]
TAGS = ["p", "b", "i", "code", "a href=/x", "ul", "ol", "li", "blockquote", "h2", "pre", "span", "br", "sup"]
TEXTS = st.lists(st.sampled_from(SIGNS), max_size=5).map("".join).map(html.escape)
BODIES = st.recursive(
    TEXTS,
    lambda inner: st.builds(
        lambda tag, parts, tail: f"<{tag}>{''.join(parts)}</{tag.split()[0]}>{tail}",
        st.sampled_from(TAGS),
        st.lists(inner, max_size=3),
        TEXTS,
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(BODIES, max_size=3).map("".join))
def test_a_reader_of_either_form_sees_the_pages_text(body):
    def seen(markup):
        return "".join(lxml.html.fragment_fromstring(markup, create_parent="div").text_content().split())

    text = "".join(text_of(parse(page(f"<div>x {body}</div>"), Parsing()).root.css_first("div")).split())
    assert seen(converted(f"x {body}", "html")) == text
    assert seen(MarkdownIt().enable(["table", "strikethrough"]).render(converted(f"x {body}", "markdown"))) == text


def story(n):
    words = [" ".join(NAMES[(n + k) * 7 % 50 :][:9]) + "." for k in range(4)]
    parts = [f"<p>{words[0]} <a href='/w/{n}'>{NAMES[n]}</a> {words[1]}", f"<p>{words[2]}", f"<p><b>{n}</b> {words[3]}"]
    body = "".join((parts * 2)[n % 3 :][: 2 + n % 4])
    tags = each("<li>{name} grove</li>", range(n + 20, n + 22 + n % 2))
    return page(f"<h1>{NAMES[n]} &amp; co</h1><div class=story>{body}</div><ul class=tags>{tags}</ul>")


@cache
def stories():
    return roadrunner.infer(map(story, range(6)))


def test_long_values_in_the_library():
    options = {"table": stories().tables[0], "absolute_urls": True, "base_url": "https://a.example"}
    (row,) = stories().rows([story(0)], text="markdown", **options)
    assert any(" [Alder](https://a.example/w/0) " in cell and ".\n\n" in cell for cell in filter(None, row.values()))
    assert f"* {NAMES[20]} grove\n* {NAMES[21]} grove" in row.values()
    record = stories().extract(story(0), text="html")
    assert '<a href="/w/0">Alder</a>' in str(record) and pickle.loads(pickle.dumps(record)) == record
    with pytest.raises(roadrunner.RoadrunnerError, match="markdown or html"):
        stories().extract(story(0), text="rtf")


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_short_values_addresses_and_numbers_stay_as_they_are(form, tmp_path):
    arguments = ["extract", saved(SHOP, tmp_path), SHOP, "--typed", "--fields", "sku,price,url"]
    assert run(*arguments, "--text", form, "--jobs", 2) == run(*arguments)
