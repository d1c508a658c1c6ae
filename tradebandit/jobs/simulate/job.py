"""The `simulate` job: plan the cases, play each policy, save the run."""

import math
from collections import defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tradebandit.errors import TradebanditError, unknown
from tradebandit.formats import plain
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.simulate import SimulateOptions
from tradebandit.jobs.simulate.playing import Plan, one_blas_thread, play_plans
from tradebandit.jobs.simulate.registry import MARKETS, make_scenario
from tradebandit.jobs.simulate.scenario import Case, Study
from tradebandit.jobs.simulate.trial import pair
from tradebandit.plugins import Guard, is_plugin, parameters
from tradebandit.policies import REGISTRY
from tradebandit.report.sentences import comparison_sentence
from tradebandit.runs import save_run
from tradebandit.settings.strategy import read_strategy
from tradebandit.workspace import typed_path

Named = str | PathLike[str] | type
MOST_STEPS = 10**12
"""Of one arm in one lane, in one case: some hours of work."""


def simulate(
    market: Named,
    /,
    policy: Named | Sequence[Named] | None = None,
    *,
    rounds: int | None = None,
    seeds: int | None = None,
    data: str | PathLike[str] | None = None,
    study: str | None = None,
    workers: int | None = None,
    strategy: str | PathLike[str] | None = None,
    report: bool = True,
    **settings: Any,
) -> Result:
    """Compare policies on a market over seeds 0 to `seeds` − 1, and save the run.

    `market` is a name, `FILE.py` or a class. So is each policy, and its name or file may be followed by
    `:PARAMETER=VALUE`. Further keywords are the market's own settings. `strategy` is a TOML file of any
    of these, which the arguments override.

    >>> result = simulate("testbed", "random,ucb1", rounds=500, means=(0.2, 0.8), report=False)
    >>> {name: round(figures["regret"]) for name, figures in result["policies"].items()}
    {'random': 150, 'ucb1': 13}
    """
    name, cls = (
        (market.__name__, market) if isinstance(market, type) else (str(market), MARKETS.find(str(market)))
    )
    flags = {
        "policy": policy,
        "rounds": rounds,
        "seeds": seeds,
        "data": data,
        "study": study,
        "workers": workers,
    }
    if strategy is not None:
        written = read_strategy(strategy, dict.fromkeys(parameters(cls)) | {**SimulateOptions.declared()})
        written |= {flag: value for flag, value in flags.items() if value is not None}
        return simulate(market, report=report, **written | settings)
    options = SimulateOptions.of(flags)
    if options.data is not None:
        if "data" not in parameters(cls):
            raise TradebanditError(f"The market {name} reads no file. Leave out --data.")
        settings["data"] = typed_path(options.data)
    listed = options.policy
    wanted = Case("", settings, _policy_names(listed), options.rounds, options.seeds)
    check_workspace(report)
    chosen = _study(name, cls, study)
    # A class from Python may not load in another process, and a scenario may read its markets afterwards.
    workers = 1 if is_plugin(cls) or any(isinstance(one, type) for one in listed or ()) else options.workers
    with REGISTRY.lending(listed or ()), one_blas_thread():
        # The guard traces an error in a plug-in's own scenario or recorder to its line.
        results, tables = Guard(cls).call(
            lambda: _run([_plan(name, cls, case, wanted) for case in chosen.cases], workers)
        )
    result = {
        "market": name,
        "study": study and {"name": study, "description": chosen.description},
        **{key: value for key, value in results[0].items() if key != "case"},
        "cases": results if study else [],
    }
    result["sentence"] = comparison_sentence(plain(result))
    asked = {"policy": list(result["policies"]), "rounds": result["rounds"], "seeds": result["seeds"]}
    if study:
        asked = {"study": study, "policy": wanted.policies or None, "rounds": rounds, "seeds": seeds}
    label = " ".join(filter(None, [Path(name).stem, study]))
    return Result(save_run("simulate", label, {"market": name, **asked, **settings}, result, tables), report)


def _policy_names(listed: Sequence[Any] | None) -> tuple[str, ...]:
    if listed is None:
        return ()
    texts = (item.__name__ if isinstance(item, type) else str(item).strip() for item in listed)
    names = tuple(dict.fromkeys(filter(None, texts)))
    if not names:
        raise TradebanditError("Name at least one policy, or leave out --policy to get the market's own.")
    return names


def _study(name: str, cls: type, study: str | None) -> Study:
    studies = getattr(cls, "studies", {})
    if study is None:
        return Study("", (Case(""),))
    if not studies:
        raise TradebanditError(f"The market {name} has no studies. Leave out --study.")
    if study not in studies:
        raise unknown(f"{name} study", study, studies)
    return studies[study]


def _plan(name: str, cls: type, case: Case, wanted: Case) -> Plan:
    """Settle one case, and refuse a policy that does not fit before any is played."""
    settings = {**case.settings, **wanted.settings}
    scenario = make_scenario(name, cls, settings)
    rounds = wanted.rounds or case.rounds or scenario.rounds
    if rounds > scenario.max_rounds:
        raise TradebanditError(f"This market has at most {scenario.max_rounds:,} rounds. Lower --rounds.")
    policies = wanted.policies or case.policies or scenario.policies
    seeds = wanted.seeds or case.seeds or scenario.seeds
    for text in policies:
        game = pair(scenario, text, np.zeros(1, np.int64), rounds)[0].game
        sizes = {"rounds": rounds, "seeds": seeds, "policies": len(policies), "arms": game.arms}
        _refuse_too_large(sizes | {"players": game.lanes.count})
    return Plan(case.label, scenario, settings, policies, rounds, seeds)


def _refuse_too_large(sizes: dict[str, int]) -> None:
    if (steps := math.prod(sizes.values())) > MOST_STEPS:
        product = " × ".join(f"{size:,} {name}" for name, size in sizes.items() if size > 1)
        raise TradebanditError(
            f"{product} is {steps:,} steps; the limit is {MOST_STEPS:,}. Lower --rounds or --seeds."
        )


def _run(plans: Sequence[Plan], workers: int | None) -> tuple[list[dict[str, Any]], dict[str, pd.DataFrame]]:
    trials = play_plans(plans, workers)
    results, parts = [], defaultdict(list)
    for case, plan in enumerate(plans):
        scenario, policies = plan.scenario, {}
        for text in plan.policies:
            policies[text] = trials[case, text].summary
            for file, table in trials[case, text].tables.items():
                parts[file].append(_labelled(table, case=plan.label, policy=text))
        for file, table in scenario.tables().items():
            parts[file].append(_labelled(table, case=plan.label))
        results.append(
            {
                "case": plan.label,
                "rounds": plan.rounds,
                "seeds": plan.seeds,
                "settings": plan.settings,
                "policies": policies,
                "recommended": scenario.recommended or None,
                "headline": scenario.headline,
                "facts": scenario.facts(),
                "notes": scenario.notes(),
            }
        )
    return results, {file: pd.concat(tables, ignore_index=True) for file, tables in parts.items()}


def _labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    return table.assign(**labels)[list(dict.fromkeys([*labels, *table.columns]))]
