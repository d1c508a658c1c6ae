"""The one form in which prices reach the rest of the product."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

COLUMNS = ["open", "high", "low", "close", "volume"]


@dataclass(frozen=True, eq=False)
class Prices:
    name: str
    """A symbol, a file's stem, or a sample's name."""
    source: str
    """What loads these prices again, from any folder. Empty for a DataFrame."""
    kind: Literal["yahoo", "file", "sample", "frame"]
    bars: pd.DataFrame
    """Finished, checked, adjusted bars: float64 `COLUMNS`, on a rising, naive datetime64[ns] index `date`.

    Volume is NaN where there is none. With closes only, the other prices repeat the close.
    """
    bars_per_year: float
    intraday: bool = False
    closes_only: bool = False
    currency: str | None = None
    notes: tuple[str, ...] = ()
    """What a user should know before trusting the bars, a sentence each."""
