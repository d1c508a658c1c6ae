"""A real account that copies bots: one bot alone, or an agent's blend of several.

The account has a stake in each bot's own account. A decision sets the stakes, and until the next one every
fill of a bot is copied in proportion.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tradebandit.engine import Floats, Ints, folder_kernel, step
from tradebandit.ledger.book import AT_CLOSE, AT_GAP, AT_OPEN, REBALANCE, Book, Record, Rules
from tradebandit.ledger.broker import DUST, accrued, execute, fee_of, fill, order, revalue, rounded, scale_at
from tradebandit.ledger.marking import PAID_IN, UNIT, close_down, mark
from tradebandit.ledger.panel import CLOSE, OPEN, Panel
from tradebandit.ledger.results import Outputs, Walked, begin, collect, keep, tally
from tradebandit.ledger.walking import NO_COSTS

STAKE = np.dtype([
    ("units", "f8"),  # how many copies of the bot's account it holds
    ("weight", "f8"),
    ("worth", "f8"),  # of one copy, before the orders in hand
    ("next", "i8"),  # the bot's first fill that has not been seen
], align=True)  # fmt: skip
BLEND = np.dtype([
    ("shares", "f8"),  # held through all the stakes
    ("holders", "i8"),
    ("target", "f8"),  # as the bot asked for it
    ("largest", "f8"),  # of the bots' orders in hand, by value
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
        return cls(int(first), equity, fills, fills["lane"].searchsorted(np.arange(len(equity) + 1)))


class Choices(NamedTuple):
    bars: Ints
    weights: Floats
    """(lanes, rounds, bots); with no bots where `arms` holds the choices."""
    arms: Ints
    """(lanes, rounds)"""
    band: float


class Scratch(NamedTuple):
    stakes: np.ndarray
    active: Ints
    """The bots with a stake, and then −1."""
    shares: Floats
    """(bots, symbols): what each holds in its own account."""
    blend: np.ndarray


def copy(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    decisions: Ints,
    choices: np.ndarray,
    book: Book,
    band: float = 0.0,
    last: int | None = None,
    *,
    rows: Sequence[int] = (),
    marks: Ints | None = None,
    summaries: bool = False,
    fills: bool = False,
) -> Walked:
    """Carry each lane from the close of the first decision. The other arguments are those of `walk`.

    `choices` are bots, (lanes, rounds), or their weights, (lanes, rounds, bots). A change of weights is not
    traded for while the account is within `band` of it.
    """
    first, last = int(decisions[0]), panel.last if last is None else last
    bots, blends = len(tape.equity), choices.ndim == 3
    chosen = Choices(
        np.ascontiguousarray(decisions, np.int64),
        np.require(choices, np.float64, ["C", "W"]) if blends else np.empty((0, 0, 0)),
        np.empty((0, 0), np.int32) if blends else np.require(choices, np.int32, ["C", "W"]),
        float(band),
    )
    scratch = Scratch(
        np.zeros(bots, STAKE),
        np.zeros(bots + 1, np.int64),
        np.zeros((bots, panel.symbols)),
        np.zeros(panel.symbols, BLEND),
    )

    def run(book: Book, outputs: Outputs) -> None:
        _copy_lanes(panel, rules, NO_COSTS, tape, chosen, scratch, book, outputs, int(last))

    return collect(run, panel, book, first, last, rows, marks, summaries, fills)


@step
def _choose(
    tape: Tape, choices: Choices, scratch: Scratch, lane: int, round: int, bar: int, phase: int
) -> None:
    """Make the chosen bots the active ones, as they stood before that phase of `bar`."""
    count = 0
    blends = choices.weights.shape[2] > 0
    for bot in range(len(scratch.stakes)):
        stake = scratch.stakes[bot]
        stake.weight = choices.weights[lane, round, bot] if blends else bot == choices.arms[lane, round]
        if stake.weight <= DUST:
            stake.units = 0.0
            continue
        scratch.active[count] = bot
        count += 1
        while stake.next < tape.starts[bot + 1]:
            done = tape.fills[stake.next]
            if done.bar > bar or (done.bar == bar and done.phase >= phase):
                break
            scratch.shares[bot, done.symbol] = done.held
            stake.next += 1
    scratch.active[count] = -1


@step
def _appraise(panel: Panel, rules: Rules, tape: Tape, scratch: Scratch, bot: int, bar: int) -> float:
    """What the bot's own account is worth just before its orders on `bar`."""
    if rules.at_close:
        worth = tape.equity[bot, bar - tape.first]
        for index in range(scratch.stakes[bot].next, tape.starts[bot + 1]):
            done = tape.fills[index]
            if done.bar > bar:
                break
            worth += done.fee + done.shares * (done.price - done.quote)
        return worth
    cash, shorted, opened = tape.equity[bot, bar - 1 - tape.first], 0.0, 0.0
    for symbol in range(scratch.shares.shape[1]):
        shares = scratch.shares[bot, symbol]
        if shares:
            value = shares * panel.prices[CLOSE, symbol, bar - 1]
            cash, shorted = cash - value, shorted - min(value, 0.0)
            opened += shares * panel.prices[OPEN, symbol, bar]
    return cash + accrued(panel, rules, cash, shorted, bar) + opened


