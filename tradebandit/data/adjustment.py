"""From prices as a source quotes them to prices adjusted for splits and dividends."""

from typing import TypeAlias

import numpy as np

from tradebandit.data import splits

Rows: TypeAlias = dict[str, np.ndarray]
"""Columns by rising `date`: `close`, and any of `open`, `high`, `low`, `adj_close`, `volume`, `dividend`,
`gain` and `split`. The last holds the splits for which `close` is already adjusted, and 1 for none."""
AROUND_CLOSE = ("open", "high", "low")


def on_one_scale(rows: Rows) -> Rows:
    """Some sources adjust the open, high and low, but not the close. This undoes that."""
    others = [rows[name] for name in AROUND_CLOSE if name in rows]
    if "adj_close" not in rows or not others or np.array_equal(rows["close"], rows["adj_close"]):
        return rows
    least, most = np.minimum.reduce(others), np.maximum.reduce(others)

    def outside(close: np.ndarray) -> float:
        return np.nansum(np.abs(np.log(close / close.clip(least, most))))

    if not outside(rows["adj_close"]) < outside(rows["close"]) / 2:
        return rows
    return rows | {name: rows[name] / _factor(rows) for name in AROUND_CLOSE if name in rows}


def in_latest_shares(rows: Rows, stated: dict[int, float], unadjusted: set[int]) -> tuple[Rows, list[int]]:
    """The rows adjusted for splits, and the rows of those that the prices to trade on still showed.

    The splits are the `stated` ones, by row, and those by which the close and the adjusted close part.
    Whether the close shows a stated one is judged from its fall, unless the row is known to be `unadjusted`.
    """
    close, adjusted = rows["close"], rows.get("adj_close", rows["close"])
    found = {}
    if "adj_close" in rows:
        factor = _factor(rows)
        steps = factor[1:] / factor[:-1]
        for row in np.flatnonzero(np.abs(np.log(steps)) > np.log(splits.LEAST)).tolist():
            size = max(steps[row], 1 / steps[row])
            size = np.rint(size) if size > 3 else float(splits.nearest(size))
            ratio = size if steps[row] > 1 else 1 / size
            if abs(steps[row] / ratio - 1) < 0.02 and splits.shows(close[row] / close[row + 1], ratio):
                found[row + 1] = ratio
    if not (found or stated):
        return rows, []
    known = rows.get("split", np.ones(len(close))).copy()
    in_close, in_adjusted, in_volume = np.ones((3, len(close)))
    for row, ratio in (found | stated).items():
        known[row] = ratio
        if row in found or row in unadjusted or splits.shows(fall_into(rows, row), ratio):
            in_close[row] = ratio
            in_volume[row] = 1 if _volume_is_adjusted(rows, row, ratio) else ratio
            step = (adjusted[row] / close[row]) / (adjusted[row - 1] / close[row - 1])
            in_adjusted[row] = 1 if splits.shows(step, ratio) else ratio
    divisors = dict.fromkeys((*AROUND_CLOSE, "close", "dividend", "gain"), later(in_close))
    divisors |= {"adj_close": later(in_adjusted), "volume": 1 / later(in_volume)}
    restated = {name: rows[name] / divisor for name, divisor in divisors.items() if name in rows}
    return rows | restated | {"split": known}, np.flatnonzero(in_adjusted != 1).tolist()


def fall_into(rows: Rows, row: int) -> float:
    """The last close over the first price of `row`, which after a split is about its ratio."""
    first = rows.get("open", rows["close"])[row]
    ratio = rows["close"][row - 1] / first
    return ratio if 0 < ratio < np.inf and ratio != 1 else rows["close"][row - 1] / rows["close"][row]


def adjusted(rows: Rows) -> np.ndarray:
    """A row each for open, high, low, close and volume, with the close in place of missing prices."""
    bars = np.empty((5, len(rows["close"])))
    open_, high, low, close, volume = bars
    close[:] = rows["close"]
    for name, column, rule in (("open", open_, None), ("high", high, np.maximum), ("low", low, np.minimum)):
        column[:] = rows.get(name, np.nan)
        if (missing := np.isnan(column)).any():
            np.copyto(column, rule(open_, close) if rule else close, where=missing)
    if "adj_close" in rows:
        bars[:4] *= _factor(rows)
    volume[:] = rows.get("volume", np.nan)
    volume[(volume < 0) | (not (volume > 0).any())] = np.nan
    return bars


def quoted_scale(rows: Rows) -> np.ndarray | None:
    """The price quoted on each day over the adjusted one, if the rows tell."""
    if "split" not in rows and "adj_close" not in rows:
        return None
    scale = later(rows["split"]) if "split" in rows else np.ones(len(rows["close"]))
    return scale / _factor(rows) if "adj_close" in rows else scale


def later(ratios: np.ndarray) -> np.ndarray:
    """For each row, the product of the ratios after it."""
    return np.append(np.cumprod(ratios[:0:-1])[::-1], 1.0)


def _factor(rows: Rows) -> np.ndarray:
    """A close at or below zero stays as it is, for the check to find."""
    close = rows["close"]
    return np.divide(rows["adj_close"], close, out=np.ones(len(close)), where=close > 0)


def _volume_is_adjusted(rows: Rows, row: int, ratio: float) -> bool:
    """Raw prices come with raw volumes, unless a large split plainly leaves them as they were."""
    if "volume" not in rows or 1 / 3 < ratio < 3 or not 5 <= row <= len(rows["close"]) - 5:
        return False
    before, after = (np.median(part) for part in (rows["volume"][:row][-40:], rows["volume"][row:][:40]))
    return bool(abs(np.log(after / before)) < abs(np.log(ratio)) / 3)
