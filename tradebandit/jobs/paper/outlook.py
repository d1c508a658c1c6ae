"""Where an account stands and what comes next, read from its state and not from its history."""

import json
from typing import Any

import pandas as pd

from tradebandit.data import calendars, clock
from tradebandit.data.timeline import DAILY, is_overdue
from tradebandit.formats import stamp
from tradebandit.jobs.paper.account import Account, Part, Standing
from tradebandit.jobs.paper.booking import side
from tradebandit.jobs.paper.journal import Journal
from tradebandit.markets.one_symbol import ledger
from tradebandit.report.figures import count
from tradebandit.schedule import NANOSECONDS, Spacing

MOST_NAMED = 6


def of_account(journal: Journal, account: Account) -> dict[str, Any]:
    parts = [_of_part(journal, account, part) for part in account.parts]
    orders = [part["next_order"] for part in parts if part["next_order"]]

    def given(key: str) -> list[Any]:
        return [part[key] for part in parts if part[key] is not None]

    return {
        "as_of": max(given("as_of"), default=None),
        "equity": sum(given("equity")),
        "buy_and_hold_equity": sum(given("buy_and_hold_equity")),
        "unsupervised_equity": sum(given("unsupervised_equity")) if account.settings.supervisor else None,
        "cash": sum(given("cash")),
        "position": sum(given("position")) / len(parts),
        "shares": parts[0]["shares"] if len(parts) == 1 else None,
        "next_order": orders[0] if orders else None,
        "next_orders": orders,
        "next_decision": min(given("next_decision"), default=None),
        "parts": parts,
    }


def staleness(
    newest: list[tuple[Part, pd.Timestamp]], until: pd.Timestamp | None, what: str = "prices"
) -> str | None:
    """Which parts' newest bars are too old for now, or for `until`, in a sentence."""
    now = clock.now()
    today = min(filter(None, [now.tz_localize(None), until]))
    stale = {part.symbol: bar for part, bar in newest if _is_stale(part, bar, today, now)}
    if not stale:
        return None
    names = ", ".join(stale) if len(stale) <= MOST_NAMED else count(len(stale), "symbol")
    oldest = min(stale.values())
    age = count((today - oldest).days, "day")
    return f"The {what} of {names} are stale, ending on {stamp(oldest)} ({age} old)."


def _is_stale(part: Part, newest: pd.Timestamp, today: pd.Timestamp, now: pd.Timestamp) -> bool:
    if part.kind == "yahoo":
        due = calendars.next_trading_day(part.exchange, newest + calendars.DAY)
        return due <= today and calendars.accepted_at(part.exchange, part.timezone, due) <= now
    return is_overdue(newest, part.bars_per_year, today)


def _of_part(journal: Journal, account: Account, part: Part) -> dict[str, Any]:
    about = {"symbol": part.symbol, "source": part.source, "currency": part.currency}
    standing, settings = part.standing, account.settings
    if standing is None:
        money: dict[str, Any] = dict.fromkeys(["equity", "buy_and_hold_equity", "cash"], account.part_cash)
        nothing = dict.fromkeys(["as_of", "close", "decision", "next_order", "bars_to_decision"])
        money["unsupervised_equity"] = account.part_cash if settings.supervisor else None
        return {**about, **money, **nothing, "position": 0.0, "shares": 0.0, "next_decision": settings.start}
    own, latest = standing.own, journal.latest_decision(part.symbol)
    close = standing.quotes[-1, ledger.CLOSE] * standing.scale
    reasons = zip(account.bots, json.loads(latest["advice"]), json.loads(latest["weights"]), strict=True)
    decision = {
        "date": pd.Timestamp(latest["date"]),
        "position": latest["position"],
        "probability": latest["probability"],
        "bots": {bot: {"advice": advice, "weight": weight} for bot, advice, weight in reasons},
    }
    if part.unsupervised:
        masked = (standing.learner.advice != part.unsupervised.learner.advice).any(axis=0)
        decision["vetoed"] = [
            bot
            for bot, vetoed in zip(account.bots, masked, strict=True)
            if vetoed and not decision["bots"][bot]["advice"]
        ]
    order = None
    if decision["position"] != own.position and own.equity > 0:
        costs = settings.fee_bps / 1e4, settings.slippage_bps / 1e4
        change = ledger.fill(own.cash, own.shares, decision["position"], close, costs)[1] - own.shares
        order = {
            "symbol": part.symbol,
            "side": str(side(change)),
            "shares": abs(change),
            "at": "close" if part.closes_only else "open",
            **decision,
        }
    date, bars = _next_decision(part, standing, settings.spacing_for(part.intraday))
    return {
        **about,
        "as_of": standing.as_of,
        "equity": own.equity,
        "buy_and_hold_equity": standing.holding.equity,
        "unsupervised_equity": part.unsupervised and part.unsupervised.own.equity,
        "cash": own.cash,
        "position": own.position,
        "shares": own.shares,
        "close": close,
        "decision": decision,
        "next_order": order,
        "next_decision": date,
        "bars_to_decision": bars,
    }


def _next_decision(
    part: Part, standing: Standing, spacing: Spacing
) -> tuple[pd.Timestamp | None, int | None]:
    """Its earliest date, and for a spacing in bars how many are left. Only daily bars have a calendar."""
    daily = part.bars_per_year > DAILY and not part.intraday
    exchange = part.exchange or (calendars.ALWAYS_OPEN if part.bars_per_year == 365 else None)
    if spacing.unit == "bars":
        day, left = standing.as_of, spacing.steps - len(standing.times) + 1
        for _ in range(left * daily):
            day = calendars.next_trading_day(exchange, day + calendars.DAY)
        return day if daily else None, left
    step = spacing.steps * NANOSECONDS[spacing.unit]
    point = pd.Timestamp(standing.first + ((standing.as_of.value - standing.first) // step + 1) * step)
    return calendars.next_trading_day(exchange, point.ceil("D")) if daily else point, None
