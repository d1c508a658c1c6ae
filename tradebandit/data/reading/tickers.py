"""Part a table of many tickers into a table for each."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from tradebandit.data.options import ReadOptions
from tradebandit.data.reading import names, numbers, shapes
from tradebandit.data.reading.columns import date_columns, holds_numbers
from tradebandit.data.reading.prices import ROLES
from tradebandit.data.reading.table import Table, some
from tradebandit.errors import TradebanditError

_TICKER = re.compile(r"[A-Z0-9^][A-Z0-9.=&_-]{0,11}")


def by_ticker(table: Table, options: ReadOptions) -> dict[str, Table]:
    """Empty if the table names no ticker. They may stand in a second header, a column, or the only header."""
    dated = [column for column in date_columns(table) if column is not None]
    free = [column for column in table.columns if column not in dated]
    closes = [column for role in ("close", "adj_close") for column in table.matches(role) if column in free]
    if len({table.tags[column] for column in closes}) > 1:
        tagged = defaultdict(list)
        for column in free:
            tagged[table.tags[column]].append(column)
        found = {table.tags[close]: close for close in reversed(closes)}
        return {tag: _part(table, dated + tagged[tag], found[tag]) for tag in tagged if tag and tag in found}
    if len(wide := _wide_columns(table, free, options)) > 1:
        return {
            table.names[column].strip(): _part(
                replace(table, given={"close": column}), [*dated, column], column
            )
            for column in wide
        }
    headless = all(map(str.isdigit, filter(None, table.names)))
    unnamed = [column for column in range(dated[0]) if headless or not table.names[column]]
    labels = [column for column in [*table.matches("ticker"), *unnamed] if column in free]
    figures = (column for column in free if column > dated[0] and holds_numbers(table, column))
    if not labels or (value := next(chain(closes, figures), None)) is None:
        return {}
    return by_label(replace(table, given=table.given | {"ticker": labels[0]}), labels[0], value)


def by_label(table: Table, label: int, value: int) -> dict[str, Table]:
    """The rows of each name in the column `label` that ever has a `value`."""
    labels = pc.utf8_trim_whitespace(table.text(label)).fill_null("").dictionary_encode()
    words, codes = labels.dictionary.to_pylist(), labels.indices.to_numpy()
    if not table.names[label] and all(map(str.isdigit, filter(None, words[:9]))):
        return {}  # It counts the rows.
    valued = np.unique(codes[numbers.is_written(table, value)])
    order = np.argsort(codes, kind="stable")
    ends = np.searchsorted(codes[order], np.arange(len(words) + 1))
    if len(valued) > 1000 and len(valued) > len(codes) / 2:
        return {}  # No ticker has a history, so these are other names.
    cells = table.cells.take(order)
    return {words[n]: replace(table, cells=cells.iloc[ends[n] : ends[n + 1]]) for n in valued if words[n]}


def picked(found: list[str], wanted: str | None) -> list[str]:
    """Those of `found` that `wanted` names, in its order. All, if it names none."""
    if not wanted:
        return found
    known = {name.upper(): name for name in found} | {name: name for name in found}
    # A sheet's or a company's name may hold a comma.
    asked = [wanted.strip()] if wanted.strip().upper() in known else map(str.strip, wanted.split(","))
    return list(dict.fromkeys(filter(None, (known.get(name) or known.get(name.upper()) for name in asked))))


def the_one(source: str, found: list[str], wanted: str | None) -> str:
    if len(chosen := picked(found, wanted)) == 1:
        return chosen[0]
    problem = (
        f"there are several tickers: {some(chosen)}"
        if chosen
        else f"there is no {wanted}, only {some(found)}"
    )
    raise TradebanditError(f"{source}: {problem}. Name one with --ticker.")


def _part(table: Table, columns: list[int], close: int) -> Table:
    """Side by side, tickers share their dates, so each has empty rows that are no fault of its own."""
    priced = numbers.is_written(table, close)
    return replace(table, cells=table.cells[columns]).where(priced | ~priced.any())


def _wide_columns(table: Table, free: list[int], options: ReadOptions) -> list[int]:
    """The columns, if each holds the closes of the ticker at its head."""
    named = [column for role in ROLES for column in table.matches(role)]
    longest = max((len(names.key(table.names[column])) for column in named), default=0)
    if longest > 3 or table.given.keys() - {"date", "time"}:
        return []
    columns = [column for column in free if table.names[column] and holds_numbers(table, column)]
    heads, many = [table.names[column].strip() for column in columns], len(columns) > 12
    like_tickers = all(_TICKER.fullmatch(head.upper() if many else head) for head in heads)
    # C and LOW are tickers too, but only among others.
    if len(heads) < 2 or longest > (min(3, len(heads) - 1) if like_tickers else 1):
        return []
    if not many and all(map(table.matches, shapes.BAR)):
        return []
    if not table.matches("close") and options.ticker and picked(heads, options.ticker):
        return columns
    if table.matches("ticker") or (len(table.cells) < 10 and not like_tickers):
        return []
    tail = replace(table, cells=table.cells.iloc[-shapes.SAMPLE :])
    values, _ = numbers.read_numbers(tail, columns[: shapes.MOST_COLUMNS], options.decimal)
    return columns if shapes.are_apart(values, like_tickers) else []
