import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit.data import ReadOptions, fingerprint, load
from tradebandit.data.reading import files
from tradebandit.errors import TradebanditError

BARS = random_bars(30, start="2021-03-01").round(2)
CLEAN = BARS.to_csv()


def same(source, expected=BARS, **options):
    prices = load(source, ReadOptions(**options))
    pd.testing.assert_frame_equal(prices.bars, expected, check_freq=False, rtol=1e-12)
    return prices


def closes(*rows, header="Date,Close"):
    return "\n".join([header, *rows, ""])


def edited(line, change):
    lines = CLEAN.splitlines()
    lines[line] = change(lines[line])
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",,\n").replace("volume,,", "volume"),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", "\n\n"),
        CLEAN + CLEAN,
        "sep=,\n" + CLEAN,
        "Exported,2021-05-01\nFrom,2021-03-01,to,2021-04-09\n,,,,,\n" + CLEAN,
        CLEAN + ",,,,,\nAverage 2021,1,2,3,4,5\nDownloaded on 2021-05-01 at 10:00\n",
        CLEAN + "2021-04-12,null,null,null,null,null\n2021-04-13,0.2 Dividend\n",
        edited(0, lambda _: "timestamp,1. open,2. high,3. low,4. close,5. volume"),
        edited(0, lambda _: ",X.Open,X.High,X.Low,X.Close,X.Volume"),
        edited(0, lambda _: "Date,Open (USD),High (USD),Low (USD),Close*,Volume BTC"),
        edited(0, lambda _: "Price,Open,High,Low,Close,Volume\nTicker,C,C,C,C,C\nDate,,,,,"),
        edited(0, lambda _: "My prices"),
        BARS.reset_index().to_csv(),
        BARS.reset_index().to_csv(header=False),
        BARS[["close", "high", "low", "open", "volume"]].to_csv(header=False),
        BARS[["volume", "open", "low", "high", "close"]].to_csv(header=False),
        BARS.sample(frac=1, random_state=0).to_csv(),
        BARS.assign(note="a; b").to_csv(),
        BARS.to_csv(sep="\t", float_format="%.3f"),
        BARS.to_csv(sep=";", decimal=",", float_format="%.6E"),
        BARS.set_axis(BARS.index.to_julian_date() - 2415018.5).rename_axis("date").to_csv(),
    ],
    ids=lambda text: repr(text[:40]),
)
def test_forms_of_one_file(saved, text):
    bars = same(saved(text)).bars
    bars.iloc[0] = 1.0  # They are the caller's to change.


def test_a_file_that_stops_being_plain_after_its_first_rows(saved):
    same(saved(edited(29, lambda row: row.replace(",", ",$", 1))))


def test_compressed_files_and_parquet(saved, tmp_path):
    assert same(saved(gzip.compress(CLEAN.encode()), "x.csv.gz")).name == "x"
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        archive.writestr("x.csv", CLEAN)
    same(tmp_path / "x.zip")
    BARS.to_parquet(tmp_path / "x.parquet")
    assert fingerprint(same(tmp_path / "x.parquet")) == fingerprint(load(saved(CLEAN)))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_spreadsheet_with_typed_and_written_cells(tmp_path):
    rows = [["Kurse"], [], ["Datum", "Eröffnung", "Hoch", "Tief", "Schluss", "Volumen"]]
    rows += [list(row) for row in BARS.itertuples()]
    rows[5][4] = str(rows[5][4]).replace(".", ",")
    same(workbook(tmp_path / "one.xlsx", A=rows))
    two = workbook(tmp_path / "two.xlsx", A=rows[:9], B=rows)
    with pytest.raises(TradebanditError, match=r"A, B.*--ticker"):
        load(two)
    same(two, ticker="B")


