"""A backtest in plain words."""

from typing import Any

import numpy as np

from tradebandit.evaluation import luck
from tradebandit.jobs.backtest.comparison import Comparison
from tradebandit.markets.trading.accounts import per_bar_returns
from tradebandit.report.backtests import marked
from tradebandit.report.figures import count, number, percent, share
from tradebandit.report.metrics import LEVEL


def lead_verdict(comparison: Comparison, summary: dict[str, Any], benchmark: str) -> dict[str, Any]:
    """Whether a lone bot's lead over the benchmark, at equal risk, is more than luck."""
    basket, rows = comparison.basket, (comparison.subjects[0].chosen, comparison.benchmark)
    own, held = (per_bar_returns(comparison.sheet(row).units) - basket.interest[1:] for row in rows)
    p_value, ours, theirs = (
        luck.lead_at_equal_risk(own, held),
        summary["agent"]["run"],
        summary["buy_and_hold"],
    )
    ratios = f"Sharpe {number(ours['sharpe'])} against {number(theirs['sharpe'])}"
    edge: bool | None = None
    if luck.too_good(own, basket.bars_per_year):
        words = f"That is too good to be true ({ratios}), and most likely a leak from the future."
    elif np.isnan(p_value):
        words = "There is too little to tell skill from luck."
    elif p_value == 1 or not ours["sharpe"] > theirs["sharpe"]:
        edge, words = False, f"At equal risk it has no lead over {benchmark} ({ratios})."
    else:
        edge = bool(p_value < LEVEL)
        size = (
            "more than luck explains, if it is the only one that you tried" if edge else "no more than luck"
        )
        words = f"At equal risk its lead is {size} ({ratios}, p = {p_value:.{3 if p_value < 0.1 else 2}f})."
    return {"edge": edge, "p_value": p_value, "sentence": words}


def sentence(summary: dict[str, Any], benchmark: str) -> str:
    agent = summary["agent"]
    name, days = agent["name"], summary["start_days"][agent["name"]]
    name = marked(name, summary)
    median, held = agent["seeds"]["total_return"]["p50"], summary["buy_and_hold"]["total_return"]
    against = f"{percent(median)} against {percent(held)}"
    outcome = "beat" if agent["beat_buy_and_hold"] else "did not beat"
    if summary["verdict"]:
        return f"{name} {outcome} {benchmark} ({against}). {summary['verdict']['sentence']}"
    if agent["draws"] and agent["runs"] > 1:
        wins, runs = agent["beat_buy_and_hold"], agent["runs"]
        return f"{name} beat {benchmark} in {share(wins, runs)} of {count(runs, 'run')} (median {against})."
    if not agent["draws"] and days["runs"] > 1:
        wins, median = days["beat_buy_and_hold"], days["total_return"]["p50"]
        return (
            f"{name} beat {benchmark} on {wins} of {count(days['runs'], 'start day')} "
            f"(their median {percent(median)} against {percent(held)})."
        )
    return f"{name} {outcome} {benchmark} in its one run ({against})."
