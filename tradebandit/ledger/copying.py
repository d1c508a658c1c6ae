"""A real account that copies bots: one bot alone, or an agent's blend of several.

The account has a stake in each bot's own account. A decision sets the stakes, and until the next one every
fill of a bot is copied in proportion.
"""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Ints, folder_kernel, step
from tradebandit.ledger.book import AT_CLOSE, AT_GAP, AT_OPEN, GONE, INSIDE, REBALANCE, Book, Record, Rules
from tradebandit.ledger.broker import DUST, accrued, execute, fill, order, revalue, rounded, scale_at
from tradebandit.ledger.marking import PAID_IN, close_down, mark, mark_after_fills
from tradebandit.ledger.panel import CLOSE, DELISTED, OPEN, Panel
from tradebandit.ledger.results import Outputs, Walked, begin, collect, keep, tally
from tradebandit.ledger.stakes import (
    Choices,
    Stakes,
    Tape,
    choose,
    narrowed,
    net_orders,
    next_event,
    restake,
    rewind,
    take_in,
    unseen,
)
from tradebandit.ledger.walking import NO_COSTS
from tradebandit.ledger.withdrawals import payable, raise_cash

SMALL = 0.01
"""A blend's order waits to grow while under 1% of the equity and a fixed fee takes over 1% of it."""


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
    stakes = Stakes.of(bots, panel.symbols)

    def run(book: Book, outputs: Outputs) -> None:
        _copy_lanes(panel, rules, NO_COSTS, tape, chosen, stakes, book, outputs, int(last))

    return collect(run, panel, book, first, last, rows, marks, summaries, fills)


@step
def _least_order(rules: Rules, account: Record, active: Ints) -> float:
    """The value from which an order is worth its fee. A lone bot's orders are all placed."""
    fixed = max(rules.commission, rules.min_fee) if len(active) > 1 else 0.0
    return min(fixed / SMALL, SMALL * account.equity)


@step
def _stop_sparing(blend: np.ndarray) -> None:
    for symbol in range(len(blend)):
        blend[symbol].spared = 0.0


@step
def _loses_spared(blend: np.ndarray) -> bool:
    """Whether the bots leave a symbol that was spared a trade. The others would then keep cash idle."""
    for symbol in range(len(blend)):
        own = blend[symbol]
        if abs(own.spared) > DUST * abs(own.ordered) and (own.shares + own.spared) * own.shares <= 0:
            return True
    return False


@step
def _spare(blend: np.ndarray, holdings: np.ndarray, quotes: np.ndarray, equity: float, band: float) -> bool:
    """Whether the account, once it has copied the orders in hand, may stay as far from the blend as it is."""
    apart = net = 0.0
    for symbol in range(len(blend)):
        own = blend[symbol]
        own.spared = holdings[symbol].shares + own.ordered - own.shares
        apart, net = apart + abs(own.spared) * quotes[symbol], net + own.spared * quotes[symbol]
    return (apart + abs(net)) / 2 <= (band + 1e-12) * equity


@step
def _place_orders(
    rules: Rules,
    account: Record,
    holdings: np.ndarray,
    blend: np.ndarray,
    active: Ints,
    quotes: np.ndarray,
    band: float,
) -> None:
    """Order what the bots have traded, and the rest too if that is further than `band` from the stakes."""
    equity = account.equity
    everything = band < np.inf and not _spare(blend, holdings, quotes, equity, band)
    if everything or _loses_spared(blend):
        _stop_sparing(blend)
    least = _least_order(rules, account, active) if band >= 0 else 0.0
    for symbol in range(len(holdings)):
        own, holding = blend[symbol], holdings[symbol]
        if own.largest and len(active) == 1:
            # A lone bot's order is placed as it was given, so that this account's own cash limits it.
            own.spared = 0.0
            order(account, holding, own.target, own.reason)
            continue
        shares = own.shares + own.spared if own.holders else 0.0
        abandoned = holding.shares != 0 and not own.holders and band < np.inf
        worthwhile = abs(shares - holding.shares) * quotes[symbol] >= least or not shares
        if worthwhile and (own.largest or abandoned or (everything and own.holders)):
            reason = own.reason if own.largest else REBALANCE
            order(account, holding, shares * quotes[symbol] / equity, reason)


