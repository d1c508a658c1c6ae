"""Summaries of an equity path, from which the metrics follow."""

from tradebandit.engine import Floats, folder_kernel, step

# Amounts are shares of the equity at the start, and returns are net of interest.
GROWTH, PEAK, TROUGH, WORST_FALL, FEES, TRADES, INVESTED, REWARD, RETURNS, SQUARES, DOWNSIDE = range(11)
FIELDS = 11


@step
def summarise_path(units: Floats, equity: Floats, gross: Floats, interest: Floats, summary: Floats) -> None:
    """Write the columns of `summary` that follow from a path, counted from its first bar."""
    start = peak = trough = before = units[0]
    worst_fall = 1.0
    returns = squares = downside = invested = 0.0
    for bar in range(1, len(units)):
        value = units[bar]
        peak, trough = value if value > peak else peak, value if value < trough else trough
        if value < worst_fall * peak:
            worst_fall = value / peak
        if before > 0:
            excess = value / before - 1 - interest[bar]
            loss = excess if excess < 0 else 0.0
            returns, squares, downside = returns + excess, squares + excess * excess, downside + loss * loss
        if gross[bar]:
            invested += gross[bar] / equity[bar]
        before = value
    summary[GROWTH], summary[PEAK], summary[TROUGH] = before / start, peak / start, trough / start
    summary[WORST_FALL], summary[INVESTED] = worst_fall, invested
    summary[RETURNS], summary[SQUARES], summary[DOWNSIDE] = returns, squares, downside


@folder_kernel
def summarise(units: Floats, equity: Floats, gross: Floats, interest: Floats, summaries: Floats) -> None:
    """`summarise_path` for paths shaped (lanes, bars)."""
    for lane in range(len(units)):
        summarise_path(units[lane], equity[lane], gross[lane], interest, summaries[lane])
