"""A supervisor that is trained once, tested, and then kept."""

from dataclasses import dataclass

import numpy as np

from tradebandit.engine import Floats, Ints
from tradebandit.supervisor.cases import Cases
from tradebandit.supervisor.network import Network
from tradebandit.supervisor.reliability import Pairs, Rule, Verdicts


@dataclass(frozen=True)
class Model:
    network: Network
    rule: Rule
    past_predictions: Floats
    past_results: Floats
    """From validation. They start the reliability off, which would otherwise rest on one or two trades."""

    def judge(self, later: Cases) -> Verdicts:
        """For trades that opened after training."""
        return self.judge_next(later, later.inputs, later.opened)

    def judge_next(self, later: Cases, inputs: Floats, opened: Ints) -> Verdicts:
        """For any entries, given the trades that opened after training."""
        pairs = Pairs.of(later, self.network.predict(later.inputs))
        pairs = pairs.after(self.past_predictions, self.past_results)
        return self.rule.judge(self.network.predict(inputs), np.asarray(opened), pairs)
