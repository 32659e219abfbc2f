"""The repeating pattern of rows that some examples stand for. The report's `patterns.js` has the same rule."""

from collections.abc import Collection


def pattern_of(rows: Collection[int], length: int) -> tuple[bool, ...]:
    """The shortest pattern that the rows of a list follow for two periods or more. Empty means all rows."""
    chosen = set(rows)
    # The list may end before the last row that the second period skips.
    for period in range(2, (length + 1) // 2 + 1) if chosen else ():
        phases = [row % period for row in chosen]
        take = tuple(phase in phases for phase in range(period))
        is_followed = all(take[row % period] == (row in chosen) for row in range(min(chosen), max(chosen) + 1))
        if is_followed and not all(take) and all(phases.count(phase) > 1 for phase in phases):
            return take
    return ()


def in_words(take: tuple[bool, ...]) -> str:
    rows, period = [str(number) for number, taken in enumerate(take * 2, 1) if taken], len(take)
    if sum(take) > 1:
        return f"rows {', '.join(rows)} and so on"
    ending = "th" if period // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(period % 10, "th")
    return f"every {period}{ending} row, from row {rows[0]}"
