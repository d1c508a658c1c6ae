"""Bring one symbol of an account up to the newest of its bars. Nothing is written here."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tradebandit.data import checks
from tradebandit.engine import Ints
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.paper import booking, deciding
from tradebandit.jobs.paper.account import Account, Learner, Purse, Standing
from tradebandit.jobs.paper.restatement import Restatement, compare, remembered
from tradebandit.jobs.paper.shares import Event, real_shares
from tradebandit.jobs.trading.symbols import Symbol
from tradebandit.markets.one_symbol.ledger import BORROW, CLOSE, INTEREST, OPEN, Quotes


@dataclass(frozen=True)
class Step:
    standing: Standing
    rows: dict[str, pd.DataFrame]
    """What to append to each of the journal's tables."""
    reward: float | None = None
    """For the decision that was pending, if its round is over."""
    notes: list[str] = field(default_factory=list)


def step(account: Account, symbol: Symbol, standing: Standing | None, accept: bool) -> Step:
    return _first_step(account, symbol) if standing is None else _next_step(account, symbol, standing, accept)


def _first_step(account: Account, symbol: Symbol) -> Step:
    track = deciding.advised_track(symbol)
    rounds, learner = deciding.decide(account, track, None)
    quotes, purse = _from(symbol.quotes, symbol.first), Purse(0.0, account.part_cash, 0.0, account.part_cash)
    bars, wanted = track.traded - symbol.first, rounds["position"].to_numpy(copy=True)
    standing, rows = _book(symbol, None, Restatement(), quotes, (purse, purse), bars, wanted, learner)
    return Step(standing, rows | {"decisions": rounds})


def _next_step(account: Account, symbol: Symbol, standing: Standing, accept: bool) -> Step:
    """`symbol` has at least one bar that is newer than `standing`."""
    times = symbol.quotes.times
    first_new = int(np.searchsorted(times, standing.times[-1], "right"))
    change = compare(symbol.name, standing, times[:first_new], symbol.quotes.table[:first_new, CLOSE], accept)
    if first_new < symbol.advice.warmup:
        raise TradebanditError(
            f"The bots need {symbol.advice.warmup} bars of {symbol.name} up to {stamp(standing.as_of)} to "
            f"warm up, but its prices now have {first_new}. Give it a longer history."
        )
    quotes, booked = _joined(standing, change, symbol.quotes, first_new), len(standing.times)
    due = deciding.due_bars(symbol, standing, times[first_new:])
    learner, wanted, reward = standing.learner, np.array([standing.learner.position]), None
    notes, decided = [change.note] if change.note else [], {}
    fresh = symbol.prices.bars.iloc[first_new - 1 :]
    usual_step = float(np.median(np.diff(times[-200:])))
    notes += (
        f"{symbol.name}: {note}" for note in checks.odd_moves(fresh, symbol.settings.reading, usual_step)
    )
    if len(due):
        whole = deciding.advised_track(symbol, first_new, first_new + due)
        rounds, learner = deciding.decide(
            account, deciding.continued(whole, learner, quotes, booked + due), learner
        )
        if abs(rounds["position"].iloc[0] - wanted[0]) > 1e-9:
            notes.append(
                f"The agent would no longer decide as it did on {stamp(standing.times[0])}; the "
                "decision stands. It has changed, or keeps what it learns outside its public arrays."
            )
        reward, decided = float(rounds["reward"].iloc[0]), {"decisions": rounds[1:]}
        wanted = np.append(wanted, rounds["position"][1:])
    money = _from(quotes, booked - 1)
    money.table[0, CLOSE] = standing.quotes[-1, CLOSE] * change.factor  # the close that was booked stands
    purses = standing.own, standing.holding
    after, rows = _book(symbol, standing, change, money, purses, np.append(0, due + 1), wanted, learner)
    if not len(due):
        after = replace(after, times=quotes.times, quotes=quotes.table)
    return Step(after, rows | decided, reward, notes)


def _from(quotes: Quotes, bar: int) -> Quotes:
    return replace(quotes, times=quotes.times[bar:], table=quotes.table[bar:].copy())


def _joined(standing: Standing, change: Restatement, source: Quotes, first_new: int) -> Quotes:
    """The booked bars of the pending round, then the new ones, all at the source's present scale."""
    booked, new = standing.quotes.copy(), source.table[first_new:].copy()
    booked[:, [OPEN, CLOSE]] *= change.factor
    _, ours, theirs = np.intersect1d(standing.times, source.times, assume_unique=True, return_indices=True)
    booked[ours, : CLOSE + 1] = source.table[theirs, : CLOSE + 1]
    # If the source has dropped the last booked bar, its days must not accrue twice.
    before, then = source.times[first_new - 1 : first_new + 1]
    new[0, [INTEREST, BORROW]] *= (then - standing.times[-1]) / (then - before)
    return replace(
        source, times=np.append(standing.times, source.times[first_new:]), table=np.vstack([booked, new])
    )


def _book(
    symbol: Symbol,
    before: Standing | None,
    change: Restatement,
    quotes: Quotes,
    purses: tuple[Purse, Purse],
    bars: Ints,
    wanted: np.ndarray,
    learner: Learner,
) -> tuple[Standing, dict[str, pd.DataFrame]]:
    """Walk the agent's purse and buy-and-hold's over `quotes`, which end with the symbol's own."""
    source, times = symbol.quotes, quotes.times
    expected = before.scale / change.factor if before else None
    scales, events = real_shares(symbol.prices, len(source.times) - len(times), expected)
    late = [change.late_for(purse.filled) for purse in purses]
    worth = expected or scales[0]
    own = booking.book(purses[0], worth / late[0], quotes, scales, bars, wanted)
    holding = booking.book(purses[1], worth / late[1], quotes, scales, bars[:1], np.ones(1))
    if late[0] != 1:
        events.insert(0, Event(0, "rescale", 1 / late[0], 1 / late[0]))
    equity = pd.DataFrame({
        "date": times.view("datetime64[ns]"),
        "equity": own.equity,
        "buy_and_hold": holding.equity,
        "position": own.positions,
        "close": quotes.table[:, CLOSE] * scales,
        "interest": quotes.table[:, INTEREST],
    })  # fmt: skip
    rows = {"equity": equity, "orders": own.orders}
    if before:  # The first bar and any order on it are in the journal already.
        rows = {name: table[table["date"] > before.as_of] for name, table in rows.items()}
    rows |= {"fills": own.fills, "actions": booking.actions(events, times, purses[0].shares, own.shares)}
    sample = remembered(len(source.times))
    standing = Standing(
        first=before.first if before else int(times[0]),
        times=times[bars[-1] :],
        quotes=quotes.table[bars[-1] :],
        known_times=source.times[sample],
        known_closes=source.table[sample, CLOSE],
        scale=float(scales[-1]),
        learner=learner,
        own=own.purse,
        holding=holding.purse,
    )
    return standing, rows
