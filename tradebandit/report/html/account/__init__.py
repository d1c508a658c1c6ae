"""What a backtest's page and a paper account's share."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats
from tradebandit.report.html import palette
from tradebandit.report.html.equity import HOLDING


@dataclass(frozen=True)
class Account:
    """One run's equity beside buy-and-hold's."""

    name: str
    times: np.ndarray
    equity: Floats
    holding: Floats

    @property
    def pair(self) -> tuple[tuple[str, Floats, str], ...]:
        return (self.name, self.equity, palette.AGENT), (HOLDING, self.holding, palette.HOLDING)
