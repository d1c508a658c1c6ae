"""The agent for whole strategies: forecast their returns and their risk together, and hold the best blend."""

from typing import NamedTuple

import numpy as np

from tradebandit.engine import Bools, Choice, Context, Feedback, Floats, Game, Ints, Policy
from tradebandit.policies.factor_risk import best_blend, leading_rows

# Times are in years, and Sharpe ratios yearly.
REVIEW, MOST_PENDING = 25 / 365.25, 20
"""The weights are worked out anew after this long, or after this many rounds."""
SHARPE, PATIENCE = 0.75, 5.0
"""The prior Sharpe ratio of any strategy, and the years of evidence that it is worth."""
TREND_HALF_LIVES = np.array([8 / 12, 1 / 12])
TRUST, DOUBT = np.array([0.7, 0.1, 0.02]), np.array([0.35, 0.075, 0.05])
"""The prior share that lasts of a lead in Sharpe ratio: over the whole record, and in each trend."""
RISK_HALF_LIVES, CORRELATION_HALF_LIFE = np.array([0.5, 10.0]), 2.0
ANCHOR = 0.05
"""The long-run variance's share in the forecast, which keeps it up through a quiet spell."""
OUTLIER = 3.0
"""In trends and correlations, a return counts for at most this many deviations."""
FACTORS, OWN_RISK = 24, 0.05
"""Correlations are kept as this many factors, which leave at least this share of an arm's variance."""
PULL = 0.25
"""Leaving equal weights is charged as this share of each arm's variance."""
LEAST_CAUTION, CAUTION, MOST_CAUTION = 0.5, 1.5, 4.0
KEEP = 0.85
"""Caution falls while the blend's forecast return is below this share of equal weights'."""
CASH_LIKE = 0.15
"""An arm with less than this share of the mean volatility counts as cash."""
TINY = 1e-18


class Outlook(NamedTuple):
    """What the last review expects of each arm, a year."""

    mean: Floats
    volatility: Floats
    correlation: Floats
    """With the other arms, on average."""
    from_record: Floats
    from_trends: Floats
    """What its whole record, and its trends, add to its Sharpe ratio."""


