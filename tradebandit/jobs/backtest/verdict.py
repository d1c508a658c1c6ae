"""A backtest in one plain sentence."""

from typing import Any

from tradebandit.report.figures import count, percent, share


def sentence(summary: dict[str, Any]) -> str:
    agent = summary["agent"]
    name, days = agent["name"], summary["start_days"][agent["name"]]
    median, held = agent["seeds"]["total_return"]["p50"], summary["buy_and_hold"]["total_return"]
    against = f"{percent(median)} against {percent(held)}"
    if agent["draws"] and agent["runs"] > 1:
        wins, runs = agent["beat_buy_and_hold"], agent["runs"]
        return f"{name} beat buy-and-hold in {share(wins, runs)} of {count(runs, 'run')} (median {against})."
    if not agent["draws"] and days["runs"] > 1:
        wins, median = days["beat_buy_and_hold"], days["total_return"]["p50"]
        return (
            f"{name} beat buy-and-hold on {wins} of {count(days['runs'], 'start day')} "
            f"(their median {percent(median)} against {percent(held)})."
        )
    outcome = "beat" if agent["beat_buy_and_hold"] else "did not beat"
    return f"{name} {outcome} buy-and-hold in its one run ({against})."
