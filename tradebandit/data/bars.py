"""From a source's rows to checked, adjusted bars."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from tradebandit.data import checks
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import COLUMNS, Prices
from tradebandit.data.timeline import pace_of
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp


def to_prices(name: str, rows: pd.DataFrame, options: ReadOptions, end: pd.Timestamp | None) -> Prices:
    """Check `rows`: floats by rising time, with `close` and any of the other `COLUMNS` and `adj_close`."""
    if options.ignore_before:
        rows = rows[rows.index >= options.ignore_before]
    rows, notes = _usable(rows)
    if rows.empty:
        raise TradebanditError(f"{name} has no rows with prices{_after(options)}. Check the source.")
    closes_only = "open" not in rows or (len(rows) > 1 and np.array_equal(rows["open"], rows["close"]))
    if closes_only:
        notes.append("There are no opening prices, so each decision fills at the next close.")
    elif (no_open := np.isnan(rows["open"].to_numpy())).any():
        notes.append(f"The close stands in for a missing open on {checks.listed(rows.index[no_open])}.")
    bars = adjust(rows)
    for fault in checks.faults(bars, options)[:1]:
        problem = f"on {stamp(fault.time)} {fault.describe()}"
        if end is None or fault.time.normalize() <= end or fault.time == bars.index[0]:
            raise TradebanditError(f"{name}: {problem}")
        bars = bars[bars.index < fault.time]
        notes.append(f"Later bars were left out: {problem}")
    notes.extend(checks.warnings(bars, options, closes_only))
    pace = pace_of(bars.index)
    adjustment = "scaled by the adjusted close" if "adj_close" in rows else "none: prices are as given"
    return Prices(
        name,
        "",
        "frame",
        bars,
        pace.bars_per_year,
        intraday=pace.intraday,
        closes_only=closes_only,
        currency=options.currency,
        notes=tuple(notes),
        reading={"bar_size": pace.name, "adjustment": adjustment},
    )


def adjust(rows: pd.DataFrame) -> pd.DataFrame:
    """`COLUMNS`, scaled by the adjusted close, with the close in place of prices that are missing."""
    close = _own(rows["close"])

    def column(name: str, otherwise: Callable[[], np.ndarray]) -> np.ndarray:
        if name not in rows:
            return otherwise()
        missing = np.isnan(values := _own(rows[name]))
        return np.where(missing, otherwise(), values) if missing.any() else values

    open_ = column("open", close.copy)
    high = column("high", lambda: np.maximum(open_, close))
    prices = [open_, high, column("low", lambda: np.minimum(open_, close)), close]
    if "adj_close" in rows:
        # A close at or below zero stays as it is, for the check to find.
        factor = np.divide(rows["adj_close"].to_numpy(), close, out=np.ones(len(rows)), where=close > 0)
        prices = [values * factor for values in prices]
    volume = _own(rows["volume"]) if "volume" in rows else np.zeros(len(rows))
    if (unknown := (volume < 0) | (not (volume > 0).any())).any():
        volume = np.where(unknown, np.nan, volume)
    index = pd.DatetimeIndex(rows.index, freq=None, name="date", copy=False)
    return pd.DataFrame(dict(zip(COLUMNS, [*prices, volume], strict=True)), index, copy=False)


def _own(column: pd.Series) -> np.ndarray:
    """A column's values, writable, and copied only if need be: there may be millions."""
    return np.require(np.asarray(column.array), requirements="W")


def _usable(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Without empty columns, rows that have no close, and exact repeats."""
    notes = []
    if empty := [name for name in rows if name != "close" and np.isnan(rows[name].to_numpy()).all()]:
        rows = rows.drop(columns=empty)
    missing = np.isnan(rows["close"].to_numpy()) | np.isnan(rows.get("adj_close", rows["close"]).to_numpy())
    if missing.any():
        notes.append(f"Rows without a close were dropped: {checks.listed(rows.index[missing])}.")
        rows = rows[~missing]
    if (rows.index.asi8[1:] == rows.index.asi8[:-1]).any():
        repeat = rows.index.duplicated(keep=False)
        repeat[repeat] = rows[repeat].reset_index().duplicated().to_numpy()
        if repeat.any():
            notes.append(f"Rows that repeat another were dropped: {checks.listed(rows.index[repeat])}.")
            rows = rows[~repeat]
    return rows, notes


def _after(options: ReadOptions) -> str:
    return f" from {options.ignore_before} on" if options.ignore_before else ""
