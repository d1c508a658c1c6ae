"""Generated prices for tests."""

import numpy as np
import pandas as pd


def bars_from_returns(log_returns, seed=0, start="2000-01-03", freq="B"):
    """Bars whose closes follow `log_returns`, with a fifth of each move made overnight."""
    rng = np.random.default_rng(seed)
    count = len(log_returns)
    close = 100 * np.exp(np.cumsum(log_returns))
    open_ = close * np.exp(-0.8 * np.asarray(log_returns))
    reach = np.exp(np.abs(rng.normal(0, 0.003, (count, 2))))
    return pd.DataFrame(
        {
            "open": open_,
            "high": np.maximum(open_, close) * reach[:, 0],
            "low": np.minimum(open_, close) / reach[:, 1],
            "close": close,
            "volume": np.random.default_rng(seed + 1).integers(1000, 9000, count).astype(float),
        },
        index=pd.date_range(start, periods=count, freq=freq, name="date", unit="ns"),
    )


def random_bars(count=400, seed=0, drift=0.0, deviation=0.015, **calendar):
    returns = np.random.default_rng([seed, 1]).normal(drift, deviation, count)
    return bars_from_returns(returns, seed, **calendar)
