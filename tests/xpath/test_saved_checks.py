"""Inference checks the XPaths and saves what it finds; `show --xpath` and `xpaths()` take more pages."""

import json

import lxml.html
import pytest
from command import ROOT, SHOP, run, saved, wrapper_of, write_pages
from pages import each, page

import roadrunner


def reloaded(wrapper, folder):
    wrapper.save(folder / "w.json")
    return roadrunner.load(folder / "w.json")


def scripted(n):
    return page(each("<h1>{name}</h1><p class=size>{n} m<script>count()</script> tall</p><p class=age>{n}0</p>", [n]))


def test_what_differs_on_the_sample_has_a_note_that_survives_a_rename(tmp_path):
    wrapper = roadrunner.infer(list(map(scripted, range(1, 5))))
    [name] = [name for name, text in next(wrapper.rows([scripted(7)])).items() if text == "7 m tall"]
    notes = reloaded(wrapper.edit(rename={name: "height"}), tmp_path).xpaths()["page"]["notes"]
    assert notes == {"height": "lxml agreed with the wrapper in 0% of the cells checked"}


def test_given_pages_are_checked(tmp_path):
    plain = [scripted(n).replace("<script>count()</script>", "") for n in range(1, 5)]
    wrapper = roadrunner.infer(plain)
    assert not wrapper.xpaths()["page"]["notes"]
    assert len(wrapper.xpaths([scripted(7)])["page"]["notes"]) == 1
    wrapper.save(tmp_path / "w.json")
    folder = write_pages(tmp_path / "pages", {"a.html": scripted(7), "empty.html": ""})
    done = run("show", tmp_path / "w.json", folder, "--xpath", "--format", "json")
    assert json.loads(done.out) == wrapper.xpaths([scripted(7)])
    assert "empty.html" in done.err
    assert "no page fits" in run("show", saved(SHOP, tmp_path), folder, "--xpath").err
    assert run("show", tmp_path / "w.json", folder).status == 2


def test_a_verdict_of_a_later_release_is_passed_over(tmp_path):
    path = saved(SHOP, tmp_path)
    before, file = roadrunner.load(path).xpaths(), json.loads(path.read_text("utf-8"))
    for table in file["tables"]:
        table["xpaths"] = [*table.get("xpaths", ()), "0000 new-manner 50", ""]
    path.write_text(json.dumps(file))
    assert roadrunner.load(path).xpaths() == before


@pytest.mark.parametrize("manner", ["guarded", "narrow", "stepwise", "cut", "unlabelled", "loose", "broad"])
def test_a_released_file_gives_working_xpaths_without_pages(manner):
    path = ROOT / f"tests/data/release-31ce1b1/{manner}.json"
    wrapper, html = roadrunner.load(path), path.with_suffix(".html")
    table, first = wrapper.xpaths()[wrapper.main_table], next(wrapper.rows([html]))
    row = lxml.html.parse(html).xpath(table["rows"])[0]
    for name, xpath in table["fields"].items():
        found = row.xpath(xpath)
        text = found if isinstance(found, str) else "".join(found)
        assert text.split() == first[name].split() or "lxml agreed" in table["notes"].get(name, "")


def test_only_what_is_in_a_shadow_root_has_that_note():
    body = "<h1>{name}</h1><x-bed><template shadowrootmode=open><p class=size>{n} m</p></template></x-bed>"
    pages = [page(each(body, [n])) for n in range(1, 5)]
    table = roadrunner.infer(pages).pick(pages[0], {"tree": "Birch", "size": "1 m"}).xpaths()["page"]
    assert list(table["notes"]) == ["size"] and "shadow root" in table["notes"]["size"]
    assert lxml.html.fromstring(pages[1]).xpath(table["fields"]["size"]) == "2 m"


def test_a_column_of_the_users_own_has_a_note_and_no_xpath():
    wrapper = wrapper_of(SHOP).edit(set={"dealer": "Nord"}, add={"ref": "td:nth-child(2)"}, match={"price": r"\d+"})
    table = wrapper.xpaths(SHOP)[wrapper.main_table]
    assert table["notes"].keys() == {"dealer", "ref", "price"} == set(wrapper.columns()) - table["fields"].keys()
