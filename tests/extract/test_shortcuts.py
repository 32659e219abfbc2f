"""Kept plans and their shortcuts give what aligning every element afresh gives: cells, fit and problems."""

import json
import random
from pathlib import Path

import pytest
from command import EXAMPLES, wrapper_of
from pages import listing, rows
from selectolax.lexbor import LexborHTMLParser

import roadrunner
from roadrunner.align.automaton import Automaton
from roadrunner.extract import shortcuts, visits
from roadrunner.extract.extractor import Extractor, Style
from roadrunner.grammar.terms import Element, Option, Repeat
from roadrunner.memo import Memo
from roadrunner.page import tokens
from roadrunner.page.dom import children
from roadrunner.page.parser import Parsing, parse

FROZEN = sorted((Path(__file__).parent.parent / "data").glob("*/*.html"))
INSERTED = [
    "<!-- -->",
    "<!-- -->more",
    "Note: new",
    " | ",
    "<script>go()</script>",
    "<meta name='a'>",
    "<meta itemprop='a' content='b'>",
    "<span class='badge'>New</span>",
    "<b></b>",
]


def fragment(html):
    return list(LexborHTMLParser("<body><i></i>" + html).body.iter(include_text=True))[1:]


def insert(node, chance):
    for each in fragment(chance.choice(INSERTED)):
        node.insert_before(each)


def retag(node, chance):
    node.replace_with(fragment(f"<div class='{node.attributes.get('class')}'>{node.inner_html}</div>")[0])


def remark(node, chance):
    name = chance.choice(["class", "class", "id", "itemprop", "data-testid"])
    old = node.attributes.get(name)
    node.attrs[name] = chance.choice(["", "other", f"{old} odd", f"{old} x", f"{old}7", "n1", "n22"])


def reword(node, chance):
    node.inner_html = chance.choice(["", "and", "Weight:", "Price: 5", "<s>$1</s> $2"])


def wrap(node, chance):
    node.replace_with(fragment(f"<div>{node.html}</div>")[0])


def swap(node, chance):
    if node.prev and node.prev.prev:
        node.prev.prev.insert_before(node, move=True)


CHANGES = [insert, insert, retag, remark, remark, reword, wrap, swap, lambda node, _: node.remove()]


def changed(html, chance):
    tree = LexborHTMLParser(html)
    for _ in range(chance.randint(1, 2)):
        if nodes := tree.css("body *"):
            chance.choice(CHANGES)(chance.choice(nodes), chance)
    return tree.html


def results(wrapper, pages):
    extractor = Extractor(wrapper._grammar, wrapper._schema, Style())
    return [extractor.extract(parse(html, Parsing()), even_if_unfit=True) for html in pages]


def assert_both_ways_agree(wrapper, pages, count, monkeypatch):
    chance = random.Random(0)
    variants = [changed(chance.choice(pages), chance) for _ in range(count)]
    # Twice, so that the changed pages get shortcuts too, which the others must not take.
    pages = [*pages, *pages, *variants, *variants]
    monkeypatch.setattr(visits, "USES_BEFORE_SHORTCUT", 1)
    before = sum(shortcuts._code.cache_info()[:2])
    quick = results(wrapper, pages)
    has_shortcuts = sum(shortcuts._code.cache_info()[:2]) > before
    monkeypatch.setattr(visits, "CHILDREN_KEPT", 0)
    monkeypatch.setattr(
        visits.Visit, "read_children", lambda visit, node, _, *rest: visit.read_nodes(node, children(node), *rest)
    )
    afresh = results(wrapper, pages[-count:])
    assert quick[-count:] == quick[-2 * count : -count] == afresh
    return has_shortcuts


@pytest.mark.parametrize("site", ["shop", "authors", "telescopes"])
def test_changed_pages_of_the_examples(site, monkeypatch):
    pages = [path.read_text("utf-8") for path in sorted((EXAMPLES / site).glob("*.html"))]
    assert assert_both_ways_agree(wrapper_of(EXAMPLES / site), pages, 60, monkeypatch)


