"""Take over an unfinished sweep of format 1, where its figures still hold.

They hold for an agent that is long or in cash, over the thesis's bots, while their advice is what it was.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

import numpy as np

from tradebandit import data
from tradebandit.formats import to_json
from tradebandit.jobs.sweep.checkpoint import Checkpoint
from tradebandit.jobs.sweep.plan import Plan
from tradebandit.ledger.panel import CLOSE, OPEN
from tradebandit.ledger.targets import BUY, SELL
from tradebandit.trading.settings import Settings
from tradebandit.trading.setup import Setup

VERSION = "0.1.0"
SETTINGS = (
    "spacing", "start", "end", "learn_from", "agent", "bots", "learning_rate", "exploration", "reward",
    "confidence", "band", "fee_bps", "slippage_bps", "cash", "short", "borrow_bps", "interest", "seeds",
    "seed", "supervisor", "look_ahead_check", "mix_currencies", "offline",
    "ticker", "date_order", "decimal", "accept_jumps", "currency", "ignore_before",
)  # fmt: skip


def migrate(plan: Plan, surveys: Sequence[Setup], checkpoint: Checkpoint) -> None:
    if not any(checkpoint.folder.parent.glob(".unfinished-sweep-1-*")) or not _still_holds(plan, surveys[0]):
        return
    earlier = Checkpoint(_fingerprint(plan, surveys), format=1)
    for rows in earlier.finished():
        checkpoint.add(_upgraded(plan, rows))
    earlier.remove()


def _still_holds(plan: Plan, survey: Setup) -> bool:
    grid, given, usual = plan.grid, survey.settings.flat(), Settings().flat()
    return (
        all(agent and agent.takes_advice and ".py" not in agent.name for agent in grid.agents.values())
        and all(bot.polled for bot in grid.bots)
        and all(given[key] == usual[key] for key in usual.keys() - SETTINGS)
        and len(grid) == np.prod([len(values) or 1 for key, values in grid.values.items() if key != "bot"])
        and not (grid.params or survey.settings.short or plan.supervised or plan.gauge.statistic)
    )


def _fingerprint(plan: Plan, surveys: Sequence[Setup]) -> str:
    settings = surveys[0].settings.flat() | plan.grid.described()
    settings |= {"offline": None, "seed": None, "bots": None, "supervisor": False}
    choice_bars = sorted((stage.name, stage.choice_bars) for stage in plan.stages if len(stage.choice_bars))
    symbols = {one.name: (_of_symbol(one), one.universe.bars_per_year) for one in surveys}
    facts = [
        VERSION,
        {key: settings[key] for key in SETTINGS},
        dict(sorted(symbols.items())),
        (plan.start_days, plan.gauge.keeps_returns, choice_bars),
        [],
    ]
    return sha256(to_json(facts).encode()).hexdigest()[:24]


def _of_symbol(setup: Setup) -> str:
    """Of its prices, its rates, and each bot's advice to an account that is out and to one that is long."""
    prices, panel = setup.universe.prices[0], setup.panel
    bars = data.fingerprint(replace(prices, extra=prices.extra.iloc[:, :0]))
    digest = sha256(f"{bars} {setup.first} {setup.learn_from}".encode())
    table = [*panel.prices[[OPEN, CLOSE], 0], panel.interest, setup.rules.borrow * panel.years]
    digest.update(np.column_stack(table)[:-1].tobytes())
    signals = np.hstack([said.table() for said in setup.answers]).astype(int)
    digest.update(np.stack([signals & BUY != 0, signals & SELL == 0], axis=1).tobytes())
    return digest.hexdigest()


def _upgraded(plan: Plan, old: np.ndarray) -> np.ndarray:
    """Cells were numbered by agent, spacing, the symbol's name and the rates, in that order."""
    grid, rows = plan.grid, np.zeros(len(old), plan.gauge.row_type)
    stages, cells = np.divmod(np.arange(len(plan)), len(grid))
    names = np.array([stage.name for stage in plan.stages])[stages]
    for field in set(old.dtype.names or ()).intersection(rows.dtype.names or ()):
        rows[field] = old[field]
    rows["cell"] = np.lexsort([cells, names, grid.steps["spacing"][cells], grid.steps["agent"][cells]])[
        old["cell"]
    ]
    if plan.gauge.keeps_returns:
        held = np.array([stage.held_returns @ stage.held_returns for stage in plan.stages])[
            stages[rows["cell"]]
        ]
        rows["weights"] = old["position"][:, None]
        rows["products"] = (old["halves"][:, 1].sum(axis=1) + held - old["excess_powers"][:, 1]) / 2
    return rows
