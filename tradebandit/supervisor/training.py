"""Fit the transform and the perceptron, with scikit-learn."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np
import sklearn
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from tradebandit.engine import Floats
from tradebandit.supervisor.cases import CONSTANT, Cases, moments
from tradebandit.supervisor.network import Layers, Network, Transform

EXPLAINED = 0.95


def fit_transform(inputs: Floats) -> Transform:
    mean, deviation, varies = moments(inputs)
    scale = np.where(varies, deviation, 1.0)
    if not varies.any():
        return Transform(mean, scale, np.zeros((len(mean), 1)))
    standard = Transform(mean, scale, np.diag(varies * 1.0))(inputs)
    components = PCA(EXPLAINED, svd_solver="full").fit(standard).components_.T * varies[:, None]
    # PCA points a component towards its largest loading, and rounding decides between equal ones.
    return Transform(
        mean, scale, components * np.where(np.sqrt(np.arange(len(mean)) + 2) @ components < 0, -1, 1)
    )


@contextmanager
def _interruptible() -> Iterator[None]:
    """scikit-learn takes Ctrl-C for a wish to end one fit early, and only warns of it."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning as warning:
            raise warning.__context__ or warning from None


class Trainer:
    """Trains networks on some closed trades. The same trades always give the same networks."""

    def __init__(self, cases: Cases) -> None:
        self.transform = fit_transform(cases.inputs)
        self.signals = self.transform(cases.inputs)
        self._mean, self._deviation = cases.results.mean(), cases.results.std()
        self._targets = (cases.results - self._mean) / max(self._deviation, CONSTANT)

    def train(self, layers: Layers, epochs: int) -> Network:
        return next(islice(self.epochs(layers), epochs - 1, None))

    def epochs(self, layers: Layers) -> Iterator[Network]:
        """The network after each epoch, without end.

        Gradient descent on all cases at once learns the strongest pattern first, and does not amplify
        rounding noise. It starts deaf to its inputs and predicting the mean, so that stopping early
        leaves no random opinions.
        """
        model = MLPRegressor(
            hidden_layer_sizes=layers,
            activation="tanh",
            solver="sgd",
            batch_size=len(self._targets),
            learning_rate_init=min(0.02, 0.4 / max(layers)),
            shuffle=False,
            max_iter=1,
            warm_start=True,
            random_state=np.random.RandomState(0),
        )
        with _interruptible():
            model.fit(self.signals, self._targets)  # draws the first weights
            model.coefs_[0][:] = 0
            model.intercepts_[-1] -= model.predict(self.signals[:1])
            model.fit(self.signals, self._targets)
        while True:
            weights, biases = ([array.copy() for array in kind] for kind in (model.coefs_, model.intercepts_))
            weights[-1] *= self._deviation
            biases[-1] = biases[-1] * self._deviation + self._mean
            yield Network(self.transform, weights, biases)
            with _interruptible(), sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
                model.partial_fit(self.signals, self._targets)