@pytest.mark.parametrize("page", FROZEN, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_changed_pages_of_every_kind_of_wrapper(page, monkeypatch):
    assert_both_ways_agree(roadrunner.load(page.with_suffix(".json")), [page.read_text("utf-8")], 12, monkeypatch)


def test_a_meta_tag_is_a_child_only_with_itemprop(monkeypatch):
    monkeypatch.setattr(visits, "USES_BEFORE_SHORTCUT", 1)
    pages = listing('<li><h3>{name}</h3><meta itemprop="sku" content="A{n}"><span class="price">${n}.50</span></li>')
    wrapper = roadrunner.infer([pages[0].replace('itemprop="sku"', 'name="sku"', 1), *pages[1:]])
    wrapper = wrapper.edit(keep=["sku"])
    found = wrapper.rows([pages[1].replace('itemprop="sku"', 'name="sku"', 4)])
    assert [row["sku"] for row in found] == [None, None, None, None, "A8", "A9"]


def test_nothing_of_a_wrapper_or_a_page_is_code(tmp_path, monkeypatch):
    odd = "x'\\);__import__#{k0}"
    pages = listing('<li class="ODD"><x-odd class="ODD">{name}</x-odd><span class="price">${n}.50</span></li>')
    pages = [html.replace("ODD", odd) for html in pages]
    roadrunner.infer(pages).save(path := tmp_path / "w.json")
    assert json.dumps(odd)[1:12] in path.read_text("utf-8")
    monkeypatch.setattr(visits, "USES_BEFORE_SHORTCUT", 1)
    sources, code = [], shortcuts._code
    monkeypatch.setattr(shortcuts, "_code", lambda lines: sources.extend(lines) or code(lines))
    assert rows(roadrunner.load(path), pages)[-1] == ("Red Cedar", "$14.50")
    assert sources and not any(word in line for line in sources for word in ("import", "odd", "price"))


def test_the_quick_way_to_a_label_finds_what_the_general_one_does():
    chance = random.Random(0)
    texts = ["Size", "size:", ":", ": 5", " ", "&nbsp;", "&lrm;", "•", "and", "$5", "尺寸", "：", "<!-- -->", "<br>"]
    tags = ["{}", "{}", "<b>{}</b>", "<p><i>{}</i></p>", "<svg><title>{}</title></svg>", "<script>{}</script>"]
    pieces = [chance.choice(tags).format(chance.choice(texts)) for _ in range(3000)]
    items = [f"<li>{''.join(chance.sample(pieces, chance.randint(0, 4)))}</li>" for _ in pieces]
    nodes = [node for item in LexborHTMLParser("".join(items)).css("li") for node in (item, *children(item))]
    starts = [(quick, tokens._start(node)) for node in nodes if (quick := tokens.plain_start(node))]
    assert len(starts) > 2000 and [quick for quick, _ in starts] == [general for _, general in starts]


def test_an_alignment_without_a_search_is_the_one_that_the_search_finds():
    chance = random.Random(0)
    a, b, c, d, e = (Element(number, "p") for number in range(1, 6))
    automaton = Automaton((Option((a,)), Repeat(9, (b, Option((c, d)))), Option((e,))))
    samples = [
        [{chance.randrange(5): chance.choice([0, 50, 200]) for _ in range(chance.randrange(3))} for _ in range(size)]
        for size in chance.choices(range(6), k=5000)
    ]
    pairs = [(quick, automaton._searched(gains)) for gains in samples if (quick := automaton._at_once(gains))]
    assert len(pairs) > 100 and [quick for quick, _ in pairs] == [searched for _, searched in pairs]


def test_a_memo_stays_small():
    memo = Memo(len, 3)
    texts = ["x" * size for size in (*range(10), 10_000)]
    assert [memo[text] for text in texts] == [*range(10), 10_000]
    assert len(memo) <= 3 and texts[-1] not in memo
