"""Generated markets with and without something to learn, and a yardstick for a bot's vetoes."""

import numpy as np

from tests.generated import bars_from_returns
from tradebandit import data
from tradebandit.bots import choose_bots
from tradebandit.jobs.supervise.masking import supervise_tracks
from tradebandit.jobs.trading.settings import Settings
from tradebandit.jobs.trading.symbols import prepare

CALM, WILD, SPELL = 0.006, 0.02, 250


def spells(count, seed, kind="drift"):
    """Calm spells trend and wild spells revert; each lasts 250 bars on average.

    With "drift", a calm spell has a drift that turns about every 50 bars, and in a wild one the price is
    pulled back to where the spell began. With "echo", a return repeats 30% of the last one when calm, and
    undoes 30% when wild.
    """
    rng = np.random.default_rng([seed, 2])
    wild = np.cumsum(rng.random(count) < 1 / SPELL) % 2 == 1
    drift = 0.0015 * (-1) ** np.cumsum(rng.random(count) < 1 / 50)
    returns = rng.normal(0, np.where(wild, WILD, CALM))
    strayed = 0.0
    for bar in range(1, count):
        if kind == "echo":
            returns[bar] += (-0.3 if wild[bar] else 0.3) * returns[bar - 1]
        else:
            returns[bar] += -0.1 * strayed if wild[bar] else drift[bar]
            strayed = strayed + returns[bar] if wild[bar] else 0.0
    return bars_from_returns(returns, seed, start="1960-01-04")


def noise(count, seed):
    return bars_from_returns(
        np.random.default_rng([seed, 3]).normal(0, 0.012, count), seed, start="1960-01-04"
    )


def symbol_of(bars, **flags):
    settings = Settings.of(flags)
    return prepare(data.load(bars), choose_bots(settings.bots), settings)


def supervise(bars, **flags):
    symbol = symbol_of(bars, **flags)
    return supervise_tracks(symbol, [symbol.track()])


def random_vetoes_beaten(cases, verdicts, draws=2000):
    """The share of runs that veto as many of the judged trades at random, and earn less. A tie counts half."""
    judged = ~np.isnan(cases.results + verdicts.prediction)
    growth, allowed = np.log1p(cases.results[judged]), verdicts.allowed[judged]
    lead = allowed @ growth - np.random.default_rng(0).permuted(np.tile(allowed, (draws, 1)), axis=1) @ growth
    return float(np.mean(0.5 + 0.5 * np.sign(lead.round(12))))
