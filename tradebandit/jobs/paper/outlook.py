"""Where an account stands, and what comes next."""

import json
from collections.abc import Iterable
from typing import Any, TypedDict

import pandas as pd

from tradebandit.data import calendars, clock
from tradebandit.data.timeline import DAILY, is_overdue
from tradebandit.formats import stamp
from tradebandit.jobs.paper import ticket
from tradebandit.jobs.paper.account import Account, Level, Listing, Part, State
from tradebandit.jobs.paper.journal import Journal
from tradebandit.jobs.paper.replay import PartReplay, Replay
from tradebandit.report.figures import count
from tradebandit.schedule import NANOSECONDS, PERIODS, Spacing
from tradebandit.trading.wording import some_names


class Outlook(TypedDict):
    state: State
    symbols: list[str]
    as_of: Any
    equity: float
    buy_and_hold_equity: float
    unsupervised_equity: float | None
    total_return: float
    """Of a unit, so that deposits do not count."""
    buy_and_hold_return: float
    cash: float
    position: float
    shares: float | None
    holdings: list[dict[str, Any]]
    pending_deposit: float
    next_order: dict[str, Any] | None
    next_orders: list[dict[str, Any]]
    """Each is a `ticket.Order`, with the `probability` and the `bots` of the latest decision."""
    levels: list[Level]
    next_decision: Any
    next_decision_estimated: bool
    """Whether no calendar says that a bar will come then."""
    parts: list[dict[str, Any]]


def of_account(journal: Journal, account: Account, replay: Replay | None) -> Outlook:
    """There is no `replay` until the account has opened."""
    replays = {one.part.name: one for one in (replay.parts if replay else ())}
    parts = [
        _of_part(journal, replays[part.name]) if part.balance else _unopened(account, part)
        for part in account.parts
    ]

    def given(key: str) -> list[Any]:
        return [part[key] for part in parts if part[key] is not None]

    goes_on, equity, cash = account.state != "closed", sum(given("equity")), sum(given("cash"))
    orders = sorted(
        (order for part in parts for order in part.pop("orders")), key=lambda order: order["side"] == "buy"
    )
    upcoming = min(given("next_decision"), default=None) if goes_on else None
    return Outlook(
        state=account.state,
        symbols=[listing.name for listing in account.listings],
        as_of=max(given("as_of"), default=None),
        equity=equity,
        buy_and_hold_equity=(
            replay.benchmark.equity[-1] if replay and account.benchmark else sum(given("buy_and_hold_equity"))
        ),
        unsupervised_equity=sum(given("unsupervised_equity")) if account.settings.supervisor else None,
        total_return=replay.sheet.units[-1] - 1 if replay else 0.0,
        buy_and_hold_return=replay.benchmark.units[-1] - 1 if replay else 0.0,
        cash=cash,
        position=_position(equity, cash),
        shares=parts[0]["shares"] if len(parts) == 1 else None,
        holdings=replay.sheet.holdings() if replay else [],
        pending_deposit=sum(float(one.rules.deposits[-1:].sum()) for one in replays.values())
        if goes_on
        else 0.0,
        next_order=orders[0] if orders else None,
        next_orders=orders,
        levels=[level for part in account.parts for level in part.levels],
        next_decision=upcoming,
        next_decision_estimated=any(
            part["next_decision_estimated"] for part in parts if part["next_decision"] == upcoming
        ),
        parts=parts,
    )


def staleness(
    newest: Iterable[tuple[Listing, Any]], until: pd.Timestamp | None, what: str = "prices"
) -> str | None:
    """Which symbols' newest bars are too old for now, or for `until`, in a sentence."""
    now = clock.now()
    today = min(filter(None, [now.tz_localize(None), until]))
    stale = {one.name: bar for one, bar in newest if _is_stale(one, bar, today, now)}
    if not stale:
        return None
    oldest = min(stale.values())
    age = count((today - oldest).days, "day")
    return f"The {what} of {some_names(list(stale))} are stale, ending on {stamp(oldest)} ({age} old)."


def _is_stale(listing: Listing, newest: pd.Timestamp, today: pd.Timestamp, now: pd.Timestamp) -> bool:
    if listing.kind == "yahoo" and calendars.knows_holidays(listing.exchange, newest):
        due = calendars.next_trading_day(listing.exchange, newest + calendars.DAY)
        return due <= today and calendars.accepted_at(listing.exchange, listing.timezone, due) <= now
    return is_overdue(newest, listing.bars_per_year, today)


