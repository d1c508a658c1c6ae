"""A run that cannot mean what its user thinks says so."""

import pytest

from tests.generated import random_bars
from tradebandit import backtest

BARS = random_bars(800)


def notes(source=BARS, **flags):
    result = backtest(source, seeds=2, report=False, **flags)
    return " ".join(result["notes"] + result["data"][0]["notes"])


def test_an_ordinary_run_has_none():
    assert notes() == notes(short=True) == notes(BARS[["close"]]).partition("next close.")[2] == ""


def test_exp4_cannot_follow_advice_to_hold_cash_when_it_shorts():
    assert "as short" in notes(bots=[lambda bars: bars.close > bars.open], short=True)


def test_closes_alone_teach_exp4_nothing_at_spacing_one():
    assert "learns nothing" in notes(BARS[["close"]], spacing=1)


@pytest.mark.parametrize(
    ("rows", "flags", "note"),
    [
        ("1999-12-01,5\n", {}, "5.00% holds from then on"),
        ("1999-12-01,0.05\n2003-01-01,0.04\n", {}, "read in percent"),
        ("01/02/1999,5\n01/03/1999,4\n", {"date_order": "dmy"}, "end on 1999-04-01"),
    ],
)
def test_odd_rates(tmp_path, rows, flags, note):
    (tmp_path / "rates.csv").write_text("date,rate\n" + rows)
    assert note in notes(interest=tmp_path / "rates.csv", **flags)
