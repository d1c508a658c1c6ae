"""A basket's parts."""

from tradebandit.report.figures import number, percent, share
from tradebandit.report.html import palette, prices
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Row, Table
from tradebandit.report.metrics import between


def parts(saved: Saved) -> list[Chart | Table]:
    if "parts" not in saved.summary:
        return []
    rows = []
    for symbol, part in saved.summary["parts"].items():
        agent, seeds = part["agent"], part["agent"]["seeds"]
        rows.append(Row([
            symbol,
            percent(seeds["total_return"]["p50"]),
            between(seeds["total_return"]),
            percent(part["buy_and_hold"]["total_return"]),
            share(agent["beat_buy_and_hold"], agent["runs"]),
            number(seeds["sharpe"]["p50"]),
            percent(seeds["max_drawdown"]["p50"]),
        ]))  # fmt: skip
    head = ["Symbol", "Median return", "5% to 95%", "Buy-and-hold", "Beat it", "Sharpe", "Drawdown"]
    views = {}
    for symbol, table in prices.by_symbol(saved.run.table("parts.parquet"), saved.symbols).items():
        times = table["date"].to_numpy()
        own = curve(saved.chosen, times, table["equity"].to_numpy(), palette.AGENT, 1.8, most=600)
        held = curve(HOLDING, times, table["buy_and_hold"].to_numpy(), palette.HOLDING, 1.3, most=600)
        views[symbol] = log_figure(own + held, saved.money, 320)
    return [
        Table(
            "Each symbol", "Each starts with an equal part of the cash, and has its own agent.", head, rows
        ),
        Chart(
            "Equity of each part",
            f"One run against holding that symbol.{prices.tabs_note(saved.symbols)}",
            views,
        ),
    ]
