"""Supervise a bot through history, refitting as its trades close.

A refit falls due when the count of closed trades reaches a fixed number, so later bars change nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Ints
from tradebandit.supervisor import topology
from tradebandit.supervisor.cases import LEAST_CASES, STILL_OPEN, Cases
from tradebandit.supervisor.network import Network
from tradebandit.supervisor.reliability import Pairs, Rule, Verdicts, choose_rule
from tradebandit.supervisor.training import Trainer

REFIT_GROWTH = 0.1
MOST_BETWEEN_REFITS = 1000
SEARCH_GROWTH = 3
"""The topology is searched at the first fit, and again each time that the trades have tripled."""
WINDOW = 5000
"""A fit learns from at most this many of the latest trades."""


@dataclass(frozen=True)
class Fit:
    bar: int
    """It judges the trades that are decided from this bar's close on, until the next fit."""
    network: Network
    rule: Rule


def refit_counts(closed: int) -> Iterator[int]:
    """
    >>> list(refit_counts(70))
    [40, 44, 48, 52, 57, 62, 68]
    """
    count = LEAST_CASES
    while count <= closed:
        yield count
        count += min(int(count * REFIT_GROWTH), MOST_BETWEEN_REFITS)


def walk_forward(cases: Cases, advance: Callable[[float], None] = lambda share: None) -> list[Fit]:
    """The fits for one bot, whose trades never overlap. `advance` is told shares that add up to 1."""
    counts = list(refit_counts(int((cases.closed != STILL_OPEN).sum())))
    predictions = np.full(len(cases), np.nan)
    fits: list[Fit] = []
    searched = 0
    for count in counts:
        bar, latest = int(cases.closed[count - 1]), slice(max(0, count - WINDOW), count)
        past = cases[latest].known_at(bar)
        if fits:
            since = slice(int(np.searchsorted(cases.opened, fits[-1].bar)), count)
            predictions[since] = fits[-1].network.predict(cases.inputs[since])
        if count >= SEARCH_GROWTH * searched:
            chosen, searched = topology.search(topology.split(past)).chosen, count
        predicted = ~np.isnan(predictions[latest])
        rule = choose_rule(past[predicted], predictions[latest][predicted])
        fits.append(Fit(bar, Trainer(past).train(chosen.layers, chosen.epochs), rule))
        advance(1 / len(counts))
    advance(0 if counts else 1)
    return fits


def judge(cases: Cases, fits: Sequence[Fit]) -> Verdicts:
    """Each trade's verdict from the fit in force when it opened. The trades need not be those fitted on."""
    verdicts = Verdicts.none(len(cases))
    edges = np.searchsorted(cases.opened, [*(fit.bar for fit in fits), STILL_OPEN])
    by_rule: dict[float | None, list[Ints]] = {}
    for fit, first, end in zip(fits, edges, edges[1:], strict=False):
        verdicts.prediction[first:end] = fit.network.predict(cases.inputs[first:end])
        verdicts.threshold[first:end] = fit.rule.threshold
        by_rule.setdefault(fit.rule.alpha, []).append(np.arange(first, end))
    pairs = Pairs.of(cases, verdicts.prediction)
    for alpha, spans in by_rule.items():
        rows = np.concatenate(spans)
        judged = Rule(alpha=alpha).judge(verdicts.prediction[rows], cases.opened[rows], pairs)
        verdicts.put(rows, judged._replace(threshold=verdicts.threshold[rows]))
    return verdicts
