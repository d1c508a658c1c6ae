"""Three ways to follow the records, and what each would have made."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tradebandit.engine import Floats, Policy
from tradebandit.errors import TradebanditError
from tradebandit.evaluation.metrics import Period, measure, named, sharpe, years_of
from tradebandit.jobs.choose.loading import Field
from tradebandit.ledger import Rules, Targets, walk
from tradebandit.ledger.marking import UNIT
from tradebandit.ledger.summaries import FIELDS, summarise
from tradebandit.markets.records import RecordsMarket
from tradebandit.policies import make_policy
from tradebandit.trading.settings import Settings

OF_A_RECORD = ("total_return", "cagr", "volatility", "sharpe", "sortino", "max_drawdown", "ruined")
OF_AN_ACCOUNT = (*OF_A_RECORD, "trades", "fees", "exposure")


@dataclass(frozen=True)
class Followed:
    equity: Floats
    """From 1, at each measured date."""
    metrics: dict[str, Any]


def learner(name: str) -> Policy:
    policy = (
        None if name == "none" else make_policy("bayes-sharpe" if name.lower() == "recommended" else name)
    )
    if policy is None or "losses" not in policy.needs or not policy.needs <= RecordsMarket.GIVES:
        raise TradebanditError(
            f"{name} cannot learn from records alone. "
            "Pass --agent recommended, adahedge, fixed-share or ml-poly.",
            "agent",
        )
    return policy


def learnt_weights(field: Field, policy: Policy) -> Floats:
    """(dates, records), like the other two: what is held from each date to the next."""
    return RecordsMarket(field.returns, field.panel.years[1:-1], np.log1p(field.interest)).follow(policy)


def equal_weights(field: Field) -> Floats:
    present = np.vstack([~np.isnan(field.returns[0]), field.returns > -1])
    return present / np.maximum(present.sum(axis=1, keepdims=True), 1)


def best_so_far(field: Field) -> Floats:
    """All on the best past Sharpe ratio, among records with a year of it, or else the longest ones."""
    present = ~np.isnan(field.returns)
    excess = np.where(present, field.returns - field.interest[:, None], 0.0)
    counts = present.cumsum(axis=0, dtype=np.int32) * (field.returns > -1)
    ratios = sharpe(excess.cumsum(axis=0), (excess**2).cumsum(axis=0), counts)
    enough = np.clip(counts.max(axis=1, keepdims=True), 2, max(2, field.records.pace.bars_per_year))
    ratios[(counts < enough) | np.isnan(ratios)] = -np.inf
    weights, rounds = equal_weights(field), np.flatnonzero(ratios.max(axis=1) > -np.inf)
    weights[rounds + 1] = 0.0
    weights[rounds + 1, ratios.argmax(axis=1)[rounds]] = 1.0
    return weights


def follow(field: Field, weights: Floats, settings: Settings) -> Followed:
    """Set an account to `weights` at each close but the last, paying the fee on what is moved."""
    targets = Targets(np.arange(field.first, field.last), weights=weights[None, field.measured])
    rules = Rules(fee=settings.fee_bps / 1e4, at_close=True)
    walked = walk(field.panel, rules, targets, field.first, field.last, rows=[UNIT], summaries=True)
    metrics = _metrics(field, walked.summaries, field.first, field.last, settings.cash)
    return Followed(walked.paths[0, 0], {key: metrics[key] for key in OF_AN_ACCOUNT})


def as_it_was(field: Field, returns: Floats, first: int) -> Followed:
    """A record on its own, with no fee, from the date `first` for as many rounds as it has returns."""
    equity = np.cumprod(np.append(1.0, 1 + np.nan_to_num(returns)))[None]
    summary = np.zeros((1, FIELDS))
    summarise(equity, equity, equity, field.panel.interest[first:], summary)
    metrics = _metrics(field, summary, first, first + len(returns), 1.0)
    return Followed(equity[0], {key: metrics[key] for key in OF_A_RECORD})


def _metrics(field: Field, summary: Floats, first: int, last: int, cash: float) -> dict[str, Any]:
    years = years_of(field.panel.times[first : last + 1])
    period = Period(last - first, years, field.records.bars_per_year(first, last), last - first, cash)
    return named(measure(summary, period)[:, 0])
