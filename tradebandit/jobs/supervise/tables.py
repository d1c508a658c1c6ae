"""What judged trades earned with and without the supervisor."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats
from tradebandit.report.terminal.supervise import amount
from tradebandit.settings.naming import split_file
from tradebandit.supervisor.network import spell
from tradebandit.supervisor.store import Robot, Stored
from tradebandit.supervisor.tables import count_verdicts


def running_profit(results: Floats, compounds: bool) -> Floats:
    """A bot's results are returns, which compound. A file's are added up, in whatever unit it has."""
    return np.cumprod(1 + results) - 1 if compounds else np.cumsum(results)


def tally(trades: pd.DataFrame, compounds: bool) -> dict[str, Any]:
    """Counts of the wanted trades, and the profit of the closed ones."""
    closed = trades[trades["result"].notna()]

    def outcome(some: pd.DataFrame) -> dict[str, Any]:
        results = some["result"].to_numpy()
        return {
            "trades": len(results),
            "won": int((results > 0).sum()),
            "mean": results.mean() if len(results) else None,
            "profit": running_profit(results, compounds)[-1] if len(results) else 0.0,
        }

    return {
        **count_verdicts(trades),
        "open": len(trades) - len(closed),
        "without": outcome(closed),
        "with": outcome(closed[closed["allowed"]]),
        "avoided": outcome(closed[~closed["allowed"]]),
    }


def label(robot: Robot) -> str:
    """The robot in a word."""
    if robot.trades:
        return Path(robot.trades).stem
    file = split_file(str(robot.bot))
    return f"{Path(file[0]).stem}{file[1]}" if file else str(robot.bot)


def described(stored: Stored) -> dict[str, Any]:
    rule = stored.model.rule
    return {
        "name": stored.name,
        "symbol": stored.symbol,
        "robot": label(stored.robot),
        "unit": "return" if stored.robot.bot else "file",
        "features": stored.features,
        "topology": spell(stored.model.network.layers),
        "trained_until": stored.trained_until,
        "reliability": {"method": rule.method, "alpha": rule.alpha, "threshold": rule.threshold},
    }


def account(stored: Stored, trades: pd.DataFrame) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """The keys and the tables that `train` and `stats` both save."""
    compounds = stored.robot.bot is not None
    closed = trades[trades["result"].notna()].sort_values("exit", kind="stable")
    results = closed["result"].to_numpy()
    profit = pd.DataFrame({
        "date": pd.to_datetime(closed["exit"], format="ISO8601").to_numpy("datetime64[ns]"),
        "without": running_profit(results, compounds),
        "with": running_profit(results * closed["allowed"].to_numpy(), compounds),
    })  # fmt: skip
    summary = {"sentence": "", **described(stored), **tally(trades, compounds)}
    return summary, {"supervisor.csv": trades, "profit.csv": profit}


def comparison(summary: dict[str, Any]) -> str:
    profits = (amount(summary[key]["profit"], summary["unit"]) for key in ("with", "without"))
    return "profit was {} with the supervisor and {} without".format(*profits)
