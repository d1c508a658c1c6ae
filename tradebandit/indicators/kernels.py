"""The loops behind the indicators. Each fills `out` for one symbol, and allocates nothing."""

import math

import numpy as np

from tradebandit.engine import Bools, Floats, folder_kernel

NOISE = 1e-9
"""Differences below this share of the price are rounding, and no crossover."""


@folder_kernel
def above(a: Floats, b: Floats, scale: Floats, out: Bools) -> None:
    for bar in range(out.size):
        out[bar] = a[bar] - b[bar] > NOISE * math.fabs(scale[bar])


@folder_kernel
def moments(values: Floats, window: int, mean: Floats, variance: Floats) -> None:
    """Each window's mean and population variance.

    A running sum would keep the rounding of values that have left it. Instead every `window`th bar is an
    anchor, so that each window holds one, and distances from the anchor are summed back to the window's
    first bar and on to its last. That is two steps a bar, and exact on flat prices.
    """
    for anchor in range(window - 1, values.size, window):
        level, total, squares = values[anchor], 0.0, 0.0
        for back in range(window):
            distance = values[np.uintp(anchor - back)] - level
            total += distance
            squares += distance * distance
            last = anchor - back + window - 1
            if last < values.size:
                mean[np.uintp(last)], variance[np.uintp(last)] = total, squares
        total = squares = 0.0
        for on in range(window if anchor + window < values.size else values.size - anchor):
            bar = np.uintp(anchor + on)  # unsigned, which spares a check for counting from the end
            distance = values[bar] - level
            total += distance
            squares += distance * distance
            offset = mean[bar] + total
            mean[bar] = (level * window + offset) / window if offset != 0 else level
            variance[bar] = (variance[bar] + squares - offset * offset * (1 / window)) * (1 / window)


@folder_kernel
def smooth(values: Floats, share: float, seed: int, wait: int, out: Floats) -> None:
    """Start at the mean of the first `seed` values, and then move `share` of the way to each new one.

    Nothing is given before the `wait`th value. Missing values are skipped.
    """
    level, seen = 0.0, 0
    for bar in range(values.size):
        value = values[bar]
        if value - value == 0:
            seen += 1
            step = share if seen > seed else 1 / seen
            if value != level:
                level = (1 - step) * level + step * value
            if seen >= wait:
                out[bar] = level


@folder_kernel
def weighted_mean(values: Floats, window: int, out: Floats) -> None:
    for last in range(window - 1, values.size):
        level, total = values[last], 0.0
        for age in range(window):
            total += (window - age) * (values[np.uintp(last - age)] - level)
        out[last] = level + total / (window * (window + 1) / 2)


@folder_kernel
def mean_distance(values: Floats, centre: Floats, window: int, out: Floats) -> None:
    for last in range(window - 1, values.size):
        total = 0.0
        for age in range(window):
            total += math.fabs(values[np.uintp(last - age)] - centre[last])
        out[last] = total / window


@folder_kernel
def rank_correlation(values: Floats, window: int, out: Floats) -> None:
    for first in range(values.size - window + 1):
        cross = spread = 0.0
        for place in range(window):
            value = values[first + place]
            noise, rank = NOISE * math.fabs(value), 0  # the rank is centred and doubled
            for other in range(window):
                gap = value - values[np.uintp(first + other)]
                rank += (gap > noise) - (gap < -noise)
            cross += rank * (2 * place - window + 1) + (value - value)  # NaN if the value is
            spread += rank * rank
        out[first + window - 1] = cross / math.sqrt(spread * window * (1.0 * window * window - 1) / 3)


@folder_kernel
def supertrend(lower: Floats, upper: Floats, close: Floats, line: Floats, direction: Floats) -> None:
    """Each band only tightens until a close passes it, and that close turns the trend."""
    floor, ceiling, before, rising = -np.inf, np.inf, np.nan, False
    for bar in range(close.size):
        if math.isnan(lower[bar] + close[bar]):
            continue
        if lower[bar] > floor or before < floor:
            floor = lower[bar]
        if upper[bar] < ceiling or before > ceiling:
            ceiling = upper[bar]
        before = close[bar]
        rising = before >= floor if rising else before > ceiling
        line[bar], direction[bar] = (floor, 1.0) if rising else (ceiling, -1.0)


@folder_kernel
def parabolic_stop(high: Floats, low: Floats, step: float, most: float, out: Floats) -> None:
    """Prices are multiplied by the trend's `side`, so that a falling trend follows a rising one's rules."""
    side = stop = extreme = pace = 0.0
    before = -1
    for bar in range(high.size):
        if math.isnan(high[bar] + low[bar]):
            continue
        if before < 0:
            before = bar
            continue
        if side == 0:
            fall = low[before] - low[bar]
            side = -1.0 if fall > 0 and fall > high[bar] - high[before] else 1.0
            stop, extreme = (low[before], high[bar]) if side > 0 else (-high[before], -low[bar])
            pace, before = min(step, most), bar
        best, worst = (high[bar], low[bar]) if side > 0 else (-low[bar], -high[bar])
        last_best, last_worst = (high[before], low[before]) if side > 0 else (-low[before], -high[before])
        if worst <= stop:
            side, stop, extreme, pace = -side, -max(extreme, best, last_best), -worst, min(step, most)
            worst, last_worst = -best, -last_best
        elif best > extreme:
            extreme, pace = best, min(pace + step, most)
        out[bar] = side * stop
        stop, before = min(stop + pace * (extreme - stop), worst, last_worst), bar