def test_dates_that_a_spreadsheet_half_converted_are_refused(tmp_path):
    rows = [["Date", "Close"], [pd.Timestamp("2021-11-03"), 1], [pd.Timestamp("2021-12-03"), 1]]
    with pytest.raises(TradebanditError, match="two forms"):
        load(workbook(tmp_path / "x.xlsx", A=[*rows, ["15/03/2021", 1], ["16/03/2021", 1]]))


@pytest.mark.parametrize(
    "frame",
    [
        BARS.rename(columns=str.upper),
        BARS.reset_index(),
        BARS.rename_axis(None).tz_localize("Asia/Tokyo"),
        BARS.tz_localize("Asia/Tokyo").tz_convert("UTC"),
        BARS.tz_localize("Australia/Sydney").shift(10, freq="h").tz_convert("UTC"),
        BARS.tz_localize("America/New_York").shift(16, freq="h").tz_convert("UTC"),
        BARS.set_axis(BARS.index.date),
        BARS.set_axis(BARS.index.strftime("%d/%m/%Y")),
        BARS.to_period("D"),
        BARS.convert_dtypes(),
        BARS.astype(object),
        pd.concat({"X": BARS}, axis=1),
        pd.concat({"LOW": BARS}, axis=1).swaplevel(axis=1),
        pd.concat({"X": BARS}, names=["symbol"]),
    ],
)
def test_dataframes(frame):
    before = frame.copy()
    bars = same(frame).bars
    bars.iloc[0] = 1.0
    pd.testing.assert_frame_equal(frame, before)


def test_a_series_is_closes():
    prices = load(BARS["close"].rename("NVDA"))
    assert prices.closes_only
    assert prices.bars["open"].tolist() == BARS["close"].tolist()
    assert prices.bars["volume"].isna().all()
    assert "next close" in prices.notes[0]


TWO = {"A": BARS * 2, "B": BARS}


@pytest.mark.parametrize(
    "frame",
    [
        pd.concat(TWO, names=["Ticker"]),
        pd.concat(TWO),
        pd.concat(TWO, axis=1),
        pd.concat(TWO, axis=1).swaplevel(axis=1),
        pd.DataFrame({name: bars["close"] for name, bars in TWO.items()}),
    ],
)
def test_one_of_many_tickers(saved, frame):
    for source in (frame, saved(frame.to_csv())):
        with pytest.raises(TradebanditError, match=r"A, B.*--ticker"):
            load(source)
        with pytest.raises(TradebanditError, match="no Z"):
            load(source, ReadOptions(ticker="Z"))
        prices = load(source, ReadOptions(ticker="B"))
        assert (prices.name, prices.bars["close"].tolist()) == ("B", BARS["close"].tolist())


def test_an_adjusted_close_is_found_without_a_header(saved):
    frame = BARS.assign(adjusted=BARS["close"] / 2)[["open", "high", "low", "close", "adjusted", "volume"]]
    same(saved(frame.to_csv(header=False)), BARS * [0.5, 0.5, 0.5, 0.5, 1])


@pytest.mark.parametrize(
    "written",
    [
        "March 15th, 2021", "Mon, 15 Mar 2021", "15-Mar-2021", "15MAR2021", "15. März 2021", "15 mars 2021",
        "15 de marzo de 2021", "15 marca 2021 r.", "20210315", "15032021", "2021/3/15", "3/15/21",
        "2021-03-15T23:30:00-04:00", "15.03.2021 4:00 PM", "20210315 160000", "1615766400",
        "1615766400000000000", "15.03.2021 00:00:00.000 GMT+0100", "2021-03-15 16:00:00 EST",
        "20210315 16:00:00 US/Eastern",
    ],
)  # fmt: skip
def test_spellings_of_a_date(saved, written):
    assert load(saved(closes(f'"{written}",5'))).bars.index.tolist() == [pd.Timestamp("2021-03-15")]


def test_two_digit_years_cross_a_century(saved):
    index = load(saved(closes("12/31/68,5", "12/31/99,5", "01/03/00,5", "01/04/21,5"))).bars.index
    assert index.year.tolist() == [1968, 1999, 2000, 2021]


