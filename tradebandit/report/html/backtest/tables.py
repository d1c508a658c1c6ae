"""The comparison and the assumptions."""

from typing import Any

from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import ledger
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.page import Row, Table, facts
from tradebandit.report.metrics import METRIC_FORMS

COLUMNS = ("total_return", "cagr", "volatility", "sharpe", "max_drawdown", "trades", "fees", "exposure")
MOST_BOTS = 200


def comparison(saved: Saved) -> Table:
    summary, agent, before = saved.summary, saved.agent, saved.summary.get("unsupervised")

    def row(name: str, figures: dict[str, Any], colour: str = "", style: str = "") -> Row:
        cells = (METRIC_FORMS[key][1](figures[key]) for key in COLUMNS)
        return Row([name + " (ruined)" * (figures["total_return"] <= -1), *cells], colour, style)

    def at(played: dict[str, Any], point: str) -> dict[str, Any]:
        return {metric: spread[point] for metric, spread in played["seeds"].items()}

    rows = [row(saved.name + ", median" * saved.many, at(agent, "p50"), palette.AGENT, "strong")]
    if saved.many:
        rows += [row(f"{point[1:]}th percentile", at(agent, point), style="faint") for point in ("p5", "p95")]
    if agent["draws"]:
        rows.append(row(saved.chosen, agent["run"], style="faint"))
    if before:
        rows.append(row("unsupervised" + ", median" * saved.many, at(before["agent"], "p50"), style="faint"))
    if summary["recommended"]["name"] != saved.name:
        rows.append(row(summary["recommended"]["name"], summary["recommended"]["run"], palette.SECOND))
    rows.append(row(HOLDING, summary["buy_and_hold"], palette.HOLDING, "strong"))
    bots = sorted(summary["bots"].items(), key=lambda bot: -bot[1]["total_return"])
    for bot, figures in bots[:MOST_BOTS]:
        rows.append(row(bot, figures, saved.colours.get(bot, palette.OTHER)))
        if before and before["bots"][bot]["total_return"] != figures["total_return"]:
            rows.append(row("unsupervised", before["bots"][bot], style="faint"))
    caption = "Each bot is also played alone, at the same costs. Which was best is known only in hindsight."
    caption += " A percentile is taken for each column apart." * saved.many
    if len(bots) > MOST_BOTS:
        caption += f" These are the best {MOST_BOTS} of {len(bots):,}."
    return Table(
        "Against buy-and-hold and the bots", caption, ["", *(METRIC_FORMS[key][0] for key in COLUMNS)], rows
    )


def assumptions(saved: Saved) -> list[Table]:
    checked = saved.summary.get("verify")
    more = {"vectorbt": f"Agrees to within {checked['max_relative_difference']:.1e}"} if checked else {}
    return [
        prices.table(saved.data),
        ledger.rules(saved.settings, saved.money, **more),
        facts("Settings", saved.settings),
    ]
