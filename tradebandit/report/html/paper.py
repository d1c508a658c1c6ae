"""The page of a paper account: the next orders first, then the account so far."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tradebandit.report import orders
from tradebandit.report.figures import advice, count, number, percent, position, shares
from tradebandit.report.html import palette, prices
from tradebandit.report.html.account import EquityCurve, drawdowns, ledger, returns, weights
from tradebandit.report.html.equity import HOLDING, curve, log_figure
from tradebandit.report.html.page import Chart, Page, Row, Section, Table, Tile, facts
from tradebandit.report.metrics import MAIN, TRIPS, unsigned
from tradebandit.runs import SavedRun

MOST_ROWS = 200
FILES = ("rounds.csv", "trades.csv", "actions.csv", "growth.csv")


def page(run: SavedRun) -> Page:
    tables = {file: run.table(file) for file in FILES if run.has(file)}
    booked, summary = run.table("equity.csv"), run.result
    if "state" not in summary:
        summary = _as_now(summary) | {"caught_up": int(booked["caught_up"].sum())}
    units = booked[["equity", "buy_and_hold"]] / summary["starting_cash"]
    unrestated = booked.assign(unit=units["equity"], buy_and_hold_unit=units["buy_and_hold"])
    return page_of(summary, {"growth.csv": unrestated} | tables)


def page_of(summary: dict[str, Any], tables: Mapping[str, pd.DataFrame]) -> Page:
    parts, settings, money = summary["parts"], summary["settings"], prices.money(summary["parts"])
    ahead: list[Chart | Table] = [*_ticket(summary), *_holdings(summary)]
    so_far, why = list[Chart | Table](), list[Chart | Table]()
    if summary["as_of"]:
        so_far = _so_far(summary, tables, money)
    if summary["as_of"] and summary["agent"] != "none":
        rounds = tables["rounds.csv"].fillna(0.0)
        colours = weights.colours(rounds)
        why.append(_reasons(parts, colours))
        if rounds["date"].nunique() > 1:
            symbols = [part["symbol"] for part in parts if part["decision"]]
            why.append(weights.chart(rounds, symbols, colours, summary["agent"]))
    assumptions: list[Chart | Table] = [ledger.rules(settings, money), facts("Settings", settings)]
    if notes := [Row([entry["time"][:10], entry["note"]]) for entry in summary["notes"][::-1][:MOST_ROWS]]:
        assumptions.insert(0, Table("Notes", "", (), notes))
    samples = [part["source"] for part in parts if part["source"].startswith("sample:")]
    blocks = {"Next": ahead, "The account so far": so_far, "Why": why, "Assumptions": assumptions}
    return Page(
        summary["name"],
        f"Paper account · {orders.heading(summary)}",
        summary["sentence"],
        _tiles(summary, money),
        [Section(title, own) for title, own in blocks.items()],
        [*orders.warnings(summary), *(f"{source} is sample data." for source in samples)],
    )


def _as_now(summary: dict[str, Any]) -> dict[str, Any]:
    """A report that was saved before accounts had deposits, exits or portfolios."""
    cash, closes = summary["starting_cash"], {part["symbol"]: part["close"] for part in summary["parts"]}
    added = {
        **dict.fromkeys(["last_run", "unsent", "pending_deposit", "expected"]),
        "symbols": list(closes),
        "benchmark": HOLDING,
        "holdings": [],
        "levels": [],
        "total_return": summary["equity"] / cash - 1,
        "buy_and_hold_return": summary["buy_and_hold_equity"] / cash - 1,
        "next_orders": [
            order | {"price": closes[order["symbol"]], "asked_by": [], "reason": "signal"}
            for order in summary["next_orders"]
        ],
    }
    return summary | added


def _tiles(summary: dict[str, Any], money: str) -> list[Tile]:
    due, upcoming = summary["next_orders"], summary["next_decision"] or ""
    estimate = "estimated" if summary.get("next_decision_estimated") else ""
    first = Tile("Next order", count(len(due), "order") if due else "None", "", palette.SECOND)
    if len(due) == 1:
        first = Tile(
            "Next order",
            due[0]["side"].title(),
            f"{orders.size(due[0]['shares'])} of {due[0]['symbol']}",
            palette.SECOND,
        )
    unknown = "None" if summary.get("state") == "closed" else "by bars"
    held = position(round(summary["position"], 2))
    benchmark = summary["benchmark"].replace(HOLDING, HOLDING.capitalize())
    return [
        first,
        Tile("Next decision", upcoming[:10] or unknown, f"{upcoming[11:]} {estimate}".strip()),
        Tile("Position now", held, f"{number(summary['cash'])} {money} uninvested"),
        Tile("Equity", number(summary["equity"]), percent(summary["total_return"]), palette.AGENT),
        Tile(
            benchmark,
            number(summary["buy_and_hold_equity"]),
            percent(summary["buy_and_hold_return"]),
            palette.HOLDING,
        ),
    ]


def _ticket(summary: dict[str, Any]) -> list[Table]:
    found = []
    if due := summary["next_orders"]:
        head = ["Order", "Symbol", "Shares", "Last close", "Then", "Asked by"]
        caption = f"For the next {due[0]['at']}, sales first. Shares are estimated at the last close."
        found.append(Table("Orders", caption, head, [Row(orders.cells(one), style="strong") for one in due]))
    if summary["levels"]:
        rows = [
            Row([one["symbol"], orders.level(one)], style="" if one["change"] == "keep" else "strong")
            for one in summary["levels"]
        ]
        found.append(
            Table("Stops and targets", "The orders that should rest with a broker tomorrow.", (), rows)
        )
    return found


def _holdings(summary: dict[str, Any]) -> list[Table]:
    traded = sorted((one for one in summary["holdings"] if one["trades"]), key=lambda one: -abs(one["value"]))
    rows = [
        Row(
            [
                one["symbol"],
                shares(one["shares"]),
                number(one["value"]),
                unsigned(one["position"]),
                number(one["profit"]),
            ],
            style="" if one["shares"] else "faint",
        )
        for one in traded[:MOST_ROWS]
    ]
    caption = "At the last close. The profit is that of all its trades, after fees."
    return (
        [Table("Holdings", caption, ["Symbol", "Shares", "Value", "Position", "Profit"], rows)]
        if rows
        else []
    )


def _reasons(parts: list[dict[str, Any]], colours: dict[str, str]) -> Table:
    rows = [
        Row(
            [name, part["symbol"], advice(part["decision"], name), unsigned(bot["weight"])],
            colours.get(name, palette.OTHER),
        )
        for part in parts
        if part["decision"]
        for name, bot in sorted(part["decision"]["bots"].items(), key=lambda bot: -bot[1]["weight"])
    ]
    decided = max(part["decision"]["date"] for part in parts if part["decision"])
    caption = f"What each bot advised at the latest decision, on {decided}, and how much say it had."
    if len(rows) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} of {len(rows):,}."
    return Table("Reasons", caption, ["Bot", "On", "Advice", "Weight"], rows[:MOST_ROWS])


def _so_far(summary: dict[str, Any], tables: Mapping[str, pd.DataFrame], money: str) -> list[Chart | Table]:
    table, cash = tables["growth.csv"], summary["starting_cash"]
    if len(table) < 2:
        return []
    own, held = (cash * table[key].to_numpy(float) for key in ("unit", "buy_and_hold_unit"))
    account = EquityCurve(orders.subject(summary), table["date"].to_numpy(), own, held, summary["benchmark"])
    traces = [
        t for name, values, colour in account.pair for t in curve(name, account.times, values, colour, 1.8)
    ]
    blocks: list[Chart | Table] = [
        Chart(
            "Equity",
            _caption(summary, len(table), set(tables["actions.csv"]["kind"])),
            {"": log_figure(traces, money)},
        )
    ]
    if summary["expected"]:
        blocks.append(Table("Against its backtest", "", (), [Row([orders.expectation(summary["expected"])])]))
    forms = MAIN | {key: TRIPS[key] for key in ("round_trips", "win_rate")}
    keys = [
        key for key in forms if summary["metrics"].get(key) is not None and key not in ("ruined", "regret")
    ]
    rows = [
        Row([name, *(forms[key][1](figures.get(key)) for key in keys)], colour)
        for (name, _, colour), figures in zip(
            account.pair, (summary["metrics"], summary["buy_and_hold"]), strict=True
        )
    ]
    blocks += [
        Table(f"Against {account.benchmark}", "", ["", *(forms[key][0] for key in keys)], rows),
        *drawdowns.blocks(account),
        returns.monthly(account),
        ledger.fills(tables["trades.csv"].drop(columns="target", errors="ignore"), account.name),
    ]
    if len(actions := tables["actions.csv"]):
        blocks.append(
            ledger.newest(
                "Dividends, splits, deposits and corrections",
                count(len(actions), "event"),
                actions,
                "actions.csv",
            )
        )
    return blocks


def _caption(summary: dict[str, Any], bars: int, kinds: set[str]) -> str:
    said = ["After costs."]
    if kinds & {"deposit", "withdrawal"}:
        said.append("It is the growth of the starting cash, so no deposit or withdrawal moves it.")
    if "correction" in kinds:
        said.append("It is drawn on the corrected prices; equity.csv has what was booked on each day.")
    if late := summary["caught_up"]:
        said.append(f"Of {count(bars, 'bar')}, {late:,} were caught up later, not booked on their day.")
    return " ".join(said)
