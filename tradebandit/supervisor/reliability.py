"""Correct a network's prediction P by how its recent ones compared with their results R.

Every method comes down to a line, slope × P + intercept. Given n pairs, oldest first, it returns n + 1
lines: the one before any pair, which changes nothing, and the one after each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tradebandit.engine import Bools, Floats, Ints
from tradebandit.supervisor.cases import STILL_OPEN, Cases

MOST_RATIO = 5.0
"""R / P is held within this, or one prediction near 0 would outweigh all the others."""
NEGLIGIBLE = 1e-12
LEAST_PAIRS = 20
"""Below this there is nothing to choose α and the threshold on."""
NEWEST_WEIGHTS = (0.001, 0.01, 0.03, 0.1, 0.3)
"""The memories to try, as the weight of the newest pair: from about 1,000 trades to about three."""
THRESHOLDS = (0.0, -np.inf, -0.1, 0.1, -0.25, 0.25)
"""In deviations of the results. Minus infinity allows everything."""


class Lines(NamedTuple):
    slope: Floats
    intercept: Floats
    reliability: Floats
    """The method's own figure: e, F or m."""


def _smoothed(first: float, values: Floats, alpha: float) -> Floats:
    return (
        pd.Series(np.append(first, values)).ewm(alpha=alpha, adjust=False, ignore_na=True).mean().to_numpy()
    )


def additive(predictions: Floats, results: Floats, alpha: float) -> Lines:
    """P − e, where e ← α |R − P| + (1 − α) e, from e = 0."""
    error = _smoothed(0.0, np.abs(results - predictions), alpha)
    return Lines(np.ones_like(error), -error, error)


def multiplicative(predictions: Floats, results: Floats, alpha: float) -> Lines:
    """P F, where F ← α R / P + (1 − α) F, from F = 1. A prediction of 0 leaves F as it is."""
    ratios = results / np.where(np.abs(predictions) > NEGLIGIBLE, predictions, np.nan)
    factor = _smoothed(1.0, ratios.clip(-MOST_RATIO, MOST_RATIO), alpha)
    return Lines(factor, np.zeros_like(factor), factor)


def least_squares(predictions: Floats, results: Floats, alpha: float) -> Lines:
    """m P + n, fitted with weight αᵏ on the pair k back. Equal predictions say nothing of m, so it is 1."""
    terms = np.column_stack([predictions, results, predictions**2, predictions * results])
    p, r, pp, pr = pd.DataFrame(terms).ewm(alpha=1 - alpha).mean().to_numpy().T
    spread = pp - p * p
    slope = np.divide(pr - p * r, spread, out=np.ones_like(p), where=spread > 1e-9 * pp + NEGLIGIBLE**2)
    slopes = np.append(1.0, slope)
    return Lines(slopes, np.append(0.0, r - slope * p), slopes)


METHODS: dict[str, Callable[[Floats, Floats, float], Lines]] = {
    "least-squares": least_squares,
    "additive": additive,
    "multiplicative": multiplicative,
}
DEFAULT_METHOD = "least-squares"


@dataclass(frozen=True)
class Pairs:
    """Predictions and their results, in the order in which the trades closed. Vetoed trades count too."""

    predictions: Floats
    results: Floats
    closed: Ints

    @classmethod
    def of(cls, cases: Cases, predictions: Floats) -> "Pairs":
        """Of the closed trades that had a prediction."""
        rows = np.flatnonzero((cases.closed != STILL_OPEN) & ~np.isnan(predictions))
        rows = rows[np.argsort(cases.closed[rows], kind="stable")]
        return cls(predictions[rows], cases.results[rows], cases.closed[rows])

    def after(self, predictions: Floats, results: Floats) -> "Pairs":
        """With older pairs put before these."""
        return Pairs(
            np.append(predictions, self.predictions),
            np.append(results, self.results),
            np.append(np.full(len(results), -1), self.closed),
        )


class Verdicts(NamedTuple):
    prediction: Floats
    reliability: Floats
    corrected: Floats
    threshold: Floats

    @classmethod
    def none(cls, trades: int) -> "Verdicts":
        return cls(*np.full((4, trades), np.nan))

    @property
    def allowed(self) -> Bools:
        """A trade that nothing predicted goes ahead."""
        return ~(self.corrected <= self.threshold + NEGLIGIBLE)

    def put(self, rows: Bools | Ints, verdicts: "Verdicts") -> None:
        for column, values in zip(self, verdicts, strict=True):
            column[rows] = values


@dataclass(frozen=True)
class Rule:
    """Allow a trade if its corrected prediction exceeds the threshold."""

    method: str = DEFAULT_METHOD
    alpha: float | None = None
    """None leaves the prediction uncorrected; the reliability is then that of the middle memory."""
    threshold: float = 0.0

    def judge(self, predictions: Floats, opened: Ints, pairs: Pairs) -> Verdicts:
        """Each trade is judged by the pairs that had closed when it opened."""
        alpha = alphas(self.method)[len(NEWEST_WEIGHTS) // 2] if self.alpha is None else self.alpha
        known = np.searchsorted(pairs.closed, opened, "right")
        lines = METHODS[self.method](pairs.predictions, pairs.results, alpha)
        corrected = lines.slope[known] * predictions + lines.intercept[known]
        return Verdicts(
            predictions,
            lines.reliability[known],
            predictions if self.alpha is None else corrected,
            np.full(len(opened), self.threshold),
        )


def alphas(method: str) -> list[float]:
    """From the longest memory to the shortest. For least squares α is what the past keeps."""
    return [round(1 - weight, 6) if method == "least-squares" else weight for weight in NEWEST_WEIGHTS]


def choose_rule(cases: Cases, predictions: Floats, method: str = DEFAULT_METHOD) -> Rule:
    """The α and threshold that would have earned most on these closed trades.

    One of so many rules wins by luck, so each is charged a standard error of its gain over the plain rule.
    """
    best = Rule(method)
    if len(cases) < LEAST_PAIRS:
        return best
    pairs, deviation, most = Pairs.of(cases, predictions), cases.results.std(), 0.0
    plain = best.judge(predictions, cases.opened, pairs).allowed
    for alpha in (None, *alphas(method)):
        verdicts = Rule(method, alpha).judge(predictions, cases.opened, pairs)
        for step in THRESHOLDS:
            threshold = float(step * deviation if np.isfinite(step) else step)
            allowed = verdicts._replace(threshold=np.array(threshold)).allowed
            gains = (allowed * 1.0 - plain) * cases.results
            earned = gains.sum() - np.sqrt((gains**2).sum())
            if earned > most + 1e-9 * deviation + NEGLIGIBLE:
                best, most = Rule(method, alpha, threshold), earned
    return best
