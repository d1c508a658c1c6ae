import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit import TradebanditError
from tradebandit.data.records import merge, read_sheets

MONTHS = pd.date_range("2015-01-31", periods=36, freq="ME", name="date").as_unit("ns")
RETURNS = pd.DataFrame(
    np.random.default_rng(0).normal(0.005, 0.03, (36, 3)).round(4), MONTHS, ["MA Return", "Low", "c"]
)
RETURNS.iloc[:5, 0] = RETURNS.iloc[-4:, 2] = np.nan


def equity_of(returns):
    curves = 100 * (1 + returns).cumprod()
    curves = curves.reindex(curves.index.insert(0, curves.index[0] - pd.offsets.MonthEnd()))
    return curves.mask(curves.isna() & curves.shift(-1).notna(), 100)


def french(table):
    rows = (100 * table).fillna(-99.99).map("{:8.2f}".format)
    body = rows.set_axis(table.index.strftime("%Y%m")).rename_axis(None).to_csv(lineterminator="\r\n")
    yearly = f",{','.join(table)}\r\n  2015,    1.00,    2.00,    3.00\r\n"
    parts = ["Made from the 201901 database.\r\n", body, " Annual Factors: ", yearly, "Copyright 2019", ""]
    return "\r\n".join(parts)


FORMS = {
    "fractions": lambda table: table.to_csv(),
    "NA": lambda table: table.to_csv(na_rep="NA"),
    "percent": lambda table: (100 * table).to_csv(),
    "signs": lambda table: table.map("{:.2%}".format, na_action="ignore").to_csv(),
    "equity": lambda table: equity_of(table).to_csv(),
    "european": lambda table: table.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "newest first": lambda table: table[::-1].to_csv(),
    "counted rows": lambda table: table.reset_index().to_csv(),
    "long": lambda table: table.melt(ignore_index=False, var_name="strategy", value_name="return").to_csv(),
    "french": french,
}


def read(*sources, holds=None):
    return merge([sheet for source in sources for sheet in read_sheets(source, holds)])


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_returns(form, tmp_path):
    (tmp_path / "table.csv").write_text(FORMS[form](RETURNS))
    records = read(tmp_path / "table.csv")
    pd.testing.assert_frame_equal(records.returns, RETURNS, check_freq=False, check_names=False, atol=1e-12)
    assert (records.opened, records.pace.bars_per_year) == (pd.Timestamp("2014-12-31"), 12)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (10 * RETURNS, "could be"),
        (1 + RETURNS, "do not move like equity"),
        ((RETURNS + 0.01).cumsum(), "running totals"),
        (RETURNS * [1, 100, 1], "Low looks like percent"),
        (RETURNS.assign(c=equity_of(RETURNS)["Low"]), "c looks like equity"),
        (20_000 * RETURNS, "could be"),
    ],
)
def test_numbers_that_could_be_two_things_ask_for_holds(table, cause):
    with pytest.raises(TradebanditError, match=f"{cause}.*--holds"):
        read(table)


@pytest.mark.parametrize("deviation", [0.2, 0.3, 0.5, 1, 3, 10])
@pytest.mark.parametrize("freq", ["B", "W", "ME"])
def test_percent_is_never_taken_for_fractions(deviation, freq):
    values = np.random.default_rng(1).normal(deviation / 10, deviation, (80, 3))
    try:
        assert (
            read_sheets(pd.DataFrame(values, pd.date_range("2015", periods=80, freq=freq)))[0].holds
            == "percent"
        )
    except TradebanditError as error:
        assert "--holds" in str(error)


def test_holds_settles_it():
    assert read(10 * RETURNS, holds="percent").returns.iloc[9, 1] == pytest.approx(RETURNS.iloc[9, 1] / 10)


def test_a_ruin_ends_a_record_and_a_worse_loss_is_named():
    table = RETURNS.copy()
    table.iloc[10, 1] = -1
    for records in (read(table), read(equity_of(table))):
        assert records.returns["Low"].dropna().iloc[10:].tolist() == [-1]
        assert "Low lost everything on 2015-11-30" in records.notes[0]
    table.iloc[10, 1] = -1.2
    with pytest.raises(TradebanditError, match=r"Low has a return of -120\.0% on 2015-11-30"):
        read(table)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text + "2017-12-31,1%,2%,3%\n", "two different rows for 2017-12-31"),
        (lambda text: text + "2018-01-31,1%,0.5,3%\n", "'0.5' in row 38 .* no percent sign"),
        (lambda text: text + "2018-01-31,,1.2.3%,3%\n", "'1.2.3%' in row 38"),
        (lambda text: "\n".join(text.splitlines()[:3]), "only 2 dates"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(edit, cause, tmp_path):
    (tmp_path / "table.csv").write_text(edit(FORMS["signs"](RETURNS)))
    with pytest.raises(TradebanditError, match=cause):
        read(tmp_path / "table.csv")


def test_files_are_joined_by_month_and_named_after_themselves(tmp_path):
    bars = random_bars(900).set_axis(pd.bdate_range("2014-12-31", periods=900))
    bars.to_csv(tmp_path / "SPY.csv")
    RETURNS["Low"].rename("Return").set_axis(MONTHS - pd.Timedelta(days=3)).to_csv(tmp_path / "early.csv")
    equity_of(RETURNS)["Low"].to_frame("Equity").assign(DrawdownPct=0.0).to_csv(tmp_path / "curve.csv")
    returns = read(*(tmp_path / f"{name}.csv" for name in ("early", "curve", "SPY"))).returns
    assert list(returns) == ["early", "curve", "SPY"]
    assert returns.index[:36].equals(MONTHS)
    assert returns[["early", "curve"]][:36].to_numpy() == pytest.approx(RETURNS[["Low", "Low"]].to_numpy())
    closes = bars.rename(columns=str.lower)["close"]
    assert returns["SPY"].to_numpy() == pytest.approx(
        closes.resample("ME").last().pct_change()[1:-1].to_numpy()
    )


def test_a_month_that_only_a_daily_record_has_begun_is_left_out():
    daily = pd.Series(0.001 * np.sin(np.arange(775)), pd.bdate_range("2015-02-02", periods=775), name="daily")
    assert daily.index[-1] > MONTHS[-1] == read(RETURNS, daily).returns.index[-1]
    with pytest.raises(TradebanditError, match="Low has a number only about every"):
        read(pd.concat([daily, RETURNS["Low"]], axis=1, sort=True))


def test_records_that_never_meet_are_refused():
    with pytest.raises(TradebanditError, match=r"no dates in common.*Low runs from 2015-01-31 to 2015-10-31"):
        read(RETURNS[["Low"]][:10], RETURNS[["c"]][10:])


def test_a_holiday_is_no_end():
    days = pd.bdate_range("2020-01-06", periods=20)
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 0.01, (20, 2)), days)
    table.iloc[[3, *range(11, 20)], 1] = np.nan
    carried = read(table).through_holidays()[:, 1]
    assert np.flatnonzero(carried == 0).tolist() == [3, 11, 12, 13, 14]
    assert np.isnan(carried[15:]).all()


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("factors", (600, 106), 0.15307),
        ("hedge_funds", (293, 13), 0.0119),
        ("industries", (941, 10), 0.0121),
        ("kenfrench_daily", (196, 4), 0.001),
    ],
)
def test_real_files_are_read_without_help(name, shape, first, real_data):
    returns = read(real_data / "strategies" / f"{name}.csv").returns
    assert (returns.shape, returns.iloc[0, 0]) == (shape, pytest.approx(first))
