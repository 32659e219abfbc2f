"""What `infer` and `run` say about a new wrapper."""

from typing import TYPE_CHECKING

from roadrunner.cli.messages import counted, say

if TYPE_CHECKING:
    from roadrunner.inference import Account
    from roadrunner.wrapper import Wrapper

COLUMNS_NAMED = 8


def describe(wrapper: "Wrapper", account: "Account") -> None:
    columns, others = wrapper.columns(), [name for name in wrapper.tables if name != wrapper.main_table]
    unit = "page" if wrapper.main_table == wrapper.tables[0] else "record"
    named = ", ".join(columns[:COLUMNS_NAMED]) + ", …" * (len(columns) > COLUMNS_NAMED)
    say(f"learnt from {len(account.sample):,} of {counted(account.found, 'page')}")
    say(f"main table: {wrapper.main_table}, one row a {unit}, {counted(len(columns), 'column')} ({named})")
    if others:
        say(f"other tables, for --table: {', '.join(others)}")
