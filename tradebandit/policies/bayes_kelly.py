"""The recommended trading agent: ask what each bot's position says about the next return, then bet Kelly."""

import numpy as np

from tradebandit.engine import Choice, Context, Feedback, Floats, Game, Policy, kernel

# Priors, as yearly Sharpe ratios: the market's own, and the sizes of edge that a bot may have, 0 included.
MARKET_SHARPE, MARKET_DOUBT = 0.1, 0.25
EDGES = (0.0, 0.35, 1.0, 3.0)
MEMORY = 0.15
"""Years over which the variance is averaged."""
ANCHOR = 0.05
"""The long-run variance's share in the forecast, which keeps it above zero after a flat spell."""
OUTLIER = 4.0
"""A round counts for at most this many forecast deviations."""

# What is kept of the market, and of each bot.
ROUNDS, ELAPSED, SUMMED_SQUARES, VARIANCE, SCORE, LAST_TRADING_COST, LAST_BORROW_COST = range(7)
HELD, HELD_SQUARED, CAUGHT, TURNOVER, LATEST = range(5)


class BayesKelly(Policy):
    """Bayesian model averaging (Hoeting et al. 1999), with the position sized as in Kelly 1956.

    Each model says: the round's return, in forecast deviations, is a drift plus a slope times one bot's
    position. The forecast averages the models by their evidence, after charging each slope for its bot's
    turnover. A slope may be negative, so a bot that is reliably wrong is of use too. The weights are the
    evidence for each bot, moved toward the bots whose positions let the blend be the Kelly position.

    >>> from tradebandit.engine import ROUND, Lanes
    >>> policy = BayesKelly()
    >>> policy.start(Game(arms=2, lanes=Lanes([0])))
    >>> context = Context(0, extra=np.array([[0.0], [1.0]]))  # one bot is out, and one is long
    >>> falling = Feedback(np.zeros(1), extra=np.zeros(1, ROUND))
    >>> falling.extra[["years", "after_fill", "squares"]] = 1 / 252, -0.01, 1e-4
    >>> for _ in range(300):
    ...     policy.learn(context, Choice(policy.choose(context), np.empty(0)), falling)
    >>> policy.choose(context).ravel().tolist()
    [1.0, 0.0]
    """

    needs = frozenset({"returns"})
    mixes = True

    def start(self, game: Game) -> None:
        self.market = np.zeros((7, game.lanes.count))
        self.bots = np.zeros((5, game.arms, game.lanes.count))

    def choose(self, context: Context) -> Floats:
        return _weights(self.market, self.bots, context.extra)

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        _observe(self.market, self.bots, context.extra, feedback.extra)


@kernel
def _variance(market: Floats, lane: int) -> float:
    return (1 - ANCHOR) * market[VARIANCE, lane] + ANCHOR * market[SUMMED_SQUARES, lane] / market[
        ROUNDS, lane
    ]


@kernel
def _forecast(market: Floats, bots: Floats, positions: Floats, lane: int, evidence: Floats) -> float:
    """The next return in deviations. Each bot's share of the evidence for being right goes to `evidence`."""
    rounds, score = market[ROUNDS, lane], market[SCORE, lane]
    years = market[ELAPSED, lane] / rounds
    prior_rounds = 1 / (MARKET_DOUBT**2 * years)
    drift = (score + prior_rounds * MARKET_SHARPE * np.sqrt(years)) / (rounds + prior_rounds)
    toll = market[LAST_TRADING_COST, lane] / np.sqrt(_variance(market, lane))
    top = mass = lean = 0.0
    for bot in range(len(positions)):
        mean = bots[HELD, bot, lane] / rounds
        scatter = bots[HELD_SQUARED, bot, lane] - rounds * mean * mean
        evidence[bot, lane] = 0.0
        if scatter <= 1e-9 * rounds:
            continue  # a bot that never moves says nothing beyond the drift
        caught = bots[CAUGHT, bot, lane] - mean * score
        cost = toll * bots[TURNOVER, bot, lane] / scatter
        for edge in EDGES:
            credence = 1 - 1 / (1 + rounds * years * edge * edge)
            slope = credence * caught / scatter
            fit = slope * caught / 2
            if fit > top:  # rescale what has been summed, so that nothing overflows
                shrink = np.exp(top - fit)
                top, mass, lean = fit, mass * shrink, lean * shrink
            odds = np.exp(fit - top) * np.sqrt(1 - credence)
            mass += odds
            lean += odds * np.sign(slope) * max(abs(slope) - cost, 0.0) * (positions[bot, lane] - mean)
            if slope > cost:
                evidence[bot, lane] = max(evidence[bot, lane], fit)
    for bot in range(len(positions)):
        evidence[bot, lane] = np.exp(max(evidence[bot, lane] - top, -600.0))
    return drift + (lean / mass if mass > 0 else 0.0)


