"""The `simulate` job: plan the cases, play each policy, save the run."""

from collections import defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit import runs
from tradebandit.console import progress
from tradebandit.jobs.result import Result
from tradebandit.jobs.simulate.registry import MARKETS, make_scenario
from tradebandit.jobs.simulate.scenario import Case
from tradebandit.jobs.simulate.trial import run_trial


def simulate(
    market: str,
    policy: str | Sequence[str] | None = None,
    *,
    rounds: int | None = None,
    seeds: int | None = None,
    data: str | PathLike[str] | None = None,
    study: str | None = None,
    report: bool = True,
    **settings: Any,
) -> Result:
    """Compare policies on a market, and save the run."""
    cls = MARKETS.find(market)
    if data is not None:
        settings["data"] = Path(data)
    names = policy.split(",") if isinstance(policy, str) else policy
    results, tables = [], defaultdict(list)
    for case in cls.studies[study].cases if study else [Case("")]:
        scenario = make_scenario(market, cls, {**case.settings, **settings})
        length = rounds or case.rounds or scenario.rounds
        chosen = np.arange(seeds or case.seeds or scenario.seeds)
        policies = {}
        for text in names or case.policies or scenario.policies:
            with progress(text, 1) as advance:
                trial = run_trial(scenario, text, chosen, length, advance)
            policies[text] = trial.summary()
            for name, table in trial.tables.items():
                tables[name].append(table.assign(policy=text, case=case.label))
        for name, table in scenario.tables().items():
            tables[name].append(table.assign(case=case.label))
        results.append({"policies": policies, "notes": scenario.notes(), "facts": scenario.facts()})
    result = {**results[0], "cases": results}
    saved = {name: pd.concat(parts) for name, parts in tables.items()}
    return Result(runs.save_run("simulate", market, settings, result, saved), report)
