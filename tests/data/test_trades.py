import pandas as pd
import pytest

from tests.generated import random_bars
from tradebandit import data
from tradebandit.errors import TradebanditError


def read_trades(path, prices=None):
    return data.read_trades(path, data.load(random_bars(30) if prices is None else prices))[0]


TRADES = (
    "entry_time,exit_time,side,profit\n2021-03-01 10:00,2021-03-02,long,1250.5\n2021-03-04,2021-03-15,-1,-3\n"
)


@pytest.mark.parametrize(
    "text",
    [
        TRADES,
        "Report\nType;Open Time;Close Time;P&L\nSELL;04/03/2021;15/03/2021;(3,00)\n"
        "Buy;01/03/2021 10:00;02/03/2021;1.250,50 €\nTotal;;;1.247,50\n",
        "Entry Date,Entry Time,Exit Date,Size,PnL\n44256,10:00,44257,2,1250.5\n44259,0:00,44270,-5,-3\n",
        TRADES + "2021-03-16,,long,\n",
        TRADES + "2021-03-04,2021-03-15,-1,-3\n",
        *(
            f"{head}\n2021-03-01 10:00,2021-03-02,{first},1250.5\n2021-03-04,2021-03-15,{second},-3\n"
            for head, first, second in [
                ("Entry Date,Exit Date,Size,Long/Short,Profit", "100,Long", "100,Short"),
                ("Entry Date,Exit Date,Type,Any name,Realized P&L", "limit,buy", "market,sell"),
                ("open_date,close_date,is_short,profit_abs", "False", "True"),
                ("Entry,Exit,Side,Closing order,Profit", "1,sell", "-1,buy"),
                ("Entry,Exit,Symbol,Size,Profit", "S,5", "S,-5"),
                ("Time,Time,Type,Profit", "buy", "sell"),
                ("Entry,Exit,Side,Profit %,Profit $", "long,9", "short,-9"),
                ("Entry,Exit,Side,Profit,Net Profit", "long,1300", "short,2"),
            ]
        ),
    ],
)
def test_trades(saved, text):
    assert read_trades(saved(text)).to_numpy().tolist() == [
        [pd.Timestamp("2021-03-01 10:00"), pd.Timestamp("2021-03-02"), 1, 1250.5],
        [pd.Timestamp("2021-03-04"), pd.Timestamp("2021-03-15"), -1, -3],
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("long", "hold", "'hold' in row 2"),
        ("-1,-3", "2,-3", "'2' in row 3"),
        ("2021-03-04", "", "the entry '' in row 3"),
        ("03-15", "03-03", "before its entry"),
        ("1250.5", "", "row 2 is no number"),
        ("profit", "note", "no column is called profit"),
    ],
)
def test_bad_trades(saved, old, new, cause):
    with pytest.raises(TradebanditError, match=cause):
        read_trades(saved(TRADES.replace(old, new)))


def test_only_the_trades_of_the_prices_symbol_count(saved):
    path = saved("symbol,entry,exit,profit\nKO,2021-03-01,2021-03-02,1\nPEP,2021-03-01,2021-03-02,2\n")
    with pytest.raises(TradebanditError, match="several tickers"):
        read_trades(path)
    named = random_bars(30)
    named.attrs["symbol"] = "pep"
    assert read_trades(path, named)[["side", "profit"]].to_numpy().tolist() == [[1, 2]]


def test_times_in_another_zone_move_to_the_clock_of_the_bars(saved, tmp_path):
    bars = random_bars(200, start="2021-03-10", freq="h").tz_localize("UTC").tz_convert("America/New_York")
    bars.to_csv(tmp_path / "hours.csv")
    path = saved("entry,exit,side,profit\n2021-03-12 00:00+09:00,2021-03-16 00:00+09:00,long,1\n")
    for prices in (bars, tmp_path / "hours.csv"):
        times = read_trades(path, prices).iloc[0, :2].tolist()
        assert times == [pd.Timestamp("2021-03-11 10:00"), pd.Timestamp("2021-03-15 11:00")]
