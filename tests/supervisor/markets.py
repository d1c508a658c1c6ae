"""Generated markets with and without something to learn, and a yardstick for a bot's vetoes."""

import numpy as np

from tests.generated import bars_from_returns
from tests.trading import setup_of
from tradebandit.supervisor.tables import trades_table
from tradebandit.trading.supervising import supervise_tracks

CALM, WILD, SPELL = 0.006, 0.02, 250
FIRST_DAY = "1960-01-04"


def spells(count, seed, drift=0.0015, pull=0.1, echo=0.0):
    """Calm spells trend and wild spells revert; each lasts 250 bars on average.

    A calm spell has a `drift` that turns about every 50 bars. In a wild one, each bar undoes the share `pull`
    of the way from where the spell began. A return repeats the share `echo` of the last when calm, and undoes
    it when wild.
    """
    rng = np.random.default_rng([seed, 2])
    wild = np.cumsum(rng.random(count) < 1 / SPELL) % 2 == 1
    trend = drift * (-1) ** np.cumsum(rng.random(count) < 1 / 50)
    returns = rng.normal(0, np.where(wild, WILD, CALM))
    strayed = 0.0
    for bar in range(1, count):
        repeated = echo * returns[bar - 1]
        returns[bar] += -pull * strayed - repeated if wild[bar] else trend[bar] + repeated
        strayed = strayed + returns[bar] if wild[bar] else 0.0
    return bars_from_returns(returns, seed, start=FIRST_DAY)


def noise(count, seed):
    return bars_from_returns(np.random.default_rng([seed, 3]).normal(0, 0.012, count), seed, start=FIRST_DAY)


def judged_trades(bars, bot="ma-cross", spacing=1, **flags):
    """The table of a bot's trades under --supervisor."""
    setup = setup_of(bars, bots=bot, spacing=spacing, **flags)
    return trades_table(
        *supervise_tracks(setup, setup.tracks(learner=True)).judged[bot], setup.universe.index
    )


def random_vetoes_beaten(trades, draws=2000):
    """The share of runs that veto as many of the judged trades at random, and earn less. A tie is half."""
    judged = trades.dropna(subset=["prediction", "result"])
    growth, allowed = np.log1p(judged["result"].to_numpy()), judged["allowed"].to_numpy()
    shuffled = np.random.default_rng(0).permuted(np.tile(allowed, (draws, 1)), axis=1)
    return float(np.mean(0.5 + 0.5 * np.sign((allowed @ growth - shuffled @ growth).round(12))))
