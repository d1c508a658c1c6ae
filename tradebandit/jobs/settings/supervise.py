"""What `supervise` takes: `SETTINGS` to train, `RUNNING` to run, and `PERIOD` for its statistics."""

from dataclasses import dataclass, replace
from typing import Any

from tradebandit.settings import Declared, Setting, kinds, setting
from tradebandit.settings.reading import ReadOptions
from tradebandit.trading.settings import TRADING

ROBOT, NETWORK, BOT = "Robot", "Network", "How a bot trades"
BOT_FLAGS = ("spacing", "fee_bps", "slippage_bps", "short", "borrow_bps", "look_ahead_check")
_LIST = kinds.list_of(replace(kinds.ANYTHING, annotation="str | int"))
_BOT = replace(
    kinds.text("a bot's name or a .py file, which a stored network can load again"),
    annotation="str | Path",
    files="code",
)


@dataclass(frozen=True)
class TrainOptions(Declared):
    bot: str | None = setting(None, _BOT, "The robot is this bot: a name, or a .py file.", ROBOT)
    trades: str | None = setting(
        None, kinds.PATH, "The robot is this file of trades: entry time, exit time, side and profit.", ROBOT
    )
    features: tuple[Any, ...] | None = setting(
        None,
        _LIST,
        "Any of volatility, range, return, trend, rsi, rci and volume, as in rsi:14.",
        ROBOT,
        "a mix of eight",
    )
    topology: tuple[Any, ...] | None = setting(
        None, _LIST, "Hidden layers to compare, or just one to use.", NETWORK, "2,4,8,8x4"
    )
    reliability: str = setting(
        "least-squares",
        kinds.choice("least-squares", "additive", "multiplicative"),
        "How the bounds around a prediction are fitted.",
        NETWORK,
    )
    test_share: float = setting(
        0.25,
        kinds.between(0.1, 0.5, "SHARE"),
        "Of the trades, the latest to keep for the final test.",
        NETWORK,
    )
    name: str | None = setting(None, kinds.NAME, "What to call the network.", NETWORK, "SYMBOL-ROBOT")
    replace: bool = setting(False, kinds.SWITCH, "Overwrite a network of that name.", NETWORK)


SHARED = {
    "start": replace(TRADING["start"], help="Ignore earlier trades."),
    "end": TRADING["end"],
    **{name: replace(TRADING[name], group=BOT) for name in BOT_FLAGS},
    "spacing": replace(TRADING["spacing"], group=BOT, unset="18, or every close for your own bot"),
    "offline": TRADING["offline"],
    **ReadOptions.declared(),
}
"""The trading settings that reach a robot."""
SETTINGS = TrainOptions.declared() | SHARED
RUNNING = {
    "as_of": Setting("as_of", None, kinds.DATE, "Act as if it were the end of that day.", "Period"),
    "offline": TRADING["offline"],
}
PERIOD = {
    "start": replace(TRADING["start"], help="The first day of entries.", unset="the end of training"),
    "end": TRADING["end"],
    "offline": TRADING["offline"],
}