class BayesSharpe(Policy):
    """Markowitz's blend (1952), long only and fully invested, of forecasts that doubt the past.

        mean    = volatility * (common Sharpe ratio + trust . leads)
        weights = argmax  w . mean - aversion / 2 * w . covariance . w

    An arm's leads are how far its Sharpe ratio stands above the others': over its whole record, its last
    year and its last month. `trust` is a Bayesian regression of what came next on those leads, pooled over
    the arms, so it fades where leads are luck. Correlations are shrunk by their own noise. The aversion to
    risk is `caution` times that of an investor for whom equal weights are just risky enough.

    Memory and time grow in line with the arms. The lane is the first axis of the state, for the sake of
    matrix products.

    >>> from tradebandit import engine
    >>> from tradebandit.markets.records import RecordsMarket
    >>> alike, other = np.random.default_rng(0).normal(0.005, 0.03, (2, 600))
    >>> market, policy = RecordsMarket(np.c_[alike, alike, other], np.full(600, 1 / 12)), BayesSharpe()
    >>> first, twin, third = market.follow(policy).mean(axis=0)
    >>> bool(third > 1.4 * first)  # twins count for little more than one
    True
    """

    needs = frozenset({"losses", "years"})
    mixes = True

    def start(self, game: Game) -> None:
        lanes, arms = game.lanes.count, game.arms
        self._has_gaps = "absent" in game.gives
        # The rounds since the last review.
        self.pending = np.full((lanes, MOST_PENDING, arms), np.nan)
        self.waited, self.waited_years = np.zeros(lanes, np.int64), np.zeros(lanes)
        # Each arm's record, and sums that fade: of its squared surprises, its years and its rounds.
        self.gain, self.years = np.zeros((2, lanes, arms))
        self.squares, self.squared_years = np.zeros((2, lanes, len(RISK_HALF_LIVES), arms))
        self.rounds = np.zeros((lanes, arms))
        self.trends = np.zeros((lanes, len(TREND_HALF_LIVES), arms))
        # The correlations. A last column stands for all the arms that have not begun.
        self.sketch = np.zeros((lanes, min(arms + 1, FACTORS), arms + 1))
        self.sketched_squares, self.sketched_rounds = np.zeros((lanes, arms + 1)), np.zeros((lanes, 2))
        # The regression that gives the trust.
        self.precision = np.tile(np.diag(DOUBT**-2), (lanes, 1, 1))
        self.score = np.tile(TRUST / DOUBT**2, (lanes, 1))
        # The last review's findings.
        self.sharpe, self.caution = np.full(lanes, SHARPE), np.full(lanes, CAUTION)
        self.leads, self.distinct_leads = np.zeros((2, lanes, len(TRUST), arms))
        self.mean, self.volatility = np.zeros((2, lanes, arms))
        self.weights = np.full((lanes, arms), 1 / arms)
        self.promised = np.zeros((lanes, 2))  # fading sums of the blend's forecast mean and variance

    def choose(self, context: Context) -> Floats:
        return self.weights.T.copy()

    def learn(self, context: Context, choice: Choice, feedback: Feedback) -> None:
        assert feedback.losses is not None
        excess = np.expm1(-feedback.losses.T) - np.expm1(feedback.extra["interest"])[:, None]
        if self._has_gaps:
            excess[feedback.extra["absent"]] = np.nan
        self.pending[np.arange(len(excess)), self.waited] = excess
        self.waited += 1
        self.waited_years += feedback.extra["years"]
        due = np.flatnonzero((self.waited_years >= REVIEW) | (self.waited == MOST_PENDING))
        if len(due):
            self._review(due)
            self.pending[due], self.waited[due], self.waited_years[due] = np.nan, 0, 0.0

    def outlook(self, lane: int) -> Outlook:
        parts = np.linalg.solve(self.precision[lane], self.score[lane])[:, None] * self.leads[lane]
        factors = (self.sketch[lane] / np.sqrt(self.sketched_squares[lane] + TINY))[:, :-1]
        alike = (factors * (_sum(factors) - factors)).sum(axis=0) / max(factors.shape[1] - 1, 1)
        return Outlook(self.mean[lane], self.volatility[lane], alike, parts[0], parts[1:].sum(axis=0))

    def _review(self, due: Ints) -> None:
        # A price that has never moved has no scale, and a round of no time teaches nothing.
        moved = (np.abs(self.pending[due]) > 1e-12).any(axis=(1, 2)) | self.volatility[due].any(axis=1)
        live = ~np.isnan(self.pending[due, self.waited[due] - 1])
        ready = moved & live.any(axis=1) & (self.waited_years[due] > 0)
        if not ready.any():
            return
        due, live = due[ready], live[ready]
        returns, span = self.pending[due], self.waited_years[due, None]
        seen = ~np.isnan(returns)
        returns[~seen] = 0.0
        step = span / self.waited[due, None]
        gain, rounds = returns.sum(axis=1), seen.sum(axis=1)
        self.gain[due] += gain
        self.years[due] += rounds * step
        self.rounds[due] += rounds
        surprises = seen * (returns - (step * self.gain[due] / (self.years[due] + 1))[:, None])

        volatility, usual = self._forecast_risk(due, surprises, rounds * step, span, live)
        expected = np.where(self.volatility[due] > 0, self.volatility[due], volatility)
        self._learn_trends(due, gain / expected, rounds * step, span)
        factors = self._correlate(due, surprises / (expected * np.sqrt(step))[:, None], seen, span, live)
        self._forecast_means(due, volatility, usual, factors, live)
        self._blend(due, usual, factors, span, live)

    def _forecast_risk(
        self, due: Ints, surprises: Floats, years: Floats, span: Floats, live: Bools
    ) -> tuple[Floats, Floats]:
        """Each arm's volatility, now and in the long run. Its record starts with one round of the others'."""
        kept = 0.5 ** (span / RISK_HALF_LIVES)[..., None]
        self.squares[due] = kept * self.squares[due] + (surprises**2).sum(axis=1)[:, None]
        self.squared_years[due] = kept * self.squared_years[due] + years[:, None]
        own = self.squares[due] / (self.squared_years[due] + TINY)
        rounds = self.rounds[due, None]
        variances = (rounds * own + _among(own, live[:, None])) / (rounds + 1) + TINY
        lately, usual = variances.swapaxes(0, 1)
        return np.sqrt((1 - ANCHOR) * lately + ANCHOR * usual), np.sqrt(usual)

    def _learn_trends(self, due: Ints, gain: Floats, years: Floats, span: Floats) -> None:
        """Score the last review's leads by what followed. `gain` is in forecast volatilities."""
        limit = OUTLIER * np.sqrt(years)
        surprise = np.clip(gain - self.sharpe[due, None] * years, -limit, limit)
        distinct = self.distinct_leads[due]
        self.precision[due] += span[..., None] * distinct @ self.leads[due].swapaxes(1, 2)
        self.score[due] += (distinct * surprise[:, None]).sum(axis=2)
        lead = (surprise - _among(surprise, years > 0) * (years > 0)) / span
        kept = 0.5 ** (span / TREND_HALF_LIVES)[..., None]
        self.trends[due] = kept * self.trends[due] + (1 - kept) * lead[:, None]

    def _correlate(self, due: Ints, moves: Floats, seen: Bools, span: Floats, live: Bools) -> Floats:
        """(lanes, factors, arms): two arms' correlation is the product of their columns.

        An absent arm is taken to move with the others, so that a newcomer must prove that it is different.
        """
        moves, seen = _one_more(np.clip(moves, -OUTLIER, OUTLIER), 0.0), _one_more(seen, False)
        squares = np.where(seen, moves**2, _among(moves**2, seen)).sum(axis=1)
        moves = np.where(seen, moves, _among(moves, seen))
        kept = 0.5 ** (span / CORRELATION_HALF_LIFE)
        rows = np.concatenate([np.sqrt(kept)[..., None] * self.sketch[due], moves], axis=1)
        begun = _one_more(self.rounds[due] > 0, True)
        self.sketch[due] = sketch = leading_rows(rows, self.sketch.shape[1], begun)
        self.sketched_squares[due] = squares = kept * self.sketched_squares[due] + squares
        self.sketched_rounds[due] = kept ** [1, 2] * self.sketched_rounds[due] + self.waited[due, None]

        factors = sketch[..., :-1] * (live / np.sqrt(squares[:, :-1] + TINY))[:, None]
        arms, (mass, squared_mass) = live.sum(axis=1), self.sketched_rounds[due].T
        every_pair = ((factors @ factors.swapaxes(1, 2)) ** 2).sum(axis=(1, 2))
        with_itself = ((factors**2).sum(axis=1) ** 2).sum(axis=1)
        strength = np.maximum((every_pair - with_itself) / np.maximum(arms * (arms - 1), 1), TINY)
        sample = mass**2 / squared_mass
        signal = np.clip(1 - (1 - strength) / (sample * strength), 0, 1) * sample / (sample + 3)
        return factors * np.sqrt((1 - OWN_RISK) * signal)[:, None, None]

    def _forecast_means(
        self, due: Ints, volatility: Floats, usual: Floats, factors: Floats, live: Bools
    ) -> None:
        gain, years = self.gain[due], self.years[due]
        # The common ratio is weighted by risk, so that a cash-like record cannot raise it.
        evidence = _among(years * usual, live)
        earned, risk = _among(gain, live), _among(usual, live)
        sharpe = (earned + SHARPE * PATIENCE * risk) / (evidence + PATIENCE * risk)
        record = (gain / usual - earned / evidence * years) / (years + PATIENCE)
        leads = np.concatenate([record[:, None], self.trends[due]], axis=1) * live[:, None]
        trust = np.linalg.solve(self.precision[due], self.score[due, :, None])
        # When an arm's risk rises for a while, only half of that is paid for.
        self.mean[due] = sharpe * (volatility + usual) / 2 + volatility * (trust * leads).sum(axis=1)
        self.sharpe[due], self.leads[due], self.volatility[due] = sharpe[:, 0], leads, volatility

        # Arms that move together are one piece of evidence: divide the leads by the correlation matrix.
        own = (1 - (factors**2).sum(axis=1))[:, None]
        scaled = factors / own
        inner = np.eye(factors.shape[1]) + scaled @ factors.swapaxes(1, 2)
        shared = np.linalg.solve(inner, scaled @ leads.swapaxes(1, 2)).swapaxes(1, 2) @ scaled
        worth = np.minimum(1, FACTORS / live.sum(axis=1))  # beyond the factors, twins cannot be told
        self.distinct_leads[due] = (leads / own - shared) * worth[:, None, None]

    def _blend(self, due: Ints, usual: Floats, factors: Floats, span: Floats, live: Bools) -> None:
        mean, volatility, caution = self.mean[due], self.volatility[due], self.caution[due, None]
        equal = live / live.sum(axis=1, keepdims=True)
        own = 1 - (factors**2).sum(axis=1)

        def variance(at_risk: Floats) -> Floats:
            return ((factors @ at_risk[..., None]) ** 2).sum(axis=1) + _sum(own * at_risk**2)

        equal_return = np.maximum(self.sharpe[due, None], SHARPE / 2) * _sum(equal * usual)
        equal_variance = variance(equal * usual)
        aversion = caution * equal_return / equal_variance
        pull = aversion * (PULL * volatility**2 + 1e-4 * equal_variance)
        weights = best_blend(
            np.where(live, mean + pull * equal, -np.inf),
            factors * (np.sqrt(aversion) * volatility)[:, None],
            aversion * own * volatility**2 + pull,
            equal,
        )
        self.weights[due] = weights = self._out_of_cash(due, weights, equal)

        # The Sharpe ratio is highest where the aversion is the blend's own mean over its variance. Caution
        # rises toward that for as long as there is return to spare.
        promise = np.hstack([_sum(weights * mean), variance(weights * volatility)])
        self.promised[due] = 0.5 ** (span / RISK_HALF_LIVES[1]) * self.promised[due] + span * promise
        best = self.promised[due, :1] / self.promised[due, 1:] * equal_variance / equal_return
        spare = np.clip(_sum((weights - equal) * mean) / equal_return + 1 - KEEP, -1, 1)
        caution *= np.exp(spare * np.minimum(span, 1))
        self.caution[due] = np.clip(caution, LEAST_CAUTION, np.clip(best, CAUTION, MOST_CAUTION))[:, 0]

    def _out_of_cash(self, due: Ints, weights: Floats, equal: Floats) -> Floats:
        """Cash only scales a blend down, so it may pass its equal share only where that loses no return."""
        mean, risk = self.mean[due], np.sqrt(self.squares[due, 1] / (self.squared_years[due, 1] + TINY))
        cash = risk < CASH_LIKE * _sum(equal * risk)
        spare, rest = np.maximum(weights - equal, 0) * cash, weights * ~cash
        move = rest * _sum(spare) / (_sum(rest) + TINY) - spare
        short, gain = _sum((equal - weights) * mean), _sum(move * mean)
        return weights + move * np.clip(short / np.maximum(gain, TINY), 0, 1) * (
            (gain > 0) & (_sum(rest) > 1e-9)
        )


def _sum(values: Floats) -> Floats:
    return values.sum(axis=-1, keepdims=True)


def _one_more(values: np.ndarray, value: float) -> np.ndarray:
    return np.concatenate([values, np.full((*values.shape[:-1], 1), value)], axis=-1)


def _among(values: Floats, counted: Bools) -> Floats:
    """The mean over the arms that are `counted`; 0 if there are none."""
    return _sum(values * counted) / np.maximum(counted.sum(axis=-1, keepdims=True), 1)
