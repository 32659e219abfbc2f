import pytest
from pages import each, page
from sites import Site, faults

import roadrunner
from roadrunner import inference
from roadrunner.learner import learn


@pytest.mark.parametrize("seed", range(24))
def test_a_wrapper_fits_every_page_that_it_was_learnt_from(seed, recwarn):
    site = Site(seed)
    pages = [site.page(change).html for change in ("none", "none", "dropped", "added", "moved")]
    wrapper = roadrunner.infer(pages)
    unfit = [number for number, verdict in enumerate(wrapper.check(pages), 1) if verdict.get("error")]
    named = [str(warning.message).partition(" was left out")[0] for warning in recwarn if "left out" in str(warning)]
    assert named == [f"page {number}" for number in unfit]


# The later seeds have records without an element of their own, and facts in bare paragraphs.
@pytest.mark.parametrize("seed", [*range(10, 34), 178, 396, 461, 506, 544, 546, 641, 676, 721])
def test_each_cell_is_right_or_empty_and_reported(seed):
    assert faults(seed) == {}


def test_a_page_of_the_sample_that_does_not_fit_is_named(monkeypatch):
    def learn_too_little(pages, *options):
        return learn([each for each in pages if each.root.css_first("h1")], *options)

    monkeypatch.setattr(inference, "learn", learn_too_little)
    facts = '<p class="price">${n}.50</p><p class="code">KX-10{n}</p><p class="day">{n} May 2020</p>'
    frame = "<main><h1>{name}</h1>FACTS</main><aside><i>{n} views</i></aside>"
    pages = [page(each(frame.replace("FACTS", facts), [n])) for n in range(1, 14)]
    pages[1] = page(each(frame.replace("<h1>{name}</h1>FACTS", ""), [19]))
    with pytest.warns(roadrunner.RoadrunnerWarning, match="page 2 was left out"):
        roadrunner.infer(pages)
