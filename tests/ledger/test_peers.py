"""The ledger against backtesting.py, vectorbt and bt, where their rules are ours."""

import warnings

import numpy as np
import pandas as pd
import pytest

from tests.generated import random_bars
from tests.trading import run
from tradebandit import bot, data

pytestmark = pytest.mark.filterwarnings("ignore")
BARS_EACH = 1200


@pytest.fixture(params=["generated", "real"], scope="module")
def histories(request):
    if request.param == "generated":
        return [random_bars(BARS_EACH, seed, deviation=0.02) for seed in range(3)]
    files = sorted((request.getfixturevalue("real_data") / "prices").glob("*.csv"))
    assert len(files) == 54
    frames = [data.load(file).bars for file in files]
    starts = [np.random.default_rng(seed).integers(len(bars) - BARS_EACH) for seed, bars in enumerate(frames)]
    return [bars[start : start + BARS_EACH] for bars, start in zip(frames, starts, strict=True)]


def in_backtesting_py(bars, buy, sell, side, exits, fee, commission):
    """Whole shares, half the equity a trade. Knowing the next open, it sizes and sets levels as we do."""
    from backtesting import Backtest, Strategy

    opens = bars.open.to_numpy()

    class Scripted(Strategy):
        def init(self):
            self.peak = None

        def next(self):
            bar = len(self.data) - 1
            for trade in self.trades:
                self.peak = side * max(
                    side * self.peak, side * (self.data.High if side > 0 else self.data.Low)[-1]
                )
                if "trail" in exits:
                    trade.sl = side * max(side * trade.sl, side * self.peak * (1 - side * exits["trail"]))
                if sell[bar] or bar + 1 - trade.entry_bar >= exits.get("max_bars", np.inf):
                    trade.close()
            if buy[bar] and not self.position and bar + 1 < len(opens):
                self.peak = price = opens[bar + 1]
                nearest = min(exits["stop"], exits.get("trail", 1))
                (self.buy if side > 0 else self.sell)(size=int(0.5 * self.equity / price))
                self.orders[-1]._replace(
                    sl_price=price * (1 - side * nearest), tp_price=price * (1 + side * exits["take"])
                )

    frame = bars.rename(columns=str.title).fillna(0)
    with warnings.catch_warnings(action="ignore"):
        return Backtest(frame, Scripted, cash=1e6, commission=(commission, fee)).run()["_trades"]


def test_fills_equal_those_of_backtesting_py(histories):
    compared = 0
    for seed, bars in enumerate(histories):
        rng = np.random.default_rng(seed)
        buy, sell = rng.random((2, len(bars))) < 0.05
        buy &= ~np.roll(buy, 1) & (np.arange(len(bars)) > 0)  # it skips the first bar, and knows no waiting
        exits = {
            "stop": rng.uniform(0.01, 0.08),
            "take": rng.uniform(0.02, 0.15),
            "trail": rng.uniform(0.02, 0.1),
            "max_bars": rng.integers(2, 30),
        }
        exits = {key: value for key, value in exits.items() if key in ("stop", "take") or rng.random() < 0.5}
        side, fee, commission = (1, 1, -1)[seed % 3], rng.uniform(0, 0.002), rng.uniform(0, 5)
        never = np.zeros_like(buy)
        conditions = (buy, sell) if side > 0 else (never, never, buy, sell)
        script = bot(lambda bars, said=conditions: said, size=0.5, **exits)
        flags = {
            "fee_bps": fee * 1e4,
            "commission": commission,
            "whole_shares": True,
            "short": side < 0,
            "borrow_bps": 0,
        }
        ours = run(bars, bots=[script], cash=1e6, look_ahead_check=False, **flags).round_trips.dropna()
        theirs = in_backtesting_py(bars, buy, sell, side, exits, fee, commission)
        assert (
            ours.opened.tolist() == theirs.EntryTime.tolist()
            and ours.closed.tolist() == theirs.ExitTime.tolist()
        )
        assert ours.shares.tolist() == theirs.Size.abs().tolist()
        for mine, peers in (("entry_price", "EntryPrice"), ("exit_price", "ExitPrice"), ("profit", "PnL")):
            assert ours[mine].to_numpy() == pytest.approx(theirs[peers].to_numpy(), rel=1e-9, abs=1e-6)
        compared += len(ours)
    assert compared > 25 * len(histories)


