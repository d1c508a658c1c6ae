"""`supervise stats`: every trade that a robot wanted in a period, and what the supervisor made of it."""

from typing import Any

import pandas as pd

from tradebandit import runs
from tradebandit.errors import TradebanditError
from tradebandit.formats import stamp
from tradebandit.jobs.result import Result, check_workspace
from tradebandit.jobs.supervise import tables
from tradebandit.jobs.supervise.history import observe
from tradebandit.report.figures import count
from tradebandit.supervisor import store
from tradebandit.trading.settings import Settings


def stats(
    name: str,
    *,
    start: Any = None,
    end: Any = None,
    source: Any = None,
    offline: bool | None = None,
    report: bool = True,
) -> Result:
    """Judge the trades that were entered from `start`, by default the end of training, to `end`."""
    stored, period = store.load(name), Settings.of({"start": start, "end": end})
    check_workspace(report)
    history = observe(stored.robot, stored.features, source, end=period.end, offline=offline)
    later = history.opened_from(stored.trained_until)
    trades = history.table(later, stored.model.judge(history.cases[later]))
    if period.start is not None and period.start > history.dates[-1]:
        raise TradebanditError(
            f"--start is after the last bar, {stamp(history.dates[-1])}. Give an earlier one."
        )
    if period.start is not None:
        entries = pd.to_datetime(trades["entry"], format="ISO8601")
        trades = trades[(entries >= period.start) | (entries.isna() & (history.dates[-1] >= period.start))]
    elif history.dates[-1] < stored.trained_until:
        raise TradebanditError(
            f"{stored.name} was trained until {stamp(stored.trained_until)}, so it judges no trade up to "
            f"{stamp(history.dates[-1])}. Pass a later --end, or --start to list the earlier trades."
        )
    else:
        trades = trades[later]
    summary, saved = tables.account(stored, trades)
    notes = [*history.prices.notes, *filter(None, [history.late])]
    if unjudged := summary["wanted"] - summary["judged"]:
        notes.append(
            f"Training ended on {stamp(stored.trained_until)}, and the network has seen what came before. "
            f"So it gives no verdict on the {count(unjudged, 'earlier trade')}, which count as allowed."
        )
    dates = {"start": period.start or stored.trained_until, "end": history.dates[-1]}
    verdict = (
        f"vetoed {summary['vetoed']:,} of {count(summary['wanted'], 'trade')}; {tables.comparison(summary)}"
    )
    if summary["wanted"] and not summary["judged"]:
        verdict = f"judged none of {count(summary['wanted'], 'trade')}, since it was trained on that period"
    summary |= {
        "sentence": f"{stored.name} {verdict}.",
        **dates,
        "notes": notes,
        "trades": trades.astype(object).where(trades.notna(), None).to_dict("records"),
    }
    return Result(
        runs.save_run("supervise_stats", stored.name, stored.robot.settings | dates, summary, saved), report
    )
