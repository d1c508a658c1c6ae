"""Train one supervisor: search the topologies, retrain the chosen one, and choose its rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tradebandit.engine import Floats
from tradebandit.supervisor.cases import Cases
from tradebandit.supervisor.model import Model
from tradebandit.supervisor.network import Layers
from tradebandit.supervisor.reliability import Pairs, choose_rule
from tradebandit.supervisor.topology import FOLDS, PATIENCE, Search, mean_square, search, split
from tradebandit.supervisor.training import Trainer


@dataclass(frozen=True)
class Study:
    model: Model
    search: Search
    curves: Floats
    """(epochs, 2): the chosen topology's mean squared error in training and in validation, over the folds."""


def steps(topologies: Sequence[Layers]) -> int:
    """How much work `study` reports."""
    return FOLDS * (len(topologies) + 1)


def study(
    training: Cases, topologies: Sequence[Layers], method: str, advance: Callable[[float], None]
) -> Study:
    folds = split(training)
    found = search(folds, topologies, advance)
    layers, epochs = found.chosen.layers, found.chosen.epochs
    curves, validated = np.zeros((2 * epochs + PATIENCE, 2)), []
    for fold in folds:
        for epoch, network in enumerate(islice(fold.trainer.epochs(layers), len(curves))):
            predictions = network.predict(fold.validation.inputs)
            curves[epoch, 0] += mean_square(network.respond(fold.trainer.signals) - fold.training.results)
            curves[epoch, 1] += mean_square(predictions - fold.validation.results)
            if epoch + 1 == epochs:  # not the fold's own best epoch, which would flatter its predictions
                validated.append(predictions)
        advance(1)
    predictions = np.concatenate(validated)
    cases = training[-len(predictions) :]
    pairs = Pairs.of(cases, predictions)
    network, rule = Trainer(training).train(layers, epochs), choose_rule(cases, predictions, method)
    return Study(Model(network, rule, pairs.predictions, pairs.results), found, curves / len(folds))
