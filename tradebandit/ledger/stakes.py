"""An account's stakes in the bots' own accounts, and the blend of shares that those add up to."""

from typing import NamedTuple

import numpy as np

from tradebandit.engine import Floats, Ints, step
from tradebandit.ledger.book import AT_OPEN, Record, Rules, in_order
from tradebandit.ledger.broker import DUST, accrued
from tradebandit.ledger.panel import CLOSE, OPEN, Panel

STAKE = np.dtype([
    ("units", "f8"),  # how many copies of the bot's account it holds
    ("weight", "f8"),
    ("worth", "f8"),  # of one copy, before the orders in hand
    ("next", "i8"),  # the bot's first fill that has not been seen
], align=True)  # fmt: skip
BLEND = np.dtype([
    ("shares", "f8"),  # held through all the stakes
    ("holders", "i8"),
    ("ordered", "f8"),  # the part of the shares that the bots' orders in hand add
    ("spared", "f8"),  # what the account holds beyond the shares, because the band spared it a trade
    ("largest", "f8"),  # the value of the largest order in hand, whose target and reason follow
    ("target", "f8"),
    ("reason", "i8"),
], align=True)  # fmt: skip


class Tape(NamedTuple):
    """What some bots did in their own accounts."""

    first: int
    equity: Floats
    """(bots, bars from `first` on)"""
    fills: np.ndarray
    """Bot by bot."""
    starts: Ints
    """Where each bot's fills begin, and where the last one's end."""

    @classmethod
    def of(cls, first: int, equity: Floats, fills: np.ndarray) -> "Tape":
        fills = in_order(fills)
        return cls(int(first), equity, fills, fills["lane"].searchsorted(np.arange(len(equity) + 1)))


class Choices(NamedTuple):
    bars: Ints
    weights: Floats
    """(lanes, rounds, bots); with no bots where `arms` holds the choices."""
    arms: Ints
    """(lanes, rounds)"""
    band: float


class Stakes(NamedTuple):
    """Room for one lane at a time."""

    bots: np.ndarray
    """Of `STAKE`."""
    chosen: Ints
    """It begins with the bots that have a stake: the `active` of the steps below."""
    shares: Floats
    """(bots, symbols): what each holds in its own account."""
    blend: np.ndarray
    """(symbols,) of `BLEND`"""

    @classmethod
    def of(cls, bots: int, symbols: int) -> "Stakes":
        places, shares = np.zeros(bots, np.int64), np.zeros((bots, symbols))
        return cls(np.zeros(bots, STAKE), places, shares, np.zeros(symbols, BLEND))


@step
def rewind(tape: Tape, stakes: Stakes) -> None:
    for symbol in range(len(stakes.blend)):
        stakes.blend[symbol].spared = 0.0
    for bot in range(len(stakes.bots)):
        stakes.bots[bot].units, stakes.bots[bot].next = 0.0, tape.starts[bot]
        for symbol in range(len(stakes.blend)):
            stakes.shares[bot, symbol] = 0.0


@step
def unseen(tape: Tape, stakes: Stakes, bot: int, bar: int, phase: int) -> range:
    """The places of the bot's next fills, up to that phase of `bar`."""
    start = end = stakes.bots[bot].next
    while end < tape.starts[bot + 1] and tape.fills[end].bar <= bar and tape.fills[end].phase <= phase:
        end += 1
    return range(start, end)


@step
def take_in(stakes: Stakes, bot: int, done: Record) -> None:
    """`done` is the bot's next fill."""
    stakes.shares[bot, done.symbol] = done.held
    stakes.bots[bot].next += 1


