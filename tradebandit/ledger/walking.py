"""Walk bots as they are written. Between two events a walk only values what is held."""

from collections.abc import Sequence

import numpy as np

from tradebandit.engine import Ints, folder_kernel, step
from tradebandit.ledger.book import INSIDE, Book, Record, Rules
from tradebandit.ledger.broker import accrued, execute
from tradebandit.ledger.exits import expire, first_exit, grow_older, leave, show_levels
from tradebandit.ledger.marking import STOP_LEVEL, TARGET, close_down, mark, mark_after_fills
from tradebandit.ledger.panel import Panel
from tradebandit.ledger.reading import read
from tradebandit.ledger.results import Outputs, Walked, begin, collect, keep, tally
from tradebandit.ledger.targets import Targets

NO_COSTS = Rules()
LONGEST_STRETCH = 512
"""Bars searched at once for the next exit. With many holdings, most of a longer search would be wasted."""


def walk(
    panel: Panel,
    rules: Rules,
    targets: Targets,
    first: int,
    last: int | None = None,
    book: Book | None = None,
    *,
    rows: Sequence[int] = (),
    marks: Ints | None = None,
    summaries: bool = False,
    fills: bool = False,
) -> Walked:
    """Carry each lane from the close of `first` to that of `last`: by default, from a cash of 1 to the end.

    One bar past the panel's last, it also fills the next orders. It keeps those `rows` of the path, at
    `marks` that count from `first`, or at every bar. Deposits are `copy`'s alone.
    """
    last = panel.last if last is None else last
    book = book or Book.opened(targets.lanes, panel.symbols)
    row = int(targets.bars.searchsorted(first))

    def run(book: Book, outputs: Outputs) -> None:
        _walk_lanes(panel, rules, NO_COSTS, targets, book, outputs, int(first), int(last), row)

    return collect(run, panel, book, first, last, rows, marks, summaries, fills)


@step
def _show_target(holdings: np.ndarray, path: np.ndarray, start: int, end: int) -> None:
    if len(path) > TARGET:
        target = 0.0
        for symbol in range(len(holdings)):
            target += holdings[symbol].target
        for bar in range(start, end + 1):
            path[TARGET, bar] = target


@step
def _hold(
    panel: Panel,
    rules: Rules,
    options: Record,
    account: Record,
    holdings: np.ndarray,
    outputs: Outputs,
    start: int,
    end: int,
) -> int:
    """From the open of `start` to the close of `end`, or of an earlier bar with an exit, which it returns."""
    path = outputs.path
    shown = path[STOP_LEVEL:] if len(path) > STOP_LEVEL else path[:, :0]
    event = (
        first_exit(panel, options, holdings, start, end) if options.has_exits or panel.delists else end + 1
    )
    if event > start:
        reached = mark(panel, rules, account, holdings, path, start, event - 1)
        if options.has_exits:
            grow_older(panel, options, holdings, shown, start, reached)
        if event > end or account.equity <= 0:
            return reached
        account.cash += accrued(panel, rules, account.cash, account.shorted, event)
    show_levels(options, holdings, shown, event)
    leave(panel, rules, options, account, holdings, outputs.fills, event)
    if options.has_exits:
        grow_older(panel, options, holdings, shown, event, event)
    return mark(panel, rules, account, holdings, path, event, event)


@step
def _walk_lane(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    targets: Targets,
    book: Book,
    outputs: Outputs,
    first: int,
    last: int,
    first_row: int,
    lane: int,
) -> None:
    path, bars, real = outputs.path, targets.bars, min(last, len(panel.times) - 1)
    last = real if rules.at_close else last  # then no order is left for the next open
    account, holdings = book.accounts[lane], book.holdings[lane]
    options = targets.options[min(lane, len(targets.options) - 1)]
    begin(rules, book, lane, path, first)
    bar, row = mark(panel, rules, account, holdings, path, first, first), first_row
    cash = account.equity
    while True:
        if account.equity <= 0:
            close_down(panel, account, holdings, path, outputs.fills, no_costs, bar, INSIDE, 0.0)
        following = row
        if account.equity > 0 and (bar < last or rules.at_close):
            if row < len(bars) and bars[row] == bar:
                following = read(panel, rules, targets, lane, account, holdings, row)
            if expire(options, account, holdings) and following > row:
                following = row + 1
            if rules.at_close and account.due:
                execute(panel, rules, account, holdings, outputs.fills, bar)
                mark_after_fills(panel, rules, no_costs, account, holdings, path, outputs.fills, first, bar)
        if bar == real or (bar < real and account.equity <= 0):
            tally(panel, account, outputs, first, real, cash)
        if bar == last or account.equity <= 0:
            _show_target(holdings, path, bar, bar)
            break
        end = min(bars[following] if following < len(bars) else last, real if bar < real else last)
        if options.has_exits and len(holdings) > 1:
            end = min(end, bar + LONGEST_STRETCH)
        _show_target(holdings, path, bar, end)
        account.cash += accrued(panel, rules, account.cash, account.shorted, bar + 1)
        if account.due and not rules.at_close:
            execute(panel, rules, account, holdings, outputs.fills, bar + 1)
        bar = _hold(
            panel, rules, options, account, holdings, outputs, bar + 1, bar + 1 if account.due else end
        )
        row = following if following < len(bars) and bars[following] == bar else row
        if row < len(bars) and bars[-1] == len(bars) - 1:  # a row for every bar
            row = bar
        while row < len(bars) and bars[row] < bar:
            row += 1
    keep(rules, outputs, lane, last)


@folder_kernel
def _walk_lanes(
    panel: Panel,
    rules: Rules,
    no_costs: Rules,
    targets: Targets,
    book: Book,
    outputs: Outputs,
    first: int,
    last: int,
    first_row: int,
) -> None:
    # One step does it all: numba compiles a step twice if both a kernel and another step call it.
    for lane in range(len(book.accounts)):
        _walk_lane(panel, rules, no_costs, targets, book, outputs, first, last, first_row, lane)
