"""What `simulate` takes, beside the market's own settings."""

from dataclasses import dataclass, replace
from typing import Any

from tradebandit.settings import Declared, kinds, setting
from tradebandit.settings.strategy import STRATEGY

MOST_SEEDS = 100_000
MOST_ROUNDS = 100_000_000
GROUP, OWN = "Simulation", "the market's own"
_POLICIES = kinds.list_of(replace(kinds.ANYTHING, files="code", annotation="str | Path | type"))


@dataclass(frozen=True)
class SimulateOptions(Declared):
    policy: tuple[Any, ...] | None = setting(
        None, _POLICIES, "Names or FILE.py, with any parameters: ucb1:c=1,softmax:tau=0.1.", GROUP, OWN
    )
    rounds: int | None = setting(None, kinds.whole(1, MOST_ROUNDS), "Rounds a run.", GROUP, OWN)
    seeds: int | None = setting(None, kinds.whole(1, MOST_SEEDS), "Runs of each policy.", GROUP, OWN)
    data: str | None = setting(
        None,
        replace(kinds.PATH, metavar="PATH"),
        "MovieLens, a TNTP network, or the testbed's table of costs.",
        GROUP,
    )
    study: str | None = setting(None, kinds.NAME, "Run one of the market's named comparisons.", GROUP)
    workers: int | None = setting(None, kinds.whole(1, 1024), "Processes to use.", GROUP, "all cores")


SETTINGS = SimulateOptions.declared() | {
    "strategy": replace(STRATEGY, help="Read the flags and settings from a TOML file.", group=GROUP)
}
