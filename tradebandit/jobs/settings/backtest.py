"""What `backtest` takes."""

from dataclasses import dataclass

from tradebandit.settings import Declared, setting
from tradebandit.settings.kinds import SWITCH
from tradebandit.trading.settings import CHECKING, TRADING


@dataclass(frozen=True)
class BacktestOptions(Declared):
    verify: bool = setting(False, SWITCH, "Replay the chosen run in vectorbt and compare.", CHECKING)
    save: bool = setting(True, SWITCH, "Write the run and its report to the workspace.", "Output")


SETTINGS = TRADING | BacktestOptions.declared()
