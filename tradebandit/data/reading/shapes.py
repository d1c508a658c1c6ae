"""Which column is which, told by its numbers: a high is never below the rest, and an open follows a close."""

from functools import cache
from itertools import combinations, permutations

import numpy as np

SAMPLE = 500
"""So many of the newest rows are looked at."""
MOST_COLUMNS = 16
BAR = ("open", "high", "low", "close")


@np.errstate(all="ignore")
def find_bar(values: dict[int, np.ndarray], known: dict[str, int], by_place: bool) -> dict[str, int] | None:
    """The columns of open, high, low and close, given the `known` ones, if only one choice fits.

    Columns that are taken `by_place` need less proof, where they come first and in the usual order.
    """
    logs = {column: np.log(each[-SAMPLE:]) for column, each in values.items()}

    @cache
    def step(first: int, then: int) -> float:
        """From one column to the other on the next row."""
        return _apart(logs[first][:-1], logs[then][1:])

    def may_be(role: str, column: int) -> bool:
        return known.get(role, column) == column

    if len(usual := dict(zip(BAR, logs, strict=False))) < 4:
        return None
    if by_place and all(may_be(*pair) for pair in usual.items()):
        open_, high, low, close = usual.values()
        enclosed = all(_mostly(logs[low], logs[column], logs[high]) for column in (open_, close))
        if enclosed and not step(close, open_) > step(open_, close):
            return usual
    fits = []
    for high, low in permutations(logs, 2) if len(values[next(iter(values))]) >= 10 else ():
        width = _apart(logs[high], logs[low])
        if not (may_be("high", high) and may_be("low", low) and width > 0 and _mostly(logs[low], logs[high])):
            continue
        inside = [c for c in logs if c not in (high, low) and _mostly(logs[low], logs[c], logs[high])]
        for open_, close in permutations(inside, 2):
            gap, move, backwards = step(close, open_), step(close, close), step(open_, close)
            if (
                may_be("open", open_)
                and may_be("close", close)
                and gap < min(0.8 * backwards, move)
                and width < 5 * move
            ):
                fits.append((gap, width, (open_, high, low, close)))
    if not fits:
        return None
    (gap, _, bar), *rivals = sorted(fits)
    for other_gap, _, other in rivals:
        differs = any(_apart(logs[bar[role]], logs[other[role]]) > gap / 10 for role in (0, 3))
        if differs and other_gap < 1.05 * gap:
            return None
    return dict(zip(BAR, bar, strict=True))


@np.errstate(all="ignore")
def find_adjusted(values: dict[int, np.ndarray], close: np.ndarray, by_place: bool) -> int | None:
    """An adjusted close keeps one ratio to the close, which changes only at events and ends near 1."""
    for column, each in values.items():
        ratio = np.log(each / close)[~np.isnan(each + close)]
        if len(ratio) < 2 or not np.isfinite(ratio).all():
            continue
        steps, move = np.diff(ratio), _move(np.log(close))
        rising = steps.min() > -move / 5 and abs(ratio[-1]) < 0.02 and ratio[0] < ratio[-1] - move / 5
        if np.quantile(np.abs(steps), 0.65) < move / 10 and (by_place or rising):
            return column
    return None


@np.errstate(all="ignore")
def find_volume(values: dict[int, np.ndarray], close: np.ndarray, by_place: bool) -> int | None:
    """The column that, times the price, gives another. Failing that, the largest count that jumps about."""
    price = np.log(close[-SAMPLE:])
    logs = {column: np.log(each[-SAMPLE:]) for column, each in values.items()}
    few = by_place and len(price) < 10
    logs = {column: each for column, each in logs.items() if few or _is_count(values[column], each, price)}
    for shares, value in permutations(logs, 2):
        worth = logs[value] - logs[shares]
        if _move(worth - price) < min(_move(worth + price), _move(logs[shares]) / 4) / 1.5:
            return shares
    whole = [column for column in logs if not np.nansum(values[column] % 1)]
    if by_place:  # Beside the volume of a coin, whole numbers count trades.
        counts = [column for column in logs if column not in whole][:1] or whole
    else:
        counts = [column for column in whole if np.nanmedian(values[column]) >= 1000]
    counts = [column for column in counts if _size(values[column]) > 0]
    return counts[0] if few and counts else max(counts, key=lambda c: _size(values[c]), default=None)


@np.errstate(all="ignore")
def find_close(values: dict[int, np.ndarray]) -> int | None:
    """The only column, or the only one that moves as a price does."""
    prices = _like_prices(values) if len(values) > 1 else list(values)
    return prices[0] if len(prices) == 1 else None


@np.errstate(all="ignore")
def are_apart(columns: list[np.ndarray], like_tickers: bool) -> bool:
    """Whether columns, in either order of time, hold the prices of different things."""
    values = {place: each for place, each in enumerate(columns) if not np.isnan(each).all()}
    if len(_like_prices(values)) < len(values) and not (like_tickers and len(values) > 8):
        return False
    if any(find_bar({c: each[::way] for c, each in values.items()}, {}, False) for way in (1, -1)):
        return False
    pairs = combinations(map(np.log, values.values()), 2)
    return like_tickers or not any(_apart(one, other) < 1.3 * _move(one) for one, other in pairs)


def _like_prices(values: dict[int, np.ndarray]) -> list[int]:
    logs = {column: np.log(each) for column, each in values.items() if (each < 0).mean() < 0.05}
    calmest = min(logs.values(), key=_move, default=np.empty(0))
    return [
        column
        for column in logs
        if _size(values[column]) < 1000 or not _is_count(values[column], logs[column], calmest)
    ]


def _is_count(values: np.ndarray, logs: np.ndarray, price: np.ndarray) -> bool:
    """A volume changes by far more than its price does, and does not drift as a price would."""
    return not (values < 0).any() and _move(logs) > max(2 * _move(price), 0.08)


def _size(values: np.ndarray) -> float:
    return _apart(values, np.zeros(1))


def _mostly(*rising: np.ndarray) -> bool:
    """Whether each is at or above the one before, in all but a few rows."""
    steps = np.diff(rising, axis=0).min(axis=0)
    return bool((steps >= 0).sum() >= max(1, 0.95 * (~np.isnan(steps)).sum()))


def _apart(one: np.ndarray, other: np.ndarray) -> float:
    """The mean distance, without the largest twentieth, which may be splits and faults."""
    distances = np.abs(one - other)
    distances = np.sort(distances[np.isfinite(distances)])
    return float(distances[: len(distances) - len(distances) // 20].mean()) if len(distances) else np.nan


def _move(logs: np.ndarray) -> float:
    return _apart(logs[1:], logs[:-1])
