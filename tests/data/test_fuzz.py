"""Mangled files and flags end in prices that hold together, or in a short error.

For a long run: TRADEBANDIT_FUZZ_CASES=20000 pytest tests/data/test_fuzz.py
"""

import gzip
import io
import os
import random
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from tests.data.test_any_form import written
from tests.generated import random_bars
from tradebandit.data import ReadOptions, as_known, finished, load_many, load_series
from tradebandit.errors import TradebanditError

CASES = int(os.environ.get("TRADEBANDIT_FUZZ_CASES", 150))
CELLS = [
    "", " ", "0", "-1", "1e308", "1e-320", "1e999", "inf", "nan", "-", "9" * 30, "1,5", '"', "\0", "²", "٣",
    "True", "0001-01-01", "9999-12-31", "2262-04-11 23:59", "1677-09-22", "2021-02-30", "202401", "Jan-21",
    "24:00", "2021-03-15T10:00+99:99", "1615766400", "45000", "Close", "Date", "Time", "Ticker", "Year",
    "Month", "Split", "Dividends", "Adj Close", "C", "AAPL", "x" * 300,
]  # fmt: skip
FLAGS = {
    "ticker": ["A", "A,B", ",", "Close", 7],
    "date_order": ["dmy", "mdy", "ymd"],
    "decimal": [".", ","],
    "split": [
        "2000-01-12:2",
        "2000-01-12:1:1000",
        "A=2000-01-05:1.01",
        "2000-01-12:1",
        "9999-01-01:2",
        "1:.",
    ],
    "columns": ["close=1", "date=2", "close=3,open=2", "ticker=1", "time=2", "adj_close=6", "split=2", "="],
    "encoding": ["utf-16", "utf-7", "idna", "hex", "unicode_escape", "\0"],
    "ignore_before": ["2000-01-20", "2200-01-01"],
    "accept_jumps": ["2000-01-12"],
    "exchange": ["24/7", "XNYS", "?"],
}


def table(rng):
    bars = random_bars(rng.choice([1, 2, 12, 40]), rng.randrange(99), freq=rng.choice(["B", "h", "MS"]))
    events = {name: np.where(np.arange(len(bars)) % 7 == 3, 2.0, 0) for name in ("dividends", "split")}
    several = {"A": bars, "B": bars[len(bars) // 2 :] * 3}
    days = {part: getattr(bars.index, part) for part in ("year", "month", "day")}
    return rng.choice([
        lambda: bars.assign(adj_close=bars["close"], **events),
        lambda: bars.set_axis(list("vwxyz"), axis=1).tz_localize("Asia/Tokyo"),
        lambda: bars.assign(**days).reset_index(drop=True),
        lambda: pd.concat(several, names=["Ticker"]),
        lambda: pd.concat(several, axis=1, sort=True),
        lambda: pd.DataFrame({name: each["close"] for name, each in several.items()}),
    ])()  # fmt: skip


def mangled_text(rng, content):
    for _ in range(rng.choice([0, 1, 1, 2, 6])):
        lines = content.split(b"\n")
        at, place, kind = (
            rng.choice([0, rng.randrange(len(lines))]),
            rng.randrange(len(content) + 1),
            rng.random(),
        )
        if kind < 0.55:
            column, cell = rng.randrange(8), rng.choice(CELLS).encode()
            for line in [at] if kind < 0.4 else range(1, len(lines)):
                cells = lines[line].split(b",")
                cells[column % len(cells)] = cell
                lines[line] = b",".join(cells)
        elif kind < 0.75:
            lines[at : at + 1] = rng.choice([[], [lines[at]] * 2, [lines[at], lines[0]]])
        else:
            lines = [
                content[:place] + rng.choice([b"", rng.randbytes(2) + content[place + rng.randrange(9) :]])
            ]
        content = b"\n".join(lines)
    return content


def mangled_frame(rng, frame):
    for _ in range(rng.randrange(3)):
        frame = frame.copy()
        column, row = rng.randrange(frame.shape[1]), rng.randrange(len(frame))
        odd = rng.choice(
            [*CELLS, None, [1], {}, 1j, 10**30, pd.NaT, pd.Timedelta(1), b"\xff", np.inf, 0, True]
        )
        cells = frame.iloc[:, column].tolist()
        cells[row] = odd
        frame.isetitem(column, pd.Series(rng.choice([cells, [odd] * len(frame)])).array)
    return rng.choice([frame, frame, frame.reset_index(), frame[:0], frame.T, frame.iloc[:, :0]])


def source(rng, saved):
    if (kind := rng.random()) < 0.2:
        return mangled_frame(rng, table(rng))
    content = mangled_text(rng, written(rng)[1] if kind < 0.45 else table(rng).to_csv().encode())
    if kind < 0.92:
        return saved(content)
    packed, suffix = io.BytesIO(), rng.choice(["gz", "zip", "parquet", "xlsx"])
    if suffix == "gz":
        packed.write(gzip.compress(content, mtime=0))
    elif suffix == "zip":
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("x.csv"), content, zipfile.ZIP_DEFLATED)
    else:
        getattr(random_bars(12), "to_parquet" if suffix == "parquet" else "to_excel")(packed)
    damaged = bytearray(packed.getvalue())
    damaged[-rng.randrange(1, min(len(damaged), rng.choice([90, 9999])))] = rng.randrange(256)
    return saved(bytes(damaged), f"x.{suffix}")


def check(rng, saved):
    given = source(rng, saved)
    with suppress(TradebanditError):
        flags = rng.sample(list(FLAGS), rng.choice([0, 0, 1, 2]))
        options = ReadOptions(**{flag: rng.choice(FLAGS[flag]) for flag in flags})
        for prices in load_many([given], options):
            if isinstance(prices, TradebanditError):
                assert len(str(prices)) < 2500
                continue
            values = prices.bars.to_numpy()[:, :4]
            assert len(values) and np.isfinite(values).all() and (values > 0).all()
            assert prices.bars.index.is_unique and prices.bars.index.is_monotonic_increasing
            assert prices.extra.index.equals(prices.bars.index) and prices.bars_per_year > 0
            assert len(as_known(load_series(given, options), finished(prices))) <= len(values)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_mangled_sources(saved):
    failures = {}
    for seed in range(CASES):
        try:
            check(random.Random(seed), saved)
        except Exception as error:
            failures.setdefault(repr(error)[:80], seed)
    assert not failures
