"""Returns by the calendar, and risk over a moving window."""

from calendar import month_abbr

import numpy as np

from tradebandit.engine import Floats
from tradebandit.evaluation.curves import calendar_returns, changes, rolling
from tradebandit.report.figures import percent
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account import EquityCurve
from tradebandit.report.html.page import Chart, Row, Table
from tradebandit.report.html.thinning import stretches

SHORTEST_WINDOW = 10
MOST_WINDOWS = 20_000


def blocks(account: EquityCurve, bars_per_year: float, cash: Floats | None) -> list[Chart | Table]:
    """`cash` is the growth of money that only earns interest, if there is any."""
    return [
        monthly(account),
        _yearly(account),
        _spread(account),
        *_rolling(account, bars_per_year, cash),
    ]


def monthly(account: EquityCurve) -> Table:
    months, returns = calendar_returns(account.times, account.equity, "M")
    by_month = dict(zip(months.astype(int).tolist(), returns.tolist(), strict=True))
    years, own = calendar_returns(account.times, account.equity, "Y")
    held = calendar_returns(account.times, account.holding, "Y")[1]
    full, rows = float(np.abs(returns).max()), []
    for year, *totals in zip(years, own.tolist(), held.tolist(), strict=True):
        values = [by_month.get(12 * int(year.astype(int)) + month) for month in range(12)]
        cells = [str(year), *("" if value is None else percent(value) for value in values + totals)]
        rows.append(Row(cells, shades=["", *(palette.shade(value or 0, full) for value in values), "", ""]))
    caption = f"Of {account.whose}. The first and the last month and year may be partial."
    return Table("Monthly returns", caption, ["", *month_abbr[1:], "Year", account.benchmark], rows[::-1])


def _yearly(account: EquityCurve) -> Chart:
    traces = []
    for name, equity, colour in account.pair:
        years, returns = calendar_returns(account.times, equity, "Y")
        traces.append(charts.bars(name, years.astype(str), returns, colour))
    x = charts.axis(type="category", nticks=8, tickangle=0)
    figure = charts.figure(traces, x, charts.axis("Return", charts.PERCENT, ".1%"), 330)
    return Chart("Yearly returns", f"Of {account.whose}, by calendar year.", {"": figure}, False)


def _spread(account: EquityCurve) -> Chart:
    views = {}
    for label, unit in (("Months", "M"), ("Days", "D")):
        returns = [calendar_returns(account.times, equity, unit)[1] for _, equity, _ in account.pair]
        reach = max(1e-4, np.abs(returns).max())
        edges = np.linspace(-reach, reach, 42)
        traces = [
            charts.histogram(name, values, palette.faded(colour, 0.55), edges)
            for (name, _, colour), values in zip(account.pair, returns, strict=True)
        ]
        x = charts.axis("Return", charts.PERCENT, ".1%")
        views[label] = charts.figure(traces[::-1], x, charts.axis(label), 296, barmode="overlay")
    days, own = calendar_returns(account.times, account.equity, "D")
    line = charts.line(account.name, days, own, palette.AGENT, 0.8, charts.detail(days, 1000))
    views["Day by day"] = charts.figure(
        [line], charts.time_axis(), charts.axis("Return", charts.PERCENT, ".1%"), 296
    )
    return Chart("Spread of returns", f"How often each return came, and when: {account.whose}.", views, False)


def _rolling(account: EquityCurve, bars_per_year: float, cash: Floats | None) -> list[Chart]:
    count, year = len(account.times) - 1, round(bars_per_year)
    window = min(max(year, SHORTEST_WINDOW), count // 4)
    if window < SHORTEST_WINDOW:
        return []
    ends = window + stretches(count + 1 - window, MOST_WINDOWS)[1]
    interest = 0.0 if cash is None else changes(cash)
    market = changes(account.holding) - interest
    lines: dict[str, list[charts.Trace]] = {}
    for name, equity, colour in account.pair:
        for label, values in rolling(changes(equity) - interest, market, window, ends, bars_per_year).items():
            lines.setdefault(label, []).append(
                charts.line(name, account.times[ends], values, colour, 1.3, 1500)
            )
    axes = {
        "Sharpe": charts.axis("Sharpe ratio, yearly", "", ".2f"),
        "Sortino": charts.axis("Sortino ratio, yearly", "", ".2f"),
        "Volatility": charts.axis("Volatility, yearly", charts.PERCENT, ".1%"),
        "Beta": charts.axis(f"Beta to {account.benchmark}", "", ".2f"),
    }
    views = {
        label: charts.figure(lines[label], charts.time_axis(), y, 280, hovermode="x unified")
        for label, y in axes.items()
    }
    caption = (
        f"Of {account.whose}, over the {'year' if window == year else f'{window:,} bars'} up to each date."
    )
    return [Chart("Rolling Sharpe and risk", caption, views)]
