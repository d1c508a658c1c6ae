import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tradebandit.errors import TradebanditError
from tradebandit.schedule import Calendar, Spacing

DAYS = pd.bdate_range("2020-01-01", periods=200, unit="ns")


@given(st.integers(1, 40), st.integers(0, 100), st.data())
def test_decisions_fall_on_the_first_bar_from_each_grid_point(step, first, data):
    shift, learn_from = data.draw(st.integers(0, step - 1)), data.draw(st.integers(0, first))
    offsets = [k * step - (shift if k > 0 else 0) for k in range(-200, 300)]
    points = DAYS[first] + pd.to_timedelta(offsets, "D")
    bars = np.unique(DAYS.searchsorted(points[points >= DAYS[0]]))
    expected = bars[(bars >= learn_from) & (bars < len(DAYS))]
    assert Spacing("d", step).decisions(DAYS.asi8, first, shift, learn_from).tolist() == expected.tolist()


def test_bars_and_hours():
    hours = pd.date_range("2020-01-01", periods=12, freq="h", unit="ns").delete([4, 5]).asi8
    assert Spacing.parse("4h").decisions(hours, 0).tolist() == [0, 4, 6]
    assert Spacing.parse("4bars").decisions(hours, 1, start_day=1).tolist() == [1, 4, 8]


def test_at_most_twenty_start_days_are_tried():
    calendar = Calendar(np.arange(3))
    assert calendar.start_days(Spacing.parse(18)) == list(range(18))
    assert calendar.start_days(Spacing.parse(100)) == list(range(0, 100, 5))


@pytest.mark.parametrize("text", [0, -1, 1.5, "soon", "3m", "", 10**12])
def test_bad_spacings_are_refused(text):
    with pytest.raises(TradebanditError, match="spacing"):
        Spacing.parse(text)
