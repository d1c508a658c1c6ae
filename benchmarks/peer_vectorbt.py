"""The same Exp4 agent in vectorbt's `Portfolio.from_order_func`, one column a seed.

It is handed the bots' advice and the schedule ready-made, so only its simulation and metrics are timed.
"""

import numpy as np
import pandas as pd
import vectorbt as vbt
from numba import njit
from vectorbt.portfolio import nb
from vectorbt.portfolio.enums import Direction, NoOrder, SizeType

from tradebandit.ledger.targets import BUY, SELL


@njit
def begin_column(c, bots):
    np.random.seed(c.group)
    return np.full(bots, 1 / bots), np.zeros(bots, np.int8), np.zeros(3)


@njit
def order(c, weights, advised, state, opens, round_of_bar, decisions, advice, fee):
    """At the open after a decision: learn from the round that ended there, then draw the next arm."""
    round = round_of_bar[c.i - 1] if c.i else -1
    if round < 0:
        return NoOrder
    held = int(state[0])
    if round:
        move = c.close[c.i - 1, c.col] - opens[decisions[round - 1] + 1]
        cost = 0.1 if (move > 0 if held else move < 0) else 0.9
        decay = 0.8 ** (cost / (0.1 + 0.8 * state[1]))
        mass = 0.0
        for bot in range(len(weights)):
            if advised[bot] == held:
                weights[bot] *= decay
            mass += weights[bot]
        for bot in range(len(weights)):
            weights[bot] /= mass
    backing = 0.0
    for bot in range(len(weights)):
        advised[bot] = advice[round, held, bot]
        backing += weights[bot] * advised[bot]
    long = np.random.random() < 0.95 * backing + 0.025
    state[0], state[1] = long, backing if long else 1 - backing
    if long == held:
        return NoOrder
    size = np.inf if long else -np.inf
    return nb.order_nb(size, opens[c.i], SizeType.Amount, Direction.LongOnly, fee)


def play(setup, seeds):
    """Total return, Sharpe and drawdown of each seed."""
    (track,), bars = setup.tracks(learner=True), setup.universe.prices[0].bars.iloc[setup.first :]
    decisions = track.decisions - setup.first
    signals = np.hstack([said.signals[track.decisions] for said in setup.answers])
    advice = np.stack([signals & BUY != 0, signals & SELL == 0], axis=1).astype(np.int8)
    round_of_bar = np.full(len(bars), -1)
    round_of_bar[decisions] = np.arange(len(decisions))
    close = pd.DataFrame(np.repeat(bars[["close"]].to_numpy(), seeds, axis=1), bars.index)
    arguments = bars["open"].to_numpy(), round_of_bar, decisions, advice, track.rules.fee
    portfolio = vbt.Portfolio.from_order_func(
        close, order, *arguments, pre_group_func_nb=begin_column, pre_group_args=(len(track.bots),), freq="1D"
    )
    return portfolio.total_return(), portfolio.sharpe_ratio(year_freq="252D"), portfolio.max_drawdown()
