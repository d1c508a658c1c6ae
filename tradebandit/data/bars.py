"""From a source's rows to checked, adjusted bars."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit.data import adjustment, checks, dividends, splits
from tradebandit.data.adjustment import Rows
from tradebandit.data.options import ReadOptions
from tradebandit.data.prices import COLUMNS, Prices
from tradebandit.data.timeline import pace_of
from tradebandit.errors import TradebanditError

SAME_PRICE = 1e-3
"""Two rows for one time are one bar if their prices are this close."""
_COLUMNS, _NO_COLUMNS = pd.Index(COLUMNS), pd.Index([], dtype=str)


@dataclass(frozen=True, eq=False)
class Restated:
    rows: Rows
    """In the shares of their last day, with their dividends mended."""
    how: str
    notes: list[str]
    faults: list[checks.Fault]

    @np.errstate(all="ignore")
    def sifted(self, options: ReadOptions) -> tuple[np.ndarray, np.ndarray | slice, list[checks.Fault]]:
        """The adjusted bars, the rows of them to keep, and one fault for each time that has any."""
        bars = adjustment.adjusted(self.rows)
        kept, faults = checks.sift(self.rows["date"], bars, options)
        by_time = {fault.time: fault for fault in faults + self.faults}
        return bars, kept, [by_time[time] for time in sorted(by_time)]


@np.errstate(all="ignore")
def to_prices(
    name: str, rows: Rows, options: ReadOptions, end: pd.Timestamp | None, extra: Rows | None = None
) -> Prices:
    """Check and adjust `rows`. They may have a `stated_split`: splits that may or may not be adjusted."""
    rows, notes = _usable(rows | {"row": np.arange(len(rows["date"]))}, options)
    dates, has_events = rows["date"], "split" in rows
    if not len(dates):
        since = f" from {options.ignore_before} on" if options.ignore_before else ""
        raise TradebanditError(f"{name} has no rows with prices{since}. Check the source.")
    repeated = all((rows[key] == rows["close"]).all() for key in ("open", "high", "low") if key in rows)
    closes_only = "open" not in rows or (len(dates) > 1 and repeated)
    if closes_only:
        notes.append("There are no opening prices, so each decision fills at the next close.")
    elif (no_open := np.isnan(rows["open"])).any():
        notes.append(f"The close stands in for a missing open on {checks.listed(dates[no_open])}.")
    restated = restate(name, rows, options)
    rows, (values, kept, faults) = restated.rows, restated.sifted(options)
    if not isinstance(kept, slice):
        left_out = checks.listed(np.delete(dates, kept), 12)
        notes.append(f"Rows with an impossible price were left out: {left_out}.")
    if faults:
        early = [one for one in faults if end is None or one.time.normalize() <= end or one.time == dates[0]]
        if early:
            raise TradebanditError(f"{name}: {checks.refusal(early)}")
        notes.append(f"Later bars were left out: {checks.refusal(faults[:1])}")
        kept = np.arange(len(dates))[kept][dates[kept] < faults[0].time]
    index = pd.DatetimeIndex(dates[kept], name="date", copy=False)
    bars = pd.DataFrame(values[:, kept].T, index, _COLUMNS, copy=False)
    pace, scale = pace_of(index), adjustment.quoted_scale(rows)
    others = np.array([column[rows["row"][kept]] for column in (extra or {}).values()], float)
    quotes = {name: rows[name] for name in ("close", "dividend", "split") if has_events}
    return Prices(
        name,
        "",
        "frame",
        bars,
        pace.bars_per_year,
        intraday=pace.intraday,
        closes_only=bool(closes_only),
        currency=options.currency,
        notes=(*notes, *restated.notes, *checks.warnings(bars, options, closes_only)),
        reading={"bar_size": pace.name, "adjustment": restated.how},
        quotes=pd.DataFrame(quotes, pd.Index(dates, name="date")) if quotes else None,
        extra=pd.DataFrame(others.reshape(-1, len(index)).T, index, list(extra or ()) or _NO_COLUMNS),
        quoted_scale=None if scale is None else scale[kept],
    )


@np.errstate(all="ignore")
def restate(name: str, rows: Rows, options: ReadOptions) -> Restated:
    rows, dates = adjustment.on_one_scale(rows), rows["date"]
    stated, told, notes, faults = _splits_in_column(rows), set(), [], []
    for split in options.splits():
        row = int(dates.searchsorted(np.datetime64(split.day)))
        if (split.symbol or name).upper() != name.upper() or not 0 < row < len(dates):
            continue
        if splits.is_small(split.ratio) or splits.shows(adjustment.fall_into(rows, row), split.ratio):
            stated[row] = split.ratio
            told.add(row)
        else:
            notes.append(f"The prices show no such split on {split.day}, so --split changed nothing.")
    rows, taken_out = adjustment.in_latest_shares(rows, stated, told)
    steps = ["scaled by the adjusted close"] if "adj_close" in rows else []
    if taken_out:
        steps.append(f"splits taken out on {checks.listed(dates[taken_out])}")
    if "dividend" in rows and "adj_close" in rows:
        rows, mistakes, unseen = dividends.mended(rows, options.accept_jumps)
        notes += [f"Mended {mistake}: {checks.listed(days)}." for mistake, days in mistakes.items()]
        for row in unseen:
            paid = f"a dividend of {rows['dividend'][row]:.6g} on a price of {rows['close'][row - 1]:.6g}"
            faults.append(
                checks.Fault(pd.Timestamp(dates[row]), f"{paid} shows in no fall of the price", True)
            )
    return Restated(rows, "; ".join(steps) or "none: prices are as given", notes, faults)


def _splits_in_column(rows: Rows) -> dict[int, float]:
    """Sources write no split as 0, 1 or nothing, and some write the old shares for a new one."""
    if (ratios := rows.get("stated_split")) is None:
        return {}
    found = np.flatnonzero((ratios[1:] > 0) & (ratios[1:] != 1) & (ratios[1:] != ratios[:-1])) + 1
    stated = {}
    for row in found.tolist() if (ratios[found] != np.append(ratios, 1)[found + 1]).all() else []:
        large = not 1 / splits.LARGE < ratios[row] < splits.LARGE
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