@step
def _copy_exit(
    panel: Panel,
    rules: Rules,
    account: Record,
    holdings: np.ndarray,
    fills: np.ndarray,
    bar: int,
    done: Record,
    shares: float,
) -> None:
    """Trade `shares` at the moment and the price of a bot's fill on `bar`."""
    symbol, holding = done.symbol, holdings[done.symbol]
    revalue(panel, account, holdings, OPEN, bar)
    account.equity += holding.shares * (done.quote - panel.prices[OPEN, symbol, bar])
    holding.reason, holding.target = done.reason, (holding.shares + shares) * done.quote / account.equity
    scale = scale_at(panel, symbol, bar)
    fill(rules, account, holding, fills, bar, done.phase, symbol, shares, done.quote, scale)


@step
def _copy_exits(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    stakes: Stakes,
    active: Ints,
    account: Record,
    holdings: np.ndarray,
    fills: np.ndarray,
    bar: int,
    phase: int,
) -> None:
    """Those of `bar`, up to that phase."""
    least = max(_least_order(rules, account, active), DUST * abs(account.equity))
    for bot in active:
        for index in unseen(tape, stakes, bot, bar, phase):
            done = tape.fills[index]
            symbol, copied = done.symbol, stakes.bots[bot].units * done.shares
            own, held = stakes.blend[symbol], holdings[symbol].shares
            own.holders += np.int64(done.held != 0) - np.int64(stakes.shares[bot, symbol] != 0)
            take_in(stakes, bot, done)
            own.shares += copied
            shares = np.sign(copied) * rounded(rules, abs(copied), scale_at(panel, symbol, bar))
            closes = not own.holders or (held + shares) * own.shares < 0
            if held if closes else abs(shares) * done.quote > least:
                _copy_exit(panel, rules, account, holdings, fills, bar, done, -held if closes else shares)


@step
def _sell_delisted(
    panel: Panel, rules: Rules, account: Record, holdings: np.ndarray, fills: np.ndarray, bar: int
) -> None:
    """What no chosen bot holds, but the account does, since its sale found no open."""
    for symbol in range(len(holdings)):
        holding = holdings[symbol]
        if holding.shares and panel.status[symbol, bar] == DELISTED:
            holding.reason, holding.target = GONE, 0.0
            quote, scale = panel.prices[CLOSE, symbol, bar], scale_at(panel, symbol, bar)
            fill(rules, account, holding, fills, bar, INSIDE, symbol, -holding.shares, quote, scale)


