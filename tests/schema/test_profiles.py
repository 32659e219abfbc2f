"""A profile tells a column's own values from its neighbours'."""

import pytest

from roadrunner.schema.model import Field
from roadrunner.schema.profiles import ODD, describe, saved_profile

PRICES = ["$12.50", "$8.00", "$120.99", "$45.10", "$3.25", "$77.00"]
TOWNS = ["Upper Ferring", "Oxmoor", "Little Wend", "Saltby", "North Harrow", "Kelder"]
WEIGHTS = ["120 g", "75 g", "500 g", "1000 g", "30 g", "250 g"]


def saved(values):
    return saved_profile(describe(Field("column"), values))


@pytest.mark.parametrize(
    ("sample", "usual", "odd"),
    [(PRICES, "$1,310.00", "Log in to view"), (TOWNS, "Marsh End", "2031-04-05"), (WEIGHTS, "45 g", "Out of stock")],
)
def test_a_value_of_another_column_is_odd(sample, usual, odd):
    assert saved(sample).surprise(usual) < ODD <= saved(sample).surprise(odd)


def test_nothing_surprises_without_a_sample():
    assert saved([]).surprise("anything") == 0
