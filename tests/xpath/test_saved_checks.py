"""Inference checks the XPaths and saves what it finds; `show --xpath` and `xpaths()` take more pages."""

import json

from command import SHOP, run, saved, write_pages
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
