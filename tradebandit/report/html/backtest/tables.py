"""The comparison, where the account stands, and the assumptions."""

from tradebandit.report.backtests import Line
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import ledger
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.page import Row, Table, facts
from tradebandit.report.metrics import METRIC_FORMS

COLUMNS = (
    "total_return",
    "cagr",
    "volatility",
    "sharpe",
    "max_drawdown",
    "trades",
    "round_trips",
    "fees",
    "exposure",
)
MOST_BOTS, MOST_HOLDINGS = 200, 1000
OF_AN_AGENT = ("agent", "seeds", "seed", "learning_rate", "exploration", "reward", "confidence", "band")
OF_EXP4 = ("learning_rate", "exploration", "reward", "confidence")


def comparison(saved: Saved) -> Table:
    columns = (
        [*COLUMNS, "final_equity", "money_weighted_return"] if saved.settings.get("deposit") else COLUMNS
    )
    colours = {"recommended": palette.SECOND, "buy_and_hold": palette.HOLDING, **saved.colours}
    colours[saved.subject["name"]] = palette.AGENT

    def row(line: Line) -> Row:
        cells = (METRIC_FORMS[key][1](line.figures[key]) if key in line.figures else "" for key in columns)
        if line.key is None:
            return Row([line.title, *cells], style="faint")
        return Row(
            [line.title, *cells], colours.get(line.key, palette.OTHER), "strong" if line.strong else ""
        )

    bots = saved.best_bots()
    title, caption = f"Against {saved.benchmark}", "Over the same dates, and at the same costs."
    if bots:
        title += " and the bots"
        caption = "Each bot is played alone, at the same costs. Which was best is known only in hindsight."
    if saved.many:
        caption += " A percentile is taken for each column apart."
    if len(bots) > MOST_BOTS:
        caption += f" These are the best {MOST_BOTS} of {len(bots):,}."
    rows = [row(line) for line in (*saved.main_lines(), *saved.bot_lines(bots[:MOST_BOTS]))]
    return Table(title, caption, ["", *(METRIC_FORMS[key][0] for key in columns)], rows)


def outlook(saved: Saved) -> list[Table]:
    head, rows = saved.holdings_table(MOST_HOLDINGS)
    end = max(part["end"] for part in saved.data)
    caption = (
        f"Of {saved.account.whose}, at the close of {end}. A position is the value held over the equity."
    )
    holdings = Table("Holdings", caption, head, list(map(Row, rows)), sortable=len(rows) > 5)
    if not saved.summary["next_orders"]:
        if saved.summary["next_orders"] is not None:  # format 1 did not save them
            holdings.caption += f" {saved.no_orders()}"
        return [holdings]
    head, rows = saved.orders_table(MOST_HOLDINGS)
    caption = "Due at the next open, and estimated at the last close. Sales come first."
    holdings.wide = len(holdings.head) > 6
    return [holdings, Table("Next orders", caption, head, list(map(Row, rows)), holdings.wide)]


def assumptions(saved: Saved) -> list[Table]:
    checked = saved.summary.get("verify")
    more = {"vectorbt": f"Agrees to within {checked['max_relative_difference']:.1e}"} if checked else {}
    unused = {None: OF_AN_AGENT, "exp4": ()}.get(saved.summary["policy"], OF_EXP4)
    settings = {key: value for key, value in saved.settings.items() if key not in (*unused, "sources")}
    return [
        prices.table(saved.data),
        ledger.rules(saved.settings | {"spacing": saved.summary["every"]}, saved.money, **more),
        facts("Settings", settings),
    ]
