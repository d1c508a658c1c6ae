"""What a walk gives back, and the room in which it works."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tradebandit.engine import Floats, Ints, step
from tradebandit.ledger.book import FILL, Book, Record, Rules
from tradebandit.ledger.marking import EQUITY, GROSS, PAID_IN, STOP_LEVEL, TARGET, UNIT
from tradebandit.ledger.panel import Panel
from tradebandit.ledger.summaries import FEES, FIELDS, TRADES, new_parts, summarise_path

NOTHING = np.empty(0, np.int64)
USUAL_FILLS = 4096


class Walked(NamedTuple):
    book: Book
    paths: Floats
    """(rows asked for, lanes, marks)"""
    summaries: Floats
    """(lanes, `FIELDS`), up to the last real bar. No lanes unless asked for."""
    fills: np.ndarray
    """Of `FILL`, lane by lane and bar by bar. Empty unless asked for."""


class Outputs(NamedTuple):
    path: Floats
    """Scratch for one lane, (rows, all the panel's bars)."""
    rows: Ints
    marks: Ints
    paths: Floats
    summaries: Floats
    fills: np.ndarray
    parts: Floats


def collect(
    run: Callable[[Book, Outputs], None],
    panel: Panel,
    book: Book,
    first: int,
    last: int,
    rows: Sequence[int],
    marks: Ints | None,
    summaries: bool,
    fills: bool,
) -> Walked:
    """Give `run` room for what is asked, and run it again if it made more fills than there was room for."""
    lanes, deepest = len(book.accounts), max(rows, default=0)
    marks = NOTHING if not rows else np.arange(first, last + 1) if marks is None else marks + first
    depth = STOP_LEVEL + 2 if deepest >= STOP_LEVEL else TARGET + 1 if deepest == TARGET else TARGET
    room = USUAL_FILLS + 2 * (last - first) + 256 * lanes if fills else 0
    while True:
        outputs = Outputs(
            np.empty((depth, last + 1)),
            np.array(rows, np.int64),
            marks,
            np.empty((len(rows), lanes, len(marks))),
            np.zeros((lanes if summaries else 0, FIELDS)),
            np.empty(room, FILL),
            new_parts(),
        )
        after = book.copied() if fills else book
        run(after, outputs)
        made = int(after.accounts["listed"][-1]) if fills else 0
        if made <= room:
            break
        room = made
    if fills:
        book.accounts[:], book.holdings[:] = after
    return Walked(book, outputs.paths, outputs.summaries, outputs.fills[:made])


@step
def begin(rules: Rules, book: Book, lane: int, path: Floats, first: int) -> None:
    account = book.accounts[lane]
    account.lane, account.listed = lane, book.accounts[lane - 1].listed if lane else 0
    for row in range(PAID_IN if len(rules.deposits) or not lane else TARGET, len(path)):
        cells = path[row, first:]
        for bar in range(len(cells)):
            cells[bar] = np.nan if row >= STOP_LEVEL else 0.0


@step
def tally(panel: Panel, account: Record, outputs: Outputs, first: int, last: int, cash: float) -> None:
    """Summarise the account's lane from `first` to `last`."""
    if len(outputs.summaries):
        path, summary = outputs.path, outputs.summaries[account.lane]
        units = path[UNIT, first : last + 1]
        summarise_path(
            units, path[EQUITY, first:], path[GROSS, first:], panel.interest[first:], summary, outputs.parts
        )
        summary[FEES], summary[TRADES] = account.fees / cash, account.trades


@step
def keep(rules: Rules, outputs: Outputs, lane: int, last: int) -> None:
    """Copy out what was asked for of a lane that has been walked to `last`."""
    path = outputs.path
    if rules.at_close and last + 1 < path.shape[1]:  # no order was left for the next open
        for row in range(len(path)):
            path[row, last + 1] = path[row, last]
    for index in range(len(outputs.rows)):
        source, kept = path[outputs.rows[index]], outputs.paths[index, lane]
        for mark in range(len(kept)):
            kept[mark] = source[outputs.marks[mark]]
