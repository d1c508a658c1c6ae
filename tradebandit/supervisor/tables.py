"""Judged trades as a table."""

import numpy as np
import pandas as pd

from tradebandit.engine import Ints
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


def count_verdicts(trades: pd.DataFrame) -> dict[str, int]:
    return {
        "wanted": len(trades),
        "judged": int(trades["prediction"].notna().sum()),
        "vetoed": int((~trades["allowed"]).sum()),
    }