@step
def _restake(
    panel: Panel, rules: Rules, tape: Tape, scratch: Scratch, bar: int, equity: float, decided: bool
) -> bool:
    """Scale the stakes to the equity. Returns whether a decision has changed their proportions."""
    before = after = moved = 0.0
    for bot in scratch.active:
        if bot < 0:
            break
        stake = scratch.stakes[bot]
        stake.worth = max(_appraise(panel, rules, tape, scratch, bot, bar), 0.0)
        before += stake.units * stake.worth
        after += stake.weight * (stake.worth > 0)
    for bot in scratch.active:
        if bot < 0:
            break
        stake = scratch.stakes[bot]
        held = stake.units * stake.worth / before if before > 0 else 0.0
        share = stake.weight / after if decided else held
        moved += abs(share - held)
        stake.units = share * equity / stake.worth if stake.worth > 0 else 0.0
    return moved > DUST


@step
def _net_orders(tape: Tape, scratch: Scratch, bar: int, latest_phase: int, equity: float) -> None:
    """Take in the bots' orders on `bar`, and add up what the stakes then hold."""
    blend = scratch.blend
    for symbol in range(len(blend)):
        blend[symbol].shares, blend[symbol].holders, blend[symbol].largest = 0.0, 0, 0.0
    for bot in scratch.active:
        if bot < 0:
            break
        stake = scratch.stakes[bot]
        for index in range(stake.next, tape.starts[bot + 1]):
            done = tape.fills[index]
            if done.bar > bar or done.phase > latest_phase:
                break
            scratch.shares[bot, done.symbol], stake.next = done.held, index + 1
            own, value = blend[done.symbol], abs(stake.units * done.shares * done.quote)
            if value > max(own.largest, DUST * equity):
                own.largest, own.target, own.reason = value, done.target, done.reason
        for symbol in range(len(blend)):
            shares = scratch.shares[bot, symbol]
            if shares:
                blend[symbol].shares += stake.units * shares
                blend[symbol].holders += 1


@step
def _raise_cash(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, field: int, bar: int
) -> None:
    """Lower the targets, so that the sales for a withdrawal also pay their costs and are whole shares."""
    equity, costs = account.equity, 0.0
    for _ in range(8):
        kept, costs = equity - costs, 0.0
        for symbol in range(len(holdings)):
            quote, scale = panel.prices[field, symbol, bar], scale_at(panel, symbol, bar)
            sold = holdings[symbol].shares - holdings[symbol].target * kept / quote
            if sold > 0 and holdings[symbol].shares > 0:
                sold = min(-rounded(rules, -sold, scale), holdings[symbol].shares)
                costs += sold * quote * rules.slippage + fee_of(
                    rules, sold, quote * (1 - rules.slippage), scale
                )
            holdings[symbol].change = sold
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        if holding.change > 0 and holding.shares > 0:
            holding.target = (holding.shares - holding.change) * panel.prices[field, symbol, bar] / equity


