"""A locale, or the user, settles what the sample leaves open."""

from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from command import run, write_pages
from pages import NAMES, page

import roadrunner
from roadrunner import RoadrunnerError, RoadrunnerWarning


def table(*values):
    rows = "".join(f"<tr><td>{NAMES[n]}<td>{value}" for n, value in enumerate(values))
    return page(f"<table><tr><th>Name<th>Value{rows}</table>")


def learnt(*values):
    """A wrapper whose one column, `value`, had these values."""
    pages = [table(*values, *values), table(*values[::-1], *values, values[0])]
    return roadrunner.infer(pages).pick(pages[0], {"value": values[0]})


def typed(wrapper, *values, **options):
    return [repr(row["value"]) for row in wrapper.rows([table(*values)], typed=True, strict=True, **options)]


SETTLED = [
    (["1.250", "120", "2.500"], "de", 1250),
    (["1.250", "120", "2.500"], "en", Decimal("1.250")),
    (["1,250", "2,500"], "en_US", 1250),
    (["1,250", "2,500"], "fr-FR", Decimal("1.250")),
    (["1,250", "2,500"], "de_CH", "1,250"),
    (["1.299 €", "899 €"], "de_DE.UTF-8", Decimal(1299)),
    (["4.5", "12.25"], "de", Decimal("4.5")),
    (["01/02/2024", "03/04/2024"], "en_US", date(2024, 1, 2)),
    (["01/02/2024", "03/04/2024"], "en_GB", date(2024, 2, 1)),
    (["01/02/2024", "03/04/2024"], "ja", "01/02/2024"),
    (["13/02/2024", "03/04/2024"], "en_US", date(2024, 2, 13)),
    (["5. März 2024", "17. Okt. 2023"], "de", date(2024, 3, 5)),
    (["1er février 2024", "17 août 2023"], "fr", date(2024, 2, 1)),
    (["mar, 2 de abril de 2024", "jue, 7 de marzo de 2023"], "es", date(2024, 4, 2)),
    (["5 марта 2024 г.", "17 мая 2023 г."], "ru", date(2024, 3, 5)),
    (["2024. március 5.", "2023. május 17."], "hu", date(2024, 3, 5)),
    (["5. März 2024", "17. Okt. 2023"], "fr", "5. März 2024"),
    (["ab 5. März 2024", "bis 17. Okt. 2023"], "de", "ab 5. März 2024"),
    (["2023.1.2", "2024.3.4"], "ko", "2023.1.2"),
]


@pytest.mark.parametrize(("values", "locale", "first"), SETTLED)
def test_a_locale_settles_only_what_has_two_readings(values, locale, first):
    assert typed(learnt(*values), *values, locale=locale)[0] == repr(first)


def test_a_locale_reads_what_the_sample_did_not_show():
    assert typed(learnt("12", "7", "350"), "1.250", "8", locale="de") == ["1250", "8"]
    wrapper = learnt("5. April 2024", "17. August 2023")
    assert typed(wrapper, "5. März 2024", "6. April 2024", locale="de")[0] == repr(date(2024, 3, 5))


def test_a_wrapper_without_open_readings_is_settled_by_its_examples():
    wrapper = learnt("1.250", "2.500")
    schema, main = wrapper._schema, wrapper._schema.table()
    older = schema.with_table(replace(main, fields=tuple(replace(field, reading=None) for field in main.fields)))
    assert typed(roadrunner.Wrapper(wrapper._grammar, older), "1.250", "3.000", locale="de") == ["1250", "3000"]


def test_the_command_takes_a_locale(tmp_path):
    path, pages = tmp_path / "w.json", write_pages(tmp_path / "p", {"a.html": table("1.250", "2.500")})
    learnt("1.250", "2.500").save(path)
    assert run("extract", path, pages, "--typed").values == [["1.250"], ["2.500"]]
    assert run("extract", path, pages, "--typed", "--locale", "de").values == [["1250"], ["2500"]]
    assert (
        '"value": 1250'
        in run(
            "extract",
            path,
            pages,
            "--typed",
            "--locale",
            "de",
            "--table",
            roadrunner.load(path).main_table,
            "--format",
            "json",
        ).out
    )
    assert run("extract", path, pages, "--locale", "de").status == 2
    wrong = run("extract", path, pages, "--typed", "--locale", "nowhere")
    assert wrong.status == 2 and "no locale" in wrong.err
    assert run("edit", path, "--type", "value=integer").status == 0
    assert run("extract", path, pages, "--typed").values == [["1250"], ["2500"]]


@pytest.mark.parametrize(
    ("values", "wanted", "locale", "first"),
    [
        (["12", "7"], "text", None, "12"),
        (["12", "7"], "decimal", None, Decimal(12)),
        (["52000", "18500"], "integer", None, 52000),
        (["1,250", "2,500"], "integer", None, 1250),
        (["1.250", "2.500"], "decimal", "en", Decimal("1.250")),
        (["1.250 €", "2.500 €"], "decimal", "de", Decimal(1250)),
        (["2023.1.2", "2024.3.4"], "date", None, date(2023, 1, 2)),
        (["01/02/2024", "03/04/2024"], "date", "en_GB", date(2024, 2, 1)),
        (["01/02/2024", "03/04/2024"], "date:mdy", None, date(2024, 1, 2)),
        (["5. März 2024", "17. Okt. 2023"], "date", "de", date(2024, 3, 5)),
    ],
)
def test_a_type_that_the_user_sets_is_saved(values, wanted, locale, first, tmp_path):
    learnt(*values).edit(types={"value": wanted}, locale=locale).save(tmp_path / "w.json")
    assert typed(roadrunner.load(tmp_path / "w.json"), *values)[0] == repr(first)


def test_a_word_among_numbers_is_reported_once_they_are_typed():
    wrapper = learnt("12", "unknown", "7").edit(types={"value": "integer"})
    with pytest.warns(RoadrunnerWarning, match="'unknown' is no integer"):
        assert [row["value"] for row in wrapper.rows([table("3", "unknown")], typed=True)] == [3, "unknown"]


@pytest.mark.parametrize(
    ("values", "wanted", "said"),
    [
        (["1.250", "2.500"], "decimal", "two ways"),
        (["01/02/2024", "03/04/2024"], "date", "two ways"),
        (["red", "green"], "integer", "no integer"),
        (["12", "7"], "number", "choose one of"),
    ],
)
def test_a_type_that_cannot_be_set(values, wanted, said):
    with pytest.raises(RoadrunnerError, match=said):
        learnt(*values).edit(types={"value": wanted})