def test_equity_equals_vectorbts_with_random_exits_and_costs(histories):
    import vectorbt as vbt

    for seed, bars in enumerate(histories):
        rng = np.random.default_rng(seed)
        stop, take, fee, commission = rng.uniform([0.04, 0.05, 0, 0], [0.12, 0.2, 0.002, 5])
        trails, whole = seed % 2 == 0, seed % 3 == 0
        # vectorbt has no exit on the entry bar, so we enter only where none would fire.
        calm = ((bars.low > bars.open * (1 - stop)) & (bars.high < bars.open * (1 + take))).shift(
            -1, fill_value=False
        )
        if trails:  # nor does its trail see the entry bar's high
            calm &= (
                (bars.high.shift(-1) >= bars.high) & (bars.low.shift(-1) > bars.high * (1 - stop))
            ).shift(-1, fill_value=False)
        buy = (np.arange(len(bars)) % 25 == 0) & calm
        script = bot(lambda bars, buy=buy: (buy, False), take=take, **{"trail" if trails else "stop": stop})
        flags = {
            "fee_bps": fee * 1e4,
            "commission": commission,
            "whole_shares": whole,
            "look_ahead_check": False,
        }
        ours = run(bars, bots=[script], cash=1e6, **flags)
        theirs = vbt.Portfolio.from_signals(
            bars.close, buy.shift(fill_value=False), price=bars.open, open=bars.open, high=bars.high,
            low=bars.low, sl_stop=stop, sl_trail=trails, tp_stop=take, stop_entry_price="fillprice",
            fees=fee, fixed_fees=commission,
            size_granularity=1.0 if whole else np.nan, init_cash=1e6,
        )  # fmt: skip
        assert len(ours.trades) and ours.equity.to_numpy() == pytest.approx(
            theirs.value().to_numpy(), rel=1e-9
        )


def random_portfolio(seed):
    frames = {name: random_bars(300, seed * 9 + place) for place, name in enumerate("ABCDE")}
    rng, index = np.random.default_rng(seed), frames["A"].index
    weights = rng.dirichlet(np.ones(6), 30)[:, :5] * (rng.random((30, 5)) < 0.7)
    return frames, pd.DataFrame(weights, index[::10], list(frames))


@pytest.mark.parametrize("seed", range(3))
def test_a_portfolio_equals_vectorbts_with_shared_cash(seed):
    import vectorbt as vbt

    frames, weights = random_portfolio(seed)
    opens, closes = (
        pd.DataFrame({name: bars[key] for name, bars in frames.items()}) for key in ("open", "close")
    )
    theirs = vbt.Portfolio.from_orders(
        closes, weights.reindex(closes.index).shift(), "targetpercent", price=opens, val_price=opens,
        group_by=True, cash_sharing=True, call_seq="auto", init_cash=10_000,
    )  # fmt: skip
    ours = run(frames, bots=weights, spacing="10bars", fee_bps=0, verify=True)
    assert ours.equity.to_numpy() == pytest.approx(theirs.value().to_numpy(), rel=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_a_portfolio_equals_bts_at_the_closes(seed):
    import bt

    frames, weights = random_portfolio(seed)
    closes = pd.DataFrame({name: bars.close for name, bars in frames.items()})
    theirs = bt.Backtest(
        bt.Strategy("peer", [bt.algos.WeighTarget(weights), bt.algos.Rebalance()]),
        closes,
        initial_capital=10_000,
        integer_positions=False,
    )
    theirs.run()
    ours = run(frames, bots=weights, spacing="10bars", fee_bps=0, fill="close")
    assert ours.equity.to_numpy() == pytest.approx(theirs.strategy.values[1:].to_numpy(), rel=1e-9)


@pytest.mark.parametrize(
    "flags",
    [
        {"bots": "rsi:5:stop=0.01:take=0.01", "slippage_bps": 5},
        {"bots": "ma-cross:trail=1atr", "short": True, "whole_shares": True, "min_fee": 9, "per_share": 0.01},
        {"bots": "rsi:5:stop=0.01,ma-cross:take=0.02,long", "interest": 2},
        {"bots": "momentum:20:2:stop=0.02:every=5,equal", "commission": 1},
        {"bots": "equal:trail=0.02", "fill": "close"},
    ],
)
def test_verify_agrees_with_exits_blends_and_portfolios(flags):
    frames = {
        name: random_bars(300, seed).drop(pd.Timestamp("2000-03-01") + pd.offsets.BDay(21 + seed))
        for seed, name in enumerate("ABC")
    }
    result = run(frames, verify=True, **flags)
    assert result["verify"]["max_relative_difference"] < 1e-9 and len(result.trades) > 30
