"""Tell what a table's numbers are: returns as fractions, returns in percent, or equity.

Only a certain reading is taken. Fractions and percent differ a hundredfold, so there is room between them.
"""

import numpy as np
import pandas as pd

from tradebandit.errors import TradebanditError

HOLDS = {"returns": "returns as fractions", "percent": "returns in percent", "equity": "equity curves"}
# As a yearly volatility, with the numbers taken for fractions.
SURELY_FRACTIONS, SURELY_PERCENT, TOO_WILD = 0.6, 2.5, 100.0
LEAST_EQUITY = 0.5
"""A column of positive numbers that never reaches this may as well be the returns of cash."""


def what_they_hold(source: str, values: pd.DataFrame, bars_per_year: float) -> str:
    """One of `HOLDS` for all the columns, or an error that asks for it."""

    def unsure(doubt: str) -> TradebanditError:
        return TradebanditError(
            f"{source}: {doubt}. Say what the numbers are with --holds returns (0.01 is 1%), "
            "--holds percent or --holds equity.",
            "holds",
        )

    curves = are_curves(values)
    if curves.all():
        if len(values) >= 20 and _persistence(values).median() < 0.3:
            raise unsure("the numbers are all positive, but do not move like equity")
        return "equity"
    # A column of cash's returns in percent is positive and smooth too.
    if (curves & ((values.median() > 2) | (values.std() > 0) & (values.bfill().iloc[0] == 1))).any():
        raise unsure(f"{curves.idxmax()} looks like equity, and {curves.idxmin()} does not")
    signed = (values.min() < 0) & (values.max() > 0)
    judged = values.loc[:, signed] if signed.any() else values
    if len(values) >= 20 and _persistence(judged).median() > 0.85:
        raise unsure("each number is close to the one before, as in running totals, which need 1 added")
    sizes = (judged.abs().where(judged != 0).quantile(0.7) * np.sqrt(bars_per_year)).dropna()
    if sizes.min() <= SURELY_FRACTIONS / 3 and sizes.max() >= SURELY_PERCENT:
        raise unsure(f"{sizes.idxmax()} looks like percent, and {sizes.idxmin()} like fractions")
    if sizes.empty or (sizes.median() <= SURELY_FRACTIONS and sizes.max() < SURELY_PERCENT):
        return "returns"
    if SURELY_PERCENT <= sizes.median() <= TOO_WILD and signed.any():
        return "percent"
    typical = sizes.median() / np.sqrt(bars_per_year)
    raise unsure(f"a typical number is {typical:.2g}, which could be {typical:.2g}% or {typical:.0%}")


def are_curves(values: pd.DataFrame) -> pd.Series:
    """For each column, whether it starts above zero, stays there until any ruin, and moves by little."""
    alive = values.where(~(values <= 0).cummax())
    revived = (alive.isna() & (values > 0)).any()
    steps = alive.ffill().pct_change().abs().where(alive.notna()).median()
    return ~revived & (alive.max() >= LEAST_EQUITY) & ~(steps > 0.3)


def _persistence(values: pd.DataFrame) -> pd.Series:
    """The correlation of each number with the one before: near 1 for a curve, and near 0 for returns."""
    return 1 - (values.diff() ** 2).mean() / (2 * values.var().where(values.max() > values.min()))
