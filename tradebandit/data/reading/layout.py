"""Find the table among the first rows of a file: its header, and where its body starts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tradebandit.data.reading import dates, names, numbers
from tradebandit.errors import TradebanditError

HEAD_ROWS = 120


@dataclass(frozen=True)
class Layout:
    headers: list[list[str]]
    """The row of names, and any row beside it that holds tickers. Empty without a header."""
    start: int
    width: int
    strength: tuple[int, int]
    """The known names and the cells of data that were found, to compare readings of one file."""


def find_layout(lines: Iterable[list[str]]) -> Layout | None:
    """A row of data has a date, in the column where most rows have one, and a number."""
    rows: list[list[str]] = []
    found: dict[int, int] = {}
    named: set[int] = set()
    for place, line in enumerate(lines):
        rows.append(row := [cell.strip() for cell in line])
        for under in named:
            if under < len(row) and (dates.is_day_number(row[under]) or dates.is_year(row[under])):
                row[under] = "1900-01-01"  # Any date will do, to find the layout.
        if not found:
            roles = ("date", "entry_time", "year") if names.matches("month", row) else ("date", "entry_time")
            named.update(*(names.matches(role, row) for role in roles))
        column = next((column for column, cell in enumerate(row[:40]) if dates.looks_like(cell)), None)
        if column is not None and any(map(numbers.looks_like, row[column + 1 :] + row[:column])):
            found[place] = column
            if len(found) == 20:
                break
    if not found:
        return None
    column = Counter(found.values()).most_common(1)[0][0]
    data = [place for place in found if found[place] <= column < len(rows[place])]
    data = [place for place in data if dates.looks_like(rows[place][column])]
    width = Counter(len(rows[place]) for place in data).most_common(1)[0][0]
    first, filled = data[0], _filled(rows[data[len(data) // 2]])
    start = first
    while start and (not _filled(rows[start - 1]) or _is_dated(rows[start - 1], column)):
        start -= 1  # Rows with a date and no prices belong to the body too.

    def score(place: int) -> tuple[int, int]:
        return names.known([names.untagged(cell)[0] for cell in rows[place]]), place

    wide = [place for place in range(start) if _filled(rows[place]) >= max(1, filled // 2)]
    wide = [place for place in wide if len(rows[place]) > 1 and not _is_dated(rows[place], column)]
    best = max(wide, key=score, default=None)
    if best is None or (score(best)[0] == 0 and _filled(rows[best]) < filled - 1):
        return Layout([], start, width, (0, len(data) * filled))
    beside = [place for place in (best + 1, best - 1) if place in wide and _holds_tickers(rows[place][1:])]
    below = (place for place in range(best + 1, first + 1) if place not in beside)
    start = next(place for place in below if re.search(r"\d", "".join(rows[place])))
    headers = [rows[place] for place in (best, *beside[:1])]
    return Layout(headers, start, width, (score(best)[0], len(data) * filled))


def no_table(source: str) -> TradebanditError:
    return TradebanditError(
        f"{source} holds no table of prices or other dated figures: none of its first {HEAD_ROWS} rows has "
        "a date and a number. Give a CSV, Parquet or xlsx file with columns such as Date and Close."
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _is_dated(row: list[str], column: int) -> bool:
    """A date with nothing but numbers and blanks beside it, unlike a title."""
    others = row[:column] + row[column + 1 :]
    return (
        len(row) > max(column, 1)
        and dates.looks_like(row[column])
        and all(numbers.looks_like(cell) or numbers.is_blank(cell) for cell in others)
    )


def _holds_tickers(cells: list[str]) -> bool:
    return all(re.fullmatch(r"[\w^.=&-]+", cell) and not numbers.looks_like(cell) for cell in cells)