@step
def _trade(
    panel: Panel,
    rules: Rules,
    tape: Tape,
    stakes: Stakes,
    active: Ints,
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
    before, per_unit = account.equity, account.per_unit
    deposit = rules.deposits[close] if close < len(rules.deposits) and before > 0 else 0.0
    emptied = deposit < 0 and payable(panel, rules, account, holdings, field, bar) + deposit <= DUST * before
    if emptied:
        for symbol in range(len(holdings)):
            order(account, holdings[symbol], 0.0, REBALANCE)
    else:
        account.cash, account.equity = account.cash + deposit, before + deposit
        equity = max(account.equity, 1e-300)
        moved = restake(panel, rules, tape, stakes, active, bar, equity, decided)
        netted = AT_CLOSE if rules.at_close else AT_OPEN if len(active) == 1 else AT_GAP
        net_orders(tape, stakes, active, bar, netted, equity)
        band = -1.0 if deposit else band if moved else np.inf
        _place_orders(rules, account, holdings, stakes.blend, active, panel.prices[field, :, bar], band)
        if deposit < 0:
            raise_cash(panel, rules, account, holdings, field, bar)
    if account.due:
        execute(panel, rules, account, holdings, outputs.fills, bar)
        _sell_delisted(panel, rules, account, holdings, outputs.fills, bar)
    if emptied:
        outputs.path[PAID_IN, bar] = -max(account.equity, 0.0)
        return max(account.equity, 0.0) * per_unit
    # A deposit buys its units before the costs of investing it, and a withdrawal sells them after its costs.
    if deposit > 0:
        account.per_unit *= before / (before + deposit)
    elif deposit < 0 and account.equity > 0:
        account.per_unit *= (account.equity - deposit) / account.equity
    outputs.path[PAID_IN, bar] = deposit
    return np.nan


@step
def _next_deposit(rules: Rules, start: int, end: int) -> int:
    for bar in range(start, min(end, len(rules.deposits))):
        if rules.deposits[bar]:
            return bar
    return end


@step
def _copy_lane(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    tape: Tape,
    choices: Choices,
    stakes: Stakes,
    book: Book,
    outputs: Outputs,
    last: int,
    lane: int,
) -> None:
    path, fills, first, real = outputs.path, outputs.fills, choices.bars[0], min(last, len(panel.times) - 1)
    last = real if rules.at_close else last
    delay, phase = (0, AT_CLOSE) if rules.at_close else (1, AT_OPEN)
    account, holdings, active = book.accounts[lane], book.holdings[lane], stakes.chosen[:0]
    rewind(tape, stakes)
    begin(rules, book, lane, path, first)
    bar, round = mark(panel, rules, account, holdings, path, first, first), 0
    cash, tallied = account.equity, False
    while account.equity > 0:
        if not rules.at_close:
            if bar == real:
                tally(panel, account, outputs, first, real, cash)
                tallied = True
            if bar == last:
                break
            account.cash += accrued(panel, rules, account.cash, account.shorted, bar + 1)
        decided = round < len(choices.bars) and choices.bars[round] == bar
        if decided:
            active = stakes.chosen[: choose(tape, choices, stakes, lane, round, bar + delay, phase)]
            round += 1
        band = narrowed(choices.band, stakes, active) if bar > first else 0.0
        left = _trade(panel, rules, tape, stakes, active, account, holdings, outputs, bar, decided, band)
        if left >= 0:
            close_down(panel, account, holdings, path, fills, no_costs, bar + delay, INSIDE, left)
            break
        if rules.at_close:
            mark_after_fills(panel, rules, no_costs, account, holdings, path, fills, first, bar)
            if bar == last or account.equity <= 0:
                break
            account.cash += accrued(panel, rules, account.cash, account.shorted, bar + 1)
        end = real if bar < real else last
        if round < len(choices.bars):
            end = min(end, choices.bars[round])
        end = bar + 1 if account.due else max(bar + 1, next_event(tape, stakes, active, end))
        end, alive = _next_deposit(rules, bar + 1, end), True
        if end > bar + 1:
            bar = mark(panel, rules, account, holdings, path, bar + 1, end - 1)
            account.cash += accrued(panel, rules, account.cash, account.shorted, end)
            alive = account.equity > 0
        if alive:
            for moment in range(AT_GAP, AT_CLOSE):
                _copy_exits(panel, rules, tape, stakes, active, account, holdings, fills, end, moment)
            bar = mark(panel, rules, account, holdings, path, end, end)
        if account.equity <= 0:
            close_down(panel, account, holdings, path, fills, no_costs, bar, INSIDE, 0.0)
    if not tallied:
        tally(panel, account, outputs, first, real, cash)
    keep(rules, outputs, lane, last)


@folder_kernel
def _copy_lanes(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    tape: Tape,
    choices: Choices,
    stakes: Stakes,
    book: Book,
    outputs: Outputs,
    last: int,
) -> None:
    for lane in range(len(book.accounts)):
        _copy_lane(panel, rules, no_costs, tape, choices, stakes, book, outputs, last, lane)
