from pathlib import Path

import pytest
from lxml import etree

import roadrunner
from roadrunner.page.dom import text_of
from roadrunner.page.parser import Parsing, parse
from roadrunner.page.xhtml import to_tokens

UNTIDY = {
    "unclosed": "<p>one<p>two<ul><li>a<li>b</ul><dl><dt>k<dd>v",
    "misnested": "<b>bold <i>both</b> italic</i><p>a<b>b<p>c</b>d",
    "table": "<table>stray<tr><td>a<td><p>b<tr><th>c</table><table><form><tr><td>d</form></table>",
    "case and quotes": "<DIV CLASS=box ID='top'><A HREF=/x?a=1&b=2>Go</A></DIV>",
    "entities": "<p>caf&eacute; &amp co&nbsp;&#x20AC;5 &notanentity; a < b</p>",
    "not content": "<script>a<b('</p>')</script><style>p{}</style><!-- no --><p>a<!-- no -->b<noscript>c</noscript>",
    "foreign": '<p><svg viewBox="0 0 1 1"><title>icon</title><path d="M0"/></svg>after<o:p>office</o:p>',
}
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*/*.html"))[::4]


def tokens(html, parser="lexbor"):
    return list(to_tokens(parse(html, Parsing(parser)).root))


@pytest.mark.parametrize(
    "html", [*UNTIDY.values(), *map(Path.read_bytes, EXAMPLES)], ids=[*UNTIDY, *(p.name for p in EXAMPLES)]
)
def test_both_parsers_give_the_same_tokens_and_well_formed_xhtml(html):
    assert tokens(html) == tokens(html, "html5lib")
    assert etree.fromstring(roadrunner.normalize(html)).tag == "html"


def test_scripts_styles_and_comments_are_not_content():
    assert tokens(UNTIDY["not content"])[4:-2] == ["<p>", "ab", "</p>"]


def test_blocks_part_words_and_inline_tags_do_not():
    root = parse("<div>a<b>b</b><p>c</p>d<br>e &nbsp;\n f<script>g</script></div>", Parsing()).root
    assert text_of(root) == "ab c d e f"
