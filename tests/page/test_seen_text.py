"""A cell holds what a person sees, however the markup writes it."""

import pytest
from pages import NAMES, each, listing, page, table

from roadrunner.page.dom import text_of
from roadrunner.page.parser import Parsing, parse

START, REST = "Students learn to throw simple", "bowls and cups on the wheel."
WHOLE = f"{START} {REST}"
TEXTS = {
    "Guss&shy;eisen&#x200b;topf &lrm;5&#xfeff;": "Gusseisentopf 5",
    "<b>Maker &rlm; : &lrm;</b> Ash": "Maker : Ash",
    "می&zwnj;خواهم": "می\u200cخواهم",
    "<ruby>駅<rp>(</rp><rt>えき</rt><rp>)</rp></ruby>の<ruby><rb>前</rb><rt>まえ</rt></ruby>": "駅の前",
    "Salt<search-hit>water</search-hit>, fresh": "Saltwater, fresh",
    "Auf&zwnj;lage, un<hl>tie</hl>d": "Auflage, untied",
    "<x-name>Pump</x-name><x-price>5</x-price>": "Pump 5",
    "<select><option>Open<option selected>Packed</select>": "Packed",
    "<select><optgroup><option>Open<option>Packed</select>": "Open",
    "<select multiple><option selected>A<option>B<option selected>C</select>": "A C",
    "Wait... <b>what</b> now": "Wait... what now",
    f'{START}… <a href="/course">Read more</a>': f"{START}… Read more",
}
FOLDS = {
    "dots and a button": "{0}<span class=dots>...</span><span hidden> {1}</span> <button>Show more</button>",
    "dots in the text": '{0}…<a href="#">more</a><span style="display:none"> {1}</span>',
    "no dots": '{0} <span class="d-none">{1}</span> <a href="javascript:;" class="toggle">Zobacz</a>',
    "hidden by a style sheet": '{0}<span id="dots">...</span><span id="more"> {1}</span>',
    "the button inside": "{0}<span>...&nbsp;</span><span class=morecontent><span> {1}</span><a>more</a></span>",
    "said twice": "<span class=short>{0}...</span><span class=full hidden>{0} {1}</span><a href=#>(more)</a>",
    "said twice in blocks": "<div class=short>{0} […]</div><div class=long hidden>{0} {1}</div>",
}


def columns_of(pages, unseen=None):
    return [list(cells) for cells in zip(*table(pages, unseen)[1], strict=True)]


def pages_of(records, around="<ul>{}</ul>"):
    return [page(around.format("".join(records[start:stop]))) for start, stop in ((0, 4), (4, 10), (10, 15))]


def cards(values):
    card = '<li><h3><a href="/p/{0}">{1}</a></h3>{2}<b class="price">${0}.50</b></li>'
    return pages_of([card.format(n, NAMES[n], value) for n, value in enumerate(values)])


def rows_with(values):
    lines = [f"<tr><td>{NAMES[n]}<td>{value}<td>${n}.50" for n, value in enumerate(values)]
    return pages_of(lines, "<table><tr><th>Name<th>Kind<th>Price</tr>{}</table>")


@pytest.mark.parametrize(("markup", "text"), TEXTS.items())
def test_text(markup, text):
    assert text_of(parse(f"<div>{markup}</div>", Parsing()).root) == text


@pytest.mark.parametrize("fold", FOLDS.values(), ids=FOLDS)
def test_folded_text_is_whole(fold):
    texts = [f"{name}: {WHOLE}".replace(":", "") for name in NAMES[:15]]
    short = "<span class=short>{}</span>" if "short" in fold else "{}"
    short = short.replace("span", "div") if "<div" in fold else short
    folded = [
        fold.format(text[: -len(REST) - 1], REST) if n % 3 else short.format(text) for n, text in enumerate(texts)
    ]
    pages, plain = (cards([f'<div class="summary">{each}</div>' for each in kind]) for kind in (folded, texts))
    assert texts in columns_of(pages)
    assert texts in columns_of(plain, pages)


@pytest.mark.parametrize(
    "forms",
    [
        {"{}<x-hit>wood</x-hit> saw": "{}wood saw", "<x-hit>Wood</x-hit>en {}": "Wooden {}"},
        {"{}<x-hit><b>wood</b></x-hit> saw": "{}wood saw", "<x-hit><b>Wood</b></x-hit>en {}": "Wooden {}"},
        {"{} and <x-hit>oak</x-hit> saw": "{} and oak saw", "<x-hit>Oak</x-hit> or {}": "Oak or {}"},
        {"{}の<ruby>木<rt>き</rt></ruby>です": "{}の木です", "<ruby>森<rt>もり</rt></ruby>の{}": "森の{}"},
    ],
)
def test_markup_in_a_word_does_not_cut_it(forms):
    marked, plain = ([list(kind)[n % 2].format(NAMES[n + 12]) for n in range(15)] for kind in (forms, forms.values()))
    assert plain in columns_of(rows_with(marked))
    assert plain in columns_of(cards([f"<p class=kind>{each}</p>" for each in marked]))


STATES = ["Open", "Packed", "Shipped"]


def drop_down(n, options=STATES):
    chosen = "".join(f"<option{' selected' * (0 < at == n % 3)}>{each}" for at, each in enumerate(options))
    return f"<select name=state>{chosen}</select>"


@pytest.mark.parametrize("around", ["{}", "<form>{}<button>Save</button></form>"])
def test_a_drop_down_list_gives_its_choice(around):
    assert STATES * 5 in columns_of(rows_with([around.format(drop_down(n)) for n in range(15)]))