@kernel
def _weights(market: Floats, bots: Floats, positions: Floats) -> Floats:
    arms, lanes = positions.shape
    weights = np.full((arms, lanes), 1 / arms)
    for lane in range(lanes):
        if market[ROUNDS, lane] == 0:
            continue
        variance = _variance(market, lane)
        # The forecast is of the log return, which is half the variance below the simple one.
        wanted = 0.5 + _forecast(market, bots, positions, lane, weights) / np.sqrt(variance)
        if wanted < 0:
            wanted = min(0.0, wanted + market[LAST_BORROW_COST, lane] / variance)
        _blend_to(wanted, positions, lane, weights)
    return weights


@kernel
def _blend_to(wanted: float, positions: Floats, lane: int, weights: Floats) -> None:
    """Normalise the weights, and move just enough of them to the most extreme bots to reach `wanted`."""
    mass = blend = 0.0
    lowest, highest = np.inf, -np.inf
    for bot in range(len(positions)):
        mass += weights[bot, lane]
        blend += weights[bot, lane] * positions[bot, lane]
        lowest, highest = min(lowest, positions[bot, lane]), max(highest, positions[bot, lane])
    blend /= mass
    extreme = highest if wanted > blend else lowest
    moved = min(1.0, max(0.0, (wanted - blend) / (extreme - blend))) if extreme != blend else 1.0
    extreme_mass = 0.0
    for bot in range(len(positions)):
        extreme_mass += weights[bot, lane] * (positions[bot, lane] == extreme)
    for bot in range(len(positions)):
        gained = moved * (weights[bot, lane] / extreme_mass) if positions[bot, lane] == extreme else 0.0
        weights[bot, lane] = (1 - moved) * (weights[bot, lane] / mass) + gained


@kernel
def _observe(market: Floats, bots: Floats, positions: Floats, rounds: np.ndarray) -> None:
    for lane in range(positions.shape[1]):
        past = rounds[lane]
        squares = past.squares
        if market[ROUNDS, lane] == 0 and squares < 1e-18:
            continue  # a price that has never moved has no scale
        forecast = _variance(market, lane) if market[ROUNDS, lane] else squares
        deviation = np.sqrt(max(forecast, squares / OUTLIER**2))
        before, after = past.before_fill / deviation, past.after_fill / deviation
        market[ROUNDS, lane] += 1
        market[ELAPSED, lane] += past.years
        market[SUMMED_SQUARES, lane] += squares
        recency = max(1 / market[ROUNDS, lane], 1 - np.exp(-past.years / MEMORY))
        market[VARIANCE, lane] += recency * (squares - market[VARIANCE, lane])
        market[SCORE, lane] += before + after
        market[LAST_TRADING_COST, lane] = past.trading_cost
        market[LAST_BORROW_COST, lane] = past.borrow_cost
        for bot in range(len(positions)):
            position, earlier = positions[bot, lane], bots[LATEST, bot, lane]
            bots[HELD, bot, lane] += position
            bots[HELD_SQUARED, bot, lane] += position * position
            bots[CAUGHT, bot, lane] += earlier * before + position * after
            bots[TURNOVER, bot, lane] += abs(position - earlier)
            bots[LATEST, bot, lane] = position
