"""A cell holds its own value, or is empty and reported; and a row is one of the page's own records."""

import warnings

import pytest
from pages import NAMES, each, listing, page, rows

import roadrunner

FRAME = '<header><a href="/">Finder</a> <a href="/help">Help</a></header><main>{}</main><footer>Open daily</footer>'


def framed(content, title="Finder"):
    return page(FRAME.format(content), f"<title>{title}</title>")


def outcome(wrapper, pages, **options):
    """The rows, and all that was said."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = [tuple(row.values())[1:] for row in wrapper.rows(pages, **options)]
    return found, " ".join(str(warning.message) for warning in caught)


KINDS = ["Amateur choir", "Rowing club", "Chess circle", "Walking group", "Film society", "Sewing guild"]
HALLS = ["Market Hall", "Riverside Hall", "Station Hall", "Chapel Hall", "Guild Hall", "Corn Hall"]


@pytest.mark.parametrize("line", ["<p>{}</p>", "<div>{}</div>", "<span>{}</span>", "<div><b>{}</b></div>", "{}<br>"])
class TestBareSiblings:
    def club(self, line, n, *values):
        facts = f"<dl><dt>Founded<dd>19{n}2<dt>Members<dd>{n + 20}</dl>"
        return framed(f'<div class="club"><h1>{NAMES[n]}</h1>{"".join(map(line.format, values))}{facts}</div>')

    def wrapper(self, line, firsts=KINDS, seconds=HALLS):
        pages = [self.club(line, n, firsts[n], seconds[n]) for n in range(5)]
        return roadrunner.infer(pages).pick(pages[0], {"first": firsts[0], "second": seconds[0]}, pages=pages)

    @pytest.mark.parametrize("value, row", [("Abbey Hall", (None, "Abbey Hall")), ("Jazz band", ("Jazz band", None))])
    def test_one_is_missing(self, line, value, row):
        assert rows(self.wrapper(line), [self.club(line, 7, value)]) == [row]

    @pytest.mark.parametrize("at", range(3))
    def test_one_is_added(self, line, at):
        values = ["Jazz band", "Abbey Hall"]
        values.insert(at, "New members are welcome all through the year!")
        assert rows(self.wrapper(line), [self.club(line, 7, *values)]) == [("Jazz band", "Abbey Hall")]

    def test_two_change_places(self, line):
        prices = [f"£{n}.50" for n in range(6)]
        found, _ = outcome(self.wrapper(line, KINDS, prices), [self.club(line, 7, "£9.00", "Jazz band")])
        assert found == [("Jazz band", "£9.00")]

    def test_two_with_plain_words_change_places(self, line):
        assert rows(self.wrapper(line), [self.club(line, 7, "Abbey Hall", "Jazz society")]) == [
            ("Jazz society", "Abbey Hall")
        ]

    def test_two_that_hold_the_same_things_keep_their_order(self, line):
        wrapper = self.wrapper(line, NAMES[12:], NAMES[15:])
        assert rows(wrapper, [self.club(line, 7, NAMES[19], NAMES[12])]) == [(NAMES[19], NAMES[12])]
        assert rows(wrapper, [self.club(line, 7, "Red Yew")]) == [("Red Yew", None)]

    def test_an_odd_value_stays(self, line):
        prices = [f"£{n}.50" for n in range(6)]
        assert rows(self.wrapper(line, KINDS, prices), [self.club(line, 7, "Jazz band", "Free")]) == [
            ("Jazz band", "Free")
        ]

    def test_where_the_values_cannot_tell_both_are_empty_and_reported(self, line):
        found, said = outcome(self.wrapper(line, NAMES[12:], NAMES[24:]), [self.club(line, 7, "Tall Yew")])
        assert found == [(None, None)] and "first: two values, or two places" in said


def test_an_added_sibling_does_not_push_a_figure_into_an_optional_slot():
    def thing(n, *values):
        return framed(f"<h1>{NAMES[n]}</h1><div>{''.join(f'<span>{value}</span>' for value in values)}</div>")

    pages = [thing(n, HALLS[n % 6], f"${n}4.50", *[f"{n + 2} kg"] * (n % 3 > 0)) for n in range(9)]
    [row] = rows(roadrunner.infer(pages), [thing(9, "Abbey Hall", "Last one!", "$7.25")], fields=["price"])
    assert row == ("$7.25",)


def test_a_remark_where_an_optional_figure_may_stand_is_left_out_and_reported():
    def thing(n, *values):
        return framed(f"<h1>{NAMES[n]}</h1><div>{''.join(f'<span>{value}</span>' for value in values)}</div>")

    pages = [thing(n, f"${n}4.50", *[f"{n + 2} kg"] * (n % 3 > 0)) for n in range(9)]
    found, said = outcome(roadrunner.infer(pages), [thing(9, "$7.25", "Last one!")])
    assert [row[1:] for row in found] == [("$7.25", None)] and "left empty" in said


def test_a_value_with_a_class_of_its_own_may_change_its_tag_and_its_unit():
    cards = [CARD.replace("</b>", '</b><span class="size">{n}0 square feet</span>'), CARD]
    pages = [framed("".join(each(cards[n % 2], [n]) for n in range(start, start + 8))) for start in (1, 9, 17)]
    unseen = framed(each(CARD.replace("</b>", '</b><div class="size">{n} acres</div>'), [3]) + each(CARD, [4]))
    assert "3 acres" in rows(roadrunner.infer(pages), [unseen])[0]


def test_a_value_with_another_twin_s_unit_goes_to_that_one():
    def thing(n, *values):
        return framed(f"<h1>{NAMES[n]}</h1><div>{''.join(f'<span>{value}</span>' for value in values)}</div>")

    pages = [thing(n, f"KX-40{n}1", *[f"{n + 2}0 kg"] * (n % 3 > 0)) for n in range(9)]
    [(_, code, weight)], _ = outcome(roadrunner.infer(pages), [thing(9, "280 kg")])
    assert code is None and weight.startswith("280")


def test_a_child_more_does_not_tear_a_record_in_two():
    record = '<h3><a href="/t/{n}">{name}</a></h3><p>Plot {n}</p><p>${n}.50</p><hr>'
    *sample, unseen = listing(record, "<div>{}</div>", sizes=(4, 6, 5, 3))
    found, _ = outcome(roadrunner.infer(sample), [unseen.replace("$16.50</p>", "$16.50</p><p>Last one!</p>")])
    assert [row[0] for row in found] == NAMES[15:18]


def test_a_further_definition_is_more_of_its_record_and_no_new_one():
    record = "<dt>{name}</dt><dd>Plot {n}</dd><p>${n}.50</p>"
    *sample, unseen = listing(record, "<dl>{}</dl>", sizes=(4, 6, 5, 3))
    found = rows(roadrunner.infer(sample), [unseen.replace("Plot 16</dd>", "Plot 16</dd><dd>Plot 61</dd>")])
    assert len(found) == 3 and "Plot 16 | Plot 61" in found[1]


def test_a_value_may_move_inside_a_record_that_has_no_element():
    title, plot, price = '<h3><a href="/t/{n}">{name}</a></h3>', '<p class="plot">Plot {n}</p>', "<b>${n}.50</b>"
    wrapper = roadrunner.infer(listing(title + plot + price + "<hr>", "<div>{}</div>"))
    unseen = [listing(title + values + "<hr>", "<div>{}</div>") for values in (plot + price, price + plot)]
    assert rows(wrapper, unseen[0]) == rows(wrapper, unseen[1])


def test_a_block_with_a_new_label_is_not_taken_for_its_empty_twin():
    size = '<p class="unit"><span class="key">Content:</span> <span class="size">{n}.5 litres</span></p>'
    cards = [CARD.replace("</b>", "</b>" + own) for own in (size, size, '<p class="unit"></p>')]
    *sample, unseen = (framed("".join(each(cards[n % 3], [n]) for n in range(at, at + 6))) for at in (0, 6, 12, 18))
    wrapper = roadrunner.infer(sample)
    assert outcome(wrapper, [unseen.replace("Content", "Inhalt")])[0] == rows(wrapper, [unseen])


def test_a_further_paragraph_of_a_long_text_leaves_no_cell_empty():
    text = "<p>The {name} is a hardy tree that likes the sun, and it needs {n} cans of water in a dry spring.</p>"
    pages = [framed(each("<h1>{name}</h1><div>" + text + "<p>${n}.50</p></div>", [n])) for n in range(6)]
    [row] = rows(roadrunner.infer(pages), [framed(f"<h1>Yew</h1><div>{each(text, [7, 8])}<p>$9.50</p></div>")])
    assert "$9.50" in row and any("Hazel" in cell and "Ivy" in cell for cell in row)


def test_a_second_paragraph_is_more_of_a_text_but_not_of_a_short_value():
    body = "<h1>{name}</h1><div class=a><p>Plot {n}</p></div>"
    body += "<div class=b><p>The {name} is hardy, and likes the sun.</p></div>"
    pages = [framed(each(body, [n])) for n in range(5)]
    wrapper = roadrunner.infer(pages).pick(
        pages[0], {"plot": "Plot 0", "text": "The Alder is hardy, and likes the sun."}
    )
    unseen = framed(each(body, [7])).replace("</p></div>", "</p><p>It needs water in a dry spring.</p></div>")
    assert rows(wrapper, [unseen]) == [
        ("Plot 7", "The Hazel is hardy, and likes the sun. It needs water in a dry spring.")
    ]


FACTS = {
    "lines in cells": ("<table><tr><td>{}</td><td>{}</td></tr></table>", "<b>{}:</b> {}<br>"),
    "two lists": ('<ul class="left">{}</ul><ul class="right">{}</ul>', "<li><span>{}</span> <span>{}</span></li>"),
    "terms": ('<div class="one"><dl>{}</dl></div><div class="two"><dl>{}</dl></div>', "<dt>{}</dt><dd>{}</dd>"),
    "two tables": ('<table id="a">{}</table><h2>More</h2><table id="b">{}</table>', "<tr><th>{}<td>{}</tr>"),
    "two tags": ("<section>{}</section><article>{}</article>", "<p><b>{}:</b> {}</p>"),
    "plain lines": ('<div class="a">{}</div><div class="b">{}</div>', "<p>{}: {}</p>"),
}


@pytest.mark.parametrize("around, fact", FACTS.values(), ids=FACTS)
class TestLabelledFacts:
    def facts(self, n):
        own = {"Author": NAMES[n + 12], "Publisher": f"{NAMES[n + 3]} Press", "Weight": f"{n + 3}40 g"}
        return own | {"ISBN": f"978-1-{n}4{n}21-3", "Binding": HALLS[n % 6].split()[0], "Price": f"£{n + 7}.50"}

    def book(self, around, fact, n, split=3, **renamed):
        lines = [fact.format(renamed.get(label, label), value) for label, value in self.facts(n).items()]
        return framed(f"<h1>{NAMES[n]}</h1>" + around.format("".join(lines[:split]), "".join(lines[split:])))

    def wrapper(self, around, fact):
        wrapper = roadrunner.infer(self.book(around, fact, n) for n in range(5))
        return wrapper.edit(keep=[label.lower() for label in self.facts(0)])

    @pytest.mark.parametrize("split", [1, 2, 4, 5])
    def test_a_fact_may_stand_in_the_other_block(self, around, fact, split):
        wrapper, unseen = self.wrapper(around, fact), self.book(around, fact, 7, split)
        assert rows(wrapper, [unseen]) == [tuple(self.facts(7).values())]
        for label, value in self.facts(7).items():
            assert rows(wrapper, [unseen], fields=[label.lower()]) == [(value,)]

    @pytest.mark.parametrize("label", ["Net weight", "Mass"])
    def test_a_reworded_label_keeps_its_value_and_is_reported(self, around, fact, label):
        [row], said = outcome(self.wrapper(around, fact), [self.book(around, fact, 7, Weight=label)])
        assert row == tuple(self.facts(7).values()) and "weight: it has a new label" in said

    def test_plain_words_under_one_new_label_are_left_out_and_reported(self, around, fact):
        [row], said = outcome(self.wrapper(around, fact), [self.book(around, fact, 7, Author="Editor")])
        assert row == tuple((self.facts(7) | {"Author": None}).values()) and "author: another label stands" in said

    @pytest.mark.parametrize("label", ["Net weight", "Netweight", "Mass"])
    def test_a_reworded_label_that_pages_may_lack_is_reported(self, around, fact, label):
        pages = [self.book(around, fact, n) for n in range(7)]
        pages[0] = pages[0].replace(fact.format("Weight", "340 g"), "")
        unseen = self.book(around, fact, 7, Weight=label)
        found, said = outcome(roadrunner.infer(pages), [unseen], fields=["weight"])
        assert found == [(None,)] and f"weight: its label may now be {label!r}" in said

    def test_another_fact_in_its_place_is_neither_taken_nor_reported(self, around, fact):
        unseen = self.book(around, fact, 7, Weight="Series").replace("1040 g", "Tales of the Orchard")
        assert rows(self.wrapper(around, fact), [unseen]) == [tuple((self.facts(7) | {"Weight": None}).values())]


def test_facts_that_flow_through_rows_of_two_keep_their_columns():
    def book(n, shift=0):
        facts = [f"<th>{label}<td>{value}" for label, value in TestLabelledFacts().facts(n).items()]
        facts = facts[shift:] + facts[:shift]
        lines = "".join(f"<tr>{facts[at]}{facts[at + 1]}" for at in (0, 2, 4))
        return framed(f"<h1>{NAMES[n]}</h1><table>{lines}</table>")

    wrapper = roadrunner.infer(map(book, range(5)))
    assert outcome(wrapper, [book(7, 1)])[0] == rows(wrapper, [book(7)])


FLAT = '<article class="flat"><h3>{}</h3><p class="town">{}</p><b class="rent">{}</b></article>'
CARD = FLAT.format('<a href="/let/{n}">{name}</a>', "Plot {n}", "£{n}50")


def results(numbers, after="", inside="", count=True):
    counted = f'<p class="count">{len(numbers)} results</p>' * count
    return framed(f'<h1>Flats</h1>{counted}<section class="results">{each(CARD, numbers)}{inside}</section>{after}')


def flats(count=True):
    return roadrunner.infer(results(range(n, n + 4 + n % 3), count=count) for n in (1, 8, 15)).edit(keep=["title"])


OTHERS = each(CARD, [30, 31, 32])


@pytest.mark.parametrize(
    "after, inside, count",
    [
        (f'<section class="extra"><h2>Similar flats</h2>{OTHERS}</section>', "", False),
        (f'<div class="suggestions"><div>{OTHERS}</div></div>', "", False),
        (f'<h2>You may also like</h2><section class="results">{OTHERS}</section>', "", False),
        (f'<section class="results"><h2>Lite längre bort</h2>{OTHERS}</section>', "", True),
        ("", f"<h2>Outside your area</h2>{OTHERS}", False),
        ("", f'<div class="divider">Results matching fewer words</div>{OTHERS}', True),
        (f'<p>Lite längre bort</p><section class="results">{OTHERS}</section>', "", True),
    ],
)
def test_another_list_in_the_same_markup_gives_no_rows(after, inside, count):
    assert rows(flats(count), [results([23, 24], after, inside, count)]) == [(NAMES[23],), (NAMES[24],)]


def test_suggestions_on_a_page_without_results_give_no_rows():
    assert rows(flats(), [results([], f'<section class="extra"><h2>Try these</h2>{OTHERS}</section>')]) == []


@pytest.mark.parametrize(
    "after, inside",
    [
        (f'<section class="results">{OTHERS}</section>', ""),
        (f'<h2>Yesterday</h2><section class="results">{OTHERS}</section>', ""),
        ("", f"<h2>Yesterday</h2>{OTHERS}"),
        ("", f'<div><a href="/app">You may also like our app</a></div>{OTHERS}'),
    ],
)
def test_a_list_may_go_on(after, inside):
    assert len(rows(flats(False), [results([23, 24], after, inside, False)])) == 5


def test_another_list_of_records_without_an_element_of_their_own_gives_no_rows():
    term = '<dt><a href="/let/{n}">{name}</a><dd>£{n}50'
    wrapper = roadrunner.infer(listing(term, "<h1>Flats</h1><dl>{}</dl>"))
    unseen = page(f"<h1>Flats</h1><dl>{each(term, [1, 2])}</dl><h2>Similar flats</h2><dl>{each(term, [3, 4, 5])}</dl>")
    assert len(rows(wrapper, [unseen])) == 2


@pytest.mark.parametrize("others", [OTHERS, f'<section class="results">{OTHERS}</section>'])
def test_records_that_may_be_either_are_left_out_and_reported(others):
    unseen = results([23, 24], f'<section class="extra"><h2>Lite längre bort</h2>{others}</section>', count=False)
    found, said = outcome(flats(False), [unseen])
    assert len(found) == 2 and "3 under a new heading may be another list" in said


def test_a_featured_record_in_new_markup_is_reported():
    featured = '<div class="star"><i>Featured</i><h2><a href="/let/9">Red Yew</a></h2><u>Plot 9</u><em>£950</em></div>'
    assert "1 like its records gave no row" in outcome(flats(), [results([23, 24], inside=featured)])[1]


ADVERTS = [
    FLAT.format("Thinking of selling?", "We can call this week", "Promoted"),
    FLAT.format('<a href="/loans">Need a loan for it?</a>', "Ask an adviser today", "Sponsored"),
    FLAT.format("Never miss a new home again", "Turn on alerts in your account", "Find out how"),
    FLAT.format('<a href="/brev">Prenumerera på vårt nyhetsbrev</a>', "Nya hem varje vecka", "Gratis"),
    FLAT.format('<a href="https://loans.example/x">Borrow £5,000 today</a>', "Sponsored", "From 6.9% a year"),
]


@pytest.mark.parametrize("advert", ADVERTS)
@pytest.mark.parametrize("in_sample", [True, False])
def test_an_advertisement_in_a_record_s_markup_is_no_row(advert, in_sample):
    sample = [results(range(n, n + 7), inside=advert * in_sample + each(CARD, [n + 7])) for n in (1, 9, 17)]
    found = rows(roadrunner.infer(sample), [results([30, 31], inside=advert + each(CARD, [32]))])
    assert [row[0] for row in found] == NAMES[30:33]


@pytest.mark.parametrize(
    "old, new", [("£2450", "Let agreed"), ("£2450", "Sponsored"), ('<b class="rent">£2450</b>', "")]
)
def test_a_record_with_an_odd_value_is_a_row(old, new):
    assert len(rows(flats(), [results([23, 24, 25]).replace(old, new)])) == 3


GAME = '<li><h3><a href="/g/{n}">{name}</a></h3><span class="price">${n}.99</span></li>'


@pytest.mark.parametrize(
    "title, expected",
    [
        ('Red Yew<span class="badge badge-new">NEW</span>', "Red Yew"),
        ('<em class="tag">Sale</em> Red Yew', "Red Yew"),
        ('Red Yew <small class="x1">HOT</small>', "Red Yew"),
        ('Red Yew <span class="off">-20%</span>', "Red Yew"),
        ('<span class="highlight">RED</span> Yew', "RED Yew"),
        ('Red <span class="q">Yew</span>', "Red Yew"),
        ("Red <em>Yew</em>", "Red Yew"),
        ("Red Yew<sup>NEW</sup>", "Red Yew"),
        ('Red Yew<span class="x">Neu</span>', "Red Yew"),
        ("Red Yew <small>NEW</small>", "Red Yew"),
        ('Red Yew <span class="x">Bestseller</span>', "Red Yew"),
    ],
)
def test_a_badge_is_no_part_of_a_title(title, expected):
    unseen = listing(GAME, sizes=(3,))[0].replace("Alder", title)
    assert rows(roadrunner.infer(listing(GAME, sizes=(8, 9, 7))), [unseen])[0][0] == expected


@pytest.mark.parametrize(
    "specs, expected",
    [
        ("5729 km · Petrol", (None, "5729 km", "Petrol")),
        ("2019 · Diesel", ("2019", None, "Diesel")),
        ("2019 · 5729 km", ("2019", "5729 km", None)),
        ("Diesel", (None, None, "Diesel")),
    ],
)
def test_a_string_that_lacks_a_part_is_not_cut_by_position(specs, expected):
    def cars(texts):
        return page("".join(f"<li><h2>{NAMES[n]}</h2><p>{text}</p><b>€{n}9,500</b>" for n, text in enumerate(texts)))

    fuels = ["Petrol", "Diesel", "Hybrid"]
    sample = [cars(f"20{n + 10} · {n + s}4{n}1 km · {fuels[n % 3]}" for n in range(9)) for s in (1, 20)]
    row = rows(roadrunner.infer(sample), [cars([specs, "2020 · 100 km · Hybrid"])])[0]
    assert [cell and cell.removesuffix(" km") for cell in row[1:4]] == [
        each and each.removesuffix(" km") for each in expected
    ]


@pytest.mark.parametrize(
    "content, is_loud",
    [
        ('<h1>Flats</h1><section class="results"></section>', True),
        ('<h1>Flats</h1><section class="results"><p>Wird geladen…</p></section>', True),
        ('<h1>Flats</h1><section class="results"><p>Une erreur est survenue.</p></section>', True),
        ("<h1>Tekninen häiriö</h1><p>Yritä myöhemmin uudelleen.</p>", True),
        ("<h1>Flats</h1><p>Yritä myöhemmin uudelleen.</p>", True),
        ('<h1>Flats</h1><section class="results"><p>Ei hakutuloksia</p></section>', False),
        ('<h1>Flats</h1><section class="results"><p>ただいまアクセスが集中しております。</p></section>', True),
        ('<h1>Flats</h1><p>We could not load the results.</p><section class="results"></section>', True),
        ('<h1>Flats</h1><section class="results">' + FLAT.format('<a href="#">…</a>', "…", "--") * 3, True),
        ('<h1>Flats</h1><section class="results"><p class="no-results">Hakuna matokeo</p></section>', False),
        ('<h1>Flats</h1><section class="results"><p>There are no flats here yet.</p></section>', False),
        ("<h1>Flats</h1><p>Aucun résultat pour cette recherche.</p>", False),
        ("<h1>Flats</h1><p>Sorry, we couldn't find any flats.</p>", False),
    ],
)
def test_a_page_without_records_is_quiet_only_if_it_says_that_there_are_none(content, is_loud):
    found, said = outcome(flats(False), [framed(content)])
    assert not found and bool(said) == is_loud


def job(n, **values):
    own = {
        "title": NAMES[n + 12],
        "town": NAMES[n],
        "employer": f"{NAMES[n + 3]} Works",
        "pay": f"£{n + 20},400",
    } | values
    return framed(
        "<h1>{title}</h1><dl><dt>Employer<dd>{employer}<dt>Town<dd>{town}<dt>Salary<dd>{pay}</dl>".format(**own)
    )


@pytest.mark.parametrize(
    "values, column",
    [
        ({"title": "{{job.title}}"}, "title"),
        ({"title": "Members Only"}, "title"),
        ({"pay": "Login to view"}, "salary"),
        ({"employer": "Sign in to see"}, "employer"),
        ({"town": "undefined"}, "town"),
        ({"town": "%TOWN%"}, "town"),
        ({"pay": "£0.00"}, "salary"),
    ],
)
def test_a_column_that_has_turned_into_something_else_is_kept_and_reported(values, column):
    found, said = outcome(roadrunner.infer(map(job, range(6))), [job(n, **values) for n in range(10, 16)])
    [value] = values.values()
    assert all(value in row for row in found) and f"{column} holds values such as {value!r}" in said


def test_a_few_odd_values_or_one_usual_value_raise_no_alarm():
    pages = [job(n, employer="Yew Works", **({"pay": "Negotiable"} if n % 3 == 0 else {})) for n in range(10, 19)]
    assert len(rows(roadrunner.infer(map(job, range(6))), pages)) == 9


def test_records_in_a_shadow_root_are_not_taken_for_renamed():
    around = '<x-list><template shadowrootmode="open"><div class="results">{}</div></template></x-list>'
    *sample, unseen = listing(CARD, around, sizes=(4, 6, 5, 3))
    assert len(rows(roadrunner.infer(sample), [unseen])) == 3


@pytest.mark.parametrize(
    "fact",
    [
        '<span class="stat"><svg><use href="#{}"/></svg>{}</span>',
        '<li><i class="fa fa-{}"></i> <span>{}</span></li>',
        '<img src="/icons/{}.png"> {} ',
        '<span><i data-icon="{}"></i>{}</span>',
        "<span><svg><title>{}</title></svg>{}</span>",
        '<span class="stat" title="{}">{}</span>',
        '<dt><svg aria-label="{}"></svg></dt><dd>{}</dd>',
    ],
)
def test_icons_are_labels(fact):
    def counts(n):
        return [None if n % 4 == at else str(n * 7 + at) for at in range(3)]

    def topic(n):
        stats = (
            fact.format(icon, count)
            for icon, count in zip(["heart", "reply", "share"], counts(n), strict=True)
            if count
        )
        return f'<article><a href="/t/{n}">{NAMES[n]}</a><div class="stats">{"".join(stats)}</div></article>'

    *sample, unseen = (framed("".join(map(topic, range(start, start + 7)))) for start in (0, 7, 14, 21))
    found = rows(roadrunner.infer(sample), [unseen], fields=["heart", "reply", "share"])
    assert found == [tuple(counts(n)) for n in range(21, 28)]


def test_emoji_are_labels():
    def home(n):
        counts = (f"<li>{sign} {n + at}</li>" for at, sign in enumerate("🛏🛁🚗") if n % 4 != at)
        return framed(f"<h1>{NAMES[n]}</h1><ul>{''.join(counts)}</ul>")

    assert rows(roadrunner.infer(map(home, range(8))), [home(9)], fields=["bed", "bathtub"]) == [("9", None)]


def test_every_table_gives_its_items():
    def flat(n):
        rooms = "".join(f"<li><b>Room {n}{at}</b> <i>{n + at} m²</i>" for at in range(2 + n % 3)) * (n % 4 == 0)
        return each(CARD, [n]).replace("</article>", f"<ul>{rooms}</ul></article>" if rooms else "</article>")

    def tips(n):
        items = each("<li><em>Tip {n}</em> <u>{name} Road is quiet</u>", range(n, n + 3))
        return f'<article class="flat"><ol>{items}</ol></article>'

    pages = [framed("".join(map(flat, range(n, n + 9))) + tips(n) + flat(n + 9)) for n in (0, 10, 20)]
    wrapper = roadrunner.infer(pages)
    tables = [rows(wrapper, pages, table=table) for table in wrapper.tables[1:]]
    assert len(tables) > 1 and all(found and all(row[0] for row in found) for found in tables)


def test_a_list_that_holds_no_data_is_not_offered_as_a_table():
    def tree(n):
        frames = each("<iframe src='https://count.example/pixel?visit={n}'></iframe>", range(9 * n, 9 * n + 2 + n % 3))
        return page(f"<h1>{NAMES[n]}</h1><p>Plot {n}</p>{frames}")

    wrapper = roadrunner.infer(map(tree, range(5)))
    assert all(wrapper.columns(table) for table in wrapper.tables) and len(wrapper.columns()) == 2


def test_a_label_in_new_markup_is_not_passed_from_block_to_block():
    def book(n, extra=""):
        blocks = (
            f'<div class="b{at}x{"y" * at}"><p class="own">Weight: {n + at} g</p>{extra}</div>' for at in range(3)
        )
        return framed(f"<h1>{NAMES[n]}</h1>{''.join(blocks)}")

    wrapper = roadrunner.infer(map(book, range(4)))
    assert rows(wrapper, [book(7, '<p class="new">Weight: <img></p>' * 2)])[0][0] == NAMES[7]


@pytest.mark.parametrize("values, is_loud", [(("N/A", "N/A"), False), (("Ask the agent about it", "Let agreed"), True)])
def test_a_record_whose_values_are_all_odd_is_still_a_row(values, is_loud):
    odd = FLAT.format('<a href="/let/9">The Old Mill (2016 conversion): flat 3/b, no pets</a>', *values)
    found, said = outcome(flats(), [results([23, 24], inside=odd)])
    assert len(found) == 3 and ("may be an advertisement" in said) == is_loud


def test_an_error_message_in_a_thin_template_is_no_row():
    pages = [framed(f"<h1>{NAMES[n]}</h1><p>{NAMES[n]} grows well beside {NAMES[n + 9]}.</p>") for n in range(6)]
    error = framed("<h1>Technische Störung</h1><p>Leider ist ein Fehler aufgetreten.</p>")
    found, said = outcome(roadrunner.infer(pages), [error, framed("<h1>Error Oak</h1><p>It grows beside Yew.</p>")])
    assert len(found) == 1 and "page 1 was skipped" in said


def test_a_page_that_lacks_a_usual_value_and_is_odd_in_the_others_is_reported():
    body = "<h1>{name}</h1><p>The {name} is a hardy tree that likes the sun, and needs little water.</p><b>£{n}.50</b>"
    wrapper = roadrunner.infer(framed(each(body, [n])) for n in range(6))
    assert (
        "may be an error page" in outcome(wrapper, [framed("<h1>Huduma haipatikani sasa</h1><p>Jaribu tena.</p>")])[1]
    )


def test_a_block_that_moved_to_the_top_does_not_hide_that_a_page_is_cut_off():
    note, cards = '<div class="note">Open daily</div>', '<div class="results">{}</div>'
    wrapper = roadrunner.infer(listing(CARD, '<h1 class="top">Flats</h1><p class="intro">To let</p>' + cards + note))
    whole = listing(CARD, note + '<h1 class="top">Flats</h1><p class="intro">To let</p>' + cards)[0]
    found, said = outcome(wrapper, [whole, whole.partition("mson<")[0]])
    assert len(found) == 4 and "page 2 was skipped: it is cut off" in said


def test_a_text_with_parts_keeps_its_column_in_the_tag_of_an_optional_neighbour():
    def hit(n, tag="span"):
        date = f'<span class="when">{n + 1} May 2020 - </span>' * (n % 2)
        aside = ["", "<div></div>", f"<div>Or <b>{n}</b> <a href=/t/{n}>{NAMES[n + 20]}</a></div>"][n % 3]
        text = f"The {NAMES[n]} needs {n} pails of water a week" if n != 18 else "Ask <b>us</b> <a href=/ask>here</a>"
        return f'<li><h3>{NAMES[n]}</h3><div class="body"><{tag} class="snippet">{date}{text}</{tag}>{aside}</div></li>'

    def hits(numbers, *tag):
        return framed(f"<ol>{''.join(hit(n, *tag) for n in numbers)}</ol>")

    wrapper = roadrunner.infer([hits(range(6)), hits(range(6, 13))])
    assert rows(wrapper, [hits(range(13, 19), "div")]) == rows(wrapper, [hits(range(13, 19))])


@pytest.mark.parametrize("text, is_loud", [("Tales of Ivy", True), ("-20%", False)])
def test_an_optional_value_in_an_added_wrapper_is_reported(text, is_loud):
    def book(n, series):
        return f'<li><h3>{NAMES[n]}</h3><div class="house"><a href="/house/{n}">House {n}</a>{series}</div></li>'

    link = ': <a href="/series/{n}">Tales of {name}</a>'
    sample = [framed("".join(book(n, each(link, [n]) * (n % 2)) for n in range(s, s + 8))) for s in (0, 10)]
    wrapped = f': <div class="inner"><a href="/series/8">{text}</a></div>'
    found, said = outcome(roadrunner.infer(sample), [framed(book(7, "") + book(8, wrapped))])
    assert text not in found[1] and (f"{text!r} may be its value" in said) == is_loud