@step
def _place_orders(
    panel: Panel,
    account: Record,
    holdings: np.ndarray,
    scratch: Scratch,
    field: int,
    bar: int,
    band: float,
) -> None:
    """Order what the bots have traded, and the rest too if that is further than `band` from the stakes."""
    blend, equity, alone = scratch.blend, account.equity, scratch.active[1] < 0
    apart = net = 0.0
    for symbol in range(len(holdings)):
        if not blend[symbol].largest:
            off = (blend[symbol].shares - holdings[symbol].shares) * panel.prices[field, symbol, bar] / equity
            apart, net = apart + abs(off), net + off
    everything = (apart + abs(net)) / 2 > band + 1e-12
    for symbol in range(len(holdings)):
        own, holding = blend[symbol], holdings[symbol]
        target = own.shares * panel.prices[field, symbol, bar] / equity if own.holders else 0.0
        if own.largest:
            # A lone bot's order is placed as it was given, so that this account's own cash limits it.
            order(account, holding, own.target if alone else target, own.reason)
        elif (everything and own.holders) or (holding.shares and not own.holders and band < np.inf):
            order(account, holding, target, REBALANCE)


@step
def _copy_exits(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    scratch: Scratch,
    account: Record,
    holdings: np.ndarray,
    fills: np.ndarray,
    bar: int,
) -> None:
    for bot in scratch.active:
        if bot < 0:
            break
        stake = scratch.stakes[bot]
        for index in range(stake.next, tape.starts[bot + 1]):
            done = tape.fills[index]
            if done.bar > bar or done.phase == AT_CLOSE:
                break
            symbol = done.symbol
            own, holding, scale = scratch.blend[symbol], holdings[symbol], scale_at(panel, symbol, bar)
            own.holders += np.int64(done.held != 0) - np.int64(scratch.shares[bot, symbol] != 0)
            scratch.shares[bot, symbol], stake.next = done.held, index + 1
            own.shares += stake.units * done.shares
            shares = np.sign(done.shares) * rounded(rules, abs(stake.units * done.shares), scale)
            if not own.holders or (holding.shares + shares) * own.shares < 0:
                shares = -holding.shares
            if abs(shares) * done.quote > DUST * account.equity or (shares and not own.holders):
                account.equity = account.cash
                for other in range(len(holdings)):
                    price = done.quote if other == symbol else panel.prices[OPEN, other, bar]
                    account.equity += holdings[other].shares * price
                holding.reason = done.reason
                holding.target = (holding.shares + shares) * done.quote / account.equity
                fill(
                    rules,
                    account,
                    holding,
                    fills,
                    bar,
                    done.phase,
                    symbol,
                    shares,
                    done.quote,
                    scale,
                )


@step
def _next_event(tape: Tape, scratch: Scratch, end: int) -> int:
    """The first close, up to `end`, by which an active bot has left a trade or placed an order."""
    for bot in scratch.active:
        if bot < 0:
            break
        index = scratch.stakes[bot].next
        if index < tape.starts[bot + 1]:
            end = min(end, tape.fills[index].bar - (tape.fills[index].phase == AT_OPEN))
    return end


