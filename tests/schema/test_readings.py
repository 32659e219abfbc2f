"""A column gets a type only if its whole sample agrees on one reading."""

from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadrunner.schema.readings import choose_reading, is_reading, read, type_of


def at(hour, minute, hours):
    return datetime(2024, 3, 5, hour, minute, tzinfo=timezone(timedelta(hours=hours)))


# The sample, its reading, and the value of the first text. The codes are in saved wrappers, and must not change.
TYPED = [
    (["12", "7", "", "1999"], "integer", 12),
    (["1999", "2004"], "integer", 1999),
    (["−3", "+4", "0"], "integer", -3),
    (["1,234,567", "1,000"], "integer:,", 1234567),
    (["1.234", "2.000.000"], "integer:.", 1234),
    (["12\u202f345", "7"], "integer", 12345),
    (["12,34,567"], "integer:,", 1234567),
    (["4.50", "3"], "decimal:1,234.5", Decimal("4.50")),
    (["1.234", "0.125"], "decimal:1,234.5", Decimal("1.234")),
    (["1.234", "2,5"], "decimal:1.234,5", Decimal(1234)),
    (["1’234.50"], "decimal:1,234.5", Decimal("1234.50")),
    ([".312", ".298"], "decimal:1,234.5", Decimal("0.312")),
    (["1.234,50 €", "9,99\xa0€"], "price:1.234,5:€", Decimal("1234.50")),
    (["$1,299", "$899"], "price:1,234.5:$", Decimal(1299)),
    (["-$5.00", "$-2.50", "$ 3"], "price:1,234.5:$", Decimal("-5.00")),
    (["$.99", "$1.25"], "price:1,234.5:$", Decimal("0.99")),
    (["US $5.00"], "price:1,234.5:US $", Decimal("5.00")),
    (["PHP 250.00"], "price:1,234.5:PHP", Decimal("250.00")),
    (["¥500", "¥80"], "price:1234:¥", Decimal(500)),
    (["R$ 1.000,00"], "price:1.234,5:R$", Decimal("1000.00")),
    (["EUR 12.50", "3.10 EUR"], "price:1,234.5:EUR", Decimal("12.50")),
    (["$12.50 CAD"], "price:1,234.5:$ CAD", Decimal("12.50")),
    (["1 299,00 zł"], "price:1.234,5:zł", Decimal("1299.00")),
    (["1.299,- €"], "price:1.234,5:€", Decimal("1299.00")),
    (["Rs. 1,25,000"], "price:1,234.5:Rs.", Decimal(125000)),
    (["Rs.450"], "price:1234:Rs.", Decimal(450)),
    (["$5.00", "4,50 €"], "price:1234:*", Decimal("5.00")),
    (["2024-03-05T10:30:00+01:00", "2024-03-05 10:30Z"], "datetime:ymd", at(10, 30, hours=1)),
    (["2024-03-05T10:30:00.000Z", "2024-03-05T10:30:00-0500"], "datetime:ymd", at(10, 30, hours=0)),
    (["Tue, 05 Mar 2024 10:30:00 GMT"], "datetime:named", at(10, 30, hours=0)),
    (["March 5, 2024 at 12:30 a.m. EST", "May 1, 2024, 1:05 PM GMT+2"], "datetime:named", at(0, 30, hours=-5)),
    (["05.03.2024, 10:30 Uhr MEZ", "24.12.2023 18:00 UTC+05:30"], "datetime:dmy", at(10, 30, hours=1)),
    (["2024-02-29", "2024/1/2", "2024年3月4日"], "date:ymd", date(2024, 2, 29)),
    (["01/02/2024", "13/02/2024"], "date:dmy", date(2024, 2, 1)),
    (["01/02/2024", "02/13/2024"], "date:mdy", date(2024, 1, 2)),
    (["2023.01.02", "2023.11.12"], "date:ymd", date(2023, 1, 2)),
    (["24.12.2023"], "date:dmy", date(2023, 12, 24)),
    (["March 5, 2024", "Sept. 1st 1999", "Tue, 5 Mar 2024", "05-MAR-2024"], "date:named", date(2024, 3, 5)),
]

