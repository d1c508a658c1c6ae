"""The one ledger: fills, costs and equity, and summaries of an equity path that can be joined.

Every account, in a backtest, a sweep or on paper, moves by `walk`.
"""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints, kernel
from tradebandit.schedule import DAY

# The columns of the quotes. The last two are what accrues from the close before to this one.
OPEN, CLOSE, INTEREST, BORROW = range(4)
# The columns of a walk's fills, which has a row a round. Sales are negative.
TRADED, PRICE, FEE = range(3)
# The columns of a summary. Amounts are shares of the equity at the start, and returns are net of interest.
GROWTH, PEAK, TROUGH, WORST_FALL, FEES, TRADES, INVESTED, REWARD, RETURNS, SQUARES, DOWNSIDE = range(11)
FIELDS = 11
BLOCK = 7
"""Rounds to a byte of recorded sides. Its lowest bit is the side held before them."""
RUIN_LOSS = 7.0
"""What a ruined shadow account loses: about the log of keeping a thousandth."""


@dataclass(frozen=True)
class Quotes:
    """All that the ledger needs of a symbol."""

    times: Ints
    """In nanoseconds."""
    table: Floats
    costs: tuple[float, float]
    """The fee and the slippage, as fractions."""

    @classmethod
    def of(
        cls,
        times: Ints,
        open: Floats,
        close: Floats,
        fee: float = 0.0,
        slippage: float = 0.0,
        borrow: float = 0.0,
        interest: float | Floats = 0.0,
    ) -> "Quotes":
        """`borrow` and `interest` are yearly. A bar accrues the rate that stood at the close before it."""
        years = np.diff(times, prepend=times[0]) / (365 * DAY)
        rate = np.roll(np.broadcast_to(interest, len(times)), 1)
        table = np.column_stack([open, close, rate * years, borrow * years])
        return cls(np.array(times, np.int64), table, (float(fee), float(slippage)))


@kernel
def fill(
    cash: float, shares: float, position: float, quote: float, costs: tuple[float, float]
) -> tuple[float, float, float, float]:
    """Trade to `position` times the equity at `quote`. Returns cash, shares, the price and the fee."""
    fee, slippage = costs
    wanted = position * max(cash + shares * quote, 0.0) / quote
    price = quote * (1 + slippage if wanted > shares else 1 - slippage)
    affordable = cash / (price * (1 + fee))
    if wanted > max(shares, 0.0) and wanted - shares >= affordable > -shares:
        return 0.0, shares + affordable, price, affordable * price * fee
    paid = abs(wanted - shares) * price * fee
    return cash - (wanted - shares) * price - paid, wanted, price, paid


@kernel
def walk(
    table: Floats,
    costs: tuple[float, float],
    decisions: Ints,
    positions: Floats,
    end: int,
    account: tuple[float, float, float],
    equity: Floats,
    fills: Floats,
) -> tuple[tuple[float, float, float], tuple[float, float, float]]:
    """Carry an account from the close of its first decision to the close of bar `end`.

    `account` is the position held, the cash and the shares. A decision for another position fills at the
    next open. This writes `equity`, from the first decision's bar on, and `fills`. It returns the account,
    and the fees, the number of fills and the summed absolute position.
    """
    held, cash, shares = account
    first = decisions[0]
    fees = trades = invested = 0.0
    value = equity[0] = cash + shares * table[first, CLOSE]
    for round in range(len(decisions)):
        last = decisions[round + 1] if round + 1 < len(decisions) else end
        fills[round, TRADED] = 0.0
        for bar in range(decisions[round] + 1, last + 1):
            if value > 0:
                cash += cash * table[bar, INTEREST]
                if shares < 0:
                    cash += shares * table[bar - 1, CLOSE] * table[bar, BORROW]
                if positions[round] != held:
                    held, before = positions[round], shares
                    cash, shares, price, paid = fill(cash, shares, held, table[bar, OPEN], costs)
                    fills[round, TRADED], fills[round, PRICE], fills[round, FEE] = (
                        shares - before,
                        price,
                        paid,
                    )
                    fees += paid
                    trades += shares != before
                invested += abs(held)
                value = cash + shares * table[bar, CLOSE]
                if value <= 0:
                    value = held = cash = shares = 0.0
            equity[bar - first] = value
    return (held, cash, shares), (fees, trades, invested)


@kernel
def summarise(equity: Floats, interest: Floats, summary: Floats) -> None:
    """Write the columns of `summary` that follow from an equity path that starts at 1."""
    peak = trough = worst_fall = 1.0
    returns = squares = downside = 0.0
    for bar in range(1, len(equity)):
        value = equity[bar]
        peak, trough = max(peak, value), min(trough, value)
        if value < worst_fall * peak:
            worst_fall = value / peak
        if equity[bar - 1] > 0:
            excess = value / equity[bar - 1] - 1 - interest[bar]
            returns += excess
            squares += excess * excess
            downside += min(excess, 0.0) ** 2
    summary[GROWTH], summary[PEAK], summary[TROUGH], summary[WORST_FALL] = (
        equity[-1],
        peak,
        trough,
        worst_fall,
    )
    summary[RETURNS], summary[SQUARES], summary[DOWNSIDE] = returns, squares, downside


