"""`choose`: load the records, follow them, test them, and save the answer."""

from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from tradebandit.errors import TradebanditError
from tradebandit.evaluation.curves import changes
from tradebandit.evaluation.luck import lead_at_equal_risk
from tradebandit.jobs.choose import findings, following, verdict
from tradebandit.jobs.choose.loading import Field, load_field
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.settings.choose import SETTINGS, ChooseOptions
from tradebandit.jobs.settings.keywords import ChooseKeywords
from tradebandit.report.figures import count
from tradebandit.runs import UnsavedRun, save_run
from tradebandit.settings import refuse_unknown, takes
from tradebandit.trading.settings import SOURCES, Settings, gather

MOST_DRAWN = 30
"""The report draws the curves and the correlations of this many records: those with most weight."""


class Chosen(Result):
    @property
    def weights(self) -> pd.Series:
        """What to hold now."""
        return pd.Series(self["weights"], name="weight")

    @property
    def strategies(self) -> pd.DataFrame:
        """A row for each record."""
        return pd.DataFrame.from_dict(self["strategies"], orient="index")

    @cached_property
    def history(self) -> pd.DataFrame:
        """The weights that were set at each date."""
        return self.run.table("weights.csv").set_index("date").set_axis(list(self["weights"]), axis=1)

    @cached_property
    def equity(self) -> pd.DataFrame:
        """The agent's, as `equity`, beside `equal`, `best_so_far` and any benchmark's `buy_and_hold`."""
        return self.run.table("equity.csv").set_index("date")


@takes(SETTINGS)
def choose(*sources: Any, report: bool = True, **flags: Unpack[ChooseKeywords]) -> Chosen:
    """Say which strategies to follow, from their returns or their equity curves.

    A source is a DataFrame or a file with a column for each strategy, a backtest's result or saved run, or
    any source of prices. The keywords are the command's flags.
    """
    refuse_unknown(flags, SETTINGS)
    if not sources:
        raise TradebanditError("Name the records: files with a column a strategy, or saved runs.", "sources")
    listed, given = gather(sources, None, flags, ChooseOptions.declared())
    options, settings = ChooseOptions.take_from(given), Settings.of({"agent": "recommended"} | given)
    policy = following.learner(settings.agent or "recommended")
    if options.save:
        check_workspace(report)
    field = load_field(listed, options.holds, settings)

    weights = following.learnt_weights(field, policy)
    accounts = {
        "equity": following.follow(field, weights, settings),
        "equal": following.follow(field, following.equal_weights(field), settings),
        "best_so_far": following.follow(field, following.best_so_far(field), settings),
    }
    if field.benchmark is not None:
        accounts["buy_and_hold"] = following.as_it_was(
            field, field.benchmark.to_numpy()[field.measured], field.first
        )
    found = findings.strategies(field, weights[-1], policy)
    used = {name: value for name, value in (settings.flat() | options.flat()).items() if name in SETTINGS}
    used["sources"] = [_spelt(source) for source in listed]
    result = _summary(field, used, accounts, found)
    curves = {key: account.equity * settings.cash for key, account in accounts.items()}
    tables = _tables(field, weights, curves, found)
    label = field.sheets[0].name if len(field.sheets) == 1 else count(len(found), "record")
    if options.save:
        return Chosen(save_run("choose", label, used, result, tables), report)
    copies = {name: table.copy for name, table in tables.items()}
    return Chosen(UnsavedRun(Path("unsaved"), "choose", label, result, copies), report)


def _summary(
    field: Field,
    used: dict[str, Any],
    accounts: dict[str, following.Followed],
    found: dict[str, dict[str, Any]],
) -> dict[str, Any]:
    dates, interest = field.records.dates, field.interest[field.measured]
    lead = lead_at_equal_risk(*(changes(accounts[key].equity) - interest for key in ("equity", "equal")))
    result = {
        "settings": used,
        "sources": [
            {"name": one.name, "holds": one.holds, "records": one.returns.shape[1]} for one in field.sheets
        ],
        "start": dates[field.first],
        "end": dates[field.last],
        "as_of": dates[-1],
        "every": field.records.pace.name,
        "bars_per_year": field.records.bars_per_year(field.first, field.last),
        "rounds": field.last - field.first,
        "weights": {name: one["weight"] for name, one in found.items()},
        "agent": {"name": used["agent"], "run": accounts["equity"].metrics, "p_value": lead},
        **{key: account.metrics for key, account in accounts.items() if key != "equity"},
        "benchmark": None if field.benchmark is None else field.benchmark.name,
        "strategies": found,
        "notes": [*field.notes, *findings.warnings(field, found)],
    }
    return result | {
        "sentence": verdict.following_sentence(result),
        "skill_sentence": verdict.skill_sentence(result),
    }


def _spelt(source: Any) -> Any:
    """A source as it can be given again, where it can."""
    return source.run_dir if isinstance(source, Result) else SOURCES.kind.write([source])[0]


def _tables(
    field: Field, weights: np.ndarray, curves: dict[str, np.ndarray], found: dict[str, dict[str, Any]]
) -> dict[str, pd.DataFrame]:
    dates, names = field.records.dates, field.records.names
    held = pd.DataFrame(weights[field.first :], columns=[f"weight_{name}" for name in names], copy=False)
    held.insert(0, "date", dates[field.first :])
    drawn = np.argsort(-weights[-1] - weights[field.first :].mean(axis=0), kind="stable")[:MOST_DRAWN]
    returns = field.records.returns.iloc[field.measured, np.sort(drawn)].add_prefix("return_")
    return {
        "weights.csv": held,
        "equity.csv": pd.DataFrame({"date": dates[field.first : field.last + 1], **curves}),
        "strategies.csv": pd.DataFrame([{"strategy": name, **one} for name, one in found.items()]),
        "returns.parquet": returns.reset_index(names="date"),
    }
