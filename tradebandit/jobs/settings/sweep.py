"""What `sweep` takes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from tradebandit.errors import TradebanditError
from tradebandit.settings import Declared, Setting, kinds, setting, several
from tradebandit.settings.kinds import ANYTHING, NAME, SWITCH
from tradebandit.trading.kinds import STEP
from tradebandit.trading.settings import CHECKING, TRADING

if TYPE_CHECKING:
    from tradebandit.schedule import Spacing

SEEDS = 200
GRID, WALKING, RUNNING = "Grid", "Walk-forward", "Running"
PARAMS = kinds.table_of(ANYTHING, "NAME=LIST")


def _axis(name: str, help: str) -> Setting:
    """A trading setting that takes a list here. The grid reads its ranges, and checks its values."""
    one = TRADING[name]
    annotation = f"str | {one.kind.annotation} | Iterable[{one.kind.annotation}]"
    kind = replace(one.kind, read=several, metavar="LIST", annotation=annotation, shape="list")
    return replace(one, kind=kind, help=help, group=GRID)


@dataclass(frozen=True)
class SweepOptions(Declared):
    params: Mapping[str, Any] = setting(
        dict,
        PARAMS,
        "Values for a bot's parameter or option: fast=5:50:10 or stop=3%,5%. Repeatable.",
        GRID,
        singular="param",
    )
    where: str | None = setting(
        None, kinds.text("a condition", "CONDITION"), "Keep only such cells: 'fast < slow'.", GRID
    )
    start_days: bool = setting(
        False, SWITCH, "Spread each cell's runs over the days on which its schedule could start.", GRID
    )
    rank_by: str = setting(
        "sharpe", replace(NAME, metavar="METRIC"), "Rank by this figure: cagr, calmar, win_rate...", GRID
    )

    walk_forward: bool = setting(
        False, SWITCH, "Also choose on the past only, and trade each next window.", WALKING
    )
    window: "Spacing | None" = setting(
        None, STEP, "How often walk-forward chooses.", WALKING, "365, or 500bars intraday"
    )
    lookback: int | None = setting(
        None, kinds.whole(1, 1000), "Choose on only the last N windows.", WALKING, "all the past"
    )

    verdict: bool = setting(True, SWITCH, "Test the best cell for luck.", CHECKING)
    verify: bool = setting(
        False, SWITCH, "Replay one run of the best cell in vectorbt and compare.", CHECKING
    )
    workers: int | None = setting(None, kinds.whole(1, 1024), "Processes to use.", RUNNING, "all cores")
    scheduler: str | None = setting(
        None, kinds.text("an address", "ADDRESS"), "Run on this Dask cluster instead.", RUNNING
    )

    save: bool = setting(
        True, SWITCH, "Keep the run and its report. Without it nothing is written.", "Output"
    )

    def check_together(self) -> None:
        if self.window and not self.walk_forward:
            raise TradebanditError("--window is the step of --walk-forward. Pass both.", "window")
        if self.lookback and not self.walk_forward:
            raise TradebanditError("--lookback is how far --walk-forward looks. Pass both.", "lookback")


AXES = {
    "agent": _axis("agent", "Learners, or none to make each bot a cell: exp4,recommended."),
    "spacing": _axis("spacing", "Between decisions: 1,5,18 or 1:50 or week-end,month-end."),
    "learning_rate": _axis("learning_rate", "Exp4's ε: 0.01:0.5:20."),
    "exploration": _axis("exploration", "Exp4's γ: 0,0.05."),
}
OWN = SweepOptions.declared() | AXES
SETTINGS = (
    TRADING | OWN | {"seeds": replace(TRADING["seeds"], default=SEEDS, help="Runs in each cell that draws.")}
)
