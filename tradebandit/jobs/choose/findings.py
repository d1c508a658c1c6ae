"""What can be said of each record: its figures, whether it shows skill, and why it has its weight."""

from typing import Any

import numpy as np
import pandas as pd

from tradebandit.engine import Floats, Policy
from tradebandit.evaluation.luck import likely_leak
from tradebandit.evaluation.skill import CASH_LIKE, LEVEL, may_be_best, skill_p_values, worth_testing
from tradebandit.jobs.choose.following import OF_A_RECORD, as_it_was
from tradebandit.jobs.choose.loading import Field
from tradebandit.policies.bayes_sharpe import BayesSharpe
from tradebandit.report.records import listed

CLEARLY = 0.05
"""A forecast Sharpe ratio, or a correlation, that is this far from the usual one is worth a word."""


def strategies(field: Field, weights: Floats, policy: Policy) -> dict[str, dict[str, Any]]:
    """`weights` are those to hold now, and `policy` has just chosen them."""
    table = pd.concat([_figures(field), _tests(field)], axis=1).assign(weight=weights)
    if isinstance(policy, BayesSharpe):
        table = pd.concat([table, _reasons(field, weights, policy)], axis=1)
    return dict(zip(field.records.names, table.to_dict("records"), strict=True))


def warnings(field: Field, found: dict[str, dict[str, Any]]) -> list[str]:
    notes = []
    if len(found) == 1:
        notes.append(
            "There is only one record, so there is nothing to choose. Give several files or columns."
        )
    present = ~np.isnan(field.returns)
    if (gaps := (present[:-1] & ~present[1:]).sum(axis=0) > ~present[-1]).any():
        names = [name for name, has_gap in zip(found, gaps, strict=True) if has_gap]
        notes.append(f"Some returns are missing within {listed(names)}. A record earns nothing in a gap.")
    if cash := [name for name, one in found.items() if one["volatility"] <= CASH_LIKE]:
        notes.append(f"As steady as cash, and so not tested for skill: {listed(cash)}. See --interest.")
    risky = {name: one for name, one in found.items() if one["volatility"] > CASH_LIKE}
    if leaks := [
        name for name, one in risky.items() if likely_leak(one["sharpe"], one["volatility"], one["years"])
    ]:
        notes.append(f"Too good to be true, so check for look-ahead or smoothed values: {listed(leaks)}.")
    if stopped := [name for name, live in zip(found, present[-1], strict=True) if not live]:
        notes.append(f"No weight goes to what ends before the last date: {listed(stopped)}. See --end.")
    return notes


def _figures(field: Field) -> pd.DataFrame:
    """Each over its own dates, of those that are measured."""
    rows, dates = [], field.records.dates
    for returns in field.records.returns.to_numpy()[field.measured].T:
        row: dict[str, Any] = dict.fromkeys(OF_A_RECORD, np.nan) | {"ruined": False, "years": 0.0}
        if len(known := np.flatnonzero(~np.isnan(returns))):
            start, end = dates[field.first + known[0]], dates[field.first + known[-1] + 1]
            row |= as_it_was(field, returns[known[0] : known[-1] + 1], field.first + known[0]).metrics
            row |= {"years": (end - start) / pd.Timedelta(days=365.25), "start": start, "end": end}
        rows.append(row)
    return pd.DataFrame(rows).reindex(columns=[*OF_A_RECORD, "years", "start", "end"])


def _tests(field: Field) -> pd.DataFrame:
    interest = field.interest[field.measured]
    excess = field.records.returns.to_numpy()[field.measured].T - interest
    benchmark = None if field.benchmark is None else field.benchmark.to_numpy()[field.measured] - interest
    tested = worth_testing(excess, field.records.pace.bars_per_year)
    p_values, best = np.full(len(excess), np.nan), np.full(len(excess), None)
    if tested.any():
        p_values[tested] = skill_p_values(excess[tested], benchmark)
        best[tested] = may_be_best(excess[tested]).tolist()
    return pd.DataFrame({"p_value": p_values, "skill": p_values < LEVEL, "may_be_best": best})


def _reasons(field: Field, weights: Floats, policy: BayesSharpe) -> pd.DataFrame:
    live = field.returns[-1] > -1
    outlook = policy.outlook(0)
    if not (known := live & (outlook.volatility > 0)).any():
        return pd.DataFrame()
    table = pd.DataFrame({
        "forecast_return": outlook.mean,
        "forecast_volatility": outlook.volatility,
        "correlation": outlook.correlation,
    })[known]  # fmt: skip
    risk, alike = table["forecast_volatility"], table["correlation"]
    for_it = pd.DataFrame({
        ("strong record", "weak record"): outlook.from_record[known] / CLEARLY,
        ("strong lately", "weak lately"): outlook.from_trends[known] / CLEARLY,
        ("diversifies", "like the others"): (alike.median() - alike) / (2 * CLEARLY),
        ("low risk", "high risk"): np.log(risk.median() / risk) / (5 * CLEARLY),
    })  # fmt: skip
    table["why"] = [
        _strongest(sizes, favoured)
        for favoured, (_, sizes) in zip(weights[known] >= 0.5 / live.sum(), for_it.iterrows(), strict=True)
    ]
    return table.reindex(range(len(live))).fillna(
        {"why": pd.Series(np.where(live, "too new", "has stopped"))}
    )


def _strongest(sizes: pd.Series, favoured: bool) -> str:
    """The reason that counts most for a record, or against it, and the next if that is clear too."""
    (first, size), (second, next_size) = (sizes if favoured else -sizes).nlargest(2).items()
    reasons = [first, second] if next_size >= 1 else [first]
    return ", ".join(words[0 if favoured else 1] for words in reasons) if size >= 0.2 else "about average"
