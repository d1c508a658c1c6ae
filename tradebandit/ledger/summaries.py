"""Summaries of an equity path, from which the metrics follow."""

import numpy as np

from tradebandit.engine import Floats, folder_kernel, step

# Amounts are shares of the equity at the start, and returns are net of interest.
GROWTH, PEAK, TROUGH, WORST_FALL, FEES, TRADES, INVESTED, REWARD, RETURNS, SQUARES, DOWNSIDE = range(11)
FIELDS = 11
WIDTH = 64
"""Each sum is kept in this many parts, so that it vectorises and yet is added up in a fixed order."""


def new_parts() -> Floats:
    """Scratch for `summarise_path`."""
    return np.empty(4 * WIDTH)


@step
def _is_idle(before: Floats, after: Floats, gross: Floats, rates: Floats) -> bool:
    """Whether some bars add nothing. It is far quicker to ask than to divide."""
    busy = False
    for bar in range(len(after)):
        busy |= (after[bar] != before[bar]) | (gross[bar] != 0) | (rates[bar] != 0)
    return not busy


@step
def _add_up(
    before: Floats, after: Floats, equity: Floats, gross: Floats, rates: Floats, parts: Floats
) -> None:
    for bar in range(len(after)):
        unit, held = before[bar], gross[bar]
        excess, share = after[bar] / unit - 1 - rates[bar], held / equity[bar]
        excess = excess if unit > 0 else 0.0
        loss = excess if excess < 0 else 0.0
        parts[bar] += excess
        parts[WIDTH + bar] += excess * excess
        parts[2 * WIDTH + bar] += loss * loss
        parts[3 * WIDTH + bar] += share if held else 0.0


@step
def summarise_path(
    units: Floats, equity: Floats, gross: Floats, interest: Floats, summary: Floats, parts: Floats
) -> None:
    """Write the columns of `summary` that follow from a path, counted from its first bar."""
    width = min(len(units) - 1, WIDTH)
    for part in range(width):
        parts[part] = parts[WIDTH + part] = parts[2 * WIDTH + part] = parts[3 * WIDTH + part] = 0.0
    start = peak = trough = units[0]
    worst_fall = 1.0
    for first in range(1, len(units), WIDTH):
        before, after = units[first - 1 :], units[first : first + WIDTH]
        if _is_idle(before, after, gross[first:], interest[first:]):
            continue
        _add_up(before, after, equity[first:], gross[first:], interest[first:], parts)
        for bar in range(len(after)):
            value = after[bar]
            peak, trough = value if value > peak else peak, value if value < trough else trough
            if value < worst_fall * peak:
                worst_fall = value / peak
    returns = squares = downside = invested = 0.0
    for part in range(width):
        returns, squares = returns + parts[part], squares + parts[WIDTH + part]
        downside, invested = downside + parts[2 * WIDTH + part], invested + parts[3 * WIDTH + part]
    summary[RETURNS], summary[SQUARES], summary[DOWNSIDE] = returns, squares, downside
    summary[GROWTH], summary[PEAK], summary[TROUGH] = units[-1] / start, peak / start, trough / start
    summary[WORST_FALL], summary[INVESTED] = worst_fall, invested


def summarise(units: Floats, equity: Floats, gross: Floats, interest: Floats, summaries: Floats) -> None:
    """`summarise_path` for paths shaped (lanes, bars)."""
    _summarise(units, equity, gross, interest, summaries, new_parts())


@folder_kernel
def _summarise(
    units: Floats, equity: Floats, gross: Floats, interest: Floats, summaries: Floats, parts: Floats
) -> None:
    for lane in range(len(units)):
        summarise_path(units[lane], equity[lane], gross[lane], interest, summaries[lane], parts)
