"""Real exports, against a plain reading of their text that is told each file's form."""

import csv
import re
from datetime import UTC, datetime

import pandas as pd
import pytest

from tradebandit.data import ReadOptions, load, load_rates
from tradebandit.errors import TradebanditError

ISO, US = "%Y-%m-%d", "%m/%d/%Y"
# By the start of a file's name: header rows, the date's form, and the columns from open to volume.
FORMS = {
    "binance_klines_ms": (0, 10**3, "12345"),
    "binance_klines_us": (0, 10**6, "12345"),
    "googlesheets_close": (1, US, "1111"),
    "googlesheets": (1, US, "12345"),
    "investing_en": (1, US, "23415"),
    "investing_es": (1, "%d.%m.%Y", "23415"),
    "marketwatch": (1, US, "12345"),
    "mt4": (0, "%Y.%m.%d", "23456"),
    "mt5_chart": (0, "%Y.%m.%d", "12345"),
    "mt5": (1, "%Y.%m.%d", "12345"),
    "nasdaq": (1, US, "34512"),
    "tradingview_unix": (1, 1, "12345"),
    "wsj": (1, "%m/%d/%y", "12345"),
    "yfinance_download_3": (3, ISO, "42315"),
    "yfinance_download_r": (2, ISO, "12345"),
    "": (1, ISO, None),
}


def expected_bar(path, header, row, form, columns, intraday):
    def number(cell):
        cell = cell.replace(".", "").replace(",", ".") if "_es_" in path.name else cell.replace(",", "")
        return float(re.sub("[$ ]", "", cell).replace("M", "e6").replace("B", "e9"))

    cell = row[header.index("date") if "date" in header else 0]
    if isinstance(form, int):
        when = datetime.fromtimestamp(int(cell) // form, UTC).replace(tzinfo=None)
    else:
        day, _, clock = cell.partition(" ")
        when = pd.Timestamp(
            f"{datetime.strptime(day, form).date()} {row[1] if 'mt4' in path.name else clock[:8]}"
        )
    roles = ["open", "high", "low", "close", "volume"]
    columns = columns or ([header.index(role) for role in roles if role in header] or "12345")
    values = [number(row[int(column)]) for column in columns]
    if "adj close" in header:
        values[:4] = [value * number(row[header.index("adj close")]) / values[3] for value in values[:4]]
    if "unadjusted_splits" in path.name:
        values[4] *= 2 ** ((when < pd.Timestamp("2000-06-21")) + (when < pd.Timestamp("2005-02-28")))
    return pd.Timestamp(when if intraday else when.date()), values


def test_the_first_and_last_rows_of_every_file(real_data):
    paths = [
        path for folder in ("exports", "prices", "intraday") for path in (real_data / folder).glob("*.csv")
    ]
    assert paths
    for path in paths:
        skip, form, columns = next(form for start, form in FORMS.items() if path.name.startswith(start))
        text = path.read_text("utf-16" if "utf16" in path.name else "utf-8-sig")
        rows = [row for row in csv.reader(text.replace("\t", ",").splitlines()) if row]
        header, rows = [name.lower() for name in rows[0]], rows[skip:]
        ticker = rows[-1][0] if header[0] == "ticker" else None
        rows = [row for row in rows if ticker in (None, row[0])]
        bars = load(path, ReadOptions(ticker=ticker)).bars
        intraday = bool(re.search(r"_(1m|1h|H1)\.", path.name))
        ends = sorted(expected_bar(path, header, row, form, columns, intraday) for row in (rows[0], rows[-1]))
        assert len(bars) == len(rows), path.name
        for (when, values), place in zip(ends, (0, -1), strict=True):
            assert bars.index[place] == when, path.name
            assert bars.iloc[place].dropna().tolist() == pytest.approx(values, rel=1e-12), path.name


def test_unadjusted_splits(real_data, saved):
    path = real_data / "exports" / "AAPL_unadjusted_splits_wiki.csv"
    moves = load(path).bars["close"].pct_change()
    assert moves[["2000-06-21", "2005-02-28"]].abs().max() < 0.11
    with pytest.raises(TradebanditError, match=r"2000-06-21.*split"):
        load(saved(pd.read_csv(path).drop(columns="Adj Close").to_csv(index=False)))


def test_rates(real_data):
    path = real_data / "rates" / "TB3MS.csv"
    assert (100 * load_rates(path)).tolist() == pytest.approx(pd.read_csv(path).iloc[:, 1].tolist())


TROUBLED = {
    # The flags, the count of bars, and which of the first row's columns are the open to the volume.
    "akshare_600519": ({}, 43, [1, 3, 4, 2, 5]),
    "bse_500325": ({}, 200, [1, 2, 3, 4, 6]),
    "cboe_VIX": ({}, 498, [1, 2, 3, 4]),
    "cryptodatadownload_BTC": ({}, 200, [3, 4, 5, 6, 7]),
    "investing_pt_IBOV": ({}, 200, [2, 3, 4, 1, 5]),
    "nikkei_jp": ({"encoding": "shift_jis"}, 200, [2, 3, 4, 1]),
    "nse_RELIANCE": ({"split": "2024-10-28:2"}, 248, [2, 3, 4, 7, 11]),
    "one_column_SPX": ({}, 167, [1, 1, 1, 1]),
    "yahoo_UVXY": ({}, 2802, [1, 2, 3, 4, 6]),
}


@pytest.mark.parametrize("name", TROUBLED)
def test_troubled_files_load_with_at_most_the_flag_that_their_refusal_names(real_data, name):
    path, (flags, count, columns) = real_data / "troubled" / f"{name}.csv", TROUBLED[name]
    for flag, value in flags.items():
        with pytest.raises(TradebanditError, match=f"--{flag} {value} "):
            load(path)
    bars = load(path, ReadOptions(**flags)).bars
    row = next(row for row in csv.reader(path.read_text("latin-1").split("\n")) if row[0][0].isdigit())
    cells = [row[column].translate({46: "", 44: "."} if "_pt_" in name else {44: ""}) for column in columns]
    first = pytest.approx([float(cell.replace("M", "e6")) for cell in cells])
    assert len(bars) == count
    assert first in [bars.iloc[end].dropna().tolist() for end in (0, -1)]
    assert bars["close"].pct_change().min() > -0.4
