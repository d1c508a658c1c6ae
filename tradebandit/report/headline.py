"""Whom a trading run is about, and how that subject did: what lists and comparisons show of it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from tradebandit.report import orders
from tradebandit.report.backtests import at
from tradebandit.runs import SavedRun

Metrics = Mapping[str, float | None]


@dataclass(frozen=True)
class Headline:
    subject: str
    figures: Metrics
    benchmark: Metrics
    basis: str = ""
    """What the figures are, unless they are those of one plain run."""
    dates: str = ""


def headline(run: SavedRun) -> Headline | None:
    """None for a run that trades nothing."""
    if run.kind not in ("backtest", "sweep", "choose", "paper"):
        return None
    result = run.result
    spans = result.get("data", [result] if run.kind == "choose" else [])
    starts, ends = ([span[end][:10] for span in spans] for end in ("start", "end"))
    dates = f"{min(starts)} to {max(ends)}" if spans else ""
    if run.kind == "sweep":
        best = result["best"]
        medians = {key.removesuffix("_p50"): value for key, value in best.items() if key.endswith("_p50")}
        return Headline("best cell", medians, result["buy_and_hold"][best["symbol"]], "in hindsight", dates)
    if run.kind == "paper":
        return Headline(orders.subject(result), result["metrics"], result["buy_and_hold"])
    agent, benchmark = result["agent"], result["equal" if run.kind == "choose" else "buy_and_hold"]
    if agent.get("runs", 1) == 1:
        return Headline(agent["name"], agent["run"], benchmark, dates=dates)
    return Headline(agent["name"], at(agent, "p50"), benchmark, "median", dates)


def growth(run: SavedRun) -> pd.DataFrame | None:
    """By date, the `subject` and its `benchmark` net of deposits. Of a sweep, its walk-forward."""
    if run.kind == "backtest":
        curves = run.table("curves.parquet").set_index("date")
        if run.result["agent"]["runs"] > 1:
            subject = run.table("band.parquet").set_index("date")["p50"]
        else:
            table = run.table("equity.csv").set_index("date")
            subject = table.get("unit_value", table["equity"])
        return pd.DataFrame({"subject": subject, "benchmark": curves["buy_and_hold"]}, dtype=float)
    if run.kind == "paper":
        table = run.table("equity.csv")
        names = ["unit", "buy_and_hold_unit"] if "unit" in table else ["equity", "buy_and_hold"]
        if run.has("growth.csv"):
            table, names = run.table("growth.csv"), ["unit", "buy_and_hold_unit"]
            table[names] *= run.result["starting_cash"]
    elif run.kind == "choose":
        table, names = run.table("equity.csv"), ["equity", "equal"]
    elif run.kind == "sweep" and run.has("walk_forward_equity.csv"):
        table, names = run.table("walk_forward_equity.csv"), ["stitched", "buy_and_hold"]
        table = table[table["symbol"] == run.result["best"]["symbol"]]
    else:
        return None
    return table.set_index("date")[names].set_axis(["subject", "benchmark"], axis=1) if len(table) else None
