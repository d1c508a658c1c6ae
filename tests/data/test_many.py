import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, SourceError, fingerprint, load, load_many

BARS = {name: random_bars(60, seed).round(2) for seed, name in enumerate(["C", "JPM", "LOW", "T"])}
BARS["JPM"] = BARS["JPM"][20:]
CLOSES = pd.DataFrame({name: bars["close"] for name, bars in BARS.items()})
LONG = pd.concat(BARS, names=["Ticker"]).reset_index()


def names(*sources, **options):
    return [
        str(one) if isinstance(one, SourceError) else one.name
        for one in load_many(sources, ReadOptions(**options))
    ]


@pytest.mark.parametrize(
    "frame",
    [
        LONG.set_index("Ticker"),
        LONG.sort_values("date", kind="stable").set_index(["date", "Ticker"]),
        pd.concat(BARS, axis=1, sort=True),
        pd.concat(BARS, axis=1, sort=True, names=["Ticker", "Price"]).swaplevel(axis=1).sort_index(axis=1),
        CLOSES,
    ],
    ids=range(5),
)
def test_every_ticker_of_a_table(saved, frame):
    for source in (frame, saved(frame.to_csv())):
        loaded = {prices.name: prices for prices in load_many([source])}
        assert sorted(loaded) == list(BARS)
        for name, prices in loaded.items():
            columns = ["close"] if frame is CLOSES else list(BARS[name])
            assert prices.bars[columns].equals(BARS[name][columns])
            assert prices.extra.columns.empty and len(prices.notes) == (frame is CLOSES)
            again = load(prices.source or frame, ReadOptions(ticker=prices.ticker))
            assert (again.name, fingerprint(again)) == (name, fingerprint(prices))
        assert names(source, ticker="t, C") == names(source, ticker=["T", "C"]) == ["T", "C"]
        assert names(source, ticker="C,Z")[1].startswith("There is no Z")


def test_a_table_of_closes_may_use_any_names():
    assert names(CLOSES[["C", "LOW"]].set_axis(["US stocks", "bonds"], axis=1)) == ["US stocks", "bonds"]
    assert names(CLOSES.rename(columns=str.lower).drop(columns="low").assign(x=9.0)) == ["c", "jpm", "t", "x"]
    assert names(CLOSES[["C", "JPM"]]) == ["C", "JPM"]


def test_one_bar_under_capital_letters_is_no_table_of_tickers():
    for header in (["O", "H", "L", "C", "V"], ["ACILIS", "YUKSEK", "DUSUK", "KAPANIS", "HACIM"]):
        (prices,) = load_many([BARS["C"].set_axis(header, axis=1)])
        assert prices.bars.equals(BARS["C"])


def test_an_unknown_column_of_tickers_can_be_named():
    assert names(LONG.rename(columns={"Ticker": "permno"}), columns="ticker=permno") == list(BARS)


def test_a_bad_ticker_costs_only_itself(saved):
    frame = LONG.copy()
    frame.loc[frame.index[-1], "close"] = -1
    *good, bad = load_many([path := saved(frame.to_csv(index=False))])
    assert ([prices.name for prices in good], bad.name, bad.source) == (["C", "JPM", "LOW"], "T", path)


def test_a_folder(tmp_path):
    (folder := tmp_path / "universe").mkdir()
    for name, bars in BARS.items():
        bars.to_csv(folder / f"{name}.csv")
    for other in (".DS_Store", "README.txt", "notes.md", "bad.csv"):
        (folder / other).write_text("?")
    *good, bad = load_many([str(folder)])
    assert [(prices.name, prices.source) for prices in good] == [(n, str(folder / f"{n}.csv")) for n in BARS]
    assert bad.source == folder / "bad.csv"
    assert names(folder, ticker="low,C") == ["C", "LOW"]


def test_sheets_are_tickers(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        for name, bars in BARS.items():
            bars.to_excel(book, sheet_name=name)
    assert (names(path), names(path, ticker="T,C")) == (list(BARS), ["T", "C"])
