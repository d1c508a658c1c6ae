"""The metrics of the saved result, and a tear sheet's further statistics from the equity curves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tradebandit.engine import Floats
from tradebandit.evaluation.metrics import years_of
from tradebandit.report.figures import number, percent
from tradebandit.report.html.account.drawdowns import duration
from tradebandit.report.html.account.series import Falls, calendar_returns, changes, drawdown
from tradebandit.report.html.backtest.saved import Saved
from tradebandit.report.html.equity import HOLDING
from tradebandit.report.html.page import Row, Table
from tradebandit.report.metrics import METRIC_FORMS, unsigned


def blocks(saved: Saved) -> list[Table]:
    agent, held = saved.agent, saved.summary["buy_and_hold"]
    spread = {"p5": "5%", "p50": "Median", "p95": "95%"} if saved.many else {}
    rows = [
        Row(
            [
                label,
                *(form(agent["seeds"][key][at]) for at in spread),
                form(agent["run"][key]),
                form(held[key]),
            ]
        )
        for key, (label, form) in METRIC_FORMS.items()
        if key != "ruined"
    ]
    caption = "Regret is the yearly log growth given up against the best bot in hindsight."
    head = ["", saved.chosen, HOLDING]
    market = calendar_returns(saved.account.times, saved.account.holding, "D")[1]
    with np.errstate(all="ignore"):
        own, theirs = (
            _further(saved, saved.account.equity, agent["run"], market),
            _further(saved, saved.account.holding, held, market),
        )
    further = [
        Table(
            title,
            note,
            head,
            [Row([name, own[title][name], theirs[title][name]]) for name in own[title]],
            False,
        )
        for title, note in GROUPS.items()
    ]
    return [Table("Metrics", caption, ["", *spread.values(), *head[1:]], rows, False), *further]


GROUPS = {
    "Best and worst": "Periods spent in cash count as neither gains nor losses.",
    "Risk": "From daily closes. Value at risk is the loss that 5% of days exceeded.",
    "Latest returns": "Up to the last bar, and not made yearly.",
}


def _further(
    saved: Saved, equity: Floats, figures: dict[str, Any], market: Floats
) -> dict[str, dict[str, str]]:
    periods = {
        name: calendar_returns(saved.account.times, equity, name[0].upper())[1]
        for name in ("day", "month", "year")
    }
    best = {}
    for name, returns in periods.items():
        best[f"Best {name}"], best[f"Worst {name}"] = percent(returns.max()), percent(returns.min())
        best[f"{name.title()}s that gained"] = _spelt(unsigned, (returns > 0).sum() / (returns != 0).sum())
    for name, sign in (("gaining", 1), ("losing", -1)):
        months = periods["month"][sign * periods["month"] > 0]
        best[f"Mean {name} month"] = percent(months.mean() if len(months) else None)
    latest = {"This month": percent(periods["month"][-1]), "This year": percent(periods["year"][-1])}
    for label, days in {
        "3 months": 91,
        "6 months": 183,
        "1 year": 365,
        "3 years": 1096,
        "5 years": 1826,
        "10 years": 3652,
    }.items():
        start = (
            np.searchsorted(saved.account.times, saved.account.times[-1] - np.timedelta64(days, "D"), "right")
            - 1
        )
        if start >= 0:
            latest[label] = percent(changes(equity[[start, -1]])[0])
    return dict(
        zip(
            GROUPS,
            [best, _risk(saved.account.times, equity, figures, periods["day"], market), latest],
            strict=True,
        )
    )


def _risk(
    times: np.ndarray, equity: Floats, figures: dict[str, Any], days: Floats, market: Floats
) -> dict[str, str]:
    under = drawdown(equity)
    falls = Falls.of(under)
    lengths = times[falls.ends.clip(max=len(times) - 1)] - times[falls.peaks]
    low, high = np.percentile(days, [5, 95])
    scores, market_scores = (days - days.mean()) / days.std(), (market - market.mean()) / market.std()
    correlation = (scores * market_scores).mean()
    beta, a_year = correlation * days.std() / market.std(), len(days) / years_of(times)
    cagr = np.nan if figures["cagr"] is None else figures["cagr"]
    return {
        "Calmar ratio": _spelt(number, cagr / -np.float64(figures["max_drawdown"])),
        "Recovery factor": _spelt(number, figures["total_return"] / -np.float64(figures["max_drawdown"])),
        "Longest drawdown": duration(lengths.max(initial=np.timedelta64(0, "ns"))),
        "Mean drawdown": _spelt(percent, falls.depths.sum() / np.float64(len(falls.depths))),
        "Ulcer index": unsigned(np.sqrt(np.mean(under**2))),
        "Daily value at risk": percent(low),
        "Mean of those days": percent(days[days <= low].mean()),
        "Tail ratio": _spelt(number, high / -low),
        "Gains over losses (Omega)": _spelt(number, days[days > 0].sum() / -days[days < 0].sum()),
        "Skew": _spelt(number, (scores * scores * scores).mean()),
        "Excess kurtosis": _spelt(number, ((scores * scores) ** 2).mean() - 3),
        "Beta to buy-and-hold": _spelt(number, beta),
        "Correlation with it": _spelt(number, correlation),
        "Alpha a year": _spelt(percent, (days.mean() - beta * market.mean()) * a_year),
        "Information ratio": _spelt(number, (days - market).mean() / (days - market).std() * np.sqrt(a_year)),
    }


def _spelt(form: Callable[[float | None], str], value: Any) -> str:
    return form(float(value) if np.isfinite(value) else None)
