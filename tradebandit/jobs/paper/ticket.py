"""What a person should place before the next open: orders, and resting stops and targets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from tradebandit.engine import Floats
from tradebandit.jobs.paper.account import Level
from tradebandit.jobs.paper.replay import PartReplay
from tradebandit.ledger.book import STOP, TAKE, TRAIL
from tradebandit.ledger.panel import CLOSE
from tradebandit.markets.trading.accounts import BotAccounts, CopyAccounts, PositionAccounts
from tradebandit.trading.sheet import nearly_whole

LEAST_WEIGHT = 0.005
"""A bot with less say than this is not named, and its exits get no resting order of their own."""


class Order(TypedDict):
    symbol: str
    side: str
    shares: float
    """Estimated at the last close, which is its `price`."""
    price: float
    at: str
    date: Any
    position: float
    """What the symbol will then be of its part's equity."""
    target: float
    reason: str
    asked_by: list[str]


@dataclass(frozen=True, eq=False)
class Stakes:
    """What the bots that an account follows will hold in their own accounts after the next open."""

    bots: list[str]
    weights: Floats
    """(bots,)"""
    shares: Floats
    """(bots, symbols), adjusted, for an equity of 1."""
    ordered: Floats
    """(bots, symbols): 1 where a bot buys, and −1 where it sells."""


def stakes_of(replay: PartReplay, advice: list[float]) -> Stakes:
    """`advice` is that of the latest decision, which is all that an agent with one position hears."""
    (strategy, accounts), panel = replay.in_turn[-1], replay.panel
    if isinstance(accounts, PositionAccounts):
        shares = np.array(advice)[:, None] / panel.prices[CLOSE, :, -1]
        return Stakes(strategy.bots, np.ones(len(shares)), shares, np.zeros_like(shares))
    track = accounts.track
    tape, bots = track.tape(), np.arange(len(track.bots))
    weights = (bots == 0).astype(float)
    if isinstance(accounts, CopyAccounts):
        chosen, units = strategy.choices[-1], tape.equity[:, [track.decisions[-1] - tape.first, -1]]
        weights = (chosen if chosen.ndim else bots == chosen) * units[:, 1] / units[:, 0].clip(1e-300)
    shares, ordered = np.zeros((2, len(bots), panel.symbols))
    due = tape.fills[tape.fills["bar"] > panel.last]
    shares[tape.fills["lane"], tape.fills["symbol"]] = tape.fills["held"]
    ordered[due["lane"], due["symbol"]] = np.sign(due["shares"])
    return Stakes(
        strategy.bots,
        weights / max(weights.sum(), 1e-300),
        shares / tape.equity[:, -1:].clip(1e-300),
        ordered,
    )


def orders(replay: PartReplay, advice: list[float]) -> list[Order]:
    statement, panel = replay.statement, replay.panel
    if not len(statement.orders):
        return []
    stakes, held, found = stakes_of(replay, advice), statement.last_shares / statement.equity[-1], []
    columns = replay.sheet.columns(statement.orders)
    for place, made in enumerate(statement.orders):
        row = {name: values[place] for name, values in columns.items()}
        symbol, side, heard = made["symbol"], np.sign(made["shares"]), stakes.weights >= LEAST_WEIGHT
        asking = heard & (stakes.ordered[:, symbol] == side)
        if not asking.any():
            asking = heard & (
                (stakes.shares[:, symbol] - held[symbol]) * side * panel.prices[CLOSE, symbol, -1] > 1e-9
            )
        order = Order(
            symbol=row["symbol"],
            side=str(row["side"]),
            shares=row["shares"],
            price=float(replay.closes[symbol]),
            at="close" if panel.closes_only[symbol] else "open",
            date=panel.dates[-1],
            position=row["position"],
            target=row["target"],
            reason=row["reason"],
            asked_by=[stakes.bots[bot] for bot in np.argsort(-stakes.weights, kind="stable") if asking[bot]],
        )
        found.append(order)
    return found


def levels(replay: PartReplay, as_of: int | None) -> list[Level]:
    """Each beside the part's stored one, which is from the close `as_of`."""
    same_day = as_of == replay.panel.times[-1]
    before = {_key(level): level for level in replay.part.levels if same_day or level["change"] != "cancel"}
    if before and as_of is not None and not same_day:
        for key in _fired(replay, as_of):
            before.pop(key, None)
    standing = _standing(replay)
    for level in standing:
        old = before.pop(_key(level), None)
        if old and old["change"] != "cancel":
            same = np.allclose([old["price"], old["shares"]], [level["price"], level["shares"]], 1e-5, 0)
            level["change"] = "move" if not same else old["change"] if same_day else "keep"
    return standing + [{**old, "change": "cancel"} for old in before.values()]


def _key(level: Level) -> tuple[str, ...]:
    return level["symbol"], level["kind"], level["side"], level["bot"]


def _fired(replay: PartReplay, as_of: int) -> Iterator[tuple[str, ...]]:
    """The keys of the levels that were reached after that close. Only a bot's own fills tell whose it was."""
    strategy, accounts = replay.in_turn[-1]
    fills = accounts.track.tape().fills
    for fill in fills[(fills["bar"] > replay.bar(as_of)) & np.isin(fills["reason"], (STOP, TRAIL, TAKE))]:
        kind, side = "take" if fill["reason"] == TAKE else "stop", "buy" if fill["shares"] > 0 else "sell"
        yield replay.part.symbols[fill["symbol"]], kind, side, strategy.bots[fill["lane"]]


def _standing(replay: PartReplay) -> list[Level]:
    (strategy, accounts), panel, statement = replay.in_turn[-1], replay.panel, replay.statement
    distances = [[said.options[kind] for kind in ("stop", "trail", "take")] for said in strategy.said]
    if isinstance(accounts, PositionAccounts) or np.isinf(distances).all():
        return []
    stakes, held = stakes_of(replay, []), statement.last_shares
    held[statement.orders["symbol"]] = statement.orders["held"]
    through, scale = stakes.weights[:, None] * stakes.shares, panel.quoted[:, -1]
    found = []
    for bot in np.flatnonzero(np.isfinite(distances).any(axis=1) & (stakes.weights >= LEAST_WEIGHT)):
        prices = BotAccounts(replace(accounts.track, learning=0), np.array([bot])).levels()[1]
        for symbol, kind in np.argwhere(np.isfinite(prices)):
            whole = np.count_nonzero(through[:, symbol]) == 1
            shares = (
                abs(held[symbol] if whole else through[bot, symbol] * statement.next_equity) / scale[symbol]
            )
            if replay.settings.whole_shares:
                shares = nearly_whole(shares) if whole else np.floor(shares)
            if shares:
                level = Level(
                    symbol=replay.part.symbols[symbol],
                    kind="take" if kind else "stop",
                    side="sell" if through[bot, symbol] > 0 else "buy",
                    price=float(prices[symbol, kind] * scale[symbol]),
                    shares=float(shares),
                    bot=strategy.bots[bot],
                    change="set",
                    estimated=bool(stakes.ordered[bot, symbol] * through[bot, symbol] > 0),
                )
                found.append(level)
    return found
