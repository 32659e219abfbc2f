"""A page that has lost some of its data says so, and a whole one stays quiet."""

import re

import pytest
from command import SHOP, run, saved, shop_page, wrapper_of, write_pages
from pages import each, listing, page, rows

import roadrunner

CARD = (
    '<li class="card"><a class="name" href="/{n}">{name}</a><i class="by">Farm {n}</i><b class="price">${n}.50</b></li>'
)


@pytest.mark.parametrize("after", ["<footer>Open daily</footer>", ""], ids=["footer", "nothing after"])
def test_a_download_cut_anywhere_in_its_data_gives_no_rows(after):
    *sample, whole = listing(CARD, "<h1>Trees</h1><ul>{}</ul>" + after)
    wrapper = roadrunner.infer(sample)
    for end in range(whole.index("</li>"), whole.index("</ul>")):
        if after or whole[end - 1] != ">":
            assert "cut off" in wrapper.extract(whole[:end]).get("_error", ""), whole[:end]


@pytest.mark.parametrize("end", ["</body>", "daily"])
def test_a_page_without_end_tags_or_cut_after_its_data_is_whole(end):
    *sample, whole = listing(CARD, "<h1>Trees</h1><ul>{}</ul><footer>Open daily</footer>")
    wrapper = roadrunner.infer(sample)
    assert rows(wrapper, [whole.partition(end)[0]]) == rows(wrapper, [whole])


def test_pages_that_never_had_end_tags_are_whole():
    pages = [f"<ul>{each('<li><b>{name}</b> row {n}', range(n, n + 4))}" for n in (0, 4, 8)]
    assert len(rows(roadrunner.infer(pages[:2]), pages[2:])) == 4


def test_a_shop_page_that_lost_all_its_rows_is_named(tmp_path):
    emptied = re.sub(r"<tr class=.*\n", "", shop_page())
    write_pages(tmp_path, {"emptied.html": emptied})
    done = run("extract", saved(SHOP, tmp_path), tmp_path / "emptied.html")
    assert done.status == 3 and "has none and does not say so" in done.err
    assert rows(wrapper_of(SHOP), [emptied.replace("</table>", "</table><p>Keine Treffer</p>")]) == []


def test_records_that_give_no_row_are_counted():
    wrapper = roadrunner.infer(listing(CARD))
    changed = '<div class="tile"><a class="name" href="/9">Yew</a><i>Farm 9</i><s>9 left</s><b>soon</b></div>'
    unseen = page(f"<ul>{each(CARD, range(4))}{changed}<li class=ad><em>Advertisement</em></li></ul>")
    with pytest.warns(roadrunner.RoadrunnerWarning, match="1 like its records gave no row"):
        assert len(list(wrapper.rows([unseen]))) == 4


@pytest.mark.parametrize(
    "content, is_loud",
    [
        ("<p>89 trees</p><ul></ul>", True),
        ("<p>Error 500: internal server error</p>", True),
        ("<p>89 trees</p><ul><li>Loading…</li></ul>", True),
        ("<p>0 Bäume</p><ul></ul>", False),
    ],
)
def test_a_page_with_no_records_is_quiet_only_if_it_means_it(content, is_loud, tmp_path):
    frame = "<header><a>Home</a> <a>Help</a></header><main><h1>Trees</h1>{}</main><footer>Open daily</footer>"
    sample = [page(frame.format(f"<p>{n} trees</p><ul>{each(CARD, range(n, n + 5))}</ul>")) for n in (10, 20, 30)]
    roadrunner.infer(sample).save(tmp_path / "w.json")
    write_pages(tmp_path / "pages", {"a.html": sample[0], "b.html": page(frame.format(content))})
    assert run("extract", tmp_path / "w.json", tmp_path / "pages").status == 3 * is_loud


def test_a_record_that_lacks_all_that_records_are_known_by_is_counted():
    def card(n):
        extras = ['<i class="by">Farm {n}</i>', '<b class="price">${n}.50</b>', '<u class="age">{n} years</u>']
        return each(f"<li><h2>{{name}}</h2>{''.join(extras[: n % 3] + extras[n % 3 + 1 :])}</li>", [n])

    pages = [page(f"<ul>{''.join(map(card, range(n, n + 6)))}</ul>") for n in (0, 6, 12, 18)]
    with pytest.warns(roadrunner.RoadrunnerWarning, match="1 like its records gave no row"):
        list(roadrunner.infer(pages[:3]).rows([pages[3].replace("<h2>Red Ivy</h2>", "")]))


def test_a_list_inside_such_a_record_counts_as_one_of_its_values():
    def card(n):
        cost = f'<em class="offer">Offer: ${n}.50</em>' if n % 5 > 2 else f'<span class="price">Price: ${n}.00</span>'
        tags = "".join(f"<li>tag {n}{letter}</li>" for letter in "abc"[: 2 + n % 2])
        return each(f'<div class="plant"><h2>{{name}}</h2>{cost}<ul class="tags">{tags}</ul></div>', [n])

    pages = [page(f"<main>{''.join(map(card, range(n, n + 6)))}</main>") for n in (0, 6, 12, 18)]
    with pytest.warns(roadrunner.RoadrunnerWarning, match="1 like its records gave no row"):
        list(roadrunner.infer(pages[:3]).rows([pages[3].replace("<h2>Red Ivy</h2>", "")]))
