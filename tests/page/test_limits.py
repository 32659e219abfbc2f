"""Markup that would stall the parser is refused, and untidy markup that would not is let through."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import listing, page
from selectolax.lexbor import LexborHTMLParser

import roadrunner
from roadrunner.errors import PageError
from roadrunner.page.limits import MB, Limits, check_page
from roadrunner.page.parser import Parsing, parse

# More tags than are cleared without a scan.
MANY = 25_000


def numbered(template, count):
    return "".join(template.format(number) for number in range(count))


TOO_DEEP = {
    "div": "<div>" * 80_000,
    "just over": "<div>" * 520,
    "closed again": "<div class='box'>" * 2000 + "x" + "</div>" * 2000,
    "spread thin": ("<div>" + "word " * 20) * MANY,
    "after ordinary content": "<p>a <b>b</b></p>" * MANY + "<div>" * 2000,
    "capitals": "<DIV>" * MANY,
    "span": "<span>" * MANY,
    "custom elements": "<my-card>" * MANY,
    "bold": "<b>x" * MANY,
    "distinct formatting": numbered("<b id={}>" + "word " * 20, 3000),
    "tables": "<table><tr><td>" * MANY,
    "lists": "<ul><li>" * MANY,
    "self-closed div": "<div/>" * MANY,
    "end tags that close nothing": "<div></span>" * MANY,
    "end tags first": "</div>" * MANY + "<div>" * MANY,
    "end tags in comments": "<div><!-- </div> -->" * MANY,
    "end tags in scripts": "<div><script>'</div>'</script>" * MANY,
    "end tags in attributes": "<div title='></div>'>" * MANY,
    "end tags out of scope": "<div><object></div>" * MANY,
    "misnested": "<span><div></span></div>" * MANY,
    "blocks in links": "<a><div></a>" * MANY,
    "blocks in forms": "<form><div></form>" * MANY,
    "cells with no table": "<td><div>" * MANY,
    "templates": "<template>" * MANY,
    "in a template": "<template>" + "<div>" * MANY,
    "blocks after fonts": numbered("<font size={}>", 600) + "<div>" * MANY,
    "svg": "<svg>" + "<g>" * MANY,
    "a style in svg holds tags": "<svg><style>" + "<div>" * MANY,
    "formatting reopened over and over": "<p>" + numbered("<b id={}>", 400) + "<p>x" * MANY,
    "the same, after a long script": f"<script>{'x' * 50_000}</script><p>"
    + numbered("<b id={}>", 200)
    + "<p>x" * 15_000,
}


@pytest.mark.parametrize("html", TOO_DEEP.values(), ids=TOO_DEEP)
def test_refused(html):
    with pytest.raises(PageError, match="--max-depth"):
        check_page(html.encode(), Limits())


ORDINARY = {
    "just under": "<div>" * 500,
    "li": "<ul>" + "<li>x" * MANY,
    "li with unclosed children": "<ul>" + "<li><div><span>x" * MANY,
    "links in li": "<ul>" + "<li><a href=x>x" * MANY,
    "p": "<p>x" * MANY,
    "p in dialogs": "<dialog><p>x</dialog>" * MANY,
    "td": "<table>" + "<tr><td>x<td>y" * MANY,
    "fonts in cells": "<table>" + numbered("<tr><td><font color={}><b>x", MANY),
    "dd": "<dl>" + "<dt>x<dd>y" * MANY,
    "option": "<select>" + "<optgroup><option>x<option>y" * MANY,
    "headings closed by another": "<h2>x</h3>" * MANY,
    "void elements": "x<br><IMG src=x><hr/>" * MANY,
    "anchors": "<a name=x>x" * MANY,
    "hundreds of fonts": numbered("<font size={}>x<br>", 900),
    "a font in each paragraph": "<p><font size=2>x" * MANY,
    "hundreds of different fonts in paragraphs": numbered("<p><font color={}>x", 400),
    "overlapping formatting": "<b><i>x</b></i>" * MANY,
    "spans closed by a link": "<a><span>x</a>" * MANY,
    "forms between rows": "<table>" + "<form><tr><td>x</td></tr></form>" * MANY,
    "svg shapes": "<svg>" + "<path d='M0 0'/>" * MANY,
    "script": "<script>" + "'<div>'" * MANY + "</script>",
    "comment": "<!--" + "<div>" * MANY + "-->",
    "textarea": "<textarea>" + "<div>" * MANY,
    "attribute": "<p title='" + "<div>" * MANY + "'>",
    "less-than signs": "1 < 2 " * MANY,
}


@pytest.mark.parametrize("html", ORDINARY.values(), ids=ORDINARY)
def test_passed(html):
    check_page(html.encode(), Limits())


def test_depth_is_adjustable():
    check_page(b"<div>" * 2000, Limits(depth=2100))
    with pytest.raises(PageError, match="more than 10 elements"):
        check_page(b"<div>" * 20, Limits(depth=10))


@pytest.mark.parametrize("attribute", [" a{}", " a{}=1", "\na{}='<'", ' a{}="b > c"'])
def test_very_many_attributes_are_refused(attribute):
    check_page(f"<p{numbered(attribute, 500)}><script>{'a < b c ' * 9}{'d ' * 20_000}</script>".encode(), Limits())
    with pytest.raises(PageError, match="more than 1,000 attributes"):
        check_page(f"<p>x<p{numbered(attribute, 80_000)}>".encode(), Limits())


@pytest.mark.parametrize("span", ["rowspan=65534", "rowspan=0", "colspan=99999", "rowspan=9999 colspan=9999"])
def test_spans_that_multiply_a_table_are_refused(span):
    around = "<table><tr><th>Tree<th>Land<th>Count</tr>{}</table>"
    pages = listing("<tr><td>{name}<td>Land {name}<td>{n}", around)
    costly = page(around.format(f"<tr><td {span}>Oak<td {span}>Peru<td {span}>1" * 3000))
    wrapper = roadrunner.infer(pages)
    assert "over 20 times as large" in wrapper.extract(costly)["_error"]
    with pytest.warns(roadrunner.RoadrunnerWarning, match="over 20 times as large"):
        assert roadrunner.infer([*pages, costly]) == wrapper


def test_size():
    check_page(b"x" * MB, Limits(page_bytes=MB))
    with pytest.raises(PageError, match="1 MB; raise --max-page-size"):
        check_page(b"x" * (MB + 1), Limits(page_bytes=MB))


def parsed_depth(html):
    level, depth = [LexborHTMLParser(html, scripting=True).root], 0
    while level:
        level, depth = [child for node in level for child in node.iter()], depth + 1
    return depth


TAGS = st.builds(
    str.format,
    st.sampled_from(["<{}>", "<{}>x", "</{}>", "<{}/>"]),
    st.sampled_from(
        ["div", "span", "b", "a", "p", "ul", "li", "dd", "table", "tr", "td", "h1", "button", "br", "dialog"]
    ),
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(TAGS, min_size=1, max_size=5))
def test_the_limit_agrees_with_the_parser_on_what_piles_up(tags):
    html = "".join(tags).encode() * 150
    try:
        parse(html, Parsing(limits=Limits(depth=40)))
    except PageError:
        assert parsed_depth(html) > 30
    else:
        assert parsed_depth(html) < 120
