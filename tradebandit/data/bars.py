"""From a source's rows to checked, adjusted bars."""

import numpy as np
import pandas as pd

from tradebandit.data import adjustment, checks, splits
from tradebandit.data.adjustment import Rows
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import COLUMNS, Prices
from tradebandit.data.timeline import pace_of
from tradebandit.errors import TradebanditError

SAME_PRICE = 1e-3
"""Two rows for one time are one bar if their prices are this close."""
_COLUMNS, _NO_COLUMNS = pd.Index(COLUMNS), pd.Index([], dtype=str)


@np.errstate(all="ignore")
def to_prices(
    name: str, rows: Rows, options: ReadOptions, end: pd.Timestamp | None, extra: Rows | None = None
) -> Prices:
    """Check and adjust `rows`. They may have a `stated_split`: splits that may or may not be adjusted."""
    rows, notes = _usable(rows | {"row": np.arange(len(rows["date"]))}, options)
    if not len(rows["date"]):
        since = f" from {options.ignore_before} on" if options.ignore_before else ""
        raise TradebanditError(f"{name} has no rows with prices{since}. Check the source.")
    closes_only = "open" not in rows or (len(rows["date"]) > 1 and (rows["open"] == rows["close"]).all())
    if closes_only:
        notes.append("There are no opening prices, so each decision fills at the next close.")
    elif (no_open := np.isnan(rows["open"])).any():
        notes.append(f"The close stands in for a missing open on {checks.listed(rows['date'][no_open])}.")
    rows, how = restated(name, rows, options, notes)
    values = adjustment.adjusted(rows)
    kept = _sound(name, rows["date"], values, options, end, notes)
    index = pd.DatetimeIndex(rows["date"][kept], name="date", copy=False)
    bars = pd.DataFrame(values[:, kept].T, index, _COLUMNS, copy=False)
    notes.extend(checks.warnings(bars, options, closes_only))
    pace, scale = pace_of(index), adjustment.quoted_scale(rows)
    others = np.array([column[rows["row"][kept]] for column in (extra or {}).values()], float)
    quoted = ("close", "dividend", "split")
    return Prices(
        name,
        "",
        "frame",
        bars,
        pace.bars_per_year,
        intraday=pace.intraday,
        closes_only=bool(closes_only),
        currency=options.currency,
        notes=tuple(notes),
        reading={"bar_size": pace.name, "adjustment": how},
        quotes=pd.DataFrame({name: rows[name] for name in quoted}, pd.Index(rows["date"], name="date"))
        if "dividend" in rows
        else None,
        extra=pd.DataFrame(others.reshape(-1, len(index)).T, index, list(extra or ()) or _NO_COLUMNS),
        quoted_scale=None if scale is None else scale[kept],
    )


def restated(name: str, rows: Rows, options: ReadOptions, notes: list[str]) -> tuple[Rows, str]:
    """The rows in the shares of their last day, and in a few words how they are adjusted."""
    rows, dates = adjustment.on_one_scale(rows), rows["date"]
    stated, told = _splits_in_column(rows), set()
    for split in options.splits():
        row = int(dates.searchsorted(np.datetime64(split.day)))
        if (split.symbol or name).upper() != name.upper() or not 0 < row < len(dates):
            continue
        if splits.is_small(split.ratio) or splits.shows(adjustment.fall_into(rows, row), split.ratio):
            stated[row] = split.ratio
            told.add(row)
        else:
            notes.append(f"The prices show no such split on {split.day}, so --split changed nothing.")
    rows, mended = adjustment.in_latest_shares(rows, stated, told)
    steps = ["scaled by the adjusted close"] if "adj_close" in rows else []
    if mended:
        steps.append(f"splits taken out on {checks.listed(dates[mended])}")
    return rows, "; ".join(steps) or "none: prices are as given"


def _splits_in_column(rows: Rows) -> dict[int, float]:
    """Sources write no split as 0, 1 or nothing, and some write the old shares for a new one."""
    if (ratios := rows.get("stated_split")) is None:
        return {}
    found = np.flatnonzero((ratios[1:] > 0) & (ratios[1:] != 1) & (ratios[1:] != ratios[:-1])) + 1
    stated = {}
    for row in found.tolist() if (ratios[found] != np.append(ratios, 1)[found + 1]).all() else []:
        large = not 1 / 1.7 < ratios[row] < 1.7
        inverted = large and splits.shows(adjustment.fall_into(rows, row), 1 / ratios[row])
        stated[row] = 1 / ratios[row] if inverted else ratios[row]
    return stated


def _usable(rows: Rows, options: ReadOptions) -> tuple[Rows, list[str]]:
    """Without empty columns, rows that are ignored or have no close, and repeats."""
    notes = []
    if options.ignore_before:
        rows = _where(rows, rows["date"] >= np.datetime64(options.ignore_before))
    rows = {name: v for name, v in rows.items() if name in ("date", "close", "row") or not np.isnan(v).all()}
    if (missing := np.isnan(rows["close"] + rows.get("adj_close", 0))).any():
        notes.append(f"Rows without a close were dropped: {checks.listed(rows['date'][missing])}.")
        rows = _where(rows, ~missing)
    repeat = np.append(False, rows["date"][1:] == rows["date"][:-1])
    if len(twins := np.flatnonzero(repeat)):
        for column in (rows[name] for name in (*COLUMNS[:4], "adj_close") if name in rows):
            repeat[twins] &= np.isclose(column[twins], column[twins - 1], SAME_PRICE, 0, equal_nan=True)
    if repeat.any():
        notes.append(f"Rows that repeat another were dropped: {checks.listed(rows['date'][repeat])}.")
        rows = _where(rows, ~repeat)
    return rows, notes


def _where(rows: Rows, chosen: np.ndarray) -> Rows:
    return {name: column[chosen] for name, column in rows.items()}


def _sound(
    name: str,
    dates: np.ndarray,
    values: np.ndarray,
    options: ReadOptions,
    end: pd.Timestamp | None,
    notes: list[str],
) -> np.ndarray | slice:
    """The rows to trade on. A fault after `end` cuts the history short, and an earlier one is refused."""
    kept, found = checks.sift(dates, values, options)
    if len(left_out := np.delete(dates, kept)):
        notes.append(f"Rows with an impossible price were left out: {checks.listed(left_out, 12)}.")
    early = [one for one in found if end is None or one.time.normalize() <= end or one.time == dates[0]]
    if early:
        raise TradebanditError(f"{name}: {checks.refusal(early)}")
    if not found:
        return kept
    notes.append(f"Later bars were left out: {checks.refusal(found[:1])}")
    rows = np.arange(len(dates))[kept]
    return rows[dates[rows] < found[0].time]
