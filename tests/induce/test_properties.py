"""Pages rendered from random nested schemas."""

import itertools
import random
import warnings

from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from pages import page

import roadrunner
from roadrunner.learner import learn
from roadrunner.page.parser import Parsing, parse

quick = settings(
    max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
TAGS = st.sampled_from(["div", "section", "span", "b"])
FIELD = st.tuples(st.sampled_from(["field", "field", "optional"]), TAGS)


def records(depth):
    """A record starts with a field that is always there, so that its template is unambiguous."""
    part = FIELD if not depth else FIELD | st.tuples(st.just("list"), records(depth - 1))
    return st.lists(part, max_size=3).map(lambda parts: [("field", "h4"), *parts])


def render(schema, chance, values, full=False, path="k"):
    """HTML, and its data as nested lists without the parts that are absent."""
    html, data = "", []
    for letter, (kind, inner) in zip("abcd", schema, strict=False):
        name = path + letter
        if kind == "list":
            items = [render(inner, chance, values, full, name) for _ in range(2 if full else chance.randint(0, 4))]
            html += (
                f'<div class="{name}s">' + "".join(f'<div class="{name}">{item}</div>' for item, _ in items) + "</div>"
            )
            data += [[item for _, item in items]] if items else []
        elif kind == "field" or full or chance.random() < 0.6:
            data.append(next(values))
            html += f'<{inner} class="{name}">{data[-1]}</{inner}>'
    return html, data


def site(schema, seed, count):
    chance = random.Random(seed)
    values = ("".join(letters) for letters in itertools.product("bdgklmnt", "aeiou", "prsvz", "aeiou", "klmn", "ao"))
    made = [render(schema, chance, values, full=number < 2) for number in range(count)]
    return [page(html) for html, _ in made], [data for _, data in made]


def data_of(value):
    if isinstance(value, list):
        return [data_of(item) if isinstance(item, dict) else [item] for item in value]
    if isinstance(value, dict):
        return [data_of(part) for name, part in value.items() if part and not name.startswith("_")]
    return value


def infer(pages):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return roadrunner.infer(pages)


@quick
@given(records(2), st.integers(0, 999))
def test_extraction_gives_back_the_data_on_unseen_pages_too(schema, seed):
    pages, data = site(schema, seed, 12)
    wrapper = infer(pages[:8])
    assert [data_of(wrapper.extract(html)) for html in pages] == data


@quick
@given(records(2), st.integers(0, 999))
def test_the_wrapper_accepts_its_sample_in_any_order_and_survives_saving(tmp_path_factory, schema, seed):
    pages, _ = site(schema, seed, 6)
    wrapper = infer(pages)
    assert all(map(wrapper.accepts, pages))
    assert infer(random.Random(seed).sample(pages, len(pages))) == wrapper
    first, second = (tmp_path_factory.mktemp("wrappers") / "w.json" for _ in range(2))
    wrapper.save(first)
    roadrunner.load(first).save(second)
    assert roadrunner.load(first) == wrapper
    assert first.read_bytes() == second.read_bytes()


MARKUP = ["<p>", "</p>", "<b>", "</b>", "<ul><li>", "<li>", "</ul>", "<br>", "<div class=a>", "<div class=b>", "</div>"]
MARKUP += [
    "<a href=x>",
    "</a>",
    "<table><tr><td>",
    "<td>",
    "<tr>",
    "</table>",
    "Size:",
    "one ",
    "two ",
    ", ",
    "$3",
    " 14 ",
]
SOUP = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=30).map("".join).map(page)


@settings(quick, max_examples=150)
@given(st.lists(SOUP, min_size=2, max_size=4), SOUP)
def test_any_pages_are_accepted_and_matching_only_widens(tmp_path_factory, pages, further):
    assume(len(set(pages)) > 1)
    wrapper = roadrunner.Wrapper(*learn([parse(html, Parsing()) for html in pages]))
    assert all(map(wrapper.accepts, pages))
    wider = roadrunner.match(wrapper, further)
    assert all(map(wider.accepts, [*pages, further]))
    wider.save(path := tmp_path_factory.mktemp("wrappers") / "w.json")
    assert roadrunner.load(path) == wider
