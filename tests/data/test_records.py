import pandas as pd
import pytest

from tradebandit.data import read_rates, read_trades
from tradebandit.errors import TradebanditError


@pytest.mark.parametrize(
    "text",
    [
        "observation_date,DTB3\n2021-03-15,1.5\n2021-03-16,.\n2021-03-17,-0.25\n",
        "Zinsen\n\nDatum;Zins;Quelle\n17.03.2021;-0,25 %;x\n15.03.2021;1,5 %;x\n",
        "Date,DTB3,Remarks\n2021-03-15,1.5,up\n2021-03-17,-0.25,\n",
        "2021-03-15,1.5\n2021-03-17,-0.25\n",
    ],
)
def test_rates(saved, text):
    expected = {pd.Timestamp("2021-03-15"): 0.015, pd.Timestamp("2021-03-17"): -0.0025}
    assert read_rates(saved(text)).to_dict() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,A,B\n2021-03-15,1,2\n", "which column"),
        ("Date,Rate\n2021-03-15,1\n2021-03-15,2\n", "two different rates"),
        ("Date,Close\n2021-03-15,3950\n", "no yearly rate"),
    ],
)
def test_bad_rates(saved, text, cause):
    with pytest.raises(TradebanditError, match=cause):
        read_rates(saved(text))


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
        ("03-15", "03-03", "before its entry"),
        ("1250.5", "", "row 2 is no number"),
        ("profit", "note", "no column is called profit"),
    ],
)
def test_bad_trades(saved, old, new, cause):
    with pytest.raises(TradebanditError, match=cause):
        read_trades(saved(TRADES.replace(old, new)))
