"""Worked examples of every exit, long and short."""

import numpy as np
import pytest

from tests.trading import candles, exactly, fills, on_bars
from tradebandit import bot, ledger
from tradebandit.ledger.targets import BUY, options

ENTRY = (50, 51, 49, 50)
BRACKET = {"stop": 0.1, "take": 0.2}


def mirrored(bars):
    return (100 - bars).rename(columns={"high": "low", "low": "high"})


@pytest.mark.parametrize("short", [False, True])
@pytest.mark.parametrize(
    ("rows", "exits", "expected"),
    [
        ([ENTRY, (41, 43, 40, 42)], BRACKET, (2, 41, "stop")),
        ([ENTRY, (52, 61, 44, 50)], BRACKET, (2, 45, "stop")),
        ([ENTRY, (62, 63, 44, 50)], BRACKET, (2, 62, "take")),
        ([ENTRY, (52, 61, 50, 55)], BRACKET, (2, 60, "take")),
        ([(50, 51, 44, 48)], BRACKET, (1, 45, "stop")),
        ([ENTRY, (47, 47, 46, 46), (46, 47, 44, 46)], BRACKET, (3, 45, "stop")),
        ([(50, 60, 49, 59), (58, 70, 53, 60)], {"trail": lambda bars: 6}, (2, 54, "trail")),
        ([(50, 60, 49, 59), (58, 59, 40, 41)], {"trail": lambda bars: 20, "stop": 0.1}, (2, 45, "stop")),
        ([ENTRY, ENTRY, (53, 54, 52, 53)], {"max_bars": 2}, (3, 53, "max_bars")),
    ],
)
def test_where_an_exit_fills(rows, exits, expected, short):
    bars, always = candles(ENTRY, *rows), range(9)
    if short:
        result = exactly(mirrored(bars), on_bars((), (), always, (), **exits), short=True)
        expected = expected[0], 100 - expected[1], expected[2]
    else:
        result = exactly(bars, on_bars(always, **exits))
    assert fills(result) == [(1, 50, "signal"), expected]


def test_a_trail_in_percent_follows_the_highs_of_earlier_bars():
    bars = candles(ENTRY, (50, 60, 49, 59), (58, 70, 53, 60))
    assert fills(exactly(bars, on_bars([0], trail="10%")))[1] == (2, 54, "trail")
    bars = candles(ENTRY, (50, 51, 40, 41), (42, 45, 30, 31))
    assert fills(exactly(bars, on_bars((), (), [0], (), trail=0.1), short=True))[1] == (2, 44, "trail")


def test_an_order_at_the_open_comes_before_a_stop():
    assert fills(exactly(candles(ENTRY, ENTRY, (48, 49, 40, 41)), on_bars([0], [1], stop=0.1)))[1] == (
        2,
        48,
        "signal",
    )


def test_levels_are_from_the_price_paid_and_an_exit_pays_the_costs():
    result = exactly(
        candles(ENTRY, ENTRY, (50, 50, 40, 41)), on_bars([0], stop=0.1), slippage_bps=100, fee_bps=10
    )
    assert fills(result) == [(1, 50.5, "signal"), (2, pytest.approx(50.5 * 0.9 * 0.99), "stop")]
    assert result.trades.fee.tolist() == pytest.approx(
        (result.trades.shares * result.trades.price / 1000).tolist()
    )


def test_with_closes_only_a_stop_fills_at_the_close_and_a_take_at_its_level():
    for last, expected in ((41, (2, 41, "stop")), (62, (2, 60, "take"))):
        assert fills(exactly(candles(49, 50, last)[["close"]], on_bars([0], **BRACKET)))[1] == expected


def test_after_a_fill_at_a_close_levels_and_bars_start_with_the_next_bar():
    assert fills(exactly(candles(49, 50, 51, 52, 53)[["close"]], on_bars([0], max_bars=2)))[1] == (
        4,
        53,
        "max_bars",
    )
    bars = candles((52, 70, 40, 50), ENTRY, (51, 53, 50, 52), ENTRY)
    result = exactly(bars, on_bars([0], max_bars=2, trail=0.1, **BRACKET), fill="close")
    assert fills(result) == [(0, 50, "signal"), (2, 52, "max_bars")]


STOPPED = candles(ENTRY, ENTRY, (50, 50, 44, 50), *[ENTRY] * 6)


@pytest.mark.parametrize(
    ("script", "entries"),
    [
        (on_bars(range(9), stop=0.1), [1]),
        (on_bars([0, 1, 2, 3, 5], stop=0.1), [1, 6]),
        (on_bars([0, 2], stop=0.1), [1, 3]),
        (on_bars(range(9), [4], stop=0.1), [1]),
        (on_bars([0], stop=0.1, every="4bars"), [1, 5]),
        (on_bars([0], [3], stop=0.1, every="4bars"), [1]),
        (bot(lambda bars: 0.5, stop=0.1), [1]),
        (bot(lambda bars: np.arange(len(bars)) != 4, stop=0.1), [1, 6]),
        (bot(lambda bars: 0.5, stop=0.1, every="4bars"), [1, 5]),
    ],
)
def test_when_a_bot_comes_back_after_an_exit(script, entries):
    made = fills(exactly(STOPPED, script))
    assert made.pop(1) == (2, 45, "stop") and [bar for bar, _, _ in made] == entries


def test_a_split_quarters_the_levels_and_the_peak():
    def walked(bars, first, last, book):
        panel = ledger.Panel.of(bars.index.asi8, [bars.to_numpy().T])
        signals, gaps = np.full((1, 1, 4), BUY, np.uint8), np.array([0, 6.0, 0]).reshape(1, 3, 1, 1)
        targets = ledger.Targets(np.arange(4), signals, gaps=gaps, options=options(stop=0.1, trail=0.0))
        return ledger.walk(panel, ledger.Rules(), targets, first, last, book, fills=True).fills

    bars, book = (
        candles(ENTRY, (50, 60, 49, 59), (58, 59, 55, 56), (56, 57, 53, 54)),
        ledger.Book.opened(1, 1, 100.0),
    )
    walked(bars, 0, 1, book)
    book.holdings["shares"] *= 4
    for level in ("entry", "peak", "trail_gap"):
        book.holdings[level] /= 4
    assert walked(bars / 4, 1, 3, book)[["bar", "shares", "price"]].tolist() == [(3, -8, 13.5)]


def test_the_next_stop_and_take_are_shown():
    result = exactly(candles(ENTRY, (50, 58, 49, 57)), on_bars([0], trail=0.1, take=0.2))
    assert [result["holdings"][0][key] for key in ("stop", "take")] == pytest.approx([52.2, 60])
    assert result.run.table("levels.parquet")[["stop", "take"]].to_numpy().tolist() == [[45, 60]]
