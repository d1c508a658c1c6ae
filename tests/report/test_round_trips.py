import numpy as np
import pytest

from tests.generated import random_bars
from tradebandit import backtest
from tradebandit.report.html.backtest.round_trips import closed


@pytest.mark.parametrize("agent", ["exp4", "adahedge"])
@pytest.mark.parametrize("short", [False, True])
def test_round_trips_are_vectorbts_closed_positions(agent, short):
    flags = {"spacing": 5, "seeds": 1, "borrow_bps": 0, "fee_bps": 20, "band": 0.3, "report": False}
    result = backtest(random_bars(1500, seed=2), agent=agent, short=short, **flags)
    ours, theirs = closed(result.trades), result.to_vectorbt().positions.closed.records
    assert len(ours) == len(theirs) > 0
    np.testing.assert_allclose(ours["profit"], theirs["pnl"], atol=1e-6)
    np.testing.assert_allclose(ours["gain"], theirs["return"], atol=1e-9)