@step
def choose(tape: Tape, choices: Choices, stakes: Stakes, lane: int, round: int, bar: int, phase: int) -> int:
    """Bring the chosen bots up to just before that phase of `bar`. Returns how many they are."""
    count, blends = 0, choices.weights.shape[2] > 0
    for bot in range(len(stakes.bots)):
        stake = stakes.bots[bot]
        stake.weight = choices.weights[lane, round, bot] if blends else bot == choices.arms[lane, round]
        if stake.weight <= DUST:
            stake.units = 0.0
            continue
        stakes.chosen[count] = bot
        count += 1
        while stake.next < tape.starts[bot + 1]:
            done = tape.fills[stake.next]
            if done.bar > bar or (done.bar == bar and done.phase >= phase):
                break
            take_in(stakes, bot, done)
    return count


@step
def narrowed(band: float, stakes: Stakes, active: Ints) -> float:
    """The band closes as one bot takes all the weight, or the last few percent would never be traded."""
    for bot in active:
        band = min(band, 2 * (1 - stakes.bots[bot].weight))
    return max(band, 0.0)


@step
def _appraise(panel: Panel, rules: Rules, tape: Tape, stakes: Stakes, bot: int, bar: int) -> float:
    """What the bot's own account is worth just before its orders on `bar`."""
    if rules.at_close:
        worth = tape.equity[bot, bar - tape.first]
        for index in range(stakes.bots[bot].next, tape.starts[bot + 1]):
            done = tape.fills[index]
            if done.bar > bar:
                break
            worth += done.fee + done.shares * (done.price - done.quote)
        return worth
    cash, shorted, opened = tape.equity[bot, bar - 1 - tape.first], 0.0, 0.0
    for symbol in range(stakes.shares.shape[1]):
        shares = stakes.shares[bot, symbol]
        if shares:
            value = shares * panel.prices[CLOSE, symbol, bar - 1]
            cash, shorted = cash - value, shorted - min(value, 0.0)
            opened += shares * panel.prices[OPEN, symbol, bar]
    return cash + accrued(panel, rules, cash, shorted, bar) + opened


@step
def restake(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    stakes: Stakes,
    active: Ints,
    bar: int,
    equity: float,
    decided: bool,
) -> bool:
    """Scale the stakes to the equity. Returns whether a decision or a ruin has changed their proportions."""
    before = after = moved = 0.0
    for bot in active:
        stake = stakes.bots[bot]
        stake.worth = max(_appraise(panel, rules, tape, stakes, bot, bar), 0.0)
        before += stake.units * stake.worth
        after += stake.weight * (stake.worth > 0)
    for bot in active:
        stake = stakes.bots[bot]
        held = stake.units * stake.worth / before if before > 0 else 0.0
        share = stake.weight / after if decided else held
        moved += abs(share - held) + (stake.units > 0 and stake.worth == 0)
        stake.units = share * equity / stake.worth if stake.worth > 0 else 0.0
    return moved > DUST


@step
def net_orders(tape: Tape, stakes: Stakes, active: Ints, bar: int, latest_phase: int, equity: float) -> None:
    """Take in the bots' orders on `bar`, and add up what the stakes then hold."""
    blend = stakes.blend
    for symbol in range(len(blend)):
        own = blend[symbol]
        own.shares, own.holders, own.ordered, own.largest = 0.0, 0, 0.0, 0.0
    for bot in active:
        stake = stakes.bots[bot]
        for index in unseen(tape, stakes, bot, bar, latest_phase):
            done = tape.fills[index]
            take_in(stakes, bot, done)
            own, value = blend[done.symbol], abs(stake.units * done.shares * done.quote)
            own.ordered += stake.units * done.shares
            if value > max(own.largest, DUST * equity):
                own.largest, own.target, own.reason = value, done.target, done.reason
        for symbol in range(len(blend)):
            shares = stakes.shares[bot, symbol]
            if shares:
                blend[symbol].shares += stake.units * shares
                blend[symbol].holders += 1


@step
def next_event(tape: Tape, stakes: Stakes, active: Ints, end: int) -> int:
    """The first close, up to `end`, by which an active bot has left a trade or placed an order."""
    for bot in active:
        index = stakes.bots[bot].next
        if index < tape.starts[bot + 1]:
            end = min(end, tape.fills[index].bar - (tape.fills[index].phase == AT_OPEN))
    return end