@pytest.mark.parametrize(
    "button", ["<label><input type=radio{1}> {0}</label>", "<input type=radio{1}><label>{0}</label>"]
)
def test_radio_buttons_give_their_choice(button):
    groups = [
        "".join(button.format(each, " checked" * (at == n % 3)) for at, each in enumerate(STATES)) for n in range(15)
    ]
    assert STATES * 5 in columns_of(rows_with(groups))


STARS = {
    "unlit marked": ('<i class="fa fa-star"></i>', '<i class="fa fa-star-half-o"></i>', '<i class="fa fa-star-o"></i>'),
    "lit marked": (
        '<span class="star active"></span>',
        '<span class="star half"></span>',
        '<span class="star"></span>',
    ),
    "pictures": ('<img src="/star-on.png">', '<img src="/star-half.png">', '<img src="/star-off.png">'),
    "only the lit": ('<svg><use href="#star"/></svg>', '<svg><use href="#halfStar"/></svg>', ""),
    "ligatures": ('<i class="icon">star</i>', '<i class="icon">star_half</i>', '<i class="icon">star_border</i>'),
    "signs": ('<span class="filled">★</span>', '<span class="half">★</span>', "<span>★</span>"),
}


@pytest.mark.parametrize(("lit", "half", "unlit"), STARS.values(), ids=STARS)
def test_stars_are_counted(lit, half, unlit):
    ratings = [4, 2, 5, 3.5, 1, 0 if unlit else 1, 3, 4.5, 5, 2, 1, 4, 3, 2.5, 5]
    icons = [lit * int(each) + half * (each % 1 > 0) + unlit * int(5 - each) for each in ratings]
    assert list(map(str, ratings)) in columns_of(cards([f'<div class="rating">{each}</div>' for each in icons]))


@pytest.mark.parametrize("lazy", ["", "<span class=lazy></span>", '<img src="/blank.gif">', '<img src="/new.png">'])
def test_a_picture_in_noscript(lazy):
    pictures = [f"/img/{n}.jpg" for n in range(15)]
    assert pictures in columns_of(cards([f'<div>{lazy}<noscript><img src="{p}"></noscript></div>' for p in pictures]))


def test_a_tracker_in_noscript_is_no_picture():
    assert len(columns_of(cards([f'<noscript><img width=1 src="/t/{n}.gif"></noscript>' for n in range(15)]))) == 3


@pytest.mark.parametrize(
    "record",
    [
        "<li onclick=\"location.href='/d/{n}.html'\">@</li>",
        '<li onclick=\'window.open("/d/{n}.html", "_blank")\'>@</li>',
        '<li data-href="/d/{n}.html">@</li>',
        "<li><a href=\"#\" onclick=\"track('/t'); goTo('/d/{n}.html'); return false\">@</a></li>",
        "<li><a href=\"javascript:openPage('/d/{n}.html')\">@</a></li>",
    ],
)
def test_the_address_that_a_click_opens(record):
    pages = listing(record.replace("@", "<h3>{name}</h3><p class=price>${n}.50</p>"))
    assert [f"/d/{n}.html" for n in range(15)] in columns_of(pages)


@pytest.mark.parametrize("mode", ["shadowrootmode", "shadowmode"])
def test_children_stand_in_the_slots_of_a_shadow_root(mode):
    shadow = f"<template {mode}=open><slot name=sign>$</slot><slot>0.00</slot></template>"
    cells = [f"<x-price>{shadow}{n}.25{'<i slot=sign>£</i>' * (n > 99)}<i slot=none>x</i></x-price>" for n in range(15)]
    assert [f"${n}.25" for n in range(15)] in columns_of(rows_with(cells))


FACTS = "{pad}  1{n:02}-Oct-2021 18:33  {size:>9}\n"
LINES = {
    "links": ('<a href="../">../</a>\n', '<a href="/{n}">{name}</a>' + FACTS),
    "a header and a rule": ("Name          Changed                 Size\n" + "-" * 40 + "\n", "{name}" + FACTS),
}


@pytest.mark.parametrize(("head", "line"), LINES.values(), ids=LINES)
def test_columns_in_preformatted_text(head, line):
    lines = [line.format(n=n, name=name, pad=" " * (12 - len(name)), size=3**n) for n, name in enumerate(NAMES[:15])]
    columns = columns_of(pages_of(lines, f"<pre>{head}{{}}</pre>"))
    assert NAMES[:15] in columns and [str(3**n) for n in range(15)] in columns


FIGURES = {
    "brackets": ("<th colspan=2>2025", "<td>({n}0<td>)", "<td>{n}5<td>", "({n}0)"),
    "a blank header": ("<th>2025<th>", "<td>{n}0<td>%", "<td>{n}5<td>", "{n}0%"),
    "a sign": ("<th colspan=3>2025", "<td>$<td>({n}0<td>)", "<td colspan=2>{n}5<td>", "$({n}0)"),
    "no header": ("", "<td>$<td>({n}0<td>)", "<td colspan=2>{n}5<td>", "$({n}0)"),
}


@pytest.mark.parametrize(("head", "split", "plain", "joined"), FIGURES.values(), ids=FIGURES)
def test_a_figure_that_is_split_over_cells(head, split, plain, joined):
    lines = [each("<tr><td>{name}" + (split, plain)[n % 2], [n]) for n in range(15)]
    columns = columns_of(pages_of(lines, f"<table>{head and '<tr><th>Item' + head}{{}}</table>"))
    assert columns == [NAMES[:15], [(joined, "{n}5")[n % 2].format(n=n) for n in range(15)]]


def test_a_sign_under_its_own_header_stays_there():
    pages = listing("<tr><td>{name}<td>{n}5<td>%<td>", "<table><tr><th>Item<th>Share<th>Unit<th></tr>{}</table>")
    assert [f"{n}5" for n in range(15)] in columns_of(pages)
