"""Play arms more often the better their mean."""

from tradebandit.engine import Context, Floats, PerLane
from tradebandit.plugins import require_within
from tradebandit.policies.estimates import Averaging
from tradebandit.policies.weights import softmax


class Softmax(Averaging):
    """Boltzmann exploration, after Luce 1959: probabilities in proportion to exp(mean / tau).

    `initial` gives every arm one made-up reward.

    >>> from tradebandit.policies.example import plays
    >>> plays(Softmax(tau=0.3), [(0.2, 0.8)], rounds=1000)
    [[113, 887]]
    """

    def __init__(self, tau: PerLane = 0.1, initial: float | None = None) -> None:
        require_within("softmax's tau", tau, 1e-9)
        self.tau = tau
        self.initial = initial

    def choose(self, context: Context) -> Floats:
        return softmax(self.means / self.tau)
