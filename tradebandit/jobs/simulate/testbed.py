"""The testbed: its settings, its studies, and the frames of its animations."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tradebandit.engine import Choice, Context, Feedback, Floats, Ints, Lanes, Market, Policy
from tradebandit.errors import TradebanditError, unknown
from tradebandit.jobs.simulate.costs import read_costs
from tradebandit.jobs.simulate.recorder import Recorder
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.markets.testbed import Adversary, Bernoulli, CostTable, Gaussian, SteadyArms
from tradebandit.plugins import require_within

KINDS = ("bernoulli", "gaussian", "adversary")
MOST_ARMS = 10_000
FRAMES = 80
ANIMATED_ARMS = 100
STEADY_POLICIES = (
    "random", "explore-first", "epsilon-greedy", "epsilon-decreasing", "successive-elimination",
    "softmax", "ucb1", "thompson", "exp3",
)  # fmt: skip
ROBUST_POLICIES = ("follow-the-leader", "hedge", "exp3")


class ArmsTestbed(Scenario):
    """Bernoulli or Gaussian arms, or costs that an adversary or your own table sets."""

    headline = ("mean_reward", "regret", "regret_growth")
    studies: ClassVar = {
        "growth": Study(
            "Regret grows as log T on steady arms, and as √T or T against an adversary.",
            (
                Case("steady arms", {}, ("ucb1", "thompson"), 100_000),
                Case("adversary", {"kind": "adversary"}, ROBUST_POLICIES, 100_000),
            ),
        ),
        "exploration": Study(
            "How much to explore: ε, optimistic starts, softmax's τ and UCB1's c.",
            (
                Case("epsilon", {}, tuple(f"epsilon-greedy:epsilon={e}" for e in (0, 0.01, 0.1, 0.3))),
                Case("optimism", {}, tuple(f"epsilon-greedy:epsilon=0:initial={v}" for v in (0, 1, 5, 20))),
                Case("tau", {}, tuple(f"softmax:tau={tau}" for tau in (0.03, 0.1, 0.2, 0.5))),
                Case("c", {}, tuple(f"ucb1:c={c}" for c in (0.1, 0.5, 1, 2))),
            ),
        ),
    }

    def __init__(
        self,
        kind: str = "bernoulli",
        arms: int | None = None,
        means: tuple[float, ...] = (),
        noise: float = 0.25,
        data: Path | None = None,
    ) -> None:
        self.kind, self.noise = str(kind).lower(), noise
        if self.kind not in KINDS:
            raise unknown("kind of testbed", str(kind), KINDS)
        if means and (self.kind == "adversary" or arms not in (None, len(means))):
            raise TradebanditError(
                "means sets every arm of a steady testbed. Leave out arms and the adversary."
            )
        if data is not None and (means or arms or self.kind == "gaussian"):
            raise TradebanditError("A table of costs sets the arms itself. Leave out kind, arms and means.")
        self.costs = None if data is None else read_costs(data)
        if self.costs is not None:
            self.kind, arms = "table", self.costs.shape[1]
            self.rounds = self.max_rounds = len(self.costs)
        self.arms = len(means) or (arms if arms is not None else 2 if self.kind == "adversary" else 10)
        require_within("The number of arms", self.arms, 2, MOST_ARMS)
        require_within("The noise", noise, 0, 1_000_000)
        self.means = means or tuple((np.arange(self.arms) + 0.5) / self.arms)
        require_within("Each mean", self.means, *((0, 1) if self.kind == "bernoulli" else (-(10**6), 10**6)))
        self.steady = self.kind in ("bernoulli", "gaussian")
        self.policies = STEADY_POLICIES if self.steady else ("random", *ROBUST_POLICIES, "recommended")
        self.recommended = "thompson" if self.steady else "adahedge"
        if self.kind == "gaussian":
            self.recommended = f"ucb1:c={noise:g}"
        self.seeds_per_batch = min(1024, 1_000_000 // self.arms)

    def market(self, seeds: Ints, rounds: int) -> Market:
        lanes = Lanes(seeds)
        if self.costs is not None:
            return CostTable(lanes, self.costs)
        if self.kind == "adversary":
            return Adversary(lanes, self.arms)
        return (
            Gaussian(lanes, self.means, self.noise)
            if self.kind == "gaussian"
            else Bernoulli(lanes, self.means)
        )

    def policy(self, text: str, market: Market) -> Policy:
        policy = super().policy(text, market)
        if isinstance(market, SteadyArms):
            market.reveals = "losses" in policy.needs
        return policy

    def recorder(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> Recorder:
        animated = seeds[0] == 0 and self.arms <= ANIMATED_ARMS
        return (_Frames if animated else Recorder)(market, policy, seeds, rounds)

    def notes(self) -> list[str]:
        if self.kind != "adversary":
            return []
        return [
            "This adversary punishes whoever trusts the past, so random play is as good as any fixed arm."
        ]

    def facts(self) -> dict[str, Any]:
        return {"kind": self.kind, "arms": self.arms, "means": self.means if self.steady else None}


class _Frames(Recorder):
    """Also keeps what the first seed's policy believed, at rounds that lie closest together early on."""

    def __init__(self, market: Market, policy: Policy, seeds: Ints, rounds: int) -> None:
        super().__init__(market, policy, seeds, rounds)
        self._due = set((np.geomspace(10, rounds + 9, FRAMES).round().astype(int) - 10).tolist())
        self._frames: list[dict[str, Any]] = []

    def measure(self, context: Context, choice: Choice, feedback: Feedback) -> dict[str, Floats]:
        if context.round in self._due:
            arms = np.arange(self.market.game.arms)
            beliefs = {"probability": choice.probabilities, **getattr(self.policy, "beliefs", dict)()}
            self._frames.append(
                {"round": np.full_like(arms, context.round + 1), "arm": arms}
                | {"played": 1.0 * (arms == choice.arm[0])}
                | {name: values[:, 0].copy() for name, values in beliefs.items()}
            )
        return super().measure(context, choice, feedback)

    def tables(self) -> dict[str, pd.DataFrame]:
        frames = pd.DataFrame(
            {key: np.concatenate([f[key] for f in self._frames]) for key in self._frames[0]}
        )
        if isinstance(self.market, SteadyArms):
            frames["true_mean"] = self.market.means[frames["arm"]]
        return {"frames.parquet": frames.replace(np.inf, np.nan).set_index(["round", "arm"])}