def _position(equity: float, cash: float) -> float:
    return round(1 - cash / equity, 12) if equity > 0 else 0.0


def _about(part: Part) -> dict[str, Any]:
    return {"symbol": part.name, "source": part.listings[0].source, "currency": part.listings[0].currency}


def _unopened(account: Account, part: Part) -> dict[str, Any]:
    return {
        **_about(part),
        **dict.fromkeys(["equity", "buy_and_hold_equity", "cash"], account.part_cash),
        "unsupervised_equity": account.part_cash if account.settings.supervisor else None,
        **dict.fromkeys(["as_of", "close", "decision", "next_order", "bars_to_decision"]),
        "position": 0.0,
        "shares": 0.0,
        "next_decision": account.settings.start,
        "next_decision_estimated": True,
        "orders": [],
    }


def _of_part(journal: Journal, replay: PartReplay) -> dict[str, Any]:
    part, balance, single = replay.part, replay.part.balance, replay.panel.symbols == 1
    assert balance
    latest = journal.latest_decision(part.name)
    advice, weights = json.loads(latest["advice"]), json.loads(latest["weights"])
    reasons = zip(part.strategies[latest["strategy"]].bots, advice, weights, strict=False)
    why = {
        "probability": latest["probability"] if single else None,
        "bots": {bot: {"advice": said, "weight": weight} for bot, said, weight in reasons},
    }
    if replay.settings.supervisor:
        why["vetoed"] = part.vetoed
    target = latest["position"] if latest["target"] is None else latest["target"]
    orders = (
        [] if replay.account.state == "closed" else [{**one, **why} for one in ticket.orders(replay, advice)]
    )
    return {
        **_about(part),
        "as_of": pd.Timestamp(balance.as_of),
        "equity": balance.equity,
        "buy_and_hold_equity": balance.buy_and_hold,
        "unsupervised_equity": part.unsupervised_equity,
        "cash": balance.cash,
        "position": _position(balance.equity, balance.cash),
        "shares": balance.shares[0] if single else None,
        "close": replay.closes[0] if single else None,
        "decision": {
            "date": pd.Timestamp(latest["date"]),
            "position": latest["position"],
            "target": target,
            **why,
        },
        "next_order": orders[0] if orders else None,
        **_next_decision(replay),
        "orders": orders,
    }


def _next_decision(replay: PartReplay) -> dict[str, Any]:
    """Only daily bars on a known exchange have a calendar, so any other date is an estimate."""
    calendar = replay.universe.calendar
    daily = calendar.bars_per_year > DAILY and not calendar.intraday
    exchange = calendar.exchange or (calendars.ALWAYS_OPEN if calendar.bars_per_year == 365 else None)
    date, bars = _due(replay, exchange, daily)
    estimated = date is not None and not (daily and calendars.knows_holidays(exchange, date))
    return {"next_decision": date, "next_decision_estimated": estimated, "bars_to_decision": bars}


def _due(replay: PartReplay, exchange: str | None, daily: bool) -> tuple[pd.Timestamp | None, int | None]:
    """The date, and for a spacing in bars how many are left."""
    strategy, calendar = replay.part.strategies[-1], replay.universe.calendar
    spacing, as_of = Spacing.parse(strategy.spacing or "1bars"), pd.Timestamp(calendar.times[-1])
    if spacing.unit in PERIODS:
        end = pd.Timestamp(calendar.period_end(spacing.unit).astype("M8[ns]"))
        return calendars.last_trading_day(exchange, end) if daily else end, None
    if spacing.unit == "bars":
        day, left = as_of, spacing.steps - (replay.panel.last - replay.bar(strategy.start)) % spacing.steps
        for _ in range(left if daily else 0):
            day = calendars.next_trading_day(exchange, day + calendars.DAY)
        return day if daily else None, left
    step = spacing.steps * NANOSECONDS[spacing.unit]
    point = pd.Timestamp(strategy.start + ((as_of.value - strategy.start) // step + 1) * step)
    return calendars.next_trading_day(exchange, point.ceil("D")) if daily else point, None
