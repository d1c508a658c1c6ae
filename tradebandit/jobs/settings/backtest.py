"""What `backtest` takes."""

from dataclasses import dataclass

from tradebandit.settings import Declared, setting
from tradebandit.settings.kinds import SWITCH
from tradebandit.trading.settings import CHECKING, TRADING


@dataclass(frozen=True)
class BacktestOptions(Declared):
    verify: bool = setting(False, SWITCH, "Replay the chosen run in vectorbt and compare.", CHECKING)
    save: bool = setting(
        True, SWITCH, "Keep the run and its report. Without it nothing is written.", "Output"
    )


SETTINGS = TRADING | BacktestOptions.declared()
