"""What `paper` takes: `SETTINGS` to open an account, `RUNNING` to run it, and `CHANGING` for other bots."""

from dataclasses import replace

from tradebandit.settings import Setting, kinds
from tradebandit.settings.reading import ReadOptions
from tradebandit.trading.settings import PERIOD, TRADING

AS_OF = Setting("as_of", None, kinds.LAST_DATE, "Act as if it were the end of that day.", PERIOD)
NOTIFY = Setting(
    "notify",
    None,
    replace(kinds.NAME, metavar="URL"),
    "Send a message to this apprise URL when it is time to trade. With -, ask for the URL.",
    "Messages",
)
IGNORED = ("seeds", "fill", "verify", "save", "report")
"""Taken so that a backtest's settings can be used as they are. Only `--fill close` is refused."""

SETTINGS = {name: one for name, one in TRADING.items() if name not in IGNORED} | {
    "as_of": AS_OF,
    "notify": NOTIFY,
}
RUNNING = {"as_of": AS_OF, "offline": TRADING["offline"], **ReadOptions.declared()}
_CHANGEABLE = "bots agent spacing seed learning_rate exploration confidence band supervisor extra extra_lag"
CHANGING = {name: TRADING[name] for name in (*_CHANGEABLE.split(), "look_ahead_check", "offline")}