TEXT = {
    "nothing": ["", " "],
    "thousands or decimals": ["1.234", "2.500"],
    "thousands or decimals, beside a small number": ["1,125", "2"],
    "thousands or decimals, beside hundreds": ["1.250", "120"],
    "the same with a comma": ["1,250", "120"],
    "the same in a price": ["$3.459", "$100"],
    "the same in euros": ["1,459 €", "100 €"],
    "millions": ["5 M€", "12 M€"],
    "thousands": ["K$ 5", "K$ 12"],
    "billions": ["5 B$", "1.2 B$"],
    "a multiplier after the amount": ["$5M", "$12M"],
    "addresses": ["10.100.200.101", "172.101.200.110"],
    "versions": ["2023.1.2", "2024.10.12"],
    "versions that end in a year": ["1.15.2024"],
    "another calendar": ["25/03/2567"],
    "months of another language": ["5. März 2024"],
    "two decimal marks": ["1.5", "1,5"],
    "wrong grouping": ["1,23,4"],
    "day or month first": ["01/02/2024"],
    "both orders": ["13/01/2024", "01/13/2024"],
    "no such day": ["2023-02-29"],
    "no such month": ["Room 5, 2024"],
    "no century": ["13/02/24"],
    "a time with no zone": ["2024-01-02T10:30"],
    "a half of the day, and no zone": ["March 5, 2024 10:30 pm"],
    "a zone with several meanings": ["2024-01-02 10:30 CST"],
    "a span of time": ["2024-01-02 10:30-12:00"],
    "leading zeros": ["123", "00123"],
    "ISBNs": ["9780141439518", "1593080255"],
    "telephone": ["555-0100", "555-0199"],
    "telephone in groups": ["612 345 678", "699 000 111"],
    "international telephone": ["+34 612 345 678", "+1 555 010"],
    "postcodes": ["90210", "10115"],
    "postcodes with a space": ["114 55", "411 01"],
    "mixed currencies with two meanings": ["$5.00", "€1.299"],
    "a currency on only some": ["$5.00", "5.00"],
    "range": ["$5 - $9"],
    "units": ["5 kg", "7 kg"],
    "percentages": ["5%"],
    "product codes": ["ABC 123", "ABC 7"],
    "a currency code that is also a word": ["TOP 10", "TOP 100"],
    "versions after one": ["PHP 8.1", "PHP 7.4"],
    "ordinals": ["1.", "2."],
    "one word among numbers": ["1", "2", "n/a"],
    "Python's own spellings": ["1_000", "1e5", "NaN"],
    "too many digits": ["1" * 30 + ".5"],
}


@pytest.mark.parametrize(("values", "reading", "first"), TYPED, ids=[case[0][0] for case in TYPED])
def test_typed_columns(values, reading, first):
    assert choose_reading(values, "value") == reading
    assert is_reading(reading)
    assert repr(read(reading, values[0])) == repr(first)
    assert type_of(reading) == {int: "integer", Decimal: "decimal", date: "date", datetime: "datetime"}[type(first)]


@pytest.mark.parametrize("values", TEXT.values(), ids=TEXT)
def test_columns_that_stay_text(values):
    assert type_of(choose_reading(values, "value") or "text") == "text"


def test_a_count_has_no_decimals():
    assert [choose_reading([text, "987"], "page_views") for text in ("1,234", "1.234")] == ["integer:,", "integer:."]


def test_the_name_tells_a_date_from_a_version():
    assert choose_reading(["2023.1.2"], "release_date") == "date:ymd"


@pytest.mark.parametrize("name", ["id", "product_id", "productId", "sku_2", "zip", "isbn13", "part_number", "version"])
def test_identifier_names_stay_text(name):
    assert choose_reading(["12", "345"], name) is None


@pytest.mark.parametrize("name", ["width", "number_of_pages", "model_year", "цена", ""])
def test_other_names_do_not(name):
    assert choose_reading(["12", "345"], name) == "integer"


def test_a_date_column_is_no_identifier_and_no_amount():
    assert choose_reading(["2024-01-02"], "version_date") == "date:ymd"
    assert choose_reading(["20240102", "20231130"], "date") is None


def test_the_name_of_an_amount_outweighs_equal_widths():
    assert choose_reading(["52000", "18500"], "mileage") == "integer"


@pytest.mark.parametrize(
    ("reading", "text", "value"),
    [
        ("integer", "1,234,567", 1234567),
        ("price:1234:TT$", "TT$5", Decimal(5)),
        ("price:1234:$", "$5.99", Decimal("5.99")),
        ("decimal:1,234.5", "1,234", Decimal(1234)),
        ("date:dmy", "01/02/2024", date(2024, 2, 1)),
    ],
)
def test_later_values(reading, text, value):
    assert read(reading, text) == value


@pytest.mark.parametrize(
    ("reading", "text"),
    [
        ("integer", "1,234"),
        ("integer", "4.5"),
        ("integer", "007"),
        ("integer", ""),
        ("integer:.", "10.100.200.101"),
        ("date:dmy", "25/03/2567"),
        ("datetime:ymd", "2024-03-05 10:30"),
        ("integer:,", "9" * 19),
        ("decimal:1,234.5", "1,5"),
        ("price:1,234.5:$", "€5.00"),
        ("price:1,234.5:$", "Call us"),
        ("price:1,234.5:$", "-$-5"),
        ("date:dmy", "02/13/2024"),
        ("no such reading", "1"),
    ],
)
def test_later_values_that_do_not_parse(reading, text):
    with pytest.raises(ValueError, match="read"):
        read(reading, text)


@pytest.mark.parametrize(
    "code", ["", "open:x", "date:named:", "integer:x", "decimal", "price:1234", "price:1234:", "date:ydm"]
)
def test_unknown_codes(code):
    assert not is_reading(code)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text("0123456789.,-+ '$€/²a", max_size=8), max_size=3))
def test_a_chosen_reading_reads_its_whole_sample(values):
    reading = choose_reading(values, "value")
    for text in filter(str.strip, values):
        if reading is not None:
            read(reading, text)
        for _, other, _ in TYPED:
            with suppress(ValueError):
                read(other, text)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_formatted_prices_come_back(amounts, marks):
    texts = [f"{amount:,} €".translate(str.maketrans(",.", marks)) for amount in amounts]
    reading = choose_reading(texts, "price")
    assert [read(reading, text) for text in texts] == amounts
