"""Tell how a source has changed the history that an account has already booked.

Splits and dividends rescale all of it, and then the shares must follow. A correction changes some bars, and
then they must not.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.paper.account import Standing

RECENT = 30
"""How many of the newest bars are remembered one by one. Older ones are sampled ever more thinly."""
NOISE = 2e-6
"""Vendors' adjusted closes move by less than this from one download to the next."""
CORRECTION = 0.05
"""Histories that are mostly further apart than this are not of the same thing."""


@dataclass(frozen=True)
class Restatement:
    factor: float = 1.0
    """What the last booked bar's adjusted prices were multiplied by."""
    late_factor: float = 1.0
    late_until: int = 0
    """An adjustment that came after its day was booked: it rescaled only the bars up to this time."""
    note: str | None = None

    def late_for(self, filled: int) -> float:
        """The late factor for shares that have been held since `filled`."""
        return self.late_factor if filled <= self.late_until else 1.0


def remembered(count: int) -> Ints:
    """Which of `count` bars to keep for the next comparison."""
    back = np.concatenate([np.arange(RECENT), RECENT * 2 ** np.arange(10)])
    return count - 1 - back[back < count][::-1]


def compare(symbol: str, standing: Standing, times: Ints, closes: Floats, accept: bool) -> Restatement:
    """`accept` takes a history that matches in no way, and joins it on so that equity does not jump."""
    _, then, now = np.intersect1d(standing.known_times, times, assume_unique=True, return_indices=True)
    if not len(then):
        raise TradebanditError(
            f"The prices of {symbol} have none of the bars that the account booked last, so a split could "
            f"pass unseen. Give it prices that include {stamp(standing.as_of)}."
        )
    ratios, times = closes[now] / standing.known_closes[then], times[now]
    changed = np.abs(ratios - 1) > NOISE
    if not changed.any():
        return Restatement()
    if not changed[-1]:
        step = np.flatnonzero(changed)[-1] + 1
        factor = float(np.median(ratios[:step]))
        if step > 1 and len(ratios) - step < RECENT and _agree(ratios[:step], factor).all():
            note = (
                f"The prices of {symbol} up to {stamp(times[step - 1])} were adjusted late, by {factor:.6g}."
            )
            return Restatement(1.0, factor, int(times[step - 1]), note)
        return Restatement(note=_revised(symbol, times[np.abs(ratios - 1) > 1e-4]))
    factor = float(np.median(ratios))
    # Where the oldest bar and the two newest were rescaled alike, whatever differs between them was revised.
    alike = np.abs(ratios / ratios[-1] - 1) < 1e-4
    if framed := len(ratios) > 2 and alike[0] and alike[-2] and np.abs(ratios[-1] - 1) > 1e-3:
        factor = float(np.median(ratios[alike]))
    agreeing = _agree(ratios, factor)
    if abs(factor - 1) > NOISE and (framed or agreeing.mean() > 0.5):
        return Restatement(factor, note=_revised(symbol, times[~agreeing]))
    if np.median(np.abs(ratios - 1)) < CORRECTION:
        return Restatement(note=_revised(symbol, times[changed]))
    if not accept:
        raise TradebanditError(
            f"The prices of {symbol} up to {stamp(times[-1])} are not those that the account booked, nor a "
            "rescaling of them. Restore them or, if they are right, run with --accept-changes."
        )
    note = f"A different history of {symbol} was accepted, and joined on at {stamp(times[-1])}."
    return Restatement(float(ratios[-1]), note=note)


def _agree(ratios: Floats, factor: float) -> np.ndarray:
    """Rounded prices never rescale exactly, but they must miss by much less than the change itself."""
    return np.abs(ratios / factor - 1) <= min(0.01, abs(factor - 1) / 4)


def _revised(symbol: str, times: Ints) -> str | None:
    if not len(times):
        return None
    return (
        f"Past prices of {symbol} were revised, the latest on {stamp(pd.Timestamp(times[-1]))}. "
        "What was decided and filled stands, so a new backtest may differ."
    )
