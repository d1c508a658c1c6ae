"""What `choose` takes."""

from dataclasses import dataclass, replace

from tradebandit.jobs.settings.backtest import SETTINGS as BACKTEST
from tradebandit.settings import Declared, kinds, setting
from tradebandit.settings.reading import READING
from tradebandit.trading.settings import TRADING


@dataclass(frozen=True)
class ChooseOptions(Declared):
    holds: str | None = setting(
        None,
        kinds.choice("returns", "percent", "equity"),
        "What the numbers are: returns as fractions, returns in percent, or equity curves.",
        READING,
        "told from them",
    )
    save: bool = setting(True, kinds.SWITCH, BACKTEST["save"].help, BACKTEST["save"].group)


SETTINGS = {
    "agent": replace(
        TRADING["agent"], default="recommended", help="The learner: one that holds a blend.", unset=""
    ),
    "benchmark": replace(
        TRADING["benchmark"], help="What a record must beat, at equal risk, to show skill.", unset="cash"
    ),
    "start": replace(
        TRADING["start"], help="Measure from this day. The learner still sees what came before."
    ),
    "end": TRADING["end"],
    "cash": TRADING["cash"],
    "interest": TRADING["interest"],
    "fee_bps": replace(
        TRADING["fee_bps"], help="Fee on the money moved into or out of a strategy, in basis points."
    ),
    **ChooseOptions.declared(),
    **{
        name: TRADING[name]
        for name in (
            "date_order",
            "decimal",
            "encoding",
            "columns",
            "ticker",
            "accept_jumps",
            "split",
            "offline",
        )
    },
}
