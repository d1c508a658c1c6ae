"""Paper accounts in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from tradebandit.report import orders
from tradebandit.report.figures import advice, count, number, percent, position, price, shares
from tradebandit.report.terminal.tables import note, table

MOST_BOTS = 10
MOST_NOTES = 3
MOST_HOLDINGS = 30


def render(summary: dict[str, Any]) -> Iterator[RenderableType]:
    parts, settings = summary["parts"], summary["settings"]
    yield Text.assemble((summary["name"], "bold"), f": {orders.heading(summary)}")
    if settings["end"]:
        yield note(f"This account was opened with --end {settings['end']}, and books no later bar.")
    yield from map(note, orders.warnings(summary))
    yield from (note(f"{entry['time'][:10]}: {entry['note']}") for entry in summary["notes"][-MOST_NOTES:])
    yield Text(summary["sentence"], style="bold")
    if summary["as_of"] is not None:
        yield from _ticket(summary)
        if len(summary["symbols"]) == 1:
            yield _single(summary)
        else:
            yield from _holdings(summary)
        yield from _decision(summary, parts[0]) if len(parts) == 1 else [_basket(parts)]
        if summary["as_of"] != summary["opened"]:
            yield _result(summary)
    if summary["expected"]:
        yield orders.expectation(summary["expected"])
    if summary["page"]:
        yield Text(f"Page: {summary['page']}", style="dim", no_wrap=True, overflow="ignore")


def show_ticket(summary: dict[str, Any]) -> None:
    lines = [*map(note, orders.warnings(summary)), *_ticket(summary)]
    if summary["state"] == "paused":
        lines.insert(0, note(f"The account is paused, so this is as of {summary['as_of'] or 'its start'}."))
    if not summary["next_orders"] and not summary["levels"]:
        lines.append(f"Nothing to place after the close of {summary['as_of'] or 'any day yet'}.")
    _console().print(*lines, sep="\n")


def show_accounts(accounts: list[dict[str, Any]]) -> None:
    if not accounts:
        _console().print("There is no paper account yet. Open one with `tradebandit paper init NAME SOURCE`.")
        return
    rows = table("Account", "Symbols", "As of", "Return", "Benchmark", "Position", "Order")
    for account in accounts:
        if account["error"]:
            rows.add_row(account["name"], "unreadable")
            continue
        due, trouble = account["next_orders"], _trouble(account)
        rows.add_row(
            account["name"],
            orders.symbols(account),
            (account["as_of"] or "not open yet") + (f" ({trouble})" if trouble else ""),
            percent(account["total_return"]),
            percent(account["buy_and_hold_return"]),
            position(round(account["position"], 2)),
            count(len(due), "order") if len(due) > 1 else "".join(order["side"] for order in due),
        )
    _console().print(rows, *(note(account["error"]) for account in accounts if account["error"]))


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def _trouble(account: dict[str, Any]) -> str | None:
    if account["state"] != "active":
        return account["state"]
    if account["last_run"] and not account["last_run"]["ok"]:
        return "failed"
    return "stale" if account["stale"] else None


def _ticket(summary: dict[str, Any]) -> Iterator[RenderableType]:
    if summary["next_orders"]:
        rows = table("Order", "Symbol", "Shares", "Last close", "Then", "Asked by")
        for order in summary["next_orders"]:
            rows.add_row(*orders.cells(order))
        yield rows
    yield from map(orders.level, summary["levels"])


def _single(summary: dict[str, Any]) -> str:
    (part,) = summary["parts"]
    held = f" ({orders.size(abs(part['shares']))} at {price(part['close'])})" if part["shares"] else ""
    return f"Now {position(round(part['position'], 2))}{held}, with cash of {number(part['cash'])}."


def _holdings(summary: dict[str, Any]) -> Iterator[RenderableType]:
    held = sorted((one for one in summary["holdings"] if one["shares"]), key=lambda one: -abs(one["value"]))
    if held:
        rows = table("Holding", "Shares", "Value", "Position", "Profit")
        for one in held[:MOST_HOLDINGS]:
            weight = percent(one["position"], signed=False)
            rows.add_row(
                one["symbol"], shares(one["shares"]), number(one["value"]), weight, number(one["profit"])
            )
        if rest := held[MOST_HOLDINGS:]:
            rows.add_row(f"{len(rest):,} more", "", number(sum(one["value"] for one in rest)))
        yield rows
    yield f"Now {position(round(summary['position'], 2))}, with cash of {number(summary['cash'])}."


def _decision(summary: dict[str, Any], part: dict[str, Any]) -> Iterator[RenderableType]:
    decision = part["decision"]
    upcoming = "" if summary["state"] == "closed" else f"Next decision: {_next_decision(part)}."
    if summary["agent"] == "none":
        yield upcoming
        return
    chance = (
        ""
        if decision["probability"] is None
        else f"; the probability of long was {decision['probability']:.0%}"
    )
    target = position(round(decision["target"], 2))
    yield f"Decided on {decision['date']} to be {target}{chance}. {upcoming}"
    rows = table("Bot", "Advice", "Weight")
    bots = sorted(decision["bots"].items(), key=lambda bot: -bot[1]["weight"])
    for name, bot in bots[:MOST_BOTS]:
        rows.add_row(name, advice(decision, name), percent(bot["weight"], signed=False))
    if rest := bots[MOST_BOTS:]:
        rows.add_row(f"{len(rest):,} more", "", percent(sum(bot["weight"] for _, bot in rest), signed=False))
    yield rows


def _basket(parts: list[dict[str, Any]]) -> Table:
    rows = table("Part", "Equity", "P(long)", "Top bot", "Next decision")
    for part in parts:
        if decision := part["decision"]:
            top = max(decision["bots"], key=lambda bot: decision["bots"][bot]["weight"])
            chance = percent(decision["probability"], signed=False, digits=0)
            rows.add_row(part["symbol"], number(part["equity"]), chance, top, _next_decision(part))
        else:
            rows.add_row(part["symbol"], number(part["equity"]), "", "", "not open yet")
    return rows


def _next_decision(part: dict[str, Any]) -> str:
    return orders.next_decision(part) or f"in {count(part['bars_to_decision'], 'bar')}"


def _result(summary: dict[str, Any]) -> Table:
    rows = table("", "Equity", "Return", "Sharpe", "Drawdown")
    for label, equity, figures in (
        (orders.subject(summary), summary["equity"], summary["metrics"]),
        (summary["benchmark"], summary["buy_and_hold_equity"], summary["buy_and_hold"]),
    ):
        rows.add_row(
            f"{label} (ruined)" if figures["ruined"] else label,
            number(equity),
            percent(figures["total_return"]),
            number(figures["sharpe"]),
            percent(figures["max_drawdown"]),
        )
    return rows