@pytest.mark.parametrize(
    ("text", "flag", "options", "expected"),
    [
        (closes("01/02/2021,5", "01/03/2021,6"), "--date-order", {"date_order": "dmy"}, ("2021-02-01", 5)),
        (closes("01/02/2021,5", "01/03/2021,6"), "--date-order", {"date_order": "mdy"}, ("2021-01-02", 5)),
        (closes('2021-01-04,"1,234"'), "--decimal", {"decimal": ","}, ("2021-01-04", 1.234)),
        (closes('2021-01-04,"1,234"'), "--decimal", {"decimal": "."}, ("2021-01-04", 1234)),
        (
            closes("2021-01-04;1.234", header="Datum;Kurs"),
            "--decimal",
            {"decimal": ","},
            ("2021-01-04", 1234),
        ),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(saved, text, flag, options, expected):
    with pytest.raises(TradebanditError, match=flag):
        load(saved(text))
    close = load(saved(text), ReadOptions(**options)).bars["close"]
    assert (str(close.index[0].date()), close.iloc[0]) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no table"),
        ("Date,Close\n", "no table"),
        ("<html><body>Sign in</body></html>", "no table"),
        (np.random.default_rng(0).bytes(5000), "not text|no table"),
        ("Date,Rain,Wind\n2021-01-04,3,4\n", "closing prices"),
        ("Tarih,Şimdi,Açılış,Yüksek,Düşük\n2021-01-04,3,3,4,2\n", "closing prices"),
        (BARS[["close", "high", "low", "open"]][:5].to_csv(header=False), "no header.*--columns"),
        (BARS[["open", "close"]].to_csv(header=False), "no header.*--columns"),
        (edited(9, lambda row: row.replace("2021-03", "2021-13")), "2021-13-11' in row 10"),
        (edited(9, lambda row: row.replace(".", "..", 1)), r"row 10 \(open\) is not a number"),
        (edited(9, lambda row: row.replace(".", ",", 1)), "row 10 has more fields"),
        (closes("2021-01-04,5", "2021-01-05,５"), "not a number"),
        (CLEAN.replace(".", ","), "more fields"),
        (edited(9, lambda row: '"' + row), "quote that opens in row 10"),
        (BARS.assign(note=["a"] * 8 + ["!"] + ["a"] * 21).to_csv().replace("!", '"'), "opens in row 10"),
        (CLEAN[:-12], "row 31 is cut short"),
        (edited(0, lambda row: row.replace("open", "Close")), "two different columns"),
        (closes("2021-01-04;1,5", "2021-01-05;1.5", header="Date;Close"), "decimal mark"),
        (closes("13/01/2021,5", "01/14/2021,5", "01/15/2021,5"), "13/01/2021"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_refusals(saved, content, cause):
    with pytest.raises(TradebanditError, match=cause):
        load(saved(content))


@pytest.mark.parametrize("name", ["x.parquet", "x.xlsx", "x.zip", "x.csv.gz"])
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(TradebanditError, match=f"Cannot read {name}"):
        load(saved(CLEAN, name))


def test_a_missing_file_is_not_taken_for_a_symbol(tmp_path):
    with pytest.raises(TradebanditError, match=r"no file nvda\.csv"):
        load("nvda.csv")
    with pytest.raises(TradebanditError, match=r"folder .* holds no"):
        load(tmp_path)


def test_a_name_that_merely_begins_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~old.csv").write_text(CLEAN)
    assert same("~old.csv").name == "~old"


def test_the_size_limit_holds_for_what_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(CLEAN) - 1)
    for path in (saved(CLEAN), saved(gzip.compress(CLEAN.encode()), "x.csv.gz")):
        with pytest.raises(TradebanditError, match="limit"):
            load(path)


@pytest.mark.parametrize("name", ["sample:nasdaq", "sample:sp500"])
def test_samples_equal_those_of_arch_and_are_labelled(name):
    package = pytest.importorskip(f"arch.data.{name.removeprefix('sample:')}")
    prices = load(name)
    np.testing.assert_allclose(prices.bars["close"], package.load()["Adj Close"], rtol=1e-12)
    assert prices.bars.index.tolist() == package.load().index.tolist()
    assert "sample data" in prices.notes[0]


def test_a_point_beside_tabs_and_day_first_dates_is_not_guessed(saved):
    path = saved("Datum\tSchluss\n15.03.2021\t9.016\n16.03.2021\t9.120\n")
    with pytest.raises(TradebanditError, match="--decimal"):
        load(path)
    assert load(path, ReadOptions(decimal=",")).bars["close"].tolist() == [9016, 9120]


def test_a_line_break_in_a_quoted_cell_loses_no_row(saved):
    text = 'Date,Note,Close,"Adj\nClose"\n2021-03-15,"a ""long""\r\nnote",10,5\n2021-03-16,,12,6\n'
    assert load(saved(text)).bars["close"].tolist() == [5, 6]


MONTHS = random_bars(30, start="2019-11-01", freq="MS").round(2)


@pytest.mark.parametrize("form", ["%Y%m", "%b-%y", "%B %y", "%YM%m", "%Y-%b", "%m/%Y"])
def test_months(saved, form):
    same(saved(MONTHS.to_csv(date_format=form)), MONTHS)


def test_days_without_a_year_are_not_taken_for_months(saved):
    with pytest.raises(TradebanditError, match="its year"):
        load(saved(BARS.to_csv(date_format="%b-%d")))


@pytest.mark.parametrize(
    ("bars", "parts"),
    [
        (BARS, ["year", "month", "day"]),
        (BARS, ["day", "month", "year"]),
        (MONTHS, ["year", "month"]),
        (random_bars(30, freq="30min"), ["year", "month", "day", "hour", "minute"]),
    ],
)
def test_a_date_in_columns_of_its_own(saved, bars, parts):
    dates = pd.DataFrame({part.title(): getattr(bars.index, part) for part in parts})
    frame = dates.join(bars.reset_index(drop=True))
    for source in (frame, saved(frame.to_csv(index=False))):
        assert same(source, bars).extra.columns.empty
    assert list(same(frame.set_axis(bars.index), bars).extra) == parts


def test_an_archive_made_by_finder(tmp_path):
    with zipfile.ZipFile(tmp_path / "x.zip", "w") as archive:
        for name, text in {"a/": "", "a/x.csv": CLEAN, "a/.DS_Store": "?", "__MACOSX/a/._x.csv": "?"}.items():
            archive.writestr(name, text)
    same(tmp_path / "x.zip")


def test_another_encoding_is_named_as_the_cause(saved):
    path = saved(edited(0, lambda _: "データ日付,始値,高値,安値,終値,出来高"), encoding="shift_jis")
    with pytest.raises(TradebanditError, match="--encoding shift_jis"):
        load(path)
    assert same(path, encoding="shift-jis").reading["columns"]["close"] == "終値"
    with pytest.raises(TradebanditError, match="not text in utf-8"):
        load(path, ReadOptions(encoding="utf-8"))


@pytest.mark.parametrize("zone", ["Etc/GMT+7", "America/Phoenix", "America/New_York", "Europe/London"])
@pytest.mark.parametrize("home", ["America/Chicago", "Europe/Madrid", "Asia/Tokyo", "Asia/Kolkata"])
def test_days_stamped_from_further_west(saved, home, zone):
    same(saved(BARS.tz_localize(home).tz_convert(zone).to_csv()))


@pytest.mark.parametrize("hours", [0, 10, 15])
def test_a_market_that_trades_on_sundays_keeps_its_days(saved, hours):
    bars = random_bars(30, freq=pd.offsets.CDay(weekmask="Sun Mon Tue Wed Thu"))
    same(saved(bars.shift(hours, freq="h").tz_localize("Asia/Riyadh").to_csv()), bars)
