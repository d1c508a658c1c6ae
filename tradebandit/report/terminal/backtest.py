"""A backtest in the terminal."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report.backtests import Line, Outcome, profit_shares, wins
from tradebandit.report.figures import count, number, percent, position, price, share, shares
from tradebandit.report.metrics import METRIC_FORMS, between, unsigned, whole
from tradebandit.report.terminal.tables import checked, data_notes, note, span, table

MOST_BOTS, MOST_SYMBOLS, MOST_ORDERS = 15, 12, 60
TEAR_SHEET = (
    ("win_rate", "profit_factor", "mean_win", "mean_loss", "payoff_ratio"),
    ("volatility", "sortino", "calmar", "longest_drawdown_days", "median_days_held"),
    ("final_equity", "fees", "exposure", "turnover", "beta"),
)


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    outcome = Outcome(summary)
    who, terms = outcome.heading()
    yield Text.assemble(*span(outcome.data), f": {who}", "" if outcome.has_agent else " (--agent none)")
    yield terms[0].upper() + terms[1:] + "."
    yield from data_notes(outcome.data)
    yield from map(note, summary["notes"])
    yield _comparison(outcome)
    if len(outcome.other_bots) > MOST_BOTS:
        yield f"These are the best {MOST_BOTS} of {len(outcome.other_bots):,} bots; --json has them all."
    if outcome.alone:
        yield _tear_sheet(outcome)
    if outcome.settings["deposit"]:
        yield _deposits(outcome)
    if len(outcome.symbols) > 1:
        yield from _symbols(outcome)
    yield from _now(outcome)
    yield from _closing(outcome)
    yield Text(summary["sentence"], style="bold")


def _comparison(outcome: Outcome) -> Table:
    days = outcome.summary["start_day_count"]
    ranged = [f"{days} start days\n5% to 95%"] if days > 1 else []
    rows = table(
        "",
        "Return",
        "A year",
        "Sharpe",
        "Drawdown",
        "Fills",
        "Round\ntrips",
        *ranged,
    )
    for column in rows.columns[1:]:
        column.no_wrap = True

    def add(line: Line) -> None:
        figures = line.figures
        cells = [
            ("" if line.key else "  ") + line.title,
            percent(figures["total_return"]),
            percent(figures["cagr"]),
            number(figures["sharpe"]),
            percent(figures["max_drawdown"]),
            whole(figures["trades"]),
            whole(figures["round_trips"]) if "round_trips" in figures else "",
        ]
        if ranged and line.key:
            cells.append(between(outcome.summary["start_days"][line.key]["total_return"]))
        rows.add_row(*cells, style="bold" if line.strong else "" if line.key else "dim")

    for line in outcome.main_lines():
        add(line)
    if bots := outcome.other_bots:
        rows.add_section()
        for line in outcome.bot_lines(bots if len(bots) <= MOST_BOTS else outcome.best_bots()[:MOST_BOTS]):
            add(line)
    return rows


def _tear_sheet(outcome: Outcome) -> Table:
    grid, figures = Table.grid(padding=(0, 1), pad_edge=True), outcome.subject["run"]
    for _ in TEAR_SHEET:
        grid.add_column(style="dim")
        grid.add_column(justify="right")
    for keys in zip(*TEAR_SHEET, strict=True):
        cells = [(METRIC_FORMS[key][0], METRIC_FORMS[key][1](figures[key]) + " ") for key in keys]
        grid.add_row(*(text for cell in cells for text in cell))
    grid.add_row()
    return grid


def _deposits(outcome: Outcome) -> str:
    own, held = outcome.subject["run"], outcome.summary["buy_and_hold"]
    return (
        f"Those returns leave out the deposits. With {number(own['paid_in'])} paid in on balance, "
        f"{outcome.chosen} ends at {number(own['final_equity'])} "
        f"(money-weighted {percent(own['money_weighted_return'])} a year), and {outcome.benchmark} at "
        f"{number(held['final_equity'])} ({percent(held['money_weighted_return'])})."
    )


def _symbols(outcome: Outcome) -> Iterator[RenderableType]:
    holdings = outcome.summary["holdings"]
    word, parts = profit_shares(holdings)
    head = [f"Profit of\n{outcome.chosen}" if outcome.many else "Profit", f"Share of\nthe {word}"]
    if not outcome.is_basket:
        head.append("Fills")
    elif outcome.many:
        head += ["Median\nreturn", "Holding\nit", "Beat it in"]
    else:
        head += ["Return", "Holding\nit", "Beat it in"]
    rows = table("Symbol", *head)
    shown = sorted(holdings, key=lambda row: -abs(row["profit"]))[:MOST_SYMBOLS]
    for row in sorted(shown, key=lambda row: -row["profit"]):
        cells = [whole(row["trades"])]
        if outcome.is_basket:
            part = outcome.summary["parts"][row["symbol"]]
            returns = part["agent"]["seeds"]["total_return"]["p50"], part["buy_and_hold"]["total_return"]
            cells = [*map(percent, returns), wins(part["agent"])]
        rows.add_row(row["symbol"], whole(row["profit"]), unsigned(parts[row["symbol"]]), *cells)
    yield rows
    if len(holdings) > MOST_SYMBOLS:
        yield f"These {MOST_SYMBOLS} of the {len(holdings):,} symbols made or lost most; --json has them all."


def _now(outcome: Outcome) -> Iterator[RenderableType]:
    """What is held, and what to do next."""
    orders = outcome.summary["next_orders"]
    if outcome.has_agent:
        weights = sorted(outcome.summary["weights"].items(), key=lambda item: -item[1])[:MOST_BOTS]
        said = ", ".join(f"{outcome.label(bot)} {weight:.0%}" for bot, weight in weights)
        yield f"Final weights{f' ({outcome.chosen})' if outcome.subject['draws'] else ''}: {said}"
    yield outcome.latest_decision()
    if len(outcome.symbols) == 1:
        yield _one_holding(outcome)
    else:
        yield _filled(*outcome.holdings_table(MOST_ORDERS))
        yield _filled(*outcome.orders_table(MOST_ORDERS)) if orders else outcome.no_orders()
        if len(orders) > MOST_ORDERS:
            yield f"These are the first {MOST_ORDERS} of {count(len(orders), 'order')}; --json has them all."
    if age := outcome.age(date.today()):
        yield note(age)


def _one_holding(outcome: Outcome) -> str:
    row, orders = outcome.summary["holdings"][0], outcome.summary["next_orders"]
    said = f"Position: {position(row['position'])}"
    if row["shares"]:
        said += f", {shares(abs(row['shares']))} shares worth {number(abs(row['value']))}"
        said += "".join(f", {key} at {price(row[key])}" for key in ("stop", "take") if row[key] is not None)
    trades = (
        f"{order['side']} about {shares(order['shares'])} shares ({order['reason']})" for order in orders
    )
    return f"{said}. Next open: {', then '.join(trades)}." if orders else f"{said}. {outcome.no_orders()}"


def _filled(head: list[str], cells: list[list[str]]) -> Table:
    rows = table(*head)
    for row in cells:
        rows.add_row(*row)
    return rows


def _closing(outcome: Outcome) -> Iterator[RenderableType]:
    runs = outcome.subject["runs"]
    if outcome.many and (ruined := outcome.subject["seeds"]["ruined"]["mean"]):
        yield note(f"{share(round(ruined * runs), runs)} of the runs were ruined.")
    if "supervisor" in outcome.summary:
        yield from map(note, outcome.summary["supervisor"]["notes"])
    yield from checked(outcome.summary)
