"""How far, and for how long, an account fell."""

from tradebandit.evaluation.curves import Falls, drawdown
from tradebandit.formats import stamp
from tradebandit.report.figures import duration, percent
from tradebandit.report.html import charts, palette
from tradebandit.report.html.account import EquityCurve
from tradebandit.report.html.page import Chart, Row, Table

WORST = 5


def blocks(account: EquityCurve, among_runs: str = "") -> list[Chart | Table]:
    """`among_runs` says how deep the other runs fell."""
    times, under = account.times, drawdown(account.equity)
    most = charts.detail(times, 2000)
    fill = {"fill": "tozeroy", "fillcolor": palette.faded(palette.AGENT, 0.18)}
    traces = [
        charts.line(account.benchmark, times, drawdown(account.holding), palette.OTHER, 1, most),
        charts.line(account.name, times, under, palette.AGENT, 1.3, most, legendrank=1) | fill,
    ]
    falls, rows, troughs = Falls.of(under), [], []
    for peak, end, depth, days in zip(
        falls.peaks[:WORST], falls.ends, falls.depths, falls.days(times), strict=False
    ):
        troughs.append(peak + under[peak:end].argmin())
        recovered = stamp(times[end]) if end < len(times) else "not yet"
        rows.append(
            Row([percent(depth), stamp(times[peak]), stamp(times[troughs[-1]]), recovered, duration(days)])
        )
    traces.append(charts.dots("the worst", times[troughs], under[troughs], palette.LOSS, hoverinfo="skip"))
    figure = charts.figure(
        traces,
        charts.time_axis(),
        charts.axis("Below the peak", charts.PERCENT, ".1%"),
        260,
        hovermode="x unified",
    )
    caption = f"The deepest falls of {account.whose}." if rows else "The account never fell."
    return [
        Chart(
            "Drawdown",
            f"Below its highest value so far: {account.whose}. {among_runs}".strip(),
            {"": figure},
            False,
        ),
        Table("Worst drawdowns", caption, ["Depth", "Peak", "Trough", "Recovered", "Length"], rows, False),
    ]
