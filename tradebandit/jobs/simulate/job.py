"""The `simulate` job: plan the cases, play each policy, save the run."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from tradebandit.console import progress
from tradebandit.errors import TradebanditError, unknown
from tradebandit.formats import plain
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.simulate import SimulateOptions
from tradebandit.jobs.simulate.registry import MARKETS, make_scenario
from tradebandit.jobs.simulate.scenario import Case, Scenario, Study
from tradebandit.jobs.simulate.trial import pair, run_trial
from tradebandit.plugins import Guard, parameters
from tradebandit.policies import REGISTRY
from tradebandit.report.sentences import comparison_sentence
from tradebandit.runs import save_run
from tradebandit.settings.strategy import read_strategy

Named = str | PathLike[str] | type


def simulate(
    market: Named,
    /,
    policy: Named | Sequence[Named] | None = None,
    *,
    rounds: int | None = None,
    seeds: int | None = None,
    data: str | PathLike[str] | None = None,
    study: str | None = None,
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
    flags = {"policy": policy, "rounds": rounds, "seeds": seeds, "data": data, "study": study}
    if strategy is not None:
        written = read_strategy(strategy, dict.fromkeys(parameters(cls)) | {**SimulateOptions.declared()})
        written |= {flag: value for flag, value in flags.items() if value is not None}
        return simulate(market, report=report, **written | settings)
    options = SimulateOptions.of(flags)
    if options.data is not None:
        if "data" not in parameters(cls):
            raise TradebanditError(f"The market {name} reads no file. Leave out --data.")
        settings["data"] = Path(options.data).expanduser()
    listed = options.policy
    wanted = Case("", settings, _policy_names(listed), options.rounds, options.seeds)
    check_workspace(report)
    chosen = _study(name, cls, study)
    with REGISTRY.lending(listed or ()), _one_blas_thread():
        # The guard traces an error in a plug-in's own scenario or recorder to its line.
        results, tables = Guard(cls).call(
            lambda: _run([_plan(name, cls, case, wanted) for case in chosen.cases])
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


def _one_blas_thread() -> threadpool_limits:
    """On matrices as small as the policies', more threads made traffic three times slower."""
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which must be loaded to be limited)

    return threadpool_limits(1, "blas")


@dataclass(frozen=True)
class _Plan:
    label: str
    scenario: Scenario
    settings: Mapping[str, Any]
    policies: Sequence[str]
    rounds: int
    seeds: int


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


def _plan(name: str, cls: type, case: Case, wanted: Case) -> _Plan:
    """Settle one case, and refuse a policy that does not fit before any is played."""
    settings = {**case.settings, **wanted.settings}
    scenario = make_scenario(name, cls, settings)
    rounds = wanted.rounds or case.rounds or scenario.rounds
    if rounds > scenario.max_rounds:
        raise TradebanditError(f"This market has at most {scenario.max_rounds:,} rounds. Lower --rounds.")
    policies = wanted.policies or case.policies or scenario.policies
    for text in policies:
        pair(scenario, text, np.zeros(1, np.int64), rounds)
    return _Plan(
        case.label, scenario, settings, policies, rounds, wanted.seeds or case.seeds or scenario.seeds
    )


def _run(plans: Sequence[_Plan]) -> tuple[list[dict[str, Any]], dict[str, pd.DataFrame]]:
    results, parts = [], defaultdict(list)
    for plan in plans:
        scenario, policies = plan.scenario, {}
        with progress(plan.label or "Simulating", len(plan.policies)) as advance:
            for text in plan.policies:
                trial = run_trial(scenario, text, np.arange(plan.seeds), plan.rounds, advance)
                policies[text] = trial.summary
                for file, table in trial.tables.items():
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
