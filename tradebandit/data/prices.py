"""The one form in which prices reach the rest of the product."""

from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, Literal

import numpy as np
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
    stale: str | None = None
    """Why the newest finished bar may be missing, as a sentence that is also among the `notes`."""
    exchange: str | None = None
    """The name of the exchange's calendar, such as XNYS, where it is known."""
    timezone: str | None = None
    """The zone of the bars' times, where it is known."""
    offsets: pd.Series | None = None
    """For a source that states them: how far its times are ahead of UTC, from each moment (in UTC) on."""
    reading: dict[str, Any] = field(default_factory=dict)
    """How the source was read: its columns, date order, bar size and adjustment."""
    quotes: pd.DataFrame | None = None
    """Yahoo's `close`, `dividend` and `split` on the bars' dates. Other sources have none."""
    extra: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The source's other number columns, as they were given: float64, on the index of `bars`."""
    quoted_scale: np.ndarray | None = None
    """For each bar, the price really quoted that day over the adjusted price, where the source tells."""
    ticker: str | None = None
    """Which of its source's tickers this is. With `source`, it loads these prices again."""
    written: pd.Timestamp | None = None
    """When a file was last written, in UTC."""

    def __post_init__(self) -> None:
        if len(self.extra) != len(self.bars):
            object.__setattr__(self, "extra", self.extra.reindex(self.bars.index))

    def until(self, moment: pd.Timestamp) -> "Prices":
        """The bars up to `moment`, with all that goes with them."""
        count = int(self.bars.index.searchsorted(moment, "right"))
        if count == len(self.bars):
            return self
        scale = None if self.quoted_scale is None else self.quoted_scale[:count]
        return replace(self, bars=self.bars.iloc[:count], extra=self.extra.iloc[:count], quoted_scale=scale)

    @property
    def knows_zone(self) -> bool:
        return self.timezone is not None or self.offsets is not None

    def on_own_clock(self, wall: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
        """Times that are `offset` ahead of UTC, on the clock of these bars if both zones are known."""
        if offset is None:
            return wall
        moments = wall - offset
        if self.offsets is not None:
            return (
                moments
                + self.offsets.to_numpy()[(self.offsets.index.searchsorted(moments, "right") - 1).clip(0)]
            )
        if self.timezone is not None:
            return pd.DatetimeIndex(moments, tz="UTC").tz_convert(self.timezone).tz_localize(None).to_numpy()
        return wall

    @property
    def raw_close(self) -> pd.Series:
        """The close of one of today's shares: adjusted for splits, but not for dividends."""
        return self.bars["close"] if self.quotes is None else self.quotes["close"].loc[self.bars.index]

    @property
    def actions(self) -> pd.DataFrame:
        """A row for each bar with an event: the `dividend` on one of today's shares, else 0, and the
        `split` in new shares for each old one, else 1."""
        if self.quotes is None:
            return pd.DataFrame({"dividend": 0.0, "split": 1.0}, index=self.bars.index[:0])
        events = self.quotes.loc[self.bars.index, ["dividend", "split"]]
        return events[(events["dividend"] != 0) | (events["split"] != 1)]


def fingerprint(prices: Prices) -> str:
    """A hash of the bars and their extra columns: equal for the same bars, wherever they came from."""
    digest = sha256(np.ascontiguousarray(prices.bars.index.to_numpy().view("i8")).data)
    digest.update(" ".join(prices.extra.columns).encode())
    for values in (*prices.bars.to_numpy().T, *prices.extra.to_numpy(float).T):
        # A missing value has many bit patterns.
        digest.update(np.where(np.isnan(values), -1.0, values).data)
    return digest.hexdigest()[:32]
