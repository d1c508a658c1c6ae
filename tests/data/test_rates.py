import pandas as pd
import pytest

from tradebandit.data import load_rates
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
    expected = {pd.Timestamp("2021-03-16"): 0.015, pd.Timestamp("2021-03-18"): -0.0025}
    assert load_rates(saved(text)).to_dict() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,A,B\n2021-03-15,1,2\n", "A, B. Name one"),
        ("Date,Rate\n2021-03-15,1\n2021-03-15,2\n", "two different values"),
        ("Date,Close\n2021-03-15,3950\n", "no yearly rate"),
    ],
)
def test_bad_rates(saved, text, cause):
    with pytest.raises(TradebanditError, match=cause):
        load_rates(saved(text))
