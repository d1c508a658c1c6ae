"""An account that copies a blend of bots."""

import numpy as np
import pytest

from tests.trading import candles, run
from tradebandit import ledger
from tradebandit.ledger import Book, Panel, Rules, Statement, Tape, Targets
from tradebandit.ledger.book import GONE
from tradebandit.ledger.marking import EQUITY


def copied(closes, targets, choices, band=0.0, **rules):
    """1,000 that holds bots with `targets`, (bots, bars, symbols), by `choices`: weights by the bar."""
    closes = np.array(closes, float)
    panel = Panel.of(np.arange(closes.shape[1]) * 86_400 * 10**9, [[one] * 4 for one in closes])
    bots = Targets(np.arange(closes.shape[1]), weights=np.array(targets, float))
    own = ledger.walk(panel, Rules(), bots, 0, panel.last + 1, rows=(EQUITY,), fills=True)
    walked = ledger.copy(
        panel, Rules(**rules), Tape.of(0, own.paths[0], own.fills), np.array(list(choices)),
        np.array([list(choices.values())], float), Book.opened(1, len(closes), 1000.0), band, panel.last + 1,
        rows=Statement.ROWS, fills=True,
    )  # fmt: skip
    return Statement.of(panel, 0, walked)


@pytest.mark.parametrize(("band", "held"), [(0.0, [5, 5.6, 7.8, 2.2]), (0.1, [5, 7.2, 1.6])])
def test_a_bots_trade_does_not_bring_the_reweighting_that_the_band_spared(band, held):
    first, second = [[1]] * 6 + [[0]] * 2, [[0]] * 4 + [[0.5]] * 4
    account = copied([[100] * 8], [first, second], {0: [0.5, 0.5], 2: [0.56, 0.44]}, band)
    assert account.fills["held"] == pytest.approx(held)


@pytest.mark.parametrize(("commission", "count"), [(0.0, 7), (1.0, 1)])
def test_a_slight_stake_does_not_pay_a_commission_on_every_crumb(commission, count):
    account = copied([[100] * 8], [[[1]] * 8, [[0], [1]] * 4], {0: [0.999, 0.001]}, commission=commission)
    assert len(account.fills) == count


def test_a_symbol_that_delists_while_its_sale_waits_is_sold():
    account = copied([[100] * 4 + [np.nan] * 12], [[[1]] * 16, [[0]] * 16], {0: [1, 0], 6: [0, 1]})
    assert account.fills[["bar", "reason", "held"]].tolist()[-1] == (13, GONE, 0)


def test_a_blend_loses_its_stake_in_a_ruined_bot_and_goes_on():
    account = copied([[100, 100, 250, 250, 300]], [[[-1]] * 5, [[1]] * 5], {0: [0.25, 0.75]})
    assert account.equity == pytest.approx([1000, 1000, 1750, 1750, 2100])


@pytest.mark.parametrize("flags", [{}, {"commission": 5}, {"whole_shares": True}])
@pytest.mark.parametrize("amount", [9000, 9985, 9990, 9994, 20_000])
def test_the_costs_of_a_withdrawal_do_not_fall_on_the_little_that_is_left(amount, flags):
    result = run(candles(*[100] * 30), bots="long", deposit=-amount, deposit_every="20bars", **flags)
    assert result.metrics.total_return == pytest.approx(-result.metrics.fees / 10_000)
    assert (result.equity.iloc[-1] == 0) == any("emptied" in note for note in result["notes"])