@kernel
def _join(first: Floats, i: int, second: Floats, j: int, out: Floats, k: int) -> None:
    """Row k of `out` summarises the path of row i of `first` followed by that of row j of `second`."""
    growth, peak = first[i, GROWTH], first[i, PEAK]
    trough = growth * second[j, TROUGH]
    out[k, WORST_FALL] = min(first[i, WORST_FALL], second[j, WORST_FALL], trough / peak)
    out[k, TROUGH] = min(first[i, TROUGH], trough)
    out[k, PEAK] = max(peak, growth * second[j, PEAK])
    out[k, FEES] = first[i, FEES] + growth * second[j, FEES]
    out[k, GROWTH] = growth * second[j, GROWTH]
    for field in range(TRADES, FIELDS):
        out[k, field] = first[i, field] + second[j, field]


@kernel
def _empty_summaries(rows: int) -> Floats:
    summaries = np.zeros((rows, FIELDS))
    for row in range(rows):
        for field in range(FEES):
            summaries[row, field] = 1.0
    return summaries


@kernel
def walk_lanes(
    table: Floats,
    costs: tuple[float, float],
    decisions: Ints,
    positions: Floats,
    marks: Ints,
    summaries: Floats,
) -> Floats:
    """Walk each row of `positions` from cash. Returns its equity at `marks`, counted from the first decision.

    With rows in `summaries`, it summarises each path there too.
    """
    first, end = decisions[0], len(table) - 1
    equity, fills = np.empty(end - first + 1), np.empty((len(decisions), 3))
    interest = table[first:, INTEREST].copy()
    marked = np.empty((len(positions), len(marks)))
    for lane in range(len(positions)):
        _, tally = walk(table, costs, decisions, positions[lane], end, (0.0, 1.0, 0.0), equity, fills)
        for mark in range(len(marks)):
            marked[lane, mark] = equity[marks[mark]]
        if len(summaries):
            summarise(equity, interest, summaries[lane])
            summaries[lane, FEES], summaries[lane, TRADES], summaries[lane, INVESTED] = tally
    return marked


@kernel
def walk_moves(table: Floats, costs: tuple[float, float], decisions: Ints) -> tuple[Floats, Floats]:
    """Walk the four things that a long-or-cash account can do in a round: stay out, sell, buy, stay in.

    Returns their summaries, (rounds, 4, fields), and their growth within the round so far, (bars, 4).
    """
    rounds, first = len(decisions), decisions[0]
    summaries = _empty_summaries(4 * rounds).reshape((rounds, 4, FIELDS))
    growth = np.ones((len(table) - first, 4))
    equity, fills, side = np.empty(len(table) - first), np.empty((1, 3)), np.empty(1)
    interest = table[:, INTEREST].copy()
    for round in range(rounds):
        bar = decisions[round]
        end = decisions[round + 1] if round + 1 < rounds else len(table) - 1
        decision, path, accrued = decisions[round : round + 1], equity[: end - bar + 1], interest[bar:]
        for move in range(4):
            held, side[0] = float(move & 1), move >> 1
            account = (held, 1 - held, held / table[bar, CLOSE])
            _, tally = walk(table, costs, decision, side, end, account, path, fills)
            summary = summaries[round, move]
            summarise(path, accrued, summary)
            summary[FEES], summary[TRADES], summary[INVESTED] = tally
            for step in range(1, len(path)):
                growth[bar - first + step, move] = path[step]
    return summaries, growth


@kernel
def join_moves(moves: Floats, skipped: int, sides: Ints) -> Floats:
    """Summaries of long-or-cash lanes, exact to the bar, at the cost of one join a lane a block of rounds.

    `sides` is (blocks, lanes), and its first `skipped` rounds were played without money.
    """
    totals = _empty_summaries(sides.shape[1])
    nothing = _empty_summaries(4)
    paths = _empty_summaries(2 << BLOCK)
    for block in range(skipped // BLOCK, (skipped + len(moves) - 1) // BLOCK + 1):
        for field in range(FIELDS):
            paths[0, field] = paths[1, field] = nothing[0, field]
        for step in range(BLOCK):
            round = block * BLOCK + step - skipped
            options = moves[round] if 0 <= round < len(moves) else nothing
            known = 2 << step
            for code in range(known):
                held = code >> step if round > 0 else 0
                _join(paths, code, options, held + 2, paths, code + known)
                _join(paths, code, options, held, paths, code)
        for lane in range(sides.shape[1]):
            _join(totals, lane, paths, sides[block, lane], totals, lane)
    return totals


@kernel
def shadow_losses(
    table: Floats, costs: tuple[float, float], decisions: Ints, positions: Floats, accounts: Floats
) -> Floats:
    """Minus each shadow account's net log return in each finished round, (rounds, bots).

    `accounts` is (2, bots), the position held and its share of the equity. It ends as it stands at the
    last decision. A ruined account starts again from cash.
    """
    losses = np.zeros((len(decisions), len(positions)))
    equity, fills = np.empty(len(table) - decisions[0]), np.empty((1, 3))
    for bot in range(len(positions)):
        held, exposure = accounts[0, bot], accounts[1, bot]
        for round in range(len(decisions) - 1):
            bar, end = decisions[round], decisions[round + 1]
            account = (held, 1 - exposure, exposure / table[bar, CLOSE])
            decision, position = decisions[round : round + 1], positions[bot, round : round + 1]
            (held, _, shares), _ = walk(table, costs, decision, position, end, account, equity, fills)
            growth = equity[end - bar]
            losses[round, bot] = min(-np.log(growth), RUIN_LOSS)
            exposure = shares * table[end, CLOSE] / growth if growth > 0 else 0.0
        accounts[0, bot], accounts[1, bot] = held, exposure
    return losses
