"""Choose a topology, and how long to train it, by validation on folds that respect time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.model_selection import TimeSeriesSplit

from tradebandit.engine import Floats
from tradebandit.errors import TradebanditError
from tradebandit.supervisor.cases import CONSTANT, Cases
from tradebandit.supervisor.network import TOPOLOGIES, Layers
from tradebandit.supervisor.training import Trainer

FOLDS = 10
LEAST_TRAINING = 10
"""Trades for a fold to train on."""
PATIENCE = 10
"""Epochs without a new lowest validation error, after which it counts as having risen."""
PROGRESS = 1e-4
"""The share by which an error must fall to be a new lowest."""
MOST_EPOCHS = 300
SIGNIFICANCE = 0.05


def mean_square(errors: Floats) -> float:
    return float(np.mean(errors**2))


class Fold:
    """A block of trades to validate on, and a trainer on those that had closed before the block began."""

    def __init__(self, training: Cases, validation: Cases) -> None:
        self.training, self.validation = training, validation
        self.trainer = Trainer(training)

    def stop_early(self, layers: Layers) -> tuple[float, int]:
        """The lowest validation error, and its epoch."""
        signals = self.trainer.transform(self.validation.inputs)
        lowest, best = np.inf, 0
        for epoch, network in enumerate(self.trainer.epochs(layers), 1):
            error = mean_square(network.respond(signals) - self.validation.results)
            if error < lowest * (1 - PROGRESS) - CONSTANT**2:
                lowest, best = error, epoch
            if epoch >= min(best + PATIENCE, MOST_EPOCHS):
                break
        return lowest, best


def split(cases: Cases) -> list[Fold]:
    """Ten consecutive blocks that cover the later half of `cases`."""
    folds = []
    for _, block in TimeSeriesSplit(FOLDS, test_size=len(cases) // (2 * FOLDS)).split(cases.opened):
        training = cases.known_at(cases.opened[block[0]])
        if len(training) < LEAST_TRAINING:
            raise TradebanditError(
                f"The trades overlap too much: only {len(training)} had closed before the later half began, "
                f"and validation needs {LEAST_TRAINING}. Give a longer history."
            )
        folds.append(Fold(training, cases[block]))
    return folds


@dataclass(frozen=True)
class Candidate:
    layers: Layers
    weights: int
    errors: Floats
    """The mean squared validation error of each fold."""
    epochs: int
    """The mean over the folds."""


@dataclass(frozen=True)
class Search:
    candidates: list[Candidate]

    @property
    def p_values(self) -> list[float]:
        """That each candidate is worse than the best. The best has 1."""
        best = min(self.candidates, key=lambda candidate: candidate.errors.mean())
        return [p_worse(candidate.errors, best.errors) for candidate in self.candidates]

    @property
    def chosen(self) -> Candidate:
        """The smallest that is not significantly worse than the best."""
        good = [one for one, p in zip(self.candidates, self.p_values, strict=True) if p >= SIGNIFICANCE]
        return min(good, key=lambda candidate: candidate.weights)


def p_worse(errors: Floats, best: Floats) -> float:
    """The p-value of a paired, one-sided t-test that `errors` are larger."""
    excess, noise = errors - best, CONSTANT * best.mean() + CONSTANT**2
    if excess.std() <= noise:
        return float(excess.mean() <= noise)
    return float(stats.ttest_rel(errors, best, alternative="greater").pvalue)


def search(
    folds: Sequence[Fold],
    topologies: Sequence[Layers] = TOPOLOGIES,
    advance: Callable[[float], None] = lambda done: None,
) -> Search:
    candidates = []
    for layers in topologies:
        stops = []
        for fold in folds:
            stops.append(fold.stop_early(layers))
            advance(1)
        errors, epochs = np.array(stops).T
        sizes = np.array([folds[-1].trainer.signals.shape[1], *layers, 1])
        candidates.append(Candidate(layers, int((sizes[:-1] + 1) @ sizes[1:]), errors, round(epochs.mean())))
    return Search(candidates)
