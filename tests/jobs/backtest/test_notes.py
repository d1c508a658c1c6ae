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


def test_exp4_says_that_it_rounds_a_fractional_target():
    assert "rounds the fractional targets of lambda" in notes(bots=[lambda bars: 0.6], agent="exp4")


def test_a_short_target_that_is_held_as_cash_is_named():
    assert "negative targets of lambda are held as cash" in notes(bots=[lambda bars: -1])


def test_a_rate_that_looks_like_a_fraction_is_spelt_out():
    assert "0.05% a year" in notes(interest=0.05)


def test_monthly_closes_point_to_a_fill_at_the_close():
    monthly = random_bars(90, freq="ME")[["close"]]
    assert "--fill close" in notes(monthly, bots="long") and "--fill" not in notes(
        monthly, bots="long", fill="close"
    )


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
