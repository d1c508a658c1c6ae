"""What a backtest's page and a paper account's share."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats
from tradebandit.report.html import palette
from tradebandit.report.html.equity import HOLDING


@dataclass(frozen=True)
class EquityCurve:
    """One run's equity beside its benchmark's. With deposits, they are a unit's value."""

    name: str
    times: np.ndarray
    equity: Floats
    holding: Floats
    benchmark: str = HOLDING
    runs: int = 1
    """How many runs this is one of."""

    @property
    def whose(self) -> str:
        """For a caption, so that one run is not taken for the median."""
        return self.name if self.runs == 1 else f"{self.name} alone, one of {self.runs:,} runs"

    @property
    def pair(self) -> tuple[tuple[str, Floats, str], ...]:
        return (self.name, self.equity, palette.AGENT), (self.benchmark, self.holding, palette.HOLDING)
