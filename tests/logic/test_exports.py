"""`show --datalog`, `show --automaton` and `normalize --facts`."""

import re
from pathlib import Path

import pytest
from command import EXAMPLES, SHOP, SHOP_PAGE, run, saved, shop_page, wrapper_of
from engines import by_clingo, by_us, texts
from pages import NAMES, each, listing, page

import roadrunner
from roadrunner.logic.datalog import Program

DATA = Path(__file__).parents[1] / "data"


def tallies(text):
    return [tuple(map(int, pair)) for pair in re.findall(r"agrees in (\d+) of (\d+) cells", text)]


@pytest.mark.parametrize("site", sorted(each for each in EXAMPLES.iterdir() if each.is_dir()), ids=lambda p: p.name)
def test_every_table_of_the_examples(site):
    for name in wrapper_of(site).tables:
        wrapper = wrapper_of(site).edit(main=name)
        for text in wrapper.datalog(site), wrapper.automaton(site):
            assert tallies(text) and all(agreed == compared for agreed, compared in tallies(text))


@pytest.mark.parametrize("path", sorted(DATA.glob("format-*/*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_released_wrappers(path):
    wrapper, html = roadrunner.load(path), path.with_suffix(".html")
    program = wrapper.datalog([html])
    assert by_us(program, html, wrapper) == by_clingo(program, wrapper.facts(html))
    if wrapper.accepts(html) and "picked pattern" not in program:
        assert "differs from the wrapper" not in program + wrapper.automaton([html])


def test_the_commands(tmp_path):
    path, wrapper = saved(SHOP, tmp_path), wrapper_of(SHOP)
    program, facts = run("show", path, "--datalog").out, run("normalize", SHOP_PAGE, "--facts", path).out
    assert (program, facts) == (wrapper.datalog(), wrapper.facts(SHOP_PAGE))
    assert set(re.findall(r"(\w+)\(\w+,", re.sub("%.*", "", program))) == {"firstchild", "nextsibling"}
    assert sum(name == "row" for name, _ in by_clingo(program, facts)) == len(list(wrapper.rows([SHOP_PAGE])))
    assert run("show", path, SHOP, "--automaton").out == wrapper.automaton(SHOP)
    drawn = run("show", path, "--automaton", "--format", "dot").out
    assert drawn == wrapper.automaton(graphviz=True) and "digraph" in drawn and "→ down" in drawn
    for wrong in ("--datalog", "--xpath"), ("--datalog", "--format", "dot"), ("--automaton", "--why"):
        assert run("show", path, *wrong).status == 2
    assert "no page fits" in run("show", path, EXAMPLES / "authors", "--datalog").err


def test_a_check_tells_where_the_extractor_recovers_and_the_program_does_not():
    changed = shop_page("<table", "<section><table").replace("</table>", "</table></section>")
    program = wrapper_of(SHOP).datalog([changed])
    assert "not exact: it differs from the wrapper" in program and tallies(program)[0][0] == 0


def test_page_text_never_becomes_a_clause():
    odd = '"). injected(1). %* \\ *% #show.\n row(0).'
    item = f"<li class='a).b'><b>Say{odd}:</b> <i>{{name}}</i><span>{odd}</span><p>{{n}} {odd}\x01</p></li>"
    pages = listing(item)
    wrapper = roadrunner.infer(pages)
    wrapper = wrapper.edit(rename=dict(zip(wrapper.columns(), ["größe (m)", "größe [m]"], strict=False)))
    program = wrapper.datalog()
    found = by_clingo(program + "#show injected/1. #defined injected/1.", wrapper.facts(pages[0]))
    assert found == by_us(program, pages[0]) and ("row", 0) not in found
    assert len({name for name, _ in found}) == len(wrapper.columns()) + 1


def test_a_program_looks_ahead_where_an_automaton_cannot():
    def body(n):
        return page(f"<h1>Wood {n}</h1>" + each("<div><h2>{name}</h2></div>", [n] * (n % 2)) + f"<div>{n} acres</div>")

    pages = list(map(body, range(8)))
    wrapper = roadrunner.infer(pages).pick(pages[1], {"tree": "Birch", "size": "1 acres"})
    assert [texts(wrapper.datalog(), html).get("column_size") for html in pages[:2]] == [["0 acres"], ["1 acres"]]
    assert "not exact" not in wrapper.datalog(pages)
    assert "not exact: its slot is told from like siblings" in wrapper.automaton()


def test_records_that_are_built_in_two_ways():
    plain = '<li class=card><h3><a href="/item/{n}">{name} tea</a></h3><p class=price>${n}.50</p></li>'
    grand = (
        '<article><header><h2><a href="/item/{n}">{name} tea</a></h2></header><footer><b>${n}.50</b></footer></article>'
    )

    def shelf(start):
        return page("<ul>" + "".join(each(grand if (n + start) % 4 == 1 else plain, [n + start]) for n in range(9)))

    pages = list(map(shelf, (0, 9, 18, 27)))
    wrapper = roadrunner.infer(pages)
    for text in wrapper.datalog(pages), wrapper.automaton(pages):
        assert re.search(r"slot_\d+b", text) and set(tallies(text)) == {(36, 36)}
    assert not wrapper.xpaths()[wrapper.main_table]["notes"]


def test_rows_that_the_user_selects():
    pages = listing("<li><h3>{name}</h3><p class=price>${n}.50</p></li>")
    wrapper = roadrunner.infer(pages, rows="li")
    rows = list(wrapper.rows(pages[:1]))
    assert by_us(wrapper.datalog(), pages[0], wrapper) == by_clingo(wrapper.datalog(), wrapper.facts(pages[0]))
    for text in wrapper.datalog(), wrapper.automaton():
        found = texts(text, pages[0], wrapper)
        assert len(found["row"]) == len(rows) > 1
        assert found["column_price"] == [row["price"] for row in rows]


def test_a_record_without_core_fields_is_no_row():
    pages = listing("<li><h3>{name}</h3><p class=price>${n}.50</p></li>", "<ul>{}<li><h3></h3></li></ul>")
    wrapper = roadrunner.infer(pages)
    assert len(texts(wrapper.datalog(), pages[0].replace("<ul>", "<ul><li><h3></h3></li>"))["row"]) == 4


@pytest.mark.parametrize("export", ["datalog", "automaton"])
def test_what_is_left_to_do_has_a_note(export):
    head = '<meta name="shelf" content="Shelf {0}">'
    head += '<script type="application/ld+json">{{"@type": "Book", "sku": "T-{0}"}}</script>'
    state = '<script type="application/json" id="state">{{"tree": {{"keeper": "Keeper {}", "age": {}}}}}</script>'
    pages = [page(f"<h1>Wood NT-{n}00</h1>" + state.format(NAMES[n], n + 40), head.format(n)) for n in range(1, 5)]
    examples = {"code": "NT-100", "sku": "T-1", "keeper": "Keeper Birch", "shelf": "Shelf 1"}
    wrapper = roadrunner.infer(pages).pick(pages[0], examples).edit(set={"owner": "Nord"})
    text = getattr(wrapper, export)()
    found = texts(text, pages[1])
    assert (found["column_code"], found["column_shelf"]) == (["Wood NT-200"], ["Shelf 2"])
    assert ["T-2" in found["column_sku"][0], "Keeper Cedar" in found["column_keeper"][0]] == [True, True]
    notes = re.findall("not exact: (.*)", text)
    for words in "remove 'Wood", "Book.sku from the JSON-LD", "keeper from the node's JSON", "your own constant":
        assert sum(words in note for note in notes) == 1


def test_each_node_is_asked_about_a_bounded_number_of_times(monkeypatch):
    from roadrunner.logic.nodes import Facts
    from roadrunner.page.parser import Parsing, parse

    item = "<li><h3>{name}</h3><p>{n} m</p><p>${n}.50</p></li>"
    program, holds, counts = Program(roadrunner.infer(listing(item)).datalog()), Facts.holds, []
    for size in 50, 500:
        asked = []
        monkeypatch.setattr(Facts, "holds", lambda *given, asked=asked: asked.append(1) or holds(*given))
        assert len(program.run(Facts(parse(listing(item, sizes=[size])[0], Parsing()).root))["row"]) == size
        counts.append(len(asked))
    assert 9 < counts[1] / counts[0] < 11
