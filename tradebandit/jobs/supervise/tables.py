"""Judged trades as a table, and what they earned with and without the supervisor."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Ints
from tradebandit.supervisor.cases import Cases
from tradebandit.supervisor.reliability import Verdicts


def trades_table(cases: Cases, verdicts: Verdicts, dates: pd.Index) -> pd.DataFrame:
    """`date` is the bar whose close the verdict rests on; `entry` and `exit` are the bars of the fills."""
    return pd.DataFrame({
        "date": dates[cases.opened],
        "entry": _spelt(dates, cases.opened + 1),
        "exit": _spelt(dates, cases.closed),
        "side": np.where(cases.sides > 0, "long", "short"),
        "prediction": verdicts.prediction,
        "reliability": verdicts.reliability,
        "corrected": verdicts.corrected,
        "threshold": verdicts.threshold,
        "allowed": verdicts.allowed,
        "result": cases.results,
    })  # fmt: skip


def _spelt(dates: pd.Index, bars: Ints) -> pd.Series:
    """As text, which is missing for a bar that has yet to come."""
    text = pd.Series(dates[np.minimum(bars, len(dates) - 1)].astype(str), dtype="string")
    return text.where(bars < len(dates))


def running_profit(results: Floats, compounds: bool) -> Floats:
    """A bot's results are returns, which compound. A file's are added up, in whatever unit it has."""
    return np.cumprod(1 + results) - 1 if compounds else np.cumsum(results)


def count_verdicts(trades: pd.DataFrame) -> dict[str, int]:
    return {
        "wanted": len(trades),
        "judged": int(trades["prediction"].notna().sum()),
        "vetoed": int((~trades["allowed"]).sum()),
    }


def tally(trades: pd.DataFrame, compounds: bool = True) -> dict[str, Any]:
    """Counts of the wanted trades, and the profit of the closed ones."""
    closed = trades[trades["result"].notna()]

    def outcome(some: pd.DataFrame) -> dict[str, Any]:
        results = some["result"].to_numpy()
        return {
            "trades": len(results),
            "won": int((results > 0).sum()),
            "mean": results.mean() if len(results) else None,
            "profit": running_profit(results, compounds)[-1] if len(results) else 0.0,
        }

    return {
        **count_verdicts(trades),
        "open": len(trades) - len(closed),
        "without": outcome(closed),
        "with": outcome(closed[closed["allowed"]]),
        "avoided": outcome(closed[~closed["allowed"]]),
    }
