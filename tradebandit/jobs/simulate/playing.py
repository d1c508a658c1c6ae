"""Play every policy of every case, on all cores."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from tradebandit.console import progress
from tradebandit.engine import Ints
from tradebandit.engine.workers import run_locally
from tradebandit.jobs.simulate.scenario import Scenario
from tradebandit.jobs.simulate.trial import Batch, Trial, batches, play_batch, sum_up


@dataclass(frozen=True)
class Plan:
    """One case, settled."""

    label: str
    scenario: Scenario
    settings: Mapping[str, Any]
    policies: Sequence[str]
    rounds: int
    seeds: int


@dataclass(frozen=True)
class _Shared:
    plans: Sequence[Plan]
    advance: Callable[[float], None] | None = None
    """The progress bar, which stays behind when the plans go to another process."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (self.plans,)


def play_plans(plans: Sequence[Plan], workers: int | None) -> dict[tuple[int, str], Trial]:
    """By the plan's place and the policy."""
    tasks = [
        partial(_play, case, text, seeds)
        for case, plan in enumerate(plans)
        for text in plan.policies
        for seeds in batches(plan.scenario, plan.seeds)
    ]
    trials, played = {}, defaultdict(list)
    total = sum(plan.seeds * len(plan.policies) for plan in plans)
    with progress("Simulating", total) as advance:
        for plan in plans:
            plan.scenario.prepare(np.arange(plan.seeds))
        results = run_locally(
            _Shared(plans, advance), tasks, workers if len(tasks) > 1 else 1, "Lower --workers."
        )
        for key, batch, shown in results:
            if not shown:
                advance(len(batch.figures))
            played[key].append(batch)
            if sum(len(batch.figures) for batch in played[key]) == plans[key[0]].seeds:
                trials[key] = sum_up(sorted(played.pop(key), key=lambda batch: batch.figures.index[0]))
    return trials


def _play(case: int, text: str, seeds: Ints, shared: _Shared) -> tuple[tuple[int, str], Batch, bool]:
    plan = shared.plans[case]
    batch = play_batch(plan.scenario, text, seeds, plan.rounds, shared.advance or (lambda done: None))
    return (case, text), batch, shared.advance is not None


def one_blas_thread() -> threadpool_limits:
    """On matrices as small as the policies', more threads made traffic three times slower."""
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)

    return threadpool_limits(1, "blas")
