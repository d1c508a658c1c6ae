"""Paper accounts in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report.figures import advice, count, number, percent, position, shares, spacing
from tradebandit.report.terminal.tables import note, table

MOST_BOTS = 10
MOST_NOTES = 3


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    parts, settings = summary["parts"], summary["settings"]
    yield Text.assemble(
        (summary["name"], "bold"),
        f": {summary['agent']} on {_symbols(summary)}, every {spacing(settings['spacing'])}",
        f", as of {summary['as_of']}" if summary["as_of"] else "",
    )
    if settings["end"]:
        yield note(f"This account was opened with --end {settings['end']}, and books no later bar.")
    if summary["stale"]:
        yield note(f"{summary['stale']} `tradebandit paper run` books any newer bars.")
    yield from (note(f"{entry['time'][:10]}: {entry['note']}") for entry in summary["notes"][-MOST_NOTES:])
    yield Text(summary["sentence"], style="bold")
    if summary["as_of"] is None:
        return
    if len(parts) == 1:
        yield from _single(parts[0])
    else:
        yield _basket(parts)
    if summary["as_of"] != summary["rounds"][0]["date"]:
        yield _result(summary)


def show_accounts(accounts: list[dict[str, Any]]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not accounts:
        console.print("There is no paper account yet. Open one with `tradebandit paper init NAME SOURCE`.")
        return
    rows = table("Account", "Symbols", "As of", "Return", "Buy-and-hold", "Position", "Order")
    for account in accounts:
        if account["error"]:
            rows.add_row(account["name"], "unreadable")
            continue
        orders = account["next_orders"]
        rows.add_row(
            account["name"],
            _symbols(account),
            (account["as_of"] or "not open yet") + " (stale)" * bool(account["stale"]),
            *(
                percent(account[key] / account["starting_cash"] - 1)
                for key in ("equity", "buy_and_hold_equity")
            ),
            position(account["position"]),
            count(len(orders), "order") if len(orders) > 1 else "".join(order["side"] for order in orders),
        )
    console.print(rows, *(note(account["error"]) for account in accounts if account["error"]))


def _symbols(summary: dict[str, Any]) -> str:
    names = [part["symbol"] for part in summary["parts"]]
    return ", ".join(names) if len(names) <= 3 else count(len(names), "symbol")


def _single(part: dict[str, Any]) -> Iterator[RenderableType]:
    decision = part["decision"]
    held = f" ({number(part['shares'], 4)} shares at {part['close']:,.6g})" if part["shares"] else ""
    yield f"Now {position(part['position'])}{held}, with cash of {number(part['cash'])}."
    yield (
        f"Decided on {decision['date']}: {position(decision['position'])}; the probability of long was "
        f"{decision['probability']:.0%}. Next decision: {_next_decision(part)}."
    )
    rows = table("Bot", "Advice", "Weight")
    bots = sorted(decision["bots"].items(), key=lambda bot: -bot[1]["weight"])
    for name, bot in bots[:MOST_BOTS]:
        rows.add_row(name, advice(decision, name), percent(bot["weight"], signed=False))
    if rest := bots[MOST_BOTS:]:
        rows.add_row(f"{len(rest):,} more", "", percent(sum(bot["weight"] for _, bot in rest), signed=False))
    yield rows


def _basket(parts: list[dict[str, Any]]) -> Table:
    rows = table("Symbol", "Position", "Equity", "Order", "P(long)", "Top bot", "Next decision")
    for part in parts:
        order, decision = part["next_order"], part["decision"]
        rows.add_row(
            part["symbol"],
            position(part["position"]),
            number(part["equity"]),
            f"{order['side']} {shares(order['shares'])}" if order else "",
            f"{decision['probability']:.0%}" if decision else "",
            max(decision["bots"], key=lambda bot: decision["bots"][bot]["weight"]) if decision else "",
            _next_decision(part) if decision else "not open yet",
        )
    return rows


def _next_decision(part: dict[str, Any]) -> str:
    return part["next_decision"] or f"in {count(part['bars_to_decision'], 'bar')}"


def _result(summary: dict[str, Any]) -> Table:
    rows = table("", "Equity", "Return", "Sharpe", "Drawdown")
    for label, equity, figures in (
        (summary["agent"], summary["equity"], summary["metrics"]),
        ("buy-and-hold", summary["buy_and_hold_equity"], summary["buy_and_hold"]),
    ):
        rows.add_row(
            label + " (ruined)" * figures["ruined"],
            number(equity),
            percent(figures["total_return"]),
            number(figures["sharpe"]),
            percent(figures["max_drawdown"]),
        )
    return rows