@step
def _trade(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    scratch: Scratch,
    account: Record,
    holdings: np.ndarray,
    outputs: Outputs,
    close: int,
    decided: bool,
    band: float,
) -> float:
    """Fill all that follows from the close of bar `close`.

    Returns NaN or, if a withdrawal has emptied the account, a unit's last value.
    """
    bar, field = (close, CLOSE) if rules.at_close else (close + 1, OPEN)
    revalue(panel, account, holdings, field, bar)
    deposit = rules.deposits[close] if close < len(rules.deposits) and account.equity > 0 else 0.0
    emptied = deposit < 0 and account.equity + deposit <= DUST * account.equity
    if emptied:
        for symbol in range(len(holdings)):
            order(account, holdings[symbol], 0.0, REBALANCE)
    else:
        if deposit:
            account.per_unit *= account.equity / (account.equity + deposit)
            account.cash, account.equity = account.cash + deposit, account.equity + deposit
        equity = max(account.equity, 1e-300)
        moved = _restake(panel, rules, tape, scratch, bar, equity, decided)
        netted = AT_CLOSE if rules.at_close else AT_OPEN if scratch.active[1] < 0 else AT_GAP
        _net_orders(tape, scratch, bar, netted, equity)
        _place_orders(
            panel, account, holdings, scratch, field, bar, -1.0 if deposit else band if moved else np.inf
        )
        if deposit < 0:
            _raise_cash(panel, rules, account, holdings, field, bar)
    if account.due:
        execute(panel, rules, account, holdings, outputs.fills, bar)
    outputs.path[PAID_IN, bar] = -account.equity if emptied else deposit
    return max(account.equity, 0.0) * account.per_unit if emptied else np.nan


@folder_kernel
def _copy_lanes(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    tape: Tape,
    choices: Choices,
    scratch: Scratch,
    book: Book,
    outputs: Outputs,
    last: int,
) -> None:
    path, first, real = outputs.path, choices.bars[0], min(last, len(panel.times) - 1)
    last = real if rules.at_close else last
    for lane in range(len(book.accounts)):
        account, holdings = book.accounts[lane], book.holdings[lane]
        for bot in range(len(scratch.stakes)):
            scratch.stakes[bot].units, scratch.stakes[bot].next = 0.0, tape.starts[bot]
            for symbol in range(len(holdings)):
                scratch.shares[bot, symbol] = 0.0
        begin(book, lane, path, first, len(rules.deposits) > 0)
        bar, round = mark(panel, rules, account, holdings, path, first, first), 0
        cash, unit, tallied = account.equity, path[UNIT, first], False
        while account.equity > 0:
            if not rules.at_close:
                if bar == real:
                    tally(panel, account, outputs, first, real, cash)
                    tallied = True
                if bar == last:
                    break
                account.cash += accrued(panel, rules, account.cash, account.shorted, bar + 1)
            due, decided = (
                bar + (not rules.at_close),
                round < len(choices.bars) and choices.bars[round] == bar,
            )
            if decided:
                _choose(tape, choices, scratch, lane, round, due, AT_CLOSE if rules.at_close else AT_OPEN)
                round += 1
            band = choices.band if bar > first else 0.0
            left = _trade(panel, rules, tape, scratch, account, holdings, outputs, bar, decided, band)
            if left >= 0:
                close_down(
                    panel, account, holdings, path, outputs.fills, no_costs, due, path.shape[1] - 1, left
                )
                break
            if rules.at_close:
                mark(panel, rules, account, holdings, path, bar, bar)
                path[UNIT, first] = unit  # the first fee counts in the first return
                if bar == last:
                    break
                account.cash += accrued(panel, rules, account.cash, account.shorted, bar + 1)
            end = min(
                choices.bars[round] if round < len(choices.bars) else last, real if bar < real else last
            )
            end = bar + 1 if account.due else max(bar + 1, _next_event(tape, scratch, end))
            for later in range(bar + 1, min(end, len(rules.deposits))):
                if rules.deposits[later]:
                    end = later
                    break
            alive = True
            if end > bar + 1:
                bar = mark(panel, rules, account, holdings, path, bar + 1, end - 1)
                account.cash += accrued(panel, rules, account.cash, account.shorted, end)
                alive = account.equity > 0
            if alive:
                _copy_exits(panel, rules, tape, scratch, account, holdings, outputs.fills, end)
                bar = mark(panel, rules, account, holdings, path, end, end)
            if account.equity <= 0:
                close_down(
                    panel, account, holdings, path, outputs.fills, no_costs, bar, path.shape[1] - 1, 0.0
                )
        if not tallied:
            tally(panel, account, outputs, first, real, cash)
        if rules.at_close and last + 1 < path.shape[1]:
            for each in range(len(path)):
                path[each, last + 1] = path[each, last]
        keep(outputs, lane)
