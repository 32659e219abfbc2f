"""A locale, or the user, settles what the sample leaves open."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from command import run, write_pages
from pages import NAMES, page

import roadrunner
from roadrunner import RoadrunnerError, RoadrunnerWarning


def table(*values, lang=""):
    rows = "".join(f"<tr><td>{NAMES[n]}<td>{value}" for n, value in enumerate(values))
    return page(f"<table><tr><th>Name<th>Value{rows}</table>").replace("<html", f"<html lang='{lang}'")


def learnt(*values, lang=""):
    """A wrapper whose one column, `value`, had these values."""
    pages = [table(*values, *values, lang=lang), table(*values[::-1], *values, values[0], lang=lang)]
    return roadrunner.infer(pages).pick(pages[0], {"value": values[0]})


def typed(wrapper, *values, lang="", **options):
    return [repr(row["value"]) for row in wrapper.rows([table(*values, lang=lang)], typed=True, strict=True, **options)]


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
    (["5 במרץ 2024", "17 באוק׳ 2023"], "he", date(2024, 3, 5)),
    (["5 มีนาคม 2567", "17 ต.ค. 2566"], "th", date(2024, 3, 5)),
    (["5 มี.ค. 2024", "วันอังคารที่ 17 ตุลาคม พ.ศ. 2566"], "th", date(2024, 3, 5)),
    (["05/03/2567", "17/10/2566"], "th", date(2024, 3, 5)),
    (["05/03/2567", "17/10/2566"], "en_GB", "05/03/2567"),
    (["2023.1.2", "2024.3.4"], "ko", "2023.1.2"),
]


@pytest.mark.filterwarnings("ignore:value stays text")
@pytest.mark.parametrize(("values", "locale", "first"), SETTLED)
def test_a_locale_settles_only_what_has_two_readings(values, locale, first):
    assert typed(learnt(*values), *values, locale=locale)[0] == repr(first)


def test_a_locale_reads_what_the_sample_did_not_show():
    assert typed(learnt("12", "7", "350"), "1.250", "8", locale="de") == ["1250", "8"]
    wrapper = learnt("5. April 2024", "17. August 2023")
    assert typed(wrapper, "5. März 2024", "6. April 2024", locale="de")[0] == repr(date(2024, 3, 5))


def of_format_1(wrapper, reading, path):
    """The wrapper as the first release would have saved it, with this reading."""
    wrapper.save(path)
    document = json.loads(path.read_text("utf-8")) | {"version": 1}
    for field in (field for table in document["tables"] for field in table["fields"] if field["name"] == "value"):
        field["reading"] = reading
    path.write_text(json.dumps(document), "utf-8")
    return roadrunner.load(path)


def test_an_old_wrapper_without_open_readings_is_settled_by_its_examples(tmp_path):
    older = of_format_1(learnt("1.250", "2.500"), "", tmp_path / "w.json")
    assert typed(older, "1.250", "3.000", locale="de") == ["1250", "3000"]


def test_an_old_wrapper_that_took_millions_for_a_currency_gives_text(tmp_path):
    older = of_format_1(learnt("5 M€", "12 M€"), "price:1234:M€", tmp_path / "w.json")
    assert typed(older, "5 M€", "7 M€") == ["'5 M€'", "'7 M€'"]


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


@pytest.mark.parametrize(
    ("values", "lang", "first"),
    [
        (["20.500 €", "7.900 €"], "de", Decimal(20500)),
        (["69.500", "120.000"], "de-AT", 69500),
        (["69.500", "120.000"], "de-DE", 69500),
        (["$53,310", "$7,900"], "en", Decimal(53310)),
        (["1.250", "2.500"], "en-UK", Decimal("1.250")),
        (["01/02/2024", "03/04/2024"], "en-GB", date(2024, 2, 1)),
        (["5. März 2024", "17. Okt. 2023"], "de", date(2024, 3, 5)),
        (["01.02.2024 10:30 UTC", "03.04.2024 11:00 UTC"], "de", datetime(2024, 2, 1, 10, 30, tzinfo=UTC)),
        (["4.5", "12.25"], "de", Decimal("4.5")),
    ],
)
def test_the_pages_language_settles_what_is_open(values, lang, first, tmp_path):
    learnt(*values, lang=lang).save(tmp_path / "w.json")
    assert next(roadrunner.load(tmp_path / "w.json").rows([table(*values, lang=lang)], typed=True))["value"] == first


@pytest.mark.parametrize(
    ("values", "lang"),
    [
        (["69.500", "120.000"], ""),
        (["69.500", "120.000"], "x-default"),
        (["20.500 €", "7.900 €"], "en"),
        (["$1,250", "$7,900"], "es"),
        (["01/02/2024", "03/04/2024"], "en"),
    ],
)
def test_what_stays_open_is_reported_with_the_flag(values, lang):
    with pytest.warns(RoadrunnerWarning, match="value stays text.*--locale"):
        assert typed(learnt(*values, lang=lang), *values, lang=lang)[0] == repr(values[0])


def test_a_locale_outweighs_the_language():
    assert typed(learnt("1.250", "2.500", lang="en"), "1.250", "3.000", lang="en", locale="de") == ["1250", "3000"]


def test_each_page_is_read_in_its_own_language():
    wrapper = learnt("20.500 €", "7.900 €", lang="de")
    assert (
        typed(wrapper, "20,500 €", "900 €", lang="en")[0] == typed(wrapper, "20.500 €", "9 €")[0] == "Decimal('20500')"
    )


def test_a_typed_price_keeps_its_currency():
    wrapper, pages = learnt("$5.00", "4,50 €"), [table("£7.25", "$3.00")]
    assert wrapper.columns(typed=True) == ["value", "value_currency"]
    assert [row["value_currency"] for row in wrapper.rows(pages, typed=True, text="html")] == ["£", "$"]
    assert wrapper.extract(pages[0], typed=True)[wrapper.main_table][0] == {"value": 7.25, "value_currency": "£"}
    assert list(next(wrapper.rows(pages, typed=True, fields=["value"]))) == ["_source", "value"]
    assert wrapper.edit(types={"value": "decimal"}).columns(typed=True) == ["value"]


def test_a_price_that_the_language_settles_keeps_its_currency():
    wrapper, pages = learnt("20.500 €", "7.900 €", lang="de"), [table("1.000 €", "900 €", lang="de")]
    assert list(next(wrapper.rows(pages, typed=True)).values())[1:] == [1000, "€"]


def test_a_hidden_field_does_not_take_the_place_of_the_currency():
    wrapper = learnt("$5.00", "$4.50").edit(add={"value_currency": "td"}, drop=["value_currency"])
    assert next(wrapper.rows([table("$7.25", "$3.00")], typed=True))["value_currency"] == "$"


def test_a_time_keeps_its_zone_in_every_format(tmp_path):
    import pandas

    values = "2024-03-05T10:30:00+01:00", "2024-03-06T11:00:00+01:00"
    wrapper = learnt(*values)
    for format in "csv", "json", "sqlite", "xlsx", "parquet":
        wrapper.write([table(*values)], tmp_path / f"a.{format}", typed=True)
    assert all(values[0].encode() in (tmp_path / f"a.{each}").read_bytes() for each in ("csv", "json", "sqlite"))
    assert pandas.read_excel(tmp_path / "a.xlsx")["value"][0] == values[0]
    assert pandas.read_parquet(tmp_path / "a.parquet")["value"][0] == datetime(2024, 3, 5, 9, 30, tzinfo=UTC)
