"""The page of a paper account: the next order first, then the account so far."""

from typing import Any

from tradebandit.report.figures import advice, count, number, percent, position, shares, spacing
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import Account, drawdowns, ledger, returns, weights
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Page, Row, Section, Table, Tile, facts
from tradebandit.report.metrics import METRIC_FORMS, unsigned
from tradebandit.runs import SavedRun

MOST_ROWS = 200


def page(run: SavedRun) -> Page:
    summary = run.result
    parts, settings, money = summary["parts"], summary["settings"], prices.money(summary["parts"])
    sections = [Section("Next", [_orders(parts)])]
    if summary["as_of"]:
        rounds = run.table("rounds.csv")
        colours = weights.colours(rounds)
        sections = [
            Section("Next", [_orders(parts), _reasons(parts, colours)]),
            Section("The account so far", _so_far(run, money)),
        ]
        symbols = [part["symbol"] for part in parts if part["decision"]]
        if rounds["date"].nunique() > 1:
            sections.append(Section("Why", [weights.chart(rounds, symbols, colours, summary["agent"])]))
    notes = [Row([entry["time"], entry["note"]]) for entry in summary["notes"][::-1][:MOST_ROWS]]
    assumptions = [ledger.rules(settings, money), facts("Settings", settings)]
    sections.append(Section("Assumptions", assumptions + [Table("Notes", "", (), notes)] * bool(notes)))
    samples = [part["source"] for part in parts if part["source"].startswith("sample:")]
    return Page(
        summary["name"],
        f"Paper account · {summary['agent']} on {prices.title(parts)}, every {spacing(settings['spacing'])}"
        + f" · as of {summary['as_of']}" * bool(summary["as_of"]),
        summary["sentence"],
        _tiles(summary, money),
        sections,
        [summary["stale"]] * bool(summary["stale"]) + [f"{source} is sample data." for source in samples],
    )


def _tiles(summary: dict[str, Any], money: str) -> list[Tile]:
    orders, order = summary["next_orders"], summary["next_order"]
    if len(orders) == 1:
        first = Tile(
            "Next order",
            order["side"].title(),
            f"about {shares(order['shares'])} shares",
            palette.SECOND,
        )
    else:
        first = Tile("Next order", count(len(orders), "order") if orders else "None", "", palette.SECOND)
    return [
        first,
        Tile(
            "Next decision",
            (summary["next_decision"] or "by bars")[:10],
            (summary["next_decision"] or "")[11:],
        ),
        Tile("Position now", position(summary["position"]), f"{number(summary['cash'])} {money} uninvested"),
        Tile(
            "Equity",
            number(summary["equity"]),
            percent(summary["metrics"].get("total_return")),
            palette.AGENT,
        ),
        Tile(
            "Buy-and-hold",
            number(summary["buy_and_hold_equity"]),
            percent(summary["buy_and_hold"].get("total_return")),
            palette.HOLDING,
        ),
    ]


def _orders(parts: list[dict[str, Any]]) -> Table:
    rows = []
    for part in sorted(parts, key=lambda part: not part["next_order"]):
        order, decision = part["next_order"], part["decision"]
        rows.append(Row([
            part["symbol"],
            f"{order['side']} {shares(order['shares'])} at the {order['at']}" if order else "none",
            position(part["position"]),
            position(decision["position"]) if decision else "not open yet",
            unsigned(decision and decision["probability"]),
            decision["date"] if decision else "",
            part["next_decision"] or f"in {count(part['bars_to_decision'] or 0, 'bar')}",
            number(part["equity"]),
        ], style="strong" * bool(order)))  # fmt: skip
    head = ["Symbol", "Order", "Now", "Decided", "Chance of long", "Decided on", "Next decision", "Equity"]
    return Table("Orders", "Shares are estimated at the last close. Nothing is sent.", head, rows)


def _reasons(parts: list[dict[str, Any]], colours: dict[str, str]) -> Table:
    rows = [
        Row(
            [
                name,
                *[part["symbol"]] * (len(parts) > 1),
                advice(part["decision"], name),
                unsigned(bot["weight"]),
            ],
            colours.get(name, palette.OTHER),
        )
        for part in parts
        if part["decision"]
        for name, bot in sorted(part["decision"]["bots"].items(), key=lambda bot: -bot[1]["weight"])
    ]
    caption = "What each bot advised at the latest decision, and how much say it had."
    caption += f" These are the first {MOST_ROWS} of {len(rows):,}." * (len(rows) > MOST_ROWS)
    return Table(
        "Reasons", caption, ["Bot", *["Symbol"] * (len(parts) > 1), "Advice", "Weight"], rows[:MOST_ROWS]
    )


def _so_far(run: SavedRun, money: str) -> list[Chart | Table]:
    summary, table = run.result, run.table("equity.csv")
    account = Account(
        summary["agent"],
        table["date"].to_numpy(),
        table["equity"].to_numpy(float),
        table["buy_and_hold"].to_numpy(float),
    )
    if len(table) < 2:
        return []
    traces = [
        t for name, values, colour in account.pair for t in curve(name, account.times, values, colour, 1.8)
    ]
    caption = "After costs."
    if late := int(table["caught_up"].sum()):
        caption += f" Of {count(len(table), 'bar')}, {late:,} were caught up later, not booked on their day."
    keys = [key for key in METRIC_FORMS if key in summary["metrics"] and key != "ruined"]
    rows = [
        Row([name, *(METRIC_FORMS[key][1](figures[key]) if key in figures else "" for key in keys)], colour)
        for (name, _, colour), figures in zip(
            account.pair, (summary["metrics"], summary["buy_and_hold"]), strict=True
        )
    ]
    blocks: list[Chart | Table] = [
        Chart("Equity", caption, {"": log_figure(traces, money)}),
        Table(f"Against {HOLDING}", "", ["", *(METRIC_FORMS[key][0] for key in keys)], rows),
        *drawdowns.blocks(account),
        returns.monthly(account),
        ledger.fills(run.table("trades.csv"), account.name),
    ]
    if len(actions := run.table("actions.csv")):
        blocks.append(
            ledger.newest("Dividends and splits", count(len(actions), "event"), actions, "actions.csv")
        )
    return blocks
