"""A cache of `walk` for the many lanes that are always all in one symbol or all out, at costs in proportion.

In a round such a lane can only stay out, sell, buy or stay in. Those four are walked once, and a lane's
summary is joined from theirs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tradebandit.engine import Floats, Ints, folder_kernel, step
from tradebandit.ledger.book import Rules
from tradebandit.ledger.marking import GROSS, UNIT
from tradebandit.ledger.panel import Panel
from tradebandit.ledger.summaries import (
    FEES,
    FIELDS,
    GROWTH,
    PEAK,
    TRADES,
    TROUGH,
    WORST_FALL,
    new_parts,
    summarise_path,
)
from tradebandit.ledger.targets import Targets, options
from tradebandit.ledger.walking import walk

BLOCK = 7
"""Rounds to a byte of recorded sides. Its lowest bit is the side held before them."""
SIDES = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]])
"""Four lanes' positions in even and in odd rounds. Between them they make every move in every round."""
MOVES = (SIDES[:, ::-1] + 2 * SIDES).astype(np.int64)
KEEPS_SHARES = options(out=0.0)


class Moves(NamedTuple):
    """A move's number is 1 for being long before it, plus 2 for being long after."""

    summaries: Floats
    """(rounds, 4, fields)"""
    growth: Floats
    """(bars from the first decision, 4): within the round so far."""


def walk_moves(panel: Panel, rules: Rules, decisions: Ints) -> Moves:
    rounds, first = len(decisions), int(decisions[0])
    moves = Moves(np.zeros((rounds, 4, FIELDS)), np.ones((panel.last + 1 - first, 4)))
    for lead, start, targets, edges in _stretches(panel, rules, decisions):
        begin = int(edges[0])
        walked = walk(panel, rules, targets, begin, int(edges[-1]), rows=(UNIT, GROSS), fills=True)
        interest, bars = panel.interest[begin:], edges - begin
        summaries, growth = moves.summaries, moves.growth[begin - first :]
        _split(walked.paths, walked.fills, interest, bars, begin, lead, start, summaries, growth, new_parts())
    return moves


def growth_by_round(panel: Panel, rules: Rules, decisions: Ints) -> Floats:
    """`Moves.growth` as if each round were one bar, which is all that a lane's last value needs."""
    growth = np.ones((len(decisions) + 1, 4))
    for lead, start, targets, edges in _stretches(panel, rules, decisions):
        walked = walk(
            panel, rules, targets, int(edges[0]), int(edges[-1]), rows=(UNIT,), marks=edges - edges[0]
        )
        units = walked.paths[0, :, start - lead :]
        rounds = np.arange(start, lead + len(edges) - 1)
        growth[rounds + 1, MOVES[:, rounds % 2]] = units[:, 1:] / units[:, :-1]
    return growth


def _stretches(panel: Panel, rules: Rules, decisions: Ints) -> Iterator[tuple[int, int, Targets, Ints]]:
    """Trading on every round wears an account away, so the walks start afresh before it could underflow.

    Each has the round at which it begins, the first that counts, its targets, and the bars around its rounds.
    """
    edges, length = np.append(decisions, panel.last), int(200 / (2 * (rules.fee + rules.slippage) + 1e-3))
    for start in range(0, len(decisions), length):
        lead, stop = max(start - 1, 0), min(start + length, len(decisions))
        sides = np.ascontiguousarray(SIDES[:, np.arange(lead, stop) % 2, None])
        targets = Targets(decisions[lead:stop], weights=sides, options=KEEPS_SHARES)
        yield lead, start, targets, edges[lead : stop + 1]


@folder_kernel
def _split(
    paths: Floats,
    fills: np.ndarray,
    interest: Floats,
    edges: Ints,
    begin: int,
    lead: int,
    start: int,
    summaries: Floats,
    growth: Floats,
    parts: Floats,
) -> None:
    """Cut the four lanes' paths, which begin with round `lead`, into the rounds from `start` on."""
    made = 0
    for lane in range(4):
        units, gross = paths[0, lane], paths[1, lane]
        for round in range(lead, lead + len(edges) - 1):
            bar, end = edges[round - lead], edges[round - lead + 1]
            fee = trades = 0.0
            if (
                made < len(fills)
                and fills[made].lane == lane
                and fills[made].bar == begin + bar + 1
                and end > bar
            ):
                fee, trades, made = fills[made].fee / units[bar], 1.0, made + 1
            if round >= start:
                move = MOVES[lane, round % 2]
                summary = summaries[round, move]
                summarise_path(units[bar : end + 1], units[bar:], gross[bar:], interest[bar:], summary, parts)
                summary[FEES], summary[TRADES] = fee, trades
                for later in range(bar + 1, end + 1):
                    growth[later, move] = units[later] / units[bar]


@step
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


def _empty_summaries(rows: int) -> Floats:
    summaries = np.zeros((rows, FIELDS))
    summaries[:, :FEES] = 1.0
    return summaries


def join_moves(moves: Floats, skipped: int, sides: Ints) -> Floats:
    """Summaries of long-or-cash lanes, exact to the bar, at the cost of one join a lane a block of rounds.

    `sides` is (blocks, lanes), and its first `skipped` rounds were played without money.
    """
    totals = _empty_summaries(sides.shape[1])
    _join_blocks(moves, skipped, sides, _empty_summaries(4), np.empty((2 << BLOCK, FIELDS)), totals)
    return totals


@folder_kernel
def _join_blocks(
    moves: Floats, skipped: int, sides: Ints, nothing: Floats, paths: Floats, totals: Floats
) -> None:
    """`paths` is room for the summary of every byte."""
    for block in range(skipped // BLOCK, (skipped + len(moves) - 1) // BLOCK + 1):
        for field in range(FIELDS):
            paths[0, field] = paths[1, field] = nothing[0, field]
        for bit in range(BLOCK):
            round = block * BLOCK + bit - skipped
            options = moves[round] if 0 <= round < len(moves) else nothing
            known = 2 << bit
            for code in range(known):
                held = code >> bit if round > 0 else 0
                _join(paths, code, options, held + 2, paths, code + known)
                _join(paths, code, options, held, paths, code)
        for lane in range(sides.shape[1]):
            _join(totals, lane, paths, sides[block, lane], totals, lane)
